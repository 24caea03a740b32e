"""Checking an order against the rules before it is begun, since none can be taken back."""

from warboard.agents.anniversary.mind import Mind
from warboard.engine.anniversary.machinery.compiler import rule
from warboard.engine.anniversary.machinery.sets import has
from warboard.engine.anniversary.movement import legality
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import NONE

EVERY_ONE = 999


@rule
def give(t: Tables, s: State, m: Mind, number: int, destination: int, count: int) -> bool:
    """Make it the order to move `count` units like this one, if that is legal."""
    unit, origin = s.units[number], s.order.origin + 0
    if s.order.transport == NONE and not has(s.sources, unit.region):
        return False
    s.order.origin = unit.region  # the rules read it
    missions = legality.missions_to(t, s, unit, destination)
    s.order.origin = origin
    if not missions & 1:
        return False
    m.unit, m.destination, m.count = number, destination, count
    return True
