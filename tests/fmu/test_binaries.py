"""The binaries in an FMU: which go in, and what they need of the program that loads them."""

import ctypes
import json
import os
import platform
import re
import shutil
import signal
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from conda_forge import conda_package
from harness import BUILD, PROGRAM, ROOT, bash, can_hide, refusal_of, run, served
from importer import Instance

OWN_BINARY = BUILD / "lib/underfoot/fmu.so"
# It opens the terrain, starts the loader's thread, applies events, presses soil, and throws.
A_RUN = """if True:
    import importer, pathlib, sys
    unit = importer.Instance(sys.argv[1], pathlib.Path("unit").absolute())
    unit.set({"realtime": True, "wheel[1].x": 8, "wheel[1].z": 1.25})
    unit.start(2)
    print(unit["wheel[1].height"], unit["wheel[1].water_depth"])
    unit.step(2, 0.001)
    print(unit["wheel[1].soil.fz"] > 0)
    try: unit.step(2, 0.001)
    except importer.FmuFailure: print("refused")
    """
ITS_OUTPUT = "1.0 9.0\nTrue\nrefused\n"


@pytest.fixture
def fmu(site: Path, scenario: Path, tmp_path: Path) -> Path:
    run(PROGRAM, "fmu", site, "--soil", "--events", scenario, "-o", tmp_path / "a.fmu")
    shutil.copy(Path(__file__).parent / "importer.py", tmp_path)
    return tmp_path / "a.fmu"


def test_it_needs_only_glibc_and_shows_only_fmi(tmp_path: Path) -> None:
    said = run(PROGRAM, "fmu", "--attach", "a", "-o", tmp_path / "a.fmu")
    with Instance(tmp_path / "a.fmu", tmp_path / "unit") as unit:
        exported = run("nm", "-D", "--defined-only", "--format=just-symbols", unit.binary).split()
        headers = run("readelf", "--dynamic", "--version-info", unit.binary)
        assert list(unit.binary.parent.iterdir()) == [unit.binary]
    assert len(exported) == 34 and all(name.startswith("fmi2") for name in exported)
    for library in re.findall(r"\(NEEDED\).*\[(.*)\]", headers):
        assert re.match(r"libc\.|libm\.|ld-linux", library)
    versions = re.findall(r"Name: (\w+?)_(\d+)\.(\d+)", headers)
    assert {name for name, _, _ in versions} == {"GLIBC"}
    newest = max(int(minor) for _, _, minor in versions)
    assert f"linux64 (glibc 2.{newest} or later)" in said
    if platform.libc_ver()[1] == "2.36":  # Debian 12, for which the docs give the figure.
        assert newest <= 34


@pytest.mark.skipif(not can_hide(), reason="this system lets no test hide files from itself")
def test_it_runs_where_underfoot_and_its_libraries_are_not(fmu: Path, tmp_path: Path) -> None:
    linked = run("ldd", BUILD / "lib/libunderfoot.so")
    libraries = re.findall(r"lib(?:hwy|xxh|stdc)\S* => (\S+)", linked)
    assert len(libraries) == 3
    assert bash(f"{sys.executable} -c '{A_RUN}' {fmu}", tmp_path,
                hidden=[BUILD, ROOT, *map(Path, libraries)]) == ITS_OUTPUT


def test_it_runs_beside_an_old_libstdcxx(fmu: Path, tmp_path: Path) -> None:
    """GCC 10's ends at GLIBCXX_3.4.28, as that of MATLAB R2024a does."""
    old = {"LD_PRELOAD": conda_package("libstdcxx", "libstdcxx-ng=10.4") / "lib/libstdc++.so.6"}
    with pytest.raises(AssertionError, match="GLIBCXX_3.4.29"):
        run(sys.executable, "-c", f"import ctypes; ctypes.CDLL('{BUILD}/lib/libunderfoot.so')",
            env=old)
    assert run(sys.executable, "-c", A_RUN, fmu, env=old, cwd=tmp_path) == ITS_OUTPUT


def test_a_thread_can_be_cancelled_while_it_waits(site: Path, small: str, tmp_path: Path) -> None:
    """That takes the system's unwinder through frames that have their own."""
    libc, thread, result = ctypes.CDLL(None), ctypes.c_ulong(), ctypes.c_long()
    with served(site, "--memory", small) as name:
        run(PROGRAM, "fmu", "--attach", name, "--wheels", 1, "-o", tmp_path / "a.fmu")
        server = json.loads(run(PROGRAM, "status", name, "--json"))["loader_pid"]
        with Instance(tmp_path / "a.fmu", tmp_path / "unit") as unit:
            unit.set({"wheel[1].x": 800, "wheel[1].y": 400})
            os.kill(server, signal.SIGSTOP)
            try:
                assert libc.pthread_create(ctypes.byref(thread), None,
                                           unit.library.fmi2ExitInitializationMode,
                                           unit.pointer) == 0
                libc.pthread_cancel(thread)
                libc.pthread_join(thread, ctypes.byref(result))
            finally:
                os.kill(server, signal.SIGCONT)
            assert result.value == -1  # PTHREAD_CANCELED
            unit.start()
            assert unit["wheel[1].height"] == 125


@pytest.mark.skipif(not Path("/usr/share/doc/libzstd1/copyright").exists(),
                    reason="the system has no Debian copyright files")
def test_every_library_inside_has_its_licence(fmu: Path) -> None:
    archive = zipfile.ZipFile(fmu)
    for library in "libzstd", "libxxhash", "libhwy", "libtomlplusplus":
        notice = archive.read(f"documentation/licenses/{library}.txt")
        assert b"Copyright" in notice
        for referred in re.findall(rb"/usr/share/common-licenses/\w+-[\d.]*\d", notice):
            assert Path(referred.decode()).read_bytes() in notice
    assert archive.read("documentation/licenses/license.txt") == (ROOT / "LICENSE").read_bytes()


def as_dll(machine: int = 0x8664) -> bytes:
    """This build's binary, behind the headers of one for Windows."""
    return b"MZ" + bytes(58) + struct.pack("<I4sH", 64, b"PE", machine) + OWN_BINARY.read_bytes()


def binaries_in(fmu: Path) -> dict[str, bytes]:
    archive = zipfile.ZipFile(fmu)
    return {name.removeprefix("binaries/"): archive.read(name) for name in archive.namelist()
            if name.startswith("binaries/")}


def test_named_binaries_go_in_under_their_own_platforms(tmp_path: Path) -> None:
    own, out = OWN_BINARY.read_bytes(), tmp_path / "a.fmu"
    for_arm = own[:18] + struct.pack("<H", 183) + own[20:]
    (tmp_path / "fmu.so").write_bytes(for_arm)
    with zipfile.ZipFile(tmp_path / "windows.zip", "w", zipfile.ZIP_DEFLATED, True, 1) as archive:
        archive.writestr("underfoot/bin/underfoot.dll", "another")
        archive.writestr("underfoot/lib/underfoot/fmu.dll", as_dll())
        archive.writestr("underfoot/lib/underfoot/fmu-notice.txt", "A licence")
    said = run(PROGRAM, "fmu", "--attach", "a", "-o", out, "--binary", tmp_path / "windows.zip",
               "--binary", tmp_path / "fmu.so")
    assert re.search(r"for aarch64-linux \(.*\) and linux64 \(.*\) and win64$", said)
    assert binaries_in(out) == {"linux64/a.so": own, "aarch64-linux/a.so": for_arm,
                                "win64/a.dll": as_dll()}
    assert zipfile.ZipFile(out).read("documentation/licenses/mingw-w64.txt") == b"A licence"


def test_an_installed_binary_for_windows_goes_in_unless_it_is_stale(tmp_path: Path) -> None:
    folder, out = tmp_path / "lib/underfoot", tmp_path / "a.fmu"
    folder.mkdir(parents=True)
    (tmp_path / "bin").mkdir()
    shutil.copy(OWN_BINARY, folder)
    command = [shutil.copy(PROGRAM, tmp_path / "bin"), "fmu", "--attach", "a", "-o", out]
    assert "win64" not in run(*command)
    (folder / "fmu.dll").write_bytes(as_dll())
    assert run(*command).endswith(" and win64\n") and binaries_in(out)["win64/a.dll"] == as_dll()
    (folder / "fmu.dll").write_bytes(as_dll().replace(b"underfoot-fmu/", b"underfoot-fmu/9"))
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Windows is left out" in done.stderr and list(binaries_in(out)) == ["linux64/a.so"]


def test_a_wrong_binary_is_refused(tmp_path: Path) -> None:
    def refusal_for(content: bytes) -> str:
        (tmp_path / "given").write_bytes(content)
        return refusal_of("fmu", "--attach", "a", "-o", tmp_path / "a.fmu",
                          "--binary", tmp_path / "given")

    for content in b"", b"MZ", as_dll(0x14C), (BUILD / "lib/libunderfoot.so").read_bytes():
        assert "is no FMU binary" in refusal_for(content)
    assert "another release" in refusal_for(as_dll().replace(b"underfoot-fmu/", b"underfoot-fmu/9"))
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("README", "text")
    assert "holds no fmu.dll" in refusal_for((tmp_path / "other.zip").read_bytes())
    assert "damaged archive" in refusal_for((tmp_path / "other.zip").read_bytes()[:40])
    assert "--binary takes" in refusal_of("fmu", "--attach", "a", "-o", tmp_path / "a.fmu",
                                          "--binary", tmp_path)
    assert not (tmp_path / "a.fmu").exists()
