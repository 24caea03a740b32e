"""What may move where, and the odds of the attacks on offer."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator

from warboard.engine.anniversary.advice import stranded_aircraft
from warboard.engine.anniversary.briefing.layout import short_force
from warboard.engine.anniversary.data.export import read_units
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES
from warboard.engine.anniversary.orders import options
from warboard.engine.anniversary.orders.base import named, reach, some_of
from warboard.engine.anniversary.orders.dialogue import Dialogue
from warboard.engine.anniversary.orders.landings import Land
from warboard.engine.anniversary.orders.moves import (
    Airlift,
    Barrage,
    Move,
    Raid,
    places_by_kind,
    ready_units,
)
from warboard.engine.anniversary.orders.situation import Situation
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIER_AIRCRAFT,
    CARRIERS,
    LAND_UNITS,
    NOWHERE,
    Kind,
)
from warboard.engine.compile.sets import has, only
from warboard.engine.game import Game

Forces = dict[str, Counter[str]]  # by origin

_RUNS = 1000
_SURE = 0.9
_MISSIONS = {
    Raid: {Kind.BOMBER, Kind.V1_ROCKET, Kind.AA_GUN},
    Barrage: {Kind.AA_GUN},
    Airlift: {Kind.TRANSPORT_PLANE, Kind.BOMBER},
}


def attacks(game: Game) -> Iterator[str]:
    """A line for each target, the best chance first, and then the other missions."""
    situation, d = Situation(game), Dialogue(game)
    marches, landings = defaultdict[str, Forces](dict), defaultdict[str, Forces](dict)
    missions = defaultdict[tuple[str, str], list[str]](list)
    hostile = set(situation.targets())
    for origin in options.origins(game):
        kinds = {unit.kind for unit in ready_units(d, d.board.names.find(origin))}
        afloat, troops = situation.region(origin).sea, any(has(LAND_UNITS, kind) for kind in kinds)
        for target in options.destinations(game, origin):
            region = situation.region(target)
            if not (region.enemy if region.sea else target in hostile):
                continue
            force = reach(game, Move(origin, target))
            if afloat or region.sea:  # troops that go by sea count as a landing
                force -= _troops(force)
                del force["transport"]  # it cannot fight
            marches[target] |= {origin: force} if force and origin != target else {}
            if troops and (landed := reach(game, Land(origin, target))):
                landings[target][origin] = landed
            for mission in (mission for mission, able in _MISSIONS.items() if able & kinds):
                if sent := reach(game, mission(origin, target)):
                    missions[mission._name, f"{origin} ({short_force(sent)})"].append(target)
    lines = [_attack(situation, name, marches[name], landings[name]) for name in marches]
    yield from (line for _, line in sorted(lines, key=lambda entry: -entry[0]) if line)
    for (verb, source), targets in sorted(missions.items()):
        yield f"- {verb} from {source}: {some_of(targets)}"


def _troops(force: Counter[str]) -> Counter[str]:
    return Counter({kind: n for kind, n in force.items() if has(LAND_UNITS, KIND_NAMES.find(kind))})


def _attack(
    situation: Situation, target: str, marches: Forces, landings: Forces
) -> tuple[float, str]:
    """A target's rank and its line. Landings share their transports, so only the largest counts."""
    region = situation.region(target)
    by_sea = (force - marches.get(origin, Counter()) for origin, force in landings.items())
    force = sum(marches.values(), max(by_sea, key=Counter.total, default=Counter[str]()))
    takes = not region.sea and bool(_troops(force + region.own))
    if not (force or region.own) or not (takes or region.enemy):
        return 0, ""
    odds = situation.odds(target, force, _RUNS)
    chance = odds.captures if takes else odds.wins
    sources = [f"{short_force(region.own)} there already"] if region.own else []
    sources += [f"from {origin} {short_force(units)}" for origin, units in marches.items()]
    sources += [f"land from {origin} {short_force(units)}" for origin, units in landings.items()]
    outcome = f"{chance:.0%} to {'take' if takes else 'win'}"
    if region.enemy and chance >= _SURE and (part := _enough(situation, target, force, takes)):
        outcome += f" ({short_force(part)} would do for {_SURE:.0%})"
    defenders = short_force(region.enemy) or "empty"
    return chance + takes / 2, f"- {target} ({defenders}) {outcome}: {'; '.join(sources)}"


def _enough(situation: Situation, target: str, force: Counter[str], takes: bool) -> Counter[str]:
    """The least part of a force, in the same proportions, that is nearly sure. Empty if none is."""
    units = sorted(
        ((n + 1) / force[kind], KIND_NAMES.find(kind)) for kind in force for n in range(force[kind])
    )

    def part(size: int) -> Counter[str]:
        return named(Counter(kind for _, kind in units[:size]))

    def is_sure(size: int) -> bool:
        odds = situation.odds(target, part(size), _RUNS)
        return (odds.captures if takes else odds.wins) >= _SURE

    least = bisect_left(range(len(units)), True, lo=1, key=is_sure)
    return part(least) if least < len(units) else Counter()


def noncombat_moves(game: Game) -> list[str]:
    """A line for each force and where it can go. Aircraft that have yet to land come first."""
    d, situation = Dialogue(game), Situation(game)
    names, direct, lines = d.board.names, situation.origins(), []
    carriers = (u for u in read_units(d.s) if has(CARRIERS, u.kind) and u.region != NOWHERE)
    decks = sum({only(ship.region) for ship in carriers if has(d.s.friends, ship.owner)})
    stranded = {group.region for group in stranded_aircraft(game)}
    for origin in options.origins(game):
        start = names.find(origin)
        counts = Counter(unit.kind for unit in ready_units(d, start))
        places = places_by_kind(d, start) if origin in direct else {}
        groups = defaultdict[tuple[bool, tuple[int, ...]], Counter[int]](Counter)
        for kind, ends in sorted(places.items()):
            spots = d.s.near_land[0] | decks * has(CARRIER_AIRCRAFT, kind)
            if flies := has(AIRCRAFT, kind):
                ends = [place for place in ends if has(spots, place)] or ends
            groups[flies and origin in stranded, tuple(ends)][kind] = counts[kind]
        for (aloft, reached), kinds in groups.items():
            listed = some_of(names[place] for place in reached)
            force = short_force(named(kinds))
            lines.append(f"- {'MUST LAND: ' * aloft}{force} in {origin} to: {listed}")
        marched = {names[end] for kind in places if has(LAND_UNITS, kind) for end in places[kind]}
        shores = [name for name in options.beaches(game, origin) if name not in marched]
        if shores:
            lines.append(f"- land from {origin} in: {some_of(shores)}")
    return sorted(lines, key=lambda line: "MUST LAND: " not in line)
