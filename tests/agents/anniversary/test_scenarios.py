"""A scenario must tell good play from bad."""

import pytest

from warboard.engine import Batch

GAMES = 12


@pytest.mark.parametrize("side", ["axis", "allies"])
@pytest.mark.parametrize(("better", "worse"), [("general", "random"), ("expert", "general")])
def test_in_china_the_better_player_wins_on_either_side(side, better, worse):
    batch = Batch("war-in-china", GAMES, threads=1)
    batch.run({"axis": worse, "allies": worse} | {side: better}, 10**6, restart=False)
    wins = batch.rewards[:, batch.ruleset.sides.index(side)] > 0
    assert wins.sum() >= 0.75 * GAMES
