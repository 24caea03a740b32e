"""A game with all that the pages show of its past. Moment n is the position after n decisions."""

from collections.abc import Hashable
from typing import Any

from warboard.engine import EventKind, Game
from warboard.engine.core.state import Ending
from warboard.envs.drawing import pictures, vector
from warboard.envs.replays import Replay
from warboard.web import narration, story
from warboard.web.guides import guide_of


class Record:
    """A page is made of numbered slots: the board's layers, the score, and a card for each power.

    To keep a long game small, each distinct content of a slot is stored once, and each moment
    lists only the slots that change.
    """

    def __init__(self, replay: Replay) -> None:
        self._start = replay
        self.guide = guide_of(replay.ruleset)
        self._painter = pictures.painter_of(replay.ruleset)
        self.actions: list[int] = []
        self._follow(self.game_at(0))
        self.steps: list[narration.Step] = []
        self._contents: list[Any] = []
        self._numbers: dict[Hashable, int] = {}  # each content's index in `_contents`
        self._changes: list[list[int]] = []  # by moment: pairs of a slot and its content's index
        self._turns: list[list[story.TimedEvent]] = []
        self._note(narration.opening(self.game))
        for action in replay.actions:
            self.take(action)

    @property
    def content_count(self) -> int:
        return len(self._contents)

    def game_at(self, moment: int) -> Game:
        game = Game(self._start.ruleset, self._start.seed, position=self._start.position)
        for action in self.actions[:moment]:
            game.step(action)
        return game

    def take(self, action: int) -> narration.Step:
        step = narration.take(self.game, action, quote=False)
        self.actions.append(int(action))
        self._note(step)
        return step

    def rewind(self, moment: int) -> None:
        self._follow(self.game_at(moment))
        del self.actions[moment:], self.steps[moment + 1 :], self._changes[moment + 1 :]
        kept = ([past for past in turn if past.moment <= moment] for turn in self._turns)
        self._turns = list(filter(None, kept))

    def turns(self, first: int = 0) -> list[dict[str, Any]]:
        ends = [turn[0].moment for turn in self._turns[first + 1 :]] + [len(self.actions)]
        turns = zip(self._turns[first:], ends, strict=True)
        return [story.tell_turn(self.guide, turn, end) for turn, end in turns]

    def since(self, moment: int = 0, contents: int = 0) -> dict[str, Any]:
        """What is new to a page that has this many of each. Its last turn is sent again."""
        first = max(sum(turn[0].moment < moment for turn in self._turns) - 1, 0)
        plain = self.guide.plain
        return {
            "first": {"moment": moment, "content": contents, "turn": first},
            "contents": self._contents[contents:],
            "changes": self._changes[moment:],
            "answers": [plain(step.answer) for step in self.steps[moment:]],
            "turns": self.turns(first),
            "ending": self._ending(),
        }

    def _follow(self, game: Game) -> None:
        self.game, self._frames = game, self._painter.follow(game)
        self._shown: dict[int, int] = {}
        self._cards: dict[str, int] = {}

    def _note(self, step: narration.Step) -> None:
        moment = len(self.steps)
        self.steps.append(step)
        for event in step.events:
            if event.kind == EventKind.TURN or not self._turns:
                self._turns.append([])
            self._turns[-1].append(story.TimedEvent(moment, event))
        # Most decisions are the first part of an order, and leave the picture as it was.
        same = not step.events and step.answer in self.guide.partial_answers and bool(self._shown)
        self._changes.append([] if same else self._draw())

    def _draw(self) -> list[int]:
        position, layers, powers = next(self._frames)
        if not self._cards:  # the first frame has every layer
            listed = enumerate(self._painter.colours, len(layers) + 1)  # as in the layout
            self._cards = {power: slot for slot, power in listed}
        guide, status = self.guide, min(self._cards.values()) - 1
        contents: dict[int, Any] = {
            slot: (vector.markup(layer), "\n".join(map(guide.plain, layer.note.split("\n"))))
            for slot, layer in layers.items()
        }
        if powers or guide.goal_places:  # a move alone can win a sea zone
            contents[status] = (guide.score(self.game, position),)
        for power in powers:
            line, details, figures = guide.card(position, power)
            contents[self._cards[power]] = line, tuple(details), tuple(figures.items())
        changes: list[int] = []
        for slot, content in contents.items():
            number = self._numbers.setdefault(content, len(self._contents))
            if number == len(self._contents):
                self._contents.append(content)
            if number != self._shown.get(slot):
                self._shown[slot] = number
                changes += slot, number
        return changes

    def _ending(self) -> dict[str, Any] | None:
        if not self.game.done:
            return None
        return {
            "winners": narration.winners(self.game),
            "decided": self.game.ending != Ending.TRUNCATED,
            "why": self.guide.why_over(self.game),
        }
