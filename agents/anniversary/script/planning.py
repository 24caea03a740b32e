"""Keeping the memory up to date with the position."""

from warboard.agents.anniversary.assessment import groups, outlook
from warboard.agents.anniversary.memory import Memory
from warboard.agents.anniversary.movement import attacks, marches, orders
from warboard.agents.anniversary.script import changes
from warboard.agents.anniversary.weights import Weights
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    NONE,
    Phase,
    Stage,
)
from warboard.engine.compile.program import rule


@rule
def _plan(t: Tables, s: State, w: Weights, m: Memory, taking_over: bool) -> None:
    groups.form(t, s, w, m)
    m.unit, m.taking_over = NONE, taking_over
    if s.phase == Phase.COMBAT_MOVE:
        attacks.next_order(t, s, w, m)
    elif s.phase == Phase.NONCOMBAT_MOVE:
        marches.next_order(t, s, w, m)


@rule
def think(t: Tables, s: State, w: Weights, m: Memory) -> None:
    world, own = changes.world_and_own(t, s, m.hashes)
    # 1. The outlook.
    if m.outlook_key != world:
        outlook.look(t, s, w, m)
        m.outlook_key = world
    # 2. The groups and, in a move, the next order.
    if m.groups_key != own or s.stage == Stage.FROM:
        _plan(t, s, w, m, False)
        m.groups_key = own
    # 3. If another player has begun a different order, the best one that begins as it has.
    if m.unit != NONE and not orders.continues(s, s.units[m.unit], m.destination):
        _plan(t, s, w, m, True)
        m.groups_key = 0
