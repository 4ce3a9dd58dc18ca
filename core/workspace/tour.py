"""The analysis behind the guided tour."""

from ..data.samples import SAMPLES
from ..data.table import source_cells
from .analysis import Analysis, Choices
from .findings import Findings
from .noise import keep_noise_settings, noise_settings
from .sureness import DEFAULTS, keep_sureness_settings
from .training import choose_training
from .workspace import Workspace

_SAMPLE = SAMPLES["breast_cancer"]
_DRAWS, _SPLITS = 3, 20


def start_tour(workspace: Workspace) -> Analysis:
    """An analysis of its own, with few repeats."""
    store = workspace.store
    analysis = store.add(f"{_SAMPLE.title} (tour)", *source_cells(_SAMPLE.path), Choices(target=_SAMPLE.target))
    keep_noise_settings(store, analysis, noise_settings(store, analysis) | {"draws": _DRAWS})
    keep_sureness_settings(store, analysis, DEFAULTS | {"splits": _SPLITS})
    keep_tour_stop(workspace, analysis, "")
    choose_training(store, analysis, "pool")
    workspace.keep_selection(analysis, [])
    rewind_subset(workspace, analysis)
    return analysis


def rewind_subset(workspace: Workspace, analysis: Analysis) -> None:
    subset = workspace.subset(analysis)
    subset.go_to(subset.history().done[0].id)


def work_ahead(workspace: Workspace, analysis: Analysis) -> None:
    """Compute the later stops while an earlier one is being read."""
    Findings(workspace, analysis).jobs(["noise", "subsets"])


def tour_stop(workspace: Workspace, analysis: Analysis) -> str | None:
    """The last stop that was visited; None if there is no tour."""
    stop: str | None = workspace.store.state(analysis.id, "tour")
    return stop


def keep_tour_stop(workspace: Workspace, analysis: Analysis, stop: str) -> None:
    workspace.store.set_state(analysis.id, "tour", stop)


def end_tour(workspace: Workspace, analysis: Analysis) -> None:
    workspace.store.set_state(analysis.id, "tour", None)
