"""The library's binary interface is the pinned one."""

import re
import struct

import pytest
from abi import PINNED, declared_abi, pinned
from harness import BUILD, run

LIBRARY = BUILD / "lib/libunderfoot.so"


@pytest.mark.skipif(struct.calcsize("P") != 8, reason="the pinned layouts are those of 64 bits")
def test_the_header_declares_what_is_pinned() -> None:
    declared, before = declared_abi(), PINNED.read_text().splitlines()
    lost = [line for line in before if line not in declared and not line.startswith("struct ")]
    assert not lost, "programs that are already built depend on these"
    assert declared == before, "pin what was added: tests/abi.py says how"


def test_the_library_exports_the_pinned_functions_and_nothing_else() -> None:
    exported = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", LIBRARY).split()
    assert sorted(exported) == sorted(pinned("function"))


def test_the_library_has_a_versioned_soname_and_links_nothing_of_the_tools() -> None:
    assert "soname: [libunderfoot.so.0]" in run("readelf", "--dynamic", LIBRARY)
    assert not re.findall(r"lib(?:gdal|tbb|ddsc|assimp|fmt|osg)\S*", run("ldd", LIBRARY))
