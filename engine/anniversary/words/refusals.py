"""Why an action is illegal."""

from warboard.engine.anniversary.data.board import Board
from warboard.engine.anniversary.data.export import read_units
from warboard.engine.anniversary.state import MAX_UNITS, State, Tables
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIERS,
    FIRST_KIND,
    FIRST_NUMBER,
    FIRST_POWER,
    Phase,
    Stage,
    Verb,
)
from warboard.engine.anniversary.words.wording import (
    answer_of,
    piece,
    place,
    question,
    title,
    wait_before_war,
)
from warboard.engine.compile.sets import has

_PLACES = {
    Stage.MEND_SITE: "it has no damaged factory of yours",
    Stage.OFFER_DEAL: "the deal cannot grant it",
    Stage.ROUTE: "the units cannot enter from there",
    Stage.VOYAGE: "the transport could not end its move in an assault or an escorted battle",
    Stage.SCRAMBLE: "no attack or assault there is within the aircraft's reach",
    Stage.NEXT_BATTLE: "raids come first, then assaults, then other battles, and none is due there",
    Stage.ASSAULT: "no sea battle there holds up this assault",
    Stage.RETREAT: "a retreat goes to a friendly space from which an attacker entered the battle",
    Stage.DIVERT: "it is not a friendly territory or a free carrier within one space",
    Stage.PLACE_WHERE: "nothing with capacity left can place that unit there",
    Stage.PLACE_SITE: "it is not a site next to that zone with capacity left",
    Stage.REPAIR_WHERE: "it has no damaged unit of yours that you can pay and find a site for",
    Stage.REPAIR_SITE: "it is not a site next to that zone with capacity left",
}
_KINDS = {
    Stage.RECRUIT: "the Burma Road cannot bring that unit",
    Stage.FOLLOWERS: "no such unit can be taken along by those that have moved",
    Stage.SCRAMBLER: "no such aircraft there may scramble",
    Stage.INTERCEPT: "no such aircraft there may intercept",
    Stage.BOMBARD: "no such ship is free to bombard",
    Stage.CASUALTY: "no such unit in the battle can take one of these hits, or not yet",
    Stage.OVERFLOW: "no such aircraft there needs a place",
    Stage.DISPLACED: "no such aircraft there needs a place",
    Stage.REPAIR_WHAT: "no such unit there can be repaired",
}
_CARRIER_FIRST = "aircraft are waiting for a new carrier, which must be placed first"


def refusal(t: Tables, s: State, board: Board, action: int) -> str:
    answer = answer_of(board, action)
    if answer < FIRST_KIND:
        reason = _about_place(t, s, board, answer)
    elif answer < FIRST_NUMBER:
        reason = _about_kind(t, s, board, answer - FIRST_KIND)
    else:
        reason = _about_choice(t, s, board, answer)
    return reason or f"it does not answer the question ({question(t, s, board)})"


def _about_place(t: Tables, s: State, board: Board, region: int) -> str | None:
    if s.stage == Stage.FROM:
        if not any(unit.owner == s.power and unit.region == region for unit in read_units(s)):
            return f"{title(board, s.power)} has no unit there"
        if has(s.dormant & s.land[s.power], region):
            return "a minor's units cannot move until it joins"
        return "no unit there has a legal move left in this phase"
    if s.stage != Stage.TO:
        return _PLACES.get(Stage(s.stage))
    if has(t.closed, region):
        return "it is closed"
    if has(t.sea, region):
        if not has(s.open_sea, region):
            return f"{title(board, s.power)} may not enter that zone as things stand"
    elif not has(s.friendly | s.hostile | s.claimable, region):
        return f"{title(board, s.power)} may neither share nor attack it"
    elif s.phase == Phase.NONCOMBAT_MOVE and not has(s.friendly | s.claimable, region):
        return "a noncombat move cannot end in hostile territory"
    elif s.phase == Phase.COMBAT_MOVE and not has(s.hostile, region):
        return "a combat move must end in a hostile space, unless it is a blitz"
    return (
        f"no unit in {place(board, s.order.origin)} can legally get there with a purpose that this "
        "phase allows and a landing spot for every aircraft"
    )


def _about_kind(t: Tables, s: State, board: Board, kind: int) -> str | None:
    name, order = piece(kind), s.order
    if s.stage == Stage.BUY:
        if not has(t.for_sale[s.power], kind):
            return f"{title(board, s.power)} cannot buy a {name} in this game"
        if s.unit_count == MAX_UNITS:
            return f"the game has reached its limit of {MAX_UNITS} units"
        return f"{title(board, s.power)} cannot afford one with {s.cash[s.power]} IPCs"
    if s.stage == Stage.WHAT:
        wanted = s.power, kind, order.origin
        if not any((unit.owner, unit.kind, unit.region) == wanted for unit in read_units(s)):
            return f"{title(board, s.power)} has no {name} in {place(board, order.origin)}"
        doubt = " and leave every aircraft a landing spot" if has(AIRCRAFT | CARRIERS, kind) else ""
        return f"no {name} there can legally reach {place(board, order.destination)}{doubt}"
    if s.stage == Stage.PLACE:
        if not s.unplaced[s.power, kind]:
            return f"{title(board, s.power)} has no {name} to place"
        return _CARRIER_FIRST if order.rescuing else "there is nowhere to place it"
    return _KINDS.get(Stage(s.stage))


def _about_choice(t: Tables, s: State, board: Board, answer: int) -> str | None:
    counting = has(s.choices, Verb.ALL - FIRST_KIND) and s.stage not in (Stage.WHAT, Stage.BOMBARD)
    if counting and (answer < FIRST_POWER or answer == Verb.MORE):
        return f"the most is {s.most}, which is answered as 'all'"
    if FIRST_POWER <= answer < Verb.ALL and s.stage == Stage.DECLARE:
        target = title(board, answer - FIRST_POWER)
        refusal = f"{title(board, s.power)} may not declare war on {target} now"
        wait = wait_before_war(t, s, answer - FIRST_POWER)
        return f"{refusal}: {wait}" if wait else refusal
    if FIRST_POWER <= answer < Verb.ALL and s.stage == Stage.LEND_TO:
        return f"{title(board, answer - FIRST_POWER)} may not receive Lend-Lease now"
    if answer == Verb.DONE and s.stage == Stage.FROM:
        return "an aircraft that could be saved has not landed yet"
    if answer == Verb.DONE and s.stage == Stage.PLACE:
        return _CARRIER_FIRST
    if answer == Verb.DONE and s.stage == Stage.OVERFLOW:
        return "the carriers there cannot hold them all"
    if answer == Verb.YES and s.stage == Stage.ENGAGE:
        return "the battle would hold back a carrier that an aircraft depends on"
    if answer == Verb.FIGHT and s.stage == Stage.RETREAT:
        if has(t.one_round, s.battle.region):
            return "a battle here lasts one round"
        return "neither side can hit the other"
    if answer == Verb.ALL and s.stage == Stage.WHAT:
        return "those units cannot all go in one order"
    return None
