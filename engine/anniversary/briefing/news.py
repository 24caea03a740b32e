"""What has changed between two positions. An agent sees no events, only its own questions."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping
from typing import Any, NamedTuple

from warboard.engine.anniversary.briefing.layout import short_force
from warboard.engine.anniversary.words.plain import power_name

Force = Mapping[str, int]


class Summary(NamedTuple):
    turns: int
    owners: dict[str, str]
    forces: dict[str, dict[str, Force]]  # by power and region
    wars: set[tuple[str, ...]]
    technologies: set[tuple[str, str]]

    def total(self, power: str) -> Counter[str]:
        return sum(map(Counter, self.forces.get(power, {}).values()), Counter())


def summary(position: Mapping[str, Any]) -> Summary:
    powers, regions = position["powers"], position["regions"]
    forces = defaultdict[str, dict[str, Force]](dict)
    for name, region in regions.items():
        for owner, force in region["units"].items():
            forces[owner][name] = force
    return Summary(
        position["turns"],
        {name: region["owner"] for name, region in regions.items() if region["owner"]},
        dict(forces),
        {tuple(sorted([name, enemy])) for name in powers for enemy in powers[name]["at_war"]},
        {(name, tech) for name in powers for tech in powers[name]["technologies"]},
    )


def news(then: Summary, now: Summary, stood_still: Container[str]) -> Iterator[str]:
    """A power that `stood_still` has neither moved nor placed, so its losses can be located."""
    taken = defaultdict[tuple[str, str], list[str]](list)
    for name, owner in now.owners.items():
        if owner != then.owners[name]:
            taken[owner, then.owners[name]].append(name)
    for (owner, former), names in taken.items():
        yield f"{power_name(owner)} gained from {power_name(former)}: {', '.join(names)}."
    for war in sorted(now.wars - then.wars):
        yield f"{' and '.join(map(power_name, war))} went to war."
    for power, technology in sorted(now.technologies - then.technologies):
        yield f"{power_name(power)} developed {technology.replace('_', ' ')}."
    for power in sorted({*then.forces, *now.forces}, key=lambda p: (p not in stood_still, p)):
        if power in stood_still:
            places = then.forces.get(power, {})
            left = now.forces.get(power, {})
            losses = {name: _losses(force, left.get(name, {})) for name, force in places.items()}
            told = [f"in {name} {'; '.join(lost)}" for name, lost in losses.items() if lost]
        else:
            old, new = then.total(power), now.total(power)
            gains = _whole(new) - _whole(old)
            told = [*_losses(old, new), *([f"gained {short_force(gains)}"] if gains else [])]
        if told:
            net = "" if power in stood_still else ", in all and net of new units"
            yield f"{power_name(power)}{net}: {'; '.join(told)}."


def _whole(force: Force) -> Counter[str]:
    """With damaged units counted among their kind."""
    whole: Counter[str] = Counter()
    for kind, count in force.items():
        whole[kind.removesuffix("_damaged")] += count
    return whole


def _losses(old: Force, new: Force) -> list[str]:
    lost = _whole(old) - _whole(new)
    hit = _whole({k: n for k, n in (Counter(new) - Counter(old)).items() if k.endswith("_damaged")})
    told = ((lost, "lost {}"), (hit, "had {} damaged"))
    return [text.format(short_force(force)) for force, text in told if force]
