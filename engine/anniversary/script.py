"""Playing a game by names, without knowing which questions it will skip."""

import re
from collections.abc import Iterator

from warboard.configs.errors import InputError, brief
from warboard.configs.names import fold
from warboard.engine.anniversary.data.board import Board
from warboard.engine.anniversary.data.records import fields
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES, POWER_NAMES
from warboard.engine.anniversary.orders.dialogue import half_entered
from warboard.engine.anniversary.ruleset import anniversary_rules
from warboard.engine.anniversary.state import State
from warboard.engine.anniversary.terms import NUMBERS, Stage, Verb
from warboard.engine.anniversary.words import wording
from warboard.engine.checks import IllegalActionError
from warboard.engine.game import Game


def play(game: Game, script: str) -> list[str]:
    """Play orders such as "Germany, Poland, infantry, 3; done", and return what happened.

    Commas separate answers and semicolons orders. An answer that the game gave itself, because it
    was the only one, may be written or left out; but "done" is written only where it is asked for.
    A number may stand for "all". Which of several units is meant may be said by any words that
    only its name has. If an answer is refused, the game is left as it was before the script.
    """
    if not isinstance(script, str):
        raise InputError(f"a script is text such as 'infantry, 3; done', not {script!r}")
    ruleset = anniversary_rules(game.ruleset)
    trial = game.clone()
    actions: list[int | str] = []
    events: list[str] = []
    previous = ""
    for order in filter(str.strip, script.split(";")):
        # A semicolon may fall inside an order, if what follows only finishes that order.
        fault = _incomplete(trial, previous) if previous and half_entered(trial) else None
        finished = False
        try:
            for action in _answers(trial, order, ruleset._board):
                if fault and finished:
                    raise fault
                trial.step(action)
                actions.append(action)
                events += trial.events
                finished = not half_entered(trial)
        except IllegalActionError as error:
            raise fault or error from None
        previous = order
    for action in actions:
        game.step(action)
    return events


def _answers(game: Game, order: str, board: Board) -> Iterator[int | str]:
    """The actions of an order, each of which must be played before the next is asked for."""
    skipped, opening = _skipped(game, board), True
    for word in filter(None, map(str.strip, order.split(","))):
        name = _spelling(word, board)
        passed = next((i for i, names in enumerate(skipped) if name in names), None)
        if passed is not None and not (opening and _actions(game, name)):
            del skipped[: passed + 1]
        else:
            # The game itself refuses what names no legal action, and says why.
            answer: list[int | str] = [*_actions(game, name)]
            yield from answer or [_any_action(game, name, word)]
            skipped = _skipped(game, board)
        opening = False


def _incomplete(game: Game, order: str) -> IllegalActionError:
    answers = ", ".join(map(game.describe, game.legal_actions()))
    return IllegalActionError(
        f"the order {brief(order.strip())} is incomplete ({game.question}); legal: {answers}"
    )


def _spelling(word: str, board: Board) -> str:
    for names in (board.names, KIND_NAMES, POWER_NAMES):
        if names.knows(word):
            return fold(names.spelt(word))
    if fold(word).isdecimal() and not re.fullmatch(r"[1-9][0-9]{0,8}", word):
        raise IllegalActionError(f"{word!r} is not an amount, which is a whole number from 1")
    return fold(word)


def _skipped(game: Game, board: Board) -> list[set[str]]:
    """The names of the answers that the last step gave unasked."""
    s: State = fields(game._state)
    return [
        {fold(wording.plain_name(board, answer)), *([str(most)] if answer == Verb.ALL else [])}
        for answer, most in s.forced[: s.forced_count].tolist()
    ]


def _actions(game: Game, name: str) -> list[int]:
    """The legal actions, one after another, that give the answer `name`. Empty if none do."""
    s: State = fields(game._state)
    names = {action: fold(game.describe(action)) for action in game.legal_actions()}
    by_name = {known: action for action, known in names.items()}
    if name in by_name:
        return [by_name[name]]
    if s.stage == Stage.WHICH:
        numbered = [a for a in names if game.describe(a).startswith(f"{name}:")]
        matches = numbered or [action for action, known in names.items() if name in known]
        return matches if len(matches) == 1 else []
    if name.isdecimal() and "all" in by_name and s.stage not in (Stage.WHAT, Stage.BOMBARD):
        pages, index = divmod(int(name) - s.skipped - 1, NUMBERS)
        if int(name) == s.most:
            return [by_name["all"]]
        if pages > 0 and int(name) < s.most:
            return [by_name["more"]] * pages + [by_name[str(s.skipped + index + 1)]]
    return []


def _any_action(game: Game, name: str, word: str) -> int | str:
    if name.isdecimal() and int(name) > NUMBERS:
        raise IllegalActionError(f"{name} is more than the question allows ({game.question})")
    actions = range(game.ruleset.action_count)
    return next((action for action in actions if fold(game.describe(action)) == name), word)
