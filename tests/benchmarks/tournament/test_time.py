"""The time limit, and the time that agents take. The limits are far from any honest decision."""

import itertools
import shutil
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from tests.benchmarks.tournament.players import Faulty, Hanging, Passer
from warboard.benchmarks import run_study, run_tournament, stored_game
from warboard.benchmarks.tournament import referee
from warboard.benchmarks.tournament.agent_process import AgentProcess, place_of_hang
from warboard.benchmarks.tournament.entrants import enter
from warboard.benchmarks.tournament.runner import Runner
from warboard.benchmarks.tournament.schedule import Lineup, scheduled_games
from warboard.benchmarks.tournament.starts import Start
from warboard.configs import InputError
from warboard.engine import Batch, View, load_ruleset

PLAYERS = Path(__file__).with_name("players.py")
FIXTURES = Path(__file__).parents[2] / "fixtures"
GAMES, RARITY = 4, 25


def short():
    return load_ruleset("wwii-half", max_rounds=4)


def games_of(agent, db, **options):
    run_tournament(short(), {"a": agent, "b": "random"}, games=GAMES, db=db, **options)
    return [stored_game(db, number) for number in range(GAMES)]


@pytest.mark.parametrize(
    ("agent", "reason"),
    [
        (f"{PLAYERS}:Hanging:rarity={RARITY}", "took more than 1.5 s for a decision"),
        (Hanging("holds the GIL", RARITY), "took more than 1.5 s for a decision (__init__.py, "),
        (Hanging("dies", RARITY), "its process ended with status 7"),
        (Faulty("raises", RARITY), "RuntimeError: <i>lost</i>"),
        (Faulty("illegal", RARITY), "is illegal: "),
    ],
    ids=["loops", "holds the GIL", "dies", "raises", "illegal"],
)
def test_a_hang_forfeits_that_game_and_the_rest_play_on(agent, reason, tmp_path):
    expected = games_of(Faulty(rarity=RARITY), tmp_path / "free")
    limited = games_of(agent, tmp_path / "limited", time_limit=1.5 if "took" in reason else 60)
    assert [(g.actions, g.ending) for g in limited] == [(g.actions, g.ending) for g in expected]
    reasons = [game.reason for game in limited if game.reason]
    assert 0 < len(reasons) < GAMES
    assert all(reason in found for found in reasons)


@pytest.mark.parametrize(
    ("stack", "place"),
    [
        ('  File "a/mine.py", line 7 in act\n  File "b.py", line 1 in f\n', " (mine.py, line 7)"),
        ("  <no Python frame>\n", ""),
        ("  File ", ""),
    ],
)
def test_a_hang_is_placed_in_the_main_thread_or_nowhere(stack, place):
    heading = "Thread 0x1 (most recent call first):\n"
    other = '  File "threading.py", line 327 in wait\n\n'
    assert place_of_hang(heading + other + heading + stack) == place


def test_an_agent_in_its_own_process_sees_what_a_free_one_does_and_may_print(tmp_path, capfd):
    class Watcher(Passer):
        def act(self, view):
            print("thinking")
            sums = view.observations.reshape(len(view), -1).sum(1, dtype=np.int64)
            legal = [view.game(row).legal_actions() for row in range(len(view))]
            return [each[n % len(each)] for each, n in zip(legal, sums ^ view.seeds, strict=True)]

    limited = games_of(Watcher(), tmp_path / "limited", time_limit=60)
    assert "thinking" in capfd.readouterr().err
    assert limited == games_of(Watcher(), tmp_path / "free")
    assert not any(game.reason for game in limited)


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [(60, None, "under a time limit of 60 s"), (None, 60, "with no time limit"), (60, 30, "60 s")],
)
def test_games_under_another_time_limit_are_refused(first, second, cause, tmp_path):
    db = tmp_path / "games"
    games_of(Passer(), db, time_limit=first)
    games_of(Passer(), db, time_limit=first)
    with pytest.raises(InputError, match=f"agent a played its games .*{cause}"):
        games_of(Passer(), db, time_limit=second)
    for limit in (first, second):  # it does not apply to these
        run_tournament(short(), {"b": "random", "c": "greedy"}, games=2, db=db, time_limit=limit)


def test_in_a_study_another_time_limit_makes_another_arm(tmp_path):
    def lineup(agent, limit):
        options = {"against": "random", "games": 1, "db": tmp_path / "study", "time_limit": limit}
        return run_study(short(), agent, **options)["arms"][0]["lineup"]

    assert [lineup(Passer(), limit) for limit in (None, 60, None, 60)] == [1, 2, 1, 2]
    assert [lineup("greedy", limit) for limit in (None, 60)] == [3, 3]


def test_a_file_of_format_2_knows_its_time_limit_from_its_forfeits(tmp_path):
    db = shutil.copy(FIXTURES / "tournament-2-sets.sqlite", tmp_path)
    agents = {"hesitant.py": FIXTURES / "hesitant.py", "random": "random"}
    with pytest.raises(InputError, match="under a time limit of 1 s"):
        run_tournament(short(), agents, games=4, db=db)
    results = run_tournament(short(), agents, games=4, db=db, time_limit=1)
    assert results["endings"]["forfeit"] == 1


def test_waiting_for_an_opponent_does_not_count_against_the_limit():
    entrant, batch = enter([Passer(), "random"], short())[0], Batch(short(), 2)
    with closing(AgentProcess(entrant, short(), 1, len(batch))) as process:
        first = [action for action, *_ in process.answers(View(batch))]
        time.sleep(1.2)
        assert [action for action, *_ in process.answers(View(batch))] == first
    assert first == Passer().act(View(batch)).tolist()


def test_timing_changes_no_game_and_is_kept_with_them(tmp_path):
    agents = ["random", "search", Passer()]
    plain = run_tournament(short(), agents, games=60)
    timed = run_tournament(short(), agents, games=60, times=True, db=tmp_path / "games")
    assert timed == run_tournament(short(), agents, games=60, times=True, db=tmp_path / "games")
    assert all(row.pop("seconds_per_turn") > 0 for row in timed["standings"])
    assert timed == plain


def test_each_agent_is_charged_its_own_seconds_and_turns(monkeypatch):
    entrants = enter([Passer(), "random", "greedy"], short())
    lineups = [Lineup(1, (0, 1), 2), Lineup(2, (1, 2), 2)]
    ticks = itertools.count()
    monkeypatch.setattr(referee.time, "perf_counter", lambda: next(ticks) / 1024)
    reports = list(
        Runner(1, timed=True).play(Start(short()), entrants, scheduled_games(lineups, 0, 1))
    )
    turns, seconds = (sum(report.times[key] for report in reports) for key in ("turns", "seconds"))
    assert turns.tolist() == [8, 16, 8]
    assert seconds[0] == 16 / 1024  # a tick for each decision: to pass the move, and the raise
