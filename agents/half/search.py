"""The player that looks several turns ahead."""

import math

import numpy as np

from warboard.agents.base import Agent
from warboard.agents.half import expectimax
from warboard.agents.half.choices import CHOICES, MOST_CHOICES
from warboard.agents.half.greedy import table_for
from warboard.engine import checks, threads
from warboard.engine.core.state import Indices, allocate
from warboard.engine.view import View

_REPLIES = 2
_FEWEST_FIRST = 8
_SIMULATIONS_PER_THREAD = 500
_SIMULATIONS_PER_CALL = 200_000  # compiled code does not notice Ctrl-C until it returns


class SearchAgent(Agent):
    """Expectimax. `simulations` is the most lines of play that it tries for one decision."""

    def __init__(self, simulations: int = 48) -> None:
        self.simulations = checks.whole_number("simulations", simulations, 1, 1_000_000)
        self.lines_scored = 0  # so far; a line with an invasion is scored for both outcomes
        self._widths = _widths(self.simulations)

    def act(self, view: View) -> Indices:
        ruleset, table = view.ruleset, table_for(view)
        actions, seeds = np.empty(len(view), np.int64), view.seeds
        rows_per_call = max(1, _SIMULATIONS_PER_CALL // self.simulations)

        def choose(part: slice) -> int:
            line = allocate(ruleset.state_type, len(self._widths) + 1)
            plies = allocate(expectimax.PLY, len(line))
            lists = allocate(CHOICES, len(line))
            scored = 0
            for first in range(part.start, part.stop, rows_per_call):
                rows = slice(first, min(first + rows_per_call, part.stop))
                scored += expectimax.choose(
                    ruleset.tables,
                    view._states,
                    view._games[rows],
                    seeds[rows],
                    table,
                    self._widths,
                    line,
                    plies,
                    lists,
                    actions[rows],
                )
            return scored

        least = math.ceil(_SIMULATIONS_PER_THREAD / self.simulations)
        self.lines_scored += sum(threads.split(choose, len(view), view.threads, least))
        return actions


def _widths(simulations: int) -> Indices:
    """How many plans to try in each turn ahead, so that their product is within the budget."""
    turns_after = 0
    while simulations >= _FEWEST_FIRST * _REPLIES ** (turns_after + 1):
        turns_after += 1
    first = min(simulations // _REPLIES**turns_after, MOST_CHOICES)
    return np.array([first, *[_REPLIES] * turns_after], np.int64)
