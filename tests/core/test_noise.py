import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp, norm
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from surelens.core import ddr_curve
from surelens.core.data.schema import Schema
from surelens.core.noise.result import Curve
from surelens.core.noise.sampling import add_noise, draw_ratios, hit_and_run


def test_least_squares_has_an_area_of_one_half():
    X = np.random.default_rng(0).normal(size=(2000, 4))
    result = ddr_curve("linear", X, X @ [3, -2, 2.5, 2], random_state=0)
    [curve] = result.curves
    assert (result.metric, curve.ddr[0], curve.ddr[-1]) == ("r2", 0, 1)
    assert curve.auc == pytest.approx(0.5, abs=0.02)
    assert curve.test[-1] == pytest.approx(1)
    assert result.baseline_auc == pytest.approx(0, abs=0.01)


def test_two_gaussians_follow_their_closed_form():
    delta, y = 1.5, np.arange(12_000) % 2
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


def test_noise_keeps_mean_and_variance_and_has_the_ratio_it_claims():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"n": rng.gamma(2, 50, 40_000), "c": rng.choice(["a", "b"], 40_000, p=[0.8, 0.2]), "k": 0.1})
    schema = Schema.infer(frame)
    values = schema.to_values(frame)
    noisy = add_noise(schema, values, np.arange(len(frame)), np.array([0.3, 0.6, 0.5]), rng)
    np.testing.assert_allclose(noisy.mean(axis=0), values.mean(axis=0), rtol=0.03)
    assert noisy[:, 0].std() == pytest.approx(values[:, 0].std(), rel=0.02)
    assert [np.corrcoef(noisy[:, i], values[:, i])[0, 1] ** 2 for i in (0, 1)] == pytest.approx([0.3, 0.6], abs=0.02)
    assert (noisy[:, 2] == 0.1).all()


def test_the_seed_alone_settles_the_result(penguins):
    def run(models, **options):
        return ddr_curve(models, penguins.X, penguins.y, levels=3, draws=2, **options).to_dict()

    both = run(["tree", "lda"], random_state=1)
    assert json.loads(json.dumps(both)) == run(["tree", "lda"], random_state=1, jobs=2)
    assert both["curves"][1] == run("lda", random_state=1)["curves"][0]
    assert both != run(["tree", "lda"], random_state=2)


def test_a_pipeline_meets_noisy_raw_columns(penguins):
    columns = make_column_transformer((OneHotEncoder(), ["island", "sex"]), remainder=StandardScaler())
    model = make_pipeline(columns, LogisticRegression())
    result = ddr_curve(model, penguins.X, penguins.y, levels=2, draws=2, max_rows=200, random_state=0)
    assert result.curves[0].test[0] < 0.45 < 0.9 < result.curves[0].test[1]
    assert result.notes == ["The curves use a random sample of 200 of the 344 rows."]


def test_the_baseline_is_the_best_blind_guess(cancer):
    share = (cancer.y == "malignant").mean()
    result = ddr_curve("lda", cancer.X, cancer.y, levels=2, draws=1, random_state=0)
    assert result.baseline_auc == pytest.approx(2 * share / (1 + share), abs=0.01)


def test_noise_is_tolerated_up_to_the_first_dip():
    curve = Curve("m", "m", 0, 0, [0, 0.25, 0.5, 0.75, 1], [], [0.1, 0.95, 0.8, 0.92, 0.99], [])
    assert [curve.noise_tolerated(floor) for floor in (0.05, 0.5, 0.9, 0.995)] == [1, 0.75, 0.25, 0]
