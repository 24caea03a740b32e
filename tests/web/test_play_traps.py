"""What could mislead or trap a person on the play page, tried in a real browser."""

import re

import pytest

from tests.web.support import FORCES, world
from warboard.engine import Game
from warboard.envs import Replay
from warboard.web.session import Session

ARMY = "3 infantry, 1 artillery, 2 tank, 1 fighter"
FRONT = {
    "Bulgaria/Romania": {"germany": "1 infantry"},  # or the combat move would end by itself
    "Poland": {"germany": ARMY},
    "East Poland": {"soviet_union": "4 infantry"},
}


def on(*screens):
    return pytest.mark.parametrize("screen", screens)


def scripted(folder, *answers):
    """An agent that gives the first of these answers that is legal, or else the last legal one."""
    (folder / "scripted.py").write_text(
        "class Scripted:\n"
        "    def act(self, view):\n"
        "        game = view.game(0)\n"
        "        legal = {game.describe(action): action for action in game.legal_actions()}\n"
        f"        wanted = [legal[name] for name in {answers} if name in legal]\n"
        "        return wanted[:1] or game.legal_actions()[-1:]\n"
    )
    return str(folder / "scripted.py")


@on("laptop")
def test_after_a_restart_an_attack_of_four_kinds_is_taken_back_whole(tab):
    tab.play(world(FRONT), ["germany"])
    tab.pick("Poland", "East Poland")
    tab.press("Attack: 7 units")
    session = tab.play(Replay.load(tab.session.save_path), ["germany"])
    assert session.replay().actions
    tab.press("Take back")
    assert session.replay().actions == ()
    assert tab.page.is_disabled("#take-back")


@on("laptop", "phone")
def test_a_tap_on_the_map_does_not_retreat(tab):
    session = tab.play(world(FRONT, dice=[6] * 40), ["germany"])
    tab.pick("Poland", "East Poland")
    tab.press("Attack: 7 units")
    tab.press("Finish the combat move")
    before = session.replay().actions
    tab.pick("Poland", "Poland")
    assert session.replay().actions == before
    tab.press("Cancel")
    assert "Confirm" not in tab.text("#actions")
    tab.pick("Poland")
    tab.press("Confirm: Retreat to Poland")
    assert "attackers retreat" in tab.text(".news")


@on("laptop", "phone")
def test_no_click_turns_a_card_and_no_tap_ends_a_turn(tab, screen):
    forces = {"player_0": {"c3": 1, "a1": 2}, "player_1": {"d4": 1, "h8": 2}}
    session = tab.play(Game("wwii-half", position={"forces": forces}))
    tab.pick("c3", "d4")
    assert not session.game.position()["last_card"]
    assert re.match(r"Confirm: d4 \(\d+% to win\)", tab.text("#actions .main.irreversible"))
    tab.pick("b3")
    if screen == "phone":
        tab.press("Confirm: b3")
    tab.pick("a2")
    assert (session.game.turns == 0) == (screen == "phone")


def test_a_hint_shows_its_chance_warns_of_the_card_and_moves_no_button_under_the_pointer(
    tab, tmp_path
):
    game = Game("wwii-half", position={"forces": FORCES})
    tab.play(game, adviser=scripted(tmp_path, "c3", "d4"))
    spot = tab.middle_of(tab.page.locator("#hint"))
    tab.tap_at(*spot)
    assert tab.page.evaluate("([x, y]) => document.elementFromPoint(x, y).id", spot) == "hint"
    assert "62% to win" in tab.text("#advice")  # H-11
    assert "cannot be taken back" in tab.text("#advice")
    assert tab.text("#advice .irreversible") == "Do that"


@on("tablet")
def test_a_force_and_a_battle_of_1939_fit_an_upright_tablet(tab):
    tab.play(Game("aa-1939", position={"phase": "combat_move", "dice": [6] * 60}), ["germany"])
    tab.press("Germany")
    tab.press("France")
    assert tab.page.locator("#asking").bounding_box()["width"] > 760
    assert tab.on_screen(".stepper, #submit") == [True] * (tab.page.locator(".stepper").count() + 1)
    assert tab.page.locator(".stepper").count() >= 6
    tab.tap(tab.page.locator("#submit"))
    tab.press("Finish the combat move")
    while "Fight another round" not in tab.text("#asking"):
        tab.tap(tab.page.locator("#asking button[data-action]").first)
    assert set(tab.on_screen("#asking button:visible")) == {True}


@on("laptop")
def test_a_landing_says_that_it_needs_an_escort_which_leaves_the_transports_behind(tab):
    regions = {
        "Germany": {"germany": "2 infantry"},
        "SZ 5": {"germany": "1 transport, 1 destroyer"},
        "SZ 6": {"united_kingdom": "1 destroyer"},
    }
    tab.play(world(regions), ["germany"])
    tab.pick("Germany", "United Kingdom")
    assert tab.text("#actions .warning").startswith("A landing from SZ 6 needs an escort")
    assert tab.outlined() == {"SZ 6"}
    tab.pick("Russia")
    assert "Russia" in tab.text("#actions .warning")
    tab.press("Cancel")
    tab.pick("SZ 5", "SZ 6")
    tab.press("Attack: 1 unit")
    assert "moves 1 destroyer from SZ 5 to SZ 6" in tab.text("#log")
    tab.pick("Germany", "United Kingdom")
    assert tab.text("#submit") == "Land by way of SZ 6: 2 units"


@on("laptop")
@pytest.mark.parametrize("bought", [False, True])
def test_an_aircraft_that_waits_for_a_carrier_is_named_and_outlined(tab, bought):
    regions = {"Germany": {"germany": "1 factory, 1 infantry, 1 fighter"}}
    regions |= {} if bought else {"SZ 6": {"germany": "1 carrier"}}
    powers = {"germany": {"unplaced": "1 carrier, 1 escort_carrier" if bought else ""}}
    tab.play(world(regions, "noncombat_move", "aa-1939", powers=powers), ["germany"])
    tab.pick("Germany", "SZ 5")
    tab.press("Move: 1 unit")
    if bought:
        tab.press("Finish the noncombat move")
    way_out = "you must place a new carrier" if bought else "a carrier can come from SZ 6"
    assert f"1 fighter in SZ 5, where {way_out}." in tab.text("#actions")
    assert tab.outlined() == {"SZ 5"}


@on("laptop")
def test_a_player_who_is_out_is_told_and_can_skip_to_the_end(tab, tmp_path):
    forces = {"player_0": {"c3": 1}, "player_1": {"d4": 10}, "player_2": {"h1": 5}}
    position = {"forces": forces | {"player_3": {"a8": 5}}, "turn": "player_1", "unseen": {"2": 4}}
    game = Game("wwii-half-4p", position=position, max_rounds=12)
    session = tab.play(game, opponent=scripted(tmp_path, "d4", "c3", "10 armies"))
    assert (tab.text("#mover"), session.game.round) == ("You are out", 1)
    tab.page.select_option("#pace", "turn")
    tab.page.evaluate("() => { Viewer.prototype.run = () => { throw 'it paused' } }")
    tab.press("Skip to the end")
    assert (session.game.done, tab.text("#mover")) == (True, "You lose")


@on("laptop")
def test_every_quick_click_on_back_and_next_counts(tab):
    tab.play(Game("wwii-half"), ["player_0", "player_1"])
    for _ in range(3):
        tab.key("f")
    links = tab.page.locator("#log .entries button")
    tab.tap(links.first)
    for name, clicks, reached in (("#forward", 4, 4), ("#back", 3, 1)):
        tab.page.mouse.click(*tab.middle_of(tab.page.locator(name)), click_count=clicks)
        assert links.nth(reached).evaluate("link => link.parentElement.matches('.current')")


@on("laptop")
@pytest.mark.parametrize("noticed", [True, False])
def test_a_tab_goes_on_after_the_server_is_restarted(tab, serve, noticed):
    old = tab.play(Game("wwii-half"))
    tab.press("Do not move")
    serve.stop()
    if noticed:
        tab.press("Hint")
        assert "The server has stopped" in tab.text("#error")
    new = Session(Replay.load(old.save_path), old.mine, "greedy", "greedy", old.save_path)
    with tab.page.expect_navigation():
        assert serve(new) == tab.page.url
        if not noticed:
            tab.page.click("#hand-over")
    tab.settle()
    assert ("greedy" in tab.text("#powers"), new.game.turns) == (True, 0)
    tab.press("Do not raise an army")
    assert new.game.turns == 2


@on("laptop")
def test_the_page_tells_of_linked_wars_and_battles_of_one_round(tab):
    session = tab.play(Game("aa-1939", position={"turn": "japan", "phase": "diplomacy"}), ["japan"])
    tab.press("Make no offer")
    tab.press("Declare war on United States")
    assert "Japan with United Kingdom" in tab.text("dialog")
    tab.press("Go back")
    assert session.game.position()["powers"]["japan"]["at_war"] == ["china"]
    tab.press("Rules")
    assert "war on United States is war on France and United Kingdom too" in tab.text("dialog")
    assert "A battle in Finland or Norway lasts one round" in tab.text("dialog")

    tab.play(Game("aa-1939", position={"phase": "combat_move"}), ["germany"])
    tab.press("Germany")
    tab.press("Norway")
    assert "A battle in Norway lasts one round" in tab.text(".opinion")


@on("laptop")
def test_the_page_says_that_aces_are_high_and_halves_round_down(tab):
    tab.play(Game("wwii-half", position={"forces": FORCES, "unseen": {"A": 4}}))
    tab.press("Rules")
    assert re.search("aces are high.*rounded down", tab.text("dialog"), re.S)
    tab.press("Close")
    tab.pick("c3", "d4")
    tab.press("5 armies (0% to win)")
    assert "The card is A (aces are high), and had to be under 10" in tab.text("#log")
