"""The names of squares and cards."""

from warboard.configs.names import Names

SQUARE_NAMES = Names("square", (file + rank for rank in "12345678" for file in "abcdefgh"))
CARD_NAMES = Names("card", [*map(str, range(2, 11)), "J", "Q", "K", "A"])


def armies_text(count: int) -> str:
    return "1 army" if count == 1 else f"{count} armies"
