"""What each kind of unit destroys for its price, in an Anniversary tournament's stored games.

python -m warboard.benchmarks.units FILE.sqlite
"""

import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping

from warboard.benchmarks.tournament.store import read_games
from warboard.engine import Event, EventKind, Game

_STRENGTH = {EventKind.ATTACKERS: "attack", EventKind.DEFENDERS: "defence"}


class Returns:
    """IPCs by kind, at list prices. A damaged unit counts as a whole one."""

    def __init__(self, units: Mapping[str, Mapping[str, int]]) -> None:
        self._units = units
        self.bought: defaultdict[str, float] = defaultdict(float)
        self.fielded: defaultdict[str, float] = defaultdict(float)  # lost, or there at the end
        self.destroyed: defaultdict[str, float] = defaultdict(float)
        self._battle: list[Event] = []

    def play(self, game: Game, actions: Iterable[int]) -> None:
        for action in actions:
            game.step(action)
            for event in game.log:
                self._note(event)
        for region in game.position()["regions"].values():
            for units in region["units"].values():
                self._add(self.fielded, units)

    def _note(self, event: Event) -> None:
        if event.kind == EventKind.BOUGHT:
            self._add(self.bought, event.units)
        elif event.kind == EventKind.ATTACKERS:
            self._battle = [event]
        elif event.kind == EventKind.DEFENDERS:
            self._battle.append(event)
        elif event.kind in (EventKind.CAPTURED, EventKind.TURN):
            self._battle = []
        elif event.kind == EventKind.LOST:
            ipcs = self._add(self.fielded, event.units)
            if len(self._battle) == 2 and event.region == self._battle[0].region:
                attackers, defenders = self._battle
                self._credit(defenders if event.power == attackers.power else attackers, ipcs)

    def _credit(self, force: Event, ipcs: float) -> None:
        """Dice are not logged by kind, so a force shares by its strengths as the battle began."""
        key = _STRENGTH[force.kind]
        strengths = {kind: n * self._units[kind].get(key, 0) for kind, n in force.units.items()}
        for kind, strength in strengths.items():
            if strength:
                self.destroyed[_whole(kind)] += ipcs * strength / sum(strengths.values())

    def _add(self, sums: defaultdict[str, float], units: Mapping[str, int]) -> float:
        total = 0
        for kind, count in units.items():
            ipcs = count * self._units[_whole(kind)]["cost"]
            sums[_whole(kind)] += ipcs
            total += ipcs
        return total


def _whole(kind: str) -> str:
    return kind.removesuffix("_damaged")


def unit_returns(db: str | os.PathLike[str]) -> Returns:
    with read_games(db) as (start, games):
        returns = Returns(start.ruleset.config["units"])
        for stored in games:
            game = Game(start.ruleset, stored.seed, position=start.position)
            returns.play(game, stored.actions.tolist())
    return returns


if __name__ == "__main__":
    found = unit_returns(sys.argv[1])
    spent = sum(found.bought.values())
    for name, fielded in sorted(found.fielded.items(), key=lambda item: -item[1]):
        share, rate = found.bought[name] / spent, found.destroyed[name] / fielded
        print(f"{name}: {share:.1%} of spending, destroys {rate:.2f} times its price")
