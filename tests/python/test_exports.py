"""Height maps, local frames, failures and the page of exports, with readers of this file's own."""

import json
import os
import resource
import signal
import struct
import subprocess
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import underfoot
from harness import (BUILD, DECK_Z, PROGRAM, X0, Y0, Z0, bash, example, exported, ground_at,
                     refusal_of)

# A part of the site's rough half, whose sides lie between posts.
ROUGH = (X0 + 200.25, Y0 + 600.5, X0 + 260.5, Y0 + 640.25)
BOUNDS = ",".join(map(str, ROUGH))


def read_pixels(path: Path, columns: int, rows: int) -> Any:
    data = path.read_bytes()
    if path.suffix != ".png":
        return np.frombuffer(data, "<u2").reshape(rows, columns).astype(int)
    assert struct.unpack(">IIBB", data[16:26]) == (columns, rows, 16, 0), "16-bit grey"
    packed, at = b"", 8
    while at < len(data):
        size, kind = struct.unpack(">I4s", data[at:at + 8])
        packed += data[at + 8:at + 8 + size] if kind == b"IDAT" else b""
        at += size + 12
    lines = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(rows, -1).tolist()
    plain = [[0] * (2 * columns + 2)]
    for kind, *line in lines:
        above, row = plain[-1], [0, 0]
        for k, byte in enumerate(line):
            a, b, c = row[k], above[k + 2], above[k]
            paeth = min((a, b, c), key=lambda value: abs(a + b - c - value))
            row.append((byte + (0, a, b, (a + b) // 2, paeth)[kind]) % 256)
        plain.append(row)
    return np.array(plain, np.uint8)[1:, 2:].copy().view(">u2").astype(int)


def height_map(database: Path, path: Path, *options: object) -> tuple[Any, Any]:
    exported(database, path, *options)
    figures = json.loads(path.with_suffix(".json").read_text())
    return read_pixels(path, figures["width"], figures["height"]), figures


@pytest.mark.parametrize("name", ["map.r16", "map.png"])
def test_a_height_map_has_its_size_and_spans_the_bounds_from_the_north_west(
        site: Path, tmp_path: Path, name: str) -> None:
    pixels, figures = height_map(site, tmp_path / name, "--heightmap", "--pixels", "50,37",
                                 "--bounds", BOUNDS)
    assert (pixels.shape, pixels.min(), pixels.max()) == ((37, 50), 0, 65535)
    assert (figures["crs"], figures["nodata"], figures["bbp"]) == ("EPSG:26911", None, 16)
    assert figures["bounds"] == pytest.approx(ROUGH, abs=1e-6)
    assert "needs" in figures["unity"] and "needs" in figures["gazebo"]
    low, high = figures["z_range"]
    truth = ground_at(np.linspace(ROUGH[0], ROUGH[2], 50),
                      np.linspace(ROUGH[3], ROUGH[1], 37)[:, None])
    assert np.abs(low + pixels / 65535 * (high - low) - truth).max() < 0.6 * figures["z_step"]

    back = underfoot.compile(tmp_path / name, tmp_path / "back.ufdb", size=figures["size"],
                             z_range=figures["z_range"],
                             pixels=(50, 37) if name == "map.r16" else None)
    assert underfoot.open(back).query(0, 0).z == pytest.approx(truth[-1, 0], abs=1e-3)


def test_each_engines_figures_put_every_pixel_on_the_ground_in_the_local_frame(
        site: Path, tmp_path: Path) -> None:
    pixels, figures = height_map(site, tmp_path / "map.raw", "--pixels", "65,65", "--bounds",
                                 BOUNDS, "--frame", "local")
    row, column = np.indices(pixels.shape)
    assert (figures["crs"], figures["origin"]) == (None, [X0, Y0, Z0])

    def check(east: Any, north: Any, up: Any) -> None:
        assert np.abs(ground_at(east + X0, north + Y0) - Z0 - up).max() < 0.6 * figures["z_step"]

    (x, y, z), (sx, sy, sz) = figures["unreal"]["location"], figures["unreal"]["scale"]
    check((x + column * sx) / 100, -(y + row * sy) / 100, (z + (pixels - 32768) / 128 * sz) / 100)
    (x, y, z), (sx, sy, sz) = figures["unity"]["position"], figures["unity"]["terrain_size"]
    unity_row = 64 - row if figures["unity"]["flip_vertically"] else row
    check(x + column / 64 * sx, z + unity_row / 64 * sz, y + pixels / 65536 * sy)
    (x, y, z), (sx, sy, sz) = figures["gazebo"]["pos"], figures["gazebo"]["size"]
    check(x + (column / 64 - 0.5) * sx, y + (0.5 - row / 64) * sy, z + pixels / pixels.max() * sz)


@pytest.mark.parametrize("rise", [0, 3])
def test_only_voids_are_black_even_on_flat_ground(tmp_path: Path, rise: float) -> None:
    heights = 7 + rise * np.linspace(0, 1, 9) * np.ones((9, 1))
    heights[:3, :3] = np.nan
    underfoot.compile(heights, tmp_path / "site.ufdb")
    assert "9 of its 81 pixels" in exported(tmp_path / "site.ufdb", tmp_path / "map.r16")[1]
    pixels, figures = height_map(tmp_path / "site.ufdb", tmp_path / "map.r16")
    found = np.where(pixels == figures["nodata"], np.nan,
                     figures["z_range"][0] + pixels * figures["z_step"])
    np.testing.assert_allclose(found[::-1], heights, atol=1e-3)


def test_a_height_map_has_the_top_surface_and_the_craters(site: Path, tmp_path: Path) -> None:
    (tmp_path / "events.toml").write_text(
        f'[[event]]\ntime = 0.0\nkind = "crater"\nat = [{X0 + 90}, {Y0 + 90}]\nradius = 4.0\n'
        "depth = 2.0\n")
    pixels, figures = height_map(site, tmp_path / "map.r16", "--frame", "local", "--bounds",
                                 "80,80,130,130", "--spacing", 1,
                                 "--events", tmp_path / "events.toml")
    heights = (Z0 + figures["z_range"][0] + pixels * figures["z_step"])[::-1]
    assert figures["bounds"] == [80, 80, 130, 130]
    assert heights[30, 30] == pytest.approx(DECK_Z, abs=1e-3)
    assert heights[10, 10] == pytest.approx(ground_at(X0 + 90, Y0 + 90) - 2, abs=1e-3)


def test_map_coordinates_draw_a_warning_where_the_reader_has_floats(
        site: Path, tmp_path: Path) -> None:
    for name in "map.r16", "model.xml":
        options = site, tmp_path / name, "--bounds", f"{X0},{Y0},{X0 + 9},{Y0 + 9}"
        assert "steps of 0.5 m; give --frame local" in exported(*options)[1]
        assert exported(*options, "--frame", "local")[1] == ""


def test_a_height_field_does_not_miss_a_cleat_in_silence(cleat: Path, tmp_path: Path) -> None:
    result, messages = exported(cleat, tmp_path / "model.xml")
    assert result["error"] == pytest.approx(0.015, abs=1e-3) and "at (5.0" in messages


def test_a_json_is_never_lost_or_changed_in_silence(site: Path, tmp_path: Path) -> None:
    (tmp_path / "mine.json").write_text('{"mine": 1}')
    assert "would be lost" in refusal_of("export", site, "-o", tmp_path / "mine.r16")
    assert [path.name for path in tmp_path.iterdir()] == ["mine.json"]
    options = "--frame", "local", "--heightmap", "--pixels"
    exported(site, tmp_path / "map.r16", *options, "9x9")
    assert exported(site, tmp_path / "map.png", *options, "9")[1] == ""
    assert "no longer describes" in exported(site, tmp_path / "map.r16", *options, "17,17")[1]


@pytest.mark.parametrize("name", ["out.r16", "out.png", "out.xml", "out.crg", "out.obj", "out.tif"])
def test_a_full_disk_leaves_the_earlier_files(site: Path, tmp_path: Path, name: str) -> None:
    def fill_the_disk() -> None:
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    (tmp_path / "path.csv").write_text(f"{X0 + 9},{Y0 + 9}\n{X0 + 19},{Y0 + 9}\n")
    options = ["--path", "path.csv"] if name == "out.crg" else ["--bounds", BOUNDS, "--spacing=1"]
    command = [str(PROGRAM), "export", str(site), "-o", name, *options,
               *["--heightmap"] * (name == "out.png")]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    failed = subprocess.run(command + ["--frame", "local"], cwd=tmp_path, capture_output=True,
                            text=True, preexec_fn=fill_the_disk)
    assert failed.returncode == 2 and "cannot be written" in failed.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("words, message", [
    ("a.png --pixels 9,9", "add --heightmap"),
    ("a.tif --heightmap", "--heightmap writes"),
    ("a.r16 --pixels 9,9 --spacing 1", "keep one"),
    ("a.r16 --pixels 1,9", "from 2 to"),
    ("a.r16 --pixels 99999,99999", "their product"),
    ("a.r16 --pixels 9,9,9", "513,513"),
    ("a.r16 --pixels 9.5,9", "9.5"),
    ("a.glb --pixels 9,9", "give --spacing"),
    ("a.tif --bands slop", "choose from height, material"),
    ("a.xml --bands slope", "only a GeoTIFF"),
    ("a.tif --width 3", "for OpenCRG"),
    ("a.tif --latlon", "--path"),
    ("a.crg", "give --path"),
    ("a.tif --frame world", "local"),
    ("a.tif --bounds 0,0,9,9", "beside the terrain"),
])
def test_an_option_that_does_not_apply_is_refused(site: Path, tmp_path: Path, words: str,
                                                  message: str) -> None:
    name, *options = words.split()
    assert message in refusal_of("export", site, "-o", tmp_path / name, *options)
    assert not any(tmp_path.iterdir())


def test_the_examples_in_the_docs_run(tmp_path: Path) -> None:
    env = {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}", "PYTHONPATH": BUILD / "python"}
    for heading in "Exports", "GeoTIFF", "Meshes", "Height maps", "MuJoCo", "OpenCRG":
        assert bash(example("guides/exports.md", heading, tmp_path), tmp_path, env)
    assert {path.suffix for path in tmp_path.iterdir()} >= {
        ".png", ".tif", ".glb", ".r16", ".json", ".xml", ".hfield", ".crg"}
