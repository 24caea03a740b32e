"""A value's weights in a checkpoint, and the player that they make. Nothing here needs torch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from warboard.agents.networks import checkpoint
from warboard.agents.value.family import KIND, Family, Tensors, ValueAgent, family_class
from warboard.configs.errors import InputError, brief, within
from warboard.configs.schema import validate
from warboard.engine import checks
from warboard.engine.ruleset import Ruleset

_MOST_WEIGHT = 1_000_000  # so that no layer overflows float32


def build_family(
    ruleset: Ruleset, network: Mapping[str, Any], practice: Mapping[str, Any] | None = None
) -> Family:
    """From the two tables of the training settings."""
    family = family_class(ruleset)
    with within("network"):
        settings = validate(family.Settings, dict(network))
    with within("practice"):
        checked = None if practice is None else validate(family.Practice, dict(practice))
    return family(ruleset, settings, checked)


def holds_value(folder: Path) -> bool:
    try:
        return checkpoint.read_manifest(folder).network.get("kind") == KIND
    except InputError:
        return False


def load(folder: Path, ruleset: Ruleset) -> tuple[Family, Tensors]:
    """A value reads states and not observations, so any game in which its shapes fit will do."""
    manifest = checkpoint.read_manifest(folder)
    table, trained = dict(manifest.network), manifest.game.name
    if table.pop("kind", None) != KIND:
        raise InputError("it holds a policy that PPO trained, not a value")
    if manifest.game.rules != ruleset.family:
        raise InputError(f"it was trained on {trained}, not {ruleset.name}")
    found, known = table.pop("version", None), family_class(ruleset).version
    if found != known:
        raise InputError(f"its value has version {brief(found)}, but this Warboard reads {known}")
    family = build_family(ruleset, table)
    with within(f"its weights, from {trained}, cannot play {ruleset.name}"):
        weights = checkpoint.read_weights(folder, manifest, family)
    for name, tensor in weights.items():
        if (abs(tensor) > _MOST_WEIGHT).any():
            raise InputError(f"the tensor {name} has a weight above {_MOST_WEIGHT:,}: it diverged")
    return family, weights


def value_agent(path: Path, ruleset: Ruleset, budget: int | None = None) -> ValueAgent:
    if budget is not None:
        budget = checks.whole_number("budget", budget, 1, 2**31 - 1)
    family, weights = load(path, ruleset)
    return family.agent(weights, budget)


def expert_folder(ruleset: Ruleset) -> Path:
    folder = family_class(ruleset).shipped(ruleset)
    if not (folder / checkpoint.MANIFEST).is_file():
        raise InputError(f"no expert is shipped for {ruleset.name}")
    return folder


def expert_agent(ruleset: Ruleset, budget: int | None = None) -> ValueAgent:
    return value_agent(expert_folder(ruleset), ruleset, budget)
