"""A game between a person and an agent."""

import secrets
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from warboard.agents import load_agent
from warboard.agents.registry import Spec
from warboard.agents.user_code import describe_error
from warboard.configs.errors import InputError, within
from warboard.engine import Game, View
from warboard.envs.replays import HUMAN, Replay, SavedGame
from warboard.web.advice import Advice, advise
from warboard.web.desks import desk_of
from warboard.web.record import Record

THINKING_SECONDS = 0.3  # before the page is shown how far the agent has come
USUAL_ADVISER = "expert"


class Session:
    """Each method either succeeds, or raises InputError and leaves the game as it was."""

    def __init__(
        self,
        start: Replay,
        mine: Sequence[bool],
        opponent: str,
        adviser: str | None,
        save_path: Path,
    ) -> None:
        self.mine = list(mine)
        self.opponent, self._named_adviser = opponent, adviser
        self._agents = {
            spec: load_agent(spec, start.ruleset) for spec in {opponent, adviser} if spec
        }
        if adviser is None and opponent != USUAL_ADVISER:
            with suppress(InputError):  # `expert` does not play every variant
                self._agents[USUAL_ADVISER] = load_agent(USUAL_ADVISER, start.ruleset)
        self.adviser = adviser or (USUAL_ADVISER if USUAL_ADVISER in self._agents else opponent)
        self.save_path, self._desk = save_path, desk_of(start.ruleset)
        self.unsaved = False  # the last attempt to save failed
        self.lock = threading.Lock()  # for callers in several threads to hold
        self._id = secrets.randbelow(2**31)  # tells a page that the server has been restarted
        self.serial = self._id  # counts changes, so that a click on an older position is refused
        self._branch = self._id  # changes when moves are taken back, or a new game begins
        self._begin(start)

    def _begin(self, start: Replay) -> None:
        self._start, self.record = start, Record(start)
        self._order_starts = list(start.saved_game.order_starts if start.saved_game else ())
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
        """The last order, whole or half entered."""
        if not self._order_starts:
            raise InputError("there is no order to take back since the last die or card")
        self.record.rewind(self._order_starts.pop())
        self._handed_over = None
        self._branch += 1
        self.serial += 1

    def hint(self) -> dict[str, Any]:
        """The adviser's next order, which `follow_hint` can then give."""
        self._require_my_turn()
        advice = advise(self.game, self._desk, lambda game: self._ask(self.adviser, game))
        self._advice = self.serial, advice
        return {"advice": advice._asdict()}

    def follow_hint(self) -> None:
        if self._advice is None or self._advice[0] != self.serial:
            raise InputError("there is no hint to follow")
        self._play(self._advice[1].actions)

    def hand_over(self) -> None:
        """Let the adviser answer for this seat until the phase ends."""
        self._require_my_turn()
        self._note_order_start()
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

    def advance(self, hurry: bool = False) -> None:
        """Let agents play until a person is asked or the page is due an update.

        Unless in a hurry, that is also at the end of each turn.
        """
        turns, deadline = self.game.turns, time.monotonic() + THINKING_SECONDS
        while not self.game.done and (spec := self._mover()):
            self._take(self._ask(spec, self.game))
            if (self.game.turns != turns and not hurry) or time.monotonic() > deadline:
                break

    def replay(self) -> Replay:
        players = [HUMAN if mine else self.opponent for mine in self.mine]
        saved_game = SavedGame(
            opponent=self.opponent,
            adviser=self._named_adviser,
            order_starts=tuple(self._order_starts),
        )
        return replace(Replay.of(self.game, players), saved_game=saved_game)

    def save(self) -> None:
        self.unsaved = True
        self.replay().save(self.save_path)
        self.unsaved = False

    def state(self, known: Any = None) -> dict[str, Any]:
        """All that the page shows. `known` is that of the last state that it was sent."""
        game = self.game
        asking = not game.done and not self.agent_to_move
        mover = None if game.done else self._mover()
        seats = [seat for seat, mine in enumerate(self.mine) if mine]
        return {
            "session": self._id,
            "serial": self.serial,
            "prompt": self._desk.prompt(game) if asking else None,
            "choices": self._desk.choices(game) if asking else [],
            "battles": self._desk.battles(game) if asking else [],
            "thinking": mover,
            "can_take_back": bool(self._order_starts),
            "half_entered": asking and self._desk.half_entered(game),
            "mine": self.mine,
            "out": bool(seats) and all(self._desk.is_out(game, seat) for seat in seats),
            "agents": [Spec.parse(spec).name for spec in (self.opponent, self.adviser)],
            "saved_as": str(self.save_path),
            **self._news(known),
        }

    def _news(self, known: Any) -> dict[str, Any]:
        """The part of the record that a page lacks: all of it, if the past has been rewritten."""
        whole = [self._branch, len(self.record.steps), self.record.content_count]
        valid = isinstance(known, list) and list(map(type, known)) == [int] * 3
        valid = valid and known[0] == self._branch and min(known) >= 0
        valid = valid and all(had <= now for had, now in zip(known, whole, strict=True))
        return {"known": whole, "record": self.record.since(*known[1:] if valid else ())}

    def _note_order_start(self) -> None:
        if not self._desk.half_entered(self.game):
            self._order_starts.append(len(self.record.actions))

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
        self.game.describe(actions[0])  # refuses all but a number; `step` would take a name
        self.game.clone().step(actions[0])
        self._note_order_start()
        for action in actions:
            self._take(action)

    def _take(self, action: int) -> None:
        if self.record.take(action).rolled:
            self._order_starts.clear()
        self.serial += 1
