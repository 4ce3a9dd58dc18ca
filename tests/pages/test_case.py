import json
import re
import shlex
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from surelens.cli import main
from surelens.core import Analysis
from surelens.core.analysis.case.view import Explaining
from surelens.core.analysis.data.library import open_file
from surelens.core.analysis.model.judging import Judging
from surelens.core.analysis.model.operations import cutoff_for_sensitivity
from surelens.core.analysis.public import session_of
from surelens.core.errors import InputError
from surelens.core.reading.options import Reading
from surelens.core.tables.choices import Choices
from surelens.core.tables.roles import Roles

ANSWERS = ("says", "why", "rule", "changes", "support", "retraining", "measurement")


def loans(count=240, seed=0):
    """Default follows income and the kind of home. Age plays no part."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "income": rng.integers(20, 100, count),
            "age": rng.integers(20, 70, count),
            "home": rng.choice(["owned", "rented"], count),
        }
    )
    score = (60 - table["income"]) / 8 + 2 * (table["home"] == "rented") - 1.5 + rng.logistic(size=count)
    return table.assign(default=np.where(score > 0, "yes", "no"))


def chosen(page):
    return Explaining(page.workspace, page.analysis).chosen()


@pytest.fixture
def page(tab, analyse):
    return tab(analyse(loans(), target="default"), "/case", "logistic")


def test_it_opens_on_a_row_with_every_answer_and_keeps_what_is_typed(tab, refused):
    page = tab("penguins", "/case", "lda")
    assert page.headline.startswith(f"Row {page.field('Row')['value']}: the model predicts")
    assert "trained without this row" in page.text("case-says")
    assert all(page.text(f"case-{name}") for name in ANSWERS)
    assert "reasons, not causes" in page.text("case-why")
    page.fill("Row", "0")
    assert page.text("case-says").startswith("AdelieAdelie")
    assert page.text("case-neighbours").count("this case") == 1
    assert 0 not in chosen(page).support.evidence.neighbors
    with refused("from 0 to 343"):
        page.fill("Row", "344")
    with refused("body_mass_g: "):
        page.fill("body_mass_g", "heavy")
    page.fill("body_mass_g", "9000")
    page.fill("island", "dream")
    again = tab("penguins", "/case")
    assert [again.field(name)["value"] for name in ("Row", "body_mass_g", "island")] == ["", "9000", "dream"]
    assert again.headline.startswith("Row 0, changed")
    assert "also trained on row 0" in again.text("case-says")
    assert "did you mean “Dream”?" in again.text("case-support")
    again.press("A typical case")
    assert again.headline.startswith("A typical case: the model predicts")


def test_a_change_is_drawn_and_tried_and_leaves_locked_features_alone(page):
    before = chosen(page).verdict.predicted
    drawn = json.loads(page["case-parcoords"]["data-config"])["highlight"]
    assert 1 <= len(drawn["changes"]) == page.text("case-changes").count("Try it")
    assert drawn["changes"][0]["values"] != drawn["values"]
    row = page.field("Row")["value"]
    page.press("Try it")
    tried = chosen(page).verdict
    assert (tried.predicted, tried.why_outside) == (1 - before, "")

    page.fill("Row", row)
    page.fill("Lock income", True)
    assert "income:" not in page.text("case-changes")
    assert "Locked: income." in page.text("case-changes")
    for name in ("age", "home"):
        page.fill(f"Lock {name}", True)
    assert "Every feature is locked" in page.text("case-changes")


def test_a_real_error_is_given_in_the_card_and_is_the_noise_pages(page, tab):
    assert "No measurement error has been given" in page.text("case-measurement")
    page.fill("Error of income", "15")
    assert re.search(r"The decision changes in [1-5]\d% of 1,000", page.text("case-measurement"))
    assert "most worth measuring again is income" in page.text("case-measurement")
    noise = tab(page.analysis, "/noise#errors", "logistic")
    assert noise.field("Error of income")["value"] == "15"


def test_the_evidence_never_contradicts_a_verdict_of_unlike_the_training_data(tab, analyse):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.choice(list("abcd"), (120, 30))).add_prefix("c")
    table = table.assign(dose=rng.random(120), y=rng.choice(["no", "yes"], 120))
    page = tab(analyse(table), "/case", "lda")
    for name, value in [("c0", "z"), ("dose", "-0.001"), ("dose", "70"), ("dose", ""), ("c1", "")]:
        page.press("A typical case")
        assert "This case is typical" in page.text("case-support")
        page.fill(name, value)
        reason = re.search(rf"Unlike the training data: .*?{name}.*?\.(?= It goes to manual)", page.text("case-says"))[
            0
        ]
        assert "unlike the training data" in page.headline
        assert page.text("case-support").startswith(reason)
        assert "typical" not in page.text("case-support")
        assert all(float(score) >= 0.5 for score in re.findall(r"are like it\)(\d\.\d\d)", page.text("case-scores")))
        assert "verdict fine" not in json.dumps([page[f"case-{part}"] for part in ANSWERS])


def test_a_ratio_that_is_left_when_its_part_changes_is_pointed_out_and_follows_a_suggested_change(tab, analyse):
    table = loans().assign(debt=np.random.default_rng(1).integers(10_000, 40_000, 240))
    table["ratio"] = (table["debt"] / table["income"]).round(1)
    analysis = Analysis(table, "default", model="logistic")
    case = {"income": 50, "age": 40, "home": "owned", "debt": 20_000}
    stale, sound = analysis.explain([case | {"ratio": 600}, case | {"ratio": 400}]).cases
    seen = "Has it seen such cases?"
    assert stale.answers[seen].startswith("Its values do not fit together.")
    assert "ratio is 600, but by the other values it would be about 400." in stale.answers[seen]
    assert "typical" not in stale.answers[seen]
    assert "typical" in sound.answers[seen]
    assert re.search(r"With it, (ratio|debt) becomes \d", sound.answers["What would change it?"])

    page = tab(analyse(table, target="default"), "/case", "logistic")
    page.press("A typical case")
    typical = {name: float(page.field(name)["value"]) for name in ("income", "debt", "ratio")}
    assert typical["ratio"] == pytest.approx(typical["debt"] / typical["income"], abs=0.1)


def test_the_words_name_an_unusual_threshold_and_the_limit_that_decides_on_review():
    [case] = Analysis(loans(), "default", model="logistic", cutoff=0.2).explain(0).cases
    assert "against a threshold of 20%" in case.headline
    cases = Analysis(loans(), "default", model="logistic").explain(list(range(8))).cases
    limits = [re.search(r"review starts above ([\d.]+)%", case.answers["What does the model say?"]) for case in cases]
    assert any(limits)
    assert all(100 * case.risk <= float(limit[1]) for case, limit in zip(cases, limits, strict=True) if limit)


def test_a_folds_own_threshold_is_not_passed_off_as_the_analysiss():
    analysis = Analysis(loans(), "default", model="logistic")
    cutoff_for_sensitivity(*session_of(analysis).asking(), "80")
    headlines = [case.headline for case in analysis.explain(list(range(6))).cases]
    [new] = analysis.explain(analysis.table.X.head(1)).cases
    usual = re.search(r"against a threshold of [\d.]+%", new.headline)[0]
    assert any("its fold's threshold" in headline for headline in headlines)
    assert all("its fold's threshold" in headline or usual in headline for headline in headlines)


def test_a_wide_table_lists_the_most_predictive_features_and_finds_any_other(tab, analyse):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 60)).round(2)).add_prefix("gene ")
    page = tab(analyse(table.assign(y=table["gene 57"] > 0), target="y"), "/case", "lda")
    assert page.text("case-form").startswith("gene 57")
    assert "The 40 most predictive of 60" in page.text("case-form")
    page.set("case-find.value", "GENE 33")
    assert page.text("case-form") == "gene 33"


def test_a_number_and_many_classes_can_aim_for_another_prediction(tab, analyse, iris):
    page = tab("iris", "/case", "lda")
    page.fill("Row", "70")
    page.set("case-wanted.value", "setosa")
    assert "setosa" in page.text("case-changes")

    page = tab(analyse(iris.X, target="petal length (cm)"), "/case", "linear")
    page.fill("Row", "70")
    before = chosen(page).verdict.predicted
    assert "90% prediction interval" in page.headline
    assert "The prediction moves by more than 0.35 in none of the 11 refits that never saw this row" in page.text(
        "case-retraining"
    )
    page.set("case-wanted.value", "lower")
    page.press("Try it")
    assert chosen(page).verdict.predicted < before - 0.8
    page.fill("petal width (cm)", "9")
    assert "prediction interval" not in page.headline


def test_a_column_of_predictions_still_has_neighbours_and_a_rule(tab, analyse):
    table = loans()
    table["vendor"] = (1 / (1 + np.exp((table["income"] - 55) / 8))).round(3)
    page = tab(analyse(table, target="default", roles=Roles(predictions=("vendor",))), "/case")
    page.fill("Row", "5")
    assert chosen(page).verdict.probability == pytest.approx(table["vendor"][5])
    page.fill("income", "33")
    assert page.problems == set()
    assert "the model has no prediction" in page.headline
    for part in ("why", "changes", "retraining", "measurement"):
        assert page.text(f"case-{part}") == "This needs the model itself, and a column holds only its predictions."
    assert page["case-error-entry"]["hidden"]
    assert "The 10 nearest cases" in page.text("case-support")
    assert re.search(r"rule \d", page.text("case-rule"))


def test_a_chance_of_error_far_from_the_models_probability_is_explained(tab, analyse):
    x = np.random.default_rng(0).uniform(-1, 1, 300)
    ring = pd.DataFrame({"x": x, "y": np.where(np.abs(x) > 0.5, "outer", "inner")})  # no line parts these classes
    page = tab(analyse(ring), "/case", "logistic")
    assessed = chosen(page).explaining.reliability.referral.calibrated.unseen.assessed
    gaps = np.where(assessed.outside, np.nan, np.abs(assessed.risk - assessed.predictions.uncertainty))
    for row in (np.nanargmax(gaps), np.nanargmin(gaps)):
        page.fill("Row", str(row))
        assert ("also draws on" in page.text("case-says")) == (row == np.nanargmax(gaps))


def test_a_label_queue_and_a_new_file_lead_to_the_page(page, tab):
    labels = tab(page.analysis, "/#labels")
    row = re.search(r"Explain row (\d+)", labels.text("suspect"))[1]
    labels.press(f"Explain row {row}")
    assert (labels.path, labels.headline.partition(":")[0]) == ("/case", f"Row {row}")

    reliability = tab(page.analysis, "/reliability#many")
    reliability.upload(loans(3, seed=1))
    reliability.send({"operation": "reliability.choose_listed", "topic": "case", "arguments": {"row": 2}})
    scored = reliability.press("Export verdicts").iloc[2]
    page = tab(page.analysis, "/case")
    assert page.headline.startswith("Row 2 of more.csv")
    assert chosen(page).verdict.risk == pytest.approx(scored["risk"])


def test_the_sheet_is_in_a_report_with_rows_and_in_no_other(tmp_path, in_this_process):
    analysis = Analysis(loans(), "default", model="logistic")
    headline = analysis.explain().headline
    skipped = ["model", "reliability", "noise", "subsets", "rules"]
    for rows in (True, False):
        sections = analysis.report(tmp_path / "report.html", rows=rows, skipped=skipped)
        text = (tmp_path / "report.html").read_text(encoding="utf-8")
        assert sections.get("case") == (headline if rows else None)
        assert ('class="case-sheet"' in text) == ("for an average case" in text) == rows


@pytest.mark.parametrize("options", [{"model": "tree"}, {"model": "knn", "cutoff": 0.3}, {"model": "logistic"}])
def test_a_rows_answers_are_those_of_the_other_pages_and_its_contributions_add_up_to_them(options):
    analysis = Analysis(loans(), "default", **options)
    judged = analysis.reliability().to_frame().set_index("row")
    workspace, state = session_of(analysis).asking()
    answers = Judging(workspace, state).job.result
    rows = list(range(0, 240, 20))
    for row, case in zip(rows, analysis.explain(rows).cases, strict=True):
        assert [case.prediction, case.risk, case.refer] == judged.loc[row, ["prediction", "risk", "refer"]].tolist()
        assert case.probability == answers.ranks[row, state.cases.positive]
        assert case.base + sum(case.contributions.values()) == pytest.approx(case.probability)
        assert case.rule == analysis.decisions()["rule"][row]
        assert row not in case.neighbors
        tried = [analysis.score(loans().iloc[[row]].assign(**change)).iloc[0] for change in case.changes]
        assert all(one["prediction"] != case.prediction and not one["outside"] for one in tried)


def test_a_pipeline_as_fitted_is_explained_in_the_tables_columns_and_a_model_without_refits_says_so():
    train = loans()
    test = loans(120, seed=1)
    columns = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["home"]), ("passthrough", ["income"]))
    pipeline = make_pipeline(columns, LogisticRegression()).fit(train.iloc[:, :3], train["default"])
    new = test.iloc[:2, :3].assign(home=["rented", "boat"])
    cases = Analysis(train, "default", model=pipeline, test=test, positive="yes").explain(new).cases
    np.testing.assert_allclose([case.probability for case in cases], pipeline.predict_proba(new)[:, 1])
    assert [case.outside for case in cases] == [False, True]
    assert [{name for name, value in case.contributions.items() if value} for case in cases] == [{"income", "home"}] * 2

    [trained_on] = Analysis(train, "default", model=pipeline, test=test).explain(0).cases
    assert trained_on.headline.startswith("Row 0, in the training set")
    assert "likelier to err on a new case" in trained_on.answers["What does the model say?"]

    class Vendor:
        classes_ = pipeline.classes_
        feature_names_in_ = pipeline.feature_names_in_
        predict = pipeline.predict
        predict_proba = pipeline.predict_proba

    explanation = Analysis(train, "default", model=Vendor(), test=test).explain(dict(new.iloc[0]))
    [case] = explanation.cases
    assert case.flips == {"retraining": None, "measurement": None}
    assert case.changes and case.contributions["income"]
    assert any("This needs refits" in note for note in explanation.notes)


def test_bad_input_is_refused_by_name(write, capsys):
    analysis = Analysis(loans(), "default", model="logistic")
    for cases, options, cause in [
        (240, {}, "from 0 to 239"),
        (-1, {}, "from 0 to 239"),
        (1.5, {}, "whole"),
        ([True, False], {}, "whole"),
        (np.array([50, 40, 1]), {}, "array of one row"),
        ([], {}, "at least one row"),
        (0, {"lock": "agee"}, "Did you mean 'age'"),
        (0, {"errors": {"home": 1}}, "is a category"),
        (0, {"wanted": "maybe"}, "no class 'maybe'"),
        ({"income": 30}, {}, "lacks 2 columns"),
    ]:
        with pytest.raises(InputError, match=cause):
            analysis.explain(cases, **options)
    assert main(["explain", str(write(loans().to_csv(index=False)))]) == 2
    assert "Give either --row" in capsys.readouterr().err


def test_a_saved_analysis_without_its_model_holds_no_refits_and_says_what_needs_the_model(tmp_path):
    train = loans().drop(columns="home")
    model = LogisticRegression().fit(train.iloc[:, :2], train["default"])
    analysis = Analysis(train, "default", model=model, test=loans(120, seed=1).drop(columns="home"))
    analysis.save(tmp_path / "before.surelens")
    [with_model] = analysis.explain(300).cases
    analysis.save(tmp_path / "after.surelens")
    before, after = (zipfile.ZipFile(tmp_path / f"{name}.surelens").namelist() for name in ("before", "after"))
    assert before == after

    loaded = Analysis.load(tmp_path / "after.surelens")
    assert Analysis.load(tmp_path / "after.surelens", model=model).explain(300).cases == [with_model]
    [row] = loaded.explain(300).cases
    assert (row.probability, row.risk) == pytest.approx((with_model.probability, with_model.risk))
    [typed] = loaded.explain({"income": 500, "age": 30}).cases
    assert (typed.prediction, typed.outside, len(typed.neighbors)) == (None, True, 10)
    assert all("needs the model itself" in case.answers["Why?"] for case in (row, typed))


def test_the_pages_command_prints_its_headline(write, tab, workspace, capsys, monkeypatch):
    path = write(loans().to_csv(index=False))
    monkeypatch.chdir(path.parent)
    page = tab(open_file(workspace, path, path.name, Reading(), Choices("default")), "/case")
    for name in ("age", "home"):
        page.fill(f"Lock {name}", True)
    page.fill("Error of income", "15")
    command = re.search(r"surelens (explain .*?)In Python", page.text("Case-recipe"))[1]
    assert main(shlex.split(command)) == 0
    printed = capsys.readouterr().out
    assert printed.startswith(page.headline)
    assert page.text("case-measurement").partition(".")[0] in printed
