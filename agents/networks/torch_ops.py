"""A `Network` on torch."""

from typing import Any

import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from warboard.agents.networks.network import Network, Weights, checked_inputs

ILLEGAL = -1e8  # the logit of an illegal action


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


OPS: Any = TorchOps()


class NetworkModule(nn.Module):
    """Its parameters are copies of the weights. Observations are encoded outside torch."""

    def __init__(self, network: Network, weights: Weights) -> None:
        super().__init__()
        self.network = network
        self.weights = nn.ParameterDict({n: torch.tensor(w) for n, w in sorted(weights.items())})

    def forward(self, observations: ArrayLike, masks: ArrayLike) -> tuple[Tensor, Tensor]:
        """The logits, by game and action, and each game's value."""
        network, weights = self.network, dict(self.weights.items())
        given = (x.detach().cpu() if isinstance(x, Tensor) else x for x in (observations, masks))
        encoded, flags = checked_inputs(network, *given)
        device = next(self.parameters()).device
        legal = torch.tensor(flags, device=device)
        trunk = network.trunk(OPS, weights, torch.as_tensor(encoded, device=device))
        logits = torch.where(legal, network.logits(OPS, weights, trunk, legal), ILLEGAL)
        return logits, network.values(OPS, weights, trunk).squeeze(1)
