"""The troops that must cross the sea to fight, against the transports that could fetch them."""

import math

from warboard.agents.anniversary.expert.plan.record import TROOPS, Plan
from warboard.agents.anniversary.movement.ferries import TROOPS as CARGO
from warboard.engine.anniversary.movement import reach
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import Kind
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import each, empty, only, size

_HINTERLAND = 3  # steps from a port
_GARRISON = 1  # troops that each port keeps anyway
_SMOOTHING = 3.0  # troops either side of a balance over which the cost sets in


@rule
def find_roads(t: Tables, s: State, p: Plan) -> None:
    """The land behind the ports, and the zones from which a transport gets to them in a turn."""
    p.roads, pulls = empty(), p.pulls[TROOPS]
    for port in each(p.ports):
        for territory in each(reach.fly(t, port, _HINTERLAND, s.friendly & t.everywhere)):
            if pulls[territory] <= pulls[port] + p.style.troops:
                p.roads |= s.friendly & only(territory)
        for zone in each(t.borders[port] & s.open_sea & t.sea):
            steps = t.move[Kind.TRANSPORT]
            p.roads |= reach.sail(t, s, zone, steps, s.hostile_sea & t.sea) | only(zone)


@rule
def queue_cost(p: Plan) -> float:
    waiting = -_GARRISON * size(p.ports)
    for region in each(p.roads):
        spot = p.spots[region]
        waiting -= 2 * (spot.ending[Kind.TRANSPORT] + spot.sent[Kind.TRANSPORT])
        for kind in each(spot.ending_kinds & CARGO):
            waiting += spot.ending[kind]
    return p.style.queue * (waiting + math.sqrt(waiting * waiting + _SMOOTHING * _SMOOTHING)) / 2
