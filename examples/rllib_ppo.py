"""RLlib's PPO on the PettingZoo environment, with one masked policy that plays both seats.

python examples/rllib_ppo.py ITERATIONS
"""

import math
import sys

import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune.registry import register_env
from torch import nn

from warboard.benchmarks import cluster
from warboard.envs import make


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    def setup(self):
        board = self.observation_space["observation"]
        self.register_buffer("scale", torch.tensor(board.high).float())
        self.body = nn.Sequential(nn.Flatten(), nn.Linear(math.prod(board.shape), 128), nn.Tanh())
        self.policy = nn.Linear(128, int(self.action_space.n))
        self.value = nn.Linear(128, 1)

    def features(self, batch):
        return self.body(batch[Columns.OBS]["observation"] / self.scale)

    def _forward(self, batch, **kwargs):
        illegal = batch[Columns.OBS]["action_mask"] == 0
        logits = self.policy(self.features(batch)).masked_fill(illegal, -1e8)
        return {Columns.ACTION_DIST_INPUTS: logits}

    def compute_values(self, batch, embeddings=None):
        return self.value(self.features(batch)).squeeze(-1)


def main(iterations):
    register_env("wwii-half", lambda _: PettingZooEnv(make("wwii-half", max_rounds=20)))
    config = (
        PPOConfig()
        .environment("wwii-half", disable_env_checking=True)  # its check ignores the mask
        .env_runners(num_env_runners=0, batch_mode="complete_episodes")
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(module_class=MaskedModule))
        .training(train_batch_size_per_learner=1000, num_epochs=2, lr=3e-4)
    )
    with cluster.connect("local"):  # like ray.init(), but on the loopback interface only
        algorithm = config.build_algo()
        for _ in range(iterations):
            result = algorithm.train()
            games = result["env_runners"]["num_episodes"]
            print(f"{games:.0f} games, loss {result['learners']['shared']['total_loss']:.3f}")
        algorithm.stop()


if __name__ == "__main__":
    main(int(sys.argv[1]))
