"""Whether to fight on, and where to retreat, by the value of the board that each would leave."""

from warboard.agents.anniversary import forces
from warboard.agents.anniversary.expert.judging import setting, verdict
from warboard.agents.anniversary.expert.judging.verdict import Verdict
from warboard.agents.anniversary.expert.plan import intent, jobs, outcome, start
from warboard.agents.anniversary.expert.plan.record import Plan
from warboard.agents.anniversary.expert.search import trials
from warboard.agents.anniversary.forces import FORCE, Force
from warboard.agents.anniversary.script import battles
from warboard.engine.anniversary.combat import retreat
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    ATTACKER,
    FIRST_KIND,
    NONE,
    NOWHERE,
    Status,
    Verb,
)
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import temporary, units_in
from warboard.engine.compile.sets import each, has

_PLAIN_CHANCE, _PLAIN_WORTH = 0.85, 20  # so likely a win by so few IPCs of troops needs no thought


@rule
def is_open(t: Tables, s: State) -> bool:
    """Whether there is a choice, and enough in it to be worth the value's time."""
    if not has(s.choices, Verb.FIGHT - FIRST_KIND):
        return False
    worth = 0
    for kind in each(s.battle.alive[ATTACKER] & ~AIRCRAFT):
        worth += s.battle.force[ATTACKER, kind] * t.cost[kind]
    return worth > _PLAIN_WORTH or battles.prospects(t, s)[0] < _PLAIN_CHANCE


@rule
def _fall_back(t: Tables, s: State, p: Plan, refuge: int, sign: int) -> None:
    """Count the retreat into the plan, or out of it again."""
    region = wide(s.battle.region)
    for unit in units_in(s, region):
        if unit.owner != s.power:
            continue
        if unit.status & Status.FIGHTING and not retreat.is_committed(s, unit):
            jobs.count_sent(t, p, region, unit.kind, -sign)
            if refuge != NOWHERE and not has(AIRCRAFT, unit.kind):
                jobs.count_ending(t, p, refuge, unit.kind, sign)
        elif has(t.sea, region) and unit.aboard != NONE and unit.target != NOWHERE:  # B-AMPH-2
            jobs.count_sent(t, p, unit.target, unit.kind, -sign)
            jobs.count_landing(t, p, region, unit.target, unit.kind, -sign)
            jobs.count_ending(t, p, region if refuge == NOWHERE else refuge, unit.kind, sign)
    outcome.settle_touched(t, s, p)


@rule
def _value(t: Tables, p: Plan) -> float:
    """After `start.appraise`."""
    total = 0.0
    for region in each(t.everywhere & ~t.closed):
        total += p.spots[region].value
    return total / (1 + p.style.pricing)


@rule
def answer(t: Tables, s: State, p: Plan, v: Verdict, meant: intent.Intent) -> int:
    region = wide(s.battle.region)
    intent.resume(t, s, p, meant)
    outcome.settle_all(t, s, p)
    setting.describe(t, s, p, v.sample, s.turn + 1, True)
    verdict.look(t, s, p, v)
    verdict.price(t, s, p, v)
    trials.set_prices(t, s, p, v, 0.0)
    v.given = False

    # 1. The battle fought to its end, and one round of it.
    to_the_end = _value(t, p)
    attack: Force = temporary(FORCE)
    defence: Force = temporary(FORCE)
    outcome.opponents(t, s, p, region, attack, defence)
    whole, one = forces.fight(attack, defence, False), forces.fight(attack, defence, True)

    # 2. The best retreat.
    best, most = wide(Verb.RETREAT), -1e9
    for refuge in each(s.places):
        _fall_back(t, s, p, refuge, 1)
        start.appraise(t, s, p)
        value = _value(t, p)
        if value > most:
            best, most = refuge, value
        _fall_back(t, s, p, refuge, -1)
    if not s.places:
        _fall_back(t, s, p, NOWHERE, 1)
        start.appraise(t, s, p)
        most = _value(t, p)

    # 3. One more round may gain, and still leave the way back open.
    if_won = (to_the_end - forces.gain(attack, defence, whole) - most) / max(whole[0], 0.1)
    a_round = most + forces.gain(attack, defence, one) + one[0] * if_won
    hope = p.style.persistence * real(attack.worth + attack.air_worth) ** 0.5
    return wide(Verb.FIGHT) if max(to_the_end, a_round) + hope > most else best
