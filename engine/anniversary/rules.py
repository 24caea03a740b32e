"""The Anniversary games as `play.interface.Rules`."""

from warboard.engine.anniversary import victory
from warboard.engine.anniversary.fitting import draw_board, fit, working_tables
from warboard.engine.anniversary.keys import key
from warboard.engine.anniversary.questioning import NO_ANSWER, play_on
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import CHOICES, FIRST_KIND, Phase
from warboard.engine.compile import bits, planes
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.records import copy_before, copy_first, copy_record, prefetch_before
from warboard.engine.compile.sets import each, has, size
from warboard.engine.core import rng
from warboard.engine.core.state import Bytes

__all__ = ["draw_board", "fit", "key", "working_tables"]

_PHASES = len(Phase)


@rule
def begin(t: Tables, s: State, seed: int) -> None:
    rng.start(s.stream, seed)
    play_on(t, s, NO_ANSWER)


@rule
def copy(t: Tables, target: State, source: State) -> None:
    """Nothing reads one of the last three lists past its count."""
    copy_before(target, source, "events")
    copy_first(target.events, source.events, source.event_count)
    copy_first(target.candidates, source.candidates, source.candidate_count)
    copy_first(target.units, source.units, source.unit_top)
    if source.drawn:
        copy_record(target.board, source.board)


@rule
def reseed(t: Tables, s: State, seed: int) -> None:
    rng.start(s.stream, seed)


@hot_rule
def step(t: Tables, s: State, action: int) -> None:
    play_on(t, s, action if action < t.region_count else action - t.region_count + FIRST_KIND)


@hot_rule
def is_legal(t: Tables, s: State, action: int) -> bool:
    if action < t.region_count:
        return action >= 0 and has(s.places, action)
    return action < t.region_count + CHOICES and has(s.choices, action - t.region_count)


@hot_rule
def count_legal(t: Tables, s: State) -> int:
    return size(s.places) + size(s.choices)


@rule
def nth_legal(t: Tables, s: State, place: int) -> int:
    for region in each(s.places):
        if place == 0:
            return region
        place -= 1
    return t.region_count + bits.nth(s.choices, place)


@rule
def write_mask(t: Tables, s: State, mask: Bytes) -> None:
    regions = wide(t.region_count)
    if regions < 64 - CHOICES:  # too short a mask to write 64 bytes to
        for action in range(regions + CHOICES):
            mask[action] = is_legal(t, s, action)
        return
    for start in range(0, regions + CHOICES - 64, 64):
        planes.write_bits(0, mask, start)
    planes.write_bits(s.choices << 64 - CHOICES, mask, regions + CHOICES - 64)
    for region in each(s.places):
        mask[region] = 1


@hot_rule
def topic(t: Tables, s: State) -> int:
    return s.asked * _PHASES + s.phase


@rule
def potential(t: Tables, s: State, seat: int) -> float:
    return victory.standing(t, s, t.power_of[seat])


@hot_rule
def prefetch(s: State) -> None:
    """A batch outgrows the caches, and a game would wait for one line after another."""
    prefetch_before(s, "forced")
