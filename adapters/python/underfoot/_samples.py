"""The answers to queries: for one point, and for arrays of them."""

import ctypes
import enum
from ctypes import c_double, c_float, c_uint8, c_uint16, c_uint32
from typing import TYPE_CHECKING, Any, Collection

import numpy as np
from numpy.typing import NDArray

from ._errors import ArgumentError


class Status(enum.IntFlag):
    """The bits of `status`, which is 0 for an exact answer."""

    COARSE = 1
    OUTSIDE = 2
    FILLED = 4
    BELOW = 8
    BAD_INPUT = 16
    OVERLAY_UNKNOWN = 32
    INEXACT = 64
    UNFINISHED = 256
    RUT_LOST = 512
    DEGRADED = COARSE | OUTSIDE | BAD_INPUT | OVERLAY_UNKNOWN


class Overlay(enum.IntFlag):
    """The bits of `overlay`."""

    FLOODED = 1
    BURNED = 2
    PATCHED = 4
    DEFORMED = 8


FIELDS: dict[str, Any] = {
    "z": np.float64, "normal": np.float32, "error": np.float32, "friction": np.float32,
    "water_depth": np.float32, "material": np.uint16, "layer": np.uint8, "overlay": np.uint8,
    "status": np.uint32, "generation": np.uint32,
}


class Sample(ctypes.Structure):
    """The ground at one point. It is the C API's uf_sample, so nothing is converted until read."""

    z: float
    nx: float
    ny: float
    nz: float
    error: float
    friction: float
    water_depth: float
    material: int
    layer: int
    overlay: int
    status: int
    generation: int

    _fields_ = [("z", c_double), ("nx", c_float), ("ny", c_float), ("nz", c_float),
                ("error", c_float), ("friction", c_float), ("water_depth", c_float),
                ("material", c_uint16), ("layer", c_uint8), ("overlay", c_uint8),
                ("status", c_uint32), ("generation", c_uint32), ("reserved", c_uint32 * 5)]

    @property
    def normal(self) -> NDArray[np.float32]:
        """The unit normal: nx, ny and nz."""
        return np.array((self.nx, self.ny, self.nz), np.float32)

    def __repr__(self) -> str:
        return f"Sample({', '.join(f'{name}={getattr(self, name)}' for name in FIELDS)})"


class Samples:
    """The ground at many points. Each array has the points' shape; `normal` has a last axis of 3,
    and `nx`, `ny` and `nz` are views of it."""

    z: NDArray[np.float64]
    normal: NDArray[np.float32]
    nx: NDArray[np.float32]
    ny: NDArray[np.float32]
    nz: NDArray[np.float32]
    error: NDArray[np.float32]
    friction: NDArray[np.float32]
    water_depth: NDArray[np.float32]
    material: NDArray[np.uint16]
    layer: NDArray[np.uint8]
    overlay: NDArray[np.uint8]
    status: NDArray[np.uint32]
    generation: NDArray[np.uint32]

    def __init__(self, shape: tuple[int, ...], fields: Collection[str]) -> None:
        """Unfilled arrays for these fields, and for `status`, without which none can be trusted."""
        for name in {*fields, "status"}:
            if name not in FIELDS:
                raise ArgumentError(f"there is no field {name!r}; choose from {', '.join(FIELDS)}")
            if name == "normal":
                planes = np.empty((3, *shape), np.float32)
                self.nx, self.ny, self.nz = planes[0, ...], planes[1, ...], planes[2, ...]
                self.normal = planes.transpose(*range(1, planes.ndim), 0)
            else:
                setattr(self, name, np.empty(shape, FIELDS[name]))

    if not TYPE_CHECKING:
        def __getattr__(self, name):
            reason = "was left out of `fields`" if name in FIELDS else "is no field of Samples"
            raise AttributeError(f"{name!r} {reason}")

    def __repr__(self) -> str:
        names = [name for name in FIELDS if name in vars(self)]
        return f"<Samples of shape {self.status.shape}: {', '.join(names)}>"
