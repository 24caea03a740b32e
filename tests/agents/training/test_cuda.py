"""Learning on a GPU. These are skipped where there is none."""

import numpy as np
import pytest
import torch

from tests.agents.training.own_network import GraphValue, Mine, Value
from tests.agents.training.test_training import SELF_PLAY, SMALL
from warboard.agents import load_agent
from warboard.agents.training import prepare
from warboard.engine import Batch, load_ruleset

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")

AIDS = {"averaging": 0.5, "gate": {"games": 2}, "archive": {"size": 5}}
IMITATION = {"imitation": {"teacher": "greedy", "share": 0.5, "batch_size": 32}}
VALUE = {"learning": {"warm_up": 64, "batch_size": 64}}
QUICK = {"practice": {"budget": [3, 3]}}
RUNS = {
    "squares": ("wwii-half", {"changes": SMALL}),
    "dense": ("wwii-half", {"changes": SMALL | {"network": {"kind": "dense"}}}),
    "map": ("aa-1939", {"changes": SMALL}),
    "own": ("wwii-half", {"changes": SMALL, "network": Mine}),
    "self-play": ("wwii-half", {"changes": SELF_PLAY | AIDS, "self_play": True}),
    "imitation": ("aa-1939", {"changes": SMALL | IMITATION}),
    "value for two": ("wwii-half", {"changes": VALUE, "method": "value"}),
    "value for four": ("wwii-half-4p", {"changes": VALUE, "method": "value"}),
    "value in 1939": ("aa-1939", {"changes": VALUE | QUICK, "method": "value"}),
    "own value": ("wwii-half", {"changes": VALUE, "method": "value", "network": Value}),
    "own graph value": ("land", {"changes": VALUE, "method": "value", "network": GraphValue}),
}


@pytest.mark.parametrize(("name", "options"), RUNS.values(), ids=RUNS)
def test_a_run_learns_on_either_device_and_resumes_on_the_other(tmp_path, name, options):
    game = load_ruleset(name, max_rounds=4)
    again = {"resume": True, "network": options.get("network")}
    for device, given in (("cuda", options), ("cpu", again), ("cuda", again)):
        run = prepare(game, tmp_path, steps=256, device=device, threads=1, **given)
        parameters = run._trainee.parameters.values()
        before = [tensor.detach().clone() for tensor in parameters]
        run.learn()
        assert {tensor.device.type for tensor in parameters} == {device}
        assert not all(map(torch.equal, before, parameters))


@pytest.mark.parametrize("name", ["wwii-half", "aa-1939"])
def test_an_agents_module_gives_the_same_on_a_gpu(name):
    agent, batch = load_agent("trained", name), Batch(name, 2)
    logits, values = agent.evaluate(batch.observations, batch.masks)
    with torch.no_grad():
        found = agent.module().cuda()(batch.observations, batch.masks)
    legal = np.isfinite(logits)
    assert found[0].cpu().numpy()[legal] == pytest.approx(logits[legal], abs=1e-3)
    assert found[1].cpu().numpy() == pytest.approx(values, abs=1e-3)
