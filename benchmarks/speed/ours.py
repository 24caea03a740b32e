"""Warboard's workloads, through its public interfaces."""

import math
import time
from pkgutil import resolve_name

import numpy as np

from warboard.agents import RandomAgent
from warboard.agents.half.search import SearchAgent
from warboard.benchmarks.speed.workload import LIBRARY, Tally, Workload
from warboard.engine import Batch, View
from warboard.engine.play.slots import SLOT
from warboard.engine.ruleset import Ruleset, load_ruleset
from warboard.families import family_of

SMALL_GAME_SIZES = (512, 1024, 4096)
_LARGE_GAME_SIZES = (16, 32, 64)
_RUN_STEPS = 1000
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
    """A game's share of a batch, which also keeps its final state, an index and a mark."""
    return 2 * ruleset.state_type.itemsize + SLOT.itemsize + written_bytes(ruleset) + 9


def workloads(ruleset: Ruleset) -> list[Workload]:
    sizes = SMALL_GAME_SIZES if written_bytes(ruleset) < _SMALL_GAME_BYTES else _LARGE_GAME_SIZES
    found = [batch_workload(ruleset, size) for size in sizes]
    found += [_copy_workload(ruleset, sizes[0]), run_workload(ruleset, sizes[0])]
    return [*found, resolve_name(family_of(ruleset).workload)(ruleset)]


def batch_workload(
    ruleset: Ruleset, size: int, threads: int = 1, seed: int = 0, observation: str = "plain"
) -> Workload:
    batch = Batch(ruleset, size, seed, threads, observation=observation)

    def step(tally: Tally) -> None:
        turns, asked = batch.turns, time.perf_counter()
        actions = batch.sample()
        started = time.perf_counter()
        batch.step(actions)
        if observation == "graph":  # a step writes the bytes, and reading writes the graph
            _ = batch.observations
        tally.seconds += time.perf_counter() - started
        tally.choosing_seconds += started - asked
        tally.decisions += size
        tally.turns += batch.turns - turns
        tally.games += int(np.count_nonzero(batch.done))

    return Workload(LIBRARY, ruleset.name, "batch", size, step)


def _copy_workload(ruleset: Ruleset, size: int) -> Workload:
    """Each step is made in a reseeded copy, which the next one copies in its turn."""
    batch, random = Batch(ruleset, 2 * size, threads=1), np.random.default_rng(0)
    halves = list(np.arange(2 * size).reshape(2, size))

    def copy_and_step(tally: Tally) -> None:
        sources, targets = halves
        turns, actions, seeds = (
            batch.turns,
            batch.sample()[sources],
            random.integers(2**62, size=size),
        )
        started = time.perf_counter()
        batch.copy(sources, targets, seeds)
        batch.step(actions, targets)
        tally.seconds += time.perf_counter() - started
        tally.decisions += size
        tally.turns += batch.turns - turns
        tally.games += int(np.count_nonzero(batch.done))
        halves.reverse()

    return Workload(LIBRARY, ruleset.name, "copy", size, copy_and_step)


def run_workload(
    ruleset: Ruleset, size: int, threads: int = 1, seed: int = 0, steps: int = _RUN_STEPS
) -> Workload:
    """Random play in compiled code, which includes choosing and writes no observations."""
    batch, agent = Batch(ruleset, size, seed, threads), RandomAgent()

    def run(tally: Tally) -> None:
        started = time.perf_counter()
        played = batch.run(agent, steps)
        tally.seconds += time.perf_counter() - started
        tally.decisions += played.decisions
        tally.turns += played.turns
        tally.games += played.games

    return Workload(LIBRARY, ruleset.name, "playout", size, run)


def search_workload(ruleset: Ruleset) -> Workload:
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


def odds_workload(_: Ruleset) -> Workload:
    from warboard.engine.anniversary.odds import battle_odds

    ruleset = load_ruleset("aa-1941")

    def fight(tally: Tally) -> None:
        started = time.perf_counter()
        battle_odds(ruleset, _ATTACKERS, _DEFENDERS, runs=_BATTLES, seed=tally.games)
        tally.seconds += time.perf_counter() - started
        tally.simulations += _BATTLES
        tally.games += _BATTLES

    return Workload(LIBRARY, "reference battle", "odds", 1, fight)
