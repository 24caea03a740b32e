"""The first side's chance of winning through a game, and what changed it most.

A step that rolls dice or turns a card is part decision and part luck. The decision's part is the
change that it makes on average, over copies with other dice, and luck's part is the rest. Luck
can end a battle or prolong it, and a value need not be alike on the two sides of that line, so
all that are compared have first fought their battles out.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from warboard.agents import load_agent
from warboard.agents.registry import Spec, built_in_agents
from warboard.agents.user_code import describe_error
from warboard.configs.errors import InputError, within
from warboard.engine import Game, View
from warboard.engine.ruleset import Ruleset, sides_of
from warboard.envs.replays import Replay
from warboard.web import narration
from warboard.web.battles import OPENINGS
from warboard.web.desks import desk_of
from warboard.web.record import Record

USUAL_ANALYST = "expert"
MOST_SWINGS = 5  # of luck, and of decisions
LEAST_SWING = 0.03
_SPLIT_STEPS = 200  # the largest changes that came with dice or a card
_LEAST_SPLIT = 0.005
_COPIES = 48
_AT_ONCE = 128


class Analyst(NamedTuple):
    name: str
    agent: Any  # with `win_chances(view)`

    def calibrated_for(self, replay: Replay) -> bool:
        """A learned value knows where it was measured. A user's own class need not say."""
        check = getattr(self.agent, "calibrated_for", None)
        with _blaming(self):
            return check is None or bool(check(replay.ruleset, replay.position))


class _Swing(NamedTuple):
    turn: int
    entry: int  # of that turn's log
    at: int
    cause: str  # "luck" or "decision"
    change: float
    left: bool  # it showed when the turn was over, and no one order is to blame


def load_analyst(spec: str | None, ruleset: Ruleset) -> Analyst | None:
    """The agent named, or without a name the usual one, if it can judge this game."""
    if spec is None:
        with suppress(InputError):
            if USUAL_ANALYST in built_in_agents(ruleset):
                return load_analyst(USUAL_ANALYST, ruleset)
    if spec is None or spec == "none":
        return None
    agent = load_agent(spec, ruleset)
    if not callable(getattr(agent, "win_chances", None)):
        raise InputError(f"agent {spec}: it has no method win_chances(view), so it cannot analyse")
    return Analyst(Spec.parse(spec).name, agent)


def analyse(record: Record, analyst: Analyst) -> dict[str, Any]:
    last = len(record.actions)
    moments = [n for n, step in enumerate(record.steps) if step.events or n in (0, last)]
    chances = _chances(analyst, (game.clone() for game in _games_at(record, moments)))
    changes = {n: b - a for n, (a, b) in zip(moments[1:], pairwise(chances), strict=True)}
    luck = {n: change for n, change in changes.items() if record.steps[n].rolled}
    felt = (n for n in luck if abs(luck[n]) >= _LEAST_SPLIT)
    largest = sorted(sorted(felt, key=lambda n: -abs(luck[n]))[:_SPLIT_STEPS])
    for n, game in zip(largest, _games_at(record, [n - 1 for n in largest]), strict=True):
        action, after = record.actions[n - 1], game.clone()
        after.step(action)
        luck[n] = _expected(analyst, after) - _expected(analyst, game, action)
    decided = {n: change - luck.get(n, 0) for n, change in changes.items()}
    swings = sorted(_swings(record, decided, luck), key=lambda swing: -abs(swing.change))
    large = [swing for swing in swings if abs(swing.change) >= LEAST_SWING]
    by_cause = (
        [swing for swing in large if swing.cause == cause] for cause in ("luck", "decision")
    )
    kept = [swing for alike in by_cause for swing in alike[:MOST_SWINGS]]
    return {
        "analyst": analyst.name,
        "side": record.game.ruleset.sides[0],
        "points": _line(record, dict(zip(moments, chances, strict=True))),
        "swings": [swing._asdict() for swing in sorted(kept)],
    }


def _line(record: Record, chances: dict[int, float]) -> list[list[float]]:
    """Within a long turn a value counts what the mover has gained and still expects it to gain."""
    drawn = set(chances)
    if desk_of(record.game.ruleset).long_turns:
        drawn = {turn[edge] for turn in record.turns() for edge in ("start", "end")}
    return [[n, round(chance, 3)] for n, chance in chances.items() if n in drawn]


def _games_at(record: Record, moments: Sequence[int]) -> Iterator[Game]:
    """One game, at each of the moments in turn."""
    game, now = record.game_at(0), 0
    for moment in moments:
        for action in record.actions[now:moment]:
            game.step(action)
        now = moment
        yield game


def _expected(analyst: Analyst, game: Game, *actions: int) -> float:
    """The mean chance after any actions and the battles that follow, over other dice and cards."""
    desk, copies = desk_of(game.ruleset), [game.clone(seed) for seed in range(_COPIES)]
    for copy in copies:
        for action in actions:
            copy.step(action)
        desk.fight_on(copy)
    return float(np.mean(_chances(analyst, copies)))


def _chances(analyst: Analyst, games: Iterable[Game]) -> list[float]:
    chances: list[float] = []
    waiting: list[Game] = []
    for game in games:
        if game.done or len(waiting) == _AT_ONCE:
            chances += _ask(analyst, waiting)
            waiting = []
        if game.done:
            best = narration.winners(game) or sides_of(game.ruleset)
            chances.append((game.ruleset.sides[0] in best) / len(best))
        else:
            waiting.append(game)
    return chances + _ask(analyst, waiting)


def _ask(analyst: Analyst, games: list[Game]) -> list[float]:
    if not games:
        return []
    with _blaming(analyst):
        chances = np.asarray(analyst.agent.win_chances(View.of(games)), float)
        if chances.shape != (len(games),) or not ((chances >= 0) & (chances <= 1)).all():
            raise InputError("win_chances must return a number from 0 to 1 for each row")
    return list(chances.tolist())


@contextmanager
def _blaming(analyst: Analyst) -> Iterator[None]:
    with within(f"agent {analyst.name}"):
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            raise InputError(describe_error(error)) from error


def _swings(record: Record, decided: dict[int, float], luck: dict[int, float]) -> Iterator[_Swing]:
    """Luck is summed over each battle, and decisions over each turn."""
    desk = desk_of(record.game.ruleset)
    for number, turn in enumerate(record.turns()):
        if not (told := turn["entries"]):
            continue
        moments = [n for n in range(turn["start"] + 1, turn["end"] + 1) if n in decided]
        by_entry: dict[int, float] = defaultdict(float)
        for n in (n for n in moments if n in luck):
            by_entry[_entry_at(told, n, battle=True, region=_most_dice(record.steps[n]))] += luck[n]
        changes = [("luck", entry, change, False) for entry, change in by_entry.items()]
        if change := sum(decided[n] for n in moments):
            telling = max(moments, key=lambda n: decided[n] * change)
            left = telling == turn["end"] and desk.long_turns
            changes.append(("decision", _entry_at(told, telling), change, left))
        for cause, entry, change, left in changes:
            yield _Swing(number, entry, told[entry]["at"], cause, round(change, 3), left)


def _most_dice(step: narration.Step) -> str | None:
    """One step may end a battle and fight others. None stands for the one that was under way."""
    dice: Counter[str | None] = Counter()
    region = None
    for event in step.events:
        region = event.region if event.kind in OPENINGS else region
        dice[region] += len(event.rolls)
    return max(dice, key=dice.__getitem__)


def _entry_at(
    entries: Sequence[dict[str, Any]], moment: int, battle: bool = False, region: str | None = None
) -> int:
    def distance(index: int) -> tuple[int, bool, bool]:
        entry = entries[index]
        apart = max(entry["from"] - moment, moment - entry["at"], 0)
        elsewhere = region not in (None, entry.get("region"))
        return apart, battle and entry.get("mark") != "battle", elsewhere

    return min(range(len(entries)), key=distance)
