"""The player that looks several turns ahead."""

from warboard.agents.base import Agent
from warboard.agents.half import expectimax
from warboard.agents.half.choices import MOST_CHOICES
from warboard.agents.half.worth import seats_of, worth_record
from warboard.engine import Batch, checks
from warboard.engine.play.policies import Compiled, Policy
from warboard.engine.ruleset import Ruleset

_REPLIES = 2
_FEWEST_FIRST = 8


class SearchAgent(Compiled, Agent):
    """Expectimax. `simulations` is the most lines of play that it tries for one decision."""

    def __init__(self, simulations: int = 48) -> None:
        self.simulations = checks.whole_number("simulations", simulations, 1, 1_000_000)
        self._policies: dict[int, Policy] = {}

    def compiled_policy(self, ruleset: Ruleset) -> Policy:
        seats = seats_of(ruleset)
        if seats not in self._policies:
            settings, widths = worth_record(expectimax.SETTINGS, seats), _widths(self.simulations)
            settings["depth"], settings["widths"][0, : len(widths)] = len(widths), widths
            effort = 2.0 * self.simulations
            self._policies[seats] = Policy(expectimax.choose, effort, settings, expectimax.TALLY)
        return self._policies[seats]

    def lines_scored(self, batch: Batch) -> int:
        """So far. A line with an invasion is scored for both outcomes."""
        return int(self.compiled_policy(batch.ruleset).memory(batch)["lines"].sum())


def _widths(simulations: int) -> list[int]:
    """How many plans to try in each turn ahead, so that their product is within the budget."""
    turns_after = 0
    while simulations >= _FEWEST_FIRST * _REPLIES ** (turns_after + 1):
        turns_after += 1
    first = min(simulations // _REPLIES**turns_after, MOST_CHOICES)
    return [first, *[_REPLIES] * turns_after]
