"""The schema of an Anniversary game's config. The shipped TOML files cite each key's rule."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from warboard.configs.errors import InputError, brief, unknown
from warboard.configs.names import lookup
from warboard.configs.schema import Schema
from warboard.engine.anniversary.data.vocabulary import (
    KIND_NAMES,
    POWER_NAMES,
    Force,
    KindName,
    PowerName,
    distinct,
    whole,
)
from warboard.engine.anniversary.state import (
    MAX_CANALS,
    MAX_RANGE,
    MAX_REGIONS,
    MAX_SCHEDULE,
    MAX_UNITS,
)

MAX_ROUNDS = 10_000

Die = Annotated[int, whole(0, 6)]
Ipcs = Annotated[int, whole(0, 500)]
Round = Annotated[int, whole(1, MAX_ROUNDS)]
Range = Annotated[int, whole(0, MAX_RANGE)]
BoardNumber = Annotated[int, whole(1, 2**53)]  # which JavaScript can hold
Schedule = Annotated[list[Ipcs], Field(min_length=1, max_length=MAX_SCHEDULE)]


def _without_removed(table: Any) -> Any:
    """Merging leaves None for an entry that `false` removes, and `false` if there was none."""
    if not isinstance(table, dict):
        return table
    kept = {name: entry for name, entry in table.items() if entry is not None}
    for name in (name for name, entry in kept.items() if entry is False):
        others = (other for other, entry in kept.items() if entry is not False)
        raise InputError(f"cannot remove the {unknown('entry', name, others)}")
    return kept


def _with_borders(regions: Any) -> Any:
    """A region without borders is most likely a misspelt change to another."""
    if isinstance(regions, dict) and len(regions) <= MAX_REGIONS:
        tables = {name: region for name, region in regions.items() if isinstance(region, dict)}
        whole = [name for name, region in tables.items() if lookup(region, "borders") is not None]
        for name in (name for name in tables if name not in whole):
            raise InputError(f"{unknown('region', name, whole)} (a new one needs `borders`)")
    return regions


def _is_colour(colour: str) -> str:
    if not re.fullmatch("#[0-9a-fA-F]{6}", colour):
        raise InputError(f'a colour is written as "#b5400a", not {brief(colour)}')
    return colour


def _as_list(names: Any) -> Any:
    return [names] if isinstance(names, str) else names


Removable = BeforeValidator(_without_removed)


class Region(Schema):
    borders: list[str]
    sea: bool = False
    ipc: Annotated[int, whole(0, 60)] = 0
    city: str = ""
    closed: bool = False
    overflight: bool = False  # closed, but aircraft may cross it in the noncombat move


class Canal(Schema):
    between: tuple[str, str]
    needs: list[str]


class UnitType(Schema):
    cost: Ipcs = 0
    attack: Die = 0
    defence: Die = 0
    move: Range = 0
    cap: Annotated[int, whole(1, 60)] = 1
    aircraft: Annotated[int, whole(0, 2)] = 0
    repair: Ipcs = 0
    one_hit_cost: Ipcs = 0
    improved_attack: Die = 0
    extra_range: Range = 0
    shipyard_discount: Ipcs = 0
    buyers: list[PowerName] | None = None


class Objective(Schema):
    bonus: Annotated[int, whole(0, 100)]
    territories: list[str]
    needed: Annotated[int, whole(1, MAX_REGIONS)] | None = None
    clear_zones: list[str] = Field(default_factory=list)
    unaided: bool = False


class Income(Schema):
    bonus: Ipcs = 0
    bonus_from_round: Round = 1
    in_peace: Ipcs = 0  # a flat sum, in place of the rest, while at war with nobody
    peace_ends_round: Round | None = None
    by_turns_at_war: Schedule = Field(default_factory=lambda: [0])
    most: Ipcs = 0


class Power(Schema):
    side: Literal["axis", "allies", ""] = ""  # stated by a board's own powers, and only by them
    colour: Annotated[str, AfterValidator(_is_colour)] = ""
    cash: Annotated[int, whole(0, 10_000)] = 0
    capital: str | None = None
    territories: list[str] = Field(default_factory=list)
    occupied: list[str] = Field(default_factory=list)  # its own, but held by an enemy at the start
    units: Annotated[dict[str, Force], Removable] = Field(default_factory=dict)
    barred: Annotated[dict[str, Force], Removable] = Field(default_factory=dict)
    objectives: Annotated[dict[str, Objective], Removable] = Field(default_factory=dict)
    income: Income = Field(default_factory=Income)


class China(Schema):
    territories: list[str] = Field(default_factory=list)
    may_enter: list[str] = Field(default_factory=list)
    territories_per_infantry: Annotated[int, whole(1, 100)] = 2
    crowded: Annotated[int, whole(1, 100)] = 3
    burma_road: list[str] = Field(default_factory=list)
    road_end: str | None = None
    road_unit_cost: Ipcs = 0


class Combat(Schema):
    drop_range: Range = 0
    drop_attack: Die = 0
    paired_attack: Die = 0
    wolf_pack: Annotated[int, whole(0, 100)] = 0
    v1_range: Range = 0
    fortified_defence: Die = 0
    one_round: list[str] = Field(default_factory=list)
    air_cover: Annotated[int, whole(0, MAX_UNITS)] = MAX_UNITS
    fortifications: Annotated[dict[str, list[str]], Removable] = Field(default_factory=dict)


class Declaration(Schema):
    by: list[PowerName]
    on: list[PowerName]
    from_round: Round = 1
    also: list[PowerName] = Field(default_factory=list)
    only_if_at_war: bool = False  # the target must be at war with someone already


class Politics(Schema):
    wars: list[tuple[PowerName, PowerName]]
    declarations: list[Declaration]
    us_entry_round: Round
    minors: list[str]
    minors_join_round: Round
    barred_territory: str
    vichy: str
    vichy_infantry: Annotated[int, whole(0, 20)]
    fleet_defects_on: Annotated[int, whole(1, 7)]
    baltic: str
    danish_straits: list[str]
    deal_islands: tuple[str, str]
    truce_ends_round: Round


class LendLease(Schema):
    limits: Schedule = Field(default_factory=lambda: [0])
    from_round: Annotated[dict[PowerName, Round], Removable, distinct(POWER_NAMES)] = Field(
        default_factory=dict
    )


class Neutrals(Schema):
    attackers: list[PowerName] = Field(default_factory=list)
    strict: list[str] = Field(default_factory=list)
    pro_allied: list[str] = Field(default_factory=list)
    units: Annotated[dict[str, Force], Removable] = Field(default_factory=dict)


class Goal(Schema):
    """A scenario's way to win, in place of the victory cities."""

    side: Literal["axis", "allies"]
    territories: list[str] = Field(default_factory=list)
    zones: list[str] = Field(default_factory=list)
    needed: Annotated[int, whole(1, MAX_REGIONS)] | None = None  # of those two together
    destroy: Annotated[list[str], BeforeValidator(_as_list)] = Field(default_factory=list)
    preserve: Force = Field(default_factory=dict)
    lead: Annotated[int, whole(-10_000, 10_000)] | None = None


class Config(Schema):
    format: Literal[1]
    rules: Literal["anniversary"]
    revision: int = 0
    edition: Literal["base", "1939"]
    map: str = ""  # the geometry for pictures
    board: BoardNumber | None = None  # the number from which a generator drew it

    victory_cities: Annotated[int, whole(1, MAX_REGIONS)] | None = None
    max_rounds: Round
    tiebreak: Literal["cities", "none"]
    seats: Literal["powers", "sides"]
    casualties: Literal["auto", "choose"]
    research: bool
    objectives: bool
    escorts: bool
    closed_dardanelles: bool
    two_hit_units: bool = False
    goal: Goal | None = None

    dardanelles: str | None = None
    token_cost: Annotated[int, whole(1, 500)]
    rocket_range: Range
    factory_min_ipc: Annotated[int, whole(0, 60)]
    loss_order: list[str]

    order: list[PowerName]
    regions: Annotated[
        dict[str, Region], Field(max_length=MAX_REGIONS), BeforeValidator(_with_borders), Removable
    ]
    canals: Annotated[dict[str, Canal], Field(max_length=MAX_CANALS), Removable] = Field(
        default_factory=dict
    )
    units: Annotated[dict[KindName, UnitType], Removable, distinct(KIND_NAMES)]
    powers: Annotated[dict[PowerName, Power], Removable, distinct(POWER_NAMES)]
    china: China = Field(default_factory=China)
    combat: Combat = Field(default_factory=Combat)
    neutrals: Neutrals = Field(default_factory=Neutrals)
    lend_lease: LendLease = Field(default_factory=LendLease)
    politics: Politics | None = None

    def stated(self) -> dict[str, Any]:
        """What was given, and the revision, as JSON-ready data."""
        given = self.model_dump(mode="json", exclude_unset=True, exclude_none=True)
        return given | {"revision": self.revision}
