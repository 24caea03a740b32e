"""The powers of the large game and its regions, in words and as a panel."""

from collections.abc import Iterator, Mapping

from warboard.engine.anniversary.words.plain import force_name
from warboard.envs.drawing import palette
from warboard.envs.drawing.bitmap import text_width
from warboard.envs.drawing.names import display_name
from warboard.envs.drawing.palette import FAINT_INK, INK, WHITE
from warboard.envs.drawing.scene import Box, Position, Shape, Text

PANEL_HEIGHT = 68
_HEADING_WIDTH = 150
_INITIALS = {"soviet_union": "SU", "united_kingdom": "UK", "united_states": "US"}


def initials(power: str) -> str:
    return _INITIALS.get(power, power[:2].upper())


def region_lines(name: str, region: Position) -> list[str]:
    """A heading, then each power's units."""
    facts = [display_name(region["owner"])] if region["owner"] else []
    facts += [f"{region['ipc']} IPC"] if region["ipc"] else []
    facts += [region["city"]] if region.get("city") else []
    facts += [key for key in ("closed", "dormant", "fortification", "battle") if region.get(key)]
    facts += [f"damage {region['damage']}"] if region.get("damage") else []
    forces = [
        f"{display_name(power)}: {force_name(units)}" for power, units in region["units"].items()
    ]
    return [f"{name} ({', '.join(facts)})" if facts else name, *forces]


def holdings(power: Position) -> list[str]:
    """What a power has besides its cash and its units on the board."""
    facts = {
        "to place": force_name(power["unplaced"]),
        "aid": power["aid"],
        "research tokens": power["tokens"],
        "technologies": ", ".join(power["technologies"]).replace("_", " "),
    }
    return [f"{name}: {value}" for name, value in facts.items() if value]


def lines(position: Position) -> list[str]:
    powers = position["powers"]
    width = max(map(len, powers))
    rows = [f"round {position['round']}, {position['turn']}, {position['phase']}", ""]
    rows.append(f"{'':{width}}  cash  income  cities  at war with")
    for name, power in powers.items():
        figures = f"{power['cash']:4}  {power['income']:6}  {power['cities']:6}"
        rows.append(f"{name:{width}}  {figures}  {', '.join(power['at_war']) or '-'}")
        rows += [f"  {holding}" for holding in holdings(power)]
    rows.append("")
    for name, region in position["regions"].items():
        if region["units"] or region["owner"] in powers:
            heading, *forces = region_lines(name, region)
            rows.append(f"{heading}  {'; '.join(forces)}".rstrip())
    return rows


def heading(position: Position) -> Iterator[Shape]:
    cities: dict[str, int] = {}
    for power in position["powers"].values():
        cities[power["side"]] = cities.get(power["side"], 0) + power["cities"]
    score = ", ".join(f"{display_name(side)} {count}" for side, count in cities.items())
    yield Text(10, 16, f"Round {position['round']}", 16, INK, "start", bold=True)
    yield _fitted(10, 36, position["phase"].replace("_", " "), 12, _HEADING_WIDTH - 14, INK)
    yield _fitted(10, 53, f"Cities: {score}", 11, _HEADING_WIDTH - 14, FAINT_INK)


def card(position: Position, name: str, width: int, colours: Mapping[str, str]) -> Iterator[Shape]:
    powers = position["powers"]
    power, colour, moving = powers[name], colours[name], position["turn"] == name
    pitch = (width - _HEADING_WIDTH) / len(powers)
    left, inner = _HEADING_WIDTH + pitch * list(powers).index(name), pitch - 16
    yield Box(left, 5, pitch - 6, 58, WHITE, radius=3)
    yield Box(left, 5, pitch - 6, 19, colour, radius=3)
    edge = (INK, 3.0) if moving else (palette.tint(INK, 0.3), 1.0)
    yield Box(left, 5, pitch - 6, 58, None, *edge, radius=3)
    ink = palette.ink_on(colour)
    yield _fitted(left + 5, 15, display_name(name), 12, inner - 36, ink)._replace(bold=True)
    yield Text(left + pitch - 11, 15, display_name(power["side"]), 10, ink, "end")
    figures = f"cash {power['cash']}, income {power['income']}, cities {power['cities']}"
    yield _fitted(left + 5, 35, figures, 11, inner, INK)
    enemies = power["at_war"]
    yield Text(left + 5, 52, "at war" if enemies else "at peace", 10, FAINT_INK, "start")
    step = min(20, (inner - 30) / max(len(enemies), 1))
    for index, enemy in enumerate(enemies):
        start, fill = left + 36 + step * index, colours[enemy]
        yield Box(start, 46, step - 2, 12, fill, radius=2)
        yield Text(start + step / 2 - 1, 52, initials(enemy), 9, palette.ink_on(fill))


def _fitted(x: float, y: float, words: str, size: float, width: float, ink: str) -> Text:
    return Text(x, y, words, round(min(size, width / text_width(words or " ", 1)), 1), ink, "start")
