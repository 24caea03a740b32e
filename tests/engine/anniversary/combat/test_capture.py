"""Capture, liberation and capitals in both editions, and the fall of France."""

import pytest

from tests.engine.anniversary.combat.support import BASE, VARIANT, Front, held, land_battle


def _take(game, power, origin, target, regions, **more):
    regions = {origin: held(power, "1 infantry"), **regions}
    return Front(game, regions, turn=power, **more).send(origin, target, "infantry").go()


def _cash(table, *powers):
    return [table.power(power)["cash"] for power in powers]


@pytest.mark.parametrize(
    ("attacker", "dice", "owner"),
    [
        ("1 tank", [1, 6], "germany"),
        ("1 tank", [1, 1], "soviet_union"),
        ("1 fighter", [1, 6], "soviet_union"),
        ("1 infantry, 1 fighter", [1, 1, 1], "soviet_union"),
    ],
)
def test_a_capture_needs_a_surviving_land_unit(attacker, dice, owner):
    """B-CAP-1."""
    table = land_battle(attacker, "1 infantry", dice)
    assert table.over
    assert table.owner("East Poland") == owner


def test_income_city_gun_and_factory_pass_but_do_nothing_that_turn():
    """B-CAP-2."""
    regions = {"Karelia": "soviet_union: 1 aa_gun, 1 factory"}
    powers = {"germany": {"unplaced": "1 infantry"}}
    before = Front(BASE, {}).power("germany")
    table = _take(BASE, "germany", "Finland", "Karelia", regions, powers=powers)
    assert table.units("Karelia S.S.R.") == "germany: 1 infantry, 1 aa_gun, 1 factory"
    assert table.power("germany")["income"] == before["income"] + 2
    assert table.power("germany")["cities"] == before["cities"] + 1
    assert "Karelia S.S.R." not in table.answers()
    table.pass_until("soviet_union")
    assert table.power("germany")["unplaced"] == {"infantry": 1}
    table.pass_until("germany", "noncombat_move")
    assert "aa_gun" in table.answers("Karelia, Finland")
    table.pass_until("germany", "mobilise").play("infantry")
    assert table.power("germany")["unplaced"] == {}


def test_a_liberated_territory_goes_to_its_original_owner_with_gun_and_factory():
    """B-CAP-3; edge case 9, had Moscow been Soviet."""
    regions = {"Karelia": held("germany", "1 aa_gun, 1 factory"), "Archangel": "uk: 1 infantry"}
    table = _take(BASE, "united_kingdom", "Archangel", "Karelia", regions)
    assert table.owner("Karelia S.S.R.") == "soviet_union"
    assert (
        table.units("Karelia S.S.R.")
        == "soviet_union: 1 aa_gun, 1 factory; united_kingdom: 1 infantry"
    )


def _moscow_lost():
    regions = {
        "Russia": held("germany", "1 aa_gun, 1 factory"),
        "Karelia": held("germany", "1 aa_gun, 1 factory"),
        "Archangel": "uk: 2 infantry",
    }
    powers = {"united_kingdom": {"cash": 0, "unplaced": "1 tank"}}
    table = Front(
        BASE, regions, turn="united_kingdom", powers=powers, options={"objectives": False}
    )
    return table.send("Archangel", "Karelia", "infantry")


def test_land_of_an_ally_without_its_capital_is_kept_until_the_capital_is_free():
    """Edge case 9; B-CAP-4, B-CAP-7."""
    table = _moscow_lost()
    income = table.power("united_kingdom")["income"]
    table.go().pass_until("italy")
    assert table.units("Karelia S.S.R.") == "united_kingdom: 1 infantry, 1 aa_gun, 1 factory"
    assert (table.owner("Archangel"), _cash(table, "united_kingdom")) == (
        "soviet_union",
        [income + 2],
    )
    table.pass_until("united_kingdom", "mobilise").play("tank")
    assert "1 tank" in table.units("Karelia S.S.R.")

    table.pass_until("italy").pass_until("united_kingdom", "combat_move")
    table.send("Archangel", "Russia", "infantry").go()
    assert table.units("Russia") == "soviet_union: 1 aa_gun, 1 factory; united_kingdom: 1 infantry"
    assert table.owner("Karelia S.S.R.") == "soviet_union"
    assert (
        table.units("Karelia S.S.R.")
        == "united_kingdom: 1 infantry, 1 tank, 1 aa_gun; soviet_union: 1 factory"
    )


def test_what_counts_is_who_holds_the_capital_at_the_end_of_the_turn():
    """B-CAP-3, B-CAP-4."""
    table = _moscow_lost().send("Archangel", "Russia", "infantry").go().play("Karelia")
    assert (
        table.units("Karelia S.S.R.")
        == "soviet_union: 1 aa_gun, 1 factory; united_kingdom: 1 infantry"
    )


def test_a_capital_yields_its_owners_cash_but_not_an_occupiers():
    """B-CAP-5."""
    powers = {"germany": {"cash": 7}, "soviet_union": {"cash": 30}, "united_kingdom": {"cash": 5}}
    table = _take(BASE, "germany", "Belorussia", "Russia", {}, powers=powers)
    assert _cash(table, "germany", "soviet_union") == [37, 0]
    table = _take(
        BASE, "united_kingdom", "Belorussia", "Russia", {"Russia": held("germany")}, powers=powers
    )
    assert _cash(table, "germany", "soviet_union", "united_kingdom") == [7, 30, 5]


@pytest.mark.parametrize("game", [BASE, VARIANT])
def test_a_power_that_loses_its_capital_keeps_its_tokens(game):
    """B-TECH-2."""
    table = _take(game, "germany", "Belorussia", "Russia", {}, powers={"ussr": {"tokens": 2}})
    assert (table.owner("Russia"), table.power("soviet_union")["tokens"]) == ("germany", 2)


def test_a_power_without_its_capital_only_moves_and_fights():
    """B-CAP-6."""
    regions = {name: held("germany") for name in ("Russia", "Ukraine")}
    regions["Caucasus"] = "soviet_union: 1 infantry, 1 factory"
    powers = {"soviet_union": {"cash": 20, "tokens": 1, "unplaced": "1 tank"}}
    table = Front(BASE, regions, turn="soviet_union", phase="research", powers=powers)
    assert table.position["phase"] == "combat_move"
    table.send("Caucasus", "Ukraine", "infantry").go().play("done")
    assert (table.position["turn"], table.owner("Ukraine")) == ("japan", "soviet_union")
    soviets = table.power("soviet_union")
    assert (soviets["cash"], soviets["unplaced"], table.rolls()) == (20, {"tank": 1}, [])


def test_a_gun_moved_into_an_allys_territory_keeps_its_owner():
    """B-CAP-8."""
    table = Front(BASE, {"France": "germany: 1 aa_gun"}, phase="noncombat_move")
    assert table.play("France, Italy").pass_until("italy").units("Italy") == "germany: 1 aa_gun"


@pytest.mark.parametrize(("cash", "left"), [(20, 14), (4, 0)])
def test_in_1939_a_lost_capital_costs_its_value_and_the_economy_goes_on(cash, left):
    """V-CAP-1."""
    powers = {"germany": {"cash": 7}, "soviet_union": {"cash": cash, "unplaced": "1 infantry"}}
    table = _take(
        VARIANT, "germany", "Belorussia", "Russia", {}, powers=powers, options={"objectives": False}
    )
    assert _cash(table, "germany", "soviet_union") == [7, left]
    if left:
        table.pass_until("soviet_union", "purchase").play("infantry, 1")
    table.pass_until("soviet_union", "mobilise").play("infantry, Caucasus, all").pass_until("japan")
    assert table.units("Caucasus") == f"soviet_union: {2 if left else 1} infantry"
    assert _cash(table, "soviet_union") == [
        max(left - 3, 0) + table.power("soviet_union")["income"]
    ]


def test_in_1939_a_last_territory_yields_all_the_cash_and_its_power_plays_on():
    """V-CAP-1."""
    regions = {"Libya": held("united_kingdom"), "SZ 14": "italy: 1 cruiser"}
    powers = {"italy": {"cash": 12, "at_war": ["united_kingdom"]}, "united_kingdom": {"cash": 1}}
    table = _take(VARIANT, "united_kingdom", "Balkans", "Italy", regions, powers=powers)
    assert _cash(table, "united_kingdom", "italy") == [13, 0]
    assert "SZ 14" in table.pass_until("italy", "noncombat_move").answers()


def test_minors_that_have_yet_to_join_do_not_save_germanys_cash():
    """V-CAP-1, V-NEU-3."""
    powers = {"germany": {"cash": 24}, "soviet_union": {"cash": 0}}
    table = _take(
        VARIANT,
        "soviet_union",
        "Czechoslovakia/Hungary",
        "Germany",
        {"Anglo-Egypt Sudan": held("japan")},
        powers=powers | {"japan": {"at_war": ["soviet_union"]}},
    )
    assert _cash(table, "soviet_union", "germany") == [24, 0]


def test_in_1939_an_allys_land_is_kept_until_its_capital_is_free():
    """V-CAP-1: B-CAP-4 and B-CAP-7 hold."""
    regions = {name: held("germany") for name in ("Russia", "Karelia")}
    table = _take(VARIANT, "united_kingdom", "Archangel", "Karelia", regions)
    assert table.owner("Karelia S.S.R.") == "united_kingdom"
    freed = _take(VARIANT, "united_kingdom", "Archangel", "Russia", {"Russia": held("germany")})
    assert (freed.owner("Russia"), freed.owner("Archangel")) == ("soviet_union", "soviet_union")


def test_in_1939_a_captured_factory_is_destroyed_but_a_city_goes_on_producing():
    """V-CAP-2, V-PRO-1."""
    field = {"Ukraine": held("soviet_union", "1 factory", damage=3)}
    table = _take(VARIANT, "germany", "East Poland", "Ukraine", field)
    assert (table.units("Ukraine"), table.region("Ukraine").get("damage")) == (
        "germany: 1 infantry",
        None,
    )
    city = {"Caucasus": held("soviet_union", "1 factory", damage=3)}
    table = _take(
        VARIANT,
        "germany",
        "Ukraine",
        "Caucasus",
        city,
        powers={"germany": {"unplaced": "2 infantry"}},
    )
    assert (table.units("Caucasus"), table.region("Caucasus")["damage"]) == (
        "germany: 1 infantry",
        3,
    )
    table.pass_until("japan").pass_until("germany", "mobilise").play("infantry, Caucasus")
    assert table.units("Caucasus") == "germany: 2 infantry"


@pytest.mark.parametrize(
    ("power", "origin", "target", "holder", "heir"),
    [
        ("united_kingdom", "Kiangsu", "Manchuria", "japan", "china"),
        ("italy", "Balkans", "Bulgaria/Romania", "soviet_union", "germany"),
        ("italy", "Czechoslovakia/Hungary", "Poland", "soviet_union", "italy"),
        ("soviet_union", "Caucasus", "Persia", "germany", "soviet_union"),
    ],
)
def test_original_owners_in_1939(power, origin, target, holder, heir):
    """V-CAP-3."""
    wars = {"italy": {"at_war": ["soviet_union"]}, "japan": {"at_war": ["united_kingdom", "china"]}}
    regions = {target: held(holder), "Anglo-Egypt Sudan": held(holder)}
    assert _take(VARIANT, power, origin, target, regions, powers=wars).owner(target) == heir


def _paris_falls(regions, dice=(), **more):
    return _take(VARIANT, "germany", "Germany", "France", regions, dice=dice, **more)


def test_when_paris_falls_vichy_is_german_and_the_rest_is_british():
    """V-FRA-1, V-FRA-3, V-CAP-3."""
    regions = {
        "Morocco/Algeria": "france: 3 infantry, 1 fighter; soviet_union: 1 tank",
        "Trans-Jordan": "france: 1 infantry, 1 fighter",
        "Egypt": "france: 1 tank",
        "French Madagascar": held("germany"),
        "Libya": held("france"),
    }
    france = {"cash": 10, "tokens": 2, "technologies": ["radar"], "unplaced": "1 tank"}
    powers = {"france": france, "germany": {"cash": 1}, "united_kingdom": {"cash": 2}}
    table = _paris_falls(regions, powers=powers)
    assert (table.owner("Morocco/Algeria"), table.units("Morocco/Algeria")) == (
        "germany",
        "germany: 2 infantry",
    )
    assert table.units("Trans-Jordan") == "united_kingdom: 1 infantry, 1 fighter"
    assert table.units("Egypt") == "united_kingdom: 1 tank"
    for name in ("Trans-Jordan", "French West Africa", "French Equatorial Africa", "Libya"):
        assert table.owner(name) == "united_kingdom"
    assert table.owner("French Madagascar") == "germany"
    originals = ("France", "Morocco/Algeria", "Trans-Jordan", "French Madagascar")
    assert [table.region(name)["original_owner"] for name in originals] == [
        "",
        "",
        "united_kingdom",
        "united_kingdom",
    ]
    assert _cash(table, "france", "germany", "united_kingdom") == [0, 1, 2]
    assert not any(table.power("france")[key] for key in ("tokens", "technologies", "unplaced"))
    assert not table.power("united_kingdom")["technologies"]
    assert table.play("done").position["turn"] == "soviet_union"


def test_france_falls_only_when_all_the_battles_are_over():
    """V-FRA-1."""
    regions = {
        "Germany": "germany: 1 infantry",
        "Libya": held("germany", "1 tank"),
        "Morocco/Algeria": "france: 1 infantry",
    }
    table = Front(VARIANT, regions, [6, 6, 1, 6]).send("Germany", "France", "infantry")
    table.send("Libya", "Morocco/Algeria", "tank").go().play("France")
    assert (table.owner("France"), table.position["france_fallen"]) == ("germany", False)
    assert table.play("fight").position["france_fallen"]
    assert table.units("Morocco/Algeria") == "germany: 1 tank"


def test_vichy_and_the_fleet_go_to_germany_whoever_takes_paris():
    """V-FRA-1, V-FRA-2."""
    powers = {"italy": {"at_war": ["france", "united_kingdom"]}}
    table = _take(
        VARIANT, "italy", "Italy", "France", {"SZ 13": "france: 1 cruiser"}, dice=[5], powers=powers
    )
    assert (table.owner("France"), table.owner("Morocco/Algeria")) == ("italy", "germany")
    assert table.units("SZ 13") == "germany: 1 cruiser"


@pytest.mark.parametrize("die", range(1, 7))
def test_a_french_ship_turns_german_on_five_or_six_and_starts_no_battle(die):
    """V-FRA-2, V-FRA-1."""
    table = _paris_falls({"SZ 13": "france: 1 cruiser; uk: 1 destroyer"}, [die])
    assert (
        table.units("SZ 13") == "germany: 1 cruiser; " * (die >= 5) + "united_kingdom: 1 destroyer"
    )
    assert (len(table.rolls()), table.over) == (1, True)


def test_each_ship_rolls_and_what_was_aboard_is_lost_landed_or_british():
    """V-FRA-2."""
    regions = {
        "SZ 7": "france: 1 transport, 1 infantry; uk: 1 tank",
        "SZ 8": "france: 1 carrier, 1 fighter",
        "SZ 9": "soviet_union: 1 transport; france: 1 artillery",
        "SZ 11": "france: 1 carrier; uk: 1 fighter",
        "SZ 17": "uk: 1 carrier; france: 1 fighter",
    }
    table = _paris_falls(regions, [6, 6, 1])
    assert table.units("SZ 7") == "germany: 1 transport"
    assert (table.units("SZ 8"), table.units("England")) == (
        "germany: 1 carrier",
        "united_kingdom: 1 fighter",
    )
    assert table.units("SZ 9") == "soviet_union: 1 transport; united_kingdom: 1 artillery"
    assert table.units("SZ 11") == ""
    assert table.units("SZ 17") == "united_kingdom: 1 fighter, 1 carrier"


def test_if_paris_was_frances_last_territory_the_conqueror_takes_its_cash():
    """V-FRA-3, V-CAP-1."""
    colonies = (
        "Trans-Jordan",
        "Morocco/Algeria",
        "French West Africa",
        "French Madagascar",
        "French Equatorial Africa",
    )
    powers = {"france": {"cash": 10}, "germany": {"cash": 1}}
    table = _paris_falls({name: held("italy") for name in colonies}, powers=powers)
    assert _cash(table, "germany", "france") == [11, 0]
    assert (table.owner("Morocco/Algeria"), table.units("Morocco/Algeria")) == ("italy", "")


def test_an_ally_that_retakes_france_keeps_it_and_france_falls_only_once():
    """V-FRA-3, V-FRA-1."""
    freed = _take(VARIANT, "soviet_union", "Northwestern Europe", "France", {}, france_fallen=True)
    assert freed.owner("France") == "soviet_union"
    again = _paris_falls({"France": held("soviet_union")}, france_fallen=True)
    assert (again.owner("France"), again.units("Morocco/Algeria")) == ("germany", "")
