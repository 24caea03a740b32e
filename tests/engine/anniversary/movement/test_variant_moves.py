"""What 1939 changes about moving."""

import pytest

from tests.engine.anniversary.movement.support import (
    WORLD_WAR,
    battles,
    destinations,
    held,
    knowing,
    set_up,
    zones,
)
from tests.engine.anniversary.table import Table

UK, US, USSR = "united_kingdom", "united_states", "soviet_union"


def combat(regions, turn="germany", **position):
    return set_up("aa-1939", regions, turn, **position)


def noncombat(regions, turn="germany", **position):
    return set_up("aa-1939", regions, turn, phase="noncombat_move", **position)


@pytest.mark.parametrize(
    ("start", "waste", "beyond"),
    [
        ("Libya", "Sahara", "Belgian Congo"),
        ("Burma", "Himalaya", "Novosibirsk"),
        ("India", "Afghanistan", "Ningxia"),
    ],
)
def test_the_impassable_areas_are_only_flown_over_in_the_noncombat_move(start, waste, beyond):
    """V-MAP-4."""
    regions = {start: held("germany", "germany: 1 fighter, 1 tank"), beyond: held("germany")}
    assert waste not in destinations(combat(regions, **WORLD_WAR), start)
    table = noncombat(regions, **WORLD_WAR)
    assert waste not in destinations(table, start)
    table.play(f"{start}, {beyond}")
    assert table.units(beyond) == "germany: 1 fighter"


def test_a_combat_move_goes_round_the_sahara_but_may_plan_to_return_over_it():
    """V-MAP-4."""
    table = combat({"Libya": "italy: 1 tactical_bomber"}, "italy", **WORLD_WAR)
    assert "French West Africa" not in destinations(table, "Libya")
    table = combat({"Libya": "italy: 1 bomber", "Italian Africa": held(UK)}, "italy", **WORLD_WAR)
    table.play("Libya, French West Africa; done")
    assert destinations(table, "French West Africa") == {"Libya"}


def test_argentina_is_open_and_the_other_neutrals_closed():
    """V-MAP-5."""
    table = combat({"Brazil": held(UK, f"{UK}: 1 infantry")}, UK)
    assert destinations(table, "Brazil") == {"Argentina/Chile"}
    assert table.region("Argentina/Chile")["ipc"] == 0
    assert sum(bool(region.get("closed")) for region in table.position["regions"].values()) == 14


@pytest.mark.parametrize(
    ("turn", "straits", "enters"),
    [
        (UK, {}, False),
        (US, {}, False),
        (UK, {"Norway": held(USSR)}, True),
        (US, {"Northwestern Europe": held("france")}, True),
        (USSR, {}, True),
    ],
)
def test_western_aircraft_need_a_side_of_the_danish_straits(turn, straits, enters):
    """V-MAP-6."""
    regions = {"England": f"{turn}: 1 bomber", "SZ 5": "germany: 1 transport"}
    table = combat(straits | regions, turn, **WORLD_WAR)
    assert ("SZ 5" in destinations(table, "England")) == enters
    table = noncombat(straits | {"England": f"{turn}: 1 fighter"}, turn, **WORLD_WAR)
    assert ("Karelia S.S.R." in destinations(table, "England")) == enters


def test_the_straits_count_as_held_at_the_start_of_the_turn():
    """V-MAP-6: ships may enter in any case."""
    regions = {
        "Norway": held("germany"),
        "SZ 6": f"{UK}: 1 transport, 1 infantry, 1 carrier",
        "Scotland": f"{UK}: 1 fighter",
    }
    table = combat(regions, UK).play("SZ 6, Norway; done; SZ 6, SZ 5")
    assert table.owner("Norway") == UK
    assert "SZ 5" not in destinations(table, "Scotland")


def test_the_optional_rules_are_on_and_the_soviet_submarine_stays_put():
    """V-MAP-7."""
    table = Table("aa-1939", empty=False, turn=USSR, phase="noncombat_move")
    assert table.units("SZ 16") == f"{USSR}: 1 submarine"
    assert not destinations(table, "SZ 16")
    raid = {"France": held("germany", "germany: 1 bomber, 1 fighter"), "SZ 7": "germany: 1 carrier"}
    for escorts in (True, False):
        table = combat(raid, options={} if escorts else {"escorts": False}, france_fallen=True)
        table.play("France, England, bomber, raid")
        assert ("raid" in table.answers("France, England")) == escorts


@pytest.mark.parametrize(("round_number", "infantry"), [(1, 9), (2, 16)])
def test_the_western_section_cannot_attack_poland_in_round_1(round_number, infantry):
    """V-SET-4: its aircraft may."""
    table = Table("aa-1939", empty=False, round=round_number)
    table.play("Germany, Poland, all")
    attackers = table.region("Poland")["units"]["germany"]
    assert (attackers["infantry"], attackers["fighter"]) == (infantry, 4)
    if round_number == 1:
        left = table.region("Germany")["units"]["germany"]
        assert [left[kind] for kind in ("infantry", "artillery", "tank", "aa_gun")] == [7, 1, 1, 1]
        assert "France" in destinations(table, "Germany")
        assert "Poland" not in destinations(table, "Germany")


def test_the_western_section_cannot_reach_poland_by_sea_or_blitz_it():
    """V-SET-4."""
    western = {"units": "germany: 1 tank", "barred": {"germany": "1 tank"}}
    table = combat({"Germany": western, "SZ 5": "germany: 1 transport"})
    assert not destinations(table, "Germany") & {"Poland", "East Poland"}
    shores = table.answers("Germany, SZ 5")
    assert "Baltic States" in shores
    assert "Poland" not in shores


def test_nobody_is_asked_about_the_western_section_after_the_combat_move():
    """V-SET-4: it may enter Poland once that is taken."""
    germany = {"units": "germany: 3 infantry", "barred": {"germany": "1 infantry"}}
    table = combat({"Germany": germany}).play("Germany, Poland, infantry, 1; done")
    assert table.play("Germany, Poland, infantry, 2").units("Poland") == "germany: 3 infantry"


def test_the_starting_forces_of_the_neutral_united_states_do_not_move():
    """V-POL-9."""
    table = Table(
        "aa-1939", {"SZ 55": f"{US}: 1 cruiser"}, empty=False, turn=US, phase="noncombat_move"
    )
    assert table.answers() == ["SZ 55", "done"]
    at_war = Table("aa-1939", empty=False, round=4, turn=US, phase="noncombat_move")
    assert {"SZ 10", "Central United States", "Hawaiian Islands"} <= set(at_war.answers())


def test_new_american_units_keep_to_american_land_and_waters():
    """V-POL-9: and new land units do not move at all."""
    regions = {
        "Central United States": f"{US}: 1 tank",
        "Eastern United States": f"{US}: 1 fighter",
        "SZ 10": f"{US}: 1 carrier",
        "SZ 56": f"{US}: 1 transport",
    }
    table = noncombat(regions, US)
    assert not destinations(table, "Central United States")
    assert destinations(table, "SZ 10") == zones(19, 20)
    assert destinations(table, "SZ 56") == zones(20, 53, 55, 57, 52, 64, 65)
    assert destinations(table, "Eastern United States") == zones(10, 19, 20) | {
        *("Central United States", "Western United States", "Mexico", "Panama", "West Indies"),
    }


def test_british_units_enter_no_french_territory_but_france():
    """V-POL-10: by land, sea or air."""
    regions = {
        "Egypt": f"{UK}: 1 tank, 1 bomber",
        "SZ 13": f"{UK}: 1 transport, 1 infantry",
    }
    table = noncombat(regions, UK)
    assert not destinations(table, "Egypt") & {"Trans-Jordan", "Morocco/Algeria"}
    assert {name for name in destinations(table, "SZ 13") if "SZ" not in name} == {
        "France",
        "Gibraltar",
    }
    assert "Trans-Jordan" in destinations(noncombat(regions, UK, france_fallen=True), "Egypt")


def test_british_liberators_of_french_land_may_stay_or_leave():
    """V-POL-10."""
    regions = {"Trans-Jordan": held("germany"), "Egypt": f"{UK}: 2 infantry"}
    table = combat(regions, UK).play("Egypt, Trans-Jordan, infantry, 1; done")
    assert (table.owner("Trans-Jordan"), table.units("Trans-Jordan")) == (
        "france",
        f"{UK}: 1 infantry",
    )
    assert "Trans-Jordan" not in destinations(table, "Egypt")
    table.play("done").pass_until(UK, "noncombat_move")
    assert "Egypt" in destinations(table, "Trans-Jordan")


@pytest.mark.parametrize("ally", [UK, USSR])
def test_a_pro_allied_neutral_joins_the_ally_that_enters(ally):
    """V-NEU-2, G-NEU-2, G-NEU-3: at war or not. Nothing passes through or lands that turn."""
    regions = {
        "Kazakh S.S.R.": held(ally, f"{ally}: 2 tank, 1 fighter"),
        "Caucasus": held(ally, f"{ally}: 1 tank"),
        "India": held(ally),
        "Persia": "neutral: 1 infantry",
    }
    table = noncombat(regions, ally)
    table.play("Kazakh S.S.R., Persia, tank, 1")
    assert (table.owner("Persia"), table.units("Persia")) == (ally, f"{ally}: 1 infantry, 1 tank")
    assert not destinations(table, "Persia")
    assert "India" not in destinations(table, "Caucasus")
    assert table.play("Kazakh S.S.R., Persia").units("Kazakh S.S.R.") == f"{ally}: 1 fighter"


def test_only_an_allied_land_unit_other_than_a_gun_claims_a_neutral():
    """V-NEU-2, G-NEU-2: in the noncombat move. The Axis may attack it."""
    regions = {"India": f"{UK}: 1 aa_gun, 1 fighter", "Persia": "neutral: 1 infantry"}
    assert "Persia" not in destinations(noncombat(regions, UK), "India")
    assert "Persia" not in destinations(combat({"India": f"{UK}: 1 tank"}, UK), "India")
    german = {"India": held("germany", "germany: 1 infantry")}
    assert "Persia" in destinations(combat(german), "India")
    assert "Persia" not in destinations(noncombat(german), "India")


def test_aircraft_attack_a_neutral_but_never_cross_it():
    """V-NEU-4: East Poland lies behind Poland, the Baltic States and Romania."""
    regions = {"Germany": "germany: 1 bomber"}
    found = destinations(combat(regions), "Germany")
    assert {"Poland", "Baltic States"} <= found
    assert not found & {"East Poland", "Bulgaria/Romania"}
    assert destinations(noncombat(regions), "Germany") == {"Czechoslovakia/Hungary"}
    assert "East Poland" in destinations(combat(regions | {"Poland": held("germany")}), "Germany")


def test_aircraft_fly_home_from_a_minor_that_has_held():
    """V-NEU-4."""
    regions = {"Karelia S.S.R.": f"{USSR}: 1 fighter", "Finland": "germany: 1 infantry"}
    table = combat(regions | {"Russia": f"{USSR}: 1 infantry"}, USSR, dice=[6, 6])
    table.play("Karelia S.S.R., Finland").end("combat_move")
    assert table.play("Finland, Archangel").units("Archangel") == f"{USSR}: 1 fighter"


def test_china_enters_kwangtung_only_to_take_it_from_japan():
    """V-CHN-2, B-CHN-6: and may then stay or leave."""
    regions = {"Fukien": "china: 2 infantry, 1 fighter"}
    assert "Kwangtung" not in destinations(noncombat(regions, "china", **WORLD_WAR), "Fukien")
    table = combat(regions | {"Kwangtung": held("japan")}, "china", **WORLD_WAR)
    assert "French Indo-China/Thailand" not in destinations(table, "Fukien")
    table.play("Fukien, Kwangtung, infantry, 1; done")
    assert (table.owner("Kwangtung"), table.units("Kwangtung")) == (UK, "china: 1 infantry")
    assert "Kwangtung" not in destinations(table, "Fukien")
    table.play("done").pass_until("china", "noncombat_move")
    assert destinations(table, "Kwangtung") == {"Fukien"}


@pytest.mark.parametrize(
    ("unit", "blitzes"),
    [("tank", True), ("tank_destroyer", True), ("tank_damaged", False), ("mechanized", False)],
)
def test_who_blitzes(unit, blitzes):
    """V-UNIT-2."""
    table = combat({"Germany": f"germany: 1 {unit}"})
    assert ("East Poland" in destinations(table, "Germany")) == blitzes


@pytest.mark.parametrize(("leader", "left"), [("tank", 1), ("tank_destroyer", 2)])
def test_mechanized_infantry_blitzes_one_to_one_with_tanks(leader, left):
    """V-UNIT-2."""
    table = combat({"Germany": f"germany: 1 {leader}, 2 mechanized"})
    table.play("Germany, East Poland" + (leader == "tank") * "; mechanized")
    assert table.units("Germany") == f"germany: {left} mechanized"
    assert "mechanized" not in table.answers()


def test_a_city_under_a_raid_is_not_blitzed():
    """B-MOVE-4, V-PRO-1: otherwise a city alone does not stop a blitz."""
    table = combat({"Finland": "germany: 1 tank, 1 bomber"}, **WORLD_WAR)
    assert "tank" in table.answers("Finland, Archangel")
    table.play("Finland, Karelia S.S.R., bomber, raid")
    assert destinations(table, "Finland") & {"Karelia S.S.R.", "Archangel"} == {"Karelia S.S.R."}


@pytest.mark.parametrize("gun", ["artillery", "aa_gun"])
def test_each_mechanized_infantry_tows_one_gun_in_the_noncombat_move(gun):
    """V-UNIT-2."""
    regions = {"Germany": f"germany: 2 mechanized, 3 {gun}, 1 infantry", "Poland": held("germany")}
    table = noncombat(regions | {"East Poland": held("germany")})
    table.play("Germany, East Poland, mechanized, 2")
    assert table.answers() == [gun, "done"]
    table.refuses(f"{gun}, 3", "the most is 2").play(f"{gun}, 2")
    assert table.units("East Poland") == f"germany: 2 mechanized, 2 {gun}"
    assert gun not in combat(regions).answers("Germany, East Poland, mechanized, 2")


def test_the_technologies_carry_only_infantry():
    """V-UNIT-10, B-TECH-7, B-TECH-10."""
    regions = {"Germany": "germany: 1 tank, 1 bomber, 1 paratrooper"}
    table = combat(regions, powers=knowing("germany", "paratroopers", "mechanized_infantry"))
    assert "carry" not in table.answers("Germany, Poland, bomber")
    assert "paratrooper" not in table.answers("Germany, East Poland")


AIRBORNE = "germany: 1 transport_plane, 2 paratrooper"


@pytest.mark.parametrize("technologies", [[], ["long_range_aircraft"]], ids=["", "long range"])
def test_a_drop_is_within_four_spaces_and_may_cross_hostile_land(technologies):
    """V-UNIT-3, V-UNIT-10: it captures an empty territory, and the plane flies home."""
    powers = WORLD_WAR["powers"] | {
        "germany": WORLD_WAR["powers"]["germany"] | {"technologies": technologies}
    }
    regions = {"Germany": AIRBORNE, "Novosibirsk": held("germany")}
    table = combat(regions, round=4, powers=powers)
    assert "Kazakh S.S.R." not in destinations(table, "Germany")
    table.play("Germany, Urals; done")
    assert table.owner("Urals") == "germany"
    assert table.units("Urals") == "germany: 1 paratrooper, 1 transport_plane"
    assert "Novosibirsk" in destinations(table, "Urals")
    table.refuses("done", "has not landed")


def test_a_drop_starts_in_a_city_with_a_paratrooper_and_has_a_way_home():
    """V-UNIT-3."""
    outside = combat({"Czechoslovakia/Hungary": AIRBORNE}, **WORLD_WAR)
    assert destinations(outside, "Czechoslovakia/Hungary") == {"Poland", "Balkans"}
    assert not destinations(combat({"Germany": "germany: 1 transport_plane"}), "Germany")
    found = destinations(combat({"Germany": AIRBORNE}, **WORLD_WAR), "Germany")
    assert "Archangel" in found
    assert "Urals" not in found


def test_a_ferry_takes_one_paratrooper_from_city_to_city():
    """V-UNIT-3: the second city must have been friendly all turn."""
    table = combat({"Germany": AIRBORNE + ", 1 infantry"}, **WORLD_WAR)
    table.play("Germany, Poland, infantry; done")
    assert "carry" not in table.answers("Germany, Finland")
    assert "transport_plane" not in table.answers("Germany, Poland")
    table.play("Germany, Libya, carry")
    assert table.units("Libya") == "germany: 1 paratrooper, 1 transport_plane"
    assert not destinations(table, "Libya")


@pytest.mark.parametrize("aircraft", ["fighter", "tactical_bomber"])
@pytest.mark.parametrize(
    ("carrier", "places"), [("carrier", 2), ("carrier_damaged", 1), ("escort_carrier", 1)]
)
def test_places_on_carriers(carrier, places, aircraft):
    """V-UNIT-7, V-UNIT-11, V-PRO-6."""
    table = noncombat({"Germany": f"germany: 3 {aircraft}", "SZ 5": f"germany: 1 {carrier}"})
    table.play(f"Germany, SZ 5, {aircraft}, {places}")
    assert table.units("SZ 5") == f"germany: {places} {aircraft}, 1 {carrier}"
    assert "SZ 5" not in destinations(table, "Germany")


def test_a_transport_plane_does_not_land_on_a_carrier():
    """B-AIR-3, V-UNIT-11."""
    table = noncombat({"Germany": "germany: 1 transport_plane", "SZ 5": "germany: 1 carrier"})
    assert "SZ 5" not in destinations(table, "Germany")


def test_a_gun_attacks_or_barrages_a_neighbour_and_then_is_done():
    """V-UNIT-8: a barrage needs a land unit to fire at."""
    regions = {"Germany": "germany: 2 aa_gun", "Poland": "neutral: 1 infantry"}
    table = combat(regions, dice=[6])
    assert table.answers("Germany, Poland") == ["move", "barrage"]
    assert "barrage" not in table.answers("Germany, Balkans")
    table.play("Germany, Poland, barrage, 1; Germany, Balkans")
    assert battles(table) == {"Poland", "Balkans"}
    assert not destinations(table.play("done"), "Germany")


@pytest.mark.parametrize("technologies", [[], ["long_range_aircraft"]], ids=["", "long range"])
def test_a_v1_flies_at_most_four_spaces_and_only_at_cities_and_factories(technologies):
    """V-UNIT-9, V-UNIT-10, V-NEU-4."""
    regions = {
        "Germany": "germany: 1 v1_rocket",
        "Scotland": f"{UK}: 1 factory",
        "Iceland": f"{UK}: 1 factory",  # 5 spaces away
    }
    table = combat(regions, powers=knowing("germany", *technologies))
    assert destinations(table, "Germany") == {"France", "England", "Scotland"}
