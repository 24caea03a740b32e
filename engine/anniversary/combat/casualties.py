"""Taking hits (B-CBT-6 to 9).

Submarines cannot hit aircraft, and aircraft without a destroyer cannot hit submarines. So a side
with h hits to take may put at most `submarine_hits` of them on submarines and `aircraft_hits` on
aircraft. Those are the only limits, so no choice within them can waste a hit: choosing until
nothing more fits always uses the same number. (The legal choices form a matroid.)
"""

from warboard.engine.anniversary.combat import fire, forces
from warboard.engine.anniversary.machinery import log, pool
from warboard.engine.anniversary.machinery.questions import (
    amount,
    candidate,
    likeness,
    offer_amounts,
    offer_kinds,
    pick,
)
from warboard.engine.anniversary.movement import landing
from warboard.engine.anniversary.state import MAX_UNITS, State, Tables, Unit
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    ATTACKER,
    CARRIERS,
    DEFENDER,
    NONE,
    NOWHERE,
    SUBMARINES,
    SURFACE_WARSHIPS,
    TAKEN_LAST,
    Event,
    Kind,
    Stage,
    Status,
)
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import each, first, has, size


@rule
def take(s: State, sudden: bool, then: int) -> None:
    """Have both sides take their hits. `sudden` casualties do not fire back."""
    s.battle.sudden, s.battle.then, s.stage = sudden, then, Stage.CASUALTY


@rule
def _room(s: State, side: int, kind: int) -> int:
    """How many of the hits could go to a kind."""
    battle = s.battle
    if battle.kills[side]:
        return battle.kills[side]
    if kind == Kind.SUBMARINE:
        return min(battle.hits[side], battle.submarine_hits[side])
    if has(AIRCRAFT, kind):
        return min(battle.hits[side], battle.aircraft_hits[side])
    return battle.hits[side]


@rule
def _eligible(t: Tables, s: State, side: int) -> int:
    """The kinds that may take the next hit."""
    battle = s.battle
    kinds = wide(battle.alive[side])
    if battle.kills[side]:
        if battle.group != NONE:
            return 1 << min(battle.group, wide(Kind.BOMBER))
        dearest = NONE
        for kind in each(kinds & fire.ARMOUR):  # V-UNIT-4
            if dearest == NONE or t.cost[kind] > t.cost[dearest]:
                dearest = kind
        if dearest != NONE:
            return 1 << dearest
        fire.inflict(s, side, Kind.TANK_DESTROYER, battle.kills[side])
        battle.kills[side] = 0
    if not battle.hits[side]:
        return 0
    if not battle.submarine_hits[side]:
        kinds &= ~SUBMARINES
    if not battle.aircraft_hits[side]:
        kinds &= ~AIRCRAFT
    return kinds & ~TAKEN_LAST or kinds


@rule
def _nominate(s: State, side: int, kinds: int) -> None:
    battle = s.battle
    group = battle.group if battle.kills[side] else NONE
    found, most = 0, battle.force[side, first(kinds)] if size(kinds) == 1 else MAX_UNITS
    for unit in units_in(s, battle.region):
        if has(kinds, unit.kind) and unit.status & Status.FIGHTING:
            in_group = group == NONE or fire.group_of(unit) == group
            if in_group and forces.side_in_battle(s, unit) == side:
                s.candidates[found] = unit.number
                found += 1
                if found == most:
                    break
    s.candidate_count = found


@rule
def _worth(t: Tables, s: State, unit: Unit) -> int:
    """Orders units of one kind: first go those with least aboard, least range and no retreat."""
    worth = 0
    for number in (unit.first, unit.second):
        if number != NONE:
            worth += 64 * t.cost[s.units[number].kind]
    if unit.aboard == NONE and not unit.status & Status.DROPPED:
        worth += 32
    return worth + 16 * (unit.status & Status.REPAIRING != 0) - unit.spent


@rule
def _put_cheapest_first(t: Tables, s: State, count: int) -> None:
    least = most = _worth(t, s, candidate(s, 0))
    for index in range(1, s.candidate_count):
        worth = _worth(t, s, candidate(s, index))
        least, most = min(least, worth), max(most, worth)
    for place in range(count if least < most else 0):
        for index in range(place + 1, s.candidate_count):
            if _worth(t, s, candidate(s, index)) < _worth(t, s, candidate(s, place)):
                s.candidates[place], s.candidates[index] = s.candidates[index], s.candidates[place]


@rule
def _shed_guests(s: State, carrier: Unit, places: int) -> None:
    """B-AIR-7, V-PRO-6: guests without a place fight on if they are defending, or else are lost."""
    while carrier.first != NONE and 1 + (carrier.second != NONE) > places:
        guest = s.units[carrier.first if carrier.second == NONE else carrier.second]
        if guest.status & Status.FIGHTING:
            pool.disembark(s, guest)
        else:
            pool.destroy(s, guest)


@rule
def _hit(t: Tables, s: State, side: int, unit: Unit, fatal: bool) -> None:
    battle, kind = s.battle, wide(unit.kind)
    damaged = NONE if fatal else t.after_hit[kind]
    forces.strike_off(s, side, unit)
    if battle.sudden:
        # A tank that the bombardment damaged is still listed to fire as a whole one.
        forces.silence(s, side, kind if battle.firing[side, kind] else t.whole[kind])
    if has(CARRIERS, kind):
        if damaged == NONE and side == DEFENDER:  # B-CBT-14
            places = s.sunk_places[unit.owner, unit.region] + landing.deck_room(t, unit)
            s.sunk_places[unit.owner, unit.region] = min(places, 255)
        _shed_guests(s, unit, 0 if damaged == NONE else t.aircraft[damaged])
    if damaged == NONE:
        pool.destroy(s, unit)
        return
    log.note_unit(s, Event.DAMAGED, unit, NOWHERE)
    unit.kind = damaged
    battle.force[side, damaged] += 1
    battle.alive[side] |= 1 << damaged
    if battle.sudden:  # V-PRO-6
        battle.firing[side, damaged] += 1
        battle.armed[side] |= 1 << damaged


@rule
def _hit_candidates(t: Tables, s: State, side: int, count: int) -> None:
    """Put a hit on each of the first `count` candidates, who are of one kind."""
    battle, kind = s.battle, wide(candidate(s, 0).kind)
    fatal = battle.kills[side] > 0
    if fatal:
        battle.kills[side] -= count
    else:
        battle.hits[side] -= count
        battle.submarine_hits[side] -= count * (kind == Kind.SUBMARINE)
        battle.aircraft_hits[side] -= count * has(AIRCRAFT, kind)
    for index in range(count):
        _hit(t, s, side, candidate(s, index), fatal)


@rule
def _first_in_order(t: Tables, side: int, kinds: int) -> int:
    place = 0
    while not has(kinds, t.loss_order[side, place]):
        place += 1
    return t.loss_order[side, place]


@rule
def _hit_next_in_order(t: Tables, s: State, side: int, kinds: int, most: int) -> int:
    """Put up to `most` hits on the first of `kinds` in the loss order, and return how many."""
    kind = _first_in_order(t, side, kinds)
    _nominate(s, side, 1 << kind)
    count = min(s.candidate_count, _room(s, side, kind), most)
    if count < s.candidate_count:
        _put_cheapest_first(t, s, count)
    _hit_candidates(t, s, side, count)
    return count


@rule
def _hit_points(t: Tables, s: State, side: int, kinds: int) -> int:
    points = 0
    for kind in each(s.battle.alive[side] & kinds):
        points += s.battle.force[side, kind] * (1 + (t.after_hit[kind] != NONE))
    return points


@rule
def _place_submarine_hits(t: Tables, s: State, side: int, hits: int, by_aircraft: int) -> None:
    """Submarines' hits go first, but leave targets for aircraft that cannot hit submarines."""
    battle = s.battle
    spare = _hit_points(t, s, side, AIRCRAFT | SURFACE_WARSHIPS) - by_aircraft
    while hits:
        kinds = battle.alive[side] & (SUBMARINES | (SURFACE_WARSHIPS if spare > 0 else 0))
        if not kinds:
            return
        if _first_in_order(t, side, kinds) == Kind.SUBMARINE:
            hits -= _hit_next_in_order(t, s, side, kinds, hits)
        else:
            count = _hit_next_in_order(t, s, side, kinds, min(hits, spare))
            battle.submarine_hits[side] -= count
            hits, spare = hits - count, spare - count


@rule
def _take_automatically(t: Tables, s: State, side: int) -> None:
    """Each hit goes to the first entry of the loss order that it can, unless that wastes one."""
    battle = s.battle
    by_submarines = battle.hits[side] - battle.aircraft_hits[side]
    by_aircraft = battle.hits[side] - battle.submarine_hits[side]
    if by_submarines > 0 and by_aircraft > 0:
        _place_submarine_hits(t, s, side, by_submarines, by_aircraft)
    kinds = _eligible(t, s, side)
    while kinds:
        _hit_next_in_order(t, s, side, kinds, MAX_UNITS)
        kinds = _eligible(t, s, side)


@rule
def _to_choose_from(t: Tables, s: State, side: int) -> int:
    """The eligible kinds. If no hit can be spared from any, submarines and aircraft come last."""
    battle, kinds = s.battle, _eligible(t, s, side)
    others = kinds & ~(SUBMARINES | AIRCRAFT)
    usable = _hit_points(t, s, side, others)
    usable += min(_hit_points(t, s, side, kinds & SUBMARINES), battle.submarine_hits[side])
    usable += min(_hit_points(t, s, side, kinds & AIRCRAFT), battle.aircraft_hits[side])
    if usable > battle.hits[side]:
        return kinds
    return others or kinds & SUBMARINES or kinds


@rule
def _has_choice(t: Tables, s: State, side: int, kinds: int) -> bool:
    """List the candidates. False if every way to take the hits among them comes to the same."""
    _nominate(s, side, kinds)
    fatal = s.battle.kills[side] > 0
    points = wide(s.candidate_count) if fatal else _hit_points(t, s, side, kinds)
    spared = points - _room(s, side, first(kinds))
    if spared <= 0:
        return False
    for index in range(1, s.candidate_count):
        if likeness(s, candidate(s, index)) != likeness(s, candidate(s, 0)):
            return True
    return points > s.candidate_count and 1 < spared < points - 1  # to damage two or destroy one


@rule
def _decider(s: State, side: int) -> int:
    return s.power if side == ATTACKER else forces.spokesman(s, s.battle.region, Status.FIGHTING)


@rule
def ask(t: Tables, s: State) -> None:
    battle = s.battle
    if s.stage == Stage.CASUALTY_AMOUNT:
        s.asked = _decider(s, battle.victim)
        offer_amounts(s, min(s.candidate_count, _room(s, battle.victim, s.order.kind)))
        return
    for side in (DEFENDER, ATTACKER):
        while not battle.automatic[side]:
            kinds = _to_choose_from(t, s, side)
            if not kinds:
                break
            if _has_choice(t, s, side, kinds):
                battle.victim, s.asked = side, _decider(s, side)
                offer_kinds(s)
                return
            _hit_next_in_order(t, s, side, kinds, MAX_UNITS)
        if battle.hits[side] or battle.kills[side]:
            _take_automatically(t, s, side)
        battle.hits[side] = battle.submarine_hits[side] = battle.aircraft_hits[side] = 0
    s.stage = battle.then


@rule
def answer(t: Tables, s: State, choice: int) -> None:
    if s.stage == Stage.CASUALTY:
        pick(s, choice, Stage.CASUALTY_AMOUNT)
    else:
        _hit_candidates(t, s, s.battle.victim, amount(s, choice))
        s.stage = Stage.CASUALTY


@rule
def sink_all(t: Tables, s: State, side: int, kinds: int) -> None:
    """Destroy units without dice."""
    s.battle.sudden = 1
    _nominate(s, side, kinds)
    for index in range(s.candidate_count):
        _hit(t, s, side, candidate(s, index), True)
