"""Land units in both move phases of the base game."""

import pytest

from tests.engine.anniversary.movement.support import (
    battles,
    combat,
    destinations,
    held,
    knowing,
    noncombat,
    zones,
)
from warboard.engine import Game, load_ruleset

FRONT = {"Baltic States", "East Poland"}
NEUTRALS = {
    *("Afghanistan", "Angola", "Argentina/Chile", "Eire", "Himalaya", "Mongolia", "Mozambique"),
    *("Northern South America", "Peruvian Central", "Sahara", "Saudi Arabia", "Spain", "Sweden"),
    *("Switzerland", "Turkey"),
}


def test_the_map_wraps_from_east_to_west_only():
    """B-MAP-1."""
    table = noncombat({"SZ 55": "germany: 1 destroyer", "SZ 4": "germany: 1 destroyer"})
    assert "SZ 20" in destinations(table, "SZ 55")
    assert destinations(table, "SZ 4") == zones(3, 2, 6)
    assert table.region("Philippine Islands")["borders"] == ["SZ 50"]


def test_control_needs_no_garrison():
    """B-MAP-2, B-MOVE-3: empty enemy land is hostile, and an ally's empty land is friendly."""
    regions = {"Bulgaria/Romania": "germany: 1 infantry"}
    assert destinations(combat(regions), "Bulgaria/Romania") == {"East Poland", "Ukraine"}
    table = noncombat(regions)
    assert destinations(table, "Bulgaria/Romania") == {
        "Balkans",
        "Czechoslovakia/Hungary",
        "Poland",
    }
    table.play("Bulgaria/Romania, Balkans")
    assert (table.owner("Bulgaria/Romania"), table.owner("Balkans")) == ("germany", "italy")


def test_the_neutrals_are_closed_and_yield_nothing():
    """B-MAP-4."""
    table = combat({"Egypt": held("germany", "germany: 1 tank")})
    closed = {name: r for name, r in table.position["regions"].items() if r.get("closed")}
    assert set(closed) == NEUTRALS
    assert not any(region["ipc"] for region in closed.values())
    table.refuses("Egypt, Sahara", "closed")
    assert "French West Africa" not in destinations(table, "Egypt")
    noncombat({"France": "germany: 1 tank"}).refuses("France, Switzerland", "closed")


def test_original_owners():
    """B-MAP-7."""
    regions = combat({}).position["regions"]
    occupied = {
        name: region["original_owner"]
        for name, region in regions.items()
        if region["owner"] not in (None, "neutral") and region["owner"] != region["original_owner"]
    }
    assert occupied == {"Manchuria": "china", "Kiangsu": "china"}


def test_1942_has_the_original_owners_of_1941():
    """B-MAP-7, B-NO-12."""
    earlier, later = (Game(name).position()["regions"] for name in ("aa-1941", "aa-1942"))
    originals = {name: region.get("original_owner") for name, region in earlier.items()}
    assert {name: region.get("original_owner") for name, region in later.items()} == originals
    assert sum(later[name]["owner"] != earlier[name]["owner"] for name in later) == 13
    objective = load_ruleset("aa-1942").config["powers"]["united_kingdom"]["objectives"]["B-NO-12"]
    assert set(objective["territories"]) == {n for n in originals if originals[n] == "japan"}


@pytest.mark.parametrize(
    ("game", "unit", "spaces"),
    [
        *(("aa-1941", unit, 1) for unit in ("infantry", "artillery", "aa_gun")),
        ("aa-1941", "tank", 2),
        ("aa-1941", "factory", 0),
        *(("aa-1939", unit, 1) for unit in ("infantry", "paratrooper", "artillery", "aa_gun")),
        *(("aa-1939", unit, 1) for unit in ("tank_damaged", "v1_rocket")),
        *(("aa-1939", unit, 2) for unit in ("mechanized", "tank", "tank_destroyer")),
    ],
)
def test_move_values(game, unit, spaces):
    """B-UNIT-1, B-UNIT-2, B-UNIT-3, B-UNIT-4, B-UNIT-5, B-MOVE-1, V-UNIT-9."""
    road = ["Egypt", "Trans-Jordan", "Persia"]
    regions = {name: held("germany") for name in road}
    table = noncombat(regions | {"Libya": held("germany", f"germany: 1 {unit}")}, game=game)
    assert destinations(table, "Libya") & set(road) == set(road[:spaces])


def test_all_moves_come_before_any_battle_and_each_unit_moves_once():
    """B-MOVE-1."""
    table = combat(
        {"Poland": "germany: 3 infantry", "East Poland": "soviet_union: 1 infantry"},
        dice=[1, 1, 6],
    )
    table.play("Poland, East Poland, infantry, 2")
    assert table.units("East Poland") == "germany: 2 infantry; soviet_union: 1 infantry"
    assert not table.rolls()
    table.refuses("East Poland", "have all moved")
    table.play("done")
    assert table.units("East Poland") == "germany: 2 infantry"


def test_a_combat_move_ends_in_a_hostile_space():
    """B-MOVE-2, B-MOVE-3: friendly land may be crossed, and hostile land stops the move."""
    defended = dict.fromkeys(FRONT, "soviet_union: 1 infantry")
    table = combat(defended | {"Germany": "germany: 1 tank, 1 infantry"})
    assert destinations(table, "Germany") == FRONT
    table.refuses("Germany, Poland", "must end in a hostile space")
    table.play("Germany, East Poland")
    assert table.units("Germany") == "germany: 1 infantry"
    assert destinations(combat(defended | {"Poland": "germany: 1 tank"}), "Poland") == {
        *FRONT,
        "Ukraine",  # through Bulgaria/Romania
    }


def test_infantry_takes_an_empty_territory_only_in_the_combat_phase():
    """B-MOVE-3."""
    table = combat({"Poland": "germany: 1 infantry"})
    assert destinations(table, "Poland") == FRONT
    table.play("Poland, East Poland")
    assert table.owner("East Poland") == "soviet_union"
    assert table.play("done").owner("East Poland") == "germany"


@pytest.mark.parametrize("end", ["Belorussia", "Bulgaria/Romania", "Poland"])
def test_a_blitz_captures_at_once_and_ends_anywhere(end):
    """B-MOVE-4, B-MOVE-2: in hostile land, in friendly land, or where it began."""
    defended = dict.fromkeys(("Baltic States", "Belorussia"), "soviet_union: 1 infantry")
    table = combat(defended | {"Poland": "germany: 1 tank"})
    table.play(f"Poland, {end}")
    assert table.owner("East Poland") == "germany"
    assert table.units(end).startswith("germany: 1 tank")
    assert battles(table) == {end} & set(defended)
    assert not destinations(table, end)


@pytest.mark.parametrize("obstacle", ["infantry", "aa_gun", "factory", "fighter"])
def test_any_enemy_unit_prevents_a_blitz(obstacle):
    """B-MOVE-4."""
    blocked = dict.fromkeys(FRONT, f"soviet_union: 1 {obstacle}")
    table = combat(blocked | {"Poland": "germany: 1 tank"})
    assert destinations(table, "Poland") == {*FRONT, "Ukraine"}


def test_a_blitz_must_be_the_first_step_and_its_way_is_chosen():
    """B-MOVE-4."""
    table = combat({"Germany": "germany: 1 tank", "Poland": "germany: 1 tank"})
    assert destinations(table, "Germany") == FRONT
    assert set(table.answers("Poland, Belorussia")) == FRONT
    table.play("Poland, Belorussia, Baltic States")
    assert (table.owner("Baltic States"), table.owner("East Poland")) == ("germany", "soviet_union")


def test_an_aa_gun_moves_only_in_the_noncombat_move():
    """B-MOVE-5, B-NCM-2."""
    table = combat({"Poland": "germany: 1 aa_gun", "SZ 5": "germany: 1 transport"})
    assert not destinations(table, "Poland")
    assert destinations(table.play("done"), "Poland") == {
        *("Germany", "Czechoslovakia/Hungary", "Bulgaria/Romania", "SZ 5"),
    }


def test_only_units_that_neither_moved_nor_fought_make_a_noncombat_move():
    """B-NCM-1, B-NCM-2: also into and through what has just been taken."""
    table = combat({"Poland": "germany: 2 tank, 1 infantry"})
    table.play("Poland, Belorussia, tank, 1, East Poland; Poland, Baltic States, infantry; done")
    assert not destinations(table, "Belorussia")
    assert not destinations(table, "Baltic States")
    assert {"East Poland", "Belorussia"} <= destinations(table, "Poland")
    table.refuses("Poland, Eastern Ukraine", "cannot end in hostile territory")
    table.play("Poland, Germany")
    assert not destinations(table, "Germany")


def test_a_noncombat_move_does_not_cross_hostile_land():
    """B-NCM-2."""
    table = noncombat({"Poland": "germany: 1 tank", "Belorussia": held("germany")})
    assert "Belorussia" not in destinations(table, "Poland")


def test_whole_stacks_move_in_one_order():
    table = combat({"Poland": "germany: 20 infantry, 2 artillery, 1 aa_gun, 1 fighter"})
    table.play("Poland, East Poland, all")
    assert table.units("East Poland") == "germany: 20 infantry, 2 artillery, 1 fighter"
    assert table.units("Poland") == "germany: 1 aa_gun"


def test_each_tank_takes_one_infantry_along_a_blitz():
    """B-TECH-10."""
    regions = {"Poland": "germany: 2 tank, 3 infantry, 1 artillery"}
    blitz = "Poland, Belorussia, tank, 2, East Poland"
    table = combat(regions, powers=knowing("germany", "mechanized_infantry")).play(blitz)
    assert table.answers() == ["infantry", "done"]
    table.refuses("infantry, 3", "the most is 2").play("infantry, 2")
    assert table.units("Belorussia") == "germany: 2 infantry, 2 tank"
    assert "infantry" not in combat(regions).play(blitz).answers()


def test_a_tank_takes_unmoved_infantry_along_in_the_noncombat_move():
    """B-TECH-10."""
    table = noncombat(
        {"Poland": "germany: 2 tank, 1 infantry", "Czechoslovakia/Hungary": "germany: 1 infantry"},
        powers=knowing("germany", "mechanized_infantry"),
    )
    table.play("Czechoslovakia/Hungary, Poland; Poland, France, tank, 2, infantry")
    assert table.units("France") == "germany: 1 infantry, 2 tank"
    assert table.units("Poland") == "germany: 1 infantry"


def test_chinese_units_keep_to_china_and_kwangtung():
    """B-CHN-6."""
    regions = {
        "Fukien": "china: 1 infantry",
        "Yunnan": "china: 1 infantry",
        "SZ 61": "united_states: 1 transport",
    }
    table = combat(regions, "china")
    assert destinations(table, "Fukien") == {"Kiangsu"}
    assert not destinations(table, "Yunnan")
    table = noncombat(regions, "china")
    assert destinations(table, "Fukien") == {"Hupeh", "Yunnan", "Kwangtung"}
    assert destinations(table, "Yunnan") == {"Hupeh", "Fukien", "Sikang"}


@pytest.mark.parametrize("london", ["united_kingdom", "germany"])
def test_kwangtung_taken_by_china_is_british(london):
    """B-CHN-6."""
    regions = {"Kwangtung": held("japan"), "United Kingdom": held(london)}
    table = combat(regions | {"Fukien": "china: 1 infantry"}, "china")
    assert table.play("Fukien, Kwangtung").end("combat_move").owner("Kwangtung") == "united_kingdom"


def test_the_chinese_fighter_does_not_leave_china_even_in_passing():
    """B-CHN-7."""
    regions = {"Yunnan": "china: 1 fighter", "SZ 61": "japan: 1 transport"}
    assert destinations(combat(regions, "china"), "Yunnan") == {"Kiangsu", "Manchuria"}
    regions["SZ 61"] = "united_states: 1 carrier"
    assert destinations(noncombat(regions, "china"), "Yunnan") == {
        *("Chinghai", "Ningxia", "Sikang", "Suiyuan", "Hupeh", "Fukien", "Kwangtung"),
    }
