"""Observations, refusals, positions and configs of WWII 1/2."""

import numpy as np
import pytest

from tests.engine.half.support import WINS, asked, play, setup
from warboard.engine import Batch, Game, IllegalActionError, InputError, load_ruleset


def marks(plane):
    return {int(square): int(plane.flat[square]) for square in np.flatnonzero(plane)}


def test_the_state_is_under_512_bytes():
    assert load_ruleset("wwii-half-4p").state_type.itemsize < 512


def test_the_layout_of_the_observation():
    game = setup({"a1": 2, "b3": 5}, {"c4": 3}, round=300, max_rounds=310)
    game.step("b3")
    mine, theirs, source, target, legal, facts = map(marks, game.observe())
    assert (mine, theirs, source, target) == ({0: 2, 17: 5}, {26: 3}, {17: 1}, {})
    assert list(legal) == game.legal_actions() == [8, 9, 10, 16, 18, 24, 25, 26]
    cards = dict.fromkeys(range(24, 37), 4) | {37: 52}
    assert facts == {1: 1, 8: 1, 12: 1, 16: 7, 17: 3, **cards, 40: 10, 41: 300 - 256, 42: 1}


def test_another_seat_sees_the_same_turn_from_its_own_corner():
    game = setup({"b3": 4, "a1": 1}, {"a8": 1}, {"c4": 2, "h7": 1, "h8": 1}, {"h1": 1}, card=WINS)
    play(game, "b3", "c4", "4 armies")
    assert asked(game) == (2, "send")
    for seat in range(4):
        seen = game.observe(seat)
        spatial = np.rot90(seen[:-1], seat, axes=(1, 2))
        assert (np.roll(spatial[:4], seat, axis=0) == game.observe(0)[:4]).all()
        assert list(map(marks, spatial[4:])) == [{17: 1}, {26: 1}, {55: 1, 63: 1}]
        defender, invader = (2 - seat) % 4, -seat % 4
        facts = marks(seen[-1])
        assert [i for i in facts if i < 16 or 20 <= i < 24] == [
            3,
            8 + defender,
            12 + invader,
            20 + defender,
        ]


def test_army_totals_stop_at_255():
    crowd = {file + rank: 10 for file in "abcd" for rank in "12345678"}
    assert setup(crowd, {"h8": 1}).observe()[-1].ravel()[16:18].tolist() == [255, 1]


def test_the_potential_favours_armies_and_capitals():
    def potentials(*forces):
        batch = Batch._holding(setup(*forces))
        return batch.potentials([0, 1], [0, 0]).tolist()

    assert potentials({"a1": 3}, {"h8": 3}) == [0, 0]
    ahead, behind = potentials({"a1": 4}, {"h8": 3})
    assert 0 < ahead == -behind < potentials({"h8": 4}, {"h7": 3})[0] < 1


@pytest.mark.parametrize(
    ("before", "answer", "reason"),
    [
        ([], "e4", "e4 holds none of your armies"),
        ([], "a1", "every neighbour of a1 already holds 10"),
        ([], "2 armies", "the answer must be a square"),
        (["c3"], "c5", "c5 is not a neighbour of c3"),
        (["c3"], "b2", "b2 already holds 10 armies"),
        (["c3"], "pass", "a move that has begun must be finished"),
        (["c3", "c2"], "d4", "the answer must be a number of armies"),
        (["c3", "c2"], "5 armies", "c3 holds only 4 armies"),
        (["c3", "c2"], "3 armies", "c2 would hold more than 10"),
        (["pass"], "h8", "h8 is not empty"),
        (["c3", "d4", "4 armies"], "pass", "cannot be passed"),
        (["c3", "d4", "4 armies"], "d4", "d4 is the contested square"),
        (["c3", "d4", "4 armies"], "a2", "a2 already holds 10"),
        (["c3", "d4", "4 armies", "a1"], "a1", "a1 has already been sent an army"),
    ],
)
def test_a_refusal_says_why(before, answer, reason):
    mine = {"a1": 1, "a2": 10, "b1": 10, "b2": 10, "c2": 8, "c3": 4, "a8": 1}
    game = play(setup(mine, {"d4": 1, "h8": 1}, card=WINS), *before)
    with pytest.raises(IllegalActionError, match=reason):
        game.step(answer)


TWO = {"player_0": {"a1": 2}, "player_1": {"h8": 2}}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"forces": {"player_0": {"a1": 11}}}, "forces.player_0.a1"),
        ({"forces": {"player_0": {"a9": 1}}}, "unknown square 'a9'"),
        ({"forces": {"player_2": {"a1": 1}}}, "unknown player"),
        ({"forces": {"player_0": {"a1": 1}}}, "needs two players"),
        ({"forces": {"player_0": {"a1": 1}, "player_1": {"A1": 1}}}, "a1 is given twice"),
        ({"capitals": {"player_0": "b2"}}, "capitals: must be"),
        ({"round": 201}, "at most max_rounds"),
        ({"unseen": {}}, "needs a card"),
        ({"unseen": {"2": 5}}, "unseen.2"),
        ({"question": "none"}, "the game is not over"),
        ({"question": "to"}, "source: is needed"),
        ({"source": "a1"}, "source: has no place"),
        ({"question": "to", "source": "h8"}, "not a force of player_0"),
        ({"question": "amount", "source": "a1", "target": "c3"}, "not a neighbour"),
        ({"question": "send", "source": "a1", "target": "a2"}, "must be an invasion"),
        ({"to_send": {"player_0": 1}}, "have no place"),
        ({"colour": "red"}, "unknown key"),
    ],
)
def test_a_bad_position_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        Game("wwii-half", position={"forces": TWO} | changes)


def test_a_position_goes_on_to_its_first_real_choice():
    game = setup({"a1": 1}, {"h8": 1}, question="amount", source="a1", target="b2")
    assert (asked(game), game.position()["forces"]["player_0"]) == ((0, "raise"), {"b2": 1})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 3}, "players"),
        ({"max_rounds": 0}, "max_rounds"),
        ({"max_rounds": True}, "max_rounds"),
        ({"tiebreak": "coin"}, "tiebreak"),
        ({"chart": [[8] * 10] * 9}, "chart"),
        ({"chart": [[8] * 9 + [15]] * 10}, "chart.0.9"),
        ({"chart": [["joker"] * 10] * 10}, "unknown card 'joker'"),
        ({"format": 2}, "format"),
        ({"max_round": 5}, "did you mean 'max_rounds'"),
    ],
)
def test_a_bad_config_is_refused(options, message):
    with pytest.raises(InputError, match=f"wwii-half: .*{message}"):
        Game("wwii-half", **options)


def test_what_a_position_causes_is_told_of_its_own_player():
    game = setup({"h8": 1}, {"d4": 1}, turn="player_1", question="raise")
    assert game.events == ["player_1 cannot raise: an enemy holds their capital"]
