"""A CIGI 3.3 host. check_tshark.py holds its packets against Wireshark's dissector."""

import socket
import struct
from contextlib import contextmanager
from typing import Any, Iterator, NamedTuple, Sequence

from gateway_process import PATIENCE, Child
from harness import BUILD

GATEWAY = BUILD / "bin" / "underfoot-cigi"
HAT, HOT, EXTENDED = range(3)
Three = Sequence[float]


class Packet(NamedTuple):
    kind: int
    layout: str
    fields: tuple[Any, ...]

    def packed(self, order: str) -> bytes:
        size = struct.calcsize("<BB" + self.layout)
        return struct.pack(order + "BB" + self.layout, self.kind, size, *self.fields)


def ig_control(frame: int, mode: int = 1) -> Packet:
    return Packet(1, "BbBxHIII4x", (3, 0, 0x30 | mode, 0x8000, frame, 0, 0))


def entity(id: int, place: Three, yaw: float = 0, pitch: float = 0, roll: float = 0,
           parent: int | None = None, state: int = 1, clamp: int = 0) -> Packet:
    flags = state | (parent is not None) << 2 | clamp << 5
    return Packet(2, "HBxBxHH3f3d", (id, flags, 255, 0, parent or 0, roll, pitch, yaw, *place))


def rate(id: int, yaw_rate: float, of_part: bool = False) -> Packet:
    return Packet(8, "HxB2x6f", (id, of_part, 0, 0, 0, 0, 0, yaw_rate))


def trajectory(id: int, down: float) -> Packet:
    return Packet(20, "H5f", (id, 0, 0, down, 0, 50))


def conformal(id: int, place: Three) -> Packet:
    return Packet(3, "Hf2d", (id, 0, *place[:2]))


def earth_model(radius: float, flattening: float) -> Packet:
    return Packet(19, "B5x2d", (1, radius, flattening))


def height(id: int, place: Three, type: int = EXTENDED, of: int | None = None,
           period: int = 0) -> Packet:
    return Packet(24, "HBBH3d", (id, type | (of is not None) << 2, period, of or 0, *place))


def segment(id: int, source: Three, destination: Three, extended: bool = True, mask: int = 0,
            of: int | None = None, to: int | None = None, period: int = 0) -> Packet:
    flags = extended | (of is not None) << 1 | (to is not None) << 2 | (to not in (None, of)) << 4
    return Packet(25, "HBxH6dIBxH", (id, flags, of or 0, *source, *destination, mask, period,
                                     0 if to == of else to or 0))


def vector(id: int, source: Three, azimuth: float, elevation: float, near: float = 0,
           far: float = 1e4, extended: bool = True, mask: int = 0, of: int | None = None,
           period: int = 0) -> Packet:
    return Packet(26, "HBxH4f3dIB3x", (id, extended | (of is not None) << 1, of or 0, azimuth,
                                       elevation, near, far, *source, mask, period))


# Each response's layout, its fields, and the names of its flags from bit 0.
RESPONSES = {
    102: ("HB3xd", "id flags height", "valid type"),
    103: ("HB3x2dI2f4x", "id flags hat hot material azimuth elevation", "valid"),
    104: ("HBB2xd", "id flags count range", "valid on_entity visible"),
    105: ("HBB2x4d3xBI2f", "id flags count range latitude longitude altitude alpha material "
          "azimuth elevation", "valid on_entity range_valid visible"),
}
Response = dict[str, Any]


def responses_in(datagram: bytes, order: str) -> list[Response]:
    found, at = [], 24
    while at < len(datagram):
        layout, names, flags = RESPONSES[datagram[at]]
        values = struct.unpack(order + layout, datagram[at + 2:at + datagram[at + 1]])
        response: Response = dict(zip(names.split(), values), kind=datagram[at])
        response |= {name: response["flags"] >> bit & 1 for bit, name in enumerate(flags.split())}
        found.append(response | {"frame": response["flags"] >> 4})
        at += datagram[at + 1]
    return found


class Host:
    def __init__(self, gateway: Child, order: str = ">") -> None:
        self.gateway, self.order, self.frame = gateway, order, 100
        self.address = ("127.0.0.1", int(gateway.line_with("ready").split(":")[-1]))
        self.socket = open_socket()
        self.sent = b""
        self.received: list[bytes] = []

    def send(self, *packets: Packet, mode: int = 1) -> None:
        self.frame += 1
        self.sent = b"".join(p.packed(self.order) for p in (ig_control(self.frame, mode), *packets))
        self.socket.sendto(self.sent, self.address)

    def ask(self, *packets: Packet, mode: int = 1, at_least: int = 0) -> list[Response]:
        """One frame's first datagram, and more until there are enough responses."""
        self.send(*packets, mode=mode)
        self.received, responses = [], list[Response]()
        while not self.received or len(responses) < at_least:
            datagram = self.socket.recv(65536)
            start = struct.unpack(self.order + "BBBbBBH8xI4x", datagram[:24])
            assert start == (101, 24, 3, 0, 0, 0x30 | mode, 0x8000, self.frame)
            self.received.append(datagram)
            responses += responses_in(datagram, self.order)
        return responses

    def one(self, *packets: Packet) -> Response:
        (response,) = self.ask(*packets)
        return response


def open_socket() -> socket.socket:
    opened = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    opened.bind(("127.0.0.1", 0))
    opened.settimeout(PATIENCE)
    return opened


@contextmanager
def hosting(*arguments: object) -> Iterator[Host]:
    with Child(GATEWAY, *arguments, "--port", 0) as gateway:
        host = Host(gateway)
        with host.socket:
            yield host
