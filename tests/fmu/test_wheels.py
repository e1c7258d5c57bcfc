"""Wheel contact and soft soil through the FMU, in the ways that a master may call it."""

import math
import zipfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pytest
import underfoot
from harness import PLANE_NORMAL, PROGRAM, X0, Y0, Z0, run, served
from importer import FmuFailure, Instance

RADIUS, WIDTH, DT = 0.47, 0.3, 0.001
FORCES = "fx fy fz mx my mz sinkage status".split()


@pytest.fixture(scope="module")
def fmu(site: Path) -> Path:
    path = site.parent / "wheels.fmu"
    run(PROGRAM, "fmu", site, "-o", path, "--wheels", 2, "--contact", "--soil")
    return path


def of_wheel(number: int, **values: float) -> dict[str, float]:
    return {f"wheel[{number}].{name}": value for name, value in values.items()}


def begin(unit: Instance, wheels: int = 2) -> None:
    for number in range(1, wheels + 1):
        unit.set(of_wheel(number, radius=RADIUS, width=WIDTH))
    unit.start()


def hub_at(tick: int, x: float = 50, y: float = 40) -> tuple[float, float, float]:
    """Of a wheel that goes east at 5 m/s, about 5 cm deep in the site's plane."""
    return x + 5 * DT * tick, y, (x + 5 * DT * tick) / 8 + y / 16 + RADIUS - 0.05


def drive(unit: Instance, ticks: range, number: int = 1, **start: float) -> list[Any]:
    """Returns the soil's outputs after the last step."""
    for tick in ticks:
        x, y, z = hub_at(tick - ticks.start, **start)
        unit.set(of_wheel(number, x=x, y=y, z=z, vx=5, vy=0.25, vz=5 / 8, spin=12, axle_x=0.05))
        unit.step(tick * DT, DT)
    return [unit[f"wheel[{number}].soil.{name}"] for name in FORCES]


@pytest.mark.parametrize("model", [0, 1, 2])
def test_contact_on_a_plane_has_its_closed_form(fmu: Path, tmp_path: Path, model: int) -> None:
    hub, axle = np.array(hub_at(0)), np.array([0.3, 1, 0.1]) / math.hypot(0.3, 1, 0.1)
    spoke = PLANE_NORMAL - axle * (PLANE_NORMAL @ axle)
    spoke /= np.linalg.norm(spoke)
    distance = (hub @ PLANE_NORMAL) / (spoke @ PLANE_NORMAL)
    with Instance(fmu, tmp_path / "unit") as unit:
        unit.set({"contact_model": model})
        begin(unit)
        unit.set(of_wheel(2, x=hub[0], y=hub[1], z=hub[2], axle_x=0.3, axle_z=0.1))
        found = [unit[f"wheel[2].contact.{name}"] for name in "x y z nx ny nz penetration".split()]
        assert found == pytest.approx([*hub - distance * spoke, *PLANE_NORMAL, RADIUS - distance],
                                      abs=1e-4)
        for name in "friction", "water_depth", "material", "status":
            assert unit[f"wheel[2].contact.{name}"] == unit[f"wheel[2].{name}"]
        unit.set(of_wheel(2, axle_x=0, axle_y=0, axle_z=0))
        assert (unit["wheel[2].contact.status"], unit["wheel[1].contact.status"] & 16) == (16, 0)


def test_each_contact_model_is_that_of_the_c_api(fmu: Path, site: Path, tmp_path: Path) -> None:
    """On rough ground, where they differ."""
    cursor = underfoot.open(site).cursor((X0, Y0, Z0))
    hub = (700.02, 700.03, cursor.query(700.02, 700.03).z + 0.4)
    models: list[Any] = ["single_point", "four_point", "enveloping"]
    expected = [cursor.wheel_contact(hub, (0, 1, 0), RADIUS, WIDTH, model).penetration
                for model in models]
    assert len(set(expected)) == 3
    for model, penetration in enumerate(expected):
        with Instance(fmu, tmp_path / "unit") as unit:
            unit.set({"contact_model": model} | of_wheel(1, **dict(zip("xyz", hub))))
            begin(unit)
            assert unit["wheel[1].contact.penetration"] == penetration


def test_forces_are_those_of_the_c_api_however_often_they_are_read(fmu: Path, site: Path,
                                                                   tmp_path: Path) -> None:
    cursor = underfoot.open(site, soil="64M").cursor((X0, Y0, Z0))
    with Instance(fmu, tmp_path / "unit") as unit:
        unit.set(of_wheel(2, **dict(zip("xyz", hub_at(0)))))
        begin(unit)
        assert (unit["wheel[2].soil.fz"], unit["wheel[2].overlay"]) == (0, 0)
        for tick in range(100):
            soil = cursor.soil_step(hub_at(tick), (0.05, 1, 0), (5, 0.25, 5 / 8), 12, RADIUS, WIDTH,
                                    DT)
            expected = [*soil.force, *soil.moment, soil.sinkage, 0]
            x, y, z = hub_at(tick)
            unit.set(of_wheel(2, x=x, y=y, z=z, vx=5, vy=0.25, vz=5 / 8, spin=12, axle_x=0.05))
            unit.step(tick * DT, DT)
            assert unit["wheel[2].height"] == cursor.query(x, y, z).z < x / 8 + y / 16 - 0.02
            unit.set(of_wheel(2, z=z - 0.1))
            unit.step((tick + 1) * DT, 0)
            assert [unit[f"wheel[2].soil.{name}"] for name in FORCES] == expected
        assert expected[2] > 1000 and unit["wheel[1].soil.fz"] == 0


def test_a_step_cannot_be_taken_again(fmu: Path, tmp_path: Path) -> None:
    with Instance(fmu, tmp_path / "unit") as unit, Instance(fmu, tmp_path / "unit") as other:
        begin(unit)
        begin(other)
        drive(unit, range(10))
        for time, size in (9 * DT, DT / 2), (0, DT):
            with pytest.raises(FmuFailure, match="cannot be repeated"):
                unit.step(time, size)
        for size in 2, -DT, math.nan:
            with pytest.raises(FmuFailure, match="takes 0 to 1 s"):
                unit.step(10 * DT, size)
        drive(other, range(10))
        assert drive(unit, range(10, 12), x=50.05) == drive(other, range(10, 12), x=50.05)


def test_each_instance_has_its_own_ruts_until_it_is_reset(fmu: Path, tmp_path: Path) -> None:
    with Instance(fmu, tmp_path / "unit") as unit, Instance(fmu, tmp_path / "unit") as other:
        begin(unit)
        begin(other)
        first = drive(unit, range(200))
        assert drive(other, range(200)) == first
        unit.set(of_wheel(1, z=1000))
        assert drive(unit, range(200, 350), number=2)[2] < first[2] / 2
        unit.call("Reset")
        assert unit["wheel[1].soil.fz"] == 0
        begin(unit)
        assert drive(unit, range(200)) == first


def test_instances_share_a_servers_ruts_and_wait_for_their_ground(site: Path, small: str,
                                                                  tmp_path: Path) -> None:
    with served(site, "--soil", "4M", "--memory", small) as name:
        run(PROGRAM, "fmu", "--attach", name, "--soil", "--wheels", 1, "-o", tmp_path / "a.fmu")
        with (Instance(tmp_path / "a.fmu", tmp_path / "unit") as unit,
              Instance(tmp_path / "a.fmu", tmp_path / "unit") as other):
            for each in unit, other:
                each.set({"wait": True})
                begin(each, 1)
            assert drive(unit, range(1), x=800, y=400)[-1] == 0
            first = drive(unit, range(1, 200), x=800, y=400)
            assert drive(other, range(150), x=800, y=400)[2] < first[2] / 2
            assert unit.log == [""]


def test_a_server_without_soil_gets_a_warning(site: Path, tmp_path: Path) -> None:
    with served(site) as name:
        run(PROGRAM, "fmu", "--attach", name, "--soil", "-o", tmp_path / "a.fmu")
        with Instance(tmp_path / "a.fmu", tmp_path / "unit") as unit:
            unit.start()
            assert "has no soil" in unit.log[-1]


def test_bad_parameters_are_refused_by_name(fmu: Path, tmp_path: Path) -> None:
    with Instance(fmu, tmp_path / "unit") as unit:
        for name, value in {"wheel[2].radius": 0, "wheel[1].width": 0, "contact_model": 3,
                            "soil_mib": -1, "soil_spacing": 1, "loader_priority": 100}.items():
            with pytest.raises(FmuFailure, match=name.split(".")[-1] + " must be"):
                unit.set({name: value})
        unit.start()
        with pytest.raises(FmuFailure, match="radius is fixed"):
            unit.set({"wheel[1].radius": 1})


def test_the_description_says_which_inputs_act_at_once(fmu: Path) -> None:
    model = ElementTree.fromstring(zipfile.ZipFile(fmu).read("modelDescription.xml"))
    names = [""] + [each.attrib["name"] for each in model.iter("ScalarVariable")]
    inputs = {names[int(each.attrib["index"])]:
              [names[int(index)] for index in each.attrib["dependencies"].split()]
              for each in model.findall("ModelStructure/Outputs/Unknown")}
    hub = [f"wheel[2].{axis}" for axis in "xyz"]
    assert inputs["wheel[2].height"] == hub
    assert inputs["wheel[2].contact.z"] == hub + [f"wheel[2].axle_{axis}" for axis in "xyz"]
    assert inputs["wheel[2].soil.fz"] == []
