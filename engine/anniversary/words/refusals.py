"""Why an action is illegal, and what would do."""

from collections.abc import Mapping

from warboard.engine.anniversary import purchase, relations
from warboard.engine.anniversary.movement import landing, terrain
from warboard.engine.anniversary.politics import Obstacle, obstacle_to_war
from warboard.engine.anniversary.state import MAX_UNITS
from warboard.engine.anniversary.terms import (
    CARRIER_AIRCRAFT,
    FIRST_KIND,
    FIRST_NUMBER,
    FIRST_POWER,
    SHIPS,
    Kind,
    Power,
    Stage,
    Verb,
)
from warboard.engine.anniversary.words.moves import Obstacles
from warboard.engine.anniversary.words.plain import money
from warboard.engine.anniversary.words.wording import answer_of, piece, question, wait_before_war
from warboard.engine.compile.sets import each, has
from warboard.engine.game import Game
from warboard.engine.remedies import with_remedy

_NO_SITE = "it is not a site of yours next to that zone with capacity left"
_PLACES: Mapping[int, str] = {
    Stage.MEND_SITE: "it has no damaged factory of yours",
    Stage.OFFER_DEAL: "the deal cannot grant it",
    Stage.ROUTE: "the units cannot all enter from there",
    Stage.SCRAMBLE: "aircraft scramble only to a zone next to their city that is attacked or "
    "assaulted from",
    Stage.NEXT_BATTLE: "raids come first, then assaults, then other battles, and none is due there",
    Stage.ASSAULT: "no sea battle there holds up this assault",
    Stage.RETREAT: "a retreat goes to a friendly space from which an attacker entered the battle",
    Stage.DIVERT: "it is not a friendly territory or a free carrier within one space",
    Stage.PLACE_SITE: _NO_SITE,
    Stage.REPAIR_WHERE: "it has no damaged unit of yours that you can pay and find a site for",
    Stage.REPAIR_SITE: _NO_SITE,
}
_KINDS: Mapping[int, str] = {
    Stage.RECRUIT: "the Burma Road cannot bring that unit",
    Stage.FOLLOWERS: "no such unit can be taken along by those that have moved",
    Stage.SCRAMBLER: "no such aircraft there may scramble",
    Stage.INTERCEPT: "no such aircraft there may intercept",
    Stage.BOMBARD: "only a battleship or a cruiser bombards, from a zone that had no battle",
    Stage.CASUALTY: "no such unit in the battle can take one of these hits, or not yet",
    Stage.OVERFLOW: "no such aircraft there needs a place",
    Stage.DISPLACED: "no such aircraft there needs a place",
    Stage.REPAIR_WHAT: "no such unit there can be repaired",
}
_VERBS: Mapping[tuple[int, int], str] = {
    (Stage.BUY, Verb.REPAIR): "repairs need a factory with bombing damage, and cash",
    (Stage.BUY, Verb.LEND_LEASE): "only the United States sends it, within a limit for each round",
    (Stage.WHAT, Verb.ALL): "those units cannot all go in one order, so send a kind at a time",
    (Stage.MISSION, Verb.MOVE): "the unit can reach it only on another mission",
    (Stage.MISSION, Verb.RAID): "a raid needs enemy industry in range, and escorts follow bombers",
    (Stage.MISSION, Verb.CARRY): "the plane has no passenger that it may take there",
    (Stage.MISSION, Verb.BARRAGE): "only an AA gun of 1939 fires one, at land units next to it",
    (Stage.VOYAGE, Verb.DONE): "the transport must first end its combat move in an assault",
    (Stage.ENGAGE, Verb.YES): "the battle would hold back a carrier that an aircraft depends on",
    (Stage.RETREAT, Verb.RETREAT): "only aircraft retreat to no space, and only with nothing else",
    (Stage.OVERFLOW, Verb.DONE): "the carriers there cannot hold them all",
    (
        Stage.PLACE,
        Verb.REPAIR,
    ): "no damaged unit is at or beside a site, with the cash to repair it",
}


def refusal(game: Game, action: int) -> str:
    o = Obstacles(game)
    answer, name = answer_of(o.board, action), game.describe(action)
    if o.s.stage in (Stage.DECLARE, Stage.LEND_TO) and o.board.powers.knows(name):
        answer = FIRST_POWER + o.board.powers.find(name)  # by name, France is found as a territory
    if o.s.stage in (Stage.PLACE, Stage.PLACE_WHERE) and o.s.order.rescuing:  # B-NCM-7
        reason: str | None = f"a new carrier must be placed first, since {o.to_finishing()}"
    elif answer < FIRST_KIND:
        reason = _about_place(o, answer)
    elif answer < FIRST_NUMBER:
        reason = _about_kind(o, answer - FIRST_KIND)
    elif FIRST_POWER <= answer < Verb.ALL:
        reason = _about_power(o, answer - FIRST_POWER)
    else:
        reason = _about_choice(o, answer)
    reason = reason or f"it does not answer the question ({question(o.t, o.s, o.board)})"
    return with_remedy(reason, [_spelt_out(o, legal) for legal in game.legal_actions()])


def _spelt_out(o: Obstacles, action: int) -> str:
    """A legal action's name, in a spelling that `Game.step` and orders accept."""
    answer, name = answer_of(o.board, action), o.game.describe(action)
    if FIRST_POWER <= answer < Verb.ALL:
        return o.title(answer - FIRST_POWER)
    if o.s.stage == Stage.WHICH:
        return f'"{name}"'
    return name if answer < FIRST_KIND else name.replace("_", " ")


def _about_place(o: Obstacles, region: int) -> str | None:
    match o.s.stage:
        case Stage.FROM:
            return o.to_leaving(region)
        case Stage.TO:
            return o.to_entering(o.s.order.origin, region)
        case Stage.VOYAGE:
            return o.to_voyage(region)
        case Stage.PLACE_WHERE:
            return _about_placing(o, o.s.order.kind, region)
    return _PLACES.get(o.s.stage)


def _about_placing(o: Obstacles, kind: int, region: int) -> str:
    """B-MOB, B-CHN-5, V-PRO-1."""
    t, s, name = o.t, o.s, piece(kind)
    if s.power == Power.CHINA:
        return (
            f"China recruits in its own territories with fewer than {t.china_crowded} of its units"
        )
    if has(t.sea, region):
        if not has(SHIPS | CARRIER_AIRCRAFT, kind):
            return f"new {piece(kind, 2)} go on land"
        sites = t.borders[region] & s.sites
        if not sites or not has(s.open_sea, region):
            return "it is not an open sea zone next to a place that builds your units"
        if any(landing.capacity(t, s, site) >= t.cap[kind] for site in each(sites)):
            return "none of your carriers there has a free place"
        return "the territories next to it can build no more this turn"
    if has(SHIPS, kind):
        return f"new {piece(kind, 2)} go in a sea zone next to the territory that builds them"
    if not has(terrain.home_land(s), region):
        return f"{o.mover} has not held it since the turn began"
    builds = has(relations.facilities(t, s), region)
    if kind == Kind.FACTORY:
        return (
            "it can build already"
            if builds
            else f"it is worth less than {money(t.factory_min_ipc)}"
        )
    if not has(s.sites, region):
        return "it has no factory that was there when the turn began"
    left = max(landing.capacity(t, s, region), 0)
    return f"it has a capacity of {left} left this turn, and one {name} takes {t.cap[kind]}"


def _about_kind(o: Obstacles, kind: int) -> str | None:
    t, s = o.t, o.s
    if s.stage == Stage.BUY:
        if not has(t.for_sale[s.power], kind):
            return f"{o.mover} cannot buy {piece(kind, 2)} in this game"
        if s.unit_count == MAX_UNITS:
            return f"the game has reached its limit of {MAX_UNITS} units"
        cash, price = money(s.cash[s.power]), purchase.price(t, s, kind)
        return f"{o.mover} cannot afford one with {cash}, as it costs {price}"
    if s.stage == Stage.WHAT:
        return o.to_sending(kind, s.order.origin, s.order.destination)
    if s.stage == Stage.PLACE:
        if not s.unplaced[s.power, kind]:
            return f"{o.mover} has no {piece(kind)} to place"
        return "there is nowhere with room for it this turn, so it waits for the next"
    return _KINDS.get(s.stage)


def _about_power(o: Obstacles, power: int) -> str | None:
    t, s = o.t, o.s
    if s.stage == Stage.DECLARE:
        if obstacle_to_war(t, s, power) == Obstacle.AT_WAR:
            return f"{o.mover} is at war with {o.title(power)} already"
        wait = wait_before_war(t, s, power)
        when = f"now: {wait}" if wait else "in this game"
        return f"{o.mover} may not declare war on {o.title(power)} {when}"
    if s.stage == Stage.LEND_TO:
        first = t.aid_from_round[power]
        when = f"before round {first}" if first > s.round_number else "in this game"
        return f"{o.title(power)} may not receive Lend-Lease {when}"
    return None


def _about_choice(o: Obstacles, answer: int) -> str | None:
    t, s = o.t, o.s
    counting = has(s.choices, Verb.ALL - FIRST_KIND) and s.stage not in (Stage.WHAT, Stage.BOMBARD)
    if counting and (answer < FIRST_POWER or answer == Verb.MORE):
        return f"the most is {s.most}, which is answered as 'all'"
    # Where only one region can move, the game begins that move itself.
    begun = s.forced_count and s.stage in (Stage.TO, Stage.WHAT) and not o.attacking
    if answer == Verb.DONE and (s.stage == Stage.FROM or begun) and o.stranded:
        return o.to_finishing()
    if (s.stage, answer) == (Stage.RETREAT, Verb.FIGHT):
        one_round = has(t.one_round, s.battle.region)
        return "a battle here lasts one round" if one_round else "neither side can hit the other"
    return _VERBS.get((s.stage, answer))
