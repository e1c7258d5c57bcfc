"""Soft soil through the package: forces against the closed forms, and ruts between processes."""

import math
import multiprocessing
import time
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import underfoot
from harness import PROGRAM, run, served, write_raster
from underfoot import Overlay, Status

RADIUS, WIDTH, DEPTH = 0.47, 0.3, 0.08


@pytest.fixture(scope="module")
def sand(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("sand")
    write_raster(folder / "dem.bil", np.zeros((33, 33)), 0, 0)
    (folder / "sand.toml").write_text('[[source]]\npath = "dem.bil"\nmaterial = "sand"\n')
    run(PROGRAM, "compile", folder / "sand.toml", "-o", folder / "sand.ufdb")
    return folder / "sand.ufdb"


def roll(cursor: underfoot.Cursor, depth: float = DEPTH) -> Any:
    """Slowly, from x = 10 to 12 along y = 10. Returns the mean force of the second metre."""
    forces = [cursor.soil_step(hub=(x, 10, RADIUS - depth), axle=(0, 1, 0), velocity=(0.05, 0, 0),
                               spin=0.05 / RADIUS, radius=RADIUS, width=WIDTH, dt=0.1)
              for x in np.arange(10, 12, 0.005)]
    assert {force.status for force in forces} == {0}
    assert forces[-1].sinkage == pytest.approx(depth)
    return np.mean([force.force for force in forces[200:]], axis=0)


def test_a_rolling_wheel_bears_bekkers_load_and_leaves_a_rut(sand: Path) -> None:
    terrain = underfoot.open(sand, soil="4M")
    soil = terrain.material("sand")
    k = soil.soil_kc / WIDTH + soil.soil_kphi
    x = np.linspace(0, math.sqrt(2 * RADIUS * DEPTH - DEPTH**2), 10_001)
    depths = np.maximum(DEPTH - RADIUS + np.sqrt(RADIUS**2 - x**2), 0)
    peak = k * DEPTH**soil.soil_n
    rebound = 2 / 3 * WIDTH * peak * math.sqrt(2 * RADIUS * peak / soil.soil_stiffness)
    load = WIDTH * k * np.mean(depths**soil.soil_n) * x[-1] + rebound
    assert roll(terrain.cursor())[2] == pytest.approx(load, rel=0.05)

    across = terrain.query(11, [9.5, 10, 10.5])
    assert across.z == pytest.approx([0, peak / soil.soil_stiffness - DEPTH, 0], abs=5e-4)
    assert list(across.overlay) == [0, Overlay.DEFORMED, 0]
    assert roll(terrain.cursor())[2] < load / 3
    assert terrain.soil_info().tiles_resident > 0


def test_without_soil_the_ground_is_rigid(sand: Path) -> None:
    terrain = underfoot.open(sand)
    assert roll(terrain.cursor(), 0.002)[2] > 0
    assert (terrain.query(11, 10).z, terrain.soil_info().memory) == (0, 0)
    with pytest.raises(underfoot.ArgumentError):
        terrain.reset_ruts()


def test_ruts_are_saved_loaded_reset_and_exported(sand: Path, tmp_path: Path) -> None:
    first, second = (underfoot.open(sand, soil=2**22, soil_spacing=0.025) for _ in range(2))
    assert first.soil_info().spacing == 0.025
    roll(first)
    rut = first.query(11, 10).z
    first.save_ruts(tmp_path / "kept.ruts")
    first.export_ruts(tmp_path / "all.tif")
    first.export_ruts(tmp_path / "part.tif", bounds=(10.9, 9.95, 11.1, 10.05))
    first.reset_ruts()
    second.load_ruts(tmp_path / "kept.ruts")
    assert (first.query(11, 10).z, second.query(11, 10).z) == (0, rut)

    for name in "all", "part":
        run(PROGRAM, "compile", tmp_path / f"{name}.tif", "-o", tmp_path / f"{name}.ufdb")
    whole, part = (underfoot.open(tmp_path / f"{name}.ufdb") for name in ("all", "part"))
    assert part.query(11, 10).z == pytest.approx(-rut, abs=1e-3)
    assert whole.info.bounds[2] > 12 > 11.2 > part.info.bounds[2]
    with pytest.raises(underfoot.FileError):
        second.load_ruts(tmp_path / "missing.ruts")


def roll_attached(name: str) -> None:
    cursor = underfoot.attach(name).cursor()
    cursor.wait(11, 10, 5)
    roll(cursor)


def test_another_process_feels_the_rut(sand: Path) -> None:
    with served(sand, "--soil", "4M") as name, underfoot.attach(name) as terrain:
        child = multiprocessing.get_context("fork").Process(target=roll_attached, args=(name,))
        child.start()
        child.join()
        assert child.exitcode == 0
        time.sleep(0.05)
        assert terrain.query(11, 10).z == pytest.approx(-DEPTH, abs=2e-3)


def test_bad_input_changes_nothing(sand: Path) -> None:
    terrain = underfoot.open(sand, soil="4M")
    good: Any = dict(hub=(11, 10, 0.4), axle=(0, 1, 0), velocity=(0, 0, 0), spin=0,
                     radius=RADIUS, width=WIDTH, dt=0.001)
    for name, value in ("dt", 0), ("radius", -1), ("axle", (0, 0, 0)), ("spin", math.nan):
        force = terrain.soil_step(**good | {name: value})
        assert (force.status, force.force) == (Status.BAD_INPUT, (0, 0, 0))
    with pytest.raises(underfoot.ArgumentError, match="velocity must be 3 numbers"):
        terrain.soil_step(**good | {"velocity": (1, 0)})
    assert terrain.query(11, 10).z == 0
    for soil in "lots", "1K", -1, True:
        with pytest.raises(underfoot.Error, match="soil"):
            underfoot.open(sand, soil=soil)  # type: ignore[arg-type]
