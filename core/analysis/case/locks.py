"""The features that cannot change, such as age and sex, and that no suggested change may touch."""

from ...errors import check_choice
from ...storage.state import AnalysisState
from ..edits import operation
from ..shared.kept import Tick
from ..workspace import Workspace

_KEY = "locked features"


def locked_features(workspace: Workspace, analysis: AnalysisState) -> tuple[str, ...]:
    """List the features that the user has locked. They stay so for every case."""
    stored = workspace.store.state(analysis.id, _KEY, [])
    return tuple(name for name in analysis.cases.schema.names if name in stored)


@operation(redraws="case", any_revision=True)
def lock(workspace: Workspace, analysis: AnalysisState, feature: str, value: bool) -> None:
    """Lock or unlock one feature."""
    check_choice("feature", feature, analysis.cases.schema.names)
    tick = Tick(feature, value)
    workspace.store.update_state(analysis.id, _KEY, lambda old: list(tick.applied(tuple(old or ()))) or None)
