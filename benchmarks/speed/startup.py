"""How long a new process takes to its first step, with and without compiled code at hand."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

import tomli_w

from warboard.benchmarks.speed.workload import Row
from warboard.engine.ruleset import Ruleset

_FIRST_STEP = """
import sys
from warboard.envs import make
env = make(sys.argv[1])
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
"""


def first_step(ruleset: Ruleset, passes: int) -> Row:
    return _cold_and_warm(ruleset.name, ruleset.config, ("-c", _FIRST_STEP), (), passes)


def first_tournament(ruleset: Ruleset, passes: int) -> Row:
    """Two games of one round, so that nearly all the time is the start."""
    command = "-m", "warboard.cli", "tournament"
    rest = "expert", "greedy", "--games", "2"
    config = ruleset.config | {"max_rounds": 1}
    return _cold_and_warm(f"{ruleset.name}, expert against greedy", config, command, rest, passes)


def _cold_and_warm(
    what: str, config: dict[str, Any], before: Sequence[str], after: Sequence[str], passes: int
) -> Row:
    """Python's arguments are those `before` and `after` the game's file."""
    with tempfile.TemporaryDirectory() as folder:
        game = Path(folder, "game.toml")
        game.write_text(tomli_w.dumps(config), encoding="utf-8")
        first, *later = (
            _seconds(*before, str(game), *after, WARBOARD_CACHE_DIR=folder)
            for _ in range(1 + passes)
        )
    return {"what": what, "first_seconds": first, "later_seconds": median(later)}


def help_text(passes: int) -> Row:
    first, *later = (_seconds("-m", "warboard.cli", "--help") for _ in range(1 + passes))
    return {"what": "warboard --help", "first_seconds": first, "later_seconds": median(later)}


def _seconds(*arguments: str, **variables: str) -> float:
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, *arguments], env=os.environ | variables, check=True, capture_output=True
    )
    return time.perf_counter() - started
