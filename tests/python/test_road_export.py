"""OpenCRG export. The file's posts are placed by the standard's rules, with no code of the
product's, and it is also compiled again."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import underfoot
from harness import DECK_Z, X0, Y0, Z0, exported, ground_at, refusal_of


@dataclass
class Road:
    header: str
    line: Any  # x + iy of each row.
    posts: Any  # Likewise of each height.
    z: Any
    messages: str


def road_along(database: Path, folder: Path, points: Any, *options: object) -> Road:
    np.savetxt(folder / "path.csv", points, fmt="%.6f", delimiter=",")
    _, messages = exported(database, folder / "road.crg", "--path", folder / "path.csv", *options)
    text, data = (folder / "road.crg").read_bytes().split(b"$" * 72 + b"\n", 1)
    header = text.decode("ascii")
    assert max(map(len, header.splitlines())) <= 72 and len(data) % 80 == 0
    assert "$ROAD_CRG_MODS" in header, "or else readers move the road"
    keys = {key: float(value) for key, value in re.findall(r"REFERENCE_LINE_(\w+) *=(.*)", header)}
    sides = dict(re.findall(r"LONG_SECTION_V_(\w+) *=(.*)", header))
    v = np.linspace(float(sides["RIGHT"]), float(sides["LEFT"]), header.count("D:long section"))
    rows = round(keys["END_U"] / keys["INCREMENT"]) + 1
    table = np.frombuffer(data, ">f4", rows * (len(v) + 1)).reshape(rows, -1).astype(float)
    forward = np.exp(1j * table[1:, 0])
    line = keys["START_X"] + 1j * keys["START_Y"] + np.r_[0, np.cumsum(forward * keys["INCREMENT"])]
    assert abs(line[-1] - keys["END_X"] - 1j * keys["END_Y"]) < 1e-6
    mean = (np.r_[forward[0], forward] + np.r_[forward, forward[-1]]) / 2
    posts = line[:, None] + (1j * mean / np.abs(mean)**2)[:, None] * v
    assert (np.diff(posts, axis=0) / forward[:, None]).real.min() > 0, "rows cross"
    return Road(header, line, posts, table[:, 1:] + keys["START_Z"], messages)


def refusal(database: Path, folder: Path, points: Any, *options: object) -> str:
    np.savetxt(folder / "path.csv", points, fmt="%.6f", delimiter=",")
    message = refusal_of("export", database, "-o", folder / "no.crg", "--path", folder / "path.csv",
                         *options)
    assert not (folder / "no.crg").exists()
    return message


def on_site(points: Any) -> Any:
    return np.add(points, (X0, Y0, 0)[:np.shape(points)[1]])


def misfit(road: Road) -> Any:
    return np.abs(road.z - ground_at(road.posts.real, road.posts.imag)).max()


def circle(radius: float, turns: float = 1) -> Any:
    return radius * np.exp(2j * np.pi * np.linspace(0, turns, 181)).view(float).reshape(-1, 2)


def test_a_curve_in_map_coordinates_has_the_grounds_heights(site: Path, tmp_path: Path) -> None:
    path = on_site(circle(30, 0.6) + (300, 700))
    road = road_along(site, tmp_path, path, "--width", 3.5, "--spacing", 0.1)
    assert road.z.shape[1] == 36 and misfit(road) < 2e-5
    assert np.abs(np.abs(road.line - (X0 + 300) - 1j * (Y0 + 700)) - 30).max() < 0.005
    assert road.line[0] == complex(*path[0]) and abs(road.line[-1] - complex(*path[-1])) < 0.1
    assert "REFLINE_CONTINUATION" not in road.header
    assert "more than 1 mm off the terrain" in road.messages

    # The path may be in either frame.
    for points in path, path - (X0, Y0):
        local = road_along(site, tmp_path, points, "--width=3.5", "--spacing=0.1", "--frame=local")
        assert np.abs(local.posts + complex(X0, Y0) - road.posts).max() < 1e-5
        assert np.abs(local.z + Z0 - road.z).max() < 1e-4


@pytest.mark.parametrize("corners", [circle(8), [(0, 0), (12, 0), (12, 9), (0, 9), (0, 0)]])
def test_a_lap_closes_and_compiles_back_within_a_millimetre(tmp_path: Path, corners: Any) -> None:
    x, y = np.arange(41), np.arange(41)[:, None]
    hills = underfoot.compile(2000 + np.sin(x / 5) * np.cos(y / 7) + x / 9, tmp_path / "hills.ufdb",
                              place=(X0, Y0))
    road = road_along(Path(hills), tmp_path, on_site(np.add(corners, (17, 18))), "--width", 2)
    assert "REFLINE_CONTINUATION = 1" in road.header and "warning" not in road.messages
    assert 0 < ((road.line[0] - road.line[-1]) / (road.line[1] - road.line[0])).real < 0.01
    assert np.abs(road.posts[0] - road.posts[-1]).max() < 0.001

    back = underfoot.open(underfoot.compile(tmp_path / "road.crg", tmp_path / "back.ufdb"))
    share = np.random.default_rng(1).random(road.posts[1:, 2:-1].shape)
    between = road.posts[1:, 2:-1] * share + road.posts[:-1, 1:-2] * (1 - share)
    found, truth = (terrain.query(between.real, between.imag)
                    for terrain in (back, underfoot.open(hills)))
    assert not found.status.any() and np.abs(found.z - truth.z).max() < 0.001


def test_the_default_spacing_is_finer_on_rougher_ground(site: Path, tmp_path: Path) -> None:
    for north, spacing in (300, 0.05), (700, 0.01):
        road = road_along(site, tmp_path, on_site([(50, north), (55, north + 1)]))
        assert abs(road.line[1] - road.line[0]) == pytest.approx(spacing)
        assert abs(road.posts[0, 0] - road.posts[0, -1]) == pytest.approx(4)


def test_a_cleat_between_the_posts_is_found(cleat: Path, tmp_path: Path) -> None:
    road = road_along(cleat, tmp_path, [(4.5, 1), (5.5, 1)], "--width", 1)
    assert road.z[np.abs(road.line.real - 5.01).argmin()] == pytest.approx(0.015, abs=1e-4)
    assert "off the terrain" in road.messages


def test_only_plain_numbers_can_be_in_the_local_frame(site: Path, tmp_path: Path) -> None:
    # The site lies around 39.755 N, 116.995 W, and this puts its origin in the middle.
    middle = underfoot.compile(np.zeros((3, 3)), tmp_path / "middle.ufdb", spacing=500,
                               crs="EPSG:26911", place=(X0, Y0), origin=(X0 + 500, Y0 + 500))
    degrees = [(39.755, -116.995), (39.756, -116.995)]
    assert "give --latlon" in refusal(Path(middle), tmp_path, degrees, "--frame=local")
    line = [(105, 110, 20), (115, 110, 21)]
    assert "swapped" in refusal(site, tmp_path, on_site(line)[:, 1::-1], "--frame=local")
    assert "misses the terrain" in refusal(site, tmp_path, line, "--frame=local", "--crs=terrain")
    under = road_along(site, tmp_path, line, "--frame=local", "--spacing=0.5")
    assert under.z.max() < DECK_Z - Z0 - 10


def test_corners_are_rounded_only_where_they_must_be(site: Path, tmp_path: Path) -> None:
    road = road_along(site, tmp_path, on_site([(10, 10), (40, 10), (40, 40)]), "--width", 6)
    assert "corners are rounded" in road.messages and misfit(road) < 2e-5
    line = road.line - complex(X0 + 40, Y0 + 10)
    assert np.abs(line).min() < 2
    assert np.minimum(np.abs(line.real), np.abs(line.imag))[np.abs(line) > 6].max() < 1e-5

    # A receiver's log, with a wait in it.
    along = np.r_[np.arange(0, 20, 0.2), np.full(300, 20), np.arange(20, 40, 0.2)]
    log = np.c_[along, along / 2] + np.random.default_rng(2).normal(10, 0.1, (len(along), 2))
    assert misfit(road_along(site, tmp_path, on_site(log))) < 2e-5


@pytest.mark.parametrize("points, message", [
    ([(10, 10), (40, 10), (10, 12)], "turns too tightly near (5000"),
    ([(10, 10), (40, 10), (10, 10)], "turns too tightly"),
    (circle(1.5) + 20, "turns too tightly"),
    (circle(0.05) + 20, "turns too tightly"),
    ([(10, 10), (10, 10)], "two different points"),
    ([(10, 10), (np.nan, 10)], "point 2"),
    ([(10, 10), (-10, 10)], "10.05 m along the path"),
    ([(10, 10), (1e7, 10)], "the limit is"),
])
def test_a_path_that_no_road_can_follow_is_refused(site: Path, tmp_path: Path, points: Any,
                                                   message: str) -> None:
    assert message in refusal(site, tmp_path, on_site(points))


def test_heights_beside_the_terrain_are_voids(site: Path, tmp_path: Path) -> None:
    road = road_along(site, tmp_path, on_site([(10.03, 0.9), (0, 0.9)]), "--spacing", 0.25)
    assert "have no terrain" in road.messages and len(road.line) == 41
    assert np.array_equal(np.isnan(road.z), road.posts.imag < Y0)


def test_the_path_chooses_the_level(site: Path, tmp_path: Path) -> None:
    def heights(points: Any) -> Road:
        return road_along(site, tmp_path, on_site(points), "--spacing", 0.5)

    assert misfit(heights([(90, 110), (130, 110)])) < 2e-5
    assert misfit(heights([(90, 110, 0), (110, 110, 0), (130, 110, 0)])) < 2e-5
    assert misfit(heights([(105, 110, 120), (130, 110, 123)])) < 2e-5
    assert heights([(105, 110), (115, 110)]).z == pytest.approx(DECK_Z)
    assert "steps from 140.00 m" in heights([(105, 110), (130, 110)]).messages
    # The whole deck is taken, though only one point names it. Beside it is the ground.
    road = heights([(90.2, 101.2, 118), (110, 101.2, DECK_Z), (130, 101.2, 123)])
    x, y = road.posts.real, road.posts.imag
    on_deck = (np.abs(x - X0 - 110) < 10) & (y > Y0 + 100)
    assert road.z == pytest.approx(np.where(on_deck, DECK_Z, ground_at(x, y)), abs=2e-5)


@pytest.mark.parametrize("spacing", [0.25, 4])
def test_a_road_climbs_a_ramp_and_passes_under_itself(ramp: Path, tmp_path: Path,
                                                      spacing: float) -> None:
    path = [(2, 20), (70, 20), (70, 35), (30, 35), (30, 5)]
    road = road_along(ramp, tmp_path, path, "--spacing", spacing)
    x, y = road.posts.real, road.posts.imag
    up = (np.abs(road.line.imag - 20) < 1e-3) & (np.cumsum(road.line.real > 56) == 0)
    assert road.z[up] == pytest.approx(np.clip((x[up] - 10) / 4, 0, 6), abs=1e-3)
    under = np.abs(y - 20) < 4
    under[:len(under) // 2] = False
    assert under.any() and road.z[under] == pytest.approx(0, abs=1e-3)
