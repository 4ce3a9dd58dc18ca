import re

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

from surelens.core.analysis.data.library import open_frame
from surelens.core.analysis.explore import read_layer
from surelens.core.analysis.model.judging import Judging
from surelens.core.analysis.model.text import calibration_answer
from surelens.core.analysis.noise.curves import Noise
from surelens.core.analysis.shared.selection import selected
from surelens.core.analysis.subsets.workbench import Workbench
from surelens.core.tables.choices import Choices
from surelens.core.tables.roles import Roles


def loans(seed=0, rows=1200):
    """Among the young of one region the rule is reversed, which no straight line can learn."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"id": [f"L{seed}x{n}" for n in range(rows)], "debt": rng.normal(size=rows).round(2)})
    frame = frame.assign(age=rng.integers(18, 80, rows), region=rng.choice(["east", "west", "north"], rows))
    odd = (frame["age"] < 40) & (frame["region"] == "east")
    return frame.assign(default=np.where((frame["debt"] + rng.normal(size=rows) / 4 > 0.3) ^ odd, "yes", "no"))


def pipeline():
    columns = make_column_transformer((StandardScaler(), ["debt", "age"]), (OneHotEncoder(), ["region"]))
    return make_pipeline(columns, LogisticRegression(class_weight={"no": 1, "yes": 2}))


def chosen(page):
    return np.flatnonzero(selected(page.workspace, page.analysis, page["selection"]["data"]))


def leading_score(page):
    """The headline's first score, as a number."""
    value, percent = re.search(r"(?:AUC|accuracy|error) of ([\d.]+)(%?)", page.headline).groups()
    return float(value) / (100 if percent else 1)


@pytest.fixture
def own(adopt, workspace):
    """Fitted on rows that the app never sees, so that no refit can match it."""
    train = loans()
    test = loans(1, 500)
    other = loans(2, 60)
    model = pipeline().fit(other.drop(columns="default"), other["default"])
    analysis = open_frame(workspace, train, Choices("default"), test)
    return adopt(analysis, {"old": model, "new": pipeline()}, train, test), model, test


def test_a_fitted_model_answers_as_it_is_on_every_page_or_says_that_it_is_a_copy(tab, workspace, own):
    analysis, model, test = own
    page = tab(analysis, "/model")
    predicted = model.predict(test)
    assert page.headline.startswith("Your model “old” (as fitted)")
    assert leading_score(page) == pytest.approx(
        roc_auc_score(test["default"], model.predict_proba(test)[:, 1]), abs=0.005
    )
    assert page.press("Export predictions")["old prediction"].tolist() == predicted.tolist()
    reliability = tab(analysis, "/reliability")
    assert reliability.press("Export verdicts")["prediction"].tolist() == predicted.tolist()
    assert "(as fitted)" in reliability.text("warning-mark")
    assert np.nansum(read_layer(workspace, analysis, "judged").columns[0]) == np.sum(predicted != test["default"])
    assert "(refitted)" in tab(analysis, "/subsets").text("warning-mark")
    noise = tab(analysis, "/noise")
    assert "(refitted)" in noise.headline
    noise.fill(Noise(workspace, analysis).kept.described()["when"].about.label, "in-use")
    assert "(as fitted)" in noise.headline
    workspace.store.change(analysis.id, ignore=["age"])  # it still gets what it was fitted on
    assert tab(analysis, "/model").headline == page.headline


def test_a_cutoff_holds_everywhere_and_one_that_is_chosen_is_judged_on_other_rows(tab, workspace, own, refused):
    analysis, model, test = own
    page = tab(analysis, "/model")
    scores = model.predict_proba(test)[:, 1]
    before = Workbench(workspace, analysis).training_set_fit.result.predicted.sum()
    page.set("model-tab.value", "cutoff")
    page.fill("Your own threshold", "0,3")
    called = scores >= 0.3
    actual = test["default"] == "yes"
    missed = 2 * np.sum(actual & ~called)
    false = 2 * np.sum(called & ~actual)
    counts = re.search(r"(\d+) of (\d+) positives missed, and (\d+) false", page.text("model-cutoff")).groups()
    assert list(map(int, counts)) == [missed, 2 * actual.sum(), false]
    assert "threshold 0.3)" in page.headline and "500 test rows" in page.headline
    exported = tab(page.analysis, "/reliability").press("Export verdicts")
    assert (exported["prediction"] == "yes").tolist() == (scores >= 0.3).tolist()
    assert Workbench(workspace, page.analysis).training_set_fit.result.predicted.sum() > before
    assert "threshold 0.3" in Noise(workspace, page.analysis).curves.result.curves[0].title

    page.fill("Or a target sensitivity, %", "90")
    stop = page.analysis.split.stop - 1200
    cutoff = Judging(workspace, page.analysis).alone().models[0].cutoff
    assert 0.9 <= np.mean(scores[stop][test["default"][stop] == "yes"] >= cutoff) < 0.92
    assert "250 test rows" in page.headline
    with refused("in percent"):
        page.fill("Or a target sensitivity, %", "0.9")
    page.fill("Drag the threshold", "0.62")
    assert page.field("Your own threshold")["value"] == "0.62"
    page.press("Use the model's own threshold")
    assert "(as fitted)" in page.headline


def test_cells_segments_levels_and_disagreements_select_their_rows(tab, own):
    analysis, model, test = own
    page = tab(analysis, "/model")
    wrong = model.predict(test) != test["default"]
    missed = np.flatnonzero(wrong & (test["default"] == "yes"))
    page.press(str(len(missed)), within="model-errors")
    assert chosen(page).tolist() == (missed + 1200).tolist()

    page.set("model-tab.value", "subgroups")
    condition = re.search(r"Where (.*?) \(", page.text("model-segments"))[1]
    [result] = Judging(page.workspace, page.analysis).with_segments().models
    assert condition == result.segments[0].condition
    page.press(condition)
    assert "brushes" in page["model-parcoords"]["data-config"]
    assert chosen(page).tolist() == np.flatnonzero(result.segments[0].holds(page.analysis.cases)).tolist()

    page.press("west")
    assert chosen(page).tolist() == (np.flatnonzero(test["region"] == "west") + 1200).tolist()

    page.set("model-tab.value", "compare")
    apart = np.flatnonzero(pipeline().fit(loans(), loans()["default"]).predict(test) != model.predict(test))
    page.press(f"{len(apart)} rows")
    assert chosen(page).tolist() == (apart + 1200).tolist()
    page.press("Also compare by noise tolerance and Model Sureness")
    assert re.search(r"Area under the DDR curve0\.\d\d.*Sureness.*are enough", page.text("model-compared"))
    sections = tab(page.analysis, "/report")
    report = sections.text("report-model-body") + sections.text("report-subgroups-body")
    for words in (condition, "Subgroups by region", "Your model “new”", "Area under the DDR curve"):
        assert words in report


def test_a_column_of_predictions_is_judged_and_every_page_says_what_it_cannot_do(tab, analyse, refused):
    frame = loans().assign(vendor=lambda frame: (1 / (1 + np.exp(-2 * frame["debt"]))).round(3))
    data = tab(analyse(frame, target="default"), "/")
    with refused("neither classes nor probabilities"):
        data.fill("Column of predictions", {"item": "age", "on": True})
    data.fill("Column of predictions", {"item": "vendor", "on": True})
    analysis = data.analysis
    assert "vendor" not in analysis.table.features
    page = tab(analysis, "/model")
    assert re.match("The column “vendor” .* on 1,200 rows", page.headline)
    assert leading_score(page) == pytest.approx(roc_auc_score(frame["default"], frame["vendor"]), abs=0.005)
    reliability = tab(analysis, "/reliability")
    reliability.set("ru-mode.value", "slice")
    with refused("lacks 1 column of the table: 'vendor'"):
        reliability.upload(frame[:5].drop(columns="vendor"))
    tab(analysis, "/case").fill("age", "33")
    reliability.set("changed-case.data", {"serial": 1})
    assert "cannot predict for any other row. It goes to manual review." in reliability.text("ru-verdict")
    reliability.upload(frame[:5])
    reliability.set("ru-tab.value", "many")
    assert not reliability.problems
    assert (reliability.press("Export verdicts")["prediction"] == "yes").tolist() == (
        frame["vendor"][:5] >= 0.5
    ).tolist()
    assert "holds only predictions" in tab(analysis, "/noise").headline
    assert "holds only predictions" in tab(analysis, "/subsets#hand").text("subset-words")
    assert "holds only predictions" in tab(analysis, "/report").text("report-subsets-body")
    data.press("vendor ×")
    assert data.analysis.model_key == "logistic"


def test_a_column_of_numbers_with_gaps(tab, analyse):
    frame = loans().assign(guess=lambda frame: (frame["debt"] + 0.5).mask(frame.index < 600))
    analysis = analyse(frame, target="debt", roles=Roles(("guess",)))
    page = tab(analysis, "/model")
    assert leading_score(page) == 0.5 and "600 rows" in page.headline
    reliability = tab(analysis, "/reliability")
    assert "Left out 600 rows with no prediction." in reliability.text("ru-notes")
    for shown in reliability.tabs:
        reliability.show(shown)
        assert not reliability.problems


def test_a_column_for_each_class_is_chosen_on_the_data_page(tab, analyse, refused):
    frame = loans()
    chance = (frame["age"] / 100).mask(frame.index < 30)
    frame = frame.assign(p_yes=chance, p_no=1 - chance, first=1 - chance, second=chance, half=0.5)
    auc = roc_auc_score(frame["default"][30:], chance[30:])
    data = tab(analyse(frame, target="default", positive="yes"), "/")
    data.fill("Probability of no", "p_no")
    assert not {"p_no", "p_yes"} & set(data.analysis.table.features)
    page = tab(data.analysis, "/model")
    assert page.headline.startswith("The model in “p_no” and “p_yes”")
    assert leading_score(page) == pytest.approx(auc, abs=0.005)
    reliability = tab(data.analysis, "/reliability")
    assert "“p_no” for" in reliability.text("ru-notes")
    for mode in ("slice", "projection"):
        reliability.set("ru-mode.value", mode)
        for layer in reliability["ru-layer-0"]["options"]:
            reliability.set("ru-layer-0.value", layer["value"])
            assert not reliability.problems
    reliability.upload(frame[25:35])
    for shown in reliability.tabs:
        reliability.show(shown)
        assert not reliability.problems

    data.press("Probabilities ×")
    assert data.analysis.model_key == "logistic"
    data.fill("Probability of no", "first")
    assert "still needs its column" in data.text("data-roles")
    with refused("do not sum to 1"):
        data.fill("Probability of yes", "half")
    data.fill("Probability of yes", "second")
    assert leading_score(tab(data.analysis, "/model")) == pytest.approx(auc, abs=0.005)


def test_raw_columns_and_weights_are_one_click(adopt, tab, workspace):
    frame = loans().assign(
        debt=lambda frame: frame["age"] / 10 + frame["debt"] / 9, survey_weight=lambda frame: frame["age"] % 5 + 1.5
    )
    analysis = open_frame(workspace, frame, Choices("debt", ignore=["region", "default"]))
    page = tab(adopt(analysis, Lasso(), frame), "/model")
    assert "ask for raw columns" in page.text("model-notes") and leading_score(page) > 1
    page.fill("Raw columns", True)
    assert leading_score(page) < 1
    tab(page.analysis, "/").press("Use it as the weight")
    assert "The scores are weighted" in tab(page.analysis, "/model").text("model-notes")
    assert page.analysis.table.features == ["age"]


def test_a_models_error_is_one_line_and_one_that_cannot_answer_is_refused_at_once(adopt, tab, workspace):
    def fail(X):
        raise ValueError("no good\n" + "x" * 3000)

    analysis = open_frame(workspace, loans(), Choices("default"))
    job = Judging(workspace, adopt(analysis, make_pipeline(FunctionTransformer(fail), LogisticRegression()))).job
    assert job.words.endswith("960 cases: no good") and job.details.endswith("xxx")
    other = LogisticRegression().fit(pd.DataFrame({"age": [1, 2], "height": [1, 2]}), ["no", "yes"])
    with pytest.raises(ValueError, match="lacks: 'height'"):
        adopt(analysis, FrozenEstimator(other))


def test_a_cutoff_outlasts_the_features_that_it_was_chosen_on_and_says_so(tab, workspace):
    page = tab(open_frame(workspace, loans(), Choices("default")), "/model")
    page.set("model-tab.value", "cutoff")
    page.fill("Or a target sensitivity, %", "90")
    key = page.analysis.model_key
    chosen_cutoff = page.analysis.cutoff(key)
    assert chosen_cutoff.options == {"sensitivity": 0.9}
    workspace.store.change(page.analysis.id, ignore=("debt",))
    page = tab(page.analysis, "/model")
    page.set("model-tab.value", "cutoff")
    assert page.analysis.cutoff(key) == chosen_cutoff
    assert page.analysis.cutoff_is_outdated(key)
    page.press("Choose it again")
    assert page.analysis.cutoff(key).value != chosen_cutoff.value
    assert "Choose it again" not in page.text("model-cutoff")


@pytest.mark.parametrize(("factor", "words"), [(1, "are well calibrated"), (2, "are too high")])
def test_a_small_risk_that_is_doubled_is_not_called_calibrated(tab, workspace, factor, words):
    rng = np.random.default_rng(0)
    risk = rng.beta(1, 90, 20_000)
    frame = pd.DataFrame({"x": rng.normal(size=len(risk)), "risk": factor * risk, "ill": rng.random(len(risk)) < risk})
    analysis = open_frame(workspace, frame, Choices("ill", roles=Roles(("risk",))))
    tab(analysis, "/model")
    assert words in calibration_answer(Judging(workspace, analysis).alone().models[0])


def test_the_slider_starts_at_a_threshold_inside_the_model(adopt, tab, workspace):
    frame = loans()
    model = FixedThresholdClassifier(pipeline(), threshold=0.2).fit(frame.drop(columns="default"), frame["default"])
    analysis = adopt(open_frame(workspace, frame, Choices("default")), FrozenEstimator(model), frame)
    page = tab(analysis, "/model")
    page.set("model-tab.value", "cutoff")
    assert "about 0.2." in page.text("model-cutoff")


@pytest.mark.parametrize(("detected", "words"), [(10, "is only 10%"), (90, "is 90%")])
def test_a_model_that_gives_only_classes_leads_with_its_rates_and_has_no_empty_card(tab, analyse, detected, words):
    rows = np.arange(1000)
    frame = pd.DataFrame({"x": np.sin(rows), "ill": rows < 100, "called": rows < detected})
    page = tab(analyse(frame, target="ill", roles=Roles(("called",))), "/model")
    assert leading_score(page) == pytest.approx(0.5 + detected / 200)
    assert f"{words}, and its specificity is 100" in page.headline
    assert "NPV" in page.text("model-scores")
    assert not re.search("ROC curve|Calibration|Brier", page.text("model-scores"))
    page.set("model-tab.value", "cutoff")
    assert f"The model{detected}{detected}{100 - detected}0Act on all1,0001000900" in page.text("model-cutoff")
    assert page.text("model-tradeoffs") == ""


@pytest.mark.parametrize(("model", "has_probabilities"), [("logistic", True), (LinearSVC(), False)])
def test_the_charts_are_those_that_the_model_can_fill(adopt, tab, workspace, model, has_probabilities):
    frame = loans()
    analysis = open_frame(workspace, frame, Choices("default", model="logistic"))
    page = tab(analysis if has_probabilities else adopt(analysis, model, frame), "/model")
    scores = page.text("model-scores")
    assert "ROC curve" in scores and "by outcome" in scores
    assert ("Calibration" in scores) == ("its probabilities" in page.headline) == has_probabilities
    page.set("model-tab.value", "cutoff")
    assert "Missed positives" in page.text("model-tradeoffs")
    assert ("clearly more useful" in page.text("model-tradeoffs")) == has_probabilities
