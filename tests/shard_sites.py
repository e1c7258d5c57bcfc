"""Sources for the tests and the benchmark of shards."""

import struct
from pathlib import Path
from typing import Any

import numpy as np
from harness import write_raster
from numpy.typing import ArrayLike, NDArray


def hills(x: ArrayLike, y: ArrayLike) -> Any:
    x, y = np.asarray(x), np.asarray(y)
    return (300 + 40 * np.sin(x / 370) * np.cos(y / 290) + 9 * np.sin(x / 61 + y / 83)
            + np.sin(x / 7) * np.sin(y / 9) / 2)


def hill_posts(side: int, west: int = 0, south: int = 0) -> NDArray[np.float32]:
    """Posts 1 m apart, from the south."""
    x = np.arange(side, dtype=np.float32)
    return np.asarray(hills(x + west, x[:, None] + south), np.float32)


def write_dem_tiles(folder: Path, across: int, side: int) -> None:
    for i in range(across):
        for j in range(across):
            west, south = i * side, j * side
            write_raster(folder / f"tile_{i}_{j}.bil", hill_posts(side, west, south), west, south)


def write_cloud_tiles(folder: Path, across: int, side: int, density: float) -> None:
    """LAS 1.2 files of classified ground, `side` metres square."""
    for i in range(across):
        for j in range(across):
            count = int(side * side * density)
            x, y = (np.random.default_rng([i, j]).random((2, count)) + [[i], [j]]) * side
            points = np.zeros(count, [("at", "<i4", 3), ("intensity", "<u2"), ("returns", "u1"),
                                      ("class", "u1"), ("rest", "<u4")])
            points["at"] = np.column_stack([x, y, hills(x, y)]) * 1000
            points["returns"], points["class"] = 0b001001, 2
            box = np.column_stack([points["at"].max(0), points["at"].min(0)]).ravel() / 1000
            header = struct.pack("<4s20x2B68xHIIBHI5I12d", b"LASF", 1, 2, 227, 227, 0, 0, 20, count,
                                 count, 0, 0, 0, 0, *[0.001] * 3, 0, 0, 0, *box)
            (folder / f"cloud_{i}_{j}.las").write_bytes(header + points.tobytes())


def write_town(path: Path, blocks: int) -> None:
    """An OBJ file: a sloping street plan that is turned off the lattice, with a raised pavement and
    a house in each block of 40 m, and a deck over the first street."""
    lines: list[str] = []

    def polygon(*corners: tuple[float, float, float]) -> None:
        for u, v, z in corners:
            lines.append(f"v {0.96 * u - 0.28 * v} {0.28 * u + 0.96 * v} {z + u / 50}")
        lines.append("f " + " ".join(str(k - len(corners)) for k in range(len(corners))))

    def slab(material: str, u0: float, v0: float, u1: float, v1: float, low: float,
             high: float) -> None:
        lines.append(f"usemtl {material}")
        ring = [(u0, v0), (u1, v0), (u1, v1), (u0, v1)]
        polygon(*[(u, v, high) for u, v in ring])
        for a, b in zip(ring, ring[1:] + ring[:1]):
            polygon((*a, low), (*b, low), (*b, high), (*a, high))

    slab("asphalt", 0, 0, 40 * blocks, 40 * blocks, -1, 0)
    for u in range(0, 40 * blocks, 40):
        for v in range(0, 40 * blocks, 40):
            slab("concrete", u + 4, v + 4, u + 36, v + 36, 0, 0.15)
            slab("concrete", u + 10, v + 10, u + 22, v + 19, 0.15, 6)
    slab("asphalt", 0, 36, 40 * blocks, 44, 5, 5.5)
    path.write_text("\n".join(lines) + "\n")
