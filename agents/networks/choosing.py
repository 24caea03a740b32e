"""Whole turns as users see them, and choosing among them by an evaluator's chances of winning."""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, islice
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from warboard.configs.errors import InputError, brief
from warboard.engine.core.state import Indices
from warboard.engine.game import Game
from warboard.engine.play.policies import Planner
from warboard.engine.ruleset import Ruleset, sides_of
from warboard.engine.turns import Chances, Opening, Outcomes, keys_of
from warboard.engine.view import View
from warboard.families import language_of

CANDIDATES, DICE = 4, 4
MOST = 64  # of either
_MOST_PLANS = 2**16  # games whose chosen turns an agent remembers
_MOST_BYTES = 64 * 2**20  # of the states in one batch of outcomes
# Chances that differ by less count as equal. A network's last bits depend on its batch's size.
_TIE = 1e-6

Found = Sequence[Sequence[Opening]]  # by row of a view


class Evaluator(Protocol):
    def win_chances(self, view: View) -> ArrayLike:
        """For each row, the chance that the first side wins, or a chance for each side."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """One way to play the rest of a turn."""

    actions: list[int]  # up to the first dice or card, or the first question for another seat
    positions: list[Game]  # at the end of the turn. Each is as likely as another
    _start: Game = field(repr=False)
    _later: list[list[int]] = field(repr=False)

    @cached_property
    def orders(self) -> str:
        """`actions` as orders, one to a line."""
        return _as_text(self._start, self.actions)

    @cached_property
    def later_orders(self) -> list[str]:
        """For each of `positions`, the orders that followed, the other seats' answers included."""
        texts = []
        for position, later in zip(self.positions, self._later, strict=True):
            game = self._start.clone(position.seed)
            for action in self.actions:
                game.step(action)
            texts.append(_as_text(game, later))
        return texts


def _as_text(game: Game, actions: list[int]) -> str:
    return "\n".join(map(str, language_of(game.ruleset).transcribe(game, actions)))


def _in_parts(
    view: View, rows: list[int], found: Found, policy: Planner, dice: int
) -> Iterator[tuple[list[int], Outcomes]]:
    """The outcomes of some rows' openings, for as many rows at a time as there is room for."""
    each = max(map(len, found), default=1) * dice * view.ruleset.state_type.itemsize
    waiting = iter(rows)
    while part := list(islice(waiting, max(_MOST_BYTES // each, 1))):
        yield part, Outcomes(view.select(part), [found[row] for row in part], policy, dice)


def played_out(view: View, found: Found, policy: Planner, dice: int) -> list[list[Candidate]]:
    candidates: list[list[Candidate]] = [[] for _ in found]
    for rows, outcomes in _in_parts(view, list(range(len(view))), found, policy, dice):
        by_opening = groupby(range(len(outcomes.openings)), outcomes.openings.__getitem__)
        for row in rows:
            start = view.game(row)
            for opening in found[row]:
                own = list(next(by_opening)[1])
                positions, later = map(outcomes.game, own), map(outcomes.later_actions, own)
                candidates[row].append(Candidate([*opening.actions], [*positions], start, [*later]))
    return candidates


def best(view: View, found: Found, policy: Planner, dice: int, evaluator: Evaluator) -> list[int]:
    """For each row, which opening is best for the side asked. Ties go to the first."""
    chosen, sides = [0] * len(view), side_of_seat(view.ruleset)[view.seats]
    contested = [row for row, each in enumerate(found) if len(each) > 1]
    for rows, outcomes in _in_parts(view, contested, found, policy, dice):
        counts, numbers = [len(found[row]) for row in rows], outcomes.openings
        chances = outcomes.chances(chances_by(evaluator, outcomes.view()))
        own = chances[np.arange(len(numbers)), np.repeat(sides[rows], counts)[numbers]]
        means = iter((np.bincount(numbers, own) / np.bincount(numbers)).tolist())
        for row, count in zip(rows, counts, strict=True):
            scores = list(islice(means, count))
            chosen[row] = [score >= max(scores) - _TIE for score in scores].index(True)
    return chosen


def side_of_seat(ruleset: Ruleset) -> Indices:
    """For each seat, its side's place in the order of play."""
    return np.array([sides_of(ruleset).index(side) for side in ruleset.sides])


def check_evaluator(evaluator: Any) -> None:
    if isinstance(evaluator, type) or not callable(getattr(evaluator, "win_chances", None)):
        raise InputError(
            f"an evaluator is an object with win_chances(view), not {brief(evaluator)}"
        )


def chances_by(evaluator: Evaluator, view: View) -> Chances:
    """Its answer, checked, by row and side."""
    rows, sides = len(view), len(sides_of(view.ruleset))
    if not rows:
        return np.zeros((0, sides))
    answer = evaluator.win_chances(view)
    must = f"{type(evaluator).__name__}.win_chances must return"
    try:
        chances = np.asarray(answer)
    except (TypeError, ValueError, RuntimeError) as error:  # torch raises the last
        raise InputError(f"{must} an array of numbers: {error}") from None
    if chances.dtype.kind not in "fiub":
        raise InputError(f"{must} an array of numbers, not {brief(answer)}")
    if chances.shape != (rows, sides) and (chances.shape != (rows,) or sides > 2):
        wanted = f"row, as shape ({rows},)"
        if sides > 2:
            wanted = f"row and each of the {sides} sides, as shape ({rows}, {sides})"
        raise InputError(f"{must} a chance for each {wanted}, not {chances.shape}")
    chances = chances.astype(np.float64)
    if len(wrong := chances[~((chances >= -_TIE) & (chances <= 1 + _TIE))]):
        raise InputError(f"{must} chances from 0 to 1, not {wrong[0]:g}")
    return chances if chances.ndim == 2 else np.stack([chances, 1 - chances], axis=1)


class Plans:
    """The openings that an agent has chosen, to follow from one question to the next."""

    def __init__(self) -> None:
        self._by_game: OrderedDict[int, dict[int, int]] = OrderedDict()  # actions by position's key

    def __reduce__(self) -> tuple[Any, ...]:
        return Plans, ()

    def follow(self, view: View, choose: Callable[[View], Sequence[Opening]]) -> Indices:
        """An action for each row. `choose` gets those whose position is in no plan."""
        games, keys = view.ids.tolist(), keys_of(view)
        plans = [self._by_game.get(game, {}) for game in games]
        if rows := [row for row, key in enumerate(keys) if key not in plans[row]]:
            for row, opening in zip(rows, choose(view.select(rows)), strict=True):
                plans[row] = dict(zip(opening.keys, opening.actions, strict=True))
        for game, key, plan in zip(games, keys, plans, strict=True):
            # Nothing says when a game is over, so little is kept of a plan that is used up.
            self._by_game[game] = {key: plan[key]} if key == next(reversed(plan)) else plan
            self._by_game.move_to_end(game)
        while len(self._by_game) > _MOST_PLANS:
            self._by_game.popitem(last=False)
        return np.array([plan[key] for key, plan in zip(keys, plans, strict=True)], np.int64)
