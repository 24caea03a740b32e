"""WWII 1/2 in words."""

import re
from collections.abc import Mapping

from warboard.engine import Game
from warboard.engine.core.state import Ending
from warboard.engine.half.names import armies_text
from warboard.engine.ruleset import Ruleset
from warboard.envs.drawing.names import PLAYERS
from warboard.envs.drawing.scene import Position
from warboard.web.guides.base import Card

_RULES = (
    (
        "Moving",
        "Take any number of the armies on one square a step in any of the eight directions. A "
        "square holds at most 10.",
    ),
    (
        "Invading",
        "A move onto an enemy turns a card. The more you outnumber the defenders, the more cards "
        "win: the card must be under the one that the odds call for, and aces are high. The "
        "chance is shown before you commit.",
    ),
    (
        "After an invasion",
        "Each side sends away half of its armies that fought, rounded down, one to each of its "
        "other forces, and loses those that have nowhere to go. The winner's other half holds "
        "the square, and the loser's is lost.",
    ),
    ("Capitals", "While an enemy stands on your corner, you raise no armies."),
)
_KEY = (
    ("A numbered piece", "That many armies. Each player has a colour and a shape."),
    ("A star", "A capital."),
    ("An arrow", "The last move. It is red for an invasion."),
    ("A button with a double rim", "It turns a card, so it cannot be taken back."),
    ("A ring", "An army raised or sent in this turn."),
)


class HalfGuide:
    def __init__(self, ruleset: Ruleset) -> None:
        self._limit, tiebreak = ruleset.config["max_rounds"], ruleset.config["tiebreak"]
        then = "the most armies wins" if tiebreak == "armies" else "the game stops without a result"
        self.title = "WWII 1/2"
        self.goal = f"Destroy every enemy army. After round {self._limit}, {then}."
        self.goal_places: list[str] = []
        self.partial_answers = ()
        reach = ruleset.config.get("raise_range", 7)
        where = (
            "any empty square" if reach == 7 else f"an empty square within {reach} of your corner"
        )
        turn = f"Make one move, and then raise one new army on {where}. You may skip either."
        self.rules, self.key = (("A turn", turn), *_RULES), _KEY
        self.marks, self.marks_at = ("place",), (6, -21)  # the picture has its own arrow
        self.units = {"army": {"name": "army", "plural": "armies"}}

    def name(self, power: str) -> str:
        return PLAYERS[power]

    def force(self, units: Mapping[str, int]) -> str:
        return armies_text(units["army"])

    def plain(self, text: str) -> str:
        text = re.sub(r"\bplayer_\d\b", lambda found: PLAYERS[found[0]], text)
        text = re.sub(r"^card A,(?= chart)", "card A (aces are high),", text)
        return re.sub(r"^card (.+?), chart (\w+)", r"The card is \1, and had to be under \2", text)

    def side_of(self, power: str) -> str:
        return power

    def card(self, position: Position, power: str) -> Card:
        forces = position["forces"][power]
        armies = sum(forces.values())
        details = [f"Capital: {position['capitals'][power]}"]
        figures = {"Armies": armies, "Forces": len(forces)}
        return Card(armies_text(armies) if armies else "out", details, figures)

    def score(self, game: Game, position: Position) -> str:
        return f"Last card: {position['last_card']}" if position["last_card"] else ""

    def why_over(self, game: Game) -> str:
        armies = {player: sum(held.values()) for player, held in game.position()["forces"].items()}
        if game.ending == Ending.RULES:
            return f"Only {self.name(max(armies, key=armies.__getitem__))} has armies left."
        if game.ending == Ending.TRUNCATED:
            return f"The game reached its limit of {self._limit} rounds, and has no tiebreak."
        counts = ", ".join(f"{self.name(player)} {count}" for player, count in armies.items())
        return f"At the limit of {self._limit} rounds, the most armies wins: {counts}."
