"""Checks that no two files define a type or a constant of one name in one namespace.

All folders are linked into one program, where two such types would silently share inline functions.
Run from the project's root: lint_names.py FILE...
"""

import re
import sys
from pathlib import Path
from typing import Iterator

OPENING = re.compile(r"namespace ?([\w:]*) \{")
TYPE = re.compile(r"(?:struct|class|enum class) (?:alignas\(\d+\) )?(\w+)(?: final)?(?: : .*)? \{")
CONSTANT = re.compile(r"inline constexpr .*? (k[A-Z]\w*)")


def names_in(file: Path) -> Iterator[str]:
    """Relies on clang-format, which starts what lies directly in a namespace in column one."""
    namespaces: list[str] = []
    for line in file.read_text(errors="replace").splitlines():
        if opening := OPENING.match(line):
            namespaces.append(opening[1])
        elif line.startswith("}  // namespace"):
            namespaces = namespaces[:-1]
        elif (defined := TYPE.match(line) or CONSTANT.match(line)) and "" not in namespaces:
            yield "::".join([*namespaces, defined[1]])


def main() -> int:
    homes: dict[str, str] = {}
    status = 0
    for file in sys.argv[1:]:
        for name in names_in(Path(file)):
            if homes.setdefault(name, file) != file:
                print(f"{file}: {name} is also defined in {homes[name]}; rename one")
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
