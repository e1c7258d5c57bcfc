"""A terrain: opening it, what it is, its events and its routes."""

import math
import re
import weakref
from ctypes import Array, addressof, byref, c_double, c_uint16
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _library as c
from ._arrays import Doubles, contiguous, doubles, numbers
from ._cursor import Cursor, Point
from ._errors import ArgumentError
from ._library import FilePath, Handle, c_text, c_unsigned
from ._mobility import Mobility, c_vehicle, mobility_from
from ._structs import (Event, FoundRoute, Hazards, Health, Info, Material, MobilityRequest, Options,
                       RouteRequest, SoilInfo, Struct, Vehicle, c_layout, filled, sized)

_ALLOWANCE = 0.5
# In the order of UF_EVENT_*, which count from 1, and of the bits of UF_GIVEN_*.
EVENT_KINDS = ["flood", "fire", "patch", "weather", "barrier", "retreat", "undo", "reset",
               "crater", "berm"]
EVENT_NUMBERS = ["at", "level", "stage", "min_density", "radius", "fraction", "bounds", "friction",
                 "z_range", "wetness", "crest", "depth", "height", "width"]


@dataclass(frozen=True, eq=False)
class Route:
    """`points` has a row of x, y and z for each. `length` is in plan. `time` is in seconds, if
    the route is a vehicle's."""

    points: Doubles
    length: float
    generation: int
    time: float | None = None


@dataclass(frozen=True)
class PastEvent:
    """`getattr(terrain, kind)(**options)` applies it again. `time` is seconds into the run."""

    generation: int
    time: float
    kind: str
    options: dict[str, Any]


class Terrain(Cursor):
    """From `open()` or `attach()`. It answers queries itself, in the database's coordinates, which
    events and routes use too. Threads may share it.

    An event returns once every query will see it, with the state that it leaves.
    """

    def __init__(self, terrain: Handle) -> None:
        super().__init__(terrain, (), _ALLOWANCE)
        self._cursors: list[weakref.ref[Cursor]] = []
        self.info: Info = self._get(Info, c.uf_info_get)

    def cursor(self, origin: Point = (0, 0, 0), yaw: float = 0,
               allowance: float = _ALLOWANCE) -> Cursor:
        """A view for one vehicle, which the loader follows. Its points, heights and normals are in
        a frame at `origin`, turned counter-clockwise by `yaw` radians."""
        frame = (*numbers("origin", origin, 3), yaw)
        if not all(map(math.isfinite, frame)) or not allowance >= 0:
            raise ArgumentError("origin and yaw must be finite, and allowance at least 0")
        cursor = Cursor(self._open_terrain(), frame if any(frame) else (), allowance)
        cursor._idle.append(cursor._new_cursor())
        self._cursors.append(weakref.ref(cursor, self._cursors.remove))
        return cursor

    def close(self) -> None:
        """Closes its cursors too. Calls that other threads have begun still finish."""
        super().close()
        for cursor in filter(None, [reference() for reference in self._cursors.copy()]):
            cursor.close()

    def health(self) -> Health:
        return self._get(Health, c.uf_health_get)

    def material(self, id_or_name: int | np.integer[Any] | str) -> Material:
        known = self.material_id(id_or_name) if isinstance(id_or_name, str) else int(id_or_name)
        return self._get(Material, c.uf_material_get, c_unsigned("a material's id", known, 16))

    def material_id(self, name: str) -> int:
        found = c_uint16()
        self._call(c.uf_material_find, c_text(name), byref(found))
        return found.value

    def soil_info(self) -> SoilInfo:
        return self._get(SoilInfo, c.uf_soil_info_get)

    def save_ruts(self, path: FilePath) -> None:
        """Writes every rut to a file, which `underfoot serve --ruts` takes too."""
        self._call(c.uf_ruts_save, c_text(path))

    def load_ruts(self, path: FilePath) -> None:
        """Adds a file's ruts to the terrain's. Where both have one, the deeper stays."""
        self._call(c.uf_ruts_load, c_text(path))

    def reset_ruts(self) -> None:
        self._call(c.uf_ruts_reset)

    def export_ruts(self, path: FilePath, bounds: Point | None = None) -> None:
        """Writes the ruts' depths as a GeoTIFF: all, or those within xmin, ymin, xmax, ymax."""
        box = None if bounds is None else (c_double * 4)(*numbers("bounds", bounds, 4))
        self._call(c.uf_ruts_export, c_text(path), box)

    def flood(self, *, level: float | None = None, stage: float | None = None,
              at: Point | None = None, id: str | None = None) -> Hazards:
        """Water up to an absolute `level`, or a `stage` above the rivers; from them, or from `at`.
        The same `id` again changes that flood's height."""
        return self._apply("flood", level=level, stage=stage, at=at, id=id)

    def fire(self, at: Point, *, min_density: float | None = None, radius: float | None = None,
             fraction: float | None = None) -> Hazards:
        """Burns the vegetation that can be reached from `at`, or the nearest `fraction` of it."""
        return self._apply("fire", at=at, min_density=min_density, radius=radius, fraction=fraction)

    def patch(self, *, bounds: Point | None = None, at: Point | None = None,
              radius: float | None = None, friction: float | None = None,
              material: str | None = None, z_range: Point | None = None) -> Hazards:
        """Gives a rectangle or a disc a friction or a material."""
        return self._apply("patch", bounds=bounds, at=at, radius=radius, friction=friction,
                           material=material, z_range=z_range)

    def weather(self, wetness: float) -> Hazards:
        """From each material's dry friction, at 0, to its wet one, at 1."""
        return self._apply("weather", wetness=wetness)

    def barrier(self, line: ArrayLike, crest: float) -> Hazards:
        """A dam or firebreak along rows of x and y."""
        return self._apply_along("barrier", line, crest=crest)

    def crater(self, at: Point, radius: float, depth: float) -> Hazards:
        """A bowl in the outdoor ground, `depth` deep at its centre."""
        return self._apply("crater", at=at, radius=radius, depth=depth)

    def berm(self, line: ArrayLike, height: float, width: float) -> Hazards:
        """A bank along rows of x and y, `width` from foot to foot. It holds water."""
        return self._apply_along("berm", line, height=height, width=width)

    def retreat(self, id: str | None = None) -> Hazards:
        """Drains one flood, or all."""
        return self._apply("retreat", id=id)

    def undo(self) -> Hazards:
        """Takes back the last event that still stands."""
        return self._apply("undo")

    def reset(self) -> Hazards:
        """Takes back every event."""
        return self._apply("reset")

    def hazards(self) -> Hazards:
        return self._get(Hazards, c.uf_hazards_get)

    @property
    def generation(self) -> int:
        """How many events a query would have seen now."""
        return int(self._call(c.uf_generation))

    def event(self, generation: int) -> PastEvent:
        """The one that made a generation, from 1 to the present one."""
        event, time = sized(Event), c_double()
        self._call(c.uf_event_get, c_unsigned("generation", generation, 32), byref(event),
                   byref(time))
        return PastEvent(generation, time.value, EVENT_KINDS[event.kind - 1], _options_of(event))

    def load_events(self, path: FilePath) -> None:
        """Reads a scenario or a journal, and applies none of it yet. Not when attached."""
        self._call(c.uf_events_load, c_text(path))

    def advance(self, time: float = math.inf) -> None:
        """Applies the loaded events up to this time in seconds; by default all."""
        self._call(c.uf_events_advance, time)

    def advance_to_generation(self, generation: int) -> None:
        self._call(c.uf_events_advance_to_generation, c_unsigned("generation", generation, 32))

    def mobility(self, vehicle: Vehicle | FilePath, *, bounds: Point | None = None,
                 spacing: float = 0) -> Mobility:
        """Where a vehicle can go now, and how fast. `vehicle` may be the path of its file. Pixels
        are no wider than `spacing`, nor than a leaf."""
        given = c_vehicle(vehicle)
        request = sized(MobilityRequest, vehicle=addressof(given), spacing=spacing)
        if bounds is not None:
            request.bounds = numbers("bounds", bounds, 4)
        terrain = self._open_terrain()
        return mobility_from(
            Handle(c.uf_mobility_map, c.uf_mobility_free, terrain.pointer, byref(request)))

    def route(self, start: Point, end: Point, *, max_slope: float | None = None,
              ford: float | None = None, vehicle: Vehicle | FilePath | None = None) -> Route:
        """A short way round floods, fires, barriers and slopes over `max_slope` degrees (30),
        through water no deeper than `ford` (0). An end is x and y, and optionally a z that chooses
        its surface.

        With a `vehicle` it is the quickest way, and those two limits are by default the vehicle's.
        """
        if max_slope is not None and not max_slope > 0:
            raise ArgumentError(f"max_slope is {max_slope}; it must be more than 0")
        first, last = numbers("start", start, 2, 3), numbers("end", end, 2, 3)
        request = sized(RouteRequest, start=first[:2], end=last[:2])
        if vehicle is None:
            request.max_slope_deg, request.ford = max_slope or 0, ford or 0
        else:
            given = c_vehicle(vehicle)
            given.max_slope = given.max_slope if max_slope is None else max_slope
            given.ford = given.ford if ford is None else ford
            request.vehicle = addressof(given)
        if len(first) == 3:
            request.has_from_z, request.from_z = True, first[2]
        if len(last) == 3:
            request.has_to_z, request.to_z = True, last[2]
        terrain = self._open_terrain()
        owned = Handle(c.uf_route_find, c.uf_route_free, terrain.pointer, byref(request))
        found = c_layout(FoundRoute).from_address(owned.pointer.value)
        column = c_double * found.points
        points = np.column_stack([np.ctypeslib.as_array(column.from_address(address))
                                  for address in (found.x, found.y, found.z)])
        return Route(points, found.length, found.generation,
                     None if vehicle is None else found.time)

    def _call(self, function: Any, *arguments: Any) -> Any:
        terrain = self._open_terrain()
        return function(terrain.pointer, *arguments)

    def _get(self, struct: type[Struct], function: Any, *arguments: Any) -> Struct:
        terrain = self._open_terrain()
        return filled(struct, function, terrain.pointer, *arguments)

    def _apply_along(self, kind: str, line: ArrayLike, **members: Any) -> Hazards:
        points = doubles("line", line)
        if points.shape[1:] != (2,):
            raise ArgumentError(f"line must be rows of x and y; its shape is {points.shape}")
        points = contiguous(points, points.shape)
        return self._apply(kind, line=points.ctypes.data, line_points=len(points), **members)

    def _apply(self, kind: str, **members: Any) -> Hazards:
        event = sized(Event, kind=EVENT_KINDS.index(kind) + 1)
        for name, value in members.items():
            if value is None:
                continue
            if name in EVENT_NUMBERS:
                event.given |= 1 << EVENT_NUMBERS.index(name)
            if isinstance(field := getattr(event, name), Array):
                value = numbers(name, value, len(field))
            setattr(event, name, c_text(value) if name in ("id", "material") else value)
        return self._get(Hazards, c.uf_event_apply, byref(event))


def open(path: FilePath, *, memory: int | str = "256M", realtime: bool = False,
         max_cursors: int = 256, horizon: float = 3, soil: int | str = 0,
         soil_spacing: float = 0.02) -> Terrain:
    """Opens a database in this process. Every answer is exact, unless `realtime` is set: then a
    thread loads `horizon` seconds ahead of the cursors, and no query waits for it.

    `memory` is the most to use for terrain: bytes, or a size such as "2G". `soil` is the same for
    ruts, whose nodes are `soil_spacing` apart. Without it the ground is rigid.
    """
    options = sized(Options, mode=bool(realtime), memory=_bytes("memory", memory),
                    max_cursors=c_unsigned("max_cursors", max_cursors, 32), horizon_s=horizon,
                    soil_memory=_bytes("soil", soil), soil_spacing=soil_spacing)
    return Terrain(Handle(c.uf_open, c.uf_close, c_text(path), byref(options)))


def attach(name: str) -> Terrain:
    """Attaches to `underfoot serve --name NAME`. No query waits: where the server has not loaded a
    page, the answer's status is COARSE."""
    return Terrain(Handle(c.uf_attach, c.uf_close, c_text(name), None))


def _options_of(event: Any) -> dict[str, Any]:
    given = [name for bit, name in enumerate(EVENT_NUMBERS) if event.given >> bit & 1]
    options = {name: getattr(event, name) for name in given}
    options |= {name: tuple(options[name]) for name in given if isinstance(options[name], Array)}
    for name in "id", "material":
        if text := getattr(event, name):
            options[name] = text.decode()
    if event.line_points:
        rows = (c_double * 2 * event.line_points).from_address(event.line)
        options["line"] = [tuple(row) for row in rows]
    return options


def _bytes(name: str, size: int | str) -> int:
    if not isinstance(size, str):
        return c_unsigned(name, int(size), 64)
    parts = re.fullmatch(r"(\d+\.?\d*) ?(?:([KMGT])(?:I?B)?)?", size.upper())
    if parts is None:
        raise ArgumentError(f"{name}: {size!r} is not a size; write bytes, or 512M or 1.5G")
    return _bytes(name, int(float(parts[1]) * 2 ** (10 * " KMGT".index(parts[2] or " "))))
