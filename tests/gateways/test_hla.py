"""underfoot-hla between real servers. file_connector.cpp stands in for the RTI. To use a real one,
start it, and set UNDERFOOT_TEST_CONNECTOR and UNDERFOOT_TEST_RTI to --connector and --rti."""

import os
import signal
import struct
import subprocess
import uuid
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Iterator
from xml.etree import ElementTree

import numpy as np
import pytest
import underfoot
from gateway_process import Child, wait_for
from harness import BUILD, PROGRAM, ROOT, example, run

GATEWAY = BUILD / "bin" / "underfoot-hla"
REAL_RTI = os.environ.get("UNDERFOOT_TEST_RTI")
CONNECTOR = os.environ.get("UNDERFOOT_TEST_CONNECTOR", BUILD / "tests" / "file_connector.so")
reads_the_bus = pytest.mark.skipif(REAL_RTI is not None, reason="it needs the stand-in's file")

# Hills with rivers and forest.
TERRAIN = ROOT / "tests" / "released" / "linear.ufdb"
EVERY_KIND: list[tuple[str, dict[str, Any]]] = [
    ("fire", dict(at=(40, 200), min_density=0.01, radius=30, fraction=0.5)),
    ("flood", dict(stage=0.75, id="Flöde 🌊")),
    ("barrier", dict(line=[(10, 10), (60, 20), (90, 70)], crest=30)),
    ("patch", dict(bounds=(5, 6, 17, 18), material="ice", z_range=(-100, 100))),
    ("patch", dict(at=(30, 30), radius=4, friction=0)),
    ("weather", dict(wetness=1 / 3)),
    ("crater", dict(at=(100, 100), radius=6, depth=2)),
    ("berm", dict(line=[(120, 100), (140, 110)], height=1.5, width=4)),
    ("flood", dict(level=60, at=(50, 50))),
    ("retreat", dict(id="Flöde 🌊")),
    ("undo", {}),
    ("reset", {})]


class Host:
    def __init__(self, exercise: "Exercise", name: str, database: Path) -> None:
        self.exercise, self.name, self.database = exercise, name, database
        self.served_as = f"test-{uuid.uuid4().hex[:12]}"
        self.start_server()

    def start_server(self, *options: object) -> None:
        self.server = self.exercise.start(PROGRAM, "serve", self.database, "--name", self.served_as,
                                          "--memory", "32M", *options)
        self.server.line_with("ready")
        self.terrain = self.exercise.processes.enter_context(underfoot.attach(self.served_as))

    def start_gateway(self) -> Child:
        self.gateway = self.exercise.start(
            GATEWAY, "--attach", self.served_as, "--federation", self.exercise.bus.stem, "--rti",
            REAL_RTI or self.exercise.bus.parent, "--connector", CONNECTOR, "--federate",
            f"{self.name}-{uuid.uuid4().hex[:4]}")
        return self.gateway

    def join(self) -> "Host":
        self.start_gateway().line_with("ready")
        return self

    def dig(self, x: float) -> None:
        self.terrain.crater(at=(x, 100), radius=3, depth=1)

    def standing(self) -> list[tuple[str, dict[str, Any]]]:
        events: list[tuple[str, dict[str, Any]]] = []
        for generation in range(1, self.terrain.generation + 1):
            event = self.terrain.event(generation)
            pushed = [] if event.kind == "undo" else [(event.kind, event.options)]
            events = [] if event.kind == "reset" else events + pushed if pushed else events[:-1]
        return events

    def craters(self) -> list[float]:
        return [options["at"][0] for kind, options in self.standing() if kind == "crater"]


class Exercise:
    def __init__(self, folder: Path, processes: ExitStack) -> None:
        self.bus, self.processes = folder / f"{uuid.uuid4().hex}.bus", processes
        self.bus.touch()
        self.children: list[Child] = []

    def start(self, *command: object) -> Child:
        self.children.append(self.processes.enter_context(Child(*command)))
        return self.children[-1]

    def host(self, name: str, database: Path = TERRAIN) -> Host:
        return Host(self, name, database)

    def hosts(self, names: str) -> list[Host]:
        """The first leads."""
        return [self.host(name).join() for name in names]

    def await_craters(self, hosts: list[Host], wanted: list[float]) -> None:
        wait_for(lambda: all(host.craters() == wanted for host in hosts),
                 lambda: ([host.craters() for host in hosts], [c.output() for c in self.children]))
        assert len({host.terrain.hazards().state_hash for host in hosts}) == 1

    def send(self, interaction: str, **parameters: bytes) -> None:
        """As a federate that has no Underfoot."""
        words = [f"{name}={value.hex()}" for name, value in parameters.items()]
        with self.bus.open("a") as bus:
            bus.write(f"other HLAinteractionRoot.Underfoot.{interaction} {' '.join(words)}\n")

    def sent(self, ending: str = "") -> list[tuple[str, dict[str, bytes]]]:
        lines = [line.split() for line in self.bus.read_text().split("\n")[:-1]]
        return [(words[1], {name: bytes.fromhex(value)
                            for name, value in (word.split("=") for word in words[2:])})
                for words in lines if words[0] != "other" and words[1].endswith(ending)]


@pytest.fixture
def exercise(tmp_path: Path) -> Iterator[Exercise]:
    with ExitStack() as processes:
        yield Exercise(tmp_path, processes)


def text(value: str) -> bytes:
    units = value.encode("utf-16-be")
    return struct.pack(">i", len(units) // 2) + units


def play_every_kind(hosts: list[Host]) -> None:
    """Each event is raised on the next host, and compared with a terrain that has no federation."""
    with underfoot.open(TERRAIN) as alone:
        for number, (kind, options) in enumerate(EVERY_KIND, start=1):
            wanted = getattr(alone, kind)(**options)
            getattr(hosts[number % len(hosts)].terrain, kind)(**options)
            wait_for(lambda: all(host.terrain.generation >= number for host in hosts))
            for host in hosts:
                assert host.terrain.hazards() == wanted
                ours, theirs = host.terrain.event(number), alone.event(number)
                assert (ours.kind, ours.options) == (theirs.kind, theirs.options)


def test_every_kind_of_event_reaches_every_host_once(exercise: Exercise) -> None:
    hosts = exercise.hosts("abc")
    assert " leads, at event 0" in hosts[0].gateway.output()
    play_every_kind(hosts)
    for host in reversed(hosts):
        assert host.gateway.stop() == 0 and "warning" not in host.gateway.output()
    assert [host.terrain.generation for host in hosts] == [len(EVERY_KIND)] * 3


def test_hosts_that_act_at_once_get_the_leaders_order(exercise: Exercise) -> None:
    a, b, c = hosts = exercise.hosts("abc")
    b.gateway.pause()
    b.dig(20)
    b.dig(21)
    c.dig(22)
    exercise.await_craters([a, c], [22])
    b.gateway.resume()
    exercise.await_craters(hosts, [22, 20, 21])

    # An undo never takes back an event that its sender had not seen.
    b.gateway.pause()
    b.terrain.undo()
    a.dig(23)
    b.gateway.resume()
    b.gateway.line_with("the federation refused this host's undo")
    exercise.await_craters(hosts, [22, 20, 21, 23])

    # An event that has become impossible is taken back on its own host.
    a.terrain.flood(stage=1, id="rain")
    wait_for(lambda: len(b.standing()) == 5)
    b.gateway.pause()
    b.terrain.retreat(id="rain")
    b.dig(24)
    a.terrain.reset()
    b.gateway.resume()
    assert 'no flood has the id "rain"' in b.gateway.line_with("refused this host's retreat")
    exercise.await_craters(hosts, [24])

    random = np.random.default_rng(1)
    for x in range(30, 90):
        hosts[random.integers(3)].dig(x)
    wait_for(lambda: len(a.craters()) >= 61)
    assert sorted(a.craters()) == [24, *range(30, 90)]
    exercise.await_craters(hosts, a.craters())


def test_a_host_that_joins_late_or_restarts_catches_up(exercise: Exercise) -> None:
    a = exercise.host("a")
    for step in range(1100):  # More than one answer of the leader holds.
        a.terrain.weather(wetness=step / 2000)
    a.terrain.reset()
    a.dig(20)
    a.join()
    b = exercise.host("b").join()
    assert (b.craters(), b.terrain.generation) == ([20], 1)

    b.dig(21)
    b.dig(22)
    exercise.await_craters([a, b], [20, 21, 22])
    b.gateway.stop(signal.SIGKILL)
    b.terrain.undo()
    b.join()
    exercise.await_craters([a, b], [20, 21])

    b.gateway.stop(signal.SIGKILL)
    b.dig(22)
    a.dig(23)
    b.join()
    exercise.await_craters([a, b], [20, 21, 23, 22])
    b.gateway.stop(signal.SIGKILL)
    b.join()
    assert "sharing" not in b.gateway.output()

    b.server.stop(signal.SIGKILL)
    b.gateway.line_with("no events are shared")
    a.dig(24)
    b.start_server()
    b.gateway.line_with("ready", 2)
    assert a.craters() == b.craters() == [20, 21, 23, 22, 24]


def test_the_lead_passes_on_with_the_requests_that_were_open(exercise: Exercise) -> None:
    a, b, c = exercise.hosts("abc")
    a.dig(20)
    exercise.await_craters([b, c], [20])
    a.gateway.pause()
    b.dig(21)
    c.dig(22)
    a.gateway.stop(signal.SIGKILL)
    wait_for(lambda: len(b.craters()) == 3 and b.craters() == c.craters())
    order = b.craters()
    assert sorted(order) == [20, 21, 22]
    exercise.await_craters([a.join(), b, c], order)

    # The leader's server now loses its events, and gets them back from the others.
    leader = b if "leads" in b.gateway.output() else c
    leader.server.stop(signal.SIGKILL)
    leader.start_server()
    a.dig(23)
    exercise.await_craters([a, b, c], order + [23])


def test_a_new_federation_takes_the_hosts_common_past_once(exercise: Exercise) -> None:
    b, c = exercise.host("b"), exercise.host("c")
    for host in b, c:
        for x in 20, 20, 21:
            host.dig(x)
    a = exercise.host("a").join()
    a.gateway.pause()
    b.start_gateway()
    c.start_gateway()
    a.gateway.resume()
    for host in b, c:
        host.gateway.line_with("ready")
    b.dig(22)
    c.dig(22)
    wait_for(lambda: a.craters().count(22) == 2)
    exercise.await_craters([a, b, c], [20, 20, 21, 22, 22])

    stranger = exercise.host("d", TERRAIN.with_name("smooth.ufdb"))
    stranger.dig(99)
    assert "error: the federation has another terrain" in stranger.start_gateway().line_with("err")
    assert stranger.gateway.process.wait() == 2
    a.gateway.line_with("is OUT OF STEP")
    assert (a.craters(), stranger.craters()) == ([20, 20, 21, 22, 22], [99])


@reads_the_bus
def test_any_federate_can_raise_an_event_as_the_fom_module_describes(exercise: Exercise) -> None:
    a, b = hosts = exercise.hosts("ab")
    play_every_kind(hosts)
    berm = dict(Kind=struct.pack(">i", 10), Height=struct.pack(">d", 2), Width=struct.pack(">d", 5),
                Line=struct.pack(">i4x4d", 2, 50, 60, 70, 80))
    exercise.send("Event.Request", **berm | dict(Line=berm["Line"][:-1]))
    exercise.send("Event.Request", **berm | dict(Id=text("wall"), RequestId=struct.pack(">q", 7)))
    exercise.send("Event.Request", **berm)
    assert wait_for(b.standing) == [("berm", dict(line=[(50, 60), (70, 80)], height=2, width=5))]
    a.gateway.line_with("dropped a malformed")
    ((_, refusal),) = exercise.sent("Refusal")
    assert refusal["RequestId"] == struct.pack(">q", 7)
    assert "id does not belong" in refusal["Reason"][4:].decode("utf-16-be")
    ordered = [parameters for _, parameters in exercise.sent("Ordered")]
    assert ordered[-1].items() >= berm.items() and ordered[1]["Id"] == text("Flöde 🌊")

    # Between them, the gateways have sent all that the module has, and in its types.
    b.gateway.stop()
    exercise.host("d", TERRAIN.with_name("smooth.ufdb")).start_gateway().process.wait()
    declared = parameters_in_module()
    sent = {(name, parameter): value
            for name, parameters in exercise.sent() for parameter, value in parameters.items()}
    assert {name for name, _ in sent} == {name for name, _ in declared}
    assert {parameter for _, parameter in sent} == {parameter for _, parameter in declared}
    for key, value in sent.items():
        count = int.from_bytes(value[:4], "big")
        sizes = dict(UnderfootEventKind=4, UnderfootPoint=16, UnderfootHeights=16,
                     UnderfootBounds=32, UnderfootLine=8 + 16 * count,
                     HLAunicodeString=4 + 2 * count)
        assert len(value) == sizes.get(declared[key], 8), key

    exercise.bus.unlink()
    a.gateway.line_with("the RTI has gone")
    a.dig(20)
    exercise.bus.touch()
    b.start_gateway()
    exercise.await_craters(hosts, [20])


def parameters_in_module() -> dict[tuple[str, str], str]:
    """The type of each parameter, inherited or not, of each class that is published."""
    def below(node: Any, path: str, inherited: dict[str, str]) -> dict[tuple[str, str], str]:
        path += node.findtext("{*}name")
        types = inherited | {parameter.findtext("{*}name"): parameter.findtext("{*}dataType")
                             for parameter in node.findall("{*}parameter")}
        is_sent = node.findtext("{*}sharing") == "PublishSubscribe"
        found = {(path, name): type for name, type in types.items() if is_sent}
        for child in node.findall("{*}interactionClass"):
            found |= below(child, path + ".", types)
        return found
    module = ElementTree.parse(ROOT / "adapters" / "hla" / "Underfoot.xml")
    return below(module.find("{*}interactions/{*}interactionClass"), "", {})


@reads_the_bus
def test_a_follower_awaits_its_answer_and_reports_another_hash(exercise: Exercise) -> None:
    a, b = exercise.hosts("ab")
    a.gateway.pause()
    _, status = exercise.sent("Status")[-1]
    one, two = struct.pack(">q", 1), struct.pack(">q", 2)

    # This test now answers in the leader's place. The crater must stand until it has done so.
    b.dig(21)
    ((_, request),) = wait_for(lambda: exercise.sent("Event.Request"))
    exercise.send("Event.Ordered", Term=status["Term"], Sequence=one, Kind=struct.pack(">i", 4),
                  Wetness=struct.pack(">d", 1))
    wait_for(lambda: exercise.sent("HistoryRequest")[-1][1]["From"] == two)
    assert b.terrain.generation == 1
    exercise.send("Event.Ordered", **request | dict(Sequence=two))
    wait_for(lambda: [kind for kind, _ in b.standing()] == ["weather", "crater"])

    exercise.send("Status", **status | dict(Sequence=two, StateHash=text("f" * 32)))
    error = b.gateway.line_with("error: this host is OUT OF STEP")
    assert b.terrain.hazards().state_hash in error and "f" * 32 in error
    assert b.gateway.process.wait() == 1
    a.gateway.resume()
    assert "f" * 32 in a.gateway.line_with("is OUT OF STEP")


@reads_the_bus
def test_the_example_in_the_docs_runs_where_it_is_installed(exercise: Exercise,
                                                            tmp_path: Path) -> None:
    for component in "runtime", "gateways":
        run("cmake", "--install", BUILD, "--prefix", tmp_path / "first", "--component", component)
    home = (tmp_path / "first").rename(tmp_path / "moved")
    serve, gateway, event = (line.split("&")[0].split() for line
                             in example("guides/hla.md", "An example", tmp_path).splitlines()
                             if not line.startswith("#"))
    names = [f"test-{uuid.uuid4().hex[:12]}" for _ in "ab"]
    for name in names:
        values = {"site": name, "site.ufdb": TERRAIN, "run.ufj": tmp_path / name,
                  "drill": exercise.bus.stem, "rti://127.0.0.1:14321": tmp_path,
                  "connector/rti1516e.so": CONNECTOR, "$HOSTNAME": name, "underfoot": PROGRAM,
                  "underfoot-hla": home / "bin" / "underfoot-hla"}
        for command in serve, gateway:
            exercise.start(*(values.get(word, word) for word in command)).line_with("ready")
    run(*(values.get(word, word) for word in event))
    with underfoot.attach(names[0]) as other:
        wait_for(lambda: bool(other.hazards().craters == 1))

    done = subprocess.run([home / "bin" / "underfoot-hla", "--attach=a", "--federation=b",
                           "--rti=c", "--connector=none.so"], capture_output=True, text=True)
    sources = Path(done.stderr.split("cmake -S ")[1].split(" -B")[0])
    assert done.returncode == 2 and sources.is_relative_to(home)
    assert (sources / "rti1516e.cpp").exists() and (sources / "CMakeLists.txt").exists()
