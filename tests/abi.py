"""Lists the binary interface that underfoot.h declares, as a C compiler lays it out.

After adding to the header: /usr/bin/python3 tests/abi.py >tests/install/abi.txt
"""

import re
import tempfile
from pathlib import Path

from harness import ROOT, run

HEADER = ROOT / "runtime/include/underfoot/underfoot.h"
PINNED = ROOT / "tests/install/abi.txt"


def _without_name(declaration: str) -> str:
    return re.sub(r"(?<=[ *])\w+(?=(\[\w+\])?$)", "", declaration).strip()


def _members(body: str) -> list[tuple[str, str]]:
    """Each member's name and type."""
    members = []
    for declaration in filter(None, map(str.strip, body.split(";"))):
        base, names = re.findall(r"((?:const )?\w+\**) (.*)", declaration)[0]
        for stars, name, length in re.findall(r"(\**)(\w+)(\[\w+\])?", names):
            members.append((name, base + stars + length))
    return members


def declared_abi() -> list[str]:
    text = re.sub(r"/\*.*?\*/|^#.*?$", "", HEADER.read_text(), flags=re.DOTALL | re.MULTILINE)
    text = " ".join(text.split())
    prints = []
    for result, name, parameters in re.findall(r"UF_API ([^(]*) (\w+)\(([^)]*)\)", text):
        types = ", ".join(map(_without_name, parameters.strip().split(", ")))
        prints.append(f'puts("function {name} {result} ({types})");')
    for name in re.findall(r"\b(UF_\w+) =", text):
        prints.append(f'printf("constant {name} %d\\n", {name});')
    for struct, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", text):
        prints.append(f'printf("struct {struct} %zu\\n", sizeof({struct}));')
        for name, kind in _members(body):
            prints.append(f'printf("member {struct}.{name} %zu {kind}\\n", '
                          f"offsetof({struct}, {name}));")
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "abi.c"), Path(folder, "abi")
        source.write_text(f'#include <stdio.h>\n#include "{HEADER}"\n'
                          f"int main(void) {{ {' '.join(prints)} }}\n")
        run("cc", "-std=c99", source, "-o", program)
        return run(program).splitlines()


def pinned(kind: str) -> dict[str, str]:
    """What follows each name in the pinned lines of one kind."""
    lines = [line.split(" ", 2) for line in PINNED.read_text().splitlines()]
    return {name: rest for own, name, rest in lines if own == kind}


if __name__ == "__main__":
    print("\n".join(declared_abi()))
