"""`underfoot fmu`, and the FMU through its own functions."""

import ctypes
import math
import os
import platform
import re
import subprocess
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import DECK_Z, PLANE_NORMAL, PROGRAM, Z0, refusal_of, run, served
from importer import FmuFailure, Instance


@pytest.fixture(scope="module")
def fmu(site: Path) -> Path:
    path = site.parent / "2 wheels & more.fmu"
    run(PROGRAM, "fmu", site, "-o", path, "--wheels", 2)
    return path


@pytest.mark.parametrize("scheme", ["file://", "file:", "file://localhost", "file://rig-7.lab",
                                    "FILE://"])
def test_each_wheel_gets_its_own_ground(fmu: Path, tmp_path: Path, scheme: str) -> None:
    with Instance(fmu, tmp_path / "100% straße", scheme) as unit:
        unit.set({"wheel[1].x": 8, "wheel[1].y": 16, "wheel[2].x": 112, "wheel[2].y": 112})
        unit.start()
        assert (unit["wheel[1].height"], unit["wheel[2].height"]) == (2, DECK_Z - Z0)
        assert [unit[f"wheel[1].n{axis}"] for axis in "xyz"] == pytest.approx(PLANE_NORMAL)
        unit.set({"wheel[1].x": -50, "wheel[2].z": 22})
        unit.step(0, 0.001)
        assert (unit["wheel[1].status"], unit["wheel[2].status"]) == (2, 0)
        assert unit["wheel[2].height"] == 21


def test_a_run_raises_no_floating_point_exception(fmu: Path, tmp_path: Path) -> None:
    libm = ctypes.CDLL("libm.so.6")
    invalid_overflow_or_division = 0b1101 if platform.machine() == "x86_64" else 0b111
    libm.feclearexcept(invalid_overflow_or_division)
    with Instance(fmu, tmp_path / "unit") as unit:
        unit.set({"wheel[1].x": -50, "wheel[2].x": 112, "wheel[2].y": 112, "wheel[2].z": math.inf})
        unit.start()
        unit.step(0, 0.001)
        assert unit["wheel[2].height"] == DECK_Z - Z0
    assert libm.fetestexcept(invalid_overflow_or_division) == 0


def test_parameters_move_the_frame_until_the_run_begins(fmu: Path, tmp_path: Path) -> None:
    with Instance(fmu, tmp_path / "unit") as unit, Instance(fmu, tmp_path / "unit") as other:
        assert unit["wheel[1].height"] == 0
        unit.set({"frame.x": 16, "frame.z": -1, "frame.yaw": math.pi / 2, "wheel[1].x": 32})
        unit.start()
        assert (unit["wheel[1].height"], other["wheel[1].height"]) == (pytest.approx(5), 0)
        with pytest.raises(FmuFailure, match="frame.x is fixed"):
            unit.set({"frame.x": 0})
        unit.call("Reset")
        assert (unit["frame.x"], unit["wheel[1].x"], unit["wheel[1].height"]) == (0, 0, 0)


@pytest.mark.parametrize("uri", ["{}", "file://{}/", "file:/{}", "file:///{}"])
def test_resources_that_an_importer_names_loosely(fmu: Path, tmp_path: Path, uri: str) -> None:
    folder = tmp_path / "a%20b c"
    with Instance(fmu, folder, resources=uri.format(folder / "resources")) as unit:
        unit.set({"wheel[1].x": 8})
        assert unit["wheel[1].height"] == 1


@pytest.mark.parametrize("attached", [False, True])
def test_the_value_references_of_release_0_1_0_stand(attached: bool, site: Path,
                                                     tmp_path: Path) -> None:
    released = "frame.x frame.y frame.z frame.yaw allowance wait".split()
    released += ["server"] if attached else ["realtime", "memory_mib"]
    released += [f"wheel[{wheel}].{name}" for wheel in (1, 2, 3, 4) for name in
                 "x y z height nx ny nz friction water_depth material overlay status".split()]
    source = ["--attach", "a"] if attached else [str(site)]
    run(PROGRAM, "fmu", *source, "--contact", "--soil", "-o", tmp_path / "a.fmu")
    model = ElementTree.fromstring(zipfile.ZipFile(tmp_path / "a.fmu").read("modelDescription.xml"))
    references = {each.attrib["name"]: int(each.attrib["valueReference"])
                  for each in model.iter("ScalarVariable")}
    assert [references[name] for name in released] == list(range(len(released)))


def test_a_message_keeps_its_signs(fmu: Path, tmp_path: Path) -> None:
    with pytest.raises(FmuFailure, match="the GUID ##r1## %s%n is not"):
        Instance(fmu, tmp_path / "unit", guid="#r1# %s%n")


def loader_threads() -> list[int]:
    return [int(task.name) for task in Path("/proc/self/task").iterdir()
            if (task / "comm").read_text() == "uf-loader\n"]


def test_the_loader_takes_its_processors(fmu: Path, tmp_path: Path) -> None:
    cpu = max(os.sched_getaffinity(0))
    with Instance(fmu, tmp_path / "unit") as unit:
        unit.set({"loader_cpus": str(cpu).encode()})
        with pytest.raises(FmuFailure, match="set realtime"):
            unit.start()
        unit.set({"realtime": True, "loader_cpus": b"1023"})
        with pytest.raises(FmuFailure, match="cannot run on processors 1023"):
            unit.start()
        unit.set({"loader_cpus": str(cpu).encode()})
        unit.start()
        assert [os.sched_getaffinity(thread) for thread in loader_threads()] == [{cpu}]
        assert unit["loader_cpus"] == str(cpu).encode()


def test_the_loader_takes_its_priority_or_says_why_not(fmu: Path, tmp_path: Path) -> None:
    is_allowed = subprocess.run(["chrt", "--fifo", "3", "true"]).returncode == 0
    with Instance(fmu, tmp_path / "unit") as unit:
        unit.set({"realtime": True, "loader_priority": 3})
        if is_allowed:
            unit.start()
            assert [os.sched_getparam(thread).sched_priority for thread in loader_threads()] == [3]
        else:
            with pytest.raises(FmuFailure, match="cannot have real-time priority 3"):
                unit.start()


def test_misuse_is_logged(fmu: Path, tmp_path: Path) -> None:
    with pytest.raises(FmuFailure, match="the GUID {other} is not this FMU's"):
        Instance(fmu, tmp_path / "unit", guid="{other}")
    with Instance(fmu, tmp_path / "unit") as unit:
        for name, value in ("wheel[1].height", 1), ("frame.x", math.nan), ("memory_mib", -1):
            with pytest.raises(FmuFailure, match=re.escape(name)):
                unit.set({name: value})
        with pytest.raises(FmuFailure, match="does not offer"):
            unit.call("GetFMUstate", None)


def test_a_scenario_follows_simulated_time(site: Path, scenario: Path, tmp_path: Path) -> None:
    run(PROGRAM, "fmu", site, "--events", scenario, "-o", tmp_path / "a.fmu")
    with Instance(tmp_path / "a.fmu", tmp_path / "unit") as unit:
        unit.set({"wheel[1].x": 50, "wheel[1].y": 50})
        unit.start()
        time, seen = 0.0, []
        for _ in range(20):
            unit.step(time, 0.1)
            time += 0.1
            seen.append((unit["wheel[1].friction"] == 0.125, unit["wheel[2].water_depth"]))
        assert seen == [(False, 0)] * 9 + [(True, 0)] * 10 + [(True, 10)]
        unit.call("Reset")
        unit.start(1.5)
        assert unit["wheel[2].water_depth"] == 0


@pytest.mark.parametrize("encoding, line_end, comment", [
    ("utf-16", "\r\n", ""), ("cp1252", "\r\n", "# Gelände"), ("utf-8-sig", "\r", "")])
def test_a_scenario_plays_however_it_was_saved(site: Path, scenario: Path, tmp_path: Path,
                                               encoding: str, line_end: str, comment: str) -> None:
    scenario.write_text(comment + scenario.read_text(), encoding, newline=line_end)
    run(PROGRAM, "fmu", site, "--events", scenario, "-o", tmp_path / "a.fmu")
    with Instance(tmp_path / "a.fmu", tmp_path / "unit") as unit:
        unit.start(2)
        assert unit["wheel[1].water_depth"] == 10


def test_a_journal_plays_too(site: Path, tmp_path: Path) -> None:
    journal = tmp_path / "run.ufj"
    with served(site, "--journal", str(journal)) as name:
        run(PROGRAM, "event", name, "patch", "--bounds", "0,0,1e7,1e7", "--friction", 0.25)
    run(PROGRAM, "fmu", site, "--events", journal, "-o", tmp_path / "a.fmu")
    with Instance(tmp_path / "a.fmu", tmp_path / "unit") as unit:
        unit.start(3600)
        assert unit["wheel[1].friction"] == 0.25


def test_it_attaches_by_name_and_waits_if_asked(site: Path, small: str, tmp_path: Path) -> None:
    run(PROGRAM, "fmu", "--attach", "test-never-served", "-o", tmp_path / "a.fmu", "--wheels", 1)
    with Instance(tmp_path / "a.fmu", tmp_path / "unit") as unit:
        assert unit["server"] == b"test-never-served"
        with pytest.raises(FmuFailure, match="test-never-served"):
            unit.start()
    for wait in False, True:
        with (served(site, "--memory", small) as name,
              Instance(tmp_path / "a.fmu", tmp_path / "unit") as unit):
            unit.set({"server": name.encode(), "wait": wait, "wheel[1].x": 8, "wheel[1].y": 16})
            unit.start()
            assert (unit["wheel[1].height"], unit["wheel[1].status"]) == (2, 0)
            run(PROGRAM, "event", name, "patch", "--bounds", "0,0,1e7,1e7", "--friction", 0.25)
            unit.set({"wheel[1].x": 800, "wheel[1].y": 400})
            unit.step(0, 0.001)
            assert (unit["wheel[1].status"], unit["wheel[1].friction"]) == (0 if wait else 1, 0.25)


def test_the_same_request_gives_the_same_bytes(site: Path, fmu: Path, tmp_path: Path) -> None:
    run(PROGRAM, "fmu", site, "-o", tmp_path / fmu.name, "--wheels", 2)
    assert (tmp_path / fmu.name).read_bytes() == fmu.read_bytes()
    assert all(entry.extract_version <= 20 for entry in zipfile.ZipFile(fmu).infolist())


def test_bad_requests_leave_the_old_file(site: Path, scenario: Path, tmp_path: Path) -> None:
    out = tmp_path / "old.fmu"
    out.write_text("old")
    assert "no terrain is named" in refusal_of("fmu", "-o", out)
    assert str(scenario) in refusal_of("fmu", scenario, "-o", out)
    assert "absent.toml" in refusal_of("fmu", site, "--events", "absent.toml", "-o", out)
    assert "`serve`" in refusal_of("fmu", "--attach", "a", "--events", scenario, "-o", out)
    assert "a/b" in refusal_of("fmu", "--attach", "a/b", "-o", out)
    assert "from 1 to 256" in refusal_of("fmu", site, "--wheels", 0, "-o", out)
    assert "ends in .fmu" in refusal_of("fmu", site, "-o", site)
    assert out.read_text() == "old"
