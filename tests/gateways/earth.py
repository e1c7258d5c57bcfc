"""Geodesy on WGS 84 from its formulas, as an oracle that shares nothing with PROJ."""

from dataclasses import dataclass
from typing import Any, Sequence

import numpy as np

A, F = 6378137.0, 1 / 298.257223563
E2, N = F * (2 - F), F / (2 - F)


def geocentric(place: Sequence[float]) -> Any:
    (lat, lon), h = np.radians(place[:2]), place[2]
    r = A / np.sqrt(1 - E2 * np.sin(lat) ** 2)
    return np.array([(r + h) * np.cos(lat) * np.cos(lon), (r + h) * np.cos(lat) * np.sin(lon),
                     (r * (1 - E2) + h) * np.sin(lat)])


def geodetic(point: Any) -> Any:
    """Of one point, or of the columns of an array."""
    x, y, z = point
    p, lat = np.hypot(x, y), np.arctan2(z, np.hypot(x, y) * (1 - E2))
    for _ in range(3):
        r = A / np.sqrt(1 - E2 * np.sin(lat) ** 2)
        lat = np.arctan2(z + E2 * r * np.sin(lat), p)
    r = A / np.sqrt(1 - E2 * np.sin(lat) ** 2)
    return np.degrees(lat), np.degrees(np.arctan2(y, x)), p / np.cos(lat) - r


def north_east_down(place: Sequence[float]) -> Any:
    """The three directions, as the columns of a matrix."""
    lat, lon = np.radians(place[:2])
    up = np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    east = np.array([-np.sin(lon), np.cos(lon), 0])
    return np.column_stack([np.cross(up, east), east, -up])


def attitude(yaw: float, pitch: float, roll: float) -> Any:
    angles = np.radians([yaw, pitch, roll])
    (cy, cp, cr), (sy, sp, sr) = np.cos(angles), np.sin(angles)
    return (np.array([[cy, -sy, 0], [sy, cy, 0], [0, 0, 1]])
            @ np.array([[cp, 0, sp], [0, 1, 0], [-sp, 0, cp]])
            @ np.array([[1, 0, 0], [0, cr, -sr], [0, sr, cr]]))


@dataclass
class TransverseMercator:
    """By Krueger's series, which is good to a millimetre."""
    meridian: float
    false_easting: float = 500_000
    scale: float = 0.9996

    def mapped(self, latitude: Any, longitude: Any) -> Any:
        sine, lon = np.sin(np.radians(latitude)), np.radians(longitude - self.meridian)
        t = np.sinh(np.arctanh(sine) - np.sqrt(E2) * np.arctanh(np.sqrt(E2) * sine))
        w = np.arctan2(t, np.cos(lon)) + 1j * np.arctanh(np.sin(lon) / np.hypot(1, t))
        terms = [N / 2 - 2 * N**2 / 3 + 5 * N**3 / 16 + 41 * N**4 / 180,
                 13 * N**2 / 48 - 3 * N**3 / 5 + 557 * N**4 / 1440,
                 61 * N**3 / 240 - 103 * N**4 / 140]
        w = w + sum(term * np.sin(2 * j * w) for j, term in enumerate(terms, start=1))
        w *= self.scale * A / (1 + N) * (1 + N**2 / 4 + N**4 / 64)
        return self.false_easting + w.imag, w.real

    def place(self, x: float, y: float, z: float) -> tuple[float, float, float]:
        latitude, longitude = y / 111e3, self.meridian
        for _ in range(20):
            east, north = self.mapped(latitude, longitude)
            latitude += (y - north) / 111e3
            longitude += (x - east) / 111e3 / np.cos(np.radians(latitude))
        return latitude, longitude, z
