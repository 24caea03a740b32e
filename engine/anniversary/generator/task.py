"""A task as a `Ruleset`, and each of its boards as an ordinary one."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from warboard.configs.errors import InputError
from warboard.configs.names import fold, lookup
from warboard.configs.schema import Schema, validate
from warboard.engine.anniversary.data.board import Board
from warboard.engine.anniversary.data.config import BoardNumber, Config
from warboard.engine.anniversary.data.deployment import deploy
from warboard.engine.anniversary.data.records import fields, settled
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES, Powers
from warboard.engine.anniversary.generator import dealing
from warboard.engine.anniversary.generator.config import Drawing, make_settings
from warboard.engine.anniversary.generator.records import LAYOUT, SETTINGS, Layout
from warboard.engine.anniversary.ruleset import AnniversaryRuleset
from warboard.engine.anniversary.state import STATE, Tables
from warboard.engine.anniversary.terms import NOWHERE
from warboard.engine.compile.linking import address_of, start_of
from warboard.engine.compile.sets import each, has
from warboard.engine.core.state import Records, allocate, duplicate, frozen


class _Named(Schema):
    board: BoardNumber


class Task(AnniversaryRuleset):
    """Its own tables hold what all its boards share. `of_game` has the rules of one board."""

    generated = True

    def __init__(self, name: str, given: Mapping[str, Any], powers: Powers, version: int) -> None:
        own = {key: value for key, value in given.items() if fold(key) in Drawing.model_fields}
        drawing = validate(Drawing, own, powers)
        config = validate(Config, {k: v for k, v in given.items() if k not in own}, powers)
        blank = Board(config.regions, powers)
        self._settings = make_settings(drawing, config, blank)
        self._shared_config, self.cities_are_goal = config, drawing.generator.cities_are_goal
        self.with_capitals = [name for name, own in drawing.generator.powers.items() if own.capital]

        # Any one board checks the rest of the config, and gives what does not depend on the board.
        layout = allocate(LAYOUT, 1)
        dealing.find(self._settings, layout, 0)
        super().__init__(name, self._config_of(layout, blank), powers, version)
        self._config, self._board = config, blank
        self._config_json = json.dumps(config.stated() | drawing.model_dump(mode="json"))
        self.tables = frozen(self._without_board())
        self._tables, self.start = settled(self.tables), self.tables["start"]

    def _without_board(self) -> Records:
        tables = duplicate(self.tables)
        t: Tables = fields(tables)
        t.closed = t.sea = t.cities = t.goal = 0
        t.ipc[:], t.capital[:] = 0, NOWHERE
        for region in each(t.everywhere):
            t.sea_lanes[region] = 0
        tables["start"] = allocate(STATE, 1)
        nothing = self._set_up.model_copy(update={"board": None, "regions": {}})
        deploy(t, t.start, nothing, self._board)
        tables[0]["generator"] = address_of(dealing.deal, STATE, SETTINGS, np.dtype(np.int64))
        tables[0]["generator_settings"] = start_of(self._settings)
        return tables

    def of_game(self, state: Records) -> AnniversaryRuleset:
        return _board_rules(self, state["board"]["number"].item())

    def set_position(self, state: Records, position: Mapping[str, Any]) -> None:
        number = lookup(position, "board") if isinstance(position, Mapping) else None
        if number is None:
            raise InputError(
                f"each game of {self.name} has a board of its own, so a position needs the key "
                "`board`, which `Game.position()` writes"
            )
        _board_rules(self, validate(_Named, {"board": number}).board).set_position(state, position)

    def _layout(self, number: int) -> Records:
        layout = allocate(LAYOUT, 1)
        if not dealing.lay_out(self._settings, layout, number):
            raise InputError(f"board: {self.name} has no board {number}")
        return layout

    def _config_of(self, layouts: Records, blank: Board) -> Config:
        """The config of an ordinary game that begins as the layout does."""
        layout: Layout = settled(layouts)
        board, names, config = layout.board, blank.names, self._shared_config.stated()
        for index, (name, region) in enumerate(config["regions"].items()):
            drawn = {
                "closed": has(board.closed, index),
                "sea": has(board.sea, index),
                "ipc": int(board.ipc[index]),
                "city": name if has(board.cities, index) else "",
            }
            region |= {key: value for key, value in drawn.items() if value}
        for side, name in enumerate(config["order"]):
            power, capital = config["powers"][name], board.capital[blank.powers.find(name)]
            power["territories"], power["units"] = blank.listed(layout.land[side]), {}
            if capital != NOWHERE:
                power["capital"] = names[capital]
            for region in each(layout.land[side] | layout.waters[side]):
                counts = zip(KIND_NAMES, layout.units[region].tolist(), strict=True)
                if force := {kind: count for kind, count in counts if count}:
                    power["units"][names[region]] = force
        if board.goal:
            config["goal"]["territories"] = blank.listed(board.goal)
        return validate(Config, config | {"board": board.number}, blank.powers)


@lru_cache(maxsize=256)
def _board_rules(task: Task, number: int) -> AnniversaryRuleset:
    config = task._config_of(task._layout(number), task._board)
    ruleset = AnniversaryRuleset(task.name, config, task.powers, task.version)
    ruleset._shared = True
    return ruleset
