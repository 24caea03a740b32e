"""Scripted players. A player is a function from a game to its next action."""

from contextlib import suppress

from warboard.engine.anniversary.data.records import fields
from warboard.engine.anniversary.orders.base import reach
from warboard.engine.anniversary.orders.landings import Land
from warboard.engine.anniversary.orders.language import language
from warboard.engine.anniversary.orders.moves import Airlift, Move
from warboard.engine.anniversary.orders.situation import Situation
from warboard.engine.anniversary.terms import FIRST_KIND, Phase, Stage, Verb
from warboard.engine.notation.order import RefusedOrderError

AIRCRAFT = {"fighter", "tactical_bomber", "bomber"}
WARSHIPS = {"submarine", "destroyer", "cruiser", "battleship"}
_SEIZE = Stage.SCRAMBLE, Stage.BOMBARD, Stage.BOMBARD_AMOUNT


def standing_firm(game):
    """Starts nothing, fights every battle to its end, and bombards or scrambles where it can."""
    legal, regions = game.legal_actions(), len(game.ruleset.regions)
    seize = game._state["stage"].item() in _SEIZE
    for verb in (Verb.ALL,) if seize else (Verb.FIGHT, Verb.DONE, Verb.YES, Verb.ALL):
        if (action := verb - FIRST_KIND + regions) in legal:
            return action
    return legal[0]


class Following:
    """Gives each order at the first question that allows it, and stands firm at the others."""

    def __init__(self, ruleset, orders):
        self.notation = language(ruleset)
        self.orders, self.actions = self.notation.read(orders), []

    def __call__(self, game):
        if self.orders and not self.actions:
            with suppress(RefusedOrderError):
                self.actions = self.notation.actions(game, self.orders[:1])
                del self.orders[0]
        return self.actions.pop(0) if self.actions else standing_firm(game)


def assaults(game, target):
    """Each way for the mover to attack a region with all that can reach it, as a list of actions.

    A territory is attacked overland and from the air, alone or with a landing from each sea zone.
    Where that zone must be cleared first, the aircraft may fight there instead.
    """
    situation = Situation(game)
    region = situation.region(target)
    origins = [name for name in situation.origins() if situation.distance(name, target, "air") <= 6]
    origins.sort(key=lambda name: -situation.region(name).own["tank"])  # the best troops sail first
    plans = [(None, False)]
    for beach in () if region.sea else map(situation.region, region.borders):
        if beach.sea and any(_has_transport(situation, name, beach.name) for name in origins):
            plans += [(beach.name, False), (beach.name, bool(beach.enemy))]
    return sorted({_assault(game, origins, target, *plan) for plan in set(plans)})


def _has_transport(situation, origin, beach):
    return (
        situation.region(origin).own["transport"] and situation.distance(origin, beach, "sea") < 3
    )


def _assault(game, origins, target, beach, air_cover):
    notation, trial, actions = language(game.ruleset), game.clone(), []

    def send(order, destination, kinds=None, **route):
        for origin in origins:
            if fields(trial._state).phase != Phase.COMBAT_MOVE or trial.turns != game.turns:
                return  # the phase has ended by itself
            if not (force := reach(trial, order(origin, destination, **route))):
                continue
            force = kinds and {kind: force[kind] for kind in force if kind in kinds}
            for action in notation.actions(trial, [order(origin, destination, force, **route)]):
                trial.step(action)
                actions.append(action)

    if beach:
        send(Move, beach, WARSHIPS | AIRCRAFT if air_cover else WARSHIPS)
        send(Land, target, via=beach)
        send(Move, beach, WARSHIPS)  # to bombard, which they could not before
    send(Airlift, target)
    send(Move, target, WARSHIPS | AIRCRAFT if Situation(game).region(target).sea else None)
    return tuple(actions)
