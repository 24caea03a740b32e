"""Plain MaskablePPO against the bots, and its saved file in a tournament.

python examples/maskable_ppo.py STEPS model.zip
"""

import sys

from sb3_contrib import MaskablePPO

from warboard.benchmarks import run_tournament
from warboard.envs.sb3 import SB3VecEnv

steps, path = int(sys.argv[1]), sys.argv[2]

env = SB3VecEnv("wwii-half", num_envs=128, opponents=["random", "greedy"], shaping=3, gamma=1)
model = MaskablePPO(
    "MlpPolicy", env, learning_rate=1e-3, n_steps=32, batch_size=512, n_epochs=2, seed=0
)
model.learn(steps)
model.save(path)

for row in run_tournament("wwii-half", [path, "random"], games=50)["standings"]:
    print(f"{row['agent']}: {row['score']:.0%}")
