"""The time of each thing that users call, on positions from all stages of random games."""

import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import tomli_w

from warboard.agents.orders import carry_out, orders_of
from warboard.agents.registry import built_in_agents, load_agent
from warboard.benchmarks import run_tournament
from warboard.benchmarks.speed.adapters import VECTOR_SIZE
from warboard.benchmarks.speed.workload import Row
from warboard.configs.errors import InputError
from warboard.configs.files import shipped
from warboard.engine import Batch, Game, View
from warboard.engine.anniversary.ruleset import AnniversaryRuleset
from warboard.engine.ruleset import Ruleset
from warboard.envs import GymEnv, GymVectorEnv, Replay, SelfPlayEnv, drawing, make, make_text

Command = Callable[[Sequence[str]], object]  # runs `warboard` with these arguments

POSITIONS = 16
TOURNAMENT_GAMES = 16
_AGENT_GAMES, _AGENT_DECISIONS = 4, 50
_ORDERED_DECISIONS = 300
_BATTLE = "--attacker", "5 infantry, 2 tanks, 1 fighter", "--defender", "6 infantry, 1 artillery"


class Call(NamedTuple):
    name: str
    function: Callable[[Any], object]
    inputs: Callable[[], Sequence[Any]]  # made before each timing, and passed one at a time
    things: int = 1  # how many of the things named one call does


class _InPython:
    """The least that an agent in Python does: it reads the observations and the masks."""

    def act(self, view: View) -> Any:
        noise = np.random.default_rng(view.seeds[0]).random(view.masks.shape)
        return (view.masks * (1 + noise + view.observations.flat[0])).argmax(axis=1)


def measure(
    ruleset: Ruleset, command: Command, folder: Path, seconds: float, passes: int
) -> list[Row]:
    """A row for each call, from passes of at least `seconds`."""
    whole, positions = _random_games(ruleset)
    groups = (
        _of_game(ruleset, positions),
        _of_environments(ruleset, positions),
        _of_orders(ruleset, whole),
        _of_agents(ruleset, positions),
        _of_commands(ruleset, whole, command, folder),
    )
    return [
        {"game": ruleset.name, "call": call.name, "seconds": timed(call, seconds, passes)}
        for group in groups
        for call in group
    ]


def timed(call: Call, seconds: float, passes: int) -> float:
    """The median seconds for one of the things named. An untimed call comes first, to compile."""
    _seconds_each(call, 0)
    return median(_seconds_each(call, seconds) for _ in range(passes))


def _seconds_each(call: Call, least: float) -> float:
    seconds, count, function = 0.0, 0, call.function
    end = time.perf_counter() + least
    while not count or time.perf_counter() < end:
        inputs, started = call.inputs(), time.perf_counter()
        for given in inputs:
            function(given)
        seconds += time.perf_counter() - started
        count += len(inputs) * call.things
    return seconds / count


def _random_games(ruleset: Ruleset) -> tuple[Game, list[Game]]:
    """A finished game, and a position from each of several, drawn evenly from its decisions."""
    random, positions = np.random.default_rng(0), []
    for seed in range(POSITIONS):
        game, decisions = Game(ruleset, seed), 0
        while not game.done:
            decisions += 1
            if random.random() * decisions < 1:
                kept = game.clone()
            legal = game.legal_actions()
            game.step(legal[int(random.random() * len(legal))])
        positions.append(kept)
    return game, positions


def _of_game(ruleset: Ruleset, positions: list[Game]) -> Iterator[Call]:
    def answered() -> list[tuple[Game, int]]:
        return [(game.clone(), game.legal_actions()[0]) for game in positions]

    if ruleset.name in shipped("games"):
        yield Call("Game(name)", lambda seed: Game(ruleset.name, seed), lambda: range(POSITIONS))
    start = Game(ruleset).position()
    yield Call("Game(position=)", lambda given: Game(ruleset, position=given), lambda: [start])
    yield Call("Game.step", lambda pair: pair[0].step(pair[1]), answered)
    yield Call("Game.describe", lambda pair: pair[0].describe(pair[1]), answered)
    reading: dict[str, Callable[[Game], object]] = {
        "Game.legal_actions": Game.legal_actions,
        "Game.mask": Game.mask,
        "Game.observe": Game.observe,
        "Game.clone": Game.clone,
        "Game.clone(seed)": lambda game: game.clone(1),
        "Game.key": lambda game: game.key,
        "Game.question": lambda game: game.question,
        "Game.events": lambda game: game.events,
        "Game.position": Game.position,
        "Game, pickled and loaded": lambda game: pickle.loads(pickle.dumps(game)),
        "View.of": View.of,
    }
    for name, function in reading.items():
        yield Call(name, function, lambda: positions)


def _of_environments(ruleset: Ruleset, positions: list[Game]) -> Iterator[Call]:
    def reset(name: str, env: Any, games: int = 1) -> Call:
        return Call(f"reset, {name}", lambda seed: env.reset(seed=seed), lambda: range(4), games)

    def brief(env: Any) -> None:
        env.reset(seed=0)
        env.last()

    yield reset("AEC", make(ruleset))
    yield reset("GymEnv", GymEnv(ruleset))
    yield reset("GymVectorEnv, a game", GymVectorEnv(ruleset, VECTOR_SIZE), VECTOR_SIZE)
    yield reset("SelfPlayEnv, a game", SelfPlayEnv(ruleset, VECTOR_SIZE), VECTOR_SIZE)
    yield Call("reset and briefing", brief, lambda: [make_text(ruleset)])
    for name, draw in (("text", drawing.text), ("image", drawing.image), ("SVG", drawing.svg)):
        yield Call(f"render, {name}", draw, lambda: positions[:4])


def _of_orders(ruleset: Ruleset, whole: Game) -> Iterator[Call]:
    start, actions = Game(ruleset, whole.seed), Replay.of(whole).actions[:_ORDERED_DECISIONS]
    orders = [str(order) for order in orders_of(start, actions)]

    def give(game: Game) -> None:
        for order in orders:
            carry_out(game, order)

    def fresh() -> list[Game]:
        return [start.clone()]

    yield Call("carry_out, an order", give, fresh, len(orders))
    yield Call("orders_of, an order", lambda game: orders_of(game, actions), fresh, len(orders))


def _of_agents(ruleset: Ruleset, positions: list[Game]) -> Iterator[Call]:
    batch = Batch(ruleset, _AGENT_GAMES, threads=1)

    def play(agent: Any) -> None:
        batch.load(positions[:_AGENT_GAMES])
        batch.run(agent, _AGENT_DECISIONS)

    for name in built_in_agents(ruleset):
        with suppress(InputError):  # some games have no `trained` or no `expert`
            agents = [load_agent(name, ruleset)]
            yield Call(f"{name}, a decision", play, agents.copy, _AGENT_GAMES * _AGENT_DECISIONS)


def _of_commands(ruleset: Ruleset, whole: Game, command: Command, folder: Path) -> Iterator[Call]:
    config, replay, db = (folder / f"{ruleset.name}.{kind}" for kind in ("toml", "json", "sqlite"))
    config.write_text(tomli_w.dumps(ruleset.config), encoding="utf-8")
    Replay.of(whole).save(replay)
    games = TOURNAMENT_GAMES

    def meet(agent: Any, **outputs: Any) -> None:
        agents = {"first": agent, "second": "random"}
        run_tournament(ruleset, agents, games=games, threads=1, **outputs)

    def run(name: str, *arguments: Any, count: int = 1) -> Call:
        return Call(name, command, lambda: [list(map(str, arguments))], count)

    yield Call("tournament in Python, a game", meet, lambda: [_InPython()], games)
    meet("random", db=db)
    yield run("warboard stats, a game", "stats", db, "--json", count=games)
    yield run("warboard replay, a log", "replay", replay)
    yield run("warboard replay, a page", "replay", replay, "--out", folder / "replay.html")
    if isinstance(ruleset, AnniversaryRuleset):
        yield run("warboard odds", "odds", config, *_BATTLE, "--json")
