"""Strategy files."""

import pickle
from pathlib import Path

import pytest

from warboard.agents import load_agent
from warboard.agents.anniversary.strategy import load_strategy
from warboard.configs import InputError
from warboard.configs.files import shipped
from warboard.engine import Batch, View

FIXTURE = Path(__file__).parents[2] / "fixtures" / "strategy-v1.toml"


def opening(agent, game="aa-1939", decisions=1200):
    batch, actions = Batch(game, 1, seed=3), []
    agent = load_agent(agent, game) if isinstance(agent, str | Path) else agent
    for _ in range(decisions):
        actions.append(int(agent.act(View(batch))[0]))
        batch.step(actions[-1:])
    return tuple(actions)


def test_a_version_1_file_changes_only_what_it_names():
    strategy, default = load_strategy(FIXTURE), load_strategy("balanced")
    assert (strategy.side, strategy.odds, strategy.guard) == ("axis", 0.9, default.guard)
    assert strategy.focus == default.focus | {"soviet_union": 3}
    assert strategy.army == default.army | {"tank": 500}


def test_a_file_is_an_agent_for_its_own_side():
    assert opening(FIXTURE) == opening(f"general:axis={FIXTURE}") != opening("general")


def test_the_shipped_strategies_all_play_differently():
    games = set()
    for name in shipped("strategies"):
        side = "allies" if load_strategy(name).side == "allies" else "axis"
        games.add(opening(f"general:{side}={name}"))
    assert len(games) == len(shipped("strategies")) == 6


def test_an_agent_can_be_sent_to_another_process():
    agent = load_agent(FIXTURE, "aa-1939")
    assert opening(agent) == opening(pickle.loads(pickle.dumps(agent)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("odds = 0.5", "format"),
        ("format = 2", "format"),
        ("format = 1\nodds = 1.5", "odds"),
        ("format = 1\nmarch = 0", "march"),
        ("format = 1\nnavy = nan", "navy"),
        ("format = 1\ncaution = true", "caution"),
        ("format = 1\ncuation = 1", "caution"),
        ("format = 1\nfocus = { prussia = 2 }", "prussia"),
        ("format = 1\narmy = { tank = -1 }", "tank"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=f"mine.toml.*{cause}"):
        load_agent(tmp_path / "mine.toml", "aa-1939")


@pytest.mark.parametrize(
    ("spec", "game", "cause"),
    [
        ("general:axis=europe-first", "aa-1939", "a strategy for the allies"),
        ("general:axis=3", "aa-1939", "name or path"),
        ("general:allies=europe", "aa-1939", "europe-first"),
        (FIXTURE, "wwii-half", "plays the Anniversary games"),
    ],
)
def test_a_strategy_is_refused_where_it_does_not_belong(spec, game, cause):
    with pytest.raises(InputError, match=cause):
        load_agent(spec, game)
