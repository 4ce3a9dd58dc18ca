"""Values computed for every row, which the linked views can draw beside the table's own columns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import check_choice
from ..projection.embedding import METHODS
from .analysis import Analysis
from .jobs import Job
from .reliability import Reliability
from .workspace import Workspace

LAYERS = (*METHODS, "lda", "weak_ru", "strong_ru", "correct", "subset")


@dataclass(frozen=True, eq=False)
class Layer:
    columns: list[Floats]
    facts: dict[str, Any] = field(default_factory=dict)


def layer_job(workspace: Workspace, analysis: Analysis, name: str) -> Job | None:
    """Start, or find, the job that a layer needs. None if it needs none."""
    check_choice("layer", name, LAYERS)
    if name in METHODS:
        return workspace.jobs.ensure(analysis, "projection", {"method": name})
    if name == "lda":
        return workspace.jobs.ensure(analysis, "lda", {})
    if name == "correct":
        reliability = Reliability(workspace, analysis)
        return workspace.predictions(analysis) if reliability.move is None else reliability.model_job
    return None if name == "subset" else Reliability(workspace, analysis).search_job


def read_layer(workspace: Workspace, analysis: Analysis, name: str, job: Job | None) -> Layer:
    """The layer, once the job from `layer_job` is done."""
    if job is None:
        roles = np.full(len(analysis.cells), np.nan)
        roles[analysis.split.unseen], roles[analysis.split.pool] = 2, 1
        roles[workspace.subset(analysis).rows()] = 0
        return Layer([roles], {"levels": ["in the subset", "rest of the pool", "kept for testing"]})
    if name in ("weak_ru", "strong_ru"):
        return Layer([Reliability(workspace, analysis).scores[name].to_numpy()])
    columns = [column.to_numpy(dtype=float) for _, column in workspace.jobs.columns(job).items()]
    if name != "correct":
        return Layer(columns, workspace.jobs.summary(job))
    cases = analysis.cases
    wrong = (
        np.abs(columns[0] - cases.y) if cases.classes is None else np.where(cases.y < 0, np.nan, columns[0] != cases.y)
    )
    if job.kind == "model":  # the subset's, whose held-out score stays behind its check
        wrong[analysis.split.held_out] = np.nan
    return Layer([wrong], {} if cases.classes is None else {"levels": ["predicted right", "predicted wrong"]})
