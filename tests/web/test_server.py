import mimetypes
import re
from pathlib import Path

import pytest

from tests.web.support import FORCES
from warboard.engine import Game
from warboard.envs import Replay
from warboard.web.server import create_app, listen
from warboard.web.session import Session

PASS = 74
SAVED = Path("war.json")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Table:
    def __init__(self, opponent="greedy", mine=(True, False), **position):
        game = Game("wwii-half", position={"forces": FORCES, **position})
        self.session = Session(Replay.of(game), mine, opponent, opponent, SAVED)
        self.client = create_app(self.session).test_client()

    def post(self, command, **body):
        return self.client.post(f"/api/{command}", json={"serial": self.session.serial, **body})

    def choose(self, *answers):
        for answer in answers:
            reply = self.post("choose", action=self.session.game._named(answer))
            assert reply.status_code == 200, reply.json["error"]
        return reply.json

    @property
    def snapshot(self):
        return self.session.game._state.tobytes(), self.client.get("/api/state").json


def test_it_listens_on_loopback_only():
    server = listen(Table().session)
    assert server.socket.getsockname()[0] == "127.0.0.1"
    server.server_close()


def test_files_have_their_types_whatever_the_system_says(monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_, **__: ("text/plain", None))
    client = Table().client
    page = client.get("/", buffered=True)
    linked = re.findall(r'"(/static/.*?)"', page.text)
    types = {name.split(".")[1]: client.get(name, buffered=True).mimetype for name in linked}
    assert (page.mimetype, types) == ("text/html", {"css": "text/css", "js": "text/javascript"})
    for name in ("absent.js", "play", "../server.py"):
        assert client.get(f"/static/{name}").status_code == 404


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example", "Origin": "http://localhost.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_hosts_and_origins_are_refused(headers):
    table = Table()
    body = {"serial": table.session.serial, "action": PASS}
    assert table.client.post("/api/choose", json=body, headers=headers).status_code == 403
    assert table.client.get("/api/state", headers=headers).status_code == 403
    for path in ("replay-page", "saved-game"):
        assert table.client.get(f"/api/{path}", headers=headers).status_code == 403
    assert table.client.post("/api/options/ways", json=body, headers=headers).status_code == 403
    assert table.session.replay().actions == ()
    own = {"Origin": "http://localhost"}
    assert table.client.post("/api/choose", json=body, headers=own).status_code == 200


@pytest.mark.parametrize(
    ("command", "body", "message"),
    [
        ("choose", {"action": 36}, "e5 holds none of your armies"),
        ("choose", {"action": 75}, "out of range"),
        ("choose", {"action": [1]}, "not an integer"),
        ("choose", {}, "not an integer"),
        ("choose", {"action": PASS, "serial": -1}, "moved on"),
        ("take-back", {}, "no order to take back"),
        ("follow-hint", {}, "no hint"),
        ("order", {"order": {}}, "no whole orders"),
        ("seats", {"mine": [True]}, "for each seat"),
        ("resign", {}, "no such command"),
    ],
)
def test_a_refusal_says_why_and_leaves_the_game_as_it_was(command, body, message):
    table = Table()
    before = table.snapshot
    assert message in table.post(command, **body).json["error"]
    assert table.snapshot == before


def test_only_json_objects_are_commands():
    client = Table().client
    assert client.post("/api/choose", data={"serial": 0, "action": PASS}).status_code == 415
    assert client.post("/api/choose", json=[]).status_code == 400


def test_the_person_cannot_answer_for_the_agent():
    table = Table(mine=(False, True))
    assert table.client.get("/api/state").json["choices"] == []
    assert "for greedy to answer" in table.post("choose", action=PASS).json["error"]


def test_the_odds_count_the_unseen_cards():
    """H-11: 5 v 3 needs a card below 10, and 1 v 3 one below 5."""
    choices = Table(unseen={"4": 1, "9": 3, "10": 4}).choose("c3", "d4")["choices"]
    chances = {choice["name"]: choice["remark"] for choice in choices}
    assert (chances["1 army"], chances["5 armies"]) == ("12% to win", "50% to win")
    assert all(choice["irreversible"] for choice in choices)


def test_orders_can_be_taken_back_until_a_card_is_turned():
    table = Table()
    start = table.snapshot[0]
    table.choose("c3", "d4")
    assert not table.post("take-back").json["can_take_back"]
    table.choose("a1", "b1", "2 armies")
    assert not table.post("take-back").json["can_take_back"]
    assert table.snapshot[0] == start
    assert not table.choose("c3", "d4", "5 armies")["can_take_back"]
    assert table.post("take-back").status_code == 409
    assert len(table.session.replay().actions) == 3


def test_the_agents_card_also_ends_taking_back(tmp_path):
    (tmp_path / "bold.py").write_text(
        "class Bold:\n"
        "    def act(self, view):\n"
        "        game = view.game(0)\n"
        "        named = {game.describe(action): action for action in game.legal_actions()}\n"
        "        wanted = [named[name] for name in ('d4', 'c3') if name in named]\n"
        "        return (wanted or game.legal_actions())[:1]\n"
    )
    table = Table(str(tmp_path / "bold.py"))
    assert table.choose("pass", "pass")["can_take_back"]
    while table.session.agent_to_move:
        state = table.post("advance").json
    assert table.session.game.position()["last_card"]
    assert not state["can_take_back"]


def test_a_hint_changes_nothing():
    table = Table()
    before = table.snapshot
    assert table.post("hint").json["advice"]["lines"][0].startswith("move ")
    assert table.snapshot == before


def test_a_new_game_keeps_the_saved_one(tmp_path):
    table = Table()
    for command in ("choose", "new-game", "choose", "choose", "new-game"):
        table.post(command, action=PASS)
    kept = {file.name: len(Replay.load(file).actions) for file in tmp_path.glob("*.json")}
    assert kept == {"war.json": 0, "war-1.json": 1, "war-2.json": 2}


def test_the_moves_that_an_agent_made_before_it_failed_are_saved(tmp_path, monkeypatch):
    monkeypatch.setattr("warboard.web.session.THINKING_SECONDS", 600)
    (tmp_path / "bot.py").write_text(
        "class Bot:\n    answers = [74]\n    def act(self, view): return [self.answers.pop()]"
    )
    assert "IndexError" in Table("bot.py", mine=(False, True)).post("advance").json["error"]
    assert Replay.load(SAVED).actions == (PASS,)


def test_a_save_that_fails_is_told_and_tried_again():
    table = Table()
    SAVED.mkdir()
    assert table.choose("a1")["error"].startswith("The game is not being saved. war.json")
    SAVED.rmdir()
    assert table.post("hint").json["error"] is None
    assert len(Replay.load(SAVED).actions) == 1


def test_a_phase_handed_over_comes_back():
    table = Table(mine=(True, True), forces={"player_0": {"a1": 6}, "player_1": {"h8": 6}})
    state = table.post("hand-over").json
    while state["thinking"]:
        state = table.post("advance").json
    assert (table.session.game.turns, state["prompt"]["power"]) == (1, "player_1")
    assert table.choose("pass", "pass")["thinking"] is None


@pytest.mark.parametrize(
    ("answer", "message"),
    [("[70]", "is illegal"), ("1 / 0", "ZeroDivisionError"), ("None", "must return one action")],
)
def test_a_faulty_agent_is_named_and_the_game_is_kept(tmp_path, answer, message):
    (tmp_path / "bot.py").write_text(
        f"class Bot:\n    def act(self, view):\n        return {answer}"
    )
    table = Table(str(tmp_path / "bot.py"), mine=(False, True))
    before = table.snapshot
    error = table.post("advance").json["error"]
    assert "bot.py" in error
    assert message in error
    assert table.snapshot == before
