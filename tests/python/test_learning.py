"""What a training loop uses: terrain from arrays and from seeds, and scans of heights."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import underfoot
from harness import BUILD, DECK_Z, PLANE_NORMAL, X0, Y0, Z0, bash, example, ground_at
from underfoot import Status

HEIGHTS = np.random.default_rng(1).integers(0, 100, (5, 7))
PATTERN = np.stack(np.meshgrid(np.linspace(-1, 2, 4), np.linspace(-1, 1, 3)), axis=-1)


@pytest.mark.parametrize("heights", [
    HEIGHTS.astype(np.uint8), HEIGHTS.astype(">f4"), (HEIGHTS / 8).astype(np.float16),
    HEIGHTS > 50, np.asfortranarray(HEIGHTS / 3), HEIGHTS.T, HEIGHTS[::-1, ::2], HEIGHTS.tolist(),
    np.broadcast_to(np.arange(4), (3, 4)), np.where(HEIGHTS > 90, -9999, 0),
    np.where(HEIGHTS > 9, 500, 0),
])
def test_an_array_compiles_with_its_first_post_at_the_origin(tmp_path: Path, heights: Any) -> None:
    terrain = underfoot.open(underfoot.compile(heights, tmp_path / "a.ufdb", spacing=0.3))
    j, i = np.indices(np.shape(heights))
    assert terrain.info.bounds == pytest.approx((0, 0, 0.3 * i.max(), 0.3 * j.max()))
    found = terrain.query(0.3 * i, 0.3 * j)
    assert not found.status.any()
    assert found.z == pytest.approx(np.array(heights, float), abs=1e-3)


def test_nan_none_and_a_mask_are_the_same_voids(tmp_path: Path) -> None:
    plane, void = np.add.outer(np.arange(9.0), 2 * np.arange(9.0)), np.zeros((9, 9), bool)
    void[:2, :2] = void[5, 6] = True
    masked: Any = plane.view(np.ma.MaskedArray)
    masked.mask = void
    made = [underfoot.compile(heights, tmp_path / "a.ufdb", material="sand", place=(100, 0))
            for heights in (np.where(void, np.nan, plane), masked,
                            [[None if gone else z for z, gone in zip(*rows)]
                             for rows in zip(plane, void)])]
    assert made[0] == made[1] == made[2]
    terrain = underfoot.open(made[0])
    found = terrain.query([100.5, 106, 103], [0.5, 5, 2])
    assert found.status.tolist() == [Status.OUTSIDE, Status.FILLED, 0]
    assert found.z[1:] == pytest.approx([17, 8], abs=1e-3)
    assert terrain.material(found.material[2]).name == "sand"


@pytest.mark.parametrize("heights, spacing, error, message", [
    ([1, 2, 3], 1, underfoot.ArgumentError, r"shape \(3,\)"),
    ([[1, 2], [3]], 1, underfoot.ArgumentError, "differ in length"),
    ([[1, 2], [3, np.inf]], 1, underfoot.ArgumentError, r"\[1, 1\] is infinite"),
    (HEIGHTS * 1j, 1, TypeError, "complex"),
    (HEIGHTS, -1, underfoot.ArgumentError, "spacing is -1"),
    (HEIGHTS * np.nan, 1, underfoot.CompileError, "^the array: has no heights"),
])
def test_a_bad_array_is_refused(tmp_path: Path, heights: Any, spacing: float,
                                error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        underfoot.compile(heights, tmp_path / "a.ufdb", spacing=spacing)
    assert not any(tmp_path.iterdir())


def test_generate_gives_a_layout_or_a_world(tmp_path: Path) -> None:
    made = [underfoot.compile(underfoot.generate(tmp_path / "hills", seed=seed, size=128, erode=0),
                              tmp_path / "hills.ufdb") for seed in (3, 4, np.int64(3))]
    assert made[0] == made[2] != made[1]
    assert underfoot.open(made[2]).info.bounds == (0, 0, 128, 128)
    assert underfoot.open(underfoot.generate(tmp_path / "world.ufdb", endless=True)).info.endless
    with pytest.raises(underfoot.CompileError, match="did you mean"):
        underfoot.generate(tmp_path / "hills", sead=3)


def test_a_scan_turns_with_each_vehicle_in_the_cursors_frame(site: Path) -> None:
    random = np.random.default_rng(2)
    position, yaw = random.uniform(550, 950, (6, 500, 3)), random.uniform(-7, 7, (6, 500))
    scan = underfoot.open(site).cursor((X0, Y0, Z0)).height_scan(position, yaw, PATTERN)
    points = ((position[..., 0] + 1j * position[..., 1])[..., None, None]
              + np.exp(1j * yaw)[..., None, None] * (PATTERN[..., 0] + 1j * PATTERN[..., 1]))
    assert scan.z.shape == (6, 500, 3, 4) and not scan.status.any()
    assert np.abs(scan.z + Z0 - ground_at(points.real + X0, points.imag + Y0)).max() < 1e-5


def test_a_scan_is_on_each_vehicles_level(site: Path) -> None:
    terrain, x, y = underfoot.open(site), X0 + 118.5, Y0 + 110
    position = [(x, y, 122), (x, y, DECK_Z + 0.3), (x, y, np.nan), (0, 0, 0)]
    scan = terrain.height_scan(position, 0, [(0, 0), (3, 0)], fields=("z", "normal", "material"))
    here, ahead = ground_at([x, x + 3], y)
    assert scan.z[:2] == pytest.approx(np.array([[here, ahead], [DECK_Z, ahead]]))
    assert scan.normal[:2, 0] == pytest.approx(np.array([PLANE_NORMAL, (0, 0, 1)]), abs=1e-6)
    assert [terrain.material(each).name for each in scan.material[:2, 0]] == ["forest", "concrete"]
    assert scan.status[:, 0].tolist() == [0, 0, Status.BAD_INPUT, Status.OUTSIDE]
    assert terrain.height_scan((x, y), np.pi, [(3, 0)]).z.tolist() == [DECK_Z]
    crowd = terrain.height_scan(position[:2] * 3000, 0, PATTERN / 2).z
    assert (crowd[0::2] < 130).all() and (crowd[1::2] == DECK_Z).all()
    assert terrain.height_scan(np.empty((0, 3)), 0, PATTERN).z.shape == (0, 3, 4)
    with pytest.raises(underfoot.ArgumentError, match="pattern needs"):
        terrain.height_scan(position, 0, [(0, 0, 0)])


def test_a_scan_follows_a_ramp_up(ramp: Path) -> None:
    ahead = np.arange(0.0, 30, 3)
    scan = underfoot.open(ramp).height_scan([(11, 20, 0.6), (20, 20, 0.3)], 0,
                                            np.c_[ahead, 0 * ahead])
    assert scan.z == pytest.approx(np.array([np.minimum((ahead + 1) / 4, 6), 0 * ahead]), abs=1e-3)


def test_a_scan_does_not_climb_a_pier(tmp_path: Path) -> None:
    # The ground has a gap from x = 9 to 11, where a pier stands, and a deck at 5 m covers it all.
    (tmp_path / "bridge.obj").write_text("".join(
        f"v {west} 0 {z}\nv {east} 0 {z}\nv {east} 8 {z}\nv {west} 8 {z}\nf -4 -3 -2 -1\n"
        for west, east, z in [(0, 9, 0), (11, 20, 0), (0, 20, 5)]))
    terrain = underfoot.open(underfoot.compile(tmp_path / "bridge.obj", tmp_path / "bridge.ufdb",
                                               up="z"))
    scan = terrain.height_scan((8, 4, 0.5), 0, [(0.5, 0), (2, 0), (4, 0)])
    assert scan.z == pytest.approx([0, 5, 0], abs=1e-3)
    assert not scan.status.any()


def test_the_example_in_the_docs_runs(tmp_path: Path) -> None:
    (tmp_path / "python3").symlink_to("/usr/bin/python3")
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "PYTHONPATH": BUILD / "python"}
    script = example("guides/python.md", "Terrain for learning", tmp_path)
    assert bash(script, tmp_path, env).strip() == "(4096, 11, 17)"
