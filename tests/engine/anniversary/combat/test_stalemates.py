"""Land battles in which neither side can hit the other, which only a variant can have."""

import pytest

from tests.engine.anniversary.combat.support import BASE, VARIANT, Front, held, land_battle
from warboard.engine import load_ruleset
from warboard.engine.anniversary.odds import battle_odds

HARMLESS = {"units": {"infantry": {"attack": 0, "defence": 0}}}
FIRST_REVISION = HARMLESS | {"revision": 0}


@pytest.mark.parametrize("game", [BASE, VARIANT])
def test_stalemated_attackers_retreat(game):
    """B-CBT-15."""
    table = land_battle("2 infantry", "1 infantry", game=game, options=HARMLESS)
    assert (table.over, table.rolls(), table.owner("East Poland")) == (True, [], "soviet_union")
    assert table.units("East Poland") == "soviet_union: 1 infantry"
    assert table.units("Poland") == "germany: 2 infantry"
    assert "Poland" not in table.answers()


def test_a_transport_plane_alone_stalemates_infantry_that_cannot_attack():
    """B-CBT-15, V-UNIT-3."""
    options = {"units": {"infantry": {"attack": 0}}}
    table = land_battle("1 infantry", "1 transport_plane", game=VARIANT, options=options)
    assert table.units("East Poland") == "soviet_union: 1 transport_plane"
    assert table.units("Poland") == "germany: 1 infantry"


def test_a_stalemate_may_come_after_a_round():
    """B-CBT-15."""
    losses = {"loss_order": ["tank", "infantry"]}
    force = "1 infantry, 1 tank"
    table = land_battle(force, force, [1, 1], options=HARMLESS | losses)
    assert (table.over, table.units("Poland")) == (True, "germany: 1 infantry")
    assert table.units("East Poland") == "soviet_union: 1 infantry"


def test_the_attacker_picks_the_way_back_and_the_seaborne_go_aboard():
    """B-CBT-15, B-RET-2."""
    regions = {
        "Poland": held("germany", "1 infantry"),
        "East Poland": held("germany", "1 infantry"),
        "SZ 5": "germany: 1 transport, 1 infantry",
        "Baltic States": held("soviet_union", "1 infantry"),
    }
    table = Front(BASE, regions, options=HARMLESS).send("Poland", "Baltic States", "infantry")
    table.send("East Poland", "Baltic States", "infantry").play("SZ 5, Baltic States").go()
    assert sorted(table.answers()) == ["East Poland", "Poland"]
    table.refuses("fight", "neither side can hit").play("Poland")
    assert (table.over, table.units("Poland")) == (True, "germany: 2 infantry")
    assert table.units("Baltic States") == "soviet_union: 1 infantry"
    assert table.region("SZ 5")["holds"][0]["aboard"] == {"germany": {"infantry": 1}}


def test_stalemated_paratroopers_have_no_way_back():
    """B-CBT-15, V-UNIT-3."""
    regions = {
        "Poland": held("germany", "1 paratrooper, 1 transport_plane"),
        "East Poland": held("soviet_union", "1 infantry"),
    }
    options = {"units": {"infantry": {"defence": 0}, "paratrooper": {"attack": 0}}}
    table = Front(VARIANT, regions, options=options)
    table.send("Poland", "East Poland", "transport_plane", "carry").go()
    assert "Germany loses 1 paratrooper in East Poland" in table.log
    assert table.units("East Poland") == "germany: 1 transport_plane; soviet_union: 1 infantry"


def test_a_battle_goes_on_while_either_side_can_hit_and_empty_land_is_taken():
    """B-CBT-15, B-CAP-1."""
    assert "fight" in land_battle("1 infantry", "1 tank", options=HARMLESS).answers()
    assert land_battle("1 infantry", "", options=HARMLESS).owner("East Poland") == "germany"


@pytest.mark.parametrize("options", [HARMLESS, FIRST_REVISION])
def test_the_odds_call_it_a_stalemate(options):
    odds = battle_odds(load_ruleset(BASE, **options), "2 infantry", "1 infantry", runs=10)
    assert (odds["draws"], odds["stalemates"]) == (1, 1)


def test_in_revision_0_stalemated_attackers_stay():
    """B-CBT-15."""
    table = land_battle("2 infantry", "1 infantry", options=FIRST_REVISION)
    assert table.units("East Poland") == "germany: 2 infantry; soviet_union: 1 infantry"
    assert (table.over, table.owner("East Poland")) == (True, "soviet_union")


def test_in_revision_0_a_transport_that_comes_for_them_stops_there():
    """B-CBT-15."""
    regions = {
        "Northwestern Europe": held("germany"),
        "Norway": held("germany"),
        "France": held("germany"),
        "Poland": held("germany"),
        "East Poland": held("germany", "1 infantry"),
        "Baltic States": held("soviet_union", "1 infantry"),
        "SZ 6": "germany: 1 transport",
    }
    table = Front(BASE, regions, options=FIRST_REVISION)
    table.send("East Poland", "Baltic States", "infantry").go()
    table.pass_until("soviet_union").pass_until("germany", "combat_move")
    table.play("SZ 6, SZ 5")
    assert table.units("SZ 5") == "germany: 1 transport"
    assert "combat move from where" in table.question
