"""Land units on the march: ordinary moves, the blitz, and what two-space movers take along."""

from warboard.engine.anniversary import politics
from warboard.engine.anniversary.combat import capture
from warboard.engine.anniversary.machinery import log, pool
from warboard.engine.anniversary.relations import has_tech, near, side_of
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import BLITZERS, Event, Kind, Phase, Power, Status, Tech
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import Regions, each, empty, has, only


@rule
def targets(t: Tables, s: State, unit: Unit) -> Regions:
    """The territories that a land unit may attack (V-SET-4)."""
    return s.hostile & ~t.barred if unit.status & Status.BARRED else s.hostile


@rule
def lift_bar(s: State) -> None:
    """V-SET-4 ends with the combat move, so that nobody is asked to tell barred units apart."""
    for number in range(s.unit_top if s.round_number == 1 else 0):
        unit = s.units[number]
        if unit.owner == s.power and unit.status & Status.BARRED:
            unit.status &= ~Status.BARRED
            s.changed |= only(unit.region)


@rule
def havens(s: State, unit: Unit) -> Regions:
    """B-NCM-2, G-NEU-2: where a land unit may end a noncombat move."""
    unarmed = unit.kind == Kind.AA_GUN or unit.kind == Kind.V1_ROCKET
    return s.friendly if unarmed else s.friendly | s.claimable


@rule
def enemy_kinds(s: State, territory: int) -> int:
    """The kinds of unit that the other side or a neutral has in a territory."""
    kinds, side = 0, side_of(s.power)
    for unit in units_in(s, territory):
        kinds |= (not has(side, unit.owner)) << unit.kind
    return kinds


@rule
def _blitzable(t: Tables, s: State, unit: Unit) -> Regions:
    """B-MOVE-4. A city that is being raided stays the enemy's until the raid is over."""
    found = empty()
    if has(BLITZERS, unit.kind):
        for territory in each(t.borders[unit.region] & targets(t, s, unit) & ~s.raids & ~s.rockets):
            defended = has(s.factories, territory) or enemy_kinds(s, territory) != 0
            if has(s.taken, territory) or not defended:
                found |= only(territory)
    return found


@rule
def destinations(t: Tables, s: State, unit: Unit) -> Regions:
    """The territories that a unit can march to."""
    steps = t.move[unit.kind]
    if not steps:
        return empty()
    found = t.borders[unit.region]
    if steps > 1:
        found |= near(t, t.borders[unit.region] & s.friendly & ~s.claimed)  # G-NEU-3
    if s.phase == Phase.NONCOMBAT_MOVE:
        return found & havens(s, unit) & ~only(unit.region)
    if not has(t.combatants, unit.kind):  # B-MOVE-5, V-UNIT-9
        return empty()
    found &= targets(t, s, unit)  # B-MOVE-2, B-MOVE-3
    if steps > 1:
        found |= near(t, _blitzable(t, s, unit)) & (targets(t, s, unit) | s.friendly)
    return found


@rule
def routes(t: Tables, s: State, unit: Unit, destination: int) -> Regions:
    """The spaces from which a combat move can enter `destination`."""
    found = empty()
    if has(s.hostile, destination):
        found |= only(unit.region)
        if t.move[unit.kind] > 1:
            found |= t.borders[unit.region] & s.friendly
    if t.move[unit.kind] > 1:
        found |= _blitzable(t, s, unit)
    return found & t.borders[destination]


@rule
def march(t: Tables, s: State, unit: Unit, event: int) -> None:
    """Carry out the current order for a unit that ends on land."""
    order, origin = s.order, unit.region
    if s.phase == Phase.COMBAT_MOVE:
        if has(s.hostile & ~s.taken, order.via):
            log.note(s, Event.BLITZED, s.power, order.via)
            capture.capture(t, s, order.via)
        s.attacks |= s.hostile & only(order.destination)
    pool.disembark(s, unit)
    pool.relocate(s, unit, order.destination)
    unit.status |= Status.DONE
    unit.status &= ~Status.LOADED
    unit.came_from = order.via
    log.note_unit(s, event, unit, origin)
    if s.phase == Phase.NONCOMBAT_MOVE and s.owner[order.destination] == Power.NEUTRAL:
        politics.claim(t, s, order.destination)


@rule
def lead(t: Tables, s: State, unit: Unit) -> None:
    """Count what a unit that has just marched may take along."""
    order = s.order
    if s.phase == Phase.COMBAT_MOVE:
        two_spaces = order.via != order.origin
    else:
        two_spaces = not has(t.borders[order.origin], order.destination)
    if two_spaces and unit.kind == Kind.TANK:
        order.riders += has_tech(s, s.power, Tech.MECHANIZED_INFANTRY)  # B-TECH-10
        order.blitzers += s.phase == Phase.COMBAT_MOVE and has(s.hostile, order.via)  # V-UNIT-2
    elif two_spaces and unit.kind == Kind.MECHANIZED:
        order.guns += s.phase == Phase.NONCOMBAT_MOVE  # V-UNIT-2


@rule
def room_behind(s: State, kind: int) -> int:
    """How many more units of a kind may follow."""
    if kind == Kind.INFANTRY:
        return s.order.riders
    if kind == Kind.MECHANIZED:
        return s.order.blitzers
    return s.order.guns if kind == Kind.ARTILLERY or kind == Kind.AA_GUN else 0


@rule
def may_follow(t: Tables, s: State, unit: Unit) -> bool:
    entered = only(s.order.via) | only(s.order.destination)
    if s.phase == Phase.COMBAT_MOVE and entered & s.hostile & ~targets(t, s, unit):
        return False
    return room_behind(s, unit.kind) > 0


@rule
def follow(t: Tables, s: State, unit: Unit) -> None:
    order = s.order
    if unit.kind == Kind.INFANTRY:
        order.riders -= 1
    elif unit.kind == Kind.MECHANIZED:
        order.blitzers -= 1
    else:
        order.guns -= 1
    march(t, s, unit, Event.TOWED)
