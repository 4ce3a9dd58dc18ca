import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit

from surelens.cli import main
from surelens.core import review_labels
from surelens.core.errors import InputError
from surelens.core.labels.mixture import likeliest_weights
from surelens.core.models.describe import model_for
from surelens.core.models.learner import Learner
from surelens.core.sureness.paths import PrefixPredictor
from surelens.core.tables.cases import Cases
from surelens.core.tables.corrections import Corrections


def test_flipped_labels_come_first_with_their_true_class(cancer):
    flipped = np.random.default_rng(0).choice(len(cancer.y), 40, replace=False)
    y = cancer.y.astype(str)
    y.iloc[flipped] = y.iloc[flipped].map({"benign": "malignant", "malignant": "benign"})
    review = review_labels(cancer.X, y, top=40)
    found = review.suspects[review.suspects["row"].isin(flipped)]
    assert len(found) >= 33
    assert found["suggested"].tolist() == cancer.y.iloc[found["row"]].tolist()
    assert found["label"].tolist() == y.iloc[found["row"]].tolist()
    assert review.suspects["score"].is_monotonic_decreasing
    assert 35 <= review.to_dict()["likely_wrong"] <= 60


def test_a_wrong_number_is_judged_by_the_error_that_is_usual_there():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.uniform(1, 100, 900), "other": rng.random(900)}).sort_values("x", ignore_index=True)
    y = X["x"] * (1 + rng.normal(size=900) / 10)
    y[[40, 500]] += [15, 5000]  # the first is smaller than many honest errors
    found = review_labels(X, y, top=2).suspects
    assert found["row"].tolist() == [500, 40]
    assert found["suggested"].tolist() == pytest.approx(X["x"][[500, 40]].tolist(), abs=4)


def test_a_subjects_other_rows_do_not_vouch_for_its_label():
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(60), 8)
    subjects = rng.normal(size=(60, 4))
    subjects[:, 0] += np.sign(subjects[:, 0])
    X = pd.DataFrame(subjects[who] + rng.normal(size=(480, 4)) / 50)
    review = review_labels(X, (X[0] > 0) ^ (who == 7), group=who)
    assert review.suspects["rows"].tolist() == [np.flatnonzero(who == 7).tolist()]
    assert review.headline.startswith("1 of 60 groups' labels looks wrong")


def rare_class(seed):
    """About 80 positives in 1,500 rows, all of them true."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(1500, 8))
    return X, (rng.random(1500) < expit(X[:, 0] + X[:, 1] / 2 - 3.4)).astype(int)


def test_a_rare_class_is_not_accused_wholesale():
    X, y = rare_class(0)
    assert review_labels(X, y, top=100).queues.likely <= y.sum() / 10


def test_wrong_labels_in_a_rare_class_are_still_found():
    rng = np.random.default_rng(0)
    y = (np.arange(800) < 50).astype(int)
    X = rng.normal(size=(800, 4)) + 2.5 * y[:, None]
    flipped = [0, 1, 100, 101, 102]
    y[flipped] = 1 - y[flipped]
    assert sorted(review_labels(X, y).suspects["row"]) == flipped


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.94, 0.06), (0.8, 0.15, 0.05), (0.125,) * 8])
def test_random_labels_give_no_suspect(shares):
    rng = np.random.default_rng(0)
    review = review_labels(rng.normal(size=(240, 12)), rng.choice(len(shares), 240, p=shares))
    assert review.suspects.empty
    assert review.headline.startswith("None of the 240 labels can be checked")


def test_a_class_too_small_to_learn_is_named_and_not_accused():
    X = np.random.default_rng(0).normal(size=(200, 2))
    X[:, 0] += np.sign(X[:, 0])
    y = np.where(X[:, 0] > 0, "right", "left").astype(object)
    y[[5, 9]] = "odd"
    review = review_labels(X, y)
    assert review.suspects.empty
    assert "The labels of odd were not checked" in review.headline


def test_the_weights_are_those_of_the_greatest_likelihood():
    own = np.random.default_rng(0).beta([[4], [3]], [[1], [1]], (2, 400))
    best = minimize_scalar(lambda share: -np.log([share, 1 - share] @ own).sum(), bounds=(0, 1)).x
    assert likeliest_weights(own, 1e-9)[0] == pytest.approx(best, abs=0.01)


def test_rows_to_label_are_doubtful_and_spread_out():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (500, 2))
    X[300:330] = rng.normal([0, 0.9], 0.002, (30, 2))  # a crowd on the boundary
    y = pd.Series(np.where(X[:, 0] > 0, "right", "left")).mask(np.arange(500) >= 300)
    review = review_labels(X, y, top=12)
    rows = review.to_label["row"].to_numpy()
    assert len(set(rows)) == 12 and rows.min() >= 300 and (review.suspects["row"] < 300).all()
    assert np.abs(X[rows, 0]).mean() < 0.15
    assert np.sum(rows < 330) <= 6
    assert review_labels(X, y, top=5).to_label.equals(review.to_label[:5])


def test_the_command_lists_what_python_does(penguins, write, capsys):
    table = penguins.frame[:150].copy()
    table.loc[table["body_mass_g"].idxmax(), "sex"] = "female"
    path = write(table.to_csv(index=False))
    assert main(["labels", str(path), "--target", "sex", "--top", "3", "--growth", "--model", "lda", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    frame = pd.read_csv(path)
    expected = review_labels(frame.drop(columns="sex"), frame["sex"], top=3, model="lda").to_dict()
    assert printed == expected
    assert list(printed["suspects"][0]) == ["row", "label", "suggested", "score"]
    assert frame["sex"][[one["row"] for one in printed["to_label"]]].isna().tolist() == [True] * 3


@pytest.mark.parametrize("model", ["knn", "lda", "svm"])
def test_the_quick_ways_to_fit_subsets_follow_the_corrections(model):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 3))
    cases = Cases.from_xy(X, X[:, 0] > 0)
    y = np.where(np.arange(120) % 4 == 0, 1 - cases.y, cases.y)
    left_out = np.arange(120) % 3 == 0
    cases = replace(cases, corrections=Corrections(y, left_out))
    order = rng.permutation(80)
    test = np.arange(80, 120)
    learner = Learner(model_for(model, cases, 0), cases, np.arange(80))
    plain = Learner(learner.model, replace(cases, y=y, corrections=None), np.arange(80))
    path = PrefixPredictor([learner], [order], [test], update=model != "svm")
    for size in (20, 21, 22, 50, 80):
        train = np.sort(order[:size])
        expected = plain.fit(train[~left_out[train]]).predict(test)
        assert path.predict(np.array([0]), np.array([size]))[0].tolist() == expected.tolist()


def test_too_few_rows_are_refused():
    with pytest.raises(InputError, match="It takes 20"):
        review_labels(np.arange(10)[:, None], np.arange(10) % 2)
