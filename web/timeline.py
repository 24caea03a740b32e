"""A replay as one page that needs no other file."""

import base64
import gzip
import hashlib
import json
from string import Template
from typing import Any

from warboard.envs.drawing.names import escape
from warboard.envs.replays import HUMAN, Replay
from warboard.web.analysis import Analyst, analyse
from warboard.web.layout import STATIC, layout
from warboard.web.record import Record

_SCRIPTS = (
    *("dom", "viewport", "marks", "board", "guide", "record", "log", "viewer"),
    *("charts", "review", "replay"),
)


def replay_page(replay: Replay, analyst: Analyst | None = None) -> str:
    record = Record(replay)
    data: dict[str, Any] = {
        "layout": layout(record.game),
        "players": replay.players,
        "record": record.since(),
        "analysis": None,
        "no_analysis": "no agent has analysed this game",
    }
    if analyst and analyst.calibrated_for(replay):
        data["analysis"] = analyse(record, analyst, _persons_side(replay))
    elif analyst:
        data["no_analysis"] = (
            f"{analyst.name}'s estimate has not been shown to come true in this game, "
            "with these settings and this start"
        )
    packed = gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 2, mtime=0)
    script = "\n".join(_static(f"{name}.js") for name in _SCRIPTS)
    return Template(_static("replay.html")).substitute(
        title=escape(f"{replay.ruleset.name}, seed {replay.seed}"),
        style=_static("style.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=base64.b64encode(packed).decode(),
    )


def _persons_side(replay: Replay) -> str | None:
    seats = zip(replay.ruleset.sides, replay.players or (), strict=False)
    sides = {side for side, player in seats if player == HUMAN}
    return sides.pop() if len(sides) == 1 else None


def _static(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")
