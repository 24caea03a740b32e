"""A step's events with each defender under its owner. The log lists all under one spokesman."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from warboard.engine.anniversary.data.records import settled
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES, POWER_NAMES, say_force
from warboard.engine.anniversary.ruleset import anniversary_rules
from warboard.engine.anniversary.state import STATE, State
from warboard.engine.anniversary.terms import AXIS, NONE, Power
from warboard.engine.anniversary.words.wording import title
from warboard.engine.compile.sets import has
from warboard.engine.events import Event, EventKind
from warboard.engine.game import Game

Forces = Counter[tuple[int, int]]  # by owner and kind


def credited_step(game: Game, action: int) -> list[Event]:
    """Play an action, and return its events."""
    state = game._state
    saved = state["units"][0, : state["unit_top"].item()].tobytes()
    game.step(action)
    events = game.log if state["event_count"].item() or game.done else []
    if EventKind.DEFENDERS not in [event.kind for event in events]:
        return events
    units = np.frombuffer(saved, STATE["units"].base)
    credited: list[Event] = []
    for index, event in enumerate(events):
        if event.kind == EventKind.DEFENDERS:
            credited += _by_owner(event, _defenders(game, units, events[:index]))
        else:
            credited.append(event)
    return credited


def _defenders(game: Game, units: np.ndarray, earlier: Sequence[Event]) -> Forces:
    """The enemies in the region of the attack that `earlier` ends with."""
    rules, attack = anniversary_rules(game.ruleset), earlier[-1]
    region = rules._board.names.find(str(attack.region))
    here = units[units["region"] == region]
    forces: Forces = Counter(zip(here["owner"].tolist(), here["kind"].tolist(), strict=True))
    for event in (event for event in earlier if event.region == attack.region):
        for name, count in event.units.items():
            owner, kind = POWER_NAMES.find(str(event.power)), KIND_NAMES.find(name)
            if event.kind == EventKind.SCRAMBLED:
                forces[owner, kind] += count
            elif event.kind in (EventKind.LOST, EventKind.DAMAGED):
                forces[owner, kind] -= count
            if event.kind == EventKind.DAMAGED and rules._tables.after_hit[kind] != NONE:
                forces[owner, int(rules._tables.after_hit[kind])] += count

    s: State = settled(game._state)
    attacker = POWER_NAMES.find(str(attack.power))

    def defends(owner: int) -> bool:
        if has(rules._tables.sea, region):
            return has(s.wars[attacker], owner)
        return owner == Power.NEUTRAL or has(AXIS, owner) != has(AXIS, attacker)  # V-POL-12

    return Counter({piece: count for piece, count in (+forces).items() if defends(piece[0])})


def _by_owner(event: Event, present: Forces) -> Iterator[Event]:
    """The spokesman's units come first, and it keeps any that are not found."""
    spokesman = POWER_NAMES.find(str(event.power))
    forces: dict[int, Counter[str]] = {spokesman: Counter(event.units)}
    for (owner, kind), count in sorted(present.items()):
        name = KIND_NAMES[kind]
        share = min(count, forces[spokesman][name] - present[spokesman, kind])
        if owner != spokesman and share > 0:
            forces[spokesman][name] -= share
            forces.setdefault(owner, Counter())[name] = share
    for owner, force in forces.items():
        if units := dict(+force):
            text = f"{title(owner)} defends with {say_force(units)}"
            yield event._replace(text=text, power=POWER_NAMES[owner], units=units)
