"""Playing a game for the value to learn from, and noting the position before each turn."""

from typing import Annotated, Any, Protocol

import numpy as np

from warboard.agents.anniversary.expert import turn
from warboard.agents.anniversary.expert.style import Style
from warboard.agents.anniversary.expert.value import standing
from warboard.agents.anniversary.expert.value.board import BOARD, Board
from warboard.agents.anniversary.expert.value.features import EVALUATION, Evaluation, Stake
from warboard.agents.anniversary.expert.value.network import SUMMARY, Summary
from warboard.agents.anniversary.expert.value.survey import survey, worth_factor
from warboard.agents.anniversary.forces import Real
from warboard.agents.anniversary.search.rollouts import loop, sign_of
from warboard.agents.anniversary.weights import side_number
from warboard.engine.anniversary import rules
from warboard.engine.anniversary.state import (
    MAX_REGIONS,
    Byte,
    Mask,
    Numbers,
    Region,
    State,
    Tables,
    record_dtype,
)
from warboard.engine.anniversary.terms import Event, Power
from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import jit
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import copy_record, temporary
from warboard.engine.compile.sets import each
from warboard.engine.core import rng
from warboard.engine.core.state import Ending, Records
from warboard.engine.play.places import NO_ACTION, UNLIMITED

_Field = Annotated[Numbers, np.float32, (MAX_REGIONS,)]
_FULL_STAKE = 40.0  # IPCs at stake in a region at which its row is always kept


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


TURN, ROW = record_dtype(Turn), record_dtype(Row)


class _Play(Protocol):
    turns: Mask  # of the game, when this turn began
    noted: Mask  # the last decision whose losses have been counted
    seed: Mask
    rows: Mask
    stream: Annotated[rng.Stream, np.uint64, (1,)]
    board: Annotated[Board, BOARD]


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
        before, evaluations = wide(play.rows), 0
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
            if rng.below(play.stream, 1000) < 1000 * stake / _FULL_STAKE and play.rows < len(rows):
                row = rows[play.rows]
                copy_record(row.evaluation, found)
                row.worth, row.turn, row.region, row.sign = b.worth[region], at, region, sign
                play.rows += 1
        if evaluations > 1:  # with both sides in a zone, its battles are neither's own
            play.rows = before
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
def _choose(t: Tables, s: State, context: Any) -> int:
    play, settings, kept, noted = context
    _note_losses(t, s, settings[0].style, play, noted)
    if s.turns != play.turns:
        return NO_ACTION
    side = side_number(s.asked)
    return turn.choose(t, s, settings[side], kept[side], rng.derive(play.seed, s.decisions), 0)


@jit
def play_game(
    tables: Records,
    states: Records,
    settings: Records,
    kept: Records,
    learner: int,
    seed: int,
    turns: Records,
    rows: Records,
) -> tuple[int, int]:
    """Play from a set-up with each side's settings. Returns the turns and rows that it has noted.

    The positions are judged by the settings of side `learner`. It stops when `turns` is full.
    """
    t, s = tables[0], states[0]
    play: _Play = temporary(_PLAY)
    play.seed, play.rows, play.noted = seed, 0, s.decisions
    rng.start(play.stream, rng.derive(seed, -1))
    rules.begin(t, s, seed)
    count = 0
    while s.ending == Ending.NONE and count < len(turns):
        noted, mover = turns[count], wide(t.order[s.turn])
        _note_position(t, s, settings[learner], play, noted, rows, count)
        play.turns = s.turns
        loop.play(_choose, t, s, (play, settings, kept, noted), UNLIMITED)
        _note_losses(t, s, settings[0].style, play, noted)
        for territory in each(s.land[mover]):
            noted.collected[territory] = sign_of(mover)
        if mover == Power.UNITED_STATES and not t.variant:  # B-CHN-1
            for territory in each(s.land[Power.CHINA]):
                noted.collected[territory] = sign_of(mover)
        count += 1
    return count, wide(play.rows)
