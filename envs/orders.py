"""Orders as text and as dicts, in any game. `warboard.agents.orders` exports these."""

from collections.abc import Sequence
from typing import Any

from warboard.engine.game import Game
from warboard.engine.notation.language import Written
from warboard.engine.notation.order import Order
from warboard.engine.ruleset import GameSource, Ruleset, load_ruleset
from warboard.families import language_of


def carry_out(game: Game, *orders: Written) -> None:
    """Play orders, each at the question that the last one leaves: all of them, or none."""
    language = language_of(game.ruleset)
    read = [order for written in orders for order in language.read(written)]
    for action in language.actions(game, read):
        game.step(action)


def read_orders(game: Game | GameSource, orders: Written) -> list[Order]:
    """The orders in text or dicts. Whether they are legal is not checked."""
    return language_of(_rules(game)).read(orders)


def orders_of(game: Game, actions: Sequence[int]) -> list[Order]:
    """Orders that take `game` to the position that `actions` would. The game is not changed."""
    return language_of(game.ruleset).transcribe(game, actions)


def order_schema(game: Game | GameSource) -> dict[str, Any]:
    """The JSON schema of a game's orders, as `{"orders": [...]}`."""
    return language_of(_rules(game)).schema()


def _rules(game: Game | GameSource) -> Ruleset:
    return game.ruleset if isinstance(game, Game) else load_ruleset(game)
