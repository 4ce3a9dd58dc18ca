"""Pickle what other threads may be using."""

import io
from collections.abc import Callable
from pickle import PickleBuffer, loads
from typing import Any

import cloudpickle

_PROTOCOL = 5


class _Pickler(cloudpickle.Pickler):
    """A pickler that copies our objects' attributes first, since another thread's `cached_property` may add one."""

    def reducer_override(self, thing: Any) -> Any:
        """Reduce one of our objects with a copy of its attributes."""
        if not type(thing).__module__.startswith("surelens.") or not hasattr(thing, "__dict__"):
            return super().reducer_override(thing)
        return tuple(part.copy() if part is vars(thing) else part for part in thing.__reduce_ex__(_PROTOCOL))


def pickled(thing: Any, take_buffer: Callable[[PickleBuffer], None] | None = None) -> bytes:
    """Pickle an object. If `take_buffer` is given, it gets the arrays, which are then left out."""
    with io.BytesIO() as file:
        _Pickler(file, _PROTOCOL, take_buffer).dump(thing)
        return file.getvalue()


class SealedWork:
    """A callable as it was before its first use, which may add what cannot be pickled. Its arrays are not copied."""

    def __init__(self, work: Callable[[Any], Any]) -> None:
        self._buffers: list[PickleBuffer] = []
        self._frame = pickled(work, self._buffers.append)
        self.size = len(self._frame) + sum(buffer.raw().nbytes for buffer in self._buffers)
        """Its size in bytes."""

    def opened(self) -> Callable[[Any], Any]:
        """Return a copy of the callable."""
        work: Callable[[Any], Any] = loads(self._frame, buffers=self._buffers)
        return work
