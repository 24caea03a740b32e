"""Changes to where pieces end the turn: a few of them, a whole stack, or all within reach."""

from warboard.agents.anniversary.expert.plan import flights, jobs
from warboard.agents.anniversary.expert.plan.record import TROOPS, Group, Plan
from warboard.agents.anniversary.expert.search import chance, voyages
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIER_AIRCRAFT,
    LAND_UNITS,
    NONE,
    NOWHERE,
    SHIPS,
    Kind,
)
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import each, empty, has, only


@rule
def strike(t: Tables, s: State, p: Plan, index: int, target: int) -> bool:
    """Send a piece to a battle. An aircraft needs a place to land."""
    piece, end = p.pieces[index], target
    group = p.groups[piece.group]
    if has(AIRCRAFT, group.kind):
        end = flights.likely_landing(t, p, flights.landings(t, s, p, group, target), piece.job.end)
    if end != NOWHERE:
        jobs.send(t, s, p, index, target, end)
    return end != NOWHERE


@rule
def recall(t: Tables, s: State, p: Plan, index: int) -> None:
    """Take a piece out of its battle, and leave it where it began if that is allowed."""
    piece = p.pieces[index]
    group, origin = p.groups[piece.group], wide(piece.origin)
    if piece.aboard:
        voyages.keep_aboard(t, s, p, index)
    elif has(AIRCRAFT, group.kind):
        home = has(group.reach, origin) and not has(t.sea, origin)
        end = (
            origin
            if home
            else flights.likely_landing(t, p, group.reach & t.everywhere, piece.job.end)
        )
        if end != NOWHERE:
            jobs.send(t, s, p, index, NOWHERE, end)
    else:
        end = origin if has(group.reach, origin) else chance.any_of(p, group.reach & t.everywhere)
        if end != NOWHERE and group.kind == Kind.TRANSPORT:
            voyages.sail_to(t, s, p, index, end)
        elif end != NOWHERE:
            jobs.send(t, s, p, index, NOWHERE, end)


@rule
def _land_in(t: Tables, s: State, p: Plan, index: int, region: int) -> None:
    """Have an aircraft land there if it can, after whatever attack it makes."""
    piece = p.pieces[index]
    target = wide(piece.job.target)
    fits = not has(t.sea, region) or flights.free_decks(t, p, region) > 0
    able = fits and piece.job.first == NONE and piece.job.end != region
    if able and has(flights.landings(t, s, p, p.groups[piece.group], target), region):
        jobs.send(t, s, p, index, target, region)


@rule
def call_aircraft(t: Tables, s: State, p: Plan, region: int, source: int, percent: int) -> None:
    """To land in a region: those that would land in `source`, or for NOWHERE any."""
    kinds = CARRIER_AIRCRAFT if has(t.sea, region) else AIRCRAFT
    for number in range(p.group_count):
        group = p.groups[number]
        if has(kinds, group.kind) and chance.likely(p, percent):
            for index in range(group.start, group.start + group.count):
                if source == NOWHERE or p.pieces[index].job.end == source:
                    _land_in(t, s, p, index, region)


@rule
def rescue_aircraft(t: Tables, s: State, p: Plan) -> None:
    """Find other places for those whose carriers the change has taken away."""
    for zone in each(p.touched & t.sea):
        if not p.spots[zone].ending_kinds & CARRIER_AIRCRAFT:
            continue
        for index in range(p.first_new):
            if flights.free_decks(t, p, zone) >= 0:
                break
            piece = p.pieces[index]
            if piece.job.end == zone and has(CARRIER_AIRCRAFT, piece.job.kind):
                target = wide(piece.job.target)
                spots = flights.landings(t, s, p, p.groups[piece.group], target) & ~only(zone)
                end = flights.likely_landing(t, p, spots, NOWHERE)
                if end != NOWHERE:
                    jobs.send(t, s, p, index, target, end)


@rule
def shift(t: Tables, s: State, p: Plan, group: Group) -> None:
    """Give a new job to one of a group, or to several that have the same."""
    model = p.pieces[group.start + chance.below(p, group.count)].job
    old_target, old_end = wide(model.target), wide(model.end)
    battles = empty()
    for region in each(
        group.strikes & p.targets if group.kind != Kind.TRANSPORT_PLANE else empty()
    ):
        if p.spots[region].sent_kinds or not p.spots[region].defence.hits:
            battles |= only(region)
    target = end = NOWHERE
    if battles and chance.likely(p, 45):
        target = chance.any_of(p, battles)
    elif has(AIRCRAFT, group.kind):
        target = old_target if model.first == NONE and chance.likely(p, 60) else NOWHERE
        end = flights.likely_landing(
            t, p, flights.landings(t, s, p, group, target) & ~only(old_end), NOWHERE
        )
        if end == NOWHERE:
            return
    else:
        end = chance.any_of(p, group.reach & ~only(old_end))
        if end == NOWHERE:
            return
    wanted = 1 if chance.likely(p, 45) else 1 + chance.below(p, group.count + group.count // 2)
    for index in range(group.start, group.start + group.count):
        job = p.pieces[index].job
        if wanted and job.target == old_target and job.end == old_end:
            wanted -= 1
            if end == NOWHERE:
                strike(t, s, p, index, target)
            else:
                jobs.send(t, s, p, index, target, end)


@rule
def _bring(
    t: Tables, s: State, p: Plan, origin: int, region: int, pickets: int, only_from: int
) -> None:
    """Move what is not in a battle and can get there. The first `pickets` stay, the cheapest."""
    for number in range(p.spots[origin].first_group, p.spots[origin].last_group):
        group = p.groups[number]
        if not has(SHIPS if has(t.sea, origin) else LAND_UNITS, group.kind):
            continue
        for index in range(group.start, group.start + group.count):
            job = p.pieces[index].job
            trapped = job.target == origin and not has(group.reach, origin)
            if (job.target != NOWHERE and not trapped) or job.carrier != NONE:
                continue
            if only_from != NOWHERE and job.end != only_from:
                continue
            end = origin if pickets > 0 else region
            pickets -= 1
            if not has(group.reach, end):
                continue
            if group.kind == Kind.TRANSPORT:
                voyages.sail_to(t, s, p, index, end)
            else:
                jobs.send(t, s, p, index, NOWHERE, end)


@rule
def _pickets(t: Tables, p: Plan, origin: int) -> int:
    if has(t.sea, origin) or chance.likely(p, 50 if p.spots[origin].peril > 0.01 else 90):
        return 0
    return 1 if chance.likely(p, 75) else 2 + chance.below(p, 6)


@rule
def march(t: Tables, s: State, p: Plan, origin: int) -> None:
    """Send a stack or a fleet somewhere, with the aircraft that it would have sheltered."""
    spot, ways = p.spots[origin], empty()
    for number in range(spot.first_group, spot.last_group):
        group = p.groups[number]
        if has(SHIPS | LAND_UNITS, group.kind) and (not ways or chance.likely(p, 15)):
            ways |= group.reach
    if not ways:
        return
    before = wide(p.pieces[p.groups[spot.first_group].start].job.end)
    others = ways & ~only(before)
    if others & p.calm and not has(p.calm, before) and chance.likely(p, 40):
        others &= p.calm
    region = chance.better_of_two(p, others if others else ways, TROOPS)
    _bring(t, s, p, origin, region, _pickets(t, p, origin), NOWHERE)
    if has(t.sea, origin) or (p.spots[region].peril + spot.peril > 0.01 and chance.likely(p, 50)):
        call_aircraft(t, s, p, region, before, 100)


@rule
def gather(t: Tables, s: State, p: Plan, region: int) -> None:
    """Bring most of what can reach a region."""
    percent = 100 if chance.likely(p, 50) else 60
    for origin in each(p.origins):
        spot = p.spots[origin]
        within = False
        for number in range(spot.first_group, spot.last_group):
            within = within or has(p.groups[number].reach, region)
        if within and (origin == region or chance.likely(p, percent)):
            _bring(t, s, p, origin, region, _pickets(t, p, origin), NOWHERE)
    if chance.likely(p, 60):
        call_aircraft(t, s, p, region, NOWHERE, percent)


@rule
def redirect(t: Tables, s: State, p: Plan, source: int, region: int) -> None:
    """Send elsewhere all that was to end in `source`, from wherever it comes."""
    for origin in each(p.origins & (t.sea if has(t.sea, source) else ~t.sea)):
        spot, within = p.spots[origin], False
        for number in range(spot.first_group, spot.last_group):
            within = within or has(p.groups[number].reach, source)
        if within:
            _bring(t, s, p, origin, region, _pickets(t, p, origin) * (origin == source), source)
    call_aircraft(t, s, p, region, source, 100)
