"""Rules are compiled as one program, and `separate` functions apart from it."""

from enum import IntEnum

import numpy as np
import pytest

from warboard.engine.compile import program
from warboard.engine.compile.jit import COMPILED, entry_point, jit
from warboard.engine.compile.linking import separate
from warboard.engine.compile.program import hot_rule, rule


class Size(IntEnum):
    LARGE = 100


@hot_rule
def square(number):
    return number * number


@rule
def checked_square(number):
    if number < 0:
        raise ValueError("below zero")
    return square(number)


@separate
def declared(number) -> int:
    return checked_square(number) + 1


@separate
def undeclared(number):
    return square(number) / 2


@rule
def both(number):
    return declared(number) + undeclared(number)


def many_types(small, medium):
    return square(small[0]), square(medium[0]), square(Size.LARGE), square(3), square(4)


@jit
def through_a_rule(number):
    return checked_square(number)


@jit
def through_links(number):
    return both(number)


@jit
def total(numbers):
    return numbers.sum()


@pytest.mark.skipif(not COMPILED, reason="plain numpy does not widen")
def test_a_rule_is_translated_once_for_all_integers_and_computes_in_64_bits():
    kernel = jit(many_types)
    kernel._cache.load_overload = lambda *_: None
    squares = kernel(np.array([200], np.uint8), np.array([-30_000], np.int16))
    assert squares == (40_000, 900_000_000, 10_000, 9, 16)
    assert sum("6square" in symbol and "test_program" in symbol for symbol in program._SYMBOLS) == 1


def test_kernels_share_rules_and_link_to_separate_functions():
    assert through_a_rule(5) == 25
    assert through_links(5) == 26 + 12.5


@pytest.mark.parametrize("kernel", [through_a_rule, through_links])
def test_an_error_deep_down_reaches_python(kernel):
    with pytest.raises(ValueError, match="below zero"):
        kernel(-1)


def test_an_entry_point_is_for_its_examples_types():
    numbers = np.arange(6)
    for example in (numbers, numbers[::2], numbers.astype(np.uint8), numbers / 2):
        assert entry_point(total, example)(example) == example.sum()
