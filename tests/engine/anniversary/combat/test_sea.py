"""Submarines, transports, carriers and retreats, in the base game."""

from itertools import permutations

import pytest

from tests.engine.anniversary.combat.support import (
    BASE,
    CHOOSE,
    Front,
    held,
    land_battle,
    sea_battle,
)

BOTH_MODES = pytest.mark.parametrize("options", [None, CHOOSE])


@BOTH_MODES
def test_hits_may_not_be_wasted(options):
    """Edge case 3; B-CBT-6."""
    table = sea_battle(
        "1 battleship, 1 fighter", "1 destroyer, 1 submarine", [6, 1, 1], options=options
    )
    table.play("done")
    assert table.units("SZ 6") == "germany: 1 fighter, 1 battleship"
    assert table.over


@BOTH_MODES
def test_a_submarines_hit_must_go_where_no_aircrafts_can(options):
    """Edge case 3, the harder form; B-CBT-6, B-CBT-7."""
    defender = "1 submarine, 1 destroyer, 1 battleship"
    table = sea_battle("1 submarine, 3 fighter", defender, [6, 1, 1, 1, 1], options=options)
    table.play("done")
    assert table.units("SZ 6") == "germany: 3 fighter, 1 submarine"


def test_submarines_cannot_hit_aircraft_on_either_side():
    """B-CBT-7, B-CBT-6: hits with no legal target are lost."""
    table = sea_battle("2 submarine", "1 carrier, 1 fighter, 1 destroyer", [1, 1], options=CHOOSE)
    assert table.region("SZ 6")["units"].get("united_kingdom") is None
    assert "United Kingdom loses 1 fighter in SZ 6" not in table.log
    table = sea_battle("1 fighter, 1 destroyer", "2 submarine", [6, 6, 1, 1], options=CHOOSE)
    assert table.units("SZ 6") == "germany: 1 fighter; united_kingdom: 2 submarine"


def test_aircraft_hit_submarines_only_with_a_destroyer_on_their_own_side():
    """B-CBT-7."""
    hunted = sea_battle("1 fighter, 1 destroyer", "1 submarine", [1])
    assert hunted.units("SZ 6") == "germany: 1 fighter, 1 destroyer"
    safe = sea_battle("1 fighter, 1 cruiser", "1 submarine", [6, 1]).play("done")
    assert "1 submarine" in safe.units("SZ 6")
    hunted = sea_battle("1 submarine", "1 carrier, 1 fighter, 1 destroyer", [6, 1])
    assert "submarine" not in hunted.units("SZ 6")
    safe = sea_battle("1 submarine", "1 carrier, 1 fighter", [6, 1]).play("done")
    assert "germany: 1 submarine" in safe.units("SZ 6")


def test_a_marked_destroyer_still_lets_its_aircraft_hit_submarines():
    """B-CBT-4, B-CBT-7."""
    table = sea_battle("1 submarine", "1 carrier, 1 fighter, 1 destroyer", [1, 1])
    assert table.units("SZ 6") == "united_kingdom: 1 fighter, 1 carrier"


@BOTH_MODES
def test_a_transport_is_hit_only_when_nothing_else_can_be(options):
    """B-CBT-8."""
    table = sea_battle("2 cruiser", "1 battleship, 2 transport", [1, 1], options=options)
    assert table.log.index("United Kingdom loses 2 transports in SZ 6") > table.log.index(
        table.rolls()[1]
    )
    defender = "1 submarine, 1 destroyer, 2 transport"
    table = sea_battle("2 fighter, 1 carrier", defender, [6, 1, 1], options=options).play("done")
    assert table.region("SZ 6")["units"]["united_kingdom"] == {"submarine": 1, "transport": 1}


@pytest.mark.parametrize(
    ("choice", "left"),
    [(None, "1 tank, 1 submarine, 1 transport"), ("with tank", "1 submarine, 1 transport")],
)
def test_the_owner_picks_which_transport_sinks_and_its_cargo_is_lost(choice, left):
    """B-CBT-8. The automatic order gives up the cheapest cargo."""
    defender = "1 submarine, 2 transport, 1 tank"
    table = sea_battle("1 fighter, 1 carrier", defender, [6, 1], options=choice and CHOOSE)
    table.play("done").play(choice or "")
    assert table.units("SZ 6").endswith(f"united_kingdom: {left}")


@pytest.mark.parametrize(("sunk", "spared"), list(permutations(["Norway", "Northwestern Europe"])))
def test_the_owner_picks_between_transports_bound_for_different_beaches(sunk, spared):
    """B-CBT-8."""
    fleet = "uk: 2 transport, 2 tank, 1 carrier, 1 fighter; germany: 2 submarine"
    table = Front(BASE, {"SZ 6": fleet}, [1, 1], turn="united_kingdom", options=CHOOSE)
    table.play("SZ 6, Norway, tank, 1; SZ 6, Northwestern Europe, tank").go().play(
        "yes; Norway; done"
    )
    table.play(f"bound for {sunk}; fight; all")
    assert (table.owner(sunk), table.owner(spared)) == ("germany", "united_kingdom")


def test_aircraft_and_submarines_end_the_battle_and_share_the_zone():
    """B-CBT-11."""
    table = sea_battle("1 bomber", "1 submarine, 1 destroyer", [6, 1]).play("done")
    assert table.over
    assert table.units("SZ 6") == "germany: 1 bomber; united_kingdom: 1 submarine"


@pytest.mark.parametrize(("answer", "zone"), [("fight", "SZ 6"), ("SZ 5", "SZ 5")])
def test_with_only_transports_left_the_attacker_may_stay_or_retreat(answer, zone):
    """B-CBT-11."""
    force = "1 destroyer, 1 transport"
    table = sea_battle(force, force, [1, 1]).play(answer)
    assert table.over
    assert "germany: 1 transport" in table.units(zone)
    assert "united_kingdom: 1 transport" in table.units("SZ 6")


def test_transports_left_by_submarines_on_both_sides_may_also_retreat():
    """B-CBT-11."""
    force = "1 submarine, 1 transport"
    assert sea_battle(force, force).play("all; all").answers() == ["SZ 5", "fight"]


def test_defenceless_transports_die_without_dice():
    """B-CBT-12."""
    alone = sea_battle("1 submarine", "3 transport")
    assert alone.units("SZ 6") == "germany: 1 submarine"
    with_submarines = sea_battle("1 fighter", "2 transport, 1 submarine")
    assert with_submarines.units("SZ 6") == "germany: 1 fighter; united_kingdom: 1 submarine"
    assert not alone.rolls() + with_submarines.rolls()


def test_transports_are_defended_by_a_submarine_that_can_be_hit_until_it_submerges():
    """B-CBT-12."""
    stays = sea_battle("1 cruiser", "2 transport, 1 submarine").play("done")
    assert "2 transport" in stays.units("SZ 6")
    leaves = sea_battle("1 cruiser", "2 transport, 1 submarine").play("all")
    assert leaves.units("SZ 6") == "germany: 1 cruiser; united_kingdom: 1 submarine"
    assert not leaves.rolls()


def test_transports_die_before_any_chance_to_retreat():
    """B-CBT-12, B-RET-1."""
    table = sea_battle("1 cruiser", "1 destroyer, 2 transport", [1])
    assert table.over
    assert table.units("SZ 6") == "germany: 1 cruiser"


def test_attacking_transports_that_can_retreat_are_not_defenceless():
    """B-CBT-13."""
    table = sea_battle("1 destroyer, 2 transport", "1 cruiser", [6, 1, 1])
    assert table.answers() == ["SZ 5", "fight"]
    assert table.play("fight; SZ 5").units("SZ 5") == "germany: 1 transport"


def test_attacking_transports_with_no_retreat_die():
    """B-CBT-13."""
    regions = {"SZ 6": "germany: 1 destroyer, 2 transport; united_kingdom: 1 cruiser"}
    table = Front(BASE, regions, [6, 1]).go()
    assert table.units("SZ 6") == "united_kingdom: 1 cruiser"
    assert table.values("united_kingdom") == [3]


def _sink_carrier(zone, origin, regions):
    fleets = {origin: "germany: 1 submarine", zone: "united_kingdom: 1 carrier, 1 fighter"}
    return Front(BASE, fleets | regions, [1]).send(origin, zone, "submarine").go().play("done")


def test_a_fighter_whose_carrier_sank_flies_one_space_before_the_noncombat_move():
    """B-CBT-14."""
    table = _sink_carrier("SZ 6", "SZ 5", {"SZ 7": "united_states: 1 carrier"})
    assert (table.asked, table.answers()) == ("united_kingdom", ["United Kingdom", "SZ 7"])
    assert table.play("SZ 7").over
    assert table.units("SZ 7") == "united_kingdom: 1 fighter; united_states: 1 carrier"


def test_a_fighter_with_nowhere_to_go_dies():
    """B-CBT-14."""
    table = _sink_carrier("SZ 11", "SZ 12", {"SZ 9": "united_kingdom: 1 carrier, 2 fighter"})
    assert table.units("SZ 11") == "germany: 1 submarine"
    assert table.units("SZ 9") == "united_kingdom: 2 fighter, 1 carrier"


def test_a_fighter_lands_on_a_free_carrier_in_the_same_zone():
    """B-CBT-14."""
    table = _sink_carrier("SZ 11", "SZ 12", {"SZ 11": "united_kingdom: 2 carrier, 1 fighter"})
    assert table.play("SZ 12").units("SZ 11") == "united_kingdom: 1 fighter, 1 carrier"


def test_a_fighter_lands_only_after_all_battles():
    """B-CBT-14: by then its island is lost."""
    regions = {
        "SZ 2": "united_kingdom: 1 carrier, 1 fighter",
        "SZ 3": "germany: 1 submarine",
        "SZ 6": "germany: 1 transport, 1 infantry",
    }
    table = Front(BASE, regions, [1]).send("SZ 3", "SZ 2", "submarine")
    table.play("SZ 6, United Kingdom").go().play("done")
    assert table.answers() == ["Greenland", "Iceland"]


def test_both_sides_choose_for_each_submarine_before_any_dice_attacker_first():
    """B-SUB-1, B-SUB-2."""
    table = sea_battle("3 submarine", "2 submarine")
    assert (table.asked, table.answers()) == ("germany", ["1", "2", "all", "done"])
    table.play("1")
    assert (table.asked, table.rolls()) == ("united_kingdom", [])
    table.play("1")
    assert (table.values("germany"), table.values("united_kingdom")) == ([2, 2], [1])
    assert table.play("fight").answers() == ["1", "all", "done"]


def test_a_submerged_submarine_stays_cannot_be_hit_and_does_not_retreat():
    """B-SUB-2."""
    table = sea_battle("1 submarine, 1 cruiser", "2 cruiser", [6, 1, 1]).play("all")
    assert table.units("SZ 6") == "germany: 1 submarine; united_kingdom: 2 cruiser"
    assert table.over
    table = sea_battle("1 submarine, 1 cruiser", "1 cruiser").play("all; SZ 5")
    assert table.units("SZ 5") == "germany: 1 cruiser"


def test_surprise_casualties_do_not_fire_and_a_submarine_fires_once():
    """B-SUB-3."""
    table = sea_battle("1 submarine, 1 cruiser", "2 cruiser", [1]).play("done")
    assert (table.values("germany"), table.values("united_kingdom")) == ([2, 3], [3])
    table = sea_battle("2 cruiser", "1 submarine", [1]).play("done")
    assert (table.values("germany"), table.values("united_kingdom")) == ([3], [1])


def test_surprise_strikes_are_simultaneous():
    """B-SUB-3."""
    assert sea_battle("1 submarine", "1 submarine", [1, 1]).play("done; done").units("SZ 6") == ""


def test_a_destroyer_stops_every_submarine_until_the_round_after_it_sinks():
    """B-SUB-4, B-UNIT-16."""
    table = sea_battle("4 submarine", "1 destroyer, 1 cruiser", [1])
    assert table.values("united_kingdom") == [2, 3]
    assert table.answers() == ["SZ 5", "fight"]
    assert "submerge" in table.play("fight").question


def test_only_the_attacker_retreats_after_a_full_round_and_all_together():
    """B-RET-1, B-RET-2."""
    regions = {
        "Poland": "germany: 1 infantry",
        "Bulgaria/Romania": "germany: 1 tank",
        "Ukraine": held("germany", "1 fighter"),
        "East Poland": "soviet_union: 1 infantry",
    }
    table = Front(BASE, regions).send("Poland", "East Poland", "infantry")
    table.send("Bulgaria/Romania", "East Poland", "tank").send(
        "Ukraine", "East Poland", "fighter"
    ).go()
    assert len(table.rolls()) == 2
    assert (table.asked, table.answers()) == ("germany", ["Bulgaria/Romania", "Poland", "fight"])
    table.refuses("Ukraine", "from which an attacker entered").play("Poland")
    assert table.units("Poland") == "germany: 1 infantry, 1 tank"
    assert table.owner("East Poland") == "soviet_union"
    table.refuses("Poland")


def test_a_way_in_stays_open_after_the_unit_that_used_it_dies():
    """B-RET-2."""
    regions = {
        "Poland": "germany: 1 infantry",
        "Bulgaria/Romania": "germany: 1 tank",
        "East Poland": "soviet_union: 1 infantry",
    }
    table = Front(BASE, regions, [6, 6, 1]).send("Poland", "East Poland", "infantry")
    table.send("Bulgaria/Romania", "East Poland", "tank").go()
    assert table.play("Poland").units("Poland") == "germany: 1 tank"


def test_a_tank_retreats_to_the_territory_that_it_blitzed():
    """B-RET-2."""
    regions = {"Poland": "germany: 1 tank", "Belorussia": "soviet_union: 1 infantry"}
    table = Front(BASE, regions).play("Poland, Belorussia, tank, East Poland").go()
    assert table.answers() == ["East Poland", "fight"]


def test_ships_cannot_retreat_to_a_zone_that_was_hostile_when_the_turn_began():
    """B-RET-2, B-RET-4."""
    regions = {
        "SZ 5": "germany: 1 cruiser; united_kingdom: 1 destroyer",
        "SZ 6": "united_kingdom: 1 cruiser",
        "Germany": "germany: 1 bomber",
    }
    table = Front(BASE, regions, [1, 6, 6, 6, 1, 6]).send("SZ 5", "SZ 6", "cruiser")
    table.send("Germany", "SZ 5", "bomber").go().play("SZ 5")
    assert table.values("germany") == [4, 3, 3]
    assert table.over


def test_ships_that_retreat_do_not_reinforce_a_battle_where_they_arrive():
    """B-CBT-1."""
    regions = {
        "SZ 5": "germany: 1 cruiser, 1 destroyer; united_kingdom: 1 submarine",
        "SZ 6": "united_kingdom: 1 cruiser",
    }
    table = Front(BASE, regions).send("SZ 5", "SZ 6", "cruiser").go().play("yes; SZ 6; SZ 5")
    assert table.values("germany")[:3] == [3, 2, 2]
    assert 3 not in table.values("germany")[1:]


def test_aircraft_retreat_in_place_and_fly_on_with_what_is_left():
    """B-RET-3."""
    table = land_battle("1 fighter", "1 infantry")
    assert table.answers() == ["fight", "retreat"]
    table.play("retreat")
    assert "germany: 1 fighter" in table.units("East Poland")
    reached = table.answers("East Poland")
    assert "France" in reached
    assert "Morocco/Algeria" not in reached


def test_aircraft_cannot_leave_ships_that_have_no_retreat():
    """B-RET-4, B-RET-3: once the ships are sunk they can."""
    regions = {
        "SZ 6": "germany: 1 destroyer; united_kingdom: 1 cruiser",
        "Norway": "germany: 1 fighter",
    }
    table = Front(BASE, regions, [6] * 8 + [1]).send("Norway", "SZ 6", "fighter").go()
    assert table.values("united_kingdom") == [3, 3, 3]
    assert table.answers() == ["fight", "retreat"]
