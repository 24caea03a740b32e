import subprocess
import sys

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path

from tests.agents.learned.test_networks import lively
from warboard.agents.learned import checkpoint
from warboard.agents.learned.map_features import ONE, WIDTH, Feature, Goal, Summary
from warboard.agents.learned.network import NumpyOps, build_network
from warboard.agents.training.settings import shipped_settings
from warboard.engine import Game
from warboard.engine.anniversary.layout import Column


def scaled(count):
    return np.round(ONE * np.log2(1 + np.asarray(count, float)))


@pytest.fixture
def game():
    """Germany is asked where its units in Poland go."""
    game = Game("aa-1941", seed=0)
    for answer in ["done", "done", "Poland"]:
        game.step(answer)
    return game


def test_features_describe_the_regions_and_the_order(game):
    ruleset = game.ruleset
    inputs = build_network({"kind": "map"}, ruleset).encode(game.observe()[np.newaxis])[0]
    count, poland = len(ruleset.regions), ruleset.regions.index("Poland")
    rows, summary = inputs[: count * WIDTH].reshape(count, -1), inputs[count * WIDTH :]
    seen = game.observe()[: count * Column.END].reshape(count, -1)
    # 2 infantry, 1 artillery, 2 tanks and a fighter.
    assert rows[poland, :4].tolist() == scaled([5, 1, 0, 0]).tolist()
    assert rows[poland, Feature.READY_ATTACK] == scaled(2 + 2 + 6 + 3)
    assert rows[:, Feature.ORIGIN].nonzero()[0].tolist() == [poland]
    assert np.array_equal(summary[Summary.ORIGIN : Summary.DESTINATION], rows[poland])
    assert not summary[Summary.DESTINATION : Summary.TOTALS].any()

    distances = shortest_path(ruleset.adjacency & (seen[:, Column.CLOSED] == 0), indices=poland)
    assert np.array_equal(rows[:, Feature.DISTANCE + Goal.ORIGIN], scaled(distances.clip(0, 15)))
    east, germany = map(ruleset.regions.index, ["East Poland", "Germany"])
    assert rows[[east, poland, germany], Feature.PROGRESS + Goal.FRONT_BY_LAND].tolist() == [
        2 * ONE,
        ONE,
        0,
    ]
    assert rows[east, Feature.HOSTILE_DEFENCE] > 0 == rows[germany, Feature.HOSTILE_DEFENCE]
    assert rows[east, Feature.AROUND] > rows[poland, Feature.READY_ATTACK]


def test_a_row_reaches_the_logits_of_its_region_and_its_neighbours_only(game):
    ruleset, ops = game.ruleset, NumpyOps(np.float64)
    network = build_network({"kind": "map"}, ruleset)
    inputs = network.encode(np.tile(game.observe(), (2, 1)))
    region = ruleset.regions.index("Germany")
    inputs[1, region * WIDTH : region * WIDTH + Feature.SIGNALS] += 20
    weights, masks = lively(network), np.ones((2, ruleset.action_count), bool)
    before, after = network.logits(ops, weights, network.trunk(ops, weights, inputs), masks)
    changed = np.flatnonzero(np.abs(before - after) > 1e-9)
    assert set(changed) == {region, *ruleset.adjacency[region].nonzero()[0]}


def test_the_default_network_is_small_and_plays_without_torch(tmp_path, game):
    network = build_network(shipped_settings(game.ruleset).network, game.ruleset)
    assert network.settings.kind == "map"
    checkpoint.save(tmp_path, network, network.first_weights(0), {})
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 3_000_000
    script = (
        "import sys; sys.modules['torch'] = sys.modules['stable_baselines3'] = None\n"
        "from warboard.agents import load_agent\n"
        "from warboard.engine import Batch, View\n"
        "agent, batch = load_agent(sys.argv[1], 'aa-1941'), Batch('aa-1941', 1)\n"
        "while not batch.turns: batch.step(agent.act(View(batch)))"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
