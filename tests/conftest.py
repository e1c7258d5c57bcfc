"""Fixtures of the tests in Python, which import the package from the build tree."""

import re
import sys
import uuid
from pathlib import Path

import pytest
from harness import BUILD, PROGRAM, X0, Y0, refusal_of, run, write_site

sys.path.insert(0, str(BUILD / "python"))


@pytest.fixture(scope="session")
def site(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The database that harness.py describes."""
    return write_site(tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="session")
def small(site: Path) -> str:
    """The least memory that the site can have, which holds under half of its pages."""
    refusal = refusal_of("serve", site, "--name", f"test-{uuid.uuid4().hex}", "--memory", "1K")
    return str(re.findall(r"at least (\w+)", refusal)[0])


@pytest.fixture(scope="session")
def ramp(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Ground at 0, 80 x 40 m. From y = 15 to 25, a ramp rises from x = 10 to a deck at 6 m, which
    runs from x = 34 to 56, and comes down again by x = 66."""
    mesh = tmp_path_factory.mktemp("ramp") / "ramp.obj"
    profile = (10, 0), (34, 6), (56, 6), (66, 0)
    mesh.write_text("v 0 0 0\nv 80 0 0\nv 80 40 0\nv 0 40 0\nf 1 2 3 4\n"
                    + "".join(f"v {x} 25 {z}\nv {x} 15 {z}\n" for x, z in profile)
                    + "f 5 6 8 7\nf 7 8 10 9\nf 9 10 12 11\n")
    run(PROGRAM, "compile", mesh, "--up", "z", "-o", mesh.with_suffix(".ufdb"))
    return mesh.with_suffix(".ufdb")


@pytest.fixture(scope="session")
def cleat(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Ground at 0, 10 x 2 m. A cleat 15 mm high crosses it, from x = 5.003 to 5.022."""
    mesh = tmp_path_factory.mktemp("cleat") / "cleat.obj"
    profile = (0, 0), (5.003, 0), (5.004, 0.015), (5.021, 0.015), (5.022, 0), (10, 0)
    mesh.write_text("".join(f"v {x} 2 {z}\nv {x} 0 {z}\n" for x, z in profile)
                    + "".join(f"f {k} {k + 1} {k + 3} {k + 2}\n" for k in range(1, 10, 2)))
    run(PROGRAM, "compile", mesh, "--up", "z", "-o", mesh.with_suffix(".ufdb"))
    return mesh.with_suffix(".ufdb")


@pytest.fixture
def scenario(tmp_path: Path) -> Path:
    """Ice at 1 s around 50 m east and north on the site, and water up to 110 m at 2 s."""
    path = tmp_path / "scenario.toml"
    path.write_text(f"""
        [[event]]
        time = 1.0
        kind = "patch"
        at = [{X0 + 50}, {Y0 + 50}]
        radius = 5.0
        friction = 0.125
        [[event]]
        time = 2.0
        kind = "flood"
        at = [{X0 + 5}, {Y0 + 5}]
        level = 110.0
        """)
    return path
