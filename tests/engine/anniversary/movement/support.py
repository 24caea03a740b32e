"""Positions in which the mover always has a move to spare, and where its units may go."""

from tests.engine.anniversary.table import Table
from warboard.engine.anniversary.data.records import fields
from warboard.engine.anniversary.terms import Stage

AXIS = ("germany", "italy", "japan")
# 1939 with every war begun, and the minors joined.
WORLD_WAR = {
    "round": 4,
    "powers": {
        power: {"at_war": ["france", "soviet_union", "china", "united_kingdom", "united_states"]}
        for power in AXIS
    },
}


def set_up(game, regions, turn="germany", **position):
    """A table with a submarine and its prey in the South Atlantic, so that no move is skipped."""
    enemy = "united_kingdom" if turn in AXIS else "germany"
    spare = {"SZ 26": f"{turn}: 1 submarine", "SZ 24": f"{enemy}: 1 transport"}
    return Table(game, ({} if turn == "china" else spare) | regions, turn=turn, **position)


def combat(regions, turn="germany", game="aa-1941", **position):
    return set_up(game, regions, turn, **position)


def noncombat(regions, turn="germany", game="aa-1941", **position):
    return set_up(game, regions, turn, phase="noncombat_move", **position)


def held(owner, units=""):
    return {"owner": owner, "units": units}


def knowing(power, *technologies):
    return {power: {"technologies": list(technologies)}}


def zones(*numbers):
    return {f"SZ {number}" for number in numbers}


def destinations(table, origin):
    """Everywhere that some unit in `origin` may be ordered to now."""
    game = table.game.clone()
    assert fields(game._state).stage == Stage.FROM, "no order is being asked for"
    if origin not in table.answers():
        return set()
    game.step(origin)
    state = fields(game._state)
    if state.stage == Stage.TO:
        return {game.describe(action) for action in game.legal_actions()}
    return {game.describe(int(state.forced[0, 0]))}


def battles(table):
    return {name for name, region in table.position["regions"].items() if region.get("battle")}
