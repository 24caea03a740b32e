"""Checking an order against the rules before it is begun, since none can be taken back."""

from warboard.agents.anniversary.memory import Memory
from warboard.engine.anniversary.movement import legality
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import NONE, Stage, Verb
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import has

EVERY_ONE = 999


@rule
def continues(s: State, unit: Unit, destination: int) -> bool:
    """Whether an order agrees with the answers given so far."""
    if s.stage == Stage.FROM or s.stage == Stage.VOYAGE:
        return True
    if unit.region != s.order.origin or (
        s.stage != Stage.TO and destination != s.order.destination
    ):
        return False
    return s.stage == Stage.TO or s.stage == Stage.WHAT or unit.kind == s.order.kind


@rule
def give(t: Tables, s: State, m: Memory, number: int, destination: int, count: int) -> bool:
    """Make it the order to move `count` units like this one, if that is legal."""
    return give_mission(t, s, m, number, destination, count, wide(Verb.MOVE))


@rule
def give_mission(
    t: Tables, s: State, m: Memory, number: int, destination: int, count: int, mission: int
) -> bool:
    unit, origin = s.units[number], wide(s.order.origin)
    if s.order.transport == NONE and not has(s.sources, unit.region):
        return False
    if m.taking_over and not continues(s, unit, destination):
        return False
    s.order.origin = unit.region  # the rules read it
    missions = legality.missions_to(t, s, unit, destination)
    s.order.origin = origin
    if not has(missions, mission - Verb.MOVE):
        return False
    m.unit, m.destination, m.count, m.mission = number, destination, count, mission
    return True
