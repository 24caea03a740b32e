"""A position as the power that is being asked sees it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from warboard.configs.errors import InputError
from warboard.engine.anniversary.data.records import settled
from warboard.engine.anniversary.data.vocabulary import (
    KIND_NAMES,
    TECH_NAMES,
    parse_force,
    say_force,
)
from warboard.engine.anniversary.odds import battle_odds
from warboard.engine.anniversary.orders.base import Force, find, named, reach
from warboard.engine.anniversary.orders.dialogue import Dialogue
from warboard.engine.anniversary.orders.distances import WAYS, distances
from warboard.engine.anniversary.orders.economy import Place, prices_for
from warboard.engine.anniversary.orders.landings import Land
from warboard.engine.anniversary.orders.language import language
from warboard.engine.anniversary.orders.moves import MOVE_PHASES, Move
from warboard.engine.anniversary.ruleset import AnniversaryRuleset, anniversary_rules
from warboard.engine.anniversary.state import State
from warboard.engine.anniversary.terms import (
    AXIS,
    FIRST_KIND,
    FIRST_POWER,
    LAND_UNITS,
    NOWHERE,
    SHIPS,
    Kind,
    Phase,
    Power,
    Stage,
    Tech,
    Verb,
)
from warboard.engine.compile.sets import each, has
from warboard.engine.game import Game
from warboard.engine.notation.language import Written
from warboard.engine.notation.order import RefusedOrderError


@dataclass(frozen=True)
class Region:
    """A territory or a sea zone, as it stood when it was asked for."""

    name: str
    sea: bool
    ipc: int
    city: bool
    borders: tuple[str, ...]
    owner: str | None
    factory: bool
    damage: int
    units: dict[str, Counter[str]]  # by power
    own: Counter[str]
    enemy: Counter[str]  # what would defend it against an attack


@dataclass(frozen=True)
class Odds:
    """Of a battle fought to its end."""

    wins: float
    captures: float  # it wins with a land unit left
    ipc_swing: float  # the worth that the defender loses, less what the attacker does


class Situation:
    """What an agent needs to choose its orders. A force is a `Counter` of the kinds' names.

    Given to a method of an `OrderAgent`, it is up to date again after each order.
    """

    def __init__(self, game: Game) -> None:
        self.ruleset: AnniversaryRuleset = anniversary_rules(game.ruleset)
        self._board, self._t = self.ruleset._board, self.ruleset._tables
        self.notes: dict[str, Any] = {}
        self._show(game.clone())

    def _show(self, game: Game) -> None:
        self._game = game
        self._s: State = settled(game._state)
        self._regions: dict[int, Region] = {}
        vars(self).pop("_units", None)

    @property
    def game(self) -> Game:
        """A copy of the game, to plan on."""
        return self._game.clone()

    @property
    def seed(self) -> int:
        """For random choices: an agent that draws only on it plays reproducibly."""
        return self._game.seed

    @property
    def round(self) -> int:
        return self._game.round

    @property
    def phase(self) -> Phase:
        return Phase(self._s.phase)

    @property
    def power(self) -> str:
        """Who is being asked."""
        return self._board.powers[self._s.asked]

    @property
    def cash(self) -> int:
        return int(self._s.cash[self._s.asked])

    @property
    def unplaced(self) -> Counter[str]:
        return named(Counter(dict(enumerate(self._s.unplaced[self._s.asked].tolist()))))

    @property
    def enemies(self) -> list[str]:
        """The powers with which it is at war."""
        return [self._board.powers[power] for power in each(self._s.wars[self._s.asked])]

    @property
    def declarable(self) -> list[str]:
        """The powers on which it may declare war now."""
        d = Dialogue(self._game)
        if d.asks(Stage.OFFER_DEAL):
            d.say(Verb.DONE)
        offered = d.offered() if d.asks(Stage.DECLARE) else []
        return [
            self._board.powers[answer - FIRST_POWER] for answer in offered if answer != Verb.DONE
        ]

    @property
    def prices(self) -> dict[str, int]:
        """What it may buy in this game, and at what price."""
        return prices_for(self._t, self._s, self._s.asked)

    @property
    def room(self) -> dict[str, int]:
        """B-MOB-2, B-TECH-8, V-PRO-1: what each of its sites can still produce this turn."""
        t, s, power = self._t, self._s, self._s.asked
        improved = has(s.technologies[power], Tech.INCREASED_FACTORY_PRODUCTION)
        sites = (s.factories | (t.cities if t.variant else 0)) & s.land[power] & ~s.dormant
        if s.phase == Phase.MOBILISE:
            sites &= s.sites
        left = t.ipc + 2 * (improved & (t.ipc >= 3)) - s.damage - s.produced
        return {self._board.names[site]: max(int(left[site]), 0) for site in each(sites)}

    @property
    def focus(self) -> str | None:
        """Where the battle is being fought, or the island that the deal asks for."""
        s = self._s
        region = s.order.destination if s.stage == Stage.ANSWER_DEAL else s.battle.region
        return None if region == NOWHERE else self._board.names[region]

    def region(self, name: str) -> Region:
        index = find(self._board.names, name)
        if index not in self._regions:
            self._regions[index] = self._read_region(index)
        return self._regions[index]

    def territories(self, *powers: str) -> list[str]:
        """Those that any of `powers` holds; by default its own."""
        owners = {find(self._board.powers, power) for power in powers} or {self._s.asked}
        return self._board.listed(sum(self._s.land[owner] for owner in owners))

    def distance(self, origin: str, to: str | Iterable[str], by: str = "land") -> float:
        """The fewest steps by "land", "sea" or "air" to a region or to the nearest of several.

        It ignores who is in the way, and is infinite if there is none.
        """
        steps, names = distances(self.ruleset, WAYS[find(WAYS, by)]), self._board.names
        ends = [find(names, name) for name in ([to] if isinstance(to, str) else to)]
        return float(steps[find(names, origin), ends].min(initial=np.inf))

    def targets(self) -> list[str]:
        """In a move phase, the territories that it may attack, however far off."""
        return self._board.listed(self._s.hostile & ~self._s.taken if self._moving else 0)

    def origins(self) -> list[str]:
        """In a move phase, the regions from which something can move."""
        d = Dialogue(self._game)
        return self._places(d) if self._moving and (d.given or d.asks(Stage.FROM)) else []

    def destinations(self, origin: str) -> list[str]:
        """Where something in `origin` can go in one move, on any mission."""
        index = find(self._board.names, origin)
        if self._board.names[index] not in self.origins():
            return []
        d = Dialogue(self._game)
        d.say(index)
        return self._places(d)

    def movable(self, origin: str, destination: str) -> Counter[str]:
        """The most that one `Move` can take."""
        return reach(self._game, Move(origin, destination))

    def landable(self, origin: str, destination: str) -> Counter[str]:
        """The most that one `Land` can take."""
        return reach(self._game, Land(origin, destination))

    def placeable(self, region: str) -> Counter[str]:
        """The most that one `Place` can put there."""
        return reach(self._game, Place(region))

    def refusal(self, order: Written) -> str | None:
        """Why an order would be refused, or None."""
        try:
            language(self.ruleset).rehearse_in_phase(self._game, order)
        except RefusedOrderError as error:
            return str(error)
        return None

    def odds(self, target: str, force: Force = "", runs: int = 200) -> Odds:
        """Of an attack on `target` by `force` and by its own units that are there already.

        A fortification that stands is taken to count, and a bombardment is not.
        """
        region, t, s = self.region(target), self._t, self._s
        index = self._board.names.find(target)
        absent = 1 << Kind.TRANSPORT_PLANE | (LAND_UNITS if region.sea else SHIPS)
        fighting = t.combatants & ~absent
        flak = 0 if region.sea else 1 << Kind.AA_GUN
        attackers = _among(Counter(parse_force(force)) + region.own, fighting)
        defenders = _among(region.enemy, fighting | flak)
        if not attackers or not defenders:
            return Odds(float(bool(attackers)), float(bool(_among(attackers, LAND_UNITS))), 0.0)
        technologies = tuple(TECH_NAMES[tech] for tech in each(s.technologies[s.asked]))
        ground = has(s.fortifications, index), has(t.one_round, index)
        forces = say_force(attackers), say_force(defenders)
        try:
            return _odds(self.ruleset, *forces, technologies, *ground, runs)
        except InputError as error:
            raise InputError(f"the odds in {region.name}: {error}") from None

    @property
    def _moving(self) -> bool:
        return self._s.phase in MOVE_PHASES and self._s.asked == self._s.power

    def _places(self, d: Dialogue) -> list[str]:
        return [self._board.names[answer] for answer in d.offered() if answer < FIRST_KIND]

    @cached_property
    def _units(self) -> tuple[np.ndarray, np.ndarray]:
        units = np.asarray(self._game._state["units"][0, : self._s.unit_top])
        return units["region"].copy(), np.column_stack([units["owner"], units["kind"]])

    def _read_region(self, index: int) -> Region:
        s, facts, (places, pieces) = self._s, self._board.regions[index], self._units
        units: dict[str, Counter[str]] = {}
        enemy: Counter[str] = Counter()
        counts = Counter(map(tuple, pieces[places == index].tolist()))
        for (owner, kind), count in sorted(counts.items()):
            units.setdefault(self._board.powers[owner], Counter())[KIND_NAMES[kind]] = count
            rival = owner == Power.NEUTRAL or has(AXIS, owner) != has(AXIS, s.asked)
            if has(s.wars[s.asked], owner) if facts.sea else rival:  # V-POL-12
                enemy[KIND_NAMES[kind]] += count
        return Region(
            name=self._board.names[index],
            sea=facts.sea,
            ipc=facts.ipc,
            city=bool(facts.city),
            borders=self._board.neighbours[index],
            owner=None if facts.sea else self._board.powers[s.owner[index]],
            factory=has(s.factories, index),
            damage=int(s.damage[index]),
            units=units,
            own=Counter(units.get(self.power, {})),
            enemy=enemy,
        )


def _among(force: Counter[str], kinds: int) -> Counter[str]:
    return Counter({name: n for name, n in force.items() if has(kinds, KIND_NAMES.find(name))})


@lru_cache(maxsize=4096)
def _odds(
    rules: AnniversaryRuleset,
    attacker: str,
    defender: str,
    technologies: tuple[str, ...],
    fortified: bool,
    one_round: bool,
    runs: int,
) -> Odds:
    found = battle_odds(
        rules,
        attacker,
        defender,
        attacker_technologies=technologies,
        fortified=fortified,
        one_round=one_round,
        runs=runs,
    )
    return Odds(found["attacker_wins"], found["captures"], found["ipc_swing"])
