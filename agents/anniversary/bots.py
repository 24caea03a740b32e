"""The bots, which are one player given different strategies."""

from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from warboard.agents.anniversary import autoplay
from warboard.agents.anniversary.memory import MEMORY, WEIGHTS
from warboard.agents.anniversary.script import answers
from warboard.agents.anniversary.strategy import DEFAULT, Strategy, load_strategy
from warboard.agents.base import Agent
from warboard.configs.errors import InputError
from warboard.engine import threads
from warboard.engine.batch import Batch
from warboard.engine.core.state import Indices, Records, allocate
from warboard.engine.ruleset import Ruleset
from warboard.engine.view import View

Source = str | Path | Strategy

_GAMES_PER_THREAD = 32


class GeneralAgent(Agent):
    """Plays each side by a strategy, which is a shipped one's name or the path of a TOML file."""

    def __init__(self, axis: Source = DEFAULT, allies: Source = DEFAULT) -> None:
        self._weights = allocate(WEIGHTS, 2)
        for index, (side, source) in enumerate({"axis": axis, "allies": allies}.items()):
            if not isinstance(source, Source):
                raise InputError(f"{side}: must be a strategy's name or path, not {source!r}")
            strategy = source if isinstance(source, Strategy) else load_strategy(source)
            if strategy.side not in (side, "both"):
                raise InputError(f"{side}: {source} is a strategy for the {strategy.side}")
            strategy.write(self._weights[index])
        self._forget()

    def _forget(self) -> None:
        self._minds: WeakKeyDictionary[Batch, Records] = WeakKeyDictionary()

    def act(self, view: View) -> Indices:
        minds, games, actions = self._minds_for(view), view._games, np.empty(len(view), np.int64)
        weights, plans = self._plan(view, minds)

        def choose(part: slice) -> None:
            tables, states = view.ruleset.tables, view._states
            answers.choose(tables, states, games[part], weights, plans[part], minds, actions[part])

        # A view may name a game twice, and two threads must not work on one game.
        shared = view.threads > 1 and len(games) >= 2 * _GAMES_PER_THREAD
        workers = view.threads if shared and (np.diff(games) > 0).all() else 1
        threads.split(choose, len(view), workers, _GAMES_PER_THREAD)
        return actions

    @property
    def _plays_on(self) -> bool:
        """Whether `_play_seats` plays as `act` does, as it may not in a subclass."""
        return type(self) in (GeneralAgent, GreedyAgent) and "act" not in vars(self)

    def _play_seats(self, view: View, seats: Indices) -> None:
        autoplay.play_seats(view, seats, self._weights, self._minds_for(view))

    def _minds_for(self, view: View) -> Records:
        _check_game(view.ruleset)
        minds = self._minds.get(view._batch)
        if minds is None:
            minds = self._minds[view._batch] = allocate(MEMORY, len(view._batch))
        return minds

    def _plan(self, view: View, minds: Records) -> tuple[Records, Indices]:
        """Pairs of weights, and the pair that each game is played by."""
        return self._weights, np.zeros(len(view), np.int64)

    def __getstate__(self) -> dict[str, Any]:
        settings = {key: value for key, value in vars(self).items() if not key.startswith("_")}
        return settings | {"_weights": self._weights.tobytes()}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        self._weights = allocate(WEIGHTS, 2)
        self._weights[:] = np.frombuffer(saved["_weights"], WEIGHTS)
        self._forget()


class GreedyAgent(GeneralAgent):
    """Takes what pays now, and never asks what the enemy will do next."""

    def __init__(self) -> None:
        super().__init__("greedy", "greedy")


def following(strategy: Strategy) -> GeneralAgent:
    """`general` with a strategy, and with the default for a side that it is not for."""
    axis: Source = DEFAULT if strategy.side == "allies" else strategy
    return GeneralAgent(axis, DEFAULT if strategy.side == "axis" else strategy)


def strategy_agent(path: Path, ruleset: Ruleset) -> GeneralAgent:
    _check_game(ruleset)
    return following(load_strategy(path))


def _check_game(ruleset: Ruleset) -> None:
    if ruleset.family != "anniversary":
        raise InputError(f"this agent plays the Anniversary games, not {ruleset.name}")
