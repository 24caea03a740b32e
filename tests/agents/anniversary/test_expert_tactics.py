"""Small positions with a right answer, which `expert` finds and a player that passes does not."""

import json
from pathlib import Path

import pytest

from tests.engine.anniversary.table import Table
from warboard.agents import load_agent
from warboard.engine import Game, View

FIXTURES = Path(__file__).parents[2] / "fixtures"


def count(table, region, power):
    return sum(table.game.position()["regions"][region]["units"].get(power, {}).values())


def guards_moscow_against_a_blitz(play):
    regions = {
        "Ukraine": {"owner": "germany", "units": "germany: 6 tank, 6 infantry"},
        "Russia": "soviet_union: 1 infantry",
        "Novosibirsk": "soviet_union: 11 infantry",
    }
    table = play(Table("aa-1941", regions, turn="soviet_union", phase="noncombat_move"))
    blocked = all(count(table, way, "soviet_union") for way in ("Caucasus", "Eastern Ukraine"))
    return blocked or count(table, "Russia", "soviet_union") >= 8


def guards_london_against_paratroopers(play):
    regions = {
        "Germany": "germany: 8 paratrooper, 8 transport_plane",
        "Scotland": "united_kingdom: 12 infantry",
        "SZ 3": "united_kingdom: 4 transport, 2 battleship",
    }
    moment = {"turn": "united_kingdom", "phase": "noncombat_move", "round": 3}
    table = play(Table("aa-1939", regions, france_fallen=True, **moment))
    return count(table, "England", "united_kingdom") >= 5


def drops_paratroopers(play):
    regions = {
        "Germany": "germany: 2 paratrooper, 2 transport_plane",
        "France": "france: 9 infantry",
        "Poland": "neutral: 9 infantry",
    }
    return any(" drops " in line for line in play(Table("aa-1939", regions, round=3)).log)


def lands_to_take_a_capital(play):
    regions = {
        "France": {"owner": "germany", "units": "germany: 6 infantry, 3 tank, 3 fighter"},
        "SZ 7": "germany: 3 transport, 1 battleship",
        "United Kingdom": "united_kingdom: 2 infantry",
    }
    return any("attacks United Kingdom" in line for line in play(Table("aa-1941", regions)).log)


def keeps_transports_from_bombers_and_aircraft_from_tanks(play):
    regions = {
        "Germany": "germany: 2 bomber",
        "SZ 7": "united_kingdom: 3 transport",
        "East Poland": {"owner": "germany", "units": "germany: 4 tank, 4 infantry"},
        "Belorussia": "united_kingdom: 2 fighter",
    }
    table = play(Table("aa-1941", regions, turn="united_kingdom", phase="noncombat_move"))
    return not any(count(table, region, "united_kingdom") for region in ("SZ 7", "Belorussia"))


def attacks_a_weak_territory_and_leaves_a_strong_one(play):
    regions = {
        "East Poland": {"owner": "germany", "units": "germany: 9 infantry, 4 tank"},
        "Baltic States": "soviet_union: 1 infantry",
        "Ukraine": "soviet_union: 20 infantry",
    }
    table = play(Table("aa-1941", regions))
    attacked = [any(f"attacks {name} " in line for line in table.log) for name in regions]
    return attacked == [False, True, False]


def spends_its_money(play):
    regions, powers = {"Germany": "germany: 1 factory"}, {"germany": {"cash": 30}}
    table = play(Table("aa-1941", regions, phase="purchase", powers=powers))
    return count(table, "Germany", "germany") > 4


def attacks_but_sends_no_bare_infantry_into_libya(play):
    table = Table("aa-1939")
    position = json.loads((FIXTURES / "hopeless-attack.json").read_text())
    table.game = Game("aa-1939", position=position)
    attacks = [line for line in play(table).log if " attacks " in line]
    bare = [line for line in attacks if "Libya" in line and line.endswith("infantry")]
    return bool(attacks) and not bare


def playing(choose):
    def play(table):
        game, turns = table.game, table.game.turns
        while game.turns == turns:
            game.step(choose(game))
            table.log += game.events
        return table

    return play


def passing(game):
    names = [game.describe(action) for action in game.legal_actions()]
    return "done" if "done" in names else names[0]


@pytest.mark.parametrize(
    "solved",
    [
        guards_moscow_against_a_blitz,
        guards_london_against_paratroopers,
        drops_paratroopers,
        lands_to_take_a_capital,
        keeps_transports_from_bombers_and_aircraft_from_tanks,
        attacks_a_weak_territory_and_leaves_a_strong_one,
        spends_its_money,
        attacks_but_sends_no_bare_infantry_into_libya,
    ],
)
def test_expert(solved):
    agent = load_agent("expert", "aa-1939")
    assert solved(playing(lambda game: agent.act(View.of(game))[0]))
    assert not solved(playing(passing))
