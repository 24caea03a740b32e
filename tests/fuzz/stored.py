"""The cases for replays, agents' files, training settings and tournaments' descriptions."""

import io
import json
import shutil
import zipfile
from contextlib import suppress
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
from tests.fuzz.mutations import FRACTIONS, damaged, mutated, write
from warboard.agents import load_agent
from warboard.agents.datasets import play_games, read_games
from warboard.agents.networks import checkpoint as checkpoints
from warboard.agents.networks.value import expert_folder
from warboard.benchmarks import run_tournament
from warboard.benchmarks.tournament.description import tournament_arguments
from warboard.cli.play import _session
from warboard.configs.files import locate, read_config
from warboard.engine import Game, InputError, View, load_ruleset
from warboard.envs import Replay, replays
from warboard.web.narration import narrate


def replay(random, folder):
    name = random.choice(HALF + ANNIVERSARY)
    game = random_game(name, random, 150)
    if random.random() < 0.3:
        game = Game(game.ruleset, position=Game(game.ruleset).position())
    players = [random.choice(["human", "random"]) for _ in game.ruleset.seats]
    contents = json.loads(Replay.of(game, players)._encoded())
    del contents["checksum"]
    contents["saved_game"] = {"opponent": "random", "adviser": "greedy", "order_starts": [0, 0]}
    contents = mutated(contents, random)
    path = write(folder / "game.json", contents | {"checksum": replays._digest(contents)}, random)
    loaded = Replay.load(path)
    with accepted():
        *_, (game, _) = narrate(loaded)
    play(game, random, 50)
    if random.random() < 0.1:
        _session(str(path), None, None, None, None, None, None, path).state()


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


def _spoil_checkpoint(folder, random):
    """Returns the manifest as it was."""
    sound = json.loads((folder / checkpoints.MANIFEST).read_text())
    if random.random() < 0.6:
        manifest = mutated(sound, random)
    else:
        kind = random.choice([kind for kind in ("weights", "optimizer") if sound[kind]])
        data = (folder / sound[kind]).read_bytes()
        respoilt = safetensors.numpy.save(_spoilt_tensors(safetensors.numpy.load(data), random))
        data = random.choice([respoilt, damaged(data, random)])
        manifest = sound | {kind: checkpoints._file_name(kind, data)}
        (folder / manifest[kind]).write_bytes(data)
    write(folder / checkpoints.MANIFEST, manifest, random)
    return sound


def value_checkpoint(random, folder):
    name = random.choice(HALF + ANNIVERSARY)
    ruleset = shipped_rules(name)
    folder = shutil.copytree(expert_folder(ruleset), folder / "agent", dirs_exist_ok=True)
    _spoil_checkpoint(folder, random)
    try:
        agent = load_agent(f"{folder}:budget=20", ruleset)
    finally:
        shutil.rmtree(folder)
    game = random_game(name, random, 150)
    with accepted():
        assert game.done or 0 <= agent.win_chances(View.of(game))[0] <= 1
    play(game, random, 300, [agent])


def value_training(random, folder):
    from warboard.agents.training import prepare

    ruleset = shipped_rules(random.choice([*HALF, *HALF, "aa-1941"]))
    settings = read_config(locate("training", f"{ruleset.family}-value"), "training")
    settings["practice"]["budget"] = 2 if ruleset.name in HALF else [2, 2]
    settings["learning"] |= {"buffer": 1000, "warm_up": 1, "batch_size": 64, "reuse": 0.5}
    settings["self_play"]["games_per_job"] = 1
    path = write(folder / "value.toml", mutated(settings | {"max_rounds": 2}, random), random)
    try:
        run = prepare(ruleset, folder / "run", steps=1, config=path, method="value", threads=1)
        given = run.state.settings
        work = given.self_play.games_per_job * np.max(given.practice["budget"])
        if work * max(given.learning.reuse, 1) <= 200:  # more is sound, but slow
            run.learn()
    finally:
        shutil.rmtree(folder / "run", ignore_errors=True)


def checkpoint(random, folder):
    folder = shutil.copytree(FIXTURES / "checkpoint-v1", folder / "agent", dirs_exist_ok=True)
    config = _spoil_checkpoint(folder, random)["game"]["config"]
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
