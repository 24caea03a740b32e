"""Showing a run of PPO to SB3's callbacks."""

import time
from collections import defaultdict, deque
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback, CallbackList, ConvertCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.type_aliases import MaybeCallback

from warboard.agents.training.rollouts import Episode
from warboard.configs.errors import InputError, brief
from warboard.engine.core.state import Indices


class Callbacks:
    """It stands in for their `model`. They hear a rollout's steps once it has been played."""

    def __init__(self, given: MaybeCallback, games: int) -> None:
        listed = given if isinstance(given, list) else [] if given is None else [given]
        self._list = CallbackList([_as_callback(callback) for callback in listed])
        self._locals: dict[str, Any] = {"self": self}
        self._created = time.monotonic()
        self.n_envs, self.env = games, SimpleNamespace(num_envs=games)
        self.ep_info_buffer: deque[dict[str, float]] = deque(maxlen=100)

    def get_env(self) -> Any:
        return self.env

    def get_vec_normalize_env(self) -> None:
        """There is none."""

    def save(self, *arguments: Any, **options: Any) -> None:
        raise InputError("a run saves its own checkpoints, so a callback cannot save the model")

    def begin(self, steps: int, logger: Logger) -> None:
        self.num_timesteps, self.logger = steps, logger
        self._list.init_callback(self)  # type: ignore[arg-type]
        self._list.on_training_start(self._locals, {})

    def hear(self, actions: Indices, episodes: Sequence[Episode]) -> bool:
        """`actions` are by step and game. False if a callback wants the run to stop."""
        if not self._list.callbacks:
            return True
        ended = defaultdict(list)
        for episode in episodes:
            ended[episode.step].append(episode)
        self._list.on_rollout_start()
        for step, chosen in enumerate(actions):
            rewards, dones = np.zeros(self.n_envs, np.float32), np.zeros(self.n_envs, np.bool_)
            infos: list[dict[str, Any]] = [{} for _ in range(self.n_envs)]
            for game, _, result, length, _ in ended[step]:
                summary = {"r": result, "l": length, "t": time.monotonic() - self._created}
                infos[game] = {"episode": summary, "result": result, "is_success": result > 0}
                rewards[game], dones[game] = result, True
                self.ep_info_buffer.append(summary)
            self.num_timesteps += self.n_envs
            self._locals |= {"actions": chosen, "rewards": rewards, "dones": dones, "infos": infos}
            self._list.update_locals(self._locals)
            if not self._list.on_step():
                return False
        self._list.on_rollout_end()
        return True

    def end(self) -> None:
        self._list.on_training_end()


def _as_callback(given: Any) -> BaseCallback:
    if isinstance(given, BaseCallback):
        return given
    if isinstance(given, type) or not callable(given):
        raise InputError(f"a callback is an SB3 callback or a function, not {brief(given)}")
    return ConvertCallback(given)
