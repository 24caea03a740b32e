"""The search as two policies: one that plays, and one that gives the chance of winning.

It plans purchases, moves and placing, and weighs research and retreats. The script does the rest.
"""

from typing import Annotated, Any, Protocol

import numpy as np

from warboard.agents.anniversary import weights
from warboard.agents.anniversary.expert import orders, rehearsal
from warboard.agents.anniversary.expert.judging import verdict
from warboard.agents.anniversary.expert.judging.verdict import VERDICT, Verdict
from warboard.agents.anniversary.expert.plan import intent, outcome, start
from warboard.agents.anniversary.expert.plan.record import PLAN, Plan
from warboard.agents.anniversary.expert.questions import research, retreats
from warboard.agents.anniversary.expert.rehearsal import REHEARSAL, Rehearsal
from warboard.agents.anniversary.expert.search import factories, purchases, trials
from warboard.agents.anniversary.expert.search.climb import climb
from warboard.agents.anniversary.expert.style import STYLE, Style
from warboard.agents.anniversary.expert.value import network, standing
from warboard.agents.anniversary.expert.value.board import BOARD, Board
from warboard.agents.anniversary.expert.value.features import EVALUATION, Evaluation
from warboard.agents.anniversary.expert.value.network import NETWORKS, SUMMARY, Networks, Summary
from warboard.agents.anniversary.expert.value.survey import survey
from warboard.agents.anniversary.forces import Real
from warboard.agents.anniversary.memory import MEMORY, Memory
from warboard.agents.anniversary.script import answers
from warboard.agents.anniversary.script.amounts import amount
from warboard.agents.anniversary.script.changes import moment_of
from warboard.engine.anniversary import rules
from warboard.engine.anniversary.machinery.questions import action_of
from warboard.engine.anniversary.state import (
    Byte,
    Mask,
    Numbers,
    State,
    Tables,
    record_dtype,
)
from warboard.engine.anniversary.terms import (
    FIRST_KIND,
    FIRST_POWER,
    KINDS,
    NONE,
    NOWHERE,
    Kind,
    Phase,
    Power,
    Stage,
    Verb,
)
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.linking import separate
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import clear_record, copy_record, temporary
from warboard.engine.core import rng
from warboard.engine.core.state import Ending

# Of each hundred of the budget, the work for the combat move, the noncombat move and placing.
_COMBAT, _NONCOMBAT, _PLACING = 55, 40, 5
WORK = 100  # regions judged, for each point of the budget, by a power of the usual size
_USUAL_SIZE, _OVERHEAD = 45, 10  # in groups of like units
CERTAIN = 1 << 30  # a policy can answer only in whole numbers


class Settings(Protocol):
    net: Annotated[Networks, NETWORKS]
    style: Annotated[Style, STYLE]
    tastes: Annotated[Numbers, np.float32, (KINDS,)]
    script: Annotated[weights.Strategies, weights.STRATEGIES]
    budget: Mask
    priced: Byte  # whether it has the board's network
    variety: Real  # how much the prices are shaken, for turns that differ


class Kept(Protocol):
    """What the policy keeps for one game, from one question to the next."""

    answers: Annotated[rehearsal.Answers, rehearsal.ANSWERS]
    memory: Annotated[Memory, MEMORY]
    meant: Annotated[intent.Intent, intent.INTENT]


class _Work(Protocol):
    plan: Annotated[Plan, PLAN]
    rehearsal: Annotated[Rehearsal, REHEARSAL]
    basket: Annotated[Numbers, np.int64, (KINDS,)]


SETTINGS, KEPT, _WORK = record_dtype(Settings), record_dtype(Kept), record_dtype(_Work)


@rule
def _search(t: Tables, s: State, work: _Work, settings: Settings, v: Verdict) -> None:
    p = work.plan
    start.begin(t, s, p)
    purchases.add_new_units(t, s, p, work.basket)
    share = _COMBAT if p.fighting else _PLACING if s.phase == Phase.MOBILISE else _NONCOMBAT
    size = min(p.group_count + _OVERHEAD, 3 * _USUAL_SIZE)
    allowed = settings.budget * WORK * share * size // (100 * _USUAL_SIZE)
    if p.priced:
        trials.improve(t, s, p, v, allowed, real(settings.variety))
    else:
        outcome.settle_all(t, s, p)
        start.appraise(t, s, p)
        climb(t, s, p, allowed - p.work, 1.0)


@rule
def _reach_move(t: Tables, r: Rehearsal, power: int, turns: int) -> bool:
    """Go on by the script to the power's first move. False if it has none."""
    s = r.game
    while s.ending == Ending.NONE and s.turns == turns and s.phase < Phase.COMBAT_MOVE:
        first = s.stage == Stage.FIRST_TO_FIGHT
        if not (
            rehearsal.say(t, r, FIRST_POWER + power) if first else rehearsal.follow_script(t, r)
        ):
            return False
    r.moment = moment_of(s)
    planned = s.stage == Stage.FROM or s.stage == Stage.PLACE
    return s.ending == Ending.NONE and s.turns == turns and s.power == power and planned


@rule
def _give_amount(t: Tables, r: Rehearsal, stage: int, count: int) -> None:
    while rehearsal.is_open(r) and r.game.stage == stage:
        rehearsal.say_or_follow_script(t, r, amount(r.game, count))


@rule
def _place(t: Tables, r: Rehearsal, p: Plan) -> None:
    """Carriers before their aircraft. The script places what is left, and repairs."""
    s = r.game
    site = factories.best_site(t, s, p)[0]
    if site != NOWHERE and rehearsal.say(t, r, FIRST_KIND + Kind.FACTORY):
        rehearsal.say(t, r, site)
        while rehearsal.is_open(r) and s.stage != Stage.PLACE:
            rehearsal.follow_script(t, r)
    for kind in range(Kind.FACTORY - 1, -1, -1):
        for index in range(p.first_new, p.piece_count):
            job, count = p.pieces[index].job, 0
            if job.kind != kind or job.end == NOWHERE or p.pieces[index].done:
                continue
            for other in range(index, p.piece_count):
                like = p.pieces[other].job
                if like.kind == kind and like.end == job.end and like.via == job.via:
                    p.pieces[other].done = 1
                    count += 1
            if rehearsal.is_open(r) and rehearsal.say(t, r, FIRST_KIND + kind):
                if rehearsal.is_open(r) and s.stage == Stage.PLACE_WHERE:
                    rehearsal.say(t, r, job.end)
                if rehearsal.is_open(r) and s.stage == Stage.PLACE_SITE:
                    rehearsal.say(t, r, job.via)
                _give_amount(t, r, wide(Stage.PLACE_AMOUNT), count)
                while rehearsal.is_open(r) and s.stage != Stage.PLACE:
                    rehearsal.follow_script(t, r)
    while rehearsal.is_open(r):
        rehearsal.follow_script(t, r)


@rule
def _carry_out(t: Tables, r: Rehearsal, p: Plan) -> None:
    if r.game.phase == Phase.MOBILISE:
        _place(t, r, p)
    else:
        orders.move(t, r, p)


@rule
def _buy(t: Tables, s: State, work: _Work, settings: Settings, v: Verdict, seed: int) -> None:
    """Plan the turn with the script's purchase, and then buy what that plan has."""
    r, p, basket, power = work.rehearsal, work.plan, work.basket, wide(s.power)
    # 1. Let the script buy, and take its purchase back as a proposal.
    if not _reach_move(t, r, power, s.turns):
        return
    for kind in range(KINDS):
        basket[kind] = r.game.unplaced[power, kind] - s.unplaced[power, kind]
        r.game.unplaced[power, kind] = s.unplaced[power, kind]
    r.game.cash[power], r.game.aid[power] = s.cash[power], s.aid[power]
    # 2. Plan the turn, which may change the purchase.
    planned = moment_of(r.game)
    _search(t, r.game, work, settings, v)
    basket[:] = 0
    for index in range(p.first_new, p.piece_count):
        piece = p.pieces[index]
        basket[piece.job.kind] += piece.job.end != NOWHERE and not piece.owned
    # 3. Begin again, buy that, and make the planned move.
    rehearsal.begin(t, s, r, seed)
    for kind in range(KINDS - 1, -1, -1):  # aid goes first, and buys no infantry
        if basket[kind] and rehearsal.is_open(r) and rehearsal.say(t, r, FIRST_KIND + kind):
            _give_amount(t, r, wide(Stage.BUY_AMOUNT), basket[kind])
    if rehearsal.is_open(r):
        rehearsal.say(t, r, wide(Verb.DONE))
    if _reach_move(t, r, power, s.turns) and moment_of(r.game) == planned:
        _carry_out(t, r, p)


@rule
def _equip(p: Plan, settings: Settings) -> None:
    copy_record(p.net, settings.net)
    copy_record(p.style, settings.style)
    p.tastes[:], p.priced = settings.tastes, settings.priced


@rule
def _plan(t: Tables, s: State, settings: Settings, kept: Kept, v: Verdict, seed: int) -> None:
    work: _Work = temporary(_WORK)
    r, p = work.rehearsal, work.plan
    _equip(p, settings)
    copy_record(r.weights, settings.script)
    clear_record(r.memory)
    rng.start(p.stream, seed)
    work.basket[:] = 0
    p.buying, p.fighting = s.stage == Stage.BUY, False
    rehearsal.begin(t, s, r, seed)
    if p.buying:
        _buy(t, s, work, settings, v, seed)
    else:
        _search(t, r.game, work, settings, v)
        _carry_out(t, r, p)
    copy_record(kept.answers, r.answers)
    if p.fighting:
        intent.note(t, s, p, kept.meant)


@rule
def _rehearsed(t: Tables, s: State, kept: Kept) -> int:
    index = s.decisions - kept.answers.first
    if 0 <= index < kept.answers.count and kept.answers.keys[index] == rules.key(t, s):
        return wide(kept.answers.actions[index])
    return NONE


@separate  # so that its plan and that of `_plan` are never on the stack together
def _weigh(t: Tables, s: State, settings: Settings, kept: Kept, v: Verdict) -> int:
    """The answer to a question of research or retreat."""
    p: Plan = temporary(PLAN)
    _equip(p, settings)
    if s.stage == Stage.RETREAT:
        return retreats.answer(t, s, p, v, kept.meant)
    return research.tokens(t, s, p) if s.stage == Stage.TOKENS else research.chart(t, s, p)


@separate
def decide(
    t: Tables, s: State, settings: Settings, kept: Kept, v: Verdict, seed: int, identity: int
) -> int:
    """If this question made it plan, `v` has the verdict on that plan."""
    v.given = False
    action = _rehearsed(t, s, kept)
    if action != NONE:
        return action
    researches = s.stage == Stage.TOKENS or s.stage == Stage.CHART
    if settings.priced and (researches or (s.stage == Stage.RETREAT and retreats.is_open(t, s))):
        return action_of(t, _weigh(t, s, settings, kept, v))
    placing = s.stage == Stage.PLACE and s.power != Power.CHINA
    if not placing and s.stage != Stage.FROM:
        action = answers.choose(t, s, settings.script, kept.memory, seed, identity)
        answer = action - t.region_count + FIRST_KIND
        if s.stage != Stage.BUY or answer == Verb.REPAIR or answer == Verb.LEND_LEASE:
            return action
    _plan(t, s, settings, kept, v, seed)
    return wide(kept.answers.actions[0])


@separate
def choose(t: Tables, s: State, settings: Settings, kept: Kept, seed: int, identity: int) -> int:
    return decide(t, s, settings, kept, temporary(VERDICT), seed, identity)


@separate
def judge(t: Tables, s: State, settings: Settings, v: Verdict) -> None:
    p: Plan = temporary(PLAN)
    _equip(p, settings)
    verdict.of_position(t, s, p, v)


@separate
def axis_chance(
    t: Tables, s: State, settings: Settings, memory: Any, seed: int, identity: int
) -> int:
    """In parts of `CERTAIN`. A position within a turn is judged as if that turn were to begin."""
    if settings.priced:
        v: Verdict = temporary(VERDICT)
        judge(t, s, settings, v)
        return wide(CERTAIN * (1 + v.result * (1 - 2 * v.side)) / 2)
    b: Board = temporary(BOARD)
    summary: Summary = temporary(SUMMARY)
    found: Evaluation = temporary(EVALUATION)
    survey(t, s, b, settings.style, s.turn)
    value = 0.0
    for region in range(t.region_count):
        value += standing.value_to(t, b, settings.net, region, 0, found)
        value -= standing.value_to(t, b, settings.net, region, 1, found)
    standing.summarise(t, s, b, value, summary)
    return wide(CERTAIN * network.axis_chance(settings.net, summary))
