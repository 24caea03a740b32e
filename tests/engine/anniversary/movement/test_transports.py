"""Transports and their cargo."""

import pytest

from tests.engine.anniversary.movement.support import (
    battles,
    combat,
    destinations,
    held,
    noncombat,
    zones,
)
from tests.engine.anniversary.table import Table

UK = "united_kingdom"


@pytest.mark.parametrize(
    ("game", "aboard", "waiting", "fits"),
    [
        ("aa-1941", "1 infantry", "infantry", True),
        ("aa-1941", "1 infantry", "tank", True),
        ("aa-1941", "1 aa_gun", "infantry", True),
        ("aa-1941", "1 tank", "artillery", False),
        ("aa-1941", "2 infantry", "infantry", False),
        ("aa-1941", "1 infantry", "factory", False),
        ("aa-1939", "1 tank", "paratrooper", True),
        ("aa-1939", "1 paratrooper", "v1_rocket", True),
        ("aa-1939", "1 tank", "mechanized", False),
        ("aa-1939", "1 tank", "tank_destroyer", False),
        ("aa-1939", "1 tank", "v1_rocket", False),
    ],
)
def test_a_transport_holds_any_land_unit_and_one_infantry(game, aboard, waiting, fits):
    """B-TRN-1, V-UNIT-11."""
    regions = {"Germany": f"germany: 1 {waiting}", "SZ 5": f"germany: 1 transport, {aboard}"}
    assert ("SZ 5" in destinations(noncombat(regions, game=game), "Germany")) == fits


def test_cargo_neither_fires_nor_takes_hits_and_sinks_with_its_transport():
    """B-TRN-1."""
    regions = {"SZ 5": "germany: 1 cruiser", "SZ 6": f"{UK}: 1 transport, 1 tank, 1 infantry"}
    table = combat(regions).play("SZ 5, SZ 6; done")
    assert table.units("SZ 6") == "germany: 1 cruiser"
    assert not table.rolls()


def test_loading_and_offloading_are_a_units_whole_move():
    """B-TRN-2."""
    regions = {"France": "germany: 1 tank", "SZ 5": "germany: 1 transport, 1 tank"}
    regions["SZ 6"] = "germany: 1 transport"
    table = noncombat(regions)
    assert not destinations(table, "France") & zones(5, 6)
    table.play("France, Northwestern Europe; SZ 5, Norway")
    assert not destinations(table, "Northwestern Europe")
    assert not destinations(table, "Norway")


def test_a_unit_that_has_crossed_is_not_loaded_again_with_others():
    """B-TRN-2, B-TRN-5."""
    regions = {"Germany": "germany: 1 tank", "Norway": "germany: 1 infantry"}
    table = noncombat(regions | {"SZ 5": "germany: 1 transport", "SZ 3": "germany: 1 transport"})
    table.play("Germany, SZ 5; SZ 5, Norway; Norway, SZ 3")
    assert table.units("Norway") == "germany: 1 tank"
    assert table.units("SZ 3") == "germany: 1 infantry, 1 transport"


def test_a_transport_loads_at_the_start_middle_or_end_of_its_route():
    """B-TRN-3, B-NCM-5: and its cargo may stay at sea."""
    shores = dict.fromkeys(("Germany", "Norway", "France"), "germany: 1 infantry")
    regions = shores | {"SZ 5": "germany: 1 transport"}
    table = noncombat(regions).play("Germany, SZ 5; SZ 5, SZ 6; Norway, SZ 6; SZ 6, SZ 7; done")
    assert table.units("SZ 7") == "germany: 2 infantry, 1 transport"
    table = noncombat(regions).play("SZ 5, SZ 7; France, SZ 7")
    assert destinations(table, "SZ 7") == {"France", "Northwestern Europe"}


@pytest.mark.parametrize(("enemy", "free"), [("submarine", True), ("cruiser", False)])
def test_nothing_loads_or_offloads_in_a_hostile_zone(enemy, free):
    """B-TRN-3, B-MOVE-7."""
    regions = {
        "Germany": "germany: 1 infantry",
        "SZ 5": f"germany: 1 transport, 1 tank; {UK}: 1 {enemy}",
    }
    table = noncombat(regions)
    assert ("SZ 5" in destinations(table, "Germany")) == free
    assert ("Norway" in destinations(table, "SZ 5")) == free


def test_a_transport_offloads_into_one_territory_and_then_does_nothing():
    """B-TRN-4, B-NCM-5."""
    regions = {"Germany": "germany: 1 infantry", "SZ 5": "germany: 1 transport, 2 infantry"}
    table = noncombat(regions)
    friendly = {"Finland", "Germany", "Northwestern Europe", "Norway", "Poland"}
    assert destinations(table, "SZ 5") == friendly | zones(6, 3, 7)
    table.play("SZ 5, Norway, infantry, 1")
    assert destinations(table, "SZ 5") == {"Norway"}
    assert "SZ 5" not in destinations(table, "Germany")


def test_cargo_stays_on_its_own_transport():
    """B-TRN-4."""
    table = noncombat({"SZ 5": "germany: 2 transport, 1 tank"})
    table.play("SZ 5, SZ 6, transport, empty")
    assert table.units("SZ 5") == "germany: 1 tank, 1 transport"
    assert table.play("SZ 5, SZ 7").units("SZ 7") == "germany: 1 tank, 1 transport"


def test_each_unit_chooses_its_transport():
    """B-TRN-1: two infantry may fill one transport, or leave room for a tank on each of two."""
    regions = {"Germany": "germany: 2 infantry, 2 tank", "SZ 5": "germany: 2 transport"}
    table = noncombat(regions).play("Germany, SZ 5, infantry, 2, empty; Germany, SZ 5, tank, 2")
    assert table.units("SZ 5") == "germany: 2 infantry, 2 tank, 2 transport"
    table = noncombat(regions).play("Germany, SZ 5, infantry, 2, with infantry; Germany, SZ 5")
    assert table.units("SZ 5") == "germany: 2 infantry, 1 tank, 2 transport"


def test_bridging_in_an_assault():
    """B-TRN-5."""
    table = combat({"Germany": "germany: 3 infantry", "SZ 5": "germany: 1 transport"})
    table.play("Germany, SZ 5; Germany; Karelia S.S.R.")
    assert not destinations(table, "Germany")
    table.play("done")
    assert table.units("Karelia S.S.R.") == "germany: 2 infantry"
    assert table.units("SZ 5") == "germany: 1 transport"


def test_what_loads_in_the_combat_move_must_assault():
    """B-TRN-6: so nothing loads that has no hostile shore in reach."""
    regions = {"Germany": "germany: 1 infantry", "SZ 5": "germany: 1 transport"}
    table = combat(regions).play("Germany, SZ 5")
    assert set(table.answers()) == {"Baltic States", "Karelia S.S.R.", "SZ 6"}
    coast = dict.fromkeys(("Baltic States", "Karelia S.S.R.", "United Kingdom"), held("germany"))
    assert "SZ 5" not in destinations(combat(regions | coast), "Germany")


@pytest.mark.parametrize("lands", [True, False])
def test_cargo_from_an_earlier_turn_may_land_or_stay(lands):
    """B-TRN-6, B-TRN-7."""
    table = combat({"Germany": "germany: 1 infantry", "SZ 5": "germany: 1 transport, 1 tank"})
    table.play("Germany, SZ 5, Baltic States")
    assert destinations(table, "SZ 5") == {"Baltic States"}
    table.play("SZ 5, Baltic States; done" if lands else "done")
    assert table.units("Baltic States") == "germany: 1 infantry" + lands * ", 1 tank"
    assert not destinations(table, "SZ 5")


def test_an_aa_gun_aboard_rides_along_in_an_assault():
    """B-MOVE-5."""
    table = combat({"SZ 5": "germany: 1 transport, 1 aa_gun, 1 infantry"})
    table.play("SZ 5, SZ 6, United Kingdom")
    assert not destinations(table, "SZ 6")
    assert table.play("done").units("SZ 6") == "germany: 1 aa_gun, 1 transport"


def test_an_aa_gun_loads_and_assaults_in_1939():
    """V-UNIT-8, V-UNIT-11."""
    table = combat({"Germany": "germany: 1 aa_gun", "SZ 5": "germany: 1 transport"}, game="aa-1939")
    assert table.play("Germany, SZ 5, Norway; done").units("Norway") == "germany: 1 aa_gun"


def test_a_transport_that_was_in_a_battle_is_finished():
    """B-TRN-7, edge case 5."""
    regions = {
        "SZ 62": "united_states: 1 cruiser, 1 transport; japan: 1 destroyer",
        "Buryatia S.S.R.": "united_states: 1 infantry",
    }
    table = combat(regions, "united_states", dice=[1, 6])
    assert "SZ 62" not in destinations(table, "Buryatia S.S.R.")
    table.play("done")
    assert table.units("SZ 62") == "united_states: 1 transport, 1 cruiser"
    assert not destinations(table, "SZ 62")
    table.refuses("Buryatia S.S.R., SZ 62")


def test_a_transport_that_fled_is_finished_too():
    """B-TRN-7, B-MOVE-9."""
    regions = {"SZ 5": f"germany: 1 transport, 1 tank; {UK}: 1 cruiser"}
    table = combat(regions | {"Norway": "germany: 1 infantry"}).play("SZ 5, SZ 6; done")
    assert not destinations(table, "SZ 6")
    assert "SZ 6" not in destinations(table, "Norway")


def test_a_transport_may_leave_load_return_and_fight():
    """B-MOVE-9: it cannot load in the hostile zone itself."""
    regions = {
        "SZ 5": f"germany: 1 transport, 1 cruiser; {UK}: 1 destroyer",
        "Norway": "germany: 1 infantry",
    }
    table = combat(regions, dice=[1, 6])
    assert not destinations(table, "Norway")
    table.play("SZ 5, SZ 6, transport; Norway, SZ 6; SZ 5; Baltic States; done")
    assert table.units("Baltic States") == "germany: 1 infantry"


def test_an_allys_transport_takes_three_turns():
    """B-TRN-8."""
    regions = {"United Kingdom": f"{UK}: 1 infantry", "SZ 8": "united_states: 1 transport"}
    regions["SZ 25"] = "united_states: 1 submarine"
    table = combat(regions, UK)
    assert not destinations(table, "United Kingdom")
    table.play("done; United Kingdom, SZ 8")
    assert not destinations(table, "SZ 8")
    table.pass_until("united_states", "noncombat_move").play("SZ 8, SZ 7")
    assert destinations(table, "SZ 7") == zones(6, 8, 12)
    table.pass_until(UK, "combat_move")
    assert destinations(table, "SZ 7") == {"France", "Northwestern Europe"}
    assert table.play("SZ 7, France; done").units("France") == f"{UK}: 1 infantry"


def test_transports_need_an_escort_to_enter_a_battle():
    """B-MOVE-11."""
    regions = {"SZ 5": "germany: 1 transport", "SZ 6": f"{UK}: 1 destroyer"}
    table = combat(regions | {"Germany": "germany: 1 fighter"})
    assert not destinations(table, "SZ 5")
    assert destinations(table.play("Germany, SZ 6"), "SZ 5") == zones(6)


def test_the_last_escort_of_an_assault_cannot_leave():
    """B-MOVE-11."""
    table = combat({"SZ 5": f"germany: 1 transport, 1 tank, 2 cruiser; {UK}: 1 destroyer"})
    table.play("SZ 5, Baltic States; SZ 5, SZ 6, cruiser")
    assert table.units("SZ 6") == "germany: 1 cruiser"
    assert destinations(table, "SZ 5") == zones(5)


def test_troops_land_past_submarines_without_an_escort():
    """B-MOVE-7, B-MOVE-11."""
    table = combat({"SZ 5": "germany: 1 transport, 1 tank", "SZ 6": f"{UK}: 2 submarine"})
    table.play("SZ 5, SZ 6, United Kingdom; done")
    assert table.units("United Kingdom") == "germany: 1 tank"
    assert not table.rolls()


def test_warships_may_join_an_assault_and_ignore_submarines():
    """B-MOVE-2, B-MOVE-7, B-MOVE-12."""
    table = combat(
        {"SZ 5": "germany: 1 transport, 1 tank, 1 cruiser", "SZ 6": f"{UK}: 1 submarine"}
    )
    table.play("SZ 5, SZ 6, transport, United Kingdom; SZ 5, SZ 6")
    assert battles(table) == {"United Kingdom"}
    assert table.play("done").answers() == ["yes", "no"]


def test_a_transport_may_sail_empty_to_fetch_troops_for_an_assault():
    """B-TRN-3, B-MOVE-2: but not if there are none."""
    regions = {"SZ 5": "germany: 1 transport", "France": "germany: 1 infantry"}
    table = combat(regions)
    assert destinations(table, "SZ 5") == zones(6, 7)
    assert table.play("SZ 5, SZ 7; done").units("United Kingdom") == "germany: 1 infantry"
    assert not destinations(combat({"SZ 5": "germany: 1 transport"}), "SZ 5")


@pytest.mark.parametrize(("move", "fetches"), [(1, True), (0, False)])
def test_a_transport_counts_only_on_cargo_that_can_move(move, fetches):  # B-TRN-6
    options = {"units": {"infantry": {"move": move}}}
    regions = {"United Kingdom": "uk: 1 infantry, 1 tank", "SZ 7": "uk: 1 transport"}
    table = Table("aa-1941", regions, options=options, turn="uk").play("United Kingdom, SZ 7, tank")
    assert ("United Kingdom" in table.answers()) == fetches
    regions = {"Gibraltar": "uk: 1 infantry", "SZ 7": "uk: 1 transport"}
    table = Table("aa-1941", regions, options=options, turn="uk")
    assert (table.position["phase"] == "combat_move") == fetches
