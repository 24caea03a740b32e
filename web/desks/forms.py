"""The forms in which a person gives a whole order: a purchase, a move or a placement."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import StrictInt

from warboard.configs.errors import InputError, unknown
from warboard.configs.schema import Schema, validate
from warboard.engine import Game
from warboard.engine.anniversary.orders import options
from warboard.engine.anniversary.orders.base import rehearse
from warboard.engine.anniversary.orders.decisions import Done
from warboard.engine.anniversary.orders.situation import Situation
from warboard.engine.anniversary.terms import Phase
from warboard.engine.anniversary.words.plain import force_name
from warboard.engine.notation.order import RefusedOrderError
from warboard.web import narration
from warboard.web.desks import consequences, obstacles

KEPT = "They will wait, off the board, for your next turn."
_TRANSPORTS_STAY = "Transports stay unless you add them, so that a landing can use them."
_LABELS = {"place": "Place", "raid": "Raid", "barrage": "Barrage", "airlift": "Airlift"}
_PURPOSES = {
    "land": "Transports fetch the troops and put them ashore.",
    "raid": "A raid damages industry, so that fewer new units can be placed there.",
    "barrage": "Each gun stays where it is and rolls one die before the battles. A 1 is a hit.",
    "airlift": "Choose the planes. Each takes one passenger with it.",
}


class _Route(Schema):
    origin: str = ""
    destination: str = ""


class _Order(_Route):
    order: Literal["buy", "place", "move", "land", "raid", "barrage", "airlift"]
    via: str | None = None
    force: dict[str, StrictInt]

    @property
    def way(self) -> options.Way:
        return options.Way(self.order, self.origin, self.destination, self.via)


def form(game: Game) -> dict[str, Any] | None:
    kind, situation = options.form_of(game), Situation(game)
    if kind is None:
        return None
    if kind == "buy":
        return {
            "kind": kind,
            "cash": situation.cash,
            "aid": game.position()["powers"][situation.power]["aid"],
            "prices": list(situation.prices.items()),
            "unplaced": situation.unplaced,
            "room": options.room_to_place(game),
        }
    return {
        "kind": kind,
        "places": options.origins(game) if kind == "move" else options.sites(game),
        "unplaced": situation.unplaced,
        "unfinished": obstacles.to_finishing(game)._asdict(),
    }


def enquire(game: Game, name: str, body: Mapping[str, Any]) -> dict[str, Any]:
    if name == "preview":
        return _preview(game, body.get("order"))
    route = validate(_Route, {key: body[key] for key in _Route.model_fields if key in body})
    if name == "destinations":
        return {
            "places": options.destinations(game, route.origin),
            "own": bool(Situation(game).region(route.origin).own),
            "obstacle": obstacles.to_landing(game, route.origin)._asdict(),
        }
    if name != "ways":
        raise InputError(unknown("enquiry", name, ["destinations", "ways", "preview"]))
    if route.origin:
        offers = options.moves(game, route.origin, route.destination)
    else:
        offers = options.placements(game, route.destination)
    direct = bool(route.origin) and route.destination in Situation(game).destinations(route.origin)
    if route.origin and not offers and not direct:
        return {"obstacle": obstacles.to_moving(game, route.origin, route.destination)._asdict()}
    return {
        "direct": direct,
        "barred": obstacles.barred(game, route.origin, route.destination),
        "ways": [_way(Situation(game), offer) for offer in offers],
    }


def actions_of(game: Game, data: Any) -> list[int]:
    """A purchase is the whole phase's, and so ends it."""
    order = validate(_Order, data)
    given = order.way.given(order.force)
    try:
        dialogue = rehearse(game, given)
    except RefusedOrderError as error:
        raise InputError(obstacles.reason(given, error)) from None
    if order.order == "buy" and not dialogue.over:
        return dialogue.actions + rehearse(dialogue.game, Done()).actions
    if not dialogue.actions:
        raise InputError("Choose at least one unit.")
    return dialogue.actions


def _label(situation: Situation, way: options.Way) -> str:
    if way.order == "land":
        return f"Land by way of {way.via}"
    if way.order != "move":
        return _LABELS[way.order]
    return "Attack" if consequences.is_attack(situation, way.destination) else "Move"


def _way(situation: Situation, offer: options.Offer) -> dict[str, Any]:
    way, force, limits = offer
    # B-MOVE-11: escorts go first, and a landing then fetches the transports.
    escorts = {kind: count for kind, count in force.items() if kind != "transport"}
    escorting = situation.phase == Phase.COMBAT_MOVE and 0 < len(escorts) < len(force)
    return {
        "order": way._asdict(),
        "label": _label(situation, way),
        "note": _TRANSPORTS_STAY if escorting else _PURPOSES.get(way.order, ""),
        "force": force,
        "usual": escorts if escorting else force,
        "limits": list(limits.items()),
    }


def _preview(game: Game, data: Any) -> dict[str, Any]:
    order = validate(_Order, data)
    try:
        actions = actions_of(game, data)
    except InputError as error:
        return {"refusal": str(error)}
    before, after = Situation(game), game.clone()
    steps = [narration.take(after, action, quote=False) for action in actions]
    preview: dict[str, Any] = {"irreversible": any(step.rolled for step in steps)}
    preview["warning"] = consequences.wars_begun(event for step in steps for event in step.events)
    if order.order == "place" and after.turns != game.turns:
        left = before.unplaced.copy()
        left.subtract(order.force)
        preview["warning"] = f"There is no room for {force_name(+left)}. {KEPT}" if +left else ""
    if order.order in ("move", "land", "airlift"):
        preview["odds"] = consequences.odds_after(
            game, actions, before.region(order.destination).name
        )
    return preview
