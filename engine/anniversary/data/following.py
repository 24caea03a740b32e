"""What pictures show of a position, kept up to date at a small part of the cost of exporting it."""

from typing import Any

import numpy as np

from warboard.engine.anniversary.data import export
from warboard.engine.anniversary.data.records import settled
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES
from warboard.engine.anniversary.ruleset import anniversary_rules
from warboard.engine.anniversary.state import MAX_UNITS
from warboard.engine.anniversary.terms import KINDS, NOWHERE, OWNERS, Kind, Phase
from warboard.engine.compile import sets
from warboard.engine.compile.sets import each, has
from warboard.engine.game import Game

_SHIPS = range(Kind.SUBMARINE, Kind.FACTORY)
_BATTLES = "attacks", "raids", "rockets", "barrages"
_BY_REGION = "owner", "damage"
_SETS = "factories", "fortifications", "dormant", *_BATTLES
_BY_POWER = "aid", "tokens", "technologies", "wars", "land"
_OFTEN = "cash", "unplaced"


class Follower:
    """Follows one `Game`. In its `position` each power also has a count of its `units`.

    A region or a power is a new dict only when it has changed.
    """

    def __init__(self, game: Game) -> None:
        self._rules, self._state = anniversary_rules(game.ruleset), np.asarray(game._state)
        self._fields = {name: self._state[name] for name in self._state.dtype.names or ()}
        start, self._board = game.position(), self._rules._board
        self._pieces = [(power, kind) for power in self._board.powers for kind in KIND_NAMES]
        self._facts = [
            {key: region[key] for key in ("ipc", "sea", "city", "closed") if key in region}
            for region in start["regions"].values()
        ]
        self.position: dict[str, Any] = {key: start[key] for key in ("regions", "powers")}
        self._powers = {name: self._board.powers.find(name) for name in start["powers"]}
        self._columns = [self._fields["units"][0][name] for name in ("region", "owner", "kind")]
        self._known = np.full((len(self._columns), MAX_UNITS), NOWHERE, np.int16)
        self._top = 0
        self._forces: list[dict[int, int]] = [{} for _ in self._facts]  # by owner * KINDS + kind
        self._counts = [0] * OWNERS
        self._marks = [0] * 4  # the regions with a factory, a fortification, dormancy, a battle
        self._seen: dict[str, bytes] = {}

    def update(self) -> tuple[list[str], list[str]]:
        """Catch up with the game, and return the regions and the powers that have changed."""
        counts, names = self._counts[:], self._rules.regions
        regions = self._moved() | self._marked() | self._differing(_BY_REGION)
        changed = {names[index]: self._region(index) for index in regions if index < len(names)}
        self.position["regions"].update(changed)
        altered, spent = self._differing(_BY_POWER), self._differing(_OFTEN)
        powers = []
        for name, power in self._powers.items():
            if power in altered or power in spent or counts[power] != self._counts[power]:
                self.position["powers"][name] = self._power(name, afresh=power in altered)
                powers.append(name)
        return list(changed), powers

    def _power(self, name: str, afresh: bool) -> dict[str, Any]:
        power, facts = self._powers[name], self.position["powers"][name]
        if afresh:
            facts = export._power(self._rules._tables, settled(self._state), self._board, name)
        unplaced = zip(KIND_NAMES, self._fields["unplaced"][0, power].tolist(), strict=False)
        return facts | {
            "cash": self._fields["cash"].item(power),
            "unplaced": {kind: count for kind, count in unplaced if count},
            "units": self._counts[power],
        }

    def _moved(self) -> set[int]:
        """The regions that units have left or entered."""
        top = self._fields["unit_top"].item()
        known = self._known[:, : max(top, self._top)]
        now = np.array([column[: known.shape[1]] for column in self._columns], np.int16)
        now[0, top:], self._top = NOWHERE, top
        regions = set()
        for unit in (now != known).any(axis=0).nonzero()[0].tolist():
            for step, units in ((-1, known), (1, now)):
                region, owner, kind = units[:, unit].tolist()
                if region != NOWHERE:
                    force, piece = self._forces[region], owner * KINDS + kind
                    force[piece] = force.get(piece, 0) + step
                    if not force[piece]:
                        del force[piece]
                    self._counts[owner] += step
                    regions.add(region)
        known[:] = now
        return regions

    def _differing(self, names: tuple[str, ...]) -> set[int]:
        """The rows in which any of these fields has changed since it was last asked about."""
        rows: set[int] = set()
        for name in names:
            raw = self._fields[name].tobytes()
            if raw != (old := self._seen.get(name)):
                self._seen[name], count = raw, self._fields[name].shape[1]
                new = np.frombuffer(raw, np.uint8).reshape(count, -1)
                unlike = ~new if old is None else np.frombuffer(old, np.uint8).reshape(count, -1)
                rows.update((new != unlike).nonzero()[0].tolist())
        return rows

    def _marked(self) -> set[int]:
        """The regions that have gained or lost a building, their dormancy or a battle."""
        *marks, attacks, raids, rockets, barrages = (
            sets.read(self._fields[name][0]) for name in _SETS
        )
        marks.append(attacks | raids | rockets | barrages | self._contested_seas())
        changed = 0
        for old, new in zip(self._marks, marks, strict=True):
            changed |= old ^ new
        self._marks = marks
        return set(each(changed))

    def _contested_seas(self) -> int:
        if self._fields["phase"].item() != Phase.COMBAT_MOVE:
            return 0
        power = self._fields["power"].item()
        present = sets.read(self._fields["present"][0, power])
        return sum(
            1 << zone
            for zone in each(sets.read(self._fields["hostile_sea"][0]) & present)
            if any(piece - power * KINDS in _SHIPS for piece in self._forces[zone])
        )

    def _region(self, index: int) -> dict[str, Any]:
        units: dict[str, dict[str, int]] = {}
        for piece, count in sorted(self._forces[index].items()):
            power, kind = self._pieces[piece]
            units.setdefault(power, {})[kind] = count
        facts = self._facts[index]
        owner = None if "sea" in facts else self._board.powers[self._fields["owner"].item(index)]
        factory, fortification, dormant, battle = [has(mark, index) for mark in self._marks]
        if factory and owner:
            units.setdefault(owner, {})["factory"] = 1
        return facts | {
            "owner": owner,
            "units": units,
            "damage": self._fields["damage"].item(index),
            "fortification": fortification,
            "dormant": dormant,
            "battle": battle,
        }
