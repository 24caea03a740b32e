"""The patterns' sums over a board, for learning. `patterns.py` says what they are."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from warboard.agents.half.expert.patterns import NEIGHBOURS
from warboard.engine.compile.jit import borrow, jit
from warboard.engine.compile.lanes import LANES, at_least, load, repeat, store, where_positive
from warboard.engine.compile.program import hot_rule
from warboard.engine.core.state import Bytes, Indices
from warboard.engine.half.state import SQUARES

Floats = np.ndarray
Flat = tuple[Floats, ...]  # the messages, the homes and the bias, each with a spare last row


def pooled(kinds: Tensor, zones: Tensor, messages: Tensor, homes: Tensor, bias: Tensor) -> Tensor:
    """`kinds` is by board and square, `zones` by square, and `bias` by board and lane."""
    if kinds.is_cpu:
        return _Pooled.apply(kinds.numpy(), zones.numpy(), messages, homes, bias)
    return plainly_pooled(kinds, zones, messages, homes, bias)


def plainly_pooled(
    kinds: Tensor, zones: Tensor, messages: Tensor, homes: Tensor, bias: Tensor
) -> Tensor:
    around, kinds = torch.tensor(NEIGHBOURS, device=kinds.device).long(), kinds.long()
    pairs = kinds[:, :, None] * len(messages) + kinds[:, around % SQUARES]
    inside = (around < SQUARES).to(bias.dtype).expand_as(pairs).flatten(0, 1)
    heard = functional.embedding_bag(
        pairs.flatten(0, 1), messages.flatten(0, 1), mode="sum", per_sample_weights=inside
    )
    return (heard.unflatten(0, kinds.shape) + homes[zones, kinds] + bias[:, None]).relu().sum(1)


class _Pooled(torch.autograd.Function):
    """`plainly_pooled` on the CPU, where that would take most of a run's time."""

    @staticmethod
    def forward(context: Any, kinds: Bytes, zones: Indices, *tensors: Tensor) -> Tensor:
        lanes = tensors[0].shape[-1]
        tables = tuple(
            functional.pad(each.detach().flatten(), (0, lanes)).numpy() for each in tensors
        )
        context.given, context.shapes = (kinds, zones, tables), [each.shape for each in tensors]
        found = _sweep(kinds, zones, tables, tables, lanes, None)
        return torch.from_numpy(found[:-lanes]).view(-1, lanes)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (kinds, zones, tables), lanes = context.given, gradient.shape[1]
        slopes = tuple(map(np.zeros_like, tables))
        _sweep(kinds, zones, tables, slopes, lanes, gradient.flatten().contiguous().numpy())
        found = zip(slopes, context.shapes, strict=True)
        return None, None, *(torch.from_numpy(each[:-lanes]).view(shape) for each, shape in found)


@hot_rule
def _message(kinds: Bytes, count: int, square: int, direction: int) -> int:
    """Its row of the table, which has a last one for what is off the board."""
    other = NEIGHBOURS[square, direction]
    pair = kinds[square] * count + kinds[other & SQUARES - 1]
    return pair if other < SQUARES else count * count


@jit
def _sweep(
    kinds: Bytes, zones: Indices, tables: Flat, slopes: Flat, lanes: int, given: Floats | None
) -> Floats:
    """The sums. If their gradient is `given`, it adds those of the flat `tables` to `slopes`."""
    messages, homes, bias = borrow(tables[0]), borrow(tables[1]), borrow(tables[2])
    by_messages, by_homes, by_bias = borrow(slopes[0]), borrow(slopes[1]), borrow(slopes[2])
    found, kinds = np.empty_like(bias), borrow(kinds)
    count, rows = int((len(messages) // lanes) ** 0.5), np.empty(8, np.int64)
    for board in range(len(kinds)):
        for square in range(SQUARES):
            home = (zones[square] * count + kinds[board, square]) * lanes
            for direction in range(8):
                rows[direction] = lanes * _message(kinds[board], count, square, direction)
            for lane in range(0, lanes, LANES):
                at = board * lanes + lane
                sums = load(homes, home + lane) + load(bias, at)
                for direction in range(8):
                    sums += load(messages, rows[direction] + lane)
                if given is None:
                    so_far = load(found, at) if square else repeat(0)
                    store(found, at, so_far + at_least(sums, repeat(0)))
                else:
                    slope = where_positive(sums, load(given, at))
                    _add(by_bias, at, slope)
                    _add(by_homes, home + lane, slope)
                    for direction in range(8):
                        _add(by_messages, rows[direction] + lane, slope)
    return found


@hot_rule
def _add(numbers: Floats, start: int, more: Floats) -> None:
    store(numbers, start, load(numbers, start) + more)
