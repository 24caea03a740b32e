import csv
import re
from html.parser import HTMLParser

import pytest

from tests.benchmarks.tournament.players import Faulty
from warboard.benchmarks import run_tournament
from warboard.benchmarks.tournament import wording
from warboard.engine import load_ruleset

MARKUP, FORMULA, QUOTES = "<b>=1+1</b>", "=1+1", "\"><script>';DROP TABLE games;--"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported") / "new"
    results = run_tournament(
        load_ruleset("wwii-half", max_rounds=10),
        {MARKUP: "greedy", FORMULA: "random", QUOTES: Faulty()},
        games=20,
        anchor=MARKUP,
        html=folder / "report.html",
        csv=folder / "standings.csv",
        games_csv=folder / "games.csv",
    )
    return results, folder


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_report_shows_users_text_as_text_and_loads_nothing(exported):
    results, folder = exported
    page = Page((folder / "report.html").read_text())
    assert {MARKUP, FORMULA, QUOTES} <= set(page.texts)
    assert any("<i>lost</i>" in text for text in page.texts)
    assert not page.tags & {"b", "i", "script", "link", "img"}
    assert "src" not in page.attributes
    assert re.findall(r"href=(\S*?)>", (folder / "report.html").read_text()) == ['"#games"']
    assert any("--db games.sqlite" in text for text in page.texts)
    headings = {"Ratings", "Cross table", "Results by side", "Game lengths", "Endings", "Forfeits"}
    assert headings <= set(page.texts)
    assert all(f"{row['score']:.1%}" in page.texts for row in results["standings"])


def test_the_tables_hold_the_results_and_no_formula(exported):
    results, folder = exported
    standings, games = rows(folder / "standings.csv"), rows(folder / "games.csv")
    assert {row["agent"] for row in standings} == {MARKUP, f"'{FORMULA}", QUOTES}
    assert len(games) == results["games"]
    for row, standing in zip(standings, results["standings"], strict=True):
        sides = ("player_0", "player_1")
        won = [
            float(g[f"{side} score"]) for g in games for side in sides if g[side] == row["agent"]
        ]
        assert float(row["score"]) == standing["score"] == pytest.approx(sum(won) / len(won))
        assert float(row["rating"]) == standing["rating"]
    assert not any(cell.startswith("=") for row in standings + games for cell in row.values())


@pytest.mark.parametrize(
    ("against_b", "against_c", "words"),
    [
        ((0.55, 0.7), (0.6, 0.9), "a is best"),
        ((0.45, 0.7), (0.6, 0.9), "its lead over b is unproven"),
        ((0.55, 0.7), (0.1, 0.4), "but c beats it"),
        (None, (0.6, 0.9), "its lead over b is unproven. It did not meet b"),
        ((0.55, 0.7), None, "a is best"),
    ],
)
def test_a_lead_is_proven_only_against_every_other_agent(against_b, against_c, words):
    ratings = {"a": 100, "b": 60, "c": -160}
    standings = [
        {"agent": name, "rating": rating, "rating_interval": [rating - 50, rating + 50]}
        for name, rating in ratings.items()
    ]
    met = {"b": against_b, "c": against_c}.items()
    cells = {name: {"score": sum(ends) / 2, "score_interval": ends} for name, ends in met if ends}
    assert words in wording.lead(
        {"standings": standings, "cross_table": {"a": cells}, "test": None}
    )
