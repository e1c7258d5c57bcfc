"""A mobility map of 16 million cells beside `gdaldem slope` on the same landscape.

    scripts/bench mobility [-- FOLDER]

Both are whole processes that write a GeoTIFF, and take turns. FOLDER keeps the landscape.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness import PROGRAM, ROOT, run

ROUNDS = 5


def seconds_of(*command: object) -> float:
    start = time.perf_counter()
    run(*command)
    return time.perf_counter() - start


def race(folder: Path) -> None:
    if not (folder / "site.ufdb").exists():
        run(PROGRAM, "generate", "-o", folder / "land", "--size", 32768, "--spacing", 8,
            "--erode", 0, "--water", 0.05)
        run(PROGRAM, "compile", folder / "land/layout.toml", "-o", folder / "site.ufdb")
        # The peer reads its fastest form of input.
        run("gdal_translate", "-q", folder / "land/elevation.tif", folder / "plain.tif")
    peer, ours = [], []
    for _ in range(ROUNDS):
        peer.append(seconds_of("gdaldem", "slope", "-q", folder / "plain.tif",
                               folder / "slope.tif"))
        ours.append(seconds_of(PROGRAM, "mobility", folder / "site.ufdb", "--vehicle",
                               ROOT / "data/vehicles/pickup.toml", "-o", folder / "map.tif"))
    theirs, own = statistics.median(peer), statistics.median(ours)
    print(f"4096 x 4096: mobility {own:.2f} s, gdaldem slope {theirs:.2f} s")
    print(f"mobility / gdaldem slope: {own / theirs:.2f} (target: at most 2)")


with tempfile.TemporaryDirectory() as scratch:
    race(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
