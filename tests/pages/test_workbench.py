"""The workbench's hyperblocks, previews, values and exports."""

import io
import json
import runpy
import zipfile

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from surelens.core import Analysis
from surelens.core.analysis.explore import read_layer
from surelens.core.analysis.public import session_of
from surelens.core.analysis.shared.selection import keep, selected
from surelens.core.analysis.shared.steps import rows_selection
from surelens.core.analysis.subsets import bench_text, operations
from surelens.core.analysis.subsets.blocks import SubsetBlocks
from surelens.core.analysis.subsets.script import SCRIPT, ScoreScript
from surelens.core.analysis.subsets.values import values_job
from surelens.core.analysis.subsets.workbench import Workbench
from surelens.core.errors import InputError
from surelens.core.evaluation.intervals import Score


def bench_of(page):
    return Workbench(page.workspace, page.analysis)


def score_of(bench):
    assert bench.fit.done
    return bench.scores([bench.history.current])[0][0]


@pytest.mark.parametrize("sample", ["breast_cancer", "diamonds"])
def test_a_proposal_gains_what_it_said_whether_it_grows_or_shrinks(tab, sample):
    page = tab(sample, "/subsets", "knn")
    page.fill("Step", "12")
    gains = []
    for direction, action in (("Grow", "Add"), ("Grow", "Add"), ("Shrink", "Remove")):
        page.press(direction)
        for button, within in ((f"{action} a step", None), (action, "subset-proposals")):
            before = bench_of(page)
            preview = before.preview.result
            gains.append(before.gain(preview.singles[0] if within else preview.step))
            page.press(button, within)
            assert score_of(bench_of(page)) - score_of(before) == pytest.approx(gains[-1])
        assert page.text("subset-flips").startswith("Grew" if direction == "Grow" else "Shrank")
    assert any(gains)


def test_the_rows_that_turned_can_be_selected(tab):
    page = tab("breast_cancer", "/subsets", "lda")
    analysis = page.analysis
    stop = analysis.split.stop

    def right():
        predicted = analysis.learner("lda").fit(bench_of(page).subset.rows()).predict(stop)
        return set(stop[predicted == analysis.cases.y[stop]].tolist())

    before = right()
    page.press("Everything")
    turned = right() - before
    page.press(f"{len(turned)} turned right")
    chosen = selected(page.workspace, analysis, page["selection"]["data"])
    assert np.flatnonzero(chosen).tolist() == sorted(turned)
    assert f"{len(before - right())} turned wrong" in page.text("subset-flips")


def test_an_undo_names_the_move_whose_effect_is_shown_and_validation_rows_stay_out(tab):
    page = tab("breast_cancer", "/subsets", "lda")
    page.press("Everything")
    page.press("Empty")
    page.press("Undo move")
    assert page.text("subset-words").startswith("Undid a move. The one before: Took the whole training set.")
    with pytest.raises(InputError, match="Validation and test rows cannot be added"):
        bench_of(page).subset.apply("add", page.analysis.split.stop[:4])


def test_a_score_reads_on_its_side_of_the_goal_and_each_shaded_hyperblock_has_an_axis(tab):
    page = tab("breast_cancer", "/subsets", "lda")
    metric = bench_of(page).goal.metric
    for value, goal, shown in [
        (108 / 114, 0.95, "94.7%"),
        (0.9496, 0.95, "94.96%"),
        (0.954, 0.953, "95.4%"),
        (0.954, 0.95, "95%"),
        (0.95, 0.95, "95%"),
        (0.912, 0.95, "91%"),
    ]:
        assert bench_text.score_and_interval(metric, Score(value, 0.89, 0.98), goal) == (shown, "95% CI 89–98")
    chart = json.loads(page["subset-parcoords"]["data-config"])
    assert chart["bands"]
    assert all(set(band["brushes"]) & set(chart["axes"]) for band in chart["bands"])


def test_a_hyperblocks_rows_are_those_within_its_bounds(tab, iris):
    page = tab("iris", "/subsets", "lda")
    split = page.analysis.split
    blocks = SubsetBlocks(bench_of(page))
    members = bench_of(page).subset.rows()
    key, block = max(blocks.by_key.items(), key=lambda pair: len(blocks.rows(pair[1], "errors")))
    inside = np.ones(len(iris.X), dtype=bool)
    for name, (low, high) in block.bounds.items():
        inside &= iris.X[name].between(-np.inf if low is None else low, np.inf if high is None else high)
    own = np.flatnonzero(inside & (iris.y == block.label))
    other = np.flatnonzero(inside & (iris.y != block.label))
    errors = np.intersect1d(other, split.stop)
    assert len(errors)
    assert not np.isin(other, members).any()
    assert blocks.rows(block, "cases").tolist() == np.intersect1d(own, split.pool).tolist()
    assert blocks.rows(block, "other class").tolist() == np.intersect1d(other, split.pool).tolist()

    page.set("subset-block.data", key)
    chart = json.loads(page["subset-parcoords"]["data-config"])
    assert (len(chart["bands"]), chart["errors"]) == (1, errors.tolist())
    assert set(chart["marks"]) <= set(own) & set(split.pool)
    page.press("Add similar")
    added = np.setdiff1d(bench_of(page).subset.rows(), members)
    assert set(iris.y.iloc[added]) == set(iris.y.iloc[errors])
    page.press("Undo move")
    page.press("Add", "subset-block-rows")
    assert bench_of(page).subset.rows().tolist() == np.union1d(members, np.intersect1d(own, split.pool)).tolist()
    page.press("Undo move")
    page.press("Remove", "subset-block-rows")
    assert bench_of(page).subset.rows().tolist() == np.setdiff1d(members, own).tolist()
    assert "Pick one" in page.text("subset-block-rows")


def test_no_hyperblock_uses_a_dropped_feature(tab):
    page = tab("penguins", "/subsets", "lda")
    page.press("Everything")

    def used():
        blocks = SubsetBlocks(bench_of(page)).by_key.values()
        return {name for block in blocks for name in (*block.bounds, *block.levels)}

    dropped = sorted(used())[:2]
    for name in dropped:
        page.fill("Features of the subset", {"item": name, "on": False})
    assert used() and used().isdisjoint(dropped)
    assert {f"{name} (dropped)" for name in dropped} < set(page.press("Export all parts"))


def test_selected_test_rows_have_no_say_in_the_values(tab):
    page = tab("iris", "/subsets", "lda")
    split = page.analysis.split

    def values_for(*rows):
        keep(page.workspace, page.analysis, rows_selection(page.analysis, np.concatenate(rows), "some"))
        return values_job(page.workspace, page.analysis, for_selection=True).result.values

    alone = values_for(split.stop[:2])
    assert np.flatnonzero(~np.isnan(alone)).tolist() == split.pool.tolist()
    np.testing.assert_array_equal(values_for(split.stop[:2], split.held_out), alone)
    assert "2 selected rows" in read_layer(page.workspace, page.analysis, "value_for_selection").facts["note"]


@pytest.fixture
def run_script(tmp_path, monkeypatch):
    def run(archive):
        zipfile.ZipFile(archive).extractall(tmp_path)
        monkeypatch.chdir(tmp_path)
        assert "surelens" not in (tmp_path / SCRIPT).read_text()
        return runpy.run_path(SCRIPT)["score"]

    return run


def test_the_exported_script_gets_the_pages_score(tab, run_script):
    page = tab("penguins", "/subsets", "svm")
    page.press("Add a step")
    page.fill("Features of the subset", {"item": page.analysis.table.features[1], "on": False})
    score = run_script(io.BytesIO(page.press("Export with a script")))
    assert score == pytest.approx(score_of(bench_of(page)))
    assert f"{score:.0%} validation accuracy" in page.text("subset-tiles")


def awkward_table(task):
    """Missing numbers and categories, ties, unequal scales, and a name that a spreadsheet would run."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "kind": rng.choice(["a", "-b", "NA", None], 300),
            "=dose": rng.integers(0, 6, 300) * 100.0,
            "part": rng.integers(0, 4, 300) / 10,
            "idle": rng.normal(size=300),
            "w": rng.uniform(1, 9, 300),
        }
    )
    signal = table["=dose"] / 200 + 3 * table["part"] + (table["kind"] == "a") + rng.normal(size=300)
    table["y"] = signal if task == "regression" else np.where(signal > 2, "ill", "well")
    table.loc[::11, "=dose"] = np.nan
    return table


def bench_with_forty_rows(analysis, metric=None):
    workspace, state = session_of(analysis).asking()
    Workbench(workspace, state).subset.reset(state.training_order[:40], "Forty rows.")
    operations.keep_features(workspace, state, [name for name in state.table.features if name != "idle"])
    if metric:
        operations.set_criterion(workspace, state, 0, "metric", metric)
    return Workbench(workspace, state)


@pytest.mark.parametrize(
    ("task", "model", "metric", "options"),
    [
        ("classification", "logistic", None, {}),
        ("classification", "logistic", "f1", {"cutoff": 0.3, "positive": "ill", "sample_weight": "w"}),
        ("classification", "svm", "recall:ill", {"cutoff": 0.4, "positive": "ill"}),
        ("classification", "knn", "balanced_accuracy", {"ignore": ["w"]}),
        ("classification", "tree", "precision:well", {}),
        ("classification", "boosting", None, {"sample_weight": "w"}),
        ("regression", "boosting", None, {}),
        ("regression", "forest", None, {}),
        ("regression", "mlp", None, {}),
        ("regression", "svm", None, {}),
        ("regression", "knn", None, {"ignore": ["w"]}),
    ],
)
def test_the_script_follows_each_kind_of_model_and_score(run_script, task, model, metric, options):
    bench = bench_with_forty_rows(Analysis(awkward_table(task), "y", model=model, **options), metric)
    assert run_script(ScoreScript(bench).archive()) == pytest.approx(score_of(bench), abs=1e-6)


def test_the_script_refits_your_own_model(run_script, tmp_path):
    table = awkward_table("classification").drop(columns="kind")
    model = make_pipeline(StandardScaler(), RandomForestClassifier(5, class_weight={"ill": 3}))
    joblib.dump(model, tmp_path / "model.joblib")
    bench = bench_with_forty_rows(Analysis(table, "y", model=model), "recall:ill")
    assert run_script(ScoreScript(bench).archive()) == pytest.approx(score_of(bench))
