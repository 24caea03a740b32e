"""The units of a position: where each may stand, what is aboard what, and their records."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from warboard.configs.errors import InputError
from warboard.engine.anniversary.data.position import RegionPosition
from warboard.engine.anniversary.data.vocabulary import (
    KIND_NAMES,
    Powers,
)
from warboard.engine.anniversary.state import (
    MAX_REGIONS,
    UNIT,
    State,
    Tables,
)
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    ALLIES,
    AXIS,
    CARRIER_AIRCRAFT,
    CARRIERS,
    DAMAGED,
    FOOT,
    LAND_UNITS,
    NONE,
    NOWHERE,
    OWNERS,
    SHIPS,
    Kind,
    Power,
    Status,
)
from warboard.engine.compile.sets import has, only

Forces = Mapping[str, Mapping[str, int]]


@dataclass(eq=False)
class Piece:
    kind: int
    owner: int
    region: int
    status: int = 0
    holder: "Piece | None" = None
    owner_name: str = ""  # for messages
    aboard: list["Piece"] = field(default_factory=list)

    def __str__(self) -> str:
        return f"the {KIND_NAMES[self.kind]} of {self.owner_name}"

    def take_aboard(self, piece: "Piece") -> None:
        self.aboard.append(piece)
        piece.holder = self


def in_game(t: Tables, name: str, powers: Powers) -> int:
    power = powers.find(name)
    if power != Power.NEUTRAL and not has(t.playing, power):
        raise InputError(f"{name} is not in this game")
    return power


def write_pieces(s: State, pieces: list[Piece]) -> None:
    numbers: dict[Piece | None, int] = {piece: number for number, piece in enumerate(pieces)}
    numbers[None] = NONE
    columns: dict[str, list[int]] = {name: [] for name in UNIT.names or ()}
    present = [0] * OWNERS
    heads = [NONE] * MAX_REGIONS
    for number, piece in enumerate(pieces):
        first_aboard, second_aboard, *_ = (*piece.aboard, None, None)
        values = {
            **{"number": number, "next": heads[piece.region], "previous": NONE},
            **{"kind": piece.kind, "owner": piece.owner, "status": piece.status, "spent": 0},
            **{"region": piece.region, "came_from": NOWHERE, "target": NOWHERE},
            "aboard": numbers[piece.holder],
            "first": numbers[first_aboard],
            "second": numbers[second_aboard],
        }
        for name, value in values.items():
            columns[name].append(value)
        if heads[piece.region] != NONE:
            columns["previous"][heads[piece.region]] = number
        heads[piece.region] = number
        present[piece.owner] |= only(piece.region)
    units: Any = s.units
    for name, column in columns.items():
        units.records[name][: len(pieces)] = column
    s.head[:], s.unit_top = heads, len(pieces)
    for owner, regions in enumerate(present):
        s.present[owner] = regions


def pieces_in(
    t: Tables, s: State, index: int, region: RegionPosition, powers: Powers
) -> list[Piece]:
    pieces = []
    for owner, force in region.units.items():
        for name, count in force.items():
            piece = Piece(KIND_NAMES.find(name), in_game(t, owner, powers), index, owner_name=owner)
            _check_place(t, s, piece, region.owner)
            if piece.kind != Kind.FACTORY:
                pieces += [replace(piece, aboard=[]) for _ in range(count)]
    if has(t.sea, index):
        _stow(t, pieces, region)
    elif region.holds:
        raise InputError("holds: only ships have any")
    _mark(pieces, region.repairing, Status.REPAIRING, DAMAGED)
    if s.round_number == 1:
        _mark(pieces, region.barred, Status.BARRED, LAND_UNITS)
    if t.variant and not s.wars[Power.UNITED_STATES]:
        if set(region.frozen) - {"united_states"}:
            raise InputError("frozen: applies only to the neutral United States")
        _mark(pieces, region.frozen, Status.FROZEN, SHIPS | AIRCRAFT)
    return pieces


def _check_place(t: Tables, s: State, piece: Piece, host: str | None) -> None:
    kind, region = piece.kind, piece.region
    if not has(t.in_use, kind) or (has(DAMAGED, kind) and not t.two_hit_units):
        raise InputError(f"this game has no {KIND_NAMES[kind]}")
    if piece.owner == Power.CHINA and not has(t.chinese_territories | t.china_may_enter, region):
        raise InputError("Chinese units cannot be here")
    if has(t.sea, region):
        if piece.owner == Power.NEUTRAL or not has(SHIPS | LAND_UNITS | CARRIER_AIRCRAFT, kind):
            raise InputError(f"{piece} cannot be at sea")
    elif has(SHIPS, kind):
        raise InputError(f"{piece} cannot be on land")
    elif not _allied(piece.owner, s.owner[region]):
        raise InputError(f"{piece} cannot be in a territory of {host}")


def _allied(one: int, other: int) -> bool:
    return any(has(side, one) and has(side, other) for side in (AXIS, ALLIES, 1 << Power.NEUTRAL))


def _named(pieces: list[Piece], forces: Forces, key: str) -> Iterator[Piece]:
    """Distinct pieces that make up `forces`."""
    for owner, force in forces.items():
        for name, count in force.items():
            wanted = KIND_NAMES.find(name), owner
            found = [piece for piece in pieces if (piece.kind, piece.owner_name) == wanted]
            if len(found) < count:
                raise InputError(f"{key}: names more {name} of {owner} than `units` has")
            yield from found[:count]


def _mark(pieces: list[Piece], forces: Forces, status: Status, kinds: int) -> None:
    for piece in _named(pieces, forces, status.name.lower()):
        if not has(kinds, piece.kind):
            raise InputError(f"{piece} cannot be {status.name.lower()}")
        piece.status |= status


def _free_places(t: Tables, pieces: list[Piece]) -> Counter[int]:
    """For each owner, the places on its carriers less its aircraft that are no ally's guests."""
    places: Counter[int] = Counter()
    for piece in pieces:
        if has(CARRIERS, piece.kind):
            places[piece.owner] += int(t.aircraft[piece.kind]) - len(piece.aboard)
        elif has(AIRCRAFT, piece.kind) and not piece.holder:
            places[piece.owner] -= 1
    return places


def _fits(t: Tables, piece: Piece, ship: Piece) -> bool:
    if not has(SHIPS, ship.kind) or not _allied(piece.owner, ship.owner):
        return False
    if has(LAND_UNITS, piece.kind):  # B-TRN-1
        heavy = sum(not has(FOOT, cargo.kind) for cargo in (piece, *ship.aboard))
        return ship.kind == Kind.TRANSPORT and len(ship.aboard) < 2 and heavy < 2
    guest = has(AIRCRAFT, piece.kind) and piece.owner != ship.owner
    return guest and len(ship.aboard) < t.aircraft[ship.kind]


def _stow(t: Tables, pieces: list[Piece], region: RegionPosition) -> None:
    """Put every land unit on a transport, and every aircraft without room on an ally's carrier."""
    loose = list(pieces)
    for hold in region.holds:
        (ship,) = _named(loose, {hold.owner: {hold.unit: 1}}, "holds")
        if ship.kind != Kind.TRANSPORT and not has(CARRIERS, ship.kind):
            raise InputError(f"holds: {ship} is neither a transport nor a carrier")
        loose.remove(ship)
        for piece in list(_named(loose, hold.aboard, "holds")):
            if not _fits(t, piece, ship):
                raise InputError(f"holds: {piece} does not fit aboard {ship}")
            loose.remove(piece)
            ship.take_aboard(piece)
    places = _free_places(t, pieces)
    # Other land units go first, as infantry fits beside anything.
    for piece in sorted(loose, key=lambda piece: has(FOOT, piece.kind)):
        aircraft = has(AIRCRAFT, piece.kind)
        if has(SHIPS, piece.kind) or (aircraft and places[piece.owner] >= 0):
            continue
        ships = [
            ship
            for ship in loose
            if (not aircraft or places[ship.owner] > 0) and _fits(t, piece, ship)
        ]
        if not ships:
            raise InputError(f"no ship has room for {piece}")
        ship = min(ships, key=lambda ship: ship.owner != piece.owner)
        ship.take_aboard(piece)
        if aircraft:
            places[ship.owner] -= 1
            places[piece.owner] += 1
