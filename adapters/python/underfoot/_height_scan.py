"""A pattern of points around each of many vehicles, on each vehicle's own level."""

import math
from typing import Any, Callable, Collection

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Doubles, broadcast_shape, doubles
from ._errors import ArgumentError
from ._samples import Samples, Status

# Over this many metres, a slope of 45 degrees rises by the default allowance.
_STRIDE = 0.5
_MOST_STRIDES = 1024
# Temporary arrays of this size stay in the cache, and their memory is used again.
_POINTS_AT_ONCE = 2**15


def height_scan(query: Callable[..., Samples], position: ArrayLike, yaw: ArrayLike,
                pattern: ArrayLike, fields: Collection[str]) -> Samples:
    """Cursor.height_scan(), with that cursor's `query`."""
    places, yaws, offsets = (doubles("position", position), doubles("yaw", yaw),
                             doubles("pattern", pattern))
    if places.shape[-1:] not in [(2,), (3,)]:
        raise ArgumentError(f"position needs a last axis of 3 or 2, not shape {places.shape}")
    if offsets.shape[-1:] != (2,) or not np.isfinite(offsets).all():
        raise ArgumentError(f"pattern needs finite numbers and a last axis of 2; its shape is "
                            f"{offsets.shape}")
    vehicles = broadcast_shape({"position": places.shape[:-1], "yaw": yaws.shape})
    wanted = {fields} if isinstance(fields, str) else set(fields)
    samples = Samples(vehicles + offsets.shape[:-1], wanted)
    places = np.broadcast_to(places, vehicles + places.shape[-1:]).reshape(-1, places.shape[-1])
    yaws, offsets = np.broadcast_to(yaws, vehicles).ravel(), offsets.reshape(-1, 2)
    count = max(1, _POINTS_AT_ONCE // max(1, len(offsets)))
    for first in range(0, len(places), count):
        some = places[first:first + count]
        x, y = _points(some, yaws[first:first + count], offsets)
        start = first * len(offsets)
        # Most points have one surface, and the top one settles them in a single pass.
        top = query(x, y, fields=wanted | {"layer"})
        _store(top, samples, slice(start, start + len(x)))
        if places.shape[1] == 3 and top.layer.any():
            stacked = np.flatnonzero(top.layer)
            x, y = x[stacked], y[stacked]
            z_ref = _follow(query, some[stacked // len(offsets)], x, y, np.hypot(*offsets.T).max())
            _store(query(x, y, z_ref, fields=wanted), samples, start + stacked)
    return samples


def _store(part: Samples, whole: Samples, where: Any) -> None:
    for name, values in vars(whole).items():
        if name != "normal":  # It is a view of nx, ny and nz.
            values.reshape(-1)[where] = getattr(part, name)


def _points(places: Doubles, yaws: Doubles, offsets: Doubles) -> tuple[Any, Any]:
    """x and y, vehicle by vehicle. They are NaN where a pose is not a number."""
    with np.errstate(invalid="ignore"):
        cos, sin = np.cos(yaws)[:, None], np.sin(yaws)[:, None]
    cos[np.isnan(places).any(axis=1)] = np.nan
    forward, left = offsets.T.copy()
    return ((cos * forward - sin * left + places[:, :1]).ravel(),
            (sin * forward + cos * left + places[:, 1:2]).ravel())


def _follow(query: Callable[..., Samples], starts: Doubles, x: Doubles, y: Doubles,
            reach: float) -> Doubles:
    """The z_ref for each point: its vehicle's z, or more if the way there leads up a ramp."""
    x0, y0, z0 = starts.T
    z_ref = z0
    strides = min(math.ceil(reach / _STRIDE), _MOST_STRIDES)
    for stride in range(1, strides):
        share = stride / strides
        ground = query(x0 + (x - x0) * share, y0 + (y - y0) * share, z_ref, fields="z")
        # Inside a wall the only surface is its top, and no ramp leads up to that.
        is_out_of_reach = ground.status & (Status.OUTSIDE | Status.BELOW)
        z_ref = np.where(is_out_of_reach, z_ref, np.maximum(z0, ground.z))
    return np.asarray(z_ref)
