"""The pace of `warboard train`, and of the usual MaskablePPO set-up on a PettingZoo game."""

import tempfile
import time
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import pettingzoo
import torch
from sb3_contrib import MaskablePPO

from warboard.agents.training import prepare
from warboard.agents.training.ppo import PPORun
from warboard.benchmarks.speed.workload import LIBRARY, Row
from warboard.engine.ruleset import Ruleset

SECONDS = 20.0  # at least, for each contender


def ours(ruleset: Ruleset) -> Row:
    """PPO with the shipped settings against `greedy`, on one thread.

    Its share of the environment is that of whole rollouts, in which the network plays too.
    """
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        changes = {"opponents": {"greedy": 1}}
        prepare(ruleset, Path(folder, "compiling"), steps=1, changes=changes).learn()
        run = prepare(ruleset, folder, minutes=SECONDS / 60, changes=changes, threads=1)
        assert isinstance(run, PPORun)
        run.learn()
    return {
        "library": LIBRARY,
        "game": ruleset.name,
        "frames_per_second": run.state.steps / run.state.seconds,
        "environment_share": run.rollout_seconds / run.state.seconds,
    }


def usual() -> Row:
    """MaskablePPO's defaults on connect four, one learner playing both seats."""
    torch.set_num_threads(1)
    env = _BothSeats(pettingzoo.make("aec", "classic/connect_four-v3"))
    model = MaskablePPO("MlpPolicy", env, seed=0, device="cpu")
    started = time.perf_counter()
    while not model.num_timesteps or time.perf_counter() < started + SECONDS:
        model.learn(1, reset_num_timesteps=False)  # one rollout, and the training on it
    seconds = time.perf_counter() - started
    return {
        "library": "pettingzoo",
        "game": "connect_four",
        "frames_per_second": model.num_timesteps / seconds,
        "environment_share": env.seconds / seconds,
    }


class _BothSeats(gymnasium.Env[Any, Any]):
    def __init__(self, table: Any) -> None:
        self._table, agent = table, table.possible_agents[0]
        self.observation_space = table.observation_space(agent)["observation"]
        self.action_space = table.action_space(agent)
        self.seconds = 0.0

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        self._table.reset(seed=seed)
        self._seen = self._table.last()[0]
        return self._seen["observation"], {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        started = time.perf_counter()
        self._table.step(int(action))
        self._seen, reward, terminated, truncated, _ = self._table.last()
        self.seconds += time.perf_counter() - started
        return self._seen["observation"], -reward, terminated, truncated, {}

    def action_masks(self) -> np.ndarray:
        return self._seen["action_mask"]
