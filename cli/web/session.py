"""A game between a person and an agent."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from warboard.agents import Agent, load_agent
from warboard.agents.registry import describe_error
from warboard.cli import narration
from warboard.cli.web import previews
from warboard.cli.web.layout import drawn, layers
from warboard.configs.errors import InputError, within
from warboard.engine import Game, View
from warboard.engine.game import same_luck
from warboard.envs.drawing import pictures
from warboard.envs.replays import Replay

HUMAN = "human"  # a saved game's name for the person's seats
LOG_STEPS = 400
THINKING_SECONDS = 0.3  # before the page is shown how far the agent has come


class Session:
    """Each method either succeeds, or raises InputError and leaves the game as it was."""

    def __init__(
        self,
        start: Replay,
        mine: Sequence[bool],
        opponent: str,
        adviser: str,
        save_path: Path | None = None,
    ) -> None:
        self.mine = list(mine)
        self.opponent, self.adviser = opponent, adviser
        self._agents: dict[str, Agent] = {
            spec: load_agent(spec, start.ruleset) for spec in {opponent, adviser}
        }
        self._save_path = save_path
        self._steps: list[narration.Step] = []
        for game, step in narration.narrate(start):
            self.game = game
            self._steps.append(step)
        self._earlier: list[tuple[Game, int]] = []  # before each choice since the last die or card
        self._handed_over: tuple[int, object] | None = None  # the seat and its phase
        self.serial = 0  # counts changes, so that a click meant for an older position is refused

    @property
    def agent_to_move(self) -> bool:
        return not self.game.done and self._mover() is not None

    def choose(self, action: Any) -> None:
        self._require_my_turn()
        before = self.game.clone(), len(self._steps)
        self._take(action)
        if same_luck(before[0], self.game):
            self._earlier.append(before)

    def take_back(self) -> None:
        if not self._earlier:
            raise InputError("there is no choice to take back since the last die or card")
        self.game, steps = self._earlier.pop()
        del self._steps[steps:]
        self._handed_over = None
        self.serial += 1

    def hint(self) -> int:
        self._require_my_turn()
        return self._ask(self.adviser)

    def hand_over(self) -> None:
        """Let the adviser answer for this seat until the phase ends."""
        self._require_my_turn()
        self._earlier.append((self.game.clone(), len(self._steps)))
        self._handed_over = self.game.seat, self._phase()
        self.serial += 1

    def take_seats(self, mine: Any) -> None:
        if not isinstance(mine, list) or list(map(type, mine)) != [bool] * len(self.mine):
            raise InputError("seats: needs true or false for each seat")
        self.mine = mine
        self.serial += 1

    def advance(self) -> None:
        """Let agents play until a person is asked, a turn ends or the page is due an update."""
        turns, deadline = self.game.turns, time.monotonic() + THINKING_SECONDS
        while not self.game.done and (spec := self._mover()):
            self._take(self._ask(spec))
            if self.game.turns != turns or time.monotonic() > deadline:
                break

    def replay(self) -> Replay:
        return Replay.of(self.game, [HUMAN if mine else self.opponent for mine in self.mine])

    def keep_saved(self) -> None:
        if self._save_path is not None:
            self.replay().save(self._save_path)

    def state(self) -> dict[str, Any]:
        """All that the page shows."""
        game = self.game
        asking = not game.done and not self.agent_to_move
        return {
            "serial": self.serial,
            "layers": [drawn(layer) for layer in layers(pictures.scene(game))],
            "seat": game.seat,
            "question": game.question,
            "choices": previews.choices(game) if asking else [],
            "battles": previews.battles(game) if asking else [],
            "thinking": None if game.done else self._mover(),
            "result": narration.result(game) if game.done else None,
            "can_take_back": bool(self._earlier),
            "mine": self.mine,
            "steps": self._steps[-LOG_STEPS:],
        }

    def _phase(self) -> object:
        return self.game.turns, self.game.position().get("phase")

    def _mover(self) -> str | None:
        """The agent that answers the open question, or None for the person."""
        seat = self.game.seat
        if not self.mine[seat]:
            return self.opponent
        if self._handed_over is not None and self._handed_over == (seat, self._phase()):
            return self.adviser
        return None

    def _require_my_turn(self) -> None:
        if self.game.done:
            raise InputError("the game is over")
        if self.agent_to_move:
            raise InputError(f"it is for {self._mover()} to answer")

    def _ask(self, spec: str) -> int:
        with within(f"agent {spec}"):
            try:
                answers = np.asarray(self._agents[spec].act(View.of(self.game))).ravel().tolist()
            except Exception as error:
                raise InputError(describe_error(error)) from error
            if len(answers) != 1 or not isinstance(answers[0], int):
                raise InputError(f"it must return one action, not {answers!r:.80}")
            self.game.clone().step(answers[0])
        return answers[0]

    def _take(self, action: Any) -> None:
        before = self.game.clone()
        self._steps.append(narration.take(self.game, action))
        if not same_luck(before, self.game):
            self._earlier.clear()
        self.serial += 1
