"""Mobility maps against the closed forms, and a vehicle's routes against Dijkstra on its map."""

import dataclasses
import heapq
import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import underfoot
from harness import PROGRAM, ROOT, bash, example, run, served, write_raster
from underfoot import Limit

PICKUP = underfoot.load_vehicle(ROOT / "data/vehicles/pickup.toml")
TRUCK = underfoot.load_vehicle(ROOT / "data/vehicles/truck.toml")
STEP = 0.0201  # Speeds are rounded down to 0.02 m/s.


def build(folder: Path, heights: Any, spacing: float, material: str, more: str = "") -> Path:
    write_raster(folder / "dem.bil", np.asarray(heights), 0, 0, spacing)
    (folder / "layout.toml").write_text(f"""
        [[source]]
        path = "dem.bil"
        [[landcover]]
        path = "{polygon(folder, "all", [(-9, -9), (9e3, -9), (9e3, 9e3), (-9, 9e3)])}"
        material = "{material}"
        {more}""")
    run(PROGRAM, "compile", folder / "layout.toml", "-o", folder / "site.ufdb")
    return folder / "site.ufdb"


def polygon(folder: Path, name: str, corners: list[Any]) -> str:
    ring = ",".join(f"{x} {y}" for x, y in [*corners, corners[0]])
    (folder / f"{name}.csv").write_text(f'id,WKT\n1,"POLYGON(({ring}))"\n')
    return f"{name}.csv"


def mesh(folder: Path, name: str, material: str, *quads: list[Any]) -> str:
    text = "".join("".join(f"v {x} {y} {z}\n" for x, y, z in quad) + "f -4 -3 -2 -1\n"
                   for quad in quads)
    (folder / f"{name}.obj").write_text(text)
    return f'[[source]]\npath = "{name}.obj"\nup = "z"\nmaterial = "{material}"\n'


def along(route: underfoot.Route, step: float = 0.01) -> tuple[Any, Any]:
    """The middles of equal stretches."""
    x, y, _ = route.points.T
    run_so_far = np.r_[0, np.cumsum(np.hypot(np.diff(x), np.diff(y)))]
    count = math.ceil(run_so_far[-1] / step)
    at = (np.arange(count) + 0.5) * run_so_far[-1] / count
    return np.interp(at, run_so_far, x), np.interp(at, run_so_far, y)


def time_on(mobility: underfoot.Mobility, route: underfoot.Route) -> float:
    """Fails if the route touches a pixel that is no-go."""
    speeds = mobility.at(*along(route))[0]
    assert speeds.min() > 0
    return float(route.length * np.mean(1 / speeds))


def closed_form(vehicle: underfoot.Vehicle, ground: underfoot.Material, degrees: float) -> float:
    """The speed in newtons and watts, as docs/guides/mobility.md gives it."""
    weight, angle = vehicle.mass * 9.81, math.radians(degrees)
    b, r, n = vehicle.wheel_width, vehicle.wheel_radius, ground.soil_n
    top, slip = vehicle.max_speed, 0.0
    needed = weight * (ground.rolling_resistance + math.sin(angle))
    most = ground.friction * weight * math.cos(angle)
    if n > 0:
        k = ground.soil_kc / b + ground.soil_kphi
        z = (3 * weight / vehicle.wheels / (b * (3 - n) * k * (2 * r) ** 0.5)) ** (2 / (2 * n + 1))
        length = math.sqrt(2 * r * z - z * z)
        needed = vehicle.wheels * b * k * z ** (n + 1) / (n + 1) + weight * math.sin(angle)
        most = (vehicle.wheels * b * length * ground.soil_cohesion
                + weight * math.cos(angle) * math.tan(ground.soil_friction_angle))
        slips = np.linspace(1e-6, 1, 100_001)
        shear = slips * length / ground.soil_shear_modulus
        top = vehicle.off_road_speed
        slip = float(np.interp(needed, most * (1 - (1 - np.exp(-shear)) / shear), slips))
    if degrees > vehicle.max_slope or needed >= most:
        return 0
    return min(top, 0.8 * vehicle.power / needed) * (1 - slip)


@pytest.fixture(scope="module")
def ramps(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Column k of the leaves, 8 m wide, rises to the east at just under k degrees."""
    rises = 8 * np.tan(np.radians(np.maximum(np.arange(40) - 0.1, 0)))
    return build(tmp_path_factory.mktemp("ramps"), np.tile(np.r_[0, np.cumsum(rises)], (5, 1)), 8,
                 "asphalt")


@pytest.fixture(scope="module")
def plain(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Level grass, 200 m square, with leaves of 4 m."""
    return build(tmp_path_factory.mktemp("plain"), np.zeros((51, 51)), 4, "grass")


@pytest.mark.parametrize("material", ["asphalt", "gravel", "dirt", "grass", "sand", "mud"])
@pytest.mark.parametrize("vehicle", [PICKUP, TRUCK], ids=["pickup", "truck"])
def test_speeds_are_the_closed_forms(ramps: Path, vehicle: Any, material: str) -> None:
    terrain = underfoot.open(ramps)
    terrain.patch(bounds=(-1, -1, 400, 40), material=material)
    mobility = terrain.mobility(vehicle)
    expected = [closed_form(vehicle, terrain.material(material), k) for k in range(40)]
    assert mobility.speed.shape == (4, 40) and expected[0] > 0
    assert mobility.speed[2] == pytest.approx(expected, abs=STEP)
    assert set(mobility.limit[2, int(vehicle.max_slope) + 1:]) == {Limit.SLOPE}
    soft = terrain.material(material).soil_n > 0
    assert mobility.limit[2, 0] in ({Limit.SOIL} if soft else {Limit.NONE, Limit.POWER})


def test_each_event_has_its_speed_and_limit(plain: Path) -> None:
    terrain = underfoot.open(plain)
    for k, material in enumerate(["forest", "shrub", "snow", "rock", "asphalt"]):
        terrain.patch(bounds=(20 * k, 0, 20 * k + 20, 20), material=material)
    terrain.patch(bounds=(100, 0, 120, 20), friction=0.05)
    terrain.barrier([(130, 0), (130, 20)], crest=1)
    terrain.crater((150, 10), radius=3, depth=1)
    x = np.arange(10, 170, 20)
    speed, limit = terrain.mobility(PICKUP).at(x, 10)
    assert list(limit) == [Limit.VEGETATION, Limit.VEGETATION, Limit.SOIL, Limit.SURFACE,
                           Limit.NONE, Limit.SURFACE, Limit.OBSTACLE, Limit.OBSTACLE]
    woods = [10 * (2 / density - 1.9) / (10 - 1.9) for density in (0.85, 0.4)]
    assert speed == pytest.approx([*woods, 0, 10, 30, 0, 0, 0], abs=2 * STEP)
    assert terrain.mobility(TRUCK).at(10, 10) == (0, Limit.VEGETATION)
    assert terrain.mobility(TRUCK).at(-1, 10) == (0, Limit.OUTSIDE)

    terrain.reset()
    dry = terrain.mobility(TRUCK).at(100, 100)[0]
    terrain.weather(1)
    assert terrain.mobility(TRUCK).at(100, 100)[0] < dry
    terrain.reset()
    terrain.fire((100, 100), radius=20, min_density=0.1)
    assert terrain.mobility(TRUCK).at(100, 100) == (0, Limit.FIRE)
    terrain.reset()
    terrain.flood(level=0.45, at=(100, 100), id="rain")
    speed, limit = terrain.mobility(PICKUP).at(100, 100)
    assert (speed, limit) == (pytest.approx(10 * (1 - 0.8 * 0.45 / 0.6), abs=STEP), Limit.WATER)
    terrain.flood(level=0.65, id="rain")
    assert terrain.mobility(PICKUP).at(100, 100) == (0, Limit.WATER)


def dijkstra(mobility: underfoot.Mobility, start: tuple[int, int]) -> dict[tuple[int, int], float]:
    """Seconds to each pixel, in eight directions and past no corner of a no-go one."""
    speed = np.pad(mobility.speed, (0, 1)).tolist()
    times, queue = {}, [(0.0, start)]
    while queue:
        time, (i, j) = heapq.heappop(queue)
        if (i, j) in times:
            continue
        times[i, j] = time
        for x in i - 1, i, i + 1:
            for y in j - 1, j, j + 1:
                if (x, y) not in times and speed[y][x] and speed[j][x] and speed[y][i]:
                    half = math.hypot(x - i, y - j) * mobility.spacing / 2
                    heapq.heappush(queue, (time + half / speed[j][i] + half / speed[y][x], (x, y)))
    return times


@pytest.mark.parametrize("spacing", [0.25, 1, 8])
def test_routes_are_as_quick_as_dijkstras_on_the_map(tmp_path: Path, spacing: float) -> None:
    random = np.random.default_rng(7)
    j, i = np.mgrid[:141, :141]
    hills = spacing * (3.3 * np.sin(i / 11) * np.cos(j / 13) + 0.3 * np.sin(i / 3 + j / 4))
    write_raster(tmp_path / "dem.bil", hills, 0, 0, spacing)
    run(PROGRAM, "compile", tmp_path / "dem.bil", "-o", tmp_path / "site.ufdb")
    terrain = underfoot.open(tmp_path / "site.ufdb")
    for material in ["asphalt", "mud", "forest", "sand"] * 6:
        corner, size = random.integers(0, 60, 2), random.integers(3, 20, 2)
        terrain.patch(bounds=2 * spacing * np.r_[corner, corner + size], material=material)
    mobility = terrain.mobility(PICKUP)
    if spacing == 0.25:  # Leaves this small are joined in fours.
        assert np.array_equal(mobility.speed[::2, ::2], mobility.speed[1::2, 1::2])
        mobility = dataclasses.replace(mobility, speed=mobility.speed[::2, ::2], spacing=0.5)
    open_pixels = [(int(x), int(y)) for y, x in np.argwhere(mobility.speed > 0)]
    times = max((dijkstra(mobility, open_pixels[k]) for k in (0, len(open_pixels) // 2, -1)),
                key=len)
    assert 0.2 < len(times) / mobility.speed.size < 0.95
    start = next(iter(times))
    for k in random.choice(len(open_pixels), 40):
        ends = [(mobility.x[x], mobility.y[y]) for x, y in (start, open_pixels[k])]
        if open_pixels[k] not in times:
            with pytest.raises(underfoot.NoRouteError, match="is stopped by"):
                terrain.route(*ends, vehicle=PICKUP)
            continue
        route = terrain.route(*ends, vehicle=PICKUP)
        assert route.time == pytest.approx(time_on(mobility, route), rel=0.01)
        assert route.time is not None
        # Straights at any angle gain on eight directions.
        assert 0.8 * times[open_pixels[k]] <= route.time <= 1.0001 * times[open_pixels[k]]


@pytest.mark.parametrize("kind", ["polygon", "mesh", "patch"])
def test_a_route_follows_a_road_that_is_narrower_than_a_leaf(tmp_path: Path, kind: str) -> None:
    """The road is 4.4 m wide or more, and bends round 200 m of forest with leaves of 30 m."""
    left, right = [(50, 40), (145, 250), (250, 40)], [(55, 40), (145, 238), (245, 40)]
    more = ""
    if kind == "polygon":
        more = (f'[[landcover]]\npath = "{polygon(tmp_path, "road", left + right[::-1])}"\n'
                'material = "gravel"')
    if kind == "mesh":
        more = mesh(tmp_path, "road", "gravel", *[
            [(*corner, 0.1) for corner in (left[k], right[k], right[k + 1], left[k + 1])]
            for k in (0, 1)]) + 'combine = "replace"'
    terrain = underfoot.open(build(tmp_path, np.zeros((11, 11)), 30, "forest", more))
    if kind == "patch":
        for bounds in (51, 40, 56, 250), (51, 245, 249, 250), (244, 40, 249, 250):
            terrain.patch(bounds=bounds, material="gravel")
    assert terrain.hazards().leaf_spacing == 30
    for vehicle in PICKUP, TRUCK:
        route = terrain.route((53.9, 43), (246.1, 43), vehicle=vehicle)
        x, y = along(route)
        assert set(terrain.query(x, y).material) == {terrain.material_id("gravel")}
        speed = closed_form(vehicle, terrain.material("gravel"), 0)
        assert route.time == pytest.approx(route.length / speed, rel=0.01)
        for spacing in 0, 0.2, 30:
            mobility = terrain.mobility(vehicle, spacing=spacing)
            assert route.time == pytest.approx(time_on(mobility, route), rel=0.01)
    with pytest.raises(underfoot.NoRouteError, match="vegetation that is too dense"):
        terrain.route((53.9, 43), (246.1, 43), vehicle=dataclasses.replace(TRUCK, width=6))
    terrain.berm([(0, 130), (300, 130)], height=1, width=0.4)
    with pytest.raises(underfoot.NoRouteError):
        terrain.route((53.9, 43), (145, 246), vehicle=PICKUP)


def test_events_beside_a_road_count_where_queries_feel_them(tmp_path: Path) -> None:
    """The road is 6 m wide, and shares its leaves of 8 m with a strip of the forest."""
    road = polygon(tmp_path, "road", [(-9, 98), (209, 98), (209, 104), (-9, 104)])
    terrain = underfoot.open(build(tmp_path, np.zeros((26, 26)), 8, "forest",
                                   f'[[landcover]]\npath = "{road}"\nmaterial = "asphalt"'))

    def time() -> float | None:
        return terrain.route((5, 101), (190, 101), vehicle=PICKUP).time

    free = time()
    terrain.crater((100, 96.3), radius=0.5, depth=0.05)
    assert time() == pytest.approx(free)
    assert terrain.mobility(PICKUP).at(100, 96.3) == (0, Limit.OBSTACLE)
    terrain.fire((50, 97))
    assert time() == pytest.approx(free)
    assert list(terrain.mobility(PICKUP).at(50, [50, 97, 101])[1]) == [Limit.FIRE, Limit.FIRE,
                                                                       Limit.NONE]
    terrain.berm([(120.2, 90), (120.2, 110)], height=0.1, width=0.1)
    with pytest.raises(underfoot.NoRouteError):
        time()

    terrain.reset()
    terrain.berm([(60, -9), (60, 209)], height=3, width=1)
    for start in 5, 58:
        terrain.flood(level=2, at=(start, 101), id="pond")
        assert list(terrain.mobility(PICKUP).at([57, 63], 101)[1]) == [Limit.WATER, Limit.NONE]


@pytest.mark.parametrize("spacing", [1, 20])
def test_a_gap_in_a_wall_lets_only_a_narrower_vehicle_through(tmp_path: Path,
                                                              spacing: float) -> None:
    """A paved strip leads through the gap, which is 4.4 m wide."""
    walls = mesh(tmp_path, "walls", "concrete",
                 *[[(50.3, a, -1), (50.3, b, -1), (50.3, b, 3), (50.3, a, 3)]
                   for a, b in ((0, 47.8), (52.2, 100))],
                 [(30, 45, 0.02), (70, 45, 0.02), (70, 55, 0.02), (30, 55, 0.02)])
    posts = 100 // int(spacing) + 1
    terrain = underfoot.open(build(tmp_path, np.zeros((posts, posts)), spacing, "grass", walls))
    route = terrain.route((10, 10), (90, 10), vehicle=PICKUP)
    time_on(terrain.mobility(PICKUP), route)
    x, y = along(route)
    assert np.hypot(x - 50.3, np.maximum(2.2 - abs(y - 50), 0)).min() > 0.45 * PICKUP.width
    with pytest.raises(underfoot.NoRouteError, match=r"stopped by a wall.*\(at (4\d|5\d),"):
        terrain.route((10, 10), (90, 10), vehicle=dataclasses.replace(PICKUP, width=4.5))


def test_a_flood_sends_the_route_over_the_bridge_also_when_served(tmp_path: Path) -> None:
    """A gully 2 m deep runs north, under a bridge 6 m wide."""
    x = np.arange(0, 201, 2.0)
    gully = np.tile(np.interp(x, [76, 92, 108, 124], [0, -2, -2, 0]), (101, 1))
    bridge = mesh(tmp_path, "bridge", "asphalt",
                  [(70, 167, 0.02), (130, 167, 0.02), (130, 173, 0.02), (70, 173, 0.02)])
    database = build(tmp_path, gully, 2, "grass", bridge)
    embedded = underfoot.open(database)
    ends = (20, 30), (180, 30)
    assert embedded.route(*ends, vehicle=PICKUP).length == pytest.approx(160)
    with served(database) as name, underfoot.attach(name) as attached:
        for terrain in embedded, attached:
            terrain.flood(level=-1, at=(100, 100))
        mobility, route = attached.mobility(PICKUP), attached.route(*ends, vehicle=PICKUP)
        report = json.loads(run(PROGRAM, "mobility", "--attach", name, "--json", "--vehicle",
                                ROOT / "data/vehicles/pickup.toml", "-o", tmp_path / "map.png"))
    assert np.array_equal(mobility.speed, embedded.mobility(PICKUP).speed)
    assert np.array_equal(route.points, embedded.route(*ends, vehicle=PICKUP).points)
    assert report["go_area"] == np.sum(mobility.speed > 0) * mobility.spacing**2
    assert (mobility.generation, report["generation"], route.generation) == (1, 1, 1)

    assert mobility.at(100, 30) == (0, Limit.WATER) and mobility.at(100, 170) == (30, Limit.NONE)
    assert route.time == pytest.approx(time_on(mobility, route), rel=0.03)
    over_water = route.points[abs(route.points[:, 0] - 100) < 10]
    assert np.all(abs(over_water[:, 1] - 170) <= 3 - PICKUP.width / 2)
    assert over_water[:, 2] == pytest.approx(0.02, abs=1e-3)
    assert embedded.route(*ends, vehicle=PICKUP, ford=1.5).points[:, 1].max() < 40
    with pytest.raises(underfoot.NoRouteError, match="the goal is on or beside water"):
        embedded.route(ends[0], (100, 30), vehicle=PICKUP)


def test_cobbles_on_small_leaves_are_no_cliffs(tmp_path: Path) -> None:
    """The road climbs 5 degrees, and its cobbles are 3 cm high and 12 cm apart."""
    j, i = np.mgrid[:201, :401]
    heights = 0.02 * i * math.tan(math.radians(5)) + 0.03 * ((i % 6 > 1) & (j % 6 > 1))
    terrain = underfoot.open(build(tmp_path, heights, 0.02, "cobble"))
    slowest, fastest = (closed_form(TRUCK, terrain.material("cobble"), slope) for slope in (8, 2))
    speed = terrain.mobility(TRUCK, bounds=(0, 0, 6, 2.5)).speed  # Clear of the half cells.
    assert slowest <= speed.min() <= speed.max() <= fastest


def test_a_part_of_a_map_has_the_pixels_of_the_whole(ramps: Path) -> None:
    terrain = underfoot.open(ramps)
    whole = terrain.mobility(TRUCK)
    part = terrain.mobility(TRUCK, bounds=(41, -50, 99, 9), spacing=3)
    assert (part.spacing, part.bounds) == (2, (40, 0, 100, 10))
    assert np.array_equal(part.speed, whole.at(part.x, part.y[:, None])[0])


def test_bad_requests_are_refused(plain: Path) -> None:
    terrain = underfoot.open(plain)
    least = underfoot.Vehicle(mass=2400, wheels=4, power=1e5, width=2)
    assert terrain.mobility(least).speed.min() > 5
    assert terrain.route((5, 5), (5, 5), vehicle=least).time == 0
    assert terrain.route((5, 5), (50, 5)).time is None
    for member, value in ("mass", math.nan), ("wheels", 0), ("wheels", -1), ("ford", -1):
        with pytest.raises(underfoot.ArgumentError, match=f"{member} is"):
            terrain.mobility(dataclasses.replace(least, **{member: value}))
    for options, words in (({"bounds": (300, 0, 400, 9)}, "hold no terrain"),
                           ({"bounds": (0, 0, math.nan, 9)}, "hold no terrain"),
                           ({"spacing": -1}, "the spacing is -1"), ({"spacing": 0.01}, "limit")):
        with pytest.raises(underfoot.Error, match=words):
            terrain.mobility(least, **options)  # type: ignore[arg-type]
    with pytest.raises(underfoot.FileError, match="missing.toml"):
        terrain.mobility("missing.toml")


def test_the_example_of_the_page_runs(tmp_path: Path) -> None:
    said = bash(example("guides/mobility.md", "Mobility", tmp_path), tmp_path,
                {"PATH": f"{PROGRAM.parent}:/usr/bin:/bin"})
    assert " m in " in said and (tmp_path / "van.png").exists()
