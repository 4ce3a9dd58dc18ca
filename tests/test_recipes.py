"""What a page offers as its recipe is run, and must give the page's result."""

import json
import shlex
from dataclasses import asdict

import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from surelens.cli import main
from surelens.components.recipes import Recipes
from surelens.components.wording.rules import rules_answer
from surelens.core.data.reading import Reading
from surelens.core.data.samples import SAMPLES
from surelens.core.reliability.vicinity import Search
from surelens.core.workspace.analysis import Choices
from surelens.core.workspace.findings import QUESTIONS, await_findings
from surelens.core.workspace.noise import keep_noise_settings, noise_settings
from surelens.core.workspace.reliability import RUSettings
from surelens.core.workspace.rules import RuleDesk, RuleSettings
from surelens.core.workspace.workbench import Setup, Workbench

pytestmark = pytest.mark.usefixtures("in_this_process")
ODD = "-it's $(odd) `name`"


def run(recipe, **names):
    exec(recipe.python, names)
    return names


def printed(recipe, capsys):
    capsys.readouterr()
    words = shlex.split(recipe.command)[1:]
    assert main([*words, "--json", *["--jobs", "1"] * (words[0] != "inspect")]) == 0
    return json.loads(capsys.readouterr().out)


def sizes(runs):
    return [(run["size"], run["score"], run["held_out_score"]) for run in runs]


@pytest.mark.parametrize(("target", "model", "portable"), [("sex", "lda", False), ("body_mass_g", "linear", True)])
def test_each_recipe_gives_its_pages_result(target, model, portable, workspace, write, monkeypatch, capsys):
    frame = pd.read_csv(SAMPLES["penguins"].path).iloc[::3].rename(columns={"bill_depth_mm": ODD}).fillna({ODD: -9})
    path = write("Title\n" + frame.to_csv(index=False, sep=";"), "-my birds.csv")
    monkeypatch.chdir(path.parent)
    choices = Choices(target, kinds={"year": "categorical"}, ignore=["island"], missing=["-9"], model=model, seed=5)
    analysis, store = workspace.open_file(path, path.name, Reading(header_row=2), choices), workspace.store
    store.set_state(analysis.id, "reliability", asdict(RUSettings(Search(4, "manhattan", "lof"))))
    noisy = {"models": [model], "features": [ODD], "when": "in-use", "max_rows": 60}
    keep_noise_settings(store, analysis, noise_settings(store, analysis) | noisy)
    Workbench(workspace, analysis).set_up(Setup(within=[0.05], step=0.1))
    RuleDesk(workspace, analysis).set_up(RuleSettings(0.1, 3, bands=4))
    brush = [{"op": "add", "brushes": {"c3": {"ranges": [[15, 18]], "missing": False}}}]
    workspace.keep_selection(analysis, brush)
    findings, recipes = await_findings(workspace, analysis, QUESTIONS), Recipes(workspace, analysis, portable=portable)

    pd.testing.assert_frame_equal(run(recipes.data())["table"].frame, analysis.table.frame)
    assert printed(recipes.data(), capsys)["columns"] == analysis.table.to_dict()["columns"]
    assert (
        run(recipes.explore())["selected"].index.tolist() == workspace.selected(analysis, brush).nonzero()[0].tolist()
    )
    scores = findings.reliability.scores.iloc[analysis.split.unseen]
    pd.testing.assert_frame_equal(run(recipes.reliability())["scores"], scores, check_index_type=False)
    curves = findings.noise.to_dict()["curves"]
    assert run(recipes.noise())["result"].to_dict()["curves"] == printed(recipes.noise(), capsys)["curves"] == curves
    runs = sizes(findings.sureness.to_dict()["runs"])
    assert (
        sizes(run(recipes.subsets())["result"].to_dict()["runs"])
        == sizes(printed(recipes.subsets(), capsys)["runs"])
        == runs
    )
    found, shown = run(recipes.rules())["rules"].blocks_, findings.desk.rules.blocks
    # The words may differ: the page says "or missing" also for gaps outside the pool, which the script never sees.
    for part in ("bounds", "levels", "size"):
        assert [getattr(one, part) for one in found] == [getattr(one, part) for one in shown]


def test_a_dataframe_and_an_own_model_have_no_command_and_handwork_goes_by_way_of_the_report(workspace, iris):
    frame, model = iris.frame.iloc[::2], DecisionTreeClassifier(max_depth=2)
    analysis = workspace.adopt_model(workspace.open_frame(frame, Choices()), model, frame)
    findings, recipe = await_findings(workspace, analysis, ["subsets"]), Recipes(workspace, analysis).subsets()
    assert recipe.command is None
    assert run(recipe, df=frame, model=model)["result"].mean_size == findings.sureness.mean_size

    sample = workspace.open_sample("iris")
    assert str(SAMPLES["iris"].path) in Recipes(workspace, sample).reliability().python
    workspace.store.set_state(sample.id, "training", "subset")
    for question in ("reliability", "noise", "rules"):
        assert getattr(Recipes(workspace, sample), question)().command.startswith("surelens report")


def test_rules_from_a_sample_of_the_pool_come_again_from_the_report_command(workspace, monkeypatch, tmp_path, capsys):
    for module in ("components.recipes", "core.workspace.tasks.rules"):
        monkeypatch.setattr(f"surelens.{module}.MAX_RULE_ROWS", 50)
    monkeypatch.chdir(tmp_path)
    analysis = workspace.store.change(workspace.open_sample("penguins").id, seed=4)
    rules = await_findings(workspace, analysis, ["rules"]).desk.rules
    assert main(shlex.split(Recipes(workspace, analysis).rules().command)[1:]) == 0
    assert rules_answer(rules, analysis.table) in capsys.readouterr().out
