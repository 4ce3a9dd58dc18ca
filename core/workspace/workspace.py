"""The one object through which the app reaches stored analyses and their results."""

import os
import pickle
import tempfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import cloudpickle
import joblib
import pandas as pd
import platformdirs

from ..arrays import AnyArray, Mask, Rows
from ..data.cases import Cases
from ..data.files import read_cells
from ..data.reading import Reading
from ..data.samples import DEFAULT_SAMPLE, SAMPLES
from ..data.table import source_cells
from ..errors import InputError, check_choice
from ..models.catalog import resolve_model
from ..parallel import Workers, check_scheduler
from .analysis import Analysis, Choices, checksum
from .archive import import_analysis, is_export
from .axes import view_axes
from .jobs import Job, Jobs
from .originals import originals_for
from .selection import Steps, pack_rows, selected_rows
from .store import STALE, Store, page_loaded
from .subsets import Subset

_SAVED = "saved selection: "


class Workspace:
    def __init__(self, folder: str | os.PathLike[str] | None = None, workers: Workers | None = None) -> None:
        """`workers` do the fits of sureness and noise jobs; by default their number suits the table."""
        self.scheduler = workers if isinstance(workers, str) else None
        check_scheduler(self.scheduler)
        folder = platformdirs.user_data_path("surelens", appauthor=False) if folder is None else Path(folder)
        self.store = Store(folder.expanduser().resolve())
        self.jobs = Jobs(self.store, workers)
        self._scratch = tempfile.TemporaryDirectory(prefix="surelens-")
        self.scratch = Path(self._scratch.name)
        """For what must not outlive this process, such as fitted models."""
        self._read_as: dict[str, str] = {}

    def open_sample(self, key: str) -> Analysis:
        check_choice("sample", key, SAMPLES)
        sample = SAMPLES[key]
        return self.store.add(sample.title, *source_cells(sample.path), Choices(target=sample.target))

    def latest(self) -> Analysis:
        """The analysis that was opened last or, in an empty workspace, the first sample."""
        recent = self.store.recent()
        return self.store.get(recent[0][0]) if recent else self.open_sample(DEFAULT_SAMPLE)

    def open_file(
        self, path: Path, name: str, reading: Reading, choices: Choices, *, trainable: bool = False
    ) -> Analysis:
        """A table, or an exported analysis. With `trainable`, a table that no model can learn from is refused."""
        if is_export(name):
            return import_analysis(self.store, path, name)
        cells, notes = read_cells(path, name=name, reading=reading)
        given = {option: value for option, value in asdict(reading).items() if value is not None}
        choices = replace(choices, file={"name": name, **given})
        if trainable:
            _check_trainable(cells, choices)
        return self.store.add(name, cells, notes, choices, path)

    def open_frame(self, frame: pd.DataFrame, choices: Choices) -> Analysis:
        cells, notes = source_cells(frame)
        _check_trainable(cells, choices)
        return self.store.add("DataFrame", cells, notes, choices)

    def read_again(self, analysis: Analysis, **options: Any) -> Analysis:
        """The same file under other options. Its rows may be others, so it is an analysis of its own.

        The old one goes only if nothing was done in it, and it is not another sheet's.
        """
        if not (source := self.store.source(analysis.id)).exists():
            raise InputError("This analysis came without its file. Open the file itself to read it another way.")
        old, given = analysis.choices, analysis.choices.file | options
        name = given.pop("name")
        cells, notes = read_cells(source, name=name, reading=Reading(**given))
        choices = replace(
            old.for_columns(list(cells.columns)),
            first_split=False,
            file={"name": name, **{option: value for option, value in given.items() if value is not None}},
        )
        new = self.store.add(analysis.name, cells, notes, choices, source)
        self._read_as = {first: new.id if now == analysis.id else now for first, now in self._read_as.items()}
        self._read_as[analysis.id] = new.id
        moved = self.store.database.run("SELECT 1 FROM moves WHERE analysis = ? AND parent IS NOT NULL", analysis.id)
        if (
            new.id != analysis.id
            and "sheet" not in options
            and not moved
            and not self.store.state_keys(analysis.id, "")
        ):
            self.delete(analysis.id)
        return new

    def as_last_read(self, analysis_id: str) -> Analysis:
        """An analysis or, if its file has since been read another way, the one that came of it."""
        return self.store.get(self._read_as.get(analysis_id, analysis_id))

    def delete(self, analysis_id: str) -> None:
        self.jobs.cancel_all(analysis_id)
        self.store.delete(analysis_id)

    def adopt_model(self, analysis: Analysis, model: Any, frame: pd.DataFrame | None = None) -> Analysis:
        """Use a name, or an estimator, which is on offer for as long as this process lives.

        A pipeline gets its columns from `frame`, if the analysis was made from one.
        """
        resolved, key = resolve_model(model, analysis.table.task, seed=0), model
        if not resolved.is_named:
            try:
                key = f"own-{joblib.hash(cloudpickle.dumps(model))}"
            except (TypeError, pickle.PicklingError) as error:
                raise InputError(
                    f"{resolved.title} cannot be handed to a job, since it does not pickle: {error}."
                ) from None
            given = analysis.table.frame if frame is None else frame
            if resolved.encodes_itself and (found := originals_for(resolved, given, analysis.table, analysis.cases)):
                self.store.originals[checksum(analysis.cells)] = found
            self.store.own_models[key] = model
        return self.store.change(analysis.id, model=key)

    def current(self, analysis_id: str, basis: str, loaded: Any = None) -> Analysis:
        """An analysis that a page has loaded, provided that it still is what the page shows."""
        page_loaded.set(loaded)
        analysis = self.store.get(analysis_id)
        if analysis.basis != basis:
            raise InputError(STALE)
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


def _check_trainable(cells: pd.DataFrame, choices: Choices) -> None:
    table = choices.read(cells, [])
    Cases.from_xy(table.X, table.y, table.task)
