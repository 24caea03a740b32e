"""No game can be foreseen from another, and files of earlier formats keep their seeds."""

import hashlib
import shutil
import uuid
from dataclasses import replace
from pathlib import Path

import pytest

from tests.benchmarks.tournament.players import Spy
from tests.benchmarks.tournament.test_store import FIXTURES, query
from warboard.agents import load_agent
from warboard.agents.datasets import play_games
from warboard.benchmarks import run_study, run_tournament
from warboard.benchmarks.tournament import on_ray
from warboard.benchmarks.tournament.entrants import enter
from warboard.benchmarks.tournament.schedule import Lineup, scheduled_games
from warboard.benchmarks.tournament.starts import Start
from warboard.configs import InputError
from warboard.engine import load_ruleset

SPY = f"{Path(__file__).with_name('players.py')}:Spy"


def short(game="wwii-half"):
    return load_ruleset(game, max_rounds=4)


def seeds_in(db):
    return [seed for (seed,) in query(db, "SELECT seed FROM games ORDER BY lineup, number")]


@pytest.mark.parametrize(
    ("game", "others"), [("wwii-half", 3), ("wwii-half-4p", 1), ("wwii-half-4p", 4)]
)
def test_every_game_has_a_seed_of_its_own(game, others, tmp_path):
    db = tmp_path / "games"
    results = run_tournament(short(game), [Spy(), *["random"] * others], games=12, db=db)
    assert (results["endings"]["forfeit"], results["own_seeds"]) == (0, True)
    assert len(set(seeds_in(db))) == results["games"]


def test_no_two_commands_or_seeds_share_a_game(tmp_path):
    seeds = []
    for seed in (0, 1, 2):
        cup, study = tmp_path / f"cup{seed}", tmp_path / f"study{seed}"
        run_tournament(short(), ["random", "random"], games=20, seed=seed, db=cup)
        run_study(short(), "random", games=20, seed=seed, db=study)
        seeds += seeds_in(cup) + seeds_in(study)
        seeds += play_games(short(), ["random"], 20, seed).seeds.tolist()
    assert len(set(seeds)) == 180


def test_a_study_pairs_its_arms_only_for_agents_that_cannot_remember(tmp_path):
    db, options = tmp_path / "study", {"sweep": {"max_rounds": [2, 3]}, "games": 4}
    arms = run_study(short(), "random", strategies=[Spy(), SPY], db=db, **options)["arms"]
    assert [arm["endings"]["forfeit"] for arm in arms] == [0] * 6
    seeds = seeds_in(db)
    assert seeds[:4] == seeds[12:16]  # the two arms of `random`
    assert len(set(seeds)) == 4 * 5
    arms = run_study(short(), "random", against=Spy(), **options)["arms"]
    assert [arm["endings"]["forfeit"] for arm in arms] == [0, 0]


def test_a_ray_worker_makes_its_agents_anew_for_each_run(monkeypatch):
    monkeypatch.setattr(on_ray, "_loaded", {})
    unloaded = [replace(entrant, agent=None) for entrant in enter([SPY, "random"], short())]
    games = list(scheduled_games([Lineup(1, (0, 1), 2)], 0, 2))

    def endings(run):
        reports, _ = on_ray._play_part(run, Start(short()), unloaded, games, False, None)
        return {game.ending for report in reports for game in report.games}

    run = uuid.uuid4()
    assert endings(uuid.uuid4()) == endings(run) == {"tiebreak"}
    assert endings(run) == {"forfeit"}


def digest_of_games(db):
    rows = query(db, "SELECT seed, digest FROM games ORDER BY lineup, number")
    return hashlib.sha256(repr(rows).encode()).hexdigest()[:16]


def test_the_reference_bots_continue_a_file_of_format_2_as_its_release_did(tmp_path):
    db = shutil.copy(FIXTURES / "tournament-2-sets.sqlite", tmp_path)
    agents = ["random", "greedy", "search", "search:simulations=8"]
    with pytest.raises(InputError, match="without --own-seeds"):
        run_tournament(short(), agents, games=4, db=db, own_seeds=True)
    assert not run_tournament(short(), agents, games=4, db=db)["own_seeds"]
    assert digest_of_games(db) == "948ca4728381511d"


def test_and_so_do_those_of_the_anniversary_games(tmp_path):
    db = shutil.copy(FIXTURES / "tournament-2-anniversary.sqlite", tmp_path)
    rules = load_ruleset("fall-of-france", max_rounds=1)
    specs = ["random", "greedy", "general", "search", "general:axis=london-first"]
    agents = {spec: spec for spec in specs}
    agents |= {"object": load_agent("general", rules), "again": "general"}
    run_tournament(rules, agents, games=4, db=db)
    assert digest_of_games(db) == "605dfdf8fdcf6b86"


def test_in_such_a_file_a_users_agent_still_meets_no_seed_twice(tmp_path):
    db = shutil.copy(FIXTURES / "tournament-2-sets.sqlite", tmp_path)
    results = run_tournament(short(), [Spy(), "random", "greedy"], games=4, db=db)
    assert results["endings"]["forfeit"] == 0
