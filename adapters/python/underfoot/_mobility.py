"""Vehicles, and maps of where they can go."""

import ctypes
import dataclasses
import enum
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _library as c
from ._arrays import Doubles, doubles
from ._library import FilePath, Handle, c_text, c_unsigned
from ._structs import FoundMobility, Vehicle, c_layout, filled, sized


class Limit(enum.IntEnum):
    """What keeps a vehicle from going faster, or stops it."""

    NONE = 0
    SLOPE = 1
    SOIL = 2
    VEGETATION = 3
    WATER = 4
    FIRE = 5
    SURFACE = 6
    POWER = 7
    OBSTACLE = 8
    OUTSIDE = 9


@dataclass(frozen=True, eq=False)
class Mobility:
    """`speed` is in m/s, and 0 for no-go. `limit` holds `Limit`s. In both, [0, 0] is the south-west
    pixel and rows run north. `bounds` is xmin, ymin, xmax, ymax of the pixels' outer edges."""

    speed: NDArray[np.float32]
    limit: NDArray[np.uint8]
    bounds: tuple[float, float, float, float]
    spacing: float
    generation: int

    @property
    def x(self) -> Doubles:
        """Of each column's centre."""
        return self.bounds[0] + (np.arange(self.speed.shape[1]) + 0.5) * self.spacing

    @property
    def y(self) -> Doubles:
        """Of each row's centre."""
        return self.bounds[1] + (np.arange(self.speed.shape[0]) + 0.5) * self.spacing

    def at(self, x: ArrayLike, y: ArrayLike) -> tuple[Any, Any]:
        """The speed and the limit at points. Off the map they are 0 and `Limit.OUTSIDE`."""
        east, north = doubles("x", x), doubles("y", y)
        west, south, far_east, far_north = self.bounds
        inside = (east >= west) & (east <= far_east) & (north >= south) & (north <= far_north)
        row, column = (
            np.minimum(np.where(inside, offset, 0) // self.spacing, count - 1).astype(int)
            for offset, count in zip((north - south, east - west), self.speed.shape))
        return (np.where(inside, self.speed[row, column], 0)[()],
                np.where(inside, self.limit[row, column], Limit.OUTSIDE.value)[()])


def load_vehicle(path: FilePath) -> Vehicle:
    """Reads a vehicle's TOML file, and fills in the defaults."""
    return filled(Vehicle, c.uf_vehicle_load, c_text(path))


def c_vehicle(vehicle: Vehicle | FilePath) -> Any:
    known = vehicle if isinstance(vehicle, Vehicle) else load_vehicle(vehicle)
    c_unsigned("wheels", known.wheels, 32)
    return sized(Vehicle, **dataclasses.asdict(known))


def mobility_from(owned: Handle) -> Mobility:
    found = c_layout(FoundMobility).from_address(owned.pointer.value)

    def copied(kind: Any, address: int) -> NDArray[Any]:
        return np.array((kind * found.columns * found.rows).from_address(address))

    west, south, east, north = found.bounds
    return Mobility(copied(ctypes.c_float, found.speed), copied(ctypes.c_uint8, found.limit),
                    (west, south, east, north), found.spacing, found.generation)
