"""The kinds of position that `expert` solves. The manual has its score on them all."""

import pytest

from tests.agents.anniversary.tactics.judge import agent_chance
from tests.agents.anniversary.tactics.problems import problems

KINDS = "last-chance", "capital-by-land", "capital-by-air", "won-game", "free-city"
SOLVED = {f"{each.kind}.{each.name}": each for each in problems() if each.kind in KINDS}
SOLVED |= {"fight-on.calcutta": next(each for each in problems() if each.kind == "fight-on")}


@pytest.mark.parametrize("name", SOLVED)
def test_expert_plays_for_the_game(name):
    assert agent_chance(SOLVED[name], "expert") >= SOLVED[name].needs
