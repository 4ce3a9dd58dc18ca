import re
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pytest

from surelens.components.noise.figures import curves_figure
from surelens.core.analysis.noise.curves import Noise
from surelens.core.analysis.noise.preview import measurements
from surelens.core.analysis.noise.settings import NoiseSettings
from surelens.core.analysis.noise.text import noise_answer
from surelens.core.analysis.shared.kept import change_settings
from surelens.core.noise.curve import trace_curves
from surelens.core.noise.experiment import Design, Experiment
from surelens.core.noise.result import Curve, NoiseResult


@pytest.fixture
def page(tab):
    page = tab("iris", "/noise", "lda")
    for other in ("logistic", "tree"):
        page.fill("Models to compare", {"item": other, "on": False})
    return page


def test_the_last_model_stays_and_the_export_has_what_is_set(page, refused):
    with refused("at least one model"):
        page.fill("Models to compare", {"item": "lda", "on": False})
    page.fill("Levels", "3")
    assert page.press("The curves as CSV")["ddr"].tolist() == [0, 0.5, 1]
    assert "--levels 3" in page.text("Noise-recipe")


def test_features_are_added_and_taken_out_and_wrong_labels_need_none(page):
    for name in ("petal width (cm)", "petal length (cm)"):
        page.fill("Features that get noise", {"item": name, "on": True})
    assert "of the 2 chosen features" in page.text("noise-answer")
    page.press("petal width (cm) ×")
    assert "the variance of petal length (cm)" in page.text("noise-answer")
    page.fill("Noise", "labels")
    assert "training labels' variance" in page.text("noise-answer")
    assert page.field("When")["disabled"]
    page.fill("Noise", "uniform")
    assert "the variance of petal length (cm)" in page.text("noise-answer")


def test_the_page_and_the_report_say_how_many_cases_were_tested(page, tab):
    result = Noise(page.workspace, page.analysis).curves.result
    said = f"about {result.tested_rows} rows"
    assert said in page.text("noise-metric")
    assert said in tab(page.analysis, "/report").text("report-noise-body")


@pytest.mark.parametrize(("metric", "lowest"), [("f1", 0), ("r2", -0.2)])
def test_a_band_stays_among_the_scores_that_can_be(metric, lowest):
    curve = Curve("m", "m", 0.5, 0, 0, True, 0.5, [0, 1], [0.1, 0.9], [0.1, 0.9], [0.3, 0.3])
    band = curves_figure(NoiseResult(metric, metric, 0, [curve], 2, "gaussian", "always", []))["data"][0]
    assert list(band["y"]) == pytest.approx([0.4, 1, 0.6, lowest])


def test_the_slider_reads_the_curve(page):
    page.show("see")
    page.set("noise-level.value", 0)
    measured = page.text("noise-answer").split()[3]
    assert f"Linear discriminant{measured}macro F1; {measured} without noise" in page.text("noise-point")


def test_a_real_error_is_typed_in_its_units_and_reaches_the_report_and_the_recipe(page, tab, refused):
    page.show("errors")
    with refused("error of 'petal width"):
        page.fill("Error of petal width (cm)", "-1")
    page.fill("Error of petal width (cm)", "± 0,4")
    said = page.text("noise-cost").partition("Model")[0]
    assert said.startswith("With ± 0.4 on petal width (cm), linear discriminant scores")
    assert "--error 'petal width (cm)=0.4'" in page.text("Noise-recipe")
    assert said in tab(page.analysis, "/report").text("report-noise-body")
    page.fill("Error of petal width (cm)", "")
    assert page.text("noise-cost").startswith("Type an error")


@pytest.mark.parametrize(("points", "headline"), [(7, "Computing"), (8, "Preliminary: Linear discriminant scores")])
def test_the_headline_comes_with_the_first_whole_curve(page, monkeypatch, points, headline):
    noise = Noise(page.workspace, page.analysis)
    experiment = Experiment.prepare(["lda"], page.analysis.cases, Design(), 0)
    so_far = next(islice(trace_curves(experiment), points - 1, None))[1]
    monkeypatch.setattr(Noise, "curves", replace(noise.curves, status="running", _read=so_far))
    page.open(page.analysis_id, "/noise")
    assert page.headline.startswith(headline)


def test_the_headline_stays_with_the_model_of_the_analysis(page, refused):
    page.fill("Models to compare", {"item": "tree", "on": True})
    with refused("the model of this analysis"):
        page.fill("Models to compare", {"item": "lda", "on": False})
    page.workspace.store.update_state(page.analysis_id, "noise", lambda old: old | {"models": ["tree", "lda"]})
    assert Noise(page.workspace, page.analysis).settings.models == ("lda", "tree")


@pytest.mark.parametrize(
    ("scores", "figures"),
    [
        ([0.5, 0.7, 0.87, 0.9], ["90%", "70%", "50%"]),  # a tenth of the lead is 4 points
        ([0.5, 0.7, 0.85, 0.9], ["90%", "85%", "25%"]),
        ([0.88, 0.9, 0.9, 0.9], ["90%", "88%"]),
    ],
)
def test_the_headline_gives_the_first_point_of_the_curve_that_is_clearly_lower(analyse, scores, figures):
    analysis = analyse(pd.DataFrame({"x": np.arange(200) / 100, "y": np.repeat(["p", "q"], 100)}), target="y")
    curve = Curve("m", "m", 0.8, 0, 0, True, 0.8, [0, 0.5, 0.75, 1], scores, scores, [0, 0, 0, 0])
    headline = noise_answer(NoiseResult("f1", "F1", 0.5, [curve], 2, "gaussian", "always", []), analysis)
    assert re.findall(r"[\d.]+%", headline) == figures


def test_any_measurement_can_be_found_and_given_an_error(tab, analyse):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(80, 15)), columns=[f"x{letter}" for letter in "abcdefghijklmno"])
    page = tab(analyse(frame.assign(y=np.where(frame["xa"] > 0, "p", "q")), target="y"), "/", "lda")
    change_settings(page.workspace, page.analysis, NoiseSettings, "noise", models=["lda"], levels=2, draws=2)
    page.open(page.analysis_id, "/noise#errors")
    last = list(measurements(page.analysis))[-1]
    assert last not in page.text("noise-errors")
    page.set("noise-find.value", last.upper())
    page.fill(f"Error of {last}", "2")
    page.set("noise-find.value", "")
    assert page.field(f"Error of {last}")["value"] == "2"
    assert Noise(page.workspace, page.analysis).error_costs.result.sizes == {last: 2}
