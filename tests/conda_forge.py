"""Packages of conda-forge, kept in the user's cache. Without micromamba the test is skipped."""

import fcntl
import os
import shutil
from pathlib import Path

import pytest
from harness import run


def conda_package(folder: str, package: str, *more: str) -> Path:
    """Returns the prefix that holds it. `more` are further arguments for micromamba."""
    if not shutil.which("micromamba"):
        pytest.skip(f"{package} is installed with micromamba, which is not here")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "underfoot"
    cache.mkdir(parents=True, exist_ok=True)
    with open(cache / f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (cache / folder / "complete").exists():
            shutil.rmtree(cache / folder, ignore_errors=True)
            run("micromamba", "create", "--yes", "--prefix", cache / folder, "--override-channels",
                "--channel", "conda-forge", package, *more, env={"CONDA_OVERRIDE_WIN": 10})
            (cache / folder / "complete").touch()
    return cache / folder
