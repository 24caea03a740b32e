"""What pictures show of a position, kept up to date at a small part of the cost of exporting it."""

from typing import Any

import numpy as np

from warboard.engine.anniversary.data.export import _power
from warboard.engine.anniversary.data.records import settled
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES, PHASE_NAMES, POWER_NAMES
from warboard.engine.anniversary.ruleset import anniversary_rules
from warboard.engine.anniversary.state import MAX_UNITS, State
from warboard.engine.anniversary.terms import KINDS, NOWHERE, OWNERS, Kind, Phase
from warboard.engine.compile.sets import each, has
from warboard.engine.game import Game

_PIECES = OWNERS * KINDS  # a unit's code is region * _PIECES + owner * KINDS + kind
_GONE = NOWHERE * _PIECES
_NAMES = [(power, kind) for power in POWER_NAMES for kind in KIND_NAMES]
_BY_REGION = "owner", "damage"
_BY_POWER = "cash", "aid", "tokens", "technologies", "wars", "unplaced", "land"


class Follower:
    """Follows one `Game`. In its `position` each power also has a count of its `units`.

    A region or a power is a new dict only when it has changed.
    """

    def __init__(self, game: Game) -> None:
        self._rules, self._state = anniversary_rules(game.ruleset), np.asarray(game._state)
        start = game.position()
        self._facts = [
            {key: region[key] for key in ("ipc", "sea", "city", "closed") if key in region}
            for region in start["regions"].values()
        ]
        self.position: dict[str, Any] = {key: start[key] for key in ("regions", "powers")}
        self._powers = {name: POWER_NAMES.find(name) for name in start["powers"]}
        units = self._state["units"][0]
        self._where, self._owner, self._kind = units["region"], units["owner"], units["kind"]
        self._columns = {name: self._state[name][0] for name in (*_BY_REGION, *_BY_POWER)}
        self._codes = np.full(MAX_UNITS, _GONE)
        self._marks = 0, 0, 0, 0
        self._by_region = [np.full_like(self._columns[name], -1) for name in _BY_REGION]
        self._by_power: dict[str, Any] = {}

    def update(self) -> tuple[list[str], list[str]]:
        """Catch up with the game, and return the regions and the powers that have changed."""
        s: State = settled(self._state)
        regions = self._moved(s) | self._marked(s)
        names = self._rules.regions
        changed = {names[index]: self._region(s, index) for index in regions if index < len(names)}
        self.position["regions"].update(changed)
        self.position.update(
            round=s.round_number, turn=POWER_NAMES[s.power], phase=PHASE_NAMES[s.phase]
        )
        return list(changed), self._update_powers(s)

    def _moved(self, s: State) -> set[int]:
        top, codes = s.unit_top, np.full(MAX_UNITS, _GONE)
        codes[:top] = self._where[:top]
        codes[:top] *= OWNERS
        codes[:top] += self._owner[:top]
        codes[:top] *= KINDS
        codes[:top] += self._kind[:top]
        (moved,) = (codes != self._codes).nonzero()
        both = self._codes[moved].tolist() + codes[moved].tolist()
        self._codes = codes
        return {code // _PIECES for code in both}

    def _marked(self, s: State) -> set[int]:
        marks = s.factories, s.fortifications, s.dormant, self._battles(s)
        changed = 0
        for old, new in zip(self._marks, marks, strict=True):
            changed |= old ^ new
        self._marks = marks
        regions = set(each(changed))
        for name, known in zip(_BY_REGION, self._by_region, strict=True):
            if (column := self._columns[name]).tobytes() != known.tobytes():
                regions.update(np.flatnonzero(column != known).tolist())
                known[:] = column
        return regions

    def _battles(self, s: State) -> int:
        battles = s.attacks | s.raids | s.rockets | s.barrages
        for zone in (
            each(s.hostile_sea & s.present[s.power]) if s.phase == Phase.COMBAT_MOVE else ()
        ):
            own = zone * _PIECES + s.power * KINDS
            ships = (self._codes >= own + Kind.SUBMARINE) & (self._codes < own + Kind.FACTORY)
            battles |= bool(ships.any()) << zone
        return battles

    def _region(self, s: State, index: int) -> dict[str, Any]:
        units: dict[str, dict[str, int]] = {}
        top = s.unit_top
        for code in sorted(self._codes[:top][self._where[:top] == index].tolist()):
            power, kind = _NAMES[code % _PIECES]
            force = units.setdefault(power, {})
            force[kind] = force.get(kind, 0) + 1
        facts = self._facts[index]
        owner = None if "sea" in facts else POWER_NAMES[s.owner[index]]
        factory, fortification, dormant, battle = (has(mark, index) for mark in self._marks)
        if factory and owner:
            units.setdefault(owner, {})["factory"] = 1
        return facts | {
            "owner": owner,
            "units": units,
            "damage": int(s.damage[index]),
            "fortification": fortification,
            "dormant": dormant,
            "battle": battle,
        }

    def _update_powers(self, s: State) -> list[str]:
        top = s.unit_top
        standing = self._owner[:top][self._where[:top] != NOWHERE]
        counts = np.bincount(standing, minlength=OWNERS).tolist()
        columns = [self._columns[name] for name in _BY_POWER]
        whole = counts, [column.tobytes() for column in columns]
        if whole == self._by_power.get(""):
            return []
        self._by_power[""], changed = whole, []
        for name, power in self._powers.items():
            known = counts[power], [column[power : power + 1].tobytes() for column in columns]
            if known != self._by_power.get(name):
                self._by_power[name] = known
                facts = _power(self._rules._tables, s, name)
                self.position["powers"][name] = facts | {"units": counts[power]}
                changed.append(name)
        return changed
