"""Playing WWII 1/2 in text. One reply may give a whole turn."""

from collections.abc import Hashable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from warboard.engine.game import Game, same_luck
from warboard.engine.half.names import SQUARE_NAMES, armies_text
from warboard.engine.half.orders import Pass, Raise, Send, language
from warboard.engine.half.state import LOWEST_RANK
from warboard.engine.notation.player import Briefer, Memory
from warboard.engine.ruleset import Ruleset

Position = Mapping[str, Any]
Forces = dict[str, tuple[str, int]]  # by square, the owner and its armies

_RULES = """RULES
A war on an 8 by 8 board. Squares that touch, by a side or a corner, are neighbours. The armies on \
one square are a force, of at most 10.
A turn: first move any number of one force's armies to a neighbouring square, or pass. Then raise \
one new army on any empty square, or pass. You cannot raise while an enemy holds your capital.
A move onto an enemy force is an invasion, which a card decides: the chance is about invaders / \
(invaders + defenders). Each side then sends away half of its armies that fought, rounded down, \
one to each of its other forces of under 10. An army with no force to join is lost. The winner's \
other armies hold the square, and the loser's are lost. A player without armies is out."""
_HOW = "HOW TO REPLY\nGive your orders, one a line, in a ``` block at the end of your reply."
_FORMS = {
    "from": "Give a move and then a raise. `pass` stands for either.\n"
    "move 3 armies from a1 to b2\nraise an army on c3",
    "send": "send armies to a1, b2",
    "raise": "raise an army on c3\npass",
}
_MOST_INVASIONS = 40


class HalfBriefer(Briefer):
    may_wait = Send, Raise, Pass
    rules = _RULES

    def __init__(self, ruleset: Ruleset) -> None:
        self.language, config = language(ruleset), ruleset.config
        self._chart, self._limit = ruleset.tables["chart"][0], config["max_rounds"]
        then = "the most armies win" if config["tiebreak"] == "armies" else "there is no result"
        self._goal = f"Goal: be the last player with armies. After round {self._limit}, {then}."

    def phase(self, game: Game) -> Hashable:
        return game.turns, game.seat

    def interrupts(self, before: Game, after: Game) -> bool:
        return not same_luck(before, after)

    def remember(self, game: Game, memory: Memory) -> None:
        memory.seen["now"] = None, _forces(game.position())

    def briefing(self, game: Game, memory: Memory, room: int) -> str:
        """It never nears the least room that there can be."""
        position, player, seen = game.position(), self.speaker(game), memory.seen
        forces = _forces(position)
        if "now" not in seen or seen["now"][0] != game.key:
            seen["then"], seen["now"] = seen.get("now"), (game.key, forces)
        changes = list(_changes(seen["then"][1], forces)) if seen["then"] else []
        sections = [
            ["NOW", f"You are {player}. Round {game.round} of {self._limit}.", self._goal],
            ["SINCE YOU WERE LAST ASKED", *_last_move(position), *changes] if changes else [],
            ["BOARD", *_board(position, forces)],
            ["YOUR CHOICE", *self._choices(game, position, forces, player)],
            [_HOW, _FORMS.get(position["question"], "answer NAME")],
        ]
        return "\n\n".join("\n".join(lines) for lines in sections if lines)

    def _choices(self, game: Game, position: Position, forces: Forces, me: str) -> Iterator[str]:
        legal = ", ".join(sorted(map(game.describe, game.legal_actions())))
        if position["question"] == "raise":
            yield "Raise an army on any empty square, or pass."
        elif position["question"] == "send":
            armies = armies_text(position["to_send"][me])
            yield f"After the invasion, send {armies}, each to another of these forces: {legal}."
        elif position["question"] != "from":
            yield f"{game.question} Answers: {legal}."
        else:
            yield f"You may move from: {legal}."
            if forces.get(position["capitals"][me], (me,))[0] != me:
                yield "An enemy holds your capital, so give no raise unless you invade it."
            invasions = sorted(self._invasions(position, forces, me), reverse=True)
            yield from (line for _, line in invasions[:_MOST_INVASIONS])

    def _invasions(
        self, position: Position, forces: Forces, me: str
    ) -> Iterator[tuple[float, str]]:
        unseen = list(position["unseen"].values())
        for origin, armies in position["forces"][me].items():
            for target, (owner, defenders) in forces.items():
                apart = max(abs(ord(a) - ord(b)) for a, b in zip(origin, target, strict=True))
                if owner != me and apart == 1:
                    lower = unseen[: self._chart[armies, defenders] - LOWEST_RANK]  # H-9
                    chance = sum(lower) / sum(unseen)
                    told = f"{armies} from {origin} against {defenders} on {target}"
                    yield chance, f"- invade with {told}: {chance:.0%}"


def _forces(position: Position) -> Forces:
    players = position["forces"].items()
    return {square: (player, armies) for player, own in players for square, armies in own.items()}


def _last_move(position: Position) -> Iterator[str]:
    if move := position["last_move"]:
        told = f"{armies_text(move['armies'])} from {move['source']} to {move['target']}"
        if "defender" in move:
            told += f", an invasion that {'succeeded' if move['succeeded'] else 'failed'}"
        yield f"The last move was {move['player']}'s: {told}."


def _changes(then: Forces, now: Forces) -> Iterator[str]:
    for square in SQUARE_NAMES:
        if (old := then.get(square)) != (new := now.get(square)):
            was, became = (
                f"{force[1]} of {force[0]}" if force else "empty" for force in (old, new)
            )
            yield f"{square}: was {was}, now {became}"


def _board(position: Position, forces: Forces) -> Iterator[str]:
    letters = dict(zip(position["forces"], "ABCD", strict=False))
    for player, own in position["forces"].items():
        listed = ", ".join(f"{square} {armies}" for square, armies in own.items()) or "out"
        capital, total = position["capitals"][player], armies_text(sum(own.values()))
        yield f"{player} ({letters[player]}), capital {capital}, {total}: {listed}"
    cells = {square: f"{letters[owner]}{armies}" for square, (owner, armies) in forces.items()}
    for rank in "87654321":
        yield rank + "".join(cells.get(file + rank, ".").rjust(4) for file in "abcdefgh")
    yield " " + "".join(file.rjust(4) for file in "abcdefgh")


@lru_cache(maxsize=32)
def briefer(ruleset: Ruleset) -> HalfBriefer:
    return HalfBriefer(ruleset)
