import pytest

from warboard.engine import threads


def test_the_parts_cover_the_work_and_are_no_smaller_than_asked():
    assert threads.split(lambda part: part, 10, 4, least=3) == [
        slice(0, 3),
        slice(3, 6),
        slice(6, 10),
    ]
    assert threads.split(lambda part: part, 2, 4, least=3) == [slice(0, 2)]


def test_an_error_on_another_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        threads.split(lambda part: 1 / (part.start - 1), 2, 2)
