import shutil
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.agents.training.value import toy
from warboard.agents import load_agent
from warboard.agents.networks import checkpoint, value
from warboard.agents.training import Score, prepare, start
from warboard.agents.training.trainee import Mean
from warboard.engine import InputError, load_ruleset
from warboard.engine.compile.interrupts import listen
from warboard.families import FAMILIES

GAME = load_ruleset("wwii-half", max_rounds=12)
FIXTURE = Path(__file__).parents[3] / "fixtures" / "value-v1"
JOB = 10  # steps


def use_toy(monkeypatch):
    pieces = {"value": f"{toy.__name__}:ToyModel", "value_recipe": f"{toy.__name__}:ToyRecipe"}
    monkeypatch.setitem(FAMILIES, "wwii-half", FAMILIES["wwii-half"]._replace(**pieces))
    monkeypatch.setattr(start, "shipped_table", lambda *_: toy.TABLE)


@pytest.fixture(autouse=True)
def jobs(monkeypatch):
    """Those that the toy recipe has played."""
    use_toy(monkeypatch)
    seen, play = [], toy.ToyRecipe.play
    monkeypatch.setattr(
        toy.ToyRecipe, "play", lambda self, job: seen.append(job) or play(self, job)
    )
    return seen


def prepared(folder, steps=20 * JOB, game=GAME, **arguments):
    return prepare(game, folder, steps=steps, **{"method": "value", "threads": 2, **arguments})


def trained(folder, *given, rate=None, **arguments):
    run = prepared(folder, *given, **arguments)
    run.learn(rate)
    return run


def rate(snapshot, evaluation):
    load_agent(snapshot, GAME)
    return {"random": Score(games=evaluation.games, score=0.5, elo=0, low=-50, high=50)}


def weights_name(folder):
    return checkpoint.read_manifest(folder).weights


def logged(folder, tag):
    events = EventAccumulator(str(folder / "tensorboard")).Reload()
    return [event.value for event in events.Scalars(tag)]


def test_a_run_learns_from_its_games_and_is_an_agent(tmp_path, jobs):
    run = trained(tmp_path)
    agent = load_agent(f"{tmp_path}:budget=7", GAME)
    assert agent.slope == pytest.approx(toy.SLOPE, abs=0.1)
    assert agent.budget == 7
    assert (run.state.steps, run.state.games) == (20 * JOB, 40)
    assert run.losses["squared"] < 0.01 > run.losses["absolute"] ** 2
    assert run._trainee.export(False)["slope.step"] == 40 * toy.ROWS * 4 / 16
    assert logged(tmp_path, "train/squared")
    assert sorted(int(path.name) for path in tmp_path.glob("snapshots/*")) == [0, 50, 100, 150, 200]
    assert len(run.state.pool) == 3
    assert max(job.weights["slope"].mean() for job in jobs) > 2
    assert {job.opponent is None for job in jobs} == {True, False}
    assert len({job.seed for job in jobs}) == len(jobs)


def test_training_games_with_a_mean_of_their_own_do_not_wait_for_the_agents(tmp_path, jobs):
    def slopes(name, averaging, own):
        jobs.clear()
        changes = {"averaging": averaging, "self_play": {"averaging": own}}
        trained(tmp_path / name, 8 * JOB, changes=changes)
        played = sorted(float(job.weights["slope"].mean()) for job in jobs)
        return load_agent(tmp_path / name, GAME).slope, played

    quick, slow = slopes("quick", 0.1, None), slopes("slow", 0.999, None)
    agent, played = slopes("both", 0.999, 0.1)
    assert agent == slow[0] < quick[0]
    assert played == quick[1] > slow[1]


@pytest.mark.parametrize("span", [0.1, 0.3])
def test_a_long_mean_lags_by_its_span_of_the_updates(span):
    weight = torch.zeros(1)
    mean = Mean({"weight": weight}, 0.99999, span)
    for _ in range(1000):
        weight += 1
        mean.update()
    assert mean.weights()["weight"] == pytest.approx(1000 * (1 - span), abs=2)


def test_a_longer_span_holds_the_agent_nearer_to_its_first_weights(tmp_path):
    for span in (0.1, 0.5):
        trained(tmp_path / str(span), 8 * JOB, changes={"averaging": 0.999, "averaging_span": span})
    assert load_agent(tmp_path / "0.5", GAME).slope < load_agent(tmp_path / "0.1", GAME).slope


def test_a_seed_and_steps_give_the_same_weights_whichever_job_ends_first(tmp_path, monkeypatch):
    trained(tmp_path / "a", seed=1)
    trained(tmp_path / "c", seed=2)
    play = toy.ToyRecipe.play
    monkeypatch.setattr(
        toy.ToyRecipe, "play", lambda self, job: time.sleep(job.seed % 2 / 100) or play(self, job)
    )
    trained(tmp_path / "b", seed=1)
    a, b, c = (weights_name(tmp_path / name) for name in "abc")
    assert a == b != c


@pytest.mark.parametrize("result", [-1, 1])
def test_the_pool_hears_of_the_results_and_the_learner_takes_each_side(tmp_path, jobs, result):
    league = {"games_per_job": 1, "latest_share": 0, "snapshot_share": 1}
    run = trained(tmp_path, 50, changes={"practice": {"result": result}, "self_play": league})
    assert run._pool.trouble()[0] == pytest.approx(0.5 - 0.41 * result, abs=0.01)
    assert run.recent_result == result
    assert abs(sum(2 * job.first_side - 1 for job in jobs)) <= 2


def test_games_start_from_the_archive_only_on_request(tmp_path, jobs):
    trained(tmp_path / "plain")
    assert all(job.starts is None for job in jobs)
    trained(tmp_path / "varied", changes={"archive": {"size": 3, "share": 1}})
    assert (len(jobs[-1].starts), jobs[-1].starts.dtype) == (2, GAME.state_type)
    assert logged(tmp_path / "varied", "rollout/archive")[-1] == 2 * 3


@pytest.mark.parametrize("game", ["wwii-half", "wwii-half-4p"])
def test_the_gate_admits_stronger_weights_and_keeps_weaker_ones_out(tmp_path, game):
    game = load_ruleset(game, max_rounds=30)
    changes = {"gate": {"games": 20, "score": 0.7}, "self_play": {"snapshot_share": 1}}
    run = trained(tmp_path, game=game, changes=changes)
    assert [int(member.snapshot) for member in run.state.pool] == [0, 200]
    good = weights_name(tmp_path)
    run = trained(tmp_path, 400, game, resume=True, changes={"practice": {"slope": -1}})
    assert [int(member.snapshot) for member in run.state.pool] == [0, 200]
    assert weights_name(tmp_path) == good
    assert logged(tmp_path, "gate/passed") == [1, 0]
    assert prepared(tmp_path, game=game, resume=True)._trainee.mean.weights()["slope"].mean() < 0


def test_resuming_restores_weights_their_mean_the_optimiser_pool_and_ratings(tmp_path):
    first = trained(tmp_path, rate=rate, seed=4)
    second = prepare(GAME, tmp_path, steps=JOB, resume=True)
    np.testing.assert_equal(second._trainee.export(True), first._trainee.export(True))
    assert second.state == first.state.model_copy(update={"planned_steps": 21 * JOB})
    second.learn(rate)
    assert [rating.steps for rating in second.state.ratings] == [20 * JOB, 21 * JOB]


def test_stopping_ends_the_games_in_play_and_the_run_resumes_to_its_end(tmp_path, monkeypatch):
    run, play = prepared(tmp_path), toy.ToyRecipe.play

    def endless(job):
        if job.progress < 0.5:
            return play(run._recipe, job)
        run.stop()
        while True:
            listen()

    run._recipe.play = endless
    run.learn()
    assert not [thread for thread in threading.enumerate() if "training" in thread.name]
    resumed = prepare(GAME, tmp_path, resume=True)
    assert 0.5 <= resumed.state.progress() < 1
    resumed.learn()
    assert resumed.state.steps == 20 * JOB


def test_ratings_keep_to_their_share_of_the_time(tmp_path):
    def count(share):
        changes = {"evaluation": {"every_minutes": 1e-9, "share": share}}
        return len(trained(tmp_path / str(share), rate=rate, changes=changes).state.ratings)

    assert count(1e-9) == 2 < count(1)


@pytest.mark.parametrize("init", [FIXTURE, "expert"])
def test_a_run_starts_from_saved_or_shipped_weights_on_a_variant(tmp_path, init):
    run = prepared(tmp_path, game=load_ruleset(GAME, max_rounds=7), init=init)
    np.testing.assert_equal(run._trainee.mean.weights(), value.load(FIXTURE, GAME)[1])
    assert (run.state.steps, run.state.settings.network) == (0, {"width": 3})


def test_a_version_1_value_still_plays_and_resumes(tmp_path):
    assert value.expert_agent(GAME).slope == load_agent(FIXTURE, GAME).slope
    assert load_agent(FIXTURE, GAME).slope == pytest.approx(toy.SLOPE, abs=0.1)
    folder = shutil.copytree(FIXTURE, tmp_path / "run")
    assert trained(folder, JOB, resume=True).state.steps == 21 * JOB


def test_version_1_settings_still_load_and_only_for_their_method(tmp_path):
    config = FIXTURE.with_name("training-value-1.toml")
    settings = prepared(tmp_path, config=config).state.settings
    assert (settings.learning.reuse, settings.gate.budget, settings.max_rounds) == (2.5, 20, 8)
    with pytest.raises(InputError, match="for 'value', but the run's method is 'ppo'"):
        prepared(tmp_path, config=config, method="ppo")


@pytest.mark.parametrize(
    ("options", "game", "message"),
    [
        (":budget=0", GAME, "budget"),
        (":budget=many", GAME, "budget"),
        (":temperature=1", GAME, "unknown option"),
        ("", "aa-1941", "trained on wwii-half, not aa-1941"),
        ("", "wwii-half-4p", "cannot play wwii-half-4p: the tensor unused"),
    ],
)
def test_a_saved_value_refuses_what_it_cannot_play(options, game, message):
    with pytest.raises(InputError, match=message):
        load_agent(f"{FIXTURE}{options}", game)


def test_a_value_of_another_version_is_refused(monkeypatch):
    monkeypatch.setattr(toy.ToyModel, "version", 2)
    with pytest.raises(InputError, match="version 1, but this Warboard reads 2"):
        load_agent(FIXTURE, GAME)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "valeu"}, "did you mean 'value'"),
        ({"threads": 0}, "threads"),
        ({"init": "greedy"}, "expected `expert` or the path"),
        ({"init": FIXTURE.with_name("checkpoint-v1")}, "not a value"),
        ({"init": FIXTURE, "method": "ppo"}, "holds a value"),
        ({"init": FIXTURE, "changes": {"network": {"width": 9}}}, "do not fit"),
        ({"init": FIXTURE, "resume": True}, "leave out init"),
        ({"changes": {"ppo": {"gamma": 1}}}, "unknown key 'ppo'"),
        ({"changes": {"practice": {"slop": 1}}}, "practice: .*did you mean 'slope'"),
        ({"changes": {"gate": {"budget": 101}}}, "gate: budget"),
        ({"changes": {"evaluation": {"opponents": ["nobody"]}}}, "unknown agent"),
    ],
)
def test_a_bad_request_is_named_and_writes_nothing(tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        prepared(tmp_path / "run", **arguments)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "ppo"}, "its method is value, not ppo"),
        ({"changes": {"network": {"width": 9}}}, "cannot change its network"),
        ({"game": load_ruleset("wwii-half")}, "another value for max_rounds"),
    ],
)
def test_a_run_is_never_continued_as_another(arguments, message):
    with pytest.raises(InputError, match=message):
        prepared(FIXTURE, resume=True, **arguments)


def test_a_run_that_diverges_keeps_its_checkpoint(tmp_path):
    trained(tmp_path)
    before = weights_name(tmp_path)
    with pytest.raises(InputError, match="diverged"):
        trained(tmp_path, resume=True, changes={"practice": {"slope": 1e30}})
    assert weights_name(tmp_path) == before


@pytest.mark.parametrize(
    ("method", "allocate"),
    [("play", lambda: np.empty(2**60, np.uint8)), ("loss", lambda: torch.empty(2**58))],
)
def test_a_run_whose_memory_runs_out_is_saved_and_says_so(tmp_path, monkeypatch, method, allocate):
    run, usual = prepared(tmp_path), getattr(toy.ToyRecipe, method)

    def greedy(*arguments):
        return allocate() if run.state.steps >= 5 * JOB else usual(*arguments)

    monkeypatch.setattr(toy.ToyRecipe, method, greedy)
    with pytest.raises(InputError, match="memory ran out"):
        run.learn()
    assert prepare(GAME, tmp_path, resume=True).state.steps == run.state.steps >= 5 * JOB


@pytest.mark.parametrize("name", ["tensorboard", "snapshots"])
def test_a_file_in_the_place_of_a_runs_folder_is_named_and_kept(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=name):
        trained(tmp_path)
    assert (tmp_path / name).read_text() == "mine"


def test_runs_of_neighbouring_seeds_and_resumed_runs_share_no_game(tmp_path, jobs):
    for seed in (0, 1):
        trained(tmp_path / str(seed), seed=seed)
    trained(tmp_path / "0", resume=True)
    seeds = [job.seed + game for job in jobs for game in range(job.games)]
    assert len(set(seeds)) == len(seeds) >= 3 * 40


def test_the_command_trains_rates_and_resumes(warboard, tmp_path):
    command = ["train", "wwii-half", "--set", "max_rounds=3", "--out", tmp_path]
    tuned = ["--tune", "evaluation.budget=5"]
    summary = warboard(*command, "--method", "value", "--minutes", 0.005, *tuned, "--json").json
    assert (summary["method"], summary["self_play"], summary["seed"]) == ("value", True, 0)
    assert summary["seconds"] >= 0.3
    assert summary["plot"] == str(tmp_path / "ratings.svg")
    assert summary["ratings"][-1]["against"]["random"]["games"] == 2
    assert "--imitate is for PPO" in warboard(*command, "--resume", "--imitate", "greedy").err
    resumed = warboard(*command, "--resume", "--steps", 1, "--json").json
    assert (resumed["method"], resumed["steps"]) == ("value", summary["steps"] + JOB)


def test_several_seeds_start_from_one_value_and_resume(warboard, tmp_path):
    command = ["train", "wwii-half", "--set", "max_rounds=3", "--out", tmp_path, "--seeds", 2]
    command += ["--steps", 1, "--tune", "evaluation.games=0"]
    assert "seed-1: 10 steps" in warboard(*command, "--method", "value", "--init", FIXTURE).out
    assert load_agent(tmp_path / "seed-1", GAME).slope == pytest.approx(toy.SLOPE, abs=0.2)
    assert "is for PPO" in warboard(*command, "--resume", "--opponent", "greedy").err
    assert "seed-1: 20 steps" in warboard(*command, "--resume").out


def test_a_file_of_value_settings_is_checked_as_one(warboard, tmp_path):
    command = ["config", tmp_path / "mine.toml", "--kind", "training", "--check"]
    (tmp_path / "mine.toml").write_text("[practice]\nslope = 2\n")
    assert "practice.slope: none -> 2" in warboard(*command).out
    (tmp_path / "mine.toml").write_text("[practice]\nslop = 2\n")
    assert "did you mean 'slope'" in warboard(*command).err
    (tmp_path / "mine.toml").write_text('method = "value"\nself_play.games_per_job = 9\n')
    assert "self_play.games_per_job: 2 -> 9" in warboard(*command).out
