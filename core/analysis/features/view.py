"""The mean contributions, the partial dependence and the search for the fewest features of an analysis."""

from functools import cached_property
from typing import Any

from ...arrays import Mask
from ...errors import InputError, check_choice
from ...explanation.contributions import why_no_contributions
from ...explanation.overall import Dependence, MeanContributions
from ...jobs.job import Job
from ...storage.state import AnalysisState
from ...sureness.result import SurenessResult
from ..edits import Outcome, operation
from ..reliability.risk_jobs import refits
from ..shared.kept import change_settings, kept_settings
from ..shared.selection import selected
from ..shared.steps import Steps, pack_rows
from ..shared.training import final_training
from ..subsets.operations import keep_features, take_everything
from ..subsets.runs import Runs
from ..workspace import Workspace
from .jobs import AverageContributions, TraceDependence
from .settings import FeatureSettings

_KEY = "features"


class Features:
    """A view of the stored state at one moment, which names the jobs about the features."""

    def __init__(self, workspace: Workspace, analysis: AnalysisState) -> None:
        self._workspace = workspace
        self.analysis = analysis
        self.model = analysis.model(analysis.model_key)
        self.settings = kept_settings(workspace, analysis, FeatureSettings, _KEY)
        self.trained_on = final_training(workspace, analysis)
        self.why_not_explained = why_no_contributions(self.model)

    @property
    def model_title(self) -> str:
        """The model's name, with the form of it that is explained."""
        title = self.model.words(refitted=refits(self.analysis, self.analysis.model_key, self.trained_on))
        return (
            f"{title} on the subset" if isinstance(self.trained_on, int) and self.model.estimator is not None else title
        )

    def selected(self, steps: Steps) -> Mask | None:
        """Mark the rows of a selection; None if it has none."""
        rows = selected(self._workspace, self.analysis, steps)
        return rows if rows.any() else None

    def contributions(self, rows: Mask | None = None) -> Job[MeanContributions]:
        """The job that measures the mean contributions, for some rows or for all."""
        spec = AverageContributions(self.analysis.model_key, self.trained_on, _packed(rows))
        return self._workspace.jobs.ensure(self.analysis, spec)

    def ranked(self, means: MeanContributions) -> list[str]:
        """List the features, with the one that contributes most first."""
        features = set(self.analysis.table.features)
        return [one.column for one in means.columns if one.column in features]

    def column(self, means: MeanContributions) -> str:
        """The feature to vary: the chosen one, or else the one that contributes most."""
        chosen = self.settings.column
        return chosen if chosen is not None and chosen in self.analysis.table.features else self.ranked(means)[0]

    def dependence(self, column: str, rows: Mask | None = None) -> Job[Dependence]:
        """The job that measures the partial dependence on a feature, for some rows or for all."""
        spec = TraceDependence(self.analysis.model_key, self.trained_on, _packed(rows), column)
        return self._workspace.jobs.ensure(self.analysis, spec)

    @cached_property
    def runs(self) -> Runs | None:
        """The runs of Model Sureness, whose goal the fewest features must meet, or None if none can be trained."""
        return None if self.model.estimator is None else Runs(self._workspace, self.analysis)

    @property
    def fewest_if_asked(self) -> Job[SurenessResult] | None:
        """The search for the fewest features, if it has been started before."""
        try:
            return None if self.runs is None else self.runs.over_features(start=False)
        except InputError:  # the section on subsets says why there are no runs
            return None

    def needs(self) -> list[Job[Any]]:
        """No job is essential, since the report's section on the model stands without them."""
        return []

    def extras(self) -> list[Job[Any] | None]:
        """The jobs that add to the report."""
        if self.why_not_explained:
            return []
        means = self.contributions()
        return [means, self.dependence(self.column(means.result)) if means.done else None, self.fewest_if_asked]


def _packed(rows: Mask | None) -> str | None:
    return None if rows is None or rows.all() else pack_rows(rows)


@operation()
def choose_column(workspace: Workspace, analysis: AnalysisState, value: str) -> None:
    """Choose the feature whose partial dependence is shown."""
    check_choice("feature", value, analysis.table.features)
    change_settings(workspace, analysis, FeatureSettings, _KEY, column=value)


@operation(redraws="subset")
def try_features(workspace: Workspace, analysis: AnalysisState, names: list[str]) -> Outcome:
    """Put the whole training set on the workbench, with these features alone."""
    take_everything(workspace, analysis)
    keep_features(workspace, analysis, names)
    return Outcome(open=analysis.id)
