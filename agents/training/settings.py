"""A training config, as in configs/training/."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import Field

from warboard.configs.errors import InputError, brief, within
from warboard.configs.files import Table, locate, merge, read_config, shipped
from warboard.configs.names import fold
from warboard.configs.schema import Schema, validate
from warboard.engine.ruleset import Ruleset

SELF = "self"  # the opponent that has the learner's latest weights

Share = Annotated[float, Field(ge=0, le=1)]


class PPO(Schema):
    """Named as in SB3. A pair falls in a straight line from the start to the end."""

    n_envs: int = Field(ge=1, le=65_536)
    n_steps: int = Field(ge=2, le=65_536)
    batch_size: int = Field(ge=2)
    n_epochs: int = Field(ge=1, le=1000)
    learning_rate: tuple[Share, Share]
    ent_coef: tuple[Share, Share]
    gamma: Share
    gae_lambda: Share
    clip_range: float = Field(gt=0, le=1)
    vf_coef: float = Field(ge=0)
    max_grad_norm: float = Field(gt=0)
    sample_share: float = Field(default=1.0, gt=0, le=1)


class Shaping(Schema):
    scale: float = Field(ge=0, le=1000)
    gamma: Share
    keep_lead: bool = False


class Imitation(Schema):
    """The warm start. A pair changes in a straight line over it."""

    teacher: str
    share: float = Field(default=0.5, ge=0, le=1)
    learning_rate: tuple[Share, Share] = (3e-3, 1e-4)
    batch_size: int = Field(default=512, ge=1)
    n_epochs: int = Field(default=1, ge=1, le=1000)
    own_moves: tuple[Share, Share] = (0.0, 0.5)
    head_start: int = Field(default=0, ge=0, le=1_000_000)
    temperature: float = Field(default=0.3, ge=0.01, le=1)
    anchor: bool = True  # the stored key of `goes_on_during_ppo`

    @property
    def goes_on_during_ppo(self) -> bool:
        """Without that, PPO unlearns what pays only many rounds later."""
        return self.anchor


class SelfPlay(Schema):
    snapshot_steps: int = Field(ge=1)
    pool_size: int = Field(ge=1, le=1000)
    active: int = Field(ge=1, le=1000)
    latest_share: Share
    focus: float = Field(ge=0, le=10)


class Evaluation(Schema):
    every_minutes: float = Field(gt=0)
    games: int = Field(ge=0, le=1_000_000)
    opponents: list[str]


class Gate(Schema):
    """A snapshot joins the pool, and becomes the agent, only with `score` against the pool."""

    games: int = Field(default=0, ge=0, le=1_000_000)  # 0 lets every snapshot through
    score: Share = 0.55


class Archive(Schema):
    """Positions of earlier games, from which `share` of the training games start."""

    size: int = Field(default=0, ge=0, le=1_000_000)  # of each stratum; 0 keeps none
    share: Share = 0.5


class RunSettings(Schema):
    """What every method has."""

    format: Literal[1] = 1
    method: str
    network: dict[str, Any] = Field(default_factory=dict)
    evaluation: Evaluation
    averaging: float = Field(default=0.0, ge=0, lt=1)
    gate: Gate = Field(default_factory=Gate)
    archive: Archive = Field(default_factory=Archive)
    max_rounds: int | None = Field(default=None, ge=1)

    def agents(self) -> set[str]:
        """Every one that a run would load."""
        return set(self.evaluation.opponents)

    def without_agents(self) -> Self:
        evaluation = self.evaluation.model_copy(update={"opponents": []})
        return self.model_copy(update={"evaluation": evaluation})


class Settings(RunSettings):
    """PPO's."""

    method: Literal["ppo"] = "ppo"
    ppo: PPO
    shaping: Shaping
    opponents: dict[str, Annotated[float, Field(ge=0)]] = Field(min_length=1)
    self_play: SelfPlay
    discount: Literal["decision", "round"] = "decision"
    imitation: Imitation | None = None
    side: str | None = None
    controls: list[str] | None = None
    delegate: str | None = None

    def agents(self) -> set[str]:
        optional = self.imitation.teacher if self.imitation else None, self.delegate
        return {*super().agents(), *self.opponents, *filter(None, optional)}

    def without_agents(self) -> Self:
        bare: dict[str, Any] = {"opponents": {SELF: 1.0}, "delegate": None}
        bare["imitation"] = self.imitation and self.imitation.model_copy(update={"teacher": SELF})
        return super().without_agents().model_copy(update=bare)


S = TypeVar("S", bound=RunSettings)


def shipped_settings(ruleset: Ruleset) -> Settings:
    """PPO's settings, tuned for a game's rules and number of sides."""
    return validate(Settings, shipped_table(ruleset, ""))


def shipped_table(ruleset: Ruleset, suffix: str) -> Table:
    general = ruleset.family + suffix
    special = f"{general}-{len(set(ruleset.sides))}p"
    name = special if special in shipped("training") else general
    return read_config(locate("training", name), "training")


def changed(
    settings: S, config: str | os.PathLike[str] | None, changes: Mapping[str, Any] | None
) -> S:
    """`settings` with the keys of a config file, and then `changes`, put over them."""
    if config is not None:
        table = read_config(locate("training", config), "training")
        with within(os.fspath(config)):
            settings = _overlay(settings, table)
    return _overlay(settings, changes or {})


def _overlay(settings: S, changes: Mapping[str, Any]) -> S:
    """Tables merge, except the opponents and a network of another kind, which are replaced."""
    method = changes.get("method", settings.method)
    if fold(str(method)) != settings.method:
        raise InputError(
            f"method: these settings are for {brief(method)}, but the run's method is "
            f"{settings.method!r}; choose it with --method"
        )
    kept, kind = settings.model_dump(), settings.network.get("kind")
    if "opponents" in changes:
        kept.pop("opponents", None)
    network = changes.get("network")
    if isinstance(network, Mapping) and network.get("kind", kind) != kind:
        del kept["network"]
    return validate(type(settings), merge(kept, changes))
