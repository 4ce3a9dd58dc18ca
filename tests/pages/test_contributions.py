"""The mean contributions and the partial dependence, and the reasons in the export of new data."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from surelens.core import Analysis
from surelens.core.analysis.data.library import open_file
from surelens.core.analysis.public import session_of
from surelens.core.analysis.shared.explainer import explainer_of
from surelens.core.analysis.shared.steps import rows_selection
from surelens.core.errors import InputError
from surelens.core.reading.options import Reading
from surelens.core.tables.choices import Choices
from surelens.core.tables.samples import SAMPLES

PENGUINS = SAMPLES["penguins"].path


def bars(page, trace=0):
    return page["features-bars"]["figure"]["data"][trace]["x"]


def test_a_linear_models_figures_match_the_closed_form():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(2000, 3)), columns=["a", "b", "c"])
    y = 3 * X["b"] - X["a"]
    analysis = Analysis(X.assign(y=y), "y", model=LinearRegression().fit(X, y), as_fitted=True)
    found = analysis.features(column="a")
    means = found.contributions
    assert list(means.index) == ["b", "a", "c"]
    assert means.loc["b", "low"] < 3 * (X["b"] - X["b"].mean()).abs().mean() < means.loc["b", "high"]
    assert means.loc["c", "mean"] == 0
    curve = found.dependence["prediction"]
    np.testing.assert_allclose(np.diff(curve) / np.diff(curve.index), -1)
    some = analysis.features(rows=X["b"] > 2, column="a")
    np.testing.assert_allclose(some.dependence["prediction"], 3 * X["b"][X["b"] > 2].mean() - curve.index)
    with pytest.raises(InputError, match="'d'"):
        analysis.features(column="d")


@pytest.mark.parametrize("sample", ["penguins", "visits"])
def test_one_row_has_the_contributions_of_its_own_explanation(sample):
    analysis = Analysis(SAMPLES[sample].path, model="tree")
    own = explainer_of(session_of(analysis).state, analysis.reliability().assessor).of_rows(np.array([7]))
    found = analysis.features(rows=[7]).contributions["mean"]
    np.testing.assert_array_equal(found[list(own.columns)], np.abs(own.values[0]))


def test_the_tab_follows_the_selection_and_the_chosen_feature_as_python_does(tab):
    page = tab("penguins", "/model#features")
    analysis = Analysis(PENGUINS, page.analysis.table.target)
    overall = analysis.features()
    assert page.text("features-means").startswith(overall.headline)
    assert bars(page) == pytest.approx(100 * overall.contributions["mean"])
    page.fill("Feature to vary", "island")
    sentence = analysis.features(column="island").to_text().splitlines()[-1]
    assert page.text("features-dependence").startswith(sentence)
    report = tab(page.analysis, "/report").text("report-model-body")
    assert overall.headline in report
    assert sentence in report

    page.set("selection.data", rows_selection(page.analysis, np.arange(30), "the first rows"))
    some = analysis.features(rows=range(30)).contributions["mean"]
    assert bars(page) == pytest.approx(100 * some)
    assert bars(page, 1) == pytest.approx(100 * overall.contributions["mean"][some.index])
    assert page.text("features-dependence").startswith("In the selection")


def test_a_report_without_rows_names_no_rare_category(tab, workspace, write):
    rng = np.random.default_rng(0)
    ward = np.array(["north", "south"] * 60 + ["isolation"] * 2)
    frame = pd.DataFrame(
        {"ward": ward, "x": rng.normal(size=122), "y": (ward == "north") + 3.0 * (ward == "isolation")}
    )
    path = write(frame.assign(y=frame["y"] + rng.normal(0, 0.1, 122)).to_csv(index=False))
    page = tab(open_file(workspace, path, path.name, Reading(), Choices("y")), "/model#features", "linear")
    assert "isolation" in page.text("features-dependence")
    report = tab(page.analysis, "/report")
    assert "Rare categories are left out" in report.text("report-model-body")
    assert "isolation" not in str(report["report-model-body"])


def test_the_export_of_new_data_has_the_reasons_of_score(tab):
    page = tab("penguins", "/reliability#many")
    new = pd.read_csv(PENGUINS)[::40]
    page.upload(new)
    assert page.press("Export verdicts").columns[-1] == "probability"
    page.fill("Reasons in the export", "2")
    exported = page.press("Export verdicts")
    expected = Analysis(PENGUINS, page.analysis.table.target).score(new, reasons=2)
    np.testing.assert_allclose(exported["probability"], expected["probability"])
    assert exported.iloc[:, -2:].fillna("").to_numpy().tolist() == expected.iloc[:, -2:].to_numpy().tolist()
