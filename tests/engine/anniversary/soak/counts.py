"""How often each thing happened, by name."""

from tests.engine.anniversary.soak.books import Sight
from warboard.engine.anniversary.terms import Event, Kind

# Events that stand for a rule of their own when they befall certain kinds.
_PARTICULAR = {
    "gun_towed": (Event.TOWED, Kind.ARTILLERY, Kind.AA_GUN),
    "mechanized_blitz": (Event.TOWED, Kind.MECHANIZED),
    "infantry_behind_tank": (Event.TOWED, Kind.INFANTRY),
    "paratrooper_dropped": (Event.DROPPED, Kind.PARATROOPER),
    "infantry_dropped": (Event.DROPPED, Kind.INFANTRY),
    "escort": (Event.RAIDING, Kind.FIGHTER, Kind.TACTICAL_BOMBER),
    "tank_repaired": (Event.REPAIRED, Kind.TANK_DAMAGED),
    "ship_repaired": (Event.REPAIRED, Kind.BATTLESHIP_DAMAGED, Kind.CARRIER_DAMAGED),
    "burma_road_unit": (Event.RECRUITED, Kind.PARATROOPER, Kind.MECHANIZED, Kind.ARTILLERY),
    "factory_built": (Event.PLACED, Kind.FACTORY),
    "factory_destroyed": (Event.LOST, Kind.FACTORY),
}


def occurrences(tally):
    events, sights = tally["events"][0], tally["sights"][0]
    counts = {event.name.lower(): int(events[event].sum()) for event in Event}
    for name, (event, *kinds) in _PARTICULAR.items():
        counts[name] = sum(int(events[event, kind + 1]) for kind in kinds)
    return counts | {sight.name.lower(): int(sights[sight]) for sight in Sight}
