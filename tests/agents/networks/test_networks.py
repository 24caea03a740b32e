import pickle

import numpy as np
import pytest
import torch
from scipy.special import softmax

from warboard.agents import load_agent
from warboard.agents.half.policy.features import ARMY, ONE, SAMPLE, Feature
from warboard.agents.identity.fingerprint import identify
from warboard.agents.networks.agent import NetworkAgent
from warboard.agents.networks.inference import samples_of
from warboard.agents.networks.policy import build_network
from warboard.engine import Batch, Game, InputError, View, load_ruleset
from warboard.engine.play.policies import policy_of

every_network = pytest.mark.parametrize(
    ("game", "table"),
    [
        ("wwii-half", {"kind": "squares"}),
        ("wwii-half-4p", {"kind": "squares"}),
        ("aa-1939", {"kind": "map"}),
        ("aa-1942", {"kind": "map", "action_width": 8, "message_width": 3}),
        ("wwii-half", {"kind": "dense"}),
        ("wwii-half", {"kind": "dense", "hidden": [8], "activation": "tanh", "inputs": "raw"}),
    ],
)


def positions(game, size=64):
    batch = Batch(game, size, seed=0)
    for _ in range(150):
        batch.step(batch.sample())
    return batch


def lively(network):
    """Weights with none of the zeros and small gains that would hide a wrong layer."""
    generator = np.random.default_rng(0)
    return {
        name: array + generator.normal(0, 0.1, array.shape).astype(np.float32)
        for name, array in network.first_weights(0).items()
    }


def assert_same_as_torch(agent, batch):
    logits, values = agent.evaluate(batch.observations, batch.masks)
    with torch.no_grad():
        expected, worth = map(np.asarray, agent.module()(batch.observations, batch.masks))
    assert np.ptp(logits[batch.masks]) > 1
    np.testing.assert_allclose(logits[batch.masks], expected[batch.masks], atol=1e-3, rtol=1e-5)
    np.testing.assert_allclose(values, worth, atol=1e-3, rtol=1e-5)


@every_network
def test_compiled_code_gives_the_outputs_of_torch(game, table):
    batch = positions(game)
    network = build_network(table, batch.ruleset)
    assert_same_as_torch(NetworkAgent(network, lively(network)), batch)


@every_network
def test_what_a_policy_keeps_between_decisions_never_changes_its_choice(game, table):
    batch = Batch(game, 2, seed=3, threads=1, max_rounds=2)
    network = build_network(table, batch.ruleset)
    agent = NetworkAgent(network, lively(network), 0)
    for step in range(500):
        logits = agent.evaluate(batch.observations, batch.masks)[0]
        assert (logits[[0, 1], agent.act(View(batch))] == logits.max(axis=1)).all()
        batch.run("random", 1 + (step % 9 == 0))


def test_an_agent_plays_in_the_compiled_loop_and_after_pickling():
    agent, batch = load_agent("trained", "wwii-half"), positions("wwii-half")
    assert policy_of(agent, batch.ruleset) is not None
    actions = agent.act(View(batch))
    assert (pickle.loads(pickle.dumps(agent)).act(View(batch)) == actions).all()


@every_network
@pytest.mark.parametrize("temperature", [0, 1])
def test_a_choice_does_not_depend_on_the_rest_of_the_batch(game, table, temperature):
    batch = positions(game)
    network = build_network(table, batch.ruleset)
    agent = NetworkAgent(network, lively(network), temperature)
    alone = [agent.act(View(batch, [index]))[0] for index in range(len(batch))]
    assert agent.act(View(batch)).tolist() == alone


@pytest.mark.parametrize("temperature", [0.5, 1])
def test_an_agent_draws_from_the_softmax(temperature):
    batch = Batch("wwii-half", 4000, seed=0)
    batch.step(np.zeros(4000, int))  # three squares to move to
    network = build_network({"kind": "dense", "hidden": [8]}, batch.ruleset)
    weights = lively(network)
    weights["actions_bias"][[1, 8, 9, 74]] = 0, 1, 2, 50
    agent = NetworkAgent(network, weights, temperature)
    shares = softmax(agent.evaluate(batch.observations, batch.masks)[0][0] / temperature)
    actions = agent.act(View(batch))
    assert batch.masks[0, actions].all()
    assert np.bincount(actions, minlength=75) / 4000 == pytest.approx(shares, abs=0.03)


def test_an_agent_object_is_known_by_its_weights_and_not_by_where_they_lie():
    ruleset = load_ruleset("wwii-half")
    one, same = (load_agent("trained", ruleset) for _ in range(2))
    known = identify(one, ruleset)[1].fingerprint
    same.act(View(Batch(ruleset)))
    assert identify(same, ruleset)[1].fingerprint == known
    same.set_weights(lively(same.network), same.temperature)
    assert identify(same, ruleset)[1].fingerprint != known


def test_a_mirrored_board_has_mirrored_logits():
    batch = positions("wwii-half")
    network = build_network({"kind": "squares"}, batch.ruleset)
    agent = NetworkAgent(network, lively(network))
    mirrored = batch.observations.copy()
    mirrored[:, :-1] = mirrored[:, :-1].swapaxes(2, 3)
    order = [*np.arange(64).reshape(8, 8).T.flat, *range(64, 75)]
    expected = agent.evaluate(batch.observations, batch.masks)[0][:, order]
    assert np.allclose(agent.evaluate(mirrored, batch.masks[:, order])[0], expected)


def test_features_describe_the_squares_and_the_amounts():
    forces = {"player_0": {"a1": 2, "g7": 5}, "player_1": {"h8": 3, "h7": 1}}
    game = Game("wwii-half", position={"forces": forces})
    game.step("g7")
    game.step("h8")
    network = build_network({"kind": "squares"}, game.ruleset)
    (sample,) = samples_of(network, [game.observe()], np.ones((1, 75))).view(SAMPLE)[0]
    g7, h8, three_armies = sample["features"][[54, 63, 66]]
    source, target = sample["summary"].reshape(-1, len(Feature))[:2]
    assert g7[[Feature.MINE, Feature.THEIR_LARGEST_NEAR, Feature.THEIR_SMALLEST_NEAR]].tolist() == [
        5 * ARMY,
        3 * ARMY,
        ARMY,
    ]
    assert g7[Feature.EMPTY_NEAR] == 6 * ARMY
    assert g7[Feature.NEAR_THEIR_CAPITAL] == h8[Feature.IS_THEIR_CAPITAL] == ONE
    assert three_armies[[Feature.LEFT, Feature.CHANCE]].tolist() == [2 * ARMY, 2 * ONE * 6 // 13]
    # The best invasion is 4 v 1 at h7: 10 times in 13 it wins an army, and otherwise loses two.
    assert g7[Feature.GAIN] / (2 * ONE) == pytest.approx(4 / 13, abs=0.02)
    assert np.array_equal(source, g7)
    assert np.array_equal(target, h8)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({}, "unknown kind"),
        ({"kind": "square"}, "did you mean 'squares'"),
        ({"kind": "map"}, "cannot play wwii-half"),
        ({"kind": "dense", "hidden": [0]}, "hidden.0"),
        ({"kind": "squares", "hidden": [4]}, "unknown key"),
    ],
)
def test_a_bad_network_is_named(table, message):
    with pytest.raises(InputError, match=message):
        build_network(table, load_ruleset("wwii-half"))
