"""`--method value --network`: a user's torch module learns as the evaluator of `expert`."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import torch

from tests.agents.training import own_network
from tests.agents.training.own_network import GraphValue, Value
from warboard.agents import load_agent
from warboard.agents.networks import checkpoint
from warboard.agents.training import prepare
from warboard.agents.training.value.own import td_targets
from warboard.agents.training.value.recipe import Job
from warboard.engine import Batch, Game, InputError, View, load_ruleset

GAME = load_ruleset("wwii-half", max_rounds=4)
FIXTURE = Path(__file__).parents[3] / "fixtures" / "own-value-v1"
MINE = f"{own_network.__file__}:Value"
SMALL = {"learning": {"warm_up": 16, "batch_size": 16}, "self_play": {"games_per_job": 4}}


def prepared(folder, game=GAME, steps=100, **given):
    usual = {"method": "value", "network": MINE, "changes": SMALL, "threads": 1}
    return prepare(game, folder, steps=steps, **usual | given)


def trained(folder, *arguments, **given):
    run = prepared(folder, *arguments, **given)
    run.learn()
    return run


def job(run, games=4, against_itself=True):
    weights = run._model.first_weights(0)
    return Job(weights, None if against_itself else weights, games, 7, 1, 0.0)


def test_the_targets_are_lambda_returns():
    games, results = np.array([0, 1, 0, 0]), np.array([[1.0], [0.0]])
    values = np.array([[0.9], [0.9], [0.2], [0.6]])
    assert td_targets(games, values, results, 0.5)[:, 0] == pytest.approx([0.5, 0, 0.8, 1])
    assert td_targets(games, values, results, 0)[:, 0] == pytest.approx([0.2, 0, 0.6, 1])


@pytest.mark.parametrize("name", ["wwii-half", "wwii-half-4p"])
def test_a_job_gives_each_turns_start_with_its_viewers_result(tmp_path, name):
    game = load_ruleset(name, max_rounds=3)
    run = prepared(tmp_path, game, changes={"practice": {"td_lambda": 1}})
    experience = pickle.loads(pickle.dumps(run._recipe)).play(job(run, 1, against_itself=False))
    agent, replay, rows = run._model.agent(job(run).weights, run._recipe._budget), Game(game, 7), []
    seats = len(game.seats)
    while not replay.done:
        if replay.turns == len(rows):
            rows.append(
                [(s, replay.observe(s)) for s in ([replay.seat] if seats == 2 else range(4))]
            )
        replay.step(agent.act(View.of(replay))[0])
    viewers, seen = zip(*(row for turn in rows for row in turn), strict=True)
    won = replay.results == replay.results.max()
    assert experience.steps == 3 * seats
    assert (experience.samples["observations"] == seen).all()
    assert experience.samples["targets"] == pytest.approx((won / won.sum())[list(viewers)])
    assert experience.results == pytest.approx([(seats * won[1] / won.sum() - 1) / (seats - 1)])


def test_it_learns_who_wins_a_lopsided_game(tmp_path):
    game = load_ruleset("land", max_rounds=1)  # too short for the first side to reach its goal
    changes = SMALL | {"averaging": 0.5, "practice": {"budget_share": 0.005}}
    run = prepared(tmp_path, game, 200, network=GraphValue, changes=changes)
    batch = Batch(game, 8)
    while batch.seats[0] == 0:
        batch.run("greedy", 1, [0])
    before = run._model.agent(run._model.first_weights(0)).win_chances(View(batch))
    run.learn()
    agent = load_agent(f"{tmp_path}:network={own_network.__name__}:GraphValue", game)
    assert agent.win_chances(View(batch)).max() < 0.3
    assert before.max() > 0.7


@pytest.mark.parametrize("name", ["wwii-half", "wwii-half-4p"])
def test_the_folder_is_an_agent_whose_chances_are_the_modules(tmp_path, name):
    game = load_ruleset(name, max_rounds=4)
    run = trained(tmp_path, game, changes=SMALL | {"network": {"options": {"width": 3}}})
    agent = load_agent(f"{tmp_path}:network={MINE},candidates=2,budget=9", game)
    assert (agent.count, agent.dice, agent.budget) == (2, 4, 9)
    module, weights = Value(game, 3), run._trainee.mean.weights()
    module.load_state_dict({k[1:].replace("/", "."): torch.tensor(w) for k, w in weights.items()})
    assert not np.array_equal(weights["/logit/bias"], run._model.first_weights(0)["/logit/bias"])
    batch = Batch(game, 2)
    batch.run(agent, 4, [1])
    viewers = batch.seats if name == "wwii-half" else np.zeros(2, int)
    seen = module(torch.tensor(batch.observe(viewers)).float()).sigmoid().detach().numpy()[:, 0]
    assert batch.seats.tolist() == [0, 1]
    assert agent.win_chances(View(batch)) == pytest.approx(np.where(viewers, 1 - seen, seen))


def test_a_seed_repeats_a_run_which_resumes_and_starts_another(tmp_path):
    one, two = (trained(tmp_path / name, network=Value, threads=2).folder for name in "ab")
    weights = checkpoint.read_manifest(one).weights
    assert checkpoint.read_manifest(two).weights == weights
    run = trained(one, resume=True, method=None, changes={"gate": {"games": 2}})
    assert (run.method, run.state.steps >= 200) == ("value", True)
    begun = prepared(tmp_path / "c", init=two)._trainee.mean.weights()
    assert (begun["/logit/bias"] == load_weights(two)["/logit/bias"]).all()


def load_weights(folder):
    return checkpoint._read_tensors(folder / checkpoint.read_manifest(folder).weights)


def test_a_checkpoint_never_chooses_the_class(tmp_path):
    trained(tmp_path / "a", steps=1)
    assert "own_network" not in (tmp_path / "a" / checkpoint.MANIFEST).read_text()
    for attempt in (
        lambda: load_agent(tmp_path / "a", GAME),
        lambda: load_agent(f"expert:evaluator={tmp_path / 'a'}", GAME),
        lambda: prepared(tmp_path / "a", resume=True, network=None),
        lambda: prepared(tmp_path / "b", init=tmp_path / "a", network=None),
    ):
        with pytest.raises(InputError, match="no file chooses; name it"):
            attempt()


def test_the_first_version_of_its_checkpoint_opens_and_resumes():
    agent = load_agent(f"{FIXTURE}:network={MINE}", GAME)
    assert agent.win_chances(View.of(Game(GAME))) == pytest.approx([0.5271], abs=1e-4)
    assert prepared(FIXTURE, resume=True, changes=None).state.games == 16


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"network": own_network.Mine}, r"Mine must return a logit .* not \(2, 75\), \(2, 1\)"),
        ({"network": own_network.Broken}, "Broken: ZeroDivisionError"),
        ({"network": own_network.Sideways}, "observation must be 'plain' or 'graph'"),
        ({"network": dict}, "not a subclass of torch.nn.Module"),
        ({"init": "expert"}, "takes no class of your own"),
        ({"changes": {"network": {"options": {"depth": 2}}}}, "Value: TypeError"),
        ({"changes": {"network": {"dice": 0}}}, "network: dice"),
        ({"changes": {"practice": {"budget_share": 0}}}, "practice: budget_share"),
        ({"changes": {"archive": {"size": 5}}}, "archive: "),
    ],
)
def test_a_bad_request_is_refused(tmp_path, given, message):
    with pytest.raises(InputError, match=message):
        prepared(tmp_path / "run", **given)
    assert not (tmp_path / "run").exists()


def test_a_module_that_returns_nan_is_named(tmp_path):
    with pytest.raises(InputError, match="NotANumber returned NaN"):
        trained(tmp_path, network=own_network.NotANumber)


def test_the_command_trains_rates_and_says_how_to_play(warboard, tmp_path):
    (tmp_path / "mine.toml").write_text('method = "value"\nnetwork.kind = "own-value"\n')
    assert warboard("config", tmp_path / "mine.toml", "--kind", "training", "--check").status == 0
    game, out = ("wwii-half", "--set", "max_rounds=3"), tmp_path / "run"
    given = "--method", "value", "--steps", 50, "--threads", 1, "--tune", "evaluation.games=2"
    outcome = warboard("train", *game, "--network", MINE, "--out", out, *given)
    assert f"{out}:network={MINE}" in outcome.out, outcome.err
    (rating,) = json.loads((out / checkpoint.MANIFEST).read_text())["training"]["ratings"]
    assert rating["against"]["expert"]["games"] == 2
