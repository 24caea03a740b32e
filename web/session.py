"""A game between a person and an agent."""

import secrets
import threading
import time
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from warboard.agents import Agent, load_agent
from warboard.agents.registry import Spec
from warboard.agents.user_code import describe_error
from warboard.configs.errors import InputError, within
from warboard.engine import Game, View
from warboard.envs.replays import Replay
from warboard.web.advice import Advice, advise
from warboard.web.desks import desk_of
from warboard.web.record import Record

HUMAN = "human"  # a saved game's name for the person's seats
THINKING_SECONDS = 0.3  # before the page is shown how far the agent has come


class _Choice(NamedTuple):
    """One that can be taken back."""

    moment: int  # before it
    follows_up: bool  # it went on with a half-entered order


class Session:
    """Each method either succeeds, or raises InputError and leaves the game as it was."""

    def __init__(
        self,
        start: Replay,
        mine: Sequence[bool],
        opponent: str,
        adviser: str,
        save_path: Path,
    ) -> None:
        self.mine = list(mine)
        self.opponent, self.adviser = opponent, adviser
        self._agents: dict[str, Agent] = {
            spec: load_agent(spec, start.ruleset) for spec in {opponent, adviser}
        }
        self.save_path, self._desk = save_path, desk_of(start.ruleset)
        self.unsaved = False  # the last attempt to save failed
        self.lock = threading.Lock()  # for callers in several threads to hold
        self.serial = 0  # counts changes, so that a click meant for an older position is refused
        self._branch = secrets.randbelow(2**31)  # changes whenever the past does
        self._begin(start)

    def _begin(self, start: Replay) -> None:
        self._start, self.record = start, Record(start)
        self._choices = self._choices_since_luck()
        self._handed_over: tuple[int, object] | None = None  # the seat and its phase
        self._advice: tuple[int, Advice] | None = None  # with the serial that it is for

    @property
    def game(self) -> Game:
        return self.record.game

    @property
    def agent_to_move(self) -> bool:
        return not self.game.done and self._mover() is not None

    def choose(self, action: Any) -> None:
        self._require_my_turn()
        self._play([action])

    def give_order(self, order: Any) -> None:
        self._require_my_turn()
        self._play(self._desk.actions_of(self.game, order))

    def options(self, name: str, body: Mapping[str, Any]) -> dict[str, Any]:
        self._require_my_turn()
        return self._desk.options(self.game, name, body)

    def take_back(self) -> None:
        if not self._choices:
            raise InputError("there is no choice to take back since the last die or card")
        self._rewind(len(self._choices) - 1)

    def cancel(self) -> None:
        """Take back all of a half-entered order."""
        if (beginning := self._beginning_of_order()) is None:
            raise InputError("there is no half-entered order to cancel")
        self._rewind(beginning)

    def hint(self) -> dict[str, Any]:
        """The adviser's next order: as entries of the log."""
        self._require_my_turn()
        advice = advise(self.game, self._desk, lambda game: self._ask(self.adviser, game))
        self._advice = self.serial, advice
        return {"advice": advice.entries}

    def follow_hint(self) -> None:
        if self._advice is None or self._advice[0] != self.serial:
            raise InputError("there is no hint to follow")
        self._play(self._advice[1].actions)

    def hand_over(self) -> None:
        """Let the adviser answer for this seat until the phase ends."""
        self._require_my_turn()
        self._note_choice()
        self._handed_over = self.game.seat, self._phase()
        self.serial += 1

    def take_seats(self, mine: Any) -> None:
        if not isinstance(mine, list) or list(map(type, mine)) != [bool] * len(self.mine):
            raise InputError("seats: needs true or false for each seat")
        self.mine = mine
        self.serial += 1

    def new_game(self) -> None:
        """Start again with other dice. The old game is first saved in a numbered file."""
        if self.record.actions:
            path = self.save_path
            names = (path.with_stem(f"{path.stem}-{number}") for number in count(1))
            self.replay().save(next(name for name in names if not name.exists()))
        seed = secrets.randbelow(2**31)
        self._begin(Replay.of(Game(self.game.ruleset, seed, position=self._start.position)))
        self._branch += 1
        self.serial += 1

    def advance(self) -> None:
        """Let agents play until a person is asked, a turn ends or the page is due an update."""
        turns, deadline = self.game.turns, time.monotonic() + THINKING_SECONDS
        while not self.game.done and (spec := self._mover()):
            self._take(self._ask(spec, self.game))
            if self.game.turns != turns or time.monotonic() > deadline:
                break

    def replay(self) -> Replay:
        return Replay.of(self.game, [HUMAN if mine else self.opponent for mine in self.mine])

    def save(self) -> None:
        self.unsaved = True
        self.replay().save(self.save_path)
        self.unsaved = False

    def state(self, known: Any = None) -> dict[str, Any]:
        """All that the page shows. `known` is the `mark` of the last state that it has."""
        game = self.game
        asking = not game.done and not self.agent_to_move
        mover = None if game.done else self._mover()
        return {
            "serial": self.serial,
            "prompt": self._desk.prompt(game) if asking else None,
            "choices": self._desk.choices(game) if asking else [],
            "battles": self._desk.battles(game) if asking else [],
            "thinking": mover,
            "can_take_back": bool(self._choices),
            "can_cancel": self._beginning_of_order() is not None,
            "mine": self.mine,
            "agents": [Spec.parse(spec).name for spec in (self.opponent, self.adviser)],
            "saved_as": str(self.save_path),
            **self._news(known),
        }

    def _news(self, known: Any) -> dict[str, Any]:
        """The part of the record that a page lacks: all of it, if the past has been rewritten."""
        mark = [self._branch, len(self.record.steps), self.record.look_count]
        valid = isinstance(known, list) and list(map(type, known)) == [int] * 3
        valid = valid and known[0] == self._branch and min(known) >= 0
        valid = valid and all(had <= now for had, now in zip(known, mark, strict=True))
        return {"mark": mark, "record": self.record.since(*known[1:] if valid else ())}

    def _choices_since_luck(self) -> list[_Choice]:
        """A saved game does not say where its orders began, so the questions must."""
        steps = self.record.steps
        first = max((moment for moment, step in enumerate(steps) if step.rolled), default=0)
        game, choices = self.record.game_at(first), []
        for moment, action in enumerate(self.record.actions[first:], first):
            if self.mine[game.seat] and not self._desk.half_entered(game):
                choices.append(_Choice(moment, False))
            game.step(action)
        return choices

    def _note_choice(self) -> None:
        self._choices.append(_Choice(len(self.record.actions), self._desk.half_entered(self.game)))

    def _beginning_of_order(self) -> int | None:
        if self.game.done or self.agent_to_move or not self._desk.half_entered(self.game):
            return None
        beginnings = [n for n, choice in enumerate(self._choices) if not choice.follows_up]
        return beginnings[-1] if beginnings else None

    def _rewind(self, choice: int) -> None:
        self.record.rewind(self._choices[choice].moment)
        del self._choices[choice:]
        self._handed_over = None
        self._branch += 1
        self.serial += 1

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

    def _ask(self, spec: str, game: Game) -> int:
        with within(f"agent {spec}"):
            try:
                answers = np.asarray(self._agents[spec].act(View.of(game))).ravel().tolist()
            except Exception as error:
                raise InputError(describe_error(error)) from error
            if len(answers) != 1 or not isinstance(answers[0], int):
                raise InputError(f"it must return one action, not {answers!r:.80}")
            game.clone().step(answers[0])
        return answers[0]

    def _play(self, actions: Sequence[Any]) -> None:
        """The person's answers, which are taken back together. Only the first can be illegal."""
        self.game.describe(actions[0])  # which, unlike `step`, takes no names
        self.game.clone().step(actions[0])
        self._note_choice()
        for action in actions:
            self._take(action)

    def _take(self, action: int) -> None:
        if self.record.take(action).rolled:
            self._choices.clear()
        self.serial += 1
