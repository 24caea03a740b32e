import numpy as np
import pytest
import torch
from gymnasium import spaces

from warboard.agents.half.policy import features as square_features
from warboard.agents.half.policy.features import ARMY, ONE, Feature
from warboard.agents.networks.agent import NetworkAgent
from warboard.agents.networks.network import build_network
from warboard.agents.training.policy import NetworkPolicy
from warboard.engine import Batch, Game, InputError, View, load_ruleset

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


def policy_of(network, weights):
    inputs = spaces.Box(0, 255, (network.input_size,), np.uint8)
    actions = spaces.Discrete(network.ruleset.action_count)
    return NetworkPolicy(inputs, actions, lambda _: 0, network=network, weights=weights)


def assert_same_as_torch(agent, weights, batch):
    masks, network = batch.masks.copy(), agent.network
    inputs = torch.tensor(network.encode(batch.observations.reshape(len(batch), -1), masks))
    with torch.no_grad():
        expected = policy_of(network, weights).outputs(inputs, masks)[0].numpy()
    logits = np.where(masks, agent.logits(batch.observations, masks), -np.inf)
    found = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    assert np.ptp(found[masks]) > 1
    assert np.allclose(found[masks], expected[masks], atol=1e-3)
    chosen = expected[np.arange(len(batch)), agent.act(View(batch))]
    assert np.allclose(chosen, expected.max(axis=1), atol=1e-3)


@every_network
def test_numpy_gives_the_outputs_of_torch(game, table):
    batch = positions(game)
    network = build_network(table, batch.ruleset)
    weights = lively(network)
    assert_same_as_torch(NetworkAgent(network, weights, 0), weights, batch)


@every_network
@pytest.mark.parametrize("temperature", [0, 1])
def test_a_choice_does_not_depend_on_the_rest_of_the_batch(game, table, temperature):
    batch = positions(game)
    network = build_network(table, batch.ruleset)
    agent = NetworkAgent(network, lively(network), temperature)
    alone = [agent.act(View(batch, [index]))[0] for index in range(len(batch))]
    assert agent.act(View(batch)).tolist() == alone


def test_the_agent_and_the_policy_both_draw_from_the_softmax():
    batch = Batch("wwii-half", 4000, seed=0)
    batch.step(np.zeros(4000, int))  # three squares to move to
    network = build_network({"kind": "dense", "hidden": [8]}, batch.ruleset)
    weights = lively(network)
    weights["actions_bias"][[1, 8, 9, 74]] = 0, 1, 2, 50
    masks, inputs = batch.masks.copy(), torch.tensor(batch.observations.reshape(4000, -1))
    policy = policy_of(network, weights)
    torch.manual_seed(0)
    with torch.no_grad():
        shares = policy.outputs(inputs, masks)[0][0].exp().numpy()
        drawn, values, log_probabilities = policy(inputs, action_masks=masks)
        again = policy.evaluate_actions(inputs, drawn, torch.tensor(masks).float())
    for actions in (drawn.numpy(), NetworkAgent(network, weights, 1).act(View(batch))):
        assert masks[0, actions].all()
        assert np.bincount(actions, minlength=75) / 4000 == pytest.approx(shares, abs=0.03)
    assert torch.equal(again[0], values)
    assert torch.equal(again[1], log_probabilities)
    legal = shares[masks[0]]
    assert again[2][0].item() == pytest.approx(-(legal * np.log(legal)).sum(), abs=1e-5)


def test_a_mirrored_board_has_mirrored_logits():
    batch = positions("wwii-half")
    network = build_network({"kind": "squares"}, batch.ruleset)
    agent = NetworkAgent(network, lively(network))
    mirrored = batch.observations.copy()
    mirrored[:, :-1] = mirrored[:, :-1].swapaxes(2, 3)
    order = [*np.arange(64).reshape(8, 8).T.flat, *range(64, 75)]
    expected = agent.logits(batch.observations, batch.masks)[:, order]
    assert np.allclose(agent.logits(mirrored, batch.masks[:, order]), expected)


def test_features_describe_the_squares_and_the_amounts():
    forces = {"player_0": {"a1": 2, "g7": 5}, "player_1": {"h8": 3, "h7": 1}}
    game = Game("wwii-half", position={"forces": forces})
    game.step("g7")
    game.step("h8")
    encoded = build_network({"kind": "squares"}, game.ruleset).encode(game.observe().reshape(1, -1))
    rows = encoded.reshape(-1, square_features.FEATURES)
    g7, h8, three_armies, source, target = rows[[54, 63, 66, 75, 76]]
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
