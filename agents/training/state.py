"""What a checkpoint records of the run that made it, which is all that resuming needs."""

from pydantic import ConfigDict, Field

from warboard.agents.training.settings import RunSettings, Settings
from warboard.configs.schema import Schema
from warboard.engine.checks import MAX_SEED

SNAPSHOTS = "snapshots"
_SNAPSHOT_NAME = r"^[0-9]+$"


class Score(Schema):
    """How a snapshot did against one opponent. `elo` is its lead, with a 95% interval."""

    games: int
    score: float
    elo: float
    low: float
    high: float


class Rating(Schema):
    snapshot: str = Field(pattern=_SNAPSHOT_NAME)
    steps: int
    seconds: float
    against: dict[str, Score]


class Member(Schema):
    """A snapshot in the pool, with the learner's recent results against it."""

    model_config = ConfigDict(frozen=False)

    snapshot: str = Field(pattern=_SNAPSHOT_NAME)
    games: float = Field(default=0.0, ge=0)
    losses: float = Field(default=0.0, ge=0)


class Moment(Schema):
    steps: int = Field(ge=0)
    seconds: float = Field(ge=0)


class RunState(Schema):
    model_config = ConfigDict(frozen=False)

    seed: int = Field(ge=0, le=MAX_SEED)
    self_play: bool
    settings: RunSettings
    steps: int = Field(default=0, ge=0, le=2**62)
    seconds: float = Field(default=0.0, ge=0)
    planned_steps: int | None = None
    planned_seconds: float | None = None
    offered: Moment | None = None  # when a snapshot was last offered to the pool
    pool: list[Member] = Field(default_factory=list)
    ratings: list[Rating] = Field(default_factory=list)

    def now(self) -> Moment:
        return Moment(steps=self.steps, seconds=self.seconds)

    def progress(self, at: Moment | None = None) -> float:
        """From 0 to 1, by whichever of the two limits is nearer."""
        moment = at or self
        limits = (moment.steps, self.planned_steps), (moment.seconds, self.planned_seconds)
        return min(1.0, max((done / planned for done, planned in limits if planned), default=1.0))


class PPOState(RunState):
    settings: Settings
    imitated: Moment | None = None  # where imitation ended and PPO began
    temperature: float = Field(default=1.0, ge=0.01, le=1)  # that the first weights trained at

    @property
    def imitating(self) -> bool:
        imitation = self.settings.imitation
        return imitation is not None and imitation.share > 0 and self.imitated is None

    def stage_progress(self) -> float:
        """From 0 to 1 over imitation, and then again over PPO."""
        if self.imitating and self.settings.imitation:
            return min(self.progress() / self.settings.imitation.share, 1.0)
        if self.imitated is None:
            return self.progress()
        start = self.progress(self.imitated)
        return (self.progress() - start) / (1 - start) if start < 1 else 1.0

    def stage_temperature(self) -> float:
        """An imitator's doubts are mostly mistakes, so PPO explores less than they suggest."""
        if self.imitating:
            return 1.0
        imitation = self.settings.imitation
        return imitation.temperature if imitation and self.imitated else self.temperature


def snapshot_name(steps: int) -> str:
    return f"{steps:010d}"
