"""The Python lines, and the command, that give a page's result again."""

import inspect
import shlex
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from ..core import HyperblockClassifier, RUScorer, ddr_curve, measure_sureness
from ..core.data.samples import sample_with
from ..core.data.schema import Schema
from ..core.errors import InputError
from ..core.hyperblocks.bands import band_cuts
from ..core.workspace.analysis import Analysis
from ..core.workspace.axes import view_axes
from ..core.workspace.findings import QUESTIONS, Findings
from ..core.workspace.rules import RuleSettings
from ..core.workspace.selection import pandas_query
from ..core.workspace.tasks.rules import MAX_RULE_ROWS
from ..core.workspace.workspace import Workspace

_LINE = 84
_FLAGS = {"features": "feature", "ratios": "ratio", "random_state": "seed", "kinds": "kind"}


@dataclass(frozen=True)
class Recipe:
    python: str | None = None
    command: str | None = None
    remark: str = ""


class Recipes:
    """One method a page. With `portable`, no folder of this machine is named, and no setting is left to its default."""

    def __init__(self, workspace: Workspace, analysis: Analysis, *, portable: bool = False) -> None:
        self._workspace, self._analysis, self._portable, choices = workspace, analysis, portable, analysis.choices
        self._file: str | None = choices.file.get("name")
        self._where = "Run it in the folder that holds the file." if self._file else "df is your DataFrame."
        if not self._file and (sample := sample_with(analysis.cells)):
            self._file, self._where = f"sample_data/{sample.path.name}" if portable else str(sample.path), ""
        given = {name: getattr(choices, name) for name in ("kinds", "ignore", "missing", "merge")}
        self._reading = {
            "target": analysis.table.target,
            "task": analysis.table.task,
            **{name: value for name, value in given.items() if value},
            **{name: value for name, value in choices.file.items() if name != "name"},
        }

    def data(self) -> Recipe:
        return Recipe(self._script([], "table.notes"), self._command("inspect", {}), self._where)

    def explore(self) -> Recipe:
        last = "table.frame"
        with suppress(InputError):  # nothing is selected, or not by brushes alone
            query = pandas_query(self._workspace.kept_selection(self._analysis), view_axes(self._analysis))
            last = f"selected = table.frame.query({query!r})"
        remark = f"{self._where} A selection appears here if brushes made it; any other can be exported as CSV."
        return Recipe(self._script([], last), self._command(None, {}), remark.strip())

    def reliability(self) -> Recipe:
        reliability = self._findings.reliability
        if reliability.move is not None:
            return self._whole("These scores rest on your subset.")
        if self._analysis.is_skewed:
            return self._whole("These scores rest on the split that this analysis keeps.")
        options = asdict(reliability.settings.search) | asdict(reliability.settings.calibration)
        scorer = _call(
            "RUScorer", [], self._options(RUScorer, {"n_neighbors": options.pop("k"), **options} | self._task)
        )
        lines = (
            f"split = table.split(random_state={self._analysis.choices.seed})",
            f"scorer = {scorer}",
            "scorer.fit(table.X.iloc[split.pool], table.y.iloc[split.pool])",
            "scores = scorer.score_cases(table.X.iloc[split.unseen])",
            'print(scores.nlargest(10, "weak_ru"))',
        )
        remark = f"{self._where} This gives the RU scores; “Export scores” adds the verdicts and the model's answers."
        return Recipe(self._script(["RUScorer"], *lines), None, self._where if self._portable else remark.strip())

    def noise(self) -> Recipe:
        asked = self._findings.noise_asked
        if asked["move"] is not None:
            return self._whole("These curves rest on your subset.")
        return self._method("noise", ddr_curve, asked["models"], asked["design"])

    def subsets(self) -> Recipe:
        if (asked := self._findings.sureness_asked) is None:
            return Recipe(remark="The goal is still being worked out.")
        if asked["test"]:
            return self._whole("These runs use your test file.")
        plan = {name: _unlisted(value) if name != "ratios" else value for name, value in asked["plan"].items()}
        plan["preset"] = None if plan["preset"] == "default" else plan["preset"]
        return self._method("sureness", measure_sureness, [asked["model"]], plan)

    def rules(self) -> Recipe:
        desk, analysis = self._findings.desk, self._analysis
        if desk.edited or desk.move is not None:
            return self._whole("These rules rest on your " + ("edits." if desk.edited else "subset."))
        if analysis.is_skewed:
            return self._whole("These rules rest on the split that this analysis keeps.")
        if len(pool := analysis.split.pool) > MAX_RULE_ROWS:
            reason = "These rules come from a sample of the pool."
            if self._file is None or desk.settings != RuleSettings():
                return self._whole(reason)
            others = [name for name in QUESTIONS if name != "rules"]
            options = {"out": "rules.html", "skip": others, "seed": analysis.choices.seed}
            return Recipe(None, self._command("report", options), f"{reason} {self._where}".strip())
        if desk.found is None:
            return Recipe(remark="The rules are still being worked out.")
        lines, y = [f"pool = table.split(random_state={analysis.choices.seed}).pool"], "table.y.iloc[pool]"
        if analysis.cases.classes is None:
            cuts = band_cuts(analysis.cases.y[pool], desk.settings.bands).tolist()
            lines, y = [*lines, f"band = sum({y} > cut for cut in {cuts!r})"], "band"
        lines += [
            f"rules = {_call('HyperblockClassifier', [], self._options(HyperblockClassifier, desk.found['settings']))}",
            f"rules.fit(table.X.iloc[pool], {y})",
            'print(*rules.blocks_, sep="\\n")',
        ]
        return Recipe(self._script(["HyperblockClassifier"], *lines), None, self._where)

    def report(self) -> Recipe:
        return self._whole("")

    @property
    def _findings(self) -> Findings:
        return Findings(self._workspace, self._analysis)

    @property
    def _task(self) -> dict[str, Any]:
        """Unsaid, it would be guessed anew, and a few whole numbers would pass for classes."""
        return {"task": "regression"} if self._analysis.table.task == "regression" else {}

    def _options(self, function: Callable[..., Any], given: Mapping[str, Any]) -> dict[str, Any]:
        usual = inspect.signature(function).parameters
        return {
            name: value for name, value in given.items() if value != usual[name].default or (self._portable and value)
        }

    def _method(self, name: str, function: Callable[..., Any], models: list[str], settings: dict[str, Any]) -> Recipe:
        analysis, X = self._analysis, "table.X"
        own = any(key in analysis.own_models for key in models)
        if own and analysis.originals and not self._file:
            X = "df[table.features]"
        if own and not _raw_is_plain(analysis):
            return self._whole("Your pipeline gets other columns than Surelens's features.")
        written = ["model" if key in analysis.own_models else repr(key) for key in models]
        options = self._options(function, settings) | {"random_state": analysis.choices.seed}
        given = [written[0] if len(written) == 1 else f"[{', '.join(written)}]", X, "table.y"]
        call = _call(function.__name__, given, options | self._task)
        script = self._script([function.__name__], f"result = {call}", "print(result)")
        # Flags cannot say that one criterion has a threshold and another a margin.
        mixed = any(isinstance(value, list) and None in value for value in options.values())
        command = None if own or mixed else self._command(name, {"model": models, **options})
        return Recipe(script, command, f"{self._where}{' model is your estimator.' * own}".strip())

    def _whole(self, reason: str) -> Recipe:
        """By way of the stored analysis, which has every setting and everything that was done by hand."""
        if self._analysis.model_key in self._analysis.own_models:
            how = "app is what explore() returned. The same call returns to this analysis and its settings."
            return Recipe('app.report("report.html")', None, f"{reason} {how}".strip())
        how = "Press Export on the Data page, and save the file under this name. It has all settings, moves and notes."
        return Recipe(None, "surelens report analysis.surelens --out report.html", f"{reason} {how}".strip())

    def _script(self, names: list[str], *lines: str) -> str:
        reading = _call("read_table", [repr(self._file) if self._file else "df"], self._reading)
        imports = f"from surelens.core import {', '.join([*names, 'read_table'])}"
        return "\n".join([imports, "", f"table = {reading}", *lines])

    def _command(self, name: str | None, options: dict[str, Any]) -> str | None:
        if self._file is None:
            return None
        words = ["surelens", *filter(None, [name]), "./" * self._file.startswith("-") + self._file]
        for option, value in (self._reading | options).items():
            flag = f"--{_FLAGS.get(option, option).replace('_', '-')}"
            values = list(map("=".join, value.items())) if isinstance(value, dict) else value
            for one in values if isinstance(values, list) else [values]:
                words += [flag] if one is True else [f"{flag}={one}"] if str(one)[:1] == "-" else [flag, str(one)]
        return shlex.join(words)


def _raw_is_plain(analysis: Analysis) -> bool:
    """Whether the columns that a pipeline gets would, given as `X`, be understood as the app understands them."""
    cases = analysis.cases
    return list(cases.raw.columns) == analysis.table.features and Schema.infer(cases.raw) == cases.schema


def _unlisted(value: Any) -> Any:
    return value[0] if isinstance(value, list) and len(set(value)) == 1 else value


def _call(name: str, given: list[str], options: Mapping[str, Any]) -> str:
    arguments = [*given, *(f"{option}={value!r}" for option, value in options.items())]
    if len(line := f"{name}({', '.join(arguments)})") <= _LINE - len("result = "):
        return line
    lines = ["   "]
    for argument in arguments:
        if len(lines[-1]) + len(argument) + 2 > _LINE and lines[-1].strip():
            lines.append("   ")
        lines[-1] += f" {argument},"
    return "\n".join([f"{name}(", *lines, ")"])
