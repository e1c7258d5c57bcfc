"""FMPy, an independent importer, validates and simulates the FMU. It comes from conda-forge."""

import os
from pathlib import Path

import numpy as np
import pytest
import underfoot
from conda_forge import conda_package
from harness import PROGRAM, X0, Y0, Z0, bash, example, run, served
from numpy.testing import assert_array_equal

OUTPUTS = {"height": "z"} | {name: name for name in
                             "nx ny nz friction water_depth material overlay status".split()}


@pytest.fixture(scope="module")
def fmpy() -> Path:
    return conda_package("fmpy", "fmpy-base") / "bin/fmpy"


def read_table(path: Path) -> dict[str, np.typing.NDArray[np.float64]]:
    names = path.read_text().splitlines()[0].replace('"', "").split(",")
    return dict(zip(names, np.loadtxt(path, delimiter=",", skiprows=1).T))


@pytest.mark.parametrize("attached", [False, True])
def test_a_drive_has_the_values_of_the_c_api(attached: bool, fmpy: Path, site: Path,
                                             scenario: Path, tmp_path: Path) -> None:
    """One wheel crosses water and ice and passes under the deck; one leaves over rough ground."""
    time = np.arange(0, 8.1, 0.125)
    wheels = [(time * 15, time * 15, time * 3), (900 + time * 20, 600.3 + time, time + 500)]
    names = [f'"wheel[{wheel}].{axis}"' for wheel in (1, 2) for axis in "xyz"]
    np.savetxt(tmp_path / "in.csv", np.transpose([time, *wheels[0], *wheels[1]]), delimiter=",",
               header=",".join(['"time"', *names]), comments="")
    with served(site) as name:
        terrain = underfoot.attach(name) if attached else underfoot.open(site)
        if attached:
            terrain.flood(level=110, at=(X0 + 5, Y0 + 5))
        else:
            terrain.load_events(scenario)
        source = ["--attach", name] if attached else [str(site), "--events", str(scenario)]
        run(PROGRAM, "fmu", *source, "-o", tmp_path / "site.fmu", "--wheels", 2)
        assert "No problems found" in run(fmpy, "validate", "site.fmu", cwd=tmp_path)
        run(fmpy, "simulate", "site.fmu", "--input-file", "in.csv", "--output-file", "out.csv",
            "--stop-time", 8, "--output-interval", 0.125, cwd=tmp_path)

        table = read_table(tmp_path / "out.csv")
        assert_array_equal(table["time"], time)
        cursor = terrain.cursor((X0, Y0, Z0))
        for row in range(len(time)):
            if not attached:
                terrain.advance(time[row])
            for number, wheel in enumerate(wheels, start=1):
                # FMPy sets the inputs of a step's start, and records at its end.
                ground = cursor.query(*[axis[max(row - 1, 0)] for axis in wheel])
                for output, member in OUTPUTS.items():
                    as_fmpy_prints = float(f"{getattr(ground, member):.16g}")
                    assert table[f"wheel[{number}].{output}"][row] == as_fmpy_prints
        terrain.close()
    assert table["wheel[1].water_depth"].any() and set(table["wheel[2].status"]) == {0, 2}


def test_the_example_in_the_docs_runs(fmpy: Path, tmp_path: Path) -> None:
    bash(example("guides/fmu.md", "The FMU", tmp_path), tmp_path,
         {"PATH": f"{PROGRAM.parent}:{fmpy.parent}:{os.environ['PATH']}"})
    height = underfoot.open(tmp_path / "site.ufdb").query(500, 401.6).z
    assert read_table(tmp_path / "ground.csv")["wheel[2].height"].tolist() == [height] * 3


def test_the_example_with_soil_runs(fmpy: Path, tmp_path: Path) -> None:
    bash(example("guides/fmu.md", "Soft soil", tmp_path), tmp_path,
         {"PATH": f"{PROGRAM.parent}:{fmpy.parent}:{os.environ['PATH']}"})
    table = read_table(tmp_path / "forces.csv")
    cursor = underfoot.open(tmp_path / "sand.ufdb", soil="64M").cursor()
    forces = [cursor.soil_step((5, 5, 0.42), (0, 1, 0), (0, 0, 0), 0, 0.47, 0.3, 0.001).force[2]
              for _ in table["time"][1:]]
    assert table["wheel[1].soil.fz"].tolist() == pytest.approx([0, *forces], rel=1e-12)
    assert forces[-1] > 1000 and table["wheel[1].contact.penetration"][0] == pytest.approx(0.05)
