"""One learner against opponents, through Gymnasium's two APIs."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from tests.envs.support import (
    Passer,
    Raiser,
    by_position,
    every_game,
    no_warnings,
    passes,
    raises,
    sample,
)
from warboard.engine import Game, IllegalActionError, InputError
from warboard.envs import GymEnv, GymVectorEnv, Replay
from warboard.envs.learner import LearnerGames

pytestmark = no_warnings


def episode(env, choose, seed=None):
    """The rewards, and the last step."""
    _, info = env.reset(seed=seed)
    rewards = []
    while True:
        step = _, reward, terminated, truncated, info = env.step(choose(info["action_mask"]))
        rewards.append(reward)
        if terminated or truncated:
            return rewards, step


def at_random(seed=0):
    generator = np.random.default_rng(seed)
    return lambda mask: sample(mask, generator)


@every_game
def test_gymnasiums_checker_passes(game, options):
    check_env(gymnasium.make(f"warboard/{game}-v0", lenient=True, **options).unwrapped)


@every_game
def test_the_learner_is_asked_only_for_its_side_and_is_paid_its_result(game, options):
    env, choose = GymEnv(game, **options), at_random()
    sides = list(dict.fromkeys(env.ruleset.sides))

    def checked(mask):
        assert env.ruleset.sides[env.game.seat] == side
        return choose(mask)

    for number, side in enumerate(sides):
        rewards, (observation, *_, info) = episode(env, checked, seed=None if number else 0)
        seat = env.ruleset.sides.index(side)
        assert info["side"] == side
        assert rewards[-1] == info["result"] == env.game.results[seat]
        assert not any(rewards[:-1])
        assert np.array_equal(observation, env.game.observe(seat).reshape(-1))


@pytest.mark.parametrize(("game", "seats"), [("wwii-half", 2), ("wwii-half-4p", 4)])
def test_losses_and_wins_reach_the_learner_from_every_seat(game, seats):
    for seat in range(seats):
        loser = GymEnv(game, Raiser(), side=f"player_{seat}", max_rounds=2)
        assert episode(loser, passes)[0][-1] == pytest.approx(-1 / (seats - 1))
        winner = GymEnv(game, Passer(), side=f"player_{seat}", max_rounds=2)
        assert episode(winner, raises)[0][-1] == 1


def test_an_elimination_ends_the_episode_while_the_game_goes_on():
    env = GymEnv("wwii-half-4p", "greedy")
    rewards, (observation, _, terminated, _, info) = episode(env, passes, seed=1)
    assert terminated
    assert not env.game.done
    assert rewards[-1] == pytest.approx(-1 / 3)
    assert not observation[:64].any()
    assert not info["action_mask"].any()
    with pytest.raises(InputError, match="reset"):
        env.step(74)
    assert env.reset()[1]["side"] == "player_2"
    assert env.game.round == 1


@pytest.mark.parametrize("tiebreak", ["armies", "none"])
def test_shaping_adds_only_the_difference_of_potentials(tiebreak):
    options = {"max_rounds": 8, "tiebreak": tiebreak, "side": "player_1"}
    plain, _ = episode(GymEnv("wwii-half", Raiser(), **options), passes, seed=0)
    env = GymEnv("wwii-half", Raiser(), shaping=2, gamma=0.9, **options)
    shaped, (*_, truncated, _) = episode(env, passes, seed=0)
    assert truncated == (tiebreak == "none")
    # The learner is 1 army behind when first asked, and 8 at the end.
    first, last = np.tanh(-1 / 20), np.tanh(-8 / 20) * truncated
    added = 0.9 ** np.arange(len(plain)) @ (np.array(shaped) - plain)
    assert added == pytest.approx(2 * (0.9 ** len(plain) * last - first), abs=1e-5)
    assert min(shaped[:-1]) < 0


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize(
    ("game", "options"),
    [("wwii-half", {"max_rounds": 3, "tiebreak": "none"}), ("wwii-half-4p", {"max_rounds": 3})],
)
def test_the_vector_environment_plays_as_separate_ones_do(mode, game, options):
    settings = {"shaping": 0.5, "opponents": ["random", Raiser()], **options}
    ours = GymVectorEnv(game, 5, autoreset_mode=mode, **settings)
    theirs = SyncVectorEnv([lambda: GymEnv(game, **settings)] * 5, autoreset_mode=mode)
    (observations, infos), (expected, expected_infos) = ours.reset(seed=7), theirs.reset(seed=7)
    pairs, endings = [(observations, expected), (infos["side"], expected_infos["side"])], 0
    for _ in range(50):
        actions = by_position(observations, infos["action_mask"])
        *step, infos = ours.step(actions)
        *expected, expected_infos = theirs.step(actions)
        pairs += zip(step, expected, strict=True)
        pairs += [(infos[key], expected_infos[key]) for key in ("side", "_side")]
        observations, ended = step[0], step[2] | step[3]
        endings += ended.sum()
        if ended.any() and mode == AutoresetMode.SAME_STEP:
            pairs += zip(infos["final_obs"][ended], expected_infos["final_obs"][ended], strict=True)
            final, expected_final = infos["final_info"], expected_infos["final_info"]
            pairs += [(final[key], expected_final[key]) for key in ("result", "side", "_side")]
        elif ended.any():
            pairs += [(infos["result"], expected_infos["result"])]
        if ended.any() and mode == AutoresetMode.DISABLED:
            observations, infos = ours.reset(options={"reset_mask": ended})
            pairs += [(observations, theirs.reset(options={"reset_mask": ended})[0])]
    assert endings >= 10
    for found, expected in pairs:  # compared last, so that a reused buffer would show
        assert np.array_equal(found, expected)


@every_game
def test_make_vec_gives_the_native_vector_environment(game, options):
    envs = gymnasium.make_vec(f"warboard/{game}-v0", num_envs=3, **options)
    assert isinstance(envs, GymVectorEnv)
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
    observations, infos = envs.reset(seed=0)
    assert envs.observation_space.contains(observations)
    observations, *_ = envs.step(envs.action_space.sample(tuple(infos["action_mask"])))
    assert envs.observation_space.contains(observations)


def test_opponents_move_in_batches_and_are_drawn_by_weight():
    often, seldom, never = Passer(), Passer(), Passer()
    envs = GymVectorEnv(
        "wwii-half", 400, [often, never, seldom], weights=[3, 0, 1], side="player_1"
    )
    envs.reset(seed=0)
    assert len(often.calls) == 2  # the move and the raise
    assert often.calls[0] == pytest.approx(300, abs=30)
    assert often.calls[0] + seldom.calls[0] == 400
    assert not never.calls


def test_games_in_play_keep_their_opponents():
    old, new = Passer(), Passer()
    games = LearnerGames("wwii-half", 1, old, max_rounds=2, side="player_0")
    games.reset([0])
    games.set_opponents(new)
    for answers in [(4, 0), (4, 4)]:
        while not games.step([74], restart=True):
            pass
        assert (len(old.calls), len(new.calls)) == answers


def test_an_illegal_action_changes_no_game():
    envs = GymVectorEnv("wwii-half", 3)
    envs.reset(seed=0)
    before = [envs.game(index).position() for index in range(3)]
    for actions in ([74, 74, 70], [74, 74], [74.0, 74, 74]):
        with pytest.raises(IllegalActionError, match="wwii-half"):
            envs.step(actions)
    assert [envs.game(index).position() for index in range(3)] == before
    envs.step([74, 74, 74])


def test_the_lenient_mode_says_which_actions_it_replaced():
    envs = GymVectorEnv("wwii-half", 2, lenient=True)
    envs.reset(seed=0)
    actions = np.array([74, 70])
    assert envs.step(actions)[-1]["illegal_action"].tolist() == [False, True]
    assert actions.tolist() == [74, 70]
    with pytest.raises(IllegalActionError, match="out of range"):
        envs.step([74, 75])


def test_an_opponents_illegal_action_is_blamed_on_it_and_ends_the_episode():
    class Cheat:
        def act(self, view):
            return [70] * len(view)

    env = GymEnv("wwii-half", Cheat(), side="player_0")
    env.reset(seed=0)
    env.step(74)
    with pytest.raises(IllegalActionError, match="opponent"):
        env.step(74)
    with pytest.raises(InputError, match="reset"):
        env.step(74)
    env.reset()
    env.step(74)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_copies_keep_the_position(duplicate):
    env, choose = GymEnv("wwii-half", "random"), at_random()
    env.reset(seed=0)
    for _ in range(20):
        env.step(choose(env.action_masks()))
    twin = duplicate(env)
    for _ in range(20):
        action = choose(env.action_masks())
        assert np.array_equal(env.step(action)[0], twin.step(action)[0])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"opponents": "greeedy"}, "did you mean 'greedy'"),
        ({"opponents": Passer}, "an object with act"),
        ({"opponents": []}, "empty"),
        ({"weights": [1, 2]}, "one number for each"),
        ({"weights": [float("nan")]}, "finite"),
        ({"side": "axis"}, "unknown side"),
        ({"shaping": "yes"}, "shaping"),
        ({"gamma": 1.5}, "gamma"),
        ({"max_episode_steps": 0}, "max_episode_steps"),
        ({"num_envs": 0}, "from 1"),
        ({"autoreset_mode": "never"}, "autoreset_mode"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        GymVectorEnv("wwii-half", **settings)


def test_a_reset_starts_one_episode_from_a_position(tmp_path):
    position = {"forces": {"player_0": {"a1": 2, "d4": 3}, "player_1": {"h8": 4}}, "round": 150}
    env = GymEnv("wwii-half", "greedy", side="player_0")
    observation, info = env.reset(seed=3, options={"position": position})
    assert (observation == Game("wwii-half", position=position).observe().ravel()).all()
    for _ in range(6):
        observation, *_, info = env.step(info["action_mask"].argmax())
    env.save_replay(tmp_path / "game.json")
    assert (Replay.load(tmp_path / "game.json").game().observe().ravel() == observation).all()
    with pytest.raises(InputError, match="forces"):
        env.reset(options={"position": {"forces": {}}})
    with pytest.raises(InputError, match="over before"):
        env.reset(options={"position": {"forces": {"player_0": {"a1": 1}}, "question": "none"}})
    env.step(info["action_mask"].argmax())
    assert env.game.round > 150
    env.reset()
    assert env.game.round == 1


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize(("limit", "rounds"), [(5, 50), (4, 2)])
def test_make_vec_limits_episodes_as_gymnasiums_wrapper_does(mode, limit, rounds):
    name = "warboard/wwii-half-v0"
    settings = {"max_episode_steps": limit, "max_rounds": rounds, "shaping": 1}
    ours = gymnasium.make_vec(name, 3, autoreset_mode=mode, **settings)
    theirs = SyncVectorEnv([lambda: gymnasium.make(name, **settings)] * 3, autoreset_mode=mode)
    assert isinstance(ours, GymVectorEnv)
    infos, cuts = ours.reset(seed=1)[1], 0
    theirs.reset(seed=1)
    for _ in range(30):
        actions = passes(infos["action_mask"])
        *step, infos = ours.step(actions)
        *expected, expected_infos = theirs.step(actions)
        for found, wanted in zip(step, expected, strict=True):
            assert np.array_equal(found, wanted)
        for index in step[3].nonzero()[0] if mode == AutoresetMode.SAME_STEP else ():
            assert np.array_equal(infos["final_obs"][index], expected_infos["final_obs"][index])
        cuts += step[3].sum()
    assert cuts >= 15


def test_the_game_of_a_long_episode_is_right_whether_it_is_kept_or_asked_for_late():
    kept, late = (GymEnv("wwii-half", Passer(), max_rounds=600) for _ in range(2))
    kept.reset(seed=0)
    late.reset(seed=0)
    game = kept.game
    for _ in range(1100):  # more actions than the seating's log holds
        observation = kept.step(74)[0]
        late.step(np.uint8(74))
    assert game.round == 551
    assert np.array_equal(game.observe().ravel(), observation)
    assert Replay.of(late.game).actions == Replay.of(game).actions
