"""Builds the wheel: adapters/python/underfoot, and a runtime-only libunderfoot inside it.

The variable CMAKE_ARGS may hold more options for CMake.
"""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from wheel.bdist_wheel import bdist_wheel

VERSION = re.findall(r"project\(Underfoot VERSION (\S+)", Path("CMakeLists.txt").read_text())[0]
LIBRARY = f"libunderfoot.so.{VERSION.split('.')[0]}"
# Not build/, which is CMake's: all that is in its lib/ would end up in the wheel.
FOLDER = Path("build-wheel")


class BuildLibrary(build_ext):  # type: ignore[misc]
    def run(self) -> None:
        if self.editable_mode:
            raise SystemExit("instead of an editable install, set PYTHONPATH to build/python")
        generator = ["-G", "Ninja"] if shutil.which("ninja") else []
        subprocess.check_call(["cmake", "-S", ".", "-B", FOLDER, *generator,
                               "-DUNDERFOOT_RUNTIME_ONLY=ON", "-DUNDERFOOT_SERVER=OFF",
                               "-DUNDERFOOT_WERROR=OFF",
                               *shlex.split(os.environ.get("CMAKE_ARGS", ""))])
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
        subprocess.check_call(["cmake", "--build", FOLDER, "--target", "underfoot", "-j", jobs])
        shutil.copy(FOLDER / "lib" / LIBRARY, Path(self.build_lib, "underfoot", LIBRARY))


class WheelForAnyPython(bdist_wheel):  # type: ignore[misc]
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


setup(version=VERSION, ext_modules=[Extension("underfoot.library", [])],
      cmdclass={"build_ext": BuildLibrary, "bdist_wheel": WheelForAnyPython},
      options={"build": {"build_base": str(FOLDER / "setuptools")}})
