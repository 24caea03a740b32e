"""Boards that extend the bare rules and name their own powers. The manual's are the examples."""

import random
from collections import Counter

import pytest
import tomli_w

from tests.test_docs import ROOT, write_files
from warboard.agents import load_agent
from warboard.configs.errors import InputError
from warboard.engine import Game, View, load_ruleset
from warboard.engine.anniversary.words import prompts
from warboard.engine.ruleset import restore_ruleset
from warboard.envs import drawing, make
from warboard.envs.drawing import palette, pictures
from warboard.envs.replays import Replay

HISTORICAL = {"red": "germany", "blue": "soviet_union"}
WARSHIPS = {"destroyer", "cruiser", "carrier", "battleship"}
GOALS = [
    {"side": "axis", "zones": ["Strait"], "destroy": "infantry"},
    {"side": "allies", "preserve": "1 tank", "lead": 5},
]


@pytest.fixture(autouse=True)
def boards(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(ROOT / "docs" / "boards.md")


def renamed(names, sides=True):
    config = load_ruleset("strait.toml").config
    config["order"] = [names[power] for power in config["order"]]
    config["powers"] = {
        names[name]: {key: value for key, value in power.items() if sides or key != "side"}
        for name, power in config["powers"].items()
    }
    return restore_ruleset("renamed", config)


@pytest.mark.parametrize(
    "names", [{"red": "Red Army", "blue": "china"}, {"red": "soviet_union", "blue": "germany"}]
)
def test_names_change_nothing_but_the_words(names):
    """B-TURN-1: the rules treat a board's own powers like Germany and the Soviet Union."""
    own, borrowed = Game(renamed(names), 1), Game(renamed(HISTORICAL, sides=False), 1)
    chance, told = random.Random(1), []
    while not own.done:
        assert own.observe().tobytes() == borrowed.observe().tobytes()
        action = chance.choice(own.legal_actions())
        assert prompts.prompt(own, whole=False)
        assert prompts.label(own, action)
        own.step(action)
        borrowed.step(action)
        told += own.log
        if (position := own.position())["resumable"]:
            assert Game(own.ruleset, position=position).position() == position
    assert own.results.tolist() == borrowed.results.tolist()
    assert {event.power for event in told[:-1]} == set(names.values())
    assert own.position()["powers"][names["red"]]["side"] == "axis"


def test_a_position_names_them_in_any_spelling():
    position = {"turn": "BLUE", "regions": {"field": {"owner": "Blue", "units": {"Blue": "1 tk"}}}}
    game = Game("duel.toml", position=position)
    assert game.question.startswith("Blue: buy what")
    assert game.position()["regions"]["Field"]["units"] == {"blue": {"tank": 1}}
    with pytest.raises(
        InputError, match=r"unknown power 'germany'; choose from red, blue, neutral"
    ):
        Game("duel.toml", position={"turn": "germany"})


def test_three_powers_a_side_and_no_capitals_or_cities(tmp_path):
    sides = dict(zip("abcdef", ["allies", "axis"] * 3, strict=True))
    ring = [name.upper() * 2 for name in sides]
    bare = {"extends": "bare-rules", "max_rounds": 1}
    bare["regions"] = {
        name: {"ipc": 2, "borders": [ring[n - 1], ring[(n + 1) % 6]]} for n, name in enumerate(ring)
    }
    bare["powers"] = {
        name: {"side": side, "territories": [home], "units": {home: "2 inf"}}
        for (name, side), home in zip(sides.items(), ring, strict=True)
    }
    bare |= {"order": list(sides), "goal": {"side": "axis", "lead": 0}}
    (tmp_path / "ring.toml").write_text(tomli_w.dumps(bare))
    game = Game("ring.toml")
    assert dict(zip(game.ruleset.seats, game.ruleset.sides, strict=True)) == sides
    assert game.position()["powers"]["e"]["at_war"] == ["b", "d", "f"]
    asked = []
    while not game.done:
        asked.append(game.ruleset.seats[game.seat])
        game.step("done")
    assert list(dict.fromkeys(asked)) == list(sides)
    assert game.results.tolist() == [-1, 1] * 3
    assert len(set(pictures.painter_of(game.ruleset).colours.values())) == 6
    with pytest.raises(InputError, match=r"powers\.g: a side can have at most three powers"):
        load_ruleset("ring.toml", powers={"g": {"side": "axis"}})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"powers": {"red": {"side": "red"}}}, 'powers.red: side: must be "axis" or "allies"'),
        ({"powers": {"red": {"side": False}}}, "powers.red: needs a side"),
        ({"powers": {"red": {"side": "allies"}}}, "order: needs a power of each side"),
        ({"powers": {"red": {"colour": "red"}}}, 'a colour is written as "#b5400a"'),
        ({"powers": {"axis": {"side": "axis"}}}, "is not axis, allies or neutral"),
        ({"powers": {"<b>": {"side": "axis"}}}, "a power's name is a letter"),
        ({"order": ["red", "bleu"]}, "unknown power 'bleu'; did you mean 'blue'"),
        ({"victory_cities": False}, "a game needs a way to win"),
        ({"edition": "1939"}, "play by the base edition"),
    ],
)
def test_what_cannot_be_played_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        load_ruleset("duel.toml", **change)


def test_a_power_without_a_side_or_a_misspelt_base_is_told_what_would_do(tmp_path):
    with pytest.raises(InputError, match="a power of your own needs side = "):
        renamed({"red": "red", "blue": "blue"}, sides=False)
    (tmp_path / "bare.toml").write_text('extends = "bare-rule"')
    with pytest.raises(InputError, match="did you mean 'bare-rules'"):
        load_ruleset("bare.toml")


def _meets(goal, position, costs):
    """Whether each part of a goal is met, as the rules pages have it: the force to keep first."""
    side = {name: power["side"] == goal["side"] for name, power in position["powers"].items()}
    forces, material, held = [Counter(), Counter()], 0, 0
    for name, region in position["regions"].items():
        for power, force in region["units"].items():
            forces[side[power]].update(force)
        navies = {side[power] for power, force in region["units"].items() if WARSHIPS & set(force)}
        held += name in goal.get("zones", ()) and navies == {True}
        held += name in goal.get("territories", ()) and side[region["owner"]]
    for name, power in position["powers"].items():
        worth = power["cash"] + sum(costs[kind] * n for kind, n in power["unplaced"].items())
        material += worth if side[name] else -worth
    material += sum(
        cost * (forces[True][kind] - forces[False][kind]) for kind, cost in costs.items()
    )
    return (
        Counter(goal.get("preserve")) <= forces[True],
        held >= goal.get("needed", 0),
        not any(forces[False][kind] for kind in goal.get("destroy", ())),
        material >= goal.get("lead", material),
    )


def test_random_goals_end_random_games_as_the_rules_say():
    """S-GOAL-1 to S-GOAL-7."""
    chance, endings = random.Random(0), Counter()
    for seed in range(60):
        parts = [
            {"territories": ["Hill", "Field"], "zones": ["Strait"], "needed": chance.randint(1, 3)},
            {"destroy": [chance.choice(["tank", "cruiser", "transport"])]},
            {"preserve": {chance.choice(["infantry", "tank"]): chance.randint(1, 2)}},
            {"lead": chance.randint(-20, 20)},
        ]
        goal = {"side": chance.choice(["axis", "allies"])}
        for part in chance.sample(parts, chance.randint(1, 2)):
            goal |= part
        game = Game("strait.toml", seed, max_rounds=4, goal=goal)
        while not game.done:
            game.step(chance.choice(game.legal_actions()))
        costs = {kind: unit["cost"] for kind, unit in game.ruleset.config["units"].items()}
        met = _meets(goal, game.position(), costs)
        assert (game.log[-1].power == goal["side"]) == all(met)
        early = all(met) and "lead" not in goal and set(goal) != {"side", "preserve"}
        assert game.round == 4 or early or not met[0]
        endings[all(met), game.round == 4] += 1
    assert len(endings) == 4


def test_pictures_have_their_names_and_colours():
    game = Game("strait.toml")
    assert pictures.painter_of(game.ruleset).colours == {"red": "#b5400a", "blue": "#0060b0"}
    assert "#0060b0" in drawing.svg(game)
    assert "Blue: 1 cruiser" in drawing.text(game)
    recoloured = load_ruleset("war-in-china", powers={"china": {"colour": "#123456"}})
    colours = pictures.painter_of(recoloured).colours
    assert colours == {"japan": palette.POWERS["japan"], "china": "#123456"}


def test_an_environment_names_its_agents_after_them():
    assert make("landing.toml").possible_agents == ["red_0", "blue_0"]


@pytest.mark.parametrize("name", ["random", "greedy", "general", "search", "expert"])
def test_every_agent_plays_them_and_a_replay_holds_the_board(name, tmp_path):
    rulesets = [load_ruleset("strait.toml", max_rounds=3, goal=goal) for goal in GOALS]
    for ruleset in (load_ruleset("duel.toml"), load_ruleset("landing.toml"), *rulesets):
        game, agent = Game(ruleset, 2), load_agent(name, ruleset)
        while not game.done:
            game.step(agent.act(View.of(game))[0])
        assert sorted(game.results) in ([-1, 1], [0, 0])
    Replay.of(game).save(tmp_path / "game.json")
    for source in tmp_path.glob("*.toml"):
        source.unlink()
    assert Replay.load(tmp_path / "game.json").game().position() == game.position()
