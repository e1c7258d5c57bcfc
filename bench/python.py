"""The Python package against SciPy, and on terrain that is larger than its memory.

scripts/bench python [-- scipy | scan | paging]
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable

import numpy as np
import underfoot
from harness import write_raster
from scipy.interpolate import RegularGridInterpolator

POSTS = 4097


def hills() -> Any:
    """Seeded waves, from 4 km long to 8 m."""
    random, axis = np.random.default_rng(1), np.arange(POSTS)
    lengths = 2.0 ** np.arange(12, 2, -1)[:, None]
    east, north = np.sin(2 * np.pi * (axis / lengths + random.random((2, len(lengths), 1))))
    return (1000 + (north * lengths / 50).T @ east).astype(np.float32)


def scattered(count: int) -> Any:
    return np.random.default_rng(2).uniform(0, POSTS - 1, (2, count))


def race(contenders: dict[str, Callable[[], object]], points: int) -> None:
    """Prints the median of interleaved runs, and its ratio to the first contender's."""
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(9):
        for name, contender in contenders.items():
            started = time.perf_counter()
            contender()
            seconds[name].append(time.perf_counter() - started)
    medians = [statistics.median(runs) for runs in seconds.values()]
    for name, median in zip(contenders, medians):
        print(f"{name:<44}{median / points * 1e9:>9.0f} ns a point{medians[0] / median:>7.1f} x")


def against_scipy(database: Path, heights: Any) -> None:
    axis = np.arange(float(POSTS))
    peer = RegularGridInterpolator((axis, axis), heights.astype(np.float64))
    terrain = underfoot.open(database)
    x, y = scattered(1_000_000)
    rows = np.column_stack([y, x])
    assert np.abs(terrain.query(x, y).z - peer(rows)).max() < 1e-3
    race({"SciPy, a million: height": lambda: peer(rows),
          "Underfoot, a million: height and normal":
              lambda: terrain.query(x, y, fields=("z", "normal")),
          "Underfoot, a million: every field": lambda: terrain.query(x, y)}, len(x))
    few = rows[:1000].tolist()
    race({"SciPy, one at a time: height": lambda: [peer(row) for row in few],
          "Underfoot, one at a time: every field":
              lambda: [terrain.query(east, north).z for north, east in few]}, len(few))


def height_scan(database: Path, heights: Any) -> None:
    """4096 robots with 17 x 11 points each, as is usual in training one to walk."""
    axis = np.arange(float(POSTS))
    peer = RegularGridInterpolator((axis, axis), heights.astype(np.float64))
    terrain = underfoot.open(database)
    x, y = np.clip(scattered(4096), 2, POSTS - 3)
    position = np.column_stack([x, y, terrain.query(x, y).z + 0.5])
    yaw = np.random.default_rng(3).uniform(-np.pi, np.pi, len(x))
    forward, left = (grid.ravel() / 10 for grid in np.mgrid[-8:9, -5:6])
    pattern = np.column_stack([forward, left])

    def with_scipy() -> Any:
        cos, sin = np.cos(yaw)[:, None], np.sin(yaw)[:, None]
        return peer((y[:, None] + sin * forward + cos * left,
                     x[:, None] + cos * forward - sin * left))

    assert np.abs(terrain.height_scan(position, yaw, pattern).z - with_scipy()).max() < 1e-3
    race({"SciPy, around 4096 poses": with_scipy,
          "Underfoot, around 4096 poses": lambda: terrain.height_scan(position, yaw, pattern)},
         len(x) * len(pattern))


def paging(database: Path, heights: Any) -> None:
    terrain = underfoot.open(database, memory="16M")
    x, y = scattered(10**8)
    started = time.process_time()
    s = terrain.query(x, y, fields=("z", "normal"))
    seconds = time.process_time() - started
    whole = underfoot.open(database).query(x[::1000], y[::1000])
    assert not s.status.any() and np.array_equal(s.z[::1000], whole.z)
    health, pages = terrain.health(), terrain.info.pages
    print(f"10^8 points on {pages} pages, in {health.slots} slots: {seconds:.0f} s of CPU, "
          f"{health.pages_loaded} pages loaded ({health.pages_loaded / pages:.1f} times each)")


def main() -> None:
    parts = {"scipy": against_scipy, "scan": height_scan, "paging": paging}
    heights = hills()
    with tempfile.TemporaryDirectory() as folder:
        raster, database = Path(folder, "hills.bil"), Path(folder, "hills.ufdb")
        write_raster(raster, heights, 0, 0)
        underfoot.compile(raster, database, no_hazards=True)
        for name in [word for word in sys.argv[1:] if word in parts] or parts:
            parts[name](database, heights)


if __name__ == "__main__":
    main()
