"""Wireshark's dissector reads the tests' requests, and the gateway's replies, as the tests do.
scripts/tshark runs this. The capture file is written here, so nothing is captured."""

import struct
from pathlib import Path
from xml.etree import ElementTree

import pytest
from cigi_host import (HAT, HOT, conformal, earth_model, entity, height, hosting, rate, segment,
                       trajectory, vector)
from earth import TransverseMercator
from harness import X0, Y0, ground_at, run

Fields = dict[str, float]
# Wireshark's names for each response, and for those of its fields that it calls otherwise.
NAMES = {102: "hat_hot_response", 103: "hat_hot_ext_response", 104: "los_response",
         105: "los_ext_response"}
FIELDS = {"frame": "host_frame_number_lsn", "material": "material_code", "latitude": "lat_xoff",
          "longitude": "lon_yoff", "altitude": "alt_zoff", "azimuth": "normal_vector_azimuth",
          "elevation": "normal_vector_elevation", "on_entity": "entity_id_valid"}


def decoded(datagrams: list[bytes], capture: Path) -> list[tuple[str, Fields]]:
    """The CIGI packets, in order."""
    with capture.open("wb") as file:
        file.write(struct.pack("<IHH8xII", 0xA1B2C3D4, 2, 4, 65535, 228))  # Of bare IPv4.
        for datagram in datagrams:
            size, loopback = len(datagram), 0x7F000001
            file.write(struct.pack("<8xII", size + 28, size + 28))
            file.write(struct.pack(">BxH4xBB2xII", 0x45, size + 28, 64, 17, loopback, loopback))
            file.write(struct.pack(">HHH2x", 8004, 8005, size + 8) + datagram)
    text = run("tshark", "-n", "-r", capture, "-d", "udp.port==8004,cigi", "-T", "pdml")
    assert "_ws.malformed" not in text and "_ws.expert" not in text
    packets = ElementTree.fromstring(text).iterfind("*/proto[@name='cigi']/field[field]")
    return [(packet.attrib["name"].removeprefix("cigi.").removeprefix("3_2_"),
             {part.attrib["name"].split(".")[-1]: number(part.attrib["show"]) for part in packet})
            for packet in packets]


def number(shown: str) -> float:
    if shown.startswith("0x"):
        return int(shown, 16)
    return shown == "True" if shown in ("True", "False") else float(shown)


def assert_same(found: list[tuple[str, Fields]], wanted: list[tuple[str, Fields]]) -> None:
    assert [name for name, _ in found] == [name for name, _ in wanted]
    for (name, ours), (_, theirs) in zip(wanted, found):
        shown = {field: theirs[field] for field in ours}
        assert shown == pytest.approx(ours, rel=1e-5 if "_response" in name else 1e-12), name


@pytest.mark.parametrize("order", "><")
def test_requests(order: str, site: Path, tmp_path: Path) -> None:
    cases = [
        (entity(1, [2, 3, 4], 5, 6, 7, parent=8, state=2, clamp=1), "entity_control", dict(
            entity_id=1, lat_xoff=2, lon_yoff=3, alt_zoff=4, yaw=5, pitch=6, roll=7, parent_id=8,
            attach_state=1, entity_state=2, ground_ocean_clamp=1)),
        (conformal(1, [2, 3]), "conformal_clamped_entity_control", dict(entity_id=1, lat=2)),
        (rate(1, 2, of_part=True), "rate_control", dict(entity_id=1, yaw_rate=2, apply_to_part=1)),
        (trajectory(1, 2), "trajectory_def", dict(entity_id=1, acceleration_z=2)),
        (earth_model(2, 3), "earth_ref_model_def", dict(
            erm_enable=1, equatorial_radius=2, flattening=3)),
        (height(1, [2, 3, 4], HOT, of=5, period=6), "hat_hot_request", dict(
            hat_hot_id=1, lat_xoff=2, lon_yoff=3, alt_zoff=4, type=1, coordinate_system=1,
            entity_id=5, update_period=6)),
        (segment(1, [2, 3, 4], [5, 6, 7], False, 8, of=9, to=10, period=11), "los_segment_request",
         dict(los_id=1, source_lat_xoff=2, source_lon_yoff=3, source_alt_zoff=4, type=0,
              destination_lat_xoff=5, destination_lon_yoff=6, destination_alt_zoff=7,
              material_mask=8, entity_id=9, destination_entity_id=10, update_period=11,
              source_coord=1, destination_coord=1, destination_entity_id_valid=1)),
        (segment(1, [2, 3, 4], [5, 6, 7], of=9), "los_segment_request", dict(
            type=1, source_coord=1, destination_coord=0, destination_entity_id_valid=0)),
        (vector(1, [2, 3, 4], 5, 6, 7, 8, False, 9, of=10, period=11), "los_vector_request", dict(
            los_id=1, source_lat_xoff=2, source_lon_yoff=3, source_alt_zoff=4, azimuth=5,
            elevation=6, min_range=7, max_range=8, type=0, material_mask=9, source_coord=1,
            entity_id=10, update_period=11))]
    with hosting(site) as host:
        host.order = order
        host.ask(*(packet for packet, _, _ in cases))
    wanted = [("ig_control", dict(ig_mode=1, minor_version=3, host_frame_number=host.frame))]
    wanted += [(name, fields) for _, name, fields in cases]
    assert_same(decoded([host.sent], tmp_path / "requests.pcap"),
                [(name, dict(fields)) for name, fields in wanted])


@pytest.mark.parametrize("order", "><")
def test_replies(order: str, site: Path, tmp_path: Path) -> None:
    over, aside, under, outside = (TransverseMercator(-117).place(X0 + x, Y0 + 200, z)
                                   for x, z in [(300, 200), (350, 200), (300, 0), (-50, 200)])
    requests = [height(1, over, HOT), height(2, over, HAT), height(3, over), height(4, outside)]
    for extended in False, True:
        requests += [segment(5, over, aside, extended), segment(6, over, under, extended),
                     vector(7, over, 30, -40, extended=extended)]
    with hosting(site) as host:
        host.order = order
        host.ask()
        responses = host.ask(*requests)
    wanted: list[tuple[str, Fields]] = [("sof", dict(
        version=3, minor_version=3, ig_mode=1, db_number=0, earth_reference_model=0,
        ig_frame_number=1, last_host_frame_number=host.frame))]
    for response in responses:
        kind = response.pop("kind")
        names = FIELDS | {"id": "hat_hot_id" if kind < 104 else "los_id",
                          "count": "count" if kind == 104 else "response_count"}
        wanted.append((NAMES[kind], {names.get(field, field): value
                                     for field, value in response.items() if field != "flags"}))
    found = decoded(host.received, tmp_path / "replies.pcap")
    assert_same(found, wanted)
    assert len(found) == 11
    assert found[3][1]["hot"] == pytest.approx(ground_at(X0 + 300, Y0 + 200), abs=1e-3)
