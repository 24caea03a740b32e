"""Amphibious assaults and bombardment."""

import pytest

from tests.engine.anniversary.combat.support import BASE, CHOOSE, VARIANT, Front, held


def _iwo_jima(fleet, garrison="1 infantry", dice=(), enemy="", **more):
    regions = {
        "SZ 59": f"united_states: {fleet}; {enemy}",
        "Iwo Jima": held("japan", garrison),
    }
    table = Front(BASE, regions, dice, turn="united_states", **more)
    return table.play("SZ 59, Iwo Jima, infantry, all").go()


def _france(dice, enemy, garrison="", overland="", **more):
    """A British destroyer and two infantry come from SZ 8."""
    regions = {
        "SZ 8": "united_kingdom: 1 destroyer, 1 transport, 2 infantry",
        "SZ 7": enemy,
        "France": held("germany", garrison),
        "Northwestern Europe": held("united_kingdom", overland),
    }
    table = Front(BASE, regions, dice, turn="united_kingdom", **more)
    if enemy:
        table.send("SZ 8", "SZ 7", "destroyer")
    table.send("SZ 8", "SZ 7", "transport")
    table.play("SZ 7, France, infantry, 2" if enemy else "France, infantry, 2")
    return table.send("Northwestern Europe", "France", overland).go()


@pytest.mark.parametrize(
    ("die", "owner", "units"), [(2, "japan", ""), (3, "united_states", "united_states: 1 infantry")]
)
def test_a_bombardment_casualty_still_fires(die, owner, units):
    """Edge case 7; B-AMPH-4, B-CBT-3, B-CAP-1."""
    table = _iwo_jima("1 battleship, 1 transport, 1 infantry", dice=[4, die]).play("battleship")
    assert table.values("japan") == [2]
    assert (table.owner("Iwo Jima"), table.units("Iwo Jima")) == (owner, units)


def test_ships_bombard_once_at_four_and_three_and_casualties_leave_after_round_one():
    """B-AMPH-3, B-AMPH-4."""
    fleet = "1 battleship, 1 cruiser, 1 destroyer, 1 transport, 2 infantry"
    table = _iwo_jima(fleet, "2 infantry", [1, 6] + [6] * 4 + [1, 6, 6])
    assert table.answers() == ["cruiser", "battleship", "all", "done"]
    table.play("all")
    assert sorted(table.values("united_states")) == [1, 1, 1, 1, 3, 4]
    assert table.values("japan") == [2, 2, 2]


def test_at_most_one_ship_fires_for_each_unit_landed():
    """B-AMPH-3."""
    table = _iwo_jima("3 cruiser, 1 battleship, 1 transport, 2 infantry", dice=[6, 6, 1])
    assert table.answers() == ["cruiser", "battleship", "done"]
    assert table.answers("cruiser") == ["1", "all"]
    table.play("cruiser, 2")
    assert table.values("united_states") == [3, 3, 1, 1]


@pytest.mark.parametrize("answer", ["cruiser", "done"])
def test_a_ship_that_bombards_has_fought(answer):
    """B-AMPH-3."""
    table = _iwo_jima("1 cruiser, 1 transport, 1 infantry", dice=[1, 6]).play(answer)
    assert table.over
    assert ("SZ 59" in table.answers()) == (answer == "done")


def test_a_ship_bombards_only_one_territory():
    """B-AMPH-3."""
    regions = {
        "SZ 7": "united_kingdom: 1 cruiser, 2 transport, 1 tank, 1 artillery",
        "France": "germany: 1 infantry",
        "Northwestern Europe": "germany: 1 infantry",
    }
    table = Front(BASE, regions, [6, 1, 6, 1, 6], turn="united_kingdom")
    table.play("SZ 7, France, tank; SZ 7, Northwestern Europe, artillery").go()
    table.play("France; cruiser")
    assert table.values("united_kingdom") == [3, 3, 2]
    assert table.over


def test_a_ship_that_retreated_into_the_zone_cannot_bombard():
    """B-AMPH-3, B-CBT-1."""
    regions = {
        "SZ 7": "united_kingdom: 1 cruiser, 2 transport, 1 tank, 1 artillery",
        "SZ 6": "germany: 1 destroyer",
        "France": "germany: 1 infantry",
    }
    table = Front(BASE, regions, [6, 6, 1, 6], turn="united_kingdom").send(
        "SZ 7", "SZ 6", "cruiser"
    )
    table.play("SZ 7, SZ 6, transport, artillery, SZ 7; SZ 6, Norway; SZ 7, France").go()
    table.play("Norway; SZ 7")
    assert table.owner("France") == "united_kingdom"
    assert table.over


@pytest.mark.parametrize("enemy", ["japan: 1 transport", "japan: 1 submarine"])
def test_against_submarines_or_transports_the_choice_is_a_sea_battle_or_bombardment(enemy):
    """B-AMPH-1, B-AMPH-2, B-AMPH-3, B-CBT-12."""
    fleet = "1 cruiser, 1 destroyer, 1 transport, 1 infantry"
    ignored = _iwo_jima(fleet, enemy=enemy).play("no")
    assert "bombard" in ignored.question
    assert enemy in ignored.units("SZ 59")
    dice = [1, 6, 6, 1, 6] if "submarine" in enemy else [1, 6]
    fought = _iwo_jima(fleet, dice=dice, enemy=enemy).play("yes")
    assert "japan" not in fought.units("SZ 59")
    assert fought.owner("Iwo Jima") == "united_states"
    assert not any("bombards" in line for line in fought.log)


def test_a_hostile_zone_must_be_won_first_and_then_the_troops_land():
    """B-AMPH-1, B-AMPH-2."""
    table = _france([1, 6], "germany: 1 cruiser")
    assert table.units("France") == "united_kingdom: 2 infantry"
    assert table.units("SZ 7") == "united_kingdom: 1 transport, 1 destroyer"


def test_troops_land_past_a_submarine_that_submerged():
    """B-AMPH-2, B-UNIT-16."""
    table = _iwo_jima("1 cruiser, 1 transport, 1 infantry", "", enemy="japan: 1 submarine")
    assert table.play("yes; all").owner("Iwo Jima") == "united_states"


def test_retreating_at_sea_cancels_the_landing():
    """Edge case 8; B-AMPH-2."""
    table = _france([], "germany: 1 cruiser").play("SZ 8")
    assert table.units("SZ 8") == "united_kingdom: 2 infantry, 1 transport, 1 destroyer"
    assert (table.owner("France"), table.over) == ("germany", True)
    table.refuses("SZ 8")


def test_if_no_troops_get_ashore_the_others_still_fight_a_round():
    """B-AMPH-6, B-AMPH-2."""
    table = _france([6, 1, 1], "germany: 2 cruiser", "1 infantry", "1 tank")
    assert table.units("SZ 7") == "germany: 2 cruiser"
    assert table.values("united_kingdom") == [2, 3]
    assert table.answers() == ["Northwestern Europe", "fight"]


def test_overland_units_and_aircraft_retreat_at_once_and_the_seaborne_fight_on():
    """B-AMPH-1, B-AMPH-5."""
    table = _france([6] * 8 + [1], "", "1 infantry", "1 tank, 1 fighter")
    assert table.answers() == ["Northwestern Europe", "fight"]
    table.play("Northwestern Europe")
    assert table.values("united_kingdom") == [1, 1, 3, 3, 1, 1, 1, 1]
    assert table.units("Northwestern Europe") == "united_kingdom: 1 tank"
    assert table.owner("France") == "united_kingdom"


def test_aircraft_may_leave_a_landing_without_overland_units():
    """B-AMPH-5, B-RET-3."""
    assert _france([], "", "1 infantry", "1 fighter").answers() == ["fight", "retreat"]


@pytest.mark.parametrize(("choice", "may_retreat"), [("aboard", True), ("1", False), (None, True)])
def test_casualties_tell_seaborne_from_overland_units(choice, may_retreat):
    """B-AMPH-5. The automatic order gives up those that cannot retreat."""
    table = _france([6, 6, 6, 1, 1], "", "1 infantry", "1 infantry", options=choice and CHOOSE)
    table.play(choice or "")
    assert table.over != may_retreat


def test_a_damaged_battleship_bombards_at_two_and_a_tank_it_damages_fires_as_whole():
    """V-PRO-6."""
    regions = {
        "SZ 6": "united_kingdom: 1 battleship_damaged, 1 transport, 1 artillery",
        "Northwestern Europe": held("germany", "1 tank"),
    }
    table = Front(VARIANT, regions, [2, 6, 6, 1, 6], turn="united_kingdom")
    table.play("SZ 6, Northwestern Europe").go().play("battleship_damaged")
    assert table.values("united_kingdom") == [2, 2, 2]
    assert table.values("germany") == [3, 1]
