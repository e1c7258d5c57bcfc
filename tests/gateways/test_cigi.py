"""underfoot-cigi, asked over UDP as a host would, against the site's formulas."""

import signal
import struct
import subprocess
import uuid
from pathlib import Path
from typing import Any, Iterator

import numpy as np
import pytest
from cigi_host import (GATEWAY, HAT, HOT, Host, Packet, Response, Three, conformal, earth_model,
                       entity, height, hosting, ig_control, open_socket, rate, responses_in,
                       segment, trajectory, vector)
from earth import TransverseMercator, attitude, geocentric, geodetic, north_east_down
from gateway_process import Child
from harness import (BUILD, DECK_Z, PROGRAM, X0, Y0, bash, example, ground_at, run, served,
                     write_raster)

UTM = TransverseMercator(-117)
# This puts the site 400 km from the meridian, where its y is 3 degrees from true north.
SKEWED = TransverseMercator(15, 100_000, 0.99)
SKEWED_CRS = "+proj=tmerc +lon_0=15 +x_0=100000 +k=0.99 +ellps=WGS84"
CONCRETE, FOREST = 2, 7


def at(x: float, y: float, z: float, on: TransverseMercator = SKEWED) -> Three:
    return on.place(X0 + x, Y0 + y, z)


def ground(x: float, y: float) -> float:
    return float(ground_at(X0 + x, Y0 + y))


def near(value: Any, tolerance: float = 1e-3) -> Any:
    return pytest.approx(value, abs=tolerance, rel=0)


def first_hit(origin: Any, direction: Any, length: float, on: TransverseMercator = SKEWED) -> Any:
    """The range of the first ground along a geocentric line, by marching; None if it is clear."""
    low, high = 0.0, length
    for _ in range(2):
        ranges = np.linspace(low, high, 20001)
        latitude, longitude, z = geodetic(origin[:, None] + direction[:, None] * ranges)
        under = np.flatnonzero(z < ground_at(*on.mapped(latitude, longitude)))
        if not under.size:
            return None
        low, high = ranges[under[0] - 1], ranges[under[0]]
    return high


def unit(direction: Any) -> Any:
    return direction / np.linalg.norm(direction)


def outcome(sight: Response) -> str:
    assert sight["count"] == 1 and not sight["on_entity"]
    return {(1, 0): "hit", (0, 1): "clear", (0, 0): "unknown"}[sight["valid"], sight["visible"]]


def check_segments(host: Host, on: TransverseMercator, count: int) -> None:
    random, outcomes = np.random.default_rng(2), set()
    for id in range(count):
        a, b = (at(x, y, ground(x, y) + z, on)
                for x, y, z in random.uniform([200, 5, 0.05], [1020, 1020, 1], (2, 3)))
        source, destination = geocentric(a), geocentric(b)
        length = float(np.linalg.norm(destination - source))
        wanted = first_hit(source, unit(destination - source), length, on)
        full, plain = host.ask(segment(id, a, b), segment(id, a, b, extended=False))
        outcomes.add(outcome(full))
        assert outcome(full) == outcome(plain) == ("clear" if wanted is None else "hit")
        assert full["range"] == plain["range"] == near(wanted or length, 0.005)
        point = geocentric([full["latitude"], full["longitude"], full["altitude"]])
        assert point == near(source + unit(destination - source) * full["range"])
    assert outcomes == {"hit", "clear"}


@pytest.fixture(scope="module")
def gateway(site: Path) -> Iterator[Child]:
    with hosting(site, "--crs", SKEWED_CRS) as host:
        yield host.gateway


@pytest.fixture(params=[">", "<"], ids=["big-endian", "little-endian"])
def host(gateway: Child, request: Any) -> Host:
    return Host(gateway, request.param)


def test_heights_and_normals_are_the_sites(host: Host) -> None:
    place, z = at(300.25, 200.5, 500), ground(300.25, 200.5)
    hat, hot, full = host.ask(height(1, place, HAT), height(2, place, HOT), height(65535, place))
    assert (hat["id"], hat["valid"], hat["type"], hat["height"]) == (1, 1, HAT, near(500 - z))
    assert (hot["id"], hot["valid"], hot["type"], hot["height"]) == (2, 1, HOT, near(z))
    assert (full["id"], full["valid"], full["hat"], full["hot"]) == (
        65535, 1, near(500 - z), near(z))
    assert (full["material"], full["frame"]) == (FOREST, host.frame % 16)
    a, b, c = (geocentric(at(x, y, ground(x, y))) for x, y in [(300, 200), (301, 200), (300, 201)])
    north, east, down = unit(np.cross(b - a, c - a)) @ north_east_down(place)
    assert full["azimuth"] == near(np.degrees(np.arctan2(east, north)))
    assert full["elevation"] == near(np.degrees(np.arcsin(-down)))


def test_the_altitude_chooses_between_a_deck_and_the_ground(host: Host) -> None:
    z = ground(110, 110)
    over, under, buried, hot = host.ask(
        *(height(1, at(110, 110, altitude)) for altitude in (DECK_Z + 1, z + 1, z - 3)),
        height(2, at(110, 110, np.nan), HOT))
    assert (over["hot"], over["material"], over["elevation"]) == (near(DECK_Z), CONCRETE, 90)
    assert (under["hot"], under["hat"], buried["hat"]) == (near(z), near(1), near(-3))
    assert (buried["valid"], hot["valid"], hot["height"]) == (1, 1, near(DECK_Z))


def test_segments_are_straight_over_the_curved_earth(gateway: Child) -> None:
    host = Host(gateway)
    check_segments(host, SKEWED, 12)
    # These ends are 1 cm over a plane of the map, which bulges by 2 cm between them.
    ends = [[at(x, 300, ground(x, 300) + lift) for x in (10, 1010)] for lift in (0.01, 0.03)]
    assert [outcome(host.one(segment(1, a, b))) for a, b in ends] == ["hit", "clear"]


def test_a_target_on_the_ground_is_visible(host: Host) -> None:
    ends = at(200, 300, 200), at(500, 300, ground(500, 300))
    assert outcome(host.one(segment(1, *ends))) == "clear"
    assert outcome(host.one(segment(1, ends[1], ends[0]))) == "clear"


def test_vectors_point_from_true_north_and_keep_to_their_ranges(host: Host) -> None:
    source = at(200, 200, 180)
    direction = north_east_down(source) @ attitude(60, -3, 0)[:, 0]
    wanted = first_hit(geocentric(source), direction, 500)
    full, plain, short, late, sky = host.ask(
        vector(1, source, 60, -3), vector(2, source, 60, -3, 50, np.inf, extended=False),
        vector(3, source, 60, -3, far=wanted - 1), vector(4, source, 60, -3, wanted + 1),
        vector(5, source, 0, 45, far=1e30))
    assert (full["range"], plain["range"]) == (near(wanted, 0.002), near(wanted, 0.002))
    assert (full["valid"], full["range_valid"], full["material"]) == (1, 1, FOREST)
    below = host.one(height(1, [full["latitude"], full["longitude"], full["altitude"]]))
    assert [below[name] for name in ("hat", "azimuth", "elevation")] == near(
        [0, full["azimuth"], full["elevation"]])
    assert [short["valid"], late["valid"], sky["valid"]] == [0, 0, 0]


def test_a_line_from_far_outside_finds_the_terrain(host: Host) -> None:
    target = geocentric(at(500, 300, ground(500, 300)))
    for source in at(-90_000, 300, 9000), at(-20_000, 300, 300), at(500, 300, 500_000):
        length = np.linalg.norm(target - geocentric(source))
        beyond = geodetic(target + unit(target - geocentric(source)) * 10)
        assert host.one(segment(1, source, beyond))["range"] == near(length, 0.01)


def test_a_mask_looks_through_other_materials(host: Host) -> None:
    source = at(110, 110, 200)
    masks = [0, 0xFFFFFFFF, 1 << CONCRETE, 1 << FOREST, 1 << 31]
    *hits, none = host.ask(*(vector(1, source, 0, -90, mask=mask) for mask in masks))
    assert [hit["range"] for hit in hits] == near([200 - DECK_Z] * 3 + [200 - ground(110, 110)])
    assert not none["valid"]


def test_what_has_no_true_answer_is_invalid(host: Host) -> None:
    inside, outside = at(300, 300, 500), at(-5, 300, 150)
    requests = [height(1, outside), height(2, [91, 0, 0]), height(3, [np.nan, 0, 0], HOT),
                height(4, at(300, 300, np.inf), HAT), height(5, inside, type=3),
                height(6, [0, 0, 0], of=77), height(7, [-inside[0], inside[1] - 180, 0]),
                segment(8, at(50, 300, 150), outside), segment(9, inside, [0, 0, 0], to=77),
                segment(10, at(300, 300, 50), at(400, 300, 50)),
                segment(11, at(-900, 0, 0), at(-800, 0, 0)),
                vector(12, inside, np.nan, -90), vector(13, inside, 0, -90, -1),
                vector(14, inside, 0, -90, far=np.nan)]
    responses = host.ask(*requests)
    assert [response["id"] for response in responses] == list(range(1, 15))
    for response in responses:
        assert not any(response[name] for name in response.keys() - {
            "id", "kind", "flags", "frame", "count", "type"}), response
    assert not host.one(earth_model(6371e3, 0), height(1, inside))["valid"]
    assert host.one(earth_model(6378137, 1 / 298.257223563), height(1, inside))["valid"]


def test_requests_follow_an_entity_and_its_child(host: Host) -> None:
    place = at(300, 300, 200)
    body = north_east_down(place) @ attitude(130, 10, -25)
    turret = body @ attitude(-40, -50, 5)
    mount = geocentric(place) + body @ [3, -1, -2]
    wheel, ray, line, other = host.ask(
        height(1, [2, 1, 0.5], of=2), vector(2, [0, 0, 0], 15, -10, of=2),
        segment(3, [0, 0, 0], [3, 4, 0], of=1, to=1), segment(4, [0, 0, 0], [0, 0, 0], of=1, to=2),
        entity(1, place, 130, 10, -25), entity(2, [3, -1, -2], -40, -50, 5, parent=1))
    latitude, longitude, z = geodetic(mount + turret @ [2, 1, 0.5])
    assert wheel["hat"] == near(z - ground_at(*SKEWED.mapped(latitude, longitude)))
    assert ray["range"] == near(first_hit(mount, turret @ attitude(15, -10, 0)[:, 0], 120), 0.002)
    assert (line["range"], other["range"]) == (near(5), near(14 ** 0.5))
    assert not host.one(entity(1, place, state=2), entity(1, place),
                        height(1, [0, 0, 0], of=2))["valid"]
    assert not host.one(entity(1, [0, 0, 0], parent=1), height(1, [0, 0, 0], of=1))["valid"]


def test_an_entity_that_the_image_generator_would_move_has_no_place(host: Host) -> None:
    def is_placed(*packets: Packet) -> bool:
        return bool(host.one(*packets, height(1, [0, 0, 0], of=1))["valid"])
    place = at(300, 300, 200)
    assert not is_placed(entity(1, place, clamp=1))
    assert is_placed(entity(1, place), rate(1, 5, of_part=True)) and is_placed()
    assert not is_placed(conformal(1, place))
    for start, stop in (rate(1, 5), rate(1, 0)), (trajectory(1, 5), trajectory(1, 0)):
        assert is_placed(entity(1, place), start)
        assert not is_placed() and not is_placed(stop)
        assert is_placed(entity(1, place)) and is_placed()


def test_periodic_requests_repeat_until_they_are_ended(host: Host) -> None:
    def ids(*packets: Packet, mode: int = 1) -> list[int]:
        return sorted(response["id"] for response in host.ask(*packets, mode=mode))
    place = at(300, 300, 200)
    assert ids(entity(9, place), height(1, [0, 0, 0], of=9, period=1), height(2, place, period=2),
               vector(3, place, 0, -90, period=3)) == [1, 2, 3]
    assert host.one(entity(9, at(400, 300, 200)))["hot"] == near(ground(400, 300))
    assert Host(host.gateway).ask() == []
    assert [ids(), ids(), ids()] == [[1, 2], [1, 3], [1, 2]]
    assert ids(entity(9, place, state=2), height(2, place)) == [2]
    assert [ids(), ids(), ids(mode=0), ids(), ids(), ids()] == [[3], [], [], [], [], []]


def test_many_responses_are_split_and_unknown_packets_are_skipped(host: Host) -> None:
    unknown = Packet(207, "6x", ()), Packet(4, "30x", ())
    requests = [height(id, at(200 + id, 300, 900)) for id in range(200)]
    responses = host.ask(unknown[0], *requests[:9], unknown[1], *requests[9:], at_least=200)
    assert [(response["id"], response["hot"]) for response in responses] == [
        (id, near(ground(200 + id, 300))) for id in range(200)]
    assert [len(datagram) for datagram in host.received] == [1464] * 5 + [824]


def test_malformed_datagrams_are_counted_and_change_nothing(site: Path) -> None:
    start, request = ig_control(1).packed(">"), height(1, at(9, 9, 0, UTM), period=1).packed(">")
    whole = start + request
    malformed = [whole[:size] for size in range(len(whole)) if size != len(start)] + [
        request, whole + b"\xcf\x00", whole + b"\xcf\x01", whole + start,
        whole + b"\x18\x08" + bytes(6), b"\x01\x18\x04" + whole[3:],
        whole[:6] + b"\x80\x80" + whole[8:]]
    with hosting(site) as host:
        for datagram in malformed:
            host.socket.sendto(datagram, host.address)
        assert host.ask() == []
        assert host.gateway.line_with("ready").startswith("ready: CIGI 3.3 on 127.0.0.1:")
        assert host.gateway.stop() == 0
        assert f"malformed {len(malformed)}, responses 0" in host.gateway.output()
        assert host.gateway.output().count("warning: dropped a malformed datagram") == 2


def test_it_waits_for_a_servers_pages(site: Path, small: str) -> None:
    name = f"test-{uuid.uuid4().hex[:12]}"
    with Child(PROGRAM, "serve", site, "--name", name, "--memory", small) as server:
        server.line_with("ready")
        with hosting("--attach", name) as host:
            points = np.random.default_rng(3).uniform([5, 520], [1020, 1020], (30, 2))
            requests = [height(1, at(x, y, 0, UTM), HOT) for x, y in points]
            wanted = [near(ground(x, y)) for x, y in points]
            assert [host.one(request)["height"] for request in requests] == wanted
            check_segments(host, UTM, 8)

            server.stop(signal.SIGKILL)
            after = host.ask(*requests)
            assert {response["valid"] for response in after} == {0, 1}
            assert all(r["height"] == (z if r["valid"] else 0) for r, z in zip(after, wanted))


def test_a_synchronous_host_gets_frames_at_its_own_port(site: Path) -> None:
    with open_socket() as ear, hosting(site, "--reply-to", f"127.0.0.1:{ear.getsockname()[1]}",
                                       "--rate", 200) as host:
        assert [struct.unpack(">8xI12x", ear.recv(99))[0] for _ in range(3)] == [0, 1, 2]
        host.send(height(1, at(50, 50, 0, UTM), period=1))
        while len(datagram := ear.recv(99)) == 24:
            pass
        for again in datagram, ear.recv(99):
            assert responses_in(again, ">")[0]["hot"] == near(ground(50, 50))


def refusal(*arguments: object) -> str:
    done = subprocess.run([GATEWAY, *map(str, arguments), "--port=0"], capture_output=True,
                          text=True, timeout=120)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    return done.stderr


def test_a_terrain_with_no_crs_must_be_placed(tmp_path: Path) -> None:
    heights = np.arange(65) / 4 + np.zeros((65, 1))
    heights[40:43, 40:43] = np.nan
    write_raster(tmp_path / "local.bil", heights, 1000, 2000)
    (tmp_path / "local.toml").write_text('origin = [1000, 2000, 0]\n[[source]]\npath = "local.bil"')
    local = tmp_path / "local.ufdb"
    run(PROGRAM, "compile", tmp_path / "local.toml", "-o", local)
    assert "has no CRS" in refusal(local)
    assert "latitude and longitude" in refusal(local, "--origin", "48")
    assert "not projected in metres" in refusal(local, "--crs", "EPSG:4326")
    assert "does not know" in refusal(local, "--crs", "EPSG:1")
    assert "no shift" in refusal(local, "--crs", "+proj=tmerc +ellps=bessel")
    assert 'did you mean "--origin"' in refusal(local, "--orign", "1,2")
    assert "needs --reply-to" in refusal(local, "--rate", 60)
    # The terrain then lies across the antimeridian.
    origin = [-33.5, 179.9999, 0]
    with hosting(local, "--origin", "-33.5,179.9999", "--z-offset", 7) as host:
        clean, filled = host.ask(*(
            height(1, geodetic(geocentric(origin) + north_east_down(origin) @ [north, east, 0]))
            for north, east in [(10, 20), (41, 41)]))
        assert (clean["hot"], clean["azimuth"], filled["valid"]) == (near(12), near(-90), 0)


def test_the_example_in_the_docs_finds_a_crater(site: Path, tmp_path: Path) -> None:
    start, ask = example("guides/cigi.md", "An example", tmp_path).splitlines()
    latitude, longitude, _ = at(300, 200, 0, UTM)
    with served(site) as name:
        words = start.replace("site", name).replace("8004", "0").split("&")[0].split()
        with Child(BUILD / "bin" / words[0], *words[1:]) as gateway:
            port = gateway.line_with("ready").split(":")[-1]
            ask = ask.replace("8004", port).replace("39.75 -116.99", f"{latitude} {longitude}")
            run(PROGRAM, "event", name, "crater", "--at", f"{X0 + 300},{Y0 + 200}", "--radius", 5,
                "--depth", 2)
            assert float(bash(ask, tmp_path)) == near(ground(300, 200) - 2)
