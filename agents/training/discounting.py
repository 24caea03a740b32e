"""Advantages for steps that take different lengths of time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from torch import Tensor


class TimedBuffer(MaskableRolloutBuffer):
    """Discounts a step by `gamma ** elapsed`, which whoever plays the rollout fills in.

    Its inputs are large, so it also keeps its arrays between rollouts and never reorders them.
    """

    def reset(self) -> None:
        if not hasattr(self, "elapsed"):
            super().reset()
            self.elapsed = np.ones((self.buffer_size, self.n_envs), np.float32)
        self.pos, self.full = 0, False

    def get(self, batch_size: int | None = None) -> Iterator[MaskableRolloutBufferSamples]:  # type: ignore[override]
        count = self.buffer_size * self.n_envs
        arrays = self.observations, self.actions, self.values, self.log_probs
        arrays += self.advantages, self.returns, self.action_masks  # type: ignore[assignment]
        flat = [array.reshape(count, *array.shape[2:]) for array in arrays]
        order = np.random.permutation(count)
        for start in range(0, count, batch_size or count):
            rows = order[start : start + (batch_size or count)]
            yield MaskableRolloutBufferSamples(*(self.to_torch(a[rows], False) for a in flat))

    def compute_returns_and_advantage(self, last_values: Tensor, dones: Any) -> None:
        next_values = np.vstack([self.values[1:], last_values.cpu().numpy().reshape(1, -1)])
        ended = np.vstack([self.episode_starts[1:], dones])
        discounts = self.gamma**self.elapsed * (1 - ended)
        surprises = self.rewards + discounts * next_values - self.values
        advantage = np.zeros(self.n_envs, np.float32)
        for step in reversed(range(self.buffer_size)):
            advantage = surprises[step] + discounts[step] * self.gae_lambda * advantage
            self.advantages[step] = advantage
        self.returns = self.advantages + self.values
