"""Filling the situation from an observation: who stands where, and who can get where."""

import numpy as np

from warboard.agents.anniversary.policy.atlas import Arm, Atlas, Travel
from warboard.agents.anniversary.policy.forces import (
    AIR_HITS,
    HITS,
    NOBODY,
    PARTS,
    PIPS,
    Force,
    add,
    all_pips,
    plus,
    read,
    surface,
)
from warboard.agents.anniversary.policy.odds import weigh_attack, weigh_defence
from warboard.agents.anniversary.policy.situation import (
    LANDING_PARTY,
    MOST_MOVES,
    Mover,
    Situation,
    Way,
    at,
    can_march,
    nonzero,
    troops,
    unit,
)
from warboard.agents.anniversary.policy.ways import find_prizes, find_ways
from warboard.engine.anniversary.layout import PIECES, Column, Fact, Ledger
from warboard.engine.anniversary.state import MAX_RANGE
from warboard.engine.anniversary.terms import AXIS, OWNERS, POWERS, Kind, Phase, Power
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.sets import each
from warboard.engine.core.state import Bytes


@hot_rule
def _block(a: Atlas, seen: Bytes, region: int, block: Column, attacking: bool) -> Force:
    force, at_sea = NOBODY, at(seen, region, Column.SEA) > 0
    for kind in each(nonzero(seen, region, block, PIECES)):
        count = at(seen, region, block + kind)
        force = plus(force, unit(a, kind, attacking, at_sea), 1.0 * count)
    return force


@rule
def _scan(a: Atlas, s: Situation, seen: Bytes) -> None:
    side = AXIS if AXIS >> s.viewer & 1 else (1 << POWERS) - 1 - AXIS
    wars = 0
    for power in range(POWERS):
        wars |= (seen[s.ledger + Ledger.WARS + power] > 0) << power
    invades = a.neutral_attackers >> s.viewer & 1
    for region in range(a.regions):
        # 1. Whose it is, and what it is worth.
        here = nonzero(seen, region, Column.WORTH, OWNERS)
        at_sea, unaligned = at(seen, region, Column.SEA), at(seen, region, Column.UNALIGNED)
        friendly = at(seen, region, Column.OWN_LAND) | at(seen, region, Column.ALLIED_LAND)
        hostile = at(seen, region, Column.ENEMY_LAND) > 0 or (unaligned == 1 and invades > 0)
        s.hostile[region] = here & wars != 0 if at_sea else hostile
        s.friendly[region] = friendly > 0 and unaligned != 3
        s.claim[region] = unaligned == 2 and side != AXIS and s.viewer != Power.CHINA
        s.present[region], s.occupied[region] = here >> s.viewer & 1, here & ~side != 0
        city, factory = at(seen, region, Column.CITY), at(seen, region, Column.FACTORY)
        worth = 0.5 + 2 * at(seen, region, Column.IPC) + 12.5 * city - 2.5 * (city == 1)
        s.worth[region] = 0.0 if at_sea else worth + 4 * factory + 30 * a.goal[region]

        # 2. The forces in it, with the infantry that could still be placed there.
        if s.present[region]:
            add(s.held, region, _block(a, seen, region, Column.OWN, False))
            for kind in each(nonzero(seen, region, Column.OWN, PIECES)):
                s.owned[kind] += at(seen, region, Column.OWN + kind)
            if s.hostile[region]:
                add(s.sent, region, _block(a, seen, region, Column.OWN, True))
        if here & side & ~(1 << s.viewer):
            add(s.held, region, _block(a, seen, region, Column.ALLIED, False))
        if s.occupied[region]:
            add(s.foes, region, _block(a, seen, region, Column.OTHER, False))
            s.foes[region, PIPS] *= 1.3 if at(seen, region, Column.FORTIFICATION) else 1.0
        if factory and at(seen, region, Column.OWN_LAND) and s.phase < Phase.MOBILISE:
            room = max(at(seen, region, Column.IPC) - at(seen, region, Column.DAMAGE), 0)
            recruits = min(seen[s.ledger + Ledger.UNPLACED + Kind.INFANTRY], room)
            add(s.held, region, plus(NOBODY, read(a.defence, wide(Kind.INFANTRY)), 1.0 * recruits))


@hot_rule
def _free_kinds(seen: Bytes, region: int, block: int) -> int:
    """Those that are there, and are not cargo."""
    kinds = nonzero(seen, region, block, PIECES)
    return kinds & -(1 << Kind.FIGHTER) if at(seen, region, Column.SEA) else kinds


@hot_rule
def _note(s: Situation, mover: Mover, origin: int, target: int) -> None:
    if s.move_count < MOST_MOVES:
        s.moves[s.move_count, 0], s.moves[s.move_count, 1] = mover, origin
        s.moves[s.move_count, 2] = target
        s.move_count += 1


@rule
def _offer(a: Atlas, s: Situation, seen: Bytes, origin: int, kind: int, count: int) -> None:
    """Count some of the viewer's units as ready to come wherever they can go."""
    combat, move = s.phase == Phase.COMBAT_MOVE, a.move[kind]
    force = plus(NOBODY, unit(a, kind, combat, False), 1.0 * count)
    mover, travel = Mover.SHIPS, Travel.SEA
    if a.arm[kind] < Arm.AIR:
        mover, travel = Mover.GROUND, Travel.LAND
    elif a.arm[kind] == Arm.AIR:
        mover, travel = Mover.AIR, Travel.AIR
    if combat and all_pips(force) == 0:
        return
    for index in range(1, a.within[travel, origin, move]):
        target = wide(a.nearest[travel, origin, index])
        at_sea = at(seen, target, Column.SEA)
        if s.hostile[target] != combat or not (
            combat or at_sea or s.friendly[target] or s.claim[target]
        ):
            continue
        if mover == Mover.GROUND:
            reaches = can_march(a, s, origin, target, move)
        elif mover == Mover.SHIPS:
            reaches = at_sea > 0
        elif combat:
            steps = a.steps[travel, origin, target]
            back = s.ways[Way.HOME, target] // 8 if not at(seen, origin, Column.SEA) else 1
            reaches = steps + back <= move
        else:
            reaches = not at_sea and not at(seen, target, Column.TAKEN)
        if reaches:
            _note(s, mover, origin, target)
            forward = s.ways[Way.PULL, target] < s.ways[Way.PULL, origin]
            helps = mover != Mover.AIR and (at_sea or forward or at(seen, target, Column.CITY))
            if combat or helps:
                add(s.ready, target, force)


@rule
def _offer_transports(a: Atlas, s: Situation, seen: Bytes, zone: int) -> None:
    committed = at(seen, zone, Column.COMMITTED)
    aboard, waiting = max(troops(seen, zone, Column.OWN) - committed, 0), 0
    for index in range(1, a.within[Travel.AIR, zone, 1]):
        shore = wide(a.nearest[Travel.AIR, zone, index])
        if s.friendly[shore]:
            waiting += troops(seen, shore, Column.UNMOVED)
        elif committed and at(seen, shore, Column.BATTLE) == 2:
            add(s.sent, shore, plus(NOBODY, LANDING_PARTY, 1.0 * committed))
    party = aboard + min(waiting, at(seen, zone, Column.FREE_HOLDS))
    sail = min(at(seen, zone, Column.SAILING_LEFT), 1)
    if at(seen, zone, Column.UNMOVED + Kind.TRANSPORT):
        sail = a.move[Kind.TRANSPORT]
    combat = s.phase == Phase.COMBAT_MOVE
    for index in range(1, a.within[Travel.SEA, zone, sail + 1] if party else 0):
        shore = wide(a.nearest[Travel.SEA, zone, index])
        welcome = (s.friendly[shore] and not s.port[shore]) or s.claim[shore]
        if a.coast[shore] and (s.hostile[shore] > 0 if combat else welcome and aboard > 0):
            _note(s, Mover.LIFT, zone, shore)
            add(s.lifted, shore, plus(NOBODY, LANDING_PARTY, 1.0 * party))


@rule
def _threaten(a: Atlas, s: Situation, seen: Bytes, origin: int) -> None:
    at_sea = at(seen, origin, Column.SEA)
    for kind in each(_free_kinds(seen, origin, Column.OTHER)):
        count = at(seen, origin, Column.OTHER + kind)
        force = plus(NOBODY, surface(read(a.attack, kind)), 1.0 * count)
        travel, move, land, sea = Travel.SEA, a.move[kind], False, True
        if kind == Kind.TRANSPORT:
            cargo = 0
            for index in range(a.within[Travel.AIR, origin, 1]):
                cargo += troops(seen, wide(a.nearest[Travel.AIR, origin, index]), Column.OTHER)
            force = plus(NOBODY, LANDING_PARTY, 1.0 * min(cargo, 2 * count))
            move, land, sea = move + 1, True, False
        elif a.arm[kind] == Arm.AIR:  # it has to land again
            force = plus(NOBODY, read(a.attack, kind), 1.0 * count)
            travel, move, land = Travel.AIR, min(move // 2 + 1, MAX_RANGE), True
        elif a.arm[kind] < Arm.AIR:
            travel, land, sea = Travel.LAND, True, False
        targets, count = a.nearest[travel, origin], a.within[travel, origin, move]
        for index in range(0 if at_sea else 1, count if all_pips(force) else 0):
            target = wide(targets[np.uint64(index)])
            if (sea and land) or sea == (at(seen, target, Column.SEA) > 0):
                add(s.threat, target, force)


@rule
def fill_situation(a: Atlas, s: Situation, seen: Bytes, world_changed: bool) -> None:
    """Without `world_changed`, only the side's own units have changed since the last call."""
    s.facts = facts = a.regions * Column.END
    s.viewer = s.phase = s.move_count = 0
    for power in range(POWERS):
        s.viewer += power * (seen[facts + Fact.VIEWER + power] > 0)
    for phase in range(Fact.VIEWER - Fact.PHASE):
        s.phase += phase * (seen[facts + Fact.PHASE + phase] > 0)
    s.viewer = min(s.viewer, POWERS - 1)
    s.ledger = facts + Fact.LEDGERS + s.viewer * Ledger.END
    moves = s.phase == Phase.COMBAT_MOVE or s.phase == Phase.NONCOMBAT_MOVE
    s.moving = moves and seen[facts + Fact.MOVER + s.viewer] > 0
    s.owned[:] = 0
    for table in (s.held, s.foes, s.sent, s.ready, s.lifted):
        table.reshape(-1)[: a.regions * PARTS] = 0
    s.odds.reshape(-1)[: a.regions * s.odds.shape[1]] = 0

    # 1. Who stands where, the distances that follow, and where the other side could come.
    _scan(a, s, seen)
    if world_changed:
        find_prizes(a, s, seen)
        s.threat.reshape(-1)[: a.regions * PARTS] = 0
        for region in range(a.regions):
            if s.occupied[region] and not at(seen, region, Column.UNALIGNED):
                _threaten(a, s, seen, region)
    find_ways(a, s, seen)

    # 2. Where the viewer's units could come.
    for region in range(a.regions):
        if s.moving and s.present[region] and at(seen, region, Column.UNALIGNED) != 3:
            for kind in each(_free_kinds(seen, region, Column.UNMOVED)):
                _offer(a, s, seen, region, kind, at(seen, region, Column.UNMOVED + kind))
            if at(seen, region, Column.OWN + Kind.TRANSPORT):
                _offer_transports(a, s, seen, region)

    # 3. The odds of the battles that could follow.
    for region in range(a.regions):
        if s.hostile[region] and s.phase <= Phase.COMBAT:
            weigh_attack(a, s, region)
        elif s.threat[region, HITS] or s.threat[region, AIR_HITS]:
            weigh_defence(a, s, seen, region)
