"""What the statistics cost beside play: `python -m warboard.benchmarks.stats.cost GAME AGENT N`."""

import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

from warboard.benchmarks import run_tournament, tournament_stats


def measure(game: str, agent: str, games: int, db: Path) -> tuple[float, float, int]:
    """Processor seconds to play and to count, and the most bytes that counting held."""
    started = time.process_time()
    run_tournament(game, [agent, agent], games=games, db=db, threads=1)
    played = time.process_time()
    tournament_stats(db)
    counted = time.process_time()
    tracemalloc.start()
    tournament_stats(db)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return played - started, counted - played, peak


if __name__ == "__main__":
    game, agent, most = sys.argv[1], sys.argv[2], int(sys.argv[3])
    with tempfile.TemporaryDirectory() as folder:
        measure(game, agent, 2, Path(folder, "compiling.sqlite"))
        for games in (most // 10, most):
            play, count, peak = measure(game, agent, games, Path(folder, f"{games}.sqlite"))
            print(f"{games} games: played in {play:.1f} s, counted in {count:.1f} s, {peak:,} B")
