"""What the pages say about each game. The pages themselves know no rules."""

from functools import lru_cache
from pkgutil import resolve_name

from warboard.engine.ruleset import Ruleset
from warboard.families import family_of
from warboard.web.guides.base import Guide


@lru_cache(maxsize=8)
def guide_of(ruleset: Ruleset) -> Guide:
    guide: Guide = resolve_name(family_of(ruleset).guide)(ruleset)
    return guide
