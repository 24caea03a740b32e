"""Placing new units, and repairing damaged ones."""

import pytest

from tests.engine.anniversary.movement.support import WORLD_WAR, held, set_up, zones

UK, US, USSR = "united_kingdom", "united_states", "soviet_union"


def mobilise(bought, regions, turn="germany", game="aa-1941", phase="mobilise", **power):
    """`power` holds the mover's cash or technologies, if they matter."""
    return set_up(game, regions, turn, phase=phase, powers={turn: {"unplaced": bought, **power}})


def placed(table, unit, region, power="germany"):
    return table.region(region)["units"].get(power, {}).get(unit, 0)


def test_units_enter_at_the_movers_own_factories():
    """B-MOB-1: not at an ally's, nor at one captured this turn."""
    regions = {
        "Germany": "germany: 1 factory",
        "France": "germany: 1 factory",
        "Italy": "italy: 1 factory",
        "Finland": "germany: 1 infantry",
        "Karelia S.S.R.": f"{USSR}: 1 factory",
    }
    table = mobilise("1 tank", regions, phase="combat_move")
    table.play("Finland, Karelia S.S.R.; done; done")
    assert table.units("Karelia S.S.R.") == "germany: 1 infantry, 1 factory"
    assert table.answers("tank") == ["France", "Germany"]


def test_a_new_factory_produces_from_the_next_turn():
    """B-MOB-1, B-MOB-7."""
    table = mobilise("1 factory, 1 tank", {})
    table.refuses("tank", "nowhere").play("factory, France")
    assert table.position["turn"] != "germany"
    assert table.power("germany")["unplaced"] == {"tank": 1}
    assert placed(table.pass_until("germany", "mobilise").play("tank"), "tank", "France") == 1


def test_land_that_an_ally_hands_back_does_not_produce_that_turn():
    """B-MOB-1, B-MOB-6, B-CAP-7."""
    regions = {
        "Russia": held("germany"),
        "Karelia S.S.R.": held(UK, f"{UK}: 1 factory"),
        "Ukraine": held(UK),
        "Caucasus": f"{USSR}: 1 infantry, 1 factory",
        "Archangel": f"{USSR}: 1 factory",
    }
    table = mobilise("1 tank, 1 factory", regions, USSR, phase="combat_move")
    table.play("Caucasus, Russia; done; done")
    assert table.owner("Karelia S.S.R.") == table.owner("Ukraine") == USSR
    assert table.answers("tank") == ["Archangel", "Caucasus"]
    assert "Ukraine" not in table.answers("factory")


@pytest.mark.parametrize(
    ("site", "damage", "technologies", "most"),
    [
        ("France", 0, [], 6),
        ("France", 4, [], 2),
        ("France", 6, [], 0),
        ("France", 12, [], 0),
        ("France", 7, ["increased_factory_production"], 1),
        ("Poland", 0, ["increased_factory_production"], 5),
        ("Finland", 0, ["increased_factory_production"], 2),
    ],
)
def test_capacity(site, damage, technologies, most):
    """B-MOB-2, B-TECH-8."""
    regions = {site: {"units": "germany: 1 factory", "damage": damage}}
    table = mobilise("9 tank", regions, technologies=technologies)
    if table.position["turn"] == "germany":
        table.play("tank, all")
    assert placed(table, "tank", site) == most


def test_every_unit_counts_one():
    """B-MOB-2."""
    table = mobilise("1 aa_gun, 1 battleship, 2 infantry", {"Poland": "germany: 1 factory"})
    table.play("aa_gun; battleship; infantry")
    assert table.units("Poland") == "germany: 1 infantry, 1 aa_gun, 1 factory"
    assert table.power("germany")["unplaced"] == {"infantry": 1}


@pytest.mark.parametrize("unit", ["infantry", "bomber"])
def test_land_units_and_bombers_appear_on_land(unit):
    """B-MOB-3."""
    regions = {"Germany": "germany: 1 factory", "SZ 5": "germany: 1 transport, 1 carrier"}
    assert placed(mobilise(f"1 {unit}", regions).play(unit), unit, "Germany") == 1


def test_ships_appear_in_any_adjacent_zone_without_a_battle():
    """B-MOB-4."""
    table = mobilise("1 cruiser", {"France": "germany: 1 factory", "SZ 7": f"{UK}: 1 destroyer"})
    assert set(table.answers("cruiser")) == zones(7, 13)
    assert table.play("cruiser, SZ 7").units("SZ 7") == f"germany: 1 cruiser; {UK}: 1 destroyer"
    assert not table.rolls()


def test_the_factory_that_builds_a_ship_is_chosen():
    """B-MOB-2, B-MOB-4."""
    regions = dict.fromkeys(("Finland", "Poland"), "germany: 1 factory")
    table = mobilise("2 submarine, 4 infantry", regions)
    table.play("submarine, SZ 5, Finland, 2; infantry, all")
    assert (placed(table, "infantry", "Poland"), placed(table, "infantry", "Finland")) == (3, 0)


def test_fighters_appear_on_the_movers_own_carriers_new_or_old():
    """B-MOB-5."""
    regions = {
        "France": "germany: 1 factory",
        "SZ 7": "germany: 1 carrier, 1 fighter",
        "SZ 13": "italy: 1 carrier",
    }
    table = mobilise("1 carrier, 4 fighter", regions)
    assert table.answers("fighter") == ["France", "SZ 7"]
    table.play("fighter, SZ 7; carrier, SZ 13")
    table.refuses("fighter, SZ 13, 3", "the most is 2").play("fighter, SZ 13, 2; fighter")
    assert [placed(table, "fighter", region) for region in regions] == [1, 2, 2]
    assert "holds" not in table.region("SZ 13")


def test_where_a_new_factory_may_go():
    """B-MOB-6: islands qualify, and it uses no capacity."""
    regions = {"Japan": {"units": "japan: 1 factory", "damage": 7}, "Kiangsu": "japan: 1 infantry"}
    table = mobilise("2 factory, 1 tank", regions, "japan", phase="combat_move")
    table.play("Kiangsu, Hupeh; done; done")
    sites = {"Formosa", "Okinawa", "Manchuria", "Kiangsu", "French Indo-China/Thailand"}
    assert set(table.answers("factory")) == sites
    table.play("factory, Okinawa")
    assert set(table.answers("factory")) == sites - {"Okinawa"}
    assert placed(table.play("tank"), "tank", "Japan", "japan") == 1


def test_unplaced_units_are_kept_and_not_refunded():
    """B-MOB-7."""
    table = mobilise("2 tank", {"Germany": "germany: 1 factory"}, cash=0).play("done")
    unbought = set_up("aa-1941", {}, phase="mobilise", powers={"germany": {"cash": 0}})
    assert table.power("germany")["cash"] == unbought.power("germany")["cash"]
    assert table.power("germany")["unplaced"] == {"tank": 2}


@pytest.mark.parametrize("game", ["aa-1941", "aa-1939"])
def test_chinas_limit_is_checked_once_before_placing(game):
    """B-CHN-5, V-CHN-2, edge case 10."""
    regions = {
        "Sikang": "china: 2 infantry",
        "Yunnan": "china: 2 infantry, 1 fighter",
        "Chinghai": f"china: 1 infantry; {USSR}: 3 infantry",
    }
    table = mobilise("4 infantry", regions, "china", game)
    free = {"Sikang", "Chinghai", "Ningxia", "Suiyuan", "Hupeh", "Fukien"}
    assert set(table.answers("infantry")) == free
    table.play("infantry, Sikang, 2; infantry, Sikang, 1; done")
    assert table.units("Sikang") == "china: 5 infantry"
    assert table.power("china")["unplaced"] == {"infantry": 1}
    table = mobilise("", regions, "china", game, phase="noncombat_move")
    assert placed(table.play("Sikang, Yunnan, infantry, 2"), "infantry", "Yunnan", "china") == 4


def test_china_places_in_a_territory_just_taken():
    """B-CHN-5."""
    table = mobilise("1 infantry", {"Hupeh": "china: 1 infantry"}, "china", phase="combat_move")
    table.play("Hupeh, Kiangsu").pass_until("china", "mobilise")
    assert table.play("infantry, Kiangsu").units("Kiangsu") == "china: 2 infantry"


@pytest.mark.parametrize(("game", "factory"), [("aa-1941", ", 1 factory"), ("aa-1939", "")])
def test_nobody_uses_a_factory_or_city_in_chinese_hands(game, factory):
    """B-CHN-8, V-PRO-1."""
    regions = {"Kiangsu": held("china", "china: 3 infantry" + factory)}
    table = mobilise("1 infantry", regions, "china", game)
    assert "Kiangsu" not in table.answers("infantry")
    assert table.units("Kiangsu") == "china: 3 infantry" + factory
    regions |= dict.fromkeys(("Alaska", "Mexico"), f"{US}: 1 factory")
    assert "Kiangsu" not in mobilise("1 infantry", regions, US, game).answers("infantry")


CAPS = {
    1: ["infantry", "paratrooper"],
    2: [
        *("mechanized", "artillery", "aa_gun", "transport_plane", "v1_rocket", "transport"),
        *("submarine", "destroyer", "escort_carrier"),
    ],
    3: ["tank", "tank_destroyer", "fighter", "tactical_bomber", "cruiser"],
    4: ["bomber", "carrier"],
    5: ["battleship"],
}


@pytest.mark.parametrize(("unit", "cap"), [(u, cap) for cap, units in CAPS.items() for u in units])
def test_a_city_produces_its_value_in_cap(unit, cap):
    """V-PRO-1, B-TECH-8: Berlin's 10, and 2 for the technology, with a factory or without."""
    regions = {"Germany": "germany: 1 factory" if cap % 2 else ""}
    improved = ["increased_factory_production"]
    table = mobilise(f"20 {unit}", regions, game="aa-1939", technologies=improved)
    assert table.play(f"{unit}, all").power("germany")["unplaced"] == {unit: 20 - 12 // cap}


def test_cairo_builds_two_infantry_or_one_destroyer():
    """V-PRO-1."""
    bought = "3 infantry, 2 destroyer, 1 tank"
    table = mobilise(bought, {}, UK, "aa-1939")
    assert "Egypt" not in table.answers("tank")
    table.refuses("infantry, Egypt, 3", "the most is 2").play("destroyer, SZ 15")
    assert table.units("SZ 15") == f"{UK}: 1 destroyer"
    assert "Egypt" not in table.answers("infantry")


def test_bombing_damage_comes_off_a_citys_capacity():
    """V-PRO-1."""
    table = mobilise("9 infantry", {"Germany": {"damage": 7}}, game="aa-1939")
    assert placed(table.play("infantry, all"), "infantry", "Germany") == 3


def test_a_new_factory_needs_a_value_of_two_and_no_city():
    """V-PRO-1, V-PRO-2, V-NEU-3."""
    regions = {"Norway": held("germany"), "Baltic States": held("germany")}
    table = mobilise("1 factory", regions, game="aa-1939")
    assert table.answers("factory") == ["Czechoslovakia/Hungary", "Norway"]


def repairs(regions, cash=10, bought=""):
    return mobilise(bought, regions, game="aa-1939", cash=cash)


@pytest.mark.parametrize(
    ("region", "unit", "price", "infantry"),
    [("Germany", "tank", 2, 10), ("SZ 5", "carrier", 3, 6), ("SZ 5", "battleship", 3, 5)],
)
def test_a_repair_costs_money_time_and_a_ships_cap(region, unit, price, infantry):
    """V-PRO-4."""
    table = repairs({region: f"germany: 1 {unit}_damaged"}, bought="11 infantry").play("repair")
    assert table.power("germany")["cash"] == 10 - price
    assert placed(table.play("infantry, all"), "infantry", "Germany") == infantry
    table.pass_until(US)
    assert table.region(region)["repairing"] == {"germany": {f"{unit}_damaged": 1}}
    assert placed(table.pass_until("germany"), unit, region) == 1


@pytest.mark.parametrize(
    ("regions", "cash"),
    [
        ({"Czechoslovakia/Hungary": "germany: 1 tank_damaged"}, 10),
        ({"Italy": "germany: 1 tank_damaged"}, 10),
        ({"SZ 6": "germany: 1 carrier_damaged"}, 10),
        ({"SZ 5": "germany: 1 transport, 1 tank_damaged"}, 10),
        ({"SZ 5": "germany: 1 battleship_damaged", "Germany": {"damage": 6}}, 10),
        ({"SZ 5": "germany: 1 battleship_damaged"}, 2),
    ],
    ids=["no site", "an ally's", "too far", "at sea", "no capacity", "no cash"],
)
def test_what_cannot_be_repaired(regions, cash):
    """V-PRO-4."""
    assert repairs(regions, cash, "1 infantry").answers() == ["infantry", "done"]


def test_damage_lasts_even_in_a_city():
    """V-PRO-1, V-PRO-4."""
    table = repairs({"SZ 5": "germany: 1 carrier_damaged"}).play("done").pass_until("germany")
    assert table.units("SZ 5") == "germany: 1 carrier_damaged"


def test_a_unit_that_has_just_arrived_at_a_factory_may_be_repaired():
    """V-PRO-4."""
    regions = {"Germany": "germany: 1 tank_damaged", "Czechoslovakia/Hungary": "germany: 1 factory"}
    table = mobilise("", regions, game="aa-1939", phase="noncombat_move")
    table.play("Germany, Czechoslovakia/Hungary; done; repair")
    assert table.region("Czechoslovakia/Hungary")["repairing"] == {"germany": {"tank_damaged": 1}}


def test_a_unit_under_repair_fights_as_damaged():
    """V-PRO-4: it defends at 1, and one hit destroys it."""
    repairing = {"germany": "1 tank_damaged"}
    regions = {
        "Germany": {"units": "germany: 1 tank_damaged", "repairing": repairing},
        "Poland": held(USSR, f"{USSR}: 1 infantry"),
    }
    table = set_up("aa-1939", regions, USSR, dice=[1, 2], **WORLD_WAR).play("Poland, Germany; done")
    assert table.units("Germany") == f"{USSR}: 1 infantry"
