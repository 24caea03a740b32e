"""Finding places for defending aircraft whose carrier is gone."""

import pytest

from tests.engine.anniversary.movement.support import WORLD_WAR, combat, held

UK, US = "united_kingdom", "united_states"


def sink_a_carrier(defenders, regions=None, **position):
    """A submarine's strike takes a carrier, and then it submerges if the battle goes on."""
    regions = {"SZ 17": "germany: 1 submarine", "SZ 12": defenders} | (regions or {})
    table = combat(regions, dice=[1, 6, 6, 6, 6], **position)
    table.play("SZ 17, SZ 12, SZ 17; done; done")
    return table.play("fight; all") if "fight" in table.answers() else table


def test_a_fighter_flies_one_space_to_friendly_land_or_a_free_carrier():
    """B-CBT-14: its owner chooses, before the attacker's noncombat move."""
    carriers = {"SZ 8": f"{US}: 1 carrier", "SZ 9": f"{UK}: 1 carrier, 2 fighter"}
    table = sink_a_carrier(f"{UK}: 1 carrier, 1 fighter", carriers | {"SZ 1": f"{UK}: 1 carrier"})
    assert (table.asked, table.answers()) == (UK, ["Gibraltar", "SZ 8"])
    table.play("SZ 8")
    assert table.region("SZ 8")["holds"][0]["aboard"] == {UK: {"fighter": 1}}
    assert (table.asked, table.position["phase"]) == ("germany", "noncombat_move")


def test_a_fighter_with_nowhere_to_go_is_lost():
    """B-CBT-14."""
    table = sink_a_carrier(f"{UK}: 1 carrier, 1 fighter", {"Gibraltar": held("italy")})
    assert table.units("SZ 12") == "germany: 1 submarine"
    assert table.units("Gibraltar") == ""


def test_a_territory_lost_in_a_later_battle_is_no_refuge():
    """B-CBT-14."""
    regions = {
        "SZ 5": "germany: 1 submarine",
        "SZ 6": f"{UK}: 1 carrier, 1 fighter",
        "Norway": held(UK),
        "Finland": "germany: 1 infantry",
    }
    table = combat(regions, dice=[1]).play("Finland, Norway; SZ 5, SZ 6; done; done")
    assert table.units("United Kingdom") == f"{UK}: 1 fighter"


def test_fighters_take_the_free_places_in_their_own_zone():
    """B-CBT-14."""
    table = sink_a_carrier(f"{UK}: 2 carrier, 3 fighter").play("done")
    assert table.units("SZ 12") == f"germany: 1 submarine; {UK}: 2 fighter, 1 carrier"
    assert table.units("Gibraltar") == f"{UK}: 1 fighter"


@pytest.mark.parametrize(
    ("fighters", "script", "ashore"),
    [
        (1, "done", 0),
        (1, "fighter, Gibraltar", 1),
        (1, "fighter, SZ 12", 0),
        (2, "fighter; done; Gibraltar", 1),
        (3, "fighter; Gibraltar; Gibraltar", 2),
    ],
)
def test_as_many_as_a_sunk_carrier_held_may_leave_though_another_has_room(fighters, script, ashore):
    """B-CBT-14, B-AIR-6."""
    table = sink_a_carrier(f"{UK}: 2 carrier, {fighters} fighter")
    assert (table.asked, table.answers()) == (UK, ["fighter", "done"])
    table.play(script)
    assert table.asked != UK or table.position["turn"] == UK
    assert table.units("Gibraltar") == (f"{UK}: {ashore} fighter" if ashore else "")
    assert table.region("SZ 12")["units"][UK].get("fighter", 0) == fighters - ashore


def test_a_sunk_carrier_that_was_full_of_guests_frees_none_of_its_owners_aircraft():
    """B-CBT-14, B-AIR-7."""
    hold = {"owner": UK, "unit": "carrier", "aboard": {US: "2 fighter"}}
    fleet = {"units": f"{UK}: 2 carrier, 1 fighter; {US}: 2 fighter", "holds": [hold]}
    table = sink_a_carrier(fleet, options={"casualties": "choose"})
    table.play("carrier, fighter of united_states; fight; all")
    assert (table.asked, table.answers()) == (US, ["Gibraltar", "SZ 12"])


def test_a_defending_guest_outlives_its_carrier():
    """B-CBT-14, B-AIR-7."""
    table = sink_a_carrier(f"{UK}: 1 carrier; {US}: 1 fighter")
    assert table.units("Gibraltar") == f"{US}: 1 fighter"


def test_a_damaged_carrier_keeps_one_aircraft_of_its_owners_choice():
    """V-PRO-6, B-CBT-14."""
    defenders = f"{UK}: 1 carrier, 1 fighter, 1 tactical_bomber"
    table = sink_a_carrier(defenders, {"Morocco/Algeria": held("germany")}, game="aa-1939")
    assert (table.asked, table.answers()) == (UK, ["fighter", "tactical_bomber"])
    assert table.play("fighter").units("Gibraltar") == f"{UK}: 1 fighter"
    assert table.region("SZ 12")["units"][UK] == {"tactical_bomber": 1, "carrier_damaged": 1}


def test_a_damaged_carrier_loses_one_of_two_guests_carried_as_cargo():
    """V-PRO-6."""
    regions = {"SZ 5": "germany: 1 carrier; italy: 2 fighter", "SZ 6": f"{UK}: 1 cruiser"}
    table = combat(regions, game="aa-1939", dice=[1, 1], **WORLD_WAR).play("SZ 5, SZ 6; done")
    assert table.units("SZ 6") == "germany: 1 carrier_damaged; italy: 1 fighter"


def test_an_attacker_whose_carrier_is_damaged_finds_another_spot_for_one_aircraft():
    """V-PRO-6, B-NCM-7."""
    regions = {"SZ 5": f"germany: 1 carrier, 2 fighter; {UK}: 1 submarine"}
    table = combat(regions, game="aa-1939", dice=[1]).play("done; yes; done; all")
    assert table.region("SZ 5")["units"]["germany"] == {"fighter": 2, "carrier_damaged": 1}
    table.refuses("done", "has not landed").play("SZ 5, Germany, fighter, 1")
    assert "done" in table.answers()
