"""A question and its answers as a page shows them to a person."""

from warboard.engine.anniversary.data.records import settled
from warboard.engine.anniversary.ruleset import anniversary_rules
from warboard.engine.anniversary.state import State
from warboard.engine.anniversary.terms import (
    FIRST_KIND,
    FIRST_NUMBER,
    FIRST_POWER,
    Phase,
    Stage,
    Verb,
)
from warboard.engine.anniversary.words import wording
from warboard.engine.anniversary.words.plain import money
from warboard.engine.anniversary.words.questions import VERBS
from warboard.engine.compile.sets import each, has
from warboard.engine.game import Game

_ORDERS = {
    Phase.PURCHASE: "Choose the units to buy. You place them at the end of this turn.",
    Phase.MOBILISE: "Choose a marked region for your new units.",
    Phase.COMBAT_MOVE: "Order your attacks: choose a marked region, and then its target. The "
    "battles are fought when you finish.",
    Phase.NONCOMBAT_MOVE: "Move units that have not fought, and land your aircraft: choose a "
    "marked region, and then a friendly one.",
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
    t, s, board = rules._tables, settled(game._state), rules._board
    if whole:
        return _ORDERS[Phase(s.phase)]
    words = wording.words_of(s)
    text = wording.fill(f"{words.question} {words.background}".strip(), t, s, board)
    for target in each(t.playing if s.stage == Stage.DECLARE else 0):
        if wait := wording.wait_before_war(t, s, target):
            text += f" {wording.title(board, target)}: {wait}."
    return _capital(text)


def label(game: Game, action: int) -> str:
    """A legal action's name."""
    rules = anniversary_rules(game.ruleset)
    t, s, board = rules._tables, settled(game._state), rules._board
    answer, words = wording.answer_of(board, action), wording.words_of(s)
    if verb := words.verbs.get(answer, VERBS.get(answer)):
        return wording.fill(verb, t, s, board)
    if s.stage == Stage.WHICH:
        return wording.describe_option(t, s, board, answer, "'s")
    if s.stage == Stage.CHART:
        return _CHARTS[answer - FIRST_NUMBER]
    name, lead = str(s.most) if answer == Verb.ALL else game.describe(action), words.lead
    if s.stage == Stage.TOKENS:
        return f"{name} for {money(int(name) * t.token_cost)}"
    if s.stage == Stage.VOYAGE:
        lead = (
            "Sail to"
            if has(t.sea, answer)
            else "Land in"
            if has(s.hostile, answer)
            else "Load from"
        )
    elif FIRST_KIND <= answer < FIRST_NUMBER:
        name = _capital(wording.piece(answer - FIRST_KIND))
    elif FIRST_POWER <= answer < Verb.ALL:
        name = wording.title(board, answer - FIRST_POWER)
    return f"{lead} {name}".lstrip()


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
