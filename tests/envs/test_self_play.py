import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

from warboard.engine import Game, IllegalActionError, InputError
from warboard.envs import SelfPlayEnv, seat_returns

# The third has eliminations before the game is cut off.
SETTINGS = [
    ("wwii-half", {"max_rounds": 3}),
    ("wwii-half", {"max_rounds": 3, "tiebreak": "none"}),
    ("wwii-half-4p", {"max_rounds": 150, "tiebreak": "none"}),
    ("fall-of-france", {"max_rounds": 1}),
]


def pick(masks, random):
    return (masks * random.random(masks.shape)).argmax(1)


@pytest.mark.parametrize(("name", "options"), SETTINGS)
def test_each_seat_ends_once_as_it_does_in_a_game_of_that_seed(name, options):
    env, random = SelfPlayEnv(name, 6, **options), np.random.default_rng(0)
    observations, info = env.reset(seed=4)
    games = {index: Game(name, 4 + index, **options) for index in range(6)}
    paid, endings = np.zeros((2, 6, env.num_seats))
    while games:
        for index, game in games.items():
            assert info["seat"][index] == game.seat
            assert (observations[index] == game.observe().ravel()).all()
            assert (info["action_mask"][index] == game.mask()).all()
        actions = pick(info["action_mask"], random)
        observations, rewards, terminated, truncated, info = env.step(actions)
        paid += rewards
        endings += terminated.astype(int) + truncated
        finals = dict(zip(np.flatnonzero(info["done"]), info["final_obs"], strict=True))
        for index, game in list(games.items()):
            game.step(actions[index])
            assert info["done"][index] == game.done
            if game.done:
                assert paid[index].tolist() == game.results.tolist()
                assert (endings[index] == 1).all()
                assert (~truncated[index]).tolist() == list(game.terminated)
                for seat, final in enumerate(finals[index]):
                    assert (final == game.observe(seat).ravel()).all()
                del games[index]
    for seat, seen in enumerate(env.observe_seats()[2]):
        assert (seen == env.game(2).observe(seat).ravel()).all()


def test_one_seed_fixes_a_series_of_resets_and_a_refused_step_changes_nothing():
    first, second = SelfPlayEnv("wwii-half", 2), SelfPlayEnv("wwii-half", 2)
    with pytest.raises(InputError, match="call reset"):
        first.step([0, 0])
    for env in (first, second):
        env.reset(seed=1)
        observations, info = env.reset()
    assert first.game(1).seed == second.game(1).seed != 2
    with pytest.raises(IllegalActionError, match="game 1"):
        second.step([info["action_mask"][0].argmax(), info["action_mask"][1].argmin()])
    assert (second.observe_seats()[:, 0] == observations).all()


def plain_return(step, game, data, gamma, mix):
    """By following one seat forwards."""
    seats, values, rewards, terminated, truncated, finals, last = data
    seat, total = seats[step, game], 0
    for now in range(step, len(seats)):
        if now > step and seats[now, game] == seat:
            later = plain_return(now, game, data, gamma, mix)
            return total + gamma * (mix * later + (1 - mix) * values[now, game])
        total += rewards[now, game, seat]
        if terminated[now, game, seat]:
            return total
        if truncated[now, game, seat]:
            return total + gamma * finals[now, game, seat]
    return total + gamma * last[game, seat]


@pytest.mark.parametrize(("gamma", "mix"), [(1, 1), (0.9, 0.8), (0.5, 0)])
def test_returns_follow_each_seats_own_decisions(gamma, mix):
    random, shape = np.random.default_rng(0), (30, 5, 3)
    ends = random.integers(0, 12, shape)
    rewards, finals = random.normal(size=(2, *shape))
    seats, values = random.integers(0, 3, shape[:2]), random.normal(size=shape[:2])
    data = seats, values, rewards, ends == 0, ends == 1, finals, random.normal(size=shape[1:])
    expected = [[plain_return(t, game, data, gamma, mix) for game in range(5)] for t in range(30)]
    assert seat_returns(*data, gamma, mix) == pytest.approx(np.array(expected), abs=1e-5)
    with pytest.raises(InputError, match=r"last_values must have shape \(5, 3\)"):
        seat_returns(*data[:-1], values[0])
    with pytest.raises(InputError, match="seats must be from 0 to 2"):
        seat_returns(seats - 1, *data[1:])


def test_the_loser_is_paid_for_its_last_move_though_the_winner_ended_the_game():
    nothing, end = [[0, 0]], [[1, 1]]
    rewards, over = [nothing, [[-1, 1]], nothing], [nothing, end, nothing]
    unused = [nothing] * 3
    returns = seat_returns([[0], [1], [0]], [[0]] * 3, rewards, over, unused, unused, [[0.5, 0]], 1)
    assert returns.tolist() == [[-1], [1], [0.5]]


def test_the_example_runs(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["self_play.py", "3"])
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/self_play.py"))
    assert np.abs(example["returns"]).max() > 0.5
    assert "Learned: " in capsys.readouterr().out


@pytest.mark.parametrize("tiebreak", ["armies", "none"])
def test_a_seat_that_is_out_from_the_start_is_never_truncated(tiebreak):
    forces = {"player_0": {"a1": 2}, "player_1": {"a8": 2}, "player_3": {"h1": 2}}
    env = SelfPlayEnv(
        "wwii-half-4p", 2, position={"forces": forces}, max_rounds=1, tiebreak=tiebreak
    )
    env.reset(seed=0)
    ended, cut = np.zeros((2, 4), int)
    for _ in range(12):  # two games of three seats that pass twice
        _, _, terminated, truncated, _ = env.step([74, 74])
        ended, cut = ended + terminated.sum(axis=0), cut + truncated.sum(axis=0)
    assert (cut if tiebreak == "none" else ended).tolist() == [4, 4, 0, 4]
    assert not (ended if tiebreak == "none" else cut).any()
