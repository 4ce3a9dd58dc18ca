"""Each change alters the prediction, is as small as it can be, respects the locks, and is a possible case."""

from itertools import combinations, product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from surelens.core import Analysis
from surelens.core.errors import InputError
from surelens.core.explanation.change_space import ChangeSpace
from surelens.core.explanation.change_starts import from_rules
from surelens.core.explanation.changes import ChangeFinder
from surelens.core.explanation.decision import Goal
from surelens.core.explanation.domain import Domain
from surelens.core.explanation.formulas import find_formulas
from surelens.core.explanation.refits import fit_refits
from surelens.core.explanation.variants import CaseVariants
from surelens.core.hyperblocks.blocks import Block
from surelens.core.models.describe import model_for
from surelens.core.models.learner import Learner
from surelens.core.tables.cases import Cases


def customers(size=2500):
    """A table in which a total is a product, a fee is a sum, and two columns depend on having a line."""
    rng = np.random.default_rng(0)
    line = rng.choice(["none", "slow", "fast"], size)
    backup = np.where(line == "none", "no line", rng.choice(["no", "yes"], size))
    months = rng.integers(1, 73, size)
    fee = 20 + 25 * (line == "slow") + 50 * (line == "fast") + 5 * (backup == "yes")
    frame = pd.DataFrame({"line": line, "backup": backup, "months": months, "fee": fee, "total": fee * months})
    frame["speed"] = np.where(line == "none", np.nan, rng.normal(50, 9, size).round(1))
    frame["income"] = np.where(rng.random(size) < 0.1, np.nan, rng.normal(30, 5, size).round(1))
    frame["age"] = rng.integers(18, 80, size)
    score = 2 * (line == "fast") - 2 * (line == "none") - (backup == "yes") - (months - 30) / 12 + (frame.age - 50) / 20
    frame["left"] = np.where(score + rng.logistic(size=size) > 0, "yes", "no")
    return frame


def search_in(X, y, model, task=None, is_outside=lambda values: np.zeros(len(values), dtype=bool)):
    cases = Cases.from_xy(X, y, task)
    rows = cases.labelled
    learner = Learner(model_for(model, cases, 0), cases, rows)
    estimator = learner.fit(rows).estimator
    finder = ChangeFinder(learner, estimator, rows, is_outside)
    return SimpleNamespace(
        learner=learner, rows=rows, find=finder.find, case=lambda row: CaseVariants.of_row(learner, estimator, row)
    )


@pytest.fixture(scope="module")
def shop():
    frame = customers()
    analysis = Analysis(frame, "left", model="logistic", jobs=1)
    assessor = analysis.reliability().assessor
    learner = assessor.learner
    training = assessor.neighbor_search.training
    estimator = assessor.risk_model.estimators[0]
    refits = fit_refits(learner, training)
    finder = ChangeFinder(learner, estimator, training, assessor.is_outside)
    cases = {row: CaseVariants.of_row(learner, estimator, row) for row in analysis.split.held_out[:25].tolist()}
    found = {row: finder.find(case, refits) for row, case in cases.items()}
    return SimpleNamespace(**locals())


def changed_rows(frame, found):
    rows = [frame.iloc[row].to_dict() | change.columns for row, changes in found.items() for change in changes.found]
    return pd.DataFrame(rows).astype({"speed": float, "income": float})


def test_scoring_a_changed_case_gives_the_other_class_and_finds_it_like_the_training_data(shop):
    assert sum(bool(changes.found) for changes in shop.found.values()) >= 23
    scored = shop.analysis.score(changed_rows(shop.frame, shop.found).drop(columns="left"))
    wanted = [["no", "yes"][1 - shop.cases[row].prediction] for row, one in shop.found.items() for _ in one.found]
    assert scored["prediction"].tolist() == wanted
    assert not scored["outside"].any()


def test_changed_cases_keep_the_tables_ties_formulas_and_rounding(shop):
    locked = {row: shop.finder.find(case, shop.refits, locked=["months", "age"]) for row, case in shop.cases.items()}
    assert any("speed" in change.columns for changes in locked.values() for change in changes.found)
    for found in (shop.found, locked):
        rows = changed_rows(shop.frame, found)
        assert ((rows.line == "none") == (rows.backup == "no line")).all()
        assert ((rows.line == "none") == rows.speed.isna()).all()
        assert (rows.fee == 20 + rows.line.map({"none": 0, "slow": 25, "fast": 50}) + 5 * (rows.backup == "yes")).all()
        assert (rows.total == rows.fee * rows.months).all()
        assert (rows[["months", "age"]] % 1 == 0).all(axis=None)
        assert rows.speed.round(1).equals(rows.speed)
        assert rows.income.isna().tolist() == [
            np.isnan(shop.frame.income[row]) for row, changes in found.items() for _ in changes.found
        ]
        for change in (change for changes in found.values() for change in changes.found):
            tied = {"backup", "speed"} if {"line", "speed"} <= change.columns.keys() else set()
            assert set(change.following) == change.columns.keys() & {"fee", "total", *tied}


@pytest.mark.parametrize("locked", [["months", "age"], ["total"], ["backup", "months"]])
def test_locked_columns_never_change(shop, locked):
    found = {row: shop.finder.find(case, shop.refits, locked=locked) for row, case in list(shop.cases.items())[:10]}
    rows = changed_rows(shop.frame, found)
    assert not any(change.columns.keys() & locked for changes in found.values() for change in changes.found)
    assert (rows.total == rows.fee * rows.months).all()


def test_the_count_of_agreeing_refits_is_true_and_the_changes_differ(shop):
    refits = list(map(shop.learner.restored, shop.refits.estimators))
    for changes in shop.found.values():
        for change in changes.found:
            assert change.agreeing == sum(one.predict(change.values[None])[0] == change.prediction for one in refits)
            assert change.agreeing == 30
        free = [change.columns.keys() - change.following for change in changes.found]
        assert len(free) <= 3
        assert not any(one <= other or other <= one for one, other in combinations(free, 2))


def test_columns_that_only_the_refits_need_are_named_and_make_no_further_change(shop):
    assert any(change.for_refits for changes in shop.found.values() for change in changes.found)
    for row, changes in shop.found.items():
        needed = [frozenset(one.columns.keys() - {*one.following, *one.for_refits}) for one in changes.found]
        assert all(needed)
        assert len(set(needed)) == len(needed)
        for change in (change for change in changes.found if change.for_refits and not change.following):
            without = shop.frame.iloc[[row]].assign(
                **{name: change.columns[name] for name in change.columns.keys() - change.for_refits}
            )
            values = shop.learner.cases.schema.to_values(without.drop(columns="left"))
            assert shop.cases[row].predict(values)[0] == change.prediction


def test_a_case_far_from_its_formula_excuses_no_copy_that_changes_the_formulas_terms(shop):
    cases = shop.learner.cases
    names = cases.schema.names
    [total] = [one for one in find_formulas(cases.schema, cases.values) if names[one.feature] == "total"]
    copies = np.tile(cases.values[0], (3, 1))
    copies[:, names.index("months")] *= [1000, 1000, 2]
    copies[1, names.index("age")] += 1
    assert total.are_broken(copies, copies[0]).tolist() == [False, False, True]


def test_the_quick_test_of_distribution_is_that_of_score(shop):
    rng = np.random.default_rng(0)
    mixed = shop.frame.drop(columns="left").apply(lambda column: rng.permutation(column.to_numpy(copy=True))[:200])
    mixed.loc[:5, "age"] = 300
    outside = shop.assessor.is_outside(shop.learner.cases.schema.to_values(mixed))
    assert 6 < outside.sum() < 200
    assert outside.tolist() == shop.analysis.score(mixed)["outside"].tolist()


@pytest.mark.parametrize("model", ["logistic", "tree"])
def test_no_column_is_idle_and_an_exhaustive_search_finds_none_with_fewer(model):
    rng = np.random.default_rng(1)
    X = pd.DataFrame(rng.integers(0, 4, (600, 5)), columns=list("abcde"))
    search = search_in(X, (X @ [3, 2, 2, 1, 0] > 12).astype(int), model)
    everything = np.array(list(product(range(4), repeat=5)), dtype=float)
    for row in range(12):
        case = search.case(row)
        flipping = everything[case.predict(everything) != case.prediction]
        found = search.find(case).found
        assert len(found[0].columns) == (flipping != case.values).sum(axis=1).min()
        for change in found:
            assert change.agreeing is None
            nearer = (np.minimum(case.values, change.values) <= flipping) & (
                flipping <= np.maximum(case.values, change.values)
            )
            assert flipping[nearer.all(axis=1)].tolist() == [change.values.tolist()]


def test_a_number_moves_no_further_than_the_refits_need():
    rng = np.random.default_rng(2)
    X = pd.DataFrame({"age": rng.integers(0, 100, 800)})
    search = search_in(X, (X.age + 8 * rng.logistic(size=800) > 50).astype(int), "logistic")
    refits = fit_refits(search.learner, search.rows)
    ages = np.arange(100.0)[:, None]
    votes = sum(search.learner.restored(one).predict(ages) for one in refits.estimators)
    case = search.case(int(X.age.argmin()))
    assert search.find(case, refits).found[0].columns == {"age": np.argmax(votes == 30)}
    assert search.find(case).found[0].columns == {"age": case.predict(ages).argmax()}


def test_of_many_classes_the_runner_up_is_wanted_unless_another_is_named():
    X = pd.DataFrame({"x": np.arange(300)})
    search = search_in(X, np.array(["low", "middle", "top"])[X.x // 100], "logistic")
    case = search.case(120)
    assert search.find(case).found[0].prediction == 0
    assert search.find(case, wanted="top").found[0].columns["x"] == pytest.approx(200, abs=3)
    assert search.find(case, wanted="middle").reason == "already"
    with pytest.raises(InputError, match="no class 'tip'"):
        search.find(case, wanted="tip")


def test_a_number_is_moved_towards_the_median_or_to_what_is_wanted():
    X = pd.DataFrame({"x": np.arange(200)})
    search = search_in(X, 2.0 * X.x + 0.5, "linear", "regression")
    changes = search.find(search.case(150))
    assert changes.goal == Goal(243, "lower")  # 300.5 less half of 115.5
    assert changes.found[0].columns == {"x": 121}
    assert search.find(search.case(150), wanted="higher").found[0].columns == {"x": 179}
    assert search.find(search.case(150), wanted=101).found[0].columns == {"x": 50}
    assert search.find(search.case(150), wanted=1e6).reason == "no_example"
    with pytest.raises(InputError, match="must be a number"):
        search.find(search.case(150), wanted="more")


def test_the_reason_for_no_change_is_given():
    rng = np.random.default_rng(3)
    X = pd.DataFrame({"x": np.arange(200), "idle": rng.integers(0, 9, 200)})
    y = (X.x >= 100).astype(int)
    search = search_in(X, y, "tree")
    assert search.find(search.case(5), locked=["x"]).reason == "locked"
    assert search.find(search.case(5), locked=["x", "idle"]).reason == "all_locked"
    with pytest.raises(InputError, match="no feature 'z'"):
        search.find(search.case(5), locked=["z"])
    far = search_in(X, y, "tree", is_outside=lambda values: values[:, 0] > 50)
    assert far.find(far.case(5)).reason == "outside"
    contrary = search_in(X, 1 - y, "tree")
    assert search.find(search.case(5), fit_refits(contrary.learner, contrary.rows)).reason == "unstable"


def test_a_column_that_only_keeps_the_case_usual_is_avoided_or_else_named():
    X = pd.DataFrame(list(product(range(10), range(10), range(2))), columns=["a", "b", "town"])

    def is_outside(values):
        return (values[:, 0] >= 7) & (values[:, 2] == 0)

    search = search_in(X, ((X.a >= 7) | (X.b >= 7)).astype(int), "tree", is_outside=is_outside)
    assert [change.columns for change in search.find(search.case(0)).found] == [{"b": 7}]
    (change,) = search.find(search.case(0), locked=["b"]).found
    assert (change.columns, change.unneeded) == ({"a": 7, "town": 1}, ("town",))


def test_a_wide_table_is_searched_in_the_columns_that_matter():
    rng = np.random.default_rng(4)
    X = rng.normal(size=(500, 300))
    search = search_in(X, (X[:, 170] + X[:, 280] > 0).astype(int), "tree")
    for row in range(3):
        change = search.find(search.case(row)).found[0]
        assert change.prediction != search.case(row).prediction
        assert len(change.columns) <= 2


def test_a_rule_gives_a_start_that_changes_only_the_conditions_that_the_case_fails():
    rng = np.random.default_rng(5)
    X = pd.DataFrame({"x": rng.permutation(200), "z": rng.permutation(200), "c": rng.choice(list("uvw"), 200)})
    X.loc[0] = [3, 7, "u"]
    search = search_in(X, (X.x >= 100).astype(int), "tree")
    cases = search.learner.cases
    space = ChangeSpace.of(search.case(0), Goal(1), Domain(cases, search.rows), np.zeros(3, dtype=bool))
    rules = [Block(1, {"x": [150, None], "z": [None, 90]}, {"c": ["w"]}), Block(0, {"x": [None, 99]}, {})]
    ((x, z, c),) = from_rules(space, rules, cases.values[cases.y == 1])
    assert (x >= 150, z, c) == (True, 7, 2)


def test_formulas_are_found_where_there_are_some_and_only_there():
    rng = np.random.default_rng(6)
    X = pd.DataFrame({"height": rng.normal(1.7, 0.1, 400), "weight": rng.normal(75, 12, 400)})
    X["related"] = X.weight + rng.normal(0, 4, 400)
    cases = Cases.from_xy(X.assign(constant=1.0, empty=np.nan), np.arange(400) % 2)
    assert not find_formulas(cases.schema, cases.values)
    cases = Cases.from_xy(X.assign(bmi=(X.weight / X.height**2).round(1)), np.arange(400) % 2)
    (formula,) = find_formulas(cases.schema, cases.values)
    assert (formula.feature, formula.terms.features.tolist()) == (3, [0, 1])
    assert formula.weights == pytest.approx([-2, 1], abs=0.01)
