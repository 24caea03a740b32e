"""The shipped or saved weights that a new run starts from."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from warboard.agents.networks import checkpoint, saved_policy, value
from warboard.agents.networks.policy import OwnClass, build_network
from warboard.agents.networks.sb3_zip import zip_agent
from warboard.agents.training.state import PPOState
from warboard.configs.errors import InputError, brief, within
from warboard.configs.names import fold
from warboard.configs.schema import validate
from warboard.engine.ruleset import Ruleset


class Initial(NamedTuple):
    network: dict[str, Any]  # the table, as in the settings
    weights: checkpoint.Tensors
    temperature: float = 1.0  # at which PPO last drew its actions

    def weights_for(self, network: checkpoint.Shape) -> checkpoint.Tensors:
        with within("init: its weights do not fit the network"):
            checkpoint.check_tensors(self.weights, network.shapes())
        return self.weights


def for_ppo(init: str | os.PathLike[str], ruleset: Ruleset, own: OwnClass | None) -> Initial:
    """Any game of the same rules will do, if the tensors fit."""
    with within(f"init {init}"):
        path = (
            saved_policy.shipped_folder(ruleset) if _is(init, "trained") else _path(init, "trained")
        )
        if path.suffix.lower() == ".zip" and path.is_file():
            agent = zip_agent(path, ruleset)
            return Initial(agent.network.table(), agent.weights)
        manifest = checkpoint.read_manifest(path)
        if value.holds_value(path):
            raise InputError("it holds a value, which only the method `value` can train")
        manifest.game.check_rules(ruleset)
        network = build_network(manifest.network, ruleset, own)
        with within(f"its weights, from {manifest.game.name}, do not fit {ruleset.name}"):
            weights = checkpoint.read_weights(path, manifest, network)
        if not manifest.training:
            return Initial(network.table(), weights)
        state = validate(PPOState, manifest.training)
        return Initial(network.table(), weights, state.stage_temperature())


def for_value(init: str | os.PathLike[str], ruleset: Ruleset, own: OwnClass | None) -> Initial:
    with within(f"init {init}"):
        path = value.expert_folder(ruleset) if _is(init, "expert") else _path(init, "expert")
        model, weights = value.load(path, ruleset, own)
        return Initial(model.settings.model_dump(), weights)


def _is(init: str | os.PathLike[str], name: str) -> bool:
    return isinstance(init, str) and init.isalpha() and fold(init) == name


def _path(init: str | os.PathLike[str], shipped: str) -> Path:
    if not isinstance(init, str | os.PathLike) or not os.path.exists(os.path.expanduser(init)):
        raise InputError(f"expected `{shipped}` or the path of a saved agent, not {brief(init)}")
    return Path(init).expanduser()
