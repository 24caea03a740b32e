"""Rules revisions. A config's `revision` says how its game plays, and each stays selectable."""

from collections.abc import Mapping
from typing import Any

from warboard.configs.errors import InputError, brief
from warboard.configs.names import lookup
from warboard.engine.ruleset import Ruleset, varied


def check(config: Mapping[str, Any], rules: type[Ruleset]) -> None:
    """Refuse an unknown revision. This comes before the schema, as a later one may add keys."""
    revision, known = lookup(config, "revision"), range(rules.latest_revision + 1)
    if revision is not None and (type(revision) is not int or revision not in known):
        raise InputError(
            f"revision: this Warboard has no revision {brief(revision)} of the {rules.family} "
            f"rules, only {', '.join(map(str, known))}"
        )


def continuing(stored: Ruleset, asked: Ruleset) -> Ruleset:
    """The rules under which to go on with what was stored.

    A game's name gives the latest revision, so that gives way to the stored one. Any other was
    chosen, and stays for the caller to refuse.
    """
    if asked.family == stored.family and stored.revision < asked.revision == asked.latest_revision:
        return varied(asked, {"revision": stored.revision})
    return asked
