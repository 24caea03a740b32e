"""What `warm_up` hands to the compiler's helpers."""

import pickle

import pytest

from tests.envs.support import Passer
from warboard.agents import load_agent
from warboard.engine import load_ruleset
from warboard.engine.compile.jit import COMPILED
from warboard.engine.compile.linking import Separate
from warboard.engine.play import warming


@pytest.mark.skipif(not COMPILED, reason="nothing is compiled")
@pytest.mark.parametrize("ready", [False, True])
def test_each_missing_policy_is_one_task_and_the_longest_comes_first(monkeypatch, ready):
    ruleset, given = load_ruleset("aa-1939"), []
    agents = [load_agent(name, ruleset) for name in ("general", "random", "greedy", "expert")]
    monkeypatch.setattr(Separate, "ready", lambda code: ready)
    monkeypatch.setattr(warming, "compile_together", lambda tasks, _: given.extend(tasks.items()))
    warming.warm_up(ruleset, [*agents, Passer()])
    expected = [] if ready else ["the rules of aa-1939", "ExpertAgent", "GeneralAgent"]
    assert [name for name, _ in given] == expected
    for _, task in given[1:]:
        assert pickle.loads(pickle.dumps(task)).__self__ == task.__self__
