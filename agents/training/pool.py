"""Self-play's opponents: the learner as it is now, and its past snapshots."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from warboard.agents.learned import checkpoint
from warboard.agents.learned.agent import NetworkAgent
from warboard.agents.training.settings import SelfPlay
from warboard.agents.training.state import SNAPSHOTS, Member
from warboard.envs.learner import Episode

_MEMORY = 0.99  # what a game's weight is multiplied by at each later game against that snapshot


class Pool:
    """Keeps `members` up to date, in place, for the checkpoint to record."""

    def __init__(
        self,
        settings: SelfPlay,
        members: list[Member],
        folder: Path,
        latest: NetworkAgent,
    ) -> None:
        self.members = members
        self.latest = latest
        self._settings = settings
        self._folder = folder
        self._agents: dict[str, NetworkAgent] = {}
        for member in members:
            self._load(member.snapshot)

    def add(self, snapshot: str) -> None:
        """Take in a saved snapshot, in place of the least troublesome if the pool is full."""
        while len(self.members) >= self._settings.pool_size:
            del self._agents[self.members.pop(int(self.trouble().argmin())).snapshot]
        self._load(snapshot)
        self.members.append(Member(snapshot=snapshot))

    def record(self, episodes: Iterable[Episode]) -> None:
        for episode in episodes:
            loss = 0.5 - 0.5 * float(np.sign(episode.result))
            for member in self.members:
                if self._agents[member.snapshot] in episode.opponents:
                    member.games = _MEMORY * member.games + 1
                    member.losses = _MEMORY * member.losses + loss

    def trouble(self) -> NDArray[np.float64]:
        """The learner's share of losses against each member, which starts at a half."""
        return np.array([(member.losses + 1) / (member.games + 2) for member in self.members])

    def draw(self, generator: np.random.Generator) -> tuple[list[NetworkAgent], list[float]]:
        """Opponents and their weights. They are few, so that each moves in large batches."""
        priorities = self.trouble() ** self._settings.focus
        active, latest_share = self._settings.active, self._settings.latest_share
        drawn = generator.choice(len(self.members), active, p=priorities / priorities.sum())
        agents = [self._agents[self.members[index].snapshot] for index in drawn]
        return [self.latest, *agents], [latest_share, *[(1 - latest_share) / active] * active]

    def _load(self, snapshot: str) -> None:
        saved = checkpoint.load(self._folder / SNAPSHOTS / snapshot, self.latest.network.ruleset)
        self._agents[snapshot] = NetworkAgent(
            saved.network, saved.weights, exact=False, delegation=self.latest.delegation
        )
