"""Runs clang-tidy in parallel, skipping each file that passed before with the same inputs.

Run from the project's root, with build/ configured: lint_tidy.py [--jobs N] FILE...

A pass is remembered as the digest of every header that clang-tidy read, in a folder named after
the file's text, its flags, the configuration and clang-tidy's version. The project's root is left
out of all of them, so clones share the cache.

Most of clang-tidy's time goes to the system's headers, so sources that the build compiles as one
are first checked as one. A source that any message names is checked again alone, which decides.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterable, NamedTuple

ROOT = Path.cwd()
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "underfoot" / "tidy"
KEEP_SECONDS = 30 * 24 * 3600
# -H lists each header on standard error, after a dot for each level of nesting.
TIDY = ["clang-tidy", "--quiet", "--extra-arg=-Wno-unknown-warning-option", "--extra-arg=-H"]
HEADER_LINE = re.compile(r"^\.+ (.*)\n", re.MULTILINE)
FINDING_START = re.compile(r"^(?=.*:\d+:\d+: (?:error|warning): )", re.MULTILINE)
# The first two are built only where CMake finds a library that no package has. scripts/wine builds
# the last, for MSVC's target and with every warning as an error.
OPTIONAL = {"adapters/chrono/example/hmmwv.cpp", "adapters/hla/connector/rti1516e.cpp",
            "tests/windows/msvc_client.c"}
WINDOWS_FOLDERS = ["base/os/windows", "shm/windows"]
MINGW = "x86_64-w64-mingw32-g++-posix"
PLACE = re.compile(r"^(\S[^:\n]*):\d+:\d+: (?:fatal error|error|warning|note): ", re.MULTILINE)
PRECOMPILED = re.compile(r" -include \S+cmake_pch.hxx| -Xclang \S+")
INCLUDE = re.compile(r"^#include .*\n", re.MULTILINE)
UNITED_SOURCE = re.compile(r'^#include "(.*)"', re.MULTILINE)
STARTED = time.time()


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@functools.lru_cache(maxsize=None)
def file_digest(name: str) -> str:
    return digest(Path(name).read_bytes()) if os.path.isfile(name) else "missing"


@functools.lru_cache(maxsize=None)
def tidy_version() -> str:
    text = subprocess.check_output(["clang-tidy", "--version"], text=True)
    return next(line for line in text.splitlines() if "version" in line)


def portable(path: str) -> str:
    """A path that is the same in every clone."""
    full = (ROOT / "build" / path).resolve()
    return str(full.relative_to(ROOT) if full.is_relative_to(ROOT) else full)


class Unit(NamedTuple):
    """A file that the build compiles: a source, or a unity file that includes several."""
    file: str
    flags: tuple[str, ...]


@functools.lru_cache(maxsize=None)
def units() -> dict[str, Unit]:
    """The first unit that compiles each source."""
    by_source: dict[str, Unit] = {}
    for entry in json.loads(Path("build/compile_commands.json").read_text()):
        words = shlex.split(PRECOMPILED.sub("", entry["command"]))
        unit = Unit(entry["file"], tuple(words[1:words.index("-o")]))
        united = UNITED_SOURCE.findall(text_of(unit.file)) if "/Unity/" in unit.file else []
        for source in united or [unit.file]:
            by_source.setdefault(portable(source), unit)
    return by_source | windows_units()


def windows_units() -> dict[str, Unit]:
    """The native build has none of these sources, so they are read with MinGW's headers."""
    sources = [path for folder in WINDOWS_FOLDERS for path in Path(folder).glob("*.cpp")]
    if not sources or not shutil.which(MINGW):
        return {}
    library = subprocess.check_output([MINGW, "-print-file-name=include/c++"], text=True).strip()
    flags = ("--target=x86_64-w64-mingw32", "-std=c++20", "-Wall", "-Wextra", f"-I{ROOT}",
             "-D_WIN32_WINNT=0x0A00", "-DNTDDI_VERSION=0x0A000005",
             "-isystem", library, "-isystem", f"{library}/x86_64-w64-mingw32")
    return {str(source): Unit("windows", flags) for source in sources}


def passes_folder(source: str) -> Path:
    flags = [flag.replace(str(ROOT), "") for flag in units()[source].flags if flag != "-Werror"]
    configurations = [file_digest(str(folder / ".clang-tidy")) for folder in Path(source).parents]
    key = [tidy_version(), TIDY, configurations, source, file_digest(source), flags]
    return CACHE / digest(json.dumps(key).encode())


def passed_before(folder: Path) -> bool:
    for record in folder.glob("*.json"):
        if all(file_digest(name) == known for name, known in json.loads(record.read_text())):
            record.touch()
            return True
    return False


def remember_pass(folder: Path, source: str, headers: set[str]) -> None:
    if any(os.path.getmtime(name) >= STARTED for name in headers | {source}):
        return  # clang-tidy may have read another text than the one that is there now.
    text = json.dumps([(name, file_digest(name)) for name in sorted(headers)])
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as record:
        record.write(text)
    os.replace(record.name, folder / (digest(text.encode()) + ".json"))


def forget_old_passes() -> None:
    for record in CACHE.glob("*/*"):
        if record.stat().st_mtime < STARTED - KEEP_SECONDS:
            record.unlink(missing_ok=True)
            if not any(record.parent.iterdir()):
                record.parent.rmdir()


def tidy(source: str, folder: Path) -> list[str]:
    """Returns the findings."""
    run = subprocess.run([*TIDY, source, "--", *units()[source].flags],
                         capture_output=True, text=True, errors="replace")
    if run.returncode != 0:
        findings = [text for text in FINDING_START.split(run.stdout) if text]
        return findings or [f"{source}: clang-tidy failed\n" + HEADER_LINE.sub("", run.stderr)]
    remember_pass(folder, source, {portable(name) for name in HEADER_LINE.findall(run.stderr)})
    return []


def is_benchmark(source: str) -> bool:
    return Path(source).parent == Path("bench")


def united_text(source: str, number: int) -> str:
    """Each benchmark is a program, so its names are kept apart in a namespace."""
    line = f'#include "{ROOT / source}"  // NOLINT\n'
    if not is_benchmark(source):
        return line
    headers = "".join(INCLUDE.findall(text_of(source))).replace("\n", "  // NOLINT\n")
    return f"{headers}namespace program{number} {{\n{line}}}\n"


def batches_of(sources: Iterable[str]) -> list[list[str]]:
    """The largest comes first, so that no job is left running long after the others."""
    by_unit: dict[Unit, list[str]] = {}
    for source in sources:
        unit = units()[source]
        key = unit._replace(file="benchmarks") if is_benchmark(source) else unit
        by_unit.setdefault(key, []).append(source)
    return sorted(by_unit.values(), key=len, reverse=True)


def suspects_in(batch: list[str], folders: dict[str, Path]) -> list[str]:
    """Checks the sources together. Returns those that have not passed."""
    if len(batch) == 1:
        return batch
    with tempfile.NamedTemporaryFile("w", dir="build", suffix=".cpp") as whole:
        whole.write("".join(united_text(name, number) for number, name in enumerate(batch)))
        whole.flush()
        names = "|".join(re.escape(str(ROOT / name)) for name in batch)
        command = TIDY + [f"--header-filter={header_filter()}|{names}", whole.name, "--",
                          *units()[batch[0]].flags, "-ferror-limit=0"]
        run = subprocess.run(command, capture_output=True, text=True, errors="replace")
    named = [{portable(name) for name in PLACE.findall(text)} & set(batch)
             for text in FINDING_START.split(run.stdout) if text]
    if run.returncode != 0 and (not named or not all(named) or "file not found" in run.stdout):
        return batch
    suspects = set().union(*named)
    headers = {portable(name) for name in HEADER_LINE.findall(run.stderr)} - set(batch)
    for source in set(batch) - suspects:
        remember_pass(folders[source], source, headers)
    return sorted(suspects)


@functools.lru_cache(maxsize=None)
def header_filter() -> str:
    return str(re.findall(r"^HeaderFilterRegex: '(.*)'", text_of(".clang-tidy"), re.MULTILINE)[0])


def sources_for(files: list[str], built: list[str]) -> list[str]:
    """The sources among `files`, and for each header one source that includes it."""
    sources = [name for name in files if name.endswith((".c", ".cpp"))]
    for header in (name for name in files if name.endswith((".h", ".hpp"))):
        wanted = f'#include "{header.removeprefix("runtime/include/")}"'
        user = next((name for name in sources + built if wanted in text_of(name)), None)
        if user is not None and user not in sources:
            sources.append(user)
    return sources


@functools.lru_cache(maxsize=None)
def text_of(name: str) -> str:
    return Path(name).read_text(errors="replace") if os.path.isfile(name) else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("files", nargs="+")
    arguments = parser.parse_args()

    sources = sources_for(arguments.files, list(units()))
    unbuilt = [name for name in sources if name not in units() and name not in OPTIONAL]
    for name in unbuilt:
        print(f"{name}: no target builds this file, so it cannot be checked")

    folders = {name: passes_folder(name) for name in sources if name in units()}
    stale = [name for name, folder in folders.items() if not passed_before(folder)]
    print(f"{len(stale)} of {len(folders)} sources to check", file=sys.stderr, flush=True)
    shown: set[str] = set()  # Every source that includes a header repeats its findings.
    with ThreadPoolExecutor(arguments.jobs) as pool:
        left = pool.map(lambda batch: suspects_in(batch, folders), batches_of(stale))
        suspects = [name for names in left for name in names]
        print(f"{len(suspects)} to check alone", file=sys.stderr, flush=True)
        for findings in pool.map(lambda name: tidy(name, folders[name]), suspects):
            print("".join(text for text in findings if text not in shown), end="", flush=True)
            shown.update(findings)
    forget_old_passes()
    return 1 if shown or unbuilt else 0


if __name__ == "__main__":
    sys.exit(main())
