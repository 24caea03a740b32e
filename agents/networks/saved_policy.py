"""A policy in a checkpoint, and the player that it makes."""

import importlib.resources
from dataclasses import dataclass
from pathlib import Path

from warboard.agents.base import Agent
from warboard.agents.networks.agent import DelegatingAgent, Delegation, network_agent
from warboard.agents.networks.checkpoint import (
    MANIFEST,
    Manifest,
    read_manifest,
    read_optimizer,
    read_weights,
)
from warboard.agents.networks.graph import Tensors
from warboard.agents.networks.policy import OwnClass, PolicyNetwork, build_network
from warboard.agents.registry import is_built_in, load_agent
from warboard.configs.errors import InputError, brief
from warboard.engine.ruleset import Ruleset
from warboard.envs.controls import DEFAULT_DELEGATE, Controls
from warboard.families import family_of


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    manifest: Manifest
    network: PolicyNetwork
    weights: Tensors

    def optimizer(self) -> Tensors:
        return read_optimizer(self.folder, self.manifest)


def load(
    folder: Path, ruleset: Ruleset, any_game: bool = False, own: OwnClass | None = None
) -> Checkpoint:
    manifest = read_manifest(folder)
    manifest.game.check_rules(ruleset)
    network = build_network(manifest.network, ruleset, own)
    if not (any_game and network.fits_any_board):
        manifest.game.check(ruleset, any_game)
    return Checkpoint(folder, manifest, network, read_weights(folder, manifest, network))


def checkpoint_agent(
    path: Path,
    ruleset: Ruleset,
    temperature: float | None = None,
    any_game: bool = False,
    delegate: str | None = None,
    network: OwnClass | None = None,
) -> Agent:
    """The player in a checkpoint. With `any_game`, any game that its weights fit will do."""
    if not isinstance(any_game, bool):
        raise InputError(f"any_game must be true or false, not {brief(any_game)}")
    checkpoint = load(path, ruleset, any_game, network)
    delegation = _delegation(checkpoint.manifest, ruleset, delegate)
    temperature = checkpoint.network.temperature if temperature is None else temperature
    agent = network_agent(checkpoint.network, checkpoint.weights, temperature)
    return agent if delegation is None else DelegatingAgent(agent, delegation)


def _delegation(manifest: Manifest, ruleset: Ruleset, delegate: str | None) -> Delegation | None:
    settings = manifest.training.get("settings")
    if not isinstance(settings, dict) or not settings.get("controls"):
        if delegate is not None:
            raise InputError("it was trained without a delegate")
        return None
    if delegate is None:
        delegate = str(settings.get("delegate") or DEFAULT_DELEGATE)
        # Any other could be a Python file, and loading a checkpoint must run none.
        if not is_built_in(delegate, ruleset):
            raise InputError(
                f"its delegate {brief(delegate)} is not built in; name it as delegate=AGENT"
            )
    return Delegation(Controls(ruleset, settings["controls"]), load_agent(str(delegate), ruleset))


def shipped_agent(ruleset: Ruleset, temperature: float | None = None) -> Agent:
    return checkpoint_agent(shipped_folder(ruleset), ruleset, temperature, any_game=True)


def shipped_folder(ruleset: Ruleset) -> Path:
    """The shipped network for a game, or else one whose weights fit it."""
    for folder in sorted(
        _shipped_folders(ruleset), key=lambda folder: (folder.name != ruleset.name, folder)
    ):
        manifest = read_manifest(folder)
        alike = manifest.game.observation_shape == [*ruleset.observation_shape]
        if alike or build_network(manifest.network, ruleset).fits_any_board:
            return folder
    raise InputError(f"no trained agent is shipped for {ruleset.name}")


def _shipped_folders(ruleset: Ruleset) -> list[Path]:
    package = Path(str(importlib.resources.files(family_of(ruleset).trained)))
    return [manifest.parent for manifest in package.glob(f"shipped/*/{MANIFEST}")]
