"""Filling the situation from an observation: who stands where, and who can get where.

The bots' threats and the engine's `reach` cannot serve: they read a state, not an observation.
"""

from warboard.agents.anniversary.policy.atlas import FAR, Arm, Atlas, Travel
from warboard.agents.anniversary.policy.forces import (
    NOBODY,
    PARTS,
    Force,
    add,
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
    troops,
    unit,
)
from warboard.agents.anniversary.policy.ways import find_ways
from warboard.engine.anniversary.layout import PIECES, Column, Fact, Ledger
from warboard.engine.anniversary.state import MAX_RANGE
from warboard.engine.anniversary.terms import AXIS, OWNERS, POWERS, Kind, Phase, Power
from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import inlined, jit
from warboard.engine.core.state import Bytes


@jit
def _block(a: Atlas, seen: Bytes, region: int, block: Column, attacking: bool) -> Force:
    force, at_sea = NOBODY, at(seen, region, Column.SEA) > 0
    for kind in range(PIECES):
        count = at(seen, region, block + kind)
        if count:
            force = plus(force, unit(a, kind, attacking, at_sea), 1.0 * count)
    return force


@jit
def _scan(a: Atlas, s: Situation, seen: Bytes) -> None:
    side = AXIS if AXIS >> s.viewer & 1 else (1 << POWERS) - 1 - AXIS
    wars = 0
    for power in range(POWERS):
        wars |= (seen[s.ledger + Ledger.WARS + power] > 0) << power
    invades = a.neutral_attackers >> s.viewer & 1
    for region in range(a.regions):
        here = 0
        for owner in range(OWNERS):
            here |= (at(seen, region, Column.WORTH + owner) > 0) << owner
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
        if s.present[region]:
            add(s.held, region, _block(a, seen, region, Column.OWN, False))
            for kind in range(PIECES):
                s.owned[kind] += at(seen, region, Column.OWN + kind)
            if s.hostile[region]:
                add(s.sent, region, _block(a, seen, region, Column.OWN, True))
        if here & side & ~(1 << s.viewer):
            add(s.held, region, _block(a, seen, region, Column.ALLIED, False))
        if s.occupied[region]:
            add(s.foes, region, _block(a, seen, region, Column.OTHER, False))
            s.foes[region, 1] *= 1.3 if at(seen, region, Column.FORTIFICATION) else 1.0
        if factory and at(seen, region, Column.OWN_LAND) and s.phase < Phase.MOBILISE:
            room = max(at(seen, region, Column.IPC) - at(seen, region, Column.DAMAGE), 0)
            recruits = min(seen[s.ledger + Ledger.UNPLACED + Kind.INFANTRY], room)
            add(s.held, region, plus(NOBODY, read(a.defence, wide(Kind.INFANTRY)), 1.0 * recruits))


@inlined
def _note(s: Situation, mover: Mover, origin: int, target: int) -> None:
    if s.move_count < MOST_MOVES:
        s.moves[s.move_count, 0], s.moves[s.move_count, 1] = mover, origin
        s.moves[s.move_count, 2] = target
        s.move_count += 1


@jit
def _offer(a: Atlas, s: Situation, seen: Bytes, origin: int, kind: int, count: int) -> None:
    """Count some of the viewer's units as ready to come wherever they can go."""
    combat, move = s.phase == Phase.COMBAT_MOVE, a.move[kind]
    force = plus(NOBODY, unit(a, kind, combat, False), 1.0 * count)
    mover, travel = Mover.SHIPS, Travel.SEA
    if a.arm[kind] < Arm.AIR:
        mover, travel = Mover.GROUND, Travel.LAND
    elif a.arm[kind] == Arm.AIR:
        mover, travel = Mover.AIR, Travel.AIR
    if combat and force.pips + force.air_pips == 0:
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


@jit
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


@jit
def _threaten(a: Atlas, s: Situation, seen: Bytes, origin: int) -> None:
    at_sea = at(seen, origin, Column.SEA)
    for kind in range(wide(Kind.FIGHTER) if at_sea else 0, PIECES):
        count = at(seen, origin, Column.OTHER + kind)
        if not count:
            continue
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
        for index in range(a.within[travel, origin, move] if force.pips + force.air_pips else 0):
            target = wide(a.nearest[travel, origin, index])
            if (sea if at(seen, target, Column.SEA) else land) and (index or at_sea):
                add(s.threat, target, force)


@jit
def fill_situation(a: Atlas, s: Situation, seen: Bytes) -> None:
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
    s.ways[:] = FAR
    for table in (s.held, s.foes, s.sent, s.ready, s.lifted, s.threat):
        table.reshape(-1)[: a.regions * PARTS] = 0
    s.odds.reshape(-1)[:] = 0

    _scan(a, s, seen)
    find_ways(a, s, seen)
    for region in range(a.regions):
        at_sea = at(seen, region, Column.SEA)
        if s.occupied[region] and not at(seen, region, Column.UNALIGNED):
            _threaten(a, s, seen, region)
        if s.moving and s.present[region] and at(seen, region, Column.UNALIGNED) != 3:
            for kind in range(wide(Kind.FIGHTER) if at_sea else 0, PIECES):
                count = at(seen, region, Column.UNMOVED + kind)
                if count:
                    _offer(a, s, seen, region, kind, count)
            if at(seen, region, Column.OWN + Kind.TRANSPORT):
                _offer_transports(a, s, seen, region)
    for region in range(a.regions):
        if s.hostile[region] and s.phase <= Phase.COMBAT:
            weigh_attack(a, s, region)
        elif s.threat[region, 0] or s.threat[region, 3]:
            weigh_defence(a, s, seen, region)
