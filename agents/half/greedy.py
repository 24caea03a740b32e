"""The player that makes the most of its own turn and looks no further."""

import numpy as np

from warboard.agents.base import Agent
from warboard.agents.half import choices
from warboard.agents.half.worth import Worth, worth_table
from warboard.configs.errors import InputError
from warboard.engine import threads
from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import borrow, jit
from warboard.engine.core import rng
from warboard.engine.core.state import Indices, Records, allocate
from warboard.engine.view import View

_GAMES_PER_THREAD = 256


class GreedyAgent(Agent):
    """Plays the move, sending and raise whose expected worth is highest, counting cards."""

    def act(self, view: View) -> Indices:
        table = table_for(view)
        actions, seeds = np.empty(len(view), np.int64), view.seeds

        def choose(part: slice) -> None:
            scratch = allocate(choices.CHOICES, 1)
            games = view._games[part]
            _choose(
                view.ruleset.tables, view._states, games, seeds[part], table, scratch, actions[part]
            )

        threads.split(choose, len(view), view.threads, _GAMES_PER_THREAD)
        return actions


def table_for(view: View) -> Worth:
    if view.ruleset.family != "wwii-half":
        raise InputError(f"this agent plays WWII 1/2, not {view.ruleset.name}")
    return worth_table(len(view.ruleset.seats))


@jit
def _choose(
    tables: Records,
    states: Records,
    games: Indices,
    seeds: Indices,
    table: Worth,
    scratch: Records,
    out: Indices,
) -> None:
    c = scratch[0]
    for row in range(len(games)):
        s = states[games[row]]
        rng.start(c.stream, seeds[row])
        choices.shortlist(tables[0], s, borrow(table), c, wide(1))
        out[row] = choices.answer(s, c.plans[0])
