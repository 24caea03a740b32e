"""A browser's tab, used as a person would, and some positions and agents to try in it."""

import math
import time

import numpy as np

from warboard.engine import Game
from warboard.envs import Replay
from warboard.envs.drawing import pictures
from warboard.web.session import Session

MARKUP = "</script><img src=x onerror=missing()>"
FORCES = {"player_0": {"c3": 5, "a1": 10}, "player_1": {"d4": 3, "h7": 10}}


def world(regions, phase="combat_move", name="aa-1941", **more):
    """Germany's turn, with only these units on the board."""
    units = {region: {"units": forces} for region, forces in regions.items()}
    return Game(name, position={"empty": True, "phase": phase, "regions": units, **more})


class ArmyCounter:
    """An analyst of WWII 1/2."""

    def act(self, view):
        raise NotImplementedError

    def win_chances(self, view):
        boards = (view.game(row).position()["forces"] for row in range(len(view)))
        armies = np.array([[sum(held.values()) for held in board.values()] for board in boards])
        return armies[:, 0] / armies.sum(axis=1)


class Tab:
    def __init__(self, page, serve, touch, folder):
        self.page, self._serve, self._touch, self._folder = page, serve, touch, folder
        self._last = (math.inf, math.inf), 0.0

    def play(self, game, seats=None, opponent="random", adviser=None):
        """As the first seat, unless others are named. `game` may be a saved one."""
        mine = [seat in (seats or game.ruleset.seats[:1]) for seat in game.ruleset.seats]
        start = game if isinstance(game, Replay) else Replay.of(game)
        self.session = Session(start, mine, opponent, adviser or opponent, self._folder / "a.json")
        self.page.goto(self._serve(self.session))
        self.settle()
        self.page.select_option("#pace", "")
        return self.session

    def open(self, path):
        """A saved page, which must load nothing else."""
        requests = []
        self.page.on("request", lambda request: requests.append(request.url))
        self.page.goto(path.as_uri())
        self.settle()
        assert [url for url in requests if not url.startswith(("blob:", "data:"))] == [
            path.as_uri()
        ]

    def settle(self):
        self.page.wait_for_function("() => document.body.ariaBusy !== 'true'", polling=20)

    def text(self, selector):
        return self.page.inner_text(selector)

    def press(self, name, within="body"):
        self.tap(self.page.locator(f"{within} button:text-is({name!r}) >> visible=true").last)

    def tap(self, element):
        self.tap_at(*self.middle_of(element))

    def middle_of(self, element):
        script = """element => {
            element.scrollIntoView({block: "center"});
            const box = element.getClientRects()[0];
            return [box.x + box.width / 2, box.y + box.height / 2];
        }"""
        return element.evaluate(script)

    def tap_at(self, x, y):
        spot, when = self._last
        if math.dist(spot, (x, y)) < (40 if self._touch else 10):  # or it would be a double click
            time.sleep(max(when + 0.45 - time.monotonic(), 0))
        (self.page.touchscreen.tap if self._touch else self.page.mouse.click)(x, y)
        self._last = (x, y), time.monotonic()
        self.settle()

    def point_of(self, place):
        """On the screen. It is by the place's label, as the middle of its box may be elsewhere."""
        script = """(board, [x, y]) => {
            scrollTo(0, 0);
            const point = new DOMPoint(x, y).matrixTransform(board.getScreenCTM());
            return [point.x, point.y];
        }"""
        anchor = pictures.painter_of(self.session.game.ruleset).anchors[place][0]
        return self.page.locator(".board").evaluate(script, list(anchor))

    def pick(self, *places):
        for place in places:
            self.tap_at(*self.point_of(place))

    def answer_at(self, place):
        """Pick a place, and confirm it if the page asks for that."""
        self.pick(place)
        if (confirm := self.page.locator("#actions button", has_text="Confirm")).count():
            self.tap(confirm)

    def on_screen(self, selector):
        """For each element, whether a tap can reach it without any scrolling."""
        script = """all => (scrollTo(0, 0), all.map(element => {
            const {x, y, width, height} = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }))"""
        return self.page.locator(selector).evaluate_all(script)

    def in_view(self, place):
        (x, y), box = self.point_of(place), self.page.locator(".board").bounding_box()
        return 0 < x - box["x"] < box["width"] and 0 < y - box["y"] < box["height"]

    def key(self, name):
        self.page.keyboard.press(name)
        self.settle()

    def marked(self):
        return set(self.page.locator(".legal").evaluate_all("all => all.map(p => p.dataset.place)"))

    def outlined(self):
        """The places with the orange outline of an obstacle."""
        script = """all => all.map(outline => document
            .querySelector(`.place [points="${outline.getAttribute("points")}"]`)
            .parentElement.dataset.place)"""
        return set(self.page.locator(".urgent").evaluate_all(script))

    def colour(self, selector):
        style = self.page.locator(selector).evaluate("e => getComputedStyle(e).backgroundColor")
        return "#" + bytes(map(int, style[4:-1].split(","))).hex()

    def overflows(self):
        return self.page.evaluate("() => document.documentElement.scrollWidth > innerWidth")
