"""Fortifications, battles of one round, scrambling, garrisons and guests in 1939."""

import pytest

from tests.engine.anniversary.combat.support import BASE, CHOOSE, VARIANT, Front, held

GARRISON = "1 infantry, 1 paratrooper, 1 mechanized, 1 artillery, 1 tank_destroyer"
FORTIFIED, OPEN = [3, 3, 2, 3, 2], [2, 2, 2, 2, 2]


@pytest.mark.parametrize(
    ("power", "origins", "holder", "target", "values"),
    [
        ("germany", ["Germany"], "france", "France", FORTIFIED),
        ("germany", ["Northwestern Europe"], "france", "France", OPEN),
        ("france", ["France"], "germany", "Germany", FORTIFIED),
        ("france", ["Northwestern Europe", "France"], "germany", "Germany", FORTIFIED),
        ("france", ["Northwestern Europe"], "germany", "Germany", OPEN),
        ("soviet_union", ["Karelia"], "germany", "Finland", FORTIFIED),
        ("soviet_union", ["Norway"], "germany", "Finland", OPEN),
        ("germany", ["Finland"], "soviet_union", "Karelia", OPEN),
    ],
)
def test_a_fortification_faces_one_border(power, origins, holder, target, values):
    """V-CBT-1."""
    regions = {origin: held(power, "1 infantry", dormant=False) for origin in origins}
    table = Front(VARIANT, regions | {target: held(holder, GARRISON)}, turn=power)
    for origin in origins:
        table.send(origin, target, "infantry")
    assert table.go().values(holder) == values


def test_aircraft_across_the_border_do_not_trigger_it():
    """V-CBT-1."""
    regions = {"Germany": "germany: 1 fighter", "France": f"france: {GARRISON}"}
    assert (
        Front(VARIANT, regions).send("Germany", "France", "fighter").go().values("france") == OPEN
    )


@pytest.mark.parametrize(
    ("holder", "target", "values"),
    [("france", "France", OPEN), ("united_kingdom", "Gibraltar", FORTIFIED)],
)
def test_a_landing_triggers_only_gibraltars(holder, target, values):
    """V-CBT-1."""
    regions = {"SZ 13": "germany: 1 transport, 1 infantry", target: held(holder, GARRISON)}
    table = Front(VARIANT, regions, [6, 1]).play(f"SZ 13, {target}").go()
    assert table.values(holder) == values


def test_a_fortification_holds_every_round_for_allies_too_and_falls_with_its_territory():
    """V-CBT-1."""
    regions = {"Germany": "germany: 1 tank", "France": "uk: 1 infantry"}
    table = Front(VARIANT, regions, [6, 6, 1, 6]).send("Germany", "France", "tank").go()
    assert table.region("France")["fortification"]
    assert table.play("fight").values("united_kingdom") == [3, 3]
    assert not table.region("France")["fortification"]


def _scandinavia(target, origin, dice=(), game=VARIANT):
    regions = {
        origin: held("germany", "1 infantry, 1 fighter", dormant=False),
        "SZ 5": "germany: 1 transport, 1 artillery",
        target: held("soviet_union", "2 infantry"),
    }
    table = Front(game, regions, dice).send(origin, target, "infantry, fighter")
    return table.play(f"SZ 5, {target}").go()


@pytest.mark.parametrize(("target", "origin"), [("Finland", "Norway"), ("Norway", "Finland")])
def test_after_one_round_the_attackers_go_back_by_land_sea_and_air(target, origin):
    """V-CBT-2."""
    table = _scandinavia(target, origin, [1])
    assert (table.over, table.owner(target)) == (True, "soviet_union")
    assert table.units(target) == "germany: 1 fighter; soviet_union: 1 infantry"
    assert table.units(origin) == "germany: 1 infantry"
    assert table.region("SZ 5")["holds"][0]["aboard"] == {"germany": {"artillery": 1}}
    table.refuses("SZ 5")
    assert "fight" in _scandinavia(target, origin, [1], BASE).answers()


def test_one_round_can_be_enough():
    """V-CBT-2."""
    table = _scandinavia("Norway", "Finland", [1, 1])
    assert table.units("Norway") == "germany: 1 infantry, 1 artillery, 1 fighter"
    assert (table.owner("Norway"), table.units("SZ 5")) == ("germany", "germany: 1 transport")


def test_after_one_round_the_attacker_picks_the_way_back_and_paratroopers_are_lost():
    """V-CBT-2."""
    regions = {
        "Karelia": held("germany", "1 infantry, 1 paratrooper, 1 transport_plane"),
        "Norway": held("germany", "1 infantry"),
        "Finland": held("soviet_union", "1 infantry"),
    }
    table = Front(VARIANT, regions).send("Karelia", "Finland", "transport_plane", "carry")
    table.send("Karelia", "Finland", "infantry").send("Norway", "Finland", "infantry").go()
    table.refuses("fight", "lasts one round").play("Norway")
    assert table.units("Norway") == "germany: 2 infantry"
    assert table.units("Finland") == "germany: 1 transport_plane; soviet_union: 1 infantry"


def _channel(regions, dice=(), game=VARIANT):
    """A German cruiser attacks a British destroyer in SZ 7."""
    fleets = {"SZ 6": "germany: 1 cruiser", "SZ 7": "uk: 1 destroyer"}
    return Front(game, fleets | regions, dice).send("SZ 6", "SZ 7", "cruiser").go()


def test_each_city_scrambles_one_fighter_or_tactical_bomber_after_the_combat_move():
    """V-CBT-3, G-SCR-1, G-SCR-2, G-SCR-3, G-SCR-5, G-SCR-6."""
    table = _channel(
        {"England": "uk: 2 fighter, 1 tactical_bomber, 1 bomber", "France": "france: 2 fighter"}
    )
    assert (table.asked, table.answers(), table.rolls()) == ("france", ["SZ 7", "done"], [])
    table.play("SZ 7")
    assert (table.asked, table.answers("SZ 7")) == (
        "united_kingdom",
        ["fighter", "tactical_bomber"],
    )
    table.play("SZ 7, tactical_bomber")
    assert table.values("united_kingdom") + table.values("france") == [4, 2, 2]
    assert table.play("SZ 6").units("SZ 7") == "united_kingdom: 1 destroyer"
    assert table.units("France") == "france: 2 fighter"
    assert table.units("England") == "united_kingdom: 2 fighter, 1 tactical_bomber, 1 bomber"


@pytest.mark.parametrize(
    ("game", "regions", "asked"),
    [
        (VARIANT, {"England": "soviet_union: 1 fighter"}, "soviet_union"),
        (VARIANT, {"England": "us: 1 fighter"}, "germany"),
        (VARIANT, {"Northwestern Europe": held("united_kingdom", "1 fighter")}, "germany"),
        (BASE, {"United Kingdom": "uk: 1 fighter"}, "germany"),
    ],
)
def test_only_aircraft_at_war_with_the_attacker_scramble_and_only_from_a_city(game, regions, asked):
    """G-SCR-1, V-CBT-3."""
    assert _channel(regions, game=game).asked == asked


def _landing(target, fleet, dice=(), more=()):
    regions = {
        "SZ 6": f"germany: 1 transport, 1 artillery, {fleet}",
        "England": "uk: 1 fighter",
        "Scotland": "uk: 1 infantry",
    }
    table = Front(VARIANT, regions | dict(more), dice)
    return table.play(f"SZ 6, {target}, artillery").go()


def test_a_scramble_against_any_landing_forces_a_sea_battle_in_place_of_bombardment():
    """G-SCR-2, G-SCR-4."""
    assert "bombard" in _landing("Scotland", "1 cruiser").play("done").question
    table = _landing("Scotland", "1 cruiser", [1, 6, 1, 6]).play("SZ 6")
    assert table.values("germany") == [3, 2]
    assert (table.owner("Scotland"), table.units("England")) == ("germany", "")


def test_troops_do_not_land_while_a_scrambled_aircraft_lives():
    """G-SCR-4."""
    table = _landing("England", "1 submarine", [6] * 3 + [1]).play("SZ 6")
    table.pass_until(phase="noncombat_move")
    assert (table.owner("England"), table.units("England")) == (
        "united_kingdom",
        "united_kingdom: 1 fighter",
    )


def test_ignored_ships_join_a_scramble():
    """G-SCR-4."""
    zone = {"SZ 6": "germany: 1 transport, 1 artillery, 1 destroyer; uk: 1 submarine"}
    table = _landing("Scotland", "", [6, 1, 1], zone).play("no; SZ 6")
    assert table.values("united_kingdom") == [4, 1]


def test_unescorted_transports_face_one_round_and_may_then_retreat():
    """G-SCR-5."""
    regions = {"SZ 5": "germany: 1 transport, 1 artillery", "England": "uk: 1 fighter"}
    table = Front(VARIANT, regions).play("SZ 5, SZ 6, transport; Scotland").go().play("SZ 6")
    assert (table.values("united_kingdom"), table.answers()) == ([4], ["SZ 5", "fight"])
    assert table.play("SZ 5").owner("Scotland") == "united_kingdom"


def test_a_scrambled_aircraft_misses_the_battle_at_home_and_must_then_land_elsewhere():
    """G-SCR-5, G-SCR-6."""
    regions = {
        "SZ 6": "germany: 1 cruiser",
        "SZ 7": "uk: 1 destroyer",
        "England": "uk: 1 fighter",
        "Scotland": held("germany", "1 infantry"),
        "SZ 12": "uk: 1 carrier",
    }
    table = Front(VARIANT, regions).send("SZ 6", "SZ 7", "cruiser")
    table.send("Scotland", "England", "infantry").go().play("SZ 7; England; SZ 6")
    assert table.owner("England") == "germany"
    assert (table.asked, table.answers()) == ("united_kingdom", ["France", "SZ 12"])


def test_every_unit_in_a_territory_shares_its_defence_and_its_fate():
    """V-POL-12."""
    regions = {"Libya": held("germany", "2 artillery"), "Egypt": "uk: 1 infantry; us: 1 infantry"}
    table = Front(VARIANT, regions, [1, 1]).send("Libya", "Egypt", "2 artillery").go()
    assert table.values("united_kingdom") == [2, 2]
    assert table.units("Egypt") == "germany: 2 artillery"
    assert table.power("united_states")["at_war"] == []


def test_what_is_aboard_a_ship_shares_its_fate_and_ships_at_peace_stay_out():
    """V-POL-12."""
    fleet = "uk: 1 escort_carrier, 1 transport; us: 1 fighter, 1 infantry, 1 cruiser"
    table = Front(VARIANT, {"SZ 6": "germany: 2 cruiser", "SZ 7": fleet}, [1, 1])
    table.send("SZ 6", "SZ 7", "2 cruiser").go()
    assert table.values("united_kingdom") + table.values("united_states") == [4, 1]
    assert table.units("SZ 7") == "germany: 2 cruiser; united_states: 1 cruiser"
    assert table.power("united_states")["at_war"] == []


def test_an_enemys_aircraft_aboard_a_ship_at_peace_stays_out():
    """V-POL-12."""
    holds = [{"owner": "us", "unit": "carrier", "aboard": {"uk": "1 fighter"}}]
    fleet = {"units": "uk: 1 destroyer, 1 fighter; us: 1 carrier", "holds": holds}
    table = _channel({"SZ 7": fleet}, [1])
    assert table.values("united_kingdom") == [2]
    assert (
        table.units("SZ 7")
        == "germany: 1 cruiser; united_kingdom: 1 fighter; united_states: 1 carrier"
    )


@pytest.mark.parametrize(
    ("power", "origin", "holder", "target"),
    [
        ("germany", "Germany", "neutral", "Poland"),
        ("soviet_union", "Ukraine", "germany", "Bulgaria/Romania"),
    ],
)
@pytest.mark.parametrize(("mission", "kind"), [("move", "artillery"), ("barrage", "aa_gun")])
def test_a_garrison_takes_losses_in_the_automatic_order(
    power, origin, holder, target, mission, kind
):
    """V-NEU-4."""
    regions = {origin: held(power, kind), target: f"{holder}: 1 infantry, 1 artillery"}
    table = Front(VARIANT, regions, [1], turn=power, options=CHOOSE)
    table.send(origin, target, kind, mission).go()
    assert (table.asked, table.region(target)["units"][holder]) == (power, {"artillery": 1})


def test_a_neutral_city_neither_scrambles_nor_can_be_raided():
    """V-NEU-4."""
    regions = {
        "Germany": "germany: 1 bomber",
        "SZ 5": "germany: 1 transport, 1 infantry",
        "Poland": "neutral: 1 fighter",
    }
    table = Front(VARIANT, regions, [1]).refuses("Germany, Poland, bomber, raid")
    assert table.play("SZ 5, Poland").go().owner("Poland") == "germany"
