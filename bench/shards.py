"""A compile in 8 shards beside an ordinary one, in CPU time: scripts/bench shards [-- CASE...]"""

import filecmp
import os
import sys
import tempfile
from pathlib import Path

from harness import PROGRAM, run, write_raster
from shard_sites import hill_posts, write_cloud_tiles, write_town

SHARDS = 8


def cost_of(*arguments: object) -> tuple[float, float]:
    """Seconds of CPU and MB of memory. Its own process would add Python's memory to the second."""
    with tempfile.NamedTemporaryFile("r") as figures:
        run("time", "-f", "%U %S %M", "-o", figures.name, PROGRAM, *arguments)
        user, system, kilobytes = map(float, figures.read().split())
    return user + system, kilobytes / 1000


def dem() -> list[str]:
    write_raster(Path("dem.bil"), hill_posts(8193), 0, 0)
    run("gdal_translate", "-q", "-co", "TILED=YES", "-co", "COMPRESS=DEFLATE", "-co", "ZLEVEL=1",
        "dem.bil", "dem.tif")
    return ["dem.tif"]


def coarse_leaves() -> list[str]:
    """Leaves of 8 x 8 cells, as a terrain of 4 billion posts has."""
    return [*dem(), "--hazard-spacing", "8"]


def town() -> list[str]:
    write_town(Path("town.obj"), 40)
    return ["town.obj", "--up", "z"]


def clouds() -> list[str]:
    write_cloud_tiles(Path(), 10, 100, 4)
    return ["cloud_*.las"]


def measure(name: str, words: list[str]) -> None:
    ordinary, ordinary_memory = cost_of("compile", *words, "-o", "ordinary.ufdb")
    plan, _ = cost_of("compile", *words, "--plan-only", "-o", "plan")
    parts = [f"part{k}" for k in range(SHARDS)]
    planned = ["compile", *words, "--plan", "plan", "--shard"]
    shards = [cost_of(*planned, f"{k}/{SHARDS}", "-o", part)[0] for k, part in enumerate(parts)]
    merge, merge_memory = cost_of("merge", *parts, "-o", "merged.ufdb")
    assert filecmp.cmp("ordinary.ufdb", "merged.ufdb", shallow=False)

    serial, ratio = plan + merge, (plan + sum(shards) + merge) / ordinary
    print(f"{name}: one compile {ordinary:.2f} s and {ordinary_memory:.0f} MB; "
          f"the plan {plan:.2f} s; "
          f"{SHARDS} shards {sum(shards):.2f} s, from {min(shards):.2f} to {max(shards):.2f} s; "
          f"the merge {merge:.2f} s and {merge_memory:.0f} MB")
    print(f"{name}: in shards / one compile: {ratio:.2f}, target at most 1.3: "
          f"{'met' if ratio <= 1.3 else 'MISSED'}")
    print(f"{name}: the serial share is {serial / ordinary:.0%}, so 100 machines are at most "
          f"{ordinary / (serial + sum(shards) / 100):.1f} x as fast as one", flush=True)


for case in (dem, coarse_leaves, town, clouds):
    if case.__name__ in sys.argv[1:] or len(sys.argv) == 1:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            measure(case.__name__, case())
