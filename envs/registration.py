"""The shipped games' ids in PettingZoo's and Gymnasium's registries."""

import gymnasium
import pettingzoo

# Each is its Ruleset's version, repeated so that registering loads no rules.
VERSIONS = {
    "wwii-half": 0,
    "wwii-half-4p": 0,
    "aa-1939": 0,
    "aa-1941": 0,
    "aa-1942": 0,
    "fall-of-france": 0,
    "war-in-china": 0,
}


def register() -> None:
    for game, version in VERSIONS.items():
        name = f"warboard/{game}-v{version}"
        pettingzoo.register("aec", name, "warboard.envs:make", kwargs={"game": game})
        pettingzoo.register("parallel", name, "warboard.envs:make_parallel", kwargs={"game": game})
        gymnasium.register(
            name,
            entry_point="warboard.envs:GymEnv",
            vector_entry_point="warboard.envs:GymVectorEnv",
            kwargs={"game": game},
        )
