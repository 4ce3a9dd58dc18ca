"""A page, a command and Python give the same answer to the same question, with no options."""

import io
import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from surelens.cli import main
from surelens.components.pages import PAGES
from surelens.core import Analysis, calibrate_risk, ddr_curve, evaluate, measure_sureness, read_table, review_labels
from surelens.core.analysis.case.locks import lock
from surelens.core.analysis.case.view import Explaining
from surelens.core.analysis.data.headline import data_answer
from surelens.core.analysis.data.library import open_file
from surelens.core.analysis.features.view import Features
from surelens.core.analysis.labels.view import LabelAudit
from surelens.core.analysis.model.benefit_text import benefit_answer
from surelens.core.analysis.model.judging import Judging
from surelens.core.analysis.model.over_time import Periods
from surelens.core.analysis.model.subgroups import Subgroups, set_bands
from surelens.core.analysis.noise.curves import Noise, set_error
from surelens.core.analysis.noise.preview import measurements
from surelens.core.analysis.reliability.cases import set_case_value
from surelens.core.analysis.reliability.scope_text import scope_answer
from surelens.core.analysis.reliability.scores import Reliability
from surelens.core.analysis.rules.sets import RuleSets
from surelens.core.analysis.shared.case import choose_row
from surelens.core.analysis.subsets.growth_jobs import growth_job
from surelens.core.analysis.subsets.runs import Runs
from surelens.core.analysis.subsets.worth_text import worth_answer
from surelens.core.hyperblocks.export import as_dicts
from surelens.core.reading.options import Reading
from surelens.core.tables.choices import Choices
from surelens.core.tables.samples import SAMPLES

pytestmark = pytest.mark.usefixtures("in_this_process")
TABLES = {"plain": ("penguins", "sex", 2), "grouped": ("visits", "relapse", 2), "numeric": ("diamonds", "price", 15)}


def as_json(value):
    return json.loads(json.dumps(value))


class Doors:
    """One file, opened at every door."""

    def __init__(self, path, target, workspace, capsys):
        self.path = path
        self.target = target
        self.workspace = workspace
        self.capsys = capsys
        self.page = open_file(workspace, path, path.name, Reading(), Choices(target))
        self.analysis = Analysis(path, target)
        self.table = read_table(path, target)
        self.saved = path.with_suffix(".surelens")
        self.analysis.save(self.saved)

    def headline(self, route):
        return PAGES[route].answer(self.workspace, self.page)

    def printed(self, command, *words):
        """The same for the file and for the saved analysis."""
        outputs = []
        for data in ([self.path, "--target", self.target], [self.saved]):
            self.capsys.readouterr()
            assert main([command, str(data[0]), *map(str, words), *data[1:]]) == 0
            outputs.append(self.capsys.readouterr().out.replace(self.saved.name, self.path.name))
        assert outputs[0] == outputs[1]
        return outputs[0]

    def agreed(self, command, result, function):
        """The JSON that the command, the analysis and the function all give."""
        expected = as_json(result.to_dict())
        assert json.loads(self.printed(command, "--json")) == expected
        assert as_json(function(self.table).to_dict()) == expected
        # From X and y there is no file, so the notes on reading it differ.
        assert as_json(function(self.table.X, self.table.y).to_dict()) | {"notes": []} == expected | {"notes": []}
        return expected


@pytest.fixture(params=TABLES)
def doors(request, workspace, write, capsys):
    sample, target, step = TABLES[request.param]
    path = write(pd.read_csv(SAMPLES[sample].path)[::step].to_csv(index=False))
    return Doors(path, target, workspace, capsys)


def test_every_question_has_one_answer(doors, tmp_path):
    analysis = doors.analysis
    workspace = doors.workspace
    page = doors.page

    assert analysis.headline == data_answer(page)
    assert json.loads(doors.printed("inspect", "--json"))["columns"] == doors.table.to_dict()["columns"]
    assert analysis.split.pool.tolist() == page.split.pool.tolist() == doors.table.split().pool.tolist()

    scores = analysis.evaluate()
    assert scores.headline == doors.headline("/model")
    assert benefit_answer(scores.models[0]) in doors.printed("evaluate")
    found = doors.agreed("evaluate", scores, lambda *data: evaluate(None, *data))
    assert found["models"] == as_json(Judging(workspace, page).with_segments().to_dict()["models"])

    relied_on = analysis.features()
    assert json.loads(doors.printed("features", "--json")) == as_json(relied_on.to_dict())
    means = Features(workspace, page).contributions().result.columns
    assert relied_on.contributions["mean"].to_dict() == {one.column: one.size for one in means}

    curves = analysis.noise()
    assert curves.headline == doors.headline("/noise")
    found = doors.agreed("noise", curves, lambda *data: ddr_curve(None, *data))
    assert found["curves"] == Noise(workspace, page).curves.result.to_dict()["curves"]

    runs = analysis.sureness()
    assert runs.headline == doors.headline("/subsets")
    doors.agreed("sureness", runs, lambda *data: measure_sureness(None, *data))
    assert [run.curve for run in runs.runs] == [
        list(map(tuple, run.curve)) for run in Runs(workspace, page).result.runs
    ]

    review = analysis.labels()
    doors.agreed("labels", review, review_labels)
    assert review.queues.suspects == LabelAudit(workspace, page).suspects[:20]
    assert review.queues.to_label == LabelAudit(workspace, page).wanted[:20]

    rules = analysis.rule_set()
    assert rules.headline == doors.headline("/rules")
    assert json.loads(doors.printed("rules", "--json")) == as_json(rules.to_dict())
    assert rules.to_dict()["blocks"] == as_dicts(RuleSets(workspace, page).rules.blocks)

    support = analysis.ru_scores().scores
    np.testing.assert_array_equal(support, Reliability(workspace, page).scores)
    np.testing.assert_allclose(pd.read_csv(io.StringIO(doors.printed("reliability")))[support.columns], support)

    referral = analysis.reliability()
    assert referral.headline == doors.headline("/reliability")
    assert referral.headline == calibrate_risk(None, doors.table.X, doors.table.y).headline
    verdicts = analysis.score(doors.path)
    np.testing.assert_array_equal(verdicts["risk"], Reliability(workspace, page).referral.score(doors.path)["risk"])
    np.testing.assert_allclose(pd.read_csv(io.StringIO(doors.printed("score", doors.path)))["risk"], verdicts["risk"])
    reasons = pd.read_csv(io.StringIO(doors.printed("score", doors.path, "--reasons", 1)))["reason_1"]
    assert reasons.fillna("").tolist() == analysis.score(doors.path, reasons=1)["reason_1"].tolist()
    checked = json.loads(doors.printed("check", doors.path, "--json"))
    assert checked | {"notes": []} == as_json(analysis.check(doors.path).to_dict()) | {"notes": []}

    scope = analysis.scope()
    assert scope.headline == scope_answer(Reliability(workspace, page).scope_of_use)
    assert json.loads(doors.printed("scope", "--json")) == as_json(scope.to_dict())
    wide = 1e6 if page.table.task == "regression" else 0.45
    blocks = pd.read_csv(io.StringIO(doors.printed("score", doors.path, "--scope", "--max-error", wide)))["block"]
    assert blocks.tolist() == analysis.scope(max_error=wide).decisions().tolist()

    sections = analysis.report(tmp_path / "report.html", intended_use="Triage")
    assert scope.headline in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Mean contribution of each column" in (tmp_path / "report.html").read_text(encoding="utf-8")
    printed = doors.printed("report", "--out", tmp_path / "again.html", "--intended-use", "Triage")
    files = [(tmp_path / name).read_text(encoding="utf-8") for name in ("report.html", "again.html")]
    signed, signed_again = (file.partition('<dl class="purpose">')[2].partition("</header>")[0] for file in files)
    assert "Triage" in signed
    assert signed == signed_again
    for name, result in {"model": scores, "noise": curves, "subsets": runs, "rules": rules}.items():
        assert result.headline in sections[name]
        assert result.headline in printed


def test_the_worth_of_better_measurements_is_the_same_at_every_door(workspace, write, capsys, tmp_path):
    path = write(pd.read_csv(SAMPLES["penguins"].path)[::2].to_csv(index=False))
    doors = Doors(path, "sex", workspace, capsys)
    usual = doors.analysis.labels(growth=True).growth
    assert usual == growth_job(workspace, doors.page).result
    answer = worth_answer(usual, doors.page.display, is_number=False)
    assert main(["labels", str(path), "--target", "sex", "--growth"]) == 0
    assert answer in capsys.readouterr().out
    doors.analysis.report(tmp_path / "report.html", skipped=["model", "reliability", "noise", "rules"])
    assert answer in (tmp_path / "report.html").read_text(encoding="utf-8")

    set_error(workspace, doors.page, "body_mass_g", "300")
    review = review_labels(doors.table, errors={"body_mass_g": 300})
    assert review.growth == growth_job(workspace, doors.page).result
    assert (review.growth.added, review.growth.errors) == ({"body_mass_g": 300}, usual.errors)
    assert main(["labels", str(path), "--target", "sex", "--error", "body_mass_g=300", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == as_json(review.to_dict())


def test_a_goal_that_is_out_of_reach_gives_way_at_every_door(workspace, write, capsys):
    path = write(pd.read_csv(SAMPLES["visits"].path)[::2].to_csv(index=False))
    doors = Doors(path, "relapse", workspace, capsys)
    result = doors.analysis.sureness()
    assert result.convergence_rate == 1
    assert any("misses the default goal of 95%" in note for note in result.notes)
    assert json.loads(doors.printed("sureness", "--json"))["mean_size"] == result.mean_size
    assert doors.headline("/subsets") == result.headline
    assert doors.analysis.sureness(threshold=0.95).convergence_rate == 0


def test_a_case_has_one_explanation_at_every_door(doors, write):
    features = doors.table.features
    measured = next(iter(measurements(doors.page)))
    set_error(doors.workspace, doors.page, measured, "2")
    lock(doors.workspace, doors.page, features[0], True)
    choose_row(doors.workspace, doors.page, 7)
    options = {"lock": features[:1], "errors": {measured: 2}}
    flags = ["--json", "--lock", features[0], "--error", f"{measured}=2"]

    def agree(explanation, *words):
        [case] = as_json(explanation.to_dict())["cases"]
        assert json.loads(doors.printed("explain", *words, *flags))["cases"] == [case]
        assert list(case) == ["prediction", "probability", "risk", "base", "contributions", "changes", "flips"]
        on_the_page = Explaining(doors.workspace, doors.page).chosen()
        assert (case["probability"], case["risk"]) == (on_the_page.verdict.probability, on_the_page.verdict.risk)
        assert list(case["contributions"].values()) == on_the_page.contributions.values[0].tolist()
        assert case["changes"] == [change.columns for change in on_the_page.changes.found]
        assert case["flips"] == {
            "retraining": on_the_page.retraining.share,
            "measurement": on_the_page.measurement.share,
        }
        return case

    of_the_row = doors.analysis.explain(7, **options)
    assert of_the_row.headline == doors.headline("/case")
    agree(of_the_row, "--row", 7)

    new = pd.read_csv(doors.path).iloc[[7]].assign(**{measured: doors.table.frame[measured][8]})
    set_case_value(doors.workspace, doors.page, measured, 7, str(new[measured].iloc[0]))
    typed = agree(doors.analysis.explain(new, **options), "--cases", write(new.to_csv(index=False), "new.csv"))
    assert [typed["prediction"], typed["risk"]] == doors.analysis.score(new)[["prediction", "risk"]].iloc[0].tolist()


def test_subgroups_and_periods_have_one_answer(doors):
    column = next(name for name in doors.table.features if doors.table.kinds[name] == "numeric")
    limit = round(float(doors.table.frame[column].median()), 1)
    set_bands(doors.workspace, doors.page, column, str(limit))
    judging = Judging(doors.workspace, doors.page)
    subgroups = Subgroups(judging)
    asked = {"by": list(subgroups.columns), "bands": {column: [limit]}, "period": column}
    found = as_json(doors.analysis.evaluate(**asked).to_dict())
    flags = [f"--by={name}" for name in subgroups.columns] + [f"--bands={column}={limit}", f"--period={column}"]
    assert json.loads(doors.printed("evaluate", "--json", *flags)) == found
    assert as_json(evaluate(None, doors.table, **asked).to_dict()) == found
    for name, levels in subgroups.result.levels.items():
        assert found["models"][0]["levels"][name] == as_json(list(map(asdict, levels)))
    assert found["over_time"] == as_json(asdict(Periods(judging).measured(column)))
