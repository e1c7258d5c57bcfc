"""`compile --shard` and `merge`. The oracle is an ordinary compile, byte for byte."""

import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path
from typing import Callable

import numpy as np
import pytest
from harness import BUILD, PROGRAM, ROOT, bash, example, refusal_of, run, write_raster
from shard_sites import hill_posts, write_cloud_tiles, write_dem_tiles, write_town


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def report_of(*arguments: object) -> tuple[dict[str, object], str]:
    """What a command says of its database, and its notes and warnings."""
    done = subprocess.run([PROGRAM, *map(str, arguments), "--json"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) | {"output": None, "hazard_seconds": None}, done.stderr


def shard(words: list[str], k: int, n: int, folder: str = "parts") -> str:
    os.makedirs(folder, exist_ok=True)
    run(PROGRAM, "compile", *words, "--shard", f"{k}/{n}", "-o", f"{folder}/part{k}")
    return f"{folder}/part{k}"


def all_shards(words: list[str], n: int) -> list[str]:
    """In the shell's order, which has part10 before part2."""
    return sorted(shard(words, k, n) for k in range(n))


def assert_merges_to(parts: list[str], ordinary: str = "ordinary.ufdb") -> None:
    run(PROGRAM, "merge", *parts, "-o", "merged.ufdb")
    assert Path("merged.ufdb").read_bytes() == Path(ordinary).read_bytes()


def layout(text: str) -> list[str]:
    Path("layout.toml").write_text(text)
    return ["layout.toml"]


def dem(side: int = 200) -> list[str]:
    write_raster(Path("dem.bil"), hill_posts(side), 0, 0)
    return ["dem.bil"]


def dem_with_voids() -> list[str]:
    """A lake across several shards, a bay with whole pages in it, and an undeclared marker."""
    posts = hill_posts(400)
    posts[120:290, 170:230] = posts[:140, :140] = -9999
    posts[350, 20] = -888
    write_raster(Path("dem.bil"), posts, 0, 0)
    return ["dem.bil"]


def town() -> list[str]:
    write_town(Path("town.obj"), 4)
    return ["town.obj", "--up", "z"]


def clouds() -> list[str]:
    write_cloud_tiles(Path(), 3, 50, 2)
    Path("cloud_2_2.las").unlink()
    return ["cloud_*.las"]


def tiles() -> list[str]:
    """One is missing, one is off the grid, and one misses its neighbour by a pixel."""
    write_dem_tiles(Path(), 3, 90)
    Path("tile_2_2.bil").unlink()
    write_raster(Path("tile_0_2.bil"), hill_posts(90, 0, 180), 0.3, 180.2)
    write_raster(Path("tile_2_0.bil"), hill_posts(90, 181, 0), 181, 0)
    return ["tile_*.bil", "--no-hazards"]


def landscape() -> list[str]:
    """GeoTIFFs of heights, of land cover with a legend, and of rivers."""
    run(PROGRAM, "generate", "-o", "hills", "--size", "800", "--erode", "0")
    return ["hills/layout.toml", "--surface", "smooth"]


def vegetation() -> list[str]:
    codes = np.random.default_rng(1).choice([21, 23, 41, 71], (30, 30))
    write_raster(Path("cover.bil"), codes, 0, 0, 7)
    return [*dem(), "--landcover", "cover.bil", "--legend", "nlcd", "--hazard-spacing", "8"]


def fitted_roads() -> list[str]:
    """OpenDRIVE at a height that is balanced, OpenCRG that follows the ground, and a course."""
    lane = "<lane id='-1' type='driving'><width sOffset='0' a='6' b='0' c='0' d='0'/></lane>"
    Path("street.xodr").write_text(
        "<OpenDRIVE><header revMajor='1' revMinor='6'/><road id='1' junction='-1' length='20'>"
        "<planView><geometry s='0' x='0' y='0' hdg='0.9' length='20'><line/></geometry></planView>"
        f"<lanes><laneSection s='0'><center><lane id='0'/></center><right>{lane}</right>"
        "</laneSection></lanes></road></OpenDRIVE>")
    shutil.copy(ROOT / "tests/fuzz/seeds/road/text.crg", "road.crg")
    dem()
    return layout("""
        [[source]]
        path = "dem.bil"
        [[source]]
        path = "street.xodr"
        place = { x = 60, y = 50 }
        [[source]]
        path = "road.crg"
        combine = "follow"
        place = { x = 20, y = 170 }
        [[source]]
        course = "iso8608"
        class = "C"
        length = 10.0
        place = { x = 160, y = 20 }
        """)


def coarse_leaves() -> list[str]:
    """Some tiles of leaves lie within a shard, and some across several."""
    return [*dem(513), "--hazard-spacing", "2"]


def scanned() -> list[str]:
    return [*dem(), "--tolerance", "0.05"]


def world() -> list[str]:
    run(PROGRAM, "generate", "--endless", "-o", "world.ufdb")
    return layout('[[source]]\npath = "world.ufdb"\nbounds = [-90, -90, 90, 90]')


def one_page() -> list[str]:
    """Text, which every shard reads whole. Two of three shards are empty."""
    Path("dem.asc").write_text("ncols 2\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 2\n1 2\n3 4\n")
    return ["dem.asc"]


@pytest.mark.parametrize("source, counts", [
    *[(source, [1, 3, 16]) for source in (dem_with_voids, town, clouds)],
    *[(source, [3]) for source in (tiles, landscape, vegetation, fitted_roads, coarse_leaves,
                                   scanned, world, one_page)]])
def test_merge_gives_the_bytes_and_the_report_of_an_ordinary_compile(
        source: Callable[[], list[str]], counts: list[int]) -> None:
    words = source()
    report = report_of("compile", *words, "-o", "ordinary.ufdb")
    for n in counts:
        assert report_of("merge", *all_shards(words, n), "-o", "merged.ufdb") == report
        assert Path("merged.ufdb").read_bytes() == Path("ordinary.ufdb").read_bytes()


def test_shards_of_copies_merge_where_there_are_no_sources() -> None:
    os.mkdir("first")
    os.chdir("first")
    words = landscape()
    run(PROGRAM, "compile", *words, "-o", "../ordinary.ufdb")
    shard(words, 0, 3, "../a")
    os.chdir("..")
    shutil.copytree("first/hills", "second", copy_function=shutil.copy)
    shard([os.path.abspath("second/layout.toml"), *words[1:], "--threads", "3"], 1, 3, "b")
    [plan] = Path("a").glob(".*.ufplan")
    made = plan.stat().st_ino
    shard(["second/layout.toml", *words[1:], "--plan", str(plan)], 2, 3, "c")
    assert plan.stat().st_ino == made
    shutil.rmtree("first")
    shutil.rmtree("second")
    assert_merges_to(["c/part2", str(plan), "a/part0", "b/part1"])


def bytes_read_by(*words: str) -> int:
    return int(re.findall(r"rchar: (\d+)", run("bash", "-ec", '"$@"; cat /proc/$$/io', "-", PROGRAM,
                                               *words))[0])


@pytest.mark.parametrize("pattern", ["tile_*.bil", "cloud_*.las"])
def test_a_shard_reads_only_its_own_part_of_the_sources(pattern: str) -> None:
    if pattern.endswith("bil"):
        write_dem_tiles(Path(), 6, 256)
    else:
        write_cloud_tiles(Path(), 12, 64, 1)
    run(PROGRAM, "compile", pattern, "--plan-only", "-o", "plan")
    own = ["compile", pattern, "--plan", "plan", "-o", "part", "--shard"]
    assert bytes_read_by(*own, "15/16") < bytes_read_by(*own, "0/1") / 3


def test_shares_are_even() -> None:
    words = dem(641)
    pages = [json.loads(run(PROGRAM, "compile", *words, "--shard", f"{k}/7", "-o", "part",
                            "--json"))["pages"] for k in range(7)]
    assert sum(pages) == 100 and set(pages) == {14, 15}


def test_one_message_names_every_fault_and_the_output_is_kept() -> None:
    words = dem()
    run(PROGRAM, "compile", *words, "-o", "ordinary.ufdb")
    parts = [Path(part) for part in all_shards(words, 8)]
    shutil.copy(parts[0], "parts/twin")
    parts[1].unlink()
    parts[2].write_bytes(parts[2].read_bytes()[:-1])
    damaged = bytearray(parts[3].read_bytes())
    damaged[100] ^= 1
    parts[3].write_bytes(damaged)
    shard([*words, "--spacing", "2"], 4, 8)
    shard(words, 5, 9)
    Path("merged.ufdb").write_text("kept")

    message = refusal_of("merge", *Path("parts").iterdir(), "dem.hdr", "-o", "merged.ufdb")
    for expected in ["shard 0/8 is repeated", "parts/twin", "shards 1-2,5 of 8 are missing",
                     "part2 is truncated", "part3 is damaged", "part4 is stale", "`spacing = 2.0`",
                     "part5 is stale", "for 9 shards, not 8", "dem.hdr is not a shard", "K = 1-5"]:
        assert expected in message
    assert "part6" not in message and message.count("\n") == 1
    assert Path("merged.ufdb").read_text() == "kept"

    for k in range(1, 6):
        shard(words, k, 8)
    assert_merges_to([str(part) for part in parts])


def edit_keeping_its_date(path: Path, old: bytes, new: bytes) -> None:
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("name", ["dem.bil", "dem.hdr", "town.mtl"])
def test_a_shard_of_an_edited_source_is_stale(name: str) -> None:
    if name == "town.mtl":
        words, old, new = town(), b"grass", b"gravl"
        Path("town.obj").write_text("mtllib town.mtl\n" + Path("town.obj").read_text())
        Path(name).write_text("newmtl asphalt\nmap_Kd grass.png\n")
    else:
        words = dem()
        old, new = ((b"ULXMAP 0", b"ULXMAP 1") if name == "dem.hdr" else
                    (hill_posts(1).tobytes(), (hill_posts(1) + 1).tobytes()))
    parts = all_shards(words, 3)
    edit_keeping_its_date(Path(name), old, new)
    shard(words, 2, 3)
    message = refusal_of("merge", *parts, "-o", "merged.ufdb")
    assert "part2 is stale" in message and f"another version of {name}" in message

    shard(words, 0, 3)
    shard(words, 1, 3)
    run(PROGRAM, "compile", *words, "-o", "ordinary.ufdb")
    assert_merges_to(parts)


def test_a_damaged_plan_is_made_again() -> None:
    words = dem()
    run(PROGRAM, "compile", *words, "-o", "ordinary.ufdb")
    first = shard(words, 0, 2)
    [plan] = Path("parts").glob(".*.ufplan")
    os.truncate(plan, plan.stat().st_size // 2)
    assert_merges_to([first, shard(words, 1, 2)])


def test_a_killed_shard_leaves_no_part_and_holds_up_no_other() -> None:
    words = dem(400)
    run(PROGRAM, "compile", *words, "-o", "ordinary.ufdb")
    os.mkdir("parts")
    # The limit on a file's size lets the plan be written, and ends the shard among its pages.
    killed = subprocess.run(["prlimit", "--core=0", "--fsize=45000", PROGRAM, "compile", *words,
                             "--shard", "0/1", "-o", "parts/part0"], capture_output=True)
    assert killed.returncode in (-signal.SIGXFSZ, 2)
    left = [path.suffix for path in Path("parts").iterdir() if path.suffix != ".part"]
    assert left == [".ufplan"]
    assert_merges_to(all_shards(words, 1))


def test_mistaken_arguments_lose_nothing() -> None:
    words = dem()
    parts = all_shards(words, 2)
    run(PROGRAM, "compile", *words, "-o", "ordinary.ufdb")
    for expected, arguments in [
            ("counts from 0", ["compile", *words, "-o", "x", "--shard", "2/2"]),
            ("is not K/N", ["compile", *words, "-o", "x", "--shard", "/2"]),
            ("only with --shard", ["compile", *words, "-o", "x", "--plan", "plan"]),
            ("is a database", ["compile", *words, "-o", "ordinary.ufdb", "--shard", "0/2"]),
            ("is not a plan", ["compile", *words, "-o", "x", "--shard", "0/2",
                               "--plan", "dem.bil"]),
            ("is a shard", ["merge", "-o", *parts]),
            ("name of a source", ["merge", *parts, "-o", "dem.bil"]),
            ("is a whole database", ["merge", "ordinary.ufdb", "-o", "x"])]:
        assert expected in refusal_of(*arguments)
    assert not Path("x").exists()
    assert_merges_to(parts)


@pytest.mark.skipif(not shutil.which("parallel"), reason="GNU parallel is not installed")
def test_the_line_for_gnu_parallel_runs_only_a_failed_shard_again(tmp_path: Path) -> None:
    dem()
    run(PROGRAM, "compile", *layout('[[source]]\npath = "dem.bil"'), "-o", "ordinary.ufdb")
    line = example("guides/shards.md", "With GNU parallel", tmp_path).strip()
    env = {"PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}", "PARALLEL_HOME": tmp_path,
           "PARALLEL": "--jobs 4"}
    os.makedirs("parts/5")
    bash(f"{line} || true", tmp_path, env)
    assert not Path("site.ufdb").exists()
    os.rmdir("parts/5")
    assert re.findall(r"shard (\d)/8", bash(line, tmp_path, env)) == ["5"]
    assert Path("site.ufdb").read_bytes() == Path("ordinary.ufdb").read_bytes()
