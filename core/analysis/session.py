"""Where an `Analysis` lives, and how its questions are run."""

import os

import pandas as pd

from ..errors import InputError
from ..jobs.inline import InlineJobs
from ..parallel import check_jobs
from ..progress import ProgressBar, no_progress_bar, progress_bar
from ..storage.state import AnalysisState
from .inputs import Inputs
from .workspace import Workspace, workspace_folder


class Session:
    """An analysis in a workspace, which may be in memory. Its questions are answered at once, in this process."""

    def __init__(
        self,
        inputs: Inputs,
        folder: str | os.PathLike[str] | None,
        *,
        jobs: int | None,
        scheduler: str | None,
        progress: bool,
    ) -> None:
        if jobs is not None:
            check_jobs(jobs)
        self._inputs = inputs
        self._workers = scheduler or jobs
        self.processes = jobs
        """The number of processes for work that is no job; None leaves it to the amount of work."""
        self.progress_bar: ProgressBar = progress_bar if progress else no_progress_bar
        self._open_in(Workspace(folder, self._workers, in_memory=folder is None))

    def _open_in(self, workspace: Workspace) -> None:
        self._id, self.model_keys = self._inputs.open_in(workspace)
        self.workspace = workspace
        stored = None if workspace.in_memory else workspace.queue
        self.jobs = InlineJobs(workspace.store, self._workers, self.progress_bar, stored)
        if self._inputs.recalibrate and self._inputs.is_saved:
            from .calibration import calibrate_anew

            calibrate_anew(*self.asking())

    def keep_in(self, folder: str | os.PathLike[str] | None) -> None:
        """Move from memory to a workspace; by default the user's own. It returns to the work done there before."""
        if self.workspace.in_memory:
            self._open_in(Workspace(folder, self._workers))
        elif folder is not None and workspace_folder(folder) != self.workspace.folder:
            raise InputError(f"This analysis is kept in {self.workspace.folder}. Save it, and load it into another.")

    @property
    def state(self) -> AnalysisState:
        """The analysis as it stands now, with whatever was changed in the app."""
        return self.workspace.analysis(self._id)

    def asking(self) -> tuple[Workspace, AnalysisState]:
        """Return the workspace and the current state, as a feature needs them to answer one question at once."""
        self.jobs.tidy()
        return self.workspace.with_jobs(self.jobs), self.state

    def as_saved(self) -> tuple[Workspace, AnalysisState]:
        """Return the same as `asking`, but refuse a saved analysis whose stored chance of error no longer applies."""
        from .reliability.kept_risk import check_still_applies

        workspace, state = self.asking()
        if workspace.in_memory:
            check_still_applies(workspace, state)
        return workspace, state

    @property
    def rows(self) -> pd.DataFrame:
        """The table's rows as the user gave them, with their own index."""
        table = self.state.table
        frames = self._inputs.frames
        return table.frame if frames is None else frames.for_table(table)
