"""Games as a data set: one safetensors file of seeds and actions, replayed for the observations.

An Anniversary game's observations would fill 150 MB, and its actions fill 15 KB.
"""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from warboard.agents.networks.checkpoint import GameRecord
from warboard.agents.registry import load_agent
from warboard.configs.errors import InputError, brief, within
from warboard.configs.files import parse_json, write_atomically
from warboard.configs.schema import Schema, validate
from warboard.engine import Batch, checks
from warboard.engine.core import rng
from warboard.engine.core.state import Bytes, Indices
from warboard.engine.play.seating import Seating
from warboard.engine.play.warming import warm_up
from warboard.engine.ruleset import GameSource, Ruleset, load_ruleset, restore_ruleset, sides_of

__all__ = ["Dataset", "Decisions", "play_games", "read_games"]

FORMAT = "warboard-games"
VERSION = 1
_AT_ONCE = 256  # games
_MOST_GAMES = 1_000_000
_DATA_SETS = 2**40  # past any game's number, so that no study or tournament has these seeds
_TYPES = {
    "seeds": np.int64,
    "lengths": np.int64,
    "players": np.uint8,
    "results": np.float32,
    "actions": np.uint16,
}


class _Header(Schema):
    format: str
    version: int
    game: GameRecord
    agents: list[str]


class Decisions(NamedTuple):
    """One decision from each of several games. Every array is new."""

    games: Indices
    seats: Bytes
    observations: Bytes
    masks: NDArray[np.bool_]
    actions: Indices
    results: NDArray[np.float32]  # what that seat was paid in the end


@dataclass(frozen=True, eq=False)
class Dataset:
    ruleset: Ruleset
    agents: list[str]
    seeds: Indices
    lengths: Indices  # in decisions
    players: Bytes  # (games, seats): an index into `agents`
    results: NDArray[np.float32]  # (games, seats)
    actions: NDArray[np.uint16]  # of one game after another

    def __len__(self) -> int:
        return len(self.seeds)

    def decisions(self, size: int = _AT_ONCE) -> Iterator[Decisions]:
        """Every decision once, from up to `size` games at a time."""
        size = min(checks.whole_number("size", size, 1, _MOST_GAMES), len(self))
        batch, ends = Batch(self.ruleset, size), self.lengths.cumsum()
        places, games, waiting = np.arange(size), np.arange(size), size
        next_action = ends - self.lengths
        batch.reset(self.seeds[games])
        while len(games):
            seats, actions = batch.seats[places], self.actions[next_action[games]].astype(np.int64)
            observations, masks = batch.observations[places], batch.masks[places]
            batch.step(actions, places)
            next_action[games] += 1
            ended = batch.done[places]
            if (ended != (next_action[games] == ends[games])).any():
                raise InputError("a game of the data set does not end with its last action")
            results = self.results[games, seats]
            yield Decisions(games.copy(), seats, observations, masks, actions, results)
            reused = ended.nonzero()[0][: len(self) - waiting]
            if len(reused):
                games[reused], ended[reused] = waiting + np.arange(len(reused)), False
                waiting += len(reused)
                batch.reset(self.seeds[games[reused]], places[reused])
            places, games = places[~ended], games[~ended]

    def save(self, path: str | os.PathLike[str]) -> None:
        game = GameRecord.of(self.ruleset)
        header = _Header(format=FORMAT, version=VERSION, game=game, agents=self.agents)
        tensors = {name: getattr(self, name) for name in _TYPES}
        data = safetensors.numpy.save(tensors, {"warboard": json.dumps(header.model_dump())})
        write_atomically(Path(path), data)


def play_games(game: GameSource, agents: Sequence[str], games: int, seed: int = 0) -> Dataset:
    """Side `k` of game `i` is played by agent `i + k`, in rotation.

    The games' seeds are derived from `seed`, so data sets of different seeds share no game.
    """
    ruleset = load_ruleset(game)
    games = checks.whole_number("games", games, 1, _MOST_GAMES)
    seed = checks.whole_number("seed", seed, 0, checks.MAX_SEED)
    if isinstance(agents, str) or not 1 <= len(agents) <= 255:
        raise InputError("agents must be a list of 1 to 255 agents")
    loaded = [load_agent(agent, ruleset) for agent in agents]
    warm_up(ruleset, loaded)
    sides = [sides_of(ruleset).index(side) for side in ruleset.sides]
    players = ((np.arange(games)[:, np.newaxis] + sides) % len(agents)).astype(np.uint8)
    results, names = np.zeros(players.shape, np.float32), list(map(os.fspath, agents))
    stream = rng.derive(seed, _DATA_SETS)
    seeds = np.array([rng.derive(stream, number) for number in range(games)])
    records: list[NDArray[np.uint16]] = []
    for first in range(0, games, _AT_ONCE):
        batch = Batch(ruleset, min(_AT_ONCE, games - first))
        batch.reset(seeds[first : first + len(batch)])
        seating, live = Seating(batch, loaded, log=True), np.arange(len(batch))
        seating.roles = names
        seating.seat(live, players[first + live])
        seating.play(live)
        results[first + live] = batch.rewards
        records += map(seating.take_actions, live.tolist())
    lengths = np.array([len(record) for record in records])
    return Dataset(ruleset, names, seeds, lengths, players, results, np.concatenate(records))


def read_games(path: str | os.PathLike[str]) -> Dataset:
    with within(os.fspath(path)):
        try:
            with safe_open(path, "numpy") as file:
                data = parse_json((file.metadata() or {}).get("warboard", "null"))
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        except (OSError, SafetensorError, ValueError, TypeError) as error:
            raise InputError(f"cannot be read as a data set: {error}") from None
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise InputError("not a Warboard data set")
        if data.get("version") != VERSION:
            found = data.get("version")
            raise InputError(f"data set version {brief(found)}, but this Warboard reads {VERSION}")
        header = validate(_Header, data)
        ruleset = restore_ruleset(header.game.name, header.game.config)
        _check(tensors, len(ruleset.seats), len(header.agents))
    return Dataset(ruleset, header.agents, **tensors)


def _check(tensors: dict[str, NDArray[Any]], seats: int, agents: int) -> None:
    if {name: array.dtype for name, array in tensors.items()} != _TYPES:
        raise InputError("its tensors do not have the names and types of a data set")
    lengths = tensors["lengths"]
    games, decisions = lengths.size, sum(lengths.reshape(-1).tolist())
    shapes = {"players": (games, seats), "results": (games, seats), "actions": (decisions,)}
    for name, array in tensors.items():
        if array.shape != shapes.get(name, (games,)):
            raise InputError(f"the tensor {name} has the wrong shape, {array.shape}")
    if not games or lengths.min() < 1 or tensors["players"].max() >= agents:
        raise InputError("its lengths or players are out of range")
