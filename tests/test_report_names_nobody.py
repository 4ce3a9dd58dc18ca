"""Marked values are planted in every role, and the whole report is searched for them."""

import base64
import json
import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from surelens.components.report.document import Report
from surelens.components.report.markup import markup
from surelens.components.widgets.discretion import Discretion
from surelens.core import Analysis, read_table
from surelens.core.analysis.model.judging import KEY
from surelens.core.analysis.reliability.queries import add_new_cases
from surelens.core.analysis.report.settings import ReportSettings
from surelens.core.analysis.rules.sets import RuleSets
from surelens.core.analysis.shared import selection
from surelens.core.analysis.shared.steps import rows_selection
from surelens.core.hyperblocks.blocks import Block

pytestmark = pytest.mark.usefixtures("in_this_process")
PATIENTS = 60
VISITS = 8
# Text is marked by Zqx, an id by its first digits, and a date by its year or its number of days, from 6,209 on.
MARKED = re.compile(r"(?i)zqx\w*|(?<![\d.a-f])73,?19\d,?\d{3}(?![\da-f])|1987-\d\d-\d\d|(?<![\w.,])6,[2-5]\d\d\b")
QUICK = ("noise", "subsets")


@pytest.fixture
def visits():
    """Each rare value fills all the rows of one patient, which are more than five."""
    rng = np.random.default_rng(0)
    patient = np.tile(np.arange(PATIENTS), VISITS)
    rows = len(patient)
    names = [f"Zqx{chr(97 + one // 26)}{chr(97 + one % 26)} O'Zqxson" for one in range(PATIENTS)]
    frame = pd.DataFrame(
        {
            "patient_name": np.array(names)[patient],
            "record_id": 73_190_000 + np.arange(rows),
            "seen": pd.date_range("1987-01-01", periods=360).strftime("%Y-%m-%d")[np.arange(rows) * 360 // rows],
            "remark": [f"Zqxremark {row} was written down by the nurse on duty that day" for row in range(rows)],
            "job": np.array(["clerk", "baker", "nurse"], dtype=object)[patient % 3],
            "grade": rng.choice(["low", "high"], rows).astype(object),
            "site": np.array(["north", "south"], dtype=object)[patient % 2],
            "dose": rng.random(rows).round(2),
            "weight": rng.integers(50, 90, rows).astype(str).astype(object),
        }
    )
    frame["ill"] = np.where((frame["dose"] > 0.5) ^ (rng.random(rows) < 0.1), "yes", "no")
    frame.loc[patient < 4, "job"] = np.array(["Zqxjudge", "Zqxpilot", "zqxpilot", "Zqxmayor"])[patient[patient < 4]]
    frame.loc[patient < 4, "ill"] = "yes"
    frame.loc[patient == 4, "grade"] = "Zqxgrade"
    frame.loc[patient == 5, "weight"] = "Zqxrefused"
    frame.loc[np.isin(patient, [6, 7, 8, 9]), "site"] = "Zqxsite"
    return frame


def decoded(array):
    values = np.frombuffer(base64.b64decode(json.loads(array["data"])), array["type"])
    return " ".join(f"{value:.0f}" for value in values)


def marks_in(analysis, *, rows, skipped=QUICK):
    """Anywhere in the file, but for Plotly's script and the styles. The figures' packed numbers are unpacked."""
    report = Report(*analysis._session.asking(), ReportSettings(skipped=skipped), rows=rows)
    file = unescape(re.sub(r"<(script|style)>.*?</\1>", "", report.file(), flags=re.DOTALL))
    file = re.sub(r'"dtype":"(?P<type>\w+)","bdata":(?P<data>"[^"]*")', decoded, file)
    assert "bdata" not in file
    assert not report.failures
    return [file[max(0, mark.start() - 60) : mark.end() + 20] for mark in MARKED.finditer(file)]


ROLES = {
    "a guessed group": {},
    "a named group": {"group": "patient_name"},
    "no group": {"split": "random"},
    "ids as features": {"split": "random", "kinds": {"patient_name": "categorical", "record_id": "numeric"}},
    "a time": {"time": "seen"},
    "a time as a feature": {"time": "seen", "kinds": {"seen": "numeric"}},
    "a number as the time": {"time": "record_id", "kinds": {"record_id": "numeric"}},
    "unseen values": {"split_by": "site", "unseen": ["south", "Zqxsite"]},
    "an order": {"order": {"grade": ["low", "high", "Zqxgrade"]}},
    "a missing code": {"missing": ["Zqxrefused"]},
    "a column's missing code": {"missing_in": {"job": ["Zqxmayor"]}},
    "words among numbers": {"kinds": {"weight": "numeric"}},
}


@pytest.mark.parametrize("role", ROLES)
def test_no_marked_value_is_in_the_file(visits, role):
    analysis = Analysis(visits, "ill", model="lda", **ROLES[role])
    assert marks_in(analysis, rows=False) == []


def test_nor_from_a_test_file_with_a_number_as_the_group(visits):
    patient = np.arange(len(visits)) % PATIENTS
    visits = visits.drop(columns=["patient_name", "record_id", "weight"]).assign(patient_id=73_190_000 + patient)
    analysis = Analysis(visits[patient >= 12], "ill", model="lda", test=visits[patient < 12])
    assert (analysis.table.rule.group, "patient_id" in analysis.table.features) == ("patient_id", False)
    assert marks_in(analysis, rows=False) == []


def test_nor_in_noise_and_subsets_but_they_are_there_with_rows(visits):
    analysis = Analysis(visits, "ill", model="lda")
    assert marks_in(analysis, rows=False, skipped=()) == []
    assert marks_in(analysis, rows=True)


@pytest.mark.parametrize("by", ["patient_name", "record_id", "seen", "job", "site"])
def test_nor_as_a_subgroup(visits, by):
    analysis = Analysis(visits, "ill", model="lda")
    workspace, state = analysis._session.asking()
    workspace.store.set_state(state.id, KEY, {"by": by})
    only_the_model = ("reliability", "rules", *QUICK)
    assert marks_in(analysis, rows=False, skipped=only_the_model) == []
    report = Report(workspace, state, ReportSettings(skipped=only_the_model), rows=False)
    assert f"Subgroups by {by}" in report.file()


def test_nor_in_edited_rules_or_new_cases(visits, tmp_path):
    analysis = Analysis(visits, "ill", model="lda", **ROLES["ids as features"])
    workspace, state = analysis._session.asking()
    blocks = [
        Block("yes", {}, {"patient_name": visits["patient_name"][:20].tolist()}),
        Block("yes", {"record_id": [73_190_010, 73_190_300]}, {"job": ["clerk", "Zqxjudge"]}),
        Block("yes", {}, {"job": ["Zqxmayor"]}),
    ]
    RuleSets(workspace, state).keep({str(place): block for place, block in enumerate(blocks)})
    visits.assign(job="Zqxjudge", patient_name=visits["patient_name"][0])[300:].to_csv(
        tmp_path / "new.csv", index=False
    )
    add_new_cases(workspace, state, tmp_path / "new.csv", "new.csv")
    assert marks_in(analysis, rows=False) == []
    file = Report(workspace, state, ReportSettings(skipped=QUICK), rows=False).file()
    for words in ("New cases: ", "record_id is (withheld)", "clerk or a rare category", "1 rule with under 5 subjects"):
        assert words in file


def test_nor_in_a_segment_a_warning_or_a_map(visits):
    """Four patients are the only ill ones, and the job is one of two features."""
    frame = visits[["patient_name", "job", "dose"]].assign(ill=visits["job"].str.lower().str.startswith("zqx"))
    assert marks_in(Analysis(frame, "ill", model="tree", split="random"), rows=False) == []
    frame["ill"] = (frame["dose"] > 0.5) ^ frame["ill"]
    assert marks_in(Analysis(frame, "ill", model="lda", split="random"), rows=False) == []


def test_nor_among_the_settings_of_a_model(visits):
    jobs = OneHotEncoder(categories=[["Zqxjudge", "clerk"]], handle_unknown="ignore")
    model = make_pipeline(make_column_transformer((jobs, ["job"]), ("passthrough", ["dose"])), LogisticRegression())
    analysis = Analysis(visits, "ill", model=model)
    assert marks_in(analysis, rows=False) == []
    assert (
        "handle_unknown=&#x27;ignore&#x27;"
        in Report(*analysis._session.asking(), ReportSettings(skipped=QUICK), rows=False).file()
    )


def test_a_selection_of_one_patient_does_not_tell_their_class(visits):
    workspace, state = Analysis(visits, "ill", model="lda")._session.asking()
    selection.save(workspace, state, "One", rows_selection(state, np.arange(VISITS) * PATIENTS, "some"))
    selection.save(workspace, state, "Five", rows_selection(state, np.arange(5), "some"))
    file = Report(
        workspace, state, ReportSettings(skipped=("model", "reliability", "rules", *QUICK)), rows=False
    ).file()
    assert "One</span></td><td>8</td><td></td>" in file
    assert "Five</span></td><td>5</td><td><span" in file


@pytest.mark.parametrize(("patients", "is_named"), [(4, False), (5, True)])
def test_subjects_are_counted_and_not_rows(visits, patients, is_named):
    visits.loc[np.arange(len(visits)) % PATIENTS < patients, "job"] = "judge"
    discretion = Discretion(Analysis(visits, "ill", split="random")._session.state, rows=False)
    said = "In 'job', the patients' 'judge' and “clerk” differ."
    assert discretion.sentence(said) == (said if is_named else said.replace("'judge'", "(withheld)"))


@pytest.mark.parametrize("options", [{}, {"split": "random"}, {"time": "seen"}])
def test_a_column_of_subjects_is_no_feature_unless_asked(visits, options):
    assert "patient_name" not in read_table(visits, "ill", **options).features
    assert "patient_name" in read_table(visits, "ill", kinds={"patient_name": "categorical"}, **options).features


def test_a_model_that_was_trained_on_the_subjects_keeps_them(visits):
    inputs = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["patient_name"]), remainder="passthrough"
    )
    model = make_pipeline(inputs, LogisticRegression()).fit(visits[["patient_name", "dose"]], visits["ill"])
    analysis = Analysis(visits, "ill", model=model)
    assert analysis.evaluate().models[0].metrics["accuracy"].value > 0.7
    assert marks_in(analysis, rows=False) == []


@pytest.mark.parametrize("patients", [3, 8])
def test_nor_are_patients_named_who_are_too_few_to_split_by(visits, patients):
    analysis = Analysis(visits[np.arange(len(visits)) % PATIENTS >= PATIENTS - patients], "ill", model="lda")
    assert "patient_name" not in analysis.table.features
    assert marks_in(analysis, rows=False, skipped=("reliability", *QUICK)) == []


def characteristics(frame, *, rows, **options):
    """Each feature's lines in the table of characteristics."""
    asking = Analysis(frame, "ill", model="lda", **options)._session.asking()
    report = Report(*asking, ReportSettings(skipped=("model", "reliability", "rules", *QUICK)), rows=rows)
    bodies = BeautifulSoup(markup(report.section("data")), "html.parser").select(".characteristics tbody")
    return {
        body.td.text: [[cell.text for cell in line.select("td")[1:]] for line in body.select("tr")] for body in bodies
    }


def test_the_characteristics_tell_nothing_of_a_few_patients_not_even_by_subtraction(visits):
    patient = np.arange(len(visits)) % PATIENTS
    visits["marker"] = np.where(patient < 2, 4242.5 + np.arange(len(visits)), np.nan)
    visits["twin"] = (patient == 3).astype(int)
    options = ROLES["a time as a feature"] | {"group": "patient_name", "time": None}
    full = characteristics(visits, rows=True, **options)
    assert re.search(r"4\d\d\d", str(full["marker"][0]))
    assert full["twin"][0][:3] == ["1", "0 (0%)", f"8 ({8 / (visits['ill'] == 'yes').sum():.0%})"]
    assert "Zqxgrade" in str(full["grade"])

    plain = characteristics(visits, rows=False, **options)
    assert plain["marker"][0] == ["median (IQR)", "too few to describe", "too few to describe", "–"]
    assert plain["twin"] == [["", "too few to describe", "too few to describe", "–"]]
    commonest = visits["grade"].value_counts().index[0]
    assert [line[0] for line in plain["grade"]] == [commonest, "2 others"]


def test_the_flow_does_not_tell_the_outcome_of_one_row_that_is_left_out(visits):
    visits.loc[0, "seen"] = None
    asking = Analysis(visits.drop(columns="patient_name"), "ill", model="lda", time="seen")._session.asking()
    for rows, outcome in {False: "–", True: "1"}.items():
        report = Report(*asking, ReportSettings(skipped=("model", "reliability", "rules", *QUICK)), rows=rows)
        assert f"the time is missing</td><td>1</td><td>{outcome}</td>" in markup(report.section("data"))
