"""A program written against a release keeps working, and gets the same results."""

import json
import re
import runpy
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from surelens.core.data.samples import SAMPLES

CALLS = runpy.run_path(Path(__file__).with_name("public_calls.py"))["CALLS"]
RELEASED = json.loads((Path(__file__).parents[1] / "fixtures" / "results-0.2.json").read_text())


def assert_holds(found, released, place):
    """A later release may add keys, notes and sentences. The last digits of a number depend on the machine."""
    if isinstance(released, dict):
        for key, value in released.items():
            assert_holds(found[key], value, f"{place}.{key}")
    elif isinstance(released, list):
        found = found[: len(released)] if place.endswith(".notes") else found
        for position, pair in enumerate(zip(found, released, strict=True)):
            assert_holds(*pair, f"{place}[{position}]")
    elif isinstance(released, float):
        assert found == pytest.approx(released, rel=1e-6, abs=1e-9), place
    elif ".notes[" in place:
        assert found.startswith(released), place
    elif isinstance(released, str) and "\nCASE\n" in released:
        assert chosen_by(found) == chosen_by(released), place
    else:
        assert found == released, place


def chosen_by(sql):
    """Each penguin's rule and class. The bounds have moved off the values, since single precision rounds those."""
    with closing(sqlite3.connect(":memory:")) as database:
        pd.read_csv(SAMPLES["penguins"].path).to_sql("t", database)
        numbered = re.sub(r"' -- rule (\d+)", r" \1'", sql)
        return database.execute(f"SELECT\n{numbered}\nFROM t").fetchall()


@pytest.mark.parametrize("name", RELEASED)
def test_a_seeded_call_gives_what_the_last_release_gave(name):
    assert_holds(json.loads(json.dumps(CALLS[name]())), RELEASED[name], name)
