"""The games as PettingZoo and Gymnasium environments. `warboard.envs.sb3` has the SB3 one."""

from warboard.envs import registration
from warboard.envs.aec import make
from warboard.envs.parallel import make_parallel
from warboard.envs.replays import Replay
from warboard.envs.self_play import SelfPlayEnv, seat_returns
from warboard.envs.single import GymEnv
from warboard.envs.text import make_text
from warboard.envs.vector import GymVectorEnv

__all__ = [
    "GymEnv",
    "GymVectorEnv",
    "Replay",
    "SelfPlayEnv",
    "make",
    "make_parallel",
    "make_text",
    "seat_returns",
]

registration.register()
