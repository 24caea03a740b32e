"""Both pages in a real browser, driven by the mouse and keyboard alone."""

import random

from tests.envs.drawing.support import played
from warboard.cli.web.session import Session
from warboard.cli.web.timeline import replay_page
from warboard.engine import Game
from warboard.envs import Replay
from warboard.envs.drawing import pictures


def start(page, serve, game, mine, opponent="random"):
    session = Session(Replay.of(game), mine, opponent, opponent)
    page.goto(serve(session))
    settle(page)
    return session


def settle(page):
    page.wait_for_function("() => document.body.ariaBusy === 'false'")


def press(page, name):
    click(page, page.get_by_role("button", name=name, exact=True))


def click(page, element):
    box = element.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    settle(page)


def place(page, name):
    return page.locator(f'[data-place="{name}"]')


def highlighted(page):
    return set(page.locator(".legal").evaluate_all("all => all.map(one => one.dataset.place)"))


def test_a_whole_game_of_wwii_half(page, serve):
    session = start(page, serve, Game("wwii-half", 1, max_rounds=8), [True, False], "greedy")
    chance = random.Random(0)
    while not session.game.done:
        game = session.game
        names = {game.describe(action) for action in game.legal_actions()}
        assert highlighted(page) == {name for name in names if len(name) == 2}
        decisions = len(session.replay().actions)
        action = chance.choice(game.legal_actions())
        name = game.describe(action)
        button = page.locator(f'[data-action="{action}"]')
        click(page, place(page, name) if len(name) == 2 else button)
        assert session.replay().actions[decisions] == action
    winner = session.game.ruleset.seats[session.game.results.argmax()]
    assert page.inner_text("#question") == f"Winner: {winner}."
    assert session.game.events[-1] in page.inner_text("#log")
    assert highlighted(page) == set()


def test_odds_card_take_back_hint_seats_and_save(page, serve, tmp_path):
    forces = {"player_0": {"c3": 5, "a1": 10}, "player_1": {"d4": 3, "h7": 10}}
    game = Game("wwii-half", position={"forces": forces})
    session = start(page, serve, game, [True, False])
    click(page, place(page, "e5"))
    assert session.serial == 0
    click(page, place(page, "a1"))
    press(page, "Take back")
    assert highlighted(page) == {"a1", "c3"}

    click(page, place(page, "c3"))
    click(page, place(page, "d4"))
    press(page, "5 armies (62% to win)")  # H-11: 8 ranks of 13
    assert f"card {session.game.position()['last_card']}, chart 10" in page.inner_text("#log")
    assert page.is_disabled("#take-back")

    press(page, "Hint")
    assert page.get_attribute("#choices .hinted", "data-action") == str(session.hint())
    page.get_by_text("Your seats").click()
    click(page, page.get_by_label("player_1"))
    press(page, "Finish phase")
    assert page.inner_text("#mover") == "You: player_1"

    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(tmp_path / "saved.json")
    saved = Replay.load(tmp_path / "saved.json")
    assert saved.game()._state.tobytes() == session.game._state.tobytes()
    assert saved.players == ("human", "human")


def open_replay(page, path, replay):
    path.write_text(replay_page(replay), encoding="utf-8")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    settle(page)
    assert [url for url in requests if not url.startswith(("blob:", "data:"))] == [path.as_uri()]


def assert_shows(page, replay, moment):
    """The page's words on the board and the panel are those of the position's own picture."""
    assert page.inner_text("#moment") == f"{moment} of {len(replay.actions)}"
    game = next(game for number, game in enumerate(replay.steps()) if number == moment)
    scene = pictures.scene(game)
    layers = [*scene.board.layers, *scene.panel.layers]
    words = [shape.words for layer in layers for shape in layer.shapes if hasattr(shape, "words")]
    assert page.locator("#table text").all_text_contents() == words


def step_through(page, replay):
    marks = [(game.turns, game.round) for game in replay.steps()]
    assert_shows(page, replay, 0)
    press(page, "Next")
    second_turn = next(moment for moment, (turns, _) in enumerate(marks) if turns)
    assert_shows(page, replay, second_turn)
    page.select_option("#unit", "round")
    page.keyboard.press("ArrowRight")
    second_round = [number for _, number in marks].index(2)
    assert_shows(page, replay, second_round)
    page.select_option("#unit", "decision")
    press(page, "Back")
    assert_shows(page, replay, second_round - 1)
    click(page, page.locator("#timeline"))
    middle = int(page.input_value("#timeline"))
    assert abs(middle / len(marks) - 0.5) < 0.05
    assert_shows(page, replay, middle)
    page.keyboard.press("End")
    assert_shows(page, replay, len(replay.actions))


def test_stepping_through_a_replay(page, tmp_path):
    markup = "</script><img src=x onerror=missing()>"
    replay = Replay.of(played("wwii-half-4p", 10**5, max_rounds=20), [markup, "b", "c", "d"])
    open_replay(page, tmp_path / "replay.html", replay)
    step_through(page, replay)
    armies = sum(replay.game().position()["forces"]["player_2"].values())
    assert f"{armies} player_2" in page.get_by_role("img", name="Armies").text_content()
    assert f"player_0: {markup}" in page.text_content("#seats")

    page.keyboard.press("Home")
    press(page, "Play")
    page.wait_for_function("() => document.getElementById('timeline').value > 2")


def click_region(page, session, name):
    """Clicks the region's label, as the middle of its box may lie in another."""
    assert name in highlighted(page)
    at = pictures.painter_of(session.game.ruleset).geometry.places[name].at
    point = "(board, [x, y]) => new DOMPoint(x, y).matrixTransform(board.getScreenCTM()).toJSON()"
    on_screen = page.locator(".board").evaluate(point, list(at))
    page.mouse.click(on_screen["x"], on_screen["y"])
    settle(page)


def test_a_german_turn_of_1939(page, serve):
    game = Game("aa-1939", 1)
    session = start(
        page, serve, game, [seat in ("germany", "france") for seat in game.ruleset.seats]
    )
    regions = list(game.position()["regions"])

    def answer(*names):
        for name in names:
            serial = session.serial
            if name in regions:
                click_region(page, session, name)
            else:
                press(page, name)
            assert session.serial > serial

    def play_on_until(phase, preferred=("done", "fight", "all")):
        while session.game.position()["phase"] != phase and not session.game.turns:
            assert session.serial < 200
            names = [session.game.describe(action) for action in session.game.legal_actions()]
            answer(next((name for name in preferred if name in names), names[0]))

    press(page, "Europe")
    play_on_until("purchase")
    answer("infantry (3 IPC)", "3")
    play_on_until("combat_move")
    answer("Germany", "Poland", "infantry", "1")
    poland = page.locator("#battles tr", has_text="Poland").locator("td").nth(1)
    assert poland.inner_text() == "0%"
    answer("Czechoslovakia/Hungary", "Poland", "infantry", "all")
    answer("Germany", "Poland", "infantry", "all", "Germany", "Poland", "artillery", "all")
    assert int(poland.inner_text().removesuffix("%")) > 90
    play_on_until("noncombat_move")
    assert "Germany rolls" in page.inner_text("#log")
    assert "Poland falls to Germany" in page.inner_text("#log")
    answer("Germany", "Czechoslovakia/Hungary", "mechanized", "1")
    play_on_until("mobilise")
    play_on_until("the next turn", ("infantry", "Germany", "all", "done"))

    assert page.inner_text("#mover") == "You: france"
    assert "Germany places 3 infantry in Germany" in page.inner_text("#log")
    place(page, "Poland").hover()
    assert page.inner_text("#note").startswith("Poland (germany, 3 IPC, Warsaw)")


def test_stepping_through_a_replay_of_the_world(page, tmp_path):
    replay = Replay.of(played("aa-1941", 10**5, max_rounds=2, seats="sides"))
    open_replay(page, tmp_path / "replay.html", replay)
    step_through(page, replay)
    income = replay.game().position()["powers"]["japan"]["income"]
    assert f"{income} japan" in page.get_by_role("img", name="Income").text_content()
