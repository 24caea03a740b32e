"""The environment that a network trains in."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from warboard.agents.networks.network import Network
from warboard.engine.core.state import Bytes, Indices
from warboard.envs.sb3 import SB3VecEnv


class EncodedEnv(SB3VecEnv):
    """Gives the network's input, so that an observation is encoded once and never copied."""

    # Given the learner's actions, returns those to play instead.
    guide: Callable[[Indices], Indices] | None = None

    def __init__(self, network: Network, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.observation_space = spaces.Box(0, 255, (network.input_size,), np.uint8)
        self.games, self._encode = self._games, network.encode

    def step_async(self, actions: Any) -> None:
        super().step_async(actions if self.guide is None else self.guide(actions))

    def step_wait(self) -> VecEnvStepReturn:
        inputs, rewards, dones, infos = super().step_wait()
        for index in dones.nonzero()[0]:
            last = infos[index]["terminal_observation"]
            infos[index]["terminal_observation"] = self._encode(last[np.newaxis])[0]
        return inputs, rewards, dones, infos

    def _observations(self) -> Bytes:
        return self.inputs()

    def inputs(self) -> Bytes:
        batch = self.games.batch
        return self._encode(batch.observations.reshape(self.num_envs, -1), batch.masks)
