"""One game, played an action at a time."""

import copy
import re
from array import array
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warboard.configs.names import fold
from warboard.engine.checks import MAX_SEED, PLAIN_INTEGERS, IllegalActionError, whole_number
from warboard.engine.compile.jit import COMPILED, bind
from warboard.engine.core.state import Bytes, Ending, GameState, Records, duplicate, record_type
from warboard.engine.events import Event
from warboard.engine.play.slots import new_identity
from warboard.engine.play.threads import Guard
from warboard.engine.positions import Position, Positions, drawn
from warboard.engine.ruleset import GameSource, Ruleset, load_ruleset

Mask = NDArray[np.int8]

# Where some fields lie in the bytes of any game's state.
_FIELDS = dict(record_type(GameState).fields or {})
_BYTE_FIELDS = {_FIELDS[name][1]: name for name in ("seat", "paid", "ending")}
SEAT, PAID, ENDING = _BYTE_FIELDS
_NOT_WHOLE = re.compile(r"^\s*[-\u2212.]\s*\d|^\s*\d+[.,/]\d")


class Game:
    """A game that depends only on its config, its seed and the actions played.

    `game` is a shipped game's name or the path of a TOML file, and `options` override keys of its
    config. `position` starts play from data such as `Game.position()` returns, or from
    the one of a list that the seed draws.
    """

    _start: Position | None = None
    _actions: "array[int] | None" = None  # None if the seed cannot reproduce this game

    def __init__(
        self,
        game: GameSource,
        seed: int = 0,
        *,
        position: Positions = None,
        **options: Any,
    ) -> None:
        ruleset = load_ruleset(game, **options)
        seed = whole_number("seed", seed, 0, MAX_SEED)
        position = drawn(position, seed)
        start = ruleset.start_from(position)
        self._adopt(_calls(ruleset), _storage(start), seed, np.empty(ruleset.action_count, np.int8))
        self._calls.begin(self._state, start, seed)
        self._calls.write_mask(self._state, self._mask)
        self._start = None if position is None else copy.deepcopy(position)
        self._actions = array("H")

    def _adopt(self, calls: "_Calls", storage: Any, seed: int, mask: Mask) -> None:
        self._source = calls.ruleset  # what it was made from, which a generated board's is not
        self.seed = seed
        self._calls = calls
        self._play = calls.step
        self._bytes = storage
        self._state: Records = np.ndarray(1, calls.dtype, storage) if COMPILED else storage.records
        self._mask = mask
        self._guard = Guard()

    def _restore(self, ruleset: Ruleset, state: Records, seed: int) -> None:
        self._adopt(_calls(ruleset), _storage(state), seed, np.empty(ruleset.action_count, np.int8))
        self._calls.write_mask(self._state, self._mask)

    @cached_property
    def ruleset(self) -> Ruleset:
        """For a generated task, the rules of this game's own board."""
        return self._source.of_game(self._state)

    @cached_property
    def _identity(self) -> int:
        return new_identity()

    @staticmethod
    def _from_state(ruleset: Ruleset, state: Records, seed: int) -> "Game":
        game = Game.__new__(Game)
        game._restore(ruleset, state, seed)
        return game

    @property
    def seat(self) -> int:
        """Who answers the current question, as an index into `ruleset.seats`."""
        return self._bytes[SEAT]

    @property
    def done(self) -> bool:
        return self._bytes[ENDING] != 0

    @property
    def ending(self) -> Ending:
        return Ending(self._bytes[ENDING])

    @property
    def round(self) -> int:
        return self._state["round_number"].item()

    @property
    def turns(self) -> int:
        """Player turns completed so far."""
        return self._state["turns"].item()

    @property
    def results(self) -> NDArray[np.float32]:
        """Each seat's reward for the whole game; 0 for a seat that is still playing."""
        return np.array(self._state["results"][0, : len(self._source.seats)])

    @property
    def paid(self) -> int:
        """`terminated` as a bit for each seat, which is quicker to check."""
        return self._bytes[PAID]

    @property
    def terminated(self) -> tuple[bool, ...]:
        """For each seat, whether it has its result."""
        paid = self.paid
        return tuple(bool(paid >> seat & 1) for seat in range(len(self._source.seats)))

    @property
    def key(self) -> int:
        """A 64-bit hash that is equal for equal public positions, however play reached them.

        A game changes as it is played, so `==` and `hash` stay those of the object.
        """
        with self._guard:
            return int(self._calls.key(self._state))

    @property
    def question(self) -> str:
        """What the mover is being asked."""
        return "the game is over" if self.done else self.ruleset.question(self._state)

    @property
    def events(self) -> list[str]:
        """What the last step caused: cards, dice, losses, captures."""
        return self.ruleset.events(self._state)

    @property
    def log(self) -> list[Event]:
        """`events` as data."""
        return self.ruleset.log(self._state, self._before_last_step)

    def _before_last_step(self) -> Records | None:
        if not self._actions:
            return None
        game = Game(self._source, self.seed, position=self._start)
        for action in self._actions[:-1]:
            game.step(action)
        return game._state

    def mask(self) -> Mask:
        """1 for each legal action and 0 for the rest."""
        with self._guard:
            return self._mask.copy()

    def legal_actions(self) -> list[int]:
        with self._guard:
            return self._mask.nonzero()[0].tolist()

    def observe(self, seat: int | None = None) -> Bytes:
        """The position from one seat's side, by default the mover's."""
        ruleset = self._source
        seat = self.seat if seat is None else whole_number("seat", seat, 0, len(ruleset.seats) - 1)
        observation = np.empty(ruleset.observation_shape, np.uint8)
        with self._guard:
            self._calls.observe(self._state, seat, observation.ravel())
        return observation

    def position(self) -> dict[str, Any]:
        """The public position as JSON-ready data."""
        with self._guard:
            return self.ruleset.position(self._state)

    def describe(self, action: int) -> str:
        """An action's name as an answer to the current question."""
        return self.ruleset.describe(self._state, self._in_range(action))

    def step(self, action: int | str) -> None:
        """Play an action, given by number or by name. An illegal one changes nothing."""
        kind = type(action)
        number: Any = action if kind is int else int(action) if kind in PLAIN_INTEGERS else -1
        if not 0 <= number < len(self._mask):
            number = self._named(action) if isinstance(action, str) else self._in_range(action)
        with self._guard:
            if not self._play(self._state, number, self._mask):
                raise IllegalActionError(f"{self.ruleset.name}: {self._refusal(number)}")
            if self._actions is not None:
                self._actions.append(number)

    def clone(self, seed: int | None = None) -> "Game":
        """An independent copy. With a `seed`, its future dice and cards differ from this game's."""
        twin = Game.__new__(Game)
        with self._guard:
            twin._adopt(self._calls, self._bytes.copy(), self.seed, self._mask.copy())
            if seed is None and self._actions is not None:
                twin._start, twin._actions = self._start, self._actions[:]
        if seed is not None:
            twin.seed = whole_number("seed", seed, 0, MAX_SEED)
            self._calls.reseed(twin._state, twin.seed)
        return twin

    def __copy__(self) -> "Game":
        return self.clone()

    def __getstate__(self) -> tuple[Any, ...]:
        history = self._start, self._actions
        return self._source, self._state.tobytes(), self.seed, history

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        ruleset, data, seed, history = saved
        self._restore(ruleset, np.frombuffer(data, ruleset.state_type), seed)
        self._start, self._actions = history

    def __repr__(self) -> str:
        return f"<Game {self.ruleset.name}, round {self.round}: {self.question}>"

    def _in_range(self, action: Any) -> int:
        if isinstance(action, np.ndarray) and action.shape == ():
            action = action.item()
        if isinstance(action, bool) or not isinstance(action, int | np.integer):
            raise IllegalActionError(f"{self.ruleset.name}: action {action!r} is not an integer")
        if not 0 <= action < len(self._mask):
            raise IllegalActionError(f"{self.ruleset.name}: {self._refusal(int(action))}")
        return int(action)

    def _named(self, name: str) -> int:
        legal, folded = self.legal_actions(), fold(name)
        # Folding would read "-3" as 3, and "1.5" as 15.
        for action in () if _NOT_WHOLE.search(name) else (*legal, *range(len(self._mask))):
            if fold(self.describe(action)) == folded:
                return action
        answers = ", ".join(self.describe(action) for action in legal) or "none"
        raise IllegalActionError(
            f"{self.ruleset.name}: no action is named {name!r} ({self.question}); legal: {answers}"
        )

    def _refusal(self, action: int) -> str:
        if not 0 <= action < len(self._mask):
            return f"action {action} is out of range 0 to {len(self._mask) - 1}"
        if self.done:
            return f"action {action} is illegal: the game is over"
        reason = self.ruleset.refusal(self._state, action)
        return f"action {action} ({self.describe(action)}) is illegal: {reason}"


class _Calls:
    """A ruleset's kernels for one game, each bound to the tables when it is first needed."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset, self._stepping = ruleset, ruleset.kernels.stepping
        self.dtype, mask = ruleset.state_type, np.empty(1, np.int8)
        self._state = ruleset.start_from(None)
        self.begin = self._bind(self._stepping.begin_one, self._state, 0)
        self.write_mask = self._bind(self._stepping.mask_one, mask)
        self.step = self._bind(self._stepping.step_one, 0, mask)

    def _bind(self, kernel: Any, *example: Any) -> Callable[..., Any]:
        return bind(kernel, (self.ruleset.tables,), (self._state, *example))

    @cached_property
    def reseed(self) -> Callable[..., None]:
        return self._bind(self._stepping.reseed_one, 0)

    @cached_property
    def key(self) -> Callable[..., int]:
        return self._bind(self._stepping.key_one)

    @cached_property
    def observe(self) -> Callable[..., None]:
        return self._bind(self.ruleset.kernels.observing.observe_one, 0, np.empty(1, np.uint8))


_calls = lru_cache(maxsize=32)(_Calls)


def _storage(state: Records) -> Any:
    """A copy of a state as bytes, which are far quicker to copy and read than numpy's records."""
    return bytearray(state.tobytes()) if COMPILED else _PlainStorage(state)


class _PlainStorage:
    """Stands in for those bytes with compilation off, when some fields hold Python objects."""

    def __init__(self, state: Records) -> None:
        self.records = duplicate(state)

    def copy(self) -> "_PlainStorage":
        return _PlainStorage(self.records)

    def __getitem__(self, offset: int) -> int:
        return self.records[_BYTE_FIELDS[offset]].item()


def same_luck(before: Game, after: Game) -> bool:
    """Whether no die was rolled and no card turned in between."""
    return before._state["stream"].tobytes() == after._state["stream"].tobytes()


def history_of(game: Game) -> tuple[Position | None, tuple[int, ...]] | None:
    """The position from which a game began and its actions, if with its seed they reproduce it."""
    return None if game._actions is None else (copy.deepcopy(game._start), tuple(game._actions))
