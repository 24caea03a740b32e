"""The cases for replays, agents' files, training settings and tournaments."""

import io
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing, suppress
from functools import cache

import numpy as np
import safetensors.numpy

from tests.fuzz.games import (
    ANNIVERSARY,
    FIXTURES,
    HALF,
    accepted,
    play,
    random_game,
    shipped_rules,
)
from tests.fuzz.mutations import FRACTIONS, NUMBERS, ODD_VALUES, damaged, mutated, write
from warboard.agents import load_agent
from warboard.agents.datasets import play_games, read_games
from warboard.agents.learned import checkpoint as checkpoints
from warboard.benchmarks import run_tournament, stored_game
from warboard.benchmarks.tournament import listing, wording
from warboard.benchmarks.tournament.description import tournament_arguments
from warboard.benchmarks.tournament.store import list_games
from warboard.cli.narration import narrate
from warboard.cli.play import _session
from warboard.configs.files import locate, read_config
from warboard.engine import Game, InputError, load_ruleset
from warboard.envs import Replay, replays


def replay(random, folder):
    name = random.choice(HALF + ANNIVERSARY)
    game = random_game(name, random, 150)
    if random.random() < 0.3:
        game = Game(game.ruleset, position=Game(game.ruleset).position())
    players = [random.choice(["human", "random"]) for _ in game.ruleset.seats]
    contents = json.loads(Replay.of(game, players)._encoded())
    del contents["checksum"]
    contents = mutated(contents, random)
    path = write(folder / "game.json", contents | {"checksum": replays._digest(contents)}, random)
    loaded = Replay.load(path)
    with accepted():
        *_, (game, _) = narrate(loaded)
    play(game, random, 50)
    if random.random() < 0.1:
        _session(str(path), None, None, None, None, None, None, None).state()


def _spoilt_tensors(tensors, random):
    name = random.choice(list(tensors))
    tensor = tensors[name]
    forms = [
        tensor.ravel()[1:],
        tensor.T,
        tensor.astype(np.float64),
        tensor.astype(np.int8),
        tensor.sum(),
    ]
    with np.errstate(all="ignore"):
        forms += [tensor * np.float32(factor) for factor in (*FRACTIONS, 1e30, 1e38)]
    spoilt = tensors | {name: np.array(random.choice(forms), order="C")}
    return {key: value for key, value in spoilt.items() if random.random() < 0.99}


def checkpoint(random, folder):
    folder = shutil.copytree(FIXTURES / "checkpoint-v1", folder / "agent", dirs_exist_ok=True)
    manifest = json.loads((folder / checkpoints.MANIFEST).read_text())
    config = manifest["game"]["config"]
    if random.random() < 0.6:
        manifest = mutated(manifest, random)
    else:
        kind = random.choice(["weights", "optimizer"])
        data = (folder / manifest[kind]).read_bytes()
        respoilt = safetensors.numpy.save(_spoilt_tensors(safetensors.numpy.load(data), random))
        data = random.choice([respoilt, damaged(data, random)])
        manifest[kind] = checkpoints._file_name(kind, data)
        (folder / manifest[kind]).write_bytes(data)
    write(folder / checkpoints.MANIFEST, manifest, random)
    try:
        agent = load_agent(folder, shipped_rules("wwii-half"))
        play(Game(shipped_rules("wwii-half")), random, 20, [agent])
        if random.random() < 0.5:
            _train(load_ruleset("wwii-half", **config), folder, resume=True)
    finally:
        shutil.rmtree(folder)


def _train(ruleset, folder, **options):
    from warboard.agents.training import prepare

    run = prepare(ruleset, folder, steps=1, **options)
    ppo = run.state.settings.ppo
    if ppo.n_envs * ppo.n_steps * ppo.n_epochs <= 4096:  # more is sound, but slow
        run.learn()


def training(random, folder):
    name = random.choice([*HALF, *HALF, "aa-1941"])
    ruleset = shipped_rules(name)
    settings = read_config(locate("training", ruleset.family), "training")
    settings["ppo"] |= {"n_envs": 2, "n_steps": 4, "batch_size": 4}
    settings |= random.choice([{}, {}, {"side": ruleset.sides[0]}, {"max_rounds": 2}])
    path = write(folder / "training.toml", mutated(settings, random), random)
    try:
        _train(ruleset, folder / "run", config=path, self_play=random.random() < 0.3)
    finally:
        shutil.rmtree(folder / "run", ignore_errors=True)


@cache
def _saved_model():
    from sb3_contrib import MaskablePPO

    from warboard.envs.sb3 import SB3VecEnv

    model = MaskablePPO(
        "MlpPolicy", SB3VecEnv("wwii-half"), n_steps=64, seed=0, policy_kwargs={"net_arch": [4]}
    )
    model.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as archive:
        members = {name: archive.read(name) for name in ("data", "policy.pth")}
    return members, {name: tensor.numpy() for name, tensor in model.policy.state_dict().items()}


def sb3_zip(random, folder):
    import torch

    (members, tensors), part = _saved_model(), random.randrange(5)
    members = dict(members)
    if part == 0:
        data = {key: json.loads(members["data"])[key] for key in ("policy_class", "policy_kwargs")}
        members["data"] = json.dumps(mutated(data, random)).encode()
    elif part == 1:
        spoilt = _spoilt_tensors(tensors, random)
        torch.save({k: torch.from_numpy(v) for k, v in spoilt.items()}, saved := io.BytesIO())
        members["policy.pth"] = saved.getvalue()
    elif part == 2:
        name = random.choice(list(members))
        members[name] = damaged(members[name], random)
    packed = io.BytesIO()
    methods = [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]
    with zipfile.ZipFile(packed, "w") as archive:
        method = random.choice(methods)
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, method)
    path = folder / "model.zip"
    path.write_bytes(damaged(packed.getvalue(), random) if part > 2 else packed.getvalue())
    agent = load_agent(path, shipped_rules("wwii-half"))
    play(Game(shipped_rules("wwii-half")), random, 20, [agent])


def dataset(random, folder):
    path = folder / "games.safetensors"
    game = load_ruleset(shipped_rules(random.choice(HALF)), max_rounds=2)
    play_games(game, ["random"], 3, random.getrandbits(32)).save(path)
    with safetensors.safe_open(path, "numpy") as file:
        header = json.loads(file.metadata()["warboard"])
    tensors, part = safetensors.numpy.load_file(path), random.randrange(4)
    if part == 0:
        header = mutated(header, random)
    elif part == 1:
        tensors = _spoilt_tensors(tensors, random)
    elif part == 2:
        tensor = random.choice(list(tensors.values())).reshape(-1).view(np.uint8)
        tensor[random.randrange(len(tensor))] = random.choice([0, 1, 74, 128, 255])
    data = safetensors.numpy.save(tensors, {"warboard": json.dumps(header, default=str)})
    path.write_bytes(damaged(data, random) if part == 3 else data)
    list(read_games(path).decisions(2))


def strategy(random, folder):
    weights = read_config(locate("strategies", "balanced"), "strategies")
    ruleset = shipped_rules(random.choice(ANNIVERSARY))
    for _ in range(random.choice([0, 5, 40])):
        changed = mutated(weights, random)
        with suppress(InputError):
            load_agent(write(folder / "strategy.toml", changed, random), ruleset)
            weights = changed
    agent = load_agent(write(folder / "strategy.toml", mutated(weights, random), random), ruleset)
    play(Game(ruleset, random.getrandbits(32)), random, 2500, [agent])


def tournament(random, folder):
    description = {
        "version": 1,
        "game": random.choice(HALF),
        "agents": ["random", "search:simulations=2,name=s", "greedy"][: random.choice([2, 3])],
        "format": "round-robin",
        "games": 4,
        "seed": 1,
        "anchor": "random",
        "set": {"max_rounds": 3, "tiebreak": "none"},
    }
    if len(description["agents"]) == 2:
        description |= {"format": "match", "test": {"elo0": 0.0, "elo1": 50.0, "alpha": 0.05}}
    arguments = tournament_arguments(
        write(folder / "cup.toml", mutated(description, random), random)
    )
    arguments["db"] = None  # a spoilt file must not choose where to write
    if arguments.get("games", 100) <= 16 and arguments["game"].config["max_rounds"] <= 200:
        json.dumps(run_tournament(**arguments, html=folder / "cup.html"), allow_nan=False)


def database(random, folder):
    path = folder / "games.sqlite"
    for old in folder.glob("games.sqlite*"):
        old.unlink()
    agents, seed = ["random", "greedy", "random:name=other"], 3
    arguments = load_ruleset(shipped_rules("wwii-half"), max_rounds=3), agents
    with accepted():
        run_tournament(*arguments, games=2, seed=seed, db=path)
    if random.random() < 0.7:
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            _spoil_cell(connection, random)
    else:
        data = path.read_bytes()
        used = [place for place in range(0, len(data), 64) if any(data[place : place + 64])]
        place = random.choice(used)
        piece = damaged(data[place : place + 64], random)[:64].ljust(64, b"\0")
        path.write_bytes(data[:place] + piece + data[place + 64 :])
    with suppress(InputError):
        stored = stored_game(path, random.randrange(2))
        Replay.of(stored.replay(), [stored.agents[side] for side in stored.ruleset.sides])
    for only, most in ((None, listing.ALL), (random.randint(1, 4), 1)):
        with suppress(InputError):
            _use_listing(list_games(path, only, most))
    outputs = {"html": folder / "cup.html", "games_csv": folder / "games.csv"}
    results = run_tournament(*arguments, games=random.choice([2, 6]), seed=seed, db=path, **outputs)
    json.dumps(results, allow_nan=False)


def _use_listing(lineups):
    """As `warboard replay` does, for its table and for `--json`."""
    json.dumps(lineups, allow_nan=False)
    for lineup in lineups:
        assert 0 < len(lineup["games"]) <= lineup["stored"]
        assert all(wording.winner(game).isprintable() for game in lineup["games"])


def _spoil_cell(connection, random):
    table = random.choice(["tournament", "agents", "lineups", "games", "games", "games"])
    column = random.choice([row[1] for row in connection.execute(f"PRAGMA table_info({table})")])
    row, old = random.choice(connection.execute(f"SELECT rowid, {column} FROM {table}").fetchall())
    values = [value for value in (*ODD_VALUES, *NUMBERS) if not isinstance(value, dict | list)]
    new = random.choice([*values, b"", b"\xff", "forfeit", "random", "[1, 2]", '"ab"'])
    if isinstance(old, bytes):
        new = random.choice([new, damaged(old, random)])
    elif isinstance(old, str) and old.startswith(("[", "{")):
        new = random.choice([new, json.dumps(mutated(json.loads(old), random))])
    with suppress(sqlite3.IntegrityError, OverflowError):
        connection.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (new, row))
