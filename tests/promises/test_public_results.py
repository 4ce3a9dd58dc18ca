"""A program written against a release keeps working, and gets the same results."""

import json
import runpy
from pathlib import Path

import pytest

CALLS = runpy.run_path(Path(__file__).with_name("public_calls.py"))["CALLS"]
RELEASED = json.loads((Path(__file__).parents[1] / "fixtures" / "results-0.2.json").read_text())


def assert_holds(found, released, place):
    """A later release may add keys and notes. The last digits of a number depend on the machine."""
    if isinstance(released, dict):
        for key, value in released.items():
            assert_holds(found[key], value, f"{place}.{key}")
    elif isinstance(released, list):
        found = found[: len(released)] if place.endswith(".notes") else found
        for position, pair in enumerate(zip(found, released, strict=True)):
            assert_holds(*pair, f"{place}[{position}]")
    elif isinstance(released, float):
        assert found == pytest.approx(released, rel=1e-6, abs=1e-9), place
    else:
        assert found == released, place


@pytest.mark.parametrize("name", RELEASED)
def test_a_seeded_call_gives_what_the_last_release_gave(name):
    assert_holds(json.loads(json.dumps(CALLS[name]())), RELEASED[name], name)
