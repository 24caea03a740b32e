"""An agent under a time limit, in a process of its own.

Only the end of its process stops every kind of hang. faulthandler's watchdog brings that about
without the GIL, and even if the tournament has been killed meanwhile.
"""

import faulthandler
import json
import os
import pickle
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import IO, Any

import cloudpickle

from warboard.agents.base import Agent
from warboard.agents.user_code import describe_error
from warboard.benchmarks.tournament.entrants import Entrant, answers_of, load_again
from warboard.configs.errors import InputError
from warboard.engine import View
from warboard.engine.compile.pauses import around_compiling
from warboard.engine.play import mirrors
from warboard.engine.ruleset import Ruleset

Answer = tuple[int | str, float]  # an action or else a fault, and the seconds that it took

_TIMED_OUT = "Timeout ("  # how the watchdog's report begins
_INNERMOST_FRAME = re.compile(r'\s*File "(.*)", line (\d+)')


class Confinement:
    """The process that holds all of one entrant's objects. After a hang it starts again."""

    def __init__(self, entrant: Entrant, ruleset: Ruleset, limit: float) -> None:
        self._name, self._limit = entrant.name, limit
        try:
            source = cloudpickle.dumps(entrant.spec or entrant.agent)
        except Exception as error:
            raise InputError(self._unsendable(describe_error(error))) from None
        self._recipe = ruleset, source, entrant.spec and entrant.fingerprint, limit
        self._process: subprocess.Popen[bytes] | None = None
        self._numbers = count()
        self.dropped: list[int] = []  # objects that the process may forget

    def new_object(self) -> "Confined":
        return Confined(self, next(self._numbers))

    def answers(self, number: int, view: View, size: int) -> Iterator[Answer]:
        """One of its objects' answer to each row of a view of a batch of `size` games."""
        row = 0
        while row < len(view):
            process = self._process or self._start(size, view.threads)
            dropped, self.dropped = self.dropped, []
            _send(process, (number, dropped, mirrors.pack(view.select(range(row, len(view))))))
            while row < len(view) and self._process is not None:
                yield self._receive(process)
                row += 1

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(OSError), process:
                process.kill()

    def _start(self, size: int, threads: int) -> "subprocess.Popen[bytes]":
        # Without -P, a file in the working folder could pass for a library.
        command = [sys.executable, "-P", "-m", __name__]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._process = process
        _send(process, (sys.path, size, threads, *self._recipe))
        assert process.stdout is not None
        while (line := process.stdout.readline()) and not line.startswith(b'{"ready"'):
            pass  # printed as Python started
        if fault := json.loads(line)["ready"] if line else "its process did not start":
            raise InputError(self._unsendable(fault))
        return process

    def _receive(self, process: "subprocess.Popen[bytes]") -> Answer:
        assert process.stdout is not None
        line = process.stdout.readline().decode(errors="replace")
        if line.startswith("["):
            answer, seconds = json.loads(line)
            return answer, seconds
        if line.startswith("{"):
            raise InputError(json.loads(line)["refused"])
        if not line.startswith(_TIMED_OUT):
            status = process.wait()
            self.close()
            return f"its process ended with status {status}", 0.0
        place = place_of_hang(process.stdout.read().decode(errors="replace"))
        self.close()
        return f"it took more than {self._limit:g} s for a decision{place}", self._limit

    def _unsendable(self, reason: str) -> str:
        return f"agent {self._name} cannot be given the process that a time limit needs: {reason}"


class Confined:
    """Stands for one object in a `Confinement`."""

    def __init__(self, confinement: Confinement, number: int) -> None:
        self._confinement, self._number = confinement, number

    def answers(self, view: View, size: int) -> list[Answer]:
        return list(self._confinement.answers(self._number, view, size))

    def __del__(self) -> None:
        self._confinement.dropped.append(self._number)


def place_of_hang(report: str) -> str:
    """The main thread is listed last. Its stack is read as it runs, and so may be missing."""
    frame = _INNERMOST_FRAME.match(report.rpartition("(most recent call first):")[2])
    return f" ({Path(frame[1]).name}, line {frame[2]})" if frame else ""


def _send(process: "subprocess.Popen[bytes]", message: Any) -> None:
    assert process.stdin is not None
    with suppress(OSError):  # its end is noticed when the answer is read
        pickle.dump(message, process.stdin)
        process.stdin.flush()


class _Watch:
    """Ends this process if a decision takes too long. It stands still while code is compiled."""

    def __init__(self, limit: float, report: IO[str]) -> None:
        self._limit, self._report = limit, report
        self._deciding = False
        self.seconds = self._since = 0.0
        around_compiling(self._pause, self._resume)

    def __enter__(self) -> None:
        self._deciding, self.seconds = True, 0.0
        self._resume()

    def __exit__(self, *_: object) -> None:
        self._pause()
        self._deciding = False

    def _pause(self) -> None:
        if self._deciding:
            self.seconds += time.perf_counter() - self._since
            faulthandler.cancel_dump_traceback_later()

    def _resume(self) -> None:
        if self._deciding:
            left = max(self._limit - self.seconds, 1e-6)
            faulthandler.dump_traceback_later(left, file=self._report, exit=True)
            self._since = time.perf_counter()


def _serve(requests: IO[bytes], replies: IO[str]) -> None:
    sys.path[:], size, threads, ruleset, source, fingerprint, limit = pickle.load(requests)

    def make() -> Agent:
        given = pickle.loads(source)
        return load_again(given, fingerprint, ruleset) if fingerprint else given

    def reply(message: Any) -> None:
        print(json.dumps(message), file=replies, flush=True)

    try:
        unused = [make()]
    except Exception as error:
        return reply({"ready": describe_error(error)})
    mirror, watch = mirrors.Mirror(ruleset, size, threads), _Watch(limit, replies)
    objects: dict[int, Agent] = {}
    reply({"ready": None})
    while True:
        number, dropped, packed = pickle.load(requests)
        for gone in dropped:
            objects.pop(gone, None)
        if number not in objects:
            try:
                objects[number] = unused.pop() if unused else make()
            except InputError as error:
                return reply({"refused": str(error)})
        view = mirror.view(packed)
        for row in range(len(view)):
            question = view.select([row])
            with watch:
                answer = answers_of(objects[number], question)
            sys.stdout.flush()
            reply([answer if isinstance(answer, str) else answer.item(), watch.seconds])


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the tournament
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w", encoding="utf-8")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)  # the agent may read and print
    os.dup2(2, 1)
    if sys.platform != "win32":  # or the agent's own workers would keep the pipe open
        os.register_at_fork(after_in_child=lambda: os.dup2(nothing, pipes[1].fileno()))
    with suppress(EOFError, BrokenPipeError):
        _serve(*pipes)
