"""The strict neutrals and the Axis minors of 1939."""

import pytest

from tests.engine.anniversary.table import Table
from warboard.engine import IllegalActionError

STRICT = ["Norway", "Balkans", "Baltic States", "Poland", "East Poland", "Northwestern Europe"]
MINORS = ["Finland", "Bulgaria/Romania", "Argentina/Chile"]
WAR = {"japan": {"at_war": ["china", "uk", "france"]}}


def targets(power, territory, **position):
    """What an infantry of `power` may attack from a territory that it is given."""
    regions = {territory: {"owner": power, "units": f"{power}: 2 infantry"}}
    table = Table("aa-1939", regions, turn=power, **position)
    if table.position["phase"] != "combat_move":
        return []
    return [name for name in table.region(territory)["borders"] if attacks(table, territory, name)]


def attacks(table, origin, target):
    try:
        return table.answers(f"{origin}, {target}") == ["1", "all"]
    except IllegalActionError:
        return False


@pytest.mark.parametrize("power", ["germany", "italy", "japan", "ussr", "uk", "france", "us"])
def test_only_the_axis_and_the_soviets_may_attack_strict_neutrals(power):
    """V-NEU-1"""
    found = targets(power, "Belorussia", round=4, powers=WAR)
    allowed = power not in ("uk", "france", "us")
    assert found == (["Baltic States", "East Poland"] if allowed else [])


def test_every_strict_neutral_is_open_to_attack():
    """V-NEU-1"""
    found = {
        *targets("ussr", "Germany"),
        *targets("ussr", "Belorussia"),
        *targets("ussr", "Finland"),
    }
    assert found == set(STRICT)


def invasion(dice):
    regions = {"Belorussia": "ussr: 2 infantry", "East Poland": "neutral: 2 infantry"}
    table = Table("aa-1939", regions, turn="ussr", dice=dice)
    return table.play("Belorussia, East Poland, infantry, 2").end("combat_move")


def test_a_neutral_defends_itself_and_belongs_to_whoever_takes_it():
    """V-NEU-1"""
    table = invasion([1, 1, 2, 3])
    assert table.owner("East Poland") == "soviet_union"
    assert table.units("East Poland") == "soviet_union: 1 infantry"
    assert table.power("soviet_union")["at_war"] == []


def test_a_failed_attack_changes_nothing_politically():
    """V-NEU-1"""
    table = invasion([1, 6, 1, 1])
    assert table.owner("East Poland") == "neutral"
    assert table.units("East Poland") == "neutral: 1 infantry"
    assert table.power("soviet_union")["at_war"] == []


def test_a_former_neutral_is_never_liberated():
    """V-NEU-1"""
    assert invasion([1, 1, 2, 3]).region("East Poland")["original_owner"] == ""
    war = {"ussr": {"at_war": ["germany"]}}
    regions = {"East Poland": {"owner": "germany"}, "Ukraine": "uk: 1 infantry"}
    table = Table("aa-1939", regions, turn="uk", powers=war).play("Ukraine, East Poland")
    assert table.owner("East Poland") == "united_kingdom"


def test_the_minors_join_as_germanys_third_turn_begins():
    """V-NEU-3"""
    regions = {"Bulgaria/Romania": "germany: 1 tank", "Germany": "germany: 1 infantry"}
    table = Table("aa-1939", regions, round=2)
    table.refuses("Bulgaria/Romania", "cannot move until it joins")
    table.play("done").refuses("Bulgaria/Romania", "cannot move until it joins")
    table.pass_until("united_states")
    assert all(table.region(minor)["dormant"] for minor in MINORS)
    table.pass_until("germany")
    assert not any(table.region(minor)["dormant"] for minor in MINORS)
    table.pass_until(phase="combat_move").play("Bulgaria/Romania, East Poland")


@pytest.mark.parametrize("power", ["germany", "italy"])
def test_no_axis_power_enters_a_minor_before_it_joins(power):
    """V-NEU-3"""
    regions = {"Czechoslovakia/Hungary": f"{power}: 1 tank", "Poland": {"owner": "germany"}}
    position = {"turn": power, "phase": "noncombat_move", "powers": {"italy": {"at_war": ["uk"]}}}
    for number, is_open in ((2, False), (3, True)):
        table = Table("aa-1939", regions, round=number, **position)
        assert ("Bulgaria/Romania" in table.answers("Czechoslovakia/Hungary")) == is_open


def test_germany_builds_in_a_minor_only_once_it_has_joined():
    """V-NEU-3"""
    position = {"phase": "mobilise", "powers": {"germany": {"unplaced": "2 factory"}}}
    Table("aa-1939", round=2, **position).refuses("factory, Finland")
    table = Table("aa-1939", round=3, **position).play("factory, Finland")
    assert table.units("Finland") == "germany: 1 factory"


def test_an_ally_may_attack_a_minor_without_war_until_it_joins():
    """V-NEU-3"""
    regions = {"Karelia": "ussr: 2 infantry", "Finland": "germany: 1 infantry"}
    table = Table("aa-1939", regions, turn="ussr", round=2, dice=[1, 6, 6])
    table.play("Karelia, Finland, infantry, 2").pass_until("germany")
    assert (table.game.round, table.owner("Finland")) == (3, "soviet_union")
    assert table.power("soviet_union")["at_war"] == []
    assert "Finland" not in targets("ussr", "Karelia S.S.R.", round=3)
    assert "Argentina/Chile" in targets("uk", "Brazil")


def test_china_enters_kwangtung_only_against_japan():
    """V-CHN-2"""
    war = {"china": {"at_war": ["japan", "italy"]}}
    for owner, is_open in (("japan", True), ("italy", False)):
        regions = {"Fukien": "china: 1 infantry", "Kwangtung": {"owner": owner}}
        regions["Hupeh"] = {"owner": "japan"}
        table = Table("aa-1939", regions, turn="china", powers=war)
        assert ("Kwangtung" in table.answers("Fukien")) == is_open
