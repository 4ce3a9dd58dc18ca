import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from surelens.cli import main
from surelens.core.analysis.calibration import export
from surelens.core.analysis.data.library import open_file
from surelens.core.analysis.labels.operations import decide, take_back
from surelens.core.analysis.labels.view import LabelAudit
from surelens.core.analysis.model.judging import Judging
from surelens.core.analysis.noise.curves import set_error
from surelens.core.analysis.reliability.jobs import FindNeighbours
from surelens.core.analysis.reliability.kept_risk import check_still_applies
from surelens.core.analysis.reliability.settings import RUSettings
from surelens.core.analysis.report.flow import row_flow
from surelens.core.analysis.rules.sets import RuleSets
from surelens.core.analysis.shared.training import subset_of
from surelens.core.analysis.shared.warnings import Warnings
from surelens.core.errors import InputError
from surelens.core.reading.options import Reading
from surelens.core.tables.choices import Choices, KeptCutoff
from surelens.core.tables.split_rule import SplitRule

FLIPPED = [3, 60, 120, 170]


@pytest.fixture
def frame():
    x = np.r_[np.linspace(0, 1, 100), np.linspace(2, 3, 100)] + np.random.default_rng(0).random(200) / 500
    y = pd.Series(np.where((x > 1.5) ^ np.isin(np.arange(200), FLIPPED), "high", "low"))
    return pd.DataFrame({"x": x, "y": y.mask(y.index % 40 == 39)})


@pytest.fixture
def labels_tab(tab):
    def start(analysis, model):
        page = tab(analysis, "/", model)
        assert not LabelAudit(page.workspace, page.analysis).was_asked
        page.show("labels")
        return page

    return start


def first_row(page, card):
    return int(re.search(r"Row (\d+)", page.text(card))[1])


def correct(page):
    page.press(re.search("Correct to (high|low)", page.text("suspect"))[0], "suspect")


def correct_the_flipped(workspace, analysis, frame):
    for row in FLIPPED:
        decide(workspace, analysis, row, "label", "high" if frame["x"][row] > 1.5 else "low")
    return workspace.analysis(analysis.id)


def saved(workspace, analysis, folder):
    with (path := folder / "a.surelens").open("wb") as file:
        export(workspace, analysis, file)
    return path


def test_decisions_change_no_cell_and_go_along_everywhere(tab, labels_tab, analyse, frame, tmp_path):
    page = labels_tab(analyse(frame, target="y"), "knn")
    assert page.text("suspect").startswith("4 of 195 labels look wrong")
    queue = LabelAudit(page.workspace, page.analysis).job.id
    rows = []
    for done, button in enumerate(("Correct to", "Leave it out", "Keep", "Correct to")):
        assert f"{done} of 4 reviewed" in page.text("suspect")
        rows.append(first_row(page, "suspect"))
        page.press(re.search(f"{button}( high| low)?", page.text("suspect"))[0], "suspect")
    assert sorted(rows) == FLIPPED
    assert page.text("suspect").endswith("4 of 4 reviewed. No suspect label is left.")
    assert LabelAudit(page.workspace, page.analysis).job.id == queue
    page.press("Undo the last decision")
    assert first_row(page, "suspect") == rows[3]
    assert page.text("decisions").startswith("1 kept, 1 corrected and 1 left out.")

    typed = first_row(page, "wanted")
    page.press("low", "wanted")
    expected = frame["y"].copy()
    expected[[rows[0], rows[1], typed]] = {"low": "high", "high": "low"}[frame["y"][rows[0]]], None, "low"
    pd.testing.assert_frame_equal(page.press("Export corrected table"), frame.assign(y=expected, row=frame.index))
    log = page.press("Export decisions")
    assert log["row"].tolist() == [*rows[:3], typed]
    assert log["decision"].tolist() == ["corrected", "left out", "kept", "newly labelled"]
    pd.testing.assert_frame_equal(page.analysis.cells, frame)

    path = saved(page.workspace, page.analysis, tmp_path)
    imported = open_file(page.workspace, path, path.name, Reading(), Choices())
    check_still_applies(page.workspace, imported)
    report = tab(imported, "/report")
    assert "1 row corrected, 1 row left out and 1 row newly labelled" in report.text("report-overview-body")
    assert page.text("decisions-effect").startswith("Against the original labels")
    assert page.text("decisions-effect") in report.text("report-data-body")
    steps = {step.words: len(step.rows) for step in row_flow(page.workspace, imported).steps}
    assert (steps["Labelled here, and only trained on"], sum(steps.values())) == (1, len(frame))
    assert "Against corrected labels" in tab(imported, "/model").text("model-scores")
    assert not report.problems
    take_back(page.workspace, imported)
    with pytest.raises(InputError, match="labels"):
        check_still_applies(page.workspace, page.workspace.analysis(imported.id))


def test_corrections_do_not_lift_the_headline_at_any_door(workspace, analyse, frame, in_this_process, tmp_path, capsys):
    before = analyse(frame, target="y", model="lda")
    after = correct_the_flipped(workspace, before, frame)
    assert (after.revision, after.folds.tolist()) == (before.revision, before.folds.tolist())
    assert Judging(workspace, before).alone().models[0].corrected_metrics is None
    [result] = Judging(workspace, after).alone().models
    assert result.metrics["accuracy"].value == pytest.approx(191 / 195)
    assert result.corrected_metrics["accuracy"].value == 1

    assert main(["evaluate", str(saved(workspace, after, tmp_path)), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["label_changes"] == {"corrected": 4, "left_out": 0, "newly_labelled": 0}
    assert printed["models"][0]["metrics"]["accuracy"]["value"] == pytest.approx(191 / 195)
    assert printed["models"][0]["corrected_metrics"]["accuracy"]["value"] == 1


def test_the_model_learns_from_the_changes_and_is_scored_against_the_original(workspace, analyse, in_this_process):
    rng = np.random.default_rng(0)
    truth = pd.DataFrame({"x": rng.random(300)}).assign(y=lambda table: (table["x"] > 0.5).astype(float))
    rows = np.arange(300)
    wrong = rng.random(300) < 0.25
    blank = rows % 10 == 0
    dropped = rows % 10 == 1
    table = truth.assign(
        y=truth["y"].mask(wrong, 1 - truth["y"]).mask(blank), part=np.where(rows < 200, "train", "test")
    )
    analysis = analyse(table, target="y", model="knn", split=SplitRule(split_by="part"))
    for row in np.flatnonzero(wrong | blank | dropped).tolist():
        decide(workspace, analysis, row, "leave out" if dropped[row] else "label", f"{truth['y'][row]:.0f}")
    after, before = LabelAudit(workspace, workspace.analysis(analysis.id)).effect().models

    def score(trained, labels, tested, against):
        model = KNeighborsClassifier(3).fit(truth[["x"]][trained], labels[trained])
        return pytest.approx(model.score(truth[["x"]][tested], against[tested]))

    train = rows < 200
    test = (rows >= 200) & ~blank
    assert before.metrics["accuracy"].value == score(train & ~blank, table["y"], test, table["y"])
    assert after.metrics["accuracy"].value == score(train & ~dropped, truth["y"], test, table["y"])
    assert after.corrected_metrics["accuracy"].value == score(train & ~dropped, truth["y"], test & ~dropped, truth["y"])


def test_rules_neighbours_and_a_tuned_threshold_follow_the_changes(workspace, analyse, frame, in_this_process):
    analysis = analyse(frame, target="y", model="lda")
    cutoff = KeptCutoff(0.4, tuned=True, basis=analysis.cutoff_basis("lda"))
    before = workspace.store.change(analysis.id, cutoffs={analysis.cutoff_key("lda"): cutoff})
    after = correct_the_flipped(workspace, before, frame)
    assert (before.cutoff_is_outdated("lda"), after.cutoff_is_outdated("lda")) == (False, True)
    assert "outdated_threshold" in [warning.kind for warning in Warnings(workspace, after).standing]

    def disagreement(state):
        return workspace.jobs.ensure(state, FindNeighbours(RUSettings())).result.disagreement.max()

    assert disagreement(before) > 0 == disagreement(after)
    assert len(RuleSets(workspace, before).rules.blocks) > 2 == len(RuleSets(workspace, after).rules.blocks)
    for _ in FLIPPED:
        take_back(workspace, after)
    assert not workspace.analysis(analysis.id).cutoff_is_outdated("lda")


def test_every_page_answers_after_each_kind_of_change(tab, workspace, analyse, frame):
    analysis = analyse(frame.assign(y=frame["x"].where(frame["y"].notna()) * 3 + np.sin(frame.index)), target="y")
    for row, action, value in (
        (0, "label", "1.5"),
        (39, "label", "1.1"),
        *((row, "leave out", "") for row in range(1, 9)),
    ):
        decide(workspace, analysis, row, action, value)
    for path in ("/model", "/reliability", "/noise", "/subsets", "/rules"):
        page = tab(analysis, path, "linear")
        assert re.search(r"\d", page.headline) and not page.problems, path


def test_a_label_that_belongs_to_the_patient_is_corrected_for_the_patient(labels_tab, analyse):
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(50), 4)
    x = np.where(who % 2, 2.0, -2.0) + rng.normal(size=50)[who] / 3 + rng.normal(size=200) / 9
    table = pd.DataFrame(
        {"patient": [f"P{one}" for one in who], "x": x, "y": np.where((x > 0) ^ (who == 7), "high", "low")}
    )
    page = labels_tab(analyse(table, target="y", split=SplitRule(group="patient")), "lda")
    assert page.text("suspect").startswith("1 of 50 patients' labels looks wrong")
    assert "Patient P7 (4 rows)" in page.text("suspect")
    correct(page)
    assert page.press("Export corrected table")["y"].tolist() == np.where(x > 0, "high", "low").tolist()
    page.press("Undo the last decision")
    assert page.analysis.cases.corrections is None


def test_a_new_label_of_a_tested_subject_does_not_join_the_pool(workspace, analyse, coin_toss):
    analysis = analyse(coin_toss.assign(y=coin_toss["y"].mask(coin_toss.index < 40)), target="y")
    for row in range(40):
        decide(workspace, analysis, row, "label", str(analysis.cases.classes[0]))
    cases = workspace.analysis(analysis.id).cases
    split = analysis.split
    joined = np.setdiff1d(cases.with_newly_labelled(split.pool), split.pool)
    groups = cases.structure.groups
    assert joined.tolist() == np.flatnonzero(~np.isin(groups[:40], groups[split.unseen])).tolist()
    assert 0 < len(joined) < 40


def test_a_number_is_typed_and_a_doubled_key_counts_once(labels_tab, analyse, refused):
    x = np.arange(120) / 7
    y = pd.Series(2 * x + np.sin(np.arange(120)) / 5).mask(x == 5, 900).mask(x == 9)
    page = labels_tab(analyse(pd.DataFrame({"x": x, "y": y}), target="y"), "linear")
    assert first_row(page, "suspect") == 35
    with refused("is not a number"):
        page.fill("Or correct to", "ten")
    asked = page.field("Or correct to")["asked"]
    for _ in range(2):
        page.send(asked | {"arguments": asked["arguments"] | {"value": "10,25"}})
    with refused("row 35 was already decided"):
        page.send(asked | {"arguments": asked["arguments"] | {"value": "11"}})
    page.fill("Y", "18")
    assert page.press("Export decisions")["new label"].tolist() == [10.25, 18]
    assert page.press("Export corrected table")["y"][[35, 63]].tolist() == [10.25, 18]


def test_the_learning_curves_have_a_tab_of_the_subsets_page_and_follow_the_real_errors(tab, analyse):
    x = np.arange(120) / 7
    analysis = analyse(pd.DataFrame({"x": x, "y": 2 * x + np.sin(np.arange(120))}), target="y")
    page = tab(analysis, "/subsets", "linear")
    page.show("next")
    assert re.search(r"\. From 48 to 96 training rows, the .* \(95% CI", page.text("growth-words"))
    assert "every measurement" in page.text("worth-words")

    set_error(page.workspace, analysis, "x", "0.8")
    page = tab(analysis, "/subsets", "linear")
    page.show("next")
    assert "x (from ± 0.8 to ± 0.4) is worth" in page.text("worth-words")
    assert "From ± 1.6 to ± 0.8" in page.text("worth-steps")


def test_a_decision_for_a_target_that_has_since_changed_is_refused(labels_tab, analyse, frame, refused):
    page = labels_tab(analyse(frame.assign(other=np.resize(["high", "low"], 200)), target="y"), "lda")
    page.workspace.store.change(page.analysis_id, target="other")
    with refused("changed elsewhere"):
        correct(page)


def test_the_subset_and_the_decisions_have_an_undo_each(workspace, analyse, frame):
    analysis = analyse(frame, target="y")
    subset = subset_of(workspace, analysis)
    subset.reset(analysis.split.pool, "Took the whole pool.")
    decide(workspace, analysis, 3, "keep")
    decide(workspace, analysis, 60, "leave out")
    subset.undo()
    assert len(subset.history().done) == 1
    assert list(LabelAudit(workspace, analysis).decided) == [3, 60]
    subset.redo()
    take_back(workspace, analysis)
    assert list(LabelAudit(workspace, analysis).decided) == [3]
    assert len(subset.rows()) == len(analysis.split.pool)
