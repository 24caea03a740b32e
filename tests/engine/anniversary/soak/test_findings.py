"""Faults that the soak or its playthroughs have shown."""

from tests.engine.anniversary.combat.support import land_battle, sea_battle
from tests.engine.anniversary.table import Table


def test_an_aircraft_over_a_minor_that_has_yet_to_join_flies_home():
    """V-NEU-3 holds the minor's own units still, and not its attackers (B-NCM-7)."""
    regions = {"Karelia S.S.R.": "soviet_union: 1 fighter", "Finland": "germany: 1 infantry"}
    table = Table("aa-1939", regions, turn="soviet_union", phase="combat_move", dice=[6, 6])
    table.play("Karelia S.S.R.; Finland")
    assert "Karelia S.S.R." in table.answers()
    assert "done" not in table.answers()
    table.play("Karelia S.S.R.")
    assert table.units("Karelia S.S.R.") == "soviet_union: 1 fighter"


def test_the_log_names_the_defender_who_has_most_ships():
    """B-CBT-9."""
    for defenders in (
        "united_kingdom: 2 cruiser; soviet_union: 1 destroyer",
        "soviet_union: 1 destroyer; united_kingdom: 2 cruiser",
    ):
        assert sea_battle("1 cruiser", defenders).values("united_kingdom") == [2, 3, 3]


def test_the_log_does_not_name_a_defender_who_has_no_unit_there():
    """B-CBT-9."""
    table = land_battle("1 tank", "united_kingdom: 1 infantry")
    assert table.owner("East Poland") == "soviet_union"
    assert table.values("united_kingdom") == [2]
