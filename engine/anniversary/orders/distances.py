"""How many steps apart regions are."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path

from warboard.configs.names import Names
from warboard.engine.anniversary.ruleset import AnniversaryRuleset

WAYS = Names("way", ("land", "sea", "air"))


@lru_cache(maxsize=32)
def distances(rules: AnniversaryRuleset, way: str) -> NDArray[np.float64]:
    """(regions, regions), whoever holds them and the canals. Infinite where there is no way."""
    regions = rules._board.regions
    usable = np.array(
        [
            {
                "land": not region.sea and not region.closed,
                "sea": region.sea,
                "air": not region.closed or region.overflight,
            }[way]
            for region in regions
        ]
    )
    steps: NDArray[np.float64] = shortest_path(
        rules.adjacency & usable & usable[:, None], unweighted=True
    )
    return steps
