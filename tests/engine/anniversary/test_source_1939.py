"""What the designer of 1939 says in passing, and the restated rules leave implicit."""

import pytest

from tests.engine.anniversary.table import Table

PLAIN = {"objectives": False}


def test_the_conqueror_may_build_a_new_factory_on_the_ruins_from_its_next_turn():
    """V-CAP-2, V-PRO-2"""
    regions = {"Ukraine": "ussr: 1 factory"}
    regions["East Poland"] = {"owner": "germany", "units": "germany: 1 infantry"}
    powers = {"germany": {"at_war": ["ussr"], "unplaced": "1 factory"}}
    table = Table("aa-1939", regions, round=3, powers=powers).play("East Poland, Ukraine")
    table.pass_until(phase="mobilise").refuses("factory, Ukraine")
    table.pass_until("japan").pass_until("germany", "mobilise").play("factory, Ukraine")
    assert table.units("Ukraine") == "germany: 1 infantry, 1 factory"


def test_a_factory_outside_a_city_produces_as_a_city_does():
    """V-PRO-1"""
    powers = {"uk": {"unplaced": "3 infantry, 1 artillery, 1 tank"}}
    table = Table("aa-1939", {"Burma": "uk: 1 factory"}, turn="uk", phase="mobilise", powers=powers)
    table.refuses("tank, Burma").refuses("infantry, Burma, 3", "the most is 2")
    table.play("artillery, Burma").refuses("infantry, Burma")


@pytest.mark.parametrize(
    ("power", "city", "infantry"), [("uk", "Union of South Africa", 2), ("italy", "Libya", 1)]
)
def test_cape_town_and_tobruk_produce(power, city, infantry):
    """V-MAP-3, V-PRO-1"""
    table = Table("aa-1939", turn=power, phase="mobilise", powers={power: {"unplaced": "5 inf"}})
    assert table.play(f"infantry, {city}, all").units(city).endswith(f": {infantry} infantry")


def test_britain_collects_for_the_free_french_and_moves_them():
    """V-FRA-1. France's 11 are 6 for Paris, 1 for Vichy and 4 for the rest."""
    regions = {"Germany": "germany: 1 tank", "Trans-Jordan": "france: 1 infantry"}
    table = Table("aa-1939", regions, options=PLAIN).play("Germany, France, tank")
    table.pass_until("united_kingdom", "noncombat_move").play("Trans-Jordan, Egypt")
    assert table.units("Egypt") == "united_kingdom: 1 infantry"
    table.pass_until("italy")
    assert {"Germany collects 23 IPCs", "United Kingdom collects 31 IPCs"} <= set(table.log)
    assert "Round 1: France" not in table.log


def test_soviet_conquests_before_the_war_add_to_its_wartime_income():
    """V-INC-2"""
    regions = {"Karelia": "ussr: 2 infantry"}
    table = Table("aa-1939", regions, turn="ussr", round=2, options=PLAIN)
    table.play("Karelia, Finland, infantry, 1; Karelia, Baltic States").pass_until("germany")
    table.pass_until("soviet_union", "diplomacy").play("germany").pass_until("japan")
    incomes = [line for line in table.log if line.startswith("Soviet Union collects")]
    assert incomes == ["Soviet Union collects 20 IPCs", "Soviet Union collects 31 IPCs"]


def test_the_soviets_may_attack_romania_without_war_too():
    """V-NEU-3"""
    table = Table("aa-1939", {"Ukraine": "ussr: 1 infantry"}, turn="ussr")
    table.play("Ukraine, Bulgaria/Romania")
    assert table.owner("Bulgaria/Romania") == "soviet_union"
    assert table.power("soviet_union")["at_war"] == []


@pytest.mark.parametrize(
    ("neutral", "origin", "army"),
    [
        ("Brazil", "SZ 18", "3 infantry, 1 artillery"),
        ("Persia", "SZ 34", "2 infantry"),
        ("Belgian Congo", "SZ 23", "2 infantry"),
        ("East Indies", "SZ 38", "2 infantry"),
        ("Borneo", "SZ 49", "2 infantry"),
        ("New Guinea", "SZ 48", "2 infantry"),
    ],
)
def test_each_pro_allied_neutral_brings_its_army(neutral, origin, army):
    """V-NEU-2"""
    regions = {origin: "uk: 1 transport, 1 infantry"}
    table = Table("aa-1939", regions, turn="uk", phase="noncombat_move", empty=False)
    assert table.play(f"{origin}, {neutral}").units(neutral) == f"united_kingdom: {army}"


def test_japan_needs_war_with_britain_to_enter_a_pro_allied_neutral():
    """V-POL-5"""
    regions = {"SZ 36": "japan: 1 transport, 1 infantry, 1 cruiser"}
    table = Table("aa-1939", regions, turn="japan", phase="diplomacy").play("done")
    assert "SZ 49" not in table.answers("done; SZ 36")
    table.play("uk; done; SZ 36, SZ 49, transport, Borneo").pass_until("italy")
    assert table.owner("Borneo") == "japan"
    assert table.power("france")["at_war"] == ["germany", "japan"]


def test_the_eastern_army_may_attack_poland_at_once_and_the_whole_army_france():
    """V-POL-2, V-SET-4"""
    table = Table("aa-1939", empty=False)
    table.refuses("Germany, Poland, infantry, 10", "the most is 9")
    assert "germany: 16 infantry" in table.play("Germany, France, all").units("France")
