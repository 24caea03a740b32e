"""What has changed between two positions. An agent sees no events, only its own questions."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from warboard.engine.anniversary.briefing.layout import short_force
from warboard.engine.anniversary.words.plain import power_name


class Summary(NamedTuple):
    turns: int
    owners: dict[str, str]
    forces: dict[str, Counter[str]]  # each power's, placed or not
    wars: set[tuple[str, ...]]
    technologies: set[tuple[str, str]]


def summary(position: Mapping[str, Any]) -> Summary:
    powers, regions = position["powers"], position["regions"]
    forces = {name: Counter(power["unplaced"]) for name, power in powers.items()}
    for region in regions.values():
        for owner, force in region["units"].items():
            forces.setdefault(owner, Counter()).update(force)
    return Summary(
        position["turns"],
        {name: region["owner"] for name, region in regions.items() if region["owner"]},
        forces,
        {tuple(sorted([name, enemy])) for name in powers for enemy in powers[name]["at_war"]},
        {(name, tech) for name in powers for tech in powers[name]["technologies"]},
    )


def news(then: Summary, now: Summary) -> Iterator[str]:
    taken: dict[tuple[str, str], list[str]] = {}
    for name, owner in now.owners.items():
        if owner != then.owners[name]:
            taken.setdefault((owner, then.owners[name]), []).append(name)
    for (owner, former), names in taken.items():
        yield f"{power_name(owner)} gained from {power_name(former)}: {', '.join(names)}."
    for war in sorted(now.wars - then.wars):
        yield f"{' and '.join(map(power_name, war))} went to war."
    for power, technology in sorted(now.technologies - then.technologies):
        yield f"{power_name(power)} developed {technology.replace('_', ' ')}."
    for power in dict.fromkeys([*now.forces, *then.forces]):
        old, new = then.forces.get(power, Counter()), now.forces.get(power, Counter())
        changes = (("more", new - old), ("fewer", old - new))
        if told := [f"{word}: {short_force(force)}" for word, force in changes if force]:
            yield f"{power_name(power)} has {'; '.join(told)}."
