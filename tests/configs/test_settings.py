import pytest

from warboard.configs import InputError
from warboard.configs.settings import parse_settings


def test_settings_nest_and_take_toml_values_or_plain_text():
    typed = ["a.b=1", "a.c = True", "a.b=2.5", "d=none", 'e="1"', 'f."S.S.R."=[1, 2]', "g=x=y"]
    assert parse_settings(typed) == {
        "a": {"b": 2.5, "c": True},
        "d": "none",
        "e": "1",
        "f": {"S.S.R.": [1, 2]},
        "g": "x=y",
    }


@pytest.mark.parametrize("typed", ["a", "=1", "a..b=1"])
def test_a_setting_needs_a_key_and_a_value(typed):
    with pytest.raises(InputError, match="key=value"):
        parse_settings([typed])
