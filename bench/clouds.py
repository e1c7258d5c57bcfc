"""Compiling point clouds: a real one beside PDAL, and generated ones of growing size.

    scripts/bench clouds [-- MILLIONS...]

The first part needs lidar/ign_fields.laz in the tests' folder of real data, and PDAL, which it
takes from PATH or else installs with micromamba. The second makes 10 and 100 million points unless
told otherwise, and needs 4 GB in the temporary folder. With 0 it is left out.
"""

import json
import os
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Optional

import numpy as np
from harness import PROGRAM, ROOT, run

ROUNDS = 3
POINTS_PER_M2 = 8
RECORD = np.dtype([("xyz", "<i4", 3), ("intensity", "<u2"), ("returns", "u1"), ("class", "u1"),
                   ("rest", "<u4")])


def cost_of(*command: object) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of a whole process."""
    child = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        sys.exit(f"{command[0]} failed with status {child.returncode}; below 0, that is a signal")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def find_pdal() -> Optional[Path]:
    if found := shutil.which("pdal"):
        return Path(found)
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "underfoot/pdal"
    if not (home / "bin/pdal").exists():
        if not shutil.which("micromamba"):
            return None
        run("micromamba", "create", "--yes", "--prefix", home, "--override-channels", "--channel",
            "conda-forge", "libpdal-core")
    return home / "bin/pdal"


def race_pdal(folder: Path) -> None:
    data = Path(os.environ.get("UNDERFOOT_REAL_DATA", ROOT / "../shared/data"))
    cloud = data / "lidar/ign_fields.laz"
    pdal = find_pdal() if cloud.exists() else None
    if pdal is None:
        print(f"the race with PDAL is skipped: it needs {cloud}, and PDAL or micromamba")
        return
    (folder / "pipeline.json").write_text(json.dumps([
        str(cloud),
        {"type": "filters.expression", "expression": "Classification == 2"},
        {"type": "filters.delaunay"},
        {"type": "filters.faceraster", "resolution": 0.25},
        {"type": "writers.raster", "filename": str(folder / "peer.tif")}]))
    peer, ours = [], []
    for _ in range(ROUNDS):
        peer.append(cost_of(pdal, "pipeline", folder / "pipeline.json"))
        ours.append(cost_of(PROGRAM, "compile", cloud, "--spacing", 0.25, "-o", folder / "a.ufdb"))
    theirs, own = (statistics.median(cpu for cpu, _ in runs) for runs in (peer, ours))
    print(f"{cloud.name} at 0.25 m: compile {own:.2f} s of CPU and {ours[0][1]:.0f} MB, "
          f"PDAL {theirs:.2f} s and {peer[0][1]:.0f} MB")
    print(f"compile / PDAL: {own / theirs:.2f} (target: at most 1)")


def write_survey(path: Path, count: int) -> None:
    """One LAS file of a square, in flight lines that cross the rows in which pages are built."""
    side = (count / POINTS_PER_M2) ** 0.5
    lines, pieces = max(1, round(side / 300)), max(1, round(side / 200))
    each = count // (lines * pieces)
    random = np.random.default_rng(1)
    records = np.zeros(each, RECORD)
    records["returns"], records["class"] = 9, 2
    with open(path, "wb") as file:
        file.write(struct.pack("<4s20x2B68xHIIBHI20x12d", b"LASF", 1, 2, 227, 227, 0, 0,
                               RECORD.itemsize, each * lines * pieces, 0.01, 0.01, 0.01, 0, 0, 0,
                               side, 0, side, 0, 130, 70))
        for line, piece in np.ndindex(lines, pieces):
            x = (line + random.random(each, np.float32)) * np.float32(side / lines)
            y = (piece + random.random(each, np.float32)) * np.float32(side / pieces)
            noise = 0.05 * random.random(each, np.float32)
            z = 100 + 20 * np.sin(x / 310) * np.cos(y / 230) + noise
            records["xyz"] = np.column_stack([x, y, z]) * 100
            records.tofile(file)


def scale(folder: Path, millions: list[float]) -> None:
    first = None
    for size in millions:
        write_survey(folder / "survey.las", round(size * 1e6))
        cpu, peak = cost_of(PROGRAM, "compile", folder / "survey.las", "-o", folder / "survey.ufdb")
        first = first or cpu / size
        print(f"{size:g} million points: {cpu:.1f} s of CPU, or {cpu / size:.2f} s a million, "
              f"{cpu / size / first:.2f} times the first; {peak:.0f} MB (target: under 1000)")


with tempfile.TemporaryDirectory() as scratch:
    race_pdal(Path(scratch))
    scale(Path(scratch), [size for size in map(float, sys.argv[1:] or ["10", "100"]) if size > 0])
