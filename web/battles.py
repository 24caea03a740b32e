"""The events of one battle, told as one entry of the log."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from warboard.engine import Event
from warboard.engine import EventKind as Kind
from warboard.web.guides.base import Guide

OPENINGS = {Kind.ATTACKERS, Kind.RAID, Kind.BARRAGE, Kind.ROCKET, Kind.V1}
_IN_ITS_REGION = {Kind.DROPPED, Kind.LOST, Kind.DAMAGED, Kind.CAPTURED, Kind.BOMBED, Kind.EXPENDED}
_COURSE = {
    *(Kind.DEFENDERS, Kind.FORTIFIED, Kind.BOMBARDED, Kind.DICE, Kind.SUBMERGED),
    *(Kind.WOLF_PACK, Kind.RETREATED, Kind.CARD, Kind.REGROUPED, Kind.ELIMINATED),
}


def continues(battle: Sequence[Event], event: Event) -> bool:
    if event.kind in _IN_ITS_REGION:
        return event.region in (None, battle[0].region)
    return event.kind in _COURSE


def losses(events: Sequence[Event]) -> dict[str, Counter[str]]:
    """By power, the units destroyed."""
    return _by_power(events, Kind.LOST)


def _by_power(events: Sequence[Event], kind: Kind) -> dict[str, Counter[str]]:
    units: dict[str, Counter[str]] = {}
    for event in events:
        if event.kind == kind:
            units.setdefault(str(event.power), Counter()).update(event.units)
    return units


def tell(guide: Guide, battle: Sequence[Event]) -> dict[str, Any]:
    """Its headline, the forces and losses, and apart from them each throw of the dice."""
    opening, lost = battle[0], losses(battle)
    sides = [event for event in battle if event.kind in (Kind.ATTACKERS, Kind.DEFENDERS)]
    lines = [
        f"{guide.name(str(event.power))} {'attacks' if event is opening else 'defends'} with "
        f"{guide.force(event.units)}"
        for event in sides
    ]
    lines += [guide.plain(event.text) for event in battle if event.kind == Kind.CARD]
    lines += [f"{guide.name(power)} loses {guide.force(units)}" for power, units in lost.items()]
    lines += [
        f"{guide.name(power)} takes damage to {guide.force(units)}"
        for power, units in _by_power(battle, Kind.DAMAGED).items()
    ]
    lines += _luck(guide, battle)
    outcome = _outcome(guide, battle, sides, lost)
    attack = f"{guide.name(str(opening.power))} attacks {opening.region}"
    headline = attack if sides else guide.plain(opening.text)
    return {
        "text": f"{headline}: {outcome}" if outcome else headline,
        "outcome": outcome,
        "size": sum(count for event in sides or [opening] for count in event.units.values()),
        "lines": lines,
        "course": [guide.plain(event.text) for event in battle[1:] if event.text],
    }


def _outcome(
    guide: Guide, battle: Sequence[Event], sides: Sequence[Event], lost: Mapping[str, Counter[str]]
) -> str:
    kinds = {event.kind for event in battle}
    if Kind.CAPTURED in kinds:
        return "taken"
    if Kind.CARD in kinds:
        return "beaten back"
    if not sides:
        damage = sum(event.amount for event in battle if event.kind == Kind.BOMBED)
        return f"{damage} damage" if damage else ""

    def destroyed(force: Event) -> bool:
        return not _whole(force.units) - _whole(lost.get(str(force.power), {}))

    attackers, defenders = destroyed(sides[0]), len(sides) > 1 and all(map(destroyed, sides[1:]))
    if attackers:
        return "both sides destroyed" if defenders else "attackers destroyed"
    if defenders:
        return "defenders destroyed"
    if Kind.RETREATED in kinds:
        return "attackers retreat"
    return "submarines slip away" if Kind.SUBMERGED in kinds else ""


def _whole(units: Mapping[str, int]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for kind, count in units.items():
        counts[kind.removesuffix("_damaged")] += count
    return counts


def _luck(guide: Guide, battle: Sequence[Event]) -> list[str]:
    hits: Counter[str] = Counter()
    sixths: Counter[str] = Counter()
    for event in (event for event in battle if event.kind == Kind.DICE):
        for value, needed in (roll for roll in event.rolls if roll.needed):
            hits[str(event.power)] += value <= (needed or 0)
            sixths[str(event.power)] += needed or 0
    scores = [f"{guide.name(p)} {hits[p]} ({sixths[p] / 6:.1f} expected)" for p in sixths]
    return [f"Hits: {', '.join(scores)}"] if scores else []
