"""The replay page in a real browser, opened from disk."""

import re
from functools import cache

import pytest

from tests.envs.drawing.support import played
from tests.web.support import FORCES, MARKUP, ArmyCounter
from warboard.engine import EventKind, Game
from warboard.engine.anniversary.script import play
from warboard.envs import Replay
from warboard.envs.drawing import pictures
from warboard.web.analysis import Analyst, load_analyst
from warboard.web.timeline import replay_page


@cache
def small_game():
    replay = Replay.of(played("wwii-half", 10**5, seed=2, max_rounds=25), [MARKUP, "b"])
    return replay, replay_page(replay, Analyst(MARKUP, ArmyCounter()))


@cache
def large_game():
    replay = Replay.of(played("aa-1941", 10**5, max_rounds=2, seats="sides"), ["one", "two"])
    return replay, replay_page(replay)


def open_page(tab, folder, game):
    replay, page = game()
    (folder / "replay.html").write_text(page, encoding="utf-8")
    tab.open(folder / "replay.html")
    return replay


def moment(tab):
    return int(tab.page.input_value("#timeline"))


def shown_game(tab, replay):
    """The words on the board must be those of the position's own picture."""
    now = moment(tab)
    game = next(game for number, game in enumerate(replay.steps()) if number == now)
    layers = pictures.scene(game).board.layers
    words = [shape.words for layer in layers for shape in layer.shapes if hasattr(shape, "words")]
    assert tab.page.locator(".board text").all_text_contents() == words
    return game


def events_of(replay, kind):
    logs = enumerate(game.log for game in replay.steps())
    return [(moment, event) for moment, log in logs for event in log if event.kind == kind]


def test_stepping_the_log_battles_losses_and_charts(tab, tmp_path):
    replay = open_page(tab, tmp_path, large_game)
    marks = [(game.turns, game.round) for game in replay.steps()]
    tab.press("Next")
    assert moment(tab) == next(moment for moment, (turns, _) in enumerate(marks) if turns)
    assert tab.text("#mover") == "Round 1: Germany (one)"
    tab.page.select_option("#unit", "round")
    tab.press("Next")
    assert moment(tab) == [number for _, number in marks].index(2)
    assert len(re.findall(r"Round 1: ", tab.text("#log"))) == 6
    assert "rolls" not in tab.text("#log")

    tab.press("Start")
    tab.press("Next battle")
    _, attack = events_of(replay, EventKind.ATTACKERS)[0]
    assert tab.text("#question").startswith(f"Germany attacks {attack.region}")
    tab.press("Battles")
    battles = tab.page.locator("#battles button")
    assert battles.filter(has_text=" attacks ").count() == len(
        events_of(replay, EventKind.ATTACKERS)
    )
    tab.tap(battles.last)
    income = shown_game(tab, replay).position()["powers"]["japan"]["income"]
    tab.press("Charts")
    chart = tab.page.locator("figure", has_text="Territory value")
    assert f"Japan {income}" in chart.locator(".legend").all_inner_texts()[0]
    chart.locator(".round").first.wait_for()
    assert chart.locator(".round").all_text_contents() == ["1", "2"]

    tab.press("End")
    assert moment(tab) == len(replay.actions)
    assert "At the limit of 2 rounds" in tab.text("#question")
    tab.press("Losses")
    losses = [event for _, event in events_of(replay, EventKind.LOST) if event.power == "germany"]
    lost = sum(sum(event.units.values()) for event in losses)
    assert tab.page.locator("#losses td").nth(1).inner_text().split()[0] == str(lost)
    assert not tab.overflows()


def test_the_chance_of_winning_and_its_swings(tab, tmp_path):
    replay = open_page(tab, tmp_path, small_game)
    assert f"Blue: chance of winning, by {MARKUP}" in tab.text("#chances")
    assert MARKUP in tab.text("#powers")
    tab.tap(tab.page.locator("#chances .swing.luck").last)
    forces = shown_game(tab, replay).position()["forces"]
    blue, orange = (sum(held.values()) for held in forces.values())
    assert abs(int(tab.text("#chances output")[:-1]) - 100 * blue / (blue + orange)) <= 0.6
    assert " attacks " in tab.text("#question")
    tab.press("Swings")
    assert tab.text("#swings .current").startswith("Luck")
    before = moment(tab)
    tab.tap(tab.page.locator("#swings button", has_text="Decisions").first)
    assert moment(tab) != before
    assert not tab.overflows()


@pytest.mark.parametrize("screen", ["laptop"])
@pytest.mark.parametrize(
    ("name", "options", "drawn"),
    [
        ("wwii-half", {}, True),
        ("wwii-half", {"max_rounds": 25}, False),
        ("wwii-half", {"position": {"forces": FORCES}}, False),
        ("aa-1941", {}, True),
        ("war-in-china", {"max_rounds": 4}, False),
    ],
)
def test_a_chance_is_drawn_only_where_it_is_calibrated(tab, tmp_path, name, options, drawn):
    replay = Replay.of(played(name, 20, **options))
    page = replay_page(replay, load_analyst(None, replay.ruleset))
    open_page(tab, tmp_path, lambda: (replay, page))
    assert tab.page.locator("#chances svg").count() == drawn
    assert ("Swings" in tab.text("#tabs")) == drawn
    assert ("expert's estimate has not been shown to come true" in tab.text("#chances")) != drawn


@pytest.mark.parametrize("screen", ["laptop"])
def test_income_is_what_was_collected_and_battles_sort_by_size(tab, tmp_path):
    replay = Replay.of(played("aa-1939", 10**5, max_rounds=1))
    open_page(tab, tmp_path, lambda: (replay, replay_page(replay)))
    tab.press("End")
    tab.press("Charts")
    collected = {event.power: event.amount for _, event in events_of(replay, EventKind.INCOME)}
    assert (
        collected["united_states"] != replay.game().position()["powers"]["united_states"]["income"]
    )
    legend = tab.page.locator("figure", has_text="Income").locator(".swatch").all_inner_texts()
    assert f"United States {collected['united_states']}" in legend

    def sizes():
        return list(map(int, re.findall(r"Size: (\d+)", tab.text("#battles"))))

    tab.press("Battles")
    in_order = sizes()
    tab.tap(tab.page.get_by_label("Largest first"))
    assert sizes() == sorted(in_order, reverse=True) != in_order
    tab.tap(tab.page.get_by_label("Largest first"))
    assert sizes() == in_order


@pytest.mark.parametrize("screen", ["laptop"])
def test_a_swing_says_what_the_turn_did_from_the_persons_side(tab, tmp_path):
    class ByCapital:
        def win_chances(self, view):
            boards = (view.game(row).position()["regions"] for row in range(len(view)))
            return [0.7 if board["Germany"]["owner"] == "germany" else 0.1 for board in boards]

    poland = {"owner": "soviet_union", "units": {"soviet_union": "1 infantry"}}
    start = {"empty": True, "turn": "soviet_union", "phase": "combat_move"}
    game = Game("aa-1941", position=start | {"regions": {"Poland": poland}})
    play(game, "Poland, Germany")
    while game.turns == 0:
        game.step("done")
    players = ["human" if side == "allies" else "bot" for side in game.ruleset.sides]
    replay = Replay.of(game, players)
    open_page(tab, tmp_path, lambda: (replay, replay_page(replay, Analyst("mine", ByCapital()))))
    assert re.match(r"Allies: chance of winning, by mine\s+30%", tab.text("#chances"))
    tab.press("Swings")
    assert re.search(r"Union: \+60% for Allies\s+Round 1. Took Germany", tab.text("#swings"))
    tab.tap(tab.page.locator("#swings button"))
    assert tab.text("#log .current h3 .link") == "Round 1: Soviet Union (human)"


@pytest.mark.parametrize("screen", ["laptop"])
def test_a_swing_of_decisions_says_what_expert_would_have_done(tab, tmp_path):
    game = Game("aa-1941", seed=1)
    while game.turns == 0:  # Germany does nothing
        game.step("done")
    replay, expert = Replay.of(game), load_analyst(None, game.ruleset)
    expert.agent.calibrated_for = lambda *_: True
    open_page(tab, tmp_path, lambda: (replay, replay_page(replay, expert)))
    tab.press("Swings")
    text = tab.text("#swings").replace("\N{MINUS SIGN}", "-")
    done, instead = map(int, re.findall(r"([+-]\d+)% for Axis", text))
    assert done + 10 < instead
    tab.tap(tab.page.locator("#swings summary", has_text="What expert would have done"))
    assert "buy " in tab.text("#swings details ul")


@pytest.mark.parametrize("screen", ["laptop"])
def test_the_keys_and_the_timeline(tab, tmp_path):
    replay = open_page(tab, tmp_path, small_game)
    tab.tap(tab.page.locator("#timeline"))
    middle = moment(tab)
    assert abs(middle / len(replay.actions) - 0.5) < 0.05
    tab.page.select_option("#unit", "decision")
    tab.key("ArrowLeft")
    assert moment(tab) == middle - 1
    shown_game(tab, replay)
    tab.key("End")
    shown_game(tab, replay)
    tab.key("Home")
    tab.press("Play")
    tab.page.wait_for_function("() => document.getElementById('timeline').value > 2")
