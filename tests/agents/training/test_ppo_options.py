import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from stable_baselines3.common.callbacks import BaseCallback, CheckpointCallback

from tests.agents.networks.test_checkpoint import FIXTURE, SHIPPED
from tests.agents.training import own_network
from tests.agents.training.test_training import (
    SELF_PLAY,
    SHORT,
    SMALL,
    raw_weights,
    trained,
    weights_name,
)
from tests.cli import test_train
from warboard.agents import load_agent
from warboard.agents.networks import checkpoint
from warboard.agents.registry import may_run_code
from warboard.agents.training import prepare
from warboard.benchmarks import run_tournament
from warboard.engine import Batch, InputError, View, load_ruleset

OWN = own_network.__name__
MINE = f"{OWN}:Mine"


@pytest.mark.parametrize(
    ("game", "init", "temperature"),
    [(SHORT, "trained", 1), (SHORT, FIXTURE, 1), ("aa-1939", "trained", 0.3)],
)
def test_a_run_starts_from_a_shipped_or_saved_network(tmp_path, game, init, temperature):
    run = prepare(game, tmp_path, init=init, changes=SMALL)
    np.testing.assert_equal(raw_weights(run), load_agent(init, game).weights)
    assert (run.state.steps, run.state.stage_temperature()) == (0, temperature)


def test_a_variant_of_another_name_trains_on_from_a_network(tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "wwii-half"\nmax_rounds = 3\n')
    trained(tmp_path / "run", tmp_path / "mine.toml", init=FIXTURE)
    before = load_agent(FIXTURE, SHORT).weights
    after = load_agent(tmp_path / "run", tmp_path / "mine.toml").weights
    assert 0 < max(abs(after[name] - before[name]).max() for name in before) < 0.05


def test_a_network_of_ones_own_trains_plays_and_resumes_only_when_named(tmp_path, warboard):
    command = ["train", "wwii-half", "--steps", 64, "--out", tmp_path, *test_train.SMALL]
    first = warboard(*command, "--network", MINE, "--tune", "network.options.width=5")
    assert f":network={MINE}" in first.out
    assert "against greedy" in first.err
    agent = load_agent(f"{tmp_path}:network={own_network.__file__}:Mine", SHORT)
    assert agent.weights["/body/1/bias"].shape == (5,)
    assert (agent.weights["/body/1/bias"] != agent.network.first_weights(0)["/body/1/bias"]).all()
    assert OWN not in (tmp_path / "checkpoint.json").read_text()
    assert may_run_code(f"{tmp_path}:network={MINE}", SHORT)
    with pytest.raises(InputError, match="no file chooses"):
        load_agent(tmp_path, SHORT)
    assert "no file chooses" in warboard(*command, "--resume").err
    assert warboard(*command, "--resume", "--network", MINE, "--json").json["steps"] == 128


def test_a_stored_tournament_notices_an_edit_to_ones_own_network(tmp_path):
    source = Path(shutil.copy(own_network.__file__, tmp_path / "net.py"))
    agents = [f"{FIXTURE.with_name('own-network-v1')}:network={source}:Mine", "random"]
    run_tournament(SHORT, agents, games=2, db=tmp_path / "cup.sqlite")
    run_tournament(SHORT, agents, games=4, db=tmp_path / "cup.sqlite")
    source.write_text(source.read_text().replace("Tanh", "ReLU"))
    with pytest.raises(InputError, match="changed"):
        run_tournament(SHORT, agents, games=6, db=tmp_path / "cup.sqlite")


def test_a_version_1_network_of_ones_own_still_plays_and_resumes(tmp_path):
    folder = shutil.copytree(FIXTURE.with_name("own-network-v1"), tmp_path / "run")
    agent = load_agent(f"{folder}:network={MINE}", SHORT)
    assert agent.weights["/body/1/bias"].shape == (2,)
    run = prepare(SHORT, folder, steps=64, resume=True, network=MINE)
    np.testing.assert_equal(run._trainee.mean.weights(), agent.weights)
    assert (raw_weights(run)["/body/1/bias"] != agent.weights["/body/1/bias"]).all()
    run.learn()
    assert run.state.steps == 192


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"init": "greedy"}, "expected `trained` or the path"),
        ({"init": SHIPPED["aa-1939"]}, "trained on aa-1939"),
        ({"init": SHIPPED["wwii-half-4p"]}, "do not fit wwii-half"),
        ({"init": "trained", "changes": {"network": {"action_width": 3}}}, "do not fit"),
        ({"init": "trained", "network": MINE}, "takes no class of your own"),
        ({"network": "Mine"}, "expected module:Class"),
        ({"network": "missing.py:Mine"}, "no such file"),
        ({"network": f"{OWN}:Mien"}, "did you mean 'Mine'"),
        ({"network": "pathlib:Path"}, "not a subclass of torch.nn.Module"),
        ({"network": own_network.WithoutValues}, "must return logits and values"),
        ({"network": own_network.Broken}, r"ZeroDivisionError.*own_network.py, line"),
        ({"network": MINE, "changes": {"network": {"options": {"depth": 2}}}}, "depth"),
        ({"changes": {"network": {"kind": "own"}}}, "no file chooses"),
        ({"changes": {"gate": {"games": 2}}}, "only self-play"),
    ],
)
def test_a_bad_request_is_named_and_writes_nothing(tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        prepare(SHORT, tmp_path / "run", **arguments)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("game", ["wwii-half", "aa-1939"])
def test_an_agent_gives_its_logits_and_values_and_a_module_that_agrees(game):
    agent, batch = load_agent("trained:temperature=0", game), Batch(game, 3)
    batch.run("random", 9)
    logits, values = agent.evaluate(batch.observations, batch.masks)
    assert (np.isfinite(logits) == batch.masks).all()
    assert (logits[range(3), agent.act(View(batch))] >= logits.max(axis=1) - 1e-6).all()
    module = agent.module()
    theirs, worth = module(torch.tensor(batch.observations), batch.masks)
    assert theirs.detach().numpy()[batch.masks] == pytest.approx(logits[batch.masks], abs=1e-3)
    assert worth.detach().numpy() == pytest.approx(values, abs=1e-3)
    (theirs.logsumexp(dim=1) + worth).sum().backward()
    assert all(parameter.grad is not None for parameter in module.parameters())
    for bad in ((batch.observations[:, 1:], batch.masks), (batch.observations, batch.masks[1:])):
        with pytest.raises(InputError, match="must be"):
            agent.evaluate(*bad)


class Listener(BaseCallback):
    def __init__(self, last_step):
        super().__init__()
        self.heard, self._last_step = [], last_step

    def _on_training_start(self):
        self.heard.append("start")

    def _on_rollout_end(self):
        self.heard.append(self.locals["rewards"].shape)

    def _on_training_end(self):
        self.heard.append("end")

    def _on_step(self):
        return self.num_timesteps < self._last_step


def test_a_callback_sees_one_training_and_may_stop_it_and_a_report_sees_the_losses(tmp_path):
    run, listener, losses = prepare(SHORT, tmp_path, steps=640, changes=SMALL), Listener(150), []
    run.learn(report=lambda run: losses.append(run.losses), callback=listener)
    assert listener.heard == ["start", (8,), (8,), "end"]
    assert (run.stopping, checkpoint.read_manifest(tmp_path).training["steps"]) == (True, 128)
    assert set(losses[0]) == {"loss", "value_loss", "policy_gradient_loss", "entropy_loss"}
    assert losses[0] != losses[1]


def test_a_callback_that_cannot_work_is_refused(tmp_path):
    run = prepare(SHORT, tmp_path, steps=64, changes=SMALL)
    for callback, message in (
        (Listener, "a callback is"),
        (CheckpointCallback(1, tmp_path), "own"),
    ):
        with pytest.raises(InputError, match=message):
            run.learn(callback=callback)


@pytest.mark.parametrize(("score", "pool"), [(0, [0, 128, 192]), (1, [0])])
def test_the_gate_decides_what_joins_the_pool_and_is_saved(tmp_path, score, pool):
    changes = SELF_PLAY | {"gate": {"games": 8, "score": score}}
    run = trained(tmp_path, steps=192, changes=changes, self_play=True)
    assert [int(member.snapshot) for member in run.state.pool] == pool
    assert weights_name(tmp_path) == weights_name(tmp_path / "snapshots" / f"{pool[-1]:010d}")
    resumed = prepare(SHORT, tmp_path, resume=True)
    np.testing.assert_equal(raw_weights(resumed), raw_weights(run))


def test_the_agent_may_be_a_running_mean_of_the_weights(tmp_path):
    run = prepare(SHORT, tmp_path, steps=128, changes=SMALL | {"averaging": 0.1})
    seen = [raw_weights(run)["value_bias"]]
    run.learn(report=lambda run: seen.append(raw_weights(run)["value_bias"]))
    mean = 0.01 * seen[0] + 0.09 * seen[1] + 0.9 * seen[2]
    assert load_agent(tmp_path, SHORT).weights["value_bias"] == pytest.approx(mean, rel=1e-4)
    assert mean != pytest.approx(seen[2], rel=1e-4)


@pytest.mark.parametrize("game", ["wwii-half", "wwii-half-4p", "fall-of-france"])
def test_games_may_start_from_positions_of_earlier_ones(tmp_path, game):
    changes, starts = SMALL | {"archive": {"size": 4, "share": 0.7}}, set()
    run = prepare(load_ruleset(game, max_rounds=3), tmp_path, steps=768, changes=changes)
    games = run._rollouts
    run.learn(report=lambda run: starts.add(games.batch._start.tobytes()))
    assert starts > {games.batch.ruleset.start.tobytes()}
