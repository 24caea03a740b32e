"""Orders that send units from one region to another."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np

from warboard.engine.anniversary.data.entries import read_log
from warboard.engine.anniversary.data.export import UnitData
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES
from warboard.engine.anniversary.orders.base import (
    FORCE,
    Force,
    Kinds,
    find,
    in_parts,
    kinds_of,
    reach,
    some_of,
)
from warboard.engine.anniversary.orders.dialogue import Dialogue, Preference
from warboard.engine.anniversary.terms import (
    FIRST_KIND,
    FIRST_NUMBER,
    LAND_UNITS,
    NOWHERE,
    Event,
    Kind,
    Phase,
    Stage,
    Status,
    Verb,
)
from warboard.engine.anniversary.words.moves import Obstacles
from warboard.engine.anniversary.words.plain import force_name
from warboard.engine.anniversary.words.wording import piece
from warboard.engine.compile.sets import has
from warboard.engine.game import Game
from warboard.engine.notation.order import Order, refuse, written

MOVE_PHASES = Phase.COMBAT_MOVE, Phase.NONCOMBAT_MOVE


def expect_move(d: Dialogue) -> None:
    if not d.given or d.phase not in MOVE_PHASES:
        d.expect(Stage.FROM)


def ready_units(d: Dialogue, region: int | None, kind: int | None = None) -> list[UnitData]:
    """The mover's units that may still have a move, in one region or of one kind."""
    units = np.asarray(d.game._state["units"][0, : d.s.unit_top])
    ready = (units["owner"] == d.power) & (units["status"] & (Status.DONE | Status.FROZEN) == 0)
    ready &= units["region"] != NOWHERE if region is None else units["region"] == region
    if kind is not None:
        ready &= units["kind"] == kind
    return list(map(UnitData._make, units[ready].tolist()))


def places_by_kind(d: Dialogue, origin: int) -> dict[int, list[int]]:
    """Where each kind of unit in a region can go, on any mission."""
    start, found = d.fork(), defaultdict(list)
    start.say(origin)
    for place in (answer for answer in start.offered() if answer < FIRST_KIND):
        trial = start.fork()
        trial.say(place)
        for answer in trial.offered():
            if FIRST_KIND <= answer < FIRST_NUMBER:
                found[answer - FIRST_KIND].append(place)
    return dict(found)


def on_voyage(d: Dialogue) -> bool:
    """Whether a transport must go on with its combat move, or has been sent on unasked."""
    return d.phase == Phase.COMBAT_MOVE and (bool(d.given) or d.asks(Stage.VOYAGE))


def choose(d: Dialogue, kind: int, most: int, mission: int, preference: Preference | None) -> int:
    """Answer what goes, on which mission and how many, and return how many do."""
    d.say(FIRST_KIND + kind)
    d.which(preference)
    d.say(mission)
    return d.amount(most)


def take_route(d: Dialogue, via: int | None = None) -> None:
    """Enter by `via`; without it, directly if that is possible."""
    if via is None:
        ways, origin = d.offered(), d.s.order.origin
        via = origin if origin in ways else ways[0]
    d.say(via)


def take_along(d: Dialogue, wanted: Kinds) -> Kinds:
    """B-TECH-10, V-UNIT-2: let as many of `wanted` follow as may."""
    taken: Kinds = Counter()
    while d.asks(Stage.FOLLOWERS):
        kind = next((k for k in wanted - taken if FIRST_KIND + k in d.offered()), None)
        if kind is None:
            d.say(Verb.DONE)
        else:
            d.say(FIRST_KIND + kind)
            d.which()
            taken[kind] += d.amount(wanted[kind] - taken[kind])
    return taken


@written(
    "move {force}? from {origin} to|into {destination} [via|through {via}]",
    "move {force}? to|into {destination} from {origin} [via|through {via}]",
    "attack {destination} from {origin} [with {force}] [via|through {via}]",
    "attack {destination} with {force} from {origin} [via|through {via}]",
    force=FORCE,
)
@dataclass(frozen=True)
class Move(Order):
    """Move a force, or without one all that can go. `via` is the space to enter from."""

    origin: str
    destination: str
    force: Force | None = None
    via: str | None = None

    _mission: ClassVar[Verb] = Verb.MOVE

    def _enter(self, d: Dialogue) -> Kinds:
        origin, destination = (find(d.board.names, end) for end in (self.origin, self.destination))
        via = None if self.via is None else find(d.board.names, self.via)
        expect_move(d)

        def attempts(left: Kinds) -> Iterator[Callable[[], Kinds]]:
            kinds = set(left)
            if self.force is None:  # with no units there, any kind gets the reason
                kinds = {unit.kind for unit in ready_units(d, origin)} or {Kind.INFANTRY}
            # B-MOVE-11: escorts go before their transports.
            for kind in sorted(kinds, key=lambda kind: (kind == Kind.TRANSPORT, kind)):
                yield partial(self._send, d, origin, destination, via, kind, left)

        return in_parts(d, self.force, attempts)

    def _remedies(self, game: Game) -> Iterator[str]:
        d, most = Dialogue(game, explains=False), reach(game, replace(self, force=None))
        names, obstacles = d.board.names, Obstacles(game)
        origin, destination = find(names, self.origin), find(names, self.destination)
        expect_move(d)
        places = places_by_kind(d, origin)
        if most:
            yield f"the most that can go is {force_name(most)}"
        elif not any(destination in ends for ends in places.values()):
            yield obstacles.to_entering(origin, destination)
        wanted = places if self.force is None else kinds_of(self.force)
        for kind in [kind for kind in wanted if KIND_NAMES[kind] not in most][:3]:
            if most and destination not in places.get(kind, ()):
                yield obstacles.to_sending(kind, origin, destination)
            if ends := some_of(names[place] for place in places.get(kind, ())):
                yield f"your {piece(kind, 2)} in {names[origin]} can go to {ends}"

    def _send(
        self, d: Dialogue, origin: int, destination: int, via: int | None, kind: int, left: Kinds
    ) -> Kinds:
        def laden(unit: UnitData) -> tuple[int, int]:
            return len(d.cargo(unit)), -unit.spent

        d.say(origin)
        d.say(destination)
        preference = laden if kind == Kind.TRANSPORT else None
        sent = Counter({kind: choose(d, kind, left[kind], self._mission, preference)})
        loading = has(LAND_UNITS, kind) and has(d.board.sea, destination)
        if loading:
            while d.asks(Stage.WHICH) and d.s.resume == Stage.TRANSPORT_CHOSEN:
                d.which(laden)
        else:
            marches = d.phase == Phase.COMBAT_MOVE and has(LAND_UNITS, kind)
            take_route(d, via if marches or d.asks(Stage.ROUTE) else None)
            while d.asks(Stage.WHICH) and d.s.resume == Stage.PASSENGER_CHOSEN:
                d.which()
            sent += take_along(d, left - sent)
        if on_voyage(d) and (
            loading or (kind == Kind.TRANSPORT and _could_not_stop(d, destination))
        ):
            refuse("in the combat move that transport would have to land troops: order a `land`")
        return sent


def _could_not_stop(d: Dialogue, zone: int) -> bool:
    """Whether a transport had to go on from `zone`. If the phase is over, only the log tells."""
    return not d.over or any(
        entry.event in (Event.LOADED, Event.ASSAULT)
        or (entry.event == Event.MOVED and entry.kind == Kind.TRANSPORT and entry.origin == zone)
        for entry in read_log(d.s)
    )


def _aimed(verbs: str) -> tuple[str, str]:
    return (
        verbs + " {destination} from {origin} [with {force}] [via {via}]",
        verbs + " {destination} with {force} from {origin}",
    )


@written(*_aimed("raid|bomb"), force=FORCE)
class Raid(Move):
    """Bomb a territory, escort its bombers, or fire rockets or V1s at it."""

    _mission = Verb.RAID


@written(*_aimed("barrage"), force=FORCE)
class Barrage(Move):
    """Fire AA guns at a neighbouring territory."""

    _mission = Verb.BARRAGE


@written("airlift {force}? from {origin} to {destination} [via {via}]", force=FORCE)
class Airlift(Move):
    """Send planes, each with a passenger. The force is the planes."""

    _mission = Verb.CARRY
