"""The Anniversary games as a `Ruleset`."""

import json
from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from warboard.configs import files
from warboard.configs.errors import InputError, within
from warboard.configs.names import lookup
from warboard.configs.schema import validate
from warboard.engine import revisions
from warboard.engine.anniversary import accounts, observation, rules
from warboard.engine.anniversary.data.board import Board
from warboard.engine.anniversary.data.config import Config
from warboard.engine.anniversary.data.deployment import deploy
from warboard.engine.anniversary.data.export import export
from warboard.engine.anniversary.data.position import Position, overlay, set_up
from warboard.engine.anniversary.data.powers import powers_of
from warboard.engine.anniversary.data.records import fields, settled
from warboard.engine.anniversary.data.tables import make_tables, seat_names
from warboard.engine.anniversary.data.unit_tables import check_loss_order
from warboard.engine.anniversary.data.vocabulary import Powers, meaning, opened
from warboard.engine.anniversary.layout import Column
from warboard.engine.anniversary.state import STATE, Tables
from warboard.engine.anniversary.terms import CHOICES, POWERS, Phase, Power, Revision, Stage
from warboard.engine.anniversary.words import narration, refusals, wording
from warboard.engine.compile.sets import has
from warboard.engine.core.state import Indices, Records, frozen
from warboard.engine.events import Event
from warboard.engine.game import Game
from warboard.engine.play.interface import Topic
from warboard.engine.ruleset import GameSource, Ruleset, load_ruleset

_FOLLOW_UPS = np.isin(
    np.arange(len(Stage)),
    [
        *(Stage.WHICH, Stage.BUY_AMOUNT, Stage.LEND_TO, Stage.LEND_AMOUNT),
        *(Stage.TO, Stage.WHAT, Stage.MISSION, Stage.MOVE_AMOUNT),
    ],
)


class AnniversaryRuleset(Ruleset):
    """An observation is `len(regions)` rows of `region_features` bytes, then the global facts.

    Action `i` below `len(regions)` is region `i`.
    """

    family = "anniversary"
    rules: ClassVar[Any] = rules
    latest_revision = int(max(Revision))
    observers = (observation,)
    accounts: ClassVar[Any] = accounts
    graph_builder = "warboard.engine.anniversary.features:build"
    state_type = STATE
    questions_name_the_seat = True
    effort = 2.0
    region_features = int(Column.END)
    cities_are_goal = (
        False  # whether the goal's territories are those that a generator makes cities
    )

    def __init__(self, name: str, config: Config, powers: Powers, version: int) -> None:
        self.name, self.version = name, version
        self._config_json = json.dumps(config.stated())
        self._config = config
        self._board = board = Board(config.regions, powers)
        self.regions: tuple[str, ...] = tuple(board.names)
        self.powers = powers  # their names, by number
        self.colours = {name: power.colour for name, power in config.powers.items() if power.colour}
        tables = make_tables(config, board)
        self._set_up = set_up(config, board)
        with within("the set-up"):
            deploy(settled(tables), fields(tables).start, self._set_up, board)
        self.tables = frozen(tables)
        self._tables: Tables = settled(self.tables)
        self.seats = seat_names(config)
        self.sides = self.seats if config.seats == "sides" else tuple(map(powers.side, self.seats))
        self.action_count = len(self.regions) + CHOICES
        self.observation_shape = self.observers[version].shape(self)
        self.start = self.tables["start"]
        self.topics = tuple(
            self._topic(power, phase) for power in Power for phase in Phase if power < POWERS
        )

    def _topic(self, power: Power, phase: Phase) -> Topic:
        if not has(self._tables.playing, power) or phase == Phase.INCOME:  # never asked
            return Topic(0)
        return Topic(
            int(self._tables.seat_of[power]), self._board.powers[power], phase.name.lower()
        )

    @property
    def adjacency(self) -> NDArray[np.bool_]:
        """(regions, regions): which border each other."""
        indices = range(len(self.regions))
        return np.array([[has(borders, i) for i in indices] for borders in self._board.borders])

    def follows_up(self, states: Records, games: Indices) -> NDArray[np.bool_]:
        return _FOLLOW_UPS[states["stage"][games]]

    def question(self, state: Records) -> str:
        return wording.question(self._tables, settled(state), self._board)

    def describe(self, state: Records, action: int) -> str:
        return wording.describe(self._tables, settled(state), self._board, action)

    def refusal(self, state: Records, action: int) -> str:
        return refusals.refusal(Game._from_state(self, state, 0), action)

    def log(self, state: Records, before: Callable[[], Records | None]) -> list[Event]:
        return narration.log(self._tables, settled(state), self._board, before)

    def position(self, state: Records) -> dict[str, Any]:
        return {"game": self.name} | export(self._tables, settled(state), self._config, self._board)

    def set_position(self, state: Records, position: Mapping[str, Any]) -> None:
        given = dict(position) if isinstance(position, Mapping) else position
        changes = validate(Position, given, self._board.powers)
        whole = overlay(self._set_up, changes, self._config, self._board)
        deploy(self._tables, fields(state), whole, self._board)


def build(name: str, config: Mapping[str, Any], version: int) -> AnniversaryRuleset:
    revisions.check(config, AnniversaryRuleset)
    powers = powers_of(config)
    if lookup(config, "generator") is not None:
        task: type[Any] = resolve_name("warboard.engine.anniversary.generator.task:Task")
        return task(name, config, powers, version)
    return AnniversaryRuleset(name, validate(Config, config, powers), powers, version)


def merge(config: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    # Not checked in `build`, since stored configs may hold such an order.
    if config and isinstance(order := lookup(changes, "loss_order"), list):
        with within("loss_order"):
            check_loss_order(map(str, order))
    return files.merge(config, changes, meaning, opened)


def anniversary_rules(game: GameSource) -> AnniversaryRuleset:
    ruleset = load_ruleset(game)
    if not isinstance(ruleset, AnniversaryRuleset):
        raise InputError(f"{ruleset.name} is not an Anniversary game, such as aa-1939")
    return ruleset
