"""Random play through `Game` and each environment, in the loops that users write.

A decision is one of the caller's: the opponent's answers take time and are not counted.
"""

import time
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warboard.benchmarks.speed.workload import LIBRARY, Tally, Workload, aec_workload, any_legal
from warboard.engine import Game
from warboard.engine.ruleset import Ruleset
from warboard.envs import GymEnv, GymVectorEnv, SelfPlayEnv, make, make_parallel

VECTOR_SIZE = 256
NAMES = "game", "aec", "parallel", "gym", "gym vector", "self-play", "sb3"

Masks = NDArray[Any]


def workloads(ruleset: Ruleset) -> list[Workload]:
    env = make(ruleset)
    found = [_game(ruleset), aec_workload(LIBRARY, ruleset.name, env, lambda _: env.game.turns)]
    found += [_parallel(ruleset), _gym(ruleset), _gym_vector(ruleset), _self_play(ruleset)]
    return [*found, _sb3(ruleset)] if find_spec("stable_baselines3") else found


def _game(ruleset: Ruleset) -> Workload:
    random = np.random.default_rng(0)

    def play_game(tally: Tally) -> None:
        seed, decisions, choosing = int(random.integers(2**31)), 0, 0.0
        started = time.perf_counter()
        game = Game(ruleset, seed)
        while not game.done:
            game.observe()
            legal = game.legal_actions()
            asked = time.perf_counter()
            action = legal[int(random.random() * len(legal))]
            decisions += 1
            choosing += time.perf_counter() - asked
            game.step(action)
        tally.add_game(started, choosing, decisions, game.turns)

    return Workload(LIBRARY, ruleset.name, "game", 1, play_game)


def _parallel(ruleset: Ruleset) -> Workload:
    env, random = make_parallel(ruleset), np.random.default_rng(0)

    def play_game(tally: Tally) -> None:
        seed, decisions, choosing = int(random.integers(2**31)), 0, 0.0
        started = time.perf_counter()
        observations, infos = env.reset(seed=seed)
        while env.agents:
            asked = time.perf_counter()
            mover = infos[env.agents[0]]["active_agent"]
            actions = {mover: any_legal(observations[mover]["action_mask"], random)}
            decisions += 1
            choosing += time.perf_counter() - asked
            observations, _, _, _, infos = env.step(actions)
        tally.add_game(started, choosing, decisions, env.game.turns)

    return Workload(LIBRARY, ruleset.name, "parallel", 1, play_game)


def _gym(ruleset: Ruleset) -> Workload:
    env, random = GymEnv(ruleset, "random"), np.random.default_rng(0)

    def play_game(tally: Tally) -> None:
        seed, decisions, choosing = int(random.integers(2**31)), 0, 0.0
        started, terminated, truncated = time.perf_counter(), False, False
        _, info = env.reset(seed=seed)
        while not (terminated or truncated):
            asked = time.perf_counter()
            action = any_legal(info["action_mask"], random)
            decisions += 1
            choosing += time.perf_counter() - asked
            _, _, terminated, truncated, info = env.step(action)
        tally.add_game(started, choosing, decisions, 0)

    return Workload(LIBRARY, ruleset.name, "gym", 1, play_game)


def _gym_vector(ruleset: Ruleset) -> Workload:
    env = GymVectorEnv(ruleset, VECTOR_SIZE, "random")

    def step(actions: Any) -> tuple[Masks, Any]:
        _, _, terminated, _, info = env.step(actions)
        return info["action_mask"], terminated

    return _vector(ruleset, "gym vector", env.reset(seed=0)[1]["action_mask"], step)


def _self_play(ruleset: Ruleset) -> Workload:
    env = SelfPlayEnv(ruleset, VECTOR_SIZE)

    def step(actions: Any) -> tuple[Masks, Any]:
        info = env.step(actions)[4]
        return info["action_mask"], info["done"]

    return _vector(ruleset, "self-play", env.reset(seed=0)[1]["action_mask"], step)


def _sb3(ruleset: Ruleset) -> Workload:
    from warboard.envs.sb3 import SB3VecEnv  # which imports torch

    env = SB3VecEnv(ruleset, VECTOR_SIZE, "random")
    env.seed(0)
    env.reset()

    def step(actions: Any) -> tuple[Masks, Any]:
        dones = env.step(actions)[2]
        return env.action_masks(), dones

    return _vector(ruleset, "sb3", env.action_masks(), step)


def _vector(
    ruleset: Ruleset, interface: str, masks: Masks, step: Callable[[Any], tuple[Masks, Any]]
) -> Workload:
    """`step` returns the next masks, and which games ended."""
    random = np.random.default_rng(0)

    def advance(tally: Tally) -> None:
        nonlocal masks
        asked = time.perf_counter()
        actions = (masks * (1 + random.random(masks.shape, np.float32))).argmax(axis=1)
        started = time.perf_counter()
        masks, ended = step(actions)
        tally.seconds += time.perf_counter() - started
        tally.choosing_seconds += started - asked
        tally.decisions += VECTOR_SIZE
        tally.games += int(np.count_nonzero(ended))

    return Workload(LIBRARY, ruleset.name, interface, VECTOR_SIZE, advance, whole_games=False)
