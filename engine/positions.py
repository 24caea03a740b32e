"""Where games begin: at the set-up, at a position, or at one of a list that the seed draws."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeGuard, cast

from warboard.configs.errors import InputError
from warboard.engine.play.slots import which_start

MAX_POSITIONS = 10_000

Position = Mapping[str, Any]
Listed = Sequence[Position | None]  # None is the set-up
Positions = Position | Listed | None


def is_list(position: Any) -> TypeGuard[Listed]:
    if not isinstance(position, list | tuple):
        return False
    if not 1 <= len(position) <= MAX_POSITIONS:
        raise InputError(f"a list of positions has 1 to {MAX_POSITIONS:,}, not {len(position):,}")
    if any(isinstance(one, list | tuple) for one in position):
        raise InputError("a list of positions cannot hold another list")
    return True


def numbered(positions: Listed) -> Iterator[tuple[str, Any]]:
    """Each with its place, for messages."""
    return ((f"position[{index}]", one) for index, one in enumerate(positions))


def drawn(position: Positions, seed: int) -> Position | None:
    """Where the game of this seed begins."""
    if is_list(position):
        return position[which_start(seed, len(position))]
    return cast(Position | None, position)
