import threading

import numpy as np
import pytest

from tests.benchmarks.tournament.players import Counter, Faulty, Passer
from warboard.agents import RandomAgent
from warboard.benchmarks import run_tournament, stored_game
from warboard.benchmarks.tournament import referee
from warboard.configs import InputError
from warboard.configs.files import shipped
from warboard.engine import load_ruleset


def short(game="wwii-half", rounds=10):
    return load_ruleset(game, max_rounds=rounds)


def by_name(results):
    return {row["agent"]: row for row in results["standings"]}


def points(stored):
    """Each side's part of the point, from playing the game again."""
    game = stored.replay()
    assert game.ending.name.lower() == stored.ending
    results = dict(zip(stored.ruleset.sides, game.results.tolist(), strict=True))
    winners = [side for side, result in results.items() if result == max(results.values())]
    return {side: (side in winners) / len(winners) for side in results}


@pytest.mark.parametrize("game", shipped("games"))
def test_the_standings_are_what_replaying_every_game_gives(game, tmp_path):
    ruleset = short(game, 200 if game.startswith("wwii-half") else 2)  # thousands of decisions
    db = tmp_path / "games.sqlite"
    results = run_tournament(ruleset, ["random:name=a", "random:name=b"], games=8, db=db)

    by_side = {agent: {side: [] for side in ruleset.sides} for agent in "ab"}
    for number in range(8):
        stored = stored_game(db, number)
        for side, point in points(stored).items():
            by_side[stored.agents[side]][side].append(point)
    assert (results["games"], results["distinct_games"]) == (8, 8)
    for agent, row in by_name(results).items():
        assert row["score"] == pytest.approx(sum(map(sum, by_side[agent].values())) / 8, abs=1e-4)
        assert row["by_side"] == {
            side: {"games": 4, "score": pytest.approx(np.mean(won), abs=1e-4)}
            for side, won in by_side[agent].items()
        }


@pytest.mark.parametrize(("game", "others"), [("wwii-half", 1), ("wwii-half-4p", 3)])
def test_the_stronger_agent_comes_first_from_every_seat(game, others):
    results = run_tournament(game, ["random"] * others + ["greedy"], games=40)
    best, *rest = results["standings"]
    assert best["agent"] == "greedy"
    assert min(side["score"] for side in best["by_side"].values()) >= 0.9
    assert best["rating_interval"][0] > max(row["rating"] for row in rest)
    assert results["cross_table"]["random"]["greedy"]["score"] < 0.1
    assert sum(row["score"] for row in results["standings"]) == pytest.approx(1, abs=1e-3)
    assert results["ended_by_rules"] == results["endings"]["rules"] > 0


def test_results_depend_on_the_seed_and_not_on_batches_or_threads(monkeypatch):
    def run(**options):
        return run_tournament(short(), ["random", "random", "greedy"], games=100, **options)

    wide = run(threads=2)
    assert wide["distinct_games"] == 300
    assert run(seed=1)["standings"] != wide["standings"]
    monkeypatch.setattr(referee, "_MOST_GAMES", 7)
    assert run(threads=1) == wide


def test_copies_of_one_game_are_counted_and_prove_nothing():
    results = run_tournament(short(), [Passer(), Passer()], games=80)
    assert (results["games"], results["distinct_games"], results["ended_by_rules"]) == (80, 1, 0)
    assert results["rounds"]["games"] == {"10": 80}
    for row in results["standings"]:
        assert (row["score"], row["draws"]) == (0.5, 80)
        assert row["score_interval"][1] - row["score_interval"][0] > 0.5


def test_a_truncated_game_is_shared_by_those_still_in():
    ruleset = load_ruleset("wwii-half-4p", max_rounds=2, tiebreak="none")
    results = run_tournament(ruleset, ["random"] * 4, games=5)
    assert results["games"] == results["endings"]["truncated"] == 8
    assert [row["score"] for row in results["standings"]] == [0.25] * 4


def test_a_gauntlet_plays_only_the_first_agents_games():
    results = run_tournament(
        short(), ["greedy", "random", "random"], format="Gauntlet", games=10, anchor="random"
    )
    rows = by_name(results)
    assert [rows[name]["games"] for name in ("greedy", "random", "random#2")] == [20, 10, 10]
    assert list(results["cross_table"]["random"]) == ["greedy"]
    assert rows["random"]["rating_interval"] == [0, 0]


@pytest.mark.parametrize(
    ("agents", "accepted"), [(["greedy", "random"], "elo1"), (["random", "greedy"], "elo0")]
)
def test_a_match_stops_when_its_test_decides(agents, accepted, tmp_path):
    def run(**options):
        return run_tournament(short(rounds=30), agents, format="match", **options)

    results = run(db=tmp_path / "games.sqlite")
    assert results["test"]["accepted"] == accepted
    assert results["games"] < 200
    assert run(db=tmp_path / "games.sqlite") == results
    assert run(games=results["games"] - 2)["test"]["accepted"] is None


@pytest.mark.parametrize(("order", "accepted"), [(1, "elo1"), (-1, "elo0")])
def test_forfeits_decide_a_match(order, accepted):
    results = run_tournament(short(), [Passer(), Faulty(rarity=1)][::order], format="match")
    assert results["test"]["accepted"] == accepted
    assert results["games"] == results["distinct_games"] == results["endings"]["forfeit"] < 200
    assert results["standings"][0]["score_interval"][0] > 0.9


def test_a_match_of_copies_gives_up():
    results = run_tournament(short(rounds=2), [Passer(), Passer()], format="match")
    assert (results["test"]["accepted"], results["test"]["stalled"]) == (None, True)
    assert results["games"] == 402


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("raises", "RuntimeError: <i>lost</i> [2J (players.py, line"),
        ("exits", "SystemExit: 3"),
        ("illegal", "is illegal: "),
        ("negative", "action -1 is out of range"),
        ("floats", "must be integers, not float64"),
        ("nothing", "must have shape (1,), not shape ()"),
        ("short", "must have shape (1,), not shape (0,)"),
    ],
)
def test_a_fault_forfeits_that_game_and_no_other(fault, reason, tmp_path):
    run_tournament(short(), {"a": RandomAgent(), "b": "random"}, games=40, db=tmp_path / "sound")
    results = run_tournament(
        short(), {"a": Faulty(fault), "b": "random"}, games=40, db=tmp_path / "faulty"
    )
    forfeits = 0
    for number in range(40):
        sound, faulty = (stored_game(tmp_path / db, number) for db in ("sound", "faulty"))
        if faulty.ending == "forfeit":
            forfeits += 1
            assert reason in faulty.reason
            assert faulty.actions == sound.actions[: len(faulty.actions)]
            assert faulty.agents[faulty.ruleset.sides[faulty.replay().seat]] == "a"
        else:
            assert faulty.actions == sound.actions
    rows = by_name(results)
    assert 3 < forfeits < 25
    assert results["endings"]["forfeit"] == rows["a"]["forfeits"] == forfeits
    assert rows["b"]["forfeits"] == 0


def test_the_others_share_a_forfeited_game():
    results = run_tournament(short("wwii-half-4p"), [Faulty(rarity=1), *["random"] * 3], games=8)
    assert [row["score"] for row in results["standings"]] == [0.3333, 0.3333, 0.3333, 0]


def test_a_fault_that_no_single_game_repeats_is_still_a_forfeit():
    class OneAtATime(RandomAgent):
        def act(self, view):
            return [super().act(view).item()]

    results = run_tournament(short(), [OneAtATime(), "random"], games=8)
    assert by_name(results)["OneAtATime"]["forfeits"] == 8


def test_running_again_plays_only_what_is_missing(tmp_path):
    agents = {name: Counter() for name in "abc"}

    def run(names, games, **options):
        for agent in agents.values():
            agent.decisions = 0
        chosen = {name: agents[name] for name in names}
        results = run_tournament(short(), chosen, games=games, **options)
        return results, sum(agent.decisions for agent in agents.values())

    db = tmp_path / "games.sqlite"
    first, first_cost = run("ab", 10, db=db)
    assert run("ab", 10, db=db) == (first, 0)
    assert run("ba", 10, db=db)[1] == 0
    whole, whole_cost = run("abc", 20)
    assert run("abc", 20, db=db) == (whole, whole_cost - first_cost)
    assert run("ab", 10, db=db) == (first, 0)


@pytest.mark.parametrize(
    ("agents", "options", "message"),
    [
        (["random"], {}, "from 2 to 200 agents"),
        (["random", RandomAgent], {}, "a spec or an object"),
        (["random", "random:name=a\x1bb"], {}, "printable"),
        (["random"] * 2, {"games": 0}, "games: "),
        (["random"] * 2, {"seed": -1}, "seed: "),
        (["random"] * 2, {"format": "gantlet"}, "did you mean 'gauntlet'"),
        (["random"] * 2, {"anchor": "randon"}, "did you mean 'random'"),
        (["random"] * 2, {"test": {"elo1": 5}}, "only to the format `match`"),
        (["random"] * 2, {"format": "match", "test": {"elo0": 30}}, "less than elo1"),
        (["random"] * 2, {"html": "games.sqlite"}, "two different outputs"),
        (["random"] * 2, {"csv": "."}, "is a folder"),
        (["random"] * 2, {"threads": 0}, "threads must be"),
        (["random"] * 2, {"time_limit": 0}, "time_limit: "),
        (["random"] * 2, {"time_limit": float("nan")}, "time_limit: "),
        (["random"] * 2, {"position": {"rond": 2}}, "position: .*'rond'"),
        (["random"] * 2, {"position": "start.toml"}, "start.toml: No such file"),
        (["random"] * 2, {"position": 3}, "position: must be a table"),
        (["random", Counter(threading.Lock())], {"time_limit": 1}, "cannot be given the process"),
        (["random", RandomAgent()], {"ray": "local"}, "a spec, not an object"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(
    agents, options, message, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        run_tournament("wwii-half", agents, db="games.sqlite", **options)
    assert not list(tmp_path.iterdir())
