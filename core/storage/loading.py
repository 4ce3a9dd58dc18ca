"""From a stored setup to its cells and its table. The latest ones stay in memory."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

import pandas as pd

from ..memo import forget
from ..reading.options import Reading, load_notes
from ..tables.opening import with_test_cells
from ..tables.split_rule import SplitRule, TestFile
from ..tables.table import Table
from .cells import CellStore, StoredCells
from .setup import Setup, table_as_read
from .state import AnalysisState, DamagedError, digest

_KEPT_IN_MEMORY = 4
_Value = TypeVar("_Value")


@dataclass(frozen=True, eq=False)
class Cells:
    """An analysis's own rows, followed by those of the test file in use."""

    frame: pd.DataFrame
    notes: list[str]
    test: TestFile | None


class Cache(Generic[_Value]):
    """A small cache that drops the value that was least recently used."""

    def __init__(self, release: Callable[[_Value], None] = lambda value: None) -> None:
        """`release` is called with each value that is dropped."""
        self._release = release
        self._values: OrderedDict[Hashable, _Value] = OrderedDict()

    def get(self, key: Hashable, make: Callable[[], _Value]) -> _Value:
        """Return the value for a key, and make it if it is not cached."""
        if key not in self._values:
            self._values[key] = make()
        self._values.move_to_end(key)
        if len(self._values) > _KEPT_IN_MEMORY:
            self._release(self._values.popitem(last=False)[1])
        return self._values[key]


class Loader:
    """Loads and caches cells, tables and analyses. It is not thread-safe."""

    def __init__(self) -> None:
        self._cells = Cache[Cells]()
        self._tables = Cache[Table]()
        self.analyses = Cache[AnalysisState](forget)
        self.corrected = Cache[AnalysisState](forget)

    def cells(self, analysis_id: str, setup: Setup, store: CellStore) -> Cells:
        """Load a setup's cells. Raises `DamagedError`, naming the file, if they can be neither read nor rebuilt."""
        return self._cells.get((analysis_id, repr(setup.tables)), lambda: _load_cells(setup, store))

    def table(self, analysis_id: str, setup: Setup, cells: Cells) -> Table:
        """Build the typed table from a setup's cells."""
        if list(cells.frame.columns) != list(setup.reading["kinds"]):
            raise DamagedError(setup.cells.file)
        key = (analysis_id, repr(setup.tables), digest(setup.reading))
        return self._tables.get(key, lambda: table_as_read(cells.frame, setup.reading))


def _load_cells(setup: Setup, store: CellStore) -> Cells:
    reading = setup.choices.reading
    own = _read(store, setup.cells, setup.choices.file.get("name", ""), reading)
    notes = load_notes(setup.cells.notes)
    test = setup.test_in_use
    if test is None:
        return Cells(own, notes, None)
    more = _read(store, test, test.name, reading.for_further_file(notes))
    own = own.assign(**{name: more[name].iloc[:0] for name in test.added_columns if name in more and name not in own})
    frame, notes, rule = with_test_cells(own, notes, SplitRule(), test.name, more, load_notes(test.notes))
    return Cells(frame, notes, rule.test)


def _read(store: CellStore, stored: StoredCells, name: str, reading: Reading) -> pd.DataFrame:
    cells = store.read(stored, name, reading)
    if cells is None or len(cells) != len(store.ids(stored)):
        raise DamagedError(stored.file)
    return cells
