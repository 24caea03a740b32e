"""A replay as one page that needs no other file."""

import base64
import gzip
import hashlib
import json
from html import escape
from itertools import zip_longest
from string import Template
from typing import Any

from warboard.cli.narration import narrate, result
from warboard.cli.web.layout import STATIC, drawn, layers, layout
from warboard.envs.drawing import pictures
from warboard.envs.drawing.counters import CODES
from warboard.envs.drawing.scene import Layer
from warboard.envs.replays import Replay


def replay_page(replay: Replay) -> str:
    script = "\n".join(_static(name) for name in ("board.js", "charts.js", "replay.js"))
    data = json.dumps(_timeline(replay), separators=(",", ":")).encode()
    return Template(_static("replay.html")).substitute(
        title=escape(f"{replay.ruleset.name}, seed {replay.seed}"),
        style=_static("style.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=base64.b64encode(gzip.compress(data, mtime=0)).decode(),
    )


def _static(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def _timeline(replay: Replay) -> dict[str, Any]:
    """Each layer's different looks, stored once, and for each step the layers that change."""
    painter = pictures.painter_of(replay.ruleset)
    looks: dict[int, dict[tuple[str, str], int]] = {}
    shown: dict[int, int] = {}
    current: list[Layer] = []
    narrowing = {*getattr(replay.ruleset, "regions", ()), *CODES}
    changes, steps, rounds, samples = [], [], [], []
    for number, (game, step) in enumerate(narrate(replay)):
        # Naming a region or a unit, with no event, only narrows a choice: the map stays the same.
        changed = []
        if step.lines or step.answer not in narrowing:
            position = game.position()
            before, current = current, layers(painter.scene(position))
            for index, (old, layer) in enumerate(zip_longest(before, current)):
                if layer is not old:
                    known = looks.setdefault(index, {})
                    look = known.setdefault(drawn(layer), len(known))
                    changed += [index, look] if look != shown.get(index) else []
                    shown[index] = look
        changes.append(changed)
        steps.append(step)
        rounds.append(game.round)
        if step.heading or number == len(replay.actions):
            samples.append([number, painter.figures(position)])
    return {
        "layout": layout(game),
        "players": replay.players,
        "result": result(game),
        "looks": [list(known) for known in looks.values()],
        "changes": changes,
        "steps": steps,
        "rounds": rounds,
        "samples": samples,
    }
