"""Self-play's past snapshots, and how much trouble each gives the learner."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from warboard.agents.networks import checkpoint
from warboard.agents.training.state import SNAPSHOTS, Member

_MEMORY = 0.99  # what a game's weight is multiplied by at each later game against that snapshot


class Pool:
    """Keeps `members` up to date, in place, for the checkpoint to record."""

    def __init__(
        self, members: list[Member], folder: Path, shape: checkpoint.Shape, size: int, focus: float
    ) -> None:
        self.members = members
        self.weights: dict[str, checkpoint.Tensors] = {}
        self._folder, self._shape, self._size, self._focus = folder, shape, size, focus
        for member in members:
            self._load(member.snapshot)

    def add(self, snapshot: str) -> None:
        """Take in a saved snapshot, in place of the least troublesome if the pool is full."""
        while len(self.members) >= self._size:
            self.weights.pop(self.members.pop(int(self.trouble().argmin())).snapshot, None)
        self._load(snapshot)
        self.members.append(Member(snapshot=snapshot))

    def record(self, snapshot: str, result: float) -> None:
        """The learner's result against a snapshot, which may have left the pool meanwhile."""
        for member in self.members:
            if member.snapshot == snapshot:
                member.games = _MEMORY * member.games + 1
                member.losses = _MEMORY * member.losses + (0.5 - 0.5 * float(np.sign(result)))

    def trouble(self) -> NDArray[np.float64]:
        """The learner's share of losses against each member, which starts at a half."""
        return np.array([(member.losses + 1) / (member.games + 2) for member in self.members])

    def draw(self, generator: np.random.Generator, count: int) -> list[str]:
        priorities = self.trouble() ** self._focus
        drawn = generator.choice(len(self.members), count, p=priorities / priorities.sum())
        return [self.members[index].snapshot for index in drawn]

    def _load(self, snapshot: str) -> None:
        folder = self._folder / SNAPSHOTS / snapshot
        manifest = checkpoint.read_manifest(folder)
        self.weights[snapshot] = checkpoint.read_weights(folder, manifest, self._shape)
