"""A `Network` as a policy for MaskablePPO."""

from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from warboard.agents.networks.checkpoint import Tensors
from warboard.agents.networks.network import Network
from warboard.agents.networks.torch_ops import ILLEGAL, OPS
from warboard.agents.training.trainee import as_arrays
from warboard.configs.errors import InputError


class NetworkPolicy(MaskableActorCriticPolicy):
    """Takes encoded observations."""

    temperature = 1.0

    def __init__(self, *args: Any, network: Network, weights: Tensors, **kwargs: Any) -> None:
        self.network = network
        self._first_weights = weights
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Schedule) -> None:
        tensors = sorted(self._first_weights.items())
        self.weights = nn.ParameterDict({name: torch.tensor(array) for name, array in tensors})
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def outputs(self, inputs: Any, masks: Any) -> tuple[Tensor, Tensor]:
        """The log-probability of every action, and the values."""
        if masks is None:
            masks = np.ones((len(inputs), self.network.ruleset.action_count))
        legal = torch.as_tensor(masks, device=inputs.device).bool().reshape(len(inputs), -1)
        weights = dict(self.weights.named_parameters())
        trunk = self.network.trunk(OPS, weights, inputs)
        logits = self.network.logits(OPS, weights, trunk, legal) / self.temperature
        log_probabilities = torch.where(legal, logits, ILLEGAL).log_softmax(dim=1)
        return log_probabilities, self.network.values(OPS, weights, trunk)

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probabilities, values = self.outputs(obs, action_masks)
        if not (log_probabilities.sum(dtype=torch.float64) + values.sum()).isfinite():
            raise InputError("training has diverged; lower the learning rate")
        if deterministic:
            actions = log_probabilities.argmax(dim=1, keepdim=True)
        else:
            # One draw a game: torch's own sampler makes one for every action.
            totals = log_probabilities.softmax(dim=1).cumsum(dim=1)
            points = (1 - torch.rand_like(values)) * totals[:, -1:]
            actions = torch.searchsorted(totals, points)
        return actions.squeeze(1), values, log_probabilities.gather(1, actions).squeeze(1)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probabilities, values = self.outputs(obs, action_masks)
        entropy = -(log_probabilities.softmax(dim=1) * log_probabilities).sum(dim=1)
        return values, log_probabilities.gather(1, actions.unsqueeze(1)).squeeze(1), entropy

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self.action_dist.proba_distribution(self.outputs(obs, action_masks)[0])

    def predict_values(self, obs: Any) -> Tensor:
        weights = dict(self.weights.named_parameters())
        return self.network.values(OPS, weights, self.network.trunk(OPS, weights, obs))

    def export_weights(self) -> Tensors:
        return as_arrays(dict(self.weights.items()))
