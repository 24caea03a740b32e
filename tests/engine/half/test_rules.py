"""A position for each rule of docs/wwii-half-rules.md."""

from collections import Counter

import pytest

from tests.engine.half.reference import CARDS, SQUARES
from tests.engine.half.support import LOSES, WINS, answers, asked, forces, play, setup
from warboard.engine import Ending, Game, load_ruleset


def test_two_players_start_in_opposite_corners():  # H-1, H-2
    assert forces(Game("wwii-half")) == [{"a1": 6}, {"h8": 6}]


def test_four_players_go_round_the_board():  # H-1, H-2
    game = Game("wwii-half-4p")
    assert forces(game) == [{"a1": 6}, {"a8": 6}, {"h8": 6}, {"h1": 6}]
    assert [play(game, "pass", "pass").seat for _ in range(4)] == [1, 2, 3, 0]


def test_a_turn_is_one_move_and_then_one_raise():  # H-3
    game = play(Game("wwii-half"), "a1", "b2", "4 armies")
    assert asked(game) == (0, "raise")
    game.step("e4")
    assert asked(game) == (1, "from")
    assert (forces(game)[0], game.turns) == ({"a1": 2, "b2": 4, "e4": 1}, 1)


def test_either_half_may_be_passed():  # H-4
    game = play(Game("wwii-half"), "pass", "e4", "h8", "h7", "1 army", "pass")
    assert forces(game) == [{"a1": 6, "e4": 1}, {"h7": 1, "h8": 5}]


def test_all_or_part_moves_to_a_neighbour():  # H-5
    game = play(setup({"d4": 3}, {"h8": 1}), "d4")
    assert answers(game) == {"c3", "c4", "c5", "d3", "d5", "e3", "e4", "e5"}
    assert answers(play(game, "e5")) == {"1 army", "2 armies", "3 armies"}


def test_the_board_does_not_wrap():  # H-5
    assert answers(play(setup({"h4": 1}, {"a8": 1}), "h4")) == {"g3", "g4", "g5", "h3", "h5"}


def test_no_square_holds_more_than_ten():  # H-5
    game = play(setup({"a1": 6, "a2": 8, "b1": 10}, {"h8": 1}), "a1")
    assert answers(game) == {"a2", "b2"}
    assert answers(play(game, "a2")) == {"1 army", "2 armies"}


def test_a_force_walled_in_by_full_ones_cannot_move():  # H-5
    game = setup({"a1": 6, "a2": 10, "b1": 10, "b2": 10}, {"h8": 1})
    assert answers(game) == {"a2", "b1", "b2", "pass"}


def test_ten_may_invade_ten():  # H-5, H-8
    game = play(setup({"a1": 10}, {"a2": 10}), "a1", "a2")
    assert "10 armies" in answers(game)


def test_a_raise_goes_on_any_empty_square_even_a_capital():  # H-6
    game = play(setup({"c3": 2}, {"f6": 2}), "pass")
    assert answers(game) == {*SQUARES, "pass"} - {"c3", "f6"}
    assert forces(play(game, "h8"))[0] == {"c3": 2, "h8": 1}


def test_a_full_board_leaves_nowhere_to_raise():  # H-6
    game = setup(dict.fromkeys(SQUARES[:32], 1), dict.fromkeys(SQUARES[32:], 1))
    assert asked(play(game, "pass")) == (1, "from")


def test_an_occupied_capital_stops_the_raise():  # H-7
    game = play(setup({"b2": 1}, {"a1": 1, "h8": 1}), "pass")
    assert asked(game) == (1, "from")
    assert "player_0 cannot raise: an enemy holds their capital" in game.events


@pytest.mark.parametrize(("card", "following"), [(WINS, (0, "raise")), (LOSES, (1, "from"))])
def test_retaking_the_capital_restores_the_raise(card, following):  # H-7
    game = setup({"b2": 1, "e4": 1}, {"a1": 1, "h8": 1}, card=card)
    assert asked(play(game, "b2", "a1")) == following


def test_only_the_armies_moved_take_part():  # H-8
    # 1 v 3 fails on a 5, which all 9 would have beaten.
    game = play(setup({"d4": 9}, {"d5": 3}, card="5"), "d4", "d5", "1 army")
    assert forces(game) == [{"d4": 8}, {"d5": 2}]


@pytest.mark.parametrize(("card", "owner"), [("7", 0), ("8", 1), ("9", 1)])
def test_a_card_that_equals_or_beats_the_chart_defeats_the_invasion(card, owner):  # H-9
    game = play(setup({"d4": 1, "a1": 1}, {"d5": 1, "h8": 1}, card=card), "d4", "d5")
    assert "d5" in forces(game)[owner]
    assert game.position()["last_card"] == card
    assert game.position()["unseen"][card] == 3


def test_the_deck_is_turned_card_by_card_and_then_reshuffled():  # H-10
    unseen, turned = dict.fromkeys(CARDS, 4), Counter()
    for seed in range(52):
        game = setup({"d4": 1, "a1": 1}, {"d5": 1, "h8": 1}, unseen=unseen).clone(seed)
        position = play(game, "d4", "d5").position()
        turned[position["last_card"]] += 1
        unseen = position["unseen"]
        assert ("the deck is reshuffled" in game.events) == (seed == 51)
    assert turned == unseen == dict.fromkeys(CARDS, 4)


def test_every_unseen_card_is_equally_likely():  # H-10
    start = play(setup({"d4": 1}, {"d5": 1}, unseen={"2": 1, "9": 3, "A": 4}), "d4")
    cards = Counter(play(start.clone(s), "d5").position()["last_card"] for s in range(2000))
    assert [cards[card] for card in "29A"] == pytest.approx([250, 750, 1000], abs=70)


def test_the_observation_counts_the_unseen_cards_and_shows_no_future():  # H-10
    game = setup({"a1": 1}, {"h8": 1}, unseen={"2": 1, "K": 3})
    assert game.observe()[-1].ravel()[24:38].tolist() == [1, *[0] * 10, 3, 0, 4]
    assert (game.clone(1).observe() == game.clone(2).observe()).all()


def test_the_shipped_chart_follows_the_formula():  # H-11
    sizes = range(1, 11)
    formula = [[2 + 13 * a // (a + d) for d in sizes] for a in sizes]
    assert load_ruleset("wwii-half").config["chart"] == formula


@pytest.mark.parametrize(("invaders", "defenders", "wins"), [(1, 1, 6), (10, 1, 11), (1, 10, 1)])
def test_the_odds_from_a_full_deck(invaders, defenders, wins):  # H-11
    def succeeds(card):
        game = play(setup({"d4": 10}, {"d5": defenders}, card=card), "d4", "d5")
        game.step(63 + invaders)
        return game.position()["last_move"]["succeeded"]

    assert sum(map(succeeds, CARDS)) == wins


def test_an_owners_chart_replaces_ours():  # H-11
    position = {"forces": {"player_0": {"d4": 1}, "player_1": {"d5": 2}}, "unseen": {"K": 1}}
    chart = [[2] * 10 for _ in range(10)]
    chart[0][1] = "A"
    assert play(Game("wwii-half", position=position, chart=chart), "d4", "d5").results[0] == 1


DEFENDERS = {"d5": 3, "h5": 1, "h6": 1, "h7": 1, "h8": 1}


def test_worked_example_of_success():  # H-12, H-13, H-15
    game = play(setup({"d4": 5, "a1": 1}, DEFENDERS, card="9"), "d4", "d5", "5 armies")
    assert (asked(game), answers(game)) == ((1, "send"), {"h5", "h6", "h7", "h8"})
    assert game.events == [
        "player_0 invades d5 from d4 with 5 armies against 3",
        "card 9, chart 10: the invasion succeeds",
        "player_0 holds d5 with 3, sends 1 away, loses 1",
        "player_1 sends 1 away, loses 2",
    ]
    game.step("h6")
    assert forces(game) == [{"a1": 2, "d5": 3}, {"h5": 1, "h6": 2, "h7": 1, "h8": 1}]
    assert asked(game) == (0, "raise")


def test_worked_example_of_failure():  # H-12, H-13
    game = play(setup({"d4": 5, "a1": 1}, DEFENDERS, card="10"), "d4", "d5", "5 armies", "h8")
    assert forces(game) == [{"a1": 2}, {"d5": 2, "h5": 1, "h6": 1, "h7": 1, "h8": 2}]


def test_worked_example_of_one_against_one():  # H-12, H-13
    game = play(setup({"d4": 1, "a1": 1}, {"d5": 1, "h8": 1}, card="7"), "d4", "d5")
    assert forces(game) == [{"a1": 1, "d5": 1}, {"h8": 1}]


def test_worked_example_of_an_invader_who_is_out():  # H-12, H-16
    game = setup({"d4": 6}, {"d5": 6, "a7": 1, "a8": 1}, {"h8": 1}, {"h1": 1}, card="A")
    play(game, "d4", "d5", "6 armies")
    assert forces(game)[:2] == [{}, {"d5": 3, "a7": 2, "a8": 2}]
    assert (game.terminated, asked(game)) == ((True, False, False, False), (1, "from"))


def test_armies_left_behind_are_a_force_and_full_ones_are_not():  # H-14
    game = setup({"d4": 10, "a1": 10, "a2": 9}, {"d5": 1, "h8": 1}, card=WINS)
    play(game, "d4", "d5", "8 armies")
    assert forces(game)[0] == {"a1": 10, "a2": 10, "d4": 3, "d5": 4}


def test_the_invader_sends_first_and_at_most_one_to_a_force():  # H-12, H-15
    game = setup({"d4": 4, "a1": 1, "a2": 1, "a3": 1}, DEFENDERS, card=WINS)
    play(game, "d4", "d5", "4 armies")
    assert (asked(game), answers(game)) == ((0, "send"), {"a1", "a2", "a3"})
    assert answers(play(game, "a2")) == {"a1", "a3"}
    assert asked(play(game, "a3")) == (1, "send")


def test_nothing_is_asked_when_every_force_gets_an_army():  # H-15
    game = setup({"d4": 4, "a1": 1, "a2": 1}, {"d5": 2, "h8": 1}, card=WINS)
    assert asked(play(game, "d4", "d5", "4 armies")) == (0, "raise")
    assert forces(game) == [{"a1": 2, "a2": 2, "d5": 2}, {"h8": 2}]


def test_the_last_elimination_ends_the_game_without_sending_or_raising():  # H-16, H-18
    game = setup({"d4": 4, "a1": 1, "a2": 1, "a3": 1}, {"d5": 2}, card=WINS)
    play(game, "d4", "d5", "4 armies")
    assert (game.ending, game.results.tolist()) == (Ending.RULES, [1, -1])
    assert forces(game) == [{"a1": 1, "a2": 1, "a3": 1, "d5": 4}, {}]


def test_an_eliminated_player_is_paid_at_once_and_never_plays_again():  # H-16, H-18
    game = play(setup({"d4": 1}, {"d5": 1}, {"h8": 1}, {"h1": 1}, card=WINS), "d4", "d5")
    assert game.results == pytest.approx([0, -1 / 3, 0, 0])
    assert (game.terminated, game.done) == ((False, True, False, False), False)
    game.step("pass")
    assert [game.seat, *(play(game, "pass", "pass").seat for _ in range(3))] == [2, 3, 0, 2]


def test_a_round_is_a_turn_of_every_living_player():  # H-17
    game = setup({}, {"a8": 1}, {"h8": 2}, {}, max_rounds=2)
    assert [play(game, "pass", "pass").round for _ in range(3)] == [1, 2, 2]
    assert not game.done
    assert play(game, "pass", "pass").done


def finish(*armies, **options):
    corners = ["a1", "h8"] if len(armies) == 2 else ["a1", "a8", "h8", "h1"]
    owned = [{corner: n} if n else {} for corner, n in zip(corners, armies, strict=True)]
    game = setup(*owned, max_rounds=1, **options)
    while not game.done:
        game.step("pass")
    return game


@pytest.mark.parametrize(
    ("armies", "results"),
    [
        ((2, 3), [-1, 1]),
        ((3, 3), [0, 0]),
        ((1, 2, 0, 1), [-1 / 3, 1, -1 / 3, -1 / 3]),
        ((2, 1, 2, 0), [1 / 3, -1 / 3, 1 / 3, -1 / 3]),
        ((2, 2, 2, 1), [1 / 9, 1 / 9, 1 / 9, -1 / 3]),
        ((2, 2, 2, 2), [0, 0, 0, 0]),
    ],
)
def test_at_the_limit_the_most_armies_wins(armies, results):  # H-17, H-18
    game = finish(*armies)
    assert (game.ending, all(game.terminated)) == (Ending.TIEBREAK, True)
    assert game.results == pytest.approx(results)


def test_without_a_tiebreak_the_survivors_get_nothing():  # H-17, H-18
    game = finish(5, 0, 1, 1, tiebreak="none")
    assert (game.ending, game.terminated) == (Ending.TRUNCATED, (False, True, False, False))
    assert game.results == pytest.approx([0, -1 / 3, 0, 0])
