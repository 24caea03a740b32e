import subprocess
import sys

import numpy as np
import pytest

from tests.engine.anniversary.table import Table
from warboard.agents.anniversary.policy.features import SAMPLE, SLOTS
from warboard.agents.anniversary.policy.forces import Force, fight
from warboard.agents.anniversary.policy.scales import ONE
from warboard.agents.anniversary.policy.slots import Move, Place, Row
from warboard.agents.networks import checkpoint
from warboard.agents.networks.agent import NetworkAgent
from warboard.agents.networks.inference import samples_of
from warboard.agents.networks.policy import build_network
from warboard.agents.training.settings import shipped_settings
from warboard.engine import Batch, Game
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


def encoded(game, mask):
    network = build_network({"kind": "map"}, game.ruleset)
    return network, samples_of(network, [game.observe()], [mask]).view(SAMPLE)[0, 0]


def test_each_legal_action_has_a_row_that_says_what_it_would_lead_to(game):
    sample = encoded(game, game.mask())[1]
    actions = sample["legal"][sample["legal_rows"][: sample["slot_count"]]]
    rows = dict(zip(actions.tolist(), sample["features"] / ONE, strict=False))
    assert sorted(rows) == game.legal_actions()
    weak, strong = (rows[game.ruleset.regions.index(n)] for n in ("East Poland", "Baltic States"))
    hostile, chance = Row.STATE + Place.HOSTILE, Row.FIRST_MOVE + Move.CHANCE
    assert weak[hostile] == strong[hostile] == 1
    assert weak[chance] / 2 > 0.95
    assert strong[chance] / 2 < 0.05


def test_an_action_hears_the_regions_that_border_it(game):
    sample, borders = encoded(game, game.mask())[1], game.ruleset.adjacency
    actions = sample["legal"][sample["legal_rows"][: sample["slot_count"]]]
    regions = actions[actions < len(borders)]
    hearers = actions[sample["border_slots"][: sample["border_count"]]]
    assert sorted(hearers) == sorted(regions.repeat(borders[regions].sum(axis=1)))
    assert sample["neighbour_count"] == borders[regions].any(axis=0).sum() > 0


def test_with_too_many_legal_actions_the_first_regions_go_unscored(game):
    mask = np.arange(game.ruleset.action_count) < SLOTS + 5
    network = encoded(game, mask)[0]
    logits = NetworkAgent(network, network.first_weights(0)).evaluate([game.observe()], [mask])[0][
        0
    ]
    assert (logits[:5] == 0).all()
    assert (logits[5 : SLOTS + 5] > 15).all()


@pytest.mark.parametrize(("name", "player"), [("aa-1939", "general"), ("aa-1941", "random")])
def test_what_is_kept_from_the_last_observation_changes_no_feature(name, player):
    played = Batch(name, 1, seed=3).run(player, 1200, record=True)
    network = build_network({"kind": "map"}, Game(name).ruleset)
    in_turn = samples_of(network, played.observations[:, 0], played.masks[:, 0])
    for sample, seen, mask in zip(in_turn, played.observations, played.masks, strict=True):
        assert sample.tobytes() == samples_of(network, seen, mask).tobytes()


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
