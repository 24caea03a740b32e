"""How each game's questions are put to a person. Desks learn the rules by trial on copies."""

from pkgutil import resolve_name

from warboard.engine.ruleset import Ruleset
from warboard.families import family_of
from warboard.web.desks.base import Desk


def desk_of(ruleset: Ruleset) -> Desk:
    desk: Desk = resolve_name(family_of(ruleset).desk)()
    return desk
