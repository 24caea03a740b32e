"""A refusal says why, and what would do."""

import random
import re

import pytest

from tests.engine.anniversary.combat.support import BASE, VARIANT, held
from tests.engine.anniversary.table import Table
from warboard.engine import Game, IllegalActionError
from warboard.engine.anniversary.advice import Stranded, missing_escorts, stranded_aircraft
from warboard.engine.anniversary.script import play
from warboard.engine.remedies import with_remedy

SPARE = {"Libya": held("germany", "1 tank"), "Egypt": held("uk")}
LANDING = {
    "Germany": "germany: 1 tank",
    "SZ 5": "germany: 1 transport, 1 cruiser, 1 destroyer",
    "SZ 6": "uk: 1 destroyer",
    "Poland": held("germany"),
    "Baltic States": held("germany"),
    "Karelia S.S.R.": held("germany"),
}


def refusal(game, *answers):
    game = game.clone()
    for answer in answers[:-1]:
        game.step(answer)
    with pytest.raises(IllegalActionError, match="is illegal") as error:
        game.step(answers[-1])
    return str(error.value).partition("is illegal: ")[2]


def test_a_long_list_of_answers_is_shortened():
    assert with_remedy("no", ["1", "2", "3", "all"]) == "no; you can answer 1 to 3 or all"
    assert with_remedy("no", ["1 army", "2 armies"]) == "no; you can answer 1 army or 2 armies"
    assert with_remedy("no", [*"abcdefghijklmnopqrst", "done"]).endswith("m, n, 6 others or done")


@pytest.mark.parametrize("name", ["wwii-half", "wwii-half-4p", "aa-1939", "aa-1942"])
def test_every_refusal_of_random_play_ends_with_answers_that_are_accepted(name):
    game, chance, tried = Game(name, 1), random.Random(1), 0
    while not game.done and tried < 1500:
        legal, count = game.legal_actions(), game.ruleset.action_count
        for action in set(chance.sample(range(count), 3)) - set(legal):
            reason, remedy = game.ruleset.refusal(game._state, action).split("; you can answer ")
            assert re.fullmatch(r"[^{}_]{10,}", reason)
            answer = chance.choice(re.findall(r'"(.*?)"', remedy) or re.split(", | or ", remedy))
            if not re.search(r" others$|^\d+ to ", answer):
                game.clone().step(answer)
                tried += 1
        game.step(chance.choice(legal))
    assert tried > 200


def test_the_small_game_names_the_squares_and_amounts_that_would_do():
    game = Game("wwii-half")
    assert refusal(game, "d4") == "d4 holds none of your armies; you can answer a1 or pass"
    assert refusal(game, "a1", "a2", "7 armies").endswith("; you can answer 1 to 6 armies")


@pytest.mark.parametrize(
    ("turn", "position", "answers", "reason"),
    [
        (
            "germany",
            {},
            "Finland",
            "a minor's units cannot move until it joins, in round 3",
        ),
        (
            "germany",
            {},
            "Germany, Belorussia",
            "Germany must first declare war on Soviet Union, before its combat move (not before "
            "round 3)",
        ),
        ("germany", {}, "Germany, Finland", "no Axis power enters a minor until it joins"),
        ("germany", {}, "Germany, Italy", "Germany and Italy share land only once both are at war"),
        (
            "germany",
            {},
            "Germany, SZ 10",
            "to enter SZ 10, Germany must first declare war on United States",
        ),
        ("germany", {}, "Germany, Czechoslovakia/Hungary", "move there in the noncombat move"),
        (
            "germany",
            {},
            "Germany, India",
            "6 spaces away by land, and the mechanized infantry can move 2",
        ),
        ("germany", {}, "Germany, Australia", "load the units on a transport first"),
        ("japan", {}, "Kiangsu, Borneo", "Japan must first declare war on United Kingdom"),
        ("china", {}, "Ningxia", "none can reach an attack: other moves wait"),
        ("uk", {}, "England, Norway", "United Kingdom may not attack a neutral"),
        ("us", {"phase": "purchase"}, "lend_lease, japan", "Japan may not receive Lend-Lease"),
        ("germany", {"phase": "diplomacy"}, "france", "Germany is at war with France already"),
        ("germany", {"phase": "purchase"}, "carrier_damaged", "cannot buy damaged carriers"),
    ],
)
def test_politics_and_distance_are_given_as_reasons(turn, position, answers, reason):
    start = {"turn": turn, "phase": "combat_move", "round": 4 if turn == "us" else 1} | position
    assert reason in refusal(Game(VARIANT, position=start), *answers.split(", "))


@pytest.mark.parametrize(
    ("answers", "reason"),
    [
        ("infantry, Poland", "it has no factory"),
        ("infantry, SZ 5", "new infantry go on land"),
        ("infantry, India", "Germany has not held it since the turn began"),
        ("infantry, France", "it has a capacity of 0 left this turn, and one infantry takes 1"),
        ("fighter, SZ 5", "none of your carriers there has a free place"),
        ("fighter, SZ 20", "not an open sea zone next to a place that builds your units"),
    ],
)
def test_why_a_unit_cannot_be_placed(answers, reason):
    factory = "germany: 1 factory"
    regions = {"Germany": factory, "Norway": factory, "France": {"units": factory, "damage": 6}}
    unplaced = {"germany": {"unplaced": "2 infantry, 1 fighter"}}
    game = Table(BASE, regions, phase="mobilise", powers=unplaced).game
    assert reason in refusal(game, *answers.split(", "))


def test_a_landing_that_needs_an_escort_says_where():
    """B-MOVE-11."""
    game = Table(BASE, LANDING | SPARE | {"Germany": "germany: 1 tank, 1 fighter"}).game
    assert missing_escorts(game, "Germany", "United Kingdom") == ["SZ 6"]
    assert missing_escorts(game, "Germany", "India") == missing_escorts(game, "Libya") == []
    for answers in (
        ["Germany", "SZ 5"],
        ["Germany", "United Kingdom"],
        ["SZ 5", "transport"],
    ):
        assert "enemy warships hold SZ 6, so a landing from there needs an escort" in refusal(
            game, *answers
        )
    play(game, "SZ 5, SZ 6, cruiser")
    assert missing_escorts(game, "Germany") == []
    play(game, "land 1 tank from Germany to United Kingdom")


def test_stranded_aircraft_are_named_with_their_ways_out():
    """B-NCM-6, B-NCM-7."""
    regions = {"SZ 5": "germany: 1 carrier, 1 fighter", **SPARE}
    table = Table(BASE, regions, phase="noncombat_move").play("SZ 5, SZ 6, fighter")
    assert stranded_aircraft(table.game) == [
        Stranded("SZ 6", {"fighter": 1}, 1, [], ["SZ 5"], False)
    ]
    assert "1 fighter in SZ 6 (bring a carrier from SZ 5)" in refusal(table.game, "done")
    assert stranded_aircraft(table.play("SZ 5, SZ 6").game) == []

    regions = {"Poland": "germany: 2 fighters", "East Poland": "ussr: 1 infantry", **SPARE}
    table = Table(BASE, regions, dice=[1, 1, 6]).play("Poland, East Poland, all; done")
    (fighters,) = stranded_aircraft(table.game)
    assert (fighters.region, fighters.units, fighters.without_place) == (
        "East Poland",
        {"fighter": 2},
        2,
    )
    assert set(fighters.landings[:2]) < {"Poland", "Bulgaria/Romania", "Czechoslovakia/Hungary"}
    assert f"2 fighters in East Poland (fly to {fighters.landings[0]}, " in refusal(
        table.game, "done"
    )


def test_aircraft_that_wait_for_a_new_carrier_are_named():
    """B-NCM-7."""
    regions = {"Germany": "germany: 1 fighter, 1 factory", **SPARE}
    unplaced = {"germany": {"unplaced": "1 carrier, 1 escort_carrier, 1 infantry"}}
    table = Table(VARIANT, regions, phase="noncombat_move", powers=unplaced)
    table.play("Germany, SZ 5").end("noncombat_move")
    assert stranded_aircraft(table.game) == [Stranded("SZ 5", {"fighter": 1}, 1, [], [], True)]
    assert "1 fighter in SZ 5 (place a new carrier there)" in refusal(table.game, "infantry")


def test_whenever_aircraft_hold_up_random_play_there_is_advice_and_it_is_legal():
    """B-NCM-7."""
    game, chance, followed = Game(VARIANT, 5), random.Random(5), 0
    while followed < 60:
        names = [game.describe(action) for action in game.legal_actions()]
        if "noncombat move from where" in game.question and "done" not in names:
            moves = [
                *((group.region, to) for group in stranded_aircraft(game) for to in group.landings),
                *(
                    (port, group.region)
                    for group in stranded_aircraft(game)
                    for port in group.carriers
                ),
            ]
            assert moves
            for origin, destination in chance.sample(moves, min(len(moves), 3)):
                play(game.clone(), f"{origin}, {destination}")
            followed += 1
        game.step(chance.choice(names))
