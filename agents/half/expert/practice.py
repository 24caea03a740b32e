"""Training games, and the targets that they give.

A board's target is what the next turn's search found, plus a share of how far the following board's
target departs from what that search expected of it. So neither the luck of the cards nor the cost
of an exploring move is in it.

Among four, a fight costs both sides more than it costs the onlookers. Left to themselves the seats
keep the peace and never learn to defend, so some games are duels, and in others many turns
are played only to beat one opponent.
"""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Protocol

import numpy as np
from pydantic import Field, StrictInt

from warboard.agents.half.expert import corrections, starts, tree, value
from warboard.agents.half.expert.network import Floats, Network
from warboard.agents.half.expert.shortlists import Workspace
from warboard.agents.half.expert.tree import FAILURE, SUCCESS, Node, Tree
from warboard.agents.half.expert.turn import MOST_BUDGET
from warboard.agents.half.worth import place_of
from warboard.configs.schema import Schema
from warboard.engine.compile.casts import wide
from warboard.engine.compile.interrupts import listen
from warboard.engine.compile.jit import jit
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import temporary
from warboard.engine.core import rng
from warboard.engine.core.state import Records, record_type
from warboard.engine.half import rules
from warboard.engine.half.state import MOST_SEATS, PASS, STATE, Question, State, Tables

_Share = Annotated[float, Field(ge=0, le=1)]
_LEAD_SCALE = 8.0  # armies for each logit of a game that is judged early


class Practice(Schema):
    """configs/training/wwii-half-value.toml explains the keys."""

    budget: Annotated[StrictInt, Field(ge=1, le=MOST_BUDGET)]
    turns: Annotated[StrictInt, Field(ge=1, le=10_000)]
    decided: _Share
    played_out: _Share
    scattered: _Share
    duels: _Share = 0.0
    redated: _Share
    noise: Annotated[float, Field(ge=0)]
    random_turns: _Share
    ganging_up: _Share = 0.0
    td_lambda: _Share
    td_lambda_fall: _Share = 0.0
    judged: _Share


class Turn(Protocol):
    """Chances are by seat."""

    after: Annotated[State, STATE]
    mover: Annotated[int, np.int64]
    horizon: Annotated[int, np.int64]
    foreseen: Annotated[int, np.int64]  # whether the learner's search had this turn in its tree
    found: Annotated[Floats, np.float64, (MOST_SEATS,)]  # by the search before the turn
    expected: Annotated[Floats, np.float64, (MOST_SEATS,)]  # by that search, of `after`
    target: Annotated[Floats, np.float64, (MOST_SEATS,)]  # for `after`


PRACTICE = np.dtype([(key, field.annotation) for key, field in Practice.model_fields.items()])
TURN = record_type(Turn)


@rule
def _assign(out: Floats, chances: Floats) -> None:
    for seat in range(MOST_SEATS):
        out[seat] = chances[seat]


@rule
def _explore(node: Node, noise: float, stream: rng.Stream) -> int:
    """An edge, by a softmax over the mover's log odds at the temperature `noise`."""
    best = tree.utility(node, node.best)
    chosen, highest = 0, -math.inf
    for edge in range(node.tried):
        gumbel = -math.log(-math.log(starts.uniform(stream) + 1e-12))
        score = tree.utility(node, edge) + noise * best * (1 - best) * gumbel
        if score > highest:
            chosen, highest = edge, score
    return chosen


@rule
def _follow(
    t: Tables,
    s: State,
    net: Network,
    w: Workspace,
    nodes: Tree,
    noise: float,
    stream: rng.Stream,
    turn: Turn,
) -> None:
    """Play a turn from a search's tree, with a real card."""
    root = nodes[0]
    edge = _explore(root, noise, stream)
    plan = root.shortlist.plans[edge]
    limit = tree.limit_of(t, s, plan)
    tree.finish_move(t, s, root.below, net, w, plan)
    node = nodes[root.children[edge, SUCCESS if s.last_card < limit else FAILURE]]
    edge = _explore(node, noise, stream)
    if node.shortlist.plans[edge, 0] != PASS:
        rules.step(t, s, node.shortlist.plans[edge, 0])
    _assign(turn.expected, node.chances[edge])


@rule
def _play_at_random(t: Tables, s: State, stream: rng.Stream) -> None:
    turns = s.turns
    while s.turns == turns and s.question != Question.NONE:
        rules.step(t, s, rules.nth_legal(t, s, rng.below(stream, rules.count_legal(t, s))))


@rule
def _draw_victims(t: Tables, share: float, stream: rng.Stream) -> int:
    """Each seat may turn on one victim, who is the same for all. The victim plays to beat all."""
    victims, victim = 0, rng.below(stream, wide(t.seats)) if share else 0
    for seat in range(wide(t.seats)):
        if starts.uniform(stream) < share:
            victims |= place_of(t, seat, victim) << 2 * seat
    return victims


@rule
def _judge(s: State, chances: Floats) -> None:
    """A softened tiebreak."""
    most, total = s.armies.max(), 0.0
    for seat in range(MOST_SEATS):
        chances[seat] = math.exp((s.armies[seat] - most) / _LEAD_SCALE) * (s.armies[seat] > 0)
        total += chances[seat]
    for seat in range(MOST_SEATS):
        chances[seat] /= total


@rule
def _set_targets(t: Tables, practice: Practice, turns: Sequence[Turn], played: int) -> None:
    """If the game goes on, `turns[played]` holds the search from its last board."""
    for index in range(played - 1, -1, -1):
        turn, following = turns[index], turns[index + 1]
        if turn.after.question == Question.NONE:
            value.shares_at_end(t, turn.after, turn.target)
            continue
        _judge(turn.after, turn.target)
        for seat in range(MOST_SEATS):
            ahead = following.found[seat]
            if index + 1 < played and following.after.question != Question.NONE:
                expected = following.expected if following.foreseen else turns[index + 2].found
                ahead += practice.td_lambda * (following.target[seat] - expected[seat])
            turn.target[seat] = practice.judged * turn.target[seat] + (1 - practice.judged) * ahead


@jit
def play_game(
    tables: Records,
    practices: Records,
    workspaces: Records,
    learners: Records,
    opponents: Records,
    opponent_seats: int,
    start: Records,
    archived: bool,
    seed: int,
    turns: Any,
) -> int:
    """Fill `turns`, an array of TURN with room for one more than are played. Returns how many.

    `opponent_seats` has a bit for each seat that the opponent plays.
    """
    t, practice, w = tables[0], practices[0], workspaces[0]
    s: State = temporary(STATE)
    stream = np.empty(1, np.uint64)
    rng.start(stream, rng.derive(seed, wide(0)))

    # 1. The start.
    rules.copy(t, s, start[0])
    if not archived and t.seats > 2 and starts.uniform(stream) < practice.duels:
        starts.leave_two(t, s, stream)
    if archived and starts.uniform(stream) < practice.redated:
        starts.draw_round(t, s, stream)
    elif not archived and starts.uniform(stream) < practice.scattered:
        starts.scatter(t, s, stream)
    rules.begin(t, s, rng.derive(seed, wide(1)))

    # 2. The turns. The learner searches each, whoever plays it, as the targets need that.
    decided = 2.0 if starts.uniform(stream) < practice.played_out else practice.decided
    w.victims = _draw_victims(t, practice.ganging_up, stream)
    corrections.forget(w.corrections)  # they then last from turn to turn
    nodes, played = tree.room_for(practice.budget), 0
    while s.question != Question.NONE:
        turn, net = turns[played], learners[0]
        tree.search(t, s, net, w, nodes, practice.budget)
        _assign(turn.found, nodes[0].chances[nodes[0].best])
        if played == practice.turns or (played > 3 and turn.found.max() > decided):
            break
        turn.mover, turn.horizon, turn.foreseen = s.turn, value.horizon_of(t, s), False
        if starts.uniform(stream) < practice.random_turns:
            _play_at_random(t, s, stream)
        else:
            turn.foreseen = not opponent_seats >> s.turn & 1
            if not turn.foreseen:
                net = opponents[0]
                tree.search(t, s, net, w, nodes, practice.budget)
            _follow(t, s, net, w, nodes, practice.noise, stream, turn)
        rules.copy(t, turn.after, s)
        played += 1
        # A lasting victim would show on the board, and the value would learn that.
        if practice.ganging_up:
            w.victims = _draw_victims(t, practice.ganging_up, stream)
    listen()
    _set_targets(t, practice, turns, played)
    return played
