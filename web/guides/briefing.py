"""The Anniversary rules in brief. The manual has them in full."""

from collections.abc import Mapping
from typing import Any

from warboard.engine.anniversary.words.plain import power_name
from warboard.web.guides.base import Sections

KEY = (
    ("Colour of the land", "Its owner. White is neutral, and dark brown is closed to all."),
    ("Number in a circle", "The IPCs that a territory pays each turn."),
    ("Star, factory, tower", "A victory city, a factory, a fortification."),
    (
        "Thick black border",
        "A fortification faces it. Against an attack across it, infantry and artillery defend "
        "at 3.",
    ),
    ("SZ 5", "Sea zone 5, which has that number on the map."),
    (
        "24 IPCs, +16, ★1",
        "A power's cash, its territory value, and its victory cities. Bonuses and limits "
        "can make its income differ from that value. Point at it for more.",
    ),
    ("Button with a double rim", "It rolls dice, so it cannot be taken back."),
    ("Counter", "One power's units of one kind. Those with round ends are at sea."),
    ("+7", "That many more units. Point at the region, or tap it, for the list."),
    ("*", "A damaged unit."),
    ("-3 in red", "Bombing damage."),
    ("Red outline", "A battle to come. Ships that begin among enemy warships fight or leave."),
    ("Orange outline", "Aircraft there have yet to land, or a landing needs an escort there."),
    ("Arrow", "A move of this turn, in the mover's colour."),
    ("Cross, flag, ring", "A battle fought, a territory taken, units placed."),
    ("White line between dots", "A canal or a strait. The map also wraps round at its sides."),
)
_UNIT_NOTES = {
    "artillery": "Lets an infantry attack at 2",
    "tank": "Can drive through an empty enemy territory",
    "mechanized": "Can tow a gun",
    "tank_destroyer": "Its 1s destroy armour outright",
    "paratrooper": "Dropped by a transport plane",
    "transport_plane": "Carries a paratrooper from a city",
    "tactical_bomber": "Attacks better beside a tank",
    "aa_gun": "Fires at attacking aircraft",
    "v1_rocket": "Bombs industry once, from afar",
    "bomber": "Can raid industry",
    "submarine": "Strikes first and can submerge, unless a destroyer is there",
    "transport": "Carries one land unit and one infantry",
    "destroyer": "Stops submarines",
    "cruiser": "Bombards before a landing",
    "battleship": "Takes two hits, and bombards before a landing",
    "escort_carrier": "Holds one aircraft",
    "carrier": "Holds two aircraft",
    "factory": "A new place for new units",
}


def unit_note(kind: str, config: Mapping[str, Any]) -> str:
    armoured = kind in ("tank", "carrier") and config.get("two_hit_units")
    return _UNIT_NOTES.get(kind, "") + (", and takes two hits" if armoured else "")


def rules(config: Mapping[str, Any], axis: str, allies: str) -> Sections:
    variant = config["edition"] == "1939"
    steps = ["research"] * config["research"] + ["buy"] + ["declare war"] * variant
    sections = [
        (
            "Sides",
            f"The Axis ({axis}) fights the Allies ({allies}). Each power has a turn a round.",
        ),
        (
            "A turn",
            f"In order: {', '.join(steps)}, move to attack, fight, make other moves, place what "
            "you bought, and collect the IPCs (money) of your territories.",
        ),
        (
            "Battles",
            "Each unit rolls a die, and hits on its strength or less. Each hit removes an enemy, "
            "who still fires back. After each round the attacker may retreat. Only land units "
            f"take a territory.{_short_battles(config)}",
        ),
        (
            "Aircraft",
            "They must keep enough movement to land, after the battles, on a carrier or on land "
            "that was friendly when the turn began."
            + " A coastal city can scramble one to defend the sea beside it."
            * variant,
        ),
        (
            "Crossing the sea",
            "Choose your troops' territory and then a coast, and transports in reach will carry "
            "them. Enemy warships off that coast must be beaten first, so send an escort before.",
        ),
        (
            "New units",
            "They arrive at your cities and factories, or in the sea beside them. A territory's "
            "value is the room that it has each turn, and the key says how much each unit takes."
            if variant
            else "They arrive at your factories, or in the sea beside them: each turn, as many "
            "as the territory's value. Without its capital a power buys and collects nothing.",
        ),
    ]
    politics = config.get("politics")
    if politics and politics["minors"]:
        sections.append(
            (
                "Dormant territories",
                f"Germany's minor allies ({', '.join(politics['minors'])}) pay it their IPCs, but "
                f"their units cannot move until its turn in round {politics['minors_join_round']}.",
            )
        )
    if politics and not config.get("goal"):
        sections.append(
            (
                "War and peace",
                "Not every power starts at war, and some may not declare it in the first rounds. "
                f"The United States joins in round {politics['us_entry_round']}, if not attacked "
                "before. A power's cities count only once it is at war. When Paris falls, France "
                "is out. Neutrals defend themselves, and some join the first Ally to enter."
                + "".join(map(_linked_wars, politics["declarations"])),
            )
        )
    return sections


def _short_battles(config: Mapping[str, Any]) -> str:
    places = " or ".join(config.get("combat", {}).get("one_round", ()))
    return (
        places and f" A battle in {places} lasts one round: if defenders remain, the attack ends."
    )


def _linked_wars(declaration: Mapping[str, Any]) -> str:
    by, on, also = ([*map(power_name, declaration.get(key, ()))] for key in ("by", "on", "also"))
    others = " and ".join(power for power in also if power not in on)
    result = f"{others} too" if others else "each of them"
    return f" For {' or '.join(by)}, war on {' or '.join(on)} is war on {result}." if also else ""
