"""The README's example runs, and no link between the pages is broken."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def run_examples(page):
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S):
        exec(code, names)
    return names


def test_the_readmes_example_plays_a_game_to_its_end():
    env = run_examples("README.md")["env"]
    assert env.game.done
    assert not env.agents


def test_the_anniversary_pages_examples_run():
    names = run_examples("docs/anniversary.md")
    assert names["game"].question == "Germany: combat move from where?"
    assert names["rows"].shape == (162, 128)
    assert names["facts"].shape == (859,)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
