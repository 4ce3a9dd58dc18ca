"""Write the Python lines, and the command, that print a page's headline again."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...core.analysis.model.facts import model_file
from ...core.analysis.workspace import Workspace, workspace_folder
from ...core.memo import memoized
from ...core.settings import Settings, as_json
from ...core.splits.structured import draw_split
from ...core.storage.state import COLUMN, AnalysisState
from ...core.tables.opening import FRAME, TEST_FRAME
from ...core.tables.options import given_options
from ...core.tables.samples import Sample, sample_with
from .recipe_arguments import Name, call, command_line, table_options

SAVED = "analysis.surelens"
_EXPORT_IT = f"Press Export on the Data page, and save the file as {SAVED}. It has all your settings and edits."


@dataclass(frozen=True)
class Recipe:
    """The Python lines and the command that give a result again, with a remark on running them."""

    python: str | None = None
    command: str | None = None
    remark: str = ""


@dataclass(frozen=True)
class Question:
    """A method of `Analysis`, and the command that asks the same."""

    method: str
    command: str | None
    keywords: Mapping[str, Any] = field(default_factory=dict)
    """Those that give the page's settings to an analysis that was just opened."""
    flags: Mapping[str, Any] | None = None
    """The same for the command. None if flags cannot say it."""
    needs_saved: str = ""
    """Why only the saved analysis gives the answer, if that is so."""
    files: Sequence[str] = ()
    """The command's, after the table."""
    saved_flags: Mapping[str, Any] = field(default_factory=dict)
    saved_keywords: Mapping[str, Any] = field(default_factory=dict)
    """What is needed even with the saved analysis."""


@memoized(1)
def _sample(analysis: AnalysisState) -> Sample | None:
    """The built-in sample that has the same cells as this table, if there is one."""
    return sample_with(analysis.cells.iloc[: analysis.table.own_rows])


@memoized(1)
def _split_is_drawn_again(analysis: AnalysisState) -> bool:
    """Whether a new analysis with the same seed would get the same split."""
    drawn = draw_split(analysis.table, analysis.choices.seed)
    return all(np.array_equal(getattr(drawn, part), getattr(analysis.split, part)) for part in ("pool", "stop"))


class RecipeWriter:
    """Writes an analysis's recipes. With `portable` they name no folder, and leave no model or seed to a default."""

    def __init__(
        self, workspace: Workspace, analysis: AnalysisState, *, portable: bool = False, needs_saved: str = ""
    ) -> None:
        """`needs_saved` is a reason to ask every question of the saved analysis."""
        self._needs_saved = needs_saved
        self.workspace = workspace
        self.analysis = analysis
        self.portable = portable
        self.file: str | None = analysis.choices.file.get("name")
        if self.file == FRAME:
            self.file = None
        remarks = ["Run it in the folder that holds the file." if self.file else "df is your DataFrame."]
        if not self.file and (sample := _sample(analysis)):
            self.file = f"sample_data/{sample.path.name}" if portable else str(sample.path)
            remarks = []
        if test := analysis.table.rule.test:
            remarks.append("test_df is your test set." if test.name == TEST_FRAME else f"It also reads {test.name}.")
        self.where = " ".join(remarks)

    def about_the_table(self, command: str | None, *lines: str) -> Recipe:
        """The recipe for a page that needs no model."""
        options = table_options(self.analysis)
        seeded = options | given_options({"random_state": self.analysis.choices.seed or None})
        return Recipe(self._script(seeded, lines), self._command(command, (), options), self.where)

    def asking(self, question: Question) -> Recipe:
        """The recipe for a question: from the table's file if options can say it all, or else from the export."""
        analysis = self.analysis
        if reason := question.needs_saved or self._needs_saved or self._why_saved():
            return self._from_saved(question, reason)
        options = table_options(analysis) | self._model_options()
        script = self._script(options, _printing(question.method, question.keywords))
        if isinstance(options.get("model"), Name):
            return Recipe(script, None, f"{self.where} model is your estimator.".strip())
        if question.command is None or question.flags is None:
            return Recipe(script, None, self.where)
        return Recipe(
            script, self._command(question.command, question.files, options | dict(question.flags)), self.where
        )

    def _why_saved(self) -> str:
        """Why only the saved analysis gives the same answers, or an empty text."""
        analysis = self.analysis
        if not _split_is_drawn_again(analysis):
            return "This answer rests on the split that the analysis keeps."
        if analysis.labels_key:
            return "This answer rests on your changes to the labels."
        if analysis.kept_hyperparameters(analysis.model_key) is not None:
            return "This answer is about the model with the hyperparameters that the analysis was stored with."
        threshold = analysis.cutoff(analysis.model_key)
        if threshold is not None and threshold.by_fold:
            return "This answer rests on a threshold that was chosen anew for each fold."
        columns = [key for key in analysis.given_models if key.startswith(COLUMN)]
        if analysis.model_key in columns[1:]:
            return "This answer is about a further column of predictions."
        return ""

    def _from_saved(self, question: Question, reason: str) -> Recipe:
        lines = _printing(question.method, question.saved_keywords)
        recipe = self.with_saved(question.command, question.files, question.saved_flags, lines)
        return replace(recipe, remark=f"{reason} {recipe.remark}")

    def with_saved(
        self, command: str | None, files: Sequence[str], flags: Mapping[str, Any], lines: Sequence[str]
    ) -> Recipe:
        """A recipe that starts from the saved analysis, which has every setting and all that was done by hand."""
        own = {"model": self._own_model} if self.analysis.model_key in self.analysis.own_models else {}
        opening = f"analysis = {call('Analysis.load', [repr(SAVED)], own)}"
        script = "\n".join(["from surelens.core import Analysis", "", opening, *lines])
        if isinstance(own.get("model"), Name):
            return Recipe(script, None, f"{_EXPORT_IT} model is your estimator.")
        return Recipe(script, command and command_line(command, [SAVED, *files], {**own, **flags}), _EXPORT_IT)

    @property
    def _own_model(self) -> str:
        """The name of the user's model in a recipe: that of its file, or else that of a variable."""
        return model_file(self.workspace, self.analysis) or Name("model")

    def _model_options(self) -> dict[str, Any]:
        """The arguments that choose the same model, threshold and seed."""
        analysis = self.analysis
        choices = analysis.choices
        key = analysis.model_key
        options: dict[str, Any] = {}
        if key in analysis.own_models:
            options["model"] = self._own_model
            options["as_fitted"] = analysis.own_models[key].frozen
            options["raw"] = choices.raw
        elif not key.startswith(COLUMN):
            options["model"] = key
        if (cutoff := analysis.cutoff(key)) is not None:
            options["cutoff"] = cutoff.value
        if choices.positive == analysis.positive:
            options["positive"] = choices.positive
        if choices.seed or self.portable:
            options["random_state"] = choices.seed
        return given_options(options)

    def _script(self, options: Mapping[str, Any], lines: Sequence[str]) -> str:
        opening = call("Analysis", [repr(self.file) if self.file else "df"], options)
        return "\n".join(["from surelens.core import Analysis", "", f"analysis = {opening}", *lines])

    def _command(self, name: str | None, files: Sequence[str], options: Mapping[str, Any]) -> str | None:
        if self.file is None or isinstance(options.get("test"), Name):
            return None
        return command_line(name, [self.file, *files], options)

    def keywords(self, kept: Settings, settled: Settings) -> dict[str, Any]:
        """The settings in use that the user changed. A report also names those that were left open."""
        flagged = [name for name, setting in settled.described().items() if setting.about.flag]
        said = flagged if self.portable else [name for name in flagged if name in as_json(kept)]
        return {name: value for name, value in as_json(settled).items() if name in said}


def as_options(kind: type[Settings], keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Put some settings under the names of their flags. None is written as its word, such as `all`."""
    described = kind.described()
    return {
        str(described[name].about.flag): described[name].about.empty if value is None else value
        for name, value in keywords.items()
    }


def _printing(method: str, keywords: Mapping[str, Any]) -> list[str]:
    """The lines that ask a question and print its headline."""
    return [f"result = {call(f'analysis.{method}', [], keywords)}", "print(result.headline)"]


Write = Callable[[RecipeWriter], Recipe]


def how_to_open(workspace: Workspace, analysis: AnalysisState, model_file: str) -> str:
    """Say how to open a model's file that can run code, and so must not come through the browser."""
    writer = RecipeWriter(workspace, analysis)
    options = table_options(analysis) | {"model": model_file}
    if workspace.folder != workspace_folder(None):
        options["workspace"] = str(workspace.folder)
    if writer.file is None or isinstance(options.get("test"), Name):
        return f"If you trust it, open it from Python: {call('explore', ['df'], options)}"
    return f"If you trust it, open it from a terminal: {command_line(None, [writer.file], options)}"
