import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def page(tab, analyse):
    x = np.arange(303) % 101
    return tab(analyse(pd.DataFrame({"w": x % 2, "x": x, "y": np.where(x <= 70, "low", "high")}), target="y"), "/rules")


def listed(page):
    return [row["text"] for row in page["rules-grid"]["rowData"]]


def test_editing_the_found_rules_again_keeps_the_earlier_edits(page):
    page.fill("Highest x", "60")
    page.press("As found")
    assert "Your earlier edits are still under “As edited”" in page.fill("Highest x", "50")["said"]
    for title, first in {"As edited": "x ≤ 60", "As edited 2": "x ≤ 50", "As found": "x ≤ 70"}.items():
        page.press(title)
        assert listed(page) == [first, "x ≥ 71"]


def test_brushes_become_a_rule_which_is_chosen_deleted_and_brought_back(page, refused):
    page.set("selection.data", [{"op": "add", "brushes": {"c1": {"ranges": [[10, 20]], "missing": False}}}])
    page.press("Save as a new rule")
    assert page.text("rules-detail").startswith("10 ≤ x ≤ 20 → low")
    with refused("cannot run from 30 down to 20"):
        page.fill("Lowest x", "30")
    page.press("Delete")
    assert (len(listed(page)), page.text("rules-detail")[:13]) == (2, "Choose a rule")
    page.press("Undo edit")
    assert b""""x" >= 10 AND "x" <= 20 THEN 'low'""" in page.press("SQL")


def test_a_row_finds_its_rule_and_the_replay_gives_way_to_a_choice(page):
    page.fill("Row", "78")
    assert page.text("rules-case").startswith("Row 78 lies in rule 2, which says high.")
    page.set("grower-stage.value", 1)
    assert "2 rules on 10 cases" in page.text("grower-words")
    page.press("rule 2")
    assert (page["grower-stage"]["value"], page.text("rules-detail")[:6]) == (0, "x ≥ 71")


def test_rules_that_were_edited_with_other_features_are_said_to_be_kept(page, workspace):
    page.fill("Highest x", "60")
    for ignore, first in ((["w"], "x ≤ 70"), ([], "x ≤ 60")):
        workspace.store.change(page.analysis_id, ignore=ignore)
        page.open(page.analysis_id, "/rules")
        assert (listed(page)[0], "are kept, and return" in page.text("rules-gaps")) == (first, bool(ignore))
