"""Put the report together from the features' sections."""

import datetime
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from dash import html

from ...core.analysis.model.facts import model_fingerprint
from ...core.analysis.report.findings import ANSWERS, start_jobs
from ...core.analysis.report.settings import ReportSettings
from ...core.analysis.report.writing import report_settings
from ...core.analysis.workspace import Workspace
from ...core.atomic import check_writable
from ...core.errors import InputError
from ...core.storage.state import AnalysisState
from ...core.tables.export import write_text
from ..case import recipe as case_recipe
from ..case import report as case
from ..data import report as data
from ..data import warnings_report
from ..features.report import with_features
from ..labels.report import with_labels
from ..model import recipe as model_recipe
from ..model import report as model
from ..noise import recipe as noise_recipe
from ..noise import report as noise
from ..reliability import recipe as reliability_recipe
from ..reliability import report as reliability
from ..rules import recipe as rules_recipe
from ..rules import report as rules
from ..subsets import recipe as subsets_recipe
from ..subsets import report as subsets
from ..widgets.cards import waiting_words
from ..widgets.discretion import Discretion
from ..widgets.parts import hint
from ..widgets.sections import TITLES, Section
from ..widgets.terms import explained
from . import first_page
from .glossary import glossary
from .guidelines import guidelines
from .html_file import html_file
from .origin import origin
from .privacy import privacy_notice

_FEATURES = {
    "model": (model.section, model_recipe.recipe),
    "reliability": (reliability.section, reliability_recipe.recipe),
    "noise": (noise.section, noise_recipe.recipe),
    "subsets": (subsets.section, subsets_recipe.recipe),
    "rules": (rules.section, rules_recipe.recipe),
    "case": (case.section, case_recipe.recipe),
}
_NO_ANSWER = "No answer. "


class Report:
    """The computed parts of a report. The page puts boxes for notes between them, and the file the notes themselves."""

    def __init__(self, workspace: Workspace, analysis: AnalysisState, settings: ReportSettings, *, rows: bool) -> None:
        """With `rows`, a section may show individual cases."""
        self._workspace = workspace
        self._analysis = analysis
        self._settings = settings
        self._rows = rows
        self._questions = [*settings.questions, *(["case"] if rows else [])]
        self._discretion = Discretion(analysis, rows)

    @cached_property
    def sections(self) -> dict[str, Section]:
        """Each section by its name, with all withheld that may not be printed."""
        screened = self._discretion.screened
        return {
            name: replace(section, **{part: screened(content) for part, content in vars(section).items()})
            for name, section in self._drafts.items()
        }

    @cached_property
    def _drafts(self) -> dict[str, Section]:
        """Each section as its feature wrote it, before it is screened."""
        found = {name: self._answer(name, _FEATURES[name][0]) for name in self._questions}
        if "model" in found and found["model"].body:
            scores = with_features(found.pop("model"), self._workspace, self._analysis, rows=self._rows)
            found = {"model": scores, "subgroups": self._answer("model", model.subgroups_section), **found}
        table = data.section(self._workspace, self._analysis, self._rows)
        return {
            "doubts": self._answer("doubts", warnings_report.section),
            "data": with_labels(table, self._workspace, self._analysis, self._rows),
            **found,
        }

    def _answer(self, question: str, write: Callable[[Workspace, AnalysisState, bool], Section]) -> Section:
        """Write a section once the jobs of a question are done, or one that says why there is no answer."""
        try:
            for job in ANSWERS[question](self._workspace, self._analysis).needs():
                if not job.done:
                    return Section(waiting_words(job) if job.active else _NO_ANSWER + job.words)
            return write(self._workspace, self._analysis, self._rows)
        except InputError as error:
            return Section(f"{_NO_ANSWER}{error}")

    @property
    def failures(self) -> dict[str, str]:
        """Why some sections have no answer, leaving out those that this kind of model cannot answer."""
        model = self._analysis.model(self._analysis.model_key)
        excused: list[str] = []
        if model.only_predictions:
            excused = ["noise", "subsets", "reliability", "case"]
        elif model.estimator is None:
            excused = ["noise", "subsets"]
        return {
            name: section.answer.removeprefix(_NO_ANSWER)
            for name, section in self._drafts.items()
            if section.answer.startswith(_NO_ANSWER) and name not in excused
        }

    def overview(self) -> list[Any]:
        """The findings of the first page."""
        return [first_page.findings(self.sections)]

    def privacy_notice(self) -> html.P:
        """Say what the report discloses about the rows."""
        return privacy_notice(self._discretion)

    def section(self, name: str) -> list[Any]:
        """Lay out one section under its number and its title."""
        section = self.sections[name]
        title = html.H2(f"{list(self.sections).index(name) + 1}. {TITLES[name]}")
        meaning = html.P(section.meaning, className="hint above") if section.meaning else None
        return [title, html.P(explained(section.answer), className="lead-in"), meaning, *section.body]

    def guidelines(self) -> list[Any]:
        """The appendix on what reviewers ask for."""
        return [html.H2("Appendix A. What reviewers ask for"), *guidelines(self.sections, self._settings)]

    def origin(self) -> list[Any]:
        """The appendix that says how to get the same results again."""
        recipes = {name: _FEATURES[name][1] for name in self._questions if self.sections[name].body}
        return [html.H2("Appendix B. How to get this again"), *origin(self._workspace, self._discretion, recipes)]

    def glossary(self) -> list[Any]:
        """The meanings of the terms that the sections use."""
        return glossary([list(vars(section).values()) for section in self.sections.values()])

    def file(self) -> str:
        """The whole report with the user's notes, as the text of an HTML file."""
        written = self._settings
        title = written.title.strip() or default_title(self._analysis)
        today = datetime.date.today()
        byline = " · ".join(filter(None, [written.author.strip(), f"{today.day} {today:%B %Y}", "Made with Surelens"]))
        first = [
            html.H1(title),
            hint(byline),
            first_page.fields(written),
            first_page.findings(self.sections, first_page.contents(self.sections)),
            _note(written, "summary"),
            self.privacy_notice(),
            first_page.signatures(),
        ]
        body = [
            html.Header(first),
            *(html.Section([*self.section(name), _note(written, name)], id=f"report-{name}") for name in self.sections),
            html.Section(self.guidelines(), id="report-guidelines"),
            html.Section(self.origin(), id="report-origin"),
            html.Section(self.glossary(), id="report-glossary"),
        ]
        return html_file(title, body, self._fingerprint())

    def _fingerprint(self) -> str:
        """The model's fingerprint, or nothing if it has not answered."""
        try:
            return model_fingerprint(self._workspace, self._analysis)
        except InputError:
            return ""


def default_title(analysis: AnalysisState) -> str:
    """The title of a report that the user has not named."""
    return f"How far can a model of {analysis.target_title} be trusted?"


def check_report_path(path: Path) -> None:
    """Refuse a path at which no report can be written, before anything is computed."""
    if path.suffix.lower() == ".pdf":
        raise InputError(
            f"A report is HTML, so name it {path.stem}.html. For a PDF, open that in a browser and print it."
        )
    check_writable(path)


def _note(written: ReportSettings, name: str) -> html.Div | None:
    """Lay out the user's note on a section, if there is one."""
    if not (text := written.notes.get(name, "").strip()):
        return None
    return html.Div(
        [html.B(f"Note by {written.author}" if written.author.strip() else "Note"), html.P(text)], className="note"
    )


def write_report(
    workspace: Workspace, analysis: AnalysisState, path: Path, keywords: Mapping[str, Any], *, rows: bool
) -> Report:
    """Compute a report and write it to a file. The keywords add to the settings that the analysis keeps."""
    check_report_path(path)
    settings = report_settings(workspace, analysis).with_keywords(keywords)
    start_jobs(workspace, analysis, settings.computed(rows=rows))
    report = Report(workspace, analysis, settings, rows=rows)
    write_text(path, [report.file()])
    return report
