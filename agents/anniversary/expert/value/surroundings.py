"""What bears on a region from more than a march away. A climb follows only the landings."""

from collections.abc import Sequence
from typing import Annotated, Protocol

from warboard.agents.anniversary.assessment.distances import fill_rings
from warboard.agents.anniversary.expert.value import landings
from warboard.agents.anniversary.expert.value.board import (
    Board,
    onward,
    powers_of,
    roster_of,
    spread,
)
from warboard.agents.anniversary.forces import FORCE, Force, Real
from warboard.agents.anniversary.weights import side_number
from warboard.engine.anniversary.movement import reach
from warboard.engine.anniversary.relations import has_tech, near
from warboard.engine.anniversary.state import (
    MAX_RANGE,
    MAX_REGIONS,
    Numbers,
    RegionSets,
    State,
    Tables,
    record_dtype,
)
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIER_AIRCRAFT,
    CARRIERS,
    OWNERS,
    POWERS,
    Kind,
    Tech,
)
from warboard.engine.compile.casts import real
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import clear_record, copy_record, temporary
from warboard.engine.compile.sets import STORED, Regions, each, empty, has, only
from warboard.engine.compile.vectors import accumulate


class _Scratch(Protocol):
    near_land: Annotated[Numbers, STORED, (2, MAX_RANGE + 1)]  # by side, then range
    near_deck: Annotated[RegionSets, STORED, (MAX_RANGE + 1,)]
    bases: Annotated[RegionSets, STORED, (POWERS,)]  # where each has aircraft or carriers


class _Tally(Protocol):
    troops: Real
    ships: Real
    aircraft: Real
    lift: Real
    output: Real


_TALLY = record_dtype(_Tally)


class _Tallies(Protocol):
    regions: Annotated[Sequence[_Tally], _TALLY, (MAX_REGIONS,)]


_SCRATCH, _TALLIES = record_dtype(_Scratch), record_dtype(_Tallies)


@rule
def _strike_range(
    t: Tables, s: State, scratch: _Scratch, origin: int, power: int, kind: int
) -> Regions:
    """Where an aircraft could attack and land again, if need be on a carrier that meets it."""
    long_range = has_tech(s, power, Tech.LONG_RANGE_AIRCRAFT)
    steps = min(t.move[kind] + long_range * t.extra_range[kind], MAX_RANGE)
    seen = frontier = only(origin)
    found = seen & t.sea
    for distance in range(1, steps + 1):
        frontier = near(t, frontier) & ~seen & ~t.closed
        seen |= frontier
        left = steps - distance
        found |= frontier & scratch.near_land[side_number(power), left]
        if has(CARRIER_AIRCRAFT, kind):
            found |= frontier & scratch.near_deck[left]
    return found


@rule
def _find_decks(t: Tables, b: Board, power: int, zones: Regions, scratch: _Scratch) -> None:
    side, found = side_number(power), empty()
    for zone in each(zones):
        kinds = roster_of(b, zone, power).kinds
        if kinds & CARRIER_AIRCRAFT:  # it may be an ally's
            found |= only(zone)
        if kinds & CARRIERS:
            passable = onward(b, side, only(zone)) & ~b.blocked[side] | only(zone)
            found |= passable | onward(b, side, passable)
    fill_rings(t, scratch.near_deck, found, t.everywhere)


@rule
def find_distant_threats(t: Tables, s: State, b: Board) -> None:
    """In place of what the board had."""
    scratch: _Scratch = temporary(_SCRATCH)
    dropped: Force = temporary(FORCE)
    copy_record(dropped, b.profiles[Kind.PARATROOPER])
    # Its first strike is worth about as much as keeping that attack for the whole battle.
    dropped.pips, dropped.squares = t.drop_attack, t.drop_attack**2
    for side in range(2):
        fill_rings(t, scratch.near_land[side], b.held[side], t.everywhere)
    for power in each(t.playing):
        scratch.bases[power] = empty()
    for region in range(t.region_count):
        b.distant[region] = 0
        for power in each(b.powers[region] & t.playing):
            if roster_of(b, region, power).kinds & (AIRCRAFT | CARRIERS):
                scratch.bases[power] |= only(region)
    for power in each(t.playing):
        _find_decks(t, b, power, scratch.bases[power] & t.sea, scratch)
        for origin in each(scratch.bases[power] & ~s.dormant):
            roster, left = roster_of(b, origin, power), real(b.left[side_number(power), origin])
            kinds, counts = roster.kinds, roster.counts
            for kind in each(kinds & AIRCRAFT):
                if t.attack[kind]:
                    regions = _strike_range(t, s, scratch, origin, power, kind)
                    spread(b, power, b.profiles[kind], left * counts[kind], regions)
            airborne = has(kinds, Kind.TRANSPORT_PLANE) and has(kinds, Kind.PARATROOPER)
            if airborne and has(t.cities, origin):  # V-UNIT-3
                drops = left * min(counts[Kind.TRANSPORT_PLANE], counts[Kind.PARATROOPER])
                regions = reach.fly(t, origin, t.drop_range, ~t.closed) & ~t.sea
                spread(b, power, dropped, drops, regions)
    landings.find(t, b)


@rule
def _tally(t: Tables, b: Board, side: int, tallies: _Tallies) -> Regions:
    """Returns the regions where the side has anything."""
    found = empty()
    for region in range(t.region_count):
        tally = tallies.regions[region]
        clear_record(tally)
        tally.output = b.output[region] * has(b.held[side], region)
        for power in each(b.powers[region] & powers_of(side)):
            guard = b.stacks[region * OWNERS + power].guard
            tally.aircraft += guard.air_worth
            if has(t.sea, region):
                tally.ships += guard.worth
                tally.lift += guard.baggage
            else:
                tally.troops += guard.worth
        if tally.output or b.powers[region] & powers_of(side):
            found |= only(region)
    return found


@rule
def _sum(tallies: _Tallies, regions: Regions, total: _Tally) -> None:
    clear_record(total)
    for region in each(regions):
        accumulate(total, tallies.regions[region], 1.0)


@rule
def find_contexts(t: Tables, s: State, b: Board) -> None:
    tallies: _Tallies = temporary(_TALLIES)
    total: _Tally = temporary(_TALLY)
    b.contested = empty()
    for side in range(2):
        present = _tally(t, b, side, tallies)
        for region in each(t.everywhere & ~t.closed):
            context, at_sea = b.contexts[side * MAX_REGIONS + region], has(t.sea, region)
            inner = only(region) | onward(b, side, only(region))
            second = onward(b, side, inner) & ~inner
            third = onward(b, side, second) & ~inner & ~second
            beyond = (third | onward(b, side, third)) & ~inner & ~second
            adjacent = t.borders[region] | only(region)
            around = near(t, near(t, adjacent))
            _sum(tallies, second & present, total)
            context.second = total.ships + total.troops
            _sum(tallies, beyond & present, total)
            context.beyond = total.ships + total.troops
            _sum(tallies, adjacent & present, total)
            context.output = total.output
            _sum(tallies, around & present, total)
            context.far_output, context.aircraft = total.output - context.output, total.aircraft
            context.others = total.troops if at_sea else total.lift
            reached = bool((around | beyond) & present) or b.distant[region] & powers_of(side) != 0
            if has(b.held[1 - side], region) and reached:
                b.contested |= only(region)
