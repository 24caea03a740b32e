"""What the compiled loop records, and the advantages that come of it."""

import numpy as np
import pytest
import torch
from gymnasium import spaces
from stable_baselines3.common.buffers import RolloutBuffer

from tests.agents.training.own_network import Mine
from tests.agents.training.test_training import SHORT, weights_name
from warboard.agents import RandomAgent
from warboard.agents.networks.torch_policy import Outputs
from warboard.agents.training import prepare
from warboard.agents.training.trajectories import DECISION, TRAJECTORY, Sequel, estimate_advantages
from warboard.agents.training.updates import chances_by_advantage
from warboard.engine import load_ruleset

SIZES = {"n_envs": 6, "n_steps": 40}


def one_game(steps):
    trajectories, decisions = np.zeros(1, TRAJECTORY), np.zeros((1, steps), DECISION)
    trajectories["count"], decisions["sequel"] = steps, Sequel.DECISION
    decisions["successor"] = np.arange(steps) + 1
    return trajectories, decisions


def rollouts(folder, game, changes, count=4, **options):
    """Each one's buffer and the decisions in it that can be learned from. Nothing is learned."""
    changes = changes | {"ppo": SIZES | changes.get("ppo", {})}
    run = prepare(game, folder, changes=changes, **options)
    run._rollouts.begin()
    for _ in range(count):
        episodes = run._collect()
        yield run, run._buffer.finish(), episodes


def test_a_reward_is_discounted_by_the_rounds_before_it_and_not_the_decisions():
    trajectories, decisions = one_game(5)
    decisions["round_number"] = 1, 1, 3, 3, 4
    decisions[0, 4]["sequel"], decisions[0, 4]["reward"] = Sequel.RESULT, 8
    estimate_advantages(trajectories, decisions, 0.5, 1.0, 0.0, 1.0, True)
    assert decisions["advantage"][0].tolist() == [1, 1, 4, 4, 8]


def test_advantages_are_those_of_sb3():
    trajectories, decisions = one_game(41)
    steps, generator = decisions[0], np.random.default_rng(0)
    steps["value"], steps["potential"], steps["reward"], draws = generator.random((4, 41))
    ends = draws[:40] < 0.2
    steps["sequel"][:40][ends], steps["sequel"][40] = Sequel.RESULT, Sequel.WAITING
    estimate_advantages(trajectories, decisions, 0.9, 0.8, 3.0, 0.95, False)
    theirs = RolloutBuffer(40, spaces.Box(0, 1), spaces.Discrete(2), "cpu", 0.8, 0.9)
    paid = np.where(ends, steps["reward"][:40], 3 * 0.95 * steps["potential"][1:])
    theirs.rewards[:, 0], theirs.values[:, 0] = (
        paid - 3 * steps["potential"][:40],
        steps["value"][:40],
    )
    theirs.episode_starts[1:, 0] = ends[:-1]
    theirs.compute_returns_and_advantage(torch.tensor(steps["value"][40:].copy()), ends[-1:])
    assert steps["advantage"][:40] == pytest.approx(theirs.advantages[:, 0], abs=1e-4)


@pytest.mark.parametrize(
    ("game", "changes", "options"),
    [
        (SHORT, {"opponents": {"self": 1}}, {}),
        (SHORT, {}, {"network": Mine}),
        ("wwii-half-4p", {"opponents": {"self": 1, "random": 1}}, {}),
        ("fall-of-france", {"opponents": {"self": 1}}, {}),
        ("fall-of-france", {"imitation": {"teacher": "greedy"}}, {}),
    ],
)
def test_torch_finds_the_recorded_chances_and_values_and_no_decision_is_lost(
    tmp_path, game, changes, options
):
    learned = 0
    for run, rows, _ in rollouts(tmp_path, game, changes, **options):
        decisions, samples = run._learner._decisions[rows], run._learner._samples
        with torch.no_grad():
            outputs = Outputs(run._network, run._trainee.parameters, samples, rows)
            logs = outputs.at(outputs.log_softmax(1.0), decisions["choice"])
        assert logs.numpy() == pytest.approx(decisions["log_probability"], abs=1e-4)
        assert outputs.values.numpy() == pytest.approx(decisions["value"], abs=1e-4)
        assert (
            outputs.at(outputs.actions, decisions["choice"]).numpy() == decisions["action"]
        ).all()
        learned += len(rows)
    assert learned + (run._buffer._trajectories["latest"] >= 0).sum() == 4 * 6 * 40


@pytest.mark.parametrize(("side", "sides"), [(None, 2), ("player_1", 1)])
def test_against_itself_it_learns_each_sides_own_result(tmp_path, side, sides):
    plain = {"ppo": {"gamma": 1, "gae_lambda": 1, "n_steps": 200}, "shaping": {"scale": 0}}
    changes = plain | {"opponents": {"self": 1}, "side": side}
    ((run, rows, episodes),) = rollouts(
        tmp_path, load_ruleset("wwii-half", max_rounds=6), changes, 1
    )
    decisions = run._learner._decisions[rows]
    results = decisions["reward"][decisions["sequel"] == Sequel.RESULT]
    assert len(results) == sides * len(episodes)
    assert results.sum() == (0 if sides == 2 else sum(episode.result for episode in episodes))
    decided = next(episode for episode in episodes if episode.result and episode.step < 60)
    first = run._buffer.decisions[decided.game, : decided.step + 1][-decided.length :]
    returns = np.round(first["value"] + first["advantage"], 3)
    assert set(returns) == ({1, -1} if sides == 2 else {decided.result})


def test_a_truncated_game_pays_nothing_and_its_last_decision_is_not_learned(tmp_path):
    game = load_ruleset("wwii-half", max_rounds=2, tiebreak="none")
    ((run, rows, episodes),) = rollouts(tmp_path, game, {}, 1)
    assert (run._buffer.decisions["sequel"] == Sequel.TRUNCATED).sum() == len(episodes) > 5
    assert (run._learner._decisions["sequel"][rows] == Sequel.DECISION).all()


class InPython(RandomAgent):
    def act(self, view):
        return super().act(view)


def test_threads_and_an_opponent_in_python_change_nothing(tmp_path):
    for name, opponent, threads in (("a", "random", 1), ("b", f"{__name__}:InPython", 2)):
        changes = {"ppo": {"n_envs": 64}, "opponents": {opponent: 1}}
        prepare(SHORT, tmp_path / name, steps=4000, changes=changes, threads=threads).learn()
    assert weights_name(tmp_path / "a") == weights_name(tmp_path / "b")


def test_decisions_are_drawn_by_the_size_of_their_advantage():
    advantages = np.random.default_rng(0).normal(size=10_000).astype(np.float32)
    chances = chances_by_advantage(advantages, 0.25)
    assert chances.mean() == pytest.approx(0.25, abs=0.005)
    assert (np.diff(chances[np.abs(advantages).argsort()]) >= 0).all()
    assert 0.05 < chances.min() < chances.max() / 5
    assert chances_by_advantage(advantages * 0, 0.25) == pytest.approx(0.25)
