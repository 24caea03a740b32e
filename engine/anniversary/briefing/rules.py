"""The rules in brief, for a reader who has seen nothing else. Its figures are the config's."""

from collections.abc import Iterator

from warboard.engine.anniversary.briefing.layout import short_name
from warboard.engine.anniversary.data.catalogue import catalogue
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES
from warboard.engine.anniversary.ruleset import AnniversaryRuleset
from warboard.engine.anniversary.terms import DAMAGED, NONE
from warboard.engine.anniversary.words.plain import unit_name
from warboard.engine.compile.sets import each, has

_NOTES = {
    "paratrooper": "can be airlifted",
    "mechanized": "passes empty enemy land only with a tank",
    "artillery": "lets one infantry attack at 2",
    "tank": "can pass through empty enemy land, taking it",
    "tank_destroyer": "moves as a tank",
    "aa_gun": "fires at attacking aircraft",
    "v1_rocket": "one raid, then used up",
    "transport_plane": "airlifts a paratrooper from a city",
    "tactical_bomber": "attacks at 4 beside a tank",
    "bomber": "can raid production",
    "submarine": "strikes first and cannot be hit by aircraft, unless they have a destroyer",
    "transport": "carries one land unit plus one infantry",
    "cruiser": "bombards for a landing from its zone",
    "battleship": "bombards for a landing from its zone",
    "factory": "place it in a territory of yours to produce there",
}


def rules_in_brief(rules: AnniversaryRuleset) -> str:
    t = rules._tables
    phases = ["research"] * t.research + ["purchase"] + ["diplomacy"] * t.variant
    sites = "victory cities and factories" if t.variant else "factories"
    return "\n".join(
        [
            "RULES",
            "You play a power in a war between two sides, the Axis and the Allies. Money is IPCs.",
            f"A turn: {', '.join(phases)}, combat move, battles, noncombat move, mobilise, and "
            "income from your territories. A phase with nothing to do is skipped. A unit moves "
            "once a turn, in one of the two moves.",
            "Combat move: every move must attack, and a unit joins one attack only. Send aircraft "
            "only where they will have the range left to land. A tank may take empty enemy land "
            "on its way, and may then end in friendly land, even where it began.",
            "Battles are fought for you. Each round every unit rolls a die, and hits on its "
            "strength or less. Each hit removes an enemy unit, cheapest first. Only land units "
            "take a territory. Attacks go on to the end unless you order a retreat in advance.",
            "Noncombat move: move what has not moved, through friendly spaces only. Aircraft that "
            "attacked must now use the rest of their range to land, on a carrier or in land that "
            "was friendly when the turn began: not in land just taken.",
            "Crossing the sea: one `land` order has your transports fetch, carry and unload a "
            "force. If enemy warships lie off that coast, first order warships or aircraft there. "
            "Submarines and transports block no ship.",
            f"Mobilise: place what you bought at {sites} that you have held all turn, or ships in "
            "the sea beside them. Each has room equal to its territory's IPCs, less damage.",
            " ".join(_particulars(rules)),
            f"Units, as cost/attack/defence/move{'/room used' * t.variant}:",
            *_units(rules),
        ]
    )


def _particulars(rules: AnniversaryRuleset) -> Iterator[str]:
    t = rules._tables
    if t.variant:  # V-CAP-1, V-FRA-1, V-NEU-1, V-CBT-1
        yield "Losing a capital costs some cash, but if France's falls, France is out: Germany"
        yield "gets its North Africa and some of its ships, and Britain the rest. Dormant minors"
        yield f"join their side in round {t.minors_join_round}. Neutrals listed as targets need no"
        yield "declaration. In a fortified territory infantry and artillery may defend at"
        yield f"{t.fortified_defence}."
    else:  # B-CAP-5, B-CAP-6
        yield "Whoever takes a capital takes its cash, and its power can then neither buy nor earn."
    if short := [rules.regions[region] for region in each(t.one_round)]:
        yield f"A battle lasts only one round in {', '.join(short)}."
    if t.two_hit_units:  # V-PRO-4
        yield "A damaged unit is weaker and slower until you pay to repair it when you mobilise."


def _units(rules: AnniversaryRuleset) -> Iterator[str]:
    t = rules._tables
    for name, figures in catalogue(rules).items():
        kind = KIND_NAMES.find(name)
        if has(DAMAGED, kind):
            continue
        notes = [_NOTES[name]] if name in _NOTES else []
        notes += [f"holds {t.aircraft[kind]} aircraft"] if t.aircraft[kind] else []
        notes += ["takes two hits"] if t.after_hit[kind] != NONE else []
        short = f" ({short_name(name)})" * (short_name(name) != unit_name(name))
        numbers = figures[: 1 if name == "factory" else 5 if t.variant else 4]
        yield f"{unit_name(name)}{short} {'/'.join(map(str, numbers))} {', '.join(notes)}".strip()
