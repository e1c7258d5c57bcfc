"""The least of an FMI importer, for the tests that must run without FMPy."""

import ctypes
import sys
import zipfile
from ctypes import c_char_p, c_double, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

TYPES: dict[str, Any] = {"Real": c_double, "Integer": c_int, "Boolean": c_int, "String": c_char_p}
# The FMU's format is always "%s: %s".
LOGGER = ctypes.CFUNCTYPE(None, c_void_p, c_char_p, c_int, c_char_p, c_char_p, c_char_p, c_char_p)
WARNING = 1
BINARY = "binaries/win64/{}.dll" if sys.platform == "win32" else "binaries/linux64/{}.so"


class FmuFailure(Exception):
    """Has what the FMU logged."""


class Instance:
    def __init__(self, fmu: Path, folder: Path, scheme: str = "file://", guid: str = "",
                 resources: str = "") -> None:
        if not folder.exists():
            zipfile.ZipFile(fmu).extractall(folder)
        model = ElementTree.parse(folder / "modelDescription.xml").getroot()
        self._variables = {each.attrib["name"]: each for each in model.iter("ScalarVariable")}
        self.binary = folder / BINARY.format(model[0].attrib["modelIdentifier"])
        self.library, self.log = ctypes.CDLL(str(self.binary)), [""]
        self._logger = LOGGER(lambda *arguments: self.log.append(arguments[-1].decode()))
        callbacks = (c_void_p * 5)(ctypes.cast(self._logger, c_void_p))
        resources = resources or scheme + (folder / "resources").as_uri().removeprefix("file://")
        self.library.fmi2Instantiate.restype = c_void_p
        guid = guid or model.attrib["guid"]
        self.pointer = c_void_p(self.library.fmi2Instantiate(
            b"test", 1, guid.encode(), resources.encode(), callbacks, 0, 0))
        if not self.pointer:
            raise FmuFailure(self.log[-1])

    def call(self, name: str, *arguments: object) -> None:
        if self.library[f"fmi2{name}"](self.pointer, *arguments) > WARNING:
            raise FmuFailure(self.log[-1])

    def start(self, time: float = 0) -> None:
        self.call("SetupExperiment", 0, c_double(0), c_double(time), 0, c_double(0))
        self.call("EnterInitializationMode")
        self.call("ExitInitializationMode")

    def step(self, time: float, size: float) -> None:
        self.call("DoStep", c_double(time), c_double(size), 1)

    def set(self, values: dict[str, Any]) -> None:
        for name, value in values.items():
            self._exchange("Set", name, value)

    def __getitem__(self, name: str) -> Any:
        return self._exchange("Get", name)

    def __enter__(self) -> "Instance":
        return self

    def __exit__(self, *_: object) -> None:
        self.library.fmi2FreeInstance(self.pointer)

    def _exchange(self, verb: str, name: str, *given: object) -> Any:
        variable = self._variables[name]
        value, reference = TYPES[variable[0].tag](*given), int(variable.attrib["valueReference"])
        self.call(verb + variable[0].tag, (c_uint * 1)(reference), c_size_t(1), ctypes.byref(value))
        return value.value
