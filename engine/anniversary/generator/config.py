"""The `[generator]` table of a task's config, and its numbers. docs/tasks.md explains each key."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from warboard.configs.errors import InputError, within
from warboard.configs.schema import Schema
from warboard.engine.anniversary.data.board import Board
from warboard.engine.anniversary.data.config import Config
from warboard.engine.anniversary.data.records import fields
from warboard.engine.anniversary.data.unit_tables import fill_units
from warboard.engine.anniversary.data.vocabulary import (
    KIND_NAMES,
    POWER_NAMES,
    Force,
    PowerName,
    distinct,
    whole,
)
from warboard.engine.anniversary.generator import records
from warboard.engine.anniversary.generator.records import MAX_FORCES, SETTINGS, SIDES, Where
from warboard.engine.anniversary.state import MAX_DRAWN_REGIONS, MAX_UNITS, TABLES, Numbers, Tables
from warboard.engine.anniversary.terms import DAMAGED, SHIPS, Kind
from warboard.engine.compile.sets import has
from warboard.engine.core.state import Records, allocate


def _both_ends(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else (given, given)


def _rising(ends: tuple[int, int]) -> tuple[int, int]:
    if ends[0] > ends[1]:
        raise InputError(f"a range is written from its least to its most, not as {list(ends)}")
    return ends


_Range = BeforeValidator(_both_ends), AfterValidator(_rising)
_Count = Annotated[int, whole(2, MAX_DRAWN_REGIONS)]
_Percent = Annotated[int, whole(0, 100)]
_Income = Annotated[int, whole(0, 60)]
_Ipcs = Annotated[int, whole(0, 2000)]


class DrawnForce(Schema):
    ipcs: Annotated[tuple[_Ipcs, _Ipcs], *_Range]
    units: Annotated[Force, Field(min_length=1)]
    at: Literal["anywhere", "cities", "front", "coast"] = "anywhere"
    places: Annotated[int, whole(0, MAX_DRAWN_REGIONS)] = 0


class DrawnPower(Schema):
    capital: _Income = 0
    cities: Annotated[int, whole(0, MAX_DRAWN_REGIONS)] = 0
    garrison: Force = Field(default_factory=dict)
    forces: list[DrawnForce] = Field(default_factory=list, max_length=MAX_FORCES)


class Generator(Schema):
    revision: Literal[0] = 0
    regions: Annotated[tuple[_Count, _Count], *_Range]
    sea: Annotated[tuple[_Percent, _Percent], *_Range] = (0, 0)
    sea_between: bool = False
    first_share: _Percent = 50
    ipc: Annotated[tuple[_Income, _Income], *_Range] = (0, 0)
    cities_are_goal: bool = False
    powers: Annotated[dict[PowerName, DrawnPower], distinct(POWER_NAMES)] = Field(
        default_factory=dict
    )


class Drawing(Schema):
    """The keys that a task has besides those of a game."""

    generator: Generator
    split: Literal["train", "test"] = "train"


def make_settings(drawing: Drawing, config: Config, board: Board) -> Records:
    _check_nothing_is_placed(config, board)
    settings, generator = allocate(SETTINGS, 1), drawing.generator
    g: records.Settings = fields(settings)
    t: Tables = fields(allocate(TABLES, 1))
    fill_units(t, config, board.powers)
    g.test, g.cost[:] = drawing.split == "test", t.cost
    g.fighters[:] = t.aircraft * has(t.in_use, Kind.FIGHTER)
    g.everywhere = (1 << len(board.regions)) - 1
    for region, borders in enumerate(board.borders):
        g.borders[region] = borders
    g.regions[:], g.sea[:], g.ipc[:] = generator.regions, generator.sea, generator.ipc
    g.first_share, g.sea_between = generator.first_share, generator.sea_between
    g.cities_are_goal = generator.cities_are_goal

    with within("generator"):
        if generator.regions[1] > len(board.regions):
            raise InputError(f"regions: the board has only {len(board.regions)}")
        if generator.cities_are_goal and not config.goal:
            raise InputError("cities_are_goal: the game has no [goal]")
        most = 0
        for side, name in enumerate(config.order):
            power = generator.powers.get(name, DrawnPower())
            g.sides[side].power = board.powers.find(name)
            with within(f"powers.{name}"):
                most += _fill_side(t, g.sides[side], power, generator)
        if most > MAX_UNITS:
            raise InputError(f"it could draw over {MAX_UNITS} units, the most that a game can have")
    return settings


def _check_nothing_is_placed(config: Config, board: Board) -> None:
    if len(board.regions) > MAX_DRAWN_REGIONS:
        raise InputError(f"regions: a generator draws from at most {MAX_DRAWN_REGIONS}")
    if board.powers is POWER_NAMES or not len(config.order) == len(config.powers) == SIDES:
        raise InputError("a generator needs two powers, each of which states its side")
    placed = {"canals", "china", "neutrals", "dardanelles", "board"} & config.model_fields_set
    placed |= {f"combat.{k}" for k in ("one_round", "fortifications") if getattr(config.combat, k)}
    placed |= {f"goal.{k}" for k in ("territories", "zones") if getattr(config.goal, k, None)}
    for name, region in config.regions.items():
        placed |= {f"regions.{name}.{key}" for key in region.model_fields_set - {"borders"}}
    for name, power in config.powers.items():
        keys = power.model_fields_set - {"side", "colour", "cash", "income"}
        placed |= {f"powers.{name}.{key}" for key in keys}
    if placed:
        raise InputError(f"{min(placed)}: a game with a generator cannot state this")


def _fill_side(t: Tables, side: records.Side, power: DrawnPower, generator: Generator) -> int:
    """Returns the most units that it can draw."""
    if power.capital and not has(t.in_use, Kind.FACTORY):
        raise InputError("capital: this game has no factory")
    side.capital, side.cities, side.force_count = power.capital, power.cities, len(power.forces)
    with within("garrison"):
        if _fill_kinds(t, side.garrison, power.garrison) & SHIPS:
            raise InputError("cannot hold a ship")
    most = sum(power.garrison.values()) * generator.regions[1]
    for index, given in enumerate(power.forces):
        force = side.forces[index]
        force.ipcs[:], force.where, force.places = given.ipcs, Where[given.at.upper()], given.places
        with within(f"forces.{index}"):
            kinds = _fill_kinds(t, force.shares, given.units)
            force.at_sea = kinds & SHIPS != 0
            if force.at_sea and kinds & ~SHIPS:
                raise InputError("ships need a force of their own")
            if force.at_sea and not generator.sea[1]:
                raise InputError("ships need a sea")
        most += max(
            (given.ipcs[1] // int(t.cost[kind]) + 1) * (1 + int(t.aircraft[kind]))
            for kind in map(KIND_NAMES.find, given.units)
        )
    return most


def _fill_kinds(t: Tables, counts: Numbers, force: dict[str, int]) -> int:
    """Returns the kinds."""
    for name, count in force.items():
        kind = KIND_NAMES.find(name)
        if not has(t.in_use & ~DAMAGED, kind) or kind == Kind.FACTORY:
            raise InputError(f"a generator cannot place any {name} in this game")
        counts[kind] = count
    return sum(1 << KIND_NAMES.find(name) for name in force)
