"""What pages and pictures call things. Commands, JSON and CSV use the ids, which are the keys."""

from warboard.engine.anniversary.words.plain import power_name

PLAYERS = {"player_0": "Blue", "player_1": "Orange", "player_2": "Black", "player_3": "Pink"}

# The measures of docs/stats.md, in each family of games.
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
}
ANNIVERSARY_MEASURES = {
    "income": "income",
    "bought": "IPCs bought",
    "lost": "IPCs lost",
    "destroyed": "IPCs destroyed",
    "attacks": "attacks",
    "captures": "captures",
    "hits": "hits",
    "luck": "luck",
    "cities": "victory cities",
    "forces": "value of units",
    "power": "power",
}


def display_name(name: str) -> str:
    """Of a player, a power or a side. Players are named after `palette.PLAYERS`."""
    return PLAYERS.get(name) or power_name(name)
