"""The benchmark counts rightly. How fast anything is, is not for a test to say."""

import os
import pickle
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from warboard.agents.registry import built_in_agents
from warboard.benchmarks.speed import (
    adapters,
    calls,
    graphs,
    machine,
    ours,
    peers,
    precompile,
    run,
    scaling,
    startup,
)
from warboard.benchmarks.speed.workload import Tally, Workload
from warboard.cli import bench
from warboard.engine import Batch, load_ruleset
from warboard.engine.play import threads

SHORT = load_ruleset("wwii-half", max_rounds=2)


def test_decisions_turns_and_games_are_counted_apart():
    for workload in ours.workloads(SHORT):
        tally = workload.run(0)
        assert tally.games >= workload.size
        assert 2 * tally.turns < tally.decisions < 6 * tally.turns
        assert 3.9 * tally.games <= tally.turns < 4 * (tally.games + workload.size)
        assert (tally.simulations > 0) == (workload.interface == "search")


def test_an_environments_decisions_are_the_callers_own():
    each = {}
    for workload in adapters.workloads(SHORT):
        tally = Tally()
        while tally.games < 40 * workload.size:
            workload.advance(tally)
        each[workload.interface] = tally.decisions / tally.games
    both = each["game"]
    assert each == pytest.approx(
        {
            **dict.fromkeys(("game", "aec", "parallel", "self-play"), both),
            **dict.fromkeys(("gym", "sb3"), both / 2),
            "gym vector": both / 2 + 1,  # a step that only restarts a game counts too
        },
        rel=0.1,
    )


@pytest.mark.parametrize(
    ("game", "own"), [("wwii-half", "trained, a decision"), ("aa-1941", "warboard odds")]
)
def test_every_kind_of_call_is_timed(warboard, monkeypatch, game, own):
    monkeypatch.setattr(run, "PASS_SECONDS", 0)
    monkeypatch.setattr(adapters, "VECTOR_SIZE", 2)
    for name, size in ("VECTOR_SIZE", 2), ("TOURNAMENT_GAMES", 2), ("_AGENT_DECISIONS", 1):
        monkeypatch.setattr(calls, name, size)
    result = warboard("bench", game, "--no-peers", "--passes=1", "--set=max_rounds=1", "--json")
    times = {row["call"]: row["seconds"] for row in result.json["calls"]}
    assert all(seconds > 0 for seconds in times.values())
    assert times.keys() >= {
        *("Game.clone", "reset, GymEnv", "render, image", "carry_out, an order", own),
        *("expert, a decision", "tournament in Python, a game", "warboard stats, a game"),
        "warboard replay, a page",
    }


def test_a_calls_time_is_for_one_thing_and_leaves_out_its_inputs(monkeypatch):
    clock = [0.0]

    def spend(seconds):
        clock[0] += seconds
        return [3, 5]

    monkeypatch.setattr(calls.time, "perf_counter", lambda: clock[0])
    assert calls.timed(calls.Call("two things", spend, lambda: spend(100), things=2), 1, 3) == 2


def test_compile_has_a_task_that_a_helper_can_run_for_each_shipped_agent(warboard, monkeypatch):
    names = []

    def as_helpers_do(tasks, cores):
        names.extend(tasks)
        for task in tasks.values():
            pickle.loads(pickle.dumps(task))()
        return []

    monkeypatch.setattr(precompile, "compile_together", as_helpers_do)
    assert warboard("compile", "wwii-half").status == 0
    assert set(names) > {f"{agent} for wwii-half" for agent in built_in_agents(SHORT)}
    assert warboard("compile", "wwii-hlaf").status == 2


def steady(size, rate):
    def advance(tally):
        tally.decisions += rate
        tally.turns += rate
        tally.games += size
        tally.seconds += 1

    return Workload("pgx", "othello", "batch", size, advance)


def test_a_ratio_is_against_the_peers_best_batch_size(monkeypatch):
    monkeypatch.setattr(peers, "workloads", lambda: ([steady(1, 10), steady(2, 50)], ["pygame"]))
    monkeypatch.setattr(machine, "version", lambda package: "1")
    monkeypatch.setattr(run, "PASS_SECONDS", 0)
    result = run.run_benchmark([SHORT], peers=True, passes=1)
    (ratio,) = result["ratios"]
    best = max(row["turns_per_second"] for row in result["results"][:3])
    assert (ratio["peer"], ratio["unit"], ratio["ratio"]) == ("pgx othello", "turns", best / 50)
    assert result["missing_peers"] == ["pygame"]


@pytest.mark.skipif(not machine.CAN_PIN, reason="this system cannot pin threads")
def test_pinning_is_undone():
    before = os.sched_getaffinity(0)
    with machine.one_core():
        assert len(os.sched_getaffinity(0)) == 1
    assert os.sched_getaffinity(0) == before


def test_every_installed_peer_plays_whole_games():
    script = """
from warboard.benchmarks.speed import peers
peers.SMALL_GAME_SIZES = (4,)
for workload in peers.workloads()[0]:
    tally = workload.run(0)
    assert tally.seconds > 0 and 7 * tally.games <= tally.turns == tally.decisions, workload
"""
    # In a process of its own, as jax's threads make later forks unsafe.
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def brief(monkeypatch):
    monkeypatch.setattr(scaling, "SIZES", (1, 16))
    monkeypatch.setattr(scaling, "GROWTH_STEPS", 100)
    monkeypatch.setattr(run, "PASS_SECONDS", 0)
    return "bench", "wwii-half", "--no-peers", "--no-calls", "--passes=1", "--set=max_rounds=2"


def test_the_command_prints_tables_or_json(warboard, brief, tmp_path):
    result = warboard(*brief, "--scaling", "--json").json
    interfaces = [row["interface"] for row in result["results"]]
    assert interfaces == ["batch", "batch", "batch", "copy", "playout", "search", *adapters.NAMES]
    rates = [row["decisions_per_second"] for row in result["results"]]
    assert result["copying"] == [{"game": "wwii-half", "share": rates[3] / max(rates[:3])}]
    assert result["run_threads"][0]["threads"] == threads.available()
    assert [row["size"] for row in result["scaling"]] == [1, 16]
    assert result["threads"][0]["threads"] == threads.available()
    assert 8 < result["growth"][0]["tenfold"] <= 11
    printed = warboard(*brief, "--plot", tmp_path / "speed.svg").out
    assert "batch 4096" in printed
    assert "separate batches" in " ".join(printed.split())
    assert len(ElementTree.parse(tmp_path / "speed.svg").findall("{*}circle")) == 2


def test_the_large_games_workloads_include_the_reference_battle():
    batch, *_, odds = ours.workloads(load_ruleset("aa-1939", max_rounds=1))
    tally = batch.run(0)
    assert 7 * tally.games <= tally.turns < tally.decisions
    assert odds.run(0).simulations == 100_000


def test_a_tasks_graphs_are_timed_with_their_reading_and_against_the_full_game(
    warboard, monkeypatch
):
    clock, step, read = [0.0], Batch.step, Batch._graphs

    def timed_step(batch, actions):
        clock[0] += {"skirmish": 3, "aa-1939": 12}[batch.ruleset.name]
        step(batch, actions)

    def timed_read(batch):
        clock[0] += 1
        return read(batch)

    monkeypatch.setattr(Batch, "step", timed_step)
    monkeypatch.setattr(Batch, "_graphs", timed_read)
    monkeypatch.setattr(ours.time, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(ours, "workloads", lambda ruleset: [ours.batch_workload(ruleset, 1)])
    monkeypatch.setattr(run, "_copying", lambda ruleset, rows: {"game": "", "share": 1})
    monkeypatch.setattr(adapters, "workloads", lambda ruleset: [])
    monkeypatch.setattr(bench, "_print_by_game", lambda title, cells: None)
    monkeypatch.setattr(graphs, "SIZE", 2)
    monkeypatch.setattr(run, "PASS_SECONDS", 0)
    options = "--no-peers", "--no-calls", "--passes=1", "--set=max_rounds=1"
    printed = " ".join(warboard("bench", "aa-1939", "skirmish", *options).out.split())
    assert "3.00x the rate of aa-1939 with graph observations, and 4.00x with plain" in printed


def test_training_is_timed_apart_from_its_environment(warboard, brief, monkeypatch):
    training = pytest.importorskip("warboard.benchmarks.speed.training")
    monkeypatch.setattr(training, "SECONDS", 0.01)
    (row,) = warboard(*brief, "--training", "--json").json["training"]
    assert 0 < row["environment_share"] < 1


def test_a_first_start_has_an_empty_cache_and_later_ones_its_files(monkeypatch):
    script = """
import os, sys, pathlib, tomllib
assert tomllib.loads(open(sys.argv[1]).read())["max_rounds"] == 2
cache = pathlib.Path(os.environ["WARBOARD_CACHE_DIR"], "compiled")
print(cache.exists())
cache.mkdir(exist_ok=True)
"""
    found, launch = [], subprocess.run
    monkeypatch.setattr(startup, "_FIRST_STEP", script)
    monkeypatch.setattr(subprocess, "run", lambda *a, **k: found.append(launch(*a, **k).stdout))
    startup.first_step(SHORT, 2)
    assert [line.strip() for line in found] == [b"False", b"True", b"True"]


def test_the_command_refuses_an_unknown_game(warboard):
    outcome = warboard("bench", "wwii-hlaf")
    assert (outcome.status, "did you mean 'wwii-half'" in outcome.err) == (2, True)
