"""Every interface plays a task's game as it plays an ordinary game on that board."""

import pickle
import warnings

import numpy as np
import pytest

from tests.tasks.support import TASKS, open_regions
from warboard.agents import load_agent
from warboard.benchmarks import run_tournament, stored_game, tournament_stats
from warboard.engine import Batch, Game, InputError, View, load_ruleset
from warboard.engine.anniversary.words.goals import goal_text
from warboard.engine.tally import Tallier
from warboard.envs import GymVectorEnv, Replay, make, make_text
from warboard.envs.drawing import pictures

with warnings.catch_warnings():
    warnings.simplefilter("ignore", DeprecationWarning)
    from pettingzoo.test import api_test


def ordinary(task, seed):
    """The game of that seed, from a config that has no generator."""
    rules = Game(task, seed).ruleset
    assert not rules.generated
    assert "generator" not in rules.config
    return Game(rules, seed)


@pytest.mark.parametrize("task", TASKS)
def test_a_batch_plays_as_the_ordinary_games_do(task):
    batch, ended = Batch(task, 3, seed=7), 0
    games = [ordinary(task, seed) for seed in batch.seeds.tolist()]
    while ended < 4:
        assert batch.keys.tolist() == [game.key for game in games]
        assert (batch.observations == [game.observe() for game in games]).all()
        assert (batch.masks == [game.mask() for game in games]).all()
        actions = batch.sample()
        batch.step(actions)
        for index, game in enumerate(games):
            game.step(actions[index])
            assert batch.done[index] == game.done
            if game.done:
                assert (batch.rewards[index] == game.results).all()
                assert (batch.final_observations[index] == game.observe()).all()
                assert batch.game(index, final=True).position() == game.position()
                games[index], ended = ordinary(task, int(batch.seeds[index])), ended + 1


@pytest.mark.parametrize("agent", ["greedy", "general", "expert:budget=5"])
def test_a_bot_plays_each_board_as_if_it_had_seen_no_other(agent):
    batch = Batch("skirmish", 2, max_rounds=2)
    player = load_agent(agent, batch.ruleset)
    batch.run(player, 10**6, restart=False)
    seeds = batch.seeds.tolist()
    played = batch.run(player, 400, record=True, restart=False).actions
    for index, seed in enumerate(seeds):
        batch.reset([seed], [index])
        alone = Batch(Game(batch.ruleset, seed).ruleset, 1, seed)
        wanted = alone.run(agent, 400, record=True, restart=False).actions[:, 0]
        found = batch.run(player, 400, [index], record=True, restart=False).actions[:, 0]
        assert found.tolist() == wanted.tolist()
    assert (played[-1] == -1).all()


def test_a_board_goes_with_every_copy_of_its_game():
    batch, game = Batch("landing", 4, threads=2), Game("landing", 99)
    game.step(game.legal_actions()[0])
    batch.load(pickle.loads(pickle.dumps(game.clone())), 1)
    batch.copy(1, 2)
    batch.load(pickle.loads(pickle.dumps(batch.save(2))), 3)
    for holder in (batch, pickle.loads(pickle.dumps(batch))):
        assert (holder.observations[1:] == game.observe()).all()
        assert holder.game(3).position() == game.position() != holder.game(0).position()
        assert len(set(holder.potentials([0] * 3, [1, 2, 3]).tolist())) == 1
    view = View.of([Game("landing", 1), game])
    assert view.game(1).ruleset.config == game.ruleset.config


def test_a_position_names_its_board():
    game = Game("skirmish", 3, split="test")
    position = game.position() | {"round": 4}
    assert Game("skirmish", 8, position=position).position() == position
    batch = Batch("skirmish", 2, position={"board": position["board"]})
    batch.run("random", 2000)
    assert open_regions(batch.game(1)).keys() == open_regions(game).keys()
    with pytest.raises(InputError, match="a position needs the key `board`"):
        Game("skirmish", position={"round": 2})
    with pytest.raises(InputError, match="not played on the generated board"):
        Game(Game("skirmish", 4).ruleset, position=position)


@pytest.mark.parametrize("task", TASKS)
def test_pettingzoos_api(task):
    api_test(make(task), num_cycles=400)


def test_shaping_ends_on_the_board_that_was_played():
    """With no discount, the shaping of an episode adds up to its last potential less its first."""
    options = {"side": "axis", "shaping": 1.0, "gamma": 1.0, "keep_lead": True}
    env = GymVectorEnv("land", 1, "random", **options)
    info = env.reset(seed=5)[1]
    alone = GymVectorEnv(env.game(0).ruleset, 1, "random", **options)
    alone.reset(seed=5)
    done = False
    while not done:
        action = info["action_mask"].argmax(axis=1)
        (seen, reward, done, _, info), wanted = env.step(action), alone.step(action)
        assert (seen == wanted[0]).all()
        assert reward == wanted[1]


def test_a_replay_holds_its_board_and_no_generator(tmp_path):
    env = make("air", split="test")
    env.reset(seed=2)
    for _ in range(20):
        env.step(env.game.legal_actions()[0])
    env.save_replay(tmp_path / "game.json")
    assert "generator" not in (tmp_path / "game.json").read_text()
    assert Replay.load(tmp_path / "game.json").game().position() == env.game.position()


def test_a_tournament_stores_counts_and_reports_games_on_many_boards(tmp_path):
    ruleset, db = load_ruleset("economy", split="test"), tmp_path / "games.db"
    options = {"games": 8, "db": db, "html": tmp_path / "report.html"}
    results = run_tournament(ruleset, ["general", "random"], **options)
    assert (results["standings"][0]["agent"], results["distinct_games"]) == ("general", 8)
    falls = {(row["agent"], row["power"]) for row in tournament_stats(db)["capitals"]}
    assert {("random", "red"), ("random", "blue")} <= falls
    stored = [stored_game(db, number) for number in range(8)]
    games = [each.replay() for each in stored]
    assert all(game.done for game in games)
    assert len({game.position()["board"] for game in games}) >= 4
    actions = [np.array(each.actions) for each in stored]
    tallies = Tallier(ruleset).tally_all([each.seed for each in stored], actions)
    for ledger, game, played in zip(tallies.ledgers, games, actions, strict=True):
        wanted = Tallier(game.ruleset).tally(game.seed, played).ledger
        assert (ledger[: len(wanted)] == wanted).all()


def test_briefings_and_pictures_are_of_the_board_in_play():
    env = make_text("land")
    for seed in range(2):
        env.reset(seed=seed)
        regions = open_regions(env.game)
        first, second, third = (name for name, region in regions.items() if "city" in region)
        briefing = env.observe(env.agent_selection)
        assert f"hold 2 of {first}, {second} and {third}" in briefing
        assert {name for name in env.ruleset.regions if f"\n{name} (" in briefing} == set(regions)
        assert pictures.svg(env.game) == pictures.svg(ordinary("land", seed))
    assert "hold 2 of the cities" in goal_text(env.ruleset)


def test_show_draws_the_board_of_a_seed(warboard):
    assert warboard("show", "sea", "--seed", 5, "--json").json == Game("sea", 5).position()
