"""The base of agents that leave some questions to another agent."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from warboard.agents.base import Agent
from warboard.configs.errors import within
from warboard.engine import checks
from warboard.engine.core.state import Indices
from warboard.engine.play import players
from warboard.engine.ruleset import Ruleset
from warboard.engine.view import View


class Delegating(Agent):
    delegate: players.Named
    _not_pickled: ClassVar[tuple[str, ...]]  # its memory of the games in play

    def _completed(self, view: View, actions: Sequence[int | None]) -> Indices:
        """The actions, with the delegate's answer for each None."""
        chosen = np.array([action or 0 for action in actions], np.int64)
        if left := [row for row, action in enumerate(actions) if action is None]:
            answers = self._delegate_for(view.ruleset).act(view.select(left))
            chosen[left] = checks.integers("its delegate's actions", answers, len(left))
        return chosen

    def _delegate_for(self, ruleset: Ruleset) -> players.Player:
        if ruleset not in self._delegates:
            with within("delegate"):
                self._delegates[ruleset] = players.resolve(self.delegate, ruleset, "it")
        return self._delegates[ruleset]

    # Made on first use, so that a subclass's `__init__` need not call ours.
    @cached_property
    def _delegates(self) -> dict[Ruleset, players.Player]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if k not in ("_delegates", *self._not_pickled)}
