import re

import numpy as np
import pytest
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from surelens.core.analysis.data.library import open_sample
from surelens.core.analysis.shared.training import subset_of
from surelens.core.analysis.subsets import operations as subset_edits
from surelens.core.analysis.subsets.cost import shrinking_cost
from surelens.core.analysis.subsets.workbench import Workbench
from surelens.core.errors import InputError
from surelens.core.models.describe import resolve_model
from surelens.core.models.learner import Learner
from surelens.core.parallel import no_progress
from surelens.core.splits.structured import splitter_of
from surelens.core.sureness.goal import Goal
from surelens.core.tables.cases import Cases


@pytest.fixture
def analysis(workspace):
    return workspace.store.change(open_sample(workspace, "iris").id, model="svm")


@pytest.fixture
def bench(workspace, analysis):
    return lambda: Workbench(workspace, workspace.store.get(analysis.id))


def play(bench):
    arguments = {}
    while arguments is not None:
        arguments = subset_edits.play(bench().workspace, bench().analysis, **arguments).again


def set_up(bench, goal=None, **typed):
    for name, value in typed.items():
        subset_edits.change(bench().workspace, bench().analysis, name, value)
    if goal:
        subset_edits.set_criterion(bench().workspace, bench().analysis, 0, "value", goal)


def plain_predictions(analysis, rows, tested):
    X = analysis.table.X.to_numpy()
    y = analysis.cases.y
    X = MinMaxScaler().fit(X[analysis.split.pool]).transform(X)
    return SVC().fit(X[rows], y[rows]).predict(X[tested])


def test_only_pool_rows_can_enter(workspace, analysis):
    subset = subset_of(workspace, analysis)
    subset.apply("add", np.arange(150))
    assert subset.rows().tolist() == analysis.split.pool.tolist()
    assert re.findall(r"\d+", subset.history().current.words) == ["84", "60", "6"]  # added, not training, in already
    with pytest.raises(InputError, match="Nothing changed"):
        subset.apply("pin", analysis.split.stop)
    subset.reset(np.arange(150), "All.")
    assert subset.rows().tolist() == analysis.split.pool.tolist()


def test_undo_redo_and_snapshots_lose_no_branch(workspace, analysis):
    subset = subset_of(workspace, analysis)
    pool = analysis.split.pool
    for size in (10, 20):
        subset.reset(pool[:size], "A move.")
    subset.name(subset.history().current.id, " twenty ")
    subset.undo()
    subset.undo()
    assert [move.size for move in subset.history().undone] == [10, 20]
    subset.redo()
    subset.reset(pool[:30], "Another way.")
    with pytest.raises(InputError, match="no later move"):
        subset.redo()
    with pytest.raises(InputError, match="already is a snapshot"):
        subset.name(subset.history().current.id, "twenty")
    subset.go_to(subset.history().snapshots[0].id)
    assert subset.rows().tolist() == pool[:20].tolist()
    assert [move.size for move in subset.history().done] == [6, 10, 20]


@pytest.mark.parametrize("strategy", ["random", "margin", "k-center", "border"])
def test_automatic_steps_respect_pins_and_bans(workspace, bench, analysis, strategy):
    pinned = analysis.split.pool[::20]
    banned = analysis.split.pool[1::20]
    bench().subset.apply("pin", pinned)
    bench().subset.apply("ban", banned)
    for direction, expected in (("grow", np.setdiff1d(analysis.split.pool, banned)), ("shrink", pinned)):
        set_up(bench, step="90", hand_direction=direction, hand_strategy=strategy)
        subset_edits.take_step(workspace, analysis)
        assert bench().subset.rows().tolist() == expected.tolist()
        with pytest.raises(InputError, match="no more rows"):
            subset_edits.take_step(workspace, analysis)


def test_play_stops_where_the_goal_is_just_met_in_either_direction(bench, analysis):
    set_up(bench, "90", step="3", hand_strategy="random")
    bench().subset.reset(analysis.split.pool[:0], "Emptied.")
    play(bench)
    *_, before, now = bench().scores(bench().history.done)
    assert before[0] < 0.9 <= now[0]

    set_up(bench, "90", step="11", hand_direction="shrink", hand_strategy="k-center")
    bench().subset.reset(analysis.split.pool, "Everything.")
    play(bench)
    assert bench().met
    assert bench().history.current.size < 90
    [failed] = bench().scores(bench().history.undone)
    assert failed[0] < 0.9


def test_scores_and_flips_are_those_of_plain_scikit_learn(bench, analysis):
    stop = analysis.split.stop
    right = []
    for rows in (analysis.split.pool[25:40], analysis.split.pool[::4]):
        bench().subset.reset(rows, "A move.")
        right.append(plain_predictions(analysis, rows, stop) == analysis.cases.y[stop])
        assert bench().fit.done
        assert bench().scores([bench().history.current])[0].tolist() == [right[-1].mean()]
    gained, lost = bench().flips()
    assert len(gained)
    assert (gained.tolist(), lost.tolist()) == (stop[right[1] > right[0]].tolist(), stop[right[1] < right[0]].tolist())


def test_another_model_scores_the_earlier_moves_anew(workspace, bench, analysis):
    workspace.store.change(analysis.id, model="tree")
    subsets = [analysis.training_order[:size] for size in (6, 9, 30)]
    stop = analysis.split.stop
    for rows in subsets[1:]:
        bench().subset.reset(rows, "A move.")
        assert bench().fit.done
    workspace.store.change(analysis.id, model="svm")
    assert bench().fit.done and bench().rescoring.done
    expected = [np.mean(plain_predictions(analysis, np.sort(rows), stop) == analysis.cases.y[stop]) for rows in subsets]
    assert [scores[0] for scores in bench().scores(bench().line)] == expected


def test_a_subset_too_small_or_a_model_that_raises_is_a_message_and_loses_nothing(
    adopt, workspace, bench, analysis, wait_until
):
    bench().subset.reset(analysis.split.pool[:3], "Only setosa.")
    assert (bench().fit.status, bench().fit.words) == ("failed", "A model needs cases of two classes to learn from.")
    bench().subset.undo()
    adopt(analysis, SVC(kernel="none"))
    wait_until(lambda: bench().fit.status == "failed")
    assert bench().fit.words.startswith("Your SVC could not be trained on 6 cases: The 'kernel' parameter")
    assert [move.size for move in bench().history.undone] == [3]


def test_a_goal_out_of_reach_becomes_a_margin_unless_it_was_typed(workspace, analysis, bench):
    workspace.store.change(analysis.id, ignore=["petal width (cm)", "petal length (cm)"])
    assert bench().settled.lowered
    assert bench().settled.thresholds == pytest.approx(bench().settled.full_scores - 0.02)
    set_up(bench, "95")
    assert "short of 95%" in bench().settled.goal.out_of_reach(bench().settled.full_scores)


def test_the_held_out_score_is_hidden_until_a_check_and_checks_are_counted(workspace, bench, analysis):
    held_out = analysis.split.held_out
    assert bench().cost is None
    assert set(vars(bench().fit.result)) == {"validation_score", "confusion", "right"}
    subset_edits.check(workspace, analysis)
    subset_edits.check(workspace, analysis)
    score = np.mean(plain_predictions(analysis, bench().subset.rows(), held_out) == analysis.cases.y[held_out])
    assert (len(bench().checks), bench().cost.result.confirmation.scores[0].value) == (1, score)
    subset_edits.take_step(workspace, analysis)
    assert bench().cost is None
    subset_edits.check(workspace, analysis)
    assert len(bench().checks) == 2


def test_the_cost_of_a_linear_model_has_its_closed_form():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(10_000, 3))
    cases = Cases.from_xy(X, X @ [2, 1, 0] + rng.normal(size=10_000))
    split = splitter_of(cases).split(cases.labelled, 0)
    learner = Learner(resolve_model("linear", "regression", 0), cases, split.pool)
    cost = shrinking_cost(learner, learner, split, split.pool[:300], Goal.of(learner.cases), no_progress)
    for quality in (cost.subset, cost.pool):
        assert quality.coverage == pytest.approx(0.9, abs=0.01)
        assert quality.set_size == pytest.approx(2 * 1.645, rel=0.05)
        # Shuffling a feature adds twice its share of the variance to the error.
        assert quality.importances == pytest.approx([8 / 6, 2 / 6, 0], abs=0.07)
    assert cost.agreement == 1
