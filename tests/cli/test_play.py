import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import threading
import webbrowser
from dataclasses import replace
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from werkzeug.serving import BaseWSGIServer

from tests.envs.drawing.support import played
from warboard.envs.replays import Replay, SavedGame
from warboard.web import server

FIXTURES = Path(__file__).parents[1] / "fixtures" / "replays"
PASS = 74
STOPS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL


@pytest.fixture(autouse=True)
def _own_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "my data"))


@pytest.fixture
def play(warboard, monkeypatch):
    """Runs the command up to the point of serving, and returns its session or its error."""
    sessions, create_app = [], server.create_app
    monkeypatch.setattr(server, "create_app", lambda s: sessions.append(s) or create_app(s))
    monkeypatch.setattr(BaseWSGIServer, "serve_forever", lambda self: None)

    def run(*arguments):
        outcome = warboard("play", *arguments, "--no-browser")
        assert outcome.status in (0, 2)
        return outcome.err if outcome.status else sessions[-1]

    return run


def ask(address, path, **body):
    data = json.dumps(body).encode() if body else None
    request = Request(f"{address}api/{path}", data, {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
        return json.load(response)


def pass_once(game, stop):
    """Runs the command, passes, and ends it with a signal. Returns what it said and its status."""
    with subprocess.Popen(
        [sys.executable, "-m", "warboard.cli", "play", game, "--no-browser", "--seats", "all"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: [signal.signal(s, signal.SIG_DFL) for s in STOPS[:3]],
    ) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]
            path = shlex.split(process.stdout.readline())[-1]
            ask(address, "choose", serial=ask(address, "state")["serial"], action=PASS)
        finally:
            process.send_signal(stop)
        assert process.communicate(timeout=30) == ("", "")
    return address, path, process.returncode


def test_a_game_is_saved_however_the_command_ends(tmp_path):
    _, path, status = pass_once("wwii-half", signal.SIGINT)
    assert (status, Replay.load(path).actions) == (0, (PASS,))
    assert path.startswith(str(tmp_path))
    for passes, stop in enumerate(STOPS[1:], 2):
        assert pass_once(path, stop)[1] == path
        assert Replay.load(path).actions == (PASS,) * passes


def test_a_replay_of_others_and_a_read_only_game_are_never_rewritten(play, tmp_path, monkeypatch):
    path = tmp_path / "game.json"
    Replay.of(played("wwii-half", 5), ["greedy", "random"]).save(path)
    before = path.read_bytes()
    assert len(Replay.load(play(path).save_path).actions) == 5
    assert path.read_bytes() == before
    Replay.of(played("wwii-half", 5), ["human", "random"]).save(path)
    assert play(path).save_path == path
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anything
    assert play(path).save_path != path


def test_a_browser_that_blocks_is_served(warboard, monkeypatch):
    servers, serve, seen = [], BaseWSGIServer.serve_forever, []

    def browse(address):
        assert threading.current_thread() is not threading.main_thread()
        try:
            seen.append(ask(address, "layout")["name"])
        finally:
            servers[0].shutdown()

    monkeypatch.setattr(BaseWSGIServer, "serve_forever", lambda s: servers.append(s) or serve(s))
    monkeypatch.setattr(webbrowser, "open", browse)
    assert (warboard("play", "wwii-half").status, seen) == (0, ["wwii-half"])


@pytest.mark.parametrize(
    ("options", "mine"),
    [
        ((), [1, 0, 0, 0]),
        (("--seats", "player_1, Player 3"), [0, 1, 0, 1]),
        (("--seats", "orange,Pink"), [0, 1, 0, 1]),
        (("--seats", "all"), [1, 1, 1, 1]),
        (("--seats", "none"), [0, 0, 0, 0]),
    ],
)
def test_seats(play, options, mine):
    assert play("wwii-half-4p", *options).mine == mine


def test_a_saved_game_goes_on_with_its_seats_and_opponent(play, tmp_path):
    game, path = played("wwii-half", 90), tmp_path / "game.json"
    Replay.of(game, ["random", "human"]).save(path)
    session = play(path)
    assert play(path, "--save", path).save_path == session.save_path == path
    assert (session.mine, session.opponent) == ([False, True], "random")
    assert session.game._state.tobytes() == game._state.tobytes()


def test_a_saved_game_cannot_choose_code_to_load(play, tmp_path):
    (tmp_path / "bot.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    path = tmp_path / "game.json"
    Replay.of(played("wwii-half", 5), ["human", str(tmp_path / "bot.py")]).save(path)
    assert "name an agent with --against" in play(path)
    assert play(path, "--against", "random").opponent == "random"
    for stored in (str(tmp_path / "bot.py"), f"expert:delegate={tmp_path / 'bot.py'}"):
        saved_game = SavedGame(opponent="random", adviser=stored, order_starts=())
        replace(Replay.load(path), saved_game=saved_game).save(path)
        assert "name an agent with --adviser" in play(path)
    assert not (tmp_path / "ran").exists()


def test_hints_come_from_expert_unless_another_adviser_was_named(play):
    assert play(play("wwii-half").save_path).adviser == "expert"
    first = play("wwii-half", "--adviser", "random", "--against", "search", "--seats", "all")
    again = play(first.save_path)
    assert (again.adviser, again.opponent, again.mine) == ("random", "search", [True, True])


def test_the_stored_saved_games_go_on(play, tmp_path):
    session = play(shutil.copy(FIXTURES / "saved-game-3.json", tmp_path))
    assert (session.opponent, session.adviser) == ("general", "search")
    session.take_back()
    assert session.game.position()["phase"] == "combat_move"
    assert [entry["text"] for entry in session.record.turns()[0]["entries"]] == [
        "Germany buys 2 tanks"
    ]
    session = play(shutil.copy(FIXTURES / "saved-game-2.json", tmp_path))
    assert (session.opponent, session.mine, session.game.round) == ("search", [False, True], 3)


def test_bad_input(play, tmp_path):
    path = tmp_path / "game.json"
    Replay.of(played("wwii-half", 5)).save(path)
    before = path.read_bytes()
    assert "unknown seat 'player_2'" in play("wwii-half", "--seats", "player_2")
    assert "did you mean 'greedy'" in play("wwii-half", "--against", "gredy")
    assert "already exists" in play("wwii-half", "--save", path)
    assert "cannot write" in play("wwii-half", "--save", tmp_path / "no" / "game.json")
    assert "has its own seed" in play(path, "--seed", 1)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot listen on port" in play("wwii-half", "--port", taken.getsockname()[1])
    assert path.read_bytes() == before
