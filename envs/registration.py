"""The shipped games' ids in PettingZoo's and Gymnasium's registries."""

import gymnasium
import pettingzoo

# Each game's latest observation version, repeated so that registering loads no rules.
VERSIONS = {
    "wwii-half": 0,
    "wwii-half-4p": 0,
    "aa-1939": 0,
    "aa-1939-even": 0,
    "aa-1941": 0,
    "aa-1942": 0,
    "fall-of-france": 0,
    "war-in-china": 0,
    "land": 0,
    "sea": 0,
    "landing": 0,
    "air": 0,
    "economy": 0,
    "skirmish": 0,
}


def register() -> None:
    for game, latest in VERSIONS.items():
        for version in range(latest + 1):
            _register(f"warboard/{game}-v{version}", {"game": game, "version": version})


def _register(name: str, options: dict[str, object]) -> None:
    pettingzoo.register("aec", name, "warboard.envs:make", kwargs=options)
    pettingzoo.register("parallel", name, "warboard.envs:make_parallel", kwargs=options)
    gymnasium.register(
        name,
        entry_point="warboard.envs:GymEnv",
        vector_entry_point="warboard.envs:GymVectorEnv",
        kwargs=options,
    )
