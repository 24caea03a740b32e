"""What a tournament costs beyond its games.

python -m warboard.benchmarks.tournament.overhead GAME AGENT GAMES
"""

import multiprocessing
import sqlite3
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

from warboard.agents import load_agent
from warboard.benchmarks import run_tournament
from warboard.benchmarks.speed import machine
from warboard.benchmarks.tournament.referee import action_type
from warboard.engine import Batch, load_ruleset

_BATCH_SIZES = (256, 1024, 4096)
_REPEATS = 5


def tournament_rate(game: str, agent: str, games: int) -> tuple[float, int]:
    """Decisions a second from start to results, with the store, and the number of decisions."""
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "games.sqlite")
        started = time.perf_counter()
        run_tournament(game, [agent, agent], games=games, db=db, threads=1)
        seconds = time.perf_counter() - started
        with closing(sqlite3.connect(db)) as connection:
            (stored,) = connection.execute("SELECT sum(length(actions)) FROM games").fetchone()
    decisions = stored // action_type(load_ruleset(game)).itemsize
    return decisions / seconds, decisions


def engine_rate(game: str, agent: str, size: int, steps: int) -> float:
    """Decisions a second of the bare loop, in which one agent plays every seat."""
    batch = Batch(game, size, threads=1)
    player = load_agent(agent, batch.ruleset)
    started = time.perf_counter()
    batch.run(player, steps)
    return size * steps / (time.perf_counter() - started)


def peak_memory(game: str, agent: str, games: int) -> str:
    """This process's peak after a tournament."""
    run_tournament(game, [agent, agent], games=games, threads=1)
    peak = machine.peak_resident_bytes()
    return "unknown" if peak is None else f"{peak // 2**20} MB"


def main(game: str, agent: str, games: int) -> None:
    run_tournament(game, [agent, agent], games=1)  # loads the compiled code
    ours, engine = [], []
    for _ in range(_REPEATS):
        rate, decisions = tournament_rate(game, agent, games)
        steps = 2 * decisions // games  # two games' worth
        sizes = [size for size in _BATCH_SIZES if size <= max(games, _BATCH_SIZES[0])]
        ours.append(rate)
        engine.append(max(engine_rate(game, agent, size, steps) for size in sizes))
    rate, best = statistics.median(ours), statistics.median(engine)
    print(f"decisions a second: {rate:,.0f}, the bare engine {best:,.0f}, ratio {rate / best:.2f}")

    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        few, many = (pool.submit(peak_memory, game, agent, n).result() for n in (games, 10 * games))
    print(f"peak memory: {few}, for ten times the games {many}")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
