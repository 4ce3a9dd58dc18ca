"""An estimate is rounded to what its interval supports."""

import pytest

from surelens.core.estimates import estimate_words, share_words


@pytest.mark.parametrize(
    ("values", "written"),
    [
        ((0.826, 0.749, 0.884), "83% (95% CI 75–88)"),
        ((0.8512, 0.8451, 0.8573), "85.1% (95% CI 84.5–85.7)"),
        ((0.997, 0.95, 1), "99.7% (95% CI 95.0–100.0)"),
        ((1, 0.94, 1), "100% (95% CI 94–100)"),
        ((0, 0, 0.2), "0% (95% CI 0–20)"),
        ((0.0003, -0.2327, 0.2334), "0% (95% CI −23 to 23)"),
        ((0.5,), "50%"),
    ],
)
def test_a_share(values, written):
    assert share_words(*values) == written


@pytest.mark.parametrize(
    ("values", "written"),
    [
        ((0.9123, 0.8641, 0.9488), "0.91 (95% CI 0.86–0.95)"),
        ((1253.2, 1181, 1334), "1,250 (95% CI 1,180–1,330)"),
        ((0.021, -0.114, 0.15), "0.02 (95% CI −0.11 to 0.15)"),
        ((0, 0, 0), "0 (95% CI 0–0)"),
        ((2.5, 1, float("inf")), "2.5"),
    ],
)
def test_any_other_estimate(values, written):
    assert estimate_words(*values) == written
