"""What a player is told before choosing. It is all found by asking the engine, on copies."""

from collections.abc import Callable
from typing import Any, NamedTuple

from warboard.engine import Game
from warboard.engine.game import same_luck
from warboard.envs.drawing.scene import Position


class _Previewer(NamedTuple):
    places: Callable[[Position], int]  # how many of the first actions are places on the board
    remark: Callable[[Game, Position, Game, int], str]  # given the game after an action, and that
    battles: Callable[[Game], list[dict[str, Any]]]


def choices(game: Game) -> list[dict[str, Any]]:
    position, previewer, listed = game.position(), _PREVIEWERS[game.ruleset.family], []
    for action in game.legal_actions():
        after = game.clone()
        after.step(action)
        name, final = game.describe(action), not same_luck(game, after)
        place = name if action < previewer.places(position) else None
        remark = previewer.remark(game, position, after, action)
        listed.append(
            {"action": action, "name": name, "place": place, "final": final, "remark": remark}
        )
    return listed


def battles(game: Game) -> list[dict[str, Any]]:
    """The odds of the battles under way, or caused by the moves so far."""
    return _PREVIEWERS[game.ruleset.family].battles(game)


def _pending_battles(game: Game) -> list[dict[str, Any]]:
    from warboard.engine.anniversary.odds import pending

    return [
        {"region": region, "shares": [odds["attacker_wins"], odds["draws"], odds["defender_wins"]]}
        for region, odds in pending(game).items()
    ]


def _invasion_chance(game: Game, position: Position, after: Game, action: int) -> str:
    from warboard.engine.half.cards import outcomes

    if same_luck(game, after):
        return ""
    _, chances, succeeds = outcomes(game, action)
    return f"{chances[succeeds].sum():.0%} to win"


def _price(game: Game, position: Position, trial: Game, action: int) -> str:
    """What one unit costs, if `trial` has just chosen to buy some."""
    if position["phase"] != "purchase" or not same_luck(game, trial):
        return ""
    unit = game.describe(action)

    def bought(power: Position) -> int:
        return power["unplaced"].get(unit, 0)

    def purse(power: Position) -> int:
        return power["cash"] + power["aid"]

    if "1" in map(trial.describe, trial.legal_actions()):
        trial.step("1")
    before, after = (known["powers"][position["turn"]] for known in (position, trial.position()))
    if bought(after) != bought(before) + 1 or purse(after) >= purse(before):
        return ""
    return f"{purse(before) - purse(after)} IPC"


_PREVIEWERS = {
    "wwii-half": _Previewer(lambda position: 64, _invasion_chance, lambda game: []),
    "anniversary": _Previewer(lambda position: len(position["regions"]), _price, _pending_battles),
}
