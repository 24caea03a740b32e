"""Other people's machines: worker processes, threads, read-only folders and full disks."""

import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from warboard.agents import load_agent
from warboard.benchmarks import run_tournament
from warboard.configs.files import write_atomically
from warboard.engine import Batch, Game, InputError, View
from warboard.envs import Replay

resource = pytest.importorskip("resource", reason="needs a system that can fork and limit files")


def python(program, *arguments, **options):
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=900, **options)


WORKERS = """
from functools import partial
import numpy as np
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv
from warboard.engine import Batch
from warboard.envs import GymEnv

def through_gymnasium(env):
    observations, info = env.reset(seed=0)
    for _ in range(30):
        observations, *_, info = env.step(info["action_mask"].argmax(1))
    env.close()
    return observations

def through_sb3(env):
    env.seed(0)
    env.reset()
    for _ in range(30):
        observations, *_ = env.step(np.argmax(env.env_method("action_masks"), 1))
    env.close()
    return observations

def after_using_threads(game):
    batch = Batch("wwii-half", 10_000, threads=2)
    batch.step(batch.sample())
    return GymEnv(game, "greedy")

for game, vector in ("aa-1941", "gymnasium"), ("wwii-half", "sb3"):
    makers = [partial(after_using_threads, game)]
    if vector == "gymnasium":
        here = through_gymnasium(SyncVectorEnv(makers))
        there = [through_gymnasium(AsyncVectorEnv(makers, context=c)) for c in ("fork", "spawn")]
    else:
        here = through_sb3(DummyVecEnv(makers))
        there = [through_sb3(SubprocVecEnv(makers, method)) for method in ("fork", "spawn")]
    print(*(np.array_equal(here, observations) for observations in there))
"""


def test_forked_and_spawned_workers_play_as_this_process_does():
    ran = python(WORKERS)
    assert ran.stdout.split() == ["True"] * 4, ran.stderr


@pytest.mark.parametrize("game", ["wwii-half", "aa-1941"])
def test_two_threads_may_share_rules_and_an_agent(game):
    agent = load_agent("greedy", game)

    def play(seed):
        batch = Batch(game, 64, seed, threads=2)
        for _ in range(60):
            batch.step(agent.act(View(batch)))
        return batch.observations.tobytes()

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(play, [0, 100])) == [play(0), play(100)]


def test_two_threads_may_save_to_one_file(tmp_path):
    contents = [bytes([number]) * 50_000 for number in range(20)]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write_atomically, [tmp_path / "file"] * 20, contents))
    assert [path.read_bytes() in contents for path in tmp_path.iterdir()] == [True]


# File modes do not bind root, so this refuses the writes itself.
READ_ONLY = """
import errno, os, sys
def refuse(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event in ("os.mkdir", "os.utime", "os.rename", "os.remove"):
        if isinstance(arguments[0], str | os.PathLike) and arguments[0] != os.devnull:
            raise OSError(errno.EROFS, os.strerror(errno.EROFS))
sys.addaudithook(refuse)
from warboard.cli.main import main
sys.exit(main(sys.argv[1:]))
"""


def test_a_tournament_runs_where_nothing_can_be_written(tmp_path):
    arguments = ("tournament", "wwii-half", "trained", "greedy", "--games", 2)
    ran = python(READ_ONLY, *arguments, "--csv", tmp_path / "cup.csv")
    assert ran.stderr == f"Error: {tmp_path / 'cup.csv'}: cannot write: Read-only file system\n"
    assert ran.returncode == 2


@pytest.fixture
def fill_the_disk(monkeypatch):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    return lambda: monkeypatch.setattr(os, "fsync", no_space)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_full_disk_leaves_a_saved_game_whole(tmp_path, fill_the_disk):
    Replay.of(Game("wwii-half", seed=1)).save(tmp_path / "game.json")
    before = files_in(tmp_path)
    fill_the_disk()
    with pytest.raises(InputError, match=r"game\.json: cannot write: No space left"):
        Replay.of(Game("wwii-half", seed=2)).save(tmp_path / "game.json")
    assert files_in(tmp_path) == before


def test_a_full_disk_leaves_a_checkpoint_whole(tmp_path, fill_the_disk):
    from warboard.agents.training import prepare

    small = {"ppo": {"n_envs": 2, "n_steps": 4, "batch_size": 8}}
    run = prepare("wwii-half", tmp_path, steps=8, changes=small)
    with pytest.raises(InputError, match="cannot write: No space left"):
        run.learn(report=lambda run: fill_the_disk())
    assert prepare("wwii-half", tmp_path, resume=True).state.steps == 0


FILES_CANNOT_GROW = """
import resource, sys
from warboard.cli.main import main
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
sys.exit(main(sys.argv[2:]))
"""


def test_a_tournament_that_fills_the_disk_keeps_its_games_and_goes_on_later(tmp_path):
    db = Path(tmp_path / "cup.sqlite")
    run_tournament("wwii-half", ["random", "random"], games=2, db=db)
    arguments = ("tournament", "wwii-half", "random", "random", "--games", 400, "--db", db)
    ran = python(FILES_CANNOT_GROW, db.stat().st_size + 2**16, *arguments)
    assert (ran.returncode, ran.stderr.count("\n")) == (2, 1), ran.stderr
    assert ran.stderr.startswith(f"Error: {db}: ")
    resumed, undisturbed = (
        run_tournament("wwii-half", ["random", "random"], games=400, db=file) for file in (db, None)
    )
    assert resumed == undisturbed


def test_saving_keeps_a_link_and_the_permissions_of_its_file(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(0o600)
    link.symlink_to(file)
    write_atomically(link, b"new")
    assert link.is_symlink()
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (b"new", 0o600)


def test_saving_writes_to_a_pipe_and_leaves_it_there(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_atomically(pipe, b"new")
    assert (os.read(reader, 10), pipe.is_fifo()) == (b"new", True)
    os.close(reader)


@pytest.mark.parametrize("command", ["config wwii-half", "show wwii-half --json", "config"])
def test_output_that_fills_the_disk_is_a_clear_error(tmp_path, command):
    with (tmp_path / "out").open("w") as out:
        arguments = [sys.executable, "-BE", "-c", FILES_CANNOT_GROW, "10", *command.split()]
        ran = subprocess.run(arguments, stdout=out, stderr=subprocess.PIPE, text=True)
    assert (ran.returncode, ran.stderr) == (2, "Error: cannot write: File too large\n")


def test_a_name_that_the_terminal_cannot_show_does_not_lose_the_results():
    main = "import sys; from warboard.cli.main import main; sys.exit(main())"
    arguments = ("tournament", "wwii-half", "random:name=Zoë", "greedy", "--games", 2)
    ran = python(main, *arguments, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert ran.returncode == 0, ran.stderr
    assert r"Zo\xeb" in ran.stdout
