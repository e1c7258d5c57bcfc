"""docs/guides/installing.md, followed as it is written."""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness import BUILD, PROGRAM, ROOT, bash, example, height_by_program, run

PAGE = "guides/installing.md"


@pytest.fixture(scope="module")
def home(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A home folder, to which an installed Underfoot has been moved."""
    first, moved = tmp_path_factory.mktemp("first"), tmp_path_factory.mktemp("home")
    (first / "build").symlink_to(BUILD)
    bash(example(PAGE, "Into a folder", first).splitlines()[0], first, {"HOME": first})
    shutil.move(first / "underfoot", moved)
    return moved


def as_user(script: str, home: Path) -> str:
    """Runs with the page's settings, and with no checkout or build tree."""
    settings = example(PAGE, "Into a folder", home).split("\n", 1)[1]
    return bash(settings + script, home, {"HOME": home}, hidden=[BUILD, ROOT])


def number_after(word: str, output: str) -> float:
    return float(re.findall(rf"^{word} (\S+)$", output, re.MULTILINE)[0])


def test_nothing_installed_points_back(home: Path) -> None:
    """So the other tests hold even where the system cannot hide a folder."""
    back = re.compile(rf"(?:^|[\s\"'=:;[]|-[IL])({re.escape(str(ROOT))}|{re.escape(str(BUILD))})/")
    assert back.search((BUILD / "CPackConfig.cmake").read_text())
    for path in (home / "underfoot").rglob("*"):
        assert path.resolve().is_relative_to(home) and path.exists(), path
        if path.is_file():
            is_binary = path.read_bytes().startswith(b"\x7fELF")
            text = run("readelf", "-d", path) if is_binary else path.read_text(errors="replace")
            assert not back.search(text), path


def test_the_demo_and_programs_in_c_cpp_and_python_run(home: Path) -> None:
    headings = ["Your terrain", "Your vehicle, in C", "Your vehicle, in C++"]
    output = as_user("".join(example(PAGE, heading, home) for heading in headings) + """
        underfoot fmu site.ufdb -o site.fmu
        PATH= /usr/bin/python3 -c 'if True:
            import underfoot
            again = underfoot.open(underfoot.compile("demo/elevation.tif", "again.ufdb"))
            print("python", again.query(600, 500).z)'
        """, home)
    ground = height_by_program(home / "site.ufdb", 600, 500)
    assert number_after("ground", output) == ground
    assert number_after("python", output) == pytest.approx(ground, abs=1e-6)
    assert number_after("body", output) == pytest.approx(ground + 0.6 - 9.81 / 100, abs=1e-5)


def completed(line: str, home: Path) -> list[str]:
    words = " ".join(f"'{word}'" for word in line.split(" "))
    return as_user(f"""COMP_WORDS=({words}) COMP_CWORD={line.count(" ")}
        $(complete -p underfoot | sed 's/.*-F \\([^ ]*\\).*/\\1/') underfoot
        echo "${{COMPREPLY[@]}}"
        """, home).split()


def test_bash_completes_commands_options_and_values(home: Path) -> None:
    commands = re.findall(r"^  (\w+)  ", run(PROGRAM, "--help"), re.MULTILINE)
    assert completed("underfoot help ", home) == sorted(commands)
    assert completed("underfoot comp", home) == ["compile"]
    options = re.findall(r"^  (?:-\w,)?(--[\w-]+)", run(PROGRAM, "compile", "-h"), re.MULTILINE)
    assert completed("underfoot compile dem.tif --", home) == sorted(options)
    assert completed("underfoot compile --surface ", home) == ["linear", "smooth"]
    assert completed("underfoot compile --surface = s", home) == ["smooth"]
    assert completed("underfoot compile --surface =", home) == ["linear", "smooth"]
    assert completed("underfoot compile --surface=s", home) == ["--surface=smooth"]
    assert completed("underfoot serve --name a --na", home) == []
    assert completed("underfoot compile -o ", home) == []


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps") or not os.path.exists("/etc/debian_version"),
                    reason="this is not Debian or Ubuntu, or it lacks dpkg-dev")
def test_the_packages_keep_the_runtime_apart_from_the_tools(tmp_path: Path) -> None:
    (tmp_path / "build").symlink_to(BUILD)
    bash(example(PAGE, "Debian packages", tmp_path), tmp_path)
    debs = {deb.name.split("_")[0]: deb for deb in (tmp_path / "packages").glob("*.deb")}
    needs = {name: run("dpkg-deb", "--field", deb, "Depends") for name, deb in debs.items()}
    listed = re.compile(r" \./usr/(\S*[^/\s])(?:$| ->)", re.MULTILINE)
    files = {name: set(listed.findall(run("dpkg-deb", "-c", deb))) for name, deb in debs.items()}
    assert debs.keys() - {"underfoot-openflight", "underfoot-gateways"} == {
        "libunderfoot0", "libunderfoot-dev", "underfoot", "underfoot-serve", "python3-underfoot"}
    assert sum(map(len, files.values())) == len(set().union(*files.values()))

    assert "libzstd" in needs["libunderfoot0"] and "libhwy" in needs["libunderfoot0"]
    assert not re.search("gdal|tbb|underfoot", needs["libunderfoot0"])
    assert "libgdal" in needs["underfoot"] and "scenegraph" not in needs["underfoot"]
    assert "libproj" in needs["underfoot-gateways"] and "gdal" not in needs["underfoot-gateways"]
    assert {"bin/underfoot-cigi", "bin/underfoot-hla"} <= files["underfoot-gateways"]
    assert "python3-numpy" in needs["python3-underfoot"]
    for need in needs["underfoot-serve"].split(", "):
        assert re.match(r"lib(underfoot|c6|gcc|stdc|zstd|xxhash|hwy|fmt|icu|ddsc)", need)
    assert "bin/underfoot-serve" in files["underfoot-serve"]
    for name in "libunderfoot-dev", "underfoot", "underfoot-serve", "python3-underfoot":
        assert "libunderfoot0 (= " in needs[name]
    assert "lib/libunderfoot.so.0" in files["libunderfoot0"]
    assert {"lib/libunderfoot.so", "include/underfoot/underfoot.h"} <= files["libunderfoot-dev"]
    assert {"bin/underfoot", "bin/underfoot-sbatch", "lib/underfoot/fmu.so"} <= files["underfoot"]
    if "underfoot-openflight" in debs:
        assert "libopenscenegraph" in needs["underfoot-openflight"]
