"""How a bot plays 1939 against itself: its milestones, its blunders and its pace.

python -m warboard.benchmarks.bots AGENT GAMES
"""

import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from warboard.agents import load_agent
from warboard.engine import Batch, Ending, Event, EventKind, Game
from warboard.engine.anniversary.data.records import fields
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES
from warboard.engine.anniversary.odds import battle_odds
from warboard.engine.anniversary.ruleset import anniversary_rules
from warboard.engine.anniversary.terms import AIRCRAFT
from warboard.engine.compile.sets import has
from warboard.engine.play.places import Log
from warboard.engine.play.seating import Seating

_AT_ONCE = 50
_FALLS = {"Poland": 1, "France": 4}  # by which round
_LANDING = ("japan", "united_kingdom", "united_states")
_AIRCRAFT = {name for kind, name in enumerate(KIND_NAMES) if AIRCRAFT >> kind & 1}
_COUNTED = {
    EventKind.DROPPED: "drops",
    EventKind.BARRAGE: "barrages",
    EventKind.V1: "V1 strikes",
    EventKind.DEAL_ACCEPTED: "deals accepted",
}
_MOSCOW, _BLUNDERS = "Moscow is lost by round 5", "hopeless attacks"
_TRANSPORTS, _GROUNDED = "unescorted transports lost", "IPCs of aircraft lost without ground cover"
_HOPELESS, _ARMY = 0.1, 4  # a chance of winning, and the least units that are more than a probe


def audit(spec: str, games: int) -> dict[str, float]:
    """How often each thing happens in a game, and the milliseconds that a round takes."""
    agent = load_agent(spec, "aa-1939")
    Batch("aa-1939").run(agent, 1)  # loads the compiled code
    seen = Counter(dict.fromkeys(_headings(), 0))
    seconds = 0.0
    for first in range(0, games, _AT_ONCE):
        batch = Batch("aa-1939", min(_AT_ONCE, games - first), first, threads=1)
        seating, every = Seating(batch, [agent], log=True), np.arange(len(batch))
        seating.seat(every, [0] * len(batch.ruleset.seats))
        started = time.process_time()
        seating.play(every)
        seconds += time.process_time() - started
        for game in range(len(batch)):
            seen.update(count(Game(batch.ruleset, first + game), seating.take_actions(game)))
    means = {what: times / games for what, times in seen.items()}
    return means | {"milliseconds a round": 1000 * seconds / seen["rounds"]}


def _headings() -> Iterator[str]:
    yield from (f"{name} falls by round {by}" for name, by in _FALLS.items())
    yield from (f"{power} makes a landing" for power in _LANDING)
    yield from ("rounds", "the Axis wins", "the round limit is reached", *_COUNTED.values())
    yield from (_MOSCOW, _TRANSPORTS, _GROUNDED, _BLUNDERS)


def count(game: Game, actions: Log) -> Counter[str]:
    """Play the actions, and count what the audit looks for."""
    found: Counter[str] = Counter()
    attackers, defenders = None, None
    for action in actions:
        now = game.round
        game.step(action)
        for event in _with_joint_defence(game.log):
            if event.kind == EventKind.ATTACKERS:
                attackers, defenders = event, None
            elif event.kind == EventKind.DEFENDERS and attackers is not None:
                defenders = event
                found[_BLUNDERS] += _is_hopeless(game, attackers, event)
            elif event.kind == EventKind.LOST and attackers and defenders:
                if event.region == defenders.region and event.power != attackers.power:
                    found.update(_undefended_losses(game, defenders, event))
            elif event.kind == EventKind.BOUGHT:
                found.update({f"{kind} bought": number for kind, number in event.units.items()})
            elif event.kind == EventKind.TURN:
                attackers = defenders = None
            elif event.kind in _COUNTED:
                found[_COUNTED[event.kind]] += 1
            elif milestone := _milestone(event, now):
                found[milestone] = 1
    found["rounds"] = game.round
    if game.done:
        found["the Axis wins"] = int(game.results[game.ruleset.sides.index("axis")] > 0)
        found["the round limit is reached"] = game.ending != Ending.RULES
    return found


def _with_joint_defence(log: Iterable[Event]) -> list[Event]:
    """The log has each owner's defenders apart, and the audit needs all that defend a region."""
    events: list[Event] = []
    for event in log:
        if events and event.kind == events[-1].kind == EventKind.DEFENDERS:
            units = Counter(events.pop().units) + Counter(event.units)
            event = Event(event.kind, region=event.region, units=units)
        events.append(event)
    return events


def _milestone(event: Event, now: int) -> str | None:
    if event.kind == EventKind.ASSAULT and event.power in _LANDING:
        return f"{event.power} makes a landing"
    if event.kind != EventKind.CAPTURED or event.power != "germany":
        return None
    by = _FALLS.get(event.region or "", 0)
    if now <= by:
        return f"{event.region} falls by round {by}"
    return _MOSCOW if event.region == "Russia" and now <= 5 else None


def _at_sea(game: Game, event: Event) -> bool:
    rules = anniversary_rules(game.ruleset)
    return has(fields(rules.tables).sea, rules.regions.index(event.region or ""))


def _is_hopeless(game: Game, attackers: Event, defenders: Event) -> bool:
    """On land only, as the log does not say what a fleet is there for."""
    if _at_sea(game, attackers) or sum(attackers.units.values()) < _ARMY or not defenders.units:
        return False
    fighting = {kind: count for kind, count in attackers.units.items() if kind != "transport_plane"}
    odds = battle_odds(game.ruleset, fighting, dict(defenders.units), runs=50)
    return bool(odds["attacker_wins"] < _HOPELESS)


def _undefended_losses(game: Game, defenders: Event, lost: Event) -> dict[str, int]:
    kinds, units = set(defenders.units), game.ruleset.config["units"]
    if kinds == {"transport"}:
        return {_TRANSPORTS: lost.units.get("transport", 0)}
    if kinds <= _AIRCRAFT and not _at_sea(game, defenders):
        return {_GROUNDED: sum(units[kind]["cost"] * count for kind, count in lost.units.items())}
    return {}


if __name__ == "__main__":
    for what, figure in audit(sys.argv[1], int(sys.argv[2])).items():
        print(f"{what}: {figure:.3f}")
