import numpy as np
import pytest

from warboard.benchmarks.triplea.protocol import read_turn, request
from warboard.engine import Game, InputError, load_ruleset

END = ["END", "250", "61"]


def rules():
    return load_ruleset("aa-1941", research=False, objectives=False)


def test_a_request_is_in_tripleas_names():
    hold = {"owner": "germany", "aboard": {"italy": {"tank": 1}}}
    regions = {
        "Germany": {"units": {"germany": {"factory": 1, "aa_gun": 1}}, "damage": 4},
        "SZ 5": {"units": {"germany": {"transport": 2}, "italy": {"tank": 1}}, "holds": [hold]},
    }
    start = {"empty": True, "round": 3, "turn": "japan", "regions": regions}
    start["powers"] = {"japan": {"cash": 9, "unplaced": {"tank": 2}}}
    lines = request(Game(rules(), position=start).position(), "Hard", 7)
    assert [line[1:] for line in lines if line[0] == "U"] == [
        ["Germany", "Germans", "aaGun", "0", "-1"],
        ["Germany", "Germans", "factory", "4", "-1"],
        ["5 Sea Zone", "Germans", "transport", "0", "-1"],
        ["5 Sea Zone", "Italians", "armour", "0", "2"],
        ["5 Sea Zone", "Germans", "transport", "0", "-1"],
    ]
    assert ["T", "Bulgaria Romania", "Germans"] in lines
    assert ["P", "Japanese", "9"] in lines
    assert lines.count(["H", "Japanese", "armour"]) == 2
    assert lines[-1] == ["GO", "3", "Japanese", "Hard", "7"]


def test_the_positions_of_a_random_game_come_back_as_they_were_sent():
    game, random, holds = Game(rules(), 1), np.random.default_rng(1), 0
    while game.turns < 18:
        before = game.position()
        turn = read_turn([*request(before, "Fast", 0)[:-1], END], before)
        after = Game(rules(), position=turn.position | {"phase": before["phase"]}).position()
        assert after["regions"] == before["regions"]
        assert after["powers"] == before["powers"]
        assert (turn.seconds, turn.cash) == (0.25, 61)
        holds += sum("holds" in region for region in before["regions"].values())
        while game.turns == before["turns"]:
            game.step(random.choice(game.legal_actions()))
    assert holds


def test_only_a_transport_in_the_same_zone_holds_cargo_and_closed_land_has_no_owner():
    before = Game(rules()).position()
    lines = [line for line in request(before, "Fast", 0) if line[0] == "P"] + [
        ["T", "Saudi Arabia", "British"],
        ["U", "5 Sea Zone", "Germans", "carrier", "0", "-1"],
        ["U", "5 Sea Zone", "Germans", "fighter", "0", "0"],
        ["U", "5 Sea Zone", "Germans", "transport", "0", "-1"],
        ["U", "Norway", "Germans", "infantry", "0", "2"],
    ]
    regions = read_turn([*lines, END], before).position["regions"]
    assert regions["SZ 5"] == {"units": {"germany": {"carrier": 1, "fighter": 1, "transport": 1}}}
    assert regions["Norway"] == {"units": {"germany": {"infantry": 1}}}
    assert regions["Saudi Arabia"] == {"units": {}}


@pytest.mark.parametrize("line", [["T", "Germany"], ["P", "Germans", "much"], ["H", "Swiss", "x"]])
def test_a_spoilt_answer_is_refused(line):
    before = Game(rules()).position()
    with pytest.raises(InputError, match="answer cannot be read"):
        read_turn([*request(before, "Fast", 0)[:-1], line, END], before)
