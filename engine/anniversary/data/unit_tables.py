"""The units' part of the tables."""

from collections.abc import Iterable

from warboard.configs.errors import InputError, brief, within
from warboard.configs.names import fold
from warboard.engine.anniversary.data.config import Config, UnitType
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES, Powers
from warboard.engine.anniversary.state import MAX_RANGE, Tables
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIERS,
    DAMAGED,
    KINDS,
    LAND_UNITS,
    NONE,
    SHIPS,
    Kind,
)
from warboard.engine.compile.sets import each, has

_MOST_MOVES = ((LAND_UNITS, 2), (SHIPS, 6), (1 << Kind.FACTORY, 0))
_UNARMED = (Kind.V1_ROCKET, Kind.TRANSPORT_PLANE, Kind.TRANSPORT, Kind.FACTORY)
_PLAIN_COLUMNS = ("attack", "improved_attack", "defence", "move", "extra_range", "aircraft")


def _check(kind: int, unit: UnitType) -> None:
    if has(DAMAGED, kind):
        if not unit.repair:
            raise InputError("a damaged unit needs a repair cost of 1 or more")
    elif min(unit.cost, unit.one_hit_cost or unit.cost) <= unit.shipyard_discount:
        raise InputError("must cost 1 or more, also after any shipyard_discount")
    for kinds, most in _MOST_MOVES:
        if has(kinds, kind) and (unit.move > most or unit.extra_range):
            raise InputError(f"can move at most {most}, with no extra_range")
    if unit.move + unit.extra_range > MAX_RANGE:
        raise InputError(f"move and extra_range together must not exceed {MAX_RANGE}")
    if kind in _UNARMED and (unit.attack or unit.defence):
        raise InputError("can have no attack or defence")
    if unit.aircraft and not has(CARRIERS, kind):
        raise InputError("only a carrier holds aircraft")
    if unit.improved_attack and kind not in (Kind.FIGHTER, Kind.SUBMARINE):
        raise InputError("only fighters and submarines have an improved_attack")


def fill_units(t: Tables, config: Config, powers: Powers) -> None:
    units = {KIND_NAMES.find(name): unit for name, unit in config.units.items()}
    if Kind.INFANTRY not in units:
        raise InputError("units: a game needs infantry")
    t.after_hit[:] = NONE
    t.whole[:] = range(KINDS)
    t.cap[:] = 1
    for kind, unit in units.items():
        with within(f"units.{KIND_NAMES[kind]}"):
            _check(kind, unit)
    if config.two_hit_units and not any(has(DAMAGED, kind) for kind in units):
        raise InputError("two_hit_units: needs a damaged unit in `units`, such as tank_damaged")
    if not config.two_hit_units:  # V-PRO-5
        units = {kind: unit for kind, unit in units.items() if not has(DAMAGED, kind)}
        if Kind.BATTLESHIP in units:  # B-UNIT-15
            units[Kind.BATTLESHIP_DAMAGED] = units[Kind.BATTLESHIP]
    for kind, unit in sorted(units.items()):
        for column in _PLAIN_COLUMNS:
            getattr(t, column)[kind] = getattr(unit, column)
        if has(DAMAGED, kind):
            _fill_damaged(t, kind, unit)
            continue
        t.cost[kind] = unit.cost if config.two_hit_units else unit.one_hit_cost or unit.cost
        t.cap[kind], t.shipyard_discount[kind] = unit.cap, unit.shipyard_discount
        for buyer in config.order if unit.buyers is None else unit.buyers:
            t.for_sale[powers.find(buyer)] |= 1 << kind
    t.in_use = sum(1 << kind for kind in units)
    bystanders = 1 << Kind.V1_ROCKET | (not t.variant) << Kind.AA_GUN  # B-UNIT-17, V-UNIT-8 and 9
    t.combatants = t.in_use & ~bystanders
    t.longest_range = max(t.move[kind] + t.extra_range[kind] for kind in each(AIRCRAFT))
    with within("loss_order"):
        t.loss_order[:] = loss_order(t, config.loss_order, range(KINDS))


def _fill_damaged(t: Tables, kind: int, unit: UnitType) -> None:
    whole = KIND_NAMES.find(KIND_NAMES[kind].removesuffix("_damaged"))
    if not t.cost[whole]:
        raise InputError(f"units.{KIND_NAMES[kind]}: the game has no {KIND_NAMES[whole]}")
    if unit.aircraft > t.aircraft[whole]:
        raise InputError(f"units.{KIND_NAMES[kind]}: holds more aircraft than a whole one")
    t.whole[kind], t.after_hit[whole] = whole, kind
    t.repair[kind], t.cap[kind] = unit.repair, t.cap[whole]
    t.cost[kind] = max(t.cost[whole] - unit.repair, 1)


def loss_order(t: Tables, names: list[str], rest: Iterable[int]) -> list[int]:
    """Every kind, in the order that it takes hits: those named, and then as in `rest`.

    For a two-hit unit "tank_damage" is its first hit and "tank" its second. A first hit that is
    not named comes just before the second, or before everything if it heals for free.
    """
    order = [kind for name in names for kind in _hits_named(t, name)]
    if not t.two_hit_units and Kind.BATTLESHIP not in map(_first_hit, names):
        order.insert(0, Kind.BATTLESHIP)
    return list(dict.fromkeys([*order, *map(int, rest)]))


def check_loss_order(names: Iterable[str]) -> None:
    """Refuse an entry that could have no effect, as an earlier one has placed all its units."""
    placed: dict[int, str] = {}
    for name in names:
        first_hit = _first_hit(name)
        kind = KIND_NAMES.find(name) if first_hit is None else first_hit
        damaged = f"{KIND_NAMES[kind]}_damaged"
        kinds = [kind]
        if first_hit is None and KIND_NAMES.knows(damaged):
            kinds.append(KIND_NAMES.find(damaged))
        if kinds[-1] in placed and kind in placed:
            raise InputError(
                f"{brief(name)} would have no effect after {brief(placed[kinds[-1]])}: an entry "
                "stands for every unit of its kind, so name each once, and a first hit first"
            )
        placed = dict.fromkeys(kinds, name) | placed


def _first_hit(name: str) -> int | None:
    """The kind of an entry such as "tank_damage"."""
    folded = fold(name)
    return KIND_NAMES.find(folded.removesuffix("damage")) if folded.endswith("damage") else None


def _hits_named(t: Tables, name: str) -> list[int]:
    if (kind := _first_hit(name)) is not None:
        return [] if t.after_hit[kind] == NONE else [kind]
    kind = KIND_NAMES.find(name)
    return [kind] if t.after_hit[kind] == NONE else [kind, int(t.after_hit[kind])]
