"""Writing a position into a state, refusing whatever the rules could not have produced."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from warboard.configs.errors import InputError
from warboard.configs.schema import within
from warboard.engine.anniversary.data.board import Board
from warboard.engine.anniversary.data.position import Position, RegionPosition
from warboard.engine.anniversary.data.tables import powers_mask, side_name
from warboard.engine.anniversary.data.vocabulary import (
    KIND_NAMES,
    PHASE_NAMES,
    POWER_NAMES,
    TECH_NAMES,
)
from warboard.engine.anniversary.machinery.sets import has, only
from warboard.engine.anniversary.state import (
    MAX_REGIONS,
    MAX_SCHEDULE,
    MAX_UNITS,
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
    Phase,
    Power,
    Stage,
    Status,
)

Forces = Mapping[str, Mapping[str, int]]


@dataclass(eq=False)
class Piece:
    kind: int
    owner: int
    region: int
    status: int = 0
    holder: "Piece | None" = None
    aboard: list["Piece"] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{KIND_NAMES[self.kind]} of {POWER_NAMES[self.owner]}"

    def take_aboard(self, piece: "Piece") -> None:
        self.aboard.append(piece)
        piece.holder = self


def deploy(t: Tables, s: State, position: Position, board: Board) -> None:
    """Fill a zeroed state from a position that names every power and region."""
    if not position.resumable:
        raise InputError(
            "this position was taken part-way through a turn or after the end, and lacks what has "
            "moved; save a replay to continue from there"
        )
    clear(s)
    _write_turn(t, s, position, board)
    for name, power in position.powers.items():
        with within(f"powers.{name}"):
            index = POWER_NAMES.find(name)
            s.cash[index], s.aid[index], s.tokens[index] = power.cash, power.aid, power.tokens
            s.technologies[index] = sum({1 << TECH_NAMES.find(tech) for tech in power.technologies})
            s.turns_at_war[index] = min(power.turns_at_war, MAX_SCHEDULE - 1)
            _write_wars(t, s, name, power.at_war)
            _write_unplaced(t, s, index, power.unplaced)
    pieces: list[Piece] = []
    for index, (name, region) in enumerate(position.regions.items()):
        with within(f"regions.{name}"):
            _write_region(t, s, index, region)
            pieces += _pieces_in(t, s, index, region)
        if len(pieces) > MAX_UNITS:
            break
    vichy = 0 if s.france_fallen else t.vichy_infantry
    s.unit_count = min(len(pieces) + int(s.unplaced.sum()) + (s.road_unit != NONE) + vichy, 2**14)
    if s.unit_count > MAX_UNITS:
        raise InputError(f"a game can have at most {MAX_UNITS} units")
    write_pieces(s, pieces)
    french = s.land[Power.FRANCE] or s.present[Power.FRANCE] or s.unplaced[Power.FRANCE].any()
    if s.france_fallen and (french or Power.FRANCE in (s.power, *s.original_owner)):
        raise InputError(
            "a fallen France has no turn, no unit and no territory, nor a claim to one"
        )


def clear(s: State) -> None:
    """Make a zeroed state an empty board."""
    s.head[:] = s.owner[:] = s.original_owner[:] = NONE
    s.free_unit = s.road_unit = s.order.transport = s.order.kind = NONE
    s.japanese_island = s.battle.region = s.battle.assault = NOWHERE
    s.order.origin = s.order.destination = s.order.via = NOWHERE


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


def _in_game(t: Tables, name: str) -> int:
    power = POWER_NAMES.find(name)
    if power != Power.NEUTRAL and not has(t.playing, power):
        raise InputError(f"{name} is not in this game")
    return power


def _write_turn(t: Tables, s: State, position: Position, board: Board) -> None:
    order = list(t.order[: t.turn_count])
    with within("turn"):
        s.power = s.asked = _in_game(t, position.turn) if position.turn else order[0]
    s.turn = order.index(s.power if s.power in order else Power.UNITED_STATES)
    s.phase, s.stage = PHASE_NAMES.find(position.phase), Stage.BEGIN_TURN
    if s.phase == Phase.COMBAT:
        raise InputError("phase: battles come from moves, so start at combat_move")
    if s.power not in order and s.phase not in (
        Phase.COMBAT_MOVE,
        Phase.NONCOMBAT_MOVE,
        Phase.MOBILISE,
    ):
        raise InputError("turn: china has only the combat move, the noncombat move and mobilise")
    if position.round > t.max_rounds:
        raise InputError(f"round: the game ends with round {t.max_rounds}")
    s.round_number, s.turns, s.lent = position.round, position.turns, position.lent
    s.france_fallen = position.france_fallen
    s.dice[: len(position.dice)], s.dice_scripted = position.dice, len(position.dice)
    if position.japanese_island:
        s.japanese_island = board.names.find(position.japanese_island)
        if not has(t.deal_islands, s.japanese_island):
            raise InputError(f"japanese_island: no deal can grant {position.japanese_island}")
    if position.road_unit:
        s.road_unit = KIND_NAMES.find(position.road_unit)
        for_sale = has(t.for_sale[Power.CHINA] & LAND_UNITS, s.road_unit)
        if not for_sale or t.cost[s.road_unit] > t.road_unit_cost:
            raise InputError(f"road_unit: the Burma Road cannot bring a {position.road_unit}")
        if s.power != Power.CHINA or not Phase.PURCHASE < s.phase <= Phase.MOBILISE:
            raise InputError("road_unit: China holds one only from its purchase until it mobilises")


def _write_wars(t: Tables, s: State, name: str, enemies: list[str]) -> None:
    power = POWER_NAMES.find(name)
    for enemy in enemies:
        _in_game(t, enemy)
        if side_name(enemy) == side_name(name):
            raise InputError(f"cannot be at war with {enemy}, which is on its side")
    s.wars[power] = powers_mask(enemies)
    if not t.variant and s.wars[power] != t.playing & (ALLIES if has(AXIS, power) else AXIS):
        raise InputError("in the base game each power is at war with all of the other side")


def _write_unplaced(t: Tables, s: State, power: int, force: Mapping[str, int]) -> None:
    allowed = 1 << Kind.INFANTRY if power == Power.CHINA else t.for_sale[power]
    for name, count in force.items():
        if not has(allowed, KIND_NAMES.find(name)):
            raise InputError(f"unplaced: it cannot buy a {name}")
        s.unplaced[power, KIND_NAMES.find(name)] = count


def _write_region(t: Tables, s: State, index: int, region: RegionPosition) -> None:
    if has(t.sea, index):
        if (
            region.owner
            or region.original_owner
            or region.damage
            or region.fortification
            or region.dormant
        ):
            raise InputError("a sea zone has no owner, damage or fortification")
        return
    if region.owner is None:
        raise InputError("a territory needs an owner, unless it is closed or listed as a neutral")
    owner = s.owner[index] = _in_game(t, region.owner)
    s.land[owner] |= only(index)
    if has(t.closed, index):
        if owner != Power.NEUTRAL or any(region.units.values()):
            raise InputError("a closed territory has no owner and no units")
    elif owner == Power.NEUTRAL and not has(t.strict_neutrals | t.pro_allied, index):
        raise InputError("is not one of the game's neutrals")
    if region.original_owner:
        s.original_owner[index] = _in_game(t, region.original_owner)
    if any("factory" in force for force in region.units.values()):
        factories = {
            name: force["factory"] for name, force in region.units.items() if "factory" in force
        }
        if factories != {region.owner: 1}:
            raise InputError("can hold one factory, which belongs to its owner")
        s.factories |= only(index)
    produces = has(s.factories, index) or (t.variant and has(t.cities, index))
    if region.damage > (2 * t.ipc[index] if produces else 0):  # B-SBR-3
        raise InputError("damage needs a factory, and is at most twice the territory's value")
    s.damage[index] = region.damage
    if region.fortification and not t.fortified_borders[index]:
        raise InputError("the config has no fortification here")
    s.fortifications |= bool(region.fortification) << index
    if region.dormant and not (t.variant and owner == Power.GERMANY):
        raise InputError("only one of Germany's minors can be dormant")
    s.dormant |= region.dormant << index


def _pieces_in(t: Tables, s: State, index: int, region: RegionPosition) -> list[Piece]:
    pieces = []
    for owner, force in region.units.items():
        for name, count in force.items():
            piece = Piece(KIND_NAMES.find(name), _in_game(t, owner), index)
            _check_place(t, s, piece)
            if piece.kind != Kind.FACTORY:
                pieces += [Piece(piece.kind, piece.owner, index) for _ in range(count)]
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


def _check_place(t: Tables, s: State, piece: Piece) -> None:
    kind, region = piece.kind, piece.region
    if not has(t.in_use, kind) or (has(DAMAGED, kind) and not t.two_hit_units):
        raise InputError(f"this game has no {KIND_NAMES[kind]}")
    if piece.owner == Power.CHINA and not has(t.chinese_territories | t.china_may_enter, region):
        raise InputError("Chinese units cannot be here")
    if has(t.sea, region):
        if piece.owner == Power.NEUTRAL or not has(SHIPS | LAND_UNITS | CARRIER_AIRCRAFT, kind):
            raise InputError(f"a {piece} cannot be at sea")
    elif has(SHIPS, kind):
        raise InputError(f"a {piece} cannot be on land")
    elif not _allied(piece.owner, s.owner[region]):
        raise InputError(f"a {piece} cannot be in a territory of {POWER_NAMES[s.owner[region]]}")


def _allied(one: int, other: int) -> bool:
    return any(has(side, one) and has(side, other) for side in (AXIS, ALLIES, 1 << Power.NEUTRAL))


def _named(pieces: list[Piece], forces: Forces, key: str) -> Iterator[Piece]:
    """Distinct pieces that make up `forces`."""
    for owner, force in forces.items():
        for name, count in force.items():
            wanted = KIND_NAMES.find(name), POWER_NAMES.find(owner)
            found = [piece for piece in pieces if (piece.kind, piece.owner) == wanted]
            if len(found) < count:
                raise InputError(f"{key}: names more {name} of {owner} than `units` has")
            yield from found[:count]


def _mark(pieces: list[Piece], forces: Forces, status: Status, kinds: int) -> None:
    for piece in _named(pieces, forces, status.name.lower()):
        if not has(kinds, piece.kind):
            raise InputError(f"a {piece} cannot be {status.name.lower()}")
        piece.status |= status


def _free_places(t: Tables, pieces: list[Piece], owner: int) -> int:
    """As `landing.free_places`."""
    own = [piece for piece in pieces if piece.owner == owner]
    places = sum(
        t.aircraft[ship.kind] - len(ship.aboard) for ship in own if has(CARRIERS, ship.kind)
    )
    return places - sum(has(AIRCRAFT, piece.kind) and not piece.holder for piece in own)


def _fits(t: Tables, pieces: list[Piece], piece: Piece, ship: Piece) -> bool:
    if not _allied(piece.owner, ship.owner):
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
        loose.remove(ship)
        for piece in list(_named(loose, hold.aboard, "holds")):
            if not _fits(t, pieces, piece, ship):
                raise InputError(f"holds: a {piece} does not fit aboard that {ship}")
            loose.remove(piece)
            ship.take_aboard(piece)
    # Other land units go first, as infantry fits beside anything.
    for piece in sorted(loose, key=lambda piece: has(FOOT, piece.kind)):
        aircraft = has(AIRCRAFT, piece.kind)
        if has(SHIPS, piece.kind) or (aircraft and _free_places(t, pieces, piece.owner) >= 0):
            continue
        ships = [
            ship
            for ship in loose
            if _fits(t, pieces, piece, ship)
            and not (aircraft and _free_places(t, pieces, ship.owner) <= 0)
        ]
        if not ships:
            raise InputError(f"no ship has room for a {piece}")
        min(ships, key=lambda ship: ship.owner != piece.owner).take_aboard(piece)
