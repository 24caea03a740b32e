"""Warships in both move phases, and the canals."""

import pytest

from tests.engine.anniversary.movement.support import (
    WORLD_WAR,
    battles,
    combat,
    destinations,
    held,
    noncombat,
    zones,
)

SURFACE_WARSHIPS = ["destroyer", "cruiser", "carrier", "battleship"]


@pytest.mark.parametrize(
    ("game", "ship", "spaces"),
    [
        *(("aa-1941", ship, 2) for ship in ("submarine", "transport", *SURFACE_WARSHIPS)),
        *(("aa-1939", ship, 2) for ship in ("submarine", "transport", *SURFACE_WARSHIPS)),
        ("aa-1939", "escort_carrier", 2),
        ("aa-1939", "battleship_damaged", 1),
        ("aa-1939", "carrier_damaged", 1),
    ],
)
def test_move_values(game, ship, spaces):
    """B-UNIT-8, B-UNIT-9, B-UNIT-10, B-UNIT-11, B-UNIT-12, B-UNIT-13, V-PRO-6."""
    table = noncombat({"SZ 5": f"germany: 1 {ship}"}, game=game)
    assert destinations(table, "SZ 5") == (zones(6, 3, 7) if spaces == 2 else zones(6))


@pytest.mark.parametrize("enemy", [*SURFACE_WARSHIPS, "submarine", "transport"])
def test_only_surface_warships_make_a_zone_hostile(enemy):
    """B-MAP-3, B-MOVE-6, B-MOVE-7, B-NCM-3."""
    regions = {
        "SZ 5": "germany: 1 cruiser",
        "SZ 6": f"united_kingdom: 1 {enemy}",
        "SZ 7": "united_kingdom: 1 destroyer",
    }
    hostile = enemy in SURFACE_WARSHIPS
    assert destinations(combat(regions), "SZ 5") == (zones(6) if hostile else zones(6, 7))
    assert destinations(noncombat(regions), "SZ 5") == (set() if hostile else zones(6, 3))


def test_a_ship_makes_no_combat_move_without_an_enemy():
    """B-MOVE-2."""
    assert not destinations(combat({"SZ 5": "germany: 1 cruiser, 1 transport"}), "SZ 5")


def test_ships_that_enter_a_hostile_zone_fight_everything_there():
    """B-MOVE-6, B-MOVE-7."""
    enemy = "united_kingdom: 1 submarine, 1 transport, 1 cruiser"
    table = combat({"SZ 5": "germany: 2 destroyer", "SZ 6": enemy}, dice=[1, 1, 6, 6])
    table.play("SZ 5, SZ 6, destroyer, 2; done")
    assert table.units("SZ 6") == "germany: 2 destroyer"


@pytest.mark.parametrize(("answer", "left"), [("yes", ""), ("no", "; united_kingdom: 2 transport")])
def test_ships_among_transports_may_attack_them_or_stay_idle(answer, left):
    """B-MOVE-7, B-MOVE-10: one that stayed idle still has its noncombat move."""
    table = combat({"SZ 6": "germany: 1 cruiser; united_kingdom: 2 transport"})
    table.play(f"done; {answer}")
    assert table.units("SZ 6") == "germany: 1 cruiser" + left
    assert bool(destinations(table, "SZ 6")) == (answer == "no")


def test_ships_among_submarines_may_leave_in_the_combat_move():
    """B-MOVE-10."""
    table = combat({"SZ 5": "germany: 1 cruiser; united_kingdom: 1 submarine"})
    assert destinations(table, "SZ 5") == zones(6, 3, 7)
    assert not battles(table.play("SZ 5, SZ 7"))


def test_attackers_of_transports_end_their_move_there():
    """B-MOVE-2, B-MOVE-7."""
    table = combat({"SZ 5": "germany: 1 cruiser", "SZ 6": "united_kingdom: 1 transport"})
    table.play("SZ 5, SZ 6; done")
    assert table.units("SZ 6") == "germany: 1 cruiser"
    assert not destinations(table, "SZ 6")


def test_only_a_destroyer_stops_a_submarine():
    """B-MOVE-8, edge case 4."""
    regions = {"SZ 7": "germany: 1 submarine", "SZ 13": "united_kingdom: 1 transport"}
    table = combat(regions | {"SZ 12": "united_kingdom: 1 destroyer"})
    assert destinations(table, "SZ 7") == zones(12)
    table = combat(regions | {"SZ 12": "united_kingdom: 1 cruiser"})
    assert destinations(table, "SZ 7") == zones(12, 13)
    table.play("SZ 7, SZ 13; done").play("done")
    assert table.units("SZ 12") == "united_kingdom: 1 cruiser"
    assert table.units("SZ 13") == "germany: 1 submarine"
    assert not table.rolls()


def test_a_submarine_that_ends_its_combat_move_in_a_hostile_zone_is_in_a_battle():
    """B-MOVE-8."""
    table = combat({"SZ 5": "germany: 1 submarine", "SZ 6": "united_kingdom: 1 cruiser"})
    assert battles(table.play("SZ 5, SZ 6")) == zones(6)


@pytest.mark.parametrize(("enemy", "found"), [("cruiser", (6, 3, 7)), ("destroyer", (6,))])
def test_a_submarine_enters_hostile_zones_in_the_noncombat_move(enemy, found):
    """B-NCM-4."""
    table = noncombat({"SZ 5": "germany: 1 submarine", "SZ 6": f"united_kingdom: 1 {enemy}"})
    assert destinations(table, "SZ 5") == zones(*found)
    table.play("SZ 5, SZ 6; done")
    assert table.units("SZ 6") == f"germany: 1 submarine; united_kingdom: 1 {enemy}"


def test_a_zone_cleared_this_turn_may_be_crossed():
    """B-NCM-3."""
    regions = {"SZ 5": "germany: 2 cruiser", "SZ 6": "united_kingdom: 1 destroyer"}
    table = combat(regions, dice=[1, 6]).play("SZ 5, SZ 6, cruiser, 1; done")
    assert destinations(table, "SZ 5") == zones(6, 3, 7)


SHARED = {"SZ 5": "germany: 1 cruiser; united_kingdom: 1 destroyer"}


def test_a_ship_that_stays_in_a_hostile_zone_fights_and_moves_no_more():
    """B-MOVE-9."""
    table = combat(SHARED, dice=[1, 6]).play("done")
    assert table.units("SZ 5") == "germany: 1 cruiser"
    assert not destinations(table, "SZ 5")


def test_a_ship_may_leave_a_hostile_zone_without_a_fight_but_moves_no_more():
    """B-MOVE-2, B-MOVE-9."""
    table = combat(SHARED).play("SZ 5, SZ 6; done")
    assert not table.rolls()
    assert table.units("SZ 5") == "united_kingdom: 1 destroyer"
    assert not destinations(table, "SZ 6")


def test_a_ship_may_leave_a_hostile_zone_to_fight_elsewhere():
    """B-MOVE-9."""
    table = combat(SHARED | {"SZ 7": "united_kingdom: 1 cruiser"}).play("SZ 5, SZ 7")
    assert battles(table) == zones(7)


def test_a_ship_that_leaves_and_returns_has_a_way_back():
    """B-MOVE-9."""
    table = combat(SHARED, dice=[6, 6]).play("SZ 5, SZ 5; done")
    assert table.answers() == ["SZ 6", "fight"]


def test_the_way_into_a_sea_battle_is_asked_for():
    regions = {"SZ 2": "germany: 1 cruiser", "SZ 9": "united_kingdom: 1 cruiser"}
    table = combat(regions, dice=[6, 6])
    assert set(table.answers("SZ 2, SZ 9")) == zones(1, 8)
    assert table.play("SZ 2, SZ 9, SZ 8; done").answers() == ["SZ 8", "fight"]


@pytest.mark.parametrize(
    ("egypt", "jordan", "passes"),
    [
        ("germany", "italy", True),
        ("germany", "united_kingdom", False),
        ("united_kingdom", "italy", False),
    ],
)
def test_suez_needs_both_banks(egypt, jordan, passes):
    """B-MAP-5, edge case 11."""
    banks = {"Egypt": held(egypt), "Trans-Jordan": held(jordan)}
    table = noncombat(banks | dict.fromkeys(zones(15, 34), "japan: 1 cruiser"), "japan")
    assert ("SZ 34" in destinations(table, "SZ 15")) == passes
    assert ("SZ 14" in destinations(table, "SZ 34")) == passes


def test_a_canal_taken_this_turn_stays_shut_except_to_aircraft():
    """B-MAP-5, edge case 11."""
    regions = {
        "Egypt": held("germany", "italy: 1 infantry"),
        "SZ 15": "italy: 1 cruiser, 1 carrier, 1 fighter",
        "SZ 34": "japan: 1 carrier",
    }
    table = combat(regions, "italy").play("Egypt, Trans-Jordan; done")
    assert table.owner("Trans-Jordan") == "italy"
    table.play("SZ 15, SZ 34")
    assert table.units("SZ 15") == "italy: 1 cruiser, 1 carrier"
    table.refuses("SZ 15, SZ 34")
    table.play("done").pass_until("italy", "noncombat_move")
    assert "SZ 34" in destinations(table, "SZ 15")


@pytest.mark.parametrize(("owner", "passes"), [("japan", True), ("united_states", False)])
def test_the_panama_canal_needs_panama(owner, passes):
    """B-MAP-5."""
    table = noncombat({"Panama": held(owner), "SZ 19": "germany: 1 submarine"})
    assert ("SZ 20" in destinations(table, "SZ 19")) == passes


def test_a_canal_counts_land_of_an_ally_that_is_not_at_war():
    """V-SET-5."""
    regions = {"SZ 19": "united_kingdom: 1 cruiser"}
    assert "SZ 20" in destinations(noncombat(regions, "united_kingdom", "aa-1939"), "SZ 19")


@pytest.mark.parametrize(
    ("game", "options", "closed"),
    [
        ("aa-1941", {}, False),
        ("aa-1941", {"closed_dardanelles": True}, True),
        ("aa-1939", {}, True),
        ("aa-1939", {"closed_dardanelles": False}, False),
    ],
)
def test_the_dardanelles(game, options, closed):
    """B-MAP-6, V-MAP-7: closed to ships both ways, and never to aircraft."""
    regions = {
        "SZ 14": "germany: 1 cruiser",
        "SZ 15": "germany: 1 carrier, 1 fighter",
        "SZ 16": "germany: 1 carrier",
    }
    table = noncombat(regions, game=game, options=options)
    assert ("SZ 16" not in destinations(table, "SZ 14")) == closed
    assert (not destinations(table, "SZ 16")) == closed
    assert table.play("SZ 15, SZ 16, fighter").units("SZ 16") == "germany: 1 fighter, 1 carrier"


def test_fleets_at_peace_share_a_zone_until_a_declaration():
    """V-SET-5."""
    regions = {"SZ 5": "germany: 1 cruiser; soviet_union: 1 destroyer"}
    peace = combat(regions, game="aa-1939", round=3, phase="diplomacy").play("done")
    assert not battles(peace)
    assert not destinations(peace, "SZ 5")
    war = combat(regions, game="aa-1939", round=3, phase="diplomacy").play("soviet_union; done")
    assert battles(war) == zones(5)
    assert destinations(war, "SZ 5") == zones(5, 6, 3, 7)


def test_a_war_begun_in_the_noncombat_move_starts_no_battle():
    """V-SET-5."""
    regions = {"SZ 38": "united_kingdom: 1 infantry, 1 transport; japan: 1 cruiser"}
    table = noncombat(regions, "united_kingdom", "aa-1939").play("SZ 38, East Indies; done")
    assert "japan" in table.power("united_kingdom")["at_war"]
    assert table.units("SZ 38") == "japan: 1 cruiser; united_kingdom: 1 transport"


@pytest.mark.parametrize(
    ("aboard", "found"), [("tactical_bomber", (6,)), ("fighter", (6, 3, 7))], ids=str
)
def test_an_escort_carrier_with_a_tactical_bomber_stops_submarines(aboard, found):
    """V-UNIT-7, V-UNIT-11: it stops other ships in any case."""
    escort = {"SZ 6": f"united_kingdom: 1 escort_carrier, 1 {aboard}"}
    table = noncombat(escort | {"SZ 5": "germany: 1 submarine"}, game="aa-1939", **WORLD_WAR)
    assert destinations(table, "SZ 5") == zones(*found)
    table = noncombat(escort | {"SZ 5": "germany: 1 cruiser"}, game="aa-1939", **WORLD_WAR)
    assert not destinations(table, "SZ 5")
