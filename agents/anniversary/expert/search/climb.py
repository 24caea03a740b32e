"""Threshold accepting over a plan: sweeps of random changes, each kept if the value rises.

At first a change is also kept if it loses less than a tolerance, which falls as the work is done.
"""

from warboard.agents.anniversary.expert.plan import outcome
from warboard.agents.anniversary.expert.plan.record import TROOPS, Plan
from warboard.agents.anniversary.expert.search import attacks, chance, moves, purchases, voyages
from warboard.agents.anniversary.expert.value.board import onward
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import NOWHERE, OWNERS, Kind
from warboard.engine.compile.casts import wide
from warboard.engine.compile.interrupts import listen
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import Regions, each, empty, has, only

_PATIENCE = 6  # sweeps without a gain, for each 10,000 of work allowed
_COOLING = 0.6  # the share of the work after which only gains are kept
_LARGE = 15.0  # IPCs of a stack that is worth moving as one


@rule
def _judge(t: Tables, s: State, p: Plan) -> int:
    moves.rescue_aircraft(t, s, p)
    return 1 if outcome.judge(t, s, p) else 0


@rule
def _try_attacks(t: Tables, s: State, p: Plan) -> int:
    gains, waiting = 0, p.targets & p.theatre
    while waiting:
        target = chance.any_of(p, waiting)
        waiting &= ~only(target)
        if p.spots[target].sent_kinds and chance.likely(p, 65):
            attacks.call_off(t, s, p, target)
            if chance.likely(p, 35):
                gains += _judge(t, s, p)
                continue
        if attacks.make(t, s, p, target):
            gains += _judge(t, s, p)
        else:
            outcome.take_back(t, s, p)
    return gains


@rule
def _stacks(t: Tables, p: Plan) -> Regions:
    """Where the plan leaves much, or leaves something of worth in danger."""
    found = empty()
    for region in each((p.havens | t.sea) & p.theatre):
        spot = p.spots[region]
        if spot.ending_kinds and has(p.board.powers[region], p.power):
            guard = p.board.stacks[region * OWNERS + p.power].guard
            if guard.worth + guard.baggage >= _LARGE:
                found |= only(region)
        if spot.peril * p.board.worth[region] > 3:
            found |= only(region)
    return found


@rule
def _try_marches(t: Tables, s: State, p: Plan) -> int:
    gains = 0
    for origin in each(p.origins & p.theatre):
        if chance.likely(p, 25):
            attacks.call_off_from(t, s, p, origin)
        moves.march(t, s, p, origin)
        gains += _judge(t, s, p)
    for region in each(_stacks(t, p)):
        around = onward(p.board, p.side, only(region)) & (p.havens | t.sea)
        other = chance.better_of_two(p, around, TROOPS)
        if other != NOWHERE and chance.likely(p, 40):
            moves.redirect(t, s, p, region, other)
        else:
            moves.gather(t, s, p, other if other != NOWHERE and chance.likely(p, 40) else region)
        gains += _judge(t, s, p)
    return gains


@rule
def _try_groups(t: Tables, s: State, p: Plan) -> int:
    gains = 0
    for number in range(p.group_count):
        group = p.groups[number]
        if not has(p.theatre, group.origin):
            continue
        if group.kind == Kind.TRANSPORT:
            for _ in range(2):
                zone = voyages.ferry(t, s, p, group.start)
                if zone != NOWHERE and p.spots[zone].ending_kinds:
                    moves.call_aircraft(t, s, p, zone, group.origin, 100)
                gains += _judge(t, s, p)
        elif not p.pieces[group.start].aboard:
            moves.shift(t, s, p, group)
            gains += _judge(t, s, p)
    return gains


@rule
def _try_new_units(t: Tables, s: State, p: Plan) -> int:
    gains = 0
    for _ in range(5 if p.piece_count > p.first_new and p.sites & p.theatre else 0):
        purchases.place_elsewhere(t, s, p)
        gains += _judge(t, s, p)
        if p.buying:
            purchases.buy_otherwise(t, s, p)
            gains += _judge(t, s, p)
    return gains


@rule
def climb(t: Tables, s: State, p: Plan, work: int, heat: float) -> None:
    """Whole sweeps, at least one, until so many regions have been judged or nothing helps.

    A sweep that does no work has nothing to try, and is the last. So `work` bounds their number.
    """
    idle, began = 0, wide(p.work)
    while idle < 2 + _PATIENCE * work // 10_000:
        listen()
        before = wide(p.work)
        warmth = max(1 - (before - began) / (_COOLING * work + 1), 0.0)
        p.tolerance = heat * p.style.temperature * warmth
        gains = _try_attacks(t, s, p) + _try_marches(t, s, p)
        gains += _try_groups(t, s, p) + _try_new_units(t, s, p)
        idle = 0 if gains or p.tolerance else idle + 1
        if p.work - began >= work or p.work == before:
            break
