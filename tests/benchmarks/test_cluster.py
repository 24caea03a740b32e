"""Real Ray workers, on this machine's loopback interface."""

import json
import math
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.agents.training.test_training import weights_name
from tests.agents.training.value.test_value_training import use_toy
from tests.benchmarks.tournament.test_store import SLOW, count, query
from tests.cli.test_train import SMALL
from warboard.benchmarks import cluster, run_study, run_suite, run_tournament
from warboard.configs import InputError
from warboard.engine import load_ruleset

ray = pytest.importorskip("ray")
PLAYERS = Path(__file__).parent / "tournament/players.py"
EVERY_GAME = "SELECT * FROM games ORDER BY lineup, number"


@pytest.fixture(scope="module")
def address():
    with cluster.connect("local"):
        yield ray.get_runtime_context().gcs_address


def test_a_local_cluster_is_on_loopback_without_the_process_that_reports_usage(address):
    assert address.startswith("127.0.0.1:")
    assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
    processes = ray._private.worker.global_worker.node.all_processes
    assert "raylet" in processes
    assert "dashboard" not in processes
    assert list(cluster.spread(os.getenv, [("RAY_USAGE_STATS_ENABLED",)])) == ["0"]


def test_a_killed_worker_changes_no_game(address, tmp_path):
    once = tmp_path / "once"
    ruleset = load_ruleset("wwii-half", max_rounds=30)
    agents = [f"{PLAYERS}:Fatal:once={once}", "random", "greedy"]
    here = run_tournament(ruleset, agents, games=200, db=tmp_path / "here")
    once.touch()
    assert run_tournament(ruleset, agents, games=200, db=tmp_path / "ray", ray="local") == here
    assert not once.exists()
    assert query(tmp_path / "ray", EVERY_GAME) == query(tmp_path / "here", EVERY_GAME)


def test_a_match_stops_at_the_same_game(address):
    def run(**options):
        return run_tournament("wwii-half", ["greedy", "random"], format="match", **options)

    assert run(ray="local") == run()


def test_workers_play_an_edited_agent_as_it_is_now_and_bring_back_its_counts(address, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from numbers_of_mine import CALLS\n"
        "class Mine:\n"
        "    def act(self, view): return view.masks.argmax(1)\n"
        "    def take_counts(self, game): return {'calls': CALLS}\n"
    )
    rules, agents = load_ruleset("wwii-half", max_rounds=2), [tmp_path / "mine.py", "random"]

    def calls(each, **options):
        (tmp_path / "numbers_of_mine.py").write_text(f"CALLS = {each}")
        results = run_tournament(rules, agents, games=20, ray="local", **options)
        return sum(row["counts"].get("calls", 0) for row in results["standings"])

    assert (calls(1, db=tmp_path / "games"), calls(2)) == (20, 40)
    with pytest.raises(InputError, match=r"has changed since it joined, in .*numbers_of_mine"):
        calls(2, db=tmp_path / "games")


def test_a_study_has_the_same_results(address):
    def run(**options):
        sweep = {"max_rounds": [2, 5]}
        return run_study("wwii-half", "random", sweep=sweep, openings=["pass"], games=20, **options)

    assert run(ray="local") == run()


def test_the_suite_has_the_same_results(address):
    def run(**options):
        return run_suite("greedy", tasks=["economy"], games=20, **options)

    assert run(ray="local") == run()


def test_a_killed_driver_resumes_on_the_cluster_at_an_address(address, tmp_path, warboard):
    arguments = ["tournament", "wwii-half", SLOW, "random", "--games", "600", "--json"]
    arguments += ["--set", "max_rounds=8"]
    db = tmp_path / "games.sqlite"
    command = [sys.executable, "-m", "warboard.cli", *arguments, "--db", db, "--ray", address]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not count(db):
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert 0 < count(db) < 600
    resumed = subprocess.run(command, stdout=subprocess.PIPE, check=True)
    assert json.loads(resumed.stdout) == warboard(*arguments).json


def test_bad_input_on_a_worker_is_one_clear_error(address):
    with pytest.raises(InputError, match=r"^on a Ray worker: unknown game 'chess'"):
        list(cluster.spread(load_ruleset, [("chess",)]))


def test_training_runs_outlive_a_killed_worker(address, tmp_path, warboard):
    once = tmp_path / "once"
    once.touch()
    outcome = warboard(
        *("train", "wwii-half", "--steps", 1280, "--seeds", 2, "--ray", *SMALL, "--json"),
        *("--opponent", f"{PLAYERS}:Fatal:once={once}", "--out", tmp_path),
    )
    assert [(run["seed"], run["steps"]) for run in outcome.json["runs"]] == [(0, 1280), (1, 1280)]
    assert not once.exists()
    assert warboard("tournament", "wwii-half", *tmp_path.iterdir(), "--games", 2).status == 0


def test_value_learning_gives_the_same_weights_on_workers(address, tmp_path, warboard, monkeypatch):
    use_toy(monkeypatch)
    command = ["train", "wwii-half", "--set", "max_rounds=3", "--method", "value", "--steps", 100]
    command += ["--tune", "archive.size=4", "--tune", "gate.games=2", "--tune", "gate.score=0"]
    assert warboard(*command, "--out", tmp_path / "ray", "--ray").status == 0
    assert warboard(*command, "--out", tmp_path / "here").status == 0
    assert weights_name(tmp_path / "ray") == weights_name(tmp_path / "here")
    with pytest.raises(InputError, match=r"^on a Ray worker: unknown game 'chess'"):
        cluster.Workers().submit(load_ruleset, "chess").result()


def test_the_rllib_example_trains_on_whole_games(tmp_path):
    pytest.importorskip("tree")
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    environment = {**os.environ, "HOME": str(tmp_path), "XDG_CACHE_HOME": cache}  # it logs there
    command = [sys.executable, Path(__file__).parents[2] / "examples/rllib_ppo.py", "1"]
    ran = subprocess.run(command, stdout=subprocess.PIPE, text=True, env=environment, check=True)
    games, _, _, loss = ran.stdout.splitlines()[-1].split()
    assert int(games) > 0
    assert math.isfinite(float(loss))
