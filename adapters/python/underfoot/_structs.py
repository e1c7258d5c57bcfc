"""The C API's structs that begin with struct_size. Each is declared once, as a dataclass whose
annotations give both the Python type and the C one. underfoot.h documents the members."""

import ctypes
import functools
from ctypes import c_char, c_char_p, c_double, c_float, c_int, c_size_t, c_void_p
from dataclasses import dataclass
from typing import Annotated, Any, Callable, TypeVar, get_args

Double = Annotated[float, c_double]
Float = Annotated[float, c_float]
Flag = Annotated[bool, c_int]
Int = Annotated[int, c_int]
U8 = Annotated[int, ctypes.c_uint8]
U16 = Annotated[int, ctypes.c_uint16]
U32 = Annotated[int, ctypes.c_uint32]
U64 = Annotated[int, ctypes.c_uint64]
Size = Annotated[int, c_size_t]
Address = Annotated[int, c_void_p]
Text = Annotated[str, c_char_p]
Digest = Annotated[str, c_char * 36]
Pair = Annotated[tuple[float, float], c_double * 2]
Vector = Annotated[tuple[float, float, float], c_double * 3]
Box = Annotated[tuple[float, float, float, float], c_double * 4]

Struct = TypeVar("Struct")


@functools.cache
def c_layout(struct: type) -> Any:
    """The ctypes form of a class of this file."""
    members = [(name, get_args(both)[1]) for name, both in struct.__annotations__.items()]
    fields = [("struct_size", c_size_t), *members]
    return type(struct.__name__, (ctypes.Structure,), {"_fields_": fields})


def sized(struct: type, **members: Any) -> Any:
    """A C struct with these members, and 0 for the others."""
    layout = c_layout(struct)
    return layout(ctypes.sizeof(layout), **members)


@functools.cache
def _converters(struct: type) -> list[tuple[str, Callable[[Any], Any]]]:
    def decode(text: bytes) -> str:
        return text.decode(errors="replace")

    types = {name: get_args(both)[0] for name, both in struct.__annotations__.items()}
    return [(name, decode if own is str else own) for name, own in types.items()]


def filled(struct: type[Struct], function: Any, *arguments: Any) -> Struct:
    """What a C function writes through its last parameter."""
    own: type = struct
    out = sized(own)
    function(*arguments, ctypes.byref(out))
    return struct(*[convert(getattr(out, name)) for name, convert in _converters(own)])


@dataclass(frozen=True)
class Info:
    """What a terrain is. `bounds` is xmin, ymin, xmax, ymax; `origin` is the layout's frame."""

    crs: Text
    content_hash: Text
    origin: Vector
    bounds: Box
    z_min: Double
    z_max: Double
    base_spacing: Double
    finest_spacing: Double
    pages: U64
    posts: U64
    zones: U32
    materials: U32
    surface: Int
    mode: Int
    endless: Flag
    tolerance: Double


@dataclass(frozen=True)
class Material:
    """Physical values in SI units. The soil's are Bekker-Wong and Janosi's."""

    name: Text
    friction: Float
    friction_wet: Float
    rolling_resistance: Float
    vegetation: Float
    soil_n: Float
    soil_kc: Float
    soil_kphi: Float
    soil_cohesion: Float
    soil_friction_angle: Float
    soil_shear_modulus: Float
    soil_stiffness: Float
    soil_damping: Float
    soil_depth: Float
    soil_wet_strength: Float


@dataclass(frozen=True)
class Health:
    """The loader and its memory."""

    loader_alive: Flag
    content_changed: Flag
    memory_locked: Flag
    all_resident: Flag
    loader_silence_s: Double
    loader_lag_s: Double
    memory: U64
    slots: U64
    slots_used: U64
    pages_resident: U64
    pages_waiting: U64
    pages_loaded: U64
    pages_evicted: U64
    pages_late: U64
    pages_bad: U64
    cursors: U32
    max_cursors: U32
    loader_starts: U32
    loader_pid: Int
    loader_memory_locked: Flag


@dataclass(frozen=True)
class Counters:
    """How many points a cursor has answered, and how many of those with each status."""

    queries: U64
    coarse: U64
    outside: U64
    bad_input: U64


@dataclass(frozen=True)
class Contact:
    """Where a wheel meets the ground. `penetration` is negative when it is airborne."""

    point: Vector
    normal: Vector
    penetration: Double
    error: Float
    friction: Float
    water_depth: Float
    material: U16
    layer: U8
    overlay: U8
    generation: U32
    status: U32


@dataclass(frozen=True)
class RayHit:
    """The first surface along a ray. Without a hit, `distance` is how far it was searched."""

    hit: Flag
    from_below: Flag
    wall: Flag
    distance: Double
    point: Vector
    normal: Vector
    error: Float
    friction: Float
    water_depth: Float
    material: U16
    layer: U8
    overlay: U8
    generation: U32
    status: U32


@dataclass(frozen=True)
class SoilForce:
    """On a wheel, about its hub. `sinkage` is of its lowest point, below the original surface."""

    force: Vector
    moment: Vector
    sinkage: Double
    status: U32


@dataclass(frozen=True)
class SoilInfo:
    """The tiles that hold ruts. With soil off, every member is 0."""

    memory: U64
    spacing: Double
    tiles: U64
    tiles_resident: U64
    tiles_stored: U64
    tiles_paged_out: U64
    tiles_paged_in: U64
    tiles_damaged: U64
    steps_lost: U64


@dataclass(frozen=True)
class Hazards:
    """The events that stand. Areas are square metres; equal states have an equal `state_hash`."""

    generation: U32
    floods: U32
    fires: U32
    patches: U32
    barriers: U32
    wetness: Float
    flooded_area: Double
    burned_area: Double
    leaf_spacing: Double
    has_rivers: Flag
    state_hash: Digest
    craters: U32
    berms: U32


@dataclass(frozen=True)
class Vehicle:
    """For mobility maps and routes: the keys of a vehicle's file, in SI units and degrees. An
    optional member that is 0 has its default."""

    mass: Double
    wheels: U32
    power: Double
    width: Double
    max_slope: Double = 0
    ford: Double = 0
    wheel_radius: Double = 0
    wheel_width: Double = 0
    clearance: Double = 0
    max_speed: Double = 0
    off_road_speed: Double = 0


# Users never see the rest.


class Options:
    mode: Int
    max_cursors: U32
    memory: U64
    horizon_s: Double
    loader_cpus: Text
    loader_priority: Int
    require_locked_memory: Flag
    soil_memory: U64
    soil_spacing: Double


class SampleArrays:
    z: Address
    nx: Address
    ny: Address
    nz: Address
    error: Address
    friction: Address
    water_depth: Address
    material: Address
    layer: Address
    overlay: Address
    status: Address
    generation: Address


class Wheel:
    hub: Vector
    axle: Vector
    radius: Double
    width: Double
    model: Int


class SoilWheel:
    hub: Vector
    axle: Vector
    velocity: Vector
    spin: Double
    radius: Double
    width: Double


class Ray:
    origin: Vector
    direction: Vector
    length: Double
    start: Double
    max_cells: U32


class Event:
    kind: Int
    given: U32
    id: Text
    at: Pair
    level: Double
    stage: Double
    min_density: Double
    radius: Double
    fraction: Double
    bounds: Box
    z_range: Pair
    friction: Double
    material: Text
    wetness: Double
    crest: Double
    line: Address
    line_points: Size
    depth: Double
    height: Double
    width: Double


class MobilityRequest:
    vehicle: Address
    bounds: Box
    spacing: Double


class FoundMobility:
    columns: Size
    rows: Size
    bounds: Box
    spacing: Double
    speed: Address
    limit: Address
    generation: U32


class RouteRequest:
    start: Pair
    end: Pair
    max_slope_deg: Double
    ford: Double
    has_from_z: Flag
    has_to_z: Flag
    from_z: Double
    to_z: Double
    vehicle: Address


class FoundRoute:
    points: Size
    x: Address
    y: Address
    z: Address
    length: Double
    generation: U32
    time: Double
