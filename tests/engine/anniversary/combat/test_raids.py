"""Bombing raids, escorts and interceptors, rockets and V1s, in both editions."""

import pytest

from tests.engine.anniversary.combat.support import BASE, CHOOSE, VARIANT, Front, held

ESCORTS = {"escorts": True}


def _raid(raiders, garrison, dice=(), game=BASE, *, attackers="", damage=0, elsewhere=(), **more):
    """Germany strikes Caucasus, worth 4 and a city in 1939, from Ukraine."""
    regions = {
        "Ukraine": held("germany", f"{raiders}, {attackers}"),
        "Caucasus": held("soviet_union", garrison, damage=damage),
    }
    table = Front(game, regions | dict(elsewhere), dice, **more)
    for kinds in raiders.split(","):
        table.send("Ukraine", "Caucasus", kinds, "raid")
    return table.send("Ukraine", "Caucasus", attackers).go()


def _damage(table):
    return table.region("Caucasus").get("damage", 0)


def _placeable(table, repair):
    table.pass_until("soviet_union", "purchase").play(f"infantry, 5; repair, Caucasus, {repair}")
    table.pass_until("soviet_union", "mobilise").play("infantry")
    if "Caucasus" in table.answers():
        table.play("Caucasus, all")
    return table.region("Caucasus")["units"]["soviet_union"].get("infantry", 0)


@pytest.mark.parametrize(("repair", "units"), [(4, 0), (5, 1), (8, 4)])
def test_damage_is_capped_and_blocks_production_until_repaired(repair, units):
    """Edge case 12; B-SBR-1, B-SBR-2, B-SBR-3."""
    powers = {"soviet_union": {"cash": 30}}
    moscow = {"Russia": "soviet_union: 1 factory"}
    table = _raid("3 bomber", "1 factory", [6, 5, 2], elsewhere=moscow, powers=powers)
    assert table.rolls() == ["Germany rolls 6 5 2"]
    assert _damage(table) == 8
    assert (table.power("soviet_union")["cash"], table.power("soviet_union")["income"]) == (30, 28)
    assert _placeable(table, repair) == units


def test_only_a_gun_fires_at_raiders_and_each_survivor_does_one_die():
    """B-SBR-1, B-SBR-2, B-AA-2."""
    table = _raid("3 bomber", "1 factory, 2 aa_gun, 2 infantry, 1 fighter", [2, 1, 2, 3, 2])
    assert table.values("soviet_union") == [1, 1, 1]
    assert _damage(table) == 5
    assert table.region("Caucasus")["units"]["germany"] == {"bomber": 2}


def test_a_raid_and_a_battle_each_draw_their_own_fire_and_raiders_stay_out_of_the_battle():
    """B-AA-4, B-SBR-2, B-SBR-3: the damage outlasts the capture."""
    garrison = "1 factory, 1 aa_gun, 1 infantry"
    table = _raid("1 bomber", garrison, [6, 3, 6, 1], attackers="1 tank, 1 fighter", damage=2)
    assert table.values("soviet_union") == [1, 1, 2]
    assert table.values("germany") == [0, 3, 3]
    assert (table.owner("Caucasus"), _damage(table)) == ("germany", 5)


def test_a_heavy_bomber_does_the_higher_of_two_dice():
    """B-TECH-16."""
    assert (
        _damage(_raid("2 bomber", "1 factory", [1, 3, 4, 2], tech={"germany": "heavy_bombers"}))
        == 7
    )


def test_a_rocket_does_one_die_within_the_cap_and_nothing_fires_back():
    """B-TECH-6."""
    garrison, rockets = "1 factory, 1 aa_gun, 1 fighter", {"germany": "rockets"}
    table = _raid("1 aa_gun", garrison, [5], tech=rockets, options=ESCORTS)
    assert (table.rolls(), _damage(table)) == (["Germany rolls 5"], 5)
    assert table.units("Ukraine") == "germany: 1 aa_gun"
    table.refuses("Ukraine")
    assert _damage(_raid("1 aa_gun", garrison, [5], tech=rockets, damage=6)) == 8


def test_rockets_fly_three_spaces_one_from_a_territory_and_one_at_a_factory():
    """B-TECH-6."""
    regions = {
        "Bulgaria/Romania": "germany: 2 aa_gun",
        "Poland": "germany: 1 aa_gun",
        **{name: held("soviet_union", "1 factory") for name in ("Caucasus", "Russia", "Urals")},
    }
    table = Front(BASE, regions, tech={"germany": "rockets"})
    assert table.answers("Poland") == ["Caucasus", "Russia"]
    assert "Bulgaria/Romania" not in table.play("Bulgaria/Romania, Caucasus").answers()
    table.play("Poland")
    assert table.log[-1] == "Germany aims 1 AA gun in Poland at Russia"
    Front(BASE, regions).refuses("Poland")


def test_a_rocket_cannot_cross_a_neutral():
    """B-TECH-6: Mongolia lies between Manchuria and Evenki."""
    targets = ("Evenki National Okrug", "Yakut S.S.R.", "Soviet Far East")
    regions = {name: held("soviet_union", "1 factory") for name in targets}
    regions["Manchuria"] = held("japan", "1 aa_gun")
    table = Front(BASE, regions, turn="japan", tech={"japan": "rockets"})
    assert table.answers("Manchuria") == ["Soviet Far East", "Yakut S.S.R."]


def test_the_defender_commits_any_number_of_fighters_before_any_dice():
    """B-ESC-1. Without the option nobody escorts or intercepts."""
    table = _raid("1 bomber", "1 factory, 3 fighter, 1 bomber", options=ESCORTS)
    assert (table.asked, table.answers(), table.rolls()) == (
        "soviet_union",
        ["fighter", "done"],
        [],
    )
    assert table.answers("fighter") == ["1", "2", "all"]
    assert not table.play("done").values("soviet_union")
    assert _raid("1 bomber", "1 factory, 3 fighter").over


def test_the_gun_fires_at_bombers_and_escorts_and_then_the_fighters_fight_one_round():
    """B-ESC-2, B-ESC-3."""
    dice = [1, 6, 6, 6, 1, 2, 2, 4]  # the gun's four, an escort, two interceptors, a bomb
    table = _raid("2 bomber, 2 fighter", "1 factory, 1 aa_gun, 2 fighter", dice, options=ESCORTS)
    table.play("fighter, all")
    assert table.values("soviet_union") == [1, 1, 1, 1, 2, 2]
    assert table.values("germany") == [1, 0]
    assert (
        table.units("Caucasus") == "germany: 1 bomber; soviet_union: 1 aa_gun, 1 fighter, 1 factory"
    )
    assert _damage(table) == 4


def test_jets_escort_at_two_and_the_attacker_may_lose_a_bomber_instead():
    """B-ESC-3."""
    table = _raid(
        "1 bomber, 1 fighter",
        "1 factory, 1 fighter",
        [2, 2],
        options=ESCORTS | CHOOSE,
        tech={"germany": "jet_fighters"},
    )
    table.play("fighter; bomber")
    assert (table.units("Caucasus"), _damage(table)) == (
        "germany: 1 fighter; soviet_union: 1 factory",
        0,
    )


def test_escorts_and_interceptors_join_no_other_battle_and_interceptors_flee_a_capture():
    """B-ESC-4."""
    table = _raid(
        "1 bomber, 1 fighter",
        "1 factory, 2 fighter",
        [6, 6, 1, 1],
        attackers="1 tank",
        options=ESCORTS,
    )
    table.play("fighter, 1; done")
    assert table.values("germany") == [1, 0, 3]
    assert table.values("soviet_union") == [2, 4]
    assert (table.owner("Caucasus"), table.asked) == ("germany", "soviet_union")
    assert table.answers() == ["Eastern Ukraine", "Kazakh S.S.R.", "Persia", "Russia"]
    assert table.play("Russia").units("Russia") == "soviet_union: 1 fighter"


@pytest.mark.parametrize(
    ("garrison", "tech", "value"), [("", "", 1), ("2 aa_gun, 1 factory", "radar", 2)]
)
def test_a_city_fires_one_die_at_each_bomber_and_guns_add_none(garrison, tech, value):
    """V-PRO-3, G-RAID-4, V-UNIT-10."""
    table = _raid("3 bomber", garrison, [value, 3, 3, 2, 3], VARIANT, tech={"soviet_union": tech})
    assert table.values("soviet_union") == [value] * 3
    assert _damage(table) == 5


def test_a_factory_outside_a_city_has_its_own_fire_and_the_usual_cap():
    """V-PRO-3."""
    regions = {
        "Bulgaria/Romania": held("germany", "2 bomber", dormant=False),
        "Ukraine": "soviet_union: 1 factory",
    }
    table = (
        Front(VARIANT, regions, [1, 2, 6])
        .send("Bulgaria/Romania", "Ukraine", "2 bomber", "raid")
        .go()
    )
    assert table.region("Ukraine")["damage"] == 4
    assert table.region("Ukraine")["units"]["germany"] == {"bomber": 1}


def test_built_in_fire_is_silent_in_a_battle_and_tactical_bombers_do_not_raid():
    """V-PRO-3, G-RAID-4."""
    regions = {
        "Ukraine": held("germany", "1 tactical_bomber"),
        "Caucasus": "soviet_union: 1 infantry, 1 factory",
    }
    table = Front(VARIANT, regions).refuses("Ukraine, Caucasus, tactical_bomber, raid")
    assert table.play("Ukraine, Caucasus").go().values("soviet_union") == [2]


def test_in_1939_everything_fights_at_one_before_the_flak_which_spares_the_escort():
    """G-RAID-2, G-RAID-3, V-CBT-3."""
    dice = [2, 2, 1, 2, 1, 2, 3]  # three raiders, the interceptor, the city's two, a bomb
    table = _raid("2 bomber, 1 tactical_bomber", "1 tactical_bomber", dice, VARIANT)
    table.play("tactical_bomber")
    assert table.values("germany") == [1, 1, 1, 0]
    assert table.values("soviet_union") == [1, 1, 1]
    assert (table.units("Caucasus"), _damage(table)) == ("germany: 1 tactical_bomber, 1 bomber", 3)


def test_in_1939_jets_hit_on_two_and_each_side_picks_its_losses():
    """G-RAID-2, V-UNIT-10."""
    jets = {"germany": "jet_fighters", "soviet_union": "jet_fighters"}
    table = _raid("1 bomber, 1 fighter", "1 fighter", [6, 6, 2], VARIANT, tech=jets, options=CHOOSE)
    table.play("fighter")
    assert (table.values("germany"), table.values("soviet_union")) == ([2, 1], [2])
    assert (table.asked, table.answers()) == ("germany", ["fighter", "bomber"])


def test_in_1939_one_aircraft_escorts_and_one_intercepts():
    """V-CBT-3, G-RAID-1."""
    regions = {
        "Ukraine": held("germany", "1 bomber, 2 fighter"),
        "Caucasus": "soviet_union: 2 fighter, 1 tactical_bomber",
    }
    table = Front(VARIANT, regions).send("Ukraine", "Caucasus", "bomber", "raid")
    table.send("Ukraine", "Caucasus", "fighter", "raid")
    table.refuses("Ukraine, Caucasus, fighter, raid").go()
    assert table.answers() == ["fighter", "tactical_bomber", "done"]
    assert table.play("fighter").over
    assert table.values("soviet_union") == [1, 1]


@pytest.mark.parametrize(
    ("answer", "dice", "values", "damage"),
    [
        ("done", [2, 5], [1], 5),
        ("done", [1, 5], [1], 0),
        ("fighter", [2, 2, 5], [1, 1], 5),
        ("fighter", [1, 2, 5], [1], 0),
    ],
)
def test_a_v1_is_used_up_and_does_one_die_unless_it_is_hit_first(answer, dice, values, damage):
    """V-UNIT-9, V-PRO-3."""
    table = _raid("1 v1_rocket", "1 fighter", dice, VARIANT).play(answer)
    assert (table.values("soviet_union"), _damage(table)) == (values, damage)
    assert (table.units("Ukraine"), table.units("Caucasus")) == ("", "soviet_union: 1 fighter")
    assert "Germany has used up 1 V1 rocket on Caucasus" in table.log
    assert not [line for line in table.log if " loses " in line]


def test_radar_hits_a_v1_on_two_and_heavy_bombers_do_not_help_it():
    """V-UNIT-10."""
    tech = {"soviet_union": "radar", "germany": "heavy_bombers"}
    assert _damage(_raid("2 v1_rocket", "", [2, 3, 1, 6], VARIANT, tech=tech)) == 1


def test_a_v1_is_never_a_casualty_and_is_destroyed_with_its_territory():
    """V-UNIT-9."""
    regions = {
        "Ukraine": held("germany", "1 infantry, 1 v1_rocket"),
        "Caucasus": "soviet_union: 2 artillery, 1 fighter",
    }
    raided = (
        Front(VARIANT, regions, [1], turn="soviet_union")
        .send("Caucasus", "Ukraine", "fighter")
        .go()
    )
    assert raided.region("Ukraine")["units"]["germany"] == {"v1_rocket": 1}
    taken = (
        Front(VARIANT, regions, [1], turn="soviet_union")
        .send("Caucasus", "Ukraine", "2 artillery")
        .go()
    )
    assert taken.units("Ukraine") == "soviet_union: 2 artillery"


def test_the_log_calls_only_the_outward_flight_a_raid():
    table = _raid("1 bomber", "1 factory", [3])
    table.play("Caucasus, Ukraine")
    (raid,) = [line for line in table.log if "on a raid" in line]
    assert "against Caucasus" in raid
    assert any("moves 1 bomber from Caucasus to Ukraine" in line for line in table.log)
