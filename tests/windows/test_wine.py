"""The zip for Windows, under Wine. scripts/wine runs this."""

import os
import re
import shutil
import signal
import subprocess
import uuid
import zipfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Iterator

import numpy as np
import pytest
from conda_forge import conda_package
from harness import BUILD, PROGRAM, ROOT, X0, Y0, example, ground_at, run, served, write_raster
from wine import (NATIVE_ASK, SHARE, Client, Windows, on_the_share, on_windows, output_of, started,
                  until, wine_running)

HERE = Path(__file__).parent
RELEASED = ROOT / "tests/released"
# No code page has all of these letters.
ODD = "Gelände 地形 ε"
MINGW = "x86_64-w64-mingw32"
COARSE = 1
MEMORY_FUNCTIONS = {"msvcrt.memcmp", "msvcrt.memcpy", "msvcrt.memmove", "msvcrt.memset"}
# The least memory in which the site has room for craters. Not all of its pages fit.
ROOM_FOR_CRATERS = "3M"


@pytest.fixture(scope="module")
def windows(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Windows]:
    unpacked = tmp_path_factory.mktemp("zip") / ODD
    zipfile.ZipFile(os.environ["UNDERFOOT_WINDOWS_ZIP"]).extractall(unpacked)
    made = Windows(next(unpacked.iterdir()))
    run(f"{MINGW}-g++-posix", "-std=c++20", "-ffp-contract=off", "-static", "-Wall", "-Werror",
        f"-I{made.folder}/include", ROOT / "tests/ask/ask.cpp", made.folder / "lib/underfoot.lib",
        "-o", made.ask)
    with wine_running():
        yield made


@pytest.fixture(scope="module")
def sand(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """64 m square, rough by a few millimetres."""
    folder = tmp_path_factory.mktemp("sand")
    write_raster(folder / "dem.bil", np.random.default_rng(2).random((65, 65)) / 128, 0, 0)
    (folder / "sand.toml").write_text('[[source]]\npath = "dem.bil"\nmaterial = "sand"\n')
    run(PROGRAM, "compile", folder / "sand.toml", "-o", folder / "sand.ufdb")
    return folder / "sand.ufdb"


@pytest.fixture
def name() -> str:
    for left in Windows.name_files():  # By a test that failed.
        left.unlink()
    return f"test-{uuid.uuid4().hex[:12]}"


def native_answers(questions: str, cwd: Path | None = None) -> list[str]:
    return subprocess.check_output([NATIVE_ASK], input=questions, cwd=cwd, text=True).splitlines()


def near(height: float, tolerance: float) -> Any:
    return pytest.approx(height, abs=tolerance)


def stop(server: "subprocess.Popen[str]") -> None:
    """Wine turns this signal into Ctrl-C."""
    server.send_signal(signal.SIGINT)
    assert (server.communicate()[0], server.returncode) == ("", 0)


def test_the_zip_holds_what_the_docs_list_and_nothing_for_linux(windows: Windows) -> None:
    files = [path for path in zipfile.ZipFile(os.environ["UNDERFOOT_WINDOWS_ZIP"]).namelist()
             if not path.endswith("/")]
    assert {path.split("/")[1] for path in files} == {
        "bin", "include", "lib", "python", "docs", "licenses", "LICENSE.txt"}
    for path in files:
        assert not (windows.folder.parent / path).read_bytes().startswith(b"\177ELF")


def test_the_binaries_need_only_windows_and_align_no_wide_vector(windows: Windows) -> None:
    for binary in "bin/underfoot.dll", "bin/underfoot-serve.exe", "lib/underfoot/fmu.dll":
        headers = run(f"{MINGW}-objdump", "-p", windows.folder / binary)
        needed = set(re.findall(r"DLL Name: (\w+)", headers.replace(".DLL", "")))
        assert {dll.lower() for dll in needed} == {"advapi32", "kernel32", "msvcrt", "userenv"}
    library = windows.folder / "bin/underfoot.dll"
    exported = re.findall(r"^\t\[ *\d+\] (\w+)$", run(f"{MINGW}-objdump", "-p", library), re.M)
    on_linux = run("nm", "-D", "--defined-only", BUILD / "lib/libunderfoot.so")
    assert sorted(exported) == sorted(re.findall(r" T (\w+)", on_linux))
    # Wine's stack may happen to be aligned where that of Windows is not.
    code = run(f"{MINGW}-objdump", "-d", "--no-show-raw-insn", "--no-addresses", library)
    wide_moves = re.findall(r"\t(vmov\w+) .*%[yz]mm", code)
    assert "vmovups" in wide_moves
    assert not [move for move in wide_moves if re.match(r"vmov(ap|dqa)", move)]


def test_answers_have_the_bits_that_they_have_on_linux(windows: Windows, sand: Path,
                                                       tmp_path: Path) -> None:
    folder = shutil.copytree(RELEASED, tmp_path / ODD)
    shutil.copy(sand, folder)
    (folder / "truck.toml").write_text("mass = 3000\nwheels = 4\npower = 120000\nwidth = 2\n")
    questions = re.sub(r"^points (.*) \d+ =>.*", r"\g<0>\ncontacts \1 20\nturned \1 40",
                       (folder / "answers.txt").read_text(), flags=re.M)
    for surface in "linear", "smooth":
        run(PROGRAM, "compile", ROOT / "tests/ask/street.obj", "--up", "z", "--surface", surface,
            "-o", folder / f"{ODD} {surface}.ufdb")
        questions += f'open "{ODD} {surface}.ufdb"\n'
        questions += "points -1 -1 21 21 200\nbatches -1 -1 21 21 200\ncontacts -1 -1 21 21 60\n"
    questions += "open layers.ufdb\nmobility truck.toml 500030 5400028 500030 5400100\n"
    for mode in "open", "realtime":
        questions += f"{mode} sand.ufdb 0 {16 << 20}\ncrater 13 11 1 0.25\nwheels 10 10 14 12 60\n"
        questions += "".join(f"{sweep} 9 9 15 13 40\n" for sweep in ("points", "contacts"))
    # These ruts are more than the pool holds, so they go through a scratch file.
    questions += f"open sand.ufdb 0 {1 << 20}\nwheels 2 2 30 30 90\npoints 2 2 30 30 60\n"
    expected = native_answers(questions, folder)
    assert output_of(windows.ask, given=questions, cwd=folder).splitlines() == expected


def msvc_client(windows: Windows, language: str, folder: Path) -> Path:
    """Microsoft's C library is not here, so the client uses none. Clang lays out structs and
    passes arguments as MSVC does."""
    (folder / "kernel32.def").write_text("LIBRARY kernel32.dll\nEXPORTS\nExitProcess\nMulDiv\n")
    run("llvm-dlltool", "-m", "i386:x86-64", "-d", "kernel32.def", "-l", "kernel32.lib", cwd=folder)
    run("clang", "--driver-mode=cl", "--target=x86_64-pc-windows-msvc", language, "/c", "/W4",
        "/WX", "/GS-", "/clang:-ffreestanding", f"/I{windows.folder}/include", "/Foclient.obj",
        "--", HERE / "msvc_client.c", cwd=folder)
    program = windows.folder / "bin/client.exe"
    run("lld-link", "/nodefaultlib", "/entry:start", "/subsystem:console", "/opt:ref",
        f"/out:{program}", "client.obj", "kernel32.lib", windows.folder / "lib/underfoot.lib",
        cwd=folder)
    return program


def test_msvcs_target_takes_the_header_and_no_real_time_call_enters_windows(
        windows: Windows, site: Path, tmp_path: Path) -> None:
    options = ("--name", "site", "--memory", ROOM_FOR_CRATERS, "--soil", "1M")
    with windows.server(site, *options) as (server, _):
        output_of(windows.serve, "event", "site", "crater", "--at", f"{X0 + 30},{Y0 + 32}",
                  "--radius", 3, "--depth", 0.5)
        output_of(msvc_client(windows, "/TP", tmp_path), cwd=site.parent)
        # Wine then prints each call into a DLL of Windows, after the number of its thread.
        trace = output_of(msvc_client(windows, "/TC", tmp_path), cwd=site.parent,
                          env={"WINEDEBUG": "-all,+relay"})
        stop(server)
    calls = re.findall(r"^(\w+):Call (\w+\.\w+)\(", trace, re.MULTILINE)
    (thread,) = {number for number, call in calls if call == "KERNEL32.MulDiv"}
    own_calls = " ".join(call for number, call in calls if number == thread)
    stretches = own_calls.split("KERNEL32.MulDiv")
    assert len(stretches) == 5 and "KERNEL32.MapViewOfFile" in stretches[2]
    for real_time in stretches[1], stretches[3]:
        assert set(real_time.split()) <= MEMORY_FUNCTIONS


def test_cmake_finds_the_unpacked_zip(windows: Windows, sand: Path, tmp_path: Path) -> None:
    example("guides/windows.md", "From C or C++", tmp_path)
    example("guides/installing.md", "Your vehicle, in C", tmp_path)
    run("cmake", "-S", ".", "-B", "out", "-G", "Ninja", "-DCMAKE_SYSTEM_NAME=Windows",
        f"-DCMAKE_C_COMPILER={MINGW}-gcc-posix", f"-DCMAKE_PREFIX_PATH={windows.folder}",
        cwd=tmp_path)
    run("cmake", "--build", "out", cwd=tmp_path)
    shutil.copy(RELEASED / "endless.ufdb", tmp_path / "site.ufdb")
    height = float(native_answers("open site.ufdb\nlayers 600 500\n", tmp_path)[1].split()[4])
    assert output_of(tmp_path / "out/probe.exe", cwd=tmp_path) == f"ground {height:.6f}\n"


def test_a_thread_loads_what_does_not_fit(windows: Windows, site: Path, small: str) -> None:
    memory = int(small[:-1]) << {"K": 10, "M": 20}[small[-1]]
    with started(windows.ask, cwd=site.parent) as process:
        client = Client(process)
        client.ask("realtime", site.name, memory)
        for x, y in np.random.default_rng(3).random((100, 2)) * 1000 + [X0, Y0]:
            assert client.ground(x, y) == (near(ground_at(x, y), 1e-4), 0)
        client.leave()


def test_a_killed_server_comes_back_to_its_client_with_its_events(
        windows: Windows, site: Path, name: str, tmp_path: Path) -> None:
    (tmp_path / ODD).mkdir()
    database = Path(shutil.copy(site, tmp_path / ODD / f"{ODD}.ufdb"))
    journal = tmp_path / ODD / f"{ODD}.ufj"
    name = f"{name} {ODD}:*"
    options = (database, "--name", name, "--memory", ROOM_FOR_CRATERS, "--journal", journal)
    here, far = (X0 + 300, Y0 + 300), (X0 + 900.5, Y0 + 900.25)
    with ExitStack() as stack:
        first, printed = stack.enter_context(windows.server(*options))
        assert on_windows(database) in printed
        client = stack.enter_context(windows.client(name))
        assert client.ground(*here) == (ground_at(*here), 0)
        assert "is already being served" in output_of(windows.serve, *options[:3], status=2)
        assert "another server has this journal" in output_of(
            windows.serve, database, "--name", "other", "--journal", journal, status=2)

        output_of(windows.serve, "event", name, "crater", "--at", f"{here[0]},{here[1]}",
                  "--radius", 3, "--depth", 0.5)
        assert client.ground(*here) == (ground_at(*here) - 0.5, 0)

        first.kill()
        until(lambda: client.ask("health") == ["0", "1", "0"])
        assert client.ground(*here, "layers") == (ground_at(*here) - 0.5, 0)
        assert client.ground(*far, "layers")[1] == COARSE

        second, printed = stack.enter_context(windows.server(*options))
        assert "with the last server's clients" in printed
        assert client.ask("health") == ["1", "2", "0"]
        assert client.ground(*far) == (near(ground_at(*far), 1e-4), 0)
        assert client.ground(*here) == (ground_at(*here) - 0.5, 0)
        assert client.ask("crater", *far, 2, 0.25) == ["2"]
        standing = client.ask("points", here[0] - 4, here[1] - 4, here[0] + 4, here[1] + 4, 30)
        stop(second)
        client.leave()
    assert not windows.name_files()
    assert "is not running" in output_of(windows.serve, "status", name, status=2)
    # Linux reads the journal that Windows wrote.
    replay = native_answers(f'open "{database}"\nevents "{journal}"\ngeneration 2\n'
                            f"points {here[0] - 4} {here[1] - 4} {here[0] + 4} {here[1] + 4} 30\n")
    assert replay[-1].split()[-1:] == standing


def test_clients_of_another_terrain_keep_it(windows: Windows, site: Path, sand: Path,
                                            name: str) -> None:
    with ExitStack() as stack:
        first, _ = stack.enter_context(windows.server(site, "--name", name))
        old = stack.enter_context(windows.client(name))
        stop(first)
        second, printed = stack.enter_context(windows.server(sand, "--name", name))
        assert "clients are attached to another terrain" in printed
        new = stack.enter_context(windows.client(name))
        assert (old.ask("health"), new.ask("health")) == (["0", "1", "1"], ["1", "1", "0"])
        assert old.ground(X0 + 8, Y0 + 8, "layers") == (ground_at(X0 + 8, Y0 + 8), 0)
        assert new.ground(8, 8) == (near(0, 0.01), 0)
        old.leave()
        new.leave()
        stop(second)
    assert not windows.name_files()


def test_ruts_reach_other_clients_and_outlast_servers(windows: Windows, sand: Path, name: str,
                                                      tmp_path: Path) -> None:
    ruts, saved = tmp_path / f"{ODD}.ruts", tmp_path / f"{ODD} saved.ruts"
    options = (sand, "--name", name, "--soil", "4M", "--ruts", ruts)
    roll, look = "wheels 10 10 12 11 30", "points 9 9 13 12 50"
    _, level, forces, rutted = [line.split()[-1:] for line in native_answers(
        f"open {sand} 0 {4 << 20}\n{look}\n{roll}\n{look}\n")]
    assert level != rutted
    with ExitStack() as stack:
        first, _ = stack.enter_context(windows.server(*options))
        driver, other = [stack.enter_context(windows.client(name)) for _ in range(2)]
        assert driver.ask(roll) == forces
        assert other.ask(look) == rutted
        driver.process.kill()
        first.kill()
        second, _ = stack.enter_context(windows.server(*options))
        output_of(windows.serve, "ruts", name, "save", saved)
        # This replaces the file that the server has open.
        output_of(windows.serve, "ruts", name, "reset")
        until(lambda: other.ask(look) == level)
        output_of(windows.serve, "ruts", name, "load", saved)
        until(lambda: other.ask(look) == rutted)
        other.leave()
        stop(second)
    with windows.server(*options) as (_, printed), windows.client(name) as client:
        assert "warning" not in printed
        until(lambda: client.ask("await 11 10.5") and client.ask(look) == rutted)
    # Both were killed, so Windows has freed the pool.
    with windows.server(*options) as (last, printed):
        assert "had not yet saved" in printed
        stop(last)
    assert not windows.name_files()
    assert sorted(tmp_path.iterdir()) == sorted([ruts, saved])


def test_files_may_be_on_a_file_server_and_have_long_paths(windows: Windows, sand: Path, name: str,
                                                           tmp_path: Path) -> None:
    deep = tmp_path / ("d" * 240)
    deep.mkdir()
    for folder, spelled in (tmp_path, on_the_share), (deep, on_windows):
        database = Path(shutil.copy(sand, folder))
        (folder / "drill.toml").write_text(
            '[[event]]\nkind = "crater"\nat = [8, 8]\nradius = 3\ndepth = 1\n', "utf-8-sig",
            newline="\r\n")
        with windows.server(spelled(database), "--name", name, "--soil", "1M",
                            "--events", spelled(folder / "drill.toml"),
                            "--journal", spelled(folder / "run.ufj"),
                            "--ruts", spelled(folder / "ruts")) as (server, _):
            stop(server)
        replay = native_answers("open sand.ufdb\nevents run.ufj\ngeneration 1\nlayers 8 8", folder)
        assert float(replay[-1].split()[4]) == pytest.approx(-1, abs=0.01)


@pytest.mark.parametrize("options, message", [
    (["--group", "rig"], "leave out --group"), (["--cpus", "1000"], "cannot run on processors"),
    (["--lead", "127.0.0.1"], "DDS"), (["--journal", "missing/run.ufj"], "No such file")])
def test_what_cannot_be_had_is_refused(windows: Windows, sand: Path, name: str, options: list[str],
                                       message: str) -> None:
    assert message in output_of(windows.serve, sand, "--name", name, *options, status=2)
    assert not windows.name_files()


@pytest.fixture(scope="module")
def python() -> Path:
    prefix = conda_package("python-win64", "python=3.11", "numpy", "--platform", "win-64")
    return prefix / "python.exe"


def python_paths(python: Path, *folders: Path) -> dict[str, str]:
    return {"WINEPATH": on_windows(python.parent / "Library/bin"),
            "PYTHONPATH": ";".join(map(on_windows, folders))}


def test_the_example_of_a_server_runs(windows: Windows, python: Path, tmp_path: Path) -> None:
    section = (ROOT / "docs/guides/windows.md").read_text().split("## A server, and its events")[1]
    commands, script = re.findall(r"^```\w+\n(.*?)^```", section, re.MULTILINE | re.DOTALL)[:2]
    start, *others = [line.split()[1:] for line in commands.splitlines() if line[:3] != "rem"]
    write_raster(tmp_path / "dem.bil", np.full((33, 33), 10), 584, 484)
    run(PROGRAM, "compile", tmp_path / "dem.bil", "-o", tmp_path / "site.ufdb")
    with windows.server(*start, cwd=tmp_path) as (server, _):
        printed = "".join(output_of(windows.serve, *words) for words in others)
        assert "generation 1: " in printed and re.search(r"^loader +running", printed, re.MULTILINE)
        assert output_of(python, "-B", "-c", script,
                         env=python_paths(python, windows.folder / "python")) == "8.0\n"
        stop(server)


def test_python_and_the_fmu_give_what_they_give_on_linux(windows: Windows, python: Path, sand: Path,
                                                         name: str, tmp_path: Path) -> None:
    for side in "linux", "windows":
        (tmp_path / side / ODD).mkdir(parents=True)
    fmu, attaching = tmp_path / "sand.fmu", tmp_path / "attaching.fmu"
    run(PROGRAM, "fmu", sand, "-o", fmu, "--wheels", 1, "--contact", "--soil")
    run(PROGRAM, "fmu", "--attach", "site", "-o", attaching, "--binary",
        os.environ["UNDERFOOT_WINDOWS_ZIP"])
    assert [entry for entry in zipfile.ZipFile(fmu).namelist() if entry.startswith("bin")] == [
        "binaries/linux64/sand.so", "binaries/win64/sand.dll"]
    zipfile.ZipFile(next(windows.folder.glob("python/*-win_amd64.whl"))).extractall(tmp_path / ODD)
    script = ["-B", HERE / "user_script.py", sand, fmu, attaching, SHARE]
    with windows.server(sand, "--name", name, "--priority", 60, "--cpus", 0) as (server, _):
        answers = output_of(python, *script, name, tmp_path / "windows" / ODD,
                            env=python_paths(python, tmp_path / ODD, ROOT / "tests/fmu"))
        stop(server)
    with served(sand) as native:
        assert answers == run("/usr/bin/python3", *script, native, tmp_path / "linux" / ODD,
                              env={"PYTHONPATH": f"{BUILD}/python:{ROOT}/tests/fmu"})
