"""Writing a position into a state, refusing whatever the rules could not have produced."""

from collections.abc import Mapping

from warboard.configs.errors import InputError, within
from warboard.engine.anniversary.data.board import Board
from warboard.engine.anniversary.data.pieces import Piece, in_game, pieces_in, write_pieces
from warboard.engine.anniversary.data.position import Position, PowerPosition, RegionPosition
from warboard.engine.anniversary.data.vocabulary import (
    KIND_NAMES,
    PHASE_NAMES,
    TECH_NAMES,
    Powers,
)
from warboard.engine.anniversary.state import (
    MAX_SCHEDULE,
    MAX_UNITS,
    State,
    Tables,
)
from warboard.engine.anniversary.terms import (
    ALLIES,
    AXIS,
    LAND_UNITS,
    NONE,
    NOWHERE,
    Kind,
    Phase,
    Power,
    Stage,
)
from warboard.engine.compile.sets import has, only


def deploy(t: Tables, s: State, position: Position, board: Board) -> None:
    """Fill a zeroed state from a position that names every power and region."""
    if not position.resumable:
        raise InputError(
            "this position was taken part-way through a turn or after the end, and lacks what has "
            "moved; save a replay to continue from there"
        )
    clear(s)
    if position.board:
        _note_board(t, s, position.board)
    _count_units(t, s, position)
    _write_turn(t, s, position, board)
    for name, power in position.powers.items():
        with within(f"powers.{name}"):
            _write_power(t, s, name, power, board.powers)
    pieces: list[Piece] = []
    for index, (name, region) in enumerate(position.regions.items()):
        with within(f"regions.{name}"):
            _write_region(t, s, index, region, board.powers)
            pieces += pieces_in(t, s, index, region, board.powers)
    write_pieces(s, pieces)
    french = s.land[Power.FRANCE] or s.present[Power.FRANCE] or s.unplaced[Power.FRANCE].any()
    if s.france_fallen and (french or Power.FRANCE in (s.power, *s.original_owner)):
        raise InputError(
            "a fallen France has no turn, no unit and no territory, nor a claim to one"
        )


def _note_board(t: Tables, s: State, number: int) -> None:
    """Make a state on a generated board the one that its task would have."""
    board = s.board
    s.drawn, board.number = 1, number
    board.closed, board.sea, board.cities, board.goal = t.closed, t.sea, t.cities, t.goal
    board.ipc[:], board.capital[:] = t.ipc[: len(board.ipc)], t.capital


def clear(s: State) -> None:
    """Make a zeroed state an empty board."""
    s.head[:] = s.owner[:] = s.original_owner[:] = NONE
    s.free_unit = s.road_unit = s.order.transport = s.order.kind = NONE
    s.japanese_island = s.battle.region = s.battle.assault = NOWHERE
    s.order.origin = s.order.destination = s.order.via = NOWHERE


def _count_units(t: Tables, s: State, position: Position) -> None:
    forces = [force for region in position.regions.values() for force in region.units.values()]
    count = sum(n for force in forces for kind, n in force.items() if kind != "factory")
    count += sum(sum(power.unplaced.values()) for power in position.powers.values())
    count += bool(position.road_unit) + (0 if position.france_fallen else t.vichy_infantry)
    if count > MAX_UNITS:
        raise InputError(f"a game can have at most {MAX_UNITS} units")
    s.unit_count = count


def _write_power(t: Tables, s: State, name: str, power: PowerPosition, powers: Powers) -> None:
    index = powers.find(name)
    if index == Power.CHINA and (power.cash or power.tokens or power.technologies):  # B-CHN-1
        raise InputError("China has no money and no research")
    if power.aid and not t.aid_from_round[index]:
        raise InputError("aid: it cannot receive Lend-Lease")
    s.cash[index], s.aid[index], s.tokens[index] = power.cash, power.aid, power.tokens
    s.technologies[index] = sum({1 << TECH_NAMES.find(tech) for tech in power.technologies})
    s.turns_at_war[index] = min(power.turns_at_war, MAX_SCHEDULE - 1)
    _write_wars(t, s, name, power.at_war, powers)
    _write_unplaced(t, s, index, power.unplaced)


def _write_turn(t: Tables, s: State, position: Position, board: Board) -> None:
    order = list(t.order[: t.turn_count])
    with within("turn"):
        s.power = s.asked = in_game(t, position.turn, board.powers) if position.turn else order[0]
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
        with within("japanese_island"):
            s.japanese_island = board.names.find(position.japanese_island)
        if not has(t.deal_islands, s.japanese_island):
            raise InputError(f"japanese_island: no deal can grant {position.japanese_island}")
    if position.road_unit:
        s.road_unit = KIND_NAMES.find(position.road_unit)
        for_sale = has(t.for_sale[Power.CHINA] & LAND_UNITS, s.road_unit)
        if not for_sale or t.cost[s.road_unit] > t.road_unit_cost:
            raise InputError(f"road_unit: the Burma Road cannot bring any {position.road_unit}")
        if s.power != Power.CHINA or not Phase.PURCHASE < s.phase <= Phase.MOBILISE:
            raise InputError("road_unit: China holds one only from its purchase until it mobilises")


def _write_wars(t: Tables, s: State, name: str, enemies: list[str], powers: Powers) -> None:
    power = powers.find(name)
    for enemy in enemies:
        in_game(t, enemy, powers)
        if powers.side(enemy) == powers.side(name):
            raise InputError(f"cannot be at war with {enemy}, which is on its side")
    s.wars[power] = powers.mask(enemies)
    if not t.variant and s.wars[power] != t.playing & (ALLIES if has(AXIS, power) else AXIS):
        raise InputError("in the base game each power is at war with all of the other side")


def _write_unplaced(t: Tables, s: State, power: int, force: Mapping[str, int]) -> None:
    allowed = 1 << Kind.INFANTRY if power == Power.CHINA else t.for_sale[power]
    for name, count in force.items():
        if not has(allowed, KIND_NAMES.find(name)):
            raise InputError(f"unplaced: it cannot buy any {name}")
        s.unplaced[power, KIND_NAMES.find(name)] = count


def _write_region(t: Tables, s: State, index: int, region: RegionPosition, powers: Powers) -> None:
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
    owner = s.owner[index] = in_game(t, region.owner, powers)
    s.land[owner] |= only(index)
    if has(t.closed, index):
        if owner != Power.NEUTRAL or any(region.units.values()):
            raise InputError("a closed territory has no owner and no units")
    elif owner == Power.NEUTRAL and not has(t.strict_neutrals | t.pro_allied, index):
        raise InputError("is not one of the game's neutrals")
    if owner == Power.CHINA and not has(t.chinese_territories, index):  # B-CHN-3
        raise InputError("china can hold only Chinese territories")
    if region.original_owner:
        s.original_owner[index] = in_game(t, region.original_owner, powers)
    if s.original_owner[index] == Power.CHINA and not has(t.chinese_territories, index):
        raise InputError("china can be the original owner only of Chinese territories")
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
