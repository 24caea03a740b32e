"""The value's loss."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from warboard.agents.half.expert import features, network, pooling, weights
from warboard.agents.half.expert.patterns import POOLED
from warboard.agents.half.expert.weights import Size
from warboard.agents.networks import learning
from warboard.engine.core.state import allocate

Tensors = Mapping[str, Tensor]

_NEVER = -1e4  # the logit of a seat that is out
_SAFE_SUM = 2**14 / network.UNIT  # half of what the accumulator can hold in compiled code
_DEAD_DEPTH = 1.5  # standard deviations by which a unit's mean input may lie below zero
_DEAD_PENALTY = 0.01  # for lying deeper
_WATCHED = 128  # the rows of a batch that are enough to tell


@cache
def _constants(size: Size, device: torch.device) -> Tensors:
    return {name: torch.tensor(a, device=device) for name, a in weights.constants(size).items()}


def forward(size: Size, parameters: Tensors, batch: Tensors) -> dict[str, Tensor]:
    """The outputs of `network.graph`."""
    boards, horizons, movers = (
        batch[key].cpu().numpy() for key in ("boards", "horizons", "movers")
    )
    samples, graph = allocate(network.SAMPLE, len(boards)), network.graph(size)
    samples["horizon"], samples["context"] = horizons, horizons * size.seats + movers
    spots, device = weights.spot_of(size.seats), batch["boards"].device
    kinds = torch.from_numpy(
        features.fill(np.ascontiguousarray(boards), size.seats, spots, samples)
    )
    constants, flat = _constants(size, device), samples.view(np.uint8).reshape(len(samples), -1)
    layers = weights.unfold(size, parameters, constants, torch.index_select)
    deck, bias = (batch["decks"] @ layers["deck"]).split([size.width, size.pooled], 1)
    tables = constants["home"], layers["messages"], layers["homes"]
    given = {"deck": deck, "patterns": POOLED * pooling.pooled(kinds.to(device), *tables, bias)}
    rows = learning.minibatch(graph, flat, np.arange(len(flat)), str(device), given=given)
    return learning.forward(graph, layers, rows)


def losses(size: Size, parameters: Tensors, batch: Tensors) -> dict[str, Tensor]:
    """The divergence of the value from its targets, and two penalties.

    `dead` is for a unit that is off on nearly every board, where no gradient could revive it.
    `range` is for a sum that nears its limit, and in compiled code would wrap round.
    """
    boards, targets = batch["boards"], batch["targets"]
    if size.seats == 2:  # for four, the mirror would reverse the order of play
        half = len(boards) // 2
        boards = torch.cat([boards[:half], boards[half:].view(-1, 8, 8).mT.flatten(1)])
    sums = forward(size, parameters, {**batch, "boards": boards})
    guesses = sums.pop("logits").masked_fill(targets == 0, _NEVER).T.log_softmax(0).T
    sums = {name: layer[:_WATCHED] for name, layer in sums.items()}
    first = torch.cat([sums["accumulator"], sums.pop("patterns")], 1)
    excess = functional.softshrink(first, _SAFE_SUM) / _SAFE_SUM
    inputs = torch.cat(list(sums.values()), 1)
    depth = -inputs.mean(0) - _DEAD_DEPTH * inputs.detach().std(0, correction=0)
    return {
        "value": functional.kl_div(guesses, targets, reduction="batchmean"),
        "dead": _DEAD_PENALTY * depth.relu().square().sum(),
        "range": excess.square().sum() / len(first),
    }
