"""Which games share a seed, and who may see them."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.benchmarks.tournament.players import Spy
from warboard.agents import Agent, load_agent
from warboard.benchmarks import run_tournament
from warboard.benchmarks.tournament import on_ray, stand_ins
from warboard.benchmarks.tournament.entrants import enter
from warboard.benchmarks.tournament.schedule import Lineup, fixtures
from warboard.benchmarks.tournament.starts import Start
from warboard.engine import View, load_ruleset

SPY = f"{Path(__file__).with_name('players.py')}:Spy"


def short(game="wwii-half"):
    return load_ruleset(game, max_rounds=4)


def seeds_in(db):
    with closing(sqlite3.connect(db)) as connection:
        rows = connection.execute("SELECT seed FROM games ORDER BY lineup, number")
        return [seed for (seed,) in rows]


def forfeits(game, agents, **options):
    return run_tournament(short(game), agents, games=12, **options)["endings"]["forfeit"]


@pytest.mark.parametrize(
    ("game", "others"),
    [("wwii-half", 1), ("wwii-half", 3), ("wwii-half-4p", 1), ("wwii-half-4p", 4)],
)
def test_no_object_made_from_a_spec_meets_a_seed_twice(game, others):
    assert forfeits(game, [SPY, *["random"] * others]) == 0


def test_nor_when_few_objects_and_seeds_are_kept(monkeypatch):
    monkeypatch.setattr(stand_ins, "_MOST_KEPT", 2)
    monkeypatch.setattr(stand_ins, "_MOST_SEEDS", 3)
    assert forfeits("wwii-half", [SPY, "random", "random"]) == 0


def test_nor_in_a_process_of_its_own():
    assert forfeits("wwii-half", [Spy(), "random", "random"], time_limit=60) == 0


def test_nor_over_the_tasks_of_a_ray_worker(monkeypatch):
    monkeypatch.setattr(on_ray, "_loaded", {})
    specs = [(entrant.spec, entrant.fingerprint) for entrant in enter([SPY, "random"], short())]
    for fixture in [*fixtures([Lineup(1, (0, 1), 2)], 0, 2)] * 2:
        reports, _ = on_ray._play_part(Start(short()), specs, [fixture], False, None)
        assert [game.ending for report in reports for game in report.games] == ["tiebreak"]


def test_an_agent_given_as_an_object_never_has_them_in_one_view():
    assert forfeits("wwii-half", [Spy(remembers=False), "random", "random"]) == 0
    assert forfeits("wwii-half", [Spy(), "random", "random"]) > 0


def test_own_seeds_are_shared_by_no_two_games(tmp_path):
    agents = [Spy(), "random", "random"]
    assert forfeits("wwii-half", agents, own_seeds=True, db=tmp_path / "own") == 0
    assert len(set(seeds_in(tmp_path / "own"))) == 36


class Steady(Agent):
    """`greedy`, with nothing left to its own chance."""

    def act(self, view):
        games = [view.game(row).clone(seed=0) for row in range(len(view))]
        return load_agent("greedy", view.ruleset).act(View.of(games))


@pytest.mark.parametrize("game", ["wwii-half", "wwii-half-4p"])
def test_an_agent_against_itself_has_a_seed_for_each_game(game, tmp_path):
    agent = Steady()
    run_tournament(short(game), [agent, agent], games=8, db=tmp_path / "games")
    assert len(set(seeds_in(tmp_path / "games"))) == 8


def test_a_bot_that_draws_no_lots_plays_itself_without_copies():
    rules = load_ruleset("fall-of-france", max_rounds=1)
    assert run_tournament(rules, ["general", "general"], games=6)["distinct_games"] == 6


@pytest.mark.parametrize("agents", [["random", "random"], [Steady(), Steady()], [SPY, "greedy"]])
def test_all_others_share_the_seed_of_a_set(agents, tmp_path):
    run_tournament(short(), agents, games=4, db=tmp_path / "games")
    first, again, second, again_second = seeds_in(tmp_path / "games")
    assert first == again != second == again_second
