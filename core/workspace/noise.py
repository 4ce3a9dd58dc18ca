"""The DDR curves that an analysis asks for."""

from typing import Any

from ..noise.experiment import METRICS, Design
from .analysis import Analysis
from .store import Store
from .tasks.base import Params
from .training import training_move

DEFAULTS: dict[str, Any] = {"draws": 10, "max_rows": 2_000, "noise": "gaussian", "when": "always", "constraint": "mean"}
DESIGN = (*DEFAULTS, "metric", "features")
_MANY_CELLS, _FEW_DRAWS = 400_000, 3


def noise_defaults(analysis: Analysis) -> dict[str, Any]:
    """With hundreds of features a draw takes a minute, so there are fewer."""
    wide = min(len(analysis.cells), DEFAULTS["max_rows"]) * len(analysis.table.features) > _MANY_CELLS
    return DEFAULTS | ({"draws": _FEW_DRAWS} if wide else {})


def noise_settings(store: Store, analysis: Analysis) -> dict[str, Any]:
    """The `models` and the `DESIGN` as they were kept, less whatever no longer fits the table."""
    cases, own = analysis.cases, analysis.model_key
    kept = noise_defaults(analysis) | store.state(analysis.id, "noise", {})
    models = [key for key in kept.get("models", []) if key in analysis.models]
    if not models:
        models = [own, "linear" if cases.classes is None else "logistic", "tree"]
    elif kept.get("model", own) != own:  # the analysis has another model now, and the headline is about the first
        models = [own, *models]
    metrics = METRICS[cases.task]
    return {name: kept[name] for name in DEFAULTS} | {
        "models": list(dict.fromkeys(models)),
        "metric": kept["metric"] if kept.get("metric") in metrics else metrics[0],
        "features": [name for name in kept.get("features") or [] if name in cases.schema.names] or None,
    }


def keep_noise_settings(store: Store, analysis: Analysis, settings: dict[str, Any]) -> None:
    Design(**_design(settings))
    store.set_state(analysis.id, "noise", settings | {"model": analysis.model_key})


def noise_question(store: Store, analysis: Analysis, settings: dict[str, Any]) -> Params:
    return {"models": settings["models"], "design": _design(settings), "move": training_move(store, analysis)}


def ranking_question(asked: Params) -> Params | None:
    """Which features the first model leans on. Noise on the labels cannot tell."""
    return None if asked["design"]["noise"] == "labels" else asked | {"models": asked["models"][:1]}


def _design(settings: dict[str, Any]) -> dict[str, Any]:
    design = {name: settings[name] for name in DESIGN}
    return design | ({"when": "always", "features": None} if design["noise"] == "labels" else {})
