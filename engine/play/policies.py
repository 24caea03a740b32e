"""Players that the loop runs without coming back to Python."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from warboard.engine.compile.linking import Separate, address_of, start_of
from warboard.engine.core.state import Indices, Records, allocate
from warboard.engine.play import threads
from warboard.engine.play.places import SEATED
from warboard.engine.play.slots import distinct
from warboard.engine.ruleset import Ruleset

if TYPE_CHECKING:
    from warboard.engine.batch import Batch
    from warboard.engine.game import Game
    from warboard.engine.view import View

NOTHING = np.dtype([("unused", np.uint8)])  # the settings or the memory of a policy without any
WORTH_A_THREAD = 200.0  # microseconds of work

_INTEGER = np.dtype(np.int64)


class Policy:
    """A compiled function from a state to an action, with its settings.

    `choose(t, s, settings, memory, seed, identity)` is `separate`. `memory` is a record for each
    game, at first zeros. `seed` is for this decision, and `identity` changes with the game. It must
    reseed any copy of `s` that it steps. `effort` is roughly its microseconds a decision.
    """

    def __init__(
        self,
        choose: Callable[..., int],
        effort: float,
        settings: Records | None = None,
        memory: np.dtype[np.void] = NOTHING,
    ) -> None:
        self.effort = effort
        self._choose, self._memory_type = choose, memory
        self._settings = allocate(NOTHING, 1) if settings is None else settings
        self._seatings: WeakKeyDictionary[Batch, tuple[Records, Records]] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy starts with no memory of any batch."""
        return type(self), (self._choose, self.effort, self._settings, self._memory_type)

    def memory(self, batch: "Batch") -> Records:
        return self._at(batch)[1]

    def seated(self, batch: "Batch") -> Records:
        """One record of SEATED. Its addresses hold while this policy and `batch` exist."""
        return self._at(batch)[0]

    def code(self, ruleset: Ruleset) -> Separate:
        return Separate.taking(self._choose, *self._parameters(ruleset))

    def _parameters(self, ruleset: Ruleset) -> tuple[np.dtype[Any], ...]:
        records = ruleset.tables.dtype, ruleset.state_type, self._settings.dtype, self._memory_type
        return *records, _INTEGER, _INTEGER

    def _at(self, batch: "Batch") -> tuple[Records, Records]:
        found = self._seatings.get(batch)
        if found is None:
            remembers = self._memory_type != NOTHING
            choose = address_of(self._choose, *self._parameters(batch.ruleset))
            memory = allocate(self._memory_type, len(batch) if remembers else 1)
            seated = allocate(SEATED, 1)
            seated[0] = (
                choose,
                start_of(self._settings),
                start_of(memory),
                remembers * memory.itemsize,
            )
            found = self._seatings.setdefault(batch, (seated, memory))
        return found

    def answer(self, view: "View") -> Indices:
        batch, games, seeds = view._batch, view._games, view.seeds
        records = view.ruleset.tables, batch._states, batch._slots, self.seated(batch)
        actions, answer = np.empty(len(games), np.int64), view.ruleset.kernels.loop.answer

        def work(part: slice) -> None:
            answer(*records, games[part], seeds[part], actions[part])

        least = 1 + int(WORTH_A_THREAD / self.effort)
        # A view may name a game twice, and two threads must not work on one game.
        shared = len(games) >= 2 * least and distinct(games, len(batch))
        with batch._guard:
            threads.split(work, len(games), batch.threads if shared else 1, least)
        return actions


class Planner(Policy):
    """A policy whose memory of a `Game` lasts from one `View.of` to the next."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._plans: WeakKeyDictionary[Game, Records] = WeakKeyDictionary()

    def answer(self, view: "View") -> Indices:
        self._take_up(view)
        return super().answer(view)

    def bytes_of(self, batch: "Batch") -> NDArray[np.uint8]:
        """`memory`, with a row for each game."""
        return self.memory(batch).view(np.uint8).reshape(len(batch), -1)

    def recall(self, view: "View") -> NDArray[np.uint8]:
        """A copy of each row's memory."""
        self._take_up(view)
        return self.bytes_of(view._batch)[view._games]

    def remember(self, view: "View", memories: Sequence[NDArray[np.uint8]]) -> None:
        self._take_up(view)
        self.bytes_of(view._batch)[view._games] = memories

    def _take_up(self, view: "View") -> None:
        """Move each `Game`'s memory to its place in this view's batch."""
        memory, held = self.memory(view._batch), view._batch._held
        for index in view._games.tolist() if held else ():
            game, place = held[index], memory[index : index + 1]
            if game in self._plans:
                place.view(np.uint8)[:] = self._plans[game].view(np.uint8)
            self._plans[game] = place


class Compiled(ABC):
    """An agent that is a policy."""

    @abstractmethod
    def compiled_policy(self, ruleset: Ruleset) -> Policy:
        """Return the same object each time, as it has the memory. Refuse a game of other rules."""

    def act(self, view: "View") -> Indices:
        return self.compiled_policy(view.ruleset).answer(view)


class Uniform(Compiled):
    """Picks uniformly among the legal actions."""

    def compiled_policy(self, ruleset: Ruleset) -> Policy:
        return _uniform(ruleset.kernels.loop.uniform)


@cache
def _uniform(choose: Callable[..., int]) -> Policy:
    return Policy(choose, effort=0.02)


def policy_of(agent: Any, ruleset: Ruleset) -> Policy | None:
    """None for an agent that must be asked in Python, such as one that overrides `act`."""
    if isinstance(agent, Compiled) and getattr(agent.act, "__func__", None) is Compiled.act:
        return agent.compiled_policy(ruleset)
    return None
