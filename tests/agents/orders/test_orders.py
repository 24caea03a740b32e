"""Whole orders: each is carried out in full, or refused with its reason."""

import random
from collections import Counter

import pytest

from tests.engine.anniversary.table import Table
from warboard.agents import load_agent
from warboard.agents.orders import (
    Airlift,
    AnswerDeal,
    Barrage,
    Buy,
    Chart,
    Declare,
    Done,
    Fight,
    Land,
    Lend,
    Mend,
    Move,
    OfferDeal,
    Place,
    Raid,
    RefusedOrderError,
    Repair,
    Research,
    Retreat,
    Situation,
    carry_out,
)
from warboard.engine import Game, InputError, View
from warboard.engine.anniversary.orders.dialogue import half_entered

SPARE = {"Finland": "germany: 1 tank"}  # so that a move phase does not end by itself


def give(table, *orders):
    carry_out(table.game, *orders)
    return table


def refused(table, order, reason):
    before = table.position
    with pytest.raises(RefusedOrderError, match=reason):
        carry_out(table.game, order)
    assert table.position == before


def test_research_and_its_chart():
    table = give(Table("aa-1941", phase="research", dice=[1, 6, 2]), Research(2), Chart(2))
    assert table.power("germany")["technologies"] == ["jet_fighters"]
    refused(Table("aa-1941", phase="research"), Research(7), "the most is 6")


def shopping(cash, **more):
    regions = {"Germany": {"units": "germany: 1 factory, 1 tank", "damage": 5}}
    return Table("aa-1941", regions, phase="purchase", powers={"germany": {"cash": cash}}, **more)


@pytest.mark.parametrize("infantry", [1, 15, 16, 31, 40])
def test_a_purchase_of_any_size(infantry):
    table = give(shopping(125), Buy(f"{infantry} inf, 1 tank"))
    assert table.power("germany")["unplaced"] == {"infantry": infantry, "tank": 1}


@pytest.mark.parametrize(
    ("order", "reason"),
    [
        (Buy("3 infantry, 1 tank"), "only 3 infantry of it is possible.*cannot afford"),
        (Buy("5 infantry"), "only 4 infantry of it"),
        (Buy("1 battleship"), "cannot afford one with 12 IPCs"),
        (Buy("1 infnatry"), "did you mean 'infantry'"),
        (Buy(None), "write a force as"),
        (Mend("Germany", 6), "the most is 5"),
        (Mend("Germany", 1.5), "ipcs must be a whole number"),
        (Mend("Poland", 1), "the only choice there is Germany"),
        (Move("Germany", "Poland"), r"does not answer the question \(Germany: buy what"),
        (3, "is not an order"),
    ],
    ids=str,
)
def test_a_refused_order_says_why_and_changes_nothing(order, reason):
    refused(shopping(12), order, reason)


def test_the_rest_of_an_order_does_not_reach_the_next_phase():
    refused(shopping(6), Buy("2 infantry, 1 tank"), "nothing left to pay for the tank")


def test_orders_are_all_played_or_none():
    table = shopping(12)
    with pytest.raises(RefusedOrderError):
        give(table, Mend("Germany", 3), Buy("2 tank"))
    assert table.power("germany")["cash"] == 12
    assert give(table, Mend("Germany", 3), Buy("1 tank")).region("Germany")["damage"] == 2


def test_lend_lease():
    table = Table("aa-1939", turn="united_states", phase="purchase", round=3)
    assert give(table, Lend("uk", 4)).power("united_kingdom")["aid"] == 4


def test_diplomacy():
    def japan():
        return Table("aa-1939", {"Japan": "japan: 1 bomber"}, turn="japan", phase="diplomacy")

    assert give(japan(), OfferDeal("Borneo"), AnswerDeal(True)).position["japanese_island"]
    assert "united_kingdom" in Situation(japan().game).declarable
    assert "united_kingdom" in give(japan(), Declare("uk")).power("japan")["at_war"]
    assert give(japan(), Done()).position["phase"] != "diplomacy"
    refused(japan(), Declare("ussr"), "may not declare war on Soviet Union now")


def test_a_mixed_force_moves_in_one_order():
    force = "20 infantry, 2 tank, 1 fighter"
    table = Table("aa-1941", {"Poland": f"germany: {force}, 1 artillery"})
    give(table, Move("Poland", "East Poland", force))
    assert table.units("East Poland") == f"germany: {force}"


def test_an_order_is_not_taken_for_the_only_move_there_is():
    table = Table("aa-1941", {"Finland": "germany: 1 infantry", "Poland": "germany: 1 infantry"})
    refused(table, Move("Finland", "Norway", "1 infantry"), "the only choice there is Karelia")
    refused(table, Move("Poland", "East Poland", "1 tank"), "the only choice there is infantry")
    refused(table, Move("Poland", "East Poland", "2 infantry"), "only 1 infantry of it")


def test_units_that_differ_are_gathered_and_a_route_can_be_named():
    region = {"units": "germany: 3 infantry, 1 tank", "barred": {"germany": "1 infantry"}}
    table = Table("aa-1939", {"Germany": region, "France": "france: 1 infantry"})
    assert "3 infantry" in give(table, Move("Germany", "France", "3 infantry")).units("France")
    table = Table("aa-1941", {"Poland": "germany: 2 tank"})
    give(table, Move("Poland", "East Poland", "1 tank", via="Baltic States"))
    assert table.owner("Baltic States") == "germany"


def test_units_that_can_only_follow_others_do():
    """V-UNIT-2."""
    regions = {"Germany": "germany: 1 artillery, 2 mechanized"}
    table = Table("aa-1939", regions, round=4, phase="noncombat_move")
    give(table, Move("Germany", "Bulgaria/Romania", "1 artillery, 1 mechanized"))
    assert table.units("Bulgaria/Romania") == "germany: 1 mechanized, 1 artillery"


def test_missions():
    regions = {
        "Germany": "germany: 1 bomber, 1 aa_gun, 1 transport_plane, 1 paratrooper, 1 tank",
        "France": "france: 2 infantry",
    }
    table = Table("aa-1939", regions)
    movers = Situation(table.game).movable("Germany", "France")
    assert movers == {"paratrooper": 1, "tank": 1, "aa_gun": 1, "bomber": 1}
    for order, kind in [
        (Raid("Germany", "France", "1 bomber"), "raiding"),
        (Barrage("Germany", "France"), "aimed"),
        (Airlift("Germany", "France", "1 transport_plane"), "ferried"),
    ]:
        assert give(table, order).game.log[-1].kind == kind


def test_the_last_aircraft_lands_where_it_is_told():
    regions = {"Germany": "germany: 1 fighter", "Poland": "germany: 1 tank"}
    table = Table("aa-1941", regions | {"East Poland": "soviet_union: 1 infantry"}, dice=[1, 1, 6])
    give(table, Move("Germany", "East Poland"), Move("Poland", "East Poland"))
    assert table.game.question == "Germany: noncombat move from East Poland to where?"
    refused(table, Done(), r"1 fighter in East Poland \(fly to .*Poland")
    assert Situation(table.game).origins() == ["East Poland"]
    assert give(table, Move("East Poland", "Poland")).units("Poland") == "germany: 1 fighter"


FLEET = {"Germany": "germany: 3 infantry, 2 tank", "SZ 5": "germany: 2 transport"} | SPARE


def test_an_assault_packs_its_transports():
    table = Table("aa-1941", FLEET)
    assert Situation(table.game).landable("Germany", "United Kingdom") == {"infantry": 2, "tank": 2}
    refused(
        table, Land("Germany", "United Kingdom", "3 infantry, 2 tank"), "no transport with room"
    )
    refused(table, Land("Germany", "Norway"), "Norway is no target")
    refused(table, Land("Germany", "Belorussia"), "not a territory with a coast")
    refused(table, Move("Germany", "SZ 5", "1 infantry"), "order a `land`")
    give(table, Land("Germany", "United Kingdom", "3 infantry, 1 tank"), Done())
    assert table.units("United Kingdom") == "germany: 3 infantry, 1 tank"


@pytest.mark.parametrize(
    ("phase", "target"), [("combat_move", "United Kingdom"), ("noncombat_move", "Norway")]
)
def test_a_transport_fetches_its_load_or_lands_what_is_aboard(phase, target):
    fetching = FLEET | {"SZ 5": "", "SZ 6": "germany: 1 transport"}
    laden = {"SZ 5": "germany: 1 transport, 1 infantry, 1 tank"} | SPARE
    for regions, origin in ((fetching, "Germany"), (laden, "SZ 5")):
        table = Table("aa-1941", regions, phase=phase)
        give(table, Land(origin, target, "1 infantry, 1 tank", via="SZ 6"), Done())
        assert table.units(target) == "germany: 1 infantry, 1 tank"
        assert table.units("SZ 6") == "germany: 1 transport"


def test_a_transport_may_follow_its_escort_as_the_last_move_of_the_phase():
    """B-MOVE-11."""
    regions = {"SZ 5": "germany: 1 transport, 1 cruiser", "SZ 6": "united_kingdom: 1 destroyer"}
    table = give(Table("aa-1941", regions, dice=[1, 6]), Move("SZ 5", "SZ 6"))
    assert table.units("SZ 6") == "germany: 1 transport, 1 cruiser"


def test_a_landing_that_needs_an_escort_says_so():
    """B-MOVE-11."""
    regions = FLEET | {"SZ 5": "germany: 1 transport, 1 cruiser", "SZ 6": "uk: 1 destroyer"}
    table, landing = Table("aa-1941", regions), Land("Germany", "United Kingdom", "1 infantry")
    refused(table, landing, "enemy warships hold SZ 6, so .* needs an escort first")
    assert "United Kingdom" not in Situation(table.game).destinations("Germany")
    assert give(table, Move("SZ 5", "SZ 6", "1 cruiser"), landing).region("United Kingdom")[
        "battle"
    ]


def test_a_refusal_says_what_would_do():
    table = Table("aa-1941", FLEET | {"Poland": "germany: 2 infantry, 1 tank"})
    refused(
        table, Move("Poland", "East Poland", "3 infantry"), "most that can go is 2 infantry, 1 tank"
    )
    refused(
        table, Move("Poland", "Belorussia", "1 infantry"), "infantry in Poland can go to Baltic"
    )
    refused(
        table, Land("Germany", "United Kingdom", "3 inf, 2 tanks"), "can take 2 infantry, 2 tanks"
    )
    alone = Table(
        "aa-1939",
        {
            "Finland": "germany: 1 tank",
            "SZ 5": "germany: 1 transport",
            "Germany": "germany: 1 inf",
        },
        round=3,
    )
    for order in (Move("Finland", "Karelia"), Land("Germany", "Karelia")):
        refused(alone, order, "must first declare war on Soviet Union")
    refused(shopping(12), Buy("3 tanks"), "It costs 15 IPCs, and you have 12")
    powers = {"germany": {"unplaced": "12 infantry"}}
    table = Table("aa-1941", {"Germany": "germany: 1 factory"}, phase="mobilise", powers=powers)
    refused(table, Place("Germany", "11 infantry"), "There is room for 10 infantry")
    refused(table, Place("Poland", "1 infantry"), "the only choice there is Germany")


def test_fighting_on_and_retreating():
    regions = {"Poland": "germany: 2 infantry", "East Poland": "soviet_union: 1 infantry"}
    table = give(Table("aa-1941", regions, dice=[6] * 6), Move("Poland", "East Poland"), Fight())
    assert Situation(table.game).focus == "East Poland"
    refused(table, Retreat("Germany"), "a retreat goes to a friendly space from which")
    assert give(table, Retreat()).units("Poland") == "germany: 2 infantry"


def test_placing_and_repairing():
    powers = {"germany": {"unplaced": "1 carrier, 1 fighter, 30 infantry", "cash": 9}}
    table = Table(
        "aa-1939", {"Germany": "germany: 2 tank_damaged"}, phase="mobilise", powers=powers
    )
    give(table, Place("SZ 5", "1 fighter, 1 carrier"), Repair("Germany", "1 damaged tank"))
    assert table.units("SZ 5") == "germany: 1 fighter, 1 carrier"
    assert table.region("Germany")["repairing"] == {"germany": {"tank_damaged": 1}}
    room = Situation(table.game).placeable("Germany")["infantry"]
    refused(table, Place("Germany", {"infantry": room + 1}), f"only {room} infantry of it")
    assert give(table, Place("Germany")).power("germany")["unplaced"] == {"infantry": 30 - room}


def test_a_situation_tells_what_the_position_does():
    game = Game("aa-1939")
    carry_out(game, Done(), Buy("1 tank"), Done(), Done())
    situation, position = Situation(game), game.position()
    assert (situation.power, situation.phase.name, situation.round) == ("germany", "COMBAT_MOVE", 1)
    assert (situation.cash, situation.unplaced) == (
        position["powers"]["germany"]["cash"],
        {"tank": 1},
    )
    assert (situation.enemies, situation.prices["tank"]) == (["france", "united_kingdom"], 7)
    for name, told in position["regions"].items():
        region = situation.region(name)
        if region.factory:
            region.units.setdefault(region.owner, Counter())["factory"] = 1
        assert (region.owner, region.units, region.ipc) == (
            told["owner"],
            told["units"],
            told["ipc"],
        )
        assert (name in situation.territories()) == (told["owner"] == "germany")
    assert "Poland" in set(situation.targets()) & set(situation.destinations("Germany"))
    ways = [situation.distance("Germany", "England", by) for by in ("land", "air")]
    assert ways == [float("inf"), 3]
    with pytest.raises(InputError, match="did you mean 'Poland'"):
        situation.movable("Germany", "Polnad")


def test_odds_are_those_of_the_battle():
    situation = Situation(
        Table("aa-1941", {"East Poland": "soviet_union: 1 infantry"} | SPARE).game
    )
    assert situation.odds("East Poland", "1 infantry", runs=20_000).captures == pytest.approx(
        0.25, abs=0.01
    )
    assert situation.odds("East Poland", "2 fighter, 1 cruiser").captures == 0
    assert situation.odds("Baltic States", "1 infantry").captures == 1


@pytest.mark.parametrize("name", ["aa-1939", "aa-1942"])
def test_what_is_said_to_be_possible_is_just_what_then_happens(name):
    game, chance, bot = Game(name, 1), random.Random(1), load_agent("random", name)
    sent = Counter()
    while game.round < 4:
        game.step(bot.act(View.of(game))[0])
        situation = Situation(game)
        if "move from where" not in game.question or chance.random() < 0.5:
            continue
        origin = chance.choice(situation.origins())
        ends = [(Move, situation.movable, chance.choice(situation.destinations(origin)))]
        shores = [n for n in game.ruleset.regions if situation.distance(origin, n, "air") < 4]
        ends += [(Land, situation.landable, shore) for shore in chance.sample(shores, 3)]
        for order, most, end in ends:
            if force := most(origin, end):
                trial = game.clone()
                carry_out(trial, order(origin, end, force))
                assert not force - arrived(game, trial, end)
                assert not half_entered(trial)
                sent[order] += 1
    assert sent[Move] > 30
    assert sent[Land] > 3


def arrived(before, after, region):
    """The units that the steps from one game to the other sent to a region."""
    game, force = before.clone(), Counter()
    for action in after._actions[len(before._actions) :]:
        game.step(action)
        for event in game.log:
            if event.kind in ("moved", "towed", "loaded", "offloaded", "assault"):
                force.update(event.units if event.region == region else {})
    return force
