"""What the scripted players must do. Their strength is for tournaments to show."""

import random

import numpy as np
import pytest

from tests.engine.half.support import forces, setup
from warboard.agents import load_agent
from warboard.agents.half import choices, expectimax, search
from warboard.agents.half.worth import WIN, evaluate, worth_record, worth_table
from warboard.engine import Batch, InputError, View
from warboard.engine.core.state import allocate

bots = pytest.mark.parametrize("spec", ["greedy", "search:simulations=16"])
games = pytest.mark.parametrize("name", ["wwii-half", "wwii-half-4p"])


def play_turn(spec, game):
    agent, turns = load_agent(spec, game.ruleset), game.turns
    while game.turns == turns:
        game.step(agent.act(View.of(game))[0])
    return game


def scrambled(name, size, steps):
    batch = Batch(name, size)
    for _ in range(steps):
        batch.step(batch.sample())
    return batch


@bots
@games
def test_it_beats_random_play_with_legal_actions(spec, name):
    batch, agent = Batch(name, 8, max_rounds=30), load_agent(spec, name)
    rewards = []
    while len(rewards) < 8:
        batch.step(np.where(batch.seats == 1, agent.act(View(batch)), batch.sample()))
        rewards += batch.rewards[batch.done, 1].tolist()
    assert rewards.count(1) >= 7


@bots
@games
def test_it_depends_on_neither_the_deck_nor_the_other_rows(spec, name):
    batch, agent = scrambled(name, 600, 90), load_agent(spec, name)
    batch.threads = 2
    actions = agent.act(View(batch))
    batch._states["stream"] += 1
    batch.threads = 1
    before = batch._states.tobytes()
    assert agent.act(View(batch, range(599, 0, -7))).tolist() == actions[599:0:-7].tolist()
    assert batch._states.tobytes() == before


@bots
def test_it_goes_for_the_last_force(spec):
    game = play_turn(spec, setup({"a1": 1, "d4": 2}, {"e5": 1}, card="2"))
    assert game.results[0] == 1


@bots
def test_it_raises_on_an_empty_enemy_capital(spec):
    assert "h8" in forces(play_turn(spec, setup({"a1": 6}, {"d5": 6})))[0]


@bots
@pytest.mark.parametrize(("card", "invades"), [("2", True), ("A", False)])
def test_it_counts_cards(spec, card, invades):
    game = play_turn(spec, setup({"a1": 6, "e4": 1}, {"h8": 6, "e5": 1}, card=card, round=200))
    assert (game.position()["last_card"] is not None) == invades


@games
def test_the_shortlist_misses_no_better_move(name):
    """A plain move's gain is exact, so the rules themselves can check the quick bound."""
    batch = scrambled(name, 12, 150)
    t, table = batch.ruleset.tables[0], worth_table(len(batch.ruleset.seats))
    scratch, checked = allocate(choices.CHOICES, 1), 0
    for game in map(batch.game, range(12)):
        if game.position()["question"] != "from":
            continue
        seat, before = game.seat, evaluate(t, game._state[0], table, game.seat)
        choices.shortlist(t, game._state[0], table, scratch[0], 1)
        for after in quiet_turns(game, random.Random(0)):
            gain = evaluate(t, after._state[0], table, seat) - before
            assert gain <= scratch["gains"][0, 0] + 1e-3
            checked += 1
    assert checked > 300


def quiet_turns(game, chance):
    for _ in range(150):
        after = game.clone()
        while after.turns == game.turns:
            after.step(chance.choice(after.legal_actions()))
        if after.position()["unseen"] == game.position()["unseen"]:
            yield after


def test_the_search_values_a_line_by_the_chance_of_each_outcome():
    # The last turn, with no raise: only a 2 on the capital's invasion turns a loss into a win.
    cards = {"2": 1, "A": 3}
    game = setup({"h8": 1, "a1": 1}, {"g7": 1}, turn="player_1", round=200, unseen=cards)
    tree, settings = allocate(expectimax._TREE, 1), worth_record(expectimax.SETTINGS, 2)
    tree["line"][0, 0], settings["depth"], settings["widths"] = game._state[0], 1, 16
    tally = allocate(expectimax.TALLY, 1)
    expectimax._search(game.ruleset.tables[0], settings[0], tree[0], tally[0])
    assert tree["plies"]["best"][0, 0] == pytest.approx(0.25 * WIN + 0.75 * -WIN)


@pytest.mark.parametrize("simulations", [1, 7, 16, 48, 1000, 1_000_000])
def test_the_search_uses_most_of_its_budget_and_no_more(simulations):
    assert 0.85 * simulations <= np.prod(search._widths(simulations)) <= simulations
    assert len(search._widths(simulations)) <= expectimax._DEEPEST


@pytest.mark.parametrize("simulations", [0, -1, 1.5, "many", 10**7])
def test_a_bad_budget_is_refused(simulations):
    with pytest.raises(InputError, match="simulations"):
        load_agent(f"search:simulations={simulations}", "wwii-half")
