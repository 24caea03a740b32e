import json
import signal
import subprocess
import sys
import time

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from warboard.agents import load_agent

SMALL = ["--set", "max_rounds=3"]
for setting in ("ppo.n_envs=8", "ppo.n_steps=8", "ppo.batch_size=32", "evaluation.games=4"):
    SMALL += ["--tune", setting]


def test_training_for_a_time_makes_an_agent_with_ratings_and_logs(warboard, tmp_path):
    result = warboard("train", "wwii-half", "--minutes", 0.01, "--out", tmp_path, "--json", *SMALL)
    summary = result.json
    assert summary["seconds"] >= 0.6
    assert summary["interrupted"] is False
    assert summary["plot"] == str(tmp_path / "ratings.svg")
    (rating,) = summary["ratings"]
    assert list(rating["against"]) == ["random", "greedy"]
    assert all(score["low"] < score["elo"] < score["high"] for score in rating["against"].values())
    assert "against greedy" in result.err
    logged = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Tags()["scalars"]
    assert {"train/value_loss", "time/fps", "score/greedy"} <= set(logged)
    assert warboard("tournament", "wwii-half", tmp_path, "random", "--games", 2).status == 0


def test_self_play_resumes_with_its_own_settings(warboard, tmp_path):
    command = ["train", "wwii-half-4p", "--steps", 64, "--out", tmp_path]
    assert "Trained on 64 decisions" in warboard(*command, "--self-play", *SMALL).out
    summary = warboard(*command, "--resume", "--set", "max_rounds=3", "--json").json
    assert summary["self_play"] is True
    assert [rating["steps"] for rating in summary["ratings"]] == [0, 64, 128]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_keeps_what_was_learned(tmp_path):
    command = [sys.executable, "-m", "warboard.cli", "train", "wwii-half", "--json", *SMALL]
    command += ["--tune", "evaluation.every_minutes=0.001", "--out", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while not (tmp_path / "ratings.svg").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        summary = json.loads(process.stdout.read())
    assert process.returncode == 130
    assert summary["interrupted"] is True
    saved = json.loads((tmp_path / "checkpoint.json").read_text())
    assert saved["training"]["steps"] == summary["steps"] > 0
    load_agent(tmp_path, "wwii-half")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--minutes", "-1"], "minutes"),
        (["--opponent", "gredy"], "did you mean 'greedy'"),
        (["--opponent", "greedy", "--self-play"], "choose one"),
        (["--tune", "ppo"], "key=value"),
        (["--device", "abacus"], "abacus"),
    ],
)
def test_bad_input_exits_with_2(warboard, tmp_path, arguments, message):
    result = warboard("train", "wwii-half", "--out", tmp_path / "run", *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err
    assert not (tmp_path / "run").exists()


def test_a_file_in_the_way_is_named(warboard, tmp_path):
    (tmp_path / "run").write_text("mine")
    result = warboard("train", "wwii-half", "--out", tmp_path / "run", *SMALL)
    assert result.status == 2
    assert "cannot make the folder" in result.err
    assert (tmp_path / "run").read_text() == "mine"
