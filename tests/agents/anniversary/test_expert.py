"""The search over whole turns, with the shipped weights."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.agents.anniversary.test_games import GAMES
from tests.agents.anniversary.test_play import play_turn
from tests.engine.anniversary.table import Table
from tests.test_released_play import digest
from warboard.agents import load_agent
from warboard.benchmarks import run_tournament
from warboard.engine import Batch, Game, InputError, View

QUICK = "expert:budget=30"
FIXTURES = Path(__file__).parents[2] / "fixtures"
EVERY_KIND = [*GAMES, ("fall-of-france", {}), ("aa-1939", {"units": {"infantry": {"attack": 0}}})]


def count(table, region, power):
    return sum(table.game.position()["regions"][region]["units"].get(power, {}).values())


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


@pytest.mark.parametrize(
    ("game", "moves"), [("aa-1939", "dd524d41fee3dce2f30b"), ("aa-1941", "4e2064187c31fdd2366d")]
)
def test_it_keeps_its_moves(game, moves):
    """It is a yardstick, so other play needs another name."""
    played = Batch(game, 2, seed=7).run("expert", 500, record=True)
    assert digest([played.actions.astype(np.int64)]) == moves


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


def test_it_guards_moscow_against_a_blitz():
    regions = {
        "Ukraine": {"owner": "germany", "units": "germany: 6 tank, 6 infantry"},
        "Russia": "soviet_union: 12 infantry",
        "Baltic States": {"owner": "germany", "units": "germany: 3 infantry"},
    }
    table = Table("aa-1941", regions, turn="soviet_union", phase="noncombat_move")
    play_turn(table, "expert")
    blocked = all(count(table, way, "soviet_union") for way in ("Caucasus", "Eastern Ukraine"))
    assert blocked or count(table, "Russia", "soviet_union") >= 6


def test_it_guards_london_against_paratroopers():
    regions = {
        "Germany": "germany: 8 paratrooper, 8 transport_plane",
        "England": "united_kingdom: 9 infantry",
        "SZ 7": "united_kingdom: 4 transport, 2 battleship",
    }
    moment = {"turn": "united_kingdom", "phase": "noncombat_move", "round": 3}
    table = Table("aa-1939", regions, france_fallen=True, **moment)
    play_turn(table, "expert")
    assert count(table, "England", "united_kingdom") >= 5


def test_it_drops_paratroopers():
    regions = {
        "Germany": "germany: 2 paratrooper, 2 transport_plane",
        "France": "france: 9 infantry",
        "Poland": "neutral: 9 infantry",
    }
    table = Table("aa-1939", regions, round=3)
    assert " drops " in play_turn(table, "expert")


def test_it_lands_to_take_the_last_city():
    regions = {
        "France": {"owner": "germany", "units": "germany: 6 infantry, 3 tank, 3 fighter"},
        "SZ 7": "germany: 3 transport, 1 battleship",
        "United Kingdom": "united_kingdom: 2 infantry",
    }
    table = Table("aa-1941", regions)
    assert "attacks United Kingdom" in play_turn(table, "expert")


def test_it_keeps_transports_from_bombers_and_aircraft_from_tanks():
    regions = {
        "Germany": "germany: 2 bomber",
        "SZ 7": "united_kingdom: 3 transport",
        "East Poland": {"owner": "germany", "units": "germany: 4 tank, 4 infantry"},
        "Belorussia": "united_kingdom: 2 fighter",
    }
    table = Table("aa-1941", regions, turn="united_kingdom", phase="noncombat_move")
    play_turn(table, "expert")
    assert count(table, "SZ 7", "united_kingdom") == 0
    assert count(table, "Belorussia", "united_kingdom") == 0


def test_it_does_not_send_bare_infantry_into_libya():
    game = Game("aa-1939", position=json.loads((FIXTURES / "hopeless-attack.json").read_text()))
    agent, turns, attacks = load_agent("expert", game.ruleset), game.turns, []
    while game.turns == turns:
        game.step(agent.act(View.of(game))[0])
        attacks += [e.units for e in game.log if e.kind == "attackers" and e.region == "Libya"]
    assert not any(set(units) == {"infantry"} for units in attacks)


def test_the_chance_of_winning_follows_the_position():
    def chance(regions):
        game = Game("aa-1939", position={"round": 5, "regions": regions})
        return load_agent("expert", game.ruleset).win_chances(View.of(game))[0]

    axis = chance({"Germany": {"units": {"germany": "60 tank, 60 infantry"}}})
    allies = chance({"Russia": {"units": {"soviet_union": "60 tank, 60 infantry"}}})
    assert 1 > axis > chance({}) > allies > 0
    assert axis - allies > 0.3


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
