"""A PettingZoo environment of briefings and replies, in which a step is a phase."""

import json
import string
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from warboard.configs.errors import InputError, unknown
from warboard.engine import checks
from warboard.engine.game import Game
from warboard.engine.notation.player import LONGEST_REPLY, Terms, TextPlayer
from warboard.engine.play import players
from warboard.engine.ruleset import GameSource
from warboard.engine.view import View
from warboard.envs.aec import TurnEnv
from warboard.families import briefer_of


class Briefing(str):
    dtype = np.dtype(str)  # PettingZoo's `api_test` compares it with the space's


class TextEnv(TurnEnv):
    """An observation is a briefing, and an action is a reply that holds the phase's orders."""

    def __init__(
        self,
        game: GameSource,
        render_mode: str | None,
        terms: Terms,
        delegate: players.Named,
        **options: Any,
    ) -> None:
        super().__init__(game, render_mode, lenient=True, **options)  # no reply raises
        self._terms = terms
        self._delegate = players.resolve(delegate, self.ruleset, "delegate")
        self.rules = briefer_of(self.ruleset).rules
        names = json.dumps(self.ruleset.config, ensure_ascii=False)
        self._characters = frozenset(string.printable + names + names.title())
        self.observation_spaces = {agent: self._text(terms.characters) for agent in self._seats}
        self.action_spaces = {agent: self._text(LONGEST_REPLY) for agent in self._seats}
        self._players: list[TextPlayer] = []
        self._briefing: Briefing | None = None

    def _text(self, most: int) -> Any:
        return spaces.Text(most, min_length=0, charset="".join(sorted(self._characters)))

    def counts(self, agent: str) -> dict[str, int]:
        """Its calls, characters, orders, refusals, phases and delegated phases in this game."""
        return dict(self._player(agent).counts)

    def observe(self, agent: str) -> Any:
        """The mover's briefing, which has the rules until it has had a reply accepted."""
        player, game = self._player(agent), self.game
        if game.done or self._seats[agent] != game.seat:
            return Briefing("\n".join(game.events[-1:]) if game.done else "")
        if self._briefing is None:
            text = player.prompt(game, with_rules=agent not in self._told_the_rules)
            # A refusal may quote anything.
            strange = dict.fromkeys(map(ord, set(text) - self._characters), "?")
            self._briefing = Briefing(text.translate(strange))
        return self._briefing

    def _player(self, agent: str) -> TextPlayer:
        if agent not in self._seats:
            raise InputError(unknown("agent", agent, self._seats))
        if not self._players:
            raise self._not_reset()
        return self._players[self._seats[agent]]

    def _deal(self, seed: int | None, options: Mapping[str, Any] | None) -> None:
        super()._deal(seed, options)
        start, briefer = self.game.clone(), briefer_of(self.game.ruleset)
        self._players = [TextPlayer(briefer, self._terms, start) for _ in self._seats]
        self._told_the_rules: set[str] = set()
        self._play_on()
        if self.game.done:
            raise InputError(f"{self.ruleset.name}: the game is over before anyone is asked")

    def _play(self, game: Game, action: Any) -> dict[str, Any]:
        agent = self.agent_selection
        player = self._player(agent)
        player.hear(game, self.observe(agent), action)
        if not player.refusals:
            self._told_the_rules.add(agent)
        info = {
            "refused": player.refusals,
            "delegated": player.delegated,
            "counts": self.counts(agent),
        }
        self._play_on()
        if self.render_mode == "human":
            self.render()
        return info

    def _play_on(self) -> None:
        """Until someone must be briefed."""
        game, self._briefing = self.game, None
        while not game.done:
            player = self._players[game.seat]
            action = player.action(game)
            if action is None and not player.delegated:
                return
            if action is None:
                answers = self._delegate.act(View.of(game))
                action = checks.integers("the delegate's actions", answers, 1).item()
            game.step(action)


def make_text(
    game: GameSource,
    render_mode: str | None = None,
    *,
    retries: int = 2,
    delegate: players.Named = "random",
    characters: int = 16_000,
    **options: Any,
) -> TextEnv:
    """A PettingZoo `AECEnv` in text. `options` override keys of the game's config.

    A refused reply is put back `retries` times, and then `delegate` plays that phase. A briefing
    has at most `characters`.
    """
    return TextEnv(game, render_mode, Terms(retries, characters), delegate, **options)
