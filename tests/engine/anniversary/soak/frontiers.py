"""Where a power's units may go, by the books."""

from tests.engine.anniversary.soak.books import allied
from warboard.engine.anniversary.terms import AIRCRAFT, ALLIES, AXIS, NOWHERE, Power
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import each, has


@rule
def shares(b, power, host):
    """V-POL-11."""
    return power == host or (allied(power, host) and b.wars[power] != 0 and b.wars[host] != 0)


@rule
def is_neutral_america(t, b, power):
    return t.variant != 0 and power == Power.UNITED_STATES and b.wars[power] == 0


@rule
def _japan_is_wary(t, b, power):
    at_peace = has(t.playing & ~b.wars[power], Power.UNITED_KINGDOM)
    return t.variant != 0 and power == Power.JAPAN and at_peace


@rule
def washes(t, b, zone, owner):
    """Whether a sea zone borders land of `owner`."""
    found = False
    for shore in each(t.borders[zone]):
        found = found or b.owner[shore] == owner
    return found


@rule
def is_shut(t, zone):
    """B-MAP-6: whether no ship can sail in or out."""
    for index in range(t.canal_count):
        if t.canals[index].ends[0] == zone or t.canals[index].ends[1] == zone:
            return False
    return not t.sea_lanes[zone]


@rule
def may_enter_sea(t, b, power, kind, zone):
    if power == Power.CHINA:  # B-CHN-7
        return False
    if not t.variant:
        return True
    at_peace = has(AXIS, power) and not has(b.wars[power], Power.UNITED_STATES)
    if at_peace and washes(t, b, zone, Power.UNITED_STATES):  # V-POL-7
        return False
    if _japan_is_wary(t, b, power):  # V-POL-5
        granted = b.japanese_island != NOWHERE and has(t.borders[zone], b.japanese_island)
        guarded = washes(t, b, zone, Power.UNITED_KINGDOM) or washes(t, b, zone, Power.NEUTRAL)
        if guarded and not granted and not washes(t, b, zone, power):
            return False
    western = power == Power.UNITED_KINGDOM or power == Power.UNITED_STATES
    shut = western and has(t.baltic, zone) and not b.straits_open  # V-MAP-6
    return not (shut and has(AIRCRAFT, kind))


@rule
def is_beyond_china(t, territory):
    """B-CHN-6."""
    return not has(t.chinese_territories, territory) and not has(t.china_may_enter, territory)


@rule
def is_friendly(t, b, power, territory):
    owner = b.owner[territory]
    if has(t.closed, territory) or b.dormant[territory] or not shares(b, power, owner):
        return False
    if power == Power.CHINA:  # V-CHN-2
        abroad = t.variant != 0 and not has(t.chinese_territories, territory)
        return not abroad and not is_beyond_china(t, territory)
    french = owner == Power.FRANCE and territory != t.capital[Power.FRANCE]
    return not (french and power == Power.UNITED_KINGDOM)  # V-POL-10


@rule
def may_attack(t, b, power, territory):
    owner = b.owner[territory]
    if has(t.closed, territory) or is_neutral_america(t, b, power):
        return False
    if power == Power.CHINA and is_beyond_china(t, territory):
        return False
    if _japan_is_wary(t, b, power) and owner >= Power.UNITED_STATES:  # V-POL-5: or neutral
        return False
    if owner == Power.NEUTRAL:  # V-NEU-1, V-NEU-2
        return has(AXIS if has(t.pro_allied, territory) else t.neutral_attackers, power)
    return has(b.wars[power], owner) or (b.dormant[territory] != 0 and has(ALLIES, power))


@rule
def may_claim(t, b, power, territory):
    """V-NEU-2, V-POL-6, V-POL-8."""
    if b.owner[territory] != Power.NEUTRAL or not has(t.pro_allied, territory):
        return False
    if has(AXIS, power):
        return power == Power.JAPAN and territory == b.japanese_island
    free = power == Power.UNITED_KINGDOM or has(b.wars[power], Power.JAPAN)
    return free or not has(t.deal_islands, territory)
