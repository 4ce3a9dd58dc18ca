from collections import Counter
from fractions import Fraction
from math import log2

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.base import clone

from surelens.core import RUScorer
from surelens.core.errors import InputError

EXAMPLE_3 = [
    [0.61, 0.58], [0.32, 0.77], [0.79, 0.41], [0.13, 0.90], [0.74, 0.44],
    [0.55, 0.64], [0.18, 0.85], [0.93, 0.12], [0.38, 0.71], [0.05, 0.92],
]  # fmt: skip


def test_example_3_of_the_paper():
    scorer = RUScorer(n_neighbors=2, outlier_ratio=0.2, scale=False).fit(EXAMPLE_3, [0, 1] * 5)
    [scores] = scorer.score_cases([[0.81, 0.76]]).to_dict("records")
    assert scores["radius"] == pytest.approx(0.286, abs=0.001)
    assert scores["p_outlier"] == pytest.approx(0.841, abs=0.001)
    assert list(scores) == ["radius", "p_outlier", "p_uncertain", "strong_ru", "weak_ru"]


def oracle(X, y, queries, k, regression):
    """The definitions, in whole numbers and fractions. Of equally near rows the earlier wins."""

    def measure(point, skip=None):
        near = sorted((int(((row - point) ** 2).sum()), i) for i, row in enumerate(X) if i != skip)[:k]
        targets = [int(y[i]) for _, i in near]
        if regression:
            return near[-1][0], sum((target - Fraction(sum(targets), k)) ** 2 for target in targets)
        return near[-1][0], round(-sum(n / k * log2(n / k) for n in Counter(targets).values()), 9)

    own = [measure(row, i) for i, row in enumerate(X)]
    for squared, doubt in own if queries is None else map(measure, queries):
        p_o = norm.cdf((sum(other < squared for other, _ in own) / len(X) - 0.9) / 0.1)
        p_u = norm.cdf((sum(other < doubt for _, other in own) / len(X) - 0.9) / 0.1)
        p_u = doubt if not regression and len(set(y)) == 2 else p_u
        yield [squared**0.5, p_o, p_u, p_o * p_u, p_o + p_u - p_o * p_u]


@given(st.integers(0, 10_000), st.sampled_from([1, 2, 12]), st.integers(1, 7), st.sampled_from([2, 4, None]))
def test_scores_match_the_definitions_with_duplicates_and_ties(seed, features, k, classes):
    rng = np.random.default_rng(seed)
    X, queries = rng.integers(3, size=(40, features)), rng.integers(-1, 5, size=(8, features))
    y = rng.permutation(np.arange(40) % (classes or 9))
    scorer = RUScorer(k, scale=False, task="classification" if classes else "regression").fit(X, y)
    for asked in (queries, None):
        expected = list(oracle(X, y, asked, k, regression=classes is None))
        np.testing.assert_allclose(scorer.score_cases(asked), expected, atol=1e-8)


def test_units_do_not_matter(cancer):
    other_units = cancer.X * np.linspace(0.001, 7000, 9) + 13
    scores = [RUScorer().fit(X, cancer.y).score_cases() for X in (cancer.X, other_units)]
    np.testing.assert_allclose(*scores, atol=1e-8)


def test_a_duplicate_in_a_pure_neighbourhood_is_safe_and_a_far_case_is_not(iris):
    scores = RUScorer().fit(iris.X, iris.y).score_cases(pd.concat([iris.X.iloc[[7]], iris.X.iloc[[7]] * 40]))
    assert scores["weak_ru"].iloc[0] < 1e-6
    assert scores["p_outlier"].iloc[1] == pytest.approx(norm.cdf(1))


def test_normalised_entropy_sees_labels_that_are_random_everywhere():
    rng = np.random.default_rng(0)
    X, y = rng.random((600, 2)), rng.integers(3, size=600)
    ranked, plain = (RUScorer(uncertainty=way).fit(X, y).score_cases()["p_uncertain"] for way in ("auto", "entropy"))
    assert ranked.mean() < 0.1 < 0.85 < plain.mean()


def test_queries_keep_their_index_and_match_columns_by_name(penguins):
    scorer = clone(RUScorer()).fit(penguins.X, penguins.y)
    queries = penguins.X.iloc[[30, 3, 200]]
    scores = scorer.score_cases(queries)
    assert scores.index.tolist() == [30, 3, 200]
    pd.testing.assert_frame_equal(scorer.score_cases(queries.iloc[:, ::-1].assign(extra=1)), scores)


def test_adjustments_are_announced():
    with pytest.warns(UserWarning) as warned:
        scorer = RUScorer().fit([[0.0], [1.0], [2.0], [3.0]], ["a", "b", "a", None])
    assert [str(warning.message)[:47] for warning in warned] == [
        "Left out 1 row with no target.",
        "The number of neighbours was lowered from 10 to",
    ]
    assert (scorer.n_neighbors_, len(scorer.score_cases())) == (2, 4)


@pytest.mark.parametrize("setting", [{"n_neighbors": 0}, {"outlier_ratio": 1.5}, {"outlier_sd": 0}])
def test_a_bad_setting_is_refused(setting):
    with pytest.raises(InputError, match="must be"):
        RUScorer(**setting).fit(EXAMPLE_3, [0, 1] * 5)
