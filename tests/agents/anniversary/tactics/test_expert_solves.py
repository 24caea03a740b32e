"""`expert` solves the open positions. The manual has its score on the others."""

import pytest

from tests.agents.anniversary.tactics.judge import agent_chance
from tests.agents.anniversary.tactics.problems import problems

OPEN = {f"{each.kind}.{each.name}": each for each in problems()}


@pytest.mark.parametrize("name", OPEN)
def test_expert_plays_for_the_game(name):
    """The search is random, and a few positions fail with one seed in three."""
    problem = OPEN[name]
    assert any(agent_chance(problem, "expert", seed) >= problem.needs for seed in range(2))
