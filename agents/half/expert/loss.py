"""The value in torch, and its loss."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from warboard.agents.half.expert import network, sums
from warboard.agents.half.expert.network import FIRST

_NEVER = -1e4  # the logit of a seat that is out
_ROOMY = 2**14 / network.UNIT  # half of what the compiled sums can hold
_DEEPEST = 1.5  # standard deviations by which a unit's mean input may lie below zero
_WAKING = 0.01  # the weight of the penalty for lying deeper
_WATCHED = 256  # the rows of a batch that are enough to tell


class _Sums(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, boards: Tensor) -> Tensor:
        context.boards, context.shape = np.ascontiguousarray(boards.cpu().numpy()), rows.shape
        total = torch.zeros(len(boards), FIRST)
        table = rows.detach().cpu().contiguous().numpy()
        sums.add_rows(context.boards, network.spot_of(len(rows)), table, total.numpy())
        return total.to(rows.device)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        rows = torch.zeros(context.shape)
        given = gradient.cpu().contiguous().numpy()
        sums.add_gradients(context.boards, network.spot_of(len(rows)), rows.numpy(), given)
        return rows.to(gradient.device), None


@cache
def _constants(seats: int, device: torch.device) -> dict[str, Tensor]:
    return {name: torch.tensor(a, device=device) for name, a in network.constants(seats).items()}


def _take(tensor: Tensor, index: Tensor) -> Tensor:
    return tensor.index_select(0, index)


def forward(
    w: Mapping[str, Tensor], boards: Tensor, horizons: Tensor, movers: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """The logits by place, as `value.evaluate` has them, and each layer's sums before its relu."""
    seats = len(w["seats"])
    c = _constants(seats, w["seats"].device)
    w = network.unfold(w, c, _take)
    rows, context = w["rows"], w["context"]
    horizons = horizons.long()
    contexts = horizons * seats + movers
    summed = _Sums.apply(rows, boards) + _take(context.flatten(0, 1), contexts)
    first = summed.relu()
    middle = first @ w["middle"].T + _take(w["middle_bias"], horizons)
    armies = first.detach() @ c["lanes"].T * network.ARMIES_IN_ONE
    counts = torch.zeros(len(boards), seats, *w["contacts"].shape)
    sums.count_contacts(np.ascontiguousarray(boards.cpu().numpy()), counts.numpy())
    contacts = counts.to(first.device).flatten(2) @ w["contacts"].flatten() * network.CONTACT_SCALE
    lead = _take(w["lead"], horizons)[:, None] * (armies - armies.mean(1, keepdim=True) + contacts)
    tempo = _take(w["tempo"].flatten(0, 1), contexts)
    total = first @ w["direct"].T + middle.relu() @ w["last"] + lead + tempo
    return total.masked_fill(armies == 0, _NEVER), summed, middle


def losses(w: Mapping[str, Tensor], batch: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The divergence of the value from its targets, and two penalties.

    `asleep` is for a unit that is off on nearly every board, where nothing else could wake it.
    `range` is for a sum that nears its limit, and in compiled code would wrap round.
    """
    boards, targets = batch["boards"], batch["targets"]
    if len(w["seats"]) == 2:  # for four, the mirror would reverse the order of play
        half = len(boards) // 2
        boards = torch.cat([boards[:half], boards[half:].view(-1, 8, 8).mT.flatten(1)])
    logits, summed, middle = forward(w, boards, batch["horizons"], batch["movers"])
    guesses = logits.T.log_softmax(0).T
    excess = functional.softshrink(summed, _ROOMY) / _ROOMY
    inputs = torch.cat([summed[:_WATCHED], middle[:_WATCHED]], 1)
    depth = -inputs.mean(0) - _DEEPEST * inputs.detach().std(0, correction=0)
    return {
        "value": functional.kl_div(guesses, targets, reduction="batchmean"),
        "asleep": _WAKING * depth.relu().square().sum(),
        "range": excess.square().sum() / len(boards),
    }
