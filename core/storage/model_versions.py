"""Tell whether results that were computed with the user's model still describe it."""

import inspect
import io
import re
import secrets
import sys
import types
from dataclasses import replace
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from ..errors import InputError
from ..models.describe import library_version
from ..models.fingerprint import fingerprint
from ..models.learner import Learner
from ..splits.structured import splitter_of
from .state import AnalysisState, digest

_PROBED_ROWS = 20_000
_INSTALLED = frozenset({"site-packages", "dist-packages"})


def version_of(analysis: AnalysisState, key: str, stored_as: str) -> str:
    """Return a model's version as two words: one for its behaviour, and one for all else that may change a result.

    A pickle only names the user's own functions, and those may read anything. So the results of a model that has any
    are never carried over to another process.
    """
    given = analysis.own_models[key]
    own_code = _own_code_in(given.model)
    behaviour = _predictions(analysis, key) or digest(_settings(given.model), sorted(map(_source, own_code)))
    return f"{behaviour} {secrets.token_hex(8) if own_code else digest(stored_as, library_version(given))}"


def behave_alike(version: str, other: str) -> bool:
    """Whether two versions are of models that predict alike."""
    return version.partition(" ")[0] == other.partition(" ")[0]


def _predictions(analysis: AnalysisState, key: str) -> str | None:
    """Return a fingerprint of the predictions for a sample of the rows. None if the model needs training first."""
    try:
        cases = analysis.cases
        model = analysis.model(key)
        if not model.is_fixed:
            return None
        # Stored fingerprints are of these very rows, so the stream must never change.
        rows = np.sort(splitter_of(cases).order(cases.labelled, np.random.default_rng(0))[:_PROBED_ROWS])
        answers = Learner(replace(model, cutoff=None), cases, rows).answering(rows)
        return fingerprint(answers.predict(rows), None if cases.classes is None else answers.ranks(rows))
    except InputError:
        return None


def _settings(model: Any) -> str:
    """Return a model's parameters as text, without the memory addresses in the names of functions."""
    settings = model.get_params() if hasattr(model, "get_params") else model
    return re.sub(" at 0x[0-9a-f]+", "", repr(settings))


def _source(code: Any) -> str:
    try:
        return inspect.getsource(code)
    except (OSError, TypeError):  # as for a class that was typed at a prompt
        return str(code.__qualname__)


def _own_code_in(model: Any) -> set[Any]:
    """The functions and classes in a model that come from no installed library."""
    found = set()

    class Finder(cloudpickle.Pickler):
        def reducer_override(self, part: Any) -> Any:
            if isinstance(part, type | types.FunctionType) and not _is_installed(part.__module__):
                found.add(part)
            return super().reducer_override(part)

    Finder(io.BytesIO()).dump(model)
    return found


def _is_installed(module: str | None) -> bool:
    package = (module or "").partition(".")[0]
    if package in ("surelens", *sys.stdlib_module_names):
        return True
    file = getattr(sys.modules.get(package), "__file__", None)
    return package != "__main__" and file is not None and not _INSTALLED.isdisjoint(Path(file).parts)
