"""Results that are worth keeping in memory, for as long as their analysis is."""

import threading
from collections.abc import Callable
from functools import lru_cache, partial, wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

import pyarrow


class _Remembers(Protocol):
    """An object that can hold cached results, such as an analysis."""

    @property
    def memory(self) -> dict[Any, Any]:
        """The caches of this object, by function."""


_Owner = TypeVar("_Owner", bound=_Remembers)
_Given = ParamSpec("_Given")
_Result = TypeVar("_Result")


class memoized:
    """A decorator that caches a function's last `size` results on its first argument, and so no longer than that lives.

    A page's cards ask for the same thing at once, so the others wait while the first works it out.
    """

    def __init__(self, size: int) -> None:
        self._size = size

    def __call__(
        self, function: Callable[Concatenate[_Owner, _Given], _Result]
    ) -> Callable[Concatenate[_Owner, _Given], _Result]:
        @wraps(function)
        def recall(owner: _Owner, /, *given: _Given.args, **named: _Given.kwargs) -> _Result:
            kept = owner.memory.get(function)
            if kept is None:
                new = (threading.RLock(), lru_cache(self._size)(partial(function, owner)))
                kept = owner.memory.setdefault(function, new)
            lock, cached = kept
            with lock:
                result: _Result = cached(*given, **named)
            return result

        return recall


def forget(owner: _Remembers) -> None:
    """Drop an object's cached results, and release their memory.

    They refer back to it, so it would otherwise wait, with all its arrays, for a full collection of garbage.
    """
    owner.memory.clear()
    release_free_memory()


def release_free_memory() -> None:
    """Give the memory that is free back to the system. Allocators would keep it, for each thread apart."""
    pyarrow.default_memory_pool().release_unused()
    pyarrow.system_memory_pool().release_unused()  # this is also NumPy's and Python's
