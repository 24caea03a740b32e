"""The mover's view of the board, worked out once a phase and again when politics change it."""

from warboard.engine.anniversary.movement import landing, reach
from warboard.engine.anniversary.relations import (
    claimable_land,
    facilities,
    friendly_land,
    friends_of,
    has_economy,
    hostile_land,
    hunters_among,
    is_confined,
    near,
    open_sea,
    open_sky_at_sea,
)
from warboard.engine.anniversary.state import RegionSets, State, Tables
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIERS,
    NONE,
    SHIPS,
    SURFACE_WARSHIPS,
    Kind,
    Phase,
    Power,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import Regions, each, empty, has, only


@rule
def _find_fleets(s: State, sea: Regions) -> None:
    """B-MAP-3, B-MOVE-8."""
    enemies = s.wars[s.power]
    zones = empty()
    for enemy in each(enemies):
        zones |= s.present[enemy] & sea
    s.enemy_ships = s.hostile_sea = s.hunted_sea = empty()
    for zone in each(zones):
        kinds = 0
        for unit in units_in(s, zone):
            kinds |= has(enemies, unit.owner) << unit.kind
        if kinds & SHIPS:
            s.enemy_ships |= only(zone)
        if kinds & SURFACE_WARSHIPS:
            s.hostile_sea |= only(zone)
        escorted = has(kinds, Kind.ESCORT_CARRIER) and hunters_among(s, zone, enemies, False) > 0
        if has(kinds, Kind.DESTROYER) or escorted:
            s.hunted_sea |= only(zone)


@rule
def _find_own_side(t: Tables, s: State) -> Regions:
    """Note the side's transports and the mover's aircraft at sea.

    Returns every zone where a friendly carrier might end this turn, and perhaps some others.
    """
    present = decks = s.convoys = empty()
    for friend in each(s.friends):
        present |= s.present[friend]
    for zone in each(present & t.sea):
        own = friendly = 0
        for unit in units_in(s, zone):
            own |= (unit.owner == s.power) << unit.kind
            friendly |= has(s.friends, unit.owner) << unit.kind
        if has(friendly, Kind.TRANSPORT):
            s.convoys |= only(zone)
        if own & AIRCRAFT:
            s.airborne |= only(zone)
        if friendly & CARRIERS:
            steps = 0
            for kind in each(own & CARRIERS if s.phase != Phase.MOBILISE else 0):
                steps = max(steps, t.move[kind])
            decks |= only(zone) | reach.sail(t, s, zone, steps, empty())
    if landing.has_new_carrier(s):
        decks |= near(t, s.sites) & s.open_sea
    return decks


@rule
def _spread(t: Tables, s: State, goals: Regions, by_range: RegionSets) -> None:
    """For each range, the regions from which an aircraft reaches one of `goals`."""
    found = frontier = goals
    by_range[0] = found
    for distance in range(1, 1 if s.phase == Phase.MOBILISE else t.longest_range + 1):
        frontier = near(t, frontier & s.homeward_sky) & ~found
        found |= frontier
        by_range[distance] = found


@rule
def home_land(s: State) -> Regions:
    """B-MOB-1, B-MOB-6: what the mover itself has controlled since the turn began."""
    return s.land[s.power] & ~(s.taken | s.foreign | s.dormant)


@rule
def work_out(t: Tables, s: State) -> None:
    power = s.power
    s.friends = friends_of(s, power)
    s.friendly = friendly_land(t, s, power)
    s.hostile = hostile_land(t, s, power)
    s.claimable = claimable_land(t, s, power)
    s.open_sea = open_sea(t, s, power)
    if s.phase == Phase.COMBAT_MOVE:
        adjacent = near(t, s.hostile)
        s.beaches, s.front = adjacent & t.sea, adjacent | near(t, adjacent & s.friendly)
    if s.phase != Phase.MOBILISE:
        _find_fleets(s, t.sea)

    # B-MOB-1, B-CHN-8, V-NEU-3
    producing = power != Power.CHINA and has_economy(t, s, power)
    s.sites = facilities(t, s) & home_land(s) if producing else empty()

    # B-AIR-2, B-MAP-4, V-MAP-4, V-NEU-4, G-NEU-3
    unclaimed = s.land[Power.NEUTRAL] | s.dormant | s.claimed
    sky = open_sky_at_sea(t, s, power) | (s.friendly | s.hostile) & ~unclaimed
    s.homeward_sky = sky if power == Power.CHINA else sky | t.overflight
    s.open_sky = sky if s.phase == Phase.COMBAT_MOVE else s.homeward_sky

    s.may_stop = t.everywhere
    if is_confined(t, s, power):
        s.may_stop = s.land[power] | near(t, s.land[power]) & t.sea

    s.stranded, s.landed, s.stale = 0, NONE, t.everywhere
    if s.phase == Phase.MOBILISE and not landing.has_new_carrier(s):
        return
    _spread(t, s, s.friendly & ~s.taken, s.near_land)  # B-AIR-3
    _spread(t, s, _find_own_side(t, s), s.near_deck)
    s.stranded = landing.stranded(t, s, landing.FREE)
