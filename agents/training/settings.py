"""A training config, as in configs/training/."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from warboard.configs.errors import within
from warboard.configs.files import locate, merge, read_config, shipped
from warboard.configs.schema import Schema, validate
from warboard.engine.ruleset import Ruleset

SELF = "self"  # the opponent that has the learner's latest weights

Share = Annotated[float, Field(ge=0, le=1)]


class PPO(Schema):
    """MaskablePPO's own settings. A pair falls in a straight line from the start to the end."""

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

    @model_validator(mode="after")
    def _whole_minibatches(self) -> "PPO":
        if self.n_envs * self.n_steps % self.batch_size:
            raise ValueError("batch_size must divide n_envs times n_steps")
        return self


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


class Settings(Schema):
    format: Literal[1] = 1
    network: dict[str, Any]
    ppo: PPO
    shaping: Shaping
    opponents: dict[str, Annotated[float, Field(ge=0)]] = Field(min_length=1)
    self_play: SelfPlay
    evaluation: Evaluation
    discount: Literal["decision", "round"] = "decision"
    imitation: Imitation | None = None
    side: str | None = None
    controls: list[str] | None = None
    delegate: str | None = None
    max_rounds: int | None = Field(default=None, ge=1)

    def agents(self) -> set[str]:
        """Every one that a run would load."""
        optional = self.imitation.teacher if self.imitation else None, self.delegate
        return {*self.opponents, *self.evaluation.opponents, *filter(None, optional)}

    def without_agents(self) -> "Settings":
        bare: dict[str, Any] = {"opponents": {SELF: 1.0}, "delegate": None}
        bare["evaluation"] = self.evaluation.model_copy(update={"opponents": []})
        bare["imitation"] = self.imitation and self.imitation.model_copy(update={"teacher": SELF})
        return self.model_copy(update=bare)


def shipped_settings(ruleset: Ruleset, self_play: bool = False) -> Settings:
    """The settings tuned for a game's rules and number of sides."""
    name = ruleset.family
    for suffix in (f"-{len(set(ruleset.sides))}p", "-self-play" * self_play):
        if name + suffix in shipped("training"):
            name += suffix
    return validate(Settings, read_config(locate("training", name), "training"))


def changed(
    settings: Settings, config: str | os.PathLike[str] | None, changes: Mapping[str, Any] | None
) -> Settings:
    """`settings` with the keys of a config file, and then `changes`, put over them."""
    if config is not None:
        table = read_config(locate("training", config), "training")
        with within(os.fspath(config)):
            settings = _overlay(settings, table)
    return _overlay(settings, changes or {})


def _overlay(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """Tables merge, except the opponents and a network of another kind, which are replaced."""
    kept, kind = settings.model_dump(), settings.network.get("kind")
    if "opponents" in changes:
        del kept["opponents"]
    network = changes.get("network")
    if isinstance(network, Mapping) and network.get("kind", kind) != kind:
        del kept["network"]
    return validate(Settings, merge(kept, changes))
