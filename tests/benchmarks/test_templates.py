"""The pages show the figures of the JSON."""

import re

import jinja2
import pytest

from tests.benchmarks.pages import Tables
from warboard.benchmarks import run_tournament, templates, tournament_stats
from warboard.benchmarks.stats import outputs, wording
from warboard.engine import load_ruleset
from warboard.envs.drawing.names import display_name


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cup")
    game, agents = load_ruleset("wwii-half", max_rounds=30), ["greedy", "greedy", "random"]
    results = run_tournament(game, agents, games=80, db=folder / "db", html=folder / "report")
    stats = tournament_stats(folder / "db")
    (folder / "stats").write_bytes(outputs.page(stats))
    return results, stats, folder


def span(interval):
    return f"{interval[0]:.1%} to {interval[1]:.1%}"


def test_the_report_has_the_figures_of_the_results(cup):
    results, _, folder = cup
    tables, standings = Tables(folder / "report").under, results["standings"]
    ratings, cross, sides = (
        tables[heading][0][1:] for heading in ("Ratings", "Cross table", "Results by side")
    )
    assert len(ratings) == len(cross) == len(sides) - 2 == len(standings)
    for row, rated, crossed, by_side in zip(standings, ratings, cross, sides, strict=False):
        assert rated[1] == crossed[1] == by_side[0] == row["agent"]
        shown = [int(number) for number in (rated[2], *rated[3].split(" to "))]
        assert shown == [round(number) for number in (row["rating"], *row["rating_interval"])]
        counts = [str(row[key]) for key in ("games", "wins", "draws", "losses")]
        assert rated[5:10] == [f"{row['score']:.1%}", *counts]
        cells = [results["cross_table"][row["agent"]].get(other["agent"]) for other in standings]
        assert crossed[2:] == [
            f"{cell['score']:.1%} {span(cell['score_interval'])}" if cell else "" for cell in cells
        ]
        assert by_side[1:] == [f"{cell['score']:.1%}" for cell in row["by_side"].values()]
    assert [int(row[1]) for row in tables["Endings"][0]] == list(results["endings"].values())


@pytest.mark.parametrize("page", ["report", "stats"])
def test_both_pages_have_the_figures_of_the_statistics(cup, page):
    _, stats, folder = cup
    tables = Tables(folder / page).under
    flows = "income", "bought", "lost", "destroyed", "attacks", "captures", "luck"
    assert [row[2:] for row in tables["By player"][0][1:]] == [
        [str(row["games"]), *(f"{row[flow]:z.1f}" for flow in flows)] for row in stats["totals"]
    ]
    assert [row[:4] for row in tables["Luck"][0][1:]] == [
        [row["agent"], f"{row['hits']:,}", f"{row['expected']:,.1f}", f"{row['deviations']:+.2f}"]
        for row in stats["luck"]
    ]
    assert [row[2:] for row in tables["Capitals"][0][1:]] == [
        [row["capital"], f"{row['fell']:.1%}", "", str(row["median_round"] or "")]
        for row in stats["capitals"]
    ]
    comparisons = [
        ("Won and lost games", "won", "lost", stats["differences"]),
        ("On the same side", "own", "other", [s for m in stats["matchups"] for s in m["sides"]]),
    ]
    for heading, first, second, sides in comparisons:
        gaps = [gap for side in sides for gap in side["largest"]]
        assert not all(gap["clear"] for gap in gaps)
        assert [row[2:5] for table in tables[heading] for row in table[1:]] == [
            [f"{g[first]:z.2f}", f"{g[second]:z.2f}", "* " * g["clear"] + f"{g['effect']:+.2f}"]
            for g in gaps
        ]
    assert any(gap["clear"] for gap in gaps)
    text = (folder / page).read_text()
    reasons = [reason for v in wording.verdicts(stats, display_name) for reason in v.reasons]
    assert reasons
    assert re.findall("<li>(.*?)</li>", text) == reasons


@pytest.mark.parametrize("page", ["report", "stats"])
def test_both_pages_use_the_games_own_words(cup, page):
    text = (cup[2] / page).read_text().partition("The game's config")[0]
    key = "Blue is player_0, Orange is player_1"
    assert key in text
    assert (
        re.findall(r"(?i)player_\d|\b(?:cities|hits|income|power)\b", text.replace(key, "")) == []
    )


@pytest.fixture
def fill(tmp_path, monkeypatch):
    monkeypatch.setattr(templates, "_HERE", tmp_path)
    (tmp_path / "stats").mkdir()

    def fill(text, **values):
        (tmp_path / "stats/page").write_text(text)
        return templates.render("page", **values).decode()

    return fill


@pytest.mark.parametrize("key", ["clear", "items", "values", "copy", "update"])
def test_a_key_is_never_taken_for_a_method(fill, key):
    for lookup in (f"row.{key}", f"row['{key}']"):
        text = f"{{{{ 'yes' if {lookup} else 'no' }}}}"
        assert fill(text, row={key: False}) == "no"
        with pytest.raises(jinja2.UndefinedError):
            fill(text, row={})


@pytest.mark.parametrize("text", ["{{ nothing }}", "{{ name.title }}", "{{ misspelt }}"])
def test_what_is_no_figure_is_not_shown(fill, text):
    with pytest.raises((TypeError, jinja2.UndefinedError)):
        fill(text, nothing=None, name="a")


def test_a_page_takes_any_text(fill):
    assert fill("{{ name }}", name="<\x01\udce9>") == "&lt;  &gt;"
