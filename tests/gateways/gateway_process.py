"""A gateway or a server as a child process, and waiting for what it does."""

import signal
import subprocess
import tempfile
import time
from pathlib import Path
from types import TracebackType
from typing import Callable, TypeVar

PATIENCE = 120
Result = TypeVar("Result")


def wait_for(condition: Callable[[], Result | None],
             describe: Callable[[], object] = lambda: "") -> Result:
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.005)
    return result


class Child:
    def __init__(self, *command: object) -> None:
        self._log = tempfile.NamedTemporaryFile("a")
        self.process = subprocess.Popen(list(map(str, command)), stdout=self._log, stderr=self._log)

    def __enter__(self) -> "Child":
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self.stop()

    def output(self) -> str:
        """Standard output and standard error so far."""
        return Path(self._log.name).read_text()

    def line_with(self, text: str, occurrence: int = 1) -> str:
        def found() -> str | None:
            has_ended = self.process.poll() is not None
            lines = [line for line in self.output().splitlines() if text in line]
            assert len(lines) >= occurrence or not has_ended, self.output()
            return lines[occurrence - 1] if len(lines) >= occurrence else None
        return wait_for(found, self.output)

    def pause(self) -> None:
        self.process.send_signal(signal.SIGSTOP)
        wait_for(lambda: ") T " in Path(f"/proc/{self.process.pid}/stat").read_text())

    def resume(self) -> None:
        self.process.send_signal(signal.SIGCONT)

    def stop(self, how: int = signal.SIGTERM) -> int:
        self.process.send_signal(how)
        self.resume()
        return self.process.wait(PATIENCE)
