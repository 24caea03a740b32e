"""The option `position` of a single-learner environment's reset."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from warboard.envs.learner import LearnerGames

Options = Mapping[str, Any] | None


@contextmanager
def starting_as(options: Options, games: LearnerGames) -> Iterator[None]:
    """Games begun in here start from the options' position. Later ones do not."""
    if not options or "position" not in options:
        yield
        return
    games.start_from(options["position"])
    try:
        yield
    finally:
        games.start_from(games.first_position)
