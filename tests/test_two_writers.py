"""Two long jobs with one output: the second is refused, and the first loses nothing."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from tests.agents.training.test_training import SHORT, SMALL, trained, weights_name
from tests.benchmarks.tournament.test_store import count
from tests.cli import test_train, test_tune
from warboard.agents import load_agent
from warboard.agents.training import prepare
from warboard.benchmarks import run_tournament
from warboard.benchmarks.training import SeedRuns
from warboard.configs import InputError
from warboard.configs.locks import claim_file, claim_folder

HOLDER = """
import pathlib, sys
from warboard.configs.locks import claim_folder
with claim_folder(pathlib.Path(sys.argv[1])):
    print(flush=True)
    sys.stdin.read()
"""


def test_another_process_keeps_training_out_until_it_is_killed(tmp_path, warboard):
    command = ["train", "wwii-half", "--steps", 64, "--out", tmp_path, *test_train.SMALL]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER, tmp_path], **pipes) as holder:
        holder.stdout.readline()
        refused = warboard(*command)
        holder.kill()
        holder.wait()
    assert refused.status == 2
    assert "is in use by another run" in refused.err
    assert [path.name for path in tmp_path.iterdir()] == [".lock"]
    assert warboard(*command).status == 0


def test_a_run_holds_its_folder_while_it_learns(tmp_path):
    first, second = (prepare(SHORT, tmp_path, steps=64, changes=SMALL, seed=s) for s in (0, 1))
    refusals = []

    def intrude(run):
        for other in (second, prepare(SHORT, tmp_path, resume=True)):
            with pytest.raises(InputError, match="in use") as refusal:
                other.learn()
            refusals.append(refusal)

    first.learn(report=intrude)
    assert refusals
    assert prepare(SHORT, tmp_path, resume=True).state.seed == 0


@pytest.mark.parametrize("resume", [False, True])
def test_a_run_never_replaces_what_was_saved_after_it_was_prepared(tmp_path, resume):
    if resume:
        trained(tmp_path, steps=64)
    first, second = (
        prepare(SHORT, tmp_path, steps=steps, changes=SMALL, resume=resume) for steps in (128, 64)
    )
    first.learn()
    finished = weights_name(tmp_path)
    with pytest.raises(InputError, match="another run has saved an agent there"):
        second.learn()
    first.learn()  # its own save is no obstacle
    assert weights_name(tmp_path) == finished
    load_agent(tmp_path, SHORT)


def test_a_sweep_does_not_take_over_a_run_that_another_command_began(tmp_path):
    changes = SMALL | {"evaluation": {"games": 0}}
    options = {"steps": 64, "resume": False, "config": None, "changes": changes, "device": "cpu"}
    sweep = iter(SeedRuns(SHORT, tmp_path, [0, 1], options, None))
    next(sweep)
    trained(tmp_path / "seed-1", seed=1)
    with pytest.raises(InputError, match="already holds an agent"):
        next(sweep)
    assert not list(tmp_path.glob("*/.*"))


@pytest.mark.parametrize(
    "command",
    [
        ("tune", "aa-1941", *test_tune.QUICK, "--out"),
        ("export", "wwii-half", "random", "--games", 1, "--out"),
        ("play", "wwii-half", "--no-browser", "--save"),
    ],
    ids=lambda command: command[0],
)
def test_a_file_that_is_being_made_is_refused(tmp_path, warboard, command):
    with claim_file(tmp_path / "out.json"):
        refused = warboard(*command, tmp_path / "out.json")
    assert refused.status == 2
    assert "out.json is in use by another run" in refused.err
    assert not list(tmp_path.iterdir())


def test_a_place_is_one_place_by_any_path(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "file")
    (tmp_path / "here").symlink_to(tmp_path)
    for claim, first, second in (claim_file, "file", "link"), (claim_folder, ".", "here"):
        with (
            claim(tmp_path / first),
            pytest.raises(InputError, match="in use"),
            claim(tmp_path / second),
        ):
            pass


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_gets_no_lock_beside_it(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with claim_file(tmp_path / "pipe"):
        assert [path.name for path in tmp_path.iterdir()] == ["pipe"]


def test_two_tournaments_may_share_a_file_and_store_each_game_once(tmp_path):
    both_playing = Barrier(2, timeout=120)

    def run(db=None):
        def progress(finished, total):
            if db is not None and finished == 0:
                both_playing.wait()

        return run_tournament(SHORT, ["random", "greedy"], games=40, db=db, progress=progress)

    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(run, [tmp_path / "cup.sqlite"] * 2))
    assert [result["standings"] for result in results] == [run()["standings"]] * 2
    assert count(tmp_path / "cup.sqlite") == 40
