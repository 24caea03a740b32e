"""Questions and actions in words."""

from warboard.engine.anniversary.data.board import Board
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES
from warboard.engine.anniversary.politics import Obstacle, obstacle_to_war
from warboard.engine.anniversary.state import State, Tables, Unit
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
from warboard.engine.anniversary.words.plain import money, power_name, unit_name
from warboard.engine.anniversary.words.questions import QUESTIONS, Words
from warboard.engine.compile.sets import has

_STATUS_WORDS = {
    Status.DONE: "has moved or fought",
    Status.FROZEN: "may not move",
    Status.BARRED: "barred from attacking {barred} this round",
    Status.REPAIRING: "under repair",
    Status.NEW: "new",
    Status.LOADED: "just loaded",
    Status.EVADING: "evading",
    Status.RAIDING: "raiding",
    Status.INTERCEPTING: "intercepting",
    Status.SCRAMBLED: "scrambled",
    Status.DROPPED: "dropped",
}


def title(board: Board, power: int) -> str:
    return power_name(board.powers[power])


def place(board: Board, region: int) -> str:
    return "" if region == NOWHERE else board.names[region]


def piece(kind: int, count: int = 1) -> str:
    return unit_name(KIND_NAMES[kind], count)


def words_of(s: State) -> Words:
    """A choice among unlike units has words of its own where it is not about the order's kind."""
    special = Stage.TRANSPORT_CHOSEN, Stage.PASSENGER_CHOSEN, Stage.CARRIER_CHOSEN
    return QUESTIONS[s.resume if s.stage == Stage.WHICH and s.resume in special else s.stage]


def fill(text: str, t: Tables, s: State, board: Board) -> str:
    """Any text of the table of questions, with the facts of this moment."""
    order, battle = s.order, s.battle
    return text.format(
        move="combat move" if s.phase == Phase.COMBAT_MOVE else "noncombat move",
        mover=title(board, s.power),
        origin=place(board, order.origin),
        destination=place(board, order.destination),
        battle=place(board, battle.region),
        kind=piece(order.kind),
        kinds=piece(order.kind, 2),
        hits=battle.hits[battle.victim] + battle.kills[battle.victim],
        cash=money(s.cash[s.power]),
        most=f" (at most {s.most})",
        token=t.token_cost,
        truce=t.truce_ends_round,
    )


def question(t: Tables, s: State, board: Board) -> str:
    return f"{title(board, s.asked)}: {fill(words_of(s).question, t, s, board)}"


def wait_before_war(t: Tables, s: State, target: int) -> str | None:
    """What the mover must wait for, if it may declare war on `target` only later."""
    return {
        Obstacle.TOO_EARLY: f"not before round {t.declare_from_round[s.power, target]}",
        Obstacle.TARGET_AT_PEACE: "not until it is at war with another power",
        Obstacle.TRUCE: f"not before round {t.truce_ends_round}, when the truce ends",
    }.get(obstacle_to_war(t, s, target))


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
    return board.powers[answer - FIRST_POWER] if answer < Verb.ALL else Verb(answer).name.lower()


def describe(t: Tables, s: State, board: Board, action: int) -> str:
    answer = answer_of(board, action)
    if not FIRST_NUMBER <= answer < FIRST_POWER:
        return plain_name(board, answer)
    number = s.skipped + answer - FIRST_NUMBER + 1
    if s.stage == Stage.WHICH and has(s.choices, answer - FIRST_KIND):
        return f"{number}: {describe_option(t, s, board, answer)}"
    return f"chart {number}" if s.stage == Stage.CHART else str(number)


def describe_option(t: Tables, s: State, board: Board, answer: int, owning: str = "") -> str:
    """The unit that a number stands for, by all that sets it apart. `owning` follows its owner."""

    def owned(unit: Unit) -> str:
        return f"{piece(unit.kind)} of {title(board, unit.owner)}"

    unit = s.units[s.options[answer - FIRST_NUMBER]]
    words = [f"{title(board, unit.owner)}{owning} {piece(unit.kind)} in {board.names[unit.region]}"]
    holder = unit if unit.aboard == NONE else s.units[unit.aboard]
    if unit.aboard != NONE:
        words.append(f"aboard a {owned(holder)}")
    load = [s.units[n] for n in (holder.first, holder.second) if n not in (NONE, unit.number)]
    if load:
        words.append("with " + " and ".join(sorted(map(owned, load))))
    elif unit.kind == Kind.TRANSPORT:
        words.append("empty")
    if unit.status & Status.SCRAMBLED:
        words.append(f"from {board.names[unit.came_from]}")
    elif unit.kind == Kind.TRANSPORT and unit.target != NOWHERE:
        words.append(f"bound for {board.names[unit.target]}")
    if holder.spent:
        words.append(f"moved {holder.spent}")
    barred = "".join(board.listed(t.barred))
    words += [
        word.format(barred=barred) for flag, word in _STATUS_WORDS.items() if unit.status & flag
    ]
    return ", ".join(words)
