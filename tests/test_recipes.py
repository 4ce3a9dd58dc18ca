"""What a page offers as its recipe is run, and must print the page's headline."""

import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from surelens.cli import main
from surelens.components.pages import PAGES
from surelens.components.widgets.recipe import RecipeWriter
from surelens.core.analysis.calibration import export
from surelens.core.analysis.data.headline import data_answer
from surelens.core.analysis.data.library import open_file, open_frame, open_sample
from surelens.core.analysis.model import operations
from surelens.core.analysis.model.subgroups import set_bands
from surelens.core.analysis.reliability import policy
from surelens.core.analysis.reliability.queries import add_new_cases, exported_queries
from surelens.core.analysis.reliability.scores import Reliability
from surelens.core.analysis.rules import operations as rule_operations
from surelens.core.analysis.rules.sets import RuleSets
from surelens.core.analysis.shared import selection
from surelens.core.analysis.shared.selection import selected
from surelens.core.analysis.subsets.runs import Runs
from surelens.core.analysis.subsets.workbench import settings_key
from surelens.core.reading.options import Reading
from surelens.core.tables.choices import Choices
from surelens.core.tables.roles import Roles
from surelens.core.tables.samples import SAMPLES
from surelens.core.tables.split_rule import SplitRule

pytestmark = pytest.mark.usefixtures("in_this_process")
ODD = "-it's $(odd) `name`"


def recipes_of(workspace, analysis, portable=False):
    writer = RecipeWriter(workspace, analysis, portable=portable)
    return lambda name: next(page for page in PAGES.values() if page.title.lower() == name).recipe(writer)


def run(recipe, **names):
    exec(recipe.python, names)
    return names


@pytest.fixture
def check(workspace, capsys, tmp_path, monkeypatch):
    """Runs the recipes of some pages in the folder of the user's files, and returns the last one."""
    monkeypatch.chdir(tmp_path)

    def check_pages(analysis, *routes, portable=False, **names):
        analysis = workspace.analysis(analysis.id)
        with (tmp_path / "analysis.surelens").open("wb") as file:
            export(workspace, analysis, file)
        for route in routes or ("/model", "/reliability", "/noise", "/subsets", "/rules"):
            headline = PAGES[route].answer(workspace, analysis)
            recipe = PAGES[route].recipe(RecipeWriter(workspace, analysis, portable=portable))
            capsys.readouterr()
            run(recipe, **names)
            assert capsys.readouterr().out == f"{headline}\n"
            if recipe.command is not None:
                assert main(shlex.split(recipe.command)[1:]) == 0
                assert headline in capsys.readouterr().out
        return recipe

    return check_pages


@pytest.mark.parametrize(("target", "model", "portable"), [("sex", "lda", False), ("body_mass_g", "linear", True)])
def test_each_recipe_prints_its_pages_headline(target, model, portable, workspace, write, check, capsys):
    frame = pd.read_csv(SAMPLES["penguins"].path).iloc[::3].rename(columns={"bill_depth_mm": ODD}).fillna({ODD: -9})
    path = write("Title\n" + frame.to_csv(index=False, sep=";"), "-my birds.csv")
    choices = Choices(target, kinds={"year": "categorical"}, ignore=["island"], missing=["-9"], model=model, seed=5)
    analysis = open_file(workspace, path, path.name, Reading(header_row=2), choices)
    kept = {
        "noise": {"models": [model], "features": [ODD], "when": "in-use", "max_rows": None, "errors": [[ODD, 0.5]]},
        settings_key(analysis): {"criteria": [{"relative": True, "value": 0.05}], "step": 0.1},
        "rules": {"max_impurity": 0.1, "min_size": 3, "bands": 4},
    }
    for key, settings in kept.items():
        workspace.store.set_state(analysis.id, key, settings)
    policy.set_budget(workspace, analysis, "30")
    new = write(frame[::2].assign(year=[1999, *frame["year"][::2][1:]]).to_csv(index=False), "-new.csv")
    add_new_cases(workspace, analysis, new, new.name)
    for route in ("/model", "/reliability", "/noise", "/subsets", "/rules"):
        recipe = check(analysis, route, portable=portable)
        assert "my birds.csv" in recipe.command
        assert len(recipe.python.splitlines()) <= 14
    listed = exported_queries(Reliability(workspace, analysis))
    np.testing.assert_array_equal(pd.read_csv("verdicts.csv")["risk"], listed["risk"])

    recipes = recipes_of(workspace, analysis, portable)
    pd.testing.assert_frame_equal(run(recipes("data"))["analysis"].table.frame, analysis.table.frame)
    assert capsys.readouterr().out == f"{data_answer(analysis)}\n"
    brush = [{"op": "add", "brushes": {"c3": {"ranges": [[15, 18]], "missing": False}}}]
    selection.keep(workspace, analysis, brush)
    rows = selected(workspace, analysis, brush).nonzero()[0].tolist()
    assert run(recipes("explore"))["selected"].index.tolist() == rows


def test_a_dataframe_and_an_own_model_have_no_command(workspace, iris, adopt, check):
    frame = iris.frame.iloc[::2]
    model = DecisionTreeClassifier(max_depth=2)
    analysis = adopt(open_frame(workspace, frame, Choices()), model, frame)
    assert check(analysis, df=frame, model=model).command is None


def test_what_was_done_by_hand_goes_by_way_of_the_saved_analysis(workspace, check):
    analysis = workspace.store.change(open_sample(workspace, "iris").id, model="lda")
    assert str(SAMPLES["iris"].path) in check(analysis, "/rules").python
    rule_operations.delete(workspace, analysis, RuleSets(workspace, analysis).version.ids[:1])
    assert check(analysis, "/rules").command == "surelens rules analysis.surelens"
    workspace.store.set_state(analysis.id, "training", "subset")
    for route in ("/reliability", "/noise"):
        assert "Analysis.load" in check(analysis, route).python


@pytest.mark.parametrize(
    ("rule", "kept"),
    [
        (SplitRule(), {"unit": "groups"}),
        (SplitRule(), {"preset": "paper"}),
        (SplitRule("random"), {}),
        (SplitRule("blocks"), {}),
        (SplitRule(time="date", group="patient_id"), {}),
        (SplitRule(split_by="site", unseen=("A", "C")), {}),
        ("test", {}),
    ],
    ids=str,
)
def test_the_recipes_keep_the_split(rule, kept, workspace, write, check):
    frame = pd.read_csv(SAMPLES["visits"].path)
    frame["site"] = frame["patient_id"].str[-1].map(dict(zip("0123456789", "ABCDDDDDDD", strict=True)))
    path = write(frame[::2].to_csv(index=False))
    test = None
    if rule == "test":
        rule = SplitRule()
        test = write(frame[1::8].to_csv(index=False), "later.csv")
    analysis = open_file(workspace, path, path.name, Reading(), Choices(model="lda", split=rule), test=test)
    workspace.store.set_state(analysis.id, "noise", {"models": ["lda"], "levels": 2})
    workspace.store.set_state(analysis.id, settings_key(analysis), {"step": 0.2, **kept})
    assert path.name in check(analysis).command


@pytest.mark.parametrize("how", ["plain", "typed", "costs", "column"])
def test_a_threshold_holds_in_every_recipe(how, workspace, write, check):
    frame = pd.read_csv(SAMPLES["visits"].path)[::2]
    frame = frame.assign(risk=frame["glucose"].rank(pct=True).round(3), w=frame["age"] % 3 + 1)
    path = write(frame.to_csv(index=False))
    choices = Choices("relapse", model=None if how == "column" else "logistic", roles=Roles(("risk",), "w"), seed=2)
    analysis = open_file(workspace, path, path.name, Reading(), choices)
    if how != "plain":
        operations.set_positive(workspace, analysis, "yes" if how == "column" else "no")
        choose = operations.cutoff_for_costs if how == "costs" else operations.set_cutoff
        choose(workspace, workspace.analysis(analysis.id), "0.4")
        set_bands(workspace, analysis, "age", "50, 65")
    workspace.store.set_state(analysis.id, "noise", {"levels": 2})
    recipe = check(analysis, "/reliability", "/noise", "/model")
    assert ("Analysis.load" in recipe.python) == (how == "costs")


@pytest.mark.parametrize("portable", [False, True])
@pytest.mark.parametrize(("splits", "count"), [(None, 20), (30, 30)])
def test_the_recipe_repeats_the_runs_whether_or_not_they_settled_early(
    splits, count, portable, workspace, write, monkeypatch, check
):
    monkeypatch.setattr("surelens.core.analysis.subsets.runs.USUAL_SPLITS", 50)
    frame = pd.DataFrame({"a": np.random.default_rng(0).normal(size=3_000).round(3)})
    path = write(frame.assign(high=frame["a"] > 0).to_csv(index=False), "large.csv")
    analysis = open_file(workspace, path, path.name, Reading(), Choices("high", model="tree"))
    workspace.store.set_state(analysis.id, settings_key(analysis), {"splits": splits})
    recipe = check(analysis, "/subsets", portable=portable)
    assert len(run(recipe)["result"].runs) == len(Runs(workspace, analysis).result.runs) == count
