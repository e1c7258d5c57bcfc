"""Events, scenarios and routes from Python, on the site's plane."""

from pathlib import Path
from typing import Any, Iterator

import numpy as np
import pytest
import underfoot
from harness import DECK_Z, PROGRAM, X0, Y0, ground_at, run, served
from numpy.testing import assert_allclose
from underfoot import Overlay

CORNER = (X0 + 5, Y0 + 5)


@pytest.fixture(params=["embedded", "attached"])
def terrain(request: pytest.FixtureRequest, site: Path) -> Iterator[underfoot.Terrain]:
    if request.param == "embedded":
        yield underfoot.open(site)
    else:
        with served(site) as name, underfoot.attach(name) as attached:
            yield attached


def test_floods_rise_meet_barriers_and_retreat(terrain: underfoot.Terrain) -> None:
    dry = terrain.hazards()
    x, y = X0 + np.arange(0, 100, 7.5), Y0 + 10
    after = terrain.flood(level=110, at=CORNER, id="pond")
    assert (after.floods, after.generation, terrain.generation) == (1, 1, 1)
    assert after.flooded_area == pytest.approx(80 * 160 / 2, rel=0.05)
    depth = np.maximum(0, 110 - ground_at(x, y))
    assert_allclose(terrain.query(x, y).water_depth, depth, atol=1e-4)

    terrain.retreat("pond")
    terrain.barrier([(X0 + 40, Y0), (X0 + 40, Y0 + 200)], crest=120)
    terrain.flood(level=110, at=CORNER)
    assert terrain.query([X0 + 30, X0 + 50], y).overlay.tolist() == [Overlay.FLOODED, 0]
    assert terrain.undo().floods == 0
    assert terrain.reset().state_hash == dry.state_hash


def test_patches_weather_and_fire(terrain: underfoot.Terrain) -> None:
    terrain.patch(bounds=(X0, Y0, X0 + 10, Y0 + 10), friction=0.25)
    terrain.patch(at=(X0 + 110, Y0 + 110), radius=3, material="ice", z_range=(DECK_Z - 1, 999))
    terrain.weather(1)
    assert terrain.query(*CORNER).friction == 0.25
    deck, ground = (terrain.query(X0 + 110, Y0 + 110, z_ref) for z_ref in (None, 0))
    assert (deck.material, deck.overlay) == (terrain.material_id("ice"), Overlay.PATCHED)
    assert ground.friction == pytest.approx(terrain.material("forest").friction_wet)
    burned = terrain.fire((X0 + 300, Y0 + 300), radius=50, min_density=0.5)
    assert burned.burned_area == pytest.approx(np.pi * 50**2, rel=0.1)
    assert terrain.query([X0 + 340, X0 + 360], Y0 + 300).overlay.tolist() == [Overlay.BURNED, 0]


def test_earthworks_move_the_ground_under_a_deck_and_hold_water(terrain: underfoot.Terrain) -> None:
    x, y = X0 + 110, Y0 + 110
    terrain.crater((x, y), radius=4, depth=2)
    ground, deck = terrain.query_all(x + 2, y)
    assert (ground.z, ground.overlay) == (ground_at(x + 2, y) - 2 * 0.75**2, Overlay.DEFORMED)
    assert (deck.z, deck.overlay) == (DECK_Z, 0)

    terrain.flood(level=107, at=CORNER)
    after = terrain.berm([(X0 + 41, Y0), (X0 + 41, Y0 + 200)], height=3, width=2)
    assert (after.craters, after.berms) == (1, 1)
    across = X0 + np.array([39.5, 40.25, 41, 41.75, 42.5])
    answers = terrain.query(across, Y0 + 8)
    rise = answers.z - ground_at(across, Y0 + 8)
    assert_allclose(rise, [0, 147 / 256, 3, 147 / 256, 0], atol=1e-6)
    assert_allclose(answers.water_depth, [*(107 - answers.z[:2]), 0, 0, 0], atol=1e-5)


def test_a_ray_meets_a_mesh_where_a_crater_has_left_it(tmp_path: Path) -> None:
    """A road with a kerb at x = 10, and a fence at x = 13 on the pavement."""
    profile = [(0, 0), (10, 0), (10, 0.2), (20, 0.2), (13, 0.2), (13, 2)]
    corners = "".join(f"v {x} {y} {z}\n" for x, z in profile for y in (0, 20))
    faces = "".join(f"f {k} {k + 2} {k + 3} {k + 1}\n" for k in (1, 3, 5, 9))
    (tmp_path / "street.obj").write_text(corners + faces)
    run(PROGRAM, "compile", tmp_path / "street.obj", "--up", "z", "-o", tmp_path / "street.ufdb")
    street = underfoot.open(tmp_path / "street.ufdb")
    assert street.ray_cast((8, 10, 0.1), (1, 0, 0)).point[0] == pytest.approx(10)

    street.crater((10, 10), radius=8, depth=1)
    assert street.ray_cast((10.5, 10, 5), (0, 0, -1)).point[2] == pytest.approx(
        0.2 - (1 - 0.5**2 / 64)**2, abs=1e-4)
    kerb = street.ray_cast((9, 10, -0.9), (1, 0, 0))
    assert kerb.wall and kerb.point[0] == pytest.approx(10, abs=1e-3)
    assert street.ray_cast((8, 10, 0.1), (1, 0, 0), 5.5).hit is False
    assert street.ray_cast((8, 10, 1), (1, 0, 0)).point[0] == pytest.approx(13)


def test_past_events_are_read_back_as_they_were_given(terrain: underfoot.Terrain) -> None:
    given: list[tuple[str, dict[str, Any]]] = [
        ("flood", {"level": 110, "at": CORNER, "id": "Weiher ß"}),
        ("patch", {"bounds": (X0, Y0, X0 + 1, Y0 + 2), "material": "ice", "z_range": (0, 999)}),
        ("barrier", {"line": [(X0 + 40, Y0), (X0 + 41, Y0 + 200)], "crest": 0}),
        ("crater", {"at": CORNER, "radius": 2, "depth": 0.5}),
        ("berm", {"line": [(X0 + 60, Y0), (X0 + 61, Y0 + 20)], "height": 1, "width": 3}),
        ("undo", {})]
    for kind, options in given:
        getattr(terrain, kind)(**options)
    past = [terrain.event(generation) for generation in range(1, 7)]
    assert [(event.kind, event.options) for event in past] == given
    with pytest.raises(underfoot.ArgumentError, match="no event made generation 7"):
        terrain.event(7)


def test_a_bad_event_changes_nothing(terrain: underfoot.Terrain) -> None:
    with pytest.raises(underfoot.ArgumentError, match="wetness"):
        terrain.weather(2)
    with pytest.raises(underfoot.ArgumentError, match="at must be 2 numbers"):
        terrain.flood(level=110, at=[X0])
    assert terrain.generation == 0


def test_a_route_goes_round_a_barrier(terrain: underfoot.Terrain) -> None:
    start, end = (X0 + 200, Y0 + 50), (X0 + 300, Y0 + 50)
    assert terrain.route(start, end).length == pytest.approx(100, rel=0.02)
    terrain.barrier([(X0 + 250, Y0), (X0 + 250, Y0 + 150)], crest=999)
    route = terrain.route(start, end)
    x, y, z = route.points.T
    assert route.length == pytest.approx(2 * np.hypot(50, 100), rel=0.1) and route.generation == 1
    assert_allclose(route.points[[0, -1], :2], [start, end], rtol=0)
    assert_allclose(z, ground_at(x, y), atol=1e-3)
    with pytest.raises(underfoot.NoRouteError):
        terrain.route(start, (X0 + 110, Y0 + 110, DECK_Z))
    assert terrain.route(start, (X0 + 110, Y0 + 110, 0)).points[-1, 2] < DECK_Z - 10


def test_a_scenario_is_played_by_time_or_generation(site: Path, scenario: Path) -> None:
    played = underfoot.open(site)
    played.load_events(scenario)
    played.advance(0.9)
    assert played.generation == 0
    played.advance_to_generation(1)
    assert (played.query(X0 + 50, Y0 + 50).friction, played.hazards().floods) == (0.125, 0)
    played.advance()
    assert (played.event(2).kind, played.event(2).time) == ("flood", 2)
    assert played.query(X0 + 8, Y0 + 16).water_depth == 8
