"""Questions and actions in words."""

from warboard.engine.anniversary.data.board import Board
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES, POWER_NAMES
from warboard.engine.anniversary.state import State, Unit
from warboard.engine.anniversary.terms import (
    FIRST_KIND,
    FIRST_NUMBER,
    FIRST_POWER,
    NONE,
    NOWHERE,
    Kind,
    Phase,
    Stage,
    Status,
    Verb,
)
from warboard.engine.compile.sets import has

_QUESTIONS = {
    Stage.FIRST_TO_FIGHT: "who moves and fights first?",
    Stage.TOKENS: "buy how many research tokens (at most {most})?",
    Stage.CHART: "a breakthrough on which chart?",
    Stage.BUY: "buy what, with {cash} IPCs?",
    Stage.BUY_AMOUNT: "buy how many {kind} (at most {most})?",
    Stage.MEND_SITE: "repair bombing damage where?",
    Stage.MEND_AMOUNT: "spend how many IPCs on {destination} (at most {most})?",
    Stage.LEND_TO: "send Lend-Lease to whom?",
    Stage.LEND_AMOUNT: "send how many IPCs (at most {most})?",
    Stage.RECRUIT: "which unit comes over the Burma Road?",
    Stage.OFFER_DEAL: "offer the Burma Road deal, asking for which island?",
    Stage.ANSWER_DEAL: "close the Burma Road, and let Japan have {destination}?",
    Stage.DECLARE: "declare war on whom?",
    Stage.FROM: "{move} from where?",
    Stage.TO: "{move} from {origin} to where?",
    Stage.WHAT: "move what from {origin} to {destination}?",
    Stage.MISSION: "send the {kind} to {destination} to do what?",
    Stage.MOVE_AMOUNT: "send how many {kind} from {origin} to {destination} (at most {most})?",
    Stage.ROUTE: "enter {destination} from where?",
    Stage.FOLLOWERS: "take what along to {destination}?",
    Stage.FOLLOWER_AMOUNT: "take how many {kind} along to {destination} (at most {most})?",
    Stage.VOYAGE: "the transport must go on: sail to, load from or assault where?",
    Stage.ENGAGE: "attack the ships in {destination}?",
    Stage.SCRAMBLE: "scramble from {origin} to where?",
    Stage.SCRAMBLER: "scramble what from {origin} to {destination}?",
    Stage.INTERCEPT: "intercept the raid on {destination} with what?",
    Stage.INTERCEPT_AMOUNT: "intercept with how many {kind} (at most {most})?",
    Stage.NEXT_BATTLE: "fight where next?",
    Stage.ASSAULT: "fight in which sea zone first?",
    Stage.BOMBARD: "bombard {battle} with what?",
    Stage.BOMBARD_AMOUNT: "bombard {battle} with how many {kind} (at most {most})?",
    Stage.SUBMERGE: "how many submarines submerge in {battle} (at most {most})?",
    Stage.RETREAT: "fight on in {battle}, or retreat?",
    Stage.CASUALTY: "what takes a hit in {battle} ({hits} left)?",
    Stage.CASUALTY_AMOUNT: "how many {kind} take a hit in {battle} (at most {most})?",
    Stage.OVERFLOW: "which aircraft goes without its place in {origin}?",
    Stage.DISPLACED: "which aircraft in {origin} looks for a place first?",
    Stage.DIVERT: "land the {kind} from {origin} where?",
    Stage.PLACE: "place what?",
    Stage.PLACE_WHERE: "place {kind} where?",
    Stage.PLACE_SITE: "build the {kind} for {destination} where?",
    Stage.PLACE_AMOUNT: "place how many {kind} in {destination} (at most {most})?",
    Stage.REPAIR_WHERE: "repair units where?",
    Stage.REPAIR_WHAT: "repair what in {destination}?",
    Stage.REPAIR_SITE: "repair the {kind} with whose capacity?",
    Stage.REPAIR_AMOUNT: "repair how many {kind} (at most {most})?",
}
_WHICH = {
    Stage.TRANSPORT_CHOSEN: "load the {kind} on which transport?",
    Stage.PASSENGER_CHOSEN: "carry which unit?",
    Stage.CARRIER_CHOSEN: "land the {kind} on which carrier?",
}
_STATUS_WORDS = {
    Status.DONE: "has moved or fought",
    Status.FROZEN: "may not move",
    Status.BARRED: "barred",
    Status.REPAIRING: "under repair",
    Status.NEW: "new",
    Status.LOADED: "just loaded",
    Status.EVADING: "evading",
    Status.RAIDING: "raiding",
    Status.INTERCEPTING: "intercepting",
    Status.SCRAMBLED: "scrambled",
    Status.DROPPED: "dropped",
}


def title(power: int) -> str:
    return POWER_NAMES[power].replace("_", " ").title()


def place(board: Board, region: int) -> str:
    return "" if region == NOWHERE else board.names[region]


def question(s: State, board: Board) -> str:
    order, battle = s.order, s.battle
    which = s.stage == Stage.WHICH
    text = _WHICH.get(Stage(s.resume), "which {kind}?") if which else _QUESTIONS[Stage(s.stage)]
    return f"{title(s.asked)}: " + text.format(
        move="combat move" if s.phase == Phase.COMBAT_MOVE else "noncombat move",
        origin=place(board, order.origin),
        destination=place(board, order.destination),
        battle=place(board, battle.region),
        kind=KIND_NAMES[order.kind],
        hits=battle.hits[battle.victim] + battle.kills[battle.victim],
        cash=s.cash[s.power],
        most=s.most,
    )


def answer_of(board: Board, action: int) -> int:
    regions = len(board.names)
    return action if action < regions else action - regions + FIRST_KIND


def plain_name(board: Board, answer: int) -> str:
    """An answer's name, whatever the question."""
    if answer < FIRST_KIND:
        return board.names[answer]
    if answer < FIRST_NUMBER:
        return KIND_NAMES[answer - FIRST_KIND]
    if answer < FIRST_POWER:
        return str(answer - FIRST_NUMBER + 1)
    return POWER_NAMES[answer - FIRST_POWER] if answer < Verb.ALL else Verb(answer).name.lower()


def describe(s: State, board: Board, action: int) -> str:
    answer = answer_of(board, action)
    if not FIRST_NUMBER <= answer < FIRST_POWER:
        return plain_name(board, answer)
    index = answer - FIRST_NUMBER
    number = s.skipped + index + 1
    if s.stage == Stage.WHICH and has(s.choices, answer - FIRST_KIND):
        return f"{number}: {_describe_unit(s, board, s.units[s.options[index]])}"
    return f"chart {number}" if s.stage == Stage.CHART else str(number)


def _describe_unit(s: State, board: Board, unit: Unit) -> str:
    words = [f"{POWER_NAMES[unit.owner]} {KIND_NAMES[unit.kind]} in {board.names[unit.region]}"]
    holder = unit if unit.aboard == NONE else s.units[unit.aboard]
    if unit.aboard != NONE:
        words.append(f"aboard a {KIND_NAMES[holder.kind]} of {POWER_NAMES[holder.owner]}")
    load = [s.units[n] for n in (holder.first, holder.second) if n not in (NONE, unit.number)]
    if load:
        names = (f"{KIND_NAMES[other.kind]} of {POWER_NAMES[other.owner]}" for other in load)
        words.append("with " + " and ".join(sorted(names)))
    elif unit.kind == Kind.TRANSPORT:
        words.append("empty")
    if unit.status & Status.SCRAMBLED:
        words.append(f"from {board.names[unit.came_from]}")
    elif unit.kind == Kind.TRANSPORT and unit.target != NOWHERE:
        words.append(f"bound for {board.names[unit.target]}")
    if holder.spent:
        words.append(f"moved {holder.spent}")
    words += [word for status, word in _STATUS_WORDS.items() if unit.status & status]
    return ", ".join(words)
