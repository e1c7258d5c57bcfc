"""Queries, wheels and rays from Python, against the site's own formula."""

import gc
import os
import pickle
import tracemalloc
from pathlib import Path
from typing import Any, Iterator

import numpy as np
import pytest
import underfoot
from harness import DECK_Z, PLANE_NORMAL, X0, Y0, Z0, ground_at
from numpy.testing import assert_allclose, assert_array_equal
from underfoot import Status

MEMBERS = ("z normal nx ny nz error friction water_depth material layer overlay status "
           "generation").split()


@pytest.fixture(scope="module")
def terrain(site: Path) -> Iterator[underfoot.Terrain]:
    with underfoot.open(site) as opened:
        yield opened


def scattered(count: int) -> Any:
    """x and y, away from the deck."""
    return np.random.default_rng(2).uniform(130, 1024, (2, count)) + [[X0], [Y0]]


def test_numbers_give_numbers(terrain: underfoot.Terrain) -> None:
    s = terrain.query(X0 + 8, int(Y0) + 16)
    assert (type(s.z), s.z, s.status, s.water_depth) == (float, Z0 + 2, 0, 0)
    assert_allclose(s.normal, PLANE_NORMAL, atol=1e-7)
    assert terrain.material(s.material) == terrain.material("forest")
    assert s.friction == terrain.material("forest").friction > 0
    single: Any = np.float32(X0 + 8)
    assert terrain.query(single, np.array(Y0 + 16)).z == Z0 + 2


def test_arrays_are_right_and_have_the_bits_of_single_queries(terrain: underfoot.Terrain) -> None:
    x, y = scattered(1003)
    many = terrain.query(x, y)
    assert_allclose(many.z, ground_at(x, y), rtol=0, atol=1e-6)
    singles = [terrain.query(*point) for point in zip(x, y)]
    for name in MEMBERS:
        assert_array_equal(getattr(many, name), [getattr(one, name) for one in singles])


def test_any_layout_of_numbers_is_broadcast(terrain: underfoot.Terrain) -> None:
    x, y = X0 + np.arange(200, 212), Y0 + np.arange(600, 603)[:, None]
    whole = x + 0 * y
    unaligned = np.frombuffer(b"\0" + whole.tobytes(), offset=1).reshape(3, 12)
    for given in (x, x.tolist(), x.astype(int), x.astype(np.float32), x.astype(">f8"), unaligned,
                  x[::-1].copy()[::-1], np.asfortranarray(whole), np.repeat(x, 2)[::2]):
        s = terrain.query(given, y)
        assert s.normal.shape == (3, 12, 3)
        assert_array_equal(s.z, ground_at(x, y))
        assert_array_equal(s.normal, np.stack([s.nx, s.ny, s.nz], axis=-1))
    assert terrain.query([], []).normal.shape == (0, 3)


def test_nothing_is_copied_and_only_the_named_fields_are_made(terrain: underfoot.Terrain) -> None:
    x, y = scattered(100_000)
    tracemalloc.start()
    s = terrain.query(x, y, fields=("z", "normal"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 24 <= peak / len(x) < 25
    assert_array_equal(s.normal, terrain.query(x, y).normal)
    with pytest.raises(AttributeError, match="'friction' was left out of `fields`"):
        s.friction
    with pytest.raises(ValueError, match="no field 'height'; choose from z, "):
        terrain.query(x, y, fields=["height"])


def test_the_reference_height_chooses_the_surface(terrain: underfoot.Terrain) -> None:
    x, y = X0 + 110, Y0 + 110
    ground = ground_at(x, y)
    s = terrain.query(x, y, [0, ground, DECK_Z - 0.6, DECK_Z - 0.4, np.inf])
    assert s.z.tolist() == [ground] * 3 + [DECK_Z] * 2
    assert s.status.tolist() == [Status.BELOW, 0, 0, 0, 0]
    assert (terrain.query(x, y).z, terrain.query(x, y, 0).z) == (DECK_Z, ground)
    assert [(one.z, one.layer) for one in terrain.query_all(x, y)] == [(ground, 0), (DECK_Z, 1)]
    assert terrain.cursor(allowance=1).query(x, y, DECK_Z - 0.6).z == DECK_Z


def test_bad_points_are_flagged_and_bad_arguments_refused(terrain: underfoot.Terrain) -> None:
    x = np.ma.masked_equal([X0, -9999, np.nan, 0], -9999)  # type: ignore[no-untyped-call]
    s = terrain.query(x, [Y0])
    assert s.status.tolist() == [0, Status.BAD_INPUT, Status.BAD_INPUT, Status.OUTSIDE]
    not_real: list[Any] = ["12", None, [1j], [True], [1, None]]
    for wrong in not_real:
        with pytest.raises(TypeError, match="x must be real numbers"):
            terrain.query(wrong, Y0)
    with pytest.raises(ValueError, match=r"broadcast together: x \(2,\), y \(3,\)"):
        terrain.query([1, 2], [1, 2, 3])
    with pytest.raises(ValueError, match="from 0 to 65535"):
        terrain.material(65536)


def test_a_cursor_has_its_own_frame(terrain: underfoot.Terrain) -> None:
    assert terrain.info.origin == (X0, Y0, Z0)
    assert terrain.info.bounds == (X0, Y0, X0 + 1024, Y0 + 1024)
    assert terrain.info.crs == "EPSG:26911"
    turned = terrain.cursor(terrain.info.origin, np.pi / 2)
    s = turned.query([16], [-8])
    assert s.z == pytest.approx(2)
    assert_allclose(s.normal[0], PLANE_NORMAL[[1, 0, 2]] * [1, -1, 1], atol=1e-7)
    assert turned.counters() == underfoot.Counters(queries=1, coarse=0, outside=0, bad_input=0)


def test_wheels_touch_the_nearest_ground(terrain: underfoot.Terrain) -> None:
    ground, axle = np.array([X0 + 8, Y0 + 16, Z0 + 2]), np.cross(PLANE_NORMAL, [1, 0, 0])
    hubs = ground + np.outer([0.3, 0.5], PLANE_NORMAL)
    many = terrain.wheel_contacts(hubs, axle, radius=0.4, width=0.2, model="four_point")
    assert_allclose(many.penetration, [0.1, -0.1], atol=1e-5)
    assert_allclose(many.point, [ground] * 2, rtol=0, atol=1e-5)
    one = terrain.wheel_contact(hubs[0], axle, 0.4, 0.2, "four_point")
    assert (one.penetration, one.point, one.status) == (many.penetration[0], (*many.point[0],), 0)
    with pytest.raises(ValueError, match="hub must be 3 numbers"):
        terrain.wheel_contact(hubs[0, :2], axle, 0.4)
    with pytest.raises(ValueError, match="hub needs a last axis of 3"):
        terrain.wheel_contacts(hubs[:, :1], axle, 0.4)


def test_rays_hit_the_first_surface(terrain: underfoot.Terrain) -> None:
    origin = (X0 + 110, Y0 + 110, DECK_Z - 2)
    down = origin[2] - ground_at(*origin[:2])
    hits = terrain.ray_casts(origin, [[0, 0, 1], [0, 0, -3]], length=[[100], [5]])
    assert hits.hit.tolist() == [[True, True], [True, False]]
    assert_allclose(hits.distance[hits.hit], [2, down, 2])
    up = terrain.ray_cast(origin, (0, 0, 1))
    assert (up.hit, up.from_below, up.point) == (True, True, (*origin[:2], DECK_Z))
    level = terrain.ray_cast((X0 + 1, Y0 + 600, ground_at(X0 + 900, Y0 + 600)), (1, 0, 0))
    assert level.hit and 880 < level.distance <= 899


def test_a_sweep_has_the_bits_of_single_rays(terrain: underfoot.Terrain) -> None:
    origin = (X0 + 300.5, Y0 + 400.5, ground_at(X0 + 300.5, Y0 + 400.5) + 2)
    yaw, climb = np.linspace(0.1, 1, 40)[:, None], np.linspace(-0.8, 0.8, 5)
    directions = np.stack(np.broadcast_arrays(np.cos(yaw), np.sin(yaw), climb), axis=-1)
    hits = terrain.ray_casts(origin, directions, 50)
    assert hits.shape == (40, 5) and 0 < hits.hit.sum() < hits.size
    singles = [terrain.ray_cast(origin, way, 50) for way in directions.reshape(-1, 3)]
    assert_array_equal(hits.distance.ravel(), [one.distance for one in singles])
    assert terrain.ray_casts(origin, np.zeros((0, 3))).shape == (0,)


def test_scattered_points_in_little_memory_load_each_page_once(site: Path, small: str) -> None:
    tight = underfoot.open(site, memory=small)
    assert tight.health().slots < tight.info.pages / 2
    x, y = scattered(200_000)
    s = tight.query(x, y)
    assert_allclose(s.z, ground_at(x, y), rtol=0, atol=1e-6)
    assert not s.status.any() and tight.health().pages_loaded <= tight.info.pages


def test_closing_closes_cursors_and_a_cursor_alone_keeps_the_terrain(site: Path) -> None:
    with underfoot.open(site) as closing:
        cursor = closing.cursor()
        closing.cursor()
        assert closing.health().cursors == 1
    uses: list[Any] = [closing.health, closing.cursor, lambda: cursor.query(0, 0), cursor.ready]
    for use in uses:
        with pytest.raises(ValueError, match="is closed"):
            use()
    survivor = underfoot.open(site).cursor()
    gc.collect()
    assert survivor.query(X0, Y0).z == Z0


def test_a_terrain_in_a_cycle_is_collected(site: Path) -> None:
    def open_files() -> int:
        gc.collect()
        return len(os.listdir("/proc/self/fd"))

    before = open_files()
    for _ in range(3):
        cycle: list[Any] = [underfoot.open(site)]
        cycle += [cycle[0].cursor(), cycle]
        assert open_files() > before
    del cycle
    assert open_files() == before


def test_answers_can_be_pickled_but_not_terrains(terrain: underfoot.Terrain) -> None:
    one, many = pickle.loads(pickle.dumps((terrain.query(X0, Y0), terrain.query([X0], Y0))))
    assert one.z == many.z[0] == Z0
    with pytest.raises(TypeError, match="open or attach in each process"):
        pickle.dumps(terrain)
