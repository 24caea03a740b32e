"""How a batch's speed and memory change with its size, its threads and its age."""

import time
import tracemalloc
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from warboard.benchmarks.speed import machine, ours
from warboard.benchmarks.speed.workload import Row, Tally, Workload, summarise
from warboard.engine import Batch
from warboard.engine.play import threads
from warboard.engine.play.policies import WORTH_A_THREAD
from warboard.engine.ruleset import Ruleset

SIZES = tuple(4**power for power in range(9))
GROWTH_STEPS = 1_000_000
_MOST_BYTES = 100 * 2**20  # a larger batch of a large game takes minutes to finish its games
_LEAST_FOR_A_THREAD = 256  # games, so that a step far outlasts waking the threads


def by_size(ruleset: Ruleset, seconds: float) -> list[Row]:
    """One pass of whole games on one thread for each batch size."""
    bandwidth, rows = machine.write_bandwidth(), []
    for size in SIZES:
        if size * ours.batch_bytes(ruleset) <= _MOST_BYTES:
            workload = ours.batch_workload(ruleset, size)
            row = summarise(workload, [workload.run(seconds)])
            written = row["decisions_per_second"] * ours.written_bytes(ruleset)
            rows.append(row | {"bandwidth_share": written / bandwidth})
    return rows


def by_threads(ruleset: Ruleset, seconds: float, passes: int) -> Row:
    """Of `Batch.step`."""
    each = max(int(2 * WORTH_A_THREAD / ruleset.effort), _LEAST_FOR_A_THREAD)
    return _gains(ours.batch_workload, ruleset, each, seconds, passes)


def run_by_threads(ruleset: Ruleset, seconds: float, passes: int) -> Row:
    """Of `Batch.run`."""
    return _gains(ours.run_workload, ruleset, max(int(20 / ruleset.effort), 32), seconds, passes)


def _gains(
    make: Callable[..., Workload], ruleset: Ruleset, each: int, seconds: float, passes: int
) -> Row:
    """The gain from every core, and the most that the machine gives to batches that share nothing.

    The three take short turns at the same games, so that they meet the same machine.
    """
    count = threads.available()
    single, shared = (make(ruleset, count * each, n) for n in (1, count))
    apart = [make(ruleset, each, seed=each * part) for part in range(count)]
    gains, ceilings = [], []
    with ThreadPoolExecutor(count) as pool:
        for _ in range(5 * passes):
            steps, started = 0, time.perf_counter()
            tally = Tally()
            while not steps or time.perf_counter() < started + seconds:
                single.advance(tally)
                steps += 1
            gains.append(tally.seconds / _seconds(shared, steps))
            ceilings.append(tally.seconds / max(pool.map(_seconds, apart, [steps] * count)))
    return {
        "game": ruleset.name,
        "size": single.size,
        "threads": count,
        "gain": median(gains),
        "separate_gain": median(ceilings),
    }


def _seconds(workload: Workload, steps: int) -> float:
    tally = Tally()
    for _ in range(steps):
        workload.advance(tally)
    return tally.seconds


def memory(ruleset: Ruleset) -> Row:
    """The memory of ten times the games, and what a long run adds to the process."""
    _, small, large = _allocated(ruleset, (1, 100, 1000))  # the first also loads the code
    batch, resident = Batch(ruleset, 2, threads=1), []
    for steps in (GROWTH_STEPS // 10, GROWTH_STEPS):  # first, touch every page that it has
        for _ in range(steps):
            batch.step(batch.sample())
        resident.append(machine.resident_bytes())
    before, after = resident
    return {
        "game": ruleset.name,
        "tenfold": large / small,
        "steps": GROWTH_STEPS,
        "growth_bytes": None if before is None or after is None else after - before,
    }


def _allocated(ruleset: Ruleset, sizes: Sequence[int]) -> list[int]:
    peaks = []
    for size in sizes:
        tracemalloc.start()
        batch = Batch(ruleset, size, threads=1)
        batch.step(batch.sample())
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    return peaks
