"""Samples of the board's network as compact arrays for the buffer, and those as a minibatch."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from warboard.agents.anniversary.expert.value.board_network import EDGES, REGIONS
from warboard.agents.anniversary.expert.value.sample import MAX_EDGES, SAMPLE
from warboard.agents.networks.learning import Minibatch
from warboard.agents.training.value.recipe import Samples
from warboard.engine.anniversary.state import MAX_CANALS
from warboard.engine.core.state import Records

_NUMBERS = ("facts", "per_wealth", "per_region", "funds", "savings", "wins", "loses", "sure")
_BY_REGION = ("places", "holdings")
_ENDS = ("sources", "targets")
_MOST = 1000.0  # of a feature, which must fit in 16 bits


class Room(NamedTuple):
    """The rows that a run's largest board needs."""

    regions: int
    edges: int

    @classmethod
    def of(cls, rulesets: Iterable[Any]) -> "Room":
        maps = [ruleset.adjacency for ruleset in rulesets]
        edges = max(map(np.count_nonzero, maps)) + 2 * MAX_CANALS
        return cls(max(map(len, maps)), min(int(edges), MAX_EDGES))


def _floats(samples: Records, name: str) -> NDArray[Any]:
    kind = SAMPLE[name]
    return samples[name][..., None].view(np.float32) if kind.base.names else samples[name][:, None]


def pack(samples: Records, room: Room) -> Samples:
    packed = {name: _floats(samples, name).copy() for name in _NUMBERS}
    for name in _BY_REGION:
        numbers = torch.from_numpy(_floats(samples, name)[:, : room.regions])
        packed[name] = numbers.clamp(-_MOST, _MOST).half().numpy()  # several times numpy's speed
    for rows in (REGIONS, *EDGES.values()):
        packed[rows.counted_by] = samples[rows.counted_by].copy()
    for name in (f"{sort}_{end}" for sort in EDGES for end in _ENDS):
        packed[name] = samples[name][:, : room.edges].astype(np.uint8)
    return packed


def _present(counts: Tensor, room: int) -> tuple[Tensor, Tensor]:
    """The sample of each row that is in use, and its place among all the samples' rows."""
    owners, rows = (torch.arange(room, device=counts.device) < counts[:, None]).nonzero().T
    return owners, owners * room + rows


def minibatch(batch: Mapping[str, Tensor], *by_region: str) -> Minibatch:
    """With the rows of the keys `by_region` too."""
    fields, counts = {name: batch[name] for name in _NUMBERS}, batch[REGIONS.counted_by].long()
    found, places = _present(counts, batch["places"].shape[1])
    owners, starts = {REGIONS: found}, counts.cumsum(0) - counts
    for name in (*_BY_REGION, *by_region):
        fields[name] = batch[name].flatten(0, 1).index_select(0, places)
    for sort, rows in EDGES.items():
        owners[rows], places = _present(batch[rows.counted_by], batch[f"{sort}_sources"].shape[1])
        for name in (f"{sort}_{end}" for end in _ENDS):
            fields[name] = batch[name].flatten()[places] + starts[owners[rows]]
    return Minibatch(len(counts), fields, owners)
