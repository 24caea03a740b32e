"""Matching an answer's name with an action, as in "Germany, Poland, infantry, 3"."""

import re

from warboard.configs.names import fold
from warboard.engine.anniversary.data.board import Board
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES
from warboard.engine.anniversary.state import State
from warboard.engine.anniversary.terms import NUMBERS, Stage, Verb
from warboard.engine.anniversary.words.wording import plain_name
from warboard.engine.game import Game
from warboard.engine.notation.order import refuse


def spelling(word: str, board: Board) -> str:
    """The same for every name of one answer."""
    for names in (board.names, KIND_NAMES, board.powers):
        if names.knows(word):
            return fold(names.spelt(word))
    if fold(word).isdecimal() and not re.fullmatch(r"[1-9][0-9]{0,8}", word):
        refuse(f"{word!r} is not an amount, which is a whole number from 1")
    return fold(word)


def given_unasked(s: State, board: Board) -> list[set[str]]:
    """The names of each answer that the game gave itself in the last step."""
    return [
        {fold(plain_name(board, answer)), *([str(most)] if answer == Verb.ALL else [])}
        for answer, most in s.forced[: s.forced_count].tolist()
    ]


def actions_named(game: Game, s: State, name: str) -> list[int]:
    """The legal actions, one after another, that give an answer. Empty if none do."""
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


def illegal_action_named(game: Game, name: str, word: str) -> int:
    """The action of that name, so that playing it gets the rules' own reason."""
    if name.isdecimal() and int(name) > NUMBERS:
        refuse(f"{name} is more than the question allows ({game.question})")
    actions = range(game.ruleset.action_count)
    found = next((action for action in actions if fold(game.describe(action)) == name), None)
    return game._named(word) if found is None else found
