import dataclasses

import numpy as np
import pytest

from warboard.agents import load_agent
from warboard.agents.datasets import play_games, read_games
from warboard.engine import Game, InputError, View, load_ruleset


@pytest.mark.parametrize(("game", "rounds"), [("wwii-half-4p", 4), ("fall-of-france", 1)])
def test_a_saved_data_set_gives_every_decision_as_it_was_played(tmp_path, game, rounds):
    ruleset = load_ruleset(game, max_rounds=rounds)
    play_games(ruleset, ["greedy", "random"], 5, seed=7).save(tmp_path / "games")
    dataset = read_games(tmp_path / "games")
    games = [Game(ruleset, seed) for seed in dataset.seeds.tolist()]
    greedy, paid = load_agent("greedy", ruleset), []
    for step in dataset.decisions(size=2):
        for index, seat, observation, mask, action, result in zip(*step, strict=True):
            played = games[index]
            assert (played.seat, played.mask().tolist()) == (seat, mask.tolist())
            assert np.array_equal(played.observe(), observation)
            if dataset.agents[dataset.players[index, seat]] == "greedy":
                assert greedy.act(View.of(played))[0] == action
            paid.append((played, seat, result))
            played.step(action)
    assert all(played.done for played in games)
    assert all(played.results[seat] == result for played, seat, result in paid)
    assert dataset.players[:, 0].tolist() == [0, 1, 0, 1, 0]


def test_data_sets_of_neighbouring_seeds_share_no_game_and_a_longer_one_begins_alike():
    ruleset = load_ruleset("wwii-half", max_rounds=2)
    first, second, longer = (
        play_games(ruleset, ["random"], games, seed) for games, seed in [(9, 0), (9, 1), (300, 0)]
    )
    assert len({*longer.seeds, *second.seeds}) == 309
    assert np.array_equal(longer.actions[: len(first.actions)], first.actions)


def test_a_spoilt_data_set_is_refused(tmp_path):
    dataset, path = (
        play_games(load_ruleset("wwii-half", max_rounds=2), ["random"], 2),
        tmp_path / "g",
    )
    dataset.save(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="cannot be read as a data set"):
        read_games(path)
    dataclasses.replace(dataset, lengths=dataset.lengths + 1).save(path)
    with pytest.raises(InputError, match="actions has the wrong shape"):
        read_games(path)
    dataclasses.replace(dataset, lengths=dataset.lengths + np.array([-1, 1])).save(path)
    with pytest.raises(InputError, match=r"does not end with its last action|game 1"):
        list(read_games(path).decisions())


def test_the_command_writes_a_new_file_and_never_overwrites(warboard, tmp_path):
    arguments = "export", "wwii-half", "greedy", "--games", 3, "--out", tmp_path / "games"
    report = warboard(*arguments, "--set", "max_rounds=2", "--json").json
    assert report["decisions"] == len(read_games(tmp_path / "games").actions)
    again = warboard(*arguments)
    assert (again.status, "holds a data set" in again.err) == (2, True)
    assert read_games(tmp_path / "games").ruleset.config["max_rounds"] == 2
