"""How games begin: the rules, any positions, and an opening that is played before the agents."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from warboard.configs.errors import InputError, brief, within
from warboard.configs.files import plain
from warboard.configs.positions import read_position
from warboard.engine import Game
from warboard.engine.play.slots import which_start
from warboard.engine.positions import Position, Positions, is_list, numbered
from warboard.engine.ruleset import Ruleset
from warboard.envs.orders import carry_out


@dataclass(frozen=True)
class Start:
    ruleset: Ruleset
    position: Positions = None  # JSON-ready
    opening: str = ""

    @classmethod
    def checked(cls, ruleset: Ruleset, position: Any = None, opening: Any = "") -> "Start":
        """A position, alone or in a list, may be a file's path."""
        if not isinstance(opening, str):
            raise InputError(f"an opening is text such as 'done; 4 tanks', not {brief(opening)}")
        if is_list(position):
            position = [_checked(ruleset, *each) for each in numbered(position)]
        else:
            position = _checked(ruleset, "position", position)
        return cls(ruleset, position, opening.strip())

    def origin(self, seed: int) -> bytes:
        """The same for games that begin alike."""
        if self.ruleset.generated:
            return seed.to_bytes(8)
        if isinstance(self.position, list):
            return int(which_start(seed, len(self.position))).to_bytes(8)
        return b""

    def opened(self, seed: int) -> tuple[Game, tuple[int, ...]]:
        """A game after the opening, and the opening's actions."""
        from warboard.envs.replays import Replay

        game = Game(self.ruleset, seed, position=self.position)
        with within(f"the opening {brief(self.opening)}, with seed {seed}"):
            carry_out(game, self.opening)
            if game.done:
                raise InputError("it ends the game")
        return game, Replay.of(game).actions


def _checked(ruleset: Ruleset, place: str, position: Any) -> Position | None:
    if isinstance(position, str | os.PathLike):
        place, position = os.fspath(position), read_position(Path(position))
    if position is None:
        return None
    with within(place):
        if not isinstance(position, Mapping):
            raise InputError(f"must be a table or a file's path, not {brief(position)}")
        if Game(ruleset, position=position).done:
            raise InputError("the game is over before anyone is asked")
        try:
            return json.loads(json.dumps(dict(position), default=plain))
        except (TypeError, ValueError) as error:
            raise InputError(f"it cannot be stored: {error}") from None
