"""A `Network` as a policy for MaskablePPO."""

from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from warboard.agents.learned.checkpoint import Tensors, check_tensors
from warboard.agents.learned.network import Network
from warboard.configs.errors import InputError

_ILLEGAL = -1e8
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


class TorchOps:
    linear = staticmethod(nn.functional.linear)
    relu = staticmethod(torch.relu_)
    tanh = staticmethod(torch.tanh)
    sqrt = staticmethod(torch.sqrt_)

    def real(self, x: Tensor) -> Tensor:
        return x.float()

    def whole(self, x: Tensor) -> Tensor:
        return x.long()

    def signed(self, x: Tensor) -> Tensor:
        return x.view(torch.int8)

    def join(self, parts: list[Tensor]) -> Tensor:
        return torch.cat(parts, dim=-1)

    def places(self, flags: Tensor) -> Tensor:
        return flags.reshape(-1).nonzero().squeeze(1)

    def rows(self, x: Tensor, indices: Tensor) -> Tensor:
        return x.index_select(0, indices)

    def spread(self, x: Tensor, indices: Tensor, length: int) -> Tensor:
        return x.new_zeros(length).index_copy(0, indices, x)

    def sums(self, x: Tensor, groups: Tensor, length: int) -> Tensor:
        return x.new_zeros(length, x.shape[1]).index_add(0, groups, x)

    def beside(self, table: Any, x: Tensor) -> Tensor:
        return torch.as_tensor(table, device=x.device)


_OPS: Any = TorchOps()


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
        trunk = self.network.trunk(_OPS, weights, inputs)
        logits = self.network.logits(_OPS, weights, trunk, legal) / self.temperature
        log_probabilities = torch.where(legal, logits, _ILLEGAL).log_softmax(dim=1)
        return log_probabilities, self.network.values(_OPS, weights, trunk)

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
        return self.network.values(_OPS, weights, self.network.trunk(_OPS, weights, obs))

    def export_weights(self) -> Tensors:
        return {name: _copy(parameter) for name, parameter in self.weights.items()}

    def export_optimizer(self) -> Tensors:
        return {
            f"{name}.{moment}": _copy(self.optimizer.state[parameter][moment])
            for name, parameter in self.weights.items()
            for moment in _MOMENTS
            if parameter in self.optimizer.state
        }

    def restore_optimizer(self, tensors: Tensors) -> None:
        if not tensors:
            return
        shapes = {
            f"{name}.{moment}": () if moment == "step" else shape
            for name, shape in self.network.shapes().items()
            for moment in _MOMENTS
        }
        check_tensors(tensors, shapes)
        saved = self.optimizer.state_dict()
        saved["state"] = {
            index: {moment: torch.tensor(tensors[f"{name}.{moment}"]) for moment in _MOMENTS}
            for index, name in enumerate(self.weights)
        }
        self.optimizer.load_state_dict(saved)


def _copy(tensor: Tensor) -> Any:
    return tensor.detach().cpu().numpy().copy()
