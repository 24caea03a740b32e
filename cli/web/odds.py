"""The odds that a player is shown before committing to a fight."""

from warboard.engine import Game


def draws_lots(game: Game, action: int) -> bool:
    """Whether an action rolls a die or turns a card."""
    after = game.clone()
    after.step(action)
    return not same_luck(game, after)


def same_luck(before: Game, after: Game) -> bool:
    return before._state["stream"].tobytes() == after._state["stream"].tobytes()


def invasion_chance(game: Game, action: int) -> float:
    """In WWII 1/2, found by letting the engine turn each unseen card."""
    position = game.position()
    wins = 0
    for card, copies in position["unseen"].items():
        if copies:
            trial = Game(game.ruleset, position={**position, "unseen": {card: 1}})
            trial.step(action)
            wins += copies * trial.position()["last_move"]["succeeded"]
    return wins / sum(position["unseen"].values())


def battle_odds(game: Game) -> list[dict[str, object]]:
    return []
