"""The package as a whole: its mirror of the C API, its errors, `compile`, and its page."""

import ctypes
import os
import pickle
from pathlib import Path

import numpy as np
import pytest
import underfoot
from abi import pinned
from harness import BUILD, PROGRAM, bash, example, refusal_of, write_raster
from underfoot import _library, _structs, _terrain

C_NAMES = {"RayHit": "ray_hit", "SampleArrays": "samples", "RouteRequest": "route_request",
           "FoundRoute": "route", "MobilityRequest": "mobility_request",
           "FoundMobility": "mobility", "SoilWheel": "soil_wheel", "SoilForce": "soil_force",
           "SoilInfo": "soil_info"}
C_TYPES = {"double": "d", "float": "f", "int": "i", "int32_t": "i", "uint8_t": "B", "char": "c",
           "uint16_t": "H", "uint32_t": "I", "uint64_t": "L", "size_t": "L", "uf_result": "i"}


def code_of(c_type: str) -> str:
    return "P" if "*" in c_type else C_TYPES[c_type.split("[")[0]]


def code_in_ctypes(kind: object) -> str:
    code = getattr(kind, "_type_")
    return code.replace("z", "P") if isinstance(code, str) else code_in_ctypes(code)


def test_every_struct_is_laid_out_as_in_c() -> None:
    layouts = {C_NAMES.get(name, name.lower()): _structs.c_layout(value)
               for name, value in vars(_structs).items()
               if isinstance(value, type) and value.__module__ == _structs.__name__}
    assert len(layouts) > 10
    for name, layout in (layouts | {"sample": underfoot.Sample}).items():
        in_c = [(member.split(".")[1], int(rest.split()[0]), code_of(rest.split(" ", 1)[1]))
                for member, rest in pinned("member").items() if member.startswith(f"uf_{name}.")]
        renamed = {"start": "from", "end": "to"} if name == "route_request" else {}
        assert in_c == [(renamed.get(member, member), getattr(layout, member).offset,
                         code_in_ctypes(kind)) for member, kind in layout._fields_]
        assert ctypes.sizeof(layout) == int(pinned("struct")[f"uf_{name}"])


def test_every_function_and_constant_is_as_in_c() -> None:
    for name, function in vars(_library).items():
        if name.startswith("uf_"):
            parameters = pinned("function")[name].split("(")[1].rstrip(")").split(", ")
            assert ([code_of(kind) for kind in parameters if kind != "void"]
                    == [code_in_ctypes(kind) for kind in function.argtypes]), name
    mirrored = [*underfoot.Status.__members__.items(), *underfoot.Overlay.__members__.items(),
                *[(f"LIMIT_{limit.name}", limit) for limit in underfoot.Limit],
                *[(f"EVENT_{kind}", at + 1) for at, kind in enumerate(_terrain.EVENT_KINDS)],
                *[(f"GIVEN_{name}", 1 << at) for at, name in enumerate(_terrain.EVENT_NUMBERS)]]
    for name, value in mirrored:
        assert value == int(pinned("constant")[f"UF_{name.upper()}"])


def test_exceptions_have_the_message_and_code_of_c(site: Path, tmp_path: Path) -> None:
    missing = tmp_path / "straße.ufdb"
    with pytest.raises(OSError) as caught:
        underfoot.open(missing)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), error.code) == (underfoot.FileError, 2)
    assert refusal_of("query", missing, 0, 0) == f"underfoot: error: {error}\n"
    with pytest.raises(underfoot.NoServerError, match="test-never-served"):
        underfoot.attach("test-never-served")
    with pytest.raises(underfoot.Error, match="give it at least"):
        underfoot.open(site, memory="1K")
    with pytest.raises(ValueError, match="is not a size"):
        underfoot.open(site, memory="lots")
    with pytest.raises(ValueError, match="null character"):
        underfoot.open(f"{site}\0.old")


def test_compile_passes_options_and_errors(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    write_raster(Path("-a dem.bil"), np.full((9, 9), 1000), 0, 0)
    made = underfoot.compile("-a dem.bil", "-a site.ufdb", z_units="ft", z_offset=-4.8,
                             origin=(-1, 2, 3), nodata=None)
    terrain = underfoot.open(made)
    assert terrain.query(4, 4).z == pytest.approx(300, abs=1e-3)
    assert (terrain.info.origin, terrain.info.content_hash) == ((-1, 2, 3), made.content_hash)
    with pytest.raises(underfoot.CompileError, match="^unknown option '--z-unit'; did you mean"):
        underfoot.compile("-a dem.bil", "b.ufdb", z_unit="ft")
    with pytest.raises(underfoot.CompileError, match="^absent.tif: "):
        underfoot.compile("absent.tif", "b.ufdb")


def test_the_example_in_the_docs_runs(tmp_path: Path) -> None:
    (tmp_path / "python3").symlink_to("/usr/bin/python3")
    env = {"PATH": f"{tmp_path}:{PROGRAM.parent}:{os.environ['PATH']}",
           "PYTHONPATH": BUILD / "python"}
    output = bash(example("guides/python.md", "An example", tmp_path), tmp_path, env)
    assert "% is under water" in output
    assert float(output.splitlines()[-1].split()[0]) >= np.hypot(400, 500)
