"""Compiled sets behave as Python's do."""

import random

import numpy as np
import pytest

from warboard.engine.compile import sets
from warboard.engine.compile.jit import jit
from warboard.engine.compile.sets import each, empty, first, has, only, size
from warboard.engine.core.state import allocate

FIELDS = ("a", "b", "both", "either", "only_a", "rebuilt")
RECORD = np.dtype([(name, sets.STORED) for name in FIELDS], align=True)
EDGES = {0, 63, 64, 127, 128, 191, 192, 255}


def pairs():
    chooser = random.Random(0)
    yield from [(set(), set()), (EDGES, set(range(256))), *(({n}, EDGES) for n in EDGES)]
    for _ in range(100):
        yield tuple(set(chooser.sample(range(256), chooser.randrange(200))) for _ in range(2))


def bits(members):
    return sum(1 << member for member in members)


def holding(a, b):
    records = allocate(RECORD, 1)
    records["a"][0], records["b"][0] = sets.storable(bits(a)), sets.storable(bits(b))
    return records


@jit
def combine(records):
    r = records[0]
    r.both, r.either, r.only_a = r.a & r.b, r.a | r.b, r.a & ~r.b
    rebuilt = empty()
    for region in each(r.a):
        rebuilt |= only(region)
    r.rebuilt = rebuilt


@jit
def describe(records, listed, held):
    r, count = records[0], 0
    for region in each(r.a):
        r.a = empty()  # the loop goes on over the members that it began with
        listed[count] = region
        count += 1
    for region in range(256):
        held[region] = has(r.b, region)
    return count, size(r.b), first(r.b) if r.b else -1, not r.b


@jit
def describe_word(word, listed):
    count = 0
    for member in each(word):
        listed[count] = member * has(word, member)
        count += 1
    return count, size(word), first(word), has(word, -1)


@jit
def holds_none(records):
    return has(records[0].a, -1)


def test_the_operators_are_those_of_sets():
    for a, b in pairs():
        records = holding(a, b)
        combine(records)
        found = [sets.read(records[name][0]) for name in FIELDS]
        assert found == [bits(members) for members in (a, b, a & b, a | b, a - b, a)]


def test_members_are_listed_counted_and_found():
    for a, b in pairs():
        listed, held = np.zeros((2, 256), np.int64)
        count, members, lowest, is_empty = describe(holding(a, b), listed, held)
        assert listed[:count].tolist() == sorted(a)
        assert set(np.flatnonzero(held)) == b
        assert (members, lowest, is_empty) == (len(b), min(b, default=-1), not b)


@pytest.mark.parametrize("members", [{0}, {62}, {1, 7, 31, 32, 40}, set(range(63))])
def test_one_word_is_a_set_too(members):
    listed = np.zeros(64, np.int64)
    count, *facts = describe_word(bits(members), listed)
    assert listed[:count].tolist() == sorted(members)
    assert facts == [len(members), min(members), False]


def test_no_set_of_real_regions_holds_none():
    assert not holds_none(holding(range(255), ()))
