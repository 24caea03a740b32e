"""The questions of WWII 1/2."""

from collections.abc import Sequence
from typing import Any

from warboard.engine import Game
from warboard.engine.game import same_luck
from warboard.engine.half.cards import outcomes
from warboard.engine.half.names import armies_text
from warboard.engine.half.state import SQUARES
from warboard.web.desks.base import Desk, Wording

_PROMPTS = {
    "from": ("Move", "Choose one of your forces to move."),
    "to": ("Move", "Move from {source} to where? An enemy shows your chance with the whole force."),
    "amount": ("Move", "Move how many from {source} to {target}?"),
    "send": (
        "Regroup",
        "Half of your armies that fought, rounded down, leave: {sending} still to "
        "send, one to a force. To which?",
    ),
    "raise": ("Raise an army", "Choose a marked square for your new army."),
}
_PASSES = {"from": "Do not move", "raise": "Do not raise an army"}


class HalfDesk(Desk):
    def word(self, game: Game, action: int, after: Game) -> Wording:
        name, question = game.describe(action), game.position()["question"]
        if name == "pass":
            return Wording(_PASSES[question], closes=True)
        chance = None if same_luck(game, after) else _chance(game, action)
        if chance is None and question == "to" and self.half_entered(after):
            chance = _chance(after, after.legal_actions()[-1])
        badge = "" if chance is None else f"{chance:.0%}"
        return Wording(name, name if action < SQUARES else None, badge and f"{badge} to win", badge)

    def prompt(self, game: Game) -> dict[str, Any]:
        position, player = game.position(), game.ruleset.seats[game.seat]
        title, text = _PROMPTS[position["question"]]
        sending = armies_text(position["to_send"].get(player, 0))
        return {"power": player, "title": title, "text": text.format(sending=sending, **position)}

    def half_entered(self, game: Game) -> bool:
        return game.position()["question"] in ("to", "amount")

    def odds_after(self, game: Game, actions: Sequence[int], region: str) -> dict[str, Any] | None:
        trial = game.clone()
        for action in actions[:-1]:
            trial.step(action)
        chance = _chance(trial, actions[-1])
        return None if chance is None else {"chance": chance, "aim": "to win"}


def _chance(game: Game, action: int) -> float | None:
    """None if the action is no invasion."""
    _, chances, succeeds = outcomes(game, action)
    return float(chances[succeeds].sum()) if chances.any() else None
