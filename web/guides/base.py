"""A guide gives the pages one family's words: its goal, rules, key, names and standings."""

from collections.abc import Container, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from warboard.engine import Game
from warboard.envs.drawing.scene import Position

Sections = Sequence[tuple[str, str]]  # headings and their text


class Card(NamedTuple):
    """How a player or a power stands."""

    line: str
    details: list[str]
    figures: dict[str, int]  # each has a chart


class Guide(Protocol):
    title: str
    goal: str
    goal_places: list[str]
    rules: Sections
    key: Sections  # to the picture's marks
    marks: Sequence[str]  # those of a turn's entries that the page draws over the picture
    marks_at: tuple[int, int]  # from a place's anchor
    units: Mapping[str, Mapping[str, Any]]  # by kind: `name`, `plural`, and any figures
    partial_answers: Container[str]  # answers that change no picture, unless they cause an event

    def name(self, power: str) -> str:
        """Of a player, a power or a side."""

    def force(self, units: Mapping[str, int]) -> str: ...

    def plain(self, text: str) -> str:
        """The engine's words, without its ids."""

    def side_of(self, power: str) -> str: ...

    def card(self, position: Position, power: str) -> Card: ...

    def score(self, game: Game, position: Position) -> str:
        """How near the sides are to the goal."""

    def why_over(self, game: Game) -> str: ...
