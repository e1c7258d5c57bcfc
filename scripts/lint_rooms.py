"""Checks that each C or C++ file includes only what its room may use.

Run from the project's root: lint_rooms.py FILE...
"""

import re
import sys
from pathlib import Path
from typing import Iterator, Optional

# A library, by how the paths of its headers begin.
LIBRARIES = {
    "zstd": r"zstd",
    "xxHash": r"xxh",
    "Boost.Interprocess": r"boost/interprocess/",
    "Boost.Geometry": r"boost/(geometry|iterator/)",
    "Boost.DisjointSets": r"boost/pending/disjoint_sets",
    "Highway": r"hwy/",
    "toml++": r"toml\+\+/",
    "GDAL": r"(gdal|ogr|cpl_)",
    "TBB": r"(tbb|oneapi)/",
    "Assimp": r"assimp/",
    "ICU": r"unicode/",
    "tinyobjloader": r"tiny_obj_loader",
    "fmt": r"fmt/",
    "nlohmann": r"nlohmann/",
    "CLI11": r"CLI/",
    "Cyclone DDS": r"dds/",
    "cpp-httplib": r"httplib",
    "minizip": r"minizip/",
    "a test library": r"(gtest/|gmock/|benchmark/|embree)",
    "Bullet": r"(bullet/|Bullet|LinearMath/|btBullet)",
    "Chrono": r"chrono(_[a-z]+)?/",
    "OpenSceneGraph": r"osg[A-Za-z]*/",
    "the public API": r"underfoot/",
    "another part of Boost": r"boost/",
}

API = "the public API"
TEXT = {"fmt", "nlohmann"}
# format/ holds the vocabulary (points, errors) of every room that is not a pure client.
ROOMS = {
    "format": {"zstd", "xxHash", "toml++"},
    "procedural": {"format"},
    "shm": {"format", "Boost.Interprocess"},
    "runtime": {"format", "procedural", "shm", API, "Highway"},
    "server": {"format", "runtime", API, "Cyclone DDS"} | TEXT,
    "compiler": {"format", "procedural", API, "GDAL", "TBB", "Assimp", "tinyobjloader",
                 "Boost.Geometry", "Boost.DisjointSets", "ICU"} | TEXT,
    "layout-tool": {"format", "compiler", "tools", API, "cpp-httplib", "GDAL"} | TEXT,
    "tools": {"format", "compiler", API} | TEXT,
    "adapters": {API, "minizip", "Bullet", "Chrono"},
    "cli": {"format", "procedural", "shm", "runtime", "server", "compiler", "layout-tool", "tools",
            "adapters", API, "CLI11"} | TEXT,
}
UNRESTRICTED = {"tests", "bench"}

INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')


def owner_of(header: str) -> Optional[str]:
    """The room or library that a header belongs to; None for the system's."""
    first = header.split("/")[0]
    if first in ROOMS or first in UNRESTRICTED:
        return first
    return next((name for name, start in LIBRARIES.items() if re.match(start, header)), None)


def problems(file: Path) -> Iterator[str]:
    room = file.parts[0]
    if room in UNRESTRICTED:
        return
    if room not in ROOMS:
        yield f"{file}: {room} is not a room; add it to scripts/lint_rooms.py"
        return
    allowed = {API} if file.parts[:2] == ("runtime", "include") else ROOMS[room] | {room}
    if file.parts[:3] == ("compiler", "sources", "openflight"):  # A program of its own.
        allowed = allowed | {"OpenSceneGraph"}
    for number, line in enumerate(file.read_text(errors="replace").splitlines(), start=1):
        include = INCLUDE.match(line)
        if not include:
            continue
        owner = owner_of(include[1])
        if ".." in include[1].split("/"):
            yield f"{file}:{number}: name {include[1]} by its path from the project's root"
        elif owner is not None and owner not in allowed:
            yield f"{file}:{number}: {room}/ may not use {owner} ({include[1]})"


def main() -> int:
    found = [problem for name in sys.argv[1:] for problem in problems(Path(name))]
    for problem in found:
        print(problem)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
