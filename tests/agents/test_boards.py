"""Every shipped agent, at its default budget, answers legally until the game ends."""

import pytest

from tests.agents.boards import play_out, start
from warboard.engine import Game, load_ruleset


@pytest.mark.parametrize(("kind", "count"), [("board", 40), ("position", 16), ("squares", 16)])
def test_random_boards_and_positions_are_played_to_the_end(kind, count):
    played = [play_out(start(kind, number)) for number in range(count)]
    assert all(decisions.keys() > {"search", "expert", "trained"} for decisions in played)
    assert sum(decisions["expert"] for decisions in played) > 20 * count


@pytest.mark.parametrize("name", ["aa-1939", "aa-1941"])
def test_a_board_without_units_is_played_to_the_end(name):
    game = Game(load_ruleset(name, max_rounds=2), position={"empty": True})
    assert play_out(game)["expert"] > 0
