import json
import subprocess
import sys
import time

import pytest

from tests.cli.test_train import SMALL


def test_each_seed_trains_the_agent_that_it_would_alone(warboard, tmp_path):
    command = ["train", "wwii-half", "--steps", 64, *SMALL, "--json", "--out"]
    runs = warboard(*command, tmp_path, "--seed", 5, "--seeds", 2).json["runs"]
    warboard(*command, tmp_path / "alone", "--seed", 6)
    assert [run["out"] for run in runs] == [str(tmp_path / "seed-5"), str(tmp_path / "seed-6")]
    five, six, alone = (
        next((tmp_path / name).glob("weights*")).read_bytes()
        for name in ("seed-5", "seed-6", "alone")
    )
    assert five != six == alone


def test_seeds_resume_and_never_overwrite(warboard, tmp_path):
    command = ["train", "wwii-half", "--steps", 64, *SMALL, "--out", tmp_path]
    assert "seed-1: 64 decisions, " in warboard(*command, "--seed", 1, "--seeds", 1).out
    assert "already holds an agent" in warboard(*command, "--seeds", 2).err
    assert not (tmp_path / "seed-0").exists()
    runs = warboard(*command, "--seeds", 2, "--resume", "--json").json["runs"]
    assert [run["steps"] for run in runs] == [64, 128]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_sigterm_saves_the_seed_in_training_and_begins_no_other(tmp_path):
    command = [sys.executable, "-m", "warboard.cli", "train", "wwii-half", "--json", *SMALL]
    command += ["--tune", "evaluation.every_minutes=0.001", "--seeds", "2", "--out", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while not (tmp_path / "seed-0" / "ratings.svg").exists() and process.poll() is None:
            time.sleep(0.05)
        process.terminate()
        (run,) = json.loads(process.stdout.read())["runs"]
    assert (process.returncode, run["interrupted"]) == (130, True)
    saved = json.loads((tmp_path / "seed-0" / "checkpoint.json").read_text())
    assert saved["training"]["steps"] == run["steps"] > 0
    assert [path.name for path in tmp_path.iterdir()] == ["seed-0"]


def test_ray_needs_seeds(warboard, tmp_path):
    assert "--seeds" in warboard("train", "wwii-half", "--out", tmp_path, "--ray").err
