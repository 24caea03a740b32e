"""Replays: a game, finished or not, stored as its config, seed and actions."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, StrictInt

from warboard.configs.errors import InputError, brief, within
from warboard.configs.files import parse_json, plain, read_text, write_atomically
from warboard.configs.schema import Schema, validate
from warboard.engine.game import Game, history_of
from warboard.engine.ruleset import Ruleset, restore_ruleset

KIND = "warboard replay"
FORMAT = 3
MAX_BYTES = 32 * 2**20
HUMAN = "human"  # in `players`, a person's seat


class SavedGame(Schema):
    """What `warboard play` needs, besides the moves, to go on as it left off."""

    opponent: str
    adviser: str | None  # None for the default
    # For each order that can still be taken back, the number of actions before it.
    order_starts: tuple[Annotated[StrictInt, Field(ge=0)], ...]


class _Contents(Schema):
    kind: str
    format: StrictInt
    game: str
    version: StrictInt | None = None  # of the observations; only format 1 has it
    seed: StrictInt
    players: list[str] | None
    saved_game: SavedGame | None = None  # since format 3
    outcome: str
    actions: list[Annotated[StrictInt, Field(ge=0)]]
    position: dict[str, Any] | None
    config: dict[str, Any]


@dataclass(frozen=True, repr=False)
class Replay:
    """Everything needed to play a game again. Make one with `of` or `load`."""

    ruleset: Ruleset
    seed: int
    actions: tuple[int, ...]
    position: Mapping[str, Any] | None  # where play began, if not at the set-up
    players: tuple[str, ...] | None  # a label for each seat
    outcome: str  # a digest of where the actions led
    saved_game: SavedGame | None = None

    @classmethod
    def of(cls, game: Game, players: Sequence[str] | None = None) -> "Replay":
        """The replay of a game so far."""
        history = history_of(game)
        if history is None:
            raise InputError(
                "this game has no replay, as it was reseeded or copied out of a batch part-way"
            )
        labels = _labels(players, game.ruleset)
        start, actions = history
        return cls(game.ruleset, game.seed, actions, start, labels, _outcome(game))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Replay":
        """Read a replay and check that it still leads to its recorded outcome."""
        text = read_text(Path(path), MAX_BYTES)
        with within(os.fspath(path)):
            stored = validate(_Contents, _checked(text))
            ruleset = restore_ruleset(stored.game, stored.config)
            players, actions = _labels(stored.players, ruleset), tuple(stored.actions)
            replay = cls(ruleset, stored.seed, actions, stored.position, players, stored.outcome)
            *_, game = _play(replay)
            outcome = _outcome(game)
            _check(replay, _outcome_of_format_1(game) if stored.format == 1 else outcome)
            starts = stored.saved_game.order_starts if stored.saved_game else ()
            if list(starts) != sorted(starts) or max(starts, default=0) > len(actions):
                raise InputError("saved_game.order_starts: must be in order, and within the game")
        return replace(replay, outcome=outcome, saved_game=stored.saved_game)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(Path(path), self._encoded())

    def steps(self) -> Iterator[Game]:
        """The game at its start and after each action. It is one object: clone it to keep it."""
        for game in _play(self):
            yield game
        _check(self, _outcome(game))

    def game(self) -> Game:
        """The game after its last action, ready to go on if it is not over."""
        *_, game = self.steps()
        return game

    def __repr__(self) -> str:
        return f"<Replay {self.ruleset.name}, seed {self.seed}, {len(self.actions)} decisions>"

    def _encoded(self) -> bytes:
        contents = {
            "kind": KIND,
            "format": FORMAT,
            "game": self.ruleset.name,
            "seed": self.seed,
            "players": self.players,
            "saved_game": self.saved_game and self.saved_game.model_dump(),
            "outcome": self.outcome,
            "actions": self.actions,
            "position": self.position,
            "config": self.ruleset.config,
        }
        contents = json.loads(json.dumps(contents, default=plain))
        contents["checksum"] = _digest(contents)
        compact = {key: json.dumps(value, separators=(",", ":")) for key, value in contents.items()}
        rows = ",\n".join(f'"{key}": {value}' for key, value in compact.items())
        return f"{{\n{rows}\n}}\n".encode()


def _play(replay: Replay) -> Iterator[Game]:
    game = Game(replay.ruleset, replay.seed, position=replay.position)
    yield game
    for number, action in enumerate(replay.actions, 1):
        with within(f"decision {number}"):
            game.step(action)
        yield game


def _check(replay: Replay, outcome: str) -> None:
    if outcome != replay.outcome:
        raise InputError("the actions lead to a different outcome than the one recorded")


def _digest(data: Any) -> str:
    """Keys keep their order, which numbers a config's regions and so its actions."""
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:32]


def _progress(game: Game) -> list[Any]:
    results = game.results.round(4).tolist()
    return [game.round, game.turns, int(game.ending), results, game.legal_actions()]


def _outcome(game: Game) -> str:
    """Of the public position, so that it holds under any layout of states and observations."""
    return _digest([*_progress(game), json.dumps(game.position(), sort_keys=True)])


def _outcome_of_format_1(game: Game) -> str:
    """Of observation version 0, which is the one that `restore_ruleset` gives."""
    return _digest([*_progress(game), game.observe().tobytes().hex()])


def _labels(players: Sequence[str] | None, ruleset: Ruleset) -> tuple[str, ...] | None:
    if players is None:
        return None
    if isinstance(players, str) or len(players) != len(ruleset.seats):
        raise InputError(f"players: needs a name for each of {', '.join(ruleset.seats)}")
    return tuple(map(str, players))


def _checked(text: str) -> dict[str, Any]:
    """A replay's contents, once its kind, format and checksum are right."""
    try:
        contents = parse_json(text)
    except InputError as error:
        if KIND in text[:100]:
            raise InputError(f"the replay is cut short or damaged: {error}") from None
        raise InputError("not a replay" if text.strip() else "the file is empty") from None
    if not isinstance(contents, dict) or contents.get("kind") != KIND:
        raise InputError("not a replay")
    if contents.get("format") not in range(1, FORMAT + 1):
        found = brief(contents.get("format"))
        raise InputError(f"a replay of format {found}; this Warboard reads 1 to {FORMAT}")
    if contents.pop("checksum", None) != _digest(contents):
        raise InputError(
            "the replay has been edited or damaged: its checksum does not match its keys, "
            "their order and their values"
        )
    return contents
