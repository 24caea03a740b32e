"""The peers' workloads, each in its fastest form. In their games a decision is a whole turn."""

import random
import time
from collections.abc import Callable
from importlib.util import find_spec

from warboard.benchmarks.speed.calls import POSITIONS, Call, timed
from warboard.benchmarks.speed.ours import SMALL_GAME_SIZES
from warboard.benchmarks.speed.workload import Row, Tally, Workload, aec_workload

_MCTS_SIMULATIONS = 100
_CLONED_GAMES = 16


def workloads() -> tuple[list[Workload], list[str]]:
    """The workloads of the installed peers, and the names of the packages that are missing."""
    makers: dict[str, Callable[[], list[Workload]]] = {
        "pgx": lambda: [
            _pgx(game, size) for game in ("othello", "connect_four") for size in SMALL_GAME_SIZES
        ],
        "open_spiel": lambda: [
            *(make(game) for make in (_open_spiel, _playouts) for game in ("chess", "othello")),
            _mcts("breakthrough"),
        ],
        "pygame": lambda: [_pettingzoo("connect_four", 3)],  # which its classic games import
    }
    missing = [package for package in makers if find_spec(package) is None]
    found = [make() for package, make in makers.items() if package not in missing]
    return [workload for group in found for workload in group], missing


def calls(seconds: float, passes: int) -> list[Row]:
    """OpenSpiel's `clone`, over the positions of some random games of chess."""
    if find_spec("open_spiel") is None:
        return []
    import pyspiel

    chooser, positions = random.Random(0), []
    for _ in range(_CLONED_GAMES):
        state = pyspiel.load_game("chess").new_initial_state()
        while not state.is_terminal():
            positions.append(state.clone())
            state.apply_action(chooser.choice(state.legal_actions()))
    sample = chooser.sample(positions, POSITIONS)
    call = Call("clone", type(state).clone, lambda: sample)
    return [
        {"game": "open_spiel chess", "call": call.name, "seconds": timed(call, seconds, passes)}
    ]


def _pgx(game: str, size: int) -> Workload:
    """Compiled and vectorised, restarting ended games, and writing over its old state."""
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make(game)
    step_all = jax.jit(jax.vmap(auto_reset(env.step, env.init)), donate_argnums=0)

    @jax.jit
    def choose(key: jax.Array, masks: jax.Array) -> tuple[jax.Array, jax.Array, jax.Array]:
        key, for_actions, for_games = jax.random.split(key, 3)
        return key, act_randomly(for_actions, masks), jax.random.split(for_games, size)

    key = jax.device_put(jax.random.PRNGKey(0), jax.devices("cpu")[0])
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, size))

    def step(tally: Tally) -> None:
        nonlocal key, state
        asked = time.perf_counter()
        key, actions, keys = jax.block_until_ready(choose(key, state.legal_action_mask))
        started = time.perf_counter()
        state = jax.block_until_ready(step_all(state, actions, keys))
        tally.seconds += time.perf_counter() - started
        tally.choosing_seconds += started - asked
        tally.decisions += size
        tally.turns += size
        tally.games += int(state.terminated.sum())

    return Workload("pgx", game, "batch", size, step)


def _open_spiel(name: str) -> Workload:
    """With the numpy observation buffer and the list of legal actions, its quickest forms."""
    import pyspiel
    from open_spiel.python.observation import make_observation

    game, chooser = pyspiel.load_game(name), random.Random(0)
    observation = make_observation(game)

    def play_game(tally: Tally) -> None:
        decisions, choosing, started = 0, 0.0, time.perf_counter()
        state = game.new_initial_state()
        while not state.is_terminal():
            observation.set_from(state, state.current_player())
            legal = state.legal_actions()
            asked = time.perf_counter()
            action = chooser.choice(legal)
            decisions += 1
            choosing += time.perf_counter() - asked
            state.apply_action(action)
        tally.add_game(started, choosing, decisions, decisions)

    return Workload("open_spiel", name, "loop", 1, play_game)


def _playouts(name: str) -> Workload:
    """Whole games between the C++ random bots, in one call and without observations."""
    import pyspiel

    game = pyspiel.load_game(name)
    bots = [pyspiel.make_uniform_random_bot(player, player) for player in range(2)]

    def play_game(tally: Tally) -> None:
        started, state = time.perf_counter(), game.new_initial_state()
        pyspiel.evaluate_bots(state, bots, 0)
        tally.seconds += time.perf_counter() - started
        tally.decisions += state.move_number()
        tally.turns += state.move_number()
        tally.games += 1

    return Workload("open_spiel", name, "playout", 1, play_game)


def _mcts(name: str) -> Workload:
    """The C++ search, with one random rollout a simulation."""
    import pyspiel

    game = pyspiel.load_game(name)
    bot = pyspiel.MCTSBot(
        game, pyspiel.RandomRolloutEvaluator(1, 0), 2.0, _MCTS_SIMULATIONS, 1000, False, 0, False
    )

    def play_game(tally: Tally) -> None:
        state = game.new_initial_state()
        while not state.is_terminal():
            started = time.perf_counter()
            action = bot.step(state)
            tally.seconds += time.perf_counter() - started
            state.apply_action(action)
            tally.simulations += _MCTS_SIMULATIONS
            tally.decisions += 1
            tally.turns += 1
        tally.games += 1

    return Workload("open_spiel", name, "search", 1, play_game)


def _pettingzoo(game: str, version: int) -> Workload:
    import pettingzoo

    env = pettingzoo.make("aec", f"classic/{game}-v{version}")
    return aec_workload("pettingzoo", game, env, lambda decisions: decisions)
