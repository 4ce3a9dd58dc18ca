"""The job that draws the learning curves."""

from collections.abc import Mapping
from typing import Any

from ...jobs.job import Job
from ...jobs.spec import JobContext, Spec
from ...labels.growth import LearningCurve, trace_growth
from ...labels.growth_design import GrowthDesign
from ...noise.real_errors import checked_errors
from ...storage.state import AnalysisState
from ..shared.real_errors import error_shape, real_errors
from ..workspace import Workspace


class MeasureGrowth(Spec[LearningCurve], frozen=True):
    """The job that measures a model's error with ever more training rows, at several levels of measurement error."""

    title = "Drawing the learning curves"
    version = 4
    model: str
    errors: tuple[tuple[str, float], ...] = ()
    """The real errors. Without any, every measurement gets one in proportion to its spread."""
    shape: str = "gaussian"

    def run(self, context: JobContext) -> LearningCurve:
        analysis = context.analysis
        model = analysis.model(self.model)
        seed = analysis.choices.seed
        design = GrowthDesign.prepare(model, analysis.cases, analysis.split, seed, dict(self.errors), self.shape)
        for share, so_far in trace_growth(design, context.workers):
            context.report(share, so_far)
        return so_far()

    def is_quick(self, context: JobContext) -> bool:
        return context.analysis.model(self.model).estimator is None  # it is refused at once


def growth_job(
    workspace: Workspace, analysis: AnalysisState, errors: Mapping[Any, float] | None = None
) -> Job[LearningCurve]:
    """The job for the analysis's model, started if need be. `errors` take the place of those on the Noise page."""
    return workspace.jobs.ensure(analysis, _spec(workspace, analysis, errors))


def growth_job_if_asked(workspace: Workspace, analysis: AnalysisState) -> Job[LearningCurve] | None:
    """The same job, or None if nobody has asked for it, either with the present real errors or without any."""
    specs = [_spec(workspace, analysis, None), MeasureGrowth(analysis.model_key)]
    was_asked = any(job is not None for job in workspace.jobs.peek_all(analysis, specs))
    return growth_job(workspace, analysis) if was_asked else None


def _spec(workspace: Workspace, analysis: AnalysisState, errors: Mapping[Any, float] | None) -> MeasureGrowth:
    sizes = real_errors(workspace, analysis) if errors is None else checked_errors(analysis.cases, errors)
    nonzero = sorted((name, size) for name, size in sizes.items() if size)
    return MeasureGrowth(analysis.model_key, tuple(nonzero), error_shape(workspace, analysis))
