import base64
import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from surelens.cli import main
from surelens.components.rules.chosen import choosing
from surelens.core.analysis.data.library import open_file
from surelens.core.analysis.rules.operations import choose
from surelens.core.analysis.rules.sets import RuleSets
from surelens.core.analysis.shared.selection import selected
from surelens.core.hyperblocks.blocks import Block
from surelens.core.reading.options import Reading
from surelens.core.tables.choices import Choices
from surelens.core.words import percent


@pytest.fixture
def page(tab, analyse):
    x = np.arange(303) % 101
    return tab(analyse(pd.DataFrame({"w": x % 2, "x": x, "y": np.where(x <= 70, "low", "high")}), target="y"), "/rules")


def first_share(text):
    return float(re.search(r"([\d.]+)%", text)[1]) / 100


def listed(page):
    return [row["text"] for row in page["rules-grid"]["rowData"]]


def test_editing_the_found_rules_again_keeps_the_earlier_edits(page):
    page.fill("Lowest x", "80")
    page.press("As found")
    assert "Your earlier edits are still under “As edited”" in page.fill("Lowest x", "90")["said"]
    for title, first in {"As edited": "x ≥ 80", "As edited 2": "x ≥ 90", "As found": "x ≥ 71"}.items():
        page.press(title)
        assert listed(page) == [first, "x ≤ 70"]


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


def test_a_rule_whose_rows_other_rules_take_says_so_in_the_list_and_is_not_put_down_to_chance(page):
    page.set("selection.data", [{"op": "add", "brushes": {"c1": {"ranges": [[40, 75]], "missing": False}}}])
    page.press("Save as a new rule")
    matched = int(np.isin(page.analysis.split.pool % 101, range(40, 76)).sum())
    words = {row["text"]: row["decided_words"] for row in page["rules-grid"]["rowData"]}
    assert words["40 ≤ x ≤ 75"] == f"0 of {matched} matched"
    assert words["x ≤ 70"].isdigit()
    assert f"Other rules take all of its {matched} training rows" in page.text("rules-detail")
    assert "chance" not in page.text("rules-detail")


def test_a_row_finds_its_rule_and_the_replay_gives_way_to_a_choice(page, tab):
    case = tab(page.analysis, "/case")
    case.fill("Row", "78")
    assert re.match("It matches rule 1.* high.*x ≥ 71✓ met78", case.text("case-conditions"))
    page.show("growth")
    page.set("grower-stage.value", 1)
    assert "2 rules from 10 cases" in page.text("grower-words")
    page.send(choosing(choose, chosen=[page["rules-grid"]["rowData"][0]["id"]]))
    assert (page["grower-stage"]["value"], page.text("rules-detail")[:6]) == (0, "x ≥ 71")


def test_edited_rules_outlast_other_features_and_say_when_they_come_from_another_split(page, workspace):
    page.fill("Lowest x", "80")
    for change, warns in (({"ignore": ["w"]}, False), ({"seed": 1}, True)):
        workspace.store.change(page.analysis_id, **change)
        page.open(page.analysis_id, "/rules")
        assert listed(page)[0] == "x ≥ 80"
        assert ("edited on another split" in page.text("rules-notes")) == warns


@pytest.fixture
def noisy(tab):
    return tab("visits", "/rules", "lda")


def test_a_point_of_the_curve_is_picked_and_its_otherwise_can_be_chosen(noisy):
    noisy.fill("Number of rules", "3")
    tree, rules, ring, _ = noisy["rules-sizes"]["figure"]["data"]
    assert (len(listed(noisy)), listed(noisy)[-1], ring["y"]) == (3, "otherwise", [rules["y"][2]])
    assert first_share(noisy.headline) == pytest.approx(rules["y"][2], abs=0.005)
    assert first_share(noisy.text("rules-against")) == pytest.approx(tree["y"][2], abs=0.005)
    sets = RuleSets(noisy.workspace, noisy.analysis)
    steps = choose(noisy.workspace, noisy.analysis, sets.version.ids[-1:]).select
    assert (selected(noisy.workspace, noisy.analysis, steps) != sets.rules.members[:2].any(axis=0)).all()
    noisy.set("rules-chosen.data", sets.version.ids[1:])
    assert "no conditions to merge" in noisy.text("rules-merging")
    noisy.fill("Maximum impurity, %", "20")
    assert "otherwise" not in listed(noisy) and noisy.field("Number of rules")["value"] == ""


def test_fewer_rules_than_were_asked_for_come_with_the_reason(page):
    page.fill("Number of rules", "12")
    assert len(listed(page)) == 2
    assert page.text("rules-shortfall").startswith("You asked for 12 rules, but the search stopped at 2")
    page.fill("Number of rules", "2")
    assert not page.text("rules-shortfall")


def test_a_merge_shows_its_effect_before_it_is_made(page):
    high = [Block("high", {"x": ends}, {}) for ends in ([71, 80], [81, None], [None, 5])]
    sets = RuleSets(page.workspace, page.analysis)
    sets.keep(dict(zip("abcd", [*high, Block("low", {}, {}, otherwise=True)], strict=True)))
    page.open(page.analysis_id, "/rules")
    page.set("rules-chosen.data", ["b", "c"])
    share = np.mean(page.analysis.table.y.iloc[page.analysis.split.unseen] == "high")
    assert re.search(
        f"every case.* to {percent(share)}, which is no better than the baseline", page.text("rules-merging")
    )
    assert len(listed(page)) == 4
    assert "no better than the baseline" in page.press("Merge anyway")["said"]
    page.press("Undo edit")
    page.set("rules-chosen.data", ["a", "b"])
    assert re.search("x ≥ 71.*stays at", page.text("rules-merging"))
    page.press("Merge")
    assert listed(page) == ["x ≥ 71", "x ≤ 5", "otherwise"]


def test_rules_for_the_model_give_their_agreement_with_it(noisy):
    noisy.fill("Rules for", "model")
    analysis = noisy.analysis
    sets = RuleSets(noisy.workspace, noisy.analysis)
    unseen = analysis.split.unseen
    rules = sets.rules
    said = analysis.final_learner("lda").fit(analysis.final_rows).predict(unseen)
    agreed = np.mean(rules.matcher.classify(rules.blocks, analysis.cases.values[unseen])[0] == said)
    assert "linear discriminant" in noisy.headline
    assert first_share(noisy.headline) == pytest.approx(agreed, abs=0.005)
    classes = np.frombuffer(base64.b64decode(json.loads(noisy["rule-meter"]["data-config"])["meter"]["classes"]), "u1")
    pool = analysis.split.pool
    assert (classes[pool] - 1 == analysis.final_learner("lda").fit(analysis.final_rows).predict(pool)).all()
    assert not classes[unseen].any()
    noisy.fill("Name of the rule", "mine")
    noisy.fill("Rules for", "labels")
    assert "accuracy" in noisy.headline
    noisy.press("As edited")
    assert re.search("edited rules.*linear discriminant", noisy.headline)
    assert first_share(noisy.headline) == pytest.approx(agreed, abs=0.005)


def test_the_headline_has_wilsons_interval_and_the_list_names_its_rows(tab, analyse):
    rng = np.random.default_rng(0)
    x = rng.integers(100, size=400)
    frame = pd.DataFrame({"x": x, "y": np.where((x < 40) ^ (rng.random(400) < 0.2), "a", "b")})
    page = tab(analyse(frame, target="y"), "/rules")
    rules = RuleSets(page.workspace, page.analysis).rules
    count = len(page.analysis.split.unseen)
    interval = binomtest(round(rules.unseen_accuracy * count), count).proportion_ci(method="wilson")
    assert f"(95% CI {100 * interval.low:.0f}–{100 * interval.high:.0f})" in page.headline
    assert page["rules-grid"]["columnDefs"][-1]["headerName"] == "Validation and test rows"
    assert sum(row["unseen_decided"] for row in page["rules-grid"]["rowData"]) == count

    page.workspace.store.set_state(page.analysis_id, "training", "subset")
    page.open(page.analysis_id, "/rules")
    assert page["rules-grid"]["columnDefs"][-1]["headerName"] == "Validation rows"


def test_the_pandas_export_runs_on_the_users_file_and_gives_the_apps_rows(tab, workspace, write, monkeypatch, capsys):
    x = np.random.default_rng(0).integers(100, size=(300, 2))
    frame = pd.DataFrame({"x": np.where(x[:, 1] < 20, -200, x[:, 0]), "y": np.where(x[:, 0] < 30, "low", "high")})
    path = write("made by a logger\n" + frame.to_csv(index=False, sep=";"))
    monkeypatch.chdir(path.parent)
    analysis = open_file(workspace, path, path.name, Reading(header_row=2), Choices(missing=["-200"]))
    exec(tab(analysis, "/rules").press("pandas"), scope := {})
    rules = RuleSets(workspace, analysis).rules
    found = [scope["df"].query(query).index.tolist() for _, query in scope["rules"]]
    assert sorted(found) == sorted(np.flatnonzero(held).tolist() for held in rules.members)
    assert scope["df"]["x"].min() == 0
    capsys.readouterr()
    assert main(["rules", path.name, "--missing=-200", "--header-row=2", "--rules=2", "--format=script"]) == 0
    exec(capsys.readouterr().out, scope := {})
    assert (scope["predicted"] == "low").tolist() == frame["x"].between(0, 29).tolist()
