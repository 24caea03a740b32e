import pickle

import pytest

from warboard.configs.errors import InputError, within


def test_a_refusal_that_quotes_a_huge_key_keeps_its_place_and_its_cause():
    with pytest.raises(InputError) as refusal, within("game.toml"), within("k" * 100_000):
        raise InputError("must be a number")
    message = str(refusal.value)
    assert message.startswith("game.toml: kkk")
    assert message.endswith("kkk: must be a number")
    assert len(message) <= 1400


def test_a_refusal_comes_back_whole_from_a_worker():
    assert str(pickle.loads(pickle.dumps(InputError("no such game")))) == "no such game"
