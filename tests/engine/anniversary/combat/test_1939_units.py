"""The 1939 units in battle."""

from functools import partial

import pytest

from tests.engine.anniversary.combat import support
from tests.engine.anniversary.combat.support import CHOOSE, VARIANT, Front, held

land_battle = partial(support.land_battle, game=VARIANT)
sea_battle = partial(support.sea_battle, game=VARIANT)


def _attackers(table, region="East Poland"):
    return table.region(region)["units"].get("germany", {})


def _defenders(table):
    return table.region("East Poland")["units"].get("soviet_union", {})


@pytest.mark.parametrize(
    ("battle", "kind", "attack", "defence"),
    [
        (land_battle, "infantry", 1, 2),
        (land_battle, "paratrooper", 1, 2),
        (land_battle, "mechanized", 1, 2),
        (land_battle, "artillery", 2, 2),
        (land_battle, "tank", 3, 3),
        (land_battle, "tank_damaged", 1, 1),
        (land_battle, "tank_destroyer", 3, 2),
        (land_battle, "aa_gun", 1, 1),
        (land_battle, "fighter", 3, 4),
        (land_battle, "tactical_bomber", 3, 2),
        (land_battle, "bomber", 4, 1),
        (sea_battle, "submarine", 2, 1),
        (sea_battle, "cruiser", 3, 3),
        (sea_battle, "battleship", 4, 4),
        (sea_battle, "battleship_damaged", 2, 2),
        (sea_battle, "escort_carrier", 0, 1),
        (sea_battle, "carrier", 1, 2),
        (sea_battle, "carrier_damaged", 0, 1),
    ],
)
def test_values(battle, kind, attack, defence):
    """The table of V-UNIT. At sea each side also has a destroyer, which rolls at 2."""
    escort = [2] if battle is sea_battle else []
    force = f"{kind}, {len(escort)} destroyer"
    table = battle(force, force)
    assert sorted(table.values("germany")) == sorted(escort + [attack] * (attack > 0))
    defender = "united_kingdom" if escort else "soviet_union"
    assert sorted(table.values(defender)) == sorted([*escort, defence])


def test_artillery_supports_infantry_paratroopers_and_mechanized_from_one_pool():
    """V-UNIT-1."""
    foot = "1 infantry, 1 paratrooper, 2 mechanized"
    table = land_battle(f"{foot}, 3 artillery, 1 aa_gun", "1 infantry")
    assert table.values("germany") == [2, 2, 2, 1, 2, 2, 2, 1]


def _drop(defender, dice=(), overland="", **more):
    regions = {
        "Poland": held("germany", f"1 paratrooper, 1 transport_plane, {overland}"),
        "East Poland": held("soviet_union", defender),
    }
    table = Front(VARIANT, regions, dice, **more)
    table.send("Poland", "East Poland", "transport_plane", "carry")
    return table.send("Poland", "East Poland", overland).go()


def test_a_dropped_paratrooper_strikes_first_at_two_in_round_one_only():
    """V-UNIT-3, V-UNIT-1."""
    table = _drop("2 infantry", [2, 6, 6, 6, 1], "1 artillery")
    assert (table.values("germany"), table.values("soviet_union")) == ([2, 2], [2])
    table.play("fight")
    assert (table.values("germany"), table.values("soviet_union")) == ([2, 2, 1, 2], [2, 2])


def test_a_gun_fires_before_the_drop_and_stops_the_surprise():
    """V-UNIT-3, V-UNIT-8."""
    assert _attackers(_drop("1 aa_gun", [1])) == {}
    table = _drop("1 aa_gun", [2, 1, 1])
    assert (table.values("germany"), table.values("soviet_union")) == ([1], [1, 1])
    assert table.units("East Poland") == "germany: 1 transport_plane"


def test_dropped_units_cannot_retreat_and_the_plane_takes_no_hit():
    """V-UNIT-3."""
    table = _drop("2 infantry", [6] * 5 + [1, 1], "1 infantry").play("Poland")
    assert table.units("Poland") == "germany: 1 infantry"
    assert (_attackers(table), table.over) == ({"transport_plane": 1}, True)


def test_paratroopers_are_logged_as_attackers_and_their_planes_are_not():
    """V-UNIT-3."""
    assert "Germany attacks East Poland with 1 paratrooper" in _drop("1 infantry").log
    told = "Germany attacks East Poland with 2 paratroopers, 1 artillery"
    assert told in _drop("1 aa_gun", [1], "1 paratrooper, 1 artillery").log


def test_a_drop_captures_an_empty_territory():
    """V-UNIT-3."""
    table = _drop("")
    assert (table.owner("East Poland"), table.rolls()) == ("germany", [])


@pytest.mark.parametrize("options", [None, CHOOSE])
def test_a_transport_plane_on_the_ground_is_taken_last_like_a_transport(options):
    """V-UNIT-3."""
    table = land_battle("1 tank", "2 infantry, 1 transport_plane", [1, 6, 6, 1], options=options)
    assert _defenders(table) == {"infantry": 1, "transport_plane": 1}
    assert table.play("fight").units("East Poland") == "germany: 1 tank"


@pytest.mark.parametrize("options", [None, CHOOSE])
@pytest.mark.parametrize(
    ("dice", "left"),
    [
        ([1, 6, 6, 6], {"infantry": 2, "mechanized": 1, "tank_damaged": 1}),
        ([1, 1, 6, 6], {"infantry": 2, "mechanized": 1}),
        ([1, 1, 1, 6], {"infantry": 2}),
        ([1, 1, 1, 1], {"infantry": 1}),
    ],
)
def test_a_tank_destroyers_one_destroys_the_dearest_armour_or_is_an_ordinary_hit(
    options, dice, left
):
    """V-UNIT-4."""
    defender = "2 infantry, 1 mechanized, 1 tank, 1 tank_damaged"
    table = land_battle("4 tank_destroyer", defender, dice, options=options)
    assert _defenders(table) == left
    assert table.values("soviet_union") == [2, 2, 2, 3, 1]


@pytest.mark.parametrize(("die", "left"), [(1, {}), (2, {"tank_damaged": 1})])
def test_a_tank_destroyer_does_so_on_defence_too_and_only_on_a_one(die, left):
    """V-UNIT-4."""
    table = land_battle("1 tank, 1 tank_destroyer", "1 tank_destroyer", [6, 6, die])
    assert _attackers(table) == left | {"tank_destroyer": 1}


def test_a_tank_destroyer_takes_one_hit():
    """V-UNIT-4."""
    assert _defenders(land_battle("1 tank", "1 tank_destroyer", [1])) == {}


def test_each_attacking_tank_lifts_one_tactical_bomber():
    """V-UNIT-5, V-PRO-6."""
    table = land_battle("1 tank, 1 tank_damaged, 3 tactical_bomber", "1 tank, 1 tactical_bomber")
    assert table.values("germany") == [3, 1, 4, 4, 3]
    assert table.values("soviet_union") == [3, 2]
    others = land_battle("1 tank_destroyer, 1 fighter, 1 tactical_bomber", "1 infantry")
    assert others.values("germany") == [3, 3, 3]


@pytest.mark.parametrize(
    ("submarines", "destroyers", "surprise"),
    [(2, 1, False), (3, 1, True), (5, 2, False), (6, 2, True)],
)
def test_a_wolf_pack_keeps_its_surprise_but_cannot_submerge(submarines, destroyers, surprise):
    """V-UNIT-6."""
    table = sea_battle(f"{submarines} submarine", f"{destroyers} destroyer, 1 cruiser", [1])
    assert table.values("united_kingdom") == [2] * (destroyers - surprise) + [3]
    assert table.values("germany") == [2] * submarines


def test_a_wolf_pack_is_tested_each_round_and_only_attacks():
    """V-UNIT-6."""
    table = sea_battle("3 submarine", "1 destroyer", [6, 6, 6, 1, 1, 6, 1]).play("fight")
    assert table.units("SZ 6") == "germany: 1 submarine"
    assert (
        sea_battle("1 destroyer", "3 submarine", [1, 1]).units("SZ 6")
        == "united_kingdom: 2 submarine"
    )


@pytest.mark.parametrize(
    ("defender", "hunted"),
    [
        ("1 escort_carrier, 1 tactical_bomber", True),
        ("uk: 1 escort_carrier, 1 carrier, 1 fighter, 1 tactical_bomber", True),
        ("1 escort_carrier, 1 fighter", False),
        ("1 carrier, 1 tactical_bomber", False),
        ("uk: 1 escort_carrier; france: 1 tactical_bomber", False),
    ],
)
def test_an_escort_carrier_with_its_owners_tactical_bomber_is_a_destroyer(defender, hunted):
    """V-UNIT-7."""
    assert ("submerge" not in sea_battle("1 submarine", defender).question) == hunted


def test_an_escort_carriers_pair_lets_aircraft_hit_submarines_until_it_is_broken():
    """V-UNIT-7, B-CBT-7."""
    table = sea_battle(
        "1 tactical_bomber, 1 escort_carrier, 1 cruiser",
        "2 submarine, 1 cruiser",
        [1, 6, 6, 6, 1],
        options=CHOOSE,
    )
    table.play("submarine; tactical_bomber; fight")
    assert (table.asked, table.answers()) == ("united_kingdom", ["all", "done"])


def test_an_escort_carriers_pair_counts_against_a_wolf_pack():
    """V-UNIT-7, V-UNIT-6."""
    defender = "1 destroyer, 1 escort_carrier, 1 tactical_bomber"
    assert not any("wolf pack" in line for line in sea_battle("5 submarine", defender).log)
    assert any("wolf pack" in line for line in sea_battle("6 submarine", defender).log)


def test_an_escort_carrier_is_a_surface_warship_that_holds_off_a_landing():
    """V-UNIT-11, B-AMPH-2."""
    regions = {"SZ 6": "germany: 1 submarine, 1 transport, 1 infantry; uk: 1 escort_carrier"}
    table = Front(VARIANT, regions).play("SZ 6, Scotland, infantry").go().play("all")
    assert (table.owner("Scotland"), table.units("Scotland")) == ("united_kingdom", "")


def test_guns_fire_at_aircraft_then_fight_and_die_and_are_never_captured():
    """V-UNIT-8, V-UNIT-11."""
    table = land_battle("1 infantry, 1 fighter", "2 aa_gun", [6, 6, 1, 6, 6, 1])
    assert table.values("soviet_union") == [1, 1, 1]
    assert (table.owner("East Poland"), _defenders(table)) == ("soviet_union", {"aa_gun": 1})
    assert table.play("fight").units("East Poland") == "germany: 1 infantry, 1 fighter"
    assert land_battle("1 aa_gun", "").owner("East Poland") == "germany"


def test_each_type_of_aircraft_is_its_own_group_and_radar_helps_only_against_aircraft():
    """V-UNIT-11, V-UNIT-10."""
    attacker = "1 fighter, 1 tactical_bomber, 1 bomber"
    table = land_battle(attacker, "1 aa_gun", [3, 2, 3], tech={"soviet_union": "radar"})
    assert table.values("soviet_union") == [2, 2, 2, 1]
    assert _attackers(table) == {"fighter": 1, "bomber": 1}


def test_jets_are_only_fighters_and_heavy_bombers_only_bombers():
    """V-UNIT-10."""
    tech = {"germany": "jet_fighters heavy_bombers super_submarines"}
    table = land_battle("1 fighter, 1 tactical_bomber, 1 bomber", "1 infantry", tech=tech)
    assert table.values("germany") == [4, 3, 4, 4]
    assert sea_battle("1 submarine", "1 destroyer", tech=tech).values("germany") == [3]


def _barrage(defender, dice, attackers="", **more):
    regions = {
        "Poland": held("germany", f"2 aa_gun, {attackers}"),
        "East Poland": held("soviet_union", defender),
    }
    table = Front(VARIANT, regions, dice, **more).send("Poland", "East Poland", attackers)
    return table.send("Poland", "East Poland", "2 aa_gun", "barrage").go()


def test_a_barrage_hits_a_land_unit_of_the_victims_choice_and_spends_the_guns_turn():
    """V-UNIT-8, V-UNIT-10."""
    table = _barrage(
        "1 infantry, 1 tank, 1 fighter", [1, 2], options=CHOOSE, tech={"germany": "radar"}
    )
    assert (table.asked, table.answers()) == ("soviet_union", ["infantry", "tank"])
    table.play("tank")
    assert _defenders(table) == {"infantry": 1, "tank_damaged": 1, "fighter": 1}
    assert (table.values("soviet_union"), table.units("Poland")) == ([], "germany: 2 aa_gun")
    table.refuses("Poland")


def test_a_barrage_comes_before_the_battle_and_its_casualties_do_not_fire():
    """V-UNIT-8."""
    table = _barrage("2 infantry", [1, 6], "1 artillery")
    assert (table.values("germany"), table.values("soviet_union")) == ([1, 1, 2], [2])
    assert _barrage("1 infantry", [1, 1]).owner("East Poland") == "soviet_union"


@pytest.mark.parametrize(
    ("battle", "kind", "values"),
    [
        (land_battle, "tank", [3, 1]),
        (sea_battle, "battleship", [4, 2]),
        (sea_battle, "carrier", [2, 1]),
    ],
)
def test_a_unit_returns_fire_as_whole_and_is_damaged_from_then_on(battle, kind, values):
    """V-PRO-6, V-PRO-4."""
    region, power = (
        ("East Poland", "soviet_union") if kind == "tank" else ("SZ 6", "united_kingdom")
    )
    table = battle("1 fighter", kind, [1]).play("fight; retreat")
    assert table.values(power) == values
    assert table.region(region)["units"][power] == {f"{kind}_damaged": 1}


def test_a_surprise_strikes_damage_counts_at_once():
    """V-PRO-6."""
    assert sea_battle("1 submarine", "1 battleship", [1]).play("done").values("united_kingdom") == [
        2
    ]


def test_a_unit_under_repair_defends_as_damaged():
    """V-PRO-4."""
    caucasus = held("soviet_union", "1 tank_damaged", repairing={"ussr": "1 tank_damaged"})
    table = Front(VARIANT, {"Ukraine": held("germany", "1 artillery"), "Caucasus": caucasus}, [1])
    assert table.send("Ukraine", "Caucasus", "artillery").go().values("soviet_union") == [1]
    assert table.units("Caucasus") == "germany: 1 artillery"


def test_two_hits_may_damage_two_tanks_or_destroy_one():
    """V-PRO-4, B-CBT-6."""
    battle = partial(land_battle, "2 fighter", "2 tank", [1, 1])
    assert _defenders(battle()) == {"tank_damaged": 2}
    assert _defenders(battle(options=CHOOSE).play("2")) == {"tank_damaged": 2}
    assert _defenders(battle(options=CHOOSE).play("1; tank_damaged")) == {"tank": 1}


def test_a_damaged_carrier_keeps_one_defender_and_the_other_must_find_a_place():
    """V-PRO-6, V-UNIT-7, V-UNIT-11."""
    table = sea_battle("1 submarine", "1 carrier, 1 fighter, 1 tactical_bomber", [1]).play(
        "done; SZ 5"
    )
    assert (table.asked, table.answers()) == ("united_kingdom", ["fighter", "tactical_bomber"])
    table.play("fighter; Scotland")
    assert table.units("SZ 6") == "united_kingdom: 1 tactical_bomber, 1 carrier_damaged"


def test_a_damaged_carrier_loses_its_second_guest():
    """V-PRO-6."""
    regions = {"SZ 5": "germany: 1 carrier; italy: 2 fighter", "SZ 6": "uk: 1 destroyer"}
    table = Front(VARIANT, regions, [6, 1], powers={"italy": {"at_war": ["uk"]}})
    table.send("SZ 5", "SZ 6", "carrier").go().play("SZ 5")
    assert table.values("germany") == [1]
    assert table.units("SZ 5") == "germany: 1 carrier_damaged; italy: 1 fighter"


def test_without_two_hit_units_hits_and_costs_are_the_base_games():
    """V-PRO-5."""
    options = {"two_hit_units": False}
    assert _defenders(land_battle("1 fighter", "1 tank", [1], options=options)) == {}
    assert "carrier" not in sea_battle("1 fighter", "1 carrier", [1], options=options).units("SZ 6")
    table = sea_battle("1 fighter", "1 battleship", [1], options=options).play("fight; retreat")
    assert table.values("united_kingdom") == [4, 4]
    assert table.units("SZ 6") == "germany: 1 fighter; united_kingdom: 1 battleship"
    shop = Front(VARIANT, {}, phase="purchase", options=options, powers={"germany": {"cash": 50}})
    assert (
        shop.play("tank, 1; carrier, 1; battleship, 1").power("germany")["cash"] == 50 - 5 - 14 - 20
    )
