"""Sensible play in small positions."""

import re

import pytest

from tests.engine.anniversary.table import Table
from warboard.agents import load_agent
from warboard.engine import Batch, View

CASH = {"germany": {"cash": 30}}
both_bots = pytest.mark.parametrize("bot", ["greedy", "general"])


def play_turn(table, bot="general"):
    """Lets the bot answer for everybody until the turn ends, and returns the log."""
    game = table.game
    agent, turns = load_agent(bot, game.ruleset), game.turns
    while game.turns == turns:
        game.step(agent.act(View.of(game))[0])
        table.log += game.events
    return "\n".join(table.log)


@both_bots
def test_it_takes_a_weak_territory_and_leaves_a_strong_one(bot):
    regions = {
        "East Poland": {"owner": "germany", "units": "germany: 6 infantry, 3 tank"},
        "Belorussia": "soviet_union: 1 infantry",
        "Ukraine": "soviet_union: 12 infantry",
    }
    table = Table("aa-1941", regions)
    log = play_turn(table, bot)
    assert table.owner("Belorussia") == "germany"
    assert "attacks Ukraine" not in log


def test_only_general_keeps_its_tanks_from_a_counter_attack():
    regions = {
        "Poland": "germany: 4 tank",
        "East Poland": "soviet_union: 2 infantry",
        "Belorussia": "soviet_union: 15 infantry, 5 artillery",
        "Baltic States": "soviet_union: 6 infantry",
    }
    assert "attacks East Poland" in play_turn(Table("aa-1941", regions), "greedy")
    table = Table("aa-1941", regions)
    assert "attacks East Poland" not in play_turn(table)


def test_general_retreats_when_the_dice_have_turned():
    regions = {"Poland": "germany: 5 infantry", "East Poland": "soviet_union: 3 infantry"}
    table = Table("aa-1941", regions, dice=[6] * 5 + [1] * 3)
    table.play("Poland, East Poland, infantry, all").end("combat_move")
    assert "retreats 2 infantry" in play_turn(table)


def test_general_brings_its_army_home_to_a_threatened_capital():
    regions = {
        "Germany": "germany: 2 infantry",
        "Northwestern Europe": "germany: 12 infantry",
        "Poland": {"owner": "soviet_union", "units": "soviet_union: 6 infantry, 3 tank"},
    }
    table = Table("aa-1941", regions, phase="noncombat_move")
    play_turn(table)
    assert table.region("Germany")["units"]["germany"]["infantry"] >= 10


@both_bots
def test_aircraft_fight_and_land(bot):
    regions = {"Germany": "germany: 2 fighter, 1 bomber", "SZ 6": "uk: 1 destroyer, 2 transport"}
    table = Table("aa-1941", regions, dice=[1, 1, 1, 6])
    play_turn(table, bot)
    assert table.units("SZ 6") == ""
    forces = [region["units"].get("germany", {}) for region in table.position["regions"].values()]
    assert sum(force.get("fighter", 0) + force.get("bomber", 0) for force in forces) == 3


@both_bots
def test_it_loads_sails_and_lands(bot):
    regions = {
        "United Kingdom": "uk: 2 infantry, 1 tank",
        "SZ 2": "uk: 1 transport",
        "Germany": "germany: 1 infantry",
    }
    table = Table("aa-1941", regions, turn="uk")
    play_turn(table, bot)
    assert table.owner("France") == "united_kingdom"
    assert table.units("France") == "united_kingdom: 1 infantry, 1 tank"


@both_bots
def test_it_activates_a_neutral(bot):
    regions = {"India": "uk: 3 infantry", "Persia": "neutral: 1 infantry"}
    table = Table("aa-1939", regions, turn="uk", phase="noncombat_move")
    play_turn(table, bot)
    assert table.owner("Persia") == "united_kingdom"


@both_bots
def test_it_spends_its_money_and_places_what_it_buys(bot):
    table = Table("aa-1941", {"Germany": "germany: 1 factory"}, phase="purchase", powers=CASH)
    agent, game = load_agent(bot, table.game.ruleset), table.game
    while table.position["phase"] == "purchase":
        game.step(agent.act(View.of(game))[0])
    assert table.power("germany")["cash"] < 3
    bought = table.power("germany")["unplaced"]
    play_turn(table, bot)
    assert table.region("Germany")["units"]["germany"] == bought | {"factory": 1}


def test_general_plays_the_whole_of_1939():
    batch, log = Batch("aa-1939", 1, seed=0), []
    agent = load_agent("general", batch.ruleset)
    while (game := batch.game(0)).round < 9:
        log += [f"{game.round}: {event}" for event in game.events]
        batch.step(agent.act(View(batch)))
    text = "\n".join(log)
    for expected in (
        "1: Poland falls to Germany",
        "France has fallen",
        "Japan goes to war with",
        "of Lend-Lease",
        "Germany starts to repair",
        "Japan will assault",
        "United Kingdom will assault",
        "United States will assault",
    ):
        assert expected in text


@both_bots
def test_it_goes_for_a_scenarios_goal_before_a_richer_prize(bot):
    regions = {"Poland": "germany: 3 infantry", "Baltic States": "soviet_union: 1 infantry"}
    regions |= {"Bulgaria/Romania": {"owner": "soviet_union", "units": "soviet_union: 1 infantry"}}
    for territory in ("Baltic States", "Bulgaria/Romania"):
        goal = {"side": "axis", "territories": [territory]}
        table = Table("aa-1941", regions, options={"goal": goal})
        assert re.search(f"attacks {territory} with [23] infantry", play_turn(table, bot))


@both_bots
def test_it_makes_the_best_of_an_order_that_another_began(bot):
    regions = {
        "Finland": "germany: 6 infantry",
        "Karelia S.S.R.": "soviet_union: 1 infantry, 1 bomber",
        "Bulgaria/Romania": "germany: 4 infantry",
        "East Poland": "soviet_union: 15 infantry",
        "Ukraine": "soviet_union: 1 infantry",
    }
    game = Table("aa-1941", regions).game
    agent = load_agent(bot, game.ruleset)
    assert game.describe(agent.act(View.of(game))[0]) == "Finland"
    game.step("Bulgaria/Romania")
    assert game.describe(agent.act(View.of(game))[0]) == "Ukraine"


@both_bots
def test_it_buys_no_more_troops_than_it_can_ship(bot):
    regions = {"Eastern United States": "us: 30 infantry, 1 factory", "Germany": "germany: 1 tank"}
    cash = {"united_states": {"cash": 40}}
    table = Table("aa-1941", regions, turn="us", phase="purchase", powers=cash)
    bought = [line for line in play_turn(table, bot).split("\n") if "United States buys" in line]
    assert any("transport" in line for line in bought)
    assert not any("infantry" in line for line in bought)
