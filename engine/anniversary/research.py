"""Research (B-TECH-1 to 4). What each technology does is with the rule that it changes."""

from warboard.engine.anniversary.machinery import log
from warboard.engine.anniversary.machinery.questions import amount, offer, offer_amounts
from warboard.engine.anniversary.relations import has_economy, has_tech
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import FIRST_NUMBER, NONE, NOWHERE, Event, Power, Stage, Verb
from warboard.engine.compile.program import rule

_CHART = 0b111111
_EVERY_TECHNOLOGY = _CHART << 6 | _CHART


@rule
def begin(t: Tables, s: State) -> None:
    able = t.research and s.power != Power.CHINA and has_economy(t, s, s.power)
    wanting = s.technologies[s.power] != _EVERY_TECHNOLOGY
    s.stage = Stage.TOKENS if able and wanting else Stage.NEXT_PHASE


@rule
def ask(t: Tables, s: State) -> None:
    if s.stage == Stage.TOKENS:
        offer(s, Verb.DONE)
        if s.cash[s.power] >= t.token_cost:
            offer_amounts(s, s.cash[s.power] // t.token_cost)
    else:
        for chart in range(2):
            if ~s.technologies[s.power] >> 6 * chart & _CHART:
                offer(s, FIRST_NUMBER + chart)


@rule
def answer(t: Tables, s: State, choice: int) -> None:
    if s.stage == Stage.TOKENS:
        _roll_tokens(t, s, amount(s, choice))
    else:
        _roll_chart(s, choice - FIRST_NUMBER)


@rule
def _roll_tokens(t: Tables, s: State, bought: int) -> None:
    power = s.power
    if bought:
        log.record(s, Event.TOKENS, power, NONE, NOWHERE, NOWHERE, bought)
        log.credit(s, Event.CASH, power, -bought * t.token_cost)
        s.tokens[power] += bought
    s.stage = Stage.NEXT_PHASE
    for _ in range(s.tokens[power]):
        if log.roll(s, power, 0) == 6:
            s.tokens[power] = 0
            s.stage = Stage.CHART


@rule
def _roll_chart(s: State, chart: int) -> None:
    while True:
        technology = 6 * chart + log.roll(s, s.power, 0) - 1
        if not has_tech(s, s.power, technology):
            break
    s.technologies[s.power] |= 1 << technology
    log.record(s, Event.TECHNOLOGY, s.power, technology, NOWHERE, NOWHERE, 0)
    s.stage = Stage.NEXT_PHASE
