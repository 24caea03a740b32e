"""An agent from any function of a prompt, such as a call to a language model."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

from warboard.agents.delegating import Delegating
from warboard.configs.errors import InputError, brief
from warboard.engine import checks
from warboard.engine.core.state import Indices
from warboard.engine.game import Game
from warboard.engine.notation.player import COUNTS, Terms, TextPlayer
from warboard.engine.play import players
from warboard.engine.ruleset import Ruleset
from warboard.engine.view import View
from warboard.families import briefer_of

# An agent is not told when a game ends, so past this the longest unseen are forgotten.
_MOST_GAMES = 2**14


class TextAgent(Delegating):
    """Plays by `ask(prompt) -> reply`, a phase at a time. Each prompt stands by itself.

    A refused reply is put back `retries` times, and then `delegate` plays that phase. A prompt has
    at most `characters`. Up to `threads` games are asked at once.
    """

    _not_pickled = ("_games",)

    def __init__(
        self,
        ask: Callable[[str], Any],
        *,
        retries: int = 2,
        delegate: players.Named = "random",
        characters: int = 16_000,
        threads: int = 1,
        ruleset: Ruleset | None = None,
    ) -> None:
        if not callable(ask):
            raise InputError(f"ask must be a function from a prompt to a reply, not {brief(ask)}")
        self.ask, self.delegate, self._terms = ask, delegate, Terms(retries, characters)
        self._threads = checks.whole_number("threads", threads, 1, 1024)
        if ruleset is not None:
            self._delegate_for(ruleset)

    def act(self, view: View) -> Indices:
        self._delegate_for(view.ruleset)  # a wrong one is refused before any call is paid for
        games = [view.game(row) for row in range(len(view))]
        seats = [self._player(*both) for both in zip(view.ids.tolist(), games, strict=True)]
        actions = [player.action(game) for player, game in zip(seats, games, strict=True)]
        while rows := [
            r for r, action in enumerate(actions) if action is None and not seats[r].delegated
        ]:
            prompts = [seats[row].prompt(games[row], with_rules=True) for row in rows]
            for row, prompt, reply in zip(rows, prompts, self._replies(prompts), strict=True):
                seats[row].hear(games[row], prompt, reply)
                actions[row] = seats[row].action(games[row])
        return self._completed(view, actions)

    def take_counts(self, game: int) -> dict[str, int]:
        """What it has counted in one of `view.ids` since this was last called."""
        total = Counter(dict.fromkeys(COUNTS, 0))
        for player in self._games.get(game, {}).values():
            total.update(player.counts)
            player.counts.clear()
        return dict(total)

    def _replies(self, prompts: list[str]) -> Iterable[Any]:
        if self._threads == 1:
            return map(self.ask, prompts)
        with ThreadPoolExecutor(self._threads) as pool:
            return pool.map(self.ask, prompts)

    def _player(self, identity: int, game: Game) -> TextPlayer:
        seats = self._games.setdefault(identity, {})
        self._games.move_to_end(identity)
        if len(self._games) > _MOST_GAMES:
            self._games.popitem(last=False)
        if game.seat not in seats:
            seats[game.seat] = TextPlayer(briefer_of(game.ruleset), self._terms)
        return seats[game.seat]

    @cached_property
    def _games(self) -> OrderedDict[int, dict[int, TextPlayer]]:
        return OrderedDict()
