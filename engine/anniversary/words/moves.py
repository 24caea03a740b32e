"""Why a move is illegal, and what would make it legal."""

from functools import cached_property
from typing import Any

from warboard.engine.anniversary import advice, relations
from warboard.engine.anniversary.data.board import Board
from warboard.engine.anniversary.data.export import UnitData, read_units
from warboard.engine.anniversary.data.records import settled
from warboard.engine.anniversary.movement import reach, transports
from warboard.engine.anniversary.state import MAX_RANGE, State, Tables
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    AXIS,
    CARRIER_AIRCRAFT,
    CARRIERS,
    LAND_UNITS,
    NONE,
    NOWHERE,
    Kind,
    Phase,
    Power,
    Status,
)
from warboard.engine.anniversary.words.plain import force_name, listing
from warboard.engine.anniversary.words.wording import piece, title, wait_before_war
from warboard.engine.compile.sets import has
from warboard.engine.game import Game

_ESCORT = (
    "enemy warships hold {zones}, so a landing from there needs an escort first: send a warship or "
    "an aircraft to attack them, and then order the landing"
)


class Obstacles:
    """The reasons for one moment of one game. Each method is asked only about what is illegal."""

    def __init__(self, game: Game) -> None:
        rules: Any = game.ruleset
        self.game = game
        self.t: Tables = rules._tables
        self.s: State = settled(game._state)
        self.board: Board = rules._board
        self.mover, self.attacking = self.title(self.s.power), self.s.phase == Phase.COMBAT_MOVE

    def title(self, power: int) -> str:
        return title(self.board, power)

    def own_units(self, region: int) -> list[UnitData]:
        return [u for u in read_units(self.s) if u.owner == self.s.power and u.region == region]

    @cached_property
    def stranded(self) -> list[advice.Stranded]:
        return advice.stranded_aircraft(self.game)

    def to_finishing(self) -> str:
        """B-NCM-7."""
        sentences = []
        for group in self.stranded:
            nearest = group.landings[:4] + ["farther"] * bool(group.landings[4:])
            ways = [f"fly to {listing(nearest, 'or')}"] if nearest else []
            if group.carriers:
                ways.append(f"bring a carrier from {listing(group.carriers, 'or')}")
            if group.new_carrier and self.s.phase == Phase.MOBILISE:
                ways.append("place a new carrier there")
            all_of = group.without_place == sum(group.units.values())
            which = "" if all_of else f"{group.without_place} of "
            if ways:
                aircraft = f"{which}{force_name(group.units)} in {group.region}"
                sentences.append(f"{aircraft} ({', or '.join(ways)})")
        named = f": {'; '.join(sentences)}" if sentences else ""
        return f"an aircraft that could be saved has not landed yet{named}"

    def to_leaving(self, origin: int) -> str:
        s, units = self.s, self.own_units(origin)
        if not units:
            return f"{self.mover} has no unit there"
        if has(s.dormant & s.land[s.power], origin):  # V-NEU-3
            return (
                f"a minor's units cannot move until it joins, in round {self.t.minors_join_round}"
            )
        if reason := self._unready(units, "units") or self._unescorted(origin, None):
            return reason
        if self.attacking:
            return (
                "no unit there has a legal move, as none can reach an attack: other moves wait for "
                "the noncombat move"
            )
        return "no unit there has a legal move, as none can reach a place where it may stop"

    def to_entering(self, origin: int, destination: int) -> str:
        """The reason of the whole power, or else of the unit that comes nearest to going."""
        if reason := self._closed_to_all(destination) or self._wrong_phase(destination):
            return reason
        if origin == destination:
            return "the units are there already"
        at_sea, aboard = has(self.t.sea, destination), has(self.t.sea, origin)

        def fitness(unit: UnitData) -> tuple[bool, int]:
            flies = has(AIRCRAFT, unit.kind)
            suited = flies or has(LAND_UNITS, unit.kind) != (at_sea and aboard)
            return suited, 0 if flies else 1 + int(self.t.move[unit.kind])

        ready = [unit for unit in self.own_units(origin) if self._is_ready(unit)]
        kinds = dict.fromkeys(unit.kind for unit in sorted(ready, key=fitness, reverse=True))
        craft = [kind for kind in kinds if has(AIRCRAFT, kind)]
        asked = [*list(kinds)[:1], *sorted(craft, key=lambda kind: -int(self.t.move[kind]))[:1]]
        return "; ".join(
            dict.fromkeys(self.to_sending(kind, origin, destination) for kind in asked)
        )

    def to_sending(self, kind: int, origin: int, destination: int) -> str:
        units = [unit for unit in self.own_units(origin) if unit.kind == kind]
        if not units:
            return f"{self.mover} has no {piece(kind)} in {self.board.names[origin]}"
        if reason := self._unready(units, piece(kind, 2)):
            return reason
        unit = min(filter(self._is_ready, units), key=lambda unit: unit.spent)
        if has(AIRCRAFT, kind):
            return self._to_flying(unit, destination)
        if not has(LAND_UNITS, kind):
            return self._to_sailing(unit, destination)
        if self.attacking and not has(self.t.combatants, kind):  # B-MOVE-5
            return f"{piece(kind, 2)} move only in the noncombat move"
        if unit.status & Status.BARRED and has(self.t.barred, destination):  # V-SET-4
            return (
                f"those {piece(kind, 2)} may not attack {self.board.names[destination]} in round 1"
            )
        if unit.aboard != NONE:
            return self._to_offloading(unit, destination)
        if has(self.t.sea, destination):
            return self._to_loading(unit, destination)
        return self._to_marching(unit, destination)

    def to_voyage(self, region: int) -> str:
        """B-TRN-6: of the transport that must go on with its combat move."""
        s = self.s
        zone = s.units[s.order.transport].region
        if not has(self.t.borders[zone], region):
            return f"the transport goes on a space at a time, from {self.board.names[zone]}"
        if has(s.hostile_sea & ~transports._escorted(self.t, s), region):
            return _ESCORT.format(zones=self.board.names[region])
        return "from there the transport could not end its move in an assault or an escorted battle"

    def _is_ready(self, unit: UnitData) -> bool:
        flown = self.attacking and has(AIRCRAFT, unit.kind) and unit.spent
        return not (flown or unit.status & Status.DONE or self._is_frozen(unit))

    def _is_frozen(self, unit: UnitData) -> bool:
        confined = has(LAND_UNITS, unit.kind) and relations.is_confined(self.t, self.s, unit.owner)
        return confined or bool(unit.status & Status.FROZEN)

    def _unready(self, units: list[UnitData], named: str) -> str | None:
        if any(map(self._is_ready, units)):
            return None
        if any(map(self._is_frozen, units)):  # V-POL-9
            return f"those {named} may not move until the United States is at war"
        return f"the {named} there have all moved or fought this turn"

    def _unescorted(self, origin: int, territory: int | None) -> str | None:
        names = self.board.names
        target = None if territory is None else names[territory]
        zones = advice.missing_escorts(self.game, names[origin], target)
        return _ESCORT.format(zones=listing(zones)) if zones else None

    def _at_peace_with(self, power: int) -> str:
        wait = wait_before_war(self.t, self.s, power)
        if not self.t.declare_from_round[self.s.power, power]:
            return (
                f"{self.mover} is at peace with {self.title(power)}, and cannot declare war on it"
            )
        must = f"{self.mover} must first declare war on {self.title(power)}, before its combat move"
        return f"{must} ({wait})" if wait else must

    def _closed_to_all(self, region: int) -> str | None:
        """The reasons of `relations`, which hold for every unit of the mover."""
        t, s, name = self.t, self.s, self.board.names[region]
        if has(t.closed, region):
            return "it is closed, and no unit may ever stop there"
        if has(s.open_sea | s.friendly | s.hostile | s.claimable, region):
            return None
        if s.power == Power.CHINA and not has(t.chinese_territories, region):  # B-CHN-6, V-CHN-2
            return "Chinese units stay in China's own territories"
        if has(t.sea, region):  # V-POL-5, V-POL-7
            american = t.borders[region] & s.land[Power.UNITED_STATES]
            at_peace = american and not has(s.wars[s.power], Power.UNITED_STATES)
            guard = Power.UNITED_STATES if at_peace else Power.UNITED_KINGDOM
            return f"to enter {name}, {self._at_peace_with(guard)}"
        owner = int(s.owner[region])
        if relations.is_confined(t, s, s.power):
            return "the United States stays at home until it is at war"
        if has(s.dormant, region):  # V-NEU-3
            return f"no Axis power enters a minor until it joins, in round {t.minors_join_round}"
        if owner == Power.NEUTRAL:
            return self._to_entering_neutral(region)
        if not has(relations.side_of(s.power), owner):
            wary = has(s.wars[s.power], owner)  # V-POL-5: of Japan in American land
            return (
                f"to enter {name}, {self._at_peace_with(Power.UNITED_KINGDOM if wary else owner)}"
            )
        if s.wars[s.power] and s.wars[owner]:  # V-POL-10
            return (
                "British units stay out of French territories other than France while Paris stands"
            )
        return f"{self.mover} and {self.title(owner)} share land only once both are at war"

    def _to_entering_neutral(self, region: int) -> str:
        t, s = self.t, self.s
        if has(t.strict_neutrals, region) and not has(t.neutral_attackers, s.power):  # V-NEU-1
            return f"it is neutral, and {self.mover} may not attack a neutral"
        if has(AXIS, s.power):  # V-POL-5
            return f"to enter a neutral, {self._at_peace_with(Power.UNITED_KINGDOM)}"
        if s.power == Power.UNITED_KINGDOM:  # V-POL-8
            return f"the deal leaves it to Japan until round {t.truce_ends_round}"
        return f"{self.mover} may enter it only once it is at war with Japan"  # V-POL-6

    def _wrong_phase(self, region: int) -> str | None:
        s = self.s
        if has(self.t.sea, region):
            return None
        if self.attacking and not has(s.hostile, region):
            return (
                "a combat move must end in a hostile space, unless it is a blitz: move there in "
                "the noncombat move"
            )
        if not self.attacking and not has(s.friendly | s.claimable, region):
            return "a noncombat move cannot end in hostile territory: attack it in the combat move"
        return None

    def _spaces(self, origin: int, destination: int, over: int) -> int | None:
        """The length of the shortest way that crosses only `over`, unless it is very long."""
        for steps in range(1, 2 * MAX_RANGE):
            if has(reach.fly(self.t, origin, steps, over), destination):
                return steps
        return None

    def _too_far(self, unit: Any, spaces: int | None, by: str) -> str | None:
        left = reach.range_of(self.t, self.s, unit)
        if spaces is not None and spaces <= left:
            return None
        distance = "out of reach" if spaces is None else f"{spaces} space{'s' * (spaces != 1)} away"
        return f"it is {distance} {by}, and the {piece(unit.kind)} can move {left}"

    def _to_marching(self, unit: UnitData, destination: int) -> str:
        t, s = self.t, self.s
        if reason := self._unescorted(unit.region, destination):
            return reason
        spaces = self._spaces(unit.region, destination, t.everywhere & ~t.sea & ~t.closed)
        if spaces is None:
            return "no way leads there by land: load the units on a transport first"
        if reason := self._too_far(unit, spaces, "by land"):
            return reason
        if has(s.claimable, destination) and spaces == 1:  # G-NEU-2
            return f"{piece(unit.kind, 2)} cannot be the first to enter a neutral"
        blitz = ", or with a tank an enemy's that is empty" if self.attacking else ""
        return f"the way there is blocked: the territory between must be a friendly one{blitz}"

    def _to_loading(self, unit: UnitData, zone: int) -> str:
        s, name = self.s, self.board.names[zone]
        if not has(self.t.borders[unit.region], zone):
            return "land units board a transport only in a sea zone next to them"
        if has(s.hostile_sea, zone):
            return f"nothing can load while enemy warships are in {name}"
        ships = (u for u in read_units(s) if (u.kind, u.region) == (Kind.TRANSPORT, zone))
        if not any(has(s.friends, ship.owner) for ship in ships):
            return f"{name} has no friendly transport: sail one there first"
        if self.attacking:
            return self._unescorted(unit.region, None) or (
                "in the combat move troops board only their own transport, if it has room and can "
                "then land them in an assault: otherwise load them in the noncombat move"
            )
        return (
            f"no transport in {name} can take it: one carries a land unit and an infantry, and "
            "loads no more once it has offloaded or fought"
        )

    def _to_offloading(self, unit: UnitData, destination: int) -> str:
        if has(self.t.sea, destination):
            return "cargo goes where its transport does, so move the transport"
        if reason := self._unescorted(unit.region, destination):
            return reason
        if not has(self.t.borders[unit.region], destination):
            return "cargo lands only next to its transport: sail that to the coast first"
        if has(self.s.hostile_sea, unit.region) and not self.attacking:
            return "nothing can offload while enemy warships are in the zone"
        if (target := self.s.units[unit.aboard].target) not in (NOWHERE, destination):
            return (
                f"a transport offloads into one territory a turn, here {self.board.names[target]}"
            )
        return "its transport has fought or finished, or is an ally's that it boarded this turn"

    def _to_flying(self, unit: UnitData, destination: int) -> str:
        t, s, name = self.t, self.s, piece(unit.kind)
        if reason := self._too_far(
            unit, self._spaces(unit.region, destination, t.everywhere), "by air"
        ):
            return reason
        spaces = self._spaces(unit.region, destination, s.open_sky)
        if reason := self._too_far(unit, spaces, "without crossing neutral or forbidden regions"):
            return reason
        if has(t.sea & ~s.open_sky, destination):  # V-MAP-6
            return (
                "Allied aircraft enter the Baltic only once the Allies hold a side of its straits"
            )
        if not has(s.may_stop, destination):  # V-POL-9
            return (
                "the neutral United States stays in its own territories and the zones beside them"
            )
        if not self.attacking and has(t.sea, destination):
            if not has(CARRIER_AIRCRAFT, unit.kind):
                return f"a {name} cannot land on a carrier"
            return f"no carrier there, or able to come, would have a place for the {name}"
        if not self.attacking:
            return "aircraft land only in territory that was friendly when the turn began"
        if has(s.taken, destination) or has(t.sea & ~s.enemy_ships, destination):
            return "there is nothing to attack there: other flights wait for the noncombat move"
        if not t.attack[unit.kind]:
            return f"the {name} cannot attack, and has no paratrooper to drop from a city in range"
        escort = ", or would leave transports unescorted" * has(s.hostile_sea, unit.region)
        aircraft: Any = unit
        left = reach.range_of(t, s, aircraft) - (spaces or 0)
        return f"with {left} of its range left, the {name} would have nowhere to land{escort}"

    def _to_sailing(self, unit: Any, zone: int) -> str:
        t, s, name = self.t, self.s, piece(unit.kind)
        if not has(t.sea, zone):
            return f"the {name} stays at sea: to attack a coast, land troops on it"
        if reason := self._too_far(unit, self._spaces(unit.region, zone, t.sea), "by sea"):
            return reason
        if unit.target != NOWHERE or (unit.spent and has(s.hostile_sea, unit.region)):
            return "a transport stops once it has offloaded, or has met enemy warships"
        stops = s.hunted_sea if unit.kind == Kind.SUBMARINE else s.hostile_sea
        if not has(reach.sail(t, s, unit.region, reach.range_of(t, s, unit), stops), zone):
            return "the way there is barred by enemy warships, a closed canal or a forbidden zone"
        if not has(s.may_stop, zone):  # V-POL-9
            return "the neutral United States stays in the zones beside its own territories"
        if has(s.hostile_sea, zone) and not self.attacking:
            return "a noncombat move cannot enter a zone with enemy warships: attack them first"
        if unit.kind == Kind.TRANSPORT:
            if has(s.hostile_sea, zone):  # B-MOVE-11
                return _ESCORT.format(zones=self.board.names[zone])
            return (
                "a transport's combat move must end in an assault: else wait for the noncombat move"
            )
        if (
            self.attacking
            and not has(s.enemy_ships, unit.region)
            and not has(
                (s.enemy_ships if t.attack[unit.kind] else s.hostile_sea) | s.assault_zones, zone
            )
        ):
            return "there is nothing to attack there: other voyages wait for the noncombat move"
        if has(CARRIERS, unit.kind) or not has(s.hostile_sea, unit.region):
            return "an aircraft would then have no carrier to land on: land it first, or stay"
        return "transports there would be left without an escort, or an aircraft without a carrier"
