"""Warboard's workloads, through its public interfaces."""

import math
import time

import numpy as np

from warboard.agents.half.search import SearchAgent
from warboard.benchmarks.speed.workload import LIBRARY, Tally, Workload, aec_workload
from warboard.engine import Batch, View
from warboard.engine.play.slots import SLOT
from warboard.engine.ruleset import Ruleset, load_ruleset
from warboard.envs import make

SMALL_GAME_SIZES = (1024, 4096)
_LARGE_GAME_SIZES = (16, 64)
_SMALL_GAME_BYTES = 2048
_SEARCHED_GAMES = 4
# The land battle on which TripleA's calculator was timed.
_ATTACKERS = "6 infantry, 2 artillery, 3 tank, 2 fighter, 1 bomber"
_DEFENDERS = "9 infantry, 1 artillery, 2 tank, 1 fighter, 1 aa_gun"
_BATTLES = 100_000


def written_bytes(ruleset: Ruleset) -> int:
    """The size of one observation and mask."""
    return math.prod(ruleset.observation_shape) + ruleset.action_count


def batch_bytes(ruleset: Ruleset) -> int:
    """A game's share of a batch, which also keeps its final state and an index of 8 bytes."""
    return 2 * ruleset.state_type.itemsize + SLOT.itemsize + written_bytes(ruleset) + 8


def workloads(ruleset: Ruleset) -> list[Workload]:
    sizes = SMALL_GAME_SIZES if written_bytes(ruleset) < _SMALL_GAME_BYTES else _LARGE_GAME_SIZES
    env = make(ruleset)
    found = [batch_workload(ruleset, size) for size in sizes]
    found.append(aec_workload(LIBRARY, ruleset.name, env, lambda _: env.game.turns))
    if ruleset.family == "wwii-half":
        found.append(_search_workload(ruleset))
    else:
        found.append(_odds_workload())
    return found


def batch_workload(ruleset: Ruleset, size: int, threads: int = 1, seed: int = 0) -> Workload:
    batch = Batch(ruleset, size, seed, threads)

    def step(tally: Tally) -> None:
        turns, asked = batch.turns, time.perf_counter()
        actions = batch.sample()
        started = time.perf_counter()
        batch.step(actions)
        tally.seconds += time.perf_counter() - started
        tally.choosing_seconds += started - asked
        tally.decisions += size
        tally.turns += batch.turns - turns
        tally.games += int(np.count_nonzero(batch.done))

    return Workload(LIBRARY, ruleset.name, "batch", size, step)


def _search_workload(ruleset: Ruleset) -> Workload:
    batch, agent = Batch(ruleset, _SEARCHED_GAMES, threads=1), SearchAgent()

    def decide(tally: Tally) -> None:
        turns, lines, started = batch.turns, agent.lines_scored(batch), time.perf_counter()
        actions = agent.act(View(batch))
        tally.seconds += time.perf_counter() - started
        batch.step(actions)
        tally.simulations += agent.lines_scored(batch) - lines
        tally.decisions += len(batch)
        tally.turns += batch.turns - turns
        tally.games += int(np.count_nonzero(batch.done))

    return Workload(LIBRARY, ruleset.name, "search", len(batch), decide)


def _odds_workload() -> Workload:
    from warboard.engine.anniversary.odds import battle_odds

    ruleset = load_ruleset("aa-1941")

    def fight(tally: Tally) -> None:
        started = time.perf_counter()
        battle_odds(ruleset, _ATTACKERS, _DEFENDERS, runs=_BATTLES, seed=tally.games)
        tally.seconds += time.perf_counter() - started
        tally.simulations += _BATTLES
        tally.games += _BATTLES

    return Workload(LIBRARY, "reference battle", "odds", 1, fight)
