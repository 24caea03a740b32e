"""Questions and answers for a person, who has not read the rules. `wording` has the engine's."""

import re

from warboard.engine.anniversary.data.records import settled
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES, POWER_NAMES
from warboard.engine.anniversary.ruleset import anniversary_rules
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    FIRST_KIND,
    FIRST_NUMBER,
    FIRST_POWER,
    NOWHERE,
    POWERS,
    Phase,
    Stage,
    Verb,
)
from warboard.engine.anniversary.words.diplomacy import wait_before_war
from warboard.engine.anniversary.words.plain import money, plain, power_name, unit_name
from warboard.engine.anniversary.words.wording import answer_of, place
from warboard.engine.compile.sets import each, has
from warboard.engine.game import Game

_QUESTIONS = {
    Stage.FIRST_TO_FIGHT: "The United States and China share this turn. Who attacks first?",
    Stage.TOKENS: "Buy research tokens? Each costs {token} of your {cash} and rolls a die "
    "every turn, until a 6 wins a technology and uses them all up.",
    Stage.CHART: "A breakthrough! Choose a list, and a die picks one of its technologies.",
    Stage.BUY_AMOUNT: "Buy how many {kinds}?",
    Stage.MEND_SITE: "Repair bombing damage where?",
    Stage.MEND_AMOUNT: "Spend how many IPCs on repairs in {destination}?",
    Stage.LEND_TO: "Send Lend-Lease to whom? It buys them anything but infantry.",
    Stage.LEND_AMOUNT: "Send how many IPCs?",
    Stage.RECRUIT: "The Burma Road brings China one free unit. Which?",
    Stage.OFFER_DEAL: "Offer Britain a deal? It closes the Burma Road to China, each of you may "
    "take one of these islands in peace, and you keep a truce until round {truce}.",
    Stage.ANSWER_DEAL: "Japan offers a deal: the Burma Road to China closes, Japan takes "
    "{destination}, you may take the other island, and you keep a truce until round {truce}.",
    Stage.DECLARE: "Declare a war? You can attack a power only while you are at war with it, and "
    "there is no peace afterwards.{waits}",
    Stage.TO: "Move from {origin} to where?",
    Stage.WHAT: "Move what from {origin} to {destination}?",
    Stage.MISSION: "What are the {kinds} to do in {destination}?",
    Stage.MOVE_AMOUNT: "Send how many {kinds} from {origin} to {destination}?",
    Stage.ROUTE: "Enter {destination} from where?",
    Stage.FOLLOWERS: "Take other units along to {destination}?",
    Stage.FOLLOWER_AMOUNT: "Take how many {kinds} along to {destination}?",
    Stage.VOYAGE: "A transport that begins a combat move must end it in a landing. What next?",
    Stage.ENGAGE: "The enemy's submarines or transports in {destination} do not force a battle. "
    "Attack them?",
    Stage.SCRAMBLE: "{mover} attacks off {origin}. Send an aircraft from there to the sea battle?",
    Stage.SCRAMBLER: "Send which aircraft from {origin} to {destination}?",
    Stage.INTERCEPT: "{mover} is raiding {destination}. Send up aircraft to fight the raiders?",
    Stage.INTERCEPT_AMOUNT: "Intercept with how many {kinds}?",
    Stage.NEXT_BATTLE: "Which battle do you fight next?",
    Stage.ASSAULT: "Which sea battle do you fight first?",
    Stage.BOMBARD: "Your ships may fire on {battle} before the troops land. Which do?",
    Stage.BOMBARD_AMOUNT: "Bombard {battle} with how many {kinds}?",
    Stage.SUBMERGE: "Your submarines in {battle} may submerge, and so leave the battle unharmed. "
    "How many do?",
    Stage.RETREAT: "The battle in {battle} is undecided. Fight another round, or retreat?",
    Stage.CASUALTY: "You have hits to take in {battle}: {hits}. Which of your units takes one?",
    Stage.CASUALTY_AMOUNT: "How many {kinds} take a hit in {battle}?",
    Stage.OVERFLOW: "The carriers in {origin} cannot keep every aircraft. Which leaves?",
    Stage.DISPLACED: "Which aircraft in {origin} looks for a place to land first?",
    Stage.DIVERT: "Your {kind} in {origin} needs a place to land. Where?",
    Stage.PLACE_WHERE: "Place {kinds} where?",
    Stage.PLACE_SITE: "Where is the {kind} for {destination} built?",
    Stage.PLACE_AMOUNT: "Place how many {kinds} in {destination}?",
    Stage.REPAIR_WHERE: "Repair damaged units where?",
    Stage.REPAIR_WHAT: "Repair what in {destination}?",
    Stage.REPAIR_SITE: "Which territory repairs the {kind}?",
    Stage.REPAIR_AMOUNT: "Repair how many {kinds}?",
}
_ORDERS = {
    Phase.PURCHASE: "Choose the units to buy. You place them at the end of this turn.",
    Phase.MOBILISE: "Choose a marked region for your new units.",
    Phase.COMBAT_MOVE: "Order your attacks: choose a marked region, and then its target. The "
    "battles are fought when you finish.",
    Phase.NONCOMBAT_MOVE: "Move units that have not fought, and land your aircraft: choose a "
    "marked region, and then a friendly one.",
}
_WHICH = {
    Stage.TRANSPORT_CHOSEN: "Load the {kind} on which transport?",
    Stage.PASSENGER_CHOSEN: "Carry which unit?",
    Stage.CARRIER_CHOSEN: "Land the {kind} on which carrier?",
}
# By stage and verb; else by the verb alone.
_VERBS: dict[tuple[int, int] | int, str] = {
    (Stage.TOKENS, Verb.DONE): "Buy no tokens",
    (Stage.BUY, Verb.DONE): "Finish buying",
    (Stage.BUY, Verb.REPAIR): "Repair bombing damage",
    (Stage.OFFER_DEAL, Verb.DONE): "Make no offer",
    (Stage.ANSWER_DEAL, Verb.YES): "Accept the deal",
    (Stage.ANSWER_DEAL, Verb.NO): "Refuse the deal",
    (Stage.DECLARE, Verb.DONE): "Declare no war",
    (Stage.FROM, Verb.DONE): "Finish the {move}",
    (Stage.WHAT, Verb.ALL): "Everything that can go",
    (Stage.FOLLOWERS, Verb.DONE): "Take no more along",
    (Stage.ENGAGE, Verb.YES): "Attack them",
    (Stage.ENGAGE, Verb.NO): "Leave them alone",
    (Stage.SCRAMBLE, Verb.DONE): "Stay on the ground",
    (Stage.INTERCEPT, Verb.DONE): "Stay on the ground",
    (Stage.BOMBARD, Verb.ALL): "Every ship that may",
    (Stage.BOMBARD, Verb.DONE): "No more ships",
    (Stage.SUBMERGE, Verb.DONE): "None: stay and fight",
    (Stage.OVERFLOW, Verb.DONE): "The rest stay aboard",
    (Stage.PLACE, Verb.DONE): "Finish placing",
    (Stage.PLACE, Verb.REPAIR): "Repair damaged units",
    Verb.DONE: "None",
    Verb.MORE: "More…",
    Verb.FIGHT: "Fight another round",
    Verb.RETREAT: "Withdraw the aircraft",
    Verb.MOVE: "Move there",
    Verb.RAID: "Raid its industry",
    Verb.CARRY: "Carry a passenger",
    Verb.BARRAGE: "Fire a barrage",
    Verb.LEND_LEASE: "Send Lend-Lease",
}
# What goes before a region, a power or a kind.
_LEADS = {
    Stage.OFFER_DEAL: "Ask for",
    Stage.DECLARE: "Declare war on",
    Stage.ROUTE: "From",
    Stage.SCRAMBLE: "Defend",
    Stage.NEXT_BATTLE: "Fight in",
    Stage.ASSAULT: "Fight in",
    Stage.RETREAT: "Retreat to",
    Stage.DIVERT: "Land in",
}
_CHARTS = (
    "Land and industry: artillery, rockets, paratroopers, factories, bonds, mechanized infantry",
    "Sea and air: submarines, jets, shipyards, radar, long-range aircraft, heavy bombers",
)


def on_voyage(game: Game) -> bool:
    """Whether the question is part of a transport's combat move."""
    s: State = settled(game._state)
    return not game.done and s.stage == Stage.VOYAGE


def prompt(game: Game, whole: bool) -> str:
    """With `whole`, it asks for a whole order, though the game may have begun one unasked."""
    rules = anniversary_rules(game.ruleset)
    s: State = settled(game._state)
    if whole:
        return _ORDERS[Phase(s.phase)]
    which = _WHICH.get(Stage(s.resume), "These {kinds} are not alike. Which do you mean?")
    order, battle, kind = s.order, s.battle, KIND_NAMES[s.order.kind]
    return (which if s.stage == Stage.WHICH else _QUESTIONS[Stage(s.stage)]).format(
        origin=place(rules._board, order.origin),
        destination=place(rules._board, order.destination),
        battle=place(rules._board, battle.region),
        kind=unit_name(kind),
        kinds=unit_name(kind, 2),
        mover=power_name(POWER_NAMES[s.power]),
        hits=battle.hits[battle.victim] + battle.kills[battle.victim],
        cash=money(s.cash[s.power]),
        token=rules._tables.token_cost,
        truce=rules._tables.truce_ends_round,
        waits=_waits(rules._tables, s) if s.stage == Stage.DECLARE else "",
    )


def _waits(t: Tables, s: State) -> str:
    waits = {name: wait_before_war(t, s, power) for power, name in enumerate(POWER_NAMES[:POWERS])}
    return "".join(f" {power_name(name)}: {wait}." for name, wait in waits.items() if wait)


def label(game: Game, action: int) -> str:
    """A legal action's name."""
    rules = anniversary_rules(game.ruleset)
    s: State = settled(game._state)
    answer, name = answer_of(rules._board, action), game.describe(action)
    if answer >= Verb.ALL and (verb := _VERBS.get((s.stage, answer), _VERBS.get(answer))):
        return verb.format(move=Phase(s.phase).name.lower().replace("_", " "))
    if s.stage == Stage.WHICH:
        return _unit_label(name, place(rules._board, _barred_from(game)))
    if s.stage == Stage.CHART:
        return _CHARTS[answer - FIRST_NUMBER]
    if answer == Verb.ALL or FIRST_NUMBER <= answer < FIRST_POWER:
        number = s.most if answer == Verb.ALL else int(name)
        if s.stage == Stage.TOKENS:
            return f"{number} for {money(number * rules._tables.token_cost)}"
        return f"Submerge {number}" if s.stage == Stage.SUBMERGE else str(number)
    if s.stage == Stage.VOYAGE:
        at_sea, hostile = has(rules._tables.sea, answer), has(s.hostile, answer)
        return f"{'Sail to' if at_sea else 'Land in' if hostile else 'Load from'} {name}"
    name = name if answer < FIRST_KIND else plain(name)
    lead = _LEADS.get(Stage(s.stage))
    return f"{lead} {name}" if lead else name[0].upper() + name[1:]


def _barred_from(game: Game) -> int:
    return next(iter(each(anniversary_rules(game.ruleset)._tables.barred)), NOWHERE)


def _unit_label(described: str, barred_from: str) -> str:
    words = re.sub(r"^\d+: (\w+)", r"\1's", described)
    words = re.sub(r", barred\b", lambda _: f", may not attack {barred_from} this round", words)
    return plain(re.sub(r", moved (\d+)", r", movement used: \1", words))
