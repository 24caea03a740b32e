"""Why a war cannot be declared."""

from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import FIRST_KIND, FIRST_POWER, Power
from warboard.engine.compile.sets import has


def wait_before_war(t: Tables, s: State, target: int) -> str | None:
    """At the question of declaring: what to wait for, if `target` can be chosen only later."""
    offered = has(s.choices, FIRST_POWER + target - FIRST_KIND)
    first = int(t.declare_from_round[s.power, target])
    gone = not has(t.playing, target) or (target == Power.FRANCE and s.france_fallen)
    if offered or gone or not first or has(s.wars[s.power], target):
        return None
    if s.round_number < first:
        return f"not before round {first}"
    if t.declare_only_if_at_war[s.power, target] and not s.wars[target]:
        return "not until it is at war with another power"  # V-POL-4
    return f"not before round {t.truce_ends_round}, when the truce ends"  # V-POL-8
