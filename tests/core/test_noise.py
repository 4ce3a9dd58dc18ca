import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp, norm
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_regression
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from surelens.core import ddr_curve
from surelens.core.analysis.noise.text import first_drop
from surelens.core.errors import InputError
from surelens.core.noise.curve import trace_curves
from surelens.core.noise.effort import levels_needed
from surelens.core.noise.estimate import estimate_ddr
from surelens.core.noise.experiment import Design, Experiment
from surelens.core.noise.ranking import rank_features
from surelens.core.noise.result import Curve
from surelens.core.noise.sampling import SHAPES, add_noise, draw_ratios, hit_and_run
from surelens.core.tables.cases import Cases
from surelens.core.tables.schema import Schema


def test_least_squares_has_an_area_of_one_half():
    X = np.random.default_rng(0).normal(size=(2000, 4))
    result = ddr_curve("linear", X, X @ [3, -2, 2.5, 2], random_state=0)
    [curve] = result.curves
    assert (result.metric, curve.ddr[0], curve.ddr[-1]) == ("r2", 0, 1)
    assert curve.auc == pytest.approx(0.5, abs=0.02)
    assert curve.test[-1] == pytest.approx(1)
    assert result.baseline_auc == pytest.approx(0, abs=0.01)


def test_two_gaussians_follow_their_closed_form():
    delta = 1.5
    y = np.arange(12_000) % 2
    X = np.random.default_rng(0).normal(size=(len(y), 1)) + delta * (2 * y[:, None] - 1)
    [curve] = ddr_curve("lda", X, y, metric="accuracy", levels=5, draws=4, random_state=0).curves
    m = np.sqrt(np.array(curve.ddr) * delta**2 / (1 + delta**2))
    np.testing.assert_allclose(curve.test, norm.cdf(m / np.sqrt(1 - m**2)), atol=0.015)


@pytest.mark.parametrize("level", [0, 0.001, 0.3, 0.999, 1])
@pytest.mark.parametrize("features", [1, 2, 7, 100])
def test_ratios_keep_their_constraint(level, features):
    rng = np.random.default_rng(0)
    ratios = hit_and_run(level, features, rng, 5)
    np.testing.assert_allclose(ratios.mean(axis=1), level, atol=1e-9)
    assert 0 <= ratios.min() <= ratios.max() <= 1
    assert np.mean(draw_ratios(level, features, "squares", rng) ** 2) == pytest.approx(level**2, abs=1e-9)


@pytest.mark.parametrize("level", [0.2, 0.5, 0.75])
def test_hit_and_run_is_as_uniform_as_rejection_sampling(level):
    rng = np.random.default_rng(0)
    free = rng.random((40_000, 2))
    tuples = np.column_stack([free, 3 * level - free.sum(axis=1)])
    accepted = tuples[(tuples[:, 2] >= 0) & (tuples[:, 2] <= 1)]
    drawn = hit_and_run(level, 3, rng, 4000)
    for statistic in (lambda r: r[:, 0], lambda r: r[:, 2], lambda r: r.max(axis=1)):
        assert ks_2samp(statistic(drawn), statistic(accepted)).pvalue > 0.001


@pytest.mark.parametrize("level", [0.005, 0.995])
def test_hit_and_run_mixes_in_the_corners_of_100_features(level):
    # Near a corner the set is a simplex, whose shares follow Beta(1, 99).
    rng = np.random.default_rng(0)
    shares = np.abs(round(level) - hit_and_run(level, 100, rng, 1500)[:, 0]) / 0.5
    assert ks_2samp(shares, rng.beta(1, 99, 20_000)).pvalue > 0.001


@pytest.mark.parametrize("shape", SHAPES)
def test_noise_keeps_mean_and_variance_and_has_the_ratio_it_claims(shape):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"n": rng.gamma(2, 50, 40_000), "c": rng.choice(["a", "b"], 40_000, p=[0.8, 0.2]), "k": 0.1})
    schema = Schema.infer(frame)
    values = schema.to_values(frame)
    noisy = add_noise(schema, values, np.arange(len(frame)), np.array([0.3, 0.6, 0.5]), rng, shape)
    np.testing.assert_allclose(noisy.mean(axis=0), values.mean(axis=0), rtol=0.03)
    assert noisy[:, 0].std() == pytest.approx(values[:, 0].std(), rel=0.02)
    assert [np.corrcoef(noisy[:, i], values[:, i])[0, 1] ** 2 for i in (0, 1)] == pytest.approx([0.3, 0.6], abs=0.02)
    assert (noisy[:, 2] == 0.1).all()
    error = noisy[:, 0] - 0.3**0.5 * values[:, 0]
    error = np.abs(error - error.mean()) / error.std()
    assert (error.max() < 1.75, np.corrcoef(error, values[:, 0])[0, 1] > 0.2) == (
        shape == "uniform",
        shape == "heteroscedastic",
    )


def test_the_seed_alone_settles_the_result(penguins):
    def run(models, **options):
        return ddr_curve(models, penguins.X, penguins.y, levels=3, draws=2, **options).to_dict()

    both = run(["tree", "lda"], random_state=1)
    assert json.loads(json.dumps(both)) == run(["tree", "lda"], random_state=1, jobs=2)
    assert both["curves"][1]["test"] == run("lda", random_state=1)["curves"][0]["test"]
    assert both != run(["tree", "lda"], random_state=2)


def test_a_pipeline_meets_noisy_raw_columns(penguins):
    columns = make_column_transformer((OneHotEncoder(), ["island", "sex"]), remainder=StandardScaler())
    model = make_pipeline(columns, LogisticRegression())
    result = ddr_curve(model, penguins.X, penguins.y, levels=2, draws=2, max_rows=200, random_state=0)
    assert result.curves[0].test[0] < 0.45 < 0.9 < result.curves[0].test[1]
    assert result.notes[0] == "The curves use a random sample of 200 of the 344 rows."
    assert result.notes[1].endswith("are filled, since it cannot take them.")


def test_the_baseline_is_a_guess_in_the_classes_proportions(cancer):
    share = (cancer.y == "malignant").mean()
    result = ddr_curve("lda", cancer.X, cancer.y, levels=2, draws=1, random_state=0)
    assert result.baseline_auc == pytest.approx(share, abs=0.01)


def test_the_tested_rows_are_those_that_were_used(cancer):
    X = cancer.X
    y = cancer.y
    quick = {"levels": 2, "draws": 2, "random_state": 0}
    assert ddr_curve("lda", X, y, max_rows=200, **quick).tested_rows == 50
    assert ddr_curve("lda", X[:600], y[:600], test=(X[600:], y[600:]), **quick).tested_rows == 83


def test_noise_is_tolerated_up_to_the_first_dip():
    curve = Curve("m", "m", 0, 0, 0, True, 0, [0, 0.25, 0.5, 0.75, 1], [], [0.1, 0.95, 0.8, 0.92, 0.99], [])
    assert [curve.noise_tolerated(floor) for floor in (0.05, 0.5, 0.9, 0.995)] == [1, 0.75, 0.25, 0]


@pytest.fixture(scope="module")
def line():
    """Independent features that explain 9/14, 4/14, 1/14 and none of the target."""
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(8000, 4)), columns=list("abcd"))
    return X, X @ [3, -2, 1, 0]


@pytest.mark.parametrize(
    ("options", "closed_form"),
    [
        ({"features": ["b"]}, lambda r: (10 + 4 * r) / 14),
        ({"features": "a", "when": "in-use", "noise": "uniform"}, lambda r: 1 - 9 / 14 * 2 * (1 - r**0.5)),
        ({"noise": "labels"}, lambda r: 1 - (1 - r**0.5) ** 2),
    ],
)
def test_each_kind_of_noise_follows_its_closed_form(line, options, closed_form):
    [curve] = ddr_curve("linear", *line, levels=[0, 0.3, 0.7, 1], draws=3, random_state=0, **options).curves
    np.testing.assert_allclose(curve.test, closed_form(np.array(curve.ddr)), atol=0.06)


def test_features_are_ranked_by_their_share_of_the_variance(line):
    experiment = Experiment.prepare(["linear"], Cases.from_xy(*line), Design(draws=3), 0)
    losses = rank_features(experiment, range(4))
    assert [one.feature for one in losses] == list("abcd")
    assert [one.loss for one in losses] == pytest.approx([9 / 14, 4 / 14, 1 / 14, 0], abs=0.03)


def test_a_tie_is_called_a_tie(line):
    X, y = (part[:400] for part in line)
    result = ddr_curve(["linear", "tree", Ridge(1e-6)], X, y, levels=3, draws=6, random_state=0)
    assert [curve.ties_best for curve in result.curves] == [True, False, True]
    assert result.curves[0].share_of_room == pytest.approx(
        (result.curves[0].auc - result.baseline_auc) / (1 - result.baseline_auc)
    )


def test_categories_alone_and_a_constant_column_work():
    X = pd.DataFrame({"c": np.resize(list("abc"), 300), "same": "x", "flat": 1.0})
    for table in (X, X[["c"]]):
        [curve] = ddr_curve("tree", table, X["c"], levels=2, draws=2, random_state=0).curves
        assert curve.test[0] < 0.45 < curve.test[1] == 1


@pytest.mark.parametrize("options", [{"features": ["e"]}, {"noise": "labels", "when": "in-use"}, {"levels": [0, 2]}])
def test_a_bad_setting_is_refused(line, options):
    with pytest.raises(InputError):
        ddr_curve("linear", *line, **options)


def test_a_columns_own_ddr_is_found_or_said_not_to_be_identifiable():
    rng = np.random.default_rng(0)
    known = np.array([0.9, 0.7, 0.5, 0.8, 0.6, 0.85, 0.4, 0.75, 0.8, 0.8, 1.0])
    signals = rng.normal(size=(3000, 4))[:, [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3]]
    X = pd.DataFrame(7 * (np.sqrt(known) * signals + np.sqrt(1 - known) * rng.normal(size=signals.shape)))
    *related, one, other, alone, category = estimate_ddr(Cases.from_xy(X.assign(c="x"), signals[:, 0]))
    assert [column.estimate for column in related] == pytest.approx(known[:8], abs=0.04)
    assert all(0 < column.lower_bound < truth for column, truth in zip(related, known, strict=False))
    assert [(c.estimate, round(c.lower_bound, 1)) for c in (one, other)] == [(None, 0.6)] * 2
    assert (alone.lower_bound, alone.estimate, category.estimate) == (None, None, None)
    assert "unrelated" in alone.why_not


def test_the_papers_least_squares_row_reproduces():
    X, y = make_regression(1000, n_features=1, random_state=0)
    [curve] = ddr_curve("linear", X, y, levels=np.linspace(0.01, 1, 100).tolist(), draws=1, metric="nmse").curves
    assert (curve.train_auc, curve.auc) == pytest.approx((0.9753, 0.9745), abs=0.004)


@pytest.mark.parametrize("when", ["always", "in-use"])
def test_a_real_error_costs_what_the_closed_form_says(when):
    """y = x, with a variance of 4. Retrained, R² is 4 / (4 + e²); met in use, it is 1 − e² / 4."""
    x = np.random.default_rng(0).normal(50, 2, 20_000)
    found = ddr_curve(
        "linear", pd.DataFrame({"x": x}), x, levels=2, draws=3, when=when, errors={"x": 1}, random_state=0
    )
    [cost] = found.errors.models
    expected = [4 / (4 + e**2) if when == "always" else 1 - e**2 / 4 for e in (0, 1, 2)]
    assert [cost.as_measured, cost.with_errors, cost.with_twice] == pytest.approx(expected, abs=0.04)


@pytest.fixture(scope="module")
def weak():
    X = np.random.default_rng(0).normal(size=(240, 4))
    return X, (X[:, :2].sum(axis=1) + X[:, 3] > 0) * 1


def test_an_open_curve_is_part_of_the_one_with_every_level(weak):
    X, y = weak
    [curve] = ddr_curve("lda", X[:, :3], y).curves
    [dense] = ddr_curve("lda", X[:, :3], y, levels=21, draws=curve.draws).curves
    assert 8 <= len(curve.ddr) < len(dense.ddr) == 21
    assert curve.test == pytest.approx(np.interp(curve.ddr, dense.ddr, dense.test))
    assert curve.auc == pytest.approx(dense.auc, abs=curve.auc_margin)


def test_a_steady_area_takes_few_draws_and_a_shaky_one_many():
    X = np.random.default_rng(0).normal(size=(10_000, 1))
    steady = ddr_curve("linear", X, X[:, 0], rank=True, max_rows=None)
    shaky = ddr_curve("linear", X[:40], X[:40, 0], rank=True)
    assert (steady.draws, steady.losses[0].draws) == (5, 5)
    assert (shaky.draws, shaky.losses[0].draws) == (10, 10)
    assert ddr_curve("linear", X, X[:, 0], levels=2, draws=7).draws == 7
    assert ddr_curve("linear", X, X[:, 0], levels=2, time=np.arange(len(X))).draws == 10
    assert steady.curves[0].auc == pytest.approx(0.5, abs=0.02)
    assert first_drop(steady)[0] in (pytest.approx(0.1), pytest.approx(0.15))  # R² is the DDR


def test_levels_are_added_at_a_bend_and_not_on_a_straight_line():
    ddr = Design().ddr
    used = np.isin(ddr, [0, 0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 1])

    def added(scores, baseline=1):
        return ddr[levels_needed(ddr, used, np.tile(scores[used], (5, 1)), baseline) & ~used].tolist()

    assert added(ddr) == []
    assert added(np.minimum(ddr, 0.3)) == [0.2, 0.4]
    assert added(0.4 + ddr / 2, baseline=0.3) == [0.85]  # where a tenth of the lead is lost


def test_a_curve_and_its_real_errors_are_the_same_beside_any_other_model(weak):
    together = ddr_curve(["tree", "lda"], *weak, errors={"0": 1})
    alone = ddr_curve("lda", *weak).curves[0]
    assert replace(together.curves[1], ties_best=True) == alone
    clean = [curve.test[-1] for curve in together.curves]
    assert [cost.as_measured for cost in together.errors.models] == pytest.approx(clean)


def test_a_very_wide_table_gets_three_draws():
    X = np.random.default_rng(0).normal(size=(2000, 201))
    assert Experiment.prepare(["linear"], Cases.from_xy(X, X[:, 0]), Design(), 0).most_draws == 3


@pytest.mark.filterwarnings("ignore:.* encountered in:RuntimeWarning")
def test_a_score_that_overflows_is_refused(weak):
    X, _ = weak
    experiment = Experiment.prepare(["knn"], Cases.from_xy(X, X[:, 0]), Design(), 0)
    with pytest.raises(InputError, match="too large"):
        list(trace_curves(replace(experiment, cases=experiment.cases.with_y(1e200 * X[:, 0]))))
