import pandas as pd
import pytest

from surelens.core.evaluation.levels import level_places
from surelens.core.words import number, span


@pytest.mark.parametrize(
    ("ends", "words"),
    [
        ((52.5201, 52.5234), "52.52 to 52.523"),
        ((1990, 2015), "1990 to 2015"),
        ((3, 3), "3"),
        ((1e5, 1e5 + 0.25), "100,000 to 100,000.2"),
    ],
)
def test_a_range_has_two_different_ends_and_a_year_no_comma(ends, words):
    assert span(*ends) == words


def test_large_numbers_are_grouped():
    assert number(12345.6) == "12,346"


def test_bands_of_a_narrow_column_tell_their_ends_apart():
    names = list(level_places(pd.Series([52.52 + step / 1e5 for step in range(100)])))
    assert names[:2] == ["under 52.5202", "52.5202 to under 52.5204"]
    assert len(names) == 5


def test_no_number_is_written_in_a_programmers_notation():
    assert [number(value) for value in (0.00001234, 0.6499999999999999, 1e100, -1.5e-12)] == [
        "0.00001234",
        "0.65",
        "1 × 10¹⁰⁰",
        "-1.5 × 10⁻¹²",
    ]
