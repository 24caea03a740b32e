"""Each compiled operation on records does what its plain function does."""

import numpy as np
import pytest

from warboard.engine.compile import records as operations
from warboard.engine.compile.jit import jit

UNIT = np.dtype([("kind", np.uint8), ("next", np.int16)], align=True)
POOL = np.dtype(
    [("turn", np.int64), ("head", np.int16, (4,)), ("cash", np.int64), ("units", UNIT, (6,))],
    align=True,
)


def pools():
    """The second has units 4, 0 and 2 in region 1, and unit 5 in region 3."""
    both = np.zeros(2, POOL).view(np.recarray)
    both[0] = 1, 1, 1, (1, 1)
    both[1] = 7, [-1, 4, -1, 5], 30, [(10, 2), (11, -1), (12, -1), (13, -1), (14, 0), (15, -1)]
    return both


def compiled_and_plain(function):
    return pytest.mark.parametrize("run", [jit(function), function], ids=["compiled", "plain"])


def unlink(both, region, kinds):
    count = 0
    for unit in operations.units_in(both[1], region):
        kinds[count], unit.next = unit.kind, -1
        count += 1
    return count


@compiled_and_plain(unlink)
@pytest.mark.parametrize(("region", "expected"), [(0, []), (1, [14, 10, 12]), (3, [15])])
def test_a_loop_over_a_region_may_unlink_its_current_unit(run, region, expected):
    kinds = np.zeros(6, np.int64)
    assert kinds[: run(pools(), region, kinds)].tolist() == expected


def copy_through_the_stack(both):
    spare = operations.temporary(POOL)
    operations.copy_record(spare, both[1])
    operations.clear_record(both[1])
    operations.copy_record(both[0], spare)


@compiled_and_plain(copy_through_the_stack)
def test_a_copy_is_whole_and_apart_from_its_source(run):
    both = pools()
    run(both)
    assert both[0] == pools()[1]
    assert both[1] == np.zeros(1, POOL)[0]


def copy_in_part(both, count):
    operations.prefetch_before(both[1], "units")
    operations.copy_before(both[0], both[1], "cash")
    operations.copy_first(both[0].units, both[1].units, count)


@compiled_and_plain(copy_in_part)
@pytest.mark.parametrize("count", [0, 2, 6])
def test_a_partial_copy_stops_where_it_is_told(run, count):
    both = pools()
    run(both, count)
    assert (both[0].turn, both[0].head.tolist(), both[0].cash) == (7, [-1, 4, -1, 5], 1)
    assert both[0].units["kind"].tolist() == [*range(10, 10 + count), *[1] * (6 - count)]
    assert both[1] == pools()[1]


def same(both):
    return operations.same_bytes(both[0], both[1])


@compiled_and_plain(same)
def test_records_differ_if_any_field_does(run):
    both = np.zeros(2, POOL).view(np.recarray)
    assert run(both)
    both["units"]["next"][1, -1] = 256
    assert not run(both)
