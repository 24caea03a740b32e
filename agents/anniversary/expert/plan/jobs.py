"""Changing pieces' jobs, so that the sums follow and the change can be taken back."""

from warboard.agents.anniversary.expert.plan.record import Piece, Plan
from warboard.engine.anniversary import purchase
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import AIRCRAFT, FOOT, LAND_UNITS, NONE, NOWHERE
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.records import copy_record
from warboard.engine.compile.sets import has, only


@hot_rule
def _touch(t: Tables, p: Plan, region: int, kind: int) -> None:
    p.touched |= only(region)
    if not has(AIRCRAFT, kind) and has(t.sea, region) != has(LAND_UNITS, kind):
        p.marches_changed |= only(region)
        if t.move[kind] > 1:
            p.blitzes_changed |= only(region)


@rule
def count_sent(t: Tables, p: Plan, region: int, kind: int, count: int) -> None:
    spot = p.spots[region]
    spot.sent[kind] += count
    spot.sent_kinds = spot.sent_kinds & ~(1 << kind) | (spot.sent[kind] > 0) << kind
    _touch(t, p, region, kind)
    p.marches_changed |= only(region)
    p.blitzes_changed |= only(region) & (p.board.fast[0] | p.board.fast[1])


@rule
def count_ending(t: Tables, p: Plan, region: int, kind: int, count: int) -> None:
    spot = p.spots[region]
    spot.ending[kind] += count
    spot.ending_kinds = spot.ending_kinds & ~(1 << kind) | (spot.ending[kind] > 0) << kind
    _touch(t, p, region, kind)


@rule
def count_landing(t: Tables, p: Plan, zone: int, shore: int, kind: int, count: int) -> None:
    p.spots[shore].landed += count
    p.spots[zone].cargo += count * t.cost[kind]
    p.touched |= only(zone)
    if p.spots[zone].scramblers:
        p.marches_changed |= only(zone)
        p.blitzes_changed |= only(zone)


@rule
def count(t: Tables, s: State, p: Plan, piece: Piece, sign: int) -> None:
    """Add a piece's job to the sums, or take it out."""
    job = piece.job
    p.bonus += sign * job.bonus
    if job.target != NOWHERE:
        count_sent(t, p, job.target, job.kind, sign)
        if has(LAND_UNITS, job.kind) and job.via != NOWHERE:
            count_landing(t, p, job.via, job.target, job.kind, sign)
        elif has(LAND_UNITS, job.kind) and job.carrier == NONE:
            p.spots[job.target].storming += sign * has(
                t.fortified_borders[job.target], piece.origin
            )
    if job.end == NOWHERE:
        return
    if job.target == NOWHERE or has(AIRCRAFT, job.kind):
        count_ending(t, p, job.end, job.kind, sign)
    if piece.group == NONE:
        p.spots[job.via].room -= sign * t.cap[job.kind]
        price = 0 if piece.owned else sign * purchase.price(t, s, job.kind)
        p.money -= price
        p.cash -= price * has(FOOT, job.kind)


@rule
def remember(p: Plan, index: int) -> None:
    piece = p.pieces[index]
    if piece.trial != p.trial:
        piece.trial = p.trial
        copy_record(piece.before, piece.job)
        p.changed[p.changed_count] = index
        p.changed_count += 1


@rule
def lift(t: Tables, s: State, p: Plan, index: int) -> None:
    """Call it before changing a job, and `count` after."""
    remember(p, index)
    count(t, s, p, p.pieces[index], -1)


@rule
def send(t: Tables, s: State, p: Plan, index: int, target: int, end: int) -> None:
    """Give a piece a move of its own. A passenger leaves its carrier, and a plane its passenger."""
    piece = p.pieces[index]
    job = piece.job
    if job.target == target and job.end == end and job.carrier == NONE and job.first == NONE:
        return
    if job.carrier != NONE:
        remember(p, job.carrier)
        holder = p.pieces[job.carrier].job
        if holder.first == index:
            holder.first = holder.second
        holder.second = NONE
    if job.first != NONE:
        lift(t, s, p, job.first)
        passenger = p.pieces[job.first]
        passenger.job.target, passenger.job.end = NOWHERE, passenger.origin
        passenger.job.carrier = NONE
        count(t, s, p, passenger, 1)
    lift(t, s, p, index)
    job.target, job.end, job.via, job.carrier, job.first = target, end, NOWHERE, NONE, NONE
    count(t, s, p, piece, 1)


@rule
def restore(t: Tables, s: State, p: Plan) -> None:
    for place in range(p.changed_count):
        piece = p.pieces[p.changed[place]]
        count(t, s, p, piece, -1)
        copy_record(piece.job, piece.before)
        count(t, s, p, piece, 1)
