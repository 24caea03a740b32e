"""With a list as `position`, each game draws its start by its seed."""

import json
from collections import Counter

import numpy as np
import pytest

from warboard.benchmarks import run_tournament, stored_game
from warboard.engine import Batch, Game, InputError, load_ruleset
from warboard.engine.play.ledger import Measure
from warboard.engine.tally import Tallier
from warboard.envs import GymEnv, Replay, SelfPlayEnv, make, make_parallel

GAME = "war-in-china"
STARTS = [None, {"round": 2}, {"round": 3}]


def first_round(seed, starts=STARTS):
    return Game(GAME, seed, position=starts).round


@pytest.mark.parametrize("game", [GAME, "wwii-half"])
def test_a_batch_draws_evenly_and_as_a_game_does(game):
    starts = [None, *(Game(game).position() | {"round": number} for number in (2, 3))]
    batch = Batch(game, 300, position=starts, max_rounds=3)
    for _ in range(2):  # the second time, after every game has restarted
        games = [batch.game(index) for index in range(300)]
        assert min(Counter(each.round for each in games)[n] for n in (1, 2, 3)) > 70
        for each in games[:20]:
            assert each.key == Game(batch.ruleset, each.seed, position=starts).key
        batch.run("random", 10**6, restart=False)


def test_a_replay_holds_only_the_position_that_was_drawn():
    seed = next(seed for seed in range(20) if first_round(seed) == 3)
    assert Replay.of(Game(GAME, seed, position=STARTS)).position == {"round": 3}


@pytest.mark.parametrize("maker", [make, make_parallel, GymEnv])
def test_an_environment_takes_a_list_as_a_keyword_and_in_a_reset(maker):
    env = maker(GAME, position=STARTS)
    others = [{"round": 3}, {"round": 2}]
    for seed in range(0, 12, 2):  # with an even seed, a single learner moves first
        env.reset(seed=seed, options={"position": others})
        assert env.game.round == first_round(seed, others)
        env.reset(seed=seed)
        assert env.game.round == first_round(seed)


def test_self_play_takes_a_list():
    env = SelfPlayEnv(GAME, 6, position=STARTS)
    env.reset(seed=0)
    assert [env.game(index).round for index in range(6)] == list(map(first_round, range(6)))


@pytest.mark.parametrize("maker", [Batch, make, GymEnv])
@pytest.mark.parametrize(
    ("starts", "message"),
    [
        ([], "a list of positions has 1 to 10,000, not 0"),
        ([None] * 10_001, "not 10,001"),
        ([[None]], "cannot hold another list"),
        ([None, {"round": 9}], r"position\[1\]: round: the game ends with round 3"),
    ],
)
def test_a_bad_list_is_refused_at_once(maker, starts, message):
    with pytest.raises(InputError, match=message):
        maker(GAME, position=starts)


def test_a_tournament_stores_the_list_and_replays_each_game_from_its_own(tmp_path):
    db, agents = tmp_path / "games.db", ["greedy", "random"]
    assert run_tournament(GAME, agents, games=12, db=db, position=STARTS)["position"] == STARTS
    stored = [stored_game(db, number) for number in range(12)]
    assert {json.dumps(each.position) for each in stored} == set(map(json.dumps, STARTS))
    assert all(each.replay().done for each in stored)
    with pytest.raises(InputError, match="began from"):
        run_tournament(GAME, agents, games=12, db=db, position=STARTS[:2])

    played = [each.seed for each in stored], [np.array(each.actions) for each in stored]
    forces = Tallier(load_ruleset(GAME), STARTS).tally_all(*played).ledgers[..., Measure.FORCES]
    assert (forces.any(axis=2).argmax(axis=1) + 1).tolist() == list(map(first_round, played[0]))


def test_the_command_and_a_tournaments_file_take_several(tmp_path, warboard):
    for number in (2, 3):
        (tmp_path / f"{number}.toml").write_text(f"round = {number}")
    flags = [word for n in (2, 3) for word in ("--position", tmp_path / f"{n}.toml")]
    results = warboard("tournament", GAME, "greedy", "random", "--games", 2, *flags, "--json").json
    assert results["position"] == STARTS[1:]
    (tmp_path / "cup.toml").write_text(
        f'game = "{GAME}"\nagents = ["greedy", "random"]\nposition = ["2.toml", "3.toml"]'
    )
    assert "from 2 given positions" in warboard("tournament", tmp_path / "cup.toml").out
