import json
import re
import signal
import socket
import subprocess
import sys
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from werkzeug.serving import BaseWSGIServer

from tests.envs.drawing.support import played
from warboard.envs import Replay
from warboard.web import server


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


def test_the_command_serves_saves_and_stops_quietly(tmp_path):
    command = [sys.executable, "-m", "warboard.cli", "play", "wwii-half", "--no-browser"]
    with subprocess.Popen(
        [*command, "--save", tmp_path / "game.json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]
            body = json.dumps({"serial": 0, "action": 74}).encode()
            request = Request(f"{address}api/choose", body, {"Content-Type": "application/json"})
            with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
                assert json.load(response)["question"] == "raise an army where, or pass?"
        finally:
            process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30) == ("", "")
    assert process.returncode == 0
    assert Replay.load(tmp_path / "game.json").actions == (74,)


@pytest.mark.parametrize(
    ("options", "mine"),
    [
        ((), [1, 0, 0, 0]),
        (("--seats", "player_1, Player 3"), [0, 1, 0, 1]),
        (("--seats", "all"), [1, 1, 1, 1]),
        (("--seats", "none"), [0, 0, 0, 0]),
    ],
)
def test_seats(play, options, mine):
    assert play("wwii-half-4p", *options).mine == mine


def test_a_saved_game_goes_on_with_its_seats_and_opponent(play, tmp_path):
    game, path = played("wwii-half", 90), tmp_path / "game.json"
    Replay.of(game, ["random", "human"]).save(path)
    session = play(path, "--save", path)
    assert (session.mine, session.opponent) == ([False, True], "random")
    assert session.game._state.tobytes() == game._state.tobytes()


def test_a_saved_game_cannot_choose_code_to_load(play, tmp_path):
    (tmp_path / "bot.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    path = tmp_path / "game.json"
    Replay.of(played("wwii-half", 5), ["human", str(tmp_path / "bot.py")]).save(path)
    assert "name an agent with --against" in play(path)
    assert play(path, "--against", "random").opponent == "random"
    assert not (tmp_path / "ran").exists()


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
