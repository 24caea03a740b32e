import shutil
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.agents.networks.test_checkpoint import FIXTURE, edit
from tests.envs.support import every_game
from warboard.agents import load_agent
from warboard.agents.networks import checkpoint, saved_policy
from warboard.agents.training import Score, prepare
from warboard.agents.training.plot import plot
from warboard.agents.training.state import Rating
from warboard.agents.training.trainee import as_arrays
from warboard.benchmarks import run_tournament
from warboard.engine import Batch, InputError, load_ruleset

SMALL = {"ppo": {"n_envs": 8, "n_steps": 8, "batch_size": 32, "sample_share": 1}}
SELF_PLAY = {**SMALL, "self_play": {"snapshot_steps": 128, "pool_size": 3}}
SHORT = load_ruleset("wwii-half", max_rounds=3)


def trained(folder, game=SHORT, steps=128, changes=SMALL, rate=None, **arguments):
    run = prepare(game, folder, steps=steps, changes=changes, **arguments)
    run.learn(rate)
    return run


def rate(snapshot, evaluation):
    load_agent(snapshot, SHORT)
    return {"random": Score(games=evaluation.games, score=0.5, elo=0, low=-50, high=50)}


def raw_weights(run):
    return as_arrays(run._trainee.parameters)


def weights_name(folder):
    return checkpoint.read_manifest(folder).weights


@every_game
@pytest.mark.parametrize("self_play", [False, True])
def test_every_game_trains_into_an_agent(tmp_path, game, options, self_play):
    ruleset = load_ruleset(game, **options)
    run = trained(tmp_path, ruleset, self_play=self_play)
    assert run.state.steps == 128
    saved = saved_policy.load(tmp_path, ruleset)
    assert saved.manifest.game.config == ruleset.config
    first = saved.network.first_weights(0)
    assert not any(np.array_equal(first[n], saved.weights[n]) for n in first if "weight" in n)
    standings = run_tournament(ruleset, [str(tmp_path), "random"], games=2)["standings"]
    assert not any(row["forfeits"] for row in standings)


def test_training_learns_to_beat_random_play(tmp_path):
    ruleset = load_ruleset("wwii-half", max_rounds=20)
    changes = {"ppo": {"n_envs": 128, "batch_size": 128}, "opponents": {"random": 1}}
    trained(tmp_path, ruleset, 100_000, changes)
    standings = run_tournament(ruleset, {"new": str(tmp_path), "random": "random"})["standings"]
    assert {row["agent"]: row["score"] for row in standings}["new"] > 0.85


@pytest.mark.parametrize("self_play", [False, True])
def test_a_seed_and_steps_give_the_same_weights(tmp_path, self_play):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        trained(tmp_path / name, steps=320, changes=SELF_PLAY, seed=seed, self_play=self_play)
    assert weights_name(tmp_path / "a") == weights_name(tmp_path / "b")
    assert weights_name(tmp_path / "a") != weights_name(tmp_path / "c")


def test_self_play_never_asks_a_bot_and_every_snapshot_is_an_agent(tmp_path):
    changes = {**SELF_PLAY, "opponents": {"no such agent": 1}}
    run = trained(tmp_path, steps=640, changes=changes, self_play=True, rate=rate)
    snapshots = sorted((tmp_path / "snapshots").iterdir())
    assert [int(folder.name) for folder in snapshots] == list(range(0, 641, 128))
    assert len({weights_name(folder) for folder in snapshots}) == 6
    assert all(load_agent(folder, SHORT) for folder in snapshots)
    assert len(run.state.pool) == 3
    assert any(member.games for member in run.state.pool)
    assert [rating.steps for rating in run.state.ratings] == [0, 640]


def test_the_pool_favours_and_keeps_the_snapshots_that_give_trouble(tmp_path):
    run = trained(tmp_path, steps=256, changes=SELF_PLAY, self_play=True)
    pool, generator = run._pool, np.random.default_rng(0)
    hard, easy, even = (member.snapshot for member in pool.members)
    for snapshot, result in ((hard, -1), (easy, 1), (even, 0)) * 500:
        pool.record(snapshot, result)
    assert pool.trouble() == pytest.approx([1, 0, 0.5], abs=0.02)
    drawn = pool.draw(generator, 1000)
    shares = [drawn.count(agent) / len(drawn) for agent in (hard, easy, even)]
    assert shares == pytest.approx([0.8, 0, 0.2], abs=0.05)
    shutil.copytree(tmp_path / "snapshots" / "0000000256", tmp_path / "snapshots" / "999")
    pool.add("999")
    assert [int(member.snapshot) for member in pool.members] == [0, 256, 999]


def test_resuming_restores_weights_optimiser_pool_and_ratings(tmp_path):
    first = trained(tmp_path, steps=320, changes=SELF_PLAY, self_play=True, rate=rate, seed=4)
    second = prepare(SHORT, tmp_path, steps=64, resume=True)
    np.testing.assert_equal(raw_weights(second), raw_weights(first))
    np.testing.assert_equal(second._trainee.export(False), first._trainee.export(False))
    assert second.state == first.state.model_copy(update={"planned_steps": 384})
    second.learn(rate)
    assert [rating.steps for rating in second.state.ratings] == [0, 320, 384]
    assert second._trainee.export(False)["value_bias.step"] == 384 / 32


@pytest.mark.parametrize("gently", [True, False])
def test_a_stopped_run_keeps_what_it_learned_and_resumes_to_its_planned_end(tmp_path, gently):
    def report(run):
        if run.state.steps == 128 and not gently:
            raise KeyboardInterrupt
        if run.state.steps == 128:
            run.stop()

    run = prepare(SHORT, tmp_path, steps=256, changes=SMALL | {"averaging": 0})
    if gently:
        run.learn(report=report)
    else:
        with pytest.raises(KeyboardInterrupt):
            run.learn(report=report)
    np.testing.assert_equal(saved_policy.load(tmp_path, SHORT).weights, raw_weights(run))
    resumed = prepare(SHORT, tmp_path, resume=True)
    assert resumed.state.progress() == 0.5
    resumed.learn()
    assert resumed.state.steps == 256


def test_a_version_1_checkpoint_still_resumes(tmp_path):
    folder = shutil.copytree(FIXTURE, tmp_path / "run")
    run = trained(folder, "wwii-half", steps=64, resume=True)
    assert run.state.steps == checkpoint.read_manifest(FIXTURE).training["steps"] + 64


@pytest.mark.parametrize(
    ("game", "network"),
    [
        (SHORT, {"action_width": 128, "summary_width": 384, "action_depth": 3}),
        ("fall-of-france", {"action_width": 384, "summary_width": 512, "message_width": 64}),
        ("fall-of-france", {"action_depth": 1, "summary_depth": 3, "critic_depth": 4}),
    ],
)
def test_a_wider_or_deeper_network_trains_and_plays(tmp_path, game, network):
    trained(tmp_path, game, changes=SMALL | {"network": network})
    agent = load_agent(tmp_path, game)
    assert network.items() <= checkpoint.read_manifest(tmp_path).network.items()
    first = agent.network.first_weights(0)
    assert not any(np.array_equal(first[n], agent.weights[n]) for n in first if "weight" in n)
    assert Batch(game, 2).run(agent, 50).decisions == 100


def test_a_config_file_lies_over_the_shipped_settings_and_changes_over_it(tmp_path):
    config = tmp_path / "mine.toml"
    config.write_text(
        '[network]\nkind = "dense"\n[opponents]\nrandom = 1\n[ppo]\ngamma = 0.5\nn_envs = 64\n'
    )
    settings = prepare(SHORT, tmp_path / "run", config=config, changes=SMALL).state.settings
    assert settings.network == {"kind": "dense"}
    assert settings.opponents == {"random": 1}
    assert (settings.ppo.gamma, settings.ppo.n_envs, settings.ppo.clip_range) == (0.5, 8, 0.2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"minutes": 0}, "minutes"),
        ({"minutes": float("nan")}, "minutes"),
        ({"steps": -5}, "steps"),
        ({"seed": -1}, "seed"),
        ({"device": "abacus"}, "device 'abacus'"),
        ({"resume": True}, "not a checkpoint"),
        ({"config": "missing.toml"}, "missing.toml"),
        ({"changes": {"ppo": {"gama": 1}}}, "did you mean 'gamma'"),
        ({"changes": {"ppo": {"sample_share": 0}}}, "sample_share"),
        ({"changes": {"delegate": "greedy"}}, "needs controls"),
        ({"changes": {"ppo": {"n_envs": 65536, "n_steps": 65536}}}, "GB"),
        ({"changes": {"opponents": {"nobody": 1}}}, "unknown agent"),
        ({"changes": {"evaluation": {"opponents": ["nobody"]}}}, "unknown agent"),
        ({"changes": {"side": "axis"}}, "unknown side"),
    ],
)
def test_a_bad_request_is_named_and_writes_nothing(tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        prepare(SHORT, tmp_path / "run", **arguments)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("game", "arguments", "message"),
    [
        ("wwii-half", {}, "already holds an agent"),
        ("wwii-half", {"resume": True, "seed": 9}, "its seed is 0"),
        ("wwii-half", {"resume": True, "changes": {"network": {"kind": "dense"}}}, "network"),
        ("wwii-half-4p", {"resume": True}, "trained on wwii-half, not wwii-half-4p"),
        (SHORT, {"resume": True}, "another value for max_rounds"),
    ],
)
def test_an_existing_run_is_never_overwritten_or_continued_as_another(game, arguments, message):
    with pytest.raises(InputError, match=message):
        prepare(game, FIXTURE, **arguments)


def test_the_plot_shows_each_rating_and_keeps_names_as_text():
    scores = [Score(games=10, score=0.5, elo=elo, low=elo - 9, high=elo + 9) for elo in (-300, 80)]
    ratings = [
        Rating(snapshot="0", steps=0, seconds=60 * minute, against={"<b>": score})
        for minute, score in enumerate(scores)
    ]
    picture = ElementTree.fromstring(plot("a & b", ratings))
    first, last = picture.findall("{*}circle")
    assert float(first.get("cx")) < float(last.get("cx"))
    assert float(first.get("cy")) > float(last.get("cy"))
    assert "<b>: 50.0%" in [text.text for text in picture.findall("{*}text")]


@pytest.mark.parametrize("key", ["seed", "steps"])
def test_a_stored_number_too_large_for_compiled_code_is_refused(tmp_path, key):
    trained(tmp_path)
    edit(tmp_path, lambda manifest: manifest["training"].update({key: 2**64}))
    with pytest.raises(InputError, match=f"cannot be resumed: {key}"):
        prepare(SHORT, tmp_path, resume=True)


def test_a_network_that_overflows_stops_training_and_keeps_its_checkpoint(tmp_path):
    trained(tmp_path)
    saved = saved_policy.load(tmp_path, SHORT)
    huge = {name: array * np.float32(1e30) for name, array in saved.weights.items()}
    checkpoint.save(tmp_path, saved.network, huge, saved.manifest.training)
    before = weights_name(tmp_path)
    with pytest.raises(InputError, match="diverged"):
        prepare(SHORT, tmp_path, steps=64, resume=True).learn()
    assert weights_name(tmp_path) == before
