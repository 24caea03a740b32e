"""The checks after every decision, and when the slower ones run."""

from tests.engine.anniversary.soak.aircraft import excuse_aircraft
from tests.engine.anniversary.soak.board import check_board
from tests.engine.anniversary.soak.books import Breach, Sight, clear_turn, flag, open_books
from tests.engine.anniversary.soak.compiled import kernel
from tests.engine.anniversary.soak.income import check_income
from tests.engine.anniversary.soak.ledger import enter_log
from warboard.engine.anniversary.state import MAX_EVENTS, MAX_UNITS
from warboard.engine.anniversary.terms import (
    AXIS,
    CHOICES,
    NONE,
    NOWHERE,
    OWNERS,
    POWERS,
    Phase,
    Power,
    Stage,
)
from warboard.engine.compile.jit import borrow
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import each, first, has, size
from warboard.engine.core.state import Ending

MOST_DECISIONS_A_TURN = 20_000
_STAGES = len(Stage)


@rule
def _is_milestone(count):
    """1, 16, 256 and so on."""
    return size(count) == 1 and first(count) % 4 == 0


@rule
def _check_question(t, s, b, tally, mask):
    answers = 0
    for action in range(len(mask)):
        answers += mask[action]
    if answers < 2:
        flag(b, Breach.FEWER_THAN_TWO_ANSWERS, s.asked, NONE, NOWHERE)
    if s.places & ~t.everywhere or s.choices >> CHOICES or not 0 <= s.candidate_count <= MAX_UNITS:
        flag(b, Breach.INDEX_OUT_OF_RANGE, s.asked, NONE, NOWHERE)
    if answers != size(s.places) + size(s.choices):
        flag(b, Breach.MASK_DIFFERS_FROM_QUESTION, s.asked, NONE, NOWHERE)
    fallen = s.asked == Power.FRANCE and b.france_fallen != 0  # V-FRA-1
    if not has(t.playing, s.asked) or fallen or s.seat != t.seat_of[s.asked]:
        flag(b, Breach.WRONG_SEAT_ASKED, s.asked, NONE, NOWHERE)
    b.decisions += 1
    tally.longest_turn = max(tally.longest_turn, b.decisions)
    if b.decisions > MOST_DECISIONS_A_TURN:
        flag(b, Breach.ENDLESS_TURN, s.power, NONE, NOWHERE)
    # Sampled by the kind of question, so that a rare one gets its share.
    question = _STAGES + s.resume if s.stage == Stage.WHICH else s.stage + 0
    tally.questions[question] += 1
    b.sampled |= _is_milestone(tally.questions[question])


@rule
def _check_powers(s, b):
    for power in range(POWERS):
        if s.cash[power] != b.cash[power] or s.aid[power] != b.aid[power] or s.cash[power] < 0:
            flag(b, Breach.MONEY_UNACCOUNTED_FOR, power, NONE, NOWHERE)
    for power in range(OWNERS):  # the books only ever add a war, and to both powers
        if s.wars[power] != b.wars[power]:
            flag(b, Breach.WARS_UNACCOUNTED_FOR, power, NONE, NOWHERE)


@rule
def _standing(t, b):
    """V-WIN-2, V-WIN-3: each side's cities, and the lead of the Axis in income."""
    axis = allies = income = 0
    for territory in each(t.everywhere & ~t.sea & ~t.closed):
        owner = b.owner[territory]
        city = has(t.cities, territory) and b.wars[owner] != 0
        if has(AXIS, owner):
            axis, income = axis + city, income + t.ipc[territory]
        elif owner != Power.NEUTRAL:
            allies, income = allies + city, income - t.ipc[territory]
    return axis, allies, income


@rule
def _check_result(t, s, b):
    """B-WIN-1, V-WIN-1 to 3, or a scenario's goal."""
    axis, allies, income = _standing(t, b)
    ending, lead = Ending.RULES + 0, axis - allies
    won = max(axis, allies) >= t.victory_cities
    if t.goal:
        held = 0
        for territory in each(t.goal):
            held += has(t.goal_side, b.owner[territory])
        won = held >= t.goal_needed
        lead = 1 if won == (t.goal_side == AXIS) else -1
    elif not won:
        ending = Ending.TIEBREAK + 0 if t.tiebreak else Ending.TRUNCATED + 0
        lead = (lead if lead else income) * t.tiebreak
    last = t.turn_count - 1
    last -= t.order[last] == Power.FRANCE and b.france_fallen != 0 and b.mover != Power.FRANCE
    right = s.ending == ending and b.mover == t.order[last]
    right &= won or b.round_number == t.max_rounds
    for power in each(t.playing):
        reward = ((lead > 0) - (lead < 0)) * (1 if has(AXIS, power) else -1)
        right &= s.results[t.seat_of[power]] == reward
    if not right:
        flag(b, Breach.WRONG_RESULT, NONE, NONE, NOWHERE)


@rule
def _follow(t, s, b, tally, distances, thorough):
    """Bring the books up to `s`, one step on, and compare."""
    if not 0 <= s.event_count <= MAX_EVENTS or not 0 <= s.unit_top <= MAX_UNITS:
        flag(b, Breach.INDEX_OUT_OF_RANGE, NONE, NONE, NOWHERE)
        return
    if s.event_count == MAX_EVENTS:  # some of it is lost
        tally.sights[Sight.FULL_LOG] += 1
        open_books(t, s, b)
        clear_turn(b)
        b.mover, b.upset, b.straits_open = t.order[s.turn], 1, s.straits_open
        for territory in each(s.taken):
            b.conquered[territory] = 1
    elif s.event_count:
        enter_log(t, s, b, tally, distances)
    _check_powers(s, b)
    begun = s.phase != b.phase or s.power != b.power
    if thorough or (begun and b.stirred and s.phase != Phase.COMBAT):
        check_board(t, s, b, tally)
    if begun and s.phase == Phase.NONCOMBAT_MOVE and b.breach == Breach.NONE:
        excuse_aircraft(t, s, b)
    b.phase, b.power = s.phase, s.power


@kernel
def check_games(tables, states, final_states, slots, masks, books, tallies, distances, thorough):
    """After a step, or with `decisions` at 0 a reset. Returns how many games need a closer look."""
    t, tally, rows, distance_rows = tables[0], tallies[0], borrow(masks), borrow(distances)
    wanted = 0
    for game in range(len(states)):
        s, b = states[game], books[game]
        b.sampled = 0
        if slots[game].done:
            last = final_states[game]
            _follow(t, last, b, tally, distance_rows, thorough)
            check_income(t, last, b, tally, False)
            _check_result(t, last, b)
            tally.endings[last.ending] += 1
            b.sampled |= _is_milestone(tally.endings[last.ending])
        if not s.decisions:
            open_books(t, t.start, b)
            clear_turn(b)
            b.mover = NONE
        _follow(t, s, b, tally, distance_rows, thorough)
        _check_question(t, s, b, tally, rows[game])
        wanted += b.breach != Breach.NONE or b.sampled != 0
    return wanted
