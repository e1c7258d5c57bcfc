"""Queries of the ground."""

import math
import os
import weakref
from contextlib import contextmanager
from ctypes import addressof, byref, c_void_p
from typing import Any, Collection, Iterator, Literal, NoReturn, Sequence, TypeVar, overload

from numpy.typing import ArrayLike, NDArray

from . import _library as c
from ._arrays import (Records, broadcast_shape, call_for_all, call_for_each, contiguous, doubles,
                      numbers)
from ._errors import ArgumentError
from ._height_scan import height_scan
from ._library import Handle, c_unsigned, uf_query
from ._samples import FIELDS, Sample, Samples
from ._structs import (Contact, Counters, Ray, RayHit, SampleArrays, SoilForce, SoilWheel, Wheel,
                       filled, sized)

Point = Sequence[float] | NDArray[Any]
ContactModel = Literal["single_point", "four_point", "enveloping"]
Self = TypeVar("Self", bound="Cursor")

_CONTACT_MODELS = ["single_point", "four_point", "enveloping"]
_MAX_SURFACES = 16
_RAY_CELLS = 2**24
_NUMBER = (float, int)
_open_cursors: "weakref.WeakSet[Cursor]" = weakref.WeakSet()


class Cursor:
    """One vehicle's view of a terrain, from `Terrain.cursor()`. Threads may share it.

    A call borrows an idle C cursor, or makes another if a second thread has that one. With no lock
    there is nothing for a fork to catch held, and one thread always gets the same C cursor.
    """

    def __init__(self, terrain: Handle, frame: tuple[float, ...], allowance: float) -> None:
        self._terrain: Handle | None = terrain
        self._frame, self._allowance = frame, allowance
        self._idle: list[Handle] = []
        _open_cursors.add(self)

    @overload
    def query(  # type: ignore[misc]
            self, x: float, y: float, z_ref: float | None = None, *,
            fields: Collection[str] = ...) -> Sample: ...

    @overload
    def query(self, x: ArrayLike, y: ArrayLike, z_ref: ArrayLike | None = None, *,
              fields: Collection[str] = ...) -> Samples: ...

    def query(self, x: Any, y: Any, z_ref: Any = None, *,
              fields: Collection[str] = FIELDS) -> Sample | Samples:
        """The highest surface at or below `z_ref` plus the allowance; by default the top one.

        Numbers give a Sample. Arrays are broadcast together and give Samples, with only the
        `fields` that are named, and `status`.
        """
        reference = math.inf if z_ref is None else z_ref
        if not (isinstance(x, _NUMBER) and isinstance(y, _NUMBER)
                and isinstance(reference, _NUMBER)):
            return self._query_arrays(x, y, z_ref, fields)
        # As _borrowed() does, which would double the time of this call.
        idle = self._idle
        try:
            cursor = idle.pop()
        except IndexError:
            cursor = self._new_cursor()
        sample = Sample()
        try:
            uf_query(cursor.pointer, x, y, reference, addressof(sample))
        finally:
            idle.append(cursor)
        return sample

    def query_all(self, x: float, y: float) -> list[Sample]:
        """Every surface over a point, lowest first."""
        samples = (Sample * _MAX_SURFACES)()
        with self._borrowed() as cursor:
            return list(samples[:c.uf_query_all(cursor, x, y, samples, _MAX_SURFACES)])

    def height_scan(self, position: ArrayLike, yaw: ArrayLike, pattern: ArrayLike, *,
                    fields: Collection[str] = ("z",)) -> Samples:
        """The ground at a pattern of points around each of many vehicles, on each one's own level.

        `position` has a last axis of x, y and z; without z, the top surface is taken. `yaw` is in
        radians, counter-clockwise from +x, and is broadcast with it. `pattern` has a last axis of
        metres forward and to the left. The answers have the vehicles' axes and then the pattern's.
        """
        return height_scan(self.query, position, yaw, pattern, fields)

    def wheel_contact(self, hub: Point, axle: Point, radius: float, width: float = 0,
                      model: ContactModel = "single_point") -> Contact:
        """Where a wheel meets the ground. `axle` is a direction, towards either side."""
        wheel = sized(Wheel, hub=numbers("hub", hub, 3), axle=numbers("axle", axle, 3),
                      radius=radius, width=width, model=_contact_model(model))
        with self._borrowed() as cursor:
            return filled(Contact, c.uf_wheel_contact, cursor, byref(wheel))

    def wheel_contacts(self, hub: ArrayLike, axle: ArrayLike, radius: ArrayLike,
                       width: ArrayLike = 0, model: ContactModel = "single_point") -> Records:
        """`wheel_contact` for arrays, which are broadcast: a record array of Contact's members."""
        with self._borrowed() as cursor:
            return call_for_each(lambda wheel, out: c.uf_wheel_contact(cursor, wheel, out),
                                 Wheel, Contact, {"hub": hub, "axle": axle},
                                 {"radius": radius, "width": width, "model": _contact_model(model)})

    def soil_step(self, hub: Point, axle: Point, velocity: Point, spin: float, radius: float,
                  width: float, dt: float) -> SoilForce:
        """Presses a rigid wheel into the soil for `dt` seconds, and leaves its rut. `spin` is in
        rad/s, right-handed about `axle`. A bad wheel or step changes nothing, and its status is
        BAD_INPUT.

        A cursor remembers how far each wheel has sheared the soil, so give each thread its own.
        """
        wheel = sized(SoilWheel, hub=numbers("hub", hub, 3), axle=numbers("axle", axle, 3),
                      velocity=numbers("velocity", velocity, 3), spin=spin, radius=radius,
                      width=width)
        with self._borrowed() as cursor:
            return filled(SoilForce, c.uf_soil_step, cursor, byref(wheel), dt)

    def ray_cast(self, origin: Point, direction: Point, length: float = math.inf, *,
                 start: float = 0, max_cells: int = _RAY_CELLS) -> RayHit:
        """The first surface along a ray. If `max_cells` run out first, the status is UNFINISHED:
        cast again, with `start` at the distance reached."""
        ray = sized(Ray, origin=numbers("origin", origin, 3),
                    direction=numbers("direction", direction, 3), length=length, start=start,
                    max_cells=c_unsigned("max_cells", max_cells, 32))
        with self._borrowed() as cursor:
            return filled(RayHit, c.uf_ray_cast, cursor, byref(ray))

    def ray_casts(self, origin: ArrayLike, direction: ArrayLike, length: ArrayLike = math.inf, *,
                  start: ArrayLike = 0, max_cells: int = _RAY_CELLS) -> Records:
        """`ray_cast` for arrays, which are broadcast: a record array of RayHit's members. It is
        quickest when each ray is near the one before, as in a lidar's sweep."""
        cells = c_unsigned("max_cells", max_cells, 32)
        with self._borrowed() as cursor:
            return call_for_all(lambda n, rays, out: c.uf_ray_cast_batch(cursor, n, rays, out),
                                Ray, RayHit, {"origin": origin, "direction": direction},
                                {"length": length, "start": start, "max_cells": cells})

    def wait(self, x: float, y: float, radius: float, timeout: float = 10) -> None:
        """Blocks until a disc is resident, on a terrain that is attached or real-time."""
        with self._borrowed() as cursor:
            c.uf_cursor_wait(cursor, x, y, radius, timeout)

    def prefetch(self, x: float, y: float, radius: float) -> None:
        """Asks for a disc without blocking; `ready()` tells when it has come."""
        with self._borrowed() as cursor:
            c.uf_cursor_prefetch(cursor, x, y, radius)

    def ready(self) -> bool:
        with self._borrowed() as cursor:
            return bool(c.uf_cursor_ready(cursor))

    def hint(self, x: float, y: float, vx: float, vy: float) -> None:
        """Tells the loader where the vehicle is going."""
        with self._borrowed() as cursor:
            c.uf_cursor_hint(cursor, x, y, vx, vy)

    def counters(self) -> Counters:
        """Of the C cursor that was used last, so of all calls if one thread made them."""
        with self._borrowed() as cursor:
            return filled(Counters, c.uf_cursor_counters, cursor)

    def close(self) -> None:
        """Calls that other threads have begun still finish; later ones raise."""
        self._terrain, self._idle = None, []

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a terrain or cursor cannot be pickled or copied; "
                        "open or attach in each process")

    def _query_arrays(self, x: ArrayLike, y: ArrayLike, z_ref: ArrayLike | None,
                      fields: Collection[str]) -> Sample | Samples:
        given = {"x": doubles("x", x), "y": doubles("y", y)}
        if z_ref is not None:
            given["z_ref"] = doubles("z_ref", z_ref)
        shape = broadcast_shape({name: array.shape for name, array in given.items()})
        if shape == ():
            return self.query(*map(float, given.values()))
        samples = Samples(shape, [fields] if isinstance(fields, str) else fields)
        out = sized(SampleArrays, **{name: array.ctypes.data
                                     for name, array in vars(samples).items() if name != "normal"})
        columns = [contiguous(array, shape) for array in given.values()]
        x_at, y_at, z_at, *_ = [column.ctypes.data for column in columns] + [None]
        with self._borrowed() as cursor:
            c.uf_query_batch(cursor, math.prod(shape), x_at, y_at, z_at, byref(out))
        return samples

    def _open_terrain(self) -> Handle:
        """Keep the result until the C call that uses it has returned."""
        terrain = self._terrain
        if terrain is None:
            raise ArgumentError(f"this {type(self).__name__.lower()} is closed") from None
        return terrain

    def _new_cursor(self) -> Handle:
        terrain = self._open_terrain()
        cursor = Handle(c.uf_cursor_create, c.uf_cursor_destroy, terrain.pointer, owner=terrain)
        if self._frame:
            c.uf_cursor_set_frame(cursor.pointer, *self._frame)
        c.uf_cursor_set_allowance(cursor.pointer, self._allowance)
        return cursor

    @contextmanager
    def _borrowed(self) -> Iterator[c_void_p]:
        idle = self._idle
        try:
            cursor = idle.pop()
        except IndexError:
            cursor = self._new_cursor()
        try:
            yield cursor.pointer
        finally:
            idle.append(cursor)


def _contact_model(name: str) -> int:
    if name not in _CONTACT_MODELS:
        raise ArgumentError(f"there is no model {name!r}; choose from {', '.join(_CONTACT_MODELS)}")
    return _CONTACT_MODELS.index(name)


def _drop_the_parents_cursors() -> None:
    """A server follows each C cursor as one vehicle, so a forked child makes its own."""
    for cursor in _open_cursors:
        cursor._idle = []


if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(after_in_child=_drop_the_parents_cursors)
