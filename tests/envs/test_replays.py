import dataclasses
import json
from pathlib import Path

import pytest

from tests.envs.drawing.support import GAMES, played
from warboard.engine import Game, InputError
from warboard.envs import Replay, make, replays

FIXTURES = Path(__file__).parents[1] / "fixtures" / "replays"


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "game.json"
    Replay.of(played("wwii-half", 200), ["one", "two"]).save(path)
    return path


def rewrite(path, resign=False, **changes):
    contents = {**json.loads(path.read_text()), **changes}
    if resign:
        del contents["checksum"]
        contents["checksum"] = replays._digest(contents)
    path.write_text(json.dumps(contents, indent=1))


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("decisions", [0, 300, 10**6])
def test_a_game_reloads_to_the_identical_state(tmp_path, name, decisions):
    game = played(name, decisions, seed=3, max_rounds=3 if name.startswith("aa-") else 150)
    assert game.done == (decisions == 10**6)
    Replay.of(game).save(tmp_path / "game.json")
    again = Replay.load(tmp_path / "game.json").game()
    assert again._state.tobytes() == game._state.tobytes()
    assert again.ruleset.config == game.ruleset.config


def test_a_game_begun_from_a_position_reloads(tmp_path):
    position = {"forces": {"player_0": {"d4": 3}, "player_1": {"d5": 9, "h8": 1}}}
    game = played("wwii-half", 30, position=position)
    Replay.of(game).save(tmp_path / "game.json")
    assert Replay.load(tmp_path / "game.json").game().position() == game.position()


def test_an_environment_saves_its_game(tmp_path):
    env = make("wwii-half-4p")
    env.reset(seed=5)
    for _ in range(40):
        env.step(env.game.legal_actions()[0])
    env.save_replay(tmp_path / "game.json")
    assert Replay.load(tmp_path / "game.json").game().position() == env.game.position()


def test_the_stored_format_1_still_loads():
    replay = Replay.load(FIXTURES / "wwii-half-1.json")
    assert replay.players == ("one", "two")
    assert replay.game().position() == json.loads((FIXTURES / "wwii-half-1.end.json").read_text())


def test_spacing_may_change(saved):
    rewrite(saved)
    assert len(Replay.load(saved).actions) == 200


@pytest.mark.parametrize("share", [0.1, 0.5, 0.99])
def test_a_truncated_file_says_so(saved, share):
    data = saved.read_bytes()
    saved.write_bytes(data[: int(len(data) * share)])
    with pytest.raises(InputError, match=r"game\.json: the replay is cut short"):
        Replay.load(saved)


@pytest.mark.parametrize(
    "changes",
    [{"seed": 1}, {"actions": [0]}, {"players": ["a", "b"]}, {"config": {}}, {"checksum": None}],
)
def test_an_edited_file_says_so(saved, changes):
    rewrite(saved, **changes)
    with pytest.raises(InputError, match="has been edited or damaged"):
        Replay.load(saved)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 4}, "format 4; this Warboard reads 1 to 3"),
        ({"saved_game": {"opponent": "a", "adviser": None, "order_starts": [201]}}, "within"),
        ({"saved_game": {"opponent": "a", "adviser": None, "order_starts": [2, 1]}}, "in order"),
        ({"format": 1}, "different outcome"),
        ({"actions": [74, 70]}, "decision 2: .* is illegal"),
        ({"actions": [2**70]}, "decision 1: .* out of range"),
        ({"actions": ["pass"]}, "actions.0"),
        ({"actions": [74]}, "different outcome"),
        ({"seed": -1}, "seed"),
        ({"players": ["one"]}, "a name for each"),
        ({"config": {"rules": "chess"}}, "unknown rules"),
        ({"position": {"forces": 1}}, "forces"),
    ],
)
def test_a_good_checksum_excuses_nothing(saved, changes, message):
    rewrite(saved, resign=True, **changes)
    with pytest.raises(InputError, match=message):
        Replay.load(saved)


@pytest.mark.parametrize("text", ["[]", "{}", "rules = 1", "[" * 10**5])
def test_other_files_are_not_replays(tmp_path, text):
    (tmp_path / "other").write_text(text)
    with pytest.raises(InputError, match="not a replay"):
        Replay.load(tmp_path / "other")


def test_other_cards_are_a_different_outcome():
    position = {"forces": {"player_0": {"d4": 1, "a1": 1}, "player_1": {"d5": 1, "h8": 1}}}
    games = [Game("wwii-half", seed, position=position) for seed in (0, 1)]
    for game in games:
        game.step("d4")
        game.step("d5")
    assert games[0].position()["last_card"] != games[1].position()["last_card"]
    with pytest.raises(InputError, match="different outcome"):
        dataclasses.replace(Replay.of(games[0]), seed=1).game()


def test_a_reseeded_copy_has_no_replay():
    with pytest.raises(InputError, match="reseeded"):
        Replay.of(Game("wwii-half").clone(seed=1))


def test_a_refusal_quotes_only_the_start_of_a_long_value(saved):
    rewrite(saved, format=[0] * 5000)
    with pytest.raises(InputError, match=r"format \[0, 0.{,100}\.\.\.; this Warboard reads"):
        Replay.load(saved)
