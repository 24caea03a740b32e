"""The Java process that runs Bridge.java, headless and offline."""

import os
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from warboard.benchmarks.triplea.installation import Installation
from warboard.benchmarks.triplea.protocol import Line, Position, Turn, read_turn, request
from warboard.configs.errors import InputError

_SOURCE = Path(__file__).with_name("Bridge.java")
_JAVA_OPTIONS = (
    *("-Xmx2g", "-XX:+UseSerialGC", "-XX:ActiveProcessorCount=1"),
    *("-XX:-UsePerfData", "-XX:+DisplayVMOutputToStderr"),
    *("-Djava.awt.headless=true", "-Djdk.net.hosts.file=hosts"),
)


@dataclass(frozen=True)
class Bridge:
    process: subprocess.Popen[str]
    executor: Executor  # reads in a thread, as a pipe has no timeout
    log: Path
    timeout: float

    def play(self, position: Position, ai: str, seed: int) -> Turn:
        """Have `ai` play the turn with which `position` begins."""
        answer = self.executor.submit(self._exchange, request(position, ai, seed))
        try:
            return read_turn(answer.result(self.timeout), position)
        except TimeoutError:
            raise InputError(
                f"TripleA did not finish a turn in {self.timeout:g} seconds; --timeout allows more"
            ) from None

    def _exchange(self, lines: Sequence[Line]) -> list[Line]:
        assert self.process.stdin
        assert self.process.stdout
        with suppress(OSError):  # it has died, which reading finds too
            self.process.stdin.write("".join("\t".join(line) + "\n" for line in lines))
            self.process.stdin.flush()
        answer: list[Line] = []
        for text in self.process.stdout:
            answer.append(text.rstrip("\n").split("\t"))
            if answer[-1][0] == "END" and text.endswith("\n"):
                return answer
        raise InputError(f"Java stopped with status {self.process.wait()}: {self._cause()}")

    def _cause(self) -> str:
        lines = self.log.read_text("utf-8", "replace").strip().splitlines()
        if any(f"{_SOURCE.name}:" in line and ": error:" in line for line in lines):
            return "the bridge does not compile; it needs TripleA 1.9 and a JDK, 17 or later"
        errors = [line for line in lines if line.lower().startswith(("error", "exception"))]
        return (errors or lines or ["it gave no reason"])[-1]


@contextmanager
def open_bridge(installation: Installation, timeout: float) -> Iterator[Bridge]:
    """Java ends with the block. If this process is killed, it ends as its input does."""
    with tempfile.TemporaryDirectory(prefix="warboard-") as name, ThreadPoolExecutor(1) as executor:
        log = Path(name) / "log"
        process = _start(installation, Path(name), log)
        try:
            yield Bridge(process, executor, log, timeout)
        finally:
            assert process.stdin
            assert process.stdout
            process.kill()
            with suppress(OSError):
                process.stdin.close()
            process.wait()
            executor.shutdown()
            process.stdout.close()


def _start(installation: Installation, home: Path, log: Path) -> subprocess.Popen[str]:
    files = {
        "map.xml": installation.map,
        "hosts": f"127.0.0.1 localhost {socket.gethostname()}\n",  # no other name resolves
        "game_engine.properties": "engine_version = 1.9.0.0.7062\n",  # TripleA's own names servers
    }
    for name, text in files.items():
        (home / name).write_text(text, "utf-8")
    command = [
        installation.java,
        *_JAVA_OPTIONS,
        *(f"-Duser.home={home}", f"-Djava.util.prefs.userRoot={home}"),
        *("-cp", os.pathsep.join(map(str, installation.jars))),
        *(str(_SOURCE), "map.xml"),
    ]
    try:
        with log.open("wb") as errors:
            return subprocess.Popen(
                command,
                cwd=home,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                encoding="utf-8",
                errors="replace",
            )
    except OSError as error:
        raise InputError(f"cannot run {installation.java}: {error.strerror}") from None
