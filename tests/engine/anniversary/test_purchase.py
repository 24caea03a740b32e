"""Research, buying, repairing bombing damage, Lend-Lease and China's recruits in 1939."""

import pytest

from tests.engine.anniversary.table import Table
from warboard.engine import load_ruleset

CHARTS = [
    "advanced_artillery rockets paratroopers increased_factory_production war_bonds "
    "mechanized_infantry",
    "super_submarines jet_fighters improved_shipyards radar long_range_aircraft heavy_bombers",
]
CHARTS = [chart.split() for chart in CHARTS]
PRICES = {"infantry": 3, "artillery": 4, "tank": 5, "aa_gun": 6, "factory": 15, "fighter": 10}
PRICES |= {"bomber": 12, "submarine": 6, "transport": 7, "destroyer": 8, "cruiser": 12}
PRICES |= {"carrier": 14, "battleship": 20}
PRICES_1939 = PRICES | {"tank": 7, "aa_gun": 5, "cruiser": 10, "paratrooper": 4, "mechanized": 4}
PRICES_1939 |= {"tank_destroyer": 6, "transport_plane": 8, "tactical_bomber": 10}
PRICES_1939 |= {"escort_carrier": 9, "v1_rocket": 4}


def germany(phase, regions=None, game="aa-1941", dice=(), options=None, **power):
    """With a spare unit, so that play stops before the turn ends."""
    regions = {"Czechoslovakia/Hungary": "germany: 1 infantry"} | (regions or {})
    powers = {"germany": power}
    return Table(game, regions, phase=phase, powers=powers, dice=list(dice), options=options)


def prices(game, options=None, **power):
    table = germany("purchase", game=game, options=options, cash=500, **power)
    paid = {}
    for kind in table.answers()[:-1]:
        before = table.power("germany")["cash"]
        paid[kind] = before - table.play(f"{kind}, 1").power("germany")["cash"]
    return paid


def test_the_base_games_prices():
    """B-UNIT-1, B-UNIT-2, B-UNIT-3, B-UNIT-4, B-UNIT-5, B-UNIT-6, B-UNIT-7, B-UNIT-8, B-UNIT-9,
    B-UNIT-10, B-UNIT-11, B-UNIT-12, B-UNIT-13"""
    assert prices("aa-1941") == prices("aa-1942") == PRICES


def test_the_prices_of_1939():
    """V-PRO-5"""
    assert prices("aa-1939") == PRICES_1939
    assert prices("aa-1939", {"two_hit_units": False}) == PRICES_1939 | {"tank": 5}


def test_improved_shipyards():
    """B-TECH-13, V-UNIT-10"""
    cheaper = {"submarine": 5, "transport": 6, "destroyer": 7, "cruiser": 10}
    cheaper |= {"carrier": 11, "battleship": 17}
    assert prices("aa-1941", technologies=["improved_shipyards"]) == PRICES | cheaper
    cheaper |= {"cruiser": 8, "escort_carrier": 7}
    assert prices("aa-1939", technologies=["improved_shipyards"]) == PRICES_1939 | cheaper


def test_only_germany_buys_v1_rockets():
    """V-UNIT-9"""
    for power in set(load_ruleset("aa-1939").seats) - {"germany", "china"}:
        Table("aa-1939", turn=power, phase="purchase").refuses("v1", "cannot buy")


def test_bought_units_wait_and_unspent_cash_carries_over():
    """B-BUY-1"""
    table = germany("purchase", {"Germany": "germany: 1 factory"}, cash=17)
    table.refuses("battleship", "cannot afford").refuses("tank, 4", "the most is 3")
    table.play("tank, 2")
    assert table.answers() == [
        "infantry",
        "artillery",
        "tank",
        "aa_gun",
        "submarine",
        "transport",
        "done",
    ]
    table.play("infantry, 1; done").pass_until(phase="mobilise")
    assert table.units("Germany") == "germany: 1 factory"
    assert table.power("germany")["unplaced"] == {"infantry": 1, "tank": 2}
    assert table.pass_until("soviet_union").power("germany")["cash"] == 4 + 31 + 5


def test_there_is_no_limit_to_counts_or_stacks():
    """B-UNIT-18"""
    table = germany("purchase", {"Germany": "germany: 400 infantry"}, cash=1000)
    table.play("infantry, 300; done").end("combat_move")
    assert table.power("germany")["unplaced"] == {"infantry": 300}
    table.play("Germany, Czechoslovakia/Hungary, infantry, 399")
    assert table.units("Czechoslovakia/Hungary") == "germany: 400 infantry"


def test_the_mask_keeps_the_game_within_its_capacity():
    table = germany("purchase", {"Russia": "ussr: 1796 infantry"}, cash=100)
    table.refuses("infantry, 4", "the most is 3").play("infantry, all")
    assert table.position["phase"] == "noncombat_move"


def bombed(damage, cash, **power):
    regions = {"Germany": {"units": "germany: 1 factory", "damage": damage}}
    regions["Italy"] = {"units": "italy: 1 factory", "damage": 2}
    return germany("purchase", regions, cash=cash, **power)


def test_damage_is_repaired_at_one_ipc_a_point_and_counts_at_once():
    """B-BUY-2"""
    table = bombed(11, 20, unplaced="5 infantry")
    table.refuses("repair, Italy").refuses("repair, Germany, 12", "the most is 11")
    table.play("repair, Germany, 3")
    assert (table.region("Germany")["damage"], table.power("germany")["cash"]) == (8, 17)
    table.pass_until(phase="mobilise").play("infantry, all")
    assert table.units("Germany") == "germany: 2 infantry, 1 factory"
    bombed(11, 4).refuses("repair, Germany, 5", "the most is 4")
    assert "repair" not in bombed(0, 20).answers()


@pytest.mark.parametrize(("spent", "left"), [("1", 3), ("2", 1), ("all", 0)])
def test_increased_production_repairs_two_points_an_ipc(spent, left):
    """B-TECH-8"""
    table = bombed(5, 20, technologies=["increased_factory_production"])
    table.play(f"repair, Germany, {spent}")
    assert table.region("Germany").get("damage", 0) == left
    assert table.power("germany")["cash"] == 20 - (3 if spent == "all" else int(spent))


def test_a_city_without_a_factory_is_repaired_too():
    """V-PRO-1"""
    table = germany("purchase", {"Germany": {"damage": 4}}, game="aa-1939", cash=9)
    assert table.play("repair, Germany, 3").region("Germany")["damage"] == 1


def test_tokens_cost_five_and_stay_until_a_six():
    """B-TECH-1, B-TECH-2"""
    table = germany("research", cash=19, tokens=2, dice=[1, 2, 3, 4, 5])
    table.refuses("4", "the most is 3").play("3")
    assert table.rolls() == ["Germany rolls 1 2 3 4 5"]
    power = table.power("germany")
    assert (power["cash"], power["tokens"], power["technologies"]) == (4, 5, [])


def test_old_tokens_are_rolled_without_buying_any():
    """B-TECH-1"""
    table = germany("research", cash=19, tokens=2, dice=[5, 6]).play("done")
    assert table.answers() == ["chart 1", "chart 2"]


def test_any_number_of_sixes_gives_one_technology_and_spends_every_token():
    """B-TECH-2"""
    power = germany("research", cash=20, dice=[6, 6, 1, 2]).play("3, chart 1").power("germany")
    assert (power["cash"], power["tokens"], power["technologies"]) == (5, 0, ["rockets"])


@pytest.mark.parametrize("chart", [1, 2])
def test_the_die_picks_from_the_chosen_chart(chart):
    """B-TECH-3"""
    for die, technology in enumerate(CHARTS[chart - 1], 1):
        table = germany("research", cash=5, dice=[6, die]).play(f"1, chart {chart}")
        assert table.power("germany")["technologies"] == [technology]


def test_a_held_technology_is_rolled_again_and_a_full_chart_is_closed():
    """B-TECH-3"""
    held = [*CHARTS[0], "jet_fighters"]
    table = germany("research", cash=5, technologies=held, dice=[6, 2, 2, 4]).play("1")
    assert table.power("germany")["technologies"] == [*held, "radar"]
    table = germany("research", cash=5, technologies=CHARTS[0] + CHARTS[1])
    assert table.position["phase"] == "purchase"


def test_a_technology_works_at_once_for_good_and_only_for_its_owner():
    """B-TECH-4"""
    table = germany("research", cash=10, dice=[6, 3]).play("1, chart 2; submarine")
    assert table.power("germany")["unplaced"] == {"submarine": 1}
    table.pass_until("italy", "purchase").play("submarine")
    assert table.power("italy")["cash"] == 10 - 6
    assert table.pass_until("germany").power("germany")["technologies"] == ["improved_shipyards"]


def america(round_number, cash=40):
    powers = {"us": {"cash": cash}}
    return Table("aa-1939", turn="us", phase="purchase", round=round_number, powers=powers)


@pytest.mark.parametrize(
    ("round_number", "most"), [(2, 5), (3, 10), (4, 10), (5, 10), (6, 15), (20, 15)]
)
def test_lend_lease_comes_from_american_cash_up_to_the_rounds_limit(round_number, most):
    """V-INC-4"""
    table = america(round_number).play("lend_lease, uk, all")
    assert table.power("united_kingdom")["aid"] == most
    assert table.power("united_kingdom")["cash"] == 34
    assert table.power("united_states")["cash"] == 40 - most
    assert "lend_lease" not in table.answers()


def test_lend_lease_needs_america_its_cash_and_round_two():
    """V-INC-4"""
    assert "lend_lease" not in america(1).answers()
    assert "lend_lease" not in Table("aa-1939", turn="uk", phase="purchase", round=4).answers()
    america(3, cash=4).refuses("lend_lease, uk, 5", "the most is 4")


def test_the_soviets_share_the_limit_from_round_four_and_spend_it_in_round_five():
    """V-INC-4, V-INC-5"""
    america(3).refuses("lend_lease, ussr")
    table = america(4)
    assert table.answers("lend_lease") == ["soviet_union", "united_kingdom"]
    table.play("lend_lease, ussr, 7").refuses("lend_lease, uk, 4", "the most is 3")
    table.pass_until("soviet_union", "purchase").play("tank, 1")
    power = table.power("soviet_union")
    assert (table.game.round, power["aid"], power["cash"]) == (5, 0, 20)
    table.pass_until("united_states", "purchase").play("lend_lease, uk, 10")


def britain(cash, aid, phase="purchase", regions=None):
    regions = {"Scotland": "uk: 1 infantry"} | (regions or {})
    powers = {"uk": {"cash": cash, "aid": aid}}
    return Table("aa-1939", regions, turn="uk", phase=phase, powers=powers)


def test_aid_buys_only_units_and_no_infantry_or_paratroopers():
    """V-INC-5"""
    table = britain(0, 10, "research", {"England": {"damage": 2}})
    assert table.position["phase"] == "purchase"
    assert not {"infantry", "paratrooper", "repair"} & set(table.answers())
    assert table.play("mechanized, 1").power("united_kingdom")["aid"] == 6
    power = britain(6, 10).play("infantry, 2").power("united_kingdom")
    assert (power["cash"], power["aid"]) == (0, 10)


def test_aid_is_topped_up_with_cash_and_the_rest_stays_in_the_box():
    """V-INC-5"""
    power = britain(5, 7).play("fighter").power("united_kingdom")
    assert (power["cash"], power["aid"]) == (2, 0)
    table = britain(5, 7).play("artillery, 1").pass_until("italy")
    assert table.power("united_kingdom")["aid"] == 3


def china(regions=None, **position):
    regions = {"Suiyuan": "china: 1 infantry"} | (regions or {})
    return Table("aa-1939", regions, turn="china", phase="research", **position)


def test_china_recruits_in_its_own_turn_with_a_unit_from_the_road():
    """V-CHN-1. China starts with 7 territories."""
    table = china({"Yunnan": "china: 3 infantry"})
    assert table.answers() == ["infantry", "paratrooper", "mechanized", "artillery"]
    table.play("artillery")
    assert table.power("china")["unplaced"] == {"infantry": 3}
    assert table.units("Yunnan") == "china: 3 infantry"
    table.pass_until(phase="mobilise")
    assert table.units("Yunnan") == "china: 3 infantry, 1 artillery"  # in spite of B-CHN-5
    table.play("infantry, Hupeh, 3").pass_until("united_states").pass_until("germany")
    assert table.units("Hupeh") == "china: 3 infantry"
    assert (table.power("china")["unplaced"], table.power("china")["cash"]) == ({}, 0)


JAPANESE = {"owner": "japan"}


@pytest.mark.parametrize(
    ("regions", "infantry"),
    [
        ({"Hupeh": JAPANESE}, 3),
        ({"Kiangsu": {"owner": "china"}}, 4),
        ({"India": JAPANESE}, 3),
        ({"Burma": JAPANESE}, 3),
        ({"Yunnan": JAPANESE, "Hupeh": JAPANESE}, 2),
    ],
)
def test_an_even_count_or_a_cut_road_brings_no_extra_unit(regions, infantry):
    """V-CHN-1"""
    table = china(regions)
    assert table.position["road_unit"] is None
    assert table.position["phase"] == "combat_move"
    assert table.power("china")["unplaced"] == {"infantry": infantry}


def test_the_deal_closes_the_road_until_britain_and_japan_are_at_war():
    """V-CHN-1, V-POL-8"""
    assert china(japanese_island="Borneo").position["phase"] == "combat_move"
    war = {"japan": {"at_war": ["china", "uk"]}}
    assert "artillery" in china(japanese_island="Borneo", powers=war).answers()


def test_the_roads_unit_is_lost_without_yunnan():
    """V-CHN-1. Only Japan's hold on a territory cuts the Road."""
    italian = {"owner": "italy"}
    table = china({"Yunnan": italian, "Hupeh": italian}).play("artillery").pass_until("japan")
    assert "China forfeits 1 artillery" in table.log
    assert table.units("Yunnan") == ""
