"""Underfoot: what is under a vehicle's wheels.

    terrain = underfoot.open("site.ufdb")    # or underfoot.attach("name")
    s = terrain.query(x, y)                  # numbers or NumPy arrays
    s.z, s.normal, s.material, s.friction, s.water_depth, s.status

Lengths are metres: x east, y north, z up.
"""

from ._compile import Compiled, compile as compile, generate  # noqa: F401
from ._cursor import Cursor
from ._errors import (ArgumentError, CompileError, Error, FileError, NoRouteError, NoServerError,
                      WaitTimeout)
from ._library import library_version
from ._mobility import Limit, Mobility, load_vehicle
from ._samples import Overlay, Sample, Samples, Status
from ._structs import (Contact, Counters, Hazards, Health, Info, Material, RayHit, SoilForce,
                       SoilInfo, Vehicle)
from ._terrain import PastEvent, Route, Terrain, attach, open as open  # noqa: F401

__version__ = library_version()

# Without `open` and `compile`, so that `from underfoot import *` leaves the built-in ones alone.
__all__ = [
    "ArgumentError", "CompileError", "Compiled", "Contact", "Counters", "Cursor", "Error",
    "FileError", "Hazards", "Health", "Info", "Limit", "Material", "Mobility", "NoRouteError",
    "NoServerError", "Overlay", "PastEvent", "RayHit", "Route", "Sample", "Samples", "SoilForce",
    "SoilInfo", "Status", "Terrain", "Vehicle", "WaitTimeout", "attach", "generate",
    "load_vehicle",
]
