"""FetchContent and pip, from a git URL.

Each builds the runtime in a folder just under a copy of the source, with the main build's flags.
From there, ccache sees the same relative paths, and so has every object already.
"""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from harness import BUILD, PROGRAM, ROOT, X0, Y0, bash, example, ground_at, height_by_program, run

# Runs ccache in Underfoot's own build folder, whose parent is the source.
LAUNCHER = """#!/bin/sh
case "$*" in *underfoot-build/*) cd "$(dirname "$0")/underfoot-src/underfoot-build" ;; esac
CCACHE_BASEDIR=$(dirname "$(pwd -P)") exec ccache "$@"
"""


@pytest.fixture(scope="module")
def url(tmp_path_factory: pytest.TempPathFactory) -> str:
    """A repository of the working tree, with what is not committed too."""
    if not (ROOT / ".git").exists():
        pytest.skip("the source is listed with git, and this is no clone")
    copy = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-zco", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    bash("git init -q -b main && git add -A && git commit -qm Source", copy,
         {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER")
          for what in ("NAME", "EMAIL")} | {"GIT_CONFIG_GLOBAL": os.devnull})
    return copy.as_uri()


@pytest.fixture
def as_main_build(tmp_path: Path) -> list[str]:
    """Options for CMake."""
    cache = (BUILD / "CMakeCache.txt").read_text()
    options = [f"-D{setting}" for setting in
               re.findall(r"^(?:UNDERFOOT_WERROR|CMAKE_CXX_COMPILER):.*", cache, re.MULTILINE)]
    if shutil.which("ccache"):
        (tmp_path / "launcher").write_text(LAUNCHER)
        (tmp_path / "launcher").chmod(0o755)
        options.append(f"-DCMAKE_CXX_COMPILER_LAUNCHER={tmp_path}/launcher")
    return options


def test_fetch_content_builds_the_runtime_without_the_tools_libraries(
        url: str, as_main_build: list[str], tmp_path: Path) -> None:
    example("guides/installing.md", "Your vehicle, in C++", tmp_path)
    example("guides/installing.md", "Without installing", tmp_path)
    absent = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in
              ("GDAL", "TBB", "assimp", "fmt", "CLI11", "nlohmann_json", "CycloneDDS")]
    configure = ["cmake", "-G", "Ninja", "-S", tmp_path, f"-DUNDERFOOT_URL={url}", *absent,
                 *as_main_build]
    run(*configure, "-B", tmp_path / "fetching", f"-DFETCHCONTENT_BASE_DIR={tmp_path}")
    source, out = tmp_path / "underfoot-src", tmp_path / "out"
    run(*configure, "-B", out, f"-DFETCHCONTENT_BASE_DIR={source}",
        f"-DFETCHCONTENT_SOURCE_DIR_UNDERFOOT={source}")
    run("cmake", "--build", out, "--parallel", 2)

    run(PROGRAM, "generate", "--endless", "-o", tmp_path / "site.ufdb")
    ground = height_by_program(tmp_path / "site.ufdb", 600, 500)
    body = bash(str(out / "vehicle"), tmp_path, hidden=[BUILD, ROOT]).split()[1]
    assert float(body) == pytest.approx(ground + 0.6 - 9.81 / 100, abs=1e-5)


@pytest.mark.parametrize("through_a_wheel", [False, True])
def test_pip_installs(through_a_wheel: bool, url: str, as_main_build: list[str], site: Path,
                      tmp_path: Path) -> None:
    pip = [sys.executable, "-m", "pip", "--no-cache-dir", "--disable-pip-version-check"]
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    env = {"CMAKE_ARGS": " ".join(as_main_build), "CMAKE_BUILD_PARALLEL_LEVEL": 2}
    source = f"git+{url}"
    if through_a_wheel:
        run("git", "clone", "-q", url, tmp_path / "clone")
        run(*pip, "wheel", *offline, "-w", tmp_path, tmp_path / "clone", env=env)
        shutil.rmtree(tmp_path / "clone")
        [source] = map(str, tmp_path.glob("underfoot-*-py3-none-linux_*.whl"))
    run(*pip, "install", *offline, "--target", tmp_path / "packages", source, env=env)

    assert (tmp_path / "packages/underfoot/py.typed").exists()
    height, versions, refusal = bash(f"""PATH= {sys.executable} -c 'if True:
        import importlib.metadata, underfoot
        print(underfoot.open("{site}").query({X0 + 8}, {Y0 + 16}).z)
        print(importlib.metadata.version("underfoot") == underfoot.__version__)
        try: underfoot.compile("a.tif", "a.ufdb")
        except underfoot.CompileError as error: print(error)'
        """, tmp_path, {"PYTHONPATH": "packages"}, hidden=[BUILD, ROOT]).splitlines()
    assert (float(height), versions) == (ground_at(X0 + 8, Y0 + 16), "True")
    assert "needs the program underfoot" in refusal
