"""The whole orders that are open to a power, for a person to choose among."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from warboard.engine.anniversary.data.vocabulary import KIND_NAMES
from warboard.engine.anniversary.orders.base import Force, find, named, reach
from warboard.engine.anniversary.orders.dialogue import Dialogue, half_entered
from warboard.engine.anniversary.orders.distances import distances
from warboard.engine.anniversary.orders.economy import Buy, Place
from warboard.engine.anniversary.orders.landings import Land
from warboard.engine.anniversary.orders.moves import Airlift, Barrage, Move, Raid, ready_units
from warboard.engine.anniversary.orders.situation import Situation
from warboard.engine.anniversary.terms import (
    FIRST_NUMBER,
    LAND_UNITS,
    Kind,
    Phase,
    Stage,
    Tech,
    Verb,
)
from warboard.engine.compile.sets import each, has
from warboard.engine.game import Game
from warboard.engine.notation.order import Order

_FORMS: dict[int, str] = {Stage.BUY: "buy", Stage.FROM: "move", Stage.PLACE: "place"}
_MOVES: dict[str, type[Move | Land]] = {
    "move": Move,
    "land": Land,
    "raid": Raid,
    "barrage": Barrage,
    "airlift": Airlift,
}


class Way(NamedTuple):
    """An order, before its force has been chosen."""

    order: str  # "buy", "place", or a key of _MOVES
    origin: str = ""
    destination: str = ""
    via: str | None = None

    def given(self, force: Force | None) -> Order:
        if self.order == "buy":
            return Buy(force or {})
        if self.order == "place":
            return Place(self.destination, force)
        return _MOVES[self.order](self.origin, self.destination, force, self.via)


class Offer(NamedTuple):
    way: Way
    force: Counter[str]  # the most that one order can take
    limits: Counter[str]  # of each kind, if others stay behind to make room


def form_of(game: Game) -> str | None:
    """The sort of whole order that can begin now, if any: "buy", "move" or "place"."""
    d = Dialogue(game)
    if d.given and not half_entered(game):  # the game gave its first, forced answers
        return "place" if d.phase == Phase.MOBILISE else "move"
    return _FORMS.get(d.s.stage)


def origins(game: Game) -> list[str]:
    """From where a force can move, or be fetched by transports."""
    direct, d = Situation(game).origins(), Dialogue(game)
    garrisons = {unit.region for unit in ready_units(d, None) if has(LAND_UNITS, unit.kind)}
    others = (d.board.names[region] for region in sorted(garrisons))
    return direct + [name for name in others if name not in direct and any(beaches(game, name))]


def destinations(game: Game, origin: str) -> list[str]:
    return list(dict.fromkeys([*Situation(game).destinations(origin), *beaches(game, origin)]))


def sites(game: Game) -> list[str]:
    """Where new units can be placed."""
    found: dict[int, None] = {}
    for kind in (answer for answer in Dialogue(game).offered() if answer < FIRST_NUMBER):
        d = Dialogue(game)
        d.say(kind)
        found |= dict.fromkeys(d.offered())
    return [Dialogue(game).board.names[region] for region in found]


def moves(game: Game, origin: str, destination: str) -> list[Offer]:
    """Each way for units to get from one region to the other, those with land units first."""
    d = Dialogue(game)
    start, end = (find(d.board.names, name) for name in (origin, destination))
    ways = [Way(order, origin, destination) for order in _MOVES if order != "land"]
    zones = () if has(d.board.sea, end) else each(d.board.borders[end] & d.board.sea)
    ways[1:1] = [Way("land", origin, destination, d.board.names[z]) for z in zones]
    ready = named(Counter(unit.kind for unit in ready_units(d, start)))
    offers = [offer for way in ways if (offer := _offer(game, way, ready))]
    # From a transport beside the shore, a landing does what a move does.
    direct = next((offer.force for offer in offers if offer.way.order == "move"), Counter())
    offers = [o for o in offers if o.way.via != origin or not o.force <= direct]
    return sorted(
        offers, key=lambda o: o.way.order not in ("move", "land") or not _has_troops(o.force)
    )


def placements(game: Game, region: str) -> list[Offer]:
    offer = _offer(game, Way("place", destination=region), Situation(game).unplaced)
    return [offer] if offer else []


def room_to_place(game: Game) -> int:
    """B-MOB-2, B-TECH-8, V-PRO-1: the capacity of the mover's factories and cities together."""
    d = Dialogue(game)
    t, s = d.rules._tables, d.s
    improved = has(s.technologies[d.power], Tech.INCREASED_FACTORY_PRODUCTION)
    owned = (s.factories | (t.cities if t.variant else 0)) & s.land[d.power] & ~s.dormant
    values = {site: int(t.ipc[site]) for site in each(owned)}
    return sum(
        max(value + 2 * (improved and value >= 3) - int(s.damage[site]), 0)
        for site, value in values.items()
    )


def may_finish(game: Game) -> bool:
    return Verb.DONE in Dialogue(game).offered()


def _offer(game: Game, way: Way, ready: Counter[str]) -> Offer | None:
    force = reach(game, way.given(None))
    if not force:
        return None
    limits = force.copy()
    if way.order in ("land", "place") or _is_loading(game, way):
        for kind in (kind for kind in ready if force[kind] or reach(game, way.given({kind: 1}))):
            limits[kind] = ready[kind]
    return Offer(way, force, Counter({kind: limits[kind] for kind in KIND_NAMES if limits[kind]}))


def _has_troops(force: Counter[str]) -> bool:
    return any(has(LAND_UNITS, KIND_NAMES.find(kind)) for kind in force)


def _is_loading(game: Game, way: Way) -> bool:
    situation = Situation(game)
    return situation.region(way.destination).sea and not situation.region(way.origin).sea


def beaches(game: Game, origin: str) -> Iterator[str]:
    """The territories to which transports can take some of the land units in `origin`."""
    d = Dialogue(game)
    start, board, steps = find(d.board.names, origin), d.board, distances(d.rules, "sea")
    aboard = has(board.sea, start)
    if not any(has(LAND_UNITS, unit.kind) for unit in ready_units(d, start)):
        return
    shores = 0
    for ship in ready_units(d, start if aboard else None, Kind.TRANSPORT):
        left = d.rules._tables.move[Kind.TRANSPORT] - ship.spent
        for port in [start] if aboard else each(board.borders[start] & board.sea):
            for zone in (steps[ship.region, port] + steps[port] <= left).nonzero()[0].tolist():
                shores |= board.borders[zone]
    shores &= d.s.hostile if d.phase == Phase.COMBAT_MOVE else d.s.friendly | d.s.claimable
    for name in board.listed(shores & ~board.sea):
        if name != origin and reach(game, Land(origin, name)):
            yield name
