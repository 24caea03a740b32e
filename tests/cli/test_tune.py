"""`warboard tune`."""

import pytest

from warboard.agents.anniversary.strategy import load_strategy
from warboard.benchmarks.tuning import RANGES

QUICK = ("--set", "max_rounds=2", "--generations", "1", "--population", "5", "--games", "2")


def test_it_writes_the_best_weights_and_keeps_the_rest_of_the_strategy(warboard, tmp_path):
    out = tmp_path / "tuned.toml"
    run = warboard(
        "tune", "aa-1941", "--strategy", "moscow-first", "--out", str(out), *QUICK, "--json"
    )
    assert run.status == 0
    tuned, start = load_strategy(out), load_strategy("moscow-first")
    assert run.json["candidates"] == 10
    assert run.json["test"]["games"] == 8
    assert run.json["weights"] == {key: getattr(tuned, key) for key in RANGES}
    assert all(low <= getattr(tuned, key) <= high for key, (low, high) in RANGES.items())
    assert (tuned.side, tuned.focus) == ("axis", start.focus)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("wwii-half",), "not an Anniversary game"),
        (("aa-1941", "--strategy", "moscow-frist"), "moscow-first"),
        (("aa-1941", "--population", "2"), "population"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(warboard, tmp_path, arguments, cause):
    run = warboard("tune", *arguments, "--out", str(tmp_path / "tuned.toml"))
    assert run.status == 2
    assert cause in run.err
    assert not list(tmp_path.iterdir())
