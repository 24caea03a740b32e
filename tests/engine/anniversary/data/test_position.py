"""Positions as data: loading, saving, and how a wrong one is refused."""

import json
import tomllib
from pathlib import Path
from random import Random

import pytest

from tests.engine.anniversary.table import Table
from warboard.cli.show import start_game, write_position
from warboard.engine import Game, InputError

FIXTURE = Path(__file__).parents[3] / "fixtures/anniversary/position-1.toml"


def test_a_position_in_format_1_keeps_its_meaning():
    given = tomllib.loads(FIXTURE.read_text())
    game = Game("aa-1939", position=given)
    position = game.position()
    for key in given.keys() - {"empty", "dice", "powers", "regions"}:
        assert position[key] == given[key]
    assert position["powers"]["united_kingdom"].items() >= given["powers"]["united_kingdom"].items()
    regions = position["regions"]
    assert regions["England"]["units"] == {"united_kingdom": {"tank_damaged": 2, "factory": 1}}
    assert regions["England"]["repairing"] == {"united_kingdom": {"tank_damaged": 1}}
    assert regions["England"]["damage"] == 7
    assert regions["Germany"]["barred"] == {"germany": {"infantry": 2}}
    assert regions["SZ 10"]["frozen"] == {"united_states": {"destroyer": 1}}
    assert (regions["Germany"]["fortification"], regions["Finland"]["dormant"]) == (False, False)
    assert (regions["Poland"]["owner"], regions["Poland"]["original_owner"]) == ("germany", "")
    loads = [hold["aboard"]["united_kingdom"] for hold in regions["SZ 8"]["holds"]]
    assert loads == [{"infantry": 1}, {"tank": 1}]
    game.step("Hupeh")
    assert "Kiangsu falls to China" in game.events


def test_what_is_not_stated_is_as_in_the_set_up():
    start = Game("aa-1941").position()
    changes = {
        "Powers": {"UK": {"cash": 1}},
        "regions": {"karelia": {"units": {"ussr": "2 tanks"}}},
    }
    start["powers"]["united_kingdom"]["cash"] = 1
    start["regions"]["Karelia S.S.R."]["units"] = {"soviet_union": {"tank": 2}}
    assert Game("aa-1941", position=changes).position() == start


def test_one_key_sets_up_a_fallen_france():
    position = Game("aa-1939", position={"france_fallen": True}).position()
    regions = position["regions"]
    for name in ("France", "Morocco/Algeria"):
        assert (regions[name]["owner"], regions[name]["units"]) == ("germany", {})
    assert regions["Trans-Jordan"]["units"] == {"united_kingdom": {"infantry": 1}}
    assert regions["Trans-Jordan"]["original_owner"] == "united_kingdom"
    assert regions["SZ 13"]["units"] == {}
    assert position["powers"]["italy"]["at_war"] == ["united_kingdom"]


def test_unlisted_cargo_and_guests_are_stowed_where_they_fit():
    fleet = "uk: 2 transport, 2 infantry, 2 tank, 1 carrier, 1 fighter; us: 1 fighter"
    table = Table("aa-1941", {"SZ 8": fleet}, phase="research")
    assert [hold["aboard"] for hold in table.region("SZ 8")["holds"]] == [
        {"united_states": {"fighter": 1}},
        *[{"united_kingdom": {"infantry": 1, "tank": 1}}] * 2,
    ]


def assert_round_trip(game, folder):
    for suffix in (".json", ".toml"):
        write_position(game, folder / f"saved{suffix}")
        again = start_game(game.ruleset.name, None, folder / f"saved{suffix}")
        assert again.position() == game.position()
        if game.position()["phase"] != "diplomacy":  # Japan may offer its deal again
            assert (again.question, again.legal_actions()) == (game.question, game.legal_actions())


@pytest.mark.parametrize("name", ["aa-1939", "aa-1941", "aa-1942"])
def test_positions_from_play_survive_json_and_toml(name, tmp_path):
    game, random, turns = Game(name), Random(1), -1
    while game.turns < 10:
        if game.turns > turns + 2:
            turns = game.turns
            assert_round_trip(game, tmp_path)
        game.step(random.choice(game.legal_actions()))


def test_a_position_with_every_key_survives_json_and_toml(tmp_path):
    assert_round_trip(start_game("aa-1939", None, FIXTURE), tmp_path)


def test_a_position_from_within_a_move_is_shown_but_not_loaded():
    table = Table("aa-1941", {"Poland": "germany: 2 infantry"}).play("Poland, East Poland, 1")
    with pytest.raises(InputError, match="part-way through a turn"):
        Game("aa-1941", position=json.loads(json.dumps(table.position)))


def test_scripted_dice_come_first_and_are_not_shown():
    def rolls(seed):
        table = Table("aa-1941", phase="research", dice=[1, 2], seed=seed).play("6")
        assert "dice" not in table.position
        return table.rolls()[0].split()[2:]

    assert rolls(1)[:2] == rolls(2)[:2] == ["1", "2"]
    assert rolls(1) != rolls(2)


WRONG_IN_1939 = {
    "format = 2": "format: ",
    "regoins = {}": "did you mean 'regions'",
    "round = 0": "round: ",
    "round = 31": "the game ends with round 30",
    'turn = "neutral"': "not a power",
    'phase = "lunch"': "unknown phase 'lunch'",
    'phase = "combat"': "start at combat_move",
    "dice = [7]": "dice.0: ",
    f"dice = {[1] * 201}": "dice: .*at most 200",
    'japanese_island = "Formosa"': "no deal can grant",
    'japanese_island = "Java"': "japanese_island: unknown region",
    'road_unit = "tank"': "cannot bring any tank",
    'road_unit = "artillery"': "only from its purchase until it mobilises",
    'france_fallen = true\nturn = "france"': "a fallen France has no turn",
    'france_fallen = true\nregions.Egypt.units.france = "1 tank"': "a fallen France",
    "powers.germany.cash = -1": "powers.germany.cash: ",
    "powers.germany.cash = 30001": "powers.germany.cash: ",
    'powers.germany.cash = "12"': "powers.germany.cash: ",
    "powers.germany.aid = 5": "cannot receive Lend-Lease",
    "powers.china.tokens = 1": "China has no money and no research",
    'powers.germany.technologies = ["lasers"]': "unknown technology",
    'powers.germany.at_war = ["italy"]': "on its side",
    'powers.germany.at_war = ["germany"]': "on its side",
    'powers.italy.unplaced = "1 v1"': "cannot buy any v1_rocket",
    'powers.italy.unplaced = "1 tank_damaged"': "cannot buy any tank_damaged",
    f'powers.italy.unplaced = "{"1800 tank, " * 20}"': "at most 1800 units",
    "powers = { uk = {}, united_kingdom = {} }": "name the same power",
    "regions.Prussia = {}": "unknown region 'Prussia'",
    "regions = { Karelia = {}, 'Karelia S.S.R.' = {} }": "given twice",
    "regions.Egypt = 3": "regions.Egypt: ",
    'regions.Egypt.owner = "italy"': "cannot be in a territory of italy",
    'regions.Iceland.owner = "neutral"': "not one of the game's neutrals",
    'regions.Iceland.owner = "china"': "only Chinese territories",
    'regions.Iceland.original_owner = "china"': "only of Chinese territories",
    'regions.Sahara.owner = "italy"': "a closed territory has no owner",
    'regions.Sahara.units.neutral = "1 tank"': "a closed territory has no owner and no units",
    'regions."SZ 1".owner = "uk"': "a sea zone has no owner",
    "regions.Egypt.damage = 5": "at most twice the territory's value",
    "regions.Burma.damage = 1": "damage needs a factory",
    "regions.Egypt.fortification = true": "no fortification here",
    "regions.Egypt.dormant = true": "only one of Germany's minors",
    'regions.Egypt.units = "1 tank"': "regions.Egypt.units: ",
    'regions.Egypt.units = { uk = "1 tank", united_kingdom = "" }': "name the same power",
    'regions.Egypt.units.uk = "two tusks"': "unknown unit 'tusks'",
    "regions.Egypt.units.uk.tank = 1.5": "must be a whole number from 0 to 1800",
    "regions.Egypt.units.uk.tank = -1": "must be a whole number from 0 to 1800",
    "regions.Egypt.units.uk.tank = 1500": "at most 1800 units",
    'regions.Egypt.units.uk = "2 factory"': "one factory",
    'regions.Egypt.units.us = "1 factory"': "belongs to its owner",
    'regions.Egypt.units.uk = "1 cruiser"': "cannot be on land",
    'regions.Burma.units.china = "1 infantry"': "Chinese units cannot be here",
    'regions.Egypt.repairing.uk = "1 tank"': "cannot be repairing",
    'regions.Egypt.repairing.uk = "1 tank_damaged"': "names more tank_damaged",
    'regions.Egypt.frozen.uk = "1 tank"': "only to the neutral United States",
    'regions.Egypt.holds = [{ owner = "uk" }]': "only ships have any",
    'regions."SZ 1".units.uk = "1 bomber, 1 carrier"': "cannot be at sea",
    'regions."SZ 1".units.uk = "1 factory"': "cannot be at sea",
    'regions."SZ 1".units.neutral = "1 cruiser"': "cannot be at sea",
    'regions."SZ 1".units.uk = "1 infantry"': "no ship has room for the infantry",
    'regions."SZ 1".units.uk = "1 transport, 3 infantry"': "no ship has room",
    'regions."SZ 1".units.uk = "1 transport, 2 tank"': "no ship has room",
    'regions."SZ 1".units.uk = "1 carrier_damaged, 2 fighter"': "no ship has room",
    'regions."SZ 1".units = { uk = "1 carrier, 2 fighter", us = "1 fighter" }': "no ship has room",
    'regions."SZ 1".units = { uk = "1 transport", italy = "1 tank" }': "no ship has room",
    'regions."SZ 8".holds = [{ owner = "uk" }]': "holds: names more transport",
    'regions."SZ 1" = { units.uk = "1 aa", holds = [{ owner = "uk", unit = "aa" }] }': "neither",
    'regions."SZ 1".holds = [{ owner = "uk", aboard.uk = "1 destroyer" }]': "does not fit aboard",
}
WRONG_IN_1941 = {
    'turn = "france"': "turn: france is not in this game",
    'turn = "china"': "china has only the combat move",
    "powers.france.cash = 1": "france is not in this game",
    "france_fallen = true\nround = 2": "france is not in this game",
    'powers.germany.at_war = ["uk"]': "at war with all of the other side",
    'regions.Egypt.units.uk = "1 paratrooper"': "this game has no paratrooper",
    'regions."SZ 1".units.uk = "1 battleship_damaged"': "this game has no battleship_damaged",
}
WRONG = WRONG_IN_1939 | WRONG_IN_1941


@pytest.mark.parametrize("text", WRONG, ids=lambda text: text[:70])
def test_a_wrong_position_is_refused_with_its_cause(text):
    with pytest.raises(InputError, match=WRONG[text]):
        Game("aa-1939" if text in WRONG_IN_1939 else "aa-1941", position=tomllib.loads(text))


@pytest.mark.parametrize("position", ["Egypt", [], 3, {3: 4}, {"regions": {None: {}}}])
def test_what_is_not_a_position_is_refused(position):
    with pytest.raises(InputError):
        Game("aa-1939", position=position)
