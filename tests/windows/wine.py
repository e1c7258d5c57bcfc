"""Running the programs of the zip for Windows under Wine."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterator

from harness import BUILD, ROOT

PREFIX = ROOT / "build-windows/wine"
WINE_DLLS = Path("/usr/lib/x86_64-linux-gnu/wine/x86_64-windows")
# Wine takes this share of a file server for the root folder, so no network is used.
SHARE = "fileserver/share"
NATIVE_ASK = BUILD / "tests/ask"
# Wine would offer to fetch .NET and a browser, write menu entries, and open a debugger on a crash.
# NumPy needs Microsoft's own C library, which comes with conda-forge's Python.
ENVIRONMENT = os.environ | {
    "WINEPREFIX": str(PREFIX), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8", "DISPLAY": "",
    "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe,winedbg.exe=d;ucrtbase=n,b"}
PATIENCE_SECONDS = 300


def on_windows(word: object) -> str:
    return "Z:" + str(word).replace("/", "\\") if isinstance(word, Path) else str(word)


def on_the_share(path: Path) -> str:
    return f"//{SHARE}{path}".replace("/", "\\")


@contextmanager
def wine_running() -> Iterator[None]:
    """Wine gets a new prefix, of links to its DLLs. Left to itself it would take 20 s to copy and
    register them."""
    # Wine's own services start with the first program, and would keep its output open.
    def quietly(*command: str) -> int:
        return subprocess.call(command, env=ENVIRONMENT, stdin=subprocess.DEVNULL,
                               stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    shutil.rmtree(PREFIX, ignore_errors=True)
    links = {f"drive_c/windows/system32/{dll.name}": dll for dll in WINE_DLLS.iterdir()}
    links |= {"dosdevices/c:": PREFIX / "drive_c", "dosdevices/z:": Path("/"),
              f"dosdevices/unc/{SHARE}": Path("/")}
    for link, target in links.items():
        (PREFIX / link).parent.mkdir(parents=True, exist_ok=True)
        (PREFIX / link).symlink_to(target)
    (PREFIX / ".update-timestamp").write_text("disable\n")
    try:
        quietly("wineserver", "--persistent=60")
        assert quietly("wine", "cmd", "/c", "exit") == 0
        yield
    finally:
        quietly("wineserver", "--kill")
        quietly("wineserver", "--wait")
        shutil.rmtree(PREFIX)  # A tool that follows links would walk the whole disk.


def until(holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def started(*command: object, cwd: Path | None = None,
            env: dict[str, str] = {}) -> Iterator["subprocess.Popen[str]"]:
    """Standard error joins the output. The process is killed if it outlasts the block."""
    with subprocess.Popen(["wine", *map(on_windows, command)], env=ENVIRONMENT | env, cwd=cwd,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          encoding="utf-8") as process:
        try:
            yield process
        finally:
            process.kill()


def output_of(*command: object, status: int = 0, given: str = "", cwd: Path | None = None,
              env: dict[str, str] = {}) -> str:
    with started(*command, cwd=cwd, env=env) as process:
        output = process.communicate(given, timeout=PATIENCE_SECONDS)[0]
        assert process.returncode == status, f"{command}: {process.returncode}\n{output[-2000:]}"
        return output


class Client:
    """A running tests/ask, which answers one question at a time."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process

    def ask(self, *words: object) -> list[str]:
        assert self.process.stdin and self.process.stdout
        print(*words, file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        assert " =>" in line, line
        return line.partition(" =>")[2].split()

    def ground(self, x: float, y: float, verb: str = "await") -> tuple[float, int]:
        """The lowest surface's height and status."""
        numbers = self.ask(verb, x, y)
        return float(numbers[0]), int(numbers[10])

    def leave(self) -> None:
        assert self.process.communicate(timeout=PATIENCE_SECONDS)[0] == ""
        assert self.process.returncode == 0


class Windows:
    """The unpacked zip."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.serve, self.ask = folder / "bin/underfoot-serve.exe", folder / "bin/ask.exe"

    @contextmanager
    def server(self, *arguments: object,
               cwd: Path | None = None) -> Iterator[tuple["subprocess.Popen[str]", str]]:
        """Yields it, and all that it printed until it was ready."""
        with started(self.serve, *arguments, cwd=cwd) as process:
            assert process.stdout
            printed = ""
            for line in process.stdout:
                printed += line
                if line.startswith("ready"):
                    break
            assert "ready: " in printed, printed
            yield process, printed

    @contextmanager
    def client(self, name: str) -> Iterator[Client]:
        with started(self.ask) as process:
            client = Client(process)
            client.ask("attach", f'"{name}"')
            yield client

    @staticmethod
    def name_files() -> list[Path]:
        """What servers and clients have left behind."""
        return list((PREFIX / "drive_c/users").glob("*/AppData/Local/Underfoot/*"))
