"""The incremental paths against refitting."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from surelens.core.models.describe import resolve_model
from surelens.core.models.learner import Learner
from surelens.core.sureness.measure import prepare_study, trace_runs
from surelens.core.sureness.paths import can_update
from surelens.core.sureness.plan import Plan
from surelens.core.tables.cases import Cases
from surelens.core.tables.structure import SplitKeys


def awkward_table(seed, width, classes, values):
    """Few distinct values make ties, duplicates and features that are constant in a small subset."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(60) % classes)
    numbers = rng.normal(size=(60, width)) + y[:, None]
    numbers = numbers if values is None else np.clip(numbers.round(), 0, values)
    X = pd.DataFrame(numbers).assign(flat=1.0, ward=rng.choice(list("abc"), 60, p=[0.6, 0.37, 0.03]))
    return X.assign(twice=2 * X[0]), y


def both_ways(model, cases, plan, seed=0):
    study = prepare_study(model, cases, plan, seed)
    assert study.update
    return [list(trace_runs(replace(study, update=update)))[-1][1].to_dict() for update in (True, False)]


@pytest.mark.parametrize("model", ["knn", "lda", KNeighborsClassifier(1), KNeighborsClassifier(4)], ids=str)
@given(
    seed=st.integers(0, 10_000),
    shape=st.tuples(st.sampled_from([1, 3, 9, 30]), st.integers(2, 4), st.sampled_from([None, 1, 3])),
    preset=st.sampled_from(["default", "paper"]),
    direction=st.sampled_from(["grow", "shrink"]),
    step=st.sampled_from([2, 7]),
    goal=st.sampled_from([{"threshold": 0.7}, {"threshold": 1.0}, {"within": 0.05, "metric": "f1"}]),
)
def test_updating_gives_what_refitting_gives(model, seed, shape, preset, direction, step, goal):
    plan = Plan(preset, direction, step=step, splits=2, keep_going=seed % 2 == 0, **goal)
    fast, plain = both_ways(model, Cases.from_xy(*awkward_table(seed, *shape)), plan, seed)
    assert fast == plain


@pytest.mark.parametrize("model", ["knn", KNeighborsRegressor(2)], ids=str)
def test_updating_a_regressor_gives_what_refitting_gives(model):
    X, y = awkward_table(0, 3, 4, 3)
    fast, plain = both_ways(model, Cases.from_xy(X, y + X[1] / 4, "regression"), Plan(step=3, splits=5))
    assert fast == plain


@pytest.mark.parametrize("model", ["knn", "lda"])
def test_on_the_cancer_data_updating_agrees_and_seldom_needs_a_fit(cancer, model, monkeypatch):
    cases = Cases.from_xy(cancer.X, cancer.y)
    plan = Plan("paper", step=3, splits=25, max_steps=20)
    fast, plain = both_ways(model, cases, plan)
    assert fast == plain
    fits = []
    fit = Learner.fit
    monkeypatch.setattr(Learner, "fit", lambda self, rows: fits.append(rows) or fit(self, rows))
    list(trace_runs(prepare_study(model, cases, plan, 0)))
    assert len(fits) < fast["fits"] / 10


def test_of_equally_near_cases_the_earlier_rows_vote():
    cases = Cases.from_xy([[0.1], [0.5], [0.1], [0.5], [0.5], [0.3]], list("aabbba"))
    learner = Learner(resolve_model("knn", "classification", 0), cases, cases.labelled)
    assert [learner.fit(np.arange(start, 5)).predict(np.array([5]))[0] for start in (0, 1)] == [0, 1]


@pytest.mark.parametrize(
    "model",
    [KNeighborsClassifier(weights="distance"), KNeighborsClassifier(p=1), LinearDiscriminantAnalysis(priors=[0.5] * 2)],
    ids=str,
)
def test_settings_that_the_updates_do_not_know_are_refitted(model):
    assert not can_update(resolve_model(model, "classification", 0))


@pytest.mark.parametrize("model", ["knn", "lda", KNeighborsClassifier(1)], ids=str)
@given(
    seed=st.integers(0, 10_000),
    width=st.sampled_from([3, 30]),
    by=st.sampled_from([("groups",), ("times",), ("groups", "given")]),
    unit=st.sampled_from(["cases", "groups"]),
    direction=st.sampled_from(["grow", "shrink"]),
)
def test_runs_of_unequal_pools_give_together_what_each_gives_alone_by_refitting(
    model, seed, width, by, unit, direction
):
    rng = np.random.default_rng(seed)
    groups = np.unique(rng.integers(25, size=60), return_inverse=True)[1]
    ties = {"groups": groups, "times": rng.integers(20, size=60) * 1.0, "given": (groups < 5) * 1.0}
    cases = Cases.from_xy(
        *awkward_table(seed, width, 2, None), structure=SplitKeys(**{name: ties[name] for name in by})
    )
    plan = Plan(direction=direction, step=3, splits=4, within=0.05, unit=unit if "groups" in by else "cases")
    study = prepare_study(model, cases, plan, seed)
    alone = [replace(study, update=False)(range(run, run + 1))[0] for run in range(4)]
    for fast, plain in zip(study(range(4)), alone, strict=True):
        assert (fast.curve, fast.order.tolist(), fast.held_out_score) == (
            plain.curve,
            plain.order.tolist(),
            plain.held_out_score,
        )
