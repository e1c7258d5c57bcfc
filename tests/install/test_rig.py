"""`underfoot-serve`, on a machine that has nothing of the compiler."""

import os
import re
import subprocess
import uuid
from pathlib import Path

import pytest
import underfoot
from harness import BUILD, PROGRAM, ROOT, X0, Y0, bash, example, ground_at, run

SERVE = BUILD / "bin" / "underfoot-serve"
WITHOUT_DDS = BUILD / "tests" / "serve_without_dds"


def libraries_of(program: Path) -> dict[str, Path]:
    """With those that they need in turn."""
    return {name: Path(path) for name, path in re.findall(r"(\S+) => (\S+)", run("ldd", program))}


def refusal_by(program: Path, *arguments: object) -> str:
    done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    return done.stderr


def test_it_links_nothing_of_the_compiler() -> None:
    of_the_compiler = re.compile("gdal|proj|tbb|draco|tiny|pugi|minizip|httplib")
    assert len([name for name in libraries_of(PROGRAM) if of_the_compiler.search(name)]) >= 3
    assert not [name for name in libraries_of(SERVE) if of_the_compiler.search(name)]


def test_the_example_runs_where_gdal_and_the_other_program_are_not(site: Path,
                                                                   tmp_path: Path) -> None:
    run("cmake", "--install", BUILD, "--prefix", tmp_path, "--component", "server")
    (tmp_path / "site.ufdb").symlink_to(site)
    name = f"test-{uuid.uuid4().hex[:12]}"
    start, *rest = re.sub(r"\bsite\b(?!\.)", name,
                          example("guides/installing.md", "On a rig", tmp_path)).splitlines()
    script = [f"{start.removesuffix('&')} >out &", "trap 'kill $!; wait' EXIT",
              "until grep -qs ^ready out; do kill -0 $!; sleep 0.02; done", *rest]
    lacking = [path for name, path in libraries_of(PROGRAM).items() if re.search("gdal|tbb", name)]
    output = bash("\n".join(script), tmp_path, {"PATH": f"{tmp_path}/bin:{os.defpath}"},
                  hidden=[BUILD, ROOT, *lacking])
    assert "generation 1: " in output and re.search(r"^loader +running", output, re.MULTILINE)


@pytest.mark.parametrize("program", [SERVE, WITHOUT_DDS])
def test_a_client_gets_its_ground_and_its_events(program: Path, site: Path, scenario: Path) -> None:
    name = f"test-{uuid.uuid4().hex[:12]}"
    scenario.write_text('[[event]]\nkind = "weather"\nwetness = 0.5\n', encoding="utf-16")
    with subprocess.Popen([program, site, "--name", name, "--events", scenario, "--soil", "1M"],
                          stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout and server.stdout.readline().startswith("ready")
            run(program, "event", name, "patch", "--bounds", "0,0,1e7,1e7", "--friction", 0.25)
            assert run(program, "ruts", name, "reset") == "removed every rut\n"
            terrain = underfoot.attach(name)
            ground = terrain.query(X0 + 8, Y0 + 16)
            terrain.close()
        finally:
            server.terminate()
    assert (ground.z, ground.friction, ground.generation) == (ground_at(X0 + 8, Y0 + 16), 0.25, 2)
    assert server.returncode == 0


def test_it_has_the_options_of_serve_and_speaks_of_itself() -> None:
    options = re.compile(r"^  --.*", re.MULTILINE)
    own = run(SERVE, "--help")
    assert options.findall(own) == options.findall(run(PROGRAM, "serve", "--help")) != []
    assert "Usage: underfoot-serve [" in own and "\n  underfoot-serve event " in own
    assert "\n  underfoot-serve event site flood" in run(SERVE, "help", "event")
    assert run(SERVE, "--version").split()[1] == underfoot.__version__
    assert "`underfoot-serve --help`" in refusal_by(SERVE)
    assert "`underfoot-serve --help`" in refusal_by(SERVE, "site.ufdb", "--nmae", "site")
    assert "start `underfoot-serve FILE" in refusal_by(SERVE, "status", "test-never-served")


@pytest.mark.parametrize("option", ["--lead", "--follow"])
def test_a_build_without_dds_refuses_other_hosts(option: str, site: Path) -> None:
    name = f"test-{uuid.uuid4().hex[:12]}"
    assert "built without it" in refusal_by(WITHOUT_DDS, site, "--name", name, option, "127.0.0.1")
