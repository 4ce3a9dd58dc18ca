import hashlib
import json
import re
from html import unescape
from html.parser import HTMLParser
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from surelens.cli import main
from surelens.components.report.document import Report
from surelens.components.report.markup import markup
from surelens.core import Analysis, measure_sureness, read_table
from surelens.core.analysis.calibration import export
from surelens.core.analysis.data.library import open_sample
from surelens.core.analysis.report import writing
from surelens.core.analysis.report.settings import ReportSettings
from surelens.core.analysis.rules.sets import RuleSets
from surelens.core.analysis.shared import selection
from surelens.core.analysis.shared.kept import Tick
from surelens.core.analysis.shared.steps import rows_selection
from surelens.core.analysis.shared.training import subset_of
from surelens.core.glossary import term_named
from surelens.core.hyperblocks.blocks import Block
from surelens.core.tables.samples import SAMPLES

pytestmark = pytest.mark.usefixtures("in_this_process")
HOSTILE = "</script><img src=x onerror=alert(1)>"


class Page(HTMLParser):
    """A report's own content, without the styles and Plotly."""

    def __init__(self, path):
        super().__init__()
        self.source = re.search("<main.*</main>", path.read_text(encoding="utf-8"), re.DOTALL)[0]
        self.tags = set()
        self.figures = []
        self.text = ""
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.figures += [json.loads(value) for name, value in attributes if name == "data-figure"]

    def handle_data(self, data):
        self.text += data

    @property
    def shows_dots(self):
        return any("customdata" in trace for figure in self.figures for trace in figure["data"])


@pytest.fixture
def report(tmp_path):
    def run(*words, status=0):
        assert main(["report", *map(str, words), "--out", str(tmp_path / "report.html")]) == status
        return Page(tmp_path / "report.html")

    return run


@pytest.fixture
def patients(write):
    """Row 0 has an id, a word among numbers, a category and a dose that no other row has."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"patient id": [f"P-{n}x" for n in range(90)], "dose": rng.random(90).round(3)})
    frame = frame.assign(ward=np.resize(["east", "west"], 90), weight=rng.integers(50, 90, 90).astype(str))
    frame["outcome"] = np.where((frame["dose"] > 0.5) ^ (rng.random(90) < 0.1), HOSTILE, "well")
    frame.loc[0, ["ward", "weight", "dose"]] = "isolation", "refused", 0.123457
    return write(frame.rename(columns={"dose": f"dose {HOSTILE}"}).to_csv(index=False))


def test_rows_stay_out_unless_asked_for_and_the_report_says_which(report, patients):
    plain = report(patients, "--target", "outcome", "--model", "lda")
    assert "holds no individual rows" in plain.text
    assert [secret for secret in ("P-0x", "refused", "0.123457", "isolation (") if secret in plain.source] == []
    assert not re.search(r"(?i)(?<![-\w])rows? \d", plain.text)
    assert not plain.shows_dots
    assert min(map(int, re.findall(r"</span></td><td>(\d+) \(", plain.source))) >= 5

    full = report(patients, "--target", "outcome", "--model", "lda", "--rows", "--skip", "noise")
    assert "holds individual rows" in full.text
    assert all(secret in full.text for secret in ("refused", "0.123457", "isolation"))
    assert full.shows_dots
    assert min(map(int, re.findall(r"</span></td><td>(\d+) \(", full.source))) < 5
    assert "How much noise" not in full.text


def test_a_wide_table_lists_its_most_predictive_features(report, write):
    frame = pd.DataFrame(np.random.default_rng(0).random((80, 60))).add_prefix("x")
    path = write(frame.assign(y=frame["x59"] > 0.5).to_csv(index=False))
    found = report(path, *(f"--skip={question}" for question in ("reliability", "noise", "subsets", "rules")))
    listed = re.findall(r"<tr><td>(x\d+)</td>", found.source)
    assert (len(listed), listed[-1]) == (50, "x59")
    assert "without 10 more features" in found.text


def test_users_text_stays_text(report, patients, tmp_path):
    texts = [word for flag in ("--title", "--author", "--note") for word in (flag, HOSTILE)]
    found = report(patients, "--target", "outcome", "--model", "lda", "--rows", *texts)
    assert not found.tags & {"img", "script"}
    assert found.text.count(HOSTILE) > 3
    assert "<img" not in json.dumps(found.figures)
    assert unescape(re.search("<title>(.*?)</title>", (tmp_path / "report.html").read_text())[1]) == HOSTILE
    assert HOSTILE not in (tmp_path / "report.html").read_text()


def test_regression_with_its_figures_settings_and_checksum(report, capsys):
    path = SAMPLES["iris"].path
    found = report(path, "--target", "petal width (cm)", "--model", "linear", "--seed", 7)
    table = read_table(path, "petal width (cm)")
    direct = measure_sureness("linear", table.X, table.y, splits=3, random_state=7)
    for words in (
        direct.headline,
        "has a mean absolute error of",
        "(R²)",
        "petal width (cm) up to",
        hashlib.sha256(path.read_bytes()).hexdigest(),
        f"scikit-learn {version('scikit-learn')}",
        "--seed 7",
        "n_neighbors=10",
    ):
        assert words in found.text
    assert len(found.figures) == 15
    assert direct.headline in capsys.readouterr().out
    assert str(path.parent) not in found.source


def test_an_exported_analysis_brings_its_notes_snapshots_and_selections(adopt, report, workspace, tmp_path):
    analysis = adopt(open_sample(workspace, "iris"), "lda")
    subset = subset_of(workspace, analysis)
    subset.reset(analysis.training_order[:21], "Chosen.")
    subset.name(subset.history().current.id, "Three weeks")
    selection.save(workspace, analysis, "Borderline", rows_selection(analysis, np.arange(45, 60), "some"))
    for name, value in {"title": "For the board", "author": "Ward 3", "skipped": Tick("noise", True)}.items():
        writing.change(workspace, analysis, name, value)
    writing.write_note(workspace, analysis, "rules", "", "Rule 1 is known.")
    with (exported := tmp_path / "a.surelens").open("wb") as file:
        export(workspace, analysis, file)
    text = report(exported).text
    assert text.startswith("For the board")
    assert "Note by Ward 3Rule 1 is known." in text
    assert re.search(r"Three weeks21\d+(\.\d)?%setosa: 7versicolor: 7virginica: 7", text)
    assert "Borderline15setosa: 5versicolor: 10virginica: 0" in text
    assert "Linear discriminant has an AUC of" in text
    assert "How much noise" not in text


def test_the_first_format_of_an_exported_analysis_gives_a_report(report):
    assert "No answer" not in report(Path(__file__).parent / "fixtures" / "analysis-1.surelens").text


def test_a_section_that_fails_says_why_and_the_rest_stand(report, write, capsys):
    """Quadratic discriminant analysis cannot learn from a column that never varies within a class."""
    table = write("x,flat,y\n" + "".join(f"{x / 7},{x // 20 + 0.5},{'ab'[x // 20]}\n" for x in range(40)))
    found = report(table, "--model", "sklearn.discriminant_analysis:QuadraticDiscriminantAnalysis", status=2)
    assert re.search("The report lacks .* Your QuadraticDiscriminantAnalysis could not", capsys.readouterr().err)
    assert "No answer. Your QuadraticDiscriminantAnalysis could not" in found.text
    assert re.search("2 rules have an accuracy of", found.text)


@pytest.mark.parametrize(
    ("out", "message"), [("nowhere/r.html", "there is no folder"), (".", "it is a folder"), ("table.csv", "overwrite")]
)
def test_a_bad_place_is_refused_at_once(out, message, write, tmp_path, capsys):
    table = write("not, yet, read")
    assert main(["report", str(table), "--out", str(tmp_path / out)]) == 2
    assert message in capsys.readouterr().err
    assert table.read_text() == "not, yet, read"


@pytest.mark.parametrize(
    ("asked", "words"), [({"when": "in-use"}, "learn from the data as measured"), ({"noise": "labels"}, "true ones")]
)
def test_the_report_describes_the_noise_that_was_used(workspace, asked, words):
    analysis = open_sample(workspace, "iris")
    workspace.store.set_state(analysis.id, "noise", {"models": ["lda"]} | asked)
    only_noise = ReportSettings(skipped=("reliability", "subsets", "rules"))
    assert words in markup(Report(workspace, analysis, only_noise, rows=False).section("noise"))


def test_a_model_that_misses_the_rare_class_is_not_passed_off_as_a_success(report, write):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(300).round(3), "state": np.resize(["well"] * 9 + ["ill"], 300)})
    text = report(write(frame.to_csv(index=False)), "--target", "state", "--model", "lda", "--skip", "noise").text
    assert "misses most rows of ill (0 of 30 detected)." in text
    assert "Even the baseline, which ignores the features, meets the goal of accuracy within 2 points" in text
    assert "cases are enough" not in text


def test_the_first_page_has_the_threshold_and_a_miscalibration_but_no_score_on_other_rows(workspace, analyse):
    rng = np.random.default_rng(0)
    x = rng.normal(size=400)
    analysis = analyse(pd.DataFrame({"x": x, "y": np.where((x > 0.5) | (x < -1.5), "ill", "well")}), target="y")
    settings = ReportSettings(skipped=("reliability", "noise", "subsets"))
    report = Report(workspace, analysis, settings, rows=False)
    first_page = markup(report.overview())
    assert "The positive class is “ill”, and the threshold is 0.5." in first_page
    assert "miscalibrated" in first_page
    sets = RuleSets(workspace, analysis)
    rows = analysis.split.unseen
    accuracy = np.mean(sets.answers.result.predicted[rows] == analysis.cases.y[rows])
    assert re.search(f"On the same {len(rows)} rows, .* of {accuracy:.0%}", report.sections["rules"].answer)
    assert "On the same" not in first_page


def test_no_category_of_a_single_case_is_named_anywhere_in_the_file(adopt, workspace, analyse):
    rng = np.random.default_rng(0)
    jobs = np.array([*rng.choice(["clerk", "baker", "nurse"], 592), *(f"Zq{number}" for number in range(8))])
    frame = pd.DataFrame({"job": jobs, "x": rng.random(600).round(2)})
    frame["y"] = np.where((jobs == "clerk") | np.char.startswith(jobs, "Zq") ^ (rng.random(600) < 0.1), "yes", "no")
    analysis = adopt(analyse(frame, target="y"), "lda")
    wide = Block("yes", {}, {"job": ["clerk", "Zq1", "Zq2"]})
    RuleSets(workspace, analysis).keep({"wide": wide})
    for rows in (False, True):
        file = Report(workspace, analysis, ReportSettings(), rows=rows).file()
        assert bool(re.search(r"Zq\d", re.search("<main.*</main>", file, re.DOTALL)[0])) == rows
        assert ("clerk or 2 rare categories" in file) != rows


def test_the_first_page_is_one_to_sign(report):
    first = re.search("<header>.*</header>", report(SAMPLES["visits"].path, "--model", "lda").source, re.DOTALL)[0]
    parts = ["Intended use", "fingerprint", "patients", "95% CI", "Warnings", "The review budget is 10%", "Signature"]
    assert re.search(".*".join(parts), first, re.DOTALL)


@pytest.mark.parametrize("size", [4, 5])
def test_it_warns_that_it_names_a_class_of_few_cases(report, write, size):
    flowers = pd.read_csv(SAMPLES["iris"].path).iloc[: 100 + size]
    text = report(write(flowers.to_csv(index=False)), "--model", "lda").text
    assert ("It names 1 class with fewer subjects" in text) == (size < 5)


def test_the_glossary_explains_the_terms_that_the_report_uses_and_no_others(tmp_path):
    path = tmp_path / "report.html"
    Analysis(SAMPLES["iris"].path).report(path, skipped=["reliability", "noise", "subsets", "rules"])
    rows = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser").select("#report-glossary div")
    listed = {row.dt.text: row.dd.text for row in rows}
    assert listed["accuracy"] == term_named("accuracy").meaning
    assert term_named("hyperblock") is not None
    assert "hyperblock" not in listed
