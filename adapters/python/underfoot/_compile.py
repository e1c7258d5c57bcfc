"""Compiling and generating, which the `underfoot` program does."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Iterable, Mapping

from numpy.typing import ArrayLike

from ._errors import CompileError
from ._height_array import write_raster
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


def compile(source: FilePath | ArrayLike, output: FilePath, **options: Any) -> Compiled:
    """Compiles a layout, one raster, mesh or road, or a 2D array of heights. The compiler's
    warnings become Python's.

    The options are those of `underfoot compile`: `z_units="ft"`, `place=(10, 20)`,
    `exclude=["Tree*"]`, `materials={"Road*": "asphalt"}`.

    An array's [j, i] is the post at x = i * spacing and y = j * spacing, so [0, 0] is the
    south-west one. `spacing` is 1 by default. NaN and what is masked are voids.
    """
    options = {name: value for name, value in options.items() if value is not None}
    if isinstance(source, (str, os.PathLike)):
        printed = _run("compile", output, options | {"json": True}, os.fspath(source))
    else:
        with tempfile.TemporaryDirectory(prefix="underfoot-") as folder:
            raster = write_raster(source, options.pop("spacing", 1), Path(folder))
            # With these the compiler guesses nothing: every number is a height, in metres.
            options = {"nodata": "nan", "units": "m"} | options | {"json": True}
            printed = _run("compile", output, options, str(raster), source_name="the array")
    result = json.loads(printed) | {"output": os.fspath(output)}
    return Compiled(*[result[field.name] for field in fields(Compiled)])


def generate(output: FilePath, **options: Any) -> Path:
    """Makes a landscape in the folder `output`, and returns its layout for `compile()`. With
    `endless=True`, `output` is a database, which is returned for `open()`.

    The options are those of `underfoot generate`: `seed=3`, `size=1024`, `relief=40`.
    """
    _run("generate", output, options)
    return Path(output) if options.get("endless") else Path(output, "layout.toml")


def _run(command: str, output: FilePath, options: Mapping[str, Any], source: str | None = None,
         source_name: str | None = None) -> str:
    """Returns what the program prints. Its messages call `source` by `source_name`, if given."""
    flags = [f"--{name.replace('_', '-')}" + ("" if value is True else f"={_flag_text(value)}")
             for name, value in options.items() if value is not None and value is not False]
    words = [_program(), command, f"--output={os.fspath(output)}", *flags,
             *([] if source is None else ["--", source])]
    run = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8",
                         errors="replace")
    messages = run.stderr.replace(source, source_name) if source and source_name else run.stderr
    remarks, _, error = messages.partition("underfoot: error: ")
    for line in remarks.splitlines():
        if line.startswith("underfoot: warning: "):
            warnings.warn(line.removeprefix("underfoot: warning: "), stacklevel=3)
    if run.returncode != 0:
        raise CompileError(error.strip() or f"{words[0]} ended with status {run.returncode}: "
                           f"{messages.strip()}")
    return run.stdout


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
