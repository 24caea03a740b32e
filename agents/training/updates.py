"""Learning from a rollout: by PPO's clipped objective, or by copying a teacher."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from warboard.agents.networks.graph import Tensors
from warboard.agents.networks.policy import PolicyNetwork
from warboard.agents.networks.torch_policy import Outputs
from warboard.agents.training.buffer import RolloutBuffer
from warboard.agents.training.settings import PPO, Settings
from warboard.agents.training.trainee import Trainee
from warboard.agents.training.trajectories import NONE
from warboard.engine.core.state import Indices

Figures = dict[str, Tensor]  # `loss` is minimised, and the rest are logged

# Added to each advantage's size, as a share of their mean, so that none is drawn very rarely.
_LEAST_PRIORITY = 0.3


class PolicyLearner:
    def __init__(
        self,
        network: PolicyNetwork,
        weights: Tensors,
        settings: Settings,
        buffer: RolloutBuffer,
        generator: np.random.Generator,
        device: str,
    ) -> None:
        self._network, self._generator, self._device = network, generator, device
        self._ppo: PPO = settings.ppo
        self._decisions = buffer.decisions.reshape(-1)
        self._samples = buffer.samples.reshape(len(self._decisions), -1)
        parameters = {
            name: torch.tensor(weights[name], device=device, requires_grad=True)
            for name in sorted(weights)
        }
        optimizer = torch.optim.Adam(parameters.values(), eps=1e-5, fused=True)
        self.trainee = Trainee(parameters, optimizer, settings.averaging)

    def reinforce(
        self, rows: Indices, learning_rate: float, ent_coef: float, temperature: float
    ) -> dict[str, float]:
        ppo, decisions = self._ppo, self._decisions
        if not len(rows):
            return {}
        advantages = decisions["advantage"][rows]
        mean, spread = advantages.mean(), advantages.std() + 1e-8
        chances = np.ones(len(decisions), np.float32)
        chances[rows] = chances_by_advantage(advantages - mean, ppo.sample_share)

        def figures(part: Indices, outputs: Outputs) -> Figures:
            old, logs = decisions[part], outputs.log_softmax(temperature)
            # Those drawn stand for all, so a decision counts for more as it is drawn less often.
            weights = self._tensor(1 / chances[part] / (1 / chances[part]).sum())
            advantages = self._tensor((old["advantage"] - mean) / spread)
            change = outputs.at(logs, old["choice"]) - self._tensor(old["log_probability"])
            ratios = change.exp()
            clipped = ratios.clamp(1 - ppo.clip_range, 1 + ppo.clip_range)
            policy = -weights @ torch.minimum(ratios * advantages, clipped * advantages)
            errors = outputs.values - self._tensor(old["value"] + old["advantage"])
            value, entropy = weights @ errors.square(), -weights @ outputs.sums(logs.exp() * logs)
            return {
                "loss": policy + ppo.vf_coef * value - ent_coef * entropy,
                "policy_gradient_loss": policy,
                "value_loss": value,
                "entropy_loss": -entropy,
                "approx_kl": weights @ (ratios - 1 - change).detach(),
            }

        def draw() -> Indices:
            return rows[self._generator.random(len(rows)) < chances[rows]]

        return self._descend(
            [draw() for _ in range(ppo.n_epochs)], ppo.batch_size, learning_rate, figures
        )

    def imitate(
        self, rows: Indices, learning_rate: float, batch_size: int, epochs: int
    ) -> dict[str, float]:
        """The critic meanwhile learns what the games are worth."""

        def figures(part: Indices, outputs: Outputs) -> Figures:
            old = self._decisions[part]
            known = old["label"] != NONE
            weights = self._tensor(known / max(known.sum(), 1))
            surprise = -weights @ outputs.at(outputs.log_softmax(1.0), old["label"].clip(0))
            value = (outputs.values - self._tensor(old["value"] + old["advantage"])).square().mean()
            return {
                "loss": surprise + self._ppo.vf_coef * value,
                "imitation_loss": surprise,
                "value_loss": value,
                "agreement": weights @ self._tensor(old["label"] == old["choice"]),
            }

        return self._descend([rows] * epochs, batch_size, learning_rate, figures)

    def _descend(
        self,
        epochs: list[Indices],
        batch_size: int,
        learning_rate: float,
        figures: Callable[[Indices, Outputs], Figures],
    ) -> dict[str, float]:
        """A step for each minibatch of each epoch's rows. Returns the means of the figures."""
        parameters, optimizer = self.trainee.parameters, self.trainee.optimizer
        optimizer.param_groups[0]["lr"] = learning_rate
        history = defaultdict(list)
        for rows in filter(len, epochs):
            count = max(round(len(rows) / batch_size), 1)
            for part in np.array_split(self._generator.permutation(rows), count):
                found = figures(part, Outputs(self._network, parameters, self._samples, part))
                optimizer.zero_grad()
                found["loss"].backward()
                most = self._ppo.max_grad_norm
                torch.nn.utils.clip_grad_norm_(parameters.values(), most, foreach=True)
                optimizer.step()
                for name, figure in found.items():
                    history[name].append(figure.detach())
        return {name: torch.stack(steps).mean().item() for name, steps in history.items()}

    def _tensor(self, numbers: NDArray[np.generic]) -> Tensor:
        return torch.from_numpy(numbers.astype(np.float32)).to(self._device)


def chances_by_advantage(advantages: NDArray[np.float32], share: float) -> NDArray[np.float32]:
    """Each decision's chance of being learned from. Those with little advantage teach little."""
    if share == 1:
        return np.ones_like(advantages)
    sizes = np.abs(advantages)
    priorities = sizes + np.float32(_LEAST_PRIORITY * sizes.mean() + 1e-12)
    return np.minimum(share * priorities / priorities.mean(), 1)
