"""Whole orders, odds and wording, as the server gives them for the Anniversary games."""

import random
import re
from pathlib import Path

import pytest

from tests.web.support import world
from warboard.configs.errors import InputError
from warboard.engine import Game, load_ruleset
from warboard.envs import Replay
from warboard.envs.orders import carry_out
from warboard.web.session import Session

FRONT = {"Poland": {"germany": "3 infantry, 2 tank"}, "East Poland": {"soviet_union": "4 infantry"}}
ATTACK = {"order": "move", "origin": "Poland", "destination": "East Poland"}


def session_of(game):
    mine = [True] * len(game.ruleset.seats)
    return Session(Replay.of(game), mine, "general", "general", Path("never-saved.json"))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"force": {"tank": 3}}, "Only 2 tanks of it is possible"),
        ({"force": {}}, "at least one unit"),
        ({"force": {"tnak": 1}}, "tank"),
        ({"force": {"tank": -1}}, "tank"),
        ({"force": {"tank": "1"}}, "force.tank"),
        ({"force": {"tank": 1}, "destination": "Atlantis"}, "Atlantis"),
        ({"force": {"tank": 1}, "order": "buy"}, "does not answer"),
    ],
)
def test_a_refused_order_says_why_and_changes_nothing(changes, message):
    session = session_of(world(FRONT))
    before = session.state()
    with pytest.raises(InputError, match=message):
        session.give_order(ATTACK | changes)
    assert session.state() == before


def test_a_whole_order_is_taken_back_whole():
    session = session_of(world(FRONT))
    session.give_order(ATTACK | {"force": {"infantry": 2, "tank": 1}})
    assert len(session.replay().actions) > 4
    session.take_back()
    assert session.replay().actions == ()


def test_a_preview_does_not_depend_on_the_dice_to_come():
    order = ATTACK | {"force": {"infantry": 3, "tank": 2}}
    games = (world(FRONT, dice=[face] * 20) for face in (1, 6))
    first, second = (session_of(game).options("preview", {"order": order}) for game in games)
    assert first == second
    assert first["irreversible"]
    assert 0.5 < first["odds"]["chance"] < 0.9


def test_a_sea_attack_that_ends_the_combat_move_has_its_odds():
    """A destroyer against a destroyer wins 2 in 5, as both are sunk in 1 of 5."""
    game = world({"SZ 5": {"germany": "1 destroyer"}, "SZ 6": {"united_kingdom": "1 destroyer"}})
    order = {"order": "move", "origin": "SZ 5", "destination": "SZ 6", "force": {"destroyer": 1}}
    preview = session_of(game).options("preview", {"order": order})
    assert preview["irreversible"]
    assert preview["odds"]["chance"] == pytest.approx(0.4, abs=0.07)


@pytest.mark.parametrize("defender", ["infantry", "fighter"])
def test_a_landing_counts_a_scramble(defender):
    """G-SCR-5: a fighter sinks the lone transport, or sends it back."""
    regions = {
        "Germany": {"germany": "1 infantry, 1 tank"},
        "SZ 5": {"germany": "1 transport"},
        "Czechoslovakia/Hungary": {"germany": "2 infantry"},
        "England": {"united_kingdom": f"1 {defender}"},
    }
    session = session_of(world(regions, name="aa-1939", round=2))
    force = {"infantry": 1, "tank": 1}
    landing = {"order": "land", "origin": "Germany", "destination": "England", "force": force}
    odds = session.options("preview", {"order": landing})["odds"]
    assert (odds["chance"] > 0.7) == (defender == "infantry")
    assert ("scramble" in odds["note"]) == (odds["chance"] == 0) == (defender == "fighter")


def test_a_sea_battle_counts_a_scramble():
    """Two submarines, which cannot hit a fighter, stand in SZ 8 at the start."""
    (battle,) = session_of(Game("aa-1939", position={"phase": "combat_move"})).state()["battles"]
    assert (battle["region"], battle["chance"]) == ("SZ 8", pytest.approx(0.05, abs=0.02))
    assert "scramble" in battle["note"]


def test_no_chance_is_shown_without_its_scramble_during_another_order():
    game = Game("aa-1939", position={"phase": "combat_move"})
    game.step("Germany")
    assert session_of(game).state()["battles"] == []


def test_a_turn_that_would_end_without_placing_gives_a_warning():
    game = world(FRONT, "noncombat_move", powers={"germany": {"unplaced": "2 tank"}})
    (finish,) = (choice for choice in session_of(game).state()["choices"] if choice["closes"])
    assert finish["warning"].startswith("There is no room for 2 tanks.")


def test_a_hint_is_a_whole_order_in_the_notation():
    game = Game("aa-1941", position={"phase": "combat_move"})
    session, hints, entries = session_of(game), [], []
    while session.game.position()["phase"] == "combat_move" and len(hints) < 8:
        advice = session.hint()["advice"]
        hints += advice["lines"]
        entries += [entry["text"] for entry in advice["entries"]]
        session.follow_hint()
    assert entries == [entry["text"] for entry in session.record.turns()[0]["entries"]]
    assert any(re.match(r"move \d [a-z]+, \d .* from .* to ", hint) for hint in hints)
    carry_out(game, *hints)
    assert game.position() == session.game.position()


@pytest.mark.parametrize("name", ["aa-1939", "aa-1942"])
def test_every_question_of_random_play_is_in_plain_words(name):
    session, chance = session_of(Game(name, 3)), random.Random(3)
    known = []
    for _ in range(400):
        state = session.state(known)
        form, choices, known = state["prompt"]["form"], state["choices"], state["known"]
        labels = [choice["label"] for choice in choices]
        assert not re.search(r"_|\bdone\b", " ".join([state["prompt"]["text"], *labels]))
        assert not form or any(choice["closes"] for choice in choices) or form["unfinished"]["text"]
        session.choose(chance.choice(choices)["action"])


TRUCE = "not before round 6, when the truce ends."


@pytest.mark.parametrize(
    ("turn", "position", "waits"),
    [
        ("germany", {}, "Soviet Union: not before round 3."),
        ("germany", {"round": 3}, ""),
        ("united_kingdom", {"round": 4}, "Italy: not until it is at war with another power."),
        (
            "japan",
            {"round": 4, "japanese_island": "Borneo"},
            f"France: {TRUCE} United Kingdom: {TRUCE} United States: {TRUCE}",
        ),
    ],
)
def test_diplomacy_says_why_a_power_is_not_offered(turn, position, waits):
    ruleset = load_ruleset("aa-1939", politics={"truce_ends_round": 6, "us_entry_round": 9})
    game = Game(ruleset, position={"turn": turn, "phase": "diplomacy", **position})
    assert session_of(game).state()["prompt"]["text"].partition("afterwards.")[2].strip() == waits


def test_a_hint_to_attack_has_its_odds_without_the_dice_to_come():
    front = {"Poland": {"germany": "6 tank"}, "East Poland": {"soviet_union": "1 infantry"}}
    first, second = (session_of(world(front, dice=[face] * 40)).hint() for face in (1, 6))
    assert first == second
    assert first["advice"]["odds"]["chance"] > 0.8


def test_france_is_out_once_it_has_fallen():
    for fallen in (False, True):
        game = Game("aa-1939", position={"empty": True, "france_fallen": fallen})
        session = session_of(game)
        session.take_seats([seat == "france" for seat in game.ruleset.seats])
        assert session.state()["out"] == fallen


def test_one_ipc_is_singular():
    session = session_of(world(FRONT, powers={"germany": {"cash": 1}}))
    assert "1 IPC, +" in str(session.record.since())
