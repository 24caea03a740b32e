"""The cases for game configs, positions, maps and actions. Whatever is accepted is then played."""

import copy
import json
import tomllib
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import numpy as np

from tests.fuzz.mutations import NUMBERS, ODD_VALUES, mutated, write
from warboard.agents import load_agent
from warboard.cli.show import start_game
from warboard.configs.files import locate, read_config
from warboard.engine import Batch, Game, InputError, View, load_ruleset
from warboard.engine.ruleset import restore_ruleset
from warboard.envs import GymEnv, GymVectorEnv, drawing, make, make_parallel

FIXTURES = Path(__file__).parents[1] / "fixtures"
HALF = ["wwii-half", "wwii-half-4p"]
ANNIVERSARY = ["aa-1939", "aa-1939", "aa-1941", "aa-1942"]
_BOTS = {"wwii-half": ["greedy", "search:simulations=8"], "anniversary": ["greedy", "general"]}


@contextmanager
def accepted():
    """Once input has been accepted, it is too late to refuse it."""
    try:
        yield
    except InputError as error:
        raise AssertionError(f"refused after it was accepted: {error}") from error


@cache
def shipped_rules(name):
    return load_ruleset(name)


@cache
def _bots(name):
    ruleset = shipped_rules(name)
    return [load_agent(bot, ruleset) for bot in ("random", *_BOTS[ruleset.family])]


def play(game, random, decisions=600, bots=None):
    """Play on, with bots and random answers taking over from each other, and put it into words."""
    if game.done:
        return
    family = game.ruleset.family
    bots = bots or _bots("wwii-half" if family == "wwii-half" else "aa-1939")
    batch = Batch._holding(game)
    with accepted():
        for decision in range(decisions):
            if decision % 100 == 0:
                _put_into_words(batch.game(0), random)
                batch.potentials(batch.seats)
                bot = random.choice(bots)
            batch.step(bot.act(View(batch)))


def _put_into_words(game, random):
    assert game.done or len(game.legal_actions()) > 1
    json.dumps([game.question, game.events, [game.describe(a) for a in game.legal_actions()]])
    with suppress(InputError):
        game.step(random.randrange(game.ruleset.action_count))
    if random.random() < 0.2:
        json.dumps(game.position())


def _drifted(data, random, load):
    """Data with several changes, of which `load` has accepted all but the last."""
    for _ in range(random.choice([0, 2, 8, 20])):
        changed = mutated(data, random)
        with suppress(InputError):
            load(changed)
            data = changed
    return mutated(data, random)


def _config(name, random, folder, extras):
    config = copy.deepcopy(shipped_rules(name).config) | extras
    config = _drifted(config, random, lambda changed: restore_ruleset(name, changed))
    if random.random() < 0.3:
        config = {"extends": name} | dict(random.sample(list(config.items()), 4))
    ruleset = load_ruleset(write(folder / "game.toml", config, random))
    with accepted():
        assert restore_ruleset("again", ruleset.config).tables.tobytes() == ruleset.tables.tobytes()
        game = Game(ruleset, random.getrandbits(32))
    play(game, random, 300 if name in HALF else 2500)


def half_config(random, folder):
    _config(random.choice(HALF), random, folder, {})


def anniversary_config(random, folder):
    options = {
        "casualties": "choose",
        "seats": "sides",
        "goal": {"side": "axis", "territories": ["Egypt", "India"], "needed": 1},
        "max_rounds": 1,
    }
    extras = {key: value for key, value in options.items() if random.random() < 0.25}
    _config(random.choice(ANNIVERSARY), random, folder, extras)


def _position(name, position, random, folder):
    ruleset = shipped_rules(name)
    position = _drifted(position, random, lambda changed: Game(ruleset, position=changed))
    path = write(folder / random.choice(["position.toml", "position.json"]), position, random)
    game = start_game(ruleset, None, path, random.getrandbits(32))
    play(game, random, 100 if name in HALF else 1000)


def random_game(name, random, most):
    game = Game(shipped_rules(name), random.getrandbits(32))
    for _ in range(random.randrange(most)):
        if not game.done:
            game.step(random.choice(game.legal_actions()))
    return game


def half_position(random, folder):
    name = random.choice(HALF)
    game = random_game(name, random, 500)
    while random.random() < 0.97 and not game.done and "send" not in game.question:
        game.step(random.choice(game.legal_actions()))
    _position(name, game.position(), random, folder)


def anniversary_position(random, folder):
    if random.random() < 0.4:
        position = tomllib.loads((FIXTURES / "anniversary/position-1.toml").read_text())
        _position("aa-1939", position | {"empty": random.random() < 0.5}, random, folder)
        return
    name = random.choice(ANNIVERSARY)
    position = random_game(name, random, 4000).position()
    phases = ["research", "purchase", "diplomacy", "combat_move", "noncombat_move", "mobilise"]
    position |= {"resumable": True, "phase": random.choice([*phases, "income"])}
    for part in (*position["regions"].values(), *position["powers"].values()):
        for shown in ("ipc", "borders", "city", "sea", "closed", "side", "income", "cities"):
            part.pop(shown, None)  # loading ignores these, so changing them would be wasted
    with suppress(InputError):
        # In the middle of a move, units stand where no position may have them.
        Game(shipped_rules(name), position=position)
        _position(name, position, random, folder)
        return
    _position(name, Game(shipped_rules(name)).position(), random, folder)


def map_file(random, folder):
    shipped = read_config(locate("maps", "anniversary"), "maps")
    path = folder / f"map-{random.getrandbits(32)}.toml"  # a painter is kept for each config
    write(path, mutated(mutated(shipped, random), random), random)
    try:
        drawing.image(Game(shipped_rules("aa-1941"), map=str(path)))
    finally:
        path.unlink()


def _spoilt_array(values, random):
    array = np.array(values)
    if random.random() < 0.5:
        array = array.astype(object)
        array[random.randrange(len(array))] = random.choice([*NUMBERS, *range(-2, 230)])
        array = np.array(array.tolist())
    forms = [
        *(lambda: array, array.tolist, lambda: array[::-1], lambda: np.repeat(array, 2)[::2]),
        *(lambda: array[1:], lambda: np.tile(array, 2), lambda: array[:, None], lambda: array[0]),
        lambda: np.ma.masked_equal(array, array[0]),
        lambda: np.broadcast_to(array[0], array.shape),
        lambda: np.array(values).astype(random.choice(["i1", "u1", ">i4", "u8", "f4", "?", "U3"])),
        lambda: [*values[1:], random.choice(ODD_VALUES)],
        lambda: random.choice(ODD_VALUES),
    ]
    return random.choice(forms)()


def _abuse_batch(ruleset, random):
    batch = Batch(ruleset, 4, random.getrandbits(32))
    for _ in range(60):
        batch.step(batch.sample())
        before, games = batch._states.tobytes(), random.sample(range(4), 3)
        some = random.choice([games, _spoilt_array(games, random)])
        final = random.random() < 0.3
        try:
            match random.randrange(7):
                case 0 | 1:
                    batch.step(_spoilt_array(batch.sample(), random))
                case 2:
                    batch.step(batch.sample()[games], some)
                case 3:
                    batch.reset(_spoilt_array(games, random), some)
                case 4:
                    ask = random.choice([batch.observe, batch.potentials])
                    ask(_spoilt_array([0, 1, 1], random), some, final)
                case 5:
                    batch.game(random.choice([*NUMBERS, *ODD_VALUES]), final)
                case 6:
                    random.choice(_bots(random.choice(HALF + ANNIVERSARY))).act(View(batch, some))
        except InputError:
            assert batch._states.tobytes() == before


def _abuse_environment(ruleset, random):
    maker = random.choice([make, make_parallel, GymEnv, GymVectorEnv])
    size = {"num_envs": 3} if maker is GymVectorEnv else {}
    env = maker(ruleset, lenient=random.random() < 0.5, **size)
    env.reset(seed=random.getrandbits(32))
    for _ in range(60):
        action = _spoilt_array([random.randrange(ruleset.action_count) for _ in range(3)], random)
        if not size and random.random() < 0.6:
            action = random.choice([random.randrange(ruleset.action_count), *NUMBERS[:20]])
        with suppress(InputError):
            if random.random() < 0.05:
                env.reset(seed=action)
            env.step(dict.fromkeys(env.agents, action) if maker is make_parallel else action)


def actions(random, folder):
    ruleset = shipped_rules(random.choice(HALF + ANNIVERSARY))
    random.choice([_abuse_batch, _abuse_environment])(ruleset, random)
