"""What a plan leads to in each region, and what a change to it is worth."""

from warboard.agents.anniversary import forces
from warboard.agents.anniversary.expert.plan import holdings, jobs, shipping
from warboard.agents.anniversary.expert.plan.record import Plan, Spot, pull_row
from warboard.agents.anniversary.expert.value import board, landings, standing
from warboard.agents.anniversary.expert.value.board import STACK, Stack
from warboard.agents.anniversary.expert.value.features import EVALUATION, Evaluation
from warboard.agents.anniversary.expert.value.network import value_of_holding
from warboard.agents.anniversary.forces import FORCE, Force
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    BOMBARDERS,
    CARRIER_AIRCRAFT,
    KINDS,
    LAND_UNITS,
    NONE,
    Kind,
    Power,
)
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.records import clear_record, copy_record, temporary
from warboard.engine.compile.sets import Regions, each, empty, has, only
from warboard.engine.compile.vectors import accumulate, scaled

_STRANDED = 3.0  # times its price, for an aircraft without a deck: the rules may forbid the plan
_SURE = 0.985  # a chance beyond which the other outcome is not looked at
_LEAST_GAIN = 0.01
_TRIAL = 3  # the work of a change, besides the regions that it has judged


@hot_rule
def weight_in_pull(t: Tables, p: Plan, kind: int) -> float:
    fast = has(LAND_UNITS, kind) and t.move[kind] > 1
    return t.cost[kind] * (real(p.style.fast_troops) if fast else 1.0)


@hot_rule
def pull_on(t: Tables, p: Plan, kind: int, region: int) -> float:
    if kind == Kind.TRANSPORT or kind == Kind.FACTORY:  # theirs is in the job's bonus
        return 0.0
    return real(p.pulls[pull_row(kind), region]) * weight_in_pull(t, p, kind)


@rule
def opponents(t: Tables, s: State, p: Plan, region: int, attack: Force, defence: Force) -> float:
    """Fill in the two sides of a battle. Returns the IPCs gained before its first round."""
    spot, profiles = p.spots[region], p.board.profiles
    clear_record(attack)
    for kind in each(spot.sent_kinds):
        accumulate(attack, profiles[kind], spot.sent[kind])
    copy_record(defence, spot.defence)
    if has(t.sea, region):
        if not attack.support:  # B-SUB-4; others can submerge
            accumulate(defence, profiles[KINDS + Kind.SUBMARINE], -defence.supported)
        accumulate(defence, profiles[KINDS + Kind.FIGHTER], spot.scramblers)  # V-CBT-3
        return 0.0
    attack.baggage = gain = 0.0
    if spot.storming and has(s.fortifications, region):  # V-CBT-1
        defence.support = defence.supported
    if spot.flak:  # B-AA-1
        gain -= attack.air_worth / 6
        attack.air_hits *= 5 / 6
        attack.air_pips *= 5 / 6
        attack.air_worth *= 5 / 6
    shots = 0.0
    for zone in each(t.borders[region] & t.sea if spot.landed else empty()):
        for kind in each(p.spots[zone].sent_kinds & BOMBARDERS):
            idle = p.spots[zone].cargo > 0 and not p.spots[zone].fought
            shots += idle * p.spots[zone].sent[kind] * t.attack[kind]
    sunk = min(shots, 3.0 * spot.landed, 3.0 * defence.hits) / 8  # they still fire back
    if sunk > 0:
        gain += forces.cost(defence, sunk)
        scaled(defence, defence, 1 - sunk / forces.all_hits(defence))
    return gain


@rule
def _fight(t: Tables, s: State, p: Plan, region: int, spot: Spot) -> float:
    """Note the battle's outcome. Returns the share of the land units or ships left by a win."""
    attack: Force = temporary(FORCE)
    defence: Force = temporary(FORCE)
    gain = opponents(t, s, p, region, attack, defence)
    at_sea, hits, defenders = has(t.sea, region), forces.all_hits(attack), forces.all_hits(defence)
    if at_sea and defenders < 0.01 and (hits < 0.01 or not defence.baggage):
        spot.chance = 1.0
        return 1.0

    # 1. The IPCs that the battle gains.
    wins, captures, lost, killed = forces.fight(attack, defence, has(t.one_round, region))
    spoils = forces.cost(defence, killed) + wins * defence.baggage
    gain += spoils * (spot.enemy != Power.NEUTRAL) - p.style.losses * forces.cost(attack, lost)
    gain -= (1 - wins) * (attack.baggage + spot.cargo)

    # 2. A landing needs its zone to be cleared first.
    clear = 1.0
    for zone in each(t.borders[region] & t.sea if spot.landed else empty()):
        if p.spots[zone].cargo and p.spots[zone].fought:  # B-AMPH-2
            clear = min(clear, p.spots[zone].chance)
    spot.fought, spot.chance = 1, clear * (wins if at_sea else captures)
    spot.gain += clear * gain + spot.chance * (t.ipc[region] + p.board.plunder[region])
    if not spot.landed and not has(t.one_round, region):  # one that begins badly can be left
        hope = p.style.retreating * wins * (1 - wins) * (attack.worth + attack.air_worth)
        spot.gain, spot.pull = spot.gain + hope, spot.pull + hope

    # 3. What is left of each side.
    present = max(forces.all_hits(spot.defence), 0.01)
    left = max(1 - clear * killed / present, 0.0) if defenders > 0.01 else 1.0
    p.board.left[1 - p.side, region] = left
    spot.remnant = min(left / max(1 - spot.chance, 0.01), 1.0)
    price = lost if has(t.one_round, region) else (lost - (1 - wins) * hits) / max(wins, 0.01)
    least = 0.0 if at_sea else 1.0
    return min(max(attack.hits - max(price, 0.0), least) / max(attack.hits, 0.01), 1.0)


@rule
def settle(t: Tables, s: State, p: Plan, region: int) -> None:
    """Bring a region of the board up to date with the sums."""
    b, spot, at_sea = p.board, p.spots[region], has(t.sea, region)
    stack = board.stack_of(b, region, p.power)
    clear_record(stack)
    roster = board.roster_of(b, region, p.power)
    roster.kinds = 0
    spot.fought, spot.chance, spot.gain, decks = 0, 0.0, 0.0, real(spot.decks)
    b.left[1 - p.side, region], spot.pull = 1.0, 0.0

    # 1. The units that come without a fight.
    for kind in each(spot.ending_kinds):
        number = real(spot.ending[kind])
        board.enrol(roster, kind, spot.ending[kind])
        spot.gain += number * pull_on(t, p, kind, region)
        spot.pull += number * pull_on(t, p, kind, region)
        decks += number * (t.aircraft[kind] - has(CARRIER_AIRCRAFT, kind))
        if at_sea and has(LAND_UNITS, kind):
            stack.guard.baggage += number * t.cost[kind]
        else:
            board.add_units(t, b, stack, kind, number)

    # 2. The survivors of a battle, by its chance, or a neutral that joins.
    if spot.sent_kinds:
        spot.survivors = share = _fight(t, s, p, region, spot)
        victors: Stack = temporary(STACK)
        clear_record(victors)
        for kind in each(spot.sent_kinds & ~AIRCRAFT):
            number = real(spot.sent[kind])
            turned_back = (1 - spot.chance) * p.style.troops * t.cost[kind] * (not at_sea)
            spot.gain += number * (pull_on(t, p, kind, region) - turned_back)
            spot.pull += number * (pull_on(t, p, kind, region) - turned_back)
            decks += number * t.aircraft[kind]
            board.enrol(roster, kind, spot.sent[kind] * (spot.chance > 0.5))
            board.add_units(
                t, b, victors, kind, number * (1.0 if kind == Kind.TRANSPORT else share)
            )
        copy_record(spot.victors, stack.guard)
        accumulate(spot.victors, victors.guard, 1.0)
        accumulate(stack, victors, spot.chance)
    elif has(p.claims, region) and spot.ending_kinds:  # V-NEU-2
        spot.fought, spot.chance = 1, 1.0
        spot.gain += t.ipc[region] + spot.defence.worth + spot.defence.air_worth
        copy_record(spot.victors, stack.guard)
        accumulate(spot.victors, spot.defence, 1.0)

    # 3. Aircraft without a deck, and who holds the region.
    if at_sea:
        spot.gain += min(decks, 0.0) * _STRANDED * t.cost[Kind.FIGHTER]
    elif spot.enemy != NONE:
        taken = only(region) if spot.chance > 0.5 else empty()
        b.held[p.side] = b.held[p.side] & ~only(region) | taken
        if spot.enemy != Power.NEUTRAL:
            b.held[1 - p.side] = (b.held[1 - p.side] | only(region)) & ~taken
    board.note_presence(t, b, region, p.side)
    if spot.enemy != NONE and spot.enemy != Power.NEUTRAL:
        board.note_presence(t, b, region, 1 - p.side)


@hot_rule
def _leaning(t: Tables, p: Plan, region: int, own: bool, found: Evaluation) -> float:
    """What the style adds to the network's value of a region for one side."""
    if found.prior_odds == standing.UNJUDGED:
        return 0.0
    style = p.style
    battles = real(style.own_battles if own else style.enemy_battles)
    if has(t.sea, region):
        battles *= style.own_fleets if own else style.enemy_fleets
    at_risk = p.board.worth[region] * (found.ownership - 1)
    land = style.guarding if own else style.threatening
    return (battles - 1) * found.battles + (land - 1) * at_risk


@rule
def _ruin(t: Tables, p: Plan, region: int, found: Evaluation) -> float:
    """The cost of the chance that the units lost in a region leave too few for the goal."""
    spot = p.spots[region]
    for kind in each(spot.ending_kinds | spot.sent_kinds):
        whole = t.whole[kind]
        if t.goal_preserve[whole] and spot.ending[kind] + spot.sent[kind] > p.spare[whole]:
            return p.ruin * (1 - (1 - found.defeat) * (spot.chance if spot.fought else 1.0))
    return 0.0


@hot_rule
def _outcomes(t: Tables, p: Plan, region: int, found: Evaluation) -> float:
    b, spot, side = p.board, p.spots[region], wide(p.side)
    p.work += 1
    if not spot.fought:
        value = standing.value_to(t, b, p.net, region, side, found)
        value += _leaning(t, p, region, True, found)
        value -= _ruin(t, p, region, found) if p.ruin else 0.0
        holdings.note(p, True, 1.0, found)
        if spot.enemy != NONE or has(t.sea, region):
            value -= standing.value_to(t, b, p.net, region, 1 - side, found)
            value -= _leaning(t, p, region, False, found)
            holdings.note(p, False, 1.0, found)
        return spot.gain + value
    value, chance = real(spot.gain), real(spot.chance)
    chance = 1.0 if chance > _SURE else 0.0 if chance < 1 - _SURE else chance
    if chance > 0 and spot.victors.worth + spot.victors.air_worth + spot.victors.baggage > 0:
        taken = value_of_holding(t, b, p.net, region, p.power, spot.victors, False, found)
        value += chance * (taken + _leaning(t, p, region, True, found))
        value -= _ruin(t, p, region, found) if p.ruin else 0.0
        holdings.note(p, True, chance, found)
    if chance < 1 and spot.enemy != Power.NEUTRAL and spot.enemy != NONE:
        guard: Force = temporary(FORCE)
        scaled(guard, spot.defence, spot.remnant)
        kept = value_of_holding(t, b, p.net, region, spot.enemy, guard, False, found)
        value -= (1 - chance) * (kept + _leaning(t, p, region, False, found))
        holdings.note(p, False, 1 - chance, found)
    return value


@rule
def appraise_locally(t: Tables, p: Plan, region: int, found: Evaluation) -> float:
    """A region's worth to the mover without the prices. In a priced plan it fills `p.holding`."""
    if p.priced:
        clear_record(p.holding)
    value = _outcomes(t, p, region, found)
    if p.priced:
        holdings.finish(t, p, region)
    return value


@rule
def appraise(t: Tables, p: Plan, region: int, found: Evaluation) -> float:
    """A region's part of the plan's worth to the mover."""
    value = appraise_locally(t, p, region, found)
    if p.spots[region].stake:
        value += p.spots[region].stake * holdings.chance_to_keep(t, p, region)
    return value + holdings.worth(p, region) if p.priced else value


@rule
def settle_touched(t: Tables, s: State, p: Plan) -> None:
    """Zones first, since landings depend on them."""
    for zone in each(p.touched & t.sea):
        settle(t, s, p, zone)
        for shore in each(t.borders[zone] & p.targets & ~t.sea):
            if p.spots[shore].landed:
                jobs.count_sent(t, p, shore, Kind.INFANTRY, 0)
    for territory in each(p.touched & ~t.sea):
        settle(t, s, p, territory)
    p.exposed = landings.follow(t, p.board, p.touched & t.everywhere, p.power)


@rule
def settle_all(t: Tables, s: State, p: Plan) -> None:
    p.touched |= s.present[s.power]
    settle_touched(t, s, p)


@rule
def _affected(t: Tables, p: Plan) -> Regions:
    """The regions whose value the change may have altered."""
    b, side = p.board, wide(p.side)
    near = board.onward(b, side, p.blitzes_changed) | board.onward(
        b, 1 - side, p.blitzes_changed & t.sea
    )
    near |= p.marches_changed
    near |= board.onward(b, side, near) | board.onward(b, 1 - side, near & t.sea)
    found = p.touched | (near | p.exposed) & b.contested
    for zone in each(near & t.sea & ~found):
        if (
            b.powers[zone] & ~(1 << p.power)
            or p.spots[zone].ending_kinds | p.spots[zone].sent_kinds
        ):
            found |= only(zone)
    return found


@rule
def begin_trial(p: Plan) -> None:
    p.trial += 1
    p.changed_count, p.bonus, p.money_before = 0, 0.0, p.money
    p.touched = p.exposed = p.marches_changed = p.blitzes_changed = empty()
    p.work += 1


@rule
def take_back(t: Tables, s: State, p: Plan) -> None:
    """Drop a change without judging it."""
    jobs.restore(t, s, p)
    begin_trial(p)


@rule
def judge(t: Tables, s: State, p: Plan) -> bool:
    """Keep the change if it makes the plan better, and otherwise take it back."""
    if not p.changed_count:
        p.work += 1
        return False
    p.work += _TRIAL
    found: Evaluation = temporary(EVALUATION)
    settle_touched(t, s, p)
    queue = shipping.queue_cost(p) if p.touched & p.roads else real(p.queue)
    affected, gain = _affected(t, p), p.bonus + p.queue - queue
    gain += p.savings_price * (p.money - p.money_before)
    for region in each(affected):
        spot = p.spots[region]
        spot.tried = appraise(t, p, region, found)
        gain += spot.tried - spot.value
    better = gain > _LEAST_GAIN - p.tolerance
    if better:
        p.queue = queue
        for region in each(affected):
            p.spots[region].value = p.spots[region].tried
    else:
        jobs.restore(t, s, p)
        settle_touched(t, s, p)
    begin_trial(p)
    return better
