"""Aircraft, and the missions of guns and V1s that act at a distance."""

from warboard.engine.anniversary.machinery import log, pool
from warboard.engine.anniversary.movement import duties, land, reach
from warboard.engine.anniversary.relations import facilities, has_tech, is_confined, near
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import (
    CARRIER_AIRCRAFT,
    LAND_UNITS,
    NOWHERE,
    Event,
    Kind,
    Phase,
    Power,
    Status,
    Tech,
    Verb,
)
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import Regions, each, empty, has, only


@rule
def raid_targets(t: Tables, s: State) -> Regions:
    """B-SBR-1, V-PRO-1, V-NEU-4."""
    return facilities(t, s) & s.hostile & ~s.taken & ~s.land[Power.NEUTRAL] & ~s.dormant


@rule
def escorts_wanted(t: Tables, s: State, territory: int) -> int:
    """B-ESC-1, V-CBT-3: how many more escorts may join a raid."""
    bombers, room = False, wide(t.air_cover)
    for unit in units_in(s, territory):
        if unit.owner == s.power and unit.status & Status.RAIDING:
            bombers = bombers or unit.kind == Kind.BOMBER
            room -= has(CARRIER_AIRCRAFT, unit.kind)
    return room if bombers and t.escorts else 0


@rule
def may_ride(t: Tables, s: State, unit: Unit, plane: int, destination: int) -> bool:
    """B-TECH-7, V-UNIT-3: whether a kind of plane can take `unit` along."""
    passenger = Kind.INFANTRY if plane == Kind.BOMBER else Kind.PARATROOPER
    if unit.owner != s.power or unit.kind != passenger or unit.status & Status.DONE:
        return False
    barred = unit.status & Status.BARRED != 0 and has(t.barred, destination)
    return not is_confined(t, s, s.power) and not (barred and s.phase == Phase.COMBAT_MOVE)


@rule
def _drop_zones(t: Tables, s: State, plane: Unit) -> Regions:
    """Where a plane could take a passenger, range aside."""
    origin = plane.region
    if plane.kind == Kind.BOMBER:
        able = s.phase == Phase.COMBAT_MOVE and has_tech(s, s.power, Tech.PARATROOPERS)
    else:
        able = not plane.spent and has(t.cities & s.friendly, origin)
    if not able:
        return empty()
    zones = s.hostile & ~s.taken if s.phase == Phase.COMBAT_MOVE else t.cities & s.near_land[0]
    found = empty()
    for unit in units_in(s, origin):
        if may_ride(t, s, unit, plane.kind, NOWHERE):
            barred = s.phase == Phase.COMBAT_MOVE and unit.status & Status.BARRED != 0
            found |= zones & ~t.barred if barred else zones
    return found


@rule
def _goals(t: Tables, s: State, unit: Unit, mission: int) -> Regions:
    """Where an aircraft's mission may end, range aside."""
    if mission == Verb.CARRY:
        return _drop_zones(t, s, unit)
    if s.phase == Phase.NONCOMBAT_MOVE:
        decks = s.near_deck[0] & s.open_sky if has(CARRIER_AIRCRAFT, unit.kind) else empty()
        return (s.near_land[0] | decks) & s.may_stop
    if mission == Verb.RAID:
        if unit.kind == Kind.BOMBER:
            return raid_targets(t, s)
        raids = empty()
        for territory in each(s.raids):
            if escorts_wanted(t, s, territory) > 0:
                raids |= only(territory)
        return raids
    if not t.attack[unit.kind]:
        return empty()
    # In 1939 aircraft may cover an assault against a scramble (B-MOVE-12, G-SCR-2).
    zones = s.enemy_ships | s.assault_zones if t.variant else s.enemy_ships
    return s.hostile & ~s.taken | zones & s.open_sky


@rule
def sky_for(s: State, kind: int, mission: int) -> Regions:
    """B-TECH-7: a bomber with infantry aboard stops in the first hostile territory."""
    laden_bomber = kind == Kind.BOMBER and mission == Verb.CARRY
    return s.open_sky & (~s.hostile | s.taken) if laden_bomber else s.open_sky


@rule
def destinations(
    t: Tables, s: State, unit: Unit, mission: int, wanted: Regions, hasty: bool
) -> Regions:
    """B-AIR-1 to 4, B-NCM-6: where an aircraft may fly; if `hasty`, perhaps only some places."""
    goals = _goals(t, s, unit, mission) & wanted
    combat = s.phase == Phase.COMBAT_MOVE
    steps = allowance = reach.range_of(t, s, unit)
    if combat and unit.kind == Kind.TRANSPORT_PLANE:
        steps = min(steps, t.drop_range)
    sky, doubtful = sky_for(s, unit.kind, mission), duties.doubtful(t, s, unit)
    seen = frontier = only(unit.region)
    found = empty()
    for distance in range(1, steps + 1):
        if not goals & ~seen or (hasty and found):
            break
        frontier = near(t, frontier) & ~seen
        seen |= frontier
        left = allowance - distance if combat else 0
        safe = frontier & goals & s.near_land[left]
        found |= safe & ~doubtful
        unsure = safe & doubtful
        if has(CARRIER_AIRCRAFT, unit.kind):
            unsure |= frontier & goals & ~safe & s.near_deck[left]
        if unsure and not (hasty and found):
            found |= duties.sift(t, s, unit, unsure, distance, hasty)
        frontier &= sky
    return found


@rule
def distance(t: Tables, s: State, kind: int) -> int:
    """The length of the current order's flight."""
    order = s.order
    return reach.flight_distance(
        t, order.origin, order.destination, sky_for(s, kind, order.mission)
    )


@rule
def fly(t: Tables, s: State, unit: Unit, spaces: int) -> None:
    """Carry out the current order for an aircraft."""
    destination, origin, raiding = s.order.destination, unit.region, s.order.mission == Verb.RAID
    if s.phase == Phase.NONCOMBAT_MOVE:
        unit.status |= Status.DONE
    elif raiding:
        unit.status |= Status.RAIDING
        s.raids |= only(destination)
    elif has(s.hostile, destination) or duties.starts_battle(t, s, unit, destination):
        s.attacks |= only(destination)
    unit.spent += spaces
    left = reach.range_of(t, s, unit) if s.phase == Phase.COMBAT_MOVE else 0
    s.order.sweeping |= not has(s.near_land[left], destination)  # it needs a carrier
    s.airborne |= only(destination)
    pool.relocate(s, unit, destination)
    log.note_unit(s, Event.RAIDING if raiding else Event.MOVED, unit, origin)


@rule
def take_along(s: State, unit: Unit) -> None:
    """Give a passenger to one of the planes that the current order has sent."""
    order = s.order
    unit.status |= Status.DONE
    pool.relocate(s, unit, order.destination)
    log.note_unit(s, Event.FERRIED, unit, order.origin)
    for plane in units_in(s, order.destination):
        if plane.status & Status.LOADED and plane.kind == order.plane:
            plane.status &= ~Status.LOADED
            if s.phase == Phase.COMBAT_MOVE:
                pool.board(s, unit, plane)
            return


@rule
def firing_range(t: Tables, s: State, unit: Unit, mission: int) -> Regions:
    """The territories that an AA gun or a V1 can fire at."""
    origin = unit.region
    if mission == Verb.BARRAGE:  # V-UNIT-8
        found = empty()
        for territory in each(t.borders[origin] & land.targets(t, s, unit) & ~s.taken):
            if land.enemy_kinds(s, territory) & LAND_UNITS & t.combatants:
                found |= only(territory)
        return found
    if unit.kind == Kind.V1_ROCKET:  # V-UNIT-9
        return reach.fly(t, origin, t.v1_range, s.open_sky) & raid_targets(t, s)
    if not has_tech(s, s.power, Tech.ROCKETS) or has(s.launch_sites, origin):  # B-TECH-6
        return empty()
    reached = reach.fly(t, origin, t.rocket_range, s.open_sky | t.sea)
    return reached & raid_targets(t, s) & land.targets(t, s, unit) & ~s.rockets


@rule
def fire(s: State, unit: Unit) -> None:
    """Carry out the current order for an AA gun or a V1."""
    target, origin = s.order.destination, unit.region
    unit.status |= Status.DONE
    log.record(s, Event.AIMED, s.power, unit.kind, target, origin, 1)
    if s.order.mission == Verb.BARRAGE:
        unit.target = target
        s.barrages |= only(target)
    elif unit.kind == Kind.V1_ROCKET:
        unit.status |= Status.RAIDING
        s.raids |= only(target)
        pool.relocate(s, unit, target)
    else:
        s.launch_sites |= only(origin)
        s.rockets |= only(target)
