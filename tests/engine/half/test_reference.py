"""The engine against the plain reference, at every decision of random games."""

import random
from collections import Counter

import numpy as np
import pytest

from tests.engine.half.reference import CARDS, SQUARES, Reference
from tests.engine.half.support import setup
from warboard.engine import Game

QUESTIONS = ["from", "to", "amount", "send", "raise"]


def frame(corner):
    """The squares in the order in which the player at `corner` numbers them."""
    place = {
        "a1": lambda row, column: (row, column),
        "a8": lambda row, column: (7 - column, row),
        "h8": lambda row, column: (7 - row, 7 - column),
        "h1": lambda row, column: (column, 7 - row),
    }[corner]
    places = (place(row, column) for row in range(8) for column in range(8))
    return ["abcdefgh"[file] + str(rank + 1) for rank, file in places]


ACTIONS = {
    corner: {answer: i for i, answer in enumerate([*frame(corner), *range(1, 11), "pass"])}
    for corner in ("a1", "a8", "h8", "h1")
}


def scattered(chance, players, squares, sizes):
    forces = [{} for _ in range(players)]
    for place, square in enumerate(chance.sample(squares, len(squares))):
        owner = place if place < players else chance.choice([0, 0, *range(players)])
        forces[owner][square] = chance.choice(sizes)
    return forces


def compare(players, seed, forces, max_rounds, raising):
    chance = random.Random(seed)
    tiebreak = chance.choice(["armies", "armies", "none"])
    if forces is None:
        name = "wwii-half" if players == 2 else "wwii-half-4p"
        game = Game(name, seed, max_rounds=max_rounds, tiebreak=tiebreak)
    else:
        game = setup(*forces, max_rounds=max_rounds, tiebreak=tiebreak).clone(seed)
    reference = Reference(
        players, max_rounds, tiebreak, lambda: game.position()["last_card"], forces
    )
    questions, answer = reference.play(), None
    while True:
        try:
            player, kind, answers = questions.send(answer)
        except StopIteration:
            break
        numbers = ACTIONS[reference.capitals[player]]
        assert (game.seat, game.done) == (player, False)
        assert game.legal_actions() == sorted(numbers[answer] for answer in answers)
        check_observation(game, reference, player, kind)
        assert game.terminated == tuple(p in reference.rewards for p in range(players))
        passes = kind == "raise" and chance.random() > raising
        answer = "pass" if passes else chance.choice(answers)
        game.step(numbers[answer])

    assert game.ending.name == reference.ending
    assert (game.round, game.turns, game.legal_actions()) == (reference.round, reference.turns, [])
    assert list(game.position()["forces"].values()) == reference.forces
    assert game.terminated == tuple(p in reference.rewards for p in range(players))
    assert np.allclose(game.results, [reference.rewards.get(p, 0) for p in range(players)])
    return reference.seen + Counter([reference.ending])


def check_observation(game, reference, player, kind):
    numbers, players = ACTIONS[reference.capitals[player]], reference.players
    armies = bytearray(64 * players)
    for place in range(players):
        for square, count in reference.forces[(player + place) % players].items():
            armies[64 * place + numbers[square]] = count
    observed = game.observe().tobytes()
    facts = observed[-64:]
    assert observed[: len(armies)] == armies
    assert facts.index(1) == QUESTIONS.index(kind)
    assert list(facts[24:37]) == [reference.unseen[card] for card in CARDS]
    assert int.from_bytes(facts[41:44], "little") == reference.round


@pytest.mark.parametrize("players", [2, 4])
def test_whole_games_from_the_start(players):
    seen = sum((compare(players, seed, None, 200, 1) for seed in range(15)), Counter())
    assert {"reshuffle", "blocked raise", "sent by choice", "TIEBREAK"} <= set(seen)


@pytest.mark.parametrize("players", [2, 4])
def test_a_thousand_skirmishes(players):
    """Few armies, close together, so that players are soon eliminated."""
    chance, seen = random.Random(players), Counter()
    corner = [square for square in SQUARES if square[0] in "abc" and square[1] in "123"]
    for seed in range(1000):
        squares = chance.sample(corner, chance.randint(players, players + 2))
        seen += compare(players, seed, scattered(chance, players, squares, range(1, 11)), 5, 0.2)
    assert {"invader out", "defender out", "tie", "TRUNCATED", "RULES"} <= set(seen)


@pytest.mark.parametrize("players", [2, 4])
def test_crowded_boards(players):
    chance, seen = random.Random(players), Counter()
    for seed in range(100):
        forces = scattered(chance, players, SQUARES, [1, 9, 10, 10, 10, 10])
        seen += compare(players, seed, forces, 6, 1)
    assert {"one answer to to", "one answer to amount", "one answer to raise"} <= set(seen)
