"""Who scored what against whom, and why."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from warboard.benchmarks import run_tournament, tournament_stats
from warboard.benchmarks.stats import replaying, wording
from warboard.benchmarks.stats.differences import FEATURES
from warboard.benchmarks.stats.matchups import Matchup
from warboard.benchmarks.stats.sums import Games, LuckSums, Moments
from warboard.engine import load_ruleset
from warboard.engine.play.ledger import Headings
from warboard.envs.drawing.names import ANNIVERSARY_MEASURES

FIXTURES = Path(__file__).parents[1] / "fixtures"
SIDES = ["axis", "allies"]
HEADINGS = Headings(["germany", "france"], SIDES, ["Berlin", "Paris"], ["army"], "IPCs")


def played(game, agents, games, folder, **options):
    results = run_tournament(load_ruleset(game, **options), agents, games=games, db=folder / "db")
    return results, tournament_stats(folder / "db")


@pytest.mark.parametrize("game", ["wwii-half", "wwii-half-4p"])
def test_scores_are_the_tournaments(game, tmp_path):
    results, stats = played(game, ["greedy", "greedy", "random"], 24, tmp_path, max_rounds=30)
    for row in results["standings"]:
        assert {key: row[key] for key in ("agent", "games", "score")} in stats["scores"]
    assert len(stats["matchups"]) == 3
    for row in stats["matchups"]:
        cell = results["cross_table"][row["agent"]][row["opponent"]]
        assert (row["games"], row["score"]) == (cell["games"], cell["score"])
        assert row["score"] >= 0.5
        assert row["wins"] + row["draws"] + row["losses"] + row["neither"] == row["games"]


def test_an_agent_that_never_wins_is_told_why(warboard, tmp_path):
    _, stats = played("wwii-half", ["random", "greedy"], 40, tmp_path)
    assert not any(side["largest"] for side in stats["differences"])
    (verdict,) = wording.verdicts(stats)
    assert (
        verdict.result
        == "greedy scored 100.0% against random in 40 games: 40 won, 0 drawn, 0 lost."
    )
    assert verdict.reasons[0].startswith("greedy had more chances to raise: 1.00 a round")
    assert "random lost its capital at some time in 100% of games" in verdict.reasons[-1]
    assert all(side["largest"][0]["clear"] for side in stats["matchups"][0]["sides"])
    assert warboard("stats", tmp_path / "db").out.splitlines()[1:4] == [
        "Scores: greedy 100.0%, random 0.0%.",
        "",
        verdict.result,
    ]


def test_the_reasons_are_the_means_of_the_rows(tmp_path):
    _, stats = played("aa-1941", ["greedy", "random"], 10, tmp_path, max_rounds=2)
    (matchup,) = stats["matchups"]
    for span, rounds in {"early": [1], "whole": [1, 2]}.items():
        reasons = {row["measure"]: row for row in matchup["reasons"][span]}
        for key, agent in {"own": matchup["agent"], "other": matchup["opponent"]}.items():
            rows = [r for r in stats["rows"] if r["agent"] == agent and r["round"] in rounds]
            for measure in ("income", "lost", "luck"):
                mean = sum(row[measure] for row in rows) / len(SIDES) / len(rounds)
                assert reasons[measure][key] == pytest.approx(mean, abs=0.01)


def test_wins_and_losses_against_different_opponents_are_not_compared(tmp_path):
    """Pooled, `greedy`'s wins would be those against `random`, and differ for that alone."""
    _, stats = played("wwii-half", ["greedy", "greedy", "random"], 40, tmp_path, max_rounds=60)
    own = {
        (row["side"], *row["opponents"]): row
        for row in stats["differences"]
        if row["agent"] == "greedy"
    }
    assert len(own) == 4
    for side in ("player_0", "player_1"):
        assert own[side, "random"]["won"] in range(18, 21)
        assert own[side, "random"]["largest"] == []
        assert own[side, "greedy#2"]["won"] + own[side, "greedy#2"]["lost"] <= 20


def test_the_figures_do_not_depend_on_batches_or_threads(tmp_path, monkeypatch):
    _, stats = played("wwii-half", ["greedy", "greedy", "random"], 30, tmp_path, max_rounds=20)
    monkeypatch.setattr(replaying, "_MOST_IN_A_BATCH", 7)
    monkeypatch.setattr(replaying.threads, "available", lambda: 3)
    assert_holds(tournament_stats(tmp_path / "db"), stats)


def assert_holds(found, expected):
    """`found` has all of `expected`, within rounding."""
    if isinstance(expected, dict):
        for key in expected:
            assert_holds(found[key], expected[key])
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_holds(*pair)
    else:
        assert found == pytest.approx(expected, abs=0.0011)


def test_for_two_agents_all_that_version_1_said_is_still_there(tmp_path):
    released = json.loads((FIXTURES / "stats-1.json").read_text())
    stats = tournament_stats(shutil.copy(FIXTURES / "tournament-2.sqlite", tmp_path))
    assert_holds(stats, released | {"version": 2})


def made_up(chance, agents, count, winner, **gains):
    """Games in which the Allies have far more of everything, and `a` has those gains a round."""
    features = chance.normal(50, 3, (count, 2, len(FEATURES))) + np.array([[0], [100]])
    for measure, gain in gains.items():
        features[:, agents.index("a"), FEATURES.index(measure)] += gain
    points = np.tile([float(agent == winner) for agent in agents], (count, 1))
    falls, dice = np.zeros((count, 2), int), np.zeros((count, 2, 3))
    return Games(agents, [], points, np.ones(count, int), falls, dice, features, features)


def verdict(seed=0, counts=(30, 30), winners="aa", **gains):
    matchup, chance = Matchup(("a", "b"), SIDES, HEADINGS), np.random.default_rng(seed)
    for agents, count, winner in zip([("a", "b"), ("b", "a")], counts, winners, strict=True):
        if count:
            matchup.add(made_up(chance, agents, count, winner, **gains))
    stats = {"matchups": [matchup.summary()], "labels": ANNIVERSARY_MEASURES}
    return wording.verdicts(stats | {"early": 3, "worth": "IPCs"})[0]


@pytest.mark.parametrize(
    ("gains", "beginnings"),
    [
        ({"lost": -20, "income": 8, "bought": 8}, ["a came off better", "a had more income"]),
        ({"lost": -8, "income": 20, "bought": 20}, ["a had more income", "a came off better"]),
        ({"lost": 20, "bought": 10}, ["a turned more of its income into units"]),
        ({"lost": -50, "income": 5, "bought": 5}, ["a came off better"]),
        ({"cities": 9, "luck": 9}, ["a held more victory cities", "a was luckier"]),
    ],
)
def test_reasons_favour_the_winner_and_come_largest_first(gains, beginnings):
    reasons = verdict(**gains).reasons
    assert len(reasons) == len(beginnings)
    assert all(map(str.startswith, reasons, beginnings))


def test_the_winner_may_be_either_agent():
    found = verdict(winners="bb", lost=20)
    assert (found.agent, found.opponent) == ("b", "a")
    assert found.reasons == ["b came off better in battle: it lost 101 IPCs a round, against 120."]


@pytest.mark.parametrize("counts", [(30, 30), (50, 10)])
def test_neither_chance_nor_a_richer_side_often_gives_a_reason(counts):
    assert sum(bool(verdict(seed, counts).reasons) for seed in range(200)) <= 12


@pytest.mark.parametrize(
    ("options", "remark"),
    [
        ({"winners": "ab"}, "Chance could explain"),
        ({"counts": (2, 2)}, "Chance could explain"),
        ({"counts": (4, 4)}, "takes more games"),
        ({"counts": (30, 0)}, "each agent on every side"),
    ],
)
def test_no_reason_is_given_without_the_games_for_it(options, remark):
    found = verdict(lost=-20, **options)
    assert found.reasons == []
    assert remark in found.remark


def test_among_many_agents_each_is_compared_with_the_next_above(tmp_path):
    _, stats = played("wwii-half", ["random"] * 5, 2, tmp_path, max_rounds=3)
    ranking = [row["agent"] for row in stats["scores"]]
    told = [{row["agent"], row["opponent"]} for row in wording.told(stats)]
    assert told == [set(ranking[rank : rank + 2]) for rank in range(4)]


def test_luck_seldom_passes_two_deviations_when_games_share_seeds():
    chance, past = np.random.default_rng(0), 0
    for _ in range(400):
        sums, excess = LuckSums(), chance.normal(size=50)
        for _ in range(2):
            dice = np.ones((50, 2, 3))
            dice[:, 0, 0] += excess
            games = made_up(chance, ("a", "b"), 50, "a")._replace(seeds=range(50), dice=dice)
            sums.add(games, 0, seeds_repeat=True)
        past += abs(sums.deviations) > 2
    assert 8 <= past <= 28


def test_moments_of_batches_are_those_of_the_whole():
    values, moments = np.random.default_rng(0).normal(1e6, 1, (30, 2)), Moments()
    for batch in np.split(values, [1, 1, 12]):
        moments.add(batch)
    assert moments.mean == pytest.approx(values.mean(0))
    assert moments.variance == pytest.approx(values.var(0, ddof=1))
