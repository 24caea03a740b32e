"""What the pages say about each game. The pages themselves know no rules."""

import importlib
from functools import lru_cache

from warboard.cli.web.guides.base import Guide
from warboard.engine.ruleset import Ruleset

_GUIDES = {
    "wwii-half": "warboard.cli.web.guides.half",
    "anniversary": "warboard.cli.web.guides.anniversary",
}


@lru_cache(maxsize=8)
def guide_of(ruleset: Ruleset) -> Guide:
    guide: Guide = importlib.import_module(_GUIDES[ruleset.family]).build(ruleset)
    return guide
