"""Colours. The players' follow Okabe and Ito's set, which colour-blind readers can tell apart."""

from functools import cache

from warboard.engine.ruleset import Ruleset
from warboard.envs.drawing import names

INK = "#1b1f24"
FAINT_INK = "#59616b"
PAPER = "#f6f3ec"
WHITE = "#ffffff"
ALARM = "#c4001a"

SEA = "#3b5f7a"
SEA_LINE = "#8fb0c7"
SEA_INK = "#d3e4f0"
LAKE = "#2f4d63"
CLOSED = "#6a6357"
NEUTRAL = "#ffffff"

POWERS = {
    "germany": "#2b2b2b",
    "france": "#0060b0",
    "soviet_union": "#b5400a",
    "china": "#7ccbf7",
    "japan": "#f5ea4a",
    "united_kingdom": "#e69f00",
    "italy": "#df94bd",
    "united_states": "#008f6b",
}
PLAYERS = [POWERS[power] for power in ("france", "united_kingdom", "germany", "italy")]


def colours_of(ruleset: Ruleset) -> dict[str, str]:
    """Of each player or power. A user's own power may name one, or has that of its index."""
    powers = ruleset.accounts.headings(ruleset).powers
    usual = PLAYERS if powers[0] in names.PLAYERS else POWERS.values()
    own = getattr(ruleset, "colours", {})
    return {
        name: own.get(name, colour) for name, colour in zip(powers, usual, strict=False) if name
    }


def channels(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))


@cache
def tint(colour: str, strength: float) -> str:
    """`colour` thinned with paper."""
    pairs = zip(channels(colour), channels(PAPER), strict=True)
    return "#" + bytes(round(ink * strength + paper * (1 - strength)) for ink, paper in pairs).hex()


@cache
def ink_on(colour: str) -> str:
    red, green, blue = channels(colour)
    return INK if 0.3 * red + 0.59 * green + 0.11 * blue > 128 else WHITE
