"""How long a new process takes to its first step, with and without compiled code at hand."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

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
    with tempfile.TemporaryDirectory() as folder:
        game = Path(folder, "game.toml")
        game.write_text(tomli_w.dumps(ruleset.config), encoding="utf-8")
        first, *later = (
            _seconds("-c", _FIRST_STEP, str(game), WARBOARD_CACHE_DIR=folder)
            for _ in range(1 + passes)
        )
    return {"what": ruleset.name, "first_seconds": first, "later_seconds": median(later)}


def help_text(passes: int) -> Row:
    first, *later = (_seconds("-m", "warboard.cli", "--help") for _ in range(1 + passes))
    return {"what": "warboard --help", "first_seconds": first, "later_seconds": median(later)}


def _seconds(*arguments: str, **variables: str) -> float:
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, *arguments], env=os.environ | variables, check=True, capture_output=True
    )
    return time.perf_counter() - started
