"""Train a graph network of your own on a task with PPO, in plain torch, and enter it in the suite.

python examples/graph_network.py [TASK] [--seed S] [--updates N] [--out DIR]

To score three seeds of two tasks together, once they are trained:

warboard suite --task land --task sea --seeds 3 \
    'examples/graph_network.py:GraphAgent:weights=runs/graph/{task}-{seed}.pt'
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import nn

from warboard.benchmarks import run_suite
from warboard.envs import GymVectorEnv

GAMES, STEPS, MINIBATCH = 64, 64, 256  # an update learns from STEPS decisions in each of GAMES
GAMMA, LAMBDA, CLIP, ENTROPY, LEARNING_RATE = 0.995, 0.9, 0.2, 0.02, 2e-3


def dense(inputs, outputs):
    return nn.Sequential(nn.Linear(inputs, outputs), nn.ReLU())


class GraphNetwork(nn.Module):
    """Regions pass messages to their neighbours. The same weights serve a board of any size."""

    def __init__(self, ruleset, width=48, depth=2):
        super().__init__()
        features = ruleset.features
        self.region_actions = torch.tensor(features.actions)
        self.first_other = len(ruleset.regions)  # the actions after the regions': kinds, amounts
        self.embed = dense(len(features.regions) + 1, width)
        self.context = dense(len(features.globals), width)
        self.layers = nn.ModuleList(dense(2 * width, width) for _ in range(depth))
        self.summary = dense(4 * width, 2 * width)
        self.region_logit = nn.Linear(width, 1)
        self.other_logits = nn.Linear(2 * width, ruleset.action_count - self.first_other)
        self.value = nn.Linear(2 * width, 1)
        self.focus = [features.regions.index(name) for name in ("origin", "destination")]

    def forward(self, graph, masks):
        # Lay the regions that exist end to end, as one large graph.
        exists = graph["exists"].bool()
        game, row = exists.nonzero(as_tuple=True)
        number = exists.flatten().cumsum(0).view_as(exists) - 1
        edge_game, source, target = graph["edges"].nonzero(as_tuple=True)
        source, target = number[edge_game, source], number[edge_game, target]
        regions, action = graph["regions"][game, row], self.region_actions[row]

        context = self.context(graph["globals"])
        nodes = self.embed(torch.cat([regions, masks[game, action, None]], 1))
        nodes = nodes + context.index_select(0, game)
        for layer in self.layers:
            heard = torch.zeros_like(nodes).index_add(0, target, nodes.index_select(0, source))
            nodes = nodes + layer(torch.cat([nodes, heard / 4], 1))

        # Sum up the whole board, and the two regions of the order that is being given.
        shares = torch.cat([1 / exists.sum(1)[game, None], regions[:, self.focus]], 1)
        pooled = (shares[:, :, None] * nodes[:, None]).flatten(1)
        pooled = pooled.new_zeros(len(masks), pooled.shape[1]).index_add(0, game, pooled)
        summary = self.summary(torch.cat([context, pooled], 1))

        logits = nn.functional.pad(self.other_logits(summary), (self.first_other, 0))
        logits = logits.index_put((game, action), self.region_logit(nodes)[:, 0])
        policy = torch.distributions.Categorical(
            logits=logits.masked_fill(~masks, -1e9), validate_args=False
        )
        return policy, self.value(summary)[:, 0]


def tensors(graph):
    return {key: torch.from_numpy(graph[key]) for key in ("regions", "globals", "edges", "exists")}


@torch.no_grad()
def play(network, env, graph):
    """A rollout as flat tensors, and the observations that follow it."""
    steps, outcomes = [], []
    for _ in range(STEPS):
        seen, masks = tensors(graph), torch.from_numpy(env.action_masks())
        policy, values = network(seen, masks)
        actions = policy.sample()
        graph, rewards, ended, _, _ = env.step(actions.numpy())
        steps.append(seen | {"masks": masks, "actions": actions, "logs": policy.log_prob(actions)})
        outcomes.append((values, torch.from_numpy(rewards), torch.from_numpy(~ended)))

    _, following = network(tensors(graph), torch.from_numpy(env.action_masks()))
    advantages = 0
    for step, (values, rewards, goes_on) in zip(steps[::-1], outcomes[::-1], strict=True):
        advantages = rewards - values + GAMMA * goes_on * (following + LAMBDA * advantages)
        step |= {"advantages": advantages, "returns": values + advantages}
        following = values
    return {key: torch.cat([step[key] for step in steps]) for key in steps[0]}, graph


def learn(network, optimiser, rollout):
    spread = rollout["advantages"].std() + 1e-8
    for rows in torch.randperm(GAMES * STEPS).split(MINIBATCH):
        batch = {key: tensor.index_select(0, rows) for key, tensor in rollout.items()}
        policy, values = network(batch, batch["masks"])
        ratios = (policy.log_prob(batch["actions"]) - batch["logs"]).exp()
        advantages = batch["advantages"] / spread
        gain = torch.min(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages)
        loss = 0.5 * (values - batch["returns"]) ** 2 - gain - ENTROPY * policy.entropy()
        optimiser.zero_grad()
        loss.mean().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 0.5)
        optimiser.step()


def train(task, seed, updates):
    """On the training split, which is the default, and on both sides by turns."""
    torch.manual_seed(seed)
    settings = {"shaping": 3, "gamma": GAMMA, "autoreset_mode": "SameStep"}
    env = GymVectorEnv(task, GAMES, "general", observation="graph", **settings)
    network = GraphNetwork(env.ruleset)
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, foreach=True)
    graph, _ = env.reset(seed=seed * GAMES)
    for update in range(updates):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        rollout, graph = play(network, env, graph)
        learn(network, optimiser, rollout)
    return network


class GraphAgent:
    """What the suite and tournaments ask: an action for each of many games."""

    def __init__(self, ruleset, weights):
        self.network = GraphNetwork(ruleset)
        self.network.load_state_dict(torch.load(weights, weights_only=True))

    @torch.no_grad()
    def act(self, view):
        policy, _ = self.network(tensors(view.graph), torch.from_numpy(view.masks))
        # Drawing with the view's seeds makes the games the same in every run of the suite.
        ends = (policy.probs.double().numpy() ** 4).cumsum(1)
        return np.argmax(ends > ends[:, -1:] * (view.seeds[:, None] % 2**20) / 2**20, axis=1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("task", nargs="?", default="land")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--updates", type=int, default=200)
    parser.add_argument("--games", type=int, default=400, help="in the suite")
    parser.add_argument("--out", type=Path, default=Path("runs/graph"))
    options = parser.parse_args()

    torch.set_num_threads(1)  # the network is too small to gain from more
    options.out.mkdir(parents=True, exist_ok=True)
    weights = options.out / f"{options.task}-{options.seed}.pt"
    torch.save(train(options.task, options.seed, options.updates).state_dict(), weights)
    agent = f"{__file__}:GraphAgent:weights={weights}"
    (row,) = run_suite(agent, tasks=[options.task], games=options.games)["tasks"]
    print("{task}: {score:.0%} against {opponent}, normalised {normalised:.2f}".format(**row))
