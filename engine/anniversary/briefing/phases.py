"""For each phase, what the player may do and how to write it."""

from collections.abc import Iterator
from typing import NamedTuple

from warboard.engine.anniversary.briefing import moves
from warboard.engine.anniversary.briefing.layout import short_force
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES, TECH_NAMES
from warboard.engine.anniversary.orders.base import reach, some_of
from warboard.engine.anniversary.orders.dialogue import Dialogue, between_orders
from warboard.engine.anniversary.orders.economy import Repair
from warboard.engine.anniversary.orders.situation import Situation
from warboard.engine.anniversary.terms import FIRST_KIND, FIRST_NUMBER, Phase, Stage, Verb
from warboard.engine.anniversary.words.plain import money, power_name, unit_name
from warboard.engine.anniversary.words.wording import plain_name
from warboard.engine.game import Game


class Task(NamedTuple):
    choices: list[str]  # cut short if there are many
    forms: list[str]


_MOVE = "move 3 inf, 1 tank from A to B"
_LAND = "land 1 inf, 1 tank from A in B  (by transport; A is where the troops are now)"
_NOTHING = "done  (if you do nothing)"
_MISSIONS = {
    "raid": "raid B from A with 1 bomber  (does damage that cuts production)",
    "barrage": "barrage B from A with 1 AA  (in place of its move; each 1 rolled is a hit)",
    "airlift": "airlift 1 transport plane from A to B  (its passenger comes too)",
}


def task(game: Game) -> Task:
    d, situation = Dialogue(game), Situation(game)
    if not between_orders(game):  # someone else began an order
        legal = ", ".join(map(game.describe, game.legal_actions()))
        return Task([game.question, f"Answers: {legal}"], ["answer NAME, NAME"])
    if d.phase == Phase.RESEARCH:
        return _research(d)
    if d.phase == Phase.PURCHASE:
        return _purchase(d, situation)
    if d.phase == Phase.DIPLOMACY:
        return _diplomacy(d, situation)
    if d.phase == Phase.MOBILISE:
        return _mobilise(d, situation)
    if d.phase == Phase.NONCOMBAT_MOVE:
        heading = "What may move, and where. Loading is a move from land to a sea zone."
        return Task([heading, *moves.noncombat_moves(game)], [_MOVE, _LAND, _NOTHING])
    return _combat_move(game, d)


def _combat_move(game: Game, d: Dialogue) -> Task:
    heading = (
        "Targets (defenders), the chance if all that is listed attacks, and what can come. To win "
        "is to destroy the defenders; to take also needs a land unit. A unit may be listed for "
        "several targets. A landing that needs an escort first is not listed."
    )
    t, attacks = d.rules._tables, list(moves.attacks(game))
    offered = {line.split()[1] for line in attacks}
    forms = [
        _MOVE,
        "move 1 tank from A to C via B  (to choose the way)",
        _LAND,
        *(form for verb, form in _MISSIONS.items() if verb in offered),
        "retreat from B below 30%  (optional; or `after 2 rounds`; without `from B` it lasts)",
        "always submerge  (optional, lasting: your subs slip away when attacked; or `never`)",
        *["always scramble  (likewise: a city's fighter defends the sea beside it)"] * t.variant,
        *["always intercept  (likewise: fighters meet raids)"] * t.escorts,
    ]
    return Task([heading, *attacks], [*forms, _NOTHING])


def _research(d: Dialogue) -> Task:
    names = [name.replace("_", " ") for name in TECH_NAMES]
    charts = [f"Chart 1: {', '.join(names[:6])}.", f"Chart 2: {', '.join(names[6:])}."]
    if d.s.stage == Stage.CHART:
        return Task(
            ["A breakthrough! A die picks from the chart you choose.", *charts], ["chart 1"]
        )
    offer = (
        f"A token costs {money(d.rules._tables.token_cost)}, and you hold {d.s.tokens[d.power]}. "
        "Each rolls a die every turn, until a 6 wins one technology and uses them all up."
    )
    forms = ["research 1 token", "chart 1  (optional, after it: the chart if you succeed)"]
    return Task([offer, *charts], [*forms, _NOTHING])


def _purchase(d: Dialogue, situation: Situation) -> Task:
    if d.s.stage == Stage.RECRUIT:
        kinds = ", ".join(unit_name(KIND_NAMES[answer - FIRST_KIND]) for answer in d.offered())
        return Task([f"The Burma Road brings you one free unit: {kinds}."], ["buy 1 art"])
    prices = ", ".join(f"{unit_name(kind)} {price}" for kind, price in situation.prices.items())
    choices = [f"You have {money(situation.cash)}. Prices: {prices}.", _room(situation)]
    forms = ["buy 3 inf, 1 art"]
    if aid := d.s.aid[d.power]:
        choices.append(f"You also have {money(aid)} of aid, for anything but infantry.")
    if Verb.REPAIR in d.offered():
        forms.append("mend A for 3 IPCs  (repairs bombing damage)")
    if Verb.LEND_LEASE in d.offered():
        lending = d.fork()
        lending.say(Verb.LEND_LEASE)
        for borrower in lending.offered():
            loan = lending.fork()
            loan.say(borrower)
            name, most = plain_name(d.board, borrower), 1 if loan.given else loan.s.most
            choices.append(f"You may lend up to {money(most)} to {power_name(name)}.")
        forms.append("lend 5 IPCs to POWER")
    return Task(choices, [*forms, _NOTHING])


def _room(situation: Situation) -> str:
    sites = ", ".join(f"{name} {room}" for name, room in situation.room.items())
    return f"Room for new units this turn: {sites or 'none'}. Units that do not fit wait."


def _diplomacy(d: Dialogue, situation: Situation) -> Task:
    deal = (
        "the Burma Road to China closes, Japan may take one island and Britain the other, and "
        f"they keep a truce until round {d.rules._tables.truce_ends_round}."
    )
    if d.s.stage == Stage.ANSWER_DEAL:
        offer = f"Japan asks for {situation.focus}, and offers a deal: {deal}"
        return Task([offer], ["accept the deal", "refuse the deal"])
    choices, forms = ["You can attack a power only while at war with it. War is final."], []
    if d.s.stage == Stage.OFFER_DEAL:
        islands = " or ".join(d.board.listed(d.rules._tables.deal_islands))
        choices.append(f"You may offer Britain a deal, asking for {islands}: {deal}")
        forms.append("offer the deal for ISLAND  (before any declaration)")
    if situation.declarable:
        choices.append(f"You may declare on: {', '.join(map(power_name, situation.declarable))}.")
        forms.append("declare war on POWER")
    return Task(choices, [*forms, _NOTHING])


def _mobilise(d: Dialogue, situation: Situation) -> Task:
    choices = [f"To place: {short_force(situation.unplaced) or 'nothing'}.", *_places(d)]
    forms = [
        "place 3 inf, 1 art in A",
        "place 1 sub in SZ 1  (optionally `from A`, which builds it)",
    ]
    if situation.room:
        choices.append(_room(situation))
    for name in d.board.listed(d.s.present[d.power]) if Verb.REPAIR in d.offered() else ():
        if damaged := reach(d.game, Repair(name)):
            choices.append(f"- may be repaired, for a few IPCs: {short_force(damaged)} in {name}")
            forms[2:] = ["repair 1 damaged tank in A"]
    return Task(choices, [*forms, _NOTHING])


def _places(d: Dialogue) -> Iterator[str]:
    for kind in (answer for answer in d.offered() if FIRST_KIND <= answer < FIRST_NUMBER):
        placing = d.fork()
        placing.say(kind)
        places = some_of((d.board.names[place] for place in placing.offered()), 20)
        yield f"- {unit_name(KIND_NAMES[kind - FIRST_KIND])} can go in: {places}"
