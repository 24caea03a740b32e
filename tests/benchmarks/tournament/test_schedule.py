from collections import Counter

import pytest

from warboard.benchmarks.tournament.schedule import Lineup, meetings, scheduled_games
from warboard.configs import InputError


@pytest.mark.parametrize(("agents", "sides", "sets"), [(2, 2, 1), (2, 4, 1), (3, 4, 3), (4, 4, 1)])
def test_every_agent_has_every_side_equally_often(agents, sides, sets):
    games = list(scheduled_games([Lineup(1, tuple(range(agents)), sides)], 0, sets))
    held = Counter((agent, side) for game in games for side, agent in enumerate(game.seating))
    assert len(held) == agents * sides
    assert len(set(held.values())) == 1
    assert all(set(game.seating) == set(range(agents)) for game in games)


def test_four_agents_sit_in_all_24_orders():
    assert len({game.seating for game in scheduled_games([Lineup(1, (0, 1, 2, 3), 4)], 0, 6)}) == 24


def test_no_two_games_lineups_or_tournaments_share_a_seed():
    lineups = [Lineup(1, (0, 1), 2, key=1), Lineup(2, (0, 2), 2, key=2)]
    assert len({game.seed for seed in (0, 1) for game in scheduled_games(lineups, seed, 50)}) == 400


def test_who_meets_whom():
    assert meetings("round-robin", 3, 2, 10) == [(0, 1), (0, 2), (1, 2)]
    assert meetings("round-robin", 3, 4, 10) == [(0, 1, 2)]
    assert len(meetings("round-robin", 6, 4, 10)) == 15
    assert meetings("gauntlet", 3, 4, 10) == [(0, 1), (0, 2)]
    with pytest.raises(InputError, match="between 2 agents"):
        meetings("match", 3, 2, 10)
    with pytest.raises(InputError, match="past the limits"):
        meetings("round-robin", 200, 4, 4)
