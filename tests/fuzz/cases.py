"""The loaders by name, and one case of any."""

from random import Random

from tests.fuzz import games, orders, results, stored
from warboard.engine import InputError

LOADERS = {
    case.__name__.replace("_", "-"): case
    for case in (
        *(games.half_config, games.anniversary_config, games.map_file),
        *(games.half_position, games.anniversary_position, games.actions),
        *(orders.orders, orders.replies),
        *(stored.replay, stored.checkpoint, stored.sb3_zip, stored.strategy, stored.training),
        *(stored.value_checkpoint, stored.value_training, stored.tournament, stored.dataset),
        *(results.database, results.study, results.statistics, results.triplea_match),
        results.suite,
    )
}


def run_case(loader, seed, number, folder):
    """Whether the case's input was accepted. Any error but a clear refusal is raised."""
    try:
        LOADERS[loader](Random(f"{seed} {number}"), folder)
    except InputError as error:
        if not str(error).rpartition(":")[2].strip():
            raise AssertionError("a refusal must give a cause") from error
        return False
    return True
