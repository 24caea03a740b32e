"""The play page in a real browser, by mouse at a laptop and by touch on a tablet and a phone."""

import random
import re

import pytest

from tests.web.support import FORCES, MARKUP, world
from warboard.engine import Game
from warboard.envs import Replay
from warboard.envs.drawing.palette import PLAYERS, POWERS


def test_a_game_of_wwii_half_from_its_goal_to_a_new_game(tab):
    game = Game("wwii-half", 1, position={"forces": FORCES}, max_rounds=1)
    session = tab.play(game, opponent=f"random:name={MARKUP.replace('=', ':')}")
    assert tab.text("#goal") == "Destroy every enemy army. After round 1, the most armies wins."
    assert "Round 1 of 1" in tab.text("#status")
    assert "</script><img" in tab.text("#powers")
    assert not tab.overflows()
    tab.press("Rules")
    assert "turns a card" in tab.text("dialog")
    tab.press("Close")

    tab.pick("e5", "a1")
    tab.press("Cancel")
    assert tab.marked() == {"a1", "c3"}
    tab.pick("c3")
    assert tab.page.text_content(".badges") == "62%"  # H-11: 8 ranks of 13
    tab.pick("d4")
    tab.key("Escape")
    tab.key("Escape")
    assert session.replay().actions == ()
    assert tab.page.is_hidden("#error")

    tab.pick("c3", "d4")
    tab.press("5 armies (62% to win)")
    assert tab.text(".news").startswith("Blue attacks d4: taken")
    assert tab.page.is_disabled("#take-back")
    assert tab.text("#mover") == "Blue (you): Raise an army"
    assert tab.colour("#mover") == PLAYERS[0]
    tab.press("Do not raise an army")

    blue, orange = (sum(held.values()) for held in session.game.position()["forces"].values())
    assert blue > orange
    assert tab.text("#mover") == "You win"
    assert f"the most armies wins: Blue {blue}, Orange {orange}." in tab.text("#question")
    assert not tab.overflows()
    tab.press("New game")
    assert (session.game.done, tab.marked()) == (False, {"a1", "c3"})
    assert tab.page.locator("#log .turn").count() == 1


@pytest.mark.parametrize("screen", ["laptop"])
def test_every_click_of_a_whole_game_is_its_answer(tab):
    session = tab.play(Game("wwii-half", 1, max_rounds=4), opponent="greedy")
    tab.page.select_option("#pace", "turn")
    chance = random.Random(0)
    while not session.game.done:
        game = session.game
        names = {game.describe(action) for action in game.legal_actions()}
        assert tab.marked() == {name for name in names if len(name) == 2}
        decisions, action = len(session.replay().actions), chance.choice(game.legal_actions())
        if len(name := game.describe(action)) == 2:
            tab.answer_at(name)
        else:
            tab.tap(tab.page.locator(f'[data-action="{action}"]'))
        assert session.replay().actions[decisions] == action
    assert tab.marked() == set()


def test_a_double_click_answers_one_question_and_a_tie_is_a_draw(tab):
    session = tab.play(Game("wwii-half", max_rounds=1), ["player_0", "player_1"])
    spot = tab.middle_of(tab.page.locator("#actions button"))
    tab.tap_at(*spot)
    tab.page.mouse.move(*tab.middle_of(tab.page.locator("#actions button")))
    tab.page.mouse.down(click_count=2)
    tab.page.mouse.up(click_count=2)
    tab.settle()
    assert len(session.replay().actions) == 1
    for words in ("Do not raise an army", "Do not move", "Do not raise an army"):
        tab.press(words)
    assert tab.text("#mover") == "A draw"
    assert "Blue 6, Orange 6" in tab.text("#question")


def test_taking_back_after_a_restart_seats_saving_and_the_review(tab, tmp_path):
    tab.play(Game("wwii-half", position={"forces": FORCES}))
    tab.pick("a1", "b1")
    tab.press("2 armies")
    session = tab.play(Replay.load(tab.session.save_path))
    tab.key("u")
    assert (session.replay().actions, tab.marked()) == ((), {"a1", "c3"})

    tab.press("Game")
    tab.tap(tab.page.get_by_label("Orange"))
    tab.press("Close")
    tab.press("Play it for me")
    assert tab.text("#mover").startswith("Orange (you)")
    tab.press("Game")
    with tab.page.expect_download() as download:
        tab.page.click("#save")
    download.value.save_as(tmp_path / "saved.json")
    saved = Replay.load(tmp_path / "saved.json")
    assert saved.game()._state.tobytes() == session.game._state.tobytes()
    assert saved.players == ("human", "human")

    tab.press("Game")
    with tab.page.expect_popup() as review:
        tab.page.get_by_text("Review the game").click()
    review.value.get_by_text(f"0 of {len(saved.actions)}").wait_for()
    review.value.close()


def test_a_turn_in_whole_orders(tab):
    regions = {
        "Germany": {"germany": "1 factory"},
        "Poland": {"germany": "4 infantry, 2 tank, 1 fighter"},
        "East Poland": {"soviet_union": "2 infantry", "united_kingdom": "1 tank"},
    }
    session = tab.play(world(regions, "purchase", dice=[6] * 12 + [1] * 6 + [6] * 3), ["germany"])
    tab.press("Key")
    assert re.search(r"Tk\s*Tank.*?5\s+3\s+3\s+2", tab.text("dialog"), re.S)
    tab.press("Close")
    assert tab.page.locator("#scroll").bounding_box()["height"] > 150

    tab.tap(tab.page.get_by_label("More tanks"))
    assert re.search(r"Tank\s+5\s+3\s+3\s+2", tab.text("#choices"))
    assert tab.text("#purse").startswith("26 of 31 IPCs left")
    tab.press("Buy 1 unit and go on")

    tab.pick("Poland", "East Poland")
    tab.key("Escape")
    assert tab.marked() == {"Poland"}
    tab.pick("Poland", "East Poland")
    tab.tap(tab.page.get_by_label("Fewer infantry"))
    assert re.match(r"With this order: \d\d% to take it", tab.text(".opinion"))
    tab.press("Attack: 6 units")
    assert "moves 3 infantry, 2 tanks, 1 fighter from Poland to East Poland" in tab.text("#log")

    tab.press("Finish the combat move")
    assert "Soviet Union defends with 2 infantry\nUnited Kingdom defends with 1 tank" in tab.text(
        ".news"
    )
    assert "Retreat to Poland" in tab.text("#actions")
    tab.press("Fight another round")
    assert "Germany attacks East Poland: taken" in tab.text(".news")
    assert "aircraft must land first" in tab.text("#actions")
    tab.pick("East Poland", "Poland")
    tab.press("Move: 1 unit")
    tab.press("Finish the noncombat move")

    tab.press("Finish placing")
    assert "You have not placed 1 tank" in tab.text("dialog")
    tab.press("Go back")
    assert session.game.turns == 0
    assert not tab.overflows()
    assert not re.search(r"[a-z]_[a-z]", tab.text("body"))


def test_a_landing_counts_its_sea_battle_and_the_map_can_be_handled(tab):
    regions = {
        "Germany": {"germany": "2 infantry, 1 tank"},
        "SZ 5": {"germany": "1 transport, 1 destroyer"},
        "SZ 6": {"united_kingdom": "2 battleship"},
    }
    tab.play(world(regions), ["germany"])
    tab.press("SZ 5")
    tab.press("SZ 6")
    tab.tap(tab.page.get_by_label("Fewer transports"))
    tab.press("Attack: 1 unit")
    tab.press("Germany")
    tab.press("United Kingdom")
    assert int(re.search(r"(\d+)% to take it", tab.text(".opinion"))[1]) < 5
    assert "Counting the sea battle" in tab.text(".opinion")
    tab.press("Cancel")

    def scale():
        return tab.page.locator(".board").evaluate("board => board.getScreenCTM().a")

    x, y = tab.point_of("SZ 5")
    tab.tap_at(x, y)
    tab.page.mouse.move(x, y)
    assert tab.text("#note").replace("\xa0", " ") == "SZ 5\nGermany: 1 transport"
    before = scale()
    tab.press("+", "#views")
    assert scale() == pytest.approx(1.5 * before)
    x, y = tab.middle_of(tab.page.locator(".board"))
    fingers = tab.page.context.new_cdp_session(tab.page)
    for step, apart in (("Start", 100), ("Move", 90), ("Move", 50), ("End", 0)):
        points = [{"x": x + side * apart, "y": y, "id": side + 1} for side in (-1, 1) if apart]
        fingers.send("Input.dispatchTouchEvent", {"type": f"touch{step}", "touchPoints": points})
    assert scale() < 0.9 * before


def test_the_bots_turns_are_kept_and_can_be_watched(tab):
    session = tab.play(
        Game("aa-1941", 1, position={"turn": "united_states"}), ["united_states"], "general"
    )
    tab.press("Hint")
    tab.press("Do that")
    while session.game.round == 1 or session.game.position()["turn"] != "united_states":
        tab.key("f")
    turns = tab.page.locator("#log .turn")
    assert turns.count() == 7
    assert len(session.replay().actions) > 400
    japan = turns.filter(has_text="Round 2: Japan (general)")
    assert "Bought" in japan.inner_text()
    assert not tab.in_view("Japan")

    tab.tap(japan.get_by_text("Watch"))
    tab.page.locator(".marks .move").first.wait_for(state="attached")
    japan.get_by_text("Japan moves").first.click()  # which also stops the watching
    assert tab.text("#mover") == "Round 2: Japan (general)"
    assert tab.colour("#mover") == POWERS["japan"]
    assert tab.in_view(re.search(r" to (.*)", tab.text("#question"))[1])
    tab.press("Return to the game")
    assert tab.text("#mover").startswith("United States (you)")


def test_a_scenarios_goal_a_whole_hint_and_an_order_step_by_step(tab):
    session = tab.play(Game("fall-of-france", 1), opponent="general")
    assert "hold France, Northwestern Europe, Norway and Poland" in tab.text("#goal")
    assert "Axis: 0 of 4 needed" in tab.text("#status")
    tab.press("Hint")
    advice = tab.text("#advice li")
    tab.press("Do that")
    assert advice.startswith("Buy ")
    assert advice.replace("Buy", "Germany buys") in tab.text("#log")

    while session.game.position()["phase"] != "combat_move":
        tab.key("f")
    before = session.replay().actions
    tab.pick("Germany", "Poland")
    tab.press("Step by step")
    tab.press("Infantry")
    assert re.match("Which infantry|Send how many", tab.text("#question"))
    assert not re.search("barred(?! from attacking Poland)", tab.text("#choices"))
    tab.key("Escape")
    assert session.replay().actions == before


@pytest.mark.parametrize("screen", ["laptop"])
def test_a_form_says_what_a_way_does_and_why_units_are_missing(tab):
    tab.play(Game("aa-1939", position={"phase": "combat_move"}), ["germany"])
    assert re.findall(r"SZ (\d+)", tab.text("#choices nav")) == ["3", "5", "6", "8", "9", "11"]
    tab.press("Germany")
    tab.press("France")
    assert "may not attack" not in tab.text("#choices")
    tab.pick("Poland")
    barred = "7 infantry, 1 artillery, 1 tank, 1 AA gun may not attack Poland this round."
    assert barred in tab.text("#choices")
    assert "A 1 is a hit" not in tab.text("#choices")
    tab.press("Barrage")
    assert "A 1 is a hit" in tab.text("#choices")


@pytest.mark.parametrize("screen", ["laptop"])
def test_a_battles_result_is_shown_though_the_next_begins_unasked(tab):
    regions = {
        "Poland": {"germany": "1 tank"},
        "East Poland": {"soviet_union": "1 infantry"},
        "SZ 5": {"germany": "1 destroyer", "united_kingdom": "1 destroyer"},
        "Germany": {"germany": "1 infantry"},
    }
    tab.play(world(regions, dice=[1, 6, 1, 6]), ["germany"])
    tab.pick("Poland", "East Poland")
    tab.press("Attack: 1 unit")
    tab.press("Finish the combat move")
    tab.press("Fight in East Poland")
    assert tab.text(".news").splitlines()[:2] == [
        "Germany attacks East Poland: taken",
        "Germany attacks SZ 5: defenders destroyed",
    ]


@pytest.mark.parametrize("screen", ["phone"])
def test_the_rules_and_the_key_of_1939_explain_minors_room_and_fortifications(tab):
    politics = {"minors_join_round": 5}
    tab.play(Game("aa-1939", politics=politics), ["germany"])
    tab.press("Rules")
    assert re.search(r"Bulgaria/Romania.*cannot move until its turn in round 5", tab.text("dialog"))
    tab.press("Close")
    tab.press("Key")
    assert re.search(r"Move\s+Room.*Tank.*?7\s+3\s+3\s+2\s+3\s", tab.text("dialog"), re.S)
    assert re.search(r"new units\s+15\s+0\s+0\s+0\s+0\s", tab.text("dialog"))
    assert "Thick black border" in tab.text("dialog")
    assert tab.page.locator("dialog").evaluate("e => e.scrollWidth <= e.clientWidth")
