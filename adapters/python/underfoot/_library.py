"""libunderfoot, through ctypes, which releases the GIL for every call."""

import ctypes
import os
import sys
from ctypes import c_char_p, c_double, c_int, c_size_t, c_uint16, c_uint32, c_void_p
from pathlib import Path
from typing import Any

from ._errors import ArgumentError, error_for

FilePath = str | os.PathLike[str]

PACKAGE = Path(__file__).absolute().parent
_FILE = "underfoot.dll" if sys.platform == "win32" else "libunderfoot.so.0"

try:
    _library = ctypes.CDLL(str(PACKAGE / _FILE) if (PACKAGE / _FILE).exists() else _FILE)
except OSError as failure:
    _WAY_OUT = ("install the wheel from the zip for Windows, with a 64-bit Python"
                if sys.platform == "win32" else
                "install the system package that has this file, or build the wheel on this machine")
    raise ImportError(f"underfoot cannot load its library: {failure}; {_WAY_OUT}") from None


def _check(code: int) -> None:
    if code != 0:
        raise error_for(code, uf_last_error().decode(errors="replace")) from None


def _bind(name: str, result: Any, *parameters: Any) -> Any:
    """With `_check` as its result, the function raises on failure."""
    function = _library[name]
    function.restype, function.argtypes = result, parameters
    return function


_pointer = c_void_p
uf_version = _bind("uf_version", c_char_p)
uf_last_error = _bind("uf_last_error", c_char_p)
uf_open = _bind("uf_open", _check, c_char_p, _pointer, _pointer)
uf_attach = _bind("uf_attach", _check, c_char_p, _pointer, _pointer)
uf_close = _bind("uf_close", None, _pointer)
uf_info_get = _bind("uf_info_get", _check, _pointer, _pointer)
uf_health_get = _bind("uf_health_get", _check, _pointer, _pointer)
uf_material_get = _bind("uf_material_get", _check, _pointer, c_uint16, _pointer)
uf_material_find = _bind("uf_material_find", _check, _pointer, c_char_p, _pointer)

uf_cursor_create = _bind("uf_cursor_create", _check, _pointer, _pointer)
uf_cursor_destroy = _bind("uf_cursor_destroy", None, _pointer)
uf_cursor_set_frame = _bind("uf_cursor_set_frame", None, _pointer, *[c_double] * 4)
uf_cursor_set_allowance = _bind("uf_cursor_set_allowance", None, _pointer, c_double)
uf_cursor_hint = _bind("uf_cursor_hint", None, _pointer, *[c_double] * 4)
uf_cursor_prefetch = _bind("uf_cursor_prefetch", None, _pointer, *[c_double] * 3)
uf_cursor_ready = _bind("uf_cursor_ready", c_int, _pointer)
uf_cursor_wait = _bind("uf_cursor_wait", _check, _pointer, *[c_double] * 4)
uf_cursor_counters = _bind("uf_cursor_counters", _check, _pointer, _pointer)

uf_query = _bind("uf_query", c_uint32, _pointer, *[c_double] * 3, _pointer)
uf_query_batch = _bind("uf_query_batch", c_uint32, _pointer, c_size_t, *[_pointer] * 4)
uf_query_all = _bind("uf_query_all", c_size_t, _pointer, c_double, c_double, _pointer, c_size_t)
uf_wheel_contact = _bind("uf_wheel_contact", c_uint32, _pointer, _pointer, _pointer)
uf_ray_cast = _bind("uf_ray_cast", c_uint32, _pointer, _pointer, _pointer)
uf_ray_cast_batch = _bind("uf_ray_cast_batch", c_uint32, _pointer, c_size_t, _pointer, _pointer)

uf_soil_step = _bind("uf_soil_step", c_uint32, _pointer, _pointer, c_double, _pointer)
uf_soil_info_get = _bind("uf_soil_info_get", _check, _pointer, _pointer)
uf_ruts_save = _bind("uf_ruts_save", _check, _pointer, c_char_p)
uf_ruts_load = _bind("uf_ruts_load", _check, _pointer, c_char_p)
uf_ruts_reset = _bind("uf_ruts_reset", _check, _pointer)
uf_ruts_export = _bind("uf_ruts_export", _check, _pointer, c_char_p, _pointer)

uf_event_apply = _bind("uf_event_apply", _check, _pointer, _pointer, _pointer)
uf_hazards_get = _bind("uf_hazards_get", _check, _pointer, _pointer)
uf_generation = _bind("uf_generation", c_uint32, _pointer)
uf_event_get = _bind("uf_event_get", _check, _pointer, c_uint32, _pointer, _pointer)
uf_events_load = _bind("uf_events_load", _check, _pointer, c_char_p)
uf_events_advance = _bind("uf_events_advance", _check, _pointer, c_double)
uf_events_advance_to_generation = _bind("uf_events_advance_to_generation", _check, _pointer,
                                        c_uint32)
uf_vehicle_load = _bind("uf_vehicle_load", _check, c_char_p, _pointer)
uf_mobility_map = _bind("uf_mobility_map", _check, _pointer, _pointer, _pointer)
uf_mobility_free = _bind("uf_mobility_free", None, _pointer)
uf_route_find = _bind("uf_route_find", _check, _pointer, _pointer, _pointer)
uf_route_free = _bind("uf_route_free", None, _pointer)


def library_version() -> str:
    return str(uf_version().decode())


def c_text(text: FilePath) -> bytes:
    """Refuses what C would cut short."""
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ArgumentError(f"{text!r} has a null character")
    return encoded


def c_unsigned(name: str, value: int, bits: int) -> int:
    """Refuses what ctypes would wrap."""
    if not 0 <= value < 2**bits:
        raise ArgumentError(f"{name} is {value}; it must be from 0 to {2**bits - 1}")
    return value


class Handle:
    """Owns a C object until the last reference goes, so none is freed under a running call."""

    def __init__(self, create: Any, destroy: Any, *arguments: Any, owner: object = None) -> None:
        self.pointer, self._destroy, self._owner = c_void_p(), destroy, owner
        create(*arguments, ctypes.byref(self.pointer))

    def __del__(self) -> None:
        # The collector takes a cycle in any order, and a terrain destroys the cursors it still has.
        if self._owner is None or hasattr(self._owner, "pointer"):
            self._destroy(self.pointer)
        del self.pointer
