"""The columns of the graph observation, each read from the plain one. See docs/environments.md.

Powers are named as the viewer sees them: `own`, `ally_1`, `enemy_1` and so on, in order of play
from the viewer. A game has only the columns of its own powers, kinds of unit and edition.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from warboard.engine.anniversary.layout import PIECES, Column, Fact, Ledger, Option
from warboard.engine.anniversary.ruleset import AnniversaryRuleset
from warboard.engine.anniversary.terms import (
    AXIS,
    CARRIER_AIRCRAFT,
    DAMAGED,
    LAND_UNITS,
    NUMBERS,
    Kind,
    Phase,
    Power,
    Stage,
    Status,
    Tech,
)
from warboard.engine.compile.sets import each, has
from warboard.engine.graph.columns import (
    Block,
    Description,
    Feature,
    amount,
    bit,
    constant,
    equals,
    flag,
    scaled,
)
from warboard.engine.graph.features import Features

# A column of codes, and the names of 1, 2 and 3.
_CODES: dict[Column, tuple[str, ...]] = {
    Column.TAKEN: ("captured", "claimed", "handed_back"),
    Column.BATTLE: ("battle_planned", "assault_planned", "battle_now"),
}
_BITS = {
    Column.STRIKES: ("raid", "rocket", "barrage", "rocket_launched"),
    Column.SEA_STATE: ("assault_leaves", "fought_over", "not_cleared"),
    Column.FOCUS: ("origin", "destination", "via", "retreat"),
}
_UNALIGNED = "strict_neutral", "pro_allied", "dormant_minor"
_REGION_AMOUNTS = (
    *(Column.IPC, Column.DAMAGE, Column.PRODUCED, Column.ABOARD, Column.COMMITTED),
    *(Column.REPAIRING, Column.HELD_BACK, Column.AIR_MISSION, Column.DISPLACED, Column.NEW),
    *(Column.FREE_HOLDS, Column.FLIGHT_LEFT, Column.LEAST_FLIGHT_LEFT, Column.SAILING_LEFT),
)
_FACT_AMOUNTS = (Fact.ROUND, Fact.ROUNDS_LEFT, Fact.MOST, Fact.PAGE, Fact.CANDIDATES, Fact.LEFT)
_LEDGER_AMOUNTS = (
    *(Ledger.CASH, Ledger.AID, Ledger.INCOME, Ledger.CITIES, Ledger.TOKENS, Ledger.TURNS_AT_WAR),
)
_HITS = "hits", "submarine_hits", "aircraft_hits", "fatal_hits"


def build(ruleset: AnniversaryRuleset) -> Features:
    t = ruleset._tables
    # A generated board closes other regions in every game, so it has a row for each of them.
    shut = 0 if ruleset.generated else t.closed & ~t.overflight
    regions = np.array(list(each(t.everywhere & ~shut)))
    order = [ruleset.powers.find(name) for name in ruleset.config["order"]]
    viewers = [_Columns(ruleset, regions, order, viewer) for viewer in order]
    facts = len(ruleset.regions) * Column.END
    description = Description(
        {
            "regions": Block([list(v.region()) for v in viewers], regions * Column.END),
            "globals": Block([list(v.globals(facts)) for v in viewers]),
            "options": Block(
                [list(v.unit("", facts + Fact.OPTIONS)) for v in viewers],
                np.arange(NUMBERS) * Option.END,
            ),
        },
        actions=regions,
        borders=ruleset.adjacency[np.ix_(regions, regions)],
        viewers=[facts + Fact.VIEWER + power for power in order],
        row_bytes=Column.END,
        closer=Column.CLOSED if ruleset.generated else None,
        last_is_gated=True,
    )
    return Features(ruleset.observation_shape, description)


def _named(kinds: int) -> Iterator[tuple[str, int]]:
    return ((Kind(kind).name.lower(), kind) for kind in each(kinds))


def _bits(names: Iterable[str], offset: int) -> Iterator[Feature]:
    return (bit(name, offset + place // 8, 1 << place % 8) for place, name in enumerate(names))


class _Columns:
    """Those that one power sees."""

    def __init__(
        self, ruleset: AnniversaryRuleset, regions: NDArray[np.int64], order: list[int], viewer: int
    ) -> None:
        self._ruleset, self._t, self._regions = ruleset, ruleset._tables, regions
        self._order, self._viewer = order, viewer
        self._pieces = self._t.in_use & ~(1 << Kind.FACTORY)
        later = order[order.index(viewer) + 1 :] + order[: order.index(viewer)]
        allies = [power for power in later if has(AXIS, power) == has(AXIS, viewer)]
        enemies = [power for power in later if power not in allies]
        # Both sides have the columns of the larger. A name without a power is always 0.
        self._most = most = max(len(allies) + 1, len(enemies))
        self._powers: dict[str, int | None] = {"own": viewer}
        for word, powers, count in (("ally", allies, most - 1), ("enemy", enemies, most)):
            for place in range(count):
                self._powers[f"{word}_{place + 1}"] = powers[place] if place < len(powers) else None
        self._owners = self._powers | ({"neutral": Power.NEUTRAL} if self._t.variant else {})

    def region(self) -> Iterator[Feature]:
        t = self._t
        blocks = {"own": Column.OWN, "allied": Column.ALLIED, "enemy": Column.OTHER}
        for whose, start in (blocks | {"unmoved": Column.UNMOVED}).items():
            if start != Column.ALLIED or self._most > 1:
                yield from self._by_kind(whose, start, self._pieces)
        for name, power in self._owners.items():
            yield amount(f"worth.{name}", None if power is None else Column.WORTH + power)
        yield from self._power_code("owner", Column.OWNER)
        yield from self._power_code("original_owner", Column.ORIGINAL_OWNER)
        yield flag("hostile", Column.ENEMY_LAND)
        for column in (Column.SEA, Column.CITY, Column.FACTORY, Column.FORTIFICATION):
            yield flag(column.name.lower(), column)
        yield equals("capital", Column.CITY, 2)
        if self._ruleset.cities_are_goal:
            yield flag("goal", Column.CITY)
        else:
            yield self._marking("goal", t.goal | t.goal_zones)
        yield from (amount(column.name.lower(), column) for column in _REGION_AMOUNTS)
        for column, names in (_CODES | {Column.UNALIGNED: _UNALIGNED if t.variant else ()}).items():
            yield from (equals(name, column, code) for code, name in enumerate(names, 1))
        for column, names in _BITS.items():
            yield from _bits(names, column)
        special = {"overflight": t.overflight, "one_round": t.one_round, "canal": t.canal_ends}
        yield from (self._marking(name, regions) for name, regions in special.items() if regions)

    def globals(self, at: int) -> Iterator[Feature]:
        yield from self._goal()
        yield from self._question(at)
        yield from self._battle(at)
        yield from self._politics(at)
        for name, power in self._powers.items():
            ledger = self._ledger(name, at + Fact.LEDGERS + (power or 0) * Ledger.END)
            yield from (constant(f.name, 0) if power is None else f for f in ledger)

    def unit(self, prefix: str, at: int) -> Iterator[Feature]:
        """An `Option` block."""
        yield from self._kind_code(f"{prefix}kind", at + Option.KIND, self._pieces)
        yield from self._power_code(f"{prefix}owner", at + Option.OWNER)
        yield amount(f"{prefix}count", at + Option.COUNT)
        yield amount(f"{prefix}spent", at + Option.SPENT)
        yield from _bits((f"{prefix}{each.name.lower()}" for each in Status), at + Option.STATUS)
        yield from self._power_code(f"{prefix}holder", at + Option.HOLDER_OWNER)
        cargo = self._pieces & (LAND_UNITS | CARRIER_AIRCRAFT)
        for name, start in (("cargo_1", Option.FIRST_KIND), ("cargo_2", Option.SECOND_KIND)):
            yield from self._kind_code(f"{prefix}{name}", at + start, cargo)
            yield from self._power_code(f"{prefix}{name}", at + start + 1)

    def _goal(self) -> Iterator[Feature]:
        t, own = self._t, has(self._t.goal_side, self._viewer)
        yield constant("goal.own", own)
        yield constant("goal.enemy", bool(t.goal_side) and not own)
        yield constant("goal.needed", scaled(t.goal_needed))
        for name, kind in _named(self._pieces & ~DAMAGED):
            yield constant(f"goal.destroy.{name}", has(t.goal_destroy, kind))
            yield constant(f"goal.preserve.{name}", scaled(t.goal_preserve[kind]))
        yield constant("goal.material", t.goal_counts_material)
        yield constant("goal.lead", scaled(max(t.goal_lead, 0)))
        yield constant("goal.deficit", scaled(max(-t.goal_lead, 0)))
        yield constant("goal.at_limit", t.goal_at_limit)
        yield constant("goal.victory_cities", scaled(0 if t.goal_side else t.victory_cities))

    def _question(self, at: int) -> Iterator[Feature]:
        yield from (flag(f"stage.{each.name.lower()}", at + Fact.STAGE + each) for each in Stage)
        yield from (flag(f"phase.{each.name.lower()}", at + Fact.PHASE + each) for each in Phase)
        for power in self._order:
            yield flag(f"viewer.{self._ruleset.powers[power]}", at + Fact.VIEWER + power)
        for word, start in (("mover", Fact.MOVER), ("asked", Fact.ASKED)):
            for name, number in self._powers.items():
                yield flag(f"{word}.{name}", None if number is None else at + start + number)
        for name, kind in _named(self._t.in_use):
            yield flag(f"order.{name}", at + Fact.ORDER_KIND + kind)
        for place, name in enumerate(("move", "raid", "carry", "barrage")):
            yield flag(f"mission.{name}", at + Fact.MISSION + place)
        yield from (amount(fact.name.lower(), at + fact) for fact in _FACT_AMOUNTS)
        for place, name in enumerate(("infantry", "mechanized", "guns")):
            yield amount(f"followers.{name}", at + Fact.FOLLOWERS + place)
        yield from self.unit("voyage.", at + Fact.VOYAGE)

    def _battle(self, at: int) -> Iterator[Feature]:
        yield amount("battle.round", at + Fact.BATTLE_ROUND)
        yield flag("battle.fortified", at + Fact.FORTIFIED)
        yield amount("battle.flak", at + Fact.FLAK)
        yield amount("battle.bombarders", at + Fact.BOMBARDERS)
        for side, who in enumerate(("attacker", "defender")):
            yield flag(f"{who}.striking", at + Fact.STRIKING + side)
            for place, name in enumerate(_HITS):
                yield amount(f"{who}.{name}", at + Fact.HITS + 2 * place + side)
            for name, start in (("force", Fact.FORCE), ("firing", Fact.FIRING)):
                yield from self._by_kind(f"{who}.{name}", at + start + PIECES * side, self._pieces)

    def _politics(self, at: int) -> Iterator[Feature]:
        t = self._t
        canals = (f"canal_{number + 1}_open" for number in range(t.canal_count))
        yield from _bits(canals, at + Fact.OPEN_CANALS)
        if has(t.playing, Power.CHINA):
            yield flag("road_open", at + Fact.ROAD_OPEN)
            yield from self._kind_code("road_unit", at + Fact.ROAD_UNIT, self._pieces)
            yield flag("second_to_fight", at + Fact.SECOND_TO_FIGHT)
        if t.aid_from_round.any():
            yield amount("lent", at + Fact.LENT)
            yield from self._power_code("lend_to", at + Fact.ORDER_POWER)
        if t.variant:
            yield flag("straits_open", at + Fact.STRAITS_OPEN)
            for code in (1, 2):
                yield equals(f"japanese_island_{code}", at + Fact.JAPANESE_ISLAND, code)

    def _ledger(self, whose: str, at: int) -> Iterator[Feature]:
        yield flag(f"{whose}.in_game", at + Ledger.IN_GAME)
        yield from (amount(f"{whose}.{each.name.lower()}", at + each) for each in _LEDGER_AMOUNTS)
        for name, power in self._powers.items() if self._t.variant else ():
            yield flag(f"{whose}.war.{name}", None if power is None else at + Ledger.WARS + power)
        for tech in Tech:
            yield flag(f"{whose}.{tech.name.lower()}", at + Ledger.TECHNOLOGIES + tech)
        yield from self._by_kind(f"{whose}.unplaced", at + Ledger.UNPLACED, self._t.in_use)

    def _by_kind(self, prefix: str, start: int, kinds: int) -> Iterator[Feature]:
        return (amount(f"{prefix}.{name}", start + kind) for name, kind in _named(kinds))

    def _kind_code(self, prefix: str, offset: int, kinds: int) -> Iterator[Feature]:
        return (equals(f"{prefix}.{name}", offset, kind + 1) for name, kind in _named(kinds))

    def _power_code(self, prefix: str, offset: int) -> Iterator[Feature]:
        for name, power in self._owners.items():
            yield equals(f"{prefix}.{name}", offset, None if power is None else power + 1)

    def _marking(self, name: str, regions: int) -> Feature:
        return constant(name, [has(regions, region) for region in self._regions])
