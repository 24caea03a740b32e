"""What holds a move up, as data: aircraft that have yet to land, and landings without an escort."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from warboard.engine.anniversary.data.export import UnitData, read_units
from warboard.engine.anniversary.data.records import settled
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES
from warboard.engine.anniversary.movement import landing, reach, transports
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIER_AIRCRAFT,
    CARRIERS,
    FIRST_KIND,
    LAND_UNITS,
    NONE,
    NOWHERE,
    Kind,
    Phase,
    Stage,
    Status,
)
from warboard.engine.compile.sets import Regions, each, has, only
from warboard.engine.game import Game

_ANSWERED: dict[int, int] = {Stage.FROM: 0, Stage.TO: 1, Stage.WHAT: 2}  # of a move's questions


class Stranded(NamedTuple):
    """The mover's aircraft in a region where they cannot all stay."""

    region: str
    units: dict[str, int]
    without_place: int  # of those; at sea, the rest fit on the carriers there
    landings: list[str]  # where any of them may fly now, the nearest first
    carriers: list[str]  # the zones from which a carrier may sail to them now
    new_carrier: bool  # one that has been bought could be placed there


def stranded_aircraft(game: Game) -> list[Stranded]:
    """In the noncombat move and while placing units. Those with no way out will be lost."""
    rules: Any = game.ruleset
    t, s, board = rules._tables, settled(game._state), rules._board
    if game.done or s.phase not in (Phase.NONCOMBAT_MOVE, Phase.MOBILISE):
        return []
    units, found = read_units(s), []
    carriers = [unit for unit in units if _is_ready(s, unit) and has(CARRIERS, unit.kind)]
    for region, aircraft, without_place in _without_places(t, s, units):
        landings = {
            place
            for unit in {(u.kind, u.spent): u for u in aircraft if _is_ready(s, u)}.values()
            for place in each(_in_range(t, s, unit))
            if not has(t.sea, place) or _may_move(game, unit, place)
        }
        ports = {
            ship.region
            for ship in carriers
            if has(t.sea, region) and ship.region != region and _may_move(game, ship, region)
        }
        counts = Counter(unit.kind for unit in aircraft)
        found.append(
            Stranded(
                board.names[region],
                {KIND_NAMES[kind]: counts[kind] for kind in sorted(counts)},
                without_place,
                [
                    board.names[place]
                    for place in sorted(landings, key=partial(_flight, t, s, region))
                ],
                [board.names[port] for port in sorted(ports)],
                landing.has_new_carrier(s)
                and has(t.sea, region)
                and bool(t.borders[region] & s.sites),
            )
        )
    return found


def _without_places(
    t: Tables, s: State, units: list[UnitData]
) -> Iterator[tuple[int, list[UnitData], int]]:
    """B-NCM-6: each such region, the mover's aircraft there, and how many of them cannot stay."""
    own = [u for u in units if u.owner == s.power and has(AIRCRAFT, u.kind) and u.aboard == NONE]
    for region in sorted({unit.region for unit in own} - {NOWHERE}):
        here = [unit for unit in own if unit.region == region]
        if has(t.sea, region):
            friends = [u for u in units if u.region == region and has(s.friends, u.owner)]
            room = sum(int(t.aircraft[u.kind]) - has(CARRIER_AIRCRAFT, u.kind) for u in friends)
            too_large = [unit for unit in here if not has(CARRIER_AIRCRAFT, unit.kind)]
            here, count = here if room < 0 else too_large, max(-room, 0) + len(too_large)
        else:
            unsafe = s.phase == Phase.NONCOMBAT_MOVE and not has(s.near_land[0], region)
            here = [unit for unit in here if unit.spent and unsafe]
            count = len(here)
        if count:
            yield region, here, count


def _is_ready(s: State, unit: UnitData) -> bool:
    idle = unit.region != NOWHERE and not unit.status & (Status.DONE | Status.FROZEN)
    return unit.owner == s.power and idle and s.phase != Phase.MOBILISE


def _in_range(t: Tables, s: State, aircraft: Any) -> Regions:
    """The safe territories that an aircraft reaches, and the zones where a carrier might be."""
    decks = s.near_deck[0] if has(CARRIER_AIRCRAFT, aircraft.kind) else 0
    reached = reach.fly(t, aircraft.region, reach.range_of(t, s, aircraft), s.open_sky)
    return reached & (s.near_land[0] | decks) & s.may_stop & ~only(aircraft.region)


def _flight(t: Tables, s: State, origin: int, destination: int) -> tuple[int, int]:
    return reach.flight_distance(t, origin, destination, s.open_sky), destination


def _may_move(game: Game, unit: UnitData, destination: int) -> bool:
    """Whether the rules allow the move, as tried on a copy. They give sole answers themselves."""
    rules: Any = game.ruleset
    trial, s = game.clone(), settled(game._state)
    given = [s.order.origin, s.order.destination, FIRST_KIND + s.order.kind][
        : _ANSWERED.get(s.stage, 3)
    ]
    for answer in (unit.region, destination, FIRST_KIND + unit.kind):
        action = answer if answer < FIRST_KIND else answer - FIRST_KIND + len(rules.regions)
        if given:
            if given.pop(0) != answer:
                return False
        elif trial._mask[action]:
            trial.step(action)
            s = settled(trial._state)
            given = s.forced[: s.forced_count, 0].tolist()
        else:
            return False
    return True


def missing_escorts(game: Game, origin: str, territory: str | None = None) -> list[str]:
    """B-MOVE-11: the hostile zones from which troops in `origin` could land, given an escort there.

    `origin` is a territory, or a zone where they are aboard. By default any assault will do.
    """
    rules: Any = game.ruleset
    t, s, board = rules._tables, settled(game._state), rules._board
    start = board.names.find(origin)
    beaches = s.beaches
    if territory is not None:
        target = board.names.find(territory)
        beaches = t.borders[target] if has(s.hostile, target) else 0
    if game.done or s.phase != Phase.COMBAT_MOVE:
        return []
    unescorted = s.hostile_sea & ~transports._escorted(t, s)
    return board.listed(beaches & unescorted & _voyages(t, s, start))


def _voyages(t: Tables, s: State, origin: int) -> Regions:
    """The zones to which transports could take troops from `origin`, if escorts were everywhere."""
    units, found = read_units(s), 0
    troops = [
        unit
        for unit in units
        if _is_ready(s, unit)
        and unit.region == origin
        and has(LAND_UNITS & t.combatants, unit.kind)
    ]
    ships: list[Any] = [u for u in units if _is_ready(s, u) and u.kind == Kind.TRANSPORT]
    for ship in ships:
        steps = transports._steps_left(t, s, ship)
        if any(unit.aboard == ship.number for unit in troops):
            found |= transports._within(t, s, origin, steps, t.sea)
        elif any(unit.aboard == NONE and transports._fits(s, unit.kind, ship) for unit in troops):
            for outward in range(steps + 1):
                ports = transports._within(t, s, ship.region, outward, 0) & t.borders[origin]
                for port in each(ports & ~s.hostile_sea):  # B-TRN-3
                    found |= transports._within(t, s, port, steps - outward, t.sea)
    return found
