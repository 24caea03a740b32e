"""Taking land units across the sea, a transport at a time: fetch, load, sail and offload."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from warboard.engine.anniversary.data.export import UnitData
from warboard.engine.anniversary.orders.base import FORCE, Force, Kinds, find, in_parts, reach
from warboard.engine.anniversary.orders.dialogue import Dialogue
from warboard.engine.anniversary.orders.distances import distances
from warboard.engine.anniversary.orders.moves import (
    choose,
    expect_move,
    on_voyage,
    ready_units,
    take_route,
)
from warboard.engine.anniversary.terms import (
    FOOT,
    LAND_UNITS,
    NOWHERE,
    Kind,
    Phase,
    Stage,
    Status,
    Verb,
)
from warboard.engine.anniversary.words.moves import Obstacles
from warboard.engine.anniversary.words.plain import force_name
from warboard.engine.compile.sets import each, has
from warboard.engine.game import Game
from warboard.engine.notation.order import Order, RefusedOrderError, refuse, written


@written(
    "land {force}? from {origin} in|on|at|to {destination} [via {via}]",
    "land {force}? in|on|at {destination} from {origin} [via {via}]",
    force=FORCE,
)
@dataclass(frozen=True)
class Land(Order):
    """Ship a force to a territory, or without one as much as the transports in reach can take.

    `origin` is a territory, or a sea zone where the force is aboard already. In the combat move
    this is an assault. `via` is the sea zone to land from.
    """

    origin: str
    destination: str
    force: Force | None = None
    via: str | None = None

    def _enter(self, d: Dialogue) -> Kinds:
        origin, target = (find(d.board.names, end) for end in (self.origin, self.destination))
        beaches = _coast(d, target)
        if self.via is not None:
            if (via := find(d.board.names, self.via)) not in beaches:
                refuse(f"{d.board.names[via]} is not a sea zone next to {d.board.names[target]}")
            beaches = [via]
        expect_move(d)
        if d.explains and (reason := Obstacles(d.game)._closed_to_all(target)):
            refuse(reason)
        if d.phase == Phase.COMBAT_MOVE and not has(d.s.hostile, target):
            refuse(
                f"a landing in the combat move is an assault, and {self.destination} is no target"
            )
        try:
            return in_parts(d, self.force, partial(_voyages, d, origin, target, beaches))
        except RefusedOrderError as refusal:
            refuse((d.explains and Obstacles(d.game)._unescorted(origin, target)) or str(refusal))

    def _remedies(self, game: Game) -> Iterator[str]:
        if most := reach(game, replace(self, force=None)):
            yield f"the transports in reach can take {force_name(most)}"


def _coast(d: Dialogue, territory: int) -> list[int]:
    zones = list(each(d.board.borders[territory] & d.board.sea))
    if has(d.board.sea, territory) or not zones:
        refuse(f"{d.board.names[territory]} is not a territory with a coast")
    return zones


def _voyages(
    d: Dialogue, origin: int, target: int, beaches: list[int], left: Kinds
) -> Iterator[Callable[[], Kinds]]:
    """The ways for one transport to land some of `left`: the fullest, and then the shortest."""
    aboard, names = has(d.board.sea, origin), d.board.names
    ports, steps = [origin] if aboard else _coast(d, origin), distances(d.rules, "sea")
    troops = Counter(u.kind for u in ready_units(d, origin) if has(LAND_UNITS, u.kind)) & left
    if not troops:
        refuse(f"{names[origin]} has no such land unit that can still move")
    voyages = {}
    for ship in ready_units(d, origin if aboard else None, Kind.TRANSPORT):
        cargo = d.cargo(ship)
        steps_left = (
            0 if ship.target != NOWHERE else d.rules._tables.move[Kind.TRANSPORT] - ship.spent
        )
        if ship.target not in (NOWHERE, target):
            continue
        ready = Counter(u.kind for u in cargo if u.owner == d.power and not u.status & Status.DONE)
        loads = [tuple((ready & left).elements())] if aboard else _loads(troops, cargo)
        for port, beach, load in product(ports, beaches, filter(None, loads)):
            if (length := steps[ship.region, port] + steps[port, beach]) <= steps_left:
                plan = _Voyage(d, ship, port, beach, None if aboard else origin, target, load)
                voyages[-len(load), length, plan.likeness, port, beach, load] = plan.make
    if not voyages:
        refuse(
            f"no transport with room can take it from {names[origin]} to {names[target]}; if an "
            "earlier order took the only one in reach, give this one first"
        )
    return (voyages[key] for key in sorted(voyages))


def _loads(troops: Kinds, cargo: list[UnitData]) -> list[tuple[int, ...]]:
    """B-TRN-1: what a transport could add to its cargo, which is one unit and one on foot."""
    others = sorted(troops, reverse=True)
    feet = [kind for kind in others if has(FOOT, kind)]
    if cargo:
        fitting = [] if len(cargo) > 1 else others if has(FOOT, cargo[0].kind) else feet
        return [(kind,) for kind in fitting]
    pairs = [(a, b) for a, b in product(others, feet) if a != b or troops[a] > 1]
    # Pair each heavy unit with one on foot, before two on foot share a transport.
    mixed = [pair for pair in pairs if not has(FOOT, pair[0])]
    return [*(mixed or pairs), *((kind,) for kind in others)]


class _Voyage:
    """One transport's part of a landing. `shore` is where it loads, if it has to."""

    def __init__(
        self,
        d: Dialogue,
        ship: UnitData,
        port: int,
        beach: int,
        shore: int | None,
        target: int,
        load: tuple[int, ...],
    ) -> None:
        self._d, self._ship, self._port, self._beach = d, ship, port, beach
        self._shore, self._target, self._load = shore, target, load
        self._zone, self._spent = ship.region, ship.spent
        self._cargo = sorted((u.kind, u.status & Status.LOADED) for u in d.cargo(ship))
        self._begun = False
        self.likeness = ship.region, ship.spent, ship.target, tuple(self._cargo)

    def make(self) -> Kinds:
        self._sail(self._port)
        if self._shore is not None:
            for kind in self._load:
                self._embark(self._shore, kind)
        self._sail(self._beach)
        if self._shore is not None and self._d.phase == Phase.COMBAT_MOVE:
            self._d.say(self._target)  # B-TRN-6: all that it has just loaded goes ashore
        else:
            for kind in self._load:
                self._disembark(kind)
        return Counter(self._load)

    def _is_ours(self, ship: UnitData) -> tuple[bool, ...]:
        """The game does not tell like transports apart, so ours is known by its cargo and moves."""
        cargo = sorted((u.kind, u.status & Status.LOADED) for u in self._d.cargo(ship))
        return ship.owner == self._ship.owner, cargo == self._cargo, ship.spent == self._spent

    def _under_way(self) -> bool:
        return self._begun and on_voyage(self._d)

    def _sail(self, goal: int) -> None:
        d, steps = self._d, distances(self._d.rules, "sea")
        while self._zone != goal:
            if self._under_way():
                nearer = [z for z in d.offered() if z < len(steps)]
                nearer = [z for z in nearer if steps[z, goal] < steps[self._zone, goal]]
                if not nearer:
                    refuse(f"the transport cannot go on to {d.board.names[goal]}")
                stop = min(nearer, key=lambda zone: has(d.s.hostile_sea, zone))
                d.say(stop)
            else:
                d.say(self._zone)
                d.say(stop := goal)
                choose(d, Kind.TRANSPORT, 1, Verb.MOVE, self._is_ours)
                take_route(d)
            self._spent += int(steps[self._zone, stop])
            self._zone, self._begun = stop, True

    def _embark(self, shore: int, kind: int) -> None:
        d, under_way = self._d, self._under_way()
        d.say(shore)
        if not under_way:
            d.say(self._zone)
        choose(d, kind, 1, Verb.MOVE, None)
        if d.asks(Stage.WHICH) and d.s.resume == Stage.TRANSPORT_CHOSEN:
            d.which(self._is_ours)
        self._cargo, self._begun = sorted([*self._cargo, (kind, Status.LOADED)]), True

    def _disembark(self, kind: int) -> None:
        d = self._d
        if not self._under_way():
            d.say(self._zone)
        d.say(self._target)

        def is_aboard_ours(unit: UnitData) -> tuple[bool, ...]:
            ship = d.unit(unit.aboard)
            return *self._is_ours(ship), ship.target == self._target

        choose(d, kind, 1, Verb.MOVE, is_aboard_ours)
        take_route(d)
        if d.phase == Phase.NONCOMBAT_MOVE:
            self._cargo.remove(max(aboard for aboard in self._cargo if aboard[0] == kind))
