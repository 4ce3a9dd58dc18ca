"""Each doubt is raised where its cause is planted, is settled by its remedy, and is not raised on honest tables."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine, make_classification, make_regression

from surelens.core import read_table
from surelens.core.evaluation.answers import Answers, Judged, ModelPredictions
from surelens.core.evaluation.result import Evaluation
from surelens.core.models.describe import model_for
from surelens.core.tables.samples import SAMPLES

ROWS = 600


def honest(regression=False, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(ROWS, 5)), columns=list("abcde")).assign(ward=rng.choice(list("NSEW"), ROWS))
    signal = frame["a"] + frame["b"] + 1.5 * rng.normal(size=ROWS)
    return frame.assign(y=signal * 10 + 100 if regression else (signal > 0.8).astype(int)), rng


def kinds(frame, **options):
    return [(warning.kind, warning.column) for warning in read_table(frame, "y", **options).doubts]


def assert_raised_and_settled(frame, kind, column=None, **options):
    [warning] = read_table(frame, "y", **options).doubts
    assert (warning.kind, warning.column) == (kind, column)
    remedy = warning.remedies[-1]
    options = {name: value for name, value in options.items() if name != "split"}
    assert (
        kinds(frame, **options | {remedy.option: [remedy.value] if remedy.option == "ignore" else remedy.value}) == []
    )
    return warning


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_samples_raise_none(sample):
    assert read_table(SAMPLES[sample].path, SAMPLES[sample].target).doubts == []


@pytest.mark.parametrize("load", [load_breast_cancer, load_wine, load_diabetes])
def test_well_known_tables_raise_none(load):
    assert read_table(load(as_frame=True).frame).doubts == []


@given(st.integers(0, 1000), st.booleans(), st.sampled_from([None, "y", "a"]))
def test_honest_tables_raise_none_however_they_are_sorted(seed, regression, by):
    frame = honest(regression, seed)[0]
    assert kinds(frame if by is None else frame.sort_values(by)) == []


@pytest.mark.parametrize("seed", range(5))
def test_strong_features_that_are_not_all_there_is_raise_none(seed):
    for X, y in (
        make_classification(ROWS, 10, n_informative=4, random_state=seed),
        make_regression(ROWS, 6, random_state=seed),
    ):
        assert kinds(pd.DataFrame(X).assign(y=y)) == []
    frame = honest(seed=seed)[0]
    assert kinds(frame.assign(y=2 * frame["a"] + frame["b"] > 0)) == []
    assert kinds(frame.assign(y=4 * frame["a"] + 1.5 * frame["b"])) == []


def test_few_values_coincide_without_being_copies():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(3, size=(ROWS, 5)), columns=list("abcde"))
    assert kinds(frame.assign(y=frame["a"] + frame["b"] + rng.normal(size=ROWS) > 2)) == []


def test_repeated_subjects(coin_toss):
    warning = assert_raised_and_settled(coin_toss, "groups", "subject_id", split="random")
    split = read_table(coin_toss, "y", split="random").split()
    who = coin_toss["subject_id"]
    assert warning.rows.tolist() == [row for row in split.unseen if who[row] in set(who[split.pool])]
    assert f"{len(warning.rows)} of the 360 " in warning.text


@pytest.mark.parametrize(
    "spelling",
    ["S{:03}_{}", "phon_R01_S{}_{}", "{}-v{}", "P{}.{}", "S{}_2020-03-0{}", "S{}_2020030{}", "S{}_{}.png", "S{}V{}"],
)
def test_subjects_of_which_only_the_stem_of_an_id_tells(coin_toss, spelling):
    names = list(map(spelling.format, coin_toss["subject_id"], coin_toss.groupby("subject_id").cumcount() + 1))
    assert_raised_and_settled(coin_toss.drop(columns="subject_id").assign(recording=names), "groups", "recording")


def test_a_stem_that_ties_nothing_together_is_none():
    frame = honest()[0].assign(order=[f"B{row % 60}-{row // 60}" for row in range(ROWS)])
    assert kinds(frame) == []


def test_neighbouring_rows_that_are_alike_with_no_id(coin_toss):
    assert_raised_and_settled(coin_toss.sort_values("subject_id").drop(columns="subject_id"), "runs")
    assert kinds(coin_toss.sort_values("subject_id")) == []


def test_copies_across_the_split():
    frame = honest()[0]
    frame = pd.concat([frame, frame[:200]]).sample(frac=1, random_state=0, ignore_index=True)
    warning = assert_raised_and_settled(frame, "duplicates")
    assert frame.duplicated(keep=False)[warning.rows].all()
    assert kinds(honest()[0], test=honest()[0][:100]) == [("duplicates", None)]


LEAKS = {
    "a copy": lambda y, rng: y,
    "a code": lambda y, rng: np.where(y, rng.choice(["x", "z"], ROWS), rng.choice(["p", "q"], ROWS)),
    "a blurred copy": lambda y, rng: y + rng.normal(size=ROWS) / 5,
    "a copy with errors": lambda y, rng: y ^ (rng.random(ROWS) < 0.03),
    "an amount that only one class has": lambda y, rng: y * rng.uniform(1, 9, ROWS) * (rng.random(ROWS) < 0.4),
    "a copy for some rows, else noise": lambda y, rng: np.where(rng.random(ROWS) < 0.4, y, rng.uniform(-1, 2, ROWS)),
    "a copy for some rows, else empty": lambda y, rng: np.where(rng.random(ROWS) < 0.3, y, np.nan),
    "a category of one class": lambda y, rng: np.where(
        y & (rng.random(ROWS) < 0.4), "court", rng.choice(["a", "b"], ROWS)
    ),
    "missing for one class": lambda y, rng: np.where(y, rng.normal(size=ROWS), np.nan),
    "mostly missing for one class": lambda y, rng: np.where(
        y ^ (rng.random(ROWS) < 0.05), rng.normal(size=ROWS), np.nan
    ),
    "missing for some of one class": lambda y, rng: np.where(
        y & (rng.random(ROWS) < 0.5), np.nan, rng.normal(size=ROWS)
    ),
}
NUMERIC_LEAKS = {
    "in other units": lambda y, rng: np.log(y) + rng.normal(size=ROWS) / 200,
    "for some rows, else noise": lambda y, rng: np.where(rng.random(ROWS) < 0.3, y, rng.permutation(y)),
    "a share of it for some rows, else 0": lambda y, rng: 0.9 * y * (rng.random(ROWS) < 0.3),
    "missing for high values": lambda y, rng: np.where(y > 100, np.nan, rng.normal(size=ROWS)),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("how", [*LEAKS, *NUMERIC_LEAKS])
def test_a_leak(how, seed):
    frame, rng = honest(how in NUMERIC_LEAKS, seed)
    frame["after"] = (LEAKS | NUMERIC_LEAKS)[how](frame["y"].to_numpy(), rng)
    warning = assert_raised_and_settled(frame, "leak", "after")
    assert ("by being missing" in warning.title) == ("missing" in how)


def test_a_leak_among_features_that_are_nearly_as_good(iris):
    assert kinds(iris.X.assign(code=iris.y.cat.codes, y=iris.y)) == [("leak", "code")]


def test_a_subjects_constant_is_no_leak(coin_toss):
    assert kinds(coin_toss.assign(age=coin_toss["subject_id"] * 7919 % 1009 / 10)) == []


def test_weights_and_row_numbers():
    frame, rng = honest()
    assert_raised_and_settled(frame.assign(sample_weight=rng.uniform(1, 5, ROWS)), "weight", "sample_weight")
    assert kinds(frame.assign(weight=rng.uniform(50, 90, ROWS))) == []
    assert not assert_raised_and_settled(frame.assign(n=np.arange(ROWS) * 2), "row_number", "n").is_serious
    shuffled = frame.sort_values("y").assign(n=np.arange(ROWS)).sample(frac=1, random_state=0)
    assert assert_raised_and_settled(shuffled, "row_number", "n").is_serious
    assert kinds(frame.assign(n=np.arange(ROWS)), time="n") == []


def test_a_guessed_group_is_a_feature_only_if_it_is_given_such_a_kind(coin_toss):
    frame = coin_toss.rename(columns={"subject_id": "subject"})
    assert ("identifier", "subject") not in kinds(frame)
    assert ("identifier", "subject") in kinds(frame, kinds={"subject": "categorical"})


def test_classes_and_groups_that_are_too_few(coin_toss):
    frame, _ = honest()
    assert kinds(frame.assign(y=np.where(np.arange(ROWS) % (ROWS // 8) == 0, 2, frame["y"]))) == [("rare_class", "y")]
    late = frame.assign(day=np.arange(ROWS) // 3, y=np.where(np.arange(ROWS) % 50 == 0, 2, frame["y"]))
    late.loc[:400, "y"] %= 2
    assert kinds(late, time="day") == [("new_class", "y")]
    assert kinds(coin_toss.assign(y=coin_toss["y"].mask(coin_toss["subject_id"] == 1, "edge"))) == [
        ("class_in_one_group", "y")
    ]
    assert kinds(frame, group="ward") == [("few_groups", "ward")]


def of_a_model(table, predicted):
    cases = table.cases()
    split = table.split()
    predictions = ModelPredictions(model_for("knn", cases, 0), Answers(np.asarray(predicted), None, False))
    evaluation = Evaluation(cases, [predictions], Judged(split.unseen, "rows", split.stop, split.pool), cases.positive)
    return [warning.kind for warning in evaluation.models[0].warnings]


def test_a_model_beside_a_blind_guess():
    frame, rng = honest()
    table = read_table(frame, "y")
    y = frame["y"]
    assert of_a_model(table, y ^ (rng.random(ROWS) < 0.1)) == []
    assert of_a_model(table, rng.permutation(y)) == ["no_skill"]
    assert of_a_model(table, 0 * y) == ["no_skill", "never_predicted"]
    assert of_a_model(table, y | (rng.random(ROWS) < 0.55)) == []  # it finds the rarer class, at a price in accuracy
    table = read_table(honest(regression=True)[0], "y")
    assert of_a_model(table, table.y + rng.normal(size=ROWS) * 10) == []
    assert of_a_model(table, table.y + rng.normal(size=ROWS) * 21) == ["no_skill"]


def test_a_groups_rows_count_once_towards_beating_a_blind_guess(coin_toss):
    by_subject = read_table(coin_toss, "y")
    y = by_subject.cases().y
    right = coin_toss["subject_id"] % 5 < 3
    predicted = np.where(right, y, 1 - y)
    assert of_a_model(by_subject, predicted) == ["no_skill"]
    assert of_a_model(read_table(coin_toss, "y", split="random"), predicted) == []


def test_two_columns_that_leak_in_the_same_rows_do_not_vouch_for_each_other():
    frame, rng = honest()
    gone = frame["y"] & (rng.random(ROWS) < 0.5)
    frame[["first", "second"]] = np.where(gone.to_numpy()[:, None], np.nan, rng.normal(size=(ROWS, 2)))
    assert kinds(frame) == [("leak", "first"), ("leak", "second")]


@pytest.mark.parametrize("rows", [100, 200])
def test_the_pure_tail_of_an_honest_feature_in_a_small_table_is_no_leak(rows):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(rows, 4)), columns=list("abcd"))
        assert kinds(frame.assign(y=frame["a"] + 0.7 * rng.normal(size=rows) > 0)) == []


@pytest.mark.parametrize("spelling", [int, "cell B{:04}".format], ids=["numbers", "words"])
def test_subjects_in_a_feature_whose_name_says_nothing(coin_toss, spelling):
    frame = coin_toss.assign(battery=coin_toss["subject_id"].map(spelling)).drop(columns="subject_id")
    assert_raised_and_settled(frame, "groups", "battery")


def test_a_whole_number_that_all_other_features_follow_is_no_subject():
    rng = np.random.default_rng(0)
    size = rng.integers(40, size=ROWS)
    frame = pd.DataFrame(size[:, None] + rng.normal(size=(ROWS, 4)), columns=list("abcd"))
    assert kinds(frame.assign(size=size, y=size + 5 * rng.normal(size=ROWS))) == []


def test_a_series_in_time_whose_rows_are_shuffled():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(ROWS, 6)).cumsum(axis=0), columns=list("abcdey"))
    [warning] = read_table(
        frame.assign(date=pd.date_range("2020", periods=ROWS)).sample(frac=1, random_state=0), "y"
    ).doubts
    assert (warning.kind, warning.remedies[0].option, warning.remedies[0].value) == ("runs", "time", "date")


def test_a_test_file_whose_column_is_empty_in_other_units_or_otherwise_spelled():
    train = honest()[0]
    test = honest(seed=1)[0]
    assert kinds(train, test=test) == []
    for name, values in {"a": np.nan, "b": test["b"] * 1000, "ward": test["ward"].str.lower()}.items():
        assert kinds(train, test=test.assign(**{name: values})) == [("shift", name)]


def test_a_lopsided_split_by_time():
    years = np.clip(np.arange(ROWS) // 30, 0, 2)
    assert ("lopsided", "year") in kinds(honest()[0].assign(year=years), time="year", ignore=["year"])


def test_a_class_of_one_site_makes_no_leak_and_a_test_set_of_known_subjects_offers_the_other_split(coin_toss):
    frame = honest()[0]
    frame.loc[frame["ward"] == "N", ["c", "y"]] = 9, 2
    assert "leak" not in dict(kinds(frame, group="ward"))
    warning = read_table(coin_toss, "y", test=coin_toss[:100].assign(a=0.0)).doubts[0]
    assert [remedy.words for remedy in warning.remedies] == ["Split by subject instead"]


@pytest.mark.parametrize(("count", "is_rare"), [(9, True), (12, False)])
def test_a_small_table_is_scored_on_all_the_cases_of_a_class(count, is_rare):
    rng = np.random.default_rng(0)
    y = rng.permutation(np.r_[np.resize([0, 1], 200 - count), np.full(count, 2)])
    assert (("rare_class", "y") in kinds(pd.DataFrame({"x": rng.normal(size=200), "y": y}))) == is_rare
