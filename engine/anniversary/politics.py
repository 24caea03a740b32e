"""War and peace in 1939 (V-POL), and the neutrals and minors who join (V-NEU-2, 3)."""

from enum import IntEnum, auto

from warboard.engine.anniversary.machinery import log, pool
from warboard.engine.anniversary.machinery.questions import offer
from warboard.engine.anniversary.relations import granted_island, in_truce, set_owner
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    AXIS,
    FIRST_POWER,
    NOWHERE,
    Event,
    Power,
    Stage,
    Status,
    Verb,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import each, empty, has, only, size


class Obstacle(IntEnum):
    NONE = 0
    AT_WAR = auto()
    NEVER = auto()
    TOO_EARLY = auto()
    TARGET_AT_PEACE = auto()  # V-POL-4
    TRUCE = auto()  # V-POL-8


@rule
def start_war(t: Tables, s: State, power: int, targets: int) -> None:
    """V-POL-1: put `power` at war with each of `targets` that is still in the game."""
    fallen = s.france_fallen << Power.FRANCE
    if has(t.playing, power):
        for target in each(targets & t.playing & ~fallen & ~s.wars[power]):
            s.wars[power] |= 1 << target
            s.wars[target] |= 1 << power
            log.record(s, Event.WAR, power, target, NOWHERE, NOWHERE, 0)
            s.changed |= t.everywhere


@rule
def _us_enters(t: Tables, s: State) -> None:
    """V-POL-7, which also ends V-POL-9."""
    start_war(t, s, Power.UNITED_STATES, AXIS)
    for number in range(s.unit_top):
        s.units[number].status &= ~Status.FROZEN


@rule
def keep_calendar(t: Tables, s: State) -> None:
    """What happens by itself as a turn begins."""
    at_peace = AXIS & t.playing & ~s.wars[Power.UNITED_STATES]
    if t.variant and at_peace and s.round_number >= t.us_entry_round:
        _us_enters(t, s)
    if s.dormant and s.round_number >= t.minors_join_round and s.power == Power.GERMANY:
        s.dormant = empty()
        log.note(s, Event.MINORS_JOINED, Power.GERMANY, NOWHERE)


@rule
def obstacle_to_war(t: Tables, s: State, target: int) -> Obstacle:
    """What keeps the mover from declaring war on `target` now."""
    power = s.power
    if has(s.wars[power], target):
        return Obstacle.AT_WAR
    in_game = has(t.playing & ~(s.france_fallen << Power.FRANCE), target)
    if not in_game or not t.declare_from_round[power, target]:
        return Obstacle.NEVER
    if s.round_number < t.declare_from_round[power, target]:
        return Obstacle.TOO_EARLY
    if t.declare_only_if_at_war[power, target] and not s.wars[target]:
        return Obstacle.TARGET_AT_PEACE
    involved = 1 << power | 1 << target | t.declare_also[power, target]
    breaks_truce = has(involved, Power.JAPAN) and has(involved, Power.UNITED_KINGDOM)
    return Obstacle.TRUCE if breaks_truce and in_truce(t, s) else Obstacle.NONE


@rule
def _may_offer_deal(t: Tables, s: State) -> bool:
    britain = Power.UNITED_KINGDOM
    at_peace = has(t.playing, britain) and not has(s.wars[Power.JAPAN], britain)
    unclaimed = size(t.deal_islands & s.land[Power.NEUTRAL]) == 2
    return s.power == Power.JAPAN and at_peace and unclaimed and s.japanese_island == NOWHERE


@rule
def begin(t: Tables, s: State) -> None:
    s.stage = Stage.OFFER_DEAL if _may_offer_deal(t, s) else Stage.DECLARE


@rule
def ask(t: Tables, s: State) -> None:
    if s.stage == Stage.OFFER_DEAL:
        s.places = t.deal_islands
        offer(s, Verb.DONE)
    elif s.stage == Stage.ANSWER_DEAL:
        s.asked = Power.UNITED_KINGDOM
        offer(s, Verb.YES)
        offer(s, Verb.NO)
    else:
        for target in each(t.playing):
            if obstacle_to_war(t, s, target) == Obstacle.NONE:
                offer(s, FIRST_POWER + target)
        offer(s, Verb.DONE)


@rule
def answer(t: Tables, s: State, choice: int) -> None:
    stage, s.stage = s.stage, Stage.DECLARE
    if stage == Stage.OFFER_DEAL:
        if choice != Verb.DONE:
            s.order.destination, s.stage, s.underway = choice, Stage.ANSWER_DEAL, 1
            log.note(s, Event.DEAL_OFFERED, Power.JAPAN, choice)
    elif stage == Stage.ANSWER_DEAL:
        if choice == Verb.YES:
            s.japanese_island = s.order.destination
        event = Event.DEAL_ACCEPTED if choice == Verb.YES else Event.DEAL_REFUSED
        log.note(s, event, Power.UNITED_KINGDOM, s.order.destination)
    elif choice == Verb.DONE:
        s.stage, s.underway = Stage.NEXT_PHASE, 0  # a position can be saved again
    else:
        target = choice - FIRST_POWER
        targets = 1 << target | t.declare_also[s.power, target]
        start_war(t, s, s.power, targets)
        if has(targets | 1 << s.power, Power.UNITED_STATES):
            _us_enters(t, s)


@rule
def claim(t: Tables, s: State, territory: int) -> None:
    """V-NEU-2, G-NEU-2: a pro-Allied neutral joins the mover, with its army."""
    log.note(s, Event.CLAIMED, s.power, territory)
    set_owner(s, territory, s.power)
    s.claimed |= only(territory)
    for unit in units_in(s, territory):
        if unit.owner == Power.NEUTRAL:
            pool.hand_over(s, unit, s.power)
            unit.status |= Status.DONE
    contested = t.deal_islands & ~granted_island(t, s, s.power)
    if s.power == Power.UNITED_KINGDOM and has(contested, territory):  # V-POL-6
        start_war(t, s, Power.JAPAN, 1 << Power.UNITED_KINGDOM | 1 << Power.FRANCE)
