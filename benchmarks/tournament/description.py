"""What a tournament is, as flags, keywords or a TOML file describe it."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from warboard.agents.registry import Spec
from warboard.configs.errors import within
from warboard.configs.files import locate, read_config
from warboard.configs.names import Names
from warboard.configs.schema import Schema, validate
from warboard.engine.checks import MAX_SEED
from warboard.engine.ruleset import load_ruleset, varied

FORMATS = Names("format", ["round-robin", "gauntlet", "match"])
MAX_GAMES = 10_000_000  # in all

TimeLimit = Annotated[float | None, Field(ge=0.001, le=86_400)]  # seconds for a decision


def _format(name: object) -> str:
    return FORMATS.spelt(str(name))


class Hypotheses(Schema):
    """A match asks whether its first agent is `elo0` or `elo1` stronger than its second."""

    elo0: float = Field(default=0, ge=-1000, le=1000)
    elo1: float = Field(default=20, ge=-1000, le=1000)
    alpha: float = Field(default=0.05, gt=0, lt=0.5)  # the chance of accepting elo1 at elo0
    beta: float = Field(default=0.05, gt=0, lt=0.5)  # and of accepting elo0 at elo1

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.elo0 >= self.elo1:
            raise ValueError("elo0 must be less than elo1")
        return self


class Settings(Schema):
    format: Annotated[str, BeforeValidator(_format)] = "round-robin"
    games: int | None = Field(default=None, ge=1, le=MAX_GAMES)  # for each line-up
    seed: int = Field(default=0, ge=0, le=MAX_SEED)
    anchor: str | None = None
    test: Hypotheses | None = None
    db: Path | None = None
    own_seeds: bool = False
    time_limit: TimeLimit = None

    @model_validator(mode="after")
    def _only_a_match_has_a_test(self) -> Self:
        if self.test is not None and self.format != "match":
            raise ValueError("elo0, elo1, alpha and beta apply only to the format `match`")
        return self

    @property
    def games_per_lineup(self) -> int:
        return self.games or (20_000 if self.format == "match" else 100)


class Description(Settings):
    """A tournament's TOML file."""

    version: Literal[1] = 1
    game: str
    agents: list[str]
    position: Path | list[Path] | None = None
    set: dict[str, Any] = Field(default_factory=dict)  # over the game's config


def read_description(name: str | os.PathLike[str]) -> tuple[Description, Path]:
    """A shipped or user's tournament, and the folder that its paths are relative to."""
    path = locate("tournaments", name)
    data = read_config(path, "tournaments")
    with within(path):
        return validate(Description, data), path.parent


def tournament_arguments(name: str | os.PathLike[str]) -> dict[str, Any]:
    """The arguments of `run_tournament` that a shipped or user's tournament gives."""
    description, folder = read_description(name)
    with within(os.fspath(name)):
        ruleset = load_ruleset(locate("games", description.game, folder))
        with within("set"):
            ruleset = varied(ruleset, description.set)
    given = description.position
    listed = [folder / path for path in given] if isinstance(given, list) else None
    return {
        **description.model_dump(exclude={"version", "set"}, exclude_none=True),
        "game": ruleset,
        "agents": [Spec.parse(agent, folder) for agent in description.agents],
        "db": description.db and folder / description.db,
        "position": folder / given if isinstance(given, Path) else listed,
    }
