"""The one object through which the app reaches stored analyses and their results."""

import os
import tempfile
from pathlib import Path
from typing import Any

import cloudpickle
import joblib
import pandas as pd
import platformdirs

from ..arrays import AnyArray, Mask, Rows
from ..data.cases import Cases
from ..data.samples import SAMPLES
from ..data.table import source_cells
from ..errors import InputError, check_choice
from .analysis import Analysis, Choices
from .axes import view_axes
from .jobs import Job, Jobs
from .selection import Steps, pack_rows, selected_rows
from .store import Store
from .subsets import Subset

_SAVED = "saved selection: "


class Workspace:
    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        folder = platformdirs.user_data_path("surelens", appauthor=False) if folder is None else Path(folder)
        self.store = Store(folder.expanduser().resolve())
        self.jobs = Jobs(self.store)
        self._scratch = tempfile.TemporaryDirectory(prefix="surelens-")
        self.scratch = Path(self._scratch.name)
        """For what must not outlive this process, such as fitted models."""

    def open_sample(self, key: str) -> Analysis:
        check_choice("sample", key, SAMPLES)
        sample = SAMPLES[key]
        return self.store.add(sample.title, *source_cells(sample.path), Choices(target=sample.target))

    def open_trainable(self, name: str, cells: pd.DataFrame, notes: list[str], choices: Choices) -> Analysis:
        """Store a table, unless no model can be trained on it."""
        table = choices.read(cells, notes)
        Cases.from_xy(table.X, table.y, table.task)
        return self.store.add(name, cells, notes, choices)

    def lend_model(self, estimator: Any) -> str:
        """Offer an estimator beside the named models for as long as this process lives. Returns its key."""
        key = f"own-{joblib.hash(cloudpickle.dumps(estimator))}"
        self.store.own_models[key] = estimator
        return key

    def current(self, analysis_id: str, basis: str) -> Analysis:
        """An analysis that a page has loaded, provided that it still is what the page shows."""
        analysis = self.store.get(analysis_id)
        if analysis.basis != basis:
            raise InputError("This analysis was changed in another tab. Reload the page to go on.")
        return analysis

    def use_model(self, analysis: Analysis, key: str) -> Analysis:
        return analysis if key == analysis.model_key else self.store.change(analysis.id, model=key)

    def subset(self, analysis: Analysis) -> Subset:
        return Subset(self.store.database, analysis)

    def predictions(self, analysis: Analysis) -> Job:
        """The model trained on the whole pool."""
        return self.jobs.ensure(analysis, "predictions", {"model": analysis.model_key})

    def axis_values(self, analysis: Analysis, key: str) -> AnyArray:
        """A column of the views or, once its job is done, the LDA score."""
        if key != "lda":
            return view_axes(analysis)[key].values
        return self.jobs.columns(self.jobs.ensure(analysis, "lda", {}))["lda"].to_numpy()

    def selected(self, analysis: Analysis, steps: Steps) -> Mask:
        return selected_rows(steps, len(analysis.cells), lambda key: self.axis_values(analysis, key))

    def finished_job(self, analysis: Analysis, kind: str, job_id: str) -> Job:
        """A job that the browser names."""
        job = self.jobs.find(job_id)
        if job is None or not job.done or (job.analysis, job.kind) != (analysis.id, kind):
            raise InputError("That result is no longer there. Reload the page.")
        return job

    def run_rows(self, analysis: Analysis, job_id: str, run: int) -> Rows:
        """The subset that a run of a sureness job found, in the order in which its cases joined."""
        joined = self.jobs.columns(self.finished_job(analysis, "sureness", job_id))
        return joined["row"][joined["run"] == run].to_numpy()

    def keep_selection(self, analysis: Analysis, steps: Steps, name: str | None = None) -> None:
        """Store the current selection or, with a name, a saved one. No steps remove it."""
        kept = {"basis": analysis.basis, "steps": steps, "rows": pack_rows(self.selected(analysis, steps))}
        self.store.set_state(analysis.id, "selection" if name is None else _SAVED + name, kept if steps else None)

    def kept_selection(self, analysis: Analysis, name: str | None = None) -> Steps:
        """If the table is now read differently, brushes could mean other rows, so the rows themselves return."""
        kept = self.store.state(analysis.id, "selection" if name is None else _SAVED + name)
        if kept is None:
            return []
        if kept["basis"] == analysis.basis:
            return list(kept["steps"])
        return [{"op": "add", "rows": kept["rows"], "words": name or "chosen before the columns were changed"}]

    def saved_selections(self, analysis: Analysis) -> list[str]:
        return self.store.state_keys(analysis.id, _SAVED)
