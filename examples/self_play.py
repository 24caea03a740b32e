"""One network learns every seat by playing itself, with a plain policy gradient.

python examples/self_play.py [UPDATES]
"""

import sys

import numpy as np
import torch
from torch import nn

from warboard.benchmarks import run_tournament
from warboard.envs import SelfPlayEnv, seat_returns

env = SelfPlayEnv("wwii-half", num_envs=64, max_rounds=10)
torch.manual_seed(0)
high, actions = env.single_observation_space.high, env.single_action_space.n
network = nn.Sequential(nn.Linear(len(high), 64), nn.ReLU(), nn.Linear(64, actions + 1))
optimiser = torch.optim.Adam(network.parameters(), 3e-3)


def judge(observations, masks=True):
    """The policy, and the position's value to the seat from whose side it is seen."""
    outputs = network(torch.as_tensor(observations / high, dtype=torch.float32))
    logits = outputs[..., 1:].masked_fill(~torch.as_tensor(masks), -1e9)
    return torch.distributions.Categorical(logits=logits, validate_args=False), outputs[..., 0]


observations, info = env.reset(seed=0)
for _ in range(int(sys.argv[1]) if len(sys.argv) > 1 else 300):
    steps = []
    with torch.no_grad():
        for _ in range(32):
            asked = observations, info["action_mask"], info["seat"]
            chosen = judge(*asked[:2])[0].sample().numpy()
            observations, rewards, terminated, truncated, info = env.step(chosen)
            final_values = np.zeros_like(rewards)  # a game that is cut off is worth its estimate
            if truncated.any():
                final_values[info["done"]] = judge(info["final_obs"])[1].numpy()
            steps.append((*asked, chosen, rewards, terminated, truncated, final_values))
        last_values = judge(env.observe_seats())[1].numpy()
    seen, masks, seats, chosen, *outcomes = map(np.array, zip(*steps, strict=True))
    policy, values = judge(seen, masks)
    returns = seat_returns(seats, values.detach().numpy(), *outcomes, last_values)
    advantages = torch.as_tensor(returns) - values
    gain = policy.log_prob(torch.as_tensor(chosen)) * advantages.detach() + 0.01 * policy.entropy()
    optimiser.zero_grad()
    (0.5 * advantages**2 - gain).mean().backward()
    optimiser.step()


class Learned:
    def act(self, view):
        return judge(view.observations.reshape(len(view), -1), view.masks)[0].sample().numpy()


for row in run_tournament(env.ruleset, [Learned(), "random"], games=200)["standings"]:
    print(f"{row['agent']}: {row['score']:.0%}")
