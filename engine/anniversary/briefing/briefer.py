"""Playing an Anniversary game in text, a phase at a time."""

from collections.abc import Hashable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from warboard.engine.anniversary.briefing import board
from warboard.engine.anniversary.briefing.layout import fitted
from warboard.engine.anniversary.briefing.news import news, summary
from warboard.engine.anniversary.briefing.phases import task
from warboard.engine.anniversary.briefing.rules import rules_in_brief
from warboard.engine.anniversary.data.records import fields
from warboard.engine.anniversary.orders.decisions import Declare, Done
from warboard.engine.anniversary.orders.dialogue import Dialogue
from warboard.engine.anniversary.orders.economy import Chart
from warboard.engine.anniversary.orders.language import language
from warboard.engine.anniversary.orders.standing import in_force, is_routine, routine_answer
from warboard.engine.anniversary.ruleset import AnniversaryRuleset, anniversary_rules
from warboard.engine.anniversary.state import State
from warboard.engine.anniversary.terms import Stage
from warboard.engine.anniversary.words.goals import goal_score, goal_text
from warboard.engine.anniversary.words.plain import power_name
from warboard.engine.game import Game
from warboard.engine.notation.player import Briefer, Memory
from warboard.engine.ruleset import Ruleset

_HOW = (
    "HOW TO REPLY\nGive all your orders for this phase only, one a line, in a ``` block at the end "
    "of your reply. They are carried out in order, and the phase then ends. The forms:"
)


class AnniversaryBriefer(Briefer):
    ending = Done()
    may_wait = Chart, Declare, Done

    def __init__(self, rules: AnniversaryRuleset) -> None:
        self._ruleset, self.language = rules, language(rules)
        self.rules = rules_in_brief(rules)

    def speaker(self, game: Game) -> str:
        return self._ruleset._board.powers[fields(game._state).asked]

    def phase(self, game: Game) -> Hashable:
        s: State = fields(game._state)
        return s.turns, s.power, s.phase, s.asked, is_routine(s)

    def interrupts(self, before: Game, after: Game) -> bool:
        rolls = fields(before._state).stage == Stage.TOKENS
        return bool(rolls or fields(after._state).stage == Stage.ANSWER_DEAL)

    def routine_action(self, game: Game, memory: Memory) -> int | None:
        if not is_routine(fields(game._state)):
            return None
        d = Dialogue(game)
        return d.action_of(routine_answer(d, in_force(memory.standing, game.turns)))

    def remember(self, game: Game, memory: Memory) -> None:
        memory.seen |= {"latest": summary(game.position()), "turn was over": True}

    def briefing(self, game: Game, memory: Memory, room: int) -> str:
        rules, position, power = self._ruleset, game.position(), self.speaker(game)
        phase = position["phase"].replace("_", " ")
        standing = "; ".join(map(str, in_force(memory.standing, game.turns)))
        head = [
            "NOW",
            f"You are {power_name(power)}, of the {position['powers'][power]['side'].title()}. "
            f"Round {game.round} of {rules._tables.max_rounds}: {phase} phase.",
            f"Goal: {goal_text(rules)} Now: {goal_score(game)}.",
            *([f"Your standing orders: {standing}"] if standing else []),
            "The powers, in order of play:",
            *board.powers(position),
        ]
        choices, forms = task(game)
        how = "\n".join([_HOW, *forms])
        room -= len(how) + 8
        parts = [
            fitted(head, room // 4),
            fitted(_news(memory, position, power), room // 7),
        ]
        asked = fitted([f"YOUR {phase.upper()} PHASE", *choices], room * 2 // 5)
        room -= sum(map(len, [*parts, asked]))
        return "\n\n".join(
            filter(None, [*parts, board.board(rules, position, power, room), asked, how])
        )


def _news(memory: Memory, position: Mapping[str, Any], power: str) -> Iterator[str]:
    """Since its last turn ended, or else since it was last briefed; and in this turn so far."""
    seen, now, sides = memory.seen, summary(position), position["powers"]
    unmoved = [power] if seen.get("turn was over") else []
    if power != position["turn"]:
        spans = {"SINCE YOUR LAST TURN": (seen.get("latest"), now, unmoved)}
    else:
        if "this turn" not in seen or seen["this turn"].turns != now.turns:
            seen["last turn"] = seen.get("latest"), now, unmoved
            seen["this turn"] = now
        seen["latest"], seen["turn was over"] = now, False
        enemies = [name for name in sides if sides[name]["side"] != sides[power]["side"]]
        spans = {
            "SO FAR THIS TURN": (seen["this turn"], now, [*enemies, "neutral"]),
            "SINCE YOUR LAST TURN": seen["last turn"],
        }
    for heading, (earlier, later, stood_still) in spans.items():
        if earlier is not None and (lines := list(news(earlier, later, stood_still))):
            yield from (heading, *lines)


@lru_cache(maxsize=32)
def briefer(ruleset: Ruleset) -> AnniversaryBriefer:
    return AnniversaryBriefer(anniversary_rules(ruleset))
