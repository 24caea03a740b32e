"""What pages and pictures call things. Commands, JSON and CSV use the ids, which are the keys."""

import html
import re

from warboard.engine.anniversary.words.plain import power_name

# Control characters but the line feed, and what is no character. XML allows few of them.
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

PLAYERS = {"player_0": "Blue", "player_1": "Orange", "player_2": "Black", "player_3": "Pink"}

# The measures of docs/stats.md, and who and what they count, in each family of games.
HALF_MEASURES = {
    "income": "chances to raise",
    "bought": "armies raised",
    "lost": "armies lost",
    "destroyed": "armies destroyed",
    "attacks": "invasions",
    "captures": "invasions won",
    "hits": "invasions won",
    "luck": "luck",
    "cities": "capitals",
    "forces": "armies",
    "power": "player",
    "units": "armies",
}
ANNIVERSARY_MEASURES = {
    "income": "income",
    "bought": "value bought",
    "lost": "value lost",
    "destroyed": "value destroyed",
    "attacks": "attacks",
    "captures": "captures",
    "hits": "hits",
    "luck": "luck",
    "cities": "victory cities",
    "forces": "value of units",
    "power": "power",
    "units": "units",
}


def display_name(name: str) -> str:
    """Of a player, a power or a side. Players are named after `palette.PLAYERS`."""
    return PLAYERS.get(name) or power_name(name)


def printable(text: str) -> str:
    """A user's text with a space for each character that cannot be shown."""
    return _UNPRINTABLE.sub(" ", text)


def escape(text: str) -> str:
    """A user's text for SVG or HTML."""
    return html.escape(printable(text))
