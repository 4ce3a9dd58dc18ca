"""Take a model that came through the browser. A side process tries it first."""

import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path

from ...errors import InputError
from ...evaluation.answers import answers_of
from ...models.files import check_plain
from ...models.keys import OWN
from ...models.originals import with_inputs
from ...side_process import CallFailedError, ProcessDiedError, SideProcess
from ...storage.state import AnalysisState
from ...storage.store import Store
from ...words import file_size
from ..reliability.kept_risk import has_kept_risk
from ..workspace import Workspace
from .adoption import adopt_models, from_file
from .recognition import IfDifferent

SECONDS = 120
MEMORY = 2 * 2**30
_SECONDS_BETWEEN_LOOKS = 0.02
_NO_LIMIT = "If you trust it, open it with --model on the command line, which sets no limit."


def add_uploaded_model(workspace: Workspace, analysis: AnalysisState, path: Path, name: str) -> None:
    """Add an uploaded model, if its format cannot run code and a trial in another process stays within limits."""
    check_plain(path, name)
    _try_in_a_process(workspace, analysis, path, name)
    if_different: IfDifferent = "refuse" if has_kept_risk(workspace.store, analysis) else "add"
    adopt_models(workspace, analysis, [from_file(path, uploaded_as=name)], if_different=if_different)
    workspace.changes[analysis.id]["page"] = time.time()


def _try_in_a_process(workspace: Workspace, analysis: AnalysisState, path: Path, name: str) -> None:
    """Load the model and predict the table in another process. Raises `InputError` if that fails or overruns."""
    process = SideProcess({})
    # The limit is on the model, and a large table takes room of its own.
    memory = MEMORY + 10 * int(analysis.cells.memory_usage().sum())
    deadline = time.monotonic() + SECONDS
    with ThreadPoolExecutor(1) as waiting:
        trial = waiting.submit(process.call, _refusal, workspace.folder, analysis.id, path, name)
        try:
            while wait([trial], _SECONDS_BETWEEN_LOOKS).not_done:
                if time.monotonic() > deadline:
                    raise InputError(f"{name} took more than {SECONDS} seconds to load and predict. {_NO_LIMIT}")
                if process.resident_bytes > memory:
                    raise InputError(f"{name} took more than {file_size(memory)} of memory. {_NO_LIMIT}")
            refusal = trial.result()
        except (ProcessDiedError, CallFailedError):
            refusal = f"{name} could not be loaded: it ended the process that tried. The file may be damaged."
        finally:
            process.end()
    if refusal is not None:
        raise InputError(refusal)


def _refusal(folder: Path, analysis_id: str, path: Path, name: str) -> str | None:
    """In a side process, load the model and predict the table. Return why the model is refused, if it is."""
    try:
        store = Store(folder, checked=False, loads_models=False)
        analysis = replace(store.get(analysis_id), table=store.whole_table(analysis_id))
        [given], originals = with_inputs([from_file(path, uploaded_as=name)], analysis.table)
        trial = replace(analysis, own_models={OWN: given}, originals=originals)
        answers_of(trial.model(OWN), trial.cases, trial.cases.labelled)
    except InputError as error:
        return str(error)
    return None
