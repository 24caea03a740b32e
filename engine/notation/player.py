"""One seat played in text: a briefing, a reply, and from the reply's orders to actions."""

import json
from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from warboard.configs.errors import InputError, brief
from warboard.engine.checks import whole_number
from warboard.engine.game import Game, same_luck
from warboard.engine.notation.language import Language
from warboard.engine.notation.order import (
    Order,
    RefusedOrderError,
    StandingOrder,
    refuse,
    scratch_copy,
)
from warboard.engine.notation.replies import MOST_ORDERS, Found, orders_in

COUNTS = "calls", "characters", "orders", "refusals", "phases", "delegated phases"
LONGEST_REPLY = 200_000  # characters
_LONGEST_REFUSAL = 500
_ROOM_FOR_REFUSALS = 3500


@dataclass
class Memory:
    """What is kept for one power from phase to phase."""

    standing: list[tuple[int, StandingOrder]] = field(default_factory=list)  # with its turn
    seen: dict[str, Any] = field(default_factory=dict)  # the briefer's own notes


class Briefer(ABC):
    """What a game must supply to be played in text."""

    ending: ClassVar[Order | None] = None  # ends a phase, if the end of a reply is to
    may_wait: ClassVar[tuple[type[Order], ...]]  # see `interrupts`
    language: Language
    rules: str  # in brief, with the goal

    @abstractmethod
    def phase(self, game: Game) -> Hashable:
        """The same for all the questions that one reply answers."""

    @abstractmethod
    def interrupts(self, before: Game, after: Game) -> bool:
        """Whether chance or another player has a say after an order, so that the rest must wait."""

    @abstractmethod
    def briefing(self, game: Game, memory: Memory, room: int) -> str:
        """The position and the question, in at most `room` characters."""

    @abstractmethod
    def remember(self, game: Game, memory: Memory) -> None:
        """Note the start of a game or the end of a turn, to tell later what happened since."""

    def speaker(self, game: Game) -> str:
        """Who is asked: a seat may play several powers."""
        return game.ruleset.seats[game.seat]

    def routine_action(self, game: Game, memory: Memory) -> int | None:
        """The answer to a question that is not put to the player."""
        return None


@dataclass(frozen=True)
class Terms:
    retries: int  # times that a refused reply is put back
    characters: int  # the most in a prompt

    def __post_init__(self) -> None:
        whole_number("retries", self.retries, 0, 100)
        whole_number("characters", self.characters, 12_000, 1_000_000)


class TextPlayer:
    """Call `action`. While that is None and the phase is not `delegated`, `prompt` and `hear`."""

    def __init__(self, briefer: Briefer, terms: Terms, start: Game | None = None) -> None:
        self._briefer, self._terms, self._start = briefer, terms, start
        self.counts: Counter[str] = Counter(dict.fromkeys(COUNTS, 0))
        self.delegated = False
        self.refusals: list[str] = []  # of the last reply
        self._memories: dict[str, Memory] = {}
        self._phase: Hashable = None
        self._steps: deque[tuple[int, int]] = deque()  # each position's key, and its action
        self._waiting: list[Order] | None = None
        self._refused_replies, self._heard, self._counted = 0, "", False

    def action(self, game: Game) -> int | None:
        """The next action of its orders. The same question gets the same answer again."""
        if self._steps:
            key = game.key
            if self._steps[0][0] != key:
                self._steps.popleft()
            if self._steps and self._steps[0][0] == key:
                return self._steps[0][1]
            self._steps.clear()
        if (action := self._briefer.routine_action(game, self._memory(game))) is not None:
            return action
        waiting, self._waiting = self._waiting, None
        if (phase := self._briefer.phase(game)) != self._phase:
            self._phase, self.delegated, self._counted = phase, False, False
            self._refused_replies, self.refusals = 0, []
        elif waiting is not None and not self._accept(game, list(waiting)):
            return self._steps[0][1]
        return None

    def prompt(self, game: Game, with_rules: bool) -> str:
        rules = f"{self._briefer.rules}\n\n" if with_rules else ""
        refused = self._complaint() if self.refusals else ""
        room = self._terms.characters - len(rules) - len(refused)
        return rules + self._briefer.briefing(game, self._memory(game), room) + refused

    def hear(self, game: Game, prompt: str, reply: Any) -> None:
        """Take a reply's orders, all of them or none."""
        text = _as_text(reply)
        found = self._orders_in(text)
        self.refusals = self._accept(game, found)
        self._heard = "; ".join(str(order) for order in found if isinstance(order, Order))
        self._refused_replies += bool(self.refusals)
        self.delegated = self._refused_replies > self._terms.retries
        self.counts.update(
            {
                "calls": 1,
                "characters": len(prompt) + len(text),
                "orders": max(len(found), len(self.refusals)),
                "refusals": len(self.refusals),
                "phases": int(not self._counted),
                "delegated phases": int(self.delegated),
            }
        )
        self._counted = True

    def _memory(self, game: Game) -> Memory:
        speaker = self._briefer.speaker(game)
        if speaker not in self._memories:
            self._memories[speaker] = Memory()
            if self._start is not None:
                self._briefer.remember(self._start, self._memories[speaker])
        return self._memories[speaker]

    def _orders_in(self, text: str) -> Found:
        if len(text) > LONGEST_REPLY:
            return [RefusedOrderError(f"a reply has at most {LONGEST_REPLY:,} characters")]
        found = orders_in(self._briefer.language, text)
        if len(found) > MOST_ORDERS:
            return [RefusedOrderError(f"a reply has at most {MOST_ORDERS} orders")]
        return found or [RefusedOrderError("no order was found in the reply")]

    def _accept(self, game: Game, found: Found) -> list[str]:
        """Plan the orders' actions, or else give the reason for each that is refused."""
        attempt = _Attempt(self._briefer, game)
        for order in found:
            attempt.add(order)
        attempt.close()
        if not attempt.refusals:
            self._steps, self._waiting = deque(attempt.steps), attempt.waiting
            if (end := attempt.end_of_turn()) is not None:
                self._briefer.remember(end, self._memory(game))
            self._memory(game).standing += [(game.turns, order) for order in attempt.standing]
        return attempt.refusals

    def _complaint(self) -> str:
        tries = self._terms.retries + 1 - self._refused_replies
        lines = [
            "\n\nYOUR LAST REPLY WAS REFUSED, AND NONE OF IT WAS CARRIED OUT",
            f"Send all your orders for this phase again, mended. Tries left: {tries}.",
        ]
        room = _ROOM_FOR_REFUSALS
        heard = [f"Your orders were: {self._heard}"] if self._heard else []
        for line in [*(f"- {reason[:_LONGEST_REFUSAL]}" for reason in self.refusals), *heard]:
            if room > _LONGEST_REFUSAL:
                lines.append(line if len(line) < room else f"{line[: room - 4]} ...")
                room -= len(line) + 1
        return "\n".join(lines)


class _Attempt:
    """One reply's orders, tried on a copy of the game that has dice of its own."""

    def __init__(self, briefer: Briefer, game: Game) -> None:
        self._briefer, self._phase = briefer, briefer.phase(game)
        self._start = self._trial = game.clone(seed=0)
        self._last: Order | None = None
        self.steps: list[tuple[int, int]] = []
        self.waiting: list[Order] | None = None
        self.standing: list[StandingOrder] = []
        self.refusals: list[str] = []

    def add(self, order: Order | RefusedOrderError) -> None:
        try:
            if isinstance(order, RefusedOrderError):
                raise order
            if str(order).lower().rstrip(".!") == "answer done":
                order = self._briefer.ending or order
            self._add(order)
        except RefusedOrderError as refusal:
            self.refusals.append(str(refusal))

    def close(self) -> None:
        if self._briefer.ending and not self.refusals:
            self.add(self._briefer.ending)
        if not self.steps and not self.refusals:
            self.refusals.append(f"no order answers the question ({self._trial.question})")

    def end_of_turn(self) -> Game | None:
        """The position after the orders, if they end the turn and no die could change it."""
        ended = self._trial.turns != self._start.turns and same_luck(self._start, self._trial)
        return self._trial if ended else None

    def _add(self, order: Order) -> None:
        briefer, trial = self._briefer, self._trial
        over = trial.done or briefer.phase(trial) != self._phase
        if isinstance(order, StandingOrder):
            self.standing.append(order.checked(trial.ruleset))
        elif self.waiting is not None:
            if not isinstance(order, briefer.may_wait):
                refuse(f"{order} is refused: it is not an order for this phase")
            self.waiting.append(order)
        elif not over:
            self._enter(order)
        elif order != briefer.ending:
            refuse(f"{order} is refused: the orders before it leave nothing to do in this phase")

    def _enter(self, order: Order) -> None:
        before = self._trial
        actions = self._briefer.language.rehearse(before, order, self._last, confined=True).actions
        self._trial, self._last = scratch_copy(before), order
        for action in actions:
            self.steps.append((self._trial.key, action))
            self._trial.step(action)
        if actions and self._briefer.interrupts(before, self._trial):
            self.waiting = []


def _as_text(reply: Any) -> str:
    """A model that is held to the JSON schema may have its reply parsed already."""
    if isinstance(reply, str):
        return reply
    try:
        if isinstance(reply, dict | Sequence):
            return json.dumps(reply, default=lambda order: order.as_dict())
    except (AttributeError, TypeError, ValueError, RecursionError):
        pass
    raise InputError(f"a reply is text, or orders as dicts, not {brief(reply)}")
