import re
from dataclasses import replace

import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from surelens.core import measure_sureness
from surelens.core.analysis.shared.selection import selected
from surelens.core.analysis.shared.steps import rows_selection
from surelens.core.analysis.subsets import run_jobs
from surelens.core.analysis.subsets.divide import divided
from surelens.core.analysis.subsets.runs import Runs
from surelens.core.analysis.subsets.text import settling_words, size_words
from surelens.core.analysis.subsets.workbench import Workbench
from surelens.core.errors import InputError
from surelens.core.estimates import share_words
from surelens.core.evaluation.intervals import wilson
from surelens.core.words import percent


@pytest.fixture
def page(tab):
    return tab("iris", "/subsets#hand", "tree")


def size(page):
    return len(page.press("Export subset"))


def shown_score(page):
    """The subset's own score, and no other percentage among the tiles."""
    return re.search(r"([\d.]+%) validation accuracy", page.text("subset-tiles"))[1]


def shown_goal(page):
    return page.field("Kind of goal 1")["value"], page.field("Goal 1")["value"]


def test_the_page_opens_on_the_workbench_and_leads_with_the_sufficient_size(tab):
    page = tab("iris", "/subsets", "lda")
    result = Runs(page.workspace, page.analysis).result
    assert (page.tabs[:2], page["subset-tab"]["value"]) == (["hand", "runs"], "hand")
    assert f"about {result.sufficient_size} random rows" in page.headline
    assert "Sureness" not in page.headline
    assert f"Model Sureness{result.sureness:.0%} unused" in page.text("sureness-tiles")


def test_the_goal_shows_the_margin_that_stands_in_for_a_default_out_of_reach(tab):
    page = tab("visits", "/subsets", "lda")
    assert shown_goal(page) == ("within", "2")
    assert "within 2 points" in page.headline
    page.fill("Goal 1", "5")
    assert shown_goal(page) == ("within", "5")
    assert "within 5 points" in page.headline
    page.fill("Goal 1", "")
    page.fill("Kind of goal 1", "threshold")
    assert shown_goal(page) == ("threshold", "95")
    assert Workbench(page.workspace, page.analysis).settled.thresholds.tolist() == [0.95]
    page.fill("Kind of goal 1", "within")
    assert shown_goal(page) == ("within", "2")


def test_the_published_protocol_keeps_the_default_goal_in_the_workbench_too(tab):
    page = tab("visits", "/subsets", "lda")
    page.fill("Protocol", "paper")
    assert shown_goal(page) == ("threshold", "95")
    assert Workbench(page.workspace, page.analysis).settled.thresholds.tolist() == [0.95]
    assert Runs(page.workspace, page.analysis).result.runs[0].threshold == 0.95


@pytest.mark.parametrize(
    ("size", "whole", "written"),
    [(4, 90, "4"), (83, 341, "83"), (1_368, 6_000, "1,400"), (346, 348, "346"), (341, 341, "341")],
)
def test_a_size_has_two_digits_and_stays_within_the_training_set(size, whole, written):
    assert size_words(size, whole) == written


def test_moves_from_the_selection_the_proposals_and_a_run(page, refused):
    with refused("No rows are selected"):
        page.press("Add selected")
    page.set("selection.data", rows_selection(page.analysis, page.analysis.training_order[:10], "ten"))
    page.press("Add selected")
    page.press("Add", "subset-proposals")
    page.fill("Step", "10%")
    page.press("Add a step")
    assert (size(page), page.field("Step")["value"]) == (20, "10%")
    page.show("runs")
    page.press("Open it in the workbench")
    assert page["subset-tab"]["value"] == "hand"
    assert page.text("subset-words").startswith("Started from the subset of run")


def test_a_forgotten_snapshot_is_reached_under_other_branches(page):
    page.press("Everything")
    page.set("snapshot-name.value", "all")
    page.press("Keep as snapshot")
    page.press("Undo move")
    page.press("Empty")
    assert page["subset-others"]["hidden"]
    assert "Other branches" in page.press("Forget")["said"]
    assert (page.text("subset-snapshots"), page["subset-others"]["hidden"]) == ("", False)
    page.press("Go to", "subset-branches")
    assert size(page) == 90


def test_the_history_outlasts_a_change_of_model(page):
    def points():
        return sorted(
            move for trace in page["subset-history"]["figure"]["data"] for move in trace.get("customdata", [])
        )

    for _ in range(3):
        page.press("Add a step")
    before = points()
    page.fill("Model", "knn")
    assert points() == before
    assert len(set(before)) == 4


def test_the_goal_is_typed_in_percent_and_play_stops_at_it(page, refused):
    page.fill("Kind of goal 1", "threshold")
    with refused("for 90%, type 90"):
        page.fill("Goal 1", "0.9")
    page.press("Empty")
    page.fill("Goal 1", "80")
    page.press("Play")
    assert page.text("subset-words").startswith("The goal is met on the validation set.")
    assert float(shown_score(page).removesuffix("%")) >= 80
    assert "Meets the goal of 80%" in page.text("subset-tiles")
    assert "are enough for 80% accuracy" in page.text("sureness-answer")
    assert "hidden" in page.text("subset-cost")
    page.press("Check on the test set")
    assert len(Workbench(page.workspace, page.analysis).checks) == 1
    assert re.search(r"conformal prediction[\d.]+%[\d.]+%", page.text("subset-cost"))


def test_a_subset_is_set_against_chance_and_gets_its_sureness_only_from_the_test_set(tab):
    page = tab("breast_cancer", "/subsets#hand", "lda")
    page.fill("Kind of goal 1", "threshold")
    page.fill("Goal 1", "80")
    page.press("Empty")
    page.press("Play")
    assert re.search(r"rows.*\d\d% validation accuracy95% CI \d+–\d+, on 146 rowsMeets", page.text("subset-tiles"))
    random_scores = Workbench(page.workspace, page.analysis).against_chance.result.random_scores
    assert len(random_scores) == 20
    assert f"{sum(random_scores) / 20:.0%} on average" in page.text("subset-chance")
    page.fill("Step", "40")
    page.fill("Choose rows by", "random")
    page.press("Add a step")
    page.press("Check on the test set")
    sureness = percent(1 - size(page) / len(page.analysis.split.pool))
    assert f"confirms the goal with {sureness} of" in page.text("subset-cost")
    page.fill("Goal 1", "100")
    assert "misses the goal on the test set, so the subset gets no Model Sureness" in page.text("subset-cost")


def test_a_goal_that_the_interval_does_not_clear_may_be_met_by_luck(tab):
    page = tab("breast_cancer", "/subsets#hand", "lda")
    page.fill("Step", "60")
    page.press("Add a step")
    score = Workbench(page.workspace, page.analysis).scoring.result.scores[0]
    page.fill("Kind of goal 1", "threshold")
    for goal, is_luck in ((score.value - 0.005, True), (score.low - 0.005, False)):
        page.fill("Goal 1", f"{100 * goal:.1f}")
        assert "Meets the goal" in page.text("subset-tiles")
        assert ("by luck" in page.text("subset-tiles")) == is_luck


def test_the_chart_of_a_few_close_moves_spans_ten_points(page):
    page.fill("Kind of goal 1", "threshold")
    score = float(shown_score(page).removesuffix("%"))
    page.fill("Goal 1", f"{score - 0.3:.1f}")
    layout = page["subset-history"]["figure"]["layout"]
    low, high = layout["yaxis"]["range"]
    assert high - low == pytest.approx(0.1)
    assert low < score / 100 < high


def test_a_goal_on_recall_shows_specificity(tab):
    page = tab("breast_cancer", "/subsets#hand", "lda")
    page.fill("Score 1", "recall:malignant")
    page.press("Everything")
    assert re.search(r"Specificity for “malignant” [\d.]+% \(95% CI", page.text("subset-tiles"))


def test_moved_cuts_are_the_ones_that_are_kept(page):
    page.set("subset-tab.value", "divide")
    found = page.text("divide-areas")
    cuts = page["divide-cuts"]["value"]
    page.set("divide-cuts.value", [*cuts[:-1], page["divide-cuts"]["max"] - 1])
    assert page.text("divide-areas") != found
    kept = int(re.search(r"make up (\d+) of", page.text("divide-areas"))[1])
    page.press("Keep these rows")
    assert (size(page), page["subset-tab"]["value"]) == (kept, "hand")


def test_what_divide_and_classify_offers_scores_well(tab):
    page = tab("breast_cancer", "/subsets#hand")
    page.set("subset-tab.value", "divide")
    page.press("Keep these rows")
    assert float(shown_score(page).removesuffix("%")) >= 95


def test_a_pin_and_a_ban_never_override_each_other_and_can_be_selected(page, refused):
    pool = page.analysis.split.pool
    for action, rows in (("Pin", pool[:3]), ("Ban", pool[2:6])):
        page.set("selection.data", rows_selection(page.analysis, rows, "some"))
        page.press(action, "selection-moves")
    assert "skipped 1 pinned" in page.text("subset-words")
    page.press("3 banned")
    assert (
        selected(page.workspace, page.analysis, page["selection"]["data"]).nonzero()[0].tolist() == pool[3:6].tolist()
    )
    with refused("3 banned. Release them first"):
        page.press("Pin", "selection-moves")


def test_the_exported_parts_give_the_subsets_score_again(tab):
    page = tab("iris", "/subsets#hand", "lda")
    page.press("Add a step")
    parts = page.press("Export all parts")
    subset, stop = (parts[parts["part"] == name] for name in ("subset", "validation set"))
    assert subset["row"].tolist() == page.press("Export subset")["row"].tolist()
    features = page.analysis.table.features
    score = LinearDiscriminantAnalysis().fit(subset[features], subset["species"]).score(stop[features], stop["species"])
    assert shown_score(page) == f"{score:.0%}"
    assert set(parts["part"]) == {"subset", "rest of the training set", "validation set", "test set"}


def test_the_cover_proposes_and_runs(page):
    page.fill("Choose rows by", "cover")
    assert "fewer on the training set" in page.text("subset-proposals")
    page.fill("Strategy of the runs", "cover")
    assert "well chosen" in page.headline
    assert "--strategy cover" in page.text("Subsets-recipe")


def test_other_models(page):
    page.show("runs")
    page.fill("Other models", {"item": "lda", "on": True})
    lda = Runs(page.workspace, page.analysis).comparison.result["lda"]
    assert f"Linear discriminant{lda.sufficient_size} rows" in page.text("comparison-table")
    assert percent(lda.mean_held_out_score) in page.text("comparison-table")


def test_growing_by_whole_patients(tab):
    page = tab("visits", "/subsets#hand", "lda")
    page.fill("Unit", "groups")
    assert re.search(r"\d+ random patients of 96 ", page.headline)
    assert "to make them whole" in page.text("subset-words")
    page.press("Empty")
    page.fill("Step", "3")
    for _ in range(2):
        page.press("Add a step")
    page.press("Add", within="subset-proposals")
    patients = page.analysis.cells["patient_id"]
    taken = page.press("Export subset")["patient_id"]
    assert (taken.nunique(), len(taken)) == (7, patients.isin(taken).sum())
    assert page.text("subset-tiles").startswith("7 of 96 patients")
    page.press("Shrink")
    page.press("Remove a step")
    taken = page.press("Export subset")["patient_id"]
    assert (taken.nunique(), len(taken)) == (4, patients.isin(taken).sum())


def test_the_papers_protocol_keeps_the_papers_split_and_says_so(tab):
    page = tab("visits", "/subsets#hand", "lda")
    page.fill("Protocol", "paper")
    assert page.headline.startswith("Split row by row")
    assert "the same patients are in training and in testing" in page.text("sureness-notes")


def test_a_small_margin_does_not_become_a_goal_of_one_percent(page, refused):
    page.fill("Kind of goal 1", "within")
    page.fill("Goal 1", "1")
    with refused("1% or less"):
        page.fill("Kind of goal 1", "threshold")


def test_the_runs_take_the_step_that_is_typed_whatever_their_pools(tab):
    page = tab("breast_cancer", "/subsets#hand", "lda")
    page.fill("Training set sizes, %", "30 90")
    assert page.field("Step")["placeholder"] == "4"
    page.fill("Step", "7")
    assert "--step 7 " in page.text("Subsets-recipe")
    assert {run.curve[0][0] for run in Runs(page.workspace, page.analysis).result.runs} == {7}


def test_a_subset_outlasts_another_seed_and_says_what_is_outside_the_training_set(page, workspace):
    page.press("Everything")
    workspace.store.change(page.analysis_id, seed=1)
    page.open(page.analysis_id, "/subsets#hand")
    assert f"{90 - size(page)} more rows are in it, but not in this split's training set" in page.text("subset-words")
    workspace.store.change(page.analysis_id, seed=0)
    page.open(page.analysis_id, "/subsets#hand")
    assert size(page) == 90


def test_a_settled_answer_owns_up_to_a_coarse_step(iris):
    found = measure_sureness("lda", iris.X, iris.y, threshold=0.5, step=30, splits=5, random_state=0)
    assert settling_words(found).endswith("counted in steps of 30, so a smaller step may stop the runs sooner.")
    assert settling_words(replace(found, step=3)).endswith("less than a point.")


def test_the_worst_case_is_the_accuracy_on_the_validation_rows_where_the_classes_overlap(tab):
    page = tab("iris", "/subsets#hand", "lda")
    page.set("subset-tab.value", "divide")
    page.set("divide-axis.value", "c0")
    X = page.analysis.cells.iloc[:, :4].to_numpy(dtype=float)
    y = page.analysis.cases.y
    split = page.analysis.split
    low, high = page["divide-cuts"]["value"]  # the shortest sepals are of one species, and the longest of another
    overlap = [row for row in split.stop if low < X[row, 0] <= high]
    assert 0 < len(overlap) < len(split.stop)

    def oracle(training, rows):
        hits = LinearDiscriminantAnalysis().fit(X[training], y[training]).predict(X[rows]) == y[rows]
        return share_words(hits.mean(), *wilson(hits.mean(), len(rows)))

    kept = divided(page.workspace, page.analysis, "c0").kept
    shown = page.text("divide-scores")
    assert f"on the {len(overlap)} in the overlap" in shown
    assert f"training rows{oracle(split.pool, split.stop)}{oracle(split.pool, overlap)}" in shown
    assert f"are kept{oracle(kept, split.stop)}{oracle(kept, overlap)}" in shown


def test_the_sufficient_size_is_shown_before_any_search_has_ended(tab, monkeypatch):
    def broken(study, workers):
        raise InputError("No search ends.")

    monkeypatch.setattr(run_jobs, "trace_runs", broken)
    page = tab("iris", "/subsets#runs", "logistic")
    assert re.match(r"Preliminary: With logistic regression, about \d+ random rows", page.headline)
    assert page["sureness-curve"]["figure"]["data"]
    assert "Model Sureness" not in page.text("sureness-tiles")
