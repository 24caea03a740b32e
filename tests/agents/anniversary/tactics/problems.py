"""Reading the positions. The head of open.toml explains their keys."""

import tomllib
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from warboard.engine import Game, load_ruleset
from warboard.engine.anniversary.script import play

FOLDER = Path(__file__).parent


@dataclass
class Problem:
    kind: str
    name: str
    scene: str
    turn: str
    regions: dict
    needs: float
    right: str
    wrong: str
    phase: str = "combat_move"
    round: int | None = None
    options: dict = field(default_factory=dict)
    powers: dict = field(default_factory=dict)
    opening: str = ""
    dice: str = ""
    attacker: str | None = None
    targets: list = field(default_factory=list)
    aim: str = "win"
    force: str = ""
    within: list = field(default_factory=list)

    @cached_property
    def ruleset(self):
        scene = _read("scenes.toml")[self.scene]
        game = FOLDER / scene["game"] if scene["game"].endswith(".toml") else scene["game"]
        return load_ruleset(game, **scene.get("options", {}) | self.options)

    @cached_property
    def position(self):
        scene = _read("scenes.toml")[self.scene]
        regions = {
            name: {"owner": power}
            for power, names in scene.get("holds", {}).items()
            for name in names
        }
        for name, text in (scene.get("regions", {}) | self.regions).items():
            regions[name] = _region(name, text)
        position = scene.get("position", {})
        powers = position.get("powers", {})
        return position | {
            "round": self.round or position.get("round", 1),
            "turn": self.turn,
            "phase": self.phase,
            "regions": regions,
            "powers": powers | {p: powers.get(p, {}) | own for p, own in self.powers.items()},
            "dice": [int(face) for face in self.dice if face != " "],
        }

    def start(self, seed=0):
        """The game at the question where the player takes over."""
        game = Game(self.ruleset, seed, position=self.position)
        play(game, self.opening)
        return game


def _region(name, text):
    """From "uk; us: 2 fighter". The first power owns a territory."""
    parts = [[word.strip() for word in part.split(":")] for part in text.split(";") if part]
    region = {"units": dict(part for part in parts if len(part) == 2)}
    return region if name.startswith("SZ ") else region | {"owner": parts[0][0]}


@cache
def _read(file):
    return tomllib.loads((FOLDER / file).read_text(encoding="utf-8"))


@cache
def problems(held_out=False):
    kinds = _read("held-out.toml" if held_out else "open.toml")
    return [Problem(kind, name, **keys) for kind in kinds for name, keys in kinds[kind].items()]
