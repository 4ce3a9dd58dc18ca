"""The report's flow of rows, table of characteristics, fields and checklist."""

import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from sklearn.linear_model import LogisticRegression

from surelens.cli import main
from surelens.components.model.scores_report import scores_part
from surelens.components.report.document import Report
from surelens.core import Analysis
from surelens.core.analysis.model.judging import Judging
from surelens.core.analysis.model.operations import cutoff_for_sensitivity
from surelens.core.analysis.report import writing
from surelens.core.analysis.report.characteristics import standardised_difference
from surelens.core.analysis.report.flow import row_flow
from surelens.core.analysis.report.guidelines import BANKING, CLINICAL, PLACES
from surelens.core.analysis.report.settings import FIELDS, QUESTIONS, ReportSettings
from surelens.core.analysis.shared.score_words import interval_words, rounded_words
from surelens.core.evaluation.scores import TITLES

pytestmark = pytest.mark.usefixtures("in_this_process")
ROWS = 300
NO_OUTCOME = "the outcome is missing"


@pytest.fixture
def frame():
    """A hundred patients arrive one after another, and have three visits each. Seven rows have no outcome."""
    rng = np.random.default_rng(0)
    dose = rng.normal(size=ROWS).round(2)
    ill = np.where(dose + rng.normal(size=ROWS) > 0.3, "yes", "no").astype(object)
    ill[10:290:40] = None
    ward = rng.choice(["east", "north", "west"], ROWS)
    return pd.DataFrame({"dose": dose, "ward": ward, "ill": ill})


def soup(analysis, skipped=QUESTIONS, **settings):
    report = Report(*analysis._session.asking(), ReportSettings(skipped=skipped, **settings), rows=False)
    return BeautifulSoup(re.search("<main.*</main>", report.file(), re.DOTALL)[0], "html.parser")


def cells(page, table):
    return [[cell.text for cell in row.select("td")] for row in page.select(f"{table} tbody tr")]


def checked_flow(analysis):
    """The size of each step, once the steps are seen to hold every row once, and the report to print them."""
    flow = row_flow(*analysis._session.asking())
    read = len(analysis.table.frame)
    assert sorted(np.concatenate([step.rows for step in flow.steps])) == list(range(read))
    assert flow.rows("test").tolist() == analysis.evaluate().rows.tolist()
    first, *steps = (int(line[1].replace(",", "")) for line in cells(soup(analysis), ".flow"))
    assert first == sum(steps) == read
    return {step.words if step.use == "left out" else step.use: len(step.rows) for step in flow.steps}


def tuned(analysis):
    cutoff_for_sensitivity(*analysis._session.asking(), "90")
    return analysis


def fitted(frame):
    known = frame.dropna()
    return LogisticRegression().fit(known[["dose"]], known["ill"])


def test_under_cross_validation_every_row_with_an_outcome_is_tested(frame):
    assert checked_flow(tuned(Analysis(frame, "ill"))) == {NO_OUTCOME: 7, "test": 293}


def test_on_one_split_a_tuned_threshold_takes_the_validation_set(frame, one_split):
    analysis = Analysis(frame, "ill")
    assert checked_flow(analysis) == {NO_OUTCOME: 7, "training": 176, "test": 117}
    assert checked_flow(tuned(analysis)) == {NO_OUTCOME: 7, "training": 176, "threshold": 58, "test": 59}


def test_a_test_file_loses_the_patients_that_were_trained_on(frame):
    frame["patient_id"] = np.arange(ROWS) // 3
    analysis = Analysis(frame[:200], "ill", test=frame[200:], group="patient_id")
    shared = "test rows of patients that are among the training rows"
    assert checked_flow(analysis) == {NO_OUTCOME: 7, shared: 1, "training": 195, "test": 97}
    assert cells(soup(analysis), ".flow")[-1][1:3] == ["97", "33"]


def test_a_split_by_time_loses_rows_without_one_and_later_rows_of_earlier_patients(frame):
    frame = frame.assign(day=np.arange(ROWS, dtype=float), patient_id=np.arange(ROWS) // 3)
    frame.loc[[0, 1], "day"] = None
    frame.loc[295:, "patient_id"] = 5
    analysis = Analysis(frame, "ill", time="day", group="patient_id")
    flow = checked_flow(analysis)
    assert (flow[NO_OUTCOME], flow["the time is missing"], flow["training"]) == (7, 2, len(analysis.split.pool))
    assert 5 <= flow["later rows of patients that were seen before"] <= 9


def test_a_given_model_is_trained_on_none_of_the_rows(frame, one_split):
    on_all = Analysis(frame, "ill", model=fitted(frame), as_fitted=True)
    assert checked_flow(on_all) == {NO_OUTCOME: 7, "test": 293}
    assert "trained elsewhere and tested on 293 rows. 7 rows were left out." in soup(on_all).header.text
    assert checked_flow(tuned(on_all)) == {NO_OUTCOME: 7, "threshold": 176, "test": 117}
    on_a_file = Analysis(frame[:200], "ill", model=fitted(frame), test=frame[200:])
    assert checked_flow(on_a_file) == {NO_OUTCOME: 7, "reference": 195, "test": 98}


def test_a_column_of_predictions_loses_its_gaps(frame):
    frame["risk"] = 1 / (1 + np.exp(-frame["dose"]))
    frame.loc[[0, 1, 2, 10], "risk"] = None
    flow = checked_flow(Analysis(frame, "ill", predictions="risk"))
    assert flow == {NO_OUTCOME: 7, "the model gave no prediction": 3, "test": 290}


def test_the_standardised_difference_has_its_closed_forms():
    assert standardised_difference(np.array([1.0, 2, 3]), np.array([2.0, 5, 8])) == pytest.approx(3 / 5**0.5)
    assert standardised_difference(np.array([1e200, 2e200, 3e200]), np.array([2e200, 5e200, 8e200])) == pytest.approx(
        3 / 5**0.5
    )
    flags = standardised_difference(np.array([1.0, 0, 0, 0, 0]), np.array([1.0, 0]), are_flags=True)
    assert flags == pytest.approx(0.3 / ((0.16 + 0.25) / 2) ** 0.5)
    assert standardised_difference(np.full(3, 0.1), np.full(7, 0.1)) == 0
    assert standardised_difference(np.zeros(3), np.ones(3)) is None


def test_the_characteristics_are_those_of_the_training_and_the_test_rows(frame):
    frame = frame.dropna().reset_index(drop=True)
    frame.loc[200:, "dose"] += 1
    frame.loc[:19, "dose"] = None
    analysis = Analysis(frame[:200], "ill", test=frame[200:])
    workspace, state = analysis._session.asking()
    workspace.store.change(state.id, column_names={"dose": "Dose, mg"}, value_names={"ward": {"east": "East wing"}})
    outcome, dose, missing, east, *_ = cells(soup(analysis), ".characteristics")
    train = frame[:200]
    test = frame[200:]

    def share(is_counted):
        return f"{is_counted.sum()} ({is_counted.mean():.0%})"

    assert outcome[:4] == ["ill (outcome)", "yes", share(train["ill"] == "yes"), share(test["ill"] == "yes")]
    assert east[1:4] == ["East wing", share(train["ward"] == "east"), share(test["ward"] == "east")]
    assert missing[1:] == ["missing", "20 (10%)", "0 (0%)", "−0.47"]
    assert dose[0] == "Dose, mg (dose)"
    for cell, side in zip(dose[2:4], (train, test), strict=True):
        printed = list(map(float, re.findall(r"-?[\d.]+", cell)))
        assert printed == pytest.approx(side["dose"].quantile([0.5, 0.25, 0.75]).tolist(), abs=1e-3)
    spread = np.sqrt((train["dose"].var() + test["dose"].var()) / 2)
    assert dose[4] == f"{(test['dose'].mean() - train['dose'].mean()) / spread:.2f}"


def test_under_cross_validation_the_two_outcomes_are_compared(frame):
    page = soup(Analysis(frame, "ill"))
    sizes = frame["ill"].value_counts()
    heads = [head.text for head in page.select(".characteristics th")]
    assert heads[:2] == [f"ill = no{sizes['no']} rows", f"ill = yes{sizes['yes']} rows"]


def test_the_fields_come_from_the_page_a_keyword_or_an_option_and_an_empty_one_is_a_line(frame, tmp_path):
    def fields():
        page = BeautifulSoup((tmp_path / "r.html").read_text(encoding="utf-8"), "html.parser")
        return [None if field.get("class") == ["blank"] else field.text for field in page.select(".purpose dd")]

    analysis = Analysis(frame, "ill")
    writing.change(*analysis._session.asking(), "owner", "Ward 3")
    analysis.report(tmp_path / "r.html", skipped=QUESTIONS, population="Adults")
    assert fields() == [None, "Adults", None, "Ward 3"]
    analysis.save(tmp_path / "a.surelens")
    options = ["--intended-use", "Triage", "--outcome", "Ill in a week", *(f"--skip={name}" for name in QUESTIONS)]
    assert main(["report", str(tmp_path / "a.surelens"), "--out", str(tmp_path / "r.html"), *options]) == 0
    assert fields() == ["Triage", None, "Ill in a week", "Ward 3"]


def test_the_checklist_cites_only_what_this_report_has(frame):
    def checklist(page):
        assert "no claim of compliance" in page.text
        assert "Time-to-event outcomes are not handled" in page.text
        return {topic: (answered, left) for topic, answered, left in cells(page, ".checklist")}

    bare = checklist(soup(Analysis(frame, "ill")))
    assert bare["Performance, with its uncertainty"] == ("Not covered", "All of it")
    assert bare["The outcome"][0] == "Not covered"
    assert bare["The outcome"][1].startswith("Fill in the outcome on the first page.")

    page = soup(Analysis(frame, "ill"), ("reliability", "noise", "subsets"), outcome="Ill in a week")
    full = checklist(page)
    assert full["The outcome"][0] == "First page: outcome"
    assert "calibration plot" in full["Performance, with its uncertainty"][0]
    assert "Section 5: plain rules" in full["A sound design"][0]
    assert page.select_one("#report-rules h2").text.startswith("5. ")

    of_a_number = checklist(soup(Analysis(frame, "dose", model="linear"), QUESTIONS[1:]))
    assert "residuals" in of_a_number["Performance, with its uncertainty"][0]
    assert "calibration" not in of_a_number["Performance, with its uncertainty"][0]


def test_the_checklist_knows_each_part_of_a_full_report(frame):
    frame["seen"] = pd.date_range("2024-01-01", periods=ROWS).strftime("%Y-%m-%d")
    analysis = Analysis(frame, "ill", model=["logistic", "tree"])
    page = soup(analysis, (), **dict.fromkeys(FIELDS, "Given"))
    cited = " ".join(answered for _, answered, _ in cells(page, ".checklist"))
    assert {place for place, name in PLACES.items() if name not in cited} == {"labels", "new-data", "figure-residuals"}
    assert {place for topic in (*CLINICAL, *BANKING) for place in topic.places} == set(PLACES)


@pytest.mark.parametrize(
    ("target", "model", "signed", "charts"),
    [
        (
            "ill",
            "logistic",
            "roc_auc calibration_slope calibration_intercept brier_score recall specificity precision npv",
            "roc calibration distribution decision",
        ),
        ("ill", "svm", "roc_auc recall specificity precision npv", "roc distribution"),
        ("ward", "lda", "roc_auc brier_score accuracy recall precision", "roc calibration distribution"),
        (
            "dose",
            "linear",
            "mean_absolute_error root_mean_squared_error r2 calibration_slope calibration_intercept",
            "residuals",
        ),
    ],
)
def test_each_kind_of_model_has_the_scores_and_charts_that_apply(frame, target, model, signed, charts):
    analysis = Analysis(frame, target, model=model)
    metrics = analysis.evaluate().models[0].metrics
    page = soup(analysis, QUESTIONS[1:])
    lines = cells(page, ".signed-scores")
    assert [line[0].partition(" (")[0] for line in lines] == [TITLES[name] for name in signed.split()]
    for name, (_, value, interval) in zip(signed.split(), lines, strict=True):
        assert (value, interval) == (rounded_words(name, metrics[name]), interval_words(name, metrics[name]))
    workspace, state = analysis._session.asking()
    drawn = re.findall(r"report-figure-(\w+)", str(scores_part(Judging(workspace, state), dots=False)))
    assert drawn == charts.split()


def test_the_first_page_says_if_review_is_measured_on_fewer_rows_than_the_scores(frame, one_split):
    analysis = Analysis(frame, "ill")
    first_page = soup(analysis, QUESTIONS[2:]).header.text
    assert re.search("on 117 rows.* of 59 test rows.*Review is measured on fewer rows", first_page)
    first_page = soup(tuned(analysis), QUESTIONS[2:]).header.text
    assert re.search("on 59 test rows.* 59 test rows", first_page)
    assert "fewer rows" not in first_page
