"""Answering the questions of one order on a copy of a game, whichever of them the game skips."""

import copy
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from warboard.configs.errors import InputError, brief
from warboard.engine.anniversary.data.export import UnitData
from warboard.engine.anniversary.data.records import fields
from warboard.engine.anniversary.orders import answers as by_name
from warboard.engine.anniversary.ruleset import anniversary_rules
from warboard.engine.anniversary.state import State
from warboard.engine.anniversary.terms import (
    FIRST_KIND,
    FIRST_NUMBER,
    FIRST_POWER,
    NONE,
    NUMBERS,
    Phase,
    Stage,
    Verb,
)
from warboard.engine.anniversary.words.wording import piece, plain_name, title
from warboard.engine.game import Game
from warboard.engine.notation.order import RefusedOrderError, Rehearsal, refuse, scratch_copy

Preference = Callable[[UnitData], Any]

# A move's questions, as far as its amount. WHICH comes after the kind.
_MOVE_QUESTIONS = Stage.FROM, Stage.TO, Stage.WHAT, Stage.MISSION, Stage.MOVE_AMOUNT
_PLACING_QUESTIONS = Stage.PLACE, Stage.PLACE_WHERE, Stage.PLACE_SITE, Stage.PLACE_AMOUNT
_FOLLOW_UPS = {
    *range(Stage.BUY_AMOUNT, Stage.RECRUIT),
    *range(Stage.TO, Stage.VOYAGE),
    *range(Stage.PLACE_WHERE, Stage.REPAIR_AMOUNT + 1),
    *(Stage.WHICH, Stage.SCRAMBLER, Stage.INTERCEPT_AMOUNT),
    *(Stage.BOMBARD_AMOUNT, Stage.CASUALTY_AMOUNT),
}


def answers_so_far(s: State) -> list[int]:
    """The answers already given in a move or a placement that is half entered."""
    order = s.order
    stage = s.resume if s.stage == Stage.WHICH else s.stage
    if stage in _MOVE_QUESTIONS[1:]:
        answers = [order.origin, order.destination, FIRST_KIND + order.kind, order.mission]
        return answers[: _MOVE_QUESTIONS.index(Stage(stage))]
    if stage in _PLACING_QUESTIONS[1:]:
        answers = [FIRST_KIND + order.kind, order.destination, order.via]
        return answers[: _PLACING_QUESTIONS.index(Stage(stage))]
    return []


def half_entered(game: Game) -> bool:
    """Whether a player has begun an order and not finished it."""
    s: State = fields(game._state)
    if game.done or s.stage not in _FOLLOW_UPS:
        return False
    begun = answers_so_far(s)
    return not begun or begun[0] not in s.forced[: s.forced_count, 0].tolist()


def between_orders(game: Game) -> bool:
    return game.done or not (half_entered(game) or fields(game._state).stage == Stage.VOYAGE)


class Dialogue(Rehearsal):
    """An order's answers, none of which reaches a later phase or another power's question.

    The game skips a question that has only one answer. Those answers queue in `given`, and `say`
    checks that the order meant the same.
    """

    def __init__(
        self,
        game: Game,
        explains: bool = True,
        confined: bool = True,
        unfinished: Sequence[str] = (),
    ) -> None:
        """`confined` keeps answers by name in the phase. `unfinished` are the last order's."""
        self._confined, self._unfinished = confined, unfinished
        self.explains = explains  # the rules' reasons are slow to find
        self.rules = anniversary_rules(game.ruleset)
        self.board = self.rules._board
        self.actions: list[int] = []
        self._adopt(scratch_copy(game))
        self.given = answers_so_far(self.s)
        self.power, self.phase = self.s.power, self.s.phase
        self._moment = self._now()
        self.over = False  # the phase has ended, or someone else is being asked

    def _adopt(self, game: Game) -> None:
        self.game = game
        self.s: State = fields(game._state)
        self._clock = [game._state[name] for name in ("turns", "power", "phase", "asked", "ending")]

    def _now(self) -> tuple[int, ...]:
        return tuple(field.item() for field in self._clock)

    def asks(self, *stages: Stage) -> bool:
        """Whether one of these questions is the next to answer."""
        return not self.given and self.s.stage in stages and not self.over

    def expect(self, *stages: Stage) -> None:
        """Refuse unless an order that opens with one of these questions can begin."""
        if not self.asks(*stages):
            self._check_live()
            refuse(f"it does not answer the question ({self.game.question})")

    def offered(self) -> list[int]:
        """The answers that may come next."""
        if self.given or self.over:
            return self.given[:1]
        return self.legal()

    def legal(self) -> list[int]:
        """The answers to the game's own question."""
        regions = len(self.board.names)
        return [a if a < regions else a - regions + FIRST_KIND for a in self.game.legal_actions()]

    def action_of(self, answer: int) -> int:
        return int(answer if answer < FIRST_KIND else answer - FIRST_KIND + len(self.board.names))

    def fork(self) -> "Dialogue":
        """A copy, on which to try an answer."""
        twin = copy.copy(self)
        twin._adopt(scratch_copy(self.game))
        twin.actions, twin.given = self.actions[:], self.given[:]
        return twin

    def say(self, answer: int) -> None:
        if not self.given:
            self._step(answer)
        elif (only := self.given.pop(0)) != answer:
            wanted, sole = self._name(answer), self._name(only)
            refuse(f"{wanted} is not possible, as the only choice there is {sole}")

    def give(self, answers: Sequence[str]) -> None:
        """An answer that the game gave itself may be written or left out, except "done"."""
        incomplete = self._incomplete() if self._unfinished else None
        unasked, finished = by_name.given_unasked(self.s, self.board), False
        try:
            for index, word in enumerate(answers):
                name = by_name.spelling(word, self.board)
                actions = by_name.actions_named(self.game, self.s, name)
                passed = next((i for i, names in enumerate(unasked) if name in names), None)
                if passed is not None and (index or not actions):
                    del unasked[: passed + 1]
                    continue
                for action in actions or [by_name.illegal_action_named(self.game, name, word)]:
                    if incomplete and finished:  # these answers are a new order
                        refuse(incomplete)
                    self.play(action)
                    finished = not half_entered(self.game)
                unasked = by_name.given_unasked(self.s, self.board)
        except InputError as error:
            refuse(incomplete or str(error))

    def _incomplete(self) -> str:
        order, game = brief(", ".join(self._unfinished)), self.game
        legal = ", ".join(map(game.describe, game.legal_actions()))
        return f"the order {order} is incomplete ({game.question}); legal: {legal}"

    def gave_unasked(self, answer: int) -> bool:
        """Whether the game gave this answer itself in the last step."""
        return answer in self.s.forced[: self.s.forced_count, 0].tolist()

    def amount(self, wanted: int) -> int:
        """Answer with `wanted`, or with the most if that is less, and return the amount."""
        most = 1 if self.given else self.s.most
        if wanted >= most:
            self.say(Verb.ALL)
            return most
        pages, index = divmod(wanted - 1 - self.s.skipped, NUMBERS)
        for answer in [Verb.MORE] * pages + [FIRST_NUMBER + index]:
            self._step(answer)
        return wanted

    def exactly(self, wanted: int) -> None:
        if (most := self.amount(wanted)) < wanted:
            refuse(f"the most is {most}")

    def which(self, preference: Preference | None = None) -> None:
        """If units of a kind differ, choose the best of those listed, or else the first."""
        if self.asks(Stage.WHICH):
            numbers = [answer for answer in self.offered() if answer != Verb.MORE]
            if preference is not None:
                options = self.s.options.tolist()
                numbers.sort(key=lambda n: preference(self.unit(options[n - FIRST_NUMBER])))
            self._step(numbers[0 if preference is None else -1])

    def unit(self, number: int) -> UnitData:
        return UnitData._make(self.game._state["units"][0, number].tolist())

    def cargo(self, holder: UnitData) -> list[UnitData]:
        return [self.unit(number) for number in (holder.first, holder.second) if number != NONE]

    def first_of(self, attempts: Iterable[Callable[[], Counter[int]]]) -> Counter[int]:
        """Make the first attempt that is not refused, or else give the first refusal."""
        refusals = []
        for attempt in attempts:
            saved = scratch_copy(self.game), self.actions[:], self.given[:], self.over
            try:
                return attempt()
            except RefusedOrderError as refusal:
                refusals.append(str(refusal))
                self._adopt(saved[0])
                self.actions, self.given, self.over = saved[1:]
        refuse(refusals[0] if refusals else "nothing can do that")

    def _name(self, answer: int) -> str:
        if FIRST_KIND <= answer < FIRST_NUMBER:
            return piece(answer - FIRST_KIND)
        if FIRST_POWER <= answer < Verb.ALL:
            return title(self.board, answer - FIRST_POWER)
        return plain_name(self.board, answer)

    def _reason(self, action: int) -> str:
        """Without the list of answers in a move, which says in its own terms what would do."""
        cause, _, answers = self.rules.refusal(self.game._state, action).partition(
            "; you can answer "
        )
        moving = self.phase in (Phase.COMBAT_MOVE, Phase.NONCOMBAT_MOVE)
        return f"{cause}; the choices are {answers}" if answers and not moving else cause

    def _check_live(self) -> None:
        if self.over:
            refuse("nothing more is possible in this phase")

    def _step(self, answer: int) -> None:
        self._check_live()
        action = self.action_of(answer)
        if not self.game._mask[action]:
            name, reason = self._name(answer), self._reason(action) if self.explains else "illegal"
            refuse(
                reason if answer == Verb.DONE or reason.startswith(name) else f"{name}: {reason}"
            )
        self.play(action)

    def play(self, action: int) -> None:
        if self._confined:
            self._check_live()
        self.game.step(action)
        self.actions.append(int(action))
        self.over = self._now() != self._moment
        self.given = self.s.forced[: self.s.forced_count, 0].tolist()
