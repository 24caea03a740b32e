"""The local server of the play page. It holds one game and answers only its own page."""

import os
import socket
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from flask import Flask, Response, abort, jsonify, request, send_from_directory
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from warboard.configs.errors import InputError
from warboard.web.analysis import load_analyst
from warboard.web.layout import STATIC, layout
from warboard.web.session import Session
from warboard.web.timeline import replay_page

LOOPBACK = "127.0.0.1"
_PORTS = range(20_000, 30_000)  # below those that systems hand out
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
# Flask would ask the system, and Windows' registry may call a script plain text.
_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript"}


class _QuietHandler(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        pass


def listen(session: Session, port: int | None = None) -> BaseWSGIServer:
    """A server bound to the loopback address, ready for `serve_forever`.

    A saved game has a usual port of its own, so that an open tab finds it again after a restart.
    """
    if port is None:
        with suppress(InputError):
            name = os.fsencode(os.path.realpath(session.save_path))
            return listen(session, _PORTS[zlib.crc32(name) % len(_PORTS)])
    try:
        bound = socket.create_server((LOOPBACK, port or 0))
    except OSError as error:
        raise InputError(f"cannot listen on port {port}: {os.strerror(error.errno or 0)}") from None
    with bound:
        return make_server(
            LOOPBACK,
            bound.getsockname()[1],
            create_app(session),
            threaded=True,
            request_handler=_QuietHandler,
            fd=bound.fileno(),
        )


def _refuse_strangers() -> None:
    """Other sites can aim a browser at this port, under this address or a name of their own."""
    if request.host.partition(":")[0] not in (LOOPBACK, "localhost"):
        abort(403, "this server answers only to 127.0.0.1 and localhost")
    own_origin = f"http://{request.host}"
    foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if request.headers.get("Origin", own_origin) != own_origin or (foreign and request.path != "/"):
        abort(403, "this server answers only its own page")


def _body() -> dict[str, Any]:
    body = request.get_json()
    if not isinstance(body, dict):
        abort(400, "the body must be a JSON object")
    return body


def create_app(session: Session) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 4096
    app.json.sort_keys = False  # type: ignore[attr-defined]  # forces list their kinds in order
    app.before_request(_refuse_strangers)
    commands: dict[str, Callable[[dict[str, Any]], dict[str, Any] | None]] = {
        "choose": lambda body: session.choose(body.get("action")),
        "order": lambda body: session.give_order(body.get("order")),
        "take-back": lambda body: session.take_back(),
        "hint": lambda body: session.hint(),
        "follow-hint": lambda body: session.follow_hint(),
        "new-game": lambda body: session.new_game(),
        "hand-over": lambda body: session.hand_over(),
        "seats": lambda body: session.take_seats(body.get("mine")),
        "advance": lambda body: session.advance(body.get("hurry") is True),
    }

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @app.errorhandler(HTTPException)
    def explain(error: HTTPException) -> tuple[Response, int]:
        return jsonify(error=error.description), error.code or 500

    @app.errorhandler(InputError)
    def refuse(error: InputError) -> tuple[Response, int]:
        return jsonify(error=str(error)), 409

    @app.get("/")
    def page() -> Response:
        return static("play.html")

    @app.get("/static/<name>")
    def static(name: str) -> Response:
        kind = _TYPES.get(os.path.splitext(name)[1]) or abort(404)
        return send_from_directory(STATIC, name, mimetype=kind)

    @app.get("/api/layout")
    def get_layout() -> Response:
        with session.lock:
            return jsonify(layout(session.game))

    @app.get("/api/state")
    def get_state() -> Response:
        with session.lock:
            return jsonify(session.state())

    @app.get("/api/saved-game")
    def download() -> Response:
        with session.lock:
            return Response(session.replay()._encoded(), mimetype="application/json")

    @app.get("/api/replay-page")
    def review() -> Response:
        with session.lock:
            page = replay_page(session.replay(), load_analyst(None, session.game.ruleset))
        policy = {"Content-Security-Policy": "frame-ancestors 'none'"}  # the rest is in the page
        return Response(page, mimetype="text/html", headers=policy)

    def require_serial(body: dict[str, Any]) -> None:
        if body.get("serial") != session.serial:
            raise InputError("the game has moved on, perhaps in another tab")

    @app.post("/api/options/<name>")
    def options(name: str) -> tuple[Response, int]:
        body = _body()
        with session.lock:
            try:
                require_serial(body)
                return jsonify(session.options(name, body)), 200
            except InputError as error:
                return jsonify(error=str(error), serial=session.serial), 409

    @app.post("/api/<name>")
    def command(name: str) -> tuple[Response, int]:
        if name not in commands:
            abort(404, "no such command")
        body = _body()
        with session.lock:
            serial, reply, problem, status = session.serial, {}, None, 200
            try:
                require_serial(body)
                reply = commands[name](body) or {}
            except InputError as error:
                problem, status = str(error), 409
            try:  # even after a refusal, as an agent may have made some moves before it failed
                if session.serial != serial or session.unsaved:
                    session.save()
            except InputError as error:
                problem = f"The game is not being saved. {error}"
            return jsonify(**session.state(body.get("known")), **reply, error=problem), status

    return app
