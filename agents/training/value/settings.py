"""The settings of value learning. Only the game's two tables lack defaults."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from warboard.agents.networks.value import with_present_keys
from warboard.agents.training.settings import Archive, Evaluation, Gate, RunSettings, Share
from warboard.agents.training.trainee import USUAL_SPAN
from warboard.configs.schema import Schema

_GamesOwn = Annotated[dict[str, Any], AfterValidator(with_present_keys)]


class Learning(Schema):
    """Sizes are in rows of samples."""

    buffer: int = Field(default=200_000, ge=1, le=2**31)  # the newest rows are kept
    warm_up: int = Field(default=10_000, ge=1)  # in the buffer before any is learned from
    reuse: float = Field(default=4.0, gt=0, le=1000)  # how often a row is drawn, on average
    batch_size: int = Field(default=512, ge=1, le=2**20)
    learning_rate: tuple[Share, Share] = (1e-3, 1e-4)  # at the start and at the end
    weight_decay: Share = 0.0
    max_grad_norm: float = Field(default=1.0, gt=0)


class League(Schema):
    games_per_job: int = Field(default=1, ge=1, le=65_536)  # best when a job takes 0.1 s or more
    snapshot_share: float = Field(default=0.05, ge=0.001, le=1)  # of the run, between snapshots
    pool_size: int = Field(default=8, ge=1, le=1000)
    latest_share: Share = 0.5  # of the jobs, in which the learner plays every side
    focus: float = Field(default=2.0, ge=0, le=10)
    # Gives the training games a mean of their own. A slow one would hold back their targets.
    averaging: float | None = Field(default=None, ge=0, lt=1)


class SearchGate(Gate):
    budget: int | None = Field(default=None, ge=1)


class SearchEvaluation(Evaluation):
    every_minutes: float = Field(default=2.5, gt=0)
    games: int = Field(default=20, ge=0, le=1_000_000)
    opponents: list[str] = Field(default_factory=lambda: ["search"])
    budget: int | None = Field(default=None, ge=1)
    share: float = Field(default=0.1, gt=0, le=1)  # of the time, at most


class ValueSettings(RunSettings):
    method: Literal["value"] = "value"
    network: _GamesOwn = Field(default_factory=dict)
    practice: _GamesOwn = Field(default_factory=dict)
    learning: Learning = Field(default_factory=Learning)
    # The agent's weights are a running mean: each minibatch keeps this share of it.
    averaging: float = Field(default=0.99, ge=0, lt=1)
    averaging_span: float = Field(default=USUAL_SPAN, ge=0.001, le=0.5)
    self_play: League = Field(default_factory=League)
    archive: Archive = Field(default_factory=Archive)  # off by default
    gate: SearchGate = Field(default_factory=SearchGate)  # off by default
    evaluation: SearchEvaluation = Field(default_factory=SearchEvaluation)
