"""Positions as data: the schema, the set-up as a position, and one position laid over another."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from warboard.configs.errors import InputError, within
from warboard.configs.schema import Schema, validate
from warboard.engine.anniversary.data.board import Board
from warboard.engine.anniversary.data.config import BoardNumber, Config, Round
from warboard.engine.anniversary.data.tables import left_out
from warboard.engine.anniversary.data.vocabulary import (
    KIND_NAMES,
    POWER_NAMES,
    Force,
    KindName,
    OwnerName,
    PhaseName,
    PowerName,
    TechName,
    distinct,
    whole,
)
from warboard.engine.anniversary.machinery.log import MAX_CASH
from warboard.engine.anniversary.state import MAX_SCRIPTED_DICE
from warboard.engine.anniversary.terms import AIRCRAFT, SHIPS
from warboard.engine.compile.sets import has

Forces = Annotated[dict[OwnerName, Force], distinct(POWER_NAMES), Field(default_factory=dict)]
Money = Annotated[int, whole(0, MAX_CASH)]
Shown = Any  # written for the reader's sake, and ignored on loading


class Hold(Schema):
    """One transport, or one carrier with guests. Its ship and load are in `units` too."""

    owner: PowerName
    unit: KindName = "transport"
    aboard: Forces


class RegionPosition(Schema):
    owner: OwnerName | None = None
    original_owner: Annotated[PowerName | None, BeforeValidator(lambda name: name or None)] = None
    units: Forces
    holds: list[Hold] = Field(default_factory=list)  # what is not listed is stowed where it fits
    repairing: Forces
    frozen: Forces  # V-POL-9
    barred: Forces  # V-SET-4
    damage: Annotated[int, whole(0, 120)] = 0
    fortification: bool | list[str] = False
    dormant: bool = False  # V-NEU-3
    ipc: Shown = None
    borders: Shown = None
    city: Shown = None
    sea: Shown = None
    closed: Shown = None
    battle: Shown = None


class PowerPosition(Schema):
    cash: Money = 0
    aid: Money = 0
    tokens: Annotated[int, whole(0, 1000)] = 0
    technologies: list[TechName] = Field(default_factory=list)
    unplaced: Force = Field(default_factory=dict)
    at_war: list[PowerName] = Field(default_factory=list)
    turns_at_war: Annotated[int, whole(0, 10_000)] = 0
    side: Shown = None
    income: Shown = None
    cities: Shown = None


class Position(Schema):
    format: Literal[1] = 1
    board: BoardNumber | None = None  # in a generated task
    empty: bool = False  # start without the set-up's units and factories
    round: Round = 1
    turn: PowerName | None = None
    phase: PhaseName = "research"
    turns: Annotated[int, whole(0, 10**6)] = 0
    lent: Annotated[int, whole(0, 500)] = 0
    japanese_island: str | None = None  # V-POL-8
    road_unit: KindName | None = None
    france_fallen: bool = False
    powers: Annotated[dict[PowerName, PowerPosition], distinct(POWER_NAMES)] = Field(
        default_factory=dict
    )
    regions: dict[str, RegionPosition] = Field(default_factory=dict)
    dice: list[Annotated[int, whole(1, 6)]] = Field(
        default_factory=list, max_length=MAX_SCRIPTED_DICE
    )
    resumable: bool = True
    game: Shown = None
    question: Shown = None
    landing_cut_offs: Shown = None


def _wars(config: Config, board: Board) -> set[frozenset[str]]:
    if config.politics:
        return {frozenset(war) for war in config.politics.wars if set(war) <= set(config.order)}
    pairs = ((one, other) for one in config.order for other in config.order)
    return {frozenset(pair) for pair in pairs if len(set(map(board.powers.side, pair))) == 2}


def _enemies(power: str, wars: Iterable[frozenset[str]]) -> list[str]:
    return sorted(other for war in wars if power in war for other in war - {power} or {power})


def set_up(config: Config, board: Board) -> Position:
    """The position in which a game begins."""
    regions: dict[str, dict[str, Any]] = {name: {} for name in board.names}

    def region(name: str) -> dict[str, Any]:
        return regions[board.names.spelt(name)]

    def own(names: Iterable[str], owner: str) -> None:
        for name in names:
            board.territory(name)
            if region(name).setdefault("owner", owner) != owner:
                raise InputError(f"{name} already belongs to {region(name)['owner']}")
            region(name).setdefault("original_owner", None if owner == "neutral" else owner)

    def station(forces: Mapping[str, Any], key: str, owner: str) -> None:
        for name, force in forces.items():
            region(name).setdefault(key, {})[owner] = force

    for name in board.listed(board.closed):
        regions[name]["owner"] = "neutral"
    with within("neutrals"):
        own((*config.neutrals.strict, *config.neutrals.pro_allied), "neutral")
        station(config.neutrals.units, "units", "neutral")
    wars, powers = _wars(config, board), {}
    for name in config.order:
        power = config.powers[name]
        powers[name] = {"cash": power.cash, "at_war": _enemies(name, wars)}
        with within(f"powers.{name}"):
            own(power.territories, name)
            for occupied in power.occupied:  # B-MAP-7
                region(board.names[board.territory(occupied)])["original_owner"] = name
            station(power.units, "units", name)
            station(power.barred, "barred", name)
            if config.politics and name == "united_states":
                station({at: _craft(force) for at, force in power.units.items()}, "frozen", name)
    for name in config.combat.fortifications:
        region(name)["fortification"] = True
    with within("politics.minors"):
        for name in config.politics.minors if config.politics else ():
            region(name)["dormant"] = True
    for name in board.listed(left_out(config, board)):
        regions[name] = {"owner": "neutral"}
    return validate(
        Position, {"board": config.board, "powers": powers, "regions": regions}, board.powers
    )


def _craft(force: Mapping[str, int]) -> dict[str, int]:
    return {name: n for name, n in force.items() if has(SHIPS | AIRCRAFT, KIND_NAMES.find(name))}


def _given(model: Schema) -> dict[str, Any]:
    return {key: getattr(model, key) for key in model.model_fields_set}


_NO_UNITS: dict[str, Any] = {"units": {}, "holds": [], "repairing": {}, "frozen": {}, "barred": {}}


def overlay(start: Position, changes: Position, config: Config, board: Board) -> Position:
    """`start` with whatever `changes` states. A region's `units` replace all that it held."""
    if changes.board not in (None, config.board):
        raise InputError(f"board: this game is not played on the generated board {changes.board}")
    regions = dict(start.regions)
    if changes.empty:
        regions = {name: region.model_copy(update=_NO_UNITS) for name, region in regions.items()}
    wars = _wars(config, board)
    powers = dict(start.powers)
    if changes.france_fallen:
        if not config.politics or "france" not in powers:
            raise InputError("france_fallen: france is not in this game")
        lost = config.powers["france"].capital, config.politics.vichy
        german = board.listed(board.any_of(filter(None, lost)))
        regions = {name: _without_france(old, name in german) for name, old in regions.items()}
        powers["france"] = PowerPosition()
        wars |= {frozenset(("italy", "united_kingdom"))} if "italy" in powers else set()
    if config.politics and _minors_have_joined(changes, config):
        regions = {name: old.model_copy(update={"dormant": False}) for name, old in regions.items()}
    named = [board.names.spelt(typed) for typed in changes.regions]
    for name, region in zip(named, changes.regions.values(), strict=True):
        if named.count(name) > 1:
            raise InputError(f"regions: {name} is given twice")
        given = _given(region)
        if given.get("owner", "germany") != "germany":
            given.setdefault("dormant", False)
        regions[name] = regions[name].model_copy(
            update=(_NO_UNITS if "units" in given else {}) | given
        )

    restated = {
        name for name, power in changes.powers.items() if "at_war" in power.model_fields_set
    }
    wars = {war for war in wars if not war & restated}
    for name, power in changes.powers.items():
        if name not in powers:
            raise InputError(f"powers: {name} is not in this game")
        powers[name] = powers[name].model_copy(update=_given(power))
        wars |= {frozenset((name, enemy)) for enemy in power.at_war}
    powers = {
        n: power.model_copy(update={"at_war": _enemies(n, wars)}) for n, power in powers.items()
    }
    return changes.model_copy(update={"board": config.board, "regions": regions, "powers": powers})


def _without_france(region: RegionPosition, german: bool) -> RegionPosition:
    """A region of the set-up as V-FRA-1 leaves it, with the French fleet scuttled."""
    if german:
        lost = {"owner": "germany", "original_owner": None, "fortification": False}
        return region.model_copy(update=_NO_UNITS | lost)
    units = dict(region.units)
    free_french = units.pop("france", {})
    if region.owner and free_french:
        units["united_kingdom"] = Counter(units.get("united_kingdom")) + Counter(free_french)
    heirs = {
        key: "united_kingdom"
        for key in ("owner", "original_owner")
        if getattr(region, key) == "france"
    }
    return region.model_copy(update={"units": units} | heirs)


def _minors_have_joined(position: Position, config: Config) -> bool:
    assert config.politics
    if "germany" not in config.order or (position.turn or "germany") not in config.order:
        return False
    now = position.round, config.order.index(position.turn or config.order[0])
    return now > (config.politics.minors_join_round, config.order.index("germany"))
