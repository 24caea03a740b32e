"""The orders of WWII 1/2."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from warboard.configs.errors import InputError, brief
from warboard.engine.checks import whole_number
from warboard.engine.events import Event, EventKind
from warboard.engine.game import Game
from warboard.engine.half.names import SQUARE_NAMES, armies_text
from warboard.engine.half.state import MOST_ARMIES, ONE_ARMY, PASS, Question
from warboard.engine.notation.forms import names, number
from warboard.engine.notation.language import Language
from warboard.engine.notation.order import Answer, Order, Rehearsal, refuse, scratch_copy, written
from warboard.engine.ruleset import Ruleset


def question_of(game: Game) -> Question:
    return Question(game._state["question"].item())


def _square(name: str) -> int:
    if not isinstance(name, str):
        refuse(f"a square is given by its name, such as 'd4', not as {brief(name)}")
    return SQUARE_NAMES.find(name)


class _Rehearsal(Rehearsal):
    def __init__(self, game: Game, confined: bool) -> None:
        self.game, self.actions = scratch_copy(game), []
        self._turn = (game.seat, game.turns) if confined else None

    def expect(self, *questions: Question) -> None:
        if question_of(self.game) not in questions:
            refuse(f"it does not answer the question ({self.game.question})")

    def say_square(self, square: int) -> None:
        self.say(int(self.game.ruleset.tables["to_frame"][0, self.game.seat, square]))

    def say(self, action: int) -> None:
        game = self.game
        if game.done or self._turn not in (None, (game.seat, game.turns)):
            refuse("nothing more is possible in this turn")
        if not game._mask[action]:
            refuse(game.ruleset.refusal(game._state, action).replace("you can answer", "choose"))
        game.step(action)
        self.actions.append(action)

    def give(self, answers: Sequence[str]) -> None:
        for answer in answers:
            self.say(self.game._named(answer))


@written(
    "move {armies}? from {origin} to {destination}",
    "invade|attack {destination} from {origin} [with {armies}]",
    armies=number("army", "armies", none="all"),
)
@dataclass(frozen=True)
class Move(Order):
    """Move armies, or without a number all that can go. A move onto an enemy is an invasion."""

    origin: str
    destination: str
    armies: int | None = None

    def _enter(self, r: _Rehearsal) -> None:
        origin, destination, state = _square(self.origin), _square(self.destination), r.game._state
        if self.armies is not None:
            whole_number("armies", self.armies, 1, MOST_ARMIES)
        r.expect(Question.FROM)
        r.say_square(origin)
        if question_of(r.game) == Question.TO:
            r.say_square(destination)
        # The game gives a sole answer itself, which may not be the one that was ordered.
        counting = question_of(r.game) == Question.AMOUNT
        if (reached := state["target" if counting else "move_target"].item()) != destination:
            refuse(f"armies on {SQUARE_NAMES[origin]} can move only to {SQUARE_NAMES[reached]}")
        if counting:
            r.say(ONE_ARMY + self.armies - 1 if self.armies else r.game.legal_actions()[-1])
        elif self.armies not in (None, 1):
            refuse(f"only {armies_text(1)} can make that move")


@written("send armies|army? to {squares}", squares=names())
@dataclass(frozen=True)
class Send(Order):
    """After an invasion, send an army to each of some forces."""

    squares: Sequence[str]

    def _enter(self, r: _Rehearsal) -> None:
        if not isinstance(self.squares, list | tuple):
            refuse(f"squares are a list of names, not {brief(self.squares)}")
        seat, left = r.game.seat, r.game._state["to_send"][0, r.game.seat]
        r.expect(Question.SEND)
        if len(self.squares) > left:
            refuse(f"{r.game.ruleset.seats[seat]} has only {armies_text(left)} to send")
        for square in self.squares:
            r.say_square(_square(square))


@written("raise an|1|one? army? on|at|in? {square}")
@dataclass(frozen=True)
class Raise(Order):
    """Raise an army on an empty square."""

    square: str

    def _enter(self, r: _Rehearsal) -> None:
        square = _square(self.square)
        r.expect(Question.RAISE)
        r.say_square(square)


@written("pass")
@dataclass(frozen=True)
class Pass(Order):
    """Skip the move or the raise."""

    def _enter(self, r: _Rehearsal) -> None:
        r.say(PASS)


class HalfLanguage(Language):
    orders = Move, Send, Raise, Pass, Answer

    def rehearse(
        self, game: Game, order: Order, after: Order | None = None, confined: bool = False
    ) -> Rehearsal:
        rehearsal = _Rehearsal(game, confined)
        try:
            if game.done:
                refuse("the game is over")
            order._enter(rehearsal)
        except InputError as error:
            refuse(f"{order} is refused: {error}")
        return rehearsal

    def between_orders(self, game: Game) -> bool:
        return question_of(game) not in (Question.TO, Question.AMOUNT)

    def is_answer(self, word: str) -> bool:
        return word.strip().lower() == "pass"

    def guesses(self, before: Game, actions: list[int], events: list[Event]) -> Iterator[Order]:
        first = before.describe(actions[0])
        if actions[0] == PASS:
            yield Pass()
        elif question_of(before) == Question.SEND:
            yield Send((first,))
        elif question_of(before) == Question.RAISE:
            yield Raise(first)
        for event in events:
            if event.kind in (EventKind.MOVED, EventKind.ATTACKERS):
                yield Move(first, str(event.region), event.units["army"])

    def joined(self, first: Order, second: Order) -> Order | None:
        if isinstance(first, Send) and isinstance(second, Send):
            return Send((*first.squares, *second.squares))
        return None


@lru_cache(maxsize=32)
def language(ruleset: Ruleset) -> HalfLanguage:
    return HalfLanguage(SQUARE_NAMES)
