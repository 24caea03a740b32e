"""Who plays whom, on which side and with which seed.

A *line-up* is the agents that meet in a game: a pair, or up to four in a game of four sides. Its
games are numbered from 0 and come in *sets*. A set has a game for each side, so that the agents
rotate through all the sides. Every game has a seed of its own.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property
from itertools import combinations, permutations
from typing import NamedTuple

from warboard.benchmarks.tournament.description import MAX_GAMES
from warboard.benchmarks.tournament.entrants import Entrant
from warboard.configs.errors import InputError
from warboard.engine.core import rng

Seating = tuple[int, ...]  # for each side, an index into the tournament's agents

MAX_LINEUPS = 20_000


class Seeds(StrEnum):
    """Which games share a seed. Any do only in files that began in an earlier format."""

    OWN = "own"  # none
    SETS = "sets"  # format 2: a set's, but for those that would repeat another of them
    WHOLE_SETS = "whole sets"  # format 1: a set's


class Scheduled(NamedTuple):
    """One game to play."""

    lineup: int
    number: int
    seed: int
    seating: Seating
    salt: int  # for the agents' own random choices, which no two games share


@dataclass(frozen=True)
class Lineup:
    id: int
    agents: tuple[int, ...]
    sides: int
    salt: int = 0  # from which its games' salts are derived
    key: int = 0  # from which its games' own seeds are derived

    @cached_property
    def seatings(self) -> list[Seating]:
        """Game `n` has seating `n % len(seatings)`."""
        return [
            tuple(self.agents[place] for place in rotation)
            for order in _orders(len(self.agents), self.sides)
            for rotation in _rotations(order)
        ]


def meetings(format: str, agents: int, sides: int, games: int) -> list[tuple[int, ...]]:
    """The agents of each line-up."""
    if format == "match" and agents != 2:
        raise InputError(f"a match is between 2 agents, not {agents}")
    size = min(agents, sides)
    count = agents - 1 if format == "gauntlet" else math.comb(agents, size)
    if count > MAX_LINEUPS or count * games > MAX_GAMES:
        raise InputError(
            f"{count:,} line-ups of {games:,} games are past the limits of "
            f"{MAX_LINEUPS:,} line-ups and {MAX_GAMES:,} games"
        )
    if format == "gauntlet":
        return [(0, other) for other in range(1, agents)]
    return list(combinations(range(agents), size))


def scheduled_games(
    lineups: Sequence[Lineup],
    seed: int,
    sets: int,
    seeds: Seeds = Seeds.OWN,
    entrants: Sequence[Entrant] = (),
) -> Iterator[Scheduled]:
    """Every game, set by set, so that an unfinished tournament is evenly advanced."""
    own_seeds = [_own_seeds(lineup, seeds, entrants) for lineup in lineups]
    for set_number in range(sets):
        set_seed = rng.derive(seed, set_number)
        for lineup, own in zip(lineups, own_seeds, strict=True):
            for number in range(set_number * lineup.sides, (set_number + 1) * lineup.sides):
                place = number % len(lineup.seatings)
                game_seed = set_seed
                if own[place]:
                    game_seed = rng.derive(rng.derive(set_seed, lineup.key), number)
                salt = rng.derive(lineup.salt, number)
                yield Scheduled(lineup.id, number, game_seed, lineup.seatings[place], salt)


def _own_seeds(lineup: Lineup, seeds: Seeds, entrants: Sequence[Entrant]) -> list[bool]:
    """For each seating, whether its games have seeds of their own."""
    # A user's agent could remember the cards and dice of a seed, so it never meets one twice.
    own = seeds == Seeds.OWN or not all(entrants[agent].shipped for agent in lineup.agents)
    if own or seeds == Seeds.WHOLE_SETS:
        return [own] * len(lineup.seatings)
    agents = sorted(lineup.agents)
    first = {a: next((b for b in agents if entrants[a].repeats(entrants[b])), a) for a in agents}
    players = [[first[agent] for agent in seating] for seating in lineup.seatings]
    return [each in players[at - at % lineup.sides : at] for at, each in enumerate(players)]


def _rotations(order: Seating) -> list[Seating]:
    return [order[shift:] + order[:shift] for shift in range(len(order))]


@cache
def _orders(agents: int, sides: int) -> list[Seating]:
    """The ways to sit round the board that are not rotations of each other.

    With fewer agents than sides, each has as many, and those left over go to each agent in turn.
    """
    everyone = tuple(range(agents)) * (sides // agents)
    by_left_over = [
        sorted({min(_rotations(order)) for order in permutations(everyone + left_over)})
        for left_over in combinations(range(agents), sides % agents)
    ]
    return [order for orders in zip(*by_left_over, strict=True) for order in orders]
