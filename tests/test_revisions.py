"""What was stored under one revision of the rules outlives the next.

Every test here runs in a Warboard of the future, whose shipped games have one more revision, and
whose small game has one more version of its observation.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
import tomli_w

from tests.agents.networks.test_checkpoint import SHIPPED
from tests.engine import second_observer
from warboard.agents import load_agent
from warboard.agents.datasets import play_games, read_games
from warboard.agents.networks.checkpoint import GameRecord, read_manifest
from warboard.agents.training import prepare
from warboard.benchmarks import run_tournament, stored_game
from warboard.engine import Batch, Game, InputError, View, load_ruleset
from warboard.engine import ruleset as loading
from warboard.engine.anniversary import ruleset as anniversary
from warboard.engine.half import ruleset as half
from warboard.envs import GymEnv, Replay, make

FIXTURES = Path(__file__).parent / "fixtures"
NEXT = {
    "wwii-half": half.HalfRuleset.latest_revision + 1,
    "anniversary": anniversary.AnniversaryRuleset.latest_revision + 1,
}
# How tournament-1-stalemates.sqlite was begun.
STALEMATES = [
    *("tournament", "war-in-china", "random", "random", "--games", "4", "--set", "max_rounds=2"),
    *("--set", "units.infantry.attack=0", "--set", "units.infantry.defence=0"),
    *("--set", "powers.china.units.Sikang.infantry=2"),  # as the scenario then was
]


@pytest.fixture(autouse=True)
def later_revisions(monkeypatch):
    """In them every invasion fails, and every unit hits."""

    def revise(module, rules, table, value):
        make_tables = module.make_tables

        def revised(config, *more):
            tables = make_tables(config, *more)
            if config.revision == NEXT[rules.family]:
                tables[table] = value
            return tables

        monkeypatch.setattr(module, "make_tables", revised)
        monkeypatch.setattr(rules, "latest_revision", NEXT[rules.family])

    def read_layers(path, folder, read=loading.read_layers):
        layers = read(path, folder)
        return [(source, shipped_later(source, layer)) for source, layer in layers]

    def shipped_later(source, layer):
        states_rules = "rules" in layer and source.is_relative_to(loading.ROOT)
        return layer | {"revision": NEXT[layer["rules"]]} if states_rules else layer

    revise(half, half.HalfRuleset, "chart", 2)
    revise(anniversary, anniversary.AnniversaryRuleset, "defence", 6)
    monkeypatch.setattr(
        half.HalfRuleset, "observers", (*half.HalfRuleset.observers, second_observer)
    )
    monkeypatch.setattr(loading, "read_layers", read_layers)
    loading._build.cache_clear()
    loading._read_shipped.cache_clear()
    yield
    loading._build.cache_clear()
    loading._read_shipped.cache_clear()


def played(ruleset, decisions=1500):
    batch, game = Batch(ruleset, 1, seed=2), Game(ruleset, seed=2)
    for _ in range(decisions):
        actions = batch.sample()
        game.step(actions[0])
        batch.step(actions)
        if game.done:
            break
    return game


def execute(db, statement):
    with closing(sqlite3.connect(db)) as connection, connection:
        return connection.execute(statement).fetchall()


@pytest.mark.parametrize("name", ["wwii-half", "aa-1939"])
def test_a_name_gives_the_latest_revision_and_the_first_stays_selectable(name):
    latest, first = load_ruleset(name), load_ruleset(name, revision=0)
    assert (latest.revision, first.revision) == (NEXT[latest.family], 0)
    assert latest.version == first.version
    assert played(latest).position() != played(first).position()


@pytest.mark.parametrize("name", ["wwii-half", "aa-1939"])
@pytest.mark.parametrize("revision", [99, -1, True, 0.5, "latest"])
def test_an_unknown_revision_is_refused_by_name_before_its_keys_are(name, revision):
    with pytest.raises(InputError, match=f"has no revision .?{revision}.? of the"):
        load_ruleset(name, revision=revision, key_of_that_revision=1)


@pytest.mark.parametrize("name", ["half/house-rules-1.toml", "anniversary/house-rules-1.toml"])
def test_a_file_that_extends_a_game_follows_it(name):
    ruleset = load_ruleset(FIXTURES / name)
    assert ruleset.revision == NEXT[ruleset.family]


@pytest.mark.parametrize("name", ["wwii-half", "aa-1939"])
def test_a_whole_config_without_the_key_has_revision_0(name, tmp_path):
    config = {key: value for key, value in load_ruleset(name).config.items() if key != "revision"}
    (tmp_path / "whole.toml").write_text(tomli_w.dumps(config))
    assert load_ruleset(tmp_path / "whole.toml").config == config | {"revision": 0}


@pytest.mark.parametrize(
    ("name", "revision"),
    [
        *(("wwii-half-1", 0), ("aa-1939-1", 0), ("stalemates-1", 0)),
        *(("wwii-half-2", 0), ("stalemates-2", 1)),
    ],
)
def test_a_replay_opens_and_goes_on_under_its_own_revision(name, revision, tmp_path):
    replay = Replay.load(FIXTURES / "replays" / f"{name}.json")
    assert replay.ruleset.revision == revision
    game = replay.game()
    if not game.done:
        game.step(game.legal_actions()[0])
    Replay.of(game).save(tmp_path / "game.json")
    again = Replay.load(tmp_path / "game.json")
    assert (again.ruleset.revision, again.game().position()) == (revision, game.position())


def test_a_replay_of_format_1_is_saved_in_the_latest(tmp_path):
    old = Replay.load(FIXTURES / "replays/wwii-half-1.json")
    old.save(tmp_path / "game.json")
    assert json.loads((tmp_path / "game.json").read_text())["format"] == 3
    assert Replay.load(tmp_path / "game.json").actions == old.actions


def test_only_a_replay_of_format_1_reads_an_observation(monkeypatch):
    monkeypatch.setattr(Game, "observe", lambda game: game.mask())
    assert Replay.load(FIXTURES / "replays/wwii-half-2.json").actions
    with pytest.raises(InputError, match="different outcome"):
        Replay.load(FIXTURES / "replays/wwii-half-1.json")


def test_a_data_set_opens_under_its_own_revision():
    dataset = read_games(FIXTURES / "games-1.safetensors")
    assert dataset.ruleset.revision == 0
    assert sum(len(step.actions) for step in dataset.decisions()) == 23 + 20


def test_the_recorded_version_of_the_observations_gates_no_reading(tmp_path, monkeypatch):
    ruleset, db = load_ruleset("wwii-half", max_rounds=5), tmp_path / "games.sqlite"
    dataset = play_games(ruleset, ["random"], 2)
    run_tournament(ruleset, ["random", "greedy"], games=2, db=db)
    execute(db, "UPDATE tournament SET game_version = 7")
    record = GameRecord.of(ruleset).model_copy(update={"version": 7})
    monkeypatch.setattr(GameRecord, "of", lambda ruleset: record)
    dataset.save(tmp_path / "games.safetensors")
    assert read_games(tmp_path / "games.safetensors").ruleset.revision == NEXT["wwii-half"]
    assert run_tournament(ruleset, ["random", "greedy"], games=4, db=db)["games"] == 4
    assert stored_game(db, 0).replay().done


def test_a_tournament_of_the_small_game_opens_and_continues(tmp_path):
    db = shutil.copy(FIXTURES / "tournament-1.sqlite", tmp_path)
    stored = stored_game(db, 1)
    assert stored.ruleset.revision == 0
    assert stored.replay().done
    game = load_ruleset("wwii-half", max_rounds=stored.ruleset.config["max_rounds"])
    assert run_tournament(game, ["random", "greedy"], games=2, db=db)["revision"] == 0
    assert stored_game(db, 1, lineup=2).replay().done


def test_the_same_command_finishes_a_tournament_as_its_revision_would_have(tmp_path, warboard):
    db, new = shutil.copy(FIXTURES / "tournament-1-stalemates.sqlite", tmp_path), tmp_path / "new"
    select = "SELECT seed, winners, actions FROM games ORDER BY number"
    whole = execute(db, select)
    execute(db, "DELETE FROM games WHERE number >= 2")
    results = warboard(*STALEMATES, "--db", db, "--json").json
    assert execute(db, select) == whole
    assert (results["revision"], results["config"]["revision"]) == (0, 0)
    assert list(results["changes"]) == [
        *("max_rounds", "units.infantry.attack", "units.infantry.defence"),
        "powers.china.units.Sikang.infantry",
    ]
    assert "(revision 0 of the rules)" in " ".join(warboard(*STALEMATES, "--db", db).out.split())

    assert "revision" not in warboard(*STALEMATES, "--db", new).out
    assert execute(new, select) != whole


@pytest.mark.parametrize(("stored", "asked"), [(0, 1), (1, 0), (2, 0)])
def test_a_tournament_refuses_another_pinned_revision(stored, asked, tmp_path):
    def play(revision):
        game = load_ruleset("war-in-china", max_rounds=1, revision=revision)
        return run_tournament(game, ["random", "random"], games=2, db=tmp_path / "games.sqlite")

    assert play(stored)["changes"] == {"max_rounds": 1}
    with pytest.raises(InputError, match="differs from this one in revision"):
        play(asked)


@pytest.mark.parametrize(
    ("spec", "name"),
    [(FIXTURES / "checkpoint-v1", "wwii-half"), ("trained", "wwii-half"), ("trained", "aa-1939")],
    ids=["user's", "wwii-half", "aa-1939"],
)
def test_a_checkpoint_plays_under_a_later_revision(spec, name):
    batch = Batch(name, 2)
    agent = load_agent(spec, batch.ruleset)
    for _ in range(400):
        batch.step(agent.act(View(batch)))
    assert batch.turns


def test_the_same_command_resumes_a_run_under_its_revision(tmp_path, warboard):
    folder = shutil.copytree(FIXTURES / "checkpoint-v1", tmp_path / "run")
    before = read_manifest(folder).training["steps"]
    settings = "evaluation.games=2", "ppo.n_envs=8", "ppo.n_steps=8", "ppo.batch_size=32"
    small = [word for setting in settings for word in ("--tune", setting)]
    resumed = warboard("train", "wwii-half", "--out", folder, "--resume", "--steps", 64, *small)
    assert "It played revision 0 of the rules" in resumed.out
    manifest = read_manifest(folder)
    assert (manifest.game.config["revision"], manifest.training["steps"]) == (0, before + 64)


def test_a_run_refuses_another_pinned_revision():
    with pytest.raises(InputError, match="another value for revision"):
        prepare(load_ruleset("aa-1939", revision=1), SHIPPED["aa-1939"], resume=True)


def test_each_version_of_the_observation_shows_the_same_games():
    first, second = (Batch("wwii-half", 3, version=version) for version in (0, 1))
    assert Batch("wwii-half").ruleset is first.ruleset
    assert first.ruleset.config == second.ruleset.config
    for _ in range(50):
        for batch in (first, second):
            batch.run("greedy", 2)
            batch.step(batch.sample())
        assert (first.keys == second.keys).all()
        armies = first.observations[:, :2].sum(axis=1).reshape(3, 64)
        assert (second.observations % 16 == armies).all()
    second.load(first.save())
    assert load_ruleset(second.ruleset, max_rounds=5).version == 1
    assert make("wwii-half", version=1).metadata["name"] == "wwii-half-v1"
    assert GymEnv("wwii-half", version=1).reset(seed=0)[0].shape == (64,)
    with pytest.raises(InputError, match="version must be from 0 to 1"):
        load_ruleset("wwii-half", version=2)


def test_games_stored_under_one_version_open_under_another(tmp_path):
    second, db = load_ruleset("wwii-half", max_rounds=5, version=1), tmp_path / "games.sqlite"
    game = played(second)
    Replay.of(game).save(tmp_path / "game.json")
    assert Replay.load(tmp_path / "game.json").game().key == game.key
    run_tournament(second, ["random", "greedy"], games=2, db=db)
    first = load_ruleset(second, version=0)
    assert run_tournament(first, ["random", "greedy"], games=4, db=db)["games"] == 4
    play_games(second, ["random"], 2).save(tmp_path / "games.safetensors")
    dataset = read_games(tmp_path / "games.safetensors")
    for ruleset in (first, second):
        step = next(replace(dataset, ruleset=ruleset).decisions())
        assert step.observations.shape == (2, *ruleset.observation_shape)


def test_a_checkpoint_needs_its_own_version():
    with pytest.raises(InputError, match="wwii-half-v0, not wwii-half-v1"):
        load_agent(FIXTURES / "checkpoint-v1", load_ruleset("wwii-half", version=1))
