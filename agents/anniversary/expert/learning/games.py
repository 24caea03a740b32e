"""Playing a game for the value to learn from, and noting the position before each turn."""

from typing import Annotated, Any, Protocol

import numpy as np

from warboard.agents.anniversary.expert import turn
from warboard.agents.anniversary.expert.judging.verdict import VERDICT, Verdict
from warboard.agents.anniversary.expert.learning import starts
from warboard.agents.anniversary.expert.plan.holdings import TURNS_OF_INCOME
from warboard.agents.anniversary.expert.style import Style
from warboard.agents.anniversary.expert.value import standing
from warboard.agents.anniversary.expert.value.board import BOARD, Board
from warboard.agents.anniversary.expert.value.features import EVALUATION, Evaluation, Stake
from warboard.agents.anniversary.expert.value.network import SUMMARY, Summary
from warboard.agents.anniversary.expert.value.sample import SAMPLE, Sample
from warboard.agents.anniversary.expert.value.survey import survey, worth_factor
from warboard.agents.anniversary.forces import Real
from warboard.agents.anniversary.search.rollouts import loop, sign_of
from warboard.agents.anniversary.weights import side_number
from warboard.engine.anniversary import rules
from warboard.engine.anniversary.state import (
    MAX_REGIONS,
    TABLES,
    Byte,
    Mask,
    Numbers,
    Region,
    State,
    Tables,
    record_dtype,
)
from warboard.engine.anniversary.terms import NONE, Event, Power
from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import jit
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import clear_record, copy_record, temporary
from warboard.engine.compile.sets import each
from warboard.engine.core import rng
from warboard.engine.core.state import Ending, Records
from warboard.engine.play.places import NO_ACTION, UNLIMITED

_Field = Annotated[Numbers, np.float32, (MAX_REGIONS,)]
_FULL_STAKE = 40.0  # IPCs at stake in a region at which its row is always kept
_JUDGE = 2  # its place in the settings, after the two sides'
_HOPELESS = 0.9  # an expected result beyond this, for a whole round, lets a side resign


class Turn(Protocol):
    """The position before a turn, and what the turn brought. All is the Axis's, by region."""

    round_number: Mask
    place: Mask  # in the order of play
    summary: Annotated[Summary, SUMMARY]
    battles: _Field  # as the value expects them
    ownership: _Field
    gains: _Field  # in IPCs destroyed, less those lost
    collected: _Field  # 1 if the mover ended its turn with the territory


class Row(Protocol):
    """One evaluation that the network may learn from."""

    evaluation: Annotated[Evaluation, EVALUATION]
    worth: Real
    turn: Mask
    region: Region
    sign: Byte  # of the holder


class Note(Protocol):
    """What the board's network said of a plan or a position, for the Axis."""

    turn: Mask  # the first that had not begun
    sign: Real  # of the side that it was said to
    result: Real
    margin: Real
    lead: Real  # before `turn`, for the first note of each turn; otherwise NaN
    sample: Mask  # where its sample is kept, or NONE


class Kept(Protocol):
    sample: Annotated[Sample, SAMPLE]
    regions: Annotated[Numbers, np.int16, (MAX_REGIONS,)]  # of its rows


class Counts(Protocol):
    """What a game has filled of each of its arrays, and how it ended."""

    turns: Mask
    rows: Mask
    notes: Mask
    samples: Mask
    lead: Real  # the Axis's, at the end


TURN, ROW, NOTE = record_dtype(Turn), record_dtype(Row), record_dtype(Note)
KEPT, COUNTS = record_dtype(Kept), record_dtype(Counts)


class _Play(Protocol):
    turns: Mask  # of the game, when this turn began
    noted: Mask  # the last decision whose losses have been counted
    seed: Mask
    counts: Annotated[Counts, COUNTS]
    kept_share: Real
    stream: Annotated[rng.Stream, np.uint64, (1,)]
    board: Annotated[Board, BOARD]
    verdict: Annotated[Verdict, VERDICT]


_PLAY = record_dtype(_Play)


@rule
def _note_position(
    t: Tables, s: State, settings: turn.Settings, play: _Play, noted: Turn, rows: Records, at: int
) -> None:
    b, value = play.board, 0.0
    found: Evaluation = temporary(EVALUATION)
    survey(t, s, b, settings.style, s.turn)
    noted.round_number, noted.place = s.round_number, s.turn
    for region in range(t.region_count):
        before, evaluations = wide(play.counts.rows), 0
        for side in range(2):
            sign = 1 - 2 * side
            value += sign * standing.value_to(t, b, settings.net, region, side, found)
            noted.battles[region] += sign * found.battles
            noted.ownership[region] += sign * found.ownership
            if found.prior_odds == standing.UNJUDGED:
                continue
            evaluations += 1
            stake = 2 + b.worth[region] * (1 - found.ownership) / 2
            stake += found.stakes[Stake.JOINT_ATTACK]
            stake += 2 * found.stakes[Stake.GARRISON] + 4 * found.stakes[Stake.ENGAGED]
            drawn = rng.below(play.stream, 1000) < 1000 * stake / _FULL_STAKE
            if drawn and play.counts.rows < len(rows):
                row = rows[play.counts.rows]
                copy_record(row.evaluation, found)
                row.worth, row.turn, row.region, row.sign = b.worth[region], at, region, sign
                play.counts.rows += 1
        if evaluations > 1:  # with both sides in a zone, its battles are neither's own
            play.counts.rows = before
    standing.summarise(t, s, b, value, noted.summary)


@rule
def _note_losses(t: Tables, s: State, style: Style, play: _Play, noted: Turn) -> None:
    for index in range(s.event_count if play.noted != s.decisions else 0):
        entry = s.events[index]
        lost = t.cost[entry.kind] * entry.amount if entry.event == Event.LOST else 0
        if entry.event == Event.DAMAGED and t.two_hit_units:
            lost = t.repair[t.after_hit[entry.kind]] * entry.amount
        if lost and entry.region < t.region_count:
            noted.gains[entry.region] -= (
                sign_of(entry.power) * lost * worth_factor(style, entry.kind)
            )
    play.noted = s.decisions


@rule
def _lead(b: Board) -> float:
    axis = b.material[0] + TURNS_OF_INCOME * b.income[0]
    allies = b.material[1] + TURNS_OF_INCOME * b.income[1]
    return (axis - allies) / (axis + allies + 1)


@rule
def _note_verdict(t: Tables, play: _Play, notes: Records, samples: Records, planned: bool) -> None:
    v, counts = play.verdict, play.counts
    if counts.notes == len(notes):
        return
    note = notes[counts.notes]
    counts.notes += 1
    note.turn, note.sign, note.sample = counts.turns + planned, 1 - 2 * v.side, NONE
    note.result, note.margin = note.sign * v.result, note.sign * v.margin
    note.lead = np.nan if planned else _lead(play.board)
    if counts.samples < len(samples) and rng.below(play.stream, 1000) < 1000 * play.kept_share:
        kept, note.sample, rows = samples[counts.samples], counts.samples, 0
        counts.samples += 1
        copy_record(kept.sample, v.sample)
        for region in each(t.everywhere & ~t.closed):
            kept.regions[rows], rows = region, rows + 1


@rule
def _choose(t: Tables, s: State, context: Any) -> int:
    play, settings, kept, noted, notes, samples = context
    _note_losses(t, s, settings[_JUDGE].style, play, noted)
    if s.turns != play.turns:
        return NO_ACTION
    side, seed = side_number(s.asked), rng.derive(play.seed, s.decisions)
    action = turn.decide(t, s, settings[side], kept[side], play.verdict, seed, 0)
    if play.verdict.given:
        _note_verdict(t, play, notes, samples, True)
    return action


@jit
def play_game(
    tables: Records,
    states: Records,
    settings: Records,
    kept: Records,
    seed: int,
    habits: Records,
    turns: Records,
    rows: Records,
    notes: Records,
    samples: Records,
    counts: Records,
) -> None:
    """Play from a set-up with each side's settings, and fill the last five arrays.

    The last of `settings` judges the positions. It stops when `turns` is full.
    """
    t: Tables = temporary(TABLES)
    play: _Play = temporary(_PLAY)
    s, habit, judge = states[0], habits[0], settings[_JUDGE]
    copy_record(t, tables[0])
    clear_record(play.counts)
    clear_record(play.verdict)
    rng.start(play.stream, rng.derive(seed, -1))
    rules.draw_board(t, s, seed)
    rules.fit(t, s)
    starts.vary(t, s, judge, habit, play.stream, play.verdict)
    rules.begin(t, s, seed)
    play.seed, play.noted, play.kept_share = seed, s.decisions, habit.kept_share
    may_resign, hopeless = rng.below(play.stream, 1000) < 1000 * habit.resigning, 0
    while s.ending == Ending.NONE and play.counts.turns < len(turns):
        noted, mover = turns[play.counts.turns], wide(t.order[s.turn])
        clear_record(noted)
        _note_position(t, s, judge, play, noted, rows, play.counts.turns)
        if judge.priced:
            turn.judge(t, s, judge, play.verdict)
            _note_verdict(t, play, notes, samples, False)
            hopeless = hopeless + 1 if abs(play.verdict.result) > _HOPELESS else 0
        if may_resign and hopeless > t.turn_count:
            play.counts.turns += 1
            break
        play.turns = s.turns
        loop.play(_choose, t, s, (play, settings, kept, noted, notes, samples), UNLIMITED)
        _note_losses(t, s, judge.style, play, noted)
        for territory in each(s.land[mover]):
            noted.collected[territory] = sign_of(mover)
        if mover == Power.UNITED_STATES and not t.variant:  # B-CHN-1
            for territory in each(s.land[Power.CHINA]):
                noted.collected[territory] = sign_of(mover)
        play.counts.turns += 1
    survey(t, s, play.board, judge.style, s.turn)
    play.counts.lead = _lead(play.board)
    copy_record(counts[0], play.counts)
