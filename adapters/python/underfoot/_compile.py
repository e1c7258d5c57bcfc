"""Compiling, which the `underfoot` program does."""

import json
import os
import shutil
import subprocess
import sys
import warnings
from dataclasses import dataclass, fields
from typing import Any, Iterable, Mapping

from ._errors import CompileError
from ._library import PACKAGE, FilePath


@dataclass(frozen=True)
class Compiled:
    """The database that was written. `underfoot.open()` takes it as a path."""

    output: str
    content_hash: str
    bytes: int
    zones: int
    pages: int
    posts: int

    def __fspath__(self) -> str:
        return self.output


def compile(source: FilePath, output: FilePath, **options: Any) -> Compiled:
    """Compiles a layout, or one raster, mesh or road. The compiler's warnings become Python's.

    The options are those of `underfoot compile`: `z_units="ft"`, `place=(10, 20)`,
    `exclude=["Tree*"]`, `materials={"Road*": "asphalt"}`.
    """
    flags = [f"--{name.replace('_', '-')}" + ("" if value is True else f"={_flag_text(value)}")
             for name, value in options.items() if value is not None and value is not False]
    command = [_program(), "compile", "--json", f"--output={os.fspath(output)}", *flags, "--",
               os.fspath(source)]
    run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8",
                         errors="replace")
    remarks, _, error = run.stderr.partition("underfoot: error: ")
    for line in remarks.splitlines():
        if line.startswith("underfoot: warning: "):
            warnings.warn(line.removeprefix("underfoot: warning: "), stacklevel=2)
    if run.returncode != 0:
        raise CompileError(error.strip() or f"{command[0]} ended with status {run.returncode}: "
                           f"{run.stderr.strip()}")
    result = json.loads(run.stdout) | {"output": os.fspath(output)}
    return Compiled(*[result[field.name] for field in fields(Compiled)])


def _flag_text(value: Any) -> str:
    if isinstance(value, (str, os.PathLike)):
        return str(os.fspath(value))
    if isinstance(value, Mapping):
        return ",".join(f"{key}={item}" for key, item in value.items())
    return ",".join(map(str, value)) if isinstance(value, Iterable) else str(value)


def _program() -> str:
    """The one that the environment names, the one that came with this package, or any."""
    named = os.environ.get("UNDERFOOT_PROGRAM")
    candidates = [named] if named else [str(PACKAGE / "program"), "underfoot"]
    for candidate in candidates:
        if found := shutil.which(candidate):
            return found
    if sys.platform == "win32":
        raise CompileError("the compiler runs only on Linux; compile there, or in WSL, and copy "
                           "the .ufdb file")
    raise CompileError(f"compiling needs the program {candidates[-1]}, which is not found; "
                       "install it, or set UNDERFOOT_PROGRAM to its path")
