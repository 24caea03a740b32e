"""The search over whole turns, with the shipped weights."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy.special import logit

from tests.agents.anniversary.test_games import GAMES
from warboard.agents import load_agent
from warboard.benchmarks import run_tournament
from warboard.engine import Batch, Game, InputError, View

QUICK = "expert:budget=30"
EVERY_KIND = [*GAMES, ("fall-of-france", {}), ("aa-1939", {"units": {"infantry": {"attack": 0}}})]


@pytest.mark.parametrize(("game", "options"), EVERY_KIND)
def test_whole_games_are_legal_and_end(game, options):
    played = Batch(game, 2, seed=5, max_rounds=4, **options).run(load_agent(QUICK, game), 4000)
    assert played.games >= 2


@pytest.mark.parametrize(("game", "options"), GAMES)
def test_it_takes_over_at_any_question(game, options):
    batch = Batch(game, 4, seed=11, **options)
    agent, random = load_agent("expert:budget=1", batch.ruleset), np.random.default_rng(0)
    for _ in range(1000):
        actions = agent.act(View(batch))
        assert batch.masks[np.arange(4), actions].all()
        batch.step(np.where(random.random(4) < 0.1, batch.sample(), actions))
    assert batch.turns > 20


def test_a_seed_repeats_its_game_on_any_number_of_threads():
    batches = [Batch("aa-1939", 3, seed=2, threads=threads) for threads in (1, 2)]
    for batch in batches:
        batch.run(QUICK, 600)
    assert batches[0].keys.tolist() == batches[1].keys.tolist()
    assert len(set(batches[0].keys.tolist())) == 3


def test_a_game_is_played_as_a_batch_is_though_every_view_of_it_is_new():
    batch, games = Batch("aa-1941", 2, seed=4), [Game("aa-1941", 4), Game("aa-1941", 5)]
    agent = load_agent(QUICK, batch.ruleset)
    for _ in range(300):
        actions = agent.act(View(batch))
        assert agent.act(View.of(games)).tolist() == actions.tolist()
        batch.step(actions)
        for game, action in zip(games, actions, strict=True):
            game.step(action)


def test_it_cannot_see_the_dice_to_come():
    orders = []
    for face in (1, 6):
        game = Game("aa-1941", 0, position={"dice": [face] * 200})
        agent, given = load_agent(QUICK, game.ruleset), []
        while not any(event.rolls for event in game.log):
            given.append(agent.act(View.of(game))[0])
            game.step(given[-1])
        orders.append(given)
    assert orders[0] == orders[1]
    assert len(orders[0]) > 30


def test_it_plays_on_when_pickled():
    agent = load_agent(QUICK, "aa-1941")
    stored, batches = pickle.dumps(agent), [Batch("aa-1941", 1, seed=3) for _ in range(2)]
    batches[0].run(agent, 200)
    copy = pickle.loads(stored)
    batches[1].run(copy, 200)
    assert batches[0].keys.tolist() == batches[1].keys.tolist()
    assert copy._settings.records["net"].tobytes() != agent._settings.records["net"].tobytes()


def test_the_chance_of_winning_follows_the_position():
    def chance(regions):
        game = Game("aa-1939", position={"round": 5, "regions": regions})
        return load_agent("expert", game.ruleset).win_chances(View.of(game))[0]

    axis = chance({"Germany": {"units": {"germany": "60 tank, 60 infantry"}}})
    allies = chance({"Russia": {"units": {"soviet_union": "60 tank, 60 infantry"}}})
    assert 1 > axis > chance({}) > allies > 0
    assert axis - allies > 0.3


@pytest.mark.parametrize(
    ("game", "capital", "holder", "taker", "sign"),
    [
        ("aa-1941", "Russia", "soviet_union", "germany", 1),
        ("aa-1942", "United Kingdom", "united_kingdom", "germany", 1),
        ("aa-1942", "Germany", "germany", "soviet_union", -1),
        ("aa-1941", "Japan", "japan", "united_states", -1),
    ],
)
def test_holding_an_enemy_capital_raises_the_chance(game, capital, holder, taker, sign):
    def chance(owner):
        regions = {capital: {"owner": owner, "units": {owner: "12 infantry, 1 factory"}}}
        position = Game(game, position={"round": 5, "regions": regions})
        return load_agent("expert", position.ruleset).win_chances(View.of(position))[0]

    assert sign * (logit(chance(taker)) - logit(chance(holder))) > 0.5


def test_it_beats_general():
    results = run_tournament("aa-1939", ["expert:budget=60", "general"], games=12, seed=0)
    assert results["cross_table"]["expert:budget=60"]["general"]["score"] >= 0.7


@pytest.mark.parametrize("budget", [0, -1, 1.5, "many", 10**7])
def test_a_budget_out_of_range_is_refused(budget):
    with pytest.raises(InputError, match="budget"):
        load_agent(f"expert:budget={budget}", "aa-1939")


def test_it_plays_without_torch():
    script = (
        "import sys; from warboard.engine import Batch;"
        f"Batch('aa-1939').run({QUICK!r}, 100); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
