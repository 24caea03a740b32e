"""Users' configs: what they can change, and how a wrong one is refused."""

from pathlib import Path
from random import Random

import pytest

from tests.engine.anniversary.table import Table
from tests.fuzz.games import play
from warboard.configs.settings import parse_settings
from warboard.engine import Game, InputError, load_ruleset

HOUSE_RULES = Path(__file__).parents[3] / "fixtures/anniversary/house-rules-1.toml"


def test_a_config_in_format_1_keeps_its_meaning():
    position = Game(HOUSE_RULES).position()
    regions = position["regions"]
    assert (len(regions), position["powers"]["germany"]["cash"]) == (166, 30)
    assert (regions["Iceland"]["ipc"], regions["Iceland"]["city"]) == (2, "Reykjavik")
    assert regions["Bermuda"]["units"] == {"neutral": {"infantry": 1}}
    assert (regions["SZ 11"]["units"], regions["Egypt"]["fortification"]) == ({}, True)
    assert "fortification" not in regions["Gibraltar"]
    table = Table(HOUSE_RULES, turn="japan", phase="purchase").play("v1, 1; tank, 1")
    assert table.power("japan")["cash"] == 17 - 4 - 5
    table = Table(HOUSE_RULES, {"Caucasus": {"owner": "germany"}}, phase="income", round=2)
    assert "Germany collects 23 IPCs" in table.log
    assert table.power("united_states")["at_war"] == ["germany", "japan", "italy"]


def test_a_declaration_by_america_also_ends_its_neutrality():
    declarations = [{"by": ["us"], "on": ["japan"]}]
    ruleset = load_ruleset("aa-1939", politics={"declarations": declarations})
    game = Game(ruleset, position={"turn": "us", "phase": "diplomacy"})
    game.step("japan")
    position = game.position()
    assert position["powers"]["united_states"]["at_war"] == ["germany", "japan", "italy"]
    assert not any("frozen" in region for region in position["regions"].values())


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("Powers.UK.Cash = 9", "powers.united_kingdom.cash = 9"),
        ('units."Tank Destroyer".cost = 7', "units.tank_destroyer.cost = 7"),
        ("units.Inf.cost = 2", "units.infantry.cost = 2"),
        ("regions.karelia.ipc = 3", 'regions."Karelia S.S.R.".ipc = 3'),
        ('Seats = "Sides"', 'seats = "sides"'),
        ("powers.ussr.units.Karelia = false", 'powers.ussr.units."Karelia S.S.R." = false'),
        (
            'powers.germany.units."sz 5" = "1 Sub; 2 DD"',
            'powers.germany.units."SZ 5" = "1 submarine, 2 destroyer"',
        ),
        ("powers.italy.units.Libya.Inf = 9", "powers.italy.units.Libya.infantry = 9"),
    ],
)
def test_a_change_means_the_same_however_it_is_spelt_or_given(tmp_path, typed, clean):
    (tmp_path / "mine.toml").write_text(f'Extends = "AA 1939"\n{typed}')
    shipped, changes = load_ruleset("aa-1939"), parse_settings([typed])
    expected = load_ruleset(shipped, **parse_settings([clean])).config
    assert expected != shipped.config
    assert load_ruleset(tmp_path / "mine.toml").config == expected
    assert load_ruleset("aa-1939", **changes).config == expected
    assert load_ruleset(shipped, **changes).config == expected


def test_a_force_is_replaced_by_text_and_amended_by_a_table():
    def poland(force):
        powers = {"germany": {"units": {"Poland": force}}}
        return Game("aa-1941", powers=powers).position()["regions"]["Poland"]["units"]["germany"]

    assert poland("3 Inf, 1 Art") == {"infantry": 3, "artillery": 1}
    assert poland({"inf": 9, "tank": 0}) == {"infantry": 9, "artillery": 1, "fighter": 1}


WRONG_IN_1939 = {
    "format=2": "format: ",
    "victory=3": "unknown key 'victory'",
    "victory_cities=22": "victory_cities: the board has only 21",
    "victory_cities=0": "victory_cities: ",
    "max_rounds=1.5": "max_rounds: .*integer",
    "max_rounds=100000": "max_rounds: .*10000",
    'tiebreak="armies"': "tiebreak: .*'cities' or 'none'",
    'research="maybe"': "research: ",
    "token_cost=0": "token_cost: ",
    'edition="base"': "france plays only with",
    'dardanelles="Egypt"': "dardanelles: Egypt is a territory",
    'dardanelles=""': "dardanelles: must name",
    'loss_order=["cavalry"]': "loss_order: unknown unit 'cavalry'",
    'order=["germany", "germany", "uk"]': "order: names a power twice",
    'order=["germany", "italy"]': "order: needs a power of each side",
    'order=["germany", "neutral"]': "order.1: the neutrals are not a power",
    'order=["japan", "france"]': "france can only play if",
    "powers.italy=false": "italy is in the order of play, but has no table",
    "powers={uk={cash=1}, UK={cash=2}}": "powers: 'uk' and 'UK' are the same key",
    "powers.italy.units.Lybia=false": "cannot remove the unknown entry 'Lybia'.*mean 'Libya'",
    "powers.italy.cash=false": "powers.italy.cash: .*integer",
    "regions.Polnad.ipc=3": "regions: unknown region 'Polnad'; did you mean 'Poland'",
    "powers.italy.cash=-1": "powers.italy.cash: ",
    "powers.china.cash=3": "China has no money",
    'powers.china.capital="Sikang"': "China has no capital",
    'powers.italy.capital="Egypt"': "powers.italy.capital: Egypt must be one of its own",
    'powers.italy.capital="SZ 14"': "SZ 14 is a sea zone",
    'powers.italy.territories=["Italy", "Egypt"]': "Egypt already belongs to united_kingdom",
    'powers.italy.territories=["Italy", "Sahara"]': "Sahara is closed",
    'powers.italy.territories=["Italy", "Libya"]': "Italian Africa: a territory needs an owner",
    'powers.italy.units.Rome="1 tank"': "powers.italy: unknown region 'Rome'",
    'powers.italy.units.Egypt="1 tank"': "tank of italy cannot be in a territory of united_k",
    'powers.italy.units.Italy="1 cruiser"': "cannot be on land",
    'powers.italy.units.Italy="1799 tank"': "at most 1800 units",
    'powers.italy.units.Italy="-1 tank"': "is not a number of units",
    'powers.germany.barred.Germany="99 tank"': "barred: names more tank",
    "powers.italy.objectives.B-NO-8.needed=5": "B-NO-8: needs more territories than it lists",
    'powers.italy.objectives.B-NO-7.clear_zones=["Italy"]': "not a sea zone",
    "powers.italy.income.by_turns_at_war=[]": "by_turns_at_war: ",
    "units.infantry=false": "needs infantry",
    "units.cavalry.cost=2": "unknown unit 'cavalry'",
    "units.tank=false": "the game has no tank",
    "units.bomber=false": "this game has no bomber",
    "units.tank.cost=0": "units.tank: must cost 1 or more",
    "units.cruiser.shipyard_discount=10": "must cost 1 or more",
    "units.tank.attack=7": "units.tank.attack: ",
    "units.tank.move=3": "can move at most 2",
    "units.tank.cap=0": "units.tank.cap: ",
    "units.bomber.move=11": "must not exceed 12",
    "units.transport.defence=1": "no attack or defence",
    "units.cruiser.aircraft=1": "only a carrier",
    "units.carrier.aircraft=3": "units.carrier.aircraft: ",
    "units.carrier.aircraft=0": "more aircraft than a whole one",
    "units.tank_damaged.repair=0": "needs a repair cost",
    "regions.Egypt=false": "unknown region 'Egypt'",
    'regions.Iceland.borders=["SZ 2", "SZ 3"]': "borders SZ 3, which does not list it",
    'regions.Iceland.borders=["SZ 2", "Iceland"]': "borders itself",
    "regions.Iceland.ipc=61": "regions.Iceland.ipc: ",
    "regions.Iceland.overflight=true": "only to a closed territory",
    "regions.Egypt.sea=true": "a sea zone has no income",
    "regions.Done.borders=[]": "already the name of an action",
    "regions.--.borders=[]": "needs a letter or digit",
    'canals.Suez.between=["SZ 15", "SZ 35"]': "canals.Suez: .*must border",
    'china.road_end="India"': "road_end must be one of China's",
    'china.road_end=""': "needs a road_end",
    "china.territories_per_infantry=0": "territories_per_infantry: ",
    'combat.fortifications.France=["Egypt"]': "must face regions that it borders",
    'neutrals.strict=["Brazil"]': "Brazil is both strict and pro_allied",
    "lend_lease.from_round.japan=1": "japan cannot receive",
    "lend_lease.from_round.us=1": "united_states cannot receive",
    'politics.wars=[["germany", "italy"]]': "which is on its side",
    'politics.wars=[["germany"]]': "politics.wars.0",
    'politics.declarations=[{by=["uk"], on=["us"]}]': "on the same side",
    'politics.minors=["Egypt"]': "only one of Germany's minors",
    'politics.deal_islands=["Borneo", "borneo"]': "one island twice",
    'politics.vichy="SZ 13"': "politics: SZ 13 is a sea zone",
}
WRONG_IN_1941 = {
    'edition="1939"': "politics: this table goes with",
    "two_hit_units=true": "two_hit_units: needs a damaged unit",
    'neutrals.strict=["Persia"]': "neutrals: only edition",
    'order=["japan", "china"]': "china plays within the turn",
}


@pytest.mark.parametrize("setting", [*WRONG_IN_1939, *WRONG_IN_1941])
def test_a_wrong_config_is_refused_with_its_cause(setting):
    game = "aa-1939" if setting in WRONG_IN_1939 else "aa-1941"
    with pytest.raises(InputError, match=(WRONG_IN_1939 | WRONG_IN_1941)[setting]):
        load_ruleset(game, **parse_settings([setting]))


def test_the_fixed_capacities_are_enforced():
    zones = {f"Lake {number}": {"sea": True, "borders": []} for number in range(86)}
    with pytest.raises(InputError, match=r"regions: .*at most 250"):
        load_ruleset("aa-1939", regions=zones)
    del zones["Lake 0"]
    play(Game("aa-1939", regions=zones), Random(0), 20)
    goals = {f"goal {number}": {"bonus": 1, "territories": ["Italy"]} for number in range(32)}
    with pytest.raises(InputError, match="at most 48 objectives"):
        load_ruleset("aa-1939", powers={"italy": {"objectives": goals}})
