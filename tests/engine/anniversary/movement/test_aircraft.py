"""Flight, and the duty to have somewhere to land."""

import pytest

from tests.engine.anniversary.movement.support import (
    WORLD_WAR,
    battles,
    combat,
    destinations,
    held,
    knowing,
    noncombat,
    zones,
)

UK, US = "united_kingdom", "united_states"
# Each is one space further from Morocco/Algeria.
ROAD = [
    *("Libya", "Egypt", "Trans-Jordan", "Persia", "India", "Burma"),
    *("Kwangtung", "Kiangsu", "Manchuria"),
]


@pytest.mark.parametrize("long_range", [False, True])
@pytest.mark.parametrize(
    ("game", "aircraft", "spaces"),
    [
        ("aa-1941", "fighter", 4),
        ("aa-1941", "bomber", 6),
        ("aa-1939", "fighter", 3),
        ("aa-1939", "tactical_bomber", 4),
        ("aa-1939", "bomber", 6),
        ("aa-1939", "transport_plane", 6),
    ],
)
def test_range(game, aircraft, spaces, long_range):
    """B-UNIT-6, B-UNIT-7, B-TECH-15, V-UNIT-10."""
    regions = {name: held("germany") for name in ROAD}
    regions["Morocco/Algeria"] = held("germany", f"germany: 1 {aircraft}")
    powers = knowing("germany", *["long_range_aircraft"] * long_range)
    table = noncombat(regions, game=game, powers=powers)
    assert destinations(table, "Morocco/Algeria") & set(ROAD) == set(
        ROAD[: spaces + 2 * long_range]
    )


def test_every_space_counts_but_the_carriers_own():
    """B-AIR-1: Japan to Formosa by sea is 3, and from a carrier off Japan it is 2."""
    regions = {"Japan": "japan: 1 fighter", "SZ 62": "japan: 1 carrier, 1 fighter"}
    regions["Philippine Islands"] = regions["Borneo"] = held("japan")
    table = noncombat(regions, "japan")
    islands = {"Philippine Islands", "Borneo"}
    assert destinations(table, "Japan") & islands == {"Philippine Islands"}
    assert destinations(table, "SZ 62") & islands == islands


def test_one_allowance_covers_both_move_phases():
    """B-AIR-1, B-NCM-1."""
    regions = {"Germany": "germany: 1 fighter, 1 bomber", "Belorussia": "soviet_union: 1 infantry"}
    table = combat(regions, dice=[1, 6])
    assert table.play("Germany, Belorussia").units("Germany") == "germany: 1 fighter"
    table.play("done")
    assert {"Germany", "Norway"} <= destinations(table, "Belorussia")
    assert "France" not in destinations(table, "Belorussia")


def test_aircraft_cross_hostile_spaces_without_drawing_fire():
    """B-AIR-2."""
    regions = {
        "Poland": "germany: 1 bomber",
        "Belorussia": "soviet_union: 1 infantry",
        **dict.fromkeys(("Baltic States", "East Poland"), "soviet_union: 1 aa_gun, 1 fighter"),
    }
    table = combat(regions, dice=[1, 6]).play("Poland, Belorussia; done; Belorussia, Poland")
    assert table.units("Poland") == "germany: 1 bomber"
    assert len(table.rolls()) == 2


def test_neutrals_are_not_overflown():
    """B-MAP-4: across the Sahara or Mongolia these would be in range."""
    found = destinations(combat({"Libya": "germany: 1 fighter"}), "Libya")
    assert "Anglo-Egypt Sudan" in found
    assert "French Equatorial Africa" not in found
    regions = {"Manchuria": "germany: 1 fighter", "Russia": held("germany")}
    found = destinations(noncombat(regions | {"Novosibirsk": held("germany")}), "Manchuria")
    assert "Novosibirsk" in found
    assert "Russia" not in found


def test_a_combat_move_needs_a_landing_spot():
    """B-AIR-3, B-AIR-4: a territory that is about to be taken is none."""
    table = combat({"Poland": "germany: 1 fighter, 1 tank"})
    table.play("Poland, Belorussia, tank, East Poland")
    assert "Eastern Ukraine" in destinations(table, "Poland")
    assert "Russia" not in destinations(table, "Poland")


def test_aircraft_land_only_where_their_side_held_the_land_all_turn():
    """B-AIR-3, B-NCM-6."""
    regions = {"Poland": "germany: 1 fighter, 1 infantry", "Germany": "germany: 1 bomber"}
    table = combat(regions).play("Poland, East Poland, all; done")
    assert table.owner("East Poland") == "germany"
    assert "East Poland" not in destinations(table, "Germany")
    assert "Balkans" in destinations(table, "East Poland")
    table.refuses("done", "has not landed")


@pytest.mark.parametrize("owner", ["germany", "italy"])
def test_a_friendly_carrier_has_two_places_for_fighters_only(owner):
    """B-AIR-3."""
    table = noncombat({"Germany": "germany: 3 fighter, 1 bomber", "SZ 5": f"{owner}: 1 carrier"})
    table.refuses("Germany, SZ 5, fighter, 3", "the most is 2").play("Germany, SZ 5, fighter, 2")
    assert "SZ 5" not in destinations(table, "Germany")


def test_a_fighter_may_count_on_a_carrier_that_is_not_built_yet():
    """B-AIR-3, B-NCM-7, edge case 1."""
    regions = {"United Kingdom": f"{UK}: 1 fighter, 1 factory", "SZ 5": "germany: 1 destroyer"}

    def after_the_battle():
        powers = {UK: {"unplaced": "1 carrier, 8 infantry"}}
        return combat(regions, UK, powers=powers, dice=[1, 6]).play("United Kingdom, SZ 5; done")

    table = after_the_battle()
    assert {name for name in destinations(table, "SZ 5") if "SZ" in name} == zones(3, 6, 7)
    table.play("SZ 5, SZ 7; done")
    assert table.units("SZ 7") == f"{UK}: 1 fighter, 1 carrier"
    table.refuses("infantry, 8", "the most is 7")

    table = after_the_battle().play("SZ 5, United Kingdom; done; carrier, SZ 7; done")
    assert table.units("SZ 7") == f"{UK}: 1 carrier"
    assert table.units("United Kingdom") == f"{UK}: 1 fighter, 1 factory"


def test_a_carrier_that_no_factory_can_build_is_no_landing_spot():
    """B-AIR-3, B-MOB-2."""
    regions = {"United Kingdom": {"units": f"{UK}: 1 fighter, 1 factory", "damage": 8}}
    table = noncombat(regions, UK, powers={UK: {"unplaced": "1 carrier"}})
    assert not destinations(table, "United Kingdom") & zones(2, 3, 6, 7, 8)


def pacific_raid(carriers):
    regions = {"Japan": "japan: 2 fighter", "SZ 51": f"japan: {carriers} carrier"}
    return combat(regions | dict.fromkeys(zones(46, 53), f"{US}: 1 transport"), "japan")


@pytest.mark.parametrize(("one", "other"), [("SZ 46", "SZ 53"), ("SZ 53", "SZ 46")])
def test_one_carrier_is_not_promised_to_two_zones(one, other):
    """B-AIR-4, edge case 2."""
    table = pacific_raid(1).play(f"Japan, {one}, fighter, 1")
    assert destinations(table, "Japan") & zones(46, 53) == {one}
    table = pacific_raid(2).play(f"Japan, {one}, fighter, 1; Japan, {other}")
    assert battles(table) == zones(46, 53)


def test_a_carrier_that_is_counted_on_must_come():
    """B-AIR-5, B-NCM-7, edge case 2."""
    table = pacific_raid(1)
    assert destinations(table, "SZ 51") == zones(46, 53)
    table.play("Japan, SZ 53, fighter, 2")
    assert destinations(table, "SZ 51") == zones(53)
    table.play("done")
    assert destinations(table, "SZ 51") == zones(53)
    table.refuses("done", "has not landed").play("SZ 51, SZ 53; done")
    assert table.units("SZ 53") == "japan: 2 fighter, 1 carrier"


FAR_STRIKE = {"Japan": "japan: 1 fighter", "SZ 53": f"{US}: 1 destroyer"}


def test_a_carrier_is_free_once_its_fighter_has_died():
    """B-AIR-5."""
    table = combat(FAR_STRIKE | {"SZ 51": "japan: 1 carrier"}, "japan", dice=[6, 1])
    table.play("Japan, SZ 53; done")
    assert "SZ 60" in destinations(table, "SZ 51")
    assert "done" in table.answers()


def test_a_carrier_may_plan_to_sail_through_a_zone_under_attack():
    """B-AIR-4, B-NCM-6: if the attack fails, the fighter is lost."""
    regions = FAR_STRIKE | {
        "SZ 50": "japan: 1 carrier, 1 cruiser",
        "SZ 51": f"{US}: 1 destroyer",
    }
    table = combat(regions, "japan", dice=[6, 1, 1, 6])
    assert "SZ 53" not in destinations(table, "Japan")
    table.play("SZ 50, SZ 51, cruiser, SZ 50; Japan, SZ 53; done; SZ 51")
    assert table.units("SZ 53") == "japan: 1 fighter"
    assert not destinations(table, "SZ 53")
    assert table.play("done").units("SZ 53") == ""


def test_a_carrier_in_a_battle_is_not_counted_on_to_leave_it():
    """B-AIR-4, B-MOVE-9."""
    table = combat(FAR_STRIKE | {"SZ 51": f"japan: 1 carrier; {US}: 1 cruiser"}, "japan")
    assert "SZ 53" not in destinations(table, "Japan")


def test_a_carrier_that_is_counted_on_starts_no_optional_battle():
    """B-AIR-5, B-MOVE-10."""
    regions = FAR_STRIKE | {"SZ 51": f"japan: 1 carrier; {US}: 1 transport"}
    table = combat(regions | {"SZ 60": "japan: 1 cruiser"}, "japan", dice=[1, 6])
    assert "SZ 51" in destinations(table, "SZ 60")
    table.play("Japan, SZ 53")
    assert "SZ 51" not in destinations(table, "SZ 60")
    assert table.play("done").units("SZ 51") == f"japan: 1 carrier; {US}: 1 transport"


def test_a_fighter_gains_no_range_from_its_carrier():
    """B-AIR-6."""
    regions = {"SZ 5": "germany: 1 carrier, 1 fighter", "Eastern Canada": held("germany")}
    regions["Iceland"] = regions["Eastern United States"] = held("germany")
    table = noncombat(regions).play("SZ 5, SZ 3, carrier")
    assert table.units("SZ 5") == "germany: 1 fighter"
    assert "Iceland" in destinations(table, "SZ 5")
    assert "Eastern Canada" not in destinations(table, "SZ 5")
    table = noncombat(regions).play("SZ 5, SZ 3, all")
    assert table.units("SZ 3") == "germany: 1 fighter, 1 carrier"
    assert not destinations(table, "SZ 3")


def test_a_guest_is_cargo_that_stays_with_its_carrier():
    """B-AIR-7."""
    table = noncombat({"SZ 5": "germany: 2 carrier; italy: 1 fighter"})
    table.play("SZ 5, SZ 6, carrier, with fighter")
    assert table.units("SZ 6") == "germany: 1 carrier; italy: 1 fighter"
    table.play("SZ 5, SZ 7; done").pass_until("italy", "noncombat_move")
    table.play("SZ 6, Norway")
    assert (table.units("SZ 6"), table.units("Norway")) == (
        "germany: 1 carrier",
        "italy: 1 fighter",
    )


def test_a_guest_neither_fires_nor_takes_hits_and_sinks_with_its_carrier():
    """B-AIR-7."""
    regions = {"SZ 5": "germany: 1 carrier; italy: 2 fighter", "SZ 6": f"{UK}: 1 cruiser"}
    table = combat(regions, dice=[2, 1]).play("SZ 5, SZ 6; done")
    assert table.units("SZ 6") == f"{UK}: 1 cruiser"
    assert len(table.rolls()) == 2


def test_a_fighter_chooses_between_its_own_carrier_and_an_allys():
    """B-AIR-7."""
    regions = {"Germany": "germany: 1 fighter", "SZ 5": "germany: 1 carrier; italy: 1 carrier"}
    guest = noncombat(regions).play("Germany, SZ 5; done; italy")
    assert guest.region("SZ 5")["holds"] == [
        {"owner": "italy", "unit": "carrier", "aboard": {"germany": {"fighter": 1}}}
    ]
    assert "holds" not in noncombat(regions).play("Germany, SZ 5; done; germany").region("SZ 5")


def test_nothing_takes_the_place_that_a_fighter_needs():
    """B-NCM-7."""
    regions = FAR_STRIKE | {"SZ 51": "japan: 1 carrier", "Caroline Islands": "japan: 2 fighter"}
    table = combat(regions, "japan", dice=[1, 6]).play("Japan, SZ 53; done")
    assert "SZ 51" not in destinations(table, "Caroline Islands")
    table.play("Caroline Islands, SZ 53")
    assert table.units("Caroline Islands") == "japan: 1 fighter"
    assert "SZ 53" not in destinations(table, "Caroline Islands")


def test_a_landing_ends_the_move_of_fighter_and_carrier():
    """B-NCM-7."""
    table = noncombat({"Germany": "germany: 1 fighter", "SZ 5": "germany: 1 carrier"})
    assert not destinations(table.play("Germany, SZ 5"), "SZ 5")


def test_a_bomber_carries_one_infantry_to_the_first_hostile_territory():
    """B-TECH-7: even an empty one."""
    regions = {"Germany": "germany: 2 bomber, 3 infantry"}
    table = combat(regions, powers=knowing("germany", "paratroopers"))
    assert "carry" not in table.answers("Germany, Belorussia")
    table.refuses("Germany, East Poland, bomber, carry, 3", "the most is 2")
    table.play("Germany, East Poland, bomber, carry, 2; done")
    assert table.units("East Poland") == "germany: 2 infantry, 2 bomber"
    assert table.owner("East Poland") == "germany"
    assert "carry" not in combat(regions).answers("Germany, East Poland")


def test_a_laden_bomber_flies_over_a_blitzed_territory():
    """B-TECH-7."""
    regions = {"Germany": "germany: 1 bomber, 1 infantry", "Poland": "germany: 1 tank"}
    table = combat(regions, powers=knowing("germany", "paratroopers"))
    table.play("Poland, Poland, East Poland; Germany, Belorussia, bomber, carry")
    assert table.units("Belorussia") == "germany: 1 infantry, 1 bomber"


def test_a_laden_bomber_does_not_raid_and_takes_only_unmoved_infantry():
    """B-TECH-7, B-MOVE-12."""
    regions = {
        "Finland": "germany: 1 bomber, 1 infantry, 1 artillery",
        "Karelia S.S.R.": "soviet_union: 1 factory",
    }
    table = combat(regions, powers=knowing("germany", "paratroopers"))
    assert table.answers("Finland, Karelia S.S.R., bomber") == ["move", "raid", "carry"]
    table.play("Finland, Karelia S.S.R., infantry")
    assert table.answers("Finland, Karelia S.S.R., bomber") == ["move", "raid"]


@pytest.mark.parametrize(("mission", "damage", "left"), [("raid", 2, 1), ("move", 0, 0)])
def test_a_bomber_raids_or_fights_as_declared(mission, damage, left):
    """B-MOVE-12."""
    regions = {
        "Finland": "germany: 1 bomber",
        "Karelia S.S.R.": "soviet_union: 1 factory, 1 infantry",
    }
    table = combat(regions, dice=[2, 6]).play(f"Finland, Karelia S.S.R., bomber, {mission}; done")
    karelia = table.region("Karelia S.S.R.")
    assert karelia.get("damage", 0) == damage
    assert karelia["units"]["soviet_union"].get("infantry", 0) == left


def test_an_aircraft_in_an_assault_fights_at_sea_or_on_land_but_not_both():
    """B-MOVE-12."""
    regions = {
        "SZ 5": "germany: 1 transport, 1 infantry",
        "Norway": "germany: 1 fighter",
        "SZ 6": f"{UK}: 1 destroyer",
        "United Kingdom": f"{UK}: 1 infantry",
    }
    table = combat(regions, dice=[1, 6, 6, 1])
    table.play("Norway, SZ 6; SZ 5, SZ 6; SZ 6, United Kingdom; done")
    assert table.units("United Kingdom") == f"{UK}: 1 infantry"
    assert table.units("SZ 6") == "germany: 1 fighter, 1 transport"


def test_a_fighter_that_stays_to_fight_may_clear_a_carriers_way():
    """B-AIR-4, B-MOVE-9: an escort carrier alone could hit nothing."""
    regions = {
        "Japan": "japan: 1 tactical_bomber",
        "SZ 50": "japan: 1 carrier",
        "SZ 53": f"{US}: 1 destroyer",
    }
    for aboard in (0, 1):
        regions["SZ 51"] = f"japan: 1 escort_carrier, {aboard} fighter; {US}: 1 cruiser"
        table = combat(regions, "japan", "aa-1939", **WORLD_WAR)
        assert ("SZ 53" in destinations(table, "Japan")) == aboard
