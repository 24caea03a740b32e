"""Who is friend or enemy to whom, and where each power may therefore go."""

from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import (
    ALLIES,
    AXIS,
    NONE,
    NOWHERE,
    POWERS,
    Kind,
    Power,
    Status,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import Regions, each, empty, has, only


@rule
def near(t: Tables, regions: Regions) -> Regions:
    """Every region that borders one of `regions`."""
    found = empty()
    for region in each(regions):
        found |= t.borders[region]
    return found


@rule
def side_of(power: int) -> int:
    """The powers of `power`'s side."""
    if has(AXIS, power):
        return AXIS
    return ALLIES if has(ALLIES, power) else 1 << power


@rule
def belligerents(s: State) -> int:
    """The powers that are at war with a major power."""
    powers = 0
    for power in range(POWERS):
        powers |= s.wars[power]
    return powers


@rule
def friends_of(s: State, power: int) -> int:
    """V-POL-11: `power`, and the allies with which it shares land and ships."""
    return side_of(power) & belligerents(s) if s.wars[power] else 1 << power


@rule
def land_of(s: State, powers: int) -> Regions:
    land = empty()
    for power in each(powers):
        land |= s.land[power]
    return land


@rule
def income_of(t: Tables, land: Regions) -> int:
    total = 0
    for territory in each(land):
        total += t.ipc[territory]
    return total


@rule
def set_owner(s: State, territory: int, owner: int) -> None:
    s.land[s.owner[territory]] &= ~only(territory)
    s.land[owner] |= only(territory)
    s.owner[territory] = owner
    s.taken |= only(territory)
    s.changed |= only(territory)


@rule
def holds_capital(t: Tables, s: State, power: int) -> bool:
    """Also true of a power that has none."""
    return t.capital[power] == NOWHERE or s.owner[t.capital[power]] == power


@rule
def has_economy(t: Tables, s: State, power: int) -> bool:
    """B-CAP-6, which V-CAP-1 replaces."""
    return t.variant != 0 or holds_capital(t, s, power)


@rule
def has_tech(s: State, power: int, technology: int) -> bool:
    return has(s.technologies[power], technology)


@rule
def is_confined(t: Tables, s: State, power: int) -> bool:
    """V-POL-9: the United States while neutral."""
    return t.variant != 0 and power == Power.UNITED_STATES and not s.wars[power]


@rule
def facilities(t: Tables, s: State) -> Regions:
    """V-PRO-1: the territories that produce and can be bombed."""
    return s.factories | (t.cities if t.variant else empty())


@rule
def friendly_land(t: Tables, s: State, power: int) -> Regions:
    """B-MAP-2: the territories that `power` may enter without a fight."""
    land = land_of(s, friends_of(s, power)) & ~s.dormant
    if power == Power.CHINA:  # B-CHN-6, V-CHN-2
        land &= t.chinese_territories | (empty() if t.variant else t.china_may_enter)
    elif power == Power.UNITED_KINGDOM:  # V-POL-10; a fallen France has no land
        land &= ~s.land[Power.FRANCE] | only(t.capital[Power.FRANCE])
    return land


@rule
def _wary_of_britain(t: Tables, s: State, power: int) -> bool:
    """V-POL-5: Japan, until it is at war with the United Kingdom."""
    at_peace = has(t.playing & ~s.wars[power], Power.UNITED_KINGDOM)
    return t.variant != 0 and power == Power.JAPAN and at_peace


@rule
def hostile_land(t: Tables, s: State, power: int) -> Regions:
    """The territories that `power` may attack."""
    if is_confined(t, s, power):
        return empty()
    land = land_of(s, s.wars[power])
    if has(t.neutral_attackers, power):  # V-NEU-1
        land |= s.land[Power.NEUTRAL] & t.strict_neutrals
    if has(AXIS, power):  # V-NEU-2
        land |= s.land[Power.NEUTRAL] & t.pro_allied
    else:  # V-NEU-3
        land |= s.dormant
    if power == Power.CHINA:  # B-CHN-6, V-CHN-2
        land &= t.chinese_territories | t.china_may_enter
        if t.variant:
            land &= t.chinese_territories | s.land[Power.JAPAN]
    elif _wary_of_britain(t, s, power):
        land &= ~(s.land[Power.NEUTRAL] | s.land[Power.UNITED_STATES])
    return land


@rule
def granted_island(t: Tables, s: State, power: int) -> Regions:
    """V-POL-8: what the deal gives to Japan or to the United Kingdom."""
    if s.japanese_island == NOWHERE:
        return empty()
    if power == Power.JAPAN:
        return only(s.japanese_island)
    return t.deal_islands & ~only(s.japanese_island)


@rule
def in_truce(t: Tables, s: State) -> bool:
    """V-POL-8: neither Japan nor the United Kingdom may start a war with the other."""
    at_war = has(s.wars[Power.JAPAN], Power.UNITED_KINGDOM)
    return s.japanese_island != NOWHERE and s.round_number < t.truce_ends_round and not at_war


@rule
def claimable_land(t: Tables, s: State, power: int) -> Regions:
    """V-NEU-2: the pro-Allied neutrals that `power` may activate."""
    land = s.land[Power.NEUTRAL] & t.pro_allied
    if power == Power.JAPAN:
        return land & granted_island(t, s, power)
    if has(AXIS, power) or power == Power.CHINA:
        return empty()
    if power == Power.UNITED_KINGDOM:
        return land & ~granted_island(t, s, Power.JAPAN) if in_truce(t, s) else land
    return land if has(s.wars[power], Power.JAPAN) else land & ~t.deal_islands  # V-POL-6


@rule
def open_sea(t: Tables, s: State, power: int) -> Regions:
    """The sea zones that `power` may enter without first declaring a war."""
    if power == Power.CHINA:  # B-CHN-7
        return empty()
    zones = t.sea
    if has(AXIS, power) and not has(s.wars[power], Power.UNITED_STATES):  # V-POL-7
        zones &= ~near(t, s.land[Power.UNITED_STATES])
    if _wary_of_britain(t, s, power):
        exempt = near(t, s.land[power] | granted_island(t, s, power))
        zones &= ~near(t, s.land[Power.UNITED_KINGDOM] | s.land[Power.NEUTRAL]) | exempt
    return zones


@rule
def open_sky_at_sea(t: Tables, s: State, power: int) -> Regions:
    """The sea zones that `power`'s aircraft may enter."""
    western = power == Power.UNITED_KINGDOM or power == Power.UNITED_STATES
    shut = t.baltic if western and not s.straits_open else empty()  # V-MAP-6
    return open_sea(t, s, power) & ~shut


@rule
def is_enemy(s: State, unit: Unit) -> bool:
    """Whether the mover may attack a unit at sea. V-POL-12: what is aboard goes with its ship."""
    ship = unit if unit.aboard == NONE else s.units[unit.aboard]
    return has(s.wars[s.power], ship.owner)


@rule
def hunters_among(s: State, region: int, powers: int, in_battle: bool) -> int:
    """V-UNIT-7: how many escort carriers are paired with their owner's tactical bombers."""
    pairs = 0
    for power in each(powers):
        carriers = bombers = 0
        for unit in units_in(s, region):
            if unit.owner != power or (in_battle and not unit.status & Status.FIGHTING):
                continue
            if unit.kind == Kind.ESCORT_CARRIER:
                carriers += in_battle or unit.first == NONE
            elif unit.kind == Kind.TACTICAL_BOMBER:
                bombers += in_battle or unit.aboard == NONE
        pairs += min(carriers, bombers)
    return pairs
