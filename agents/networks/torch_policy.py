"""A policy's network in torch."""

from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from warboard.agents.networks import learning
from warboard.agents.networks.graph import Tensors
from warboard.agents.networks.inference import samples_of
from warboard.agents.networks.own import OwnNetwork
from warboard.agents.networks.policy import PolicyNetwork, legal_actions
from warboard.engine.core.state import Bytes, Indices

ILLEGAL = -1e8  # the logit of an illegal action


class Outputs:
    """For some samples: the logits of their legal actions, one sample after another, and values."""

    def __init__(
        self, network: PolicyNetwork, weights: Mapping[str, Tensor], samples: Bytes, chosen: Indices
    ) -> None:
        legal, device = legal_actions(network.ruleset), next(iter(weights.values())).device
        batch = learning.minibatch(network.graph, samples, chosen, str(device), [legal])
        self.actions, self.owners = batch.fields[legal.field], batch.owners[legal.rows]
        found = learning.forward(network.graph, weights, batch)
        if isinstance(network, OwnNetwork):
            logits, values = network.call(weights, found["observation"])
            self.logits, self.values = logits[self.owners, self.actions], values
        else:
            self.logits, self.values = found["logits"].squeeze(1), found["value"].squeeze(1)

    def log_softmax(self, temperature: float) -> Tensor:
        """The log of each legal action's probability."""
        logits, zeros = self.logits / temperature, self.values.new_zeros(len(self.values))
        best = zeros.scatter_reduce(0, self.owners, logits.detach(), "amax", include_self=False)
        logits = logits - best.index_select(0, self.owners)
        return logits - self.sums(logits.exp()).log().index_select(0, self.owners)

    def at(self, numbers: Tensor, places: Indices) -> Tensor:
        """From a number for each legal action, the one at each sample's place among its own."""
        samples = torch.arange(len(places), device=numbers.device)
        offsets = torch.from_numpy(places.astype(np.int64)).to(numbers.device)
        return numbers.index_select(0, torch.searchsorted(self.owners, samples) + offsets)

    def sums(self, numbers: Tensor) -> Tensor:
        """From a number for each legal action, their sum in each sample."""
        return numbers.new_zeros(len(self.values)).index_add_(0, self.owners, numbers)


class NetworkModule(nn.Module):
    """Its parameters are copies of the weights. Observations are encoded outside torch."""

    def __init__(self, network: PolicyNetwork, weights: Tensors) -> None:
        super().__init__()
        self.network = network
        self.weights = nn.ParameterDict({n: torch.tensor(w) for n, w in sorted(weights.items())})

    def forward(self, observations: ArrayLike, masks: ArrayLike) -> tuple[Tensor, Tensor]:
        """The logits, by game and action, and each game's value."""
        given = (x.detach().cpu() if isinstance(x, Tensor) else x for x in (observations, masks))
        samples = samples_of(self.network, *given)
        found = Outputs(self.network, dict(self.weights.items()), samples, np.arange(len(samples)))
        logits = found.values.new_full((len(samples), self.network.ruleset.action_count), ILLEGAL)
        return logits.index_put((found.owners, found.actions), found.logits), found.values
