"""A side's chance of winning through a game, and what changed it most.

A step that rolls dice or turns a card is part decision and part luck. To tell them apart, the step
is played again on copies with other dice: the mean change is the decision's, and the rest is luck.
A value may jump when the last battle of a turn ends, so every copy first fights its battles out.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from warboard.agents import load_agent
from warboard.agents.registry import Spec, built_in_agents
from warboard.agents.user_code import describe_error
from warboard.configs.errors import InputError, within
from warboard.engine import Event, EventKind, Game, View
from warboard.engine.ruleset import Ruleset, sides_of
from warboard.envs.replays import Replay
from warboard.web import narration
from warboard.web.desks import desk_of
from warboard.web.record import Record

USUAL_ANALYST = "expert"
MOST_SWINGS = 5  # of luck, and of decisions
LEAST_SWING = 0.03
_SPLIT_STEPS = 200  # the largest changes that came with dice or a card
_LEAST_SPLIT = 0.005
_COPIES = 48
_ALTERNATIVE_DICE = 8
_AT_ONCE = 128

_Result = tuple[str, EventKind, str | None]  # in which region what happened to which power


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
    entry: int  # of that turn's log; one past the last is the turn's summary
    at: int
    cause: str  # "luck" or "decision"
    change: float


class _Luck(NamedTuple):
    """Of one step."""

    change: float
    region: str | None = None  # of the battle that it is put down to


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


def analyse(record: Record, analyst: Analyst, side: str | None = None) -> dict[str, Any]:
    """An analyst gives only the first side's chance, so another `side` needs a game of two."""
    last, sides = len(record.actions), sides_of(record.game.ruleset)
    moments = [n for n, step in enumerate(record.steps) if step.events or n in (0, last)]
    chances = _chances(analyst, (game.clone() for game in _games_at(record, moments)))
    changes = {n: b - a for n, (a, b) in zip(moments[1:], pairwise(chances), strict=True)}

    luck = {n: _Luck(change) for n, change in changes.items() if record.steps[n].rolled}
    felt = (n for n in luck if abs(changes[n]) >= _LEAST_SPLIT)
    largest = sorted(sorted(felt, key=lambda n: -abs(changes[n]))[:_SPLIT_STEPS])
    for n, game in zip(largest, _games_at(record, [n - 1 for n in largest]), strict=True):
        luck[n] = _luck(analyst, game, record.actions[n - 1])
    decided = {n: change - luck.get(n, _Luck(0)).change for n, change in changes.items()}

    swings = sorted(_swings(record, decided, luck), key=lambda swing: -abs(swing.change))
    kept = []
    for cause in ("luck", "decision"):
        alike = (s for s in swings if s.cause == cause and abs(s.change) >= LEAST_SWING)
        kept += list(alike)[:MOST_SWINGS]
    if second := len(sides) == 2 and side == sides[1]:
        chances = [1 - chance for chance in chances]
    sign = -1 if second else 1
    return {
        "analyst": analyst.name,
        "side": sides[second],
        "points": _line(record, dict(zip(moments, chances, strict=True))),
        "swings": [
            swing._replace(change=sign * swing.change)._asdict()
            | _alternative(record, analyst, swing, sign)
            for swing in sorted(kept)
        ],
    }


def _alternative(record: Record, analyst: Analyst, swing: _Swing, sign: int) -> dict[str, Any]:
    """How an analyst that has `candidates` would have played the turn, and the mean change."""
    if swing.cause != "decision" or not hasattr(analyst.agent, "candidates"):
        return {}
    game = record.game_at(record.turns()[swing.turn]["start"])
    with _blaming(analyst):
        ((turn,),) = analyst.agent.candidates(View.of(game), count=1, dice=_ALTERNATIVE_DICE)
    before, *after = _chances(analyst, [game, *turn.positions])
    change = round(sign * float(np.mean(after) - before), 3)
    return {"instead": {"orders": turn.orders.splitlines(), "change": change}}


def _line(record: Record, chances: dict[int, float]) -> list[list[float]]:
    """Where turns are long, a value has learned only from the positions between them."""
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


def _luck(analyst: Analyst, before: Game, action: int) -> _Luck:
    after, others = before.clone(), [before.clone(seed) for seed in range(_COPIES)]
    for game in (after, *others):
        game.step(action)
    results = [_battle_results(game.log) for game in (after, *others)]
    actual = _after_battles(analyst, [after.clone(seed) for seed in range(_COPIES)]).mean()
    possible = _after_battles(analyst, others)
    return _Luck(float(actual - possible.mean()), _luckiest(results, np.append(actual, possible)))


def _after_battles(analyst: Analyst, games: list[Game]) -> NDArray[np.float64]:
    desk = desk_of(games[0].ruleset)
    for game in games:
        desk.fight_on(game)
    return np.array(_chances(analyst, games))


def _battle_results(events: Iterable[Event]) -> Counter[_Result]:
    results: Counter[_Result] = Counter()
    for event in events:
        if event.kind in (EventKind.LOST, EventKind.CAPTURED, EventKind.BOMBED) and event.region:
            amount = sum(event.units.values()) or event.amount or 1
            results[event.region, event.kind, event.power] += amount
    return results


def _luckiest(results: Sequence[Counter[_Result]], chances: NDArray[np.float64]) -> str | None:
    """Of the battles of one step, the one that best explains why the first chance is not the mean.

    A linear fit over the copies gives the worth of each loss and each capture.
    """
    columns = list(dict.fromkeys(key for result in results for key in result))
    if not columns:
        return None
    counts = np.array([[result[key] for key in columns] for result in results], float)
    counts, chances = counts - counts.mean(axis=0), chances - chances.mean()
    parts = np.linalg.lstsq(counts, chances)[0] * counts[0] * np.sign(chances[0])
    by_region: dict[str, float] = defaultdict(float)
    for (region, _, _), part in zip(columns, parts, strict=True):
        by_region[region] += part
    return max(by_region, key=by_region.__getitem__)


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


def _swings(record: Record, decided: dict[int, float], luck: dict[int, _Luck]) -> Iterator[_Swing]:
    """Luck is summed over each battle, and decisions over each turn."""
    long_turns = desk_of(record.game.ruleset).long_turns
    for number, turn in enumerate(record.turns()):
        if not (told := turn["entries"]):
            continue
        moments = [n for n in range(turn["start"] + 1, turn["end"] + 1) if n in decided]
        by_entry: dict[int, float] = defaultdict(float)
        for n in (n for n in moments if n in luck):
            by_entry[_entry_at(told, n, battle=True, region=luck[n].region)] += luck[n].change
        for entry, change in by_entry.items():
            yield _Swing(number, entry, told[entry]["at"], "luck", round(change, 3))
        change = round(sum(decided[n] for n in moments), 3)
        if long_turns:  # values in the middle of one are too rough to blame a single order
            yield _Swing(number, len(told), turn["end"], "decision", change)
        elif change:
            entry = _entry_at(told, max(moments, key=lambda n: decided[n] * change))
            yield _Swing(number, entry, told[entry]["at"], "decision", change)


def _entry_at(
    entries: Sequence[dict[str, Any]], moment: int, battle: bool = False, region: str | None = None
) -> int:
    def distance(index: int) -> tuple[int, bool, bool]:
        entry = entries[index]
        apart = max(entry["from"] - moment, moment - entry["at"], 0)
        elsewhere = region not in (None, entry.get("region"))
        return apart, battle and entry.get("mark") != "battle", elsewhere

    return min(range(len(entries)), key=distance)
