"""A tournament's report and its statistics, in a browser."""

import re
import shlex

import pytest

from tests.web.support import MARKUP
from warboard.benchmarks import run_tournament, tournament_stats
from warboard.benchmarks.stats import outputs
from warboard.engine import Game, load_ruleset


def test_the_report_says_who_leads_and_how_to_watch_a_game(tab, tmp_path, warboard, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rules, agents = load_ruleset("wwii-half", max_rounds=5), {MARKUP: "random", "b": "random"}
    run_tournament(rules, agents, games=4, db="my cup.sqlite", html="cup.html")
    tab.open(tmp_path / "cup.html")
    assert re.search("is unproven|No agent is ahead", tab.text(".lead"))
    assert tab.page.locator("th", has_text=f"against{MARKUP}").count() == 1
    tab.tap(tab.page.locator("#games summary"))
    assert not tab.overflows()
    _, *command = shlex.split(tab.page.locator("#games code").last.inner_text())
    assert warboard(*command).status == 0
    tab.open(tmp_path / "game.html")
    assert MARKUP in tab.text("#powers")


@pytest.fixture(scope="module")
def statistics(tmp_path_factory):
    """The page of a tournament in which one agent wins no game."""
    folder = tmp_path_factory.mktemp("statistics")
    agents = {"first": "greedy", "second": "greedy", "weak": "random"}
    run_tournament("wwii-half", agents, games=20, seed=0, db=folder / "cup.sqlite")
    (folder / "stats.html").write_bytes(outputs.page(tournament_stats(folder / "cup.sqlite")))
    return folder / "stats.html"


def test_the_statistics_open_with_the_scores_and_why_each_opponent_won(tab, statistics):
    tab.open(statistics)
    assert re.fullmatch(r"Scores: \w+ [\d.]+%, \w+ [\d.]+%, weak 0.0%\.", tab.text(".lead"))
    assert tab.on_screen(".lead, body > h3:first-of-type") == [True, True]
    for winner in ("first", "second"):
        result = f"{winner} scored 100.0% against weak in 20 games"
        reasons = tab.text(f"h3:has-text({result!r}) + p + ul")
        assert reasons.startswith(f"{winner} had more chances to raise")
    assert not tab.overflows()


@pytest.mark.parametrize("screen", ["laptop"])
def test_the_statistics_name_the_players_as_the_play_page_does(tab, statistics):
    tab.play(Game("wwii-half"))
    names = re.findall("Blue|Orange", tab.text("#powers"))
    tab.open(statistics)
    assert tab.text(".key").split() == names == ["Blue", "Orange"]
    text = tab.text("body").replace("Blue is player_0, Orange is player_1", "")
    assert re.findall(r"(?i)player_\d|\b(?:cities|hits)\b", text) == []
