"""The questions of the Anniversary games."""

from collections.abc import Mapping, Sequence
from typing import Any

from warboard.engine import Game
from warboard.engine.anniversary.orders.dialogue import half_entered
from warboard.engine.anniversary.orders.forecast import fight_on, forecasts
from warboard.engine.anniversary.orders.options import form_of
from warboard.engine.anniversary.orders.situation import Situation
from warboard.engine.anniversary.terms import Phase
from warboard.engine.anniversary.words import prompts
from warboard.engine.anniversary.words.plain import force_name
from warboard.web.battles import losses
from warboard.web.desks import consequences, forms
from warboard.web.desks.base import Desk, Wording, before_dice

_TITLES = {
    Phase.RESEARCH: "Research",
    Phase.PURCHASE: "Buy",
    Phase.DIPLOMACY: "Diplomacy",
    Phase.COMBAT_MOVE: "Combat move",
    Phase.COMBAT: "Battles",
    Phase.NONCOMBAT_MOVE: "Noncombat move",
    Phase.MOBILISE: "Place units",
}


class AnniversaryDesk(Desk):
    long_turns = True

    def word(self, game: Game, action: int, after: Game) -> Wording:
        name, situation = game.describe(action), Situation(game)
        label = prompts.label(game, action)
        wars = consequences.wars_begun(after.log, besides=name)
        if action < len(situation.ruleset.regions):
            return Wording(label, place=name, warning=wars)
        if name == "done":
            return Wording(label, warning=_cost_of_finishing(game, after), closes=True)
        buying = form_of(game) == "buy" and name in situation.prices
        remark = f"{situation.prices[name]} IPC" if buying else ""
        return Wording(
            label, remark=remark, warning=wars, in_form=name not in ("repair", "lend_lease")
        )

    def prompt(self, game: Game) -> dict[str, Any]:
        situation, form = Situation(game), forms.form(game)
        return {
            "power": situation.power,
            "title": _TITLES[situation.phase],
            "text": prompts.prompt(game, whole=form is not None),
            "focus": situation.focus,
            "home": max(
                situation.territories(), key=lambda name: situation.region(name).ipc, default=None
            ),
            "form": form,
        }

    def half_entered(self, game: Game) -> bool:
        return half_entered(game) or prompts.on_voyage(game)

    def odds_after(self, game: Game, actions: Sequence[int], region: str) -> dict[str, Any] | None:
        return consequences.odds_after(game, actions, region)

    def is_out(self, game: Game, seat: int) -> bool:
        """V-FRA-1: France is asked nothing more, though it shares its side's result."""
        fallen = game.ruleset.seats[seat] == "france" and game.position().get("france_fallen")
        return bool(fallen) and not game.done

    def battles(self, game: Game) -> list[dict[str, Any]]:
        if half_entered(game) and Situation(game).phase == Phase.COMBAT_MOVE:
            return []  # odds without the scrambles would mislead, and those are unknown mid-order
        return [
            {"region": region, **consequences.odds(game, region, forecast)}
            for region, forecast in forecasts(game).items()
        ]

    def fight_on(self, game: Game) -> None:
        fight_on(game)

    def options(self, game: Game, name: str, body: Mapping[str, Any]) -> dict[str, Any]:
        return forms.enquire(game, name, body)

    def actions_of(self, game: Game, order: Any) -> list[int]:
        return forms.actions_of(game, order)


def _cost_of_finishing(game: Game, after: Game) -> str:
    situation = Situation(game)
    unplaced = force_name(situation.unplaced)
    if situation.phase == Phase.MOBILISE and unplaced:
        return f"You have not placed {unplaced}. {forms.KEPT}"
    if situation.phase != Phase.NONCOMBAT_MOVE:
        return ""
    lost, costs = losses(before_dice(after.log)).get(situation.power), []
    if lost:
        costs.append(f"You will lose {force_name(lost)}, with nowhere to land.")
    if unplaced and after.turns != game.turns:
        costs.append(f"There is no room for {unplaced}. {forms.KEPT}")
    return " ".join(costs)
