"""Pickle what other threads may be using."""

import io
from collections.abc import Callable
from pickle import PickleBuffer
from typing import Any

import cloudpickle

_PROTOCOL = 5


class _Pickler(cloudpickle.Pickler):
    """Copies our objects' attributes first. A `cached_property` adds one, which would break the walk over them."""

    def reducer_override(self, thing: Any) -> Any:
        if not type(thing).__module__.startswith("surelens.") or not hasattr(thing, "__dict__"):
            return super().reducer_override(thing)
        return tuple(part.copy() if part is vars(thing) else part for part in thing.__reduce_ex__(_PROTOCOL))


def pickled(thing: Any, take_buffer: Callable[[PickleBuffer], None] | None = None) -> bytes:
    """Arrays are left out and handed to `take_buffer`, if there is one."""
    with io.BytesIO() as file:
        _Pickler(file, _PROTOCOL, take_buffer).dump(thing)
        return file.getvalue()
