"""The learned value and its search."""

import subprocess
import sys

import numpy as np
import pytest

from tests.agents.half.expert_support import (
    first_value,
    random_value,
    scrambled,
    searched,
    usual,
    workspace_for,
)
from tests.engine.half.support import forces, setup
from warboard.agents import load_agent
from warboard.agents.half.expert import deck
from warboard.agents.half.expert.agent import ExpertAgent
from warboard.benchmarks import run_tournament
from warboard.engine import Batch, Game, InputError, View
from warboard.engine.half.state import Question

games = pytest.mark.parametrize("name", ["wwii-half", "wwii-half-4p"])
SMALL = "expert:budget=40"


def play_turn(agent, game):
    turns = game.turns
    while game.turns == turns:
        game.step(agent.act(View.of(game))[0])
    return game


@games
def test_it_takes_over_at_any_question(name):
    batch, agent, asked = Batch(name, 32, max_rounds=40), load_agent(SMALL, name), set()
    for step in range(700):
        if step % 7 < 3:
            batch.step(batch.sample())
        else:
            asked |= set(batch._states["question"].tolist())
            actions = agent.act(View(batch))
            assert batch.masks[range(32), actions].all()
            batch.step(actions)
    assert asked == set(range(Question.NONE))


@games
def test_it_depends_on_the_public_position_alone(name):
    """Neither the deck, the other rows, the threads nor what it remembers changes an answer."""
    batch, agent = scrambled(name, 100, 150), load_agent(SMALL, name)
    batch.run(agent, 9)
    batch.threads = 2
    actions, chances = agent.act(View(batch)), agent.win_chances(View(batch))
    batch._states["stream"] += 1
    batch._states["next_card"] = 2
    batch.threads = 1
    before, fresh = batch._states.tobytes(), load_agent(SMALL, name)
    view = View(batch, range(99, 0, -3))
    assert fresh.act(view).tolist() == actions[99:0:-3].tolist()
    assert fresh.win_chances(view).tolist() == chances[99:0:-3].tolist()
    assert batch._states.tobytes() == before


def test_a_move_is_searched_once_though_each_question_comes_in_a_new_view():
    batch = scrambled("wwii-half", 60, 150)
    games = [batch.game(n) for n in np.flatnonzero(batch._states["question"] == Question.FROM)]
    agent, fresh = (load_agent(SMALL, "wwii-half") for _ in range(2))
    for game in games:
        game.step(agent.act(View.of(game))[0])
    games = [game for game in games if game._state["question"] == Question.TO]
    planned = fresh.act(View.of(games)).tolist()
    agent._policy._settings["net"]["rows"] = 0  # a new search would now find other moves
    assert agent.act(View.of(games)).tolist() == planned
    assert agent.act(View.of([game.clone() for game in games])).tolist() != planned


@pytest.mark.parametrize(
    "options",
    [
        {"players": 4, "max_rounds": 12},
        {"max_rounds": 1},
        {"max_rounds": 20, "tiebreak": "none"},
        {"max_rounds": 1_000_000},
        {"max_rounds": 30, "chart": [[2] * 10] * 10},
        {"max_rounds": 30, "chart": [["A"] * 10] * 10},
    ],
)
def test_it_plays_variants(options):
    batch = Batch("wwii-half", 8, **options)
    agent = load_agent(SMALL, batch.ruleset)
    others = ["random"] * (len(batch.ruleset.seats) - 1)
    batch.run([agent, *others], 3000, restart=False)
    armies = batch._states["armies"]
    assert (armies[:, 0] >= armies.max(1)).sum() >= 7
    assert (agent.win_chances(View(batch)) >= 0.25).sum() >= 7


def test_it_plays_on_a_full_board():
    squares = [file + rank for file in "abcdefgh" for rank in "12345678"]
    game = setup(dict.fromkeys(squares[:32], 10), dict.fromkeys(squares[32:], 10))
    assert play_turn(load_agent(SMALL, game.ruleset), game).turns == 1


def test_it_goes_for_the_last_force_when_the_card_is_sure():
    game = setup({"a1": 1, "d4": 2}, {"e5": 1}, card="2")
    agent = load_agent("expert", game.ruleset)
    assert agent.win_chances(View.of(game)).tolist() == [1]
    assert play_turn(agent, game).results[0] == 1


@pytest.mark.parametrize(("card", "invades"), [("2", True), ("A", False)])
def test_it_counts_cards(card, invades):
    game = setup({"a1": 6, "e4": 1}, {"h8": 6, "e5": 1}, card=card, round=200)
    play_turn(load_agent("expert", game.ruleset), game)
    assert (game.position()["last_card"] is not None) == invades


def test_it_raises_on_an_empty_enemy_capital():
    game = setup({"a1": 6}, {"d5": 6})
    assert "h8" in forces(play_turn(load_agent("expert", game.ruleset), game))[0]


def test_a_line_is_valued_by_the_chance_of_each_outcome():
    # The last turn, with no raise: only a 2 on the capital's invasion turns a loss into a win.
    cards = {"2": 1, "A": 3}
    game = setup({"h8": 1, "a1": 1}, {"g7": 1}, turn="player_1", round=200, unseen=cards)
    agent = ExpertAgent(*first_value(2))
    assert agent.win_chances(View.of(game)) == pytest.approx([0.75])


def test_a_card_that_is_turned_is_gone_for_the_reply():
    # Level, in the last round, with both capitals held. If the 2 is turned, only the ace is left,
    # and the reply must fail. If the ace is, the reply cannot.
    first, second = {"h8": 1, "d4": 1}, {"a1": 1, "d5": 1}
    game = setup(first, second, round=200, unseen={"2": 1, "A": 1})
    nodes = searched(game, first_value(2), 120)
    root = nodes[0]
    (edge,) = np.flatnonzero(root["success"][: root["tried"]] == 0.5)
    won, lost = nodes["below"][root["children"][edge]]
    assert (won[8], won[-1], lost[8], lost[-1]) == (0, 1, 1, 1)


@pytest.mark.parametrize(("budget", "turns"), [(12, 1), (80, 2), (400, 3)])
def test_a_larger_budget_looks_further_and_is_about_kept_to(budget, turns):
    batch, value, opened, depths = scrambled("wwii-half", 60, 200), random_value(usual(2)), [], []
    for number in np.flatnonzero(batch._states["question"] == Question.FROM):
        game = batch.game(number)
        nodes = searched(game, value, budget)
        nodes = nodes[nodes["tried"] > 0]
        opened.append(len(nodes))
        depths.append(nodes["s"]["turns"][nodes["moves"] == 1].max() + 1 - game.turns)
    assert max(depths) == turns
    assert budget / 3 < np.mean(opened) < budget * 1.3


@pytest.mark.parametrize(
    ("unseen", "is_lower", "left"),
    [
        ({"2": 2, "5": 2, "K": 4}, True, {2: 1.5, 5: 1.5, 13: 4}),
        ({"2": 2, "K": 3, "A": 1}, False, {2: 2, 13: 2.25, 14: 0.75}),
        ({"2": 1}, True, dict.fromkeys(range(2, 15), 4)),  # H-10
    ],
)
def test_a_turned_card_is_shared_among_the_ranks_that_it_may_have(unseen, is_lower, left):
    below = np.empty(deck.LENGTH)
    deck.count(setup({"a1": 1}, {"h8": 1}, unseen=unseen)._state.view(np.recarray)[0], below)
    deck.turn_card(below, 8, is_lower)
    assert np.diff(below).tolist() == [left.get(rank, 0) for rank in range(deck.ACE + 1)]


def test_a_move_that_was_played_out_is_ranked_by_its_result_the_next_time():
    batch, value, errors = scrambled("wwii-half", 60, 200), random_value(usual(2)), []
    for number in np.flatnonzero(batch._states["question"] == Question.FROM):
        game, workspace = batch.game(number), workspace_for(value)
        first, again = (searched(game, value, 12, workspace)[0] for _ in range(2))
        chance = first["chances"][first["best"], game.seat]
        plans = again["shortlist"]["plans"][: again["tried"]].tolist()
        place = plans.index(first["shortlist"]["plans"][first["best"]].tolist())
        odds = np.log(chance / (1 - chance))
        assert again["shortlist"]["score"][place] == pytest.approx(odds, abs=1e-5)
        errors.append(abs(first["shortlist"]["score"][first["best"]] - odds))
    assert max(errors) > 0.01


def test_a_seat_that_has_a_victim_attacks_it():
    # The last round, and a sure card. Each of two opponents has a force within reach.
    placed = {"a1": 6, "d4": 2}, {"a8": 6, "d5": 3}, {"h8": 6, "e4": 3}, {"h1": 6}
    game, value, targets = setup(*placed, card="2", round=200), first_value(4), []
    for place in (1, 2):
        root = searched(game, value, 12, workspace_for(value, victims=place))[0]
        targets.append(root["shortlist"]["plans"][root["best"], 1])
    assert targets == [8 * 4 + 3, 8 * 3 + 4]


@games
def test_the_side_with_far_more_armies_is_the_favourite(name):
    seats, agent = Game(name).ruleset.seats, load_agent(SMALL, name)
    corners = ["a1", "h8"] if len(seats) == 2 else ["a1", "a8", "h8", "h1"]
    chances = []
    for leader in seats[:2]:
        placed = {seat: {corner: 6} for seat, corner in zip(seats, corners, strict=True)}
        placed[leader] |= {"d4": 10, "e5": 10, "d5": 10}
        game = Game(name, position={"forces": placed, "round": 195})
        chances += agent.win_chances(View.of(game)).tolist()
    assert chances[0] > 0.9 > 0.1 > chances[1]


@games
def test_it_beats_greedy(name):
    best = run_tournament(name, [SMALL, "greedy"], games=192, threads=1)["standings"][0]
    assert best["agent"] == SMALL
    assert best["score"] > 0.75


@pytest.mark.parametrize("budget", [0, -1, 1.5, "many", 10**7])
def test_a_bad_budget_is_refused(budget):
    with pytest.raises(InputError, match="budget"):
        load_agent(f"expert:budget={budget}", "wwii-half")


@pytest.mark.parametrize("method", ["act", "win_chances"])
def test_weights_for_two_refuse_a_game_of_four(method):
    with pytest.raises(InputError, match="for 2 players"):
        getattr(load_agent("expert", "wwii-half"), method)(View(Batch("wwii-half-4p", 1)))


def test_it_plays_without_torch():
    script = (
        "import sys; from warboard.engine import Batch\n"
        "assert Batch('wwii-half', 1).run('expert', 10).decisions == 10\n"
        "assert 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
