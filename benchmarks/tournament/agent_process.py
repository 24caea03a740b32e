"""An agent under a time limit, in a process of its own.

Only ending a process stops every kind of hang. faulthandler's watchdog does that without the GIL,
and even if the tournament has been killed. It is not a `multiprocessing.Process`, which would run
the user's script again, and cannot be started by a pool's worker.
"""

import faulthandler
import json
import math
import os
import pickle
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import cloudpickle

from warboard.agents.identity.fingerprint import load_again
from warboard.agents.user_code import describe_error
from warboard.benchmarks.tournament.entrants import Entrant, answers_of, counts_of
from warboard.configs.errors import InputError
from warboard.engine import View
from warboard.engine.compile.pauses import around_compiling
from warboard.engine.play import mirrors
from warboard.engine.ruleset import Ruleset

# An action or else a fault, the seconds that it took, and what the agent counted meanwhile.
Answer = tuple[int | str, float, dict[str, int]]

_TIMED_OUT = "Timeout ("  # how the watchdog's report begins
_INNERMOST_FRAME = re.compile(r'\s*File "(.*)", line (\d+)')


def packed_agent(entrant: Entrant) -> bytes:
    try:
        return cloudpickle.dumps(entrant.spec or entrant.agent)
    except Exception as error:
        raise _unsendable(entrant.name, describe_error(error)) from None


def _unsendable(name: str, reason: str) -> InputError:
    return InputError(f"agent {name} cannot be given the process that a time limit needs: {reason}")


class AgentProcess:
    """An entrant's process, for a batch of `size` games. After a hang it starts again."""

    def __init__(self, entrant: Entrant, ruleset: Ruleset, limit: float, size: int) -> None:
        self._name, self._limit = entrant.name, limit
        self._setup = (
            size,
            ruleset,
            packed_agent(entrant),
            entrant.spec and entrant.identity,
            limit,
        )
        self._process: subprocess.Popen[bytes] | None = None

    def answers(self, view: View) -> Iterator[Answer]:
        row = 0
        while row < len(view):
            process = self._process or self._start(view.threads)
            _send(process, mirrors.pack(view.select(range(row, len(view)))))
            while row < len(view) and self._process is not None:
                yield self._receive(process)
                row += 1

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(OSError), process:
                process.kill()

    def _start(self, threads: int) -> "subprocess.Popen[bytes]":
        # Without -P, a file in the working folder could pass for a library.
        command = [sys.executable, "-P", "-m", __name__]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._process = process
        _send(process, (sys.path, threads, *self._setup))
        assert process.stdout is not None
        while (line := process.stdout.readline()) and not line.startswith(b'{"ready"'):
            pass  # printed as Python started
        if fault := json.loads(line)["ready"] if line else "its process did not start":
            raise _unsendable(self._name, fault)
        return process

    def _receive(self, process: "subprocess.Popen[bytes]") -> Answer:
        assert process.stdout is not None
        line = process.stdout.readline().decode(errors="replace")
        if line.startswith("["):
            answer, seconds, counts = json.loads(line)
            return answer, seconds, counts
        if line.startswith("{"):
            raise InputError(json.loads(line)["refused"])
        if not line.startswith(_TIMED_OUT):
            status = process.wait()
            self.close()
            return f"its process ended with status {status}", 0.0, {}
        place = place_of_hang(process.stdout.read().decode(errors="replace"))
        self.close()
        return f"it took more than {self._limit:g} s for a decision{place}", self._limit, {}


def place_of_hang(report: str) -> str:
    """The main thread is listed last. Its stack is read as it runs, and so may be missing."""
    frame = _INNERMOST_FRAME.match(report.rpartition("(most recent call first):")[2])
    return f" ({Path(frame[1]).name}, line {frame[2]})" if frame else ""


def _send(process: "subprocess.Popen[bytes]", message: Any) -> None:
    assert process.stdin is not None
    with suppress(OSError):  # its end is noticed when the answer is read
        pickle.dump(message, process.stdin)
        process.stdin.flush()


class _Watchdog:
    """Ends this process if a decision takes too long. Compiling does not count.

    Setting the timer starts a thread, which costs more than a quick decision. So it is set a little
    long, and serves for all the decisions that begin within that slack.
    """

    def __init__(self, limit: float, report: IO[str]) -> None:
        self._limit, self._slack, self._report = limit, limit / 100, report
        self._deciding = False
        self._set_at = -math.inf
        self.seconds = self._since = 0.0
        around_compiling(self._pause, self._resume)

    def __enter__(self) -> None:
        self._deciding, self.seconds = True, 0.0
        self._resume()

    def __exit__(self, *_: object) -> None:
        self.seconds += time.perf_counter() - self._since
        self._deciding = False
        if self.seconds > self._slack:
            self.cancel()

    def cancel(self) -> None:
        faulthandler.cancel_dump_traceback_later()
        self._set_at = -math.inf

    def _pause(self) -> None:
        self.seconds += (time.perf_counter() - self._since) * self._deciding
        self.cancel()

    def _resume(self) -> None:
        if self._deciding and time.perf_counter() - self._set_at > self._slack:
            left = max(self._limit - self.seconds, 0) + self._slack
            self._set_at = time.perf_counter()
            faulthandler.dump_traceback_later(left, file=self._report, exit=True)
        self._since = time.perf_counter()


def _serve(requests: IO[bytes], replies: IO[str]) -> None:
    sys.path[:], threads, size, ruleset, source, identity, limit = pickle.load(requests)

    def reply(message: Any) -> None:
        print(json.dumps(message), file=replies, flush=True)

    try:
        given = pickle.loads(source)
        agent = load_again(given, identity, ruleset) if identity else given
    except Exception as error:
        return reply({"ready": describe_error(error)})
    mirror, watch = mirrors.Mirror(ruleset, size, threads), _Watchdog(limit, replies)
    reply({"ready": None})
    while True:
        view = mirror.view(pickle.load(requests))
        for row in range(len(view)):
            question = view.select([row])
            with watch:
                answer = answers_of(agent, question)
            sys.stdout.flush()
            try:
                counts = counts_of(agent, int(question.ids[0]))
            except InputError as error:
                return reply({"refused": str(error)})
            reply([answer if isinstance(answer, str) else answer.item(), watch.seconds, counts])
        watch.cancel()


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
