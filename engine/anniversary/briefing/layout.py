"""Short names, and fitting lines into the room that a briefing has."""

from collections.abc import Iterable, Mapping

from warboard.engine.anniversary.words.plain import unit_name

# Orders may use these too.
_SHORT = {
    "infantry": "inf",
    "paratrooper": "para",
    "mechanized": "mech",
    "artillery": "art",
    "aa_gun": "AA",
    "v1_rocket": "V1",
    "tactical_bomber": "tac",
    "submarine": "sub",
}


def short_name(kind: str) -> str:
    return _SHORT.get(kind) or unit_name(kind)


def short_force(force: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {short_name(kind)}" for kind, count in force.items())


def fitted(lines: Iterable[str], room: int) -> str:
    """The first lines, as many as there is room for, and the number that are left out."""
    given, kept = list(lines), []
    room -= len("\n(9999 more lines are left out.)")
    for line in given:
        if len(line) < room:
            kept.append(line)
            room -= len(line) + 1
    left_out = len(given) - len(kept)
    return "\n".join(kept + [f"({left_out} more lines are left out.)"] * bool(left_out))
