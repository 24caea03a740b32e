"""Both ways of training work on boards that change, and make agents for the test split."""

import pytest

from warboard.engine import Batch

SMALL = {
    "ppo": ["ppo.n_envs=8", "ppo.n_steps=16", "ppo.batch_size=32", "archive.size=8"],
    "value": ["practice.budget=[3, 3]", "practice.other_games=[]", "learning.warm_up=50"],
}


@pytest.mark.parametrize(("method", "steps"), [("ppo", 1024), ("value", 100)])
def test_a_task_trains_into_an_agent(warboard, tmp_path, method, steps):
    tuned = [word for key in (*SMALL[method], "evaluation.games=0") for word in ("--tune", key)]
    options = "--method", method, "--steps", steps, "--out", tmp_path / "run"
    ran = warboard("train", "landing", *options, *tuned)
    assert ran.status == 0, ran.err
    batch = Batch("landing", 4, split="test")
    assert batch.run(str(tmp_path / "run"), 10_000, restart=False).games == 4
