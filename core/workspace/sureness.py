"""The many runs of Model Sureness that an analysis asks for."""

import re
from typing import Any

from ..errors import InputError, check_range
from ..sureness.plan import Plan
from .analysis import Analysis
from .side_tables import side_table
from .store import Store
from .tasks.base import Params, cells
from .workbench import Workbench

_MAX_RUNS = 5_000
_CELLS_IN_ALL, _FEWEST_SPLITS = 50_000_000, 4
DEFAULTS: dict[str, Any] = {
    "splits": 50, "direction": "grow", "strategy": "random", "preset": "default", "repeats": 1, "ratios": "",
    "max_steps": None, "prune": False, "keep_going": False, "others": [],
}  # fmt: skip


def _defaults(analysis: Analysis) -> dict[str, Any]:
    """Each split may fit the whole pool, so a large table gets fewer."""
    affordable = max(_FEWEST_SPLITS, _CELLS_IN_ALL // max(1, cells(analysis)))
    return DEFAULTS | {"splits": min(DEFAULTS["splits"], affordable)}


def sureness_settings(store: Store, analysis: Analysis) -> dict[str, Any]:
    """As they were typed."""
    return _defaults(analysis) | dict(store.state(analysis.id, f"sureness {analysis.goal_key}", {}))


def keep_sureness_settings(store: Store, analysis: Analysis, typed: dict[str, Any]) -> None:
    store.set_state(analysis.id, f"sureness {analysis.goal_key}", typed)


def sureness_question(store: Store, bench: Workbench, typed: dict[str, Any]) -> Params | None:
    """The `plan` and the `test` table. None until the whole pool's score has settled the goal."""
    if bench.aim is None:
        return None
    try:
        ratios = [float(word) / 100 for word in re.split(r"[\s,;%]+", typed["ratios"] or "") if word]
    except ValueError:
        raise InputError(f"Pool sizes are percentages such as 50 60 80, not {typed['ratios']!r}.") from None
    for ratio in ratios:
        check_range("A pool size, in percent,", 100 * ratio, 5, 95)
    usual = _defaults(bench.analysis)
    plan = {name: usual[name] if value is None else value for name, value in typed.items() if name != "others"}
    check_range("The number of runs a split", plan["repeats"], 1, _MAX_RUNS, whole=True)
    plan |= {"ratios": ratios or None, "step": bench.setup.step, **bench.aim.arguments}
    if (runs := Plan(**plan).runs) > _MAX_RUNS:
        raise InputError(f"That makes {runs:,} runs; the app does at most {_MAX_RUNS:,}. Ask for fewer splits.")
    return {"plan": plan, "test": side_table(store, bench.analysis, "test")}
