"""The ledger of WWII 1/2, as `play.ledger.Accounts`. Capitals stand for cities."""

from typing import Any

from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.core.state import Records
from warboard.engine.half import board
from warboard.engine.half.names import SQUARE_NAMES
from warboard.engine.half.state import LOWEST_RANK, RANKS, Event, State, Tables
from warboard.engine.play.ledger import BY_KIND, Book, Headings, Ledger, Measure


def headings(ruleset: Any) -> Headings:
    corners = ruleset.tables["to_board"][0, : len(ruleset.seats), 0].tolist()
    capitals = [SQUARE_NAMES[corner] for corner in corners]
    return Headings(ruleset.seats, ruleset.sides, capitals, ("army",), "armies")


@rule
def _chance(t: Tables, s: State, succeeded: bool) -> float:
    """H-9, H-10: that of the last invasion, by the cards that were unseen before it."""
    if s.events & Event.RESHUFFLED:
        return 1.0 if succeeded else 0.0
    good = wide(succeeded)
    for rank in range(min(t.chart[s.move_armies, s.move_defenders] - LOWEST_RANK, RANKS)):
        good += s.unseen[rank]
    return good / (s.cards_left + 1)


@rule
def _post_invasion(t: Tables, s: State, ledger: Ledger, period: int) -> None:
    invader, defender = wide(s.move_seat), wide(s.move_defender)
    succeeded = s.last_card < t.chart[s.move_armies, s.move_defenders]
    chance, holders = _chance(t, s, succeeded), board.armies_on(s, s.move_target)
    ledger[period, invader, Measure.ATTACKS] += 1
    ledger[period, invader, Measure.CAPTURES] += succeeded
    ledger[period, invader, Measure.HITS] += succeeded
    ledger[period, invader, Measure.EXPECTED] += chance
    ledger[period, invader, Measure.VARIANCE] += chance * (1 - chance)
    for seat, enemy, lost in (
        (invader, defender, wide(s.move_armies) - s.move_sent[0] - holders * wide(succeeded)),
        (
            defender,
            invader,
            wide(s.move_defenders) - s.move_sent[1] - holders * wide(not succeeded),
        ),
    ):
        ledger[period, seat, Measure.LOST] += lost
        ledger[period, seat, BY_KIND + 1] += lost
        ledger[period, enemy, Measure.DESTROYED] += lost


@rule
def post(t: Tables, s: State, book: Book, ledger: Ledger) -> bool:
    period = book.period
    if s.events & Event.MOVED and s.move_defenders:
        _post_invasion(t, s, ledger, period)
    if s.events & (Event.RAISED | Event.DECLINED):
        ledger[period, s.last_seat, Measure.INCOME] += 1
    if s.events & Event.RAISED:
        ledger[period, s.last_seat, Measure.BOUGHT] += 1
        ledger[period, s.last_seat, BY_KIND] += 1
    taken = 0
    for seat in range(t.seats):  # H-7
        held = board.capital_taken(t, s, seat)
        ledger[period, seat, Measure.CAPITAL_FALLS] += held and not book.capitals >> seat & 1
        taken |= wide(held) << seat
    book.capitals = taken
    return True


def post_unlogged(
    tables: Records, before: Records, after: Records, books: Records, ledger: Ledger
) -> None:
    """A step of this game always tells all."""


@rule
def take_stock(t: Tables, s: State, ledger: Ledger, period: int) -> None:
    for seat in range(t.seats):
        ledger[period, seat, Measure.FORCES] = s.armies[seat]
        capital = t.to_board[seat, 0]
        if board.armies_on(s, capital):
            ledger[period, board.owner_of(s, capital), Measure.CITIES] += 1
        elif s.armies[seat]:
            ledger[period, seat, Measure.CITIES] += 1
