"""Reading the whole board from an observation: who stands where, who can get where, and the odds.

This is the fixed half of what passes between neighbours. Everything is from the viewer's side.
"""

import math
from enum import IntEnum
from typing import Annotated, Protocol

import numpy as np

from warboard.agents.learned.map.atlas import FAR, ROOM, Arm, Atlas, Travel
from warboard.agents.learned.map.forces import (
    NOBODY,
    PARTS,
    Force,
    Outcome,
    Table,
    add,
    all_hits,
    fight,
    plus,
    price,
    read,
    surface,
)
from warboard.engine.anniversary.layout import PIECES, Column, Fact, Ledger
from warboard.engine.anniversary.state import MAX_RANGE
from warboard.engine.anniversary.terms import AXIS, OWNERS, POWERS, Kind, Phase, Power
from warboard.engine.core.bits import wide
from warboard.engine.core.jit import inlined, jit
from warboard.engine.core.state import Bytes, record_type

THRIFT = 0.08  # the share of its price that using a unit costs, as it could attack elsewhere
LANDING_PARTY = Force(1.0, 1.5, 4.0, 0.0, 0.0, 0.0, 0.0)  # for each place on a transport
_EMBARKING = 42  # as a toll
_MOST_MOVES = 8192


class Way(IntEnum):
    """What a region is near to. Each is the least sum of a toll and a handicap, up to 255."""

    PULL = 0  # for troops, the better of a prize and a harbour; at sea, a beach
    PRIZE = 1  # land of the other side, by its worth
    FRONT = 2
    HOME = 3
    TROOPS = 4  # that wait for shipping
    FLEET = 5  # of the enemy
    CONVOY = 6
    CITY = 7  # of the other side
    DANGER = 8  # a friendly city that could be lost
    BEACH = 9


class Mover(IntEnum):
    GROUND = 0
    AIR = 1
    SHIPS = 2
    LIFT = 3  # troops on transports


class Odds(IntEnum):
    """Of taking a hostile region, with the profit; of losing any other, with the loss."""

    CHANCE = 0  # as things stand
    STAKE = 1
    BEST_CHANCE = 2  # with the help that is in reach
    BEST_STAKE = 3
    LANDED = 4  # the profit that one more transport's troops would add


_Forces = Annotated[Table, np.float32, (ROOM, PARTS)]
_Flags = Annotated[Table, np.uint8, (ROOM,)]
_Whole = Annotated[int, np.int64]


class Survey(Protocol):
    viewer: _Whole
    ledger: _Whole  # where the viewer's begins in the observation
    facts: _Whole
    phase: _Whole
    moving: _Whole  # it is the viewer's combat or noncombat move
    move_count: _Whole
    moves: Annotated[Table, np.uint8, (_MOST_MOVES, 3)]  # a mover, its origin, where it can go
    owned: Annotated[Table, np.int64, (PIECES,)]
    hostile: _Flags
    friendly: _Flags
    claim: _Flags
    port: _Flags  # its troops are better shipped than marched
    present: _Flags  # the viewer has units here
    occupied: _Flags  # the other side or the neutrals have
    worth: Annotated[Table, np.float32, (ROOM,)]  # in IPCs, of taking or losing it
    ways: Annotated[Table, np.uint8, (len(Way), ROOM)]
    odds: Annotated[Table, np.float32, (ROOM, len(Odds))]
    held: _Forces  # the viewer's side, in defence
    foes: _Forces
    sent: _Forces  # the viewer's, in attack
    ready: _Forces  # the viewer's that could still come
    lifted: _Forces  # and those that could come by sea
    threat: _Forces  # what the other side could bring next turn


SURVEY = record_type(Survey)


@inlined
def at(seen: Bytes, region: int, column: int) -> int:
    return wide(seen[np.uint64(region * Column.END + column)])


@inlined
def unit(a: Atlas, kind: int, attacking: bool, at_sea: bool) -> Force:
    if at_sea and kind < Kind.FIGHTER:
        return Force(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0 * a.cost[kind])
    return read(a.attack, kind) if attacking else read(a.defence, kind)


@jit
def _block(a: Atlas, seen: Bytes, region: int, block: int, attacking: bool) -> Force:
    force, at_sea = NOBODY, at(seen, region, Column.SEA) > 0
    for kind in range(PIECES):
        count = at(seen, region, block + kind)
        if count:
            force = plus(force, unit(a, kind, attacking, at_sea), 1.0 * count)
    return force


@jit
def _scan(a: Atlas, s: Survey, seen: Bytes) -> None:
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
            add(s.held, region, _block(a, seen, region, Column.OWN + 0, False))
            for kind in range(PIECES):
                s.owned[kind] += at(seen, region, Column.OWN + kind)
            if s.hostile[region]:
                add(s.sent, region, _block(a, seen, region, Column.OWN + 0, True))
        if here & side & ~(1 << s.viewer):
            add(s.held, region, _block(a, seen, region, Column.ALLIED + 0, False))
        if s.occupied[region]:
            add(s.foes, region, _block(a, seen, region, Column.OTHER + 0, False))
            s.foes[region, 1] *= 1.3 if at(seen, region, Column.FORTIFICATION) else 1.0
        if factory and at(seen, region, Column.OWN_LAND) and s.phase < Phase.MOBILISE:
            room = max(at(seen, region, Column.IPC) - at(seen, region, Column.DAMAGE), 0)
            recruits = min(seen[s.ledger + Ledger.UNPLACED + Kind.INFANTRY] + 0, room)
            add(s.held, region, plus(NOBODY, read(a.defence, Kind.INFANTRY + 0), 1.0 * recruits))


@jit
def _draw(a: Atlas, s: Survey, way: int, travel: int, source: int, handicap: int) -> None:
    ways, tolls = s.ways[way], a.tolls[travel, source]
    extra = np.uint8(min(max(handicap, 0), FAR))
    most = np.uint8(FAR - extra)
    for region in range(ROOM):
        ways[region] = min(ways[region], np.uint8(min(tolls[region], most) + extra))


@inlined
def _handicap(worth: float) -> int:
    """A prize draws as much as one of 1 / e its worth that is three steps nearer."""
    return int(23 * math.log(80 / worth))


@jit
def _find_ways(a: Atlas, s: Survey, seen: Bytes) -> None:
    air, land, sea = Travel.AIR + 0, Travel.LAND + 0, Travel.SEA + 0
    for region in range(a.regions):
        if at(seen, region, Column.SEA):
            if s.hostile[region]:
                _draw(a, s, Way.FLEET + 0, sea, region, wide(0))
            if at(seen, region, Column.OWN + Kind.TRANSPORT):
                _draw(a, s, Way.CONVOY + 0, sea, region, wide(0))
            continue
        ours = at(seen, region, Column.OWN_LAND) or at(seen, region, Column.ALLIED_LAND)
        if s.friendly[region] and not at(seen, region, Column.TAKEN):
            _draw(a, s, Way.HOME + 0, air, region, wide(0))
        if s.hostile[region]:
            _draw(a, s, Way.FRONT + 0, land, region, wide(0))
        open_now = s.hostile[region] or s.claim[region]
        if open_now or not (ours or at(seen, region, Column.OWNER) == OWNERS):
            handicap = _handicap(s.worth[region] * (1.0 if open_now else 0.5))
            _draw(a, s, Way.PRIZE + 0, land, region, handicap)
            if at(seen, region, Column.CITY) or a.goal[region]:
                _draw(a, s, Way.CITY + 0, air, region, wide(0))
    for shore in range(a.regions):
        if a.coast[shore] and s.ways[Way.PRIZE, shore] < FAR:
            garrison = all_hits(read(s.foes, shore))
            handicap = int(23 * math.log(1 + garrison / 6)) if garrison else 0
            _draw(a, s, Way.BEACH + 0, sea, shore, s.ways[Way.PRIZE, shore] + handicap)
    for region in range(a.regions):
        way = Way.BEACH + 0 if at(seen, region, Column.SEA) else Way.PRIZE + 0
        s.ways[Way.PULL, region] = s.ways[way, region]
    for shore in range(a.regions):
        shipped = s.ways[Way.BEACH, shore] + _EMBARKING
        s.port[shore] = a.coast[shore] and s.friendly[shore] and shipped < s.ways[Way.PRIZE, shore]
        if s.port[shore]:
            harbour = at(seen, shore, Column.FACTORY) and at(seen, shore, Column.OWN_LAND)
            waiting = troops(seen, shore, Column.OWN + 0) + 2 * harbour
            if harbour:
                _draw(a, s, Way.PULL + 0, land, shore, shipped)
            if waiting:
                _draw(a, s, Way.TROOPS + 0, sea, shore, int(12 * math.log(8 / min(waiting, 8))))


@jit
def troops(seen: Bytes, region: int, block: int) -> int:
    count = 0
    for kind in range(Kind.AA_GUN):
        count += at(seen, region, block + kind)
    return count


@jit
def can_march(a: Atlas, s: Survey, origin: int, target: int, move: int) -> bool:
    steps = a.steps[Travel.LAND, origin, target]
    if steps != 2 or move < 2:
        return bool(steps == 1)
    for index in range(1, a.within[Travel.LAND, origin, 1]):
        via = a.nearest[Travel.LAND, origin, index]
        blitzed = s.hostile[via] and not s.occupied[via] and s.phase == Phase.COMBAT_MOVE
        if a.steps[Travel.LAND, via, target] == 1 and (s.friendly[via] or blitzed):
            return True
    return False


@inlined
def _note(s: Survey, mover: int, origin: int, target: int) -> None:
    if s.move_count < _MOST_MOVES:
        s.moves[s.move_count, 0], s.moves[s.move_count, 1] = mover, origin
        s.moves[s.move_count, 2] = target
        s.move_count += 1


@jit
def _offer(a: Atlas, s: Survey, seen: Bytes, origin: int, kind: int, count: int) -> None:
    """Count some of the viewer's units as ready to come wherever they can go."""
    combat, move = s.phase == Phase.COMBAT_MOVE, a.move[kind]
    force = plus(NOBODY, unit(a, kind, combat, False), 1.0 * count)
    mover, travel = Mover.SHIPS + 0, Travel.SEA + 0
    if a.arm[kind] < Arm.AIR:
        mover, travel = Mover.GROUND + 0, Travel.LAND + 0
    elif a.arm[kind] == Arm.AIR:
        mover, travel = Mover.AIR + 0, Travel.AIR + 0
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
            steps = a.steps[travel, origin, target] + 0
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
def _offer_transports(a: Atlas, s: Survey, seen: Bytes, zone: int) -> None:
    committed = at(seen, zone, Column.COMMITTED)
    aboard, waiting = max(troops(seen, zone, Column.OWN + 0) - committed, 0), 0
    for index in range(1, a.within[Travel.AIR, zone, 1]):
        shore = wide(a.nearest[Travel.AIR, zone, index])
        if s.friendly[shore]:
            waiting += troops(seen, shore, Column.UNMOVED + 0)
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
            _note(s, Mover.LIFT + 0, zone, shore)
            add(s.lifted, shore, plus(NOBODY, LANDING_PARTY, 1.0 * party))


@jit
def _threaten(a: Atlas, s: Survey, seen: Bytes, origin: int) -> None:
    at_sea = at(seen, origin, Column.SEA)
    for kind in range(Kind.FIGHTER + 0 if at_sea else 0, PIECES):
        count = at(seen, origin, Column.OTHER + kind)
        if not count:
            continue
        force = plus(NOBODY, surface(read(a.attack, kind)), 1.0 * count)
        travel, move, land, sea = Travel.SEA + 0, a.move[kind], False, True
        if kind == Kind.TRANSPORT:
            cargo = 0
            for index in range(a.within[Travel.AIR, origin, 1]):
                cargo += troops(seen, wide(a.nearest[Travel.AIR, origin, index]), Column.OTHER + 0)
            force = plus(NOBODY, LANDING_PARTY, 1.0 * min(cargo, 2 * count))
            move, land, sea = move + 1, True, False
        elif a.arm[kind] == Arm.AIR:  # it has to land again
            force = plus(NOBODY, read(a.attack, kind), 1.0 * count)
            travel, move, land = Travel.AIR + 0, min(move // 2 + 1, MAX_RANGE), True
        elif a.arm[kind] < Arm.AIR:
            travel, land, sea = Travel.LAND + 0, True, False
        for index in range(a.within[travel, origin, move] if force.pips + force.air_pips else 0):
            target = wide(a.nearest[travel, origin, index])
            if (sea if at(seen, target, Column.SEA) else land) and (index or at_sea):
                add(s.threat, target, force)


@jit
def risk(a: Atlas, s: Survey, region: int, force: Force) -> Outcome:
    """How the other side's attack would go, if `force` ended the turn in a region."""
    threat, on_land = read(s.threat, region), s.worth[region] > 0
    if on_land and threat.air_hits > threat.hits + 1:  # few aircraft are spared to help a handful
        ground = surface(threat)
        threat = plus(ground, plus(threat, ground, -1.0), (threat.hits + 1) / threat.air_hits)
    if on_land and not threat.hits:
        return Outcome(0.0, 0.0, 0.0)
    outcome = fight(threat, force, on_land, a.one_round[region] > 0)
    return Outcome(outcome.chance, outcome.lost, max(outcome.gain, 0.0))


@jit
def venture(a: Atlas, s: Survey, region: int, force: Force) -> Outcome:
    """How an attack would go. The gain counts the territory, and half of the counter-attack."""
    on_land = s.worth[region] > 0
    chance, lost, gain = fight(force, read(s.foes, region), on_land, a.one_round[region] > 0)
    gain += chance * (s.worth[region] if on_land else 2.0)
    if force.hits > lost:
        left = plus(NOBODY, surface(force), 1 - lost / force.hits)
        dug_in = Force(left.hits, max(left.pips, 2 * left.hits), left.worth, 0.0, 0.0, 0.0, 0.0)
        gain -= 0.5 * chance * risk(a, s, region, dug_in).gain
    return Outcome(chance, lost, gain)


@jit
def _weigh_attack(a: Atlas, s: Survey, region: int) -> None:
    sent, odds = read(s.sent, region), s.odds[region]
    now = venture(a, s, region, sent)
    odds[Odds.CHANCE] = odds[Odds.BEST_CHANCE] = now.chance
    odds[Odds.STAKE] = odds[Odds.BEST_STAKE] = now.gain
    ready = plus(read(s.ready, region), read(s.lifted, region), 1.0)
    if not all_hits(ready):
        return
    if s.lifted[region, 0]:
        backed = plus(sent, read(s.ready, region), 0.0 if all_hits(sent) else 1.0)
        landed = venture(a, s, region, plus(backed, LANDING_PARTY, 2.0))
        odds[Odds.LANDED] = landed.gain - venture(a, s, region, backed).gain
    enough = max(1.6 * all_hits(read(s.foes, region)) + 1 - all_hits(sent), 1.0)
    share = 1.0
    for _ in range(2):  # with everything, and with just enough
        outcome = venture(a, s, region, plus(sent, ready, share))
        profit = outcome.gain - THRIFT * share * price(ready)
        odds[Odds.BEST_CHANCE] = max(odds[Odds.BEST_CHANCE], outcome.chance)
        if profit > odds[Odds.BEST_STAKE] or (share == 1 and not all_hits(sent)):
            odds[Odds.BEST_STAKE] = profit
        share = enough / max(ready.hits, 1.0)
        if share >= 1:
            break


@jit
def _weigh_defence(a: Atlas, s: Survey, seen: Bytes, region: int) -> None:
    held, odds = read(s.held, region), s.odds[region]
    now = helped = risk(a, s, region, held)
    if s.ready[region, 0]:
        helped = risk(a, s, region, plus(held, read(s.ready, region), 1.0))
    odds[Odds.CHANCE], odds[Odds.STAKE] = now.chance, now.gain
    odds[Odds.BEST_CHANCE], odds[Odds.BEST_STAKE] = helped.chance, helped.gain
    prized = at(seen, region, Column.CITY) or a.goal[region]
    if prized and s.friendly[region] and now.chance > 0.15:
        _draw(a, s, Way.DANGER + 0, Travel.LAND + 0, region, wide(0))


@jit
def survey(a: Atlas, s: Survey, seen: Bytes) -> None:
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
    _find_ways(a, s, seen)
    for region in range(a.regions):
        at_sea = at(seen, region, Column.SEA)
        if s.occupied[region] and not at(seen, region, Column.UNALIGNED):
            _threaten(a, s, seen, region)
        if s.moving and s.present[region] and at(seen, region, Column.UNALIGNED) != 3:
            for kind in range(Kind.FIGHTER + 0 if at_sea else 0, PIECES):
                count = at(seen, region, Column.UNMOVED + kind)
                if count:
                    _offer(a, s, seen, region, kind, count)
            if at(seen, region, Column.OWN + Kind.TRANSPORT):
                _offer_transports(a, s, seen, region)
    for region in range(a.regions):
        if s.hostile[region] and s.phase <= Phase.COMBAT:
            _weigh_attack(a, s, region)
        elif s.threat[region, 0] or s.threat[region, 3]:
            _weigh_defence(a, s, seen, region)
