"""The player that makes the most of its own turn and looks no further."""

from functools import cache
from typing import Any

from warboard.agents.base import Agent
from warboard.agents.half import choices
from warboard.agents.half.choices import CHOICES, Choices
from warboard.agents.half.worth import WORTHS, Worths, seats_of, worth_record
from warboard.engine.compile.casts import wide
from warboard.engine.compile.linking import separate
from warboard.engine.compile.records import temporary
from warboard.engine.core import rng
from warboard.engine.half.state import State, Tables
from warboard.engine.play.policies import Compiled, Policy
from warboard.engine.ruleset import Ruleset


class GreedyAgent(Compiled, Agent):
    """Plays the move, sending and raise whose expected worth is highest, counting cards."""

    def compiled_policy(self, ruleset: Ruleset) -> Policy:
        return _policy(seats_of(ruleset))


@cache
def _policy(seats: int) -> Policy:
    return Policy(_choose, effort=1.0, settings=worth_record(WORTHS, seats))


@separate
def _choose(t: Tables, s: State, settings: Worths, memory: Any, seed: int, identity: int) -> int:
    c: Choices = temporary(CHOICES)
    rng.start(c.stream, seed)
    choices.shortlist(t, s, settings.table, c, wide(1))
    return choices.answer(s, c.plans[0])
