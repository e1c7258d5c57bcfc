"""Checks that each C or C++ file includes only the folders and libraries that its folder may use.

Run from the project's root: lint_includes.py FILE...
"""

import re
import sys
from pathlib import Path
from typing import Iterator, Optional

# A file belongs to the deepest of these folders that holds it, and may use only earlier ones.
ORDER = """
    base base/os base/text base/settings base/json
    format format/world
    shm
    runtime/include runtime/loader runtime/query runtime/events runtime/hazards runtime/route
    runtime/mobility runtime/soil runtime/control runtime/api runtime/server
    compiler/geo compiler/source compiler/readers compiler/layout compiler/plan compiler/pages
    compiler/derive compiler/readback compiler/verify compiler/export compiler/generate compiler
    compiler/shards
    layout-tool
    adapters adapters/gateway adapters/cigi adapters/hla
    cli/tools cli cli/commands
""".split()

SYSTEM = "the operating system, which is for posix/ and windows/ in base/os/ and shm/"
# A library, by how the paths of its headers begin.
LIBRARIES = {
    "zstd": r"zstd",
    "xxHash": r"xxh",
    "Boost.Interprocess": r"boost/interprocess/",
    "Boost.Geometry": r"boost/(geometry|iterator/)",
    "Boost.DisjointSets": r"boost/pending/disjoint_sets",
    "Boost.Locale": r"boost/locale/encoding_utf",
    "Highway": r"hwy/",
    "toml++": r"toml\+\+/",
    "GDAL": r"(gdal|ogr|cpl_)",
    "TBB": r"(tbb|oneapi)/",
    "Assimp": r"assimp/",
    "ICU": r"unicode/",
    "tinyobjloader": r"tiny_obj_loader",
    "tinygltf": r"tiny_gltf",
    "meshoptimizer": r"meshoptimizer",
    "Draco": r"draco/",
    "fmt": r"fmt/",
    "pugixml": r"pugixml",
    "zlib": r"zlib",
    "nlohmann": r"nlohmann/",
    "CLI11": r"CLI/",
    "Cyclone DDS": r"dds/",
    "cpp-httplib": r"httplib",
    "minizip": r"minizip/",
    "a test library": r"(gtest/|gmock/|benchmark/|embree)",
    "Bullet": r"(bullet/|Bullet|LinearMath/|btBullet)",
    "PROJ": r"proj\.h",
    "an RTI": r"RTI/",
    "Chrono": r"chrono(_[a-z]+)?/",
    "OpenSceneGraph": r"osg[A-Za-z]*/",
    "the public API": r"underfoot/",
    "another part of Boost": r"boost/",
    # Any other header with an extension, but for those of ISO C and the processor's intrinsics.
    SYSTEM: r"csignal$|(?!(assert|float|limits|math|std(bool|def|int|io|lib)|string|.*intrin)\.h)"
            r".*\.h$",
}

API = "the public API"
TEXT = {"fmt", "nlohmann"}
# What a folder, with those inside it, may use from outside its own top folder. This is narrower
# than ORDER, so that the compiler and the adapters stay ordinary clients of the runtime.
MAY_USE = {
    "base": {"toml++"},
    "base/json": TEXT,
    "base/text/line_reader.cpp": {"ICU"},
    "base/os/posix": {SYSTEM},
    "base/os/windows": {SYSTEM},
    "format": {"base", "zstd", "xxHash"},
    "shm": {"base", "format"},
    "shm/posix": {SYSTEM, "Boost.Interprocess"},
    "shm/windows": {SYSTEM},
    "runtime": {"base", "format", "shm", API, "Highway", "Boost.Locale"},
    "runtime/server": {"Cyclone DDS"} | TEXT,
    "compiler": {"base", "format", API, "GDAL", "TBB", "tinyobjloader",
                 "Boost.Geometry", "Boost.DisjointSets", "ICU"} | TEXT,
    "compiler/export": {"tinygltf", "pugixml"},
    "compiler/readers/mesh": {"tinygltf", "meshoptimizer", "Draco"},
    "compiler/readers/openflight": {"OpenSceneGraph"},
    "compiler/readers/mesh/collada": {"pugixml"},
    "compiler/readers/opendrive": {"pugixml", "zlib"},
    "compiler/readers/mesh/fbx": {"zlib"},
    "layout-tool": {"base", "format", "compiler", API, "cpp-httplib", "GDAL"} | TEXT,
    "layout-tool/server/run": {"runtime"},  # For the inline table of an event's members.
    "adapters": {API, "minizip", "Bullet", "Chrono"},
    "adapters/fmu/linux": {"Highway", SYSTEM},  # These stand in for shared libraries.
    "adapters/gateway": {"base"},
    "adapters/cigi": {"base", "PROJ"},
    "adapters/cigi/udp.cpp": {SYSTEM},
    "adapters/hla": {"base", "xxHash", "Boost.Locale"},
    "adapters/hla/connector": {"an RTI"},
    "adapters/hla/federation.cpp": {SYSTEM},  # To load the connector.
    "adapters/hla/main.cpp": {SYSTEM},  # To start itself afresh.
    "cli": {"base", "format", "shm", "runtime", "compiler", "layout-tool", "adapters", API,
            "CLI11"} | TEXT,
    "cli/tools/paths": {"GDAL"},
}
UNRESTRICTED = {"tests", "bench"}

INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')


def folder_of(file: Path) -> Optional[str]:
    return next((str(parent) for parent in file.parents if str(parent) in ORDER), None)


def refusal(file: Path, folder: str, header: Path) -> Optional[str]:
    """Why `file`, which belongs to `folder`, may not include `header`."""
    if ".." in header.parts:
        return f"name {header} by its path from the project's root"
    if used := folder_of(header):
        if ORDER.index(used) > ORDER.index(folder):
            return f"{folder}/ may not use {used}/, which comes after it ({header})"
        owner = header.parts[0]
    elif header.parts[0] in UNRESTRICTED:
        owner = header.parts[0]
    else:
        owner = next((name for name, path in LIBRARIES.items() if re.match(path, str(header))), "")
    allowed = {file.parts[0]}.union(*(MAY_USE.get(str(own), ()) for own in (file, *file.parents)))
    if folder == "runtime/include":  # These headers are installed, and nothing else is.
        allowed = {API}
    return f"{folder}/ may not use {owner} ({header})" if owner and owner not in allowed else None


def problems(file: Path) -> Iterator[str]:
    if file.parts[0] in UNRESTRICTED:
        return
    folder = folder_of(file)
    if folder is None:
        yield f"{file}: its folder has no place in the order; add it to scripts/lint_includes.py"
        return
    for number, line in enumerate(file.read_text(errors="replace").splitlines(), start=1):
        if (include := INCLUDE.match(line)) and (why := refusal(file, folder, Path(include[1]))):
            yield f"{file}:{number}: {why}"


def main() -> int:
    found = [problem for name in sys.argv[1:] for problem in problems(Path(name))]
    for problem in found:
        print(problem)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
