"""Changes to what transports do: where they load, sail and offload (B-TRN)."""

from warboard.agents.anniversary.expert.plan import jobs
from warboard.agents.anniversary.expert.plan.record import EMPTY_TRANSPORTS, TROOPS, Plan
from warboard.agents.anniversary.expert.search import chance
from warboard.agents.anniversary.movement.ferries import TROOPS as CARGO
from warboard.engine.anniversary.movement import reach
from warboard.engine.anniversary.relations import near
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import FOOT, NONE, NOWHERE, SHIPS, Kind, Status
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import Regions, each, empty, has, only


@rule
def _stow(t: Tables, s: State, p: Plan, index: int, ship: int) -> None:
    """Give cargo the job that follows from its transport's."""
    voyage, piece = p.pieces[ship].job, p.pieces[index]
    jobs.lift(t, s, p, index)
    job, assault = piece.job, has(s.hostile, voyage.shore)
    job.carrier, job.target, job.via = ship, NOWHERE, NOWHERE
    job.end = voyage.end if voyage.shore == NOWHERE else voyage.shore
    if assault:
        job.target, job.via = voyage.shore, voyage.end
    jobs.count(t, s, p, piece, 1)


@rule
def keep_aboard(t: Tables, s: State, p: Plan, index: int) -> None:
    """Call off the landing of cargo that began the turn at sea."""
    ship = wide(p.pieces[index].job.carrier)
    zone = wide(p.pieces[ship].job.end)
    if not has(p.groups[p.pieces[ship].group].reach, zone):
        zone = wide(p.pieces[ship].origin)
    set_out(t, s, p, ship, NOWHERE, zone, NOWHERE, 0)


@rule
def _zones(t: Tables, s: State, origin: int, steps: int) -> Regions:
    return reach.sail(t, s, origin, steps, s.hostile_sea & t.sea) & s.may_stop | only(origin)


@rule
def _onward(t: Tables, s: State, p: Plan, ship: int, dock: int) -> Regions:
    """The zones that a transport can reach after loading in `dock`."""
    group = p.groups[p.pieces[ship].group]
    steps = 0
    while steps < group.steps and not has(_zones(t, s, group.origin, steps), dock):
        steps += 1
    return _zones(t, s, dock, group.steps - steps)


@rule
def _passenger(t: Tables, s: State, p: Plan, dock: int, shore: int, kinds: int) -> int:
    """A piece to load, or NONE. One that could march to the shore is left to do so."""
    best, most = NONE, -1e9
    for port in each(t.borders[dock] & p.origins & ~t.sea & ~only(shore)):
        idle = chance.below(p, 100) / 50 - 3 * p.pulls[TROOPS, port]
        for number in range(p.spots[port].first_group, p.spots[port].last_group):
            group = p.groups[number]
            barred = group.status & Status.BARRED != 0 and has(t.barred, shore)
            marches = has(group.strikes | group.reach, shore)
            if not has(kinds, group.kind) or not group.steps or barred or marches:
                continue
            score = idle + t.attack[group.kind] * chance.below(p, 100) / 50
            for index in range(group.start, group.start + group.count if score > most else 0):
                job = p.pieces[index].job
                if job.target == NOWHERE and job.carrier == NONE:
                    best, most = index, score
                    break
    return best


@rule
def _room(s: State, p: Plan, ship: int) -> int:
    """B-TRN-1: the kinds that still fit. An ally's cargo is not a piece, and leaves none."""
    piece = p.pieces[ship]
    for number in (s.units[piece.unit].first, s.units[piece.unit].second):
        if number != NONE and s.units[number].owner != p.power:
            return 0
    if piece.job.first == NONE:
        return CARGO
    if piece.job.second != NONE:
        return 0
    return CARGO if has(FOOT, p.pieces[piece.job.first].job.kind) else FOOT


@rule
def set_out(
    t: Tables, s: State, p: Plan, ship: int, dock: int, zone: int, shore: int, loads: int
) -> None:
    """Load up to `loads` units in `dock`, sail to `zone`, and offload unless `shore` is NOWHERE."""
    piece = p.pieces[ship]
    job, origin = piece.job, wide(piece.origin)
    for cargo in (wide(job.second), wide(job.first)):
        if cargo != NONE and not p.pieces[cargo].aboard:
            jobs.send(t, s, p, cargo, NOWHERE, p.pieces[cargo].origin)
    jobs.lift(t, s, p, ship)
    job.via = NOWHERE
    for _ in range(loads if dock != NOWHERE else 0):
        cargo = _passenger(t, s, p, dock, shore, _room(s, p, ship))
        if cargo != NONE:
            job.second, job.first, job.via = job.first, cargo, dock
            jobs.remember(p, cargo)
            p.pieces[cargo].job.carrier = ship
    job.end, job.shore = zone, NOWHERE if job.first == NONE else shore
    fights = has(s.hostile, job.shore) or (p.fighting != 0 and has(s.hostile_sea, zone))
    job.target = zone if fights else NOWHERE
    lure = p.pulls[EMPTY_TRANSPORTS]
    job.bonus = lure[zone] - lure[origin] if job.first == NONE else 0.0
    if job.via != NOWHERE:  # loading is what the lure is for
        job.bonus = max(lure[dock] - lure[origin], 0.0) + p.style.transports
    jobs.count(t, s, p, piece, 1)
    for cargo in (job.first, job.second):
        if cargo != NONE:
            _stow(t, s, p, cargo, ship)


@rule
def sail_to(t: Tables, s: State, p: Plan, ship: int, zone: int) -> None:
    """With as much of its present voyage as still fits."""
    job = p.pieces[ship].job
    if job.end == zone and job.target == NOWHERE:
        return
    dock, shore = wide(job.via), wide(job.shore)
    if dock != NOWHERE and not has(_onward(t, s, p, ship, dock), zone):
        dock = NOWHERE
    set_out(
        t, s, p, ship, dock, zone, shore if has(t.borders[zone] & p.havens, shore) else NOWHERE, 2
    )


@rule
def _dock_for(t: Tables, s: State, p: Plan, ship: int, zones: Regions, shore: int) -> int:
    """Where a transport could load on its way to one of `zones`, or NOWHERE."""
    group, room = p.groups[p.pieces[ship].group], empty()
    full = s.units[p.pieces[ship].unit].second != NONE
    for dock in each(empty() if full else group.reach & ~s.hostile_sea):
        troops = 0
        for port in each(t.borders[dock] & p.origins & ~t.sea & ~only(shore)):
            troops |= p.groups[p.spots[port].first_group].kind < Kind.AA_GUN
        if troops and _onward(t, s, p, ship, dock) & zones:
            room |= only(dock)
    one, other = chance.any_of(p, room), chance.any_of(p, room)
    lure = p.pulls[EMPTY_TRANSPORTS]
    return other if one != NOWHERE and lure[other] > lure[one] else one


@rule
def join(t: Tables, s: State, p: Plan, ship: int, zone: int, shore: int) -> bool:
    """Have a transport take what troops it can to `zone`, and to `shore`. False if it has none."""
    piece = p.pieces[ship]
    dock = _dock_for(t, s, p, ship, only(zone), shore)
    if dock == NOWHERE and s.units[piece.unit].first == NONE:
        return False
    set_out(t, s, p, ship, dock, zone, shore, 2)
    return piece.job.first != NONE


@rule
def escort(t: Tables, s: State, p: Plan, zone: int, fights: bool, source: int) -> None:
    """Bring the warships that are in no battle: those from `source`, or for NOWHERE any."""
    for number in range(p.group_count):
        group = p.groups[number]
        if not has(SHIPS, group.kind) or group.kind == Kind.TRANSPORT:
            continue
        able = has(group.strikes if fights else group.reach, zone)
        if able and (source == NOWHERE or group.origin == source):
            for index in range(group.start, group.start + group.count):
                if wide(p.pieces[index].job.target) in (NOWHERE, wide(group.origin)):
                    jobs.send(t, s, p, index, zone if fights else NOWHERE, zone)


@rule
def ferry(t: Tables, s: State, p: Plan, ship: int) -> int:
    """A voyage without an assault, perhaps for all the transports there. Returns its zone."""
    piece = p.pieces[ship]
    group = p.groups[piece.group]
    zones = group.reach & t.everywhere
    dock = _dock_for(t, s, p, ship, zones, NOWHERE) if chance.likely(p, 80) else NOWHERE
    if dock != NOWHERE:
        zones &= _onward(t, s, p, ship, dock)
    laden = dock != NOWHERE or s.units[piece.unit].first != NONE
    if zones & p.calm and chance.likely(p, 25):
        zones &= p.calm
    shores = near(t, zones & ~s.hostile_sea) & p.havens
    shore = chance.better_of_two(p, shores, TROOPS) if laden and chance.likely(p, 65) else NOWHERE
    if shore != NOWHERE:
        zones &= t.borders[shore] & ~s.hostile_sea
    zone = chance.better_of_two(p, zones, TROOPS if laden else EMPTY_TRANSPORTS)
    if zone == NOWHERE:
        return NOWHERE
    set_out(t, s, p, ship, dock, zone, shore, 2 if chance.likely(p, 90) else 1)
    spot, everyone = p.spots[group.origin], chance.likely(p, 50)
    for number in range(spot.first_group, spot.last_group if everyone else 0):
        other = p.groups[number]
        free = other.kind == Kind.TRANSPORT and p.pieces[other.start].job.target == NOWHERE
        if free and other.start != ship and other.steps == group.steps:
            set_out(t, s, p, other.start, dock, zone, shore, 2)
    if chance.likely(p, 70 if everyone else 20):
        escort(t, s, p, zone, False, group.origin if chance.likely(p, 60) else NOWHERE)
    return zone
