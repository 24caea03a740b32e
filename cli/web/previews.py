"""What a player is told before choosing. It is all found by asking the engine, on copies."""

from typing import Any

from warboard.engine import Game
from warboard.envs.drawing.scene import Position


def same_luck(before: Game, after: Game) -> bool:
    """Whether no die was rolled and no card turned in between."""
    return before._state["stream"].tobytes() == after._state["stream"].tobytes()


def choices(game: Game) -> list[dict[str, Any]]:
    position = game.position()
    on_map = game.ruleset.family == "anniversary"
    places = len(position["regions"]) if on_map else 64  # the actions that come first
    listed = []
    for action in game.legal_actions():
        after = game.clone()
        after.step(action)
        name, final, remark = game.describe(action), not same_luck(game, after), ""
        if final and not on_map:
            remark = f"{_invasion_chance(game, position, action):.0%} to win"
        elif on_map and position["phase"] == "purchase" and not final:
            remark = _price(position, after, name)
        place = name if action < places else None
        listed.append(
            {"action": action, "name": name, "place": place, "final": final, "remark": remark}
        )
    return listed


def battles(game: Game) -> list[dict[str, Any]]:
    """The odds of the world map's battles, under way or caused by the moves so far."""
    if game.ruleset.family != "anniversary":
        return []
    from warboard.engine.anniversary.odds import pending

    return [
        {"region": region, "shares": [odds["attacker_wins"], odds["draws"], odds["defender_wins"]]}
        for region, odds in pending(game).items()
    ]


def _invasion_chance(game: Game, position: Position, action: int) -> float:
    wins = 0
    for card, copies in position["unseen"].items():
        if copies:
            trial = Game(game.ruleset, position={**position, "unseen": {card: 1}})
            trial.step(action)
            wins += copies * trial.position()["last_move"]["succeeded"]
    return wins / sum(position["unseen"].values())


def _price(position: Position, trial: Game, unit: str) -> str:
    """What one `unit` costs, if `trial` has just chosen to buy some."""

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
