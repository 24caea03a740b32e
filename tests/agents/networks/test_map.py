import subprocess
import sys

import numpy as np
import pytest

from tests.agents.networks.test_networks import lively
from tests.engine.anniversary.table import Table
from warboard.agents.anniversary.policy.features import SIGNALS, SLOTS, WIDTH, Input, Row
from warboard.agents.anniversary.policy.forces import Force, fight
from warboard.agents.anniversary.policy.scales import ONE
from warboard.agents.networks import checkpoint
from warboard.agents.networks.network import NumpyOps, build_network
from warboard.agents.training.settings import shipped_settings
from warboard.engine import Game
from warboard.engine.anniversary.odds import battle_odds


@pytest.fixture
def game():
    """Germany is asked where its units in Poland go."""
    regions = {
        "Poland": "germany: 6 infantry, 3 tank",
        "East Poland": "soviet_union: 1 infantry",
        "Baltic States": "soviet_union: 30 infantry",
    }
    game = Table("aa-1941", regions).game
    game.step("Poland")
    return game


def encoded(game, copies=1):
    network = build_network({"kind": "map"}, game.ruleset)
    masks = np.tile(game.mask().astype(bool), (copies, 1))
    return network, network.encode(np.tile(game.observe(), (copies, 1)), masks), masks


def rows_by_action(inputs):
    low, high = inputs[Input.ACTIONS : Input.ACTIONS + 2 * SLOTS].astype(int).reshape(2, -1)
    rows = inputs[: SLOTS * WIDTH].view(np.int8).reshape(SLOTS, WIDTH) / ONE
    return {label - 1: row for label, row in zip(low + 256 * high, rows, strict=True) if label}


def test_each_legal_action_has_a_row_that_says_what_it_would_lead_to(game):
    rows = rows_by_action(encoded(game)[1][0])
    assert sorted(rows) == game.legal_actions()
    weak, strong = (rows[game.ruleset.regions.index(n)] for n in ("East Poland", "Baltic States"))
    hostile, chance = Row.STATE + 2, Row.FIRST_MOVE + 2
    assert weak[hostile] == strong[hostile] == 1
    assert weak[chance] / 2 > 0.95
    assert strong[chance] / 2 < 0.05


def test_a_regions_signals_reach_the_logits_of_its_neighbours_only(game):
    network, inputs, masks = encoded(game, 2)
    ruleset, ops, weights = game.ruleset, NumpyOps(np.float64), lively(network)
    region = ruleset.regions.index("Ukraine")
    inputs[1, Input.SIGNALS + region * SIGNALS :][:SIGNALS] += 20
    before, after = network.logits(ops, weights, network.trunk(ops, weights, inputs), masks)
    changed = set(np.flatnonzero(np.abs(before - after) > 1e-9))
    assert changed == set(ruleset.adjacency[region].nonzero()[0]) & set(game.legal_actions())
    assert 0 < len(changed) < len(game.legal_actions())


@pytest.mark.parametrize(("tanks", "infantry"), [(2, 1), (4, 5), (6, 6), (10, 14), (3, 9)])
def test_the_quick_estimate_of_a_battle_is_near_its_odds(tanks, infantry):
    attack = Force(1.0 * tanks, 3.0 * tanks, 5.0 * tanks, 0.0, 0.0, 0.0, 0.0)
    defence = Force(1.0 * infantry, 2.0 * infantry, 3.0 * infantry, 0.0, 0.0, 0.0, 0.0)
    odds = battle_odds("aa-1941", {"tank": tanks}, {"infantry": infantry}, runs=4000)
    assert fight(attack, defence, True, False).chance == pytest.approx(odds["captures"], abs=0.1)


def test_the_default_network_is_small_and_plays_without_torch(tmp_path):
    ruleset = Game("aa-1941").ruleset
    network = build_network(shipped_settings(ruleset).network, ruleset)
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
