"""Random configs of both families, each from a number, among those that loading allows."""

import random

from warboard.configs.errors import InputError
from warboard.engine import load_ruleset
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES
from warboard.engine.anniversary.terms import AIRCRAFT, CARRIERS, DAMAGED, LAND_UNITS, Revision
from warboard.engine.compile.sets import has

_GAMES = 3 * ["aa-1939"] + ["aa-1941", "aa-1942", "fall-of-france", "war-in-china"]
_UNARMED = ("v1_rocket", "transport_plane", "transport", "factory")
_SWITCHES = ("research", "objectives", "escorts", "closed_dardanelles")
_CHOICES = {
    "tiebreak": ["cities", "none"],
    "seats": ["powers", "sides"],
    "casualties": ["auto", "choose"],
    "revision": [0, *map(int, Revision), int(max(Revision))],
}
# The least and the most of each number.
_NUMBERS = {
    "max_rounds": (1, 25),
    "victory_cities": (8, 18),
    "token_cost": (1, 8),
    "rocket_range": (0, 12),
    "factory_min_ipc": (0, 4),
}
_CHINA = {"territories_per_infantry": (1, 4), "crowded": (1, 6)}
_COMBAT = {
    **dict.fromkeys(("drop_range", "v1_range"), (0, 12)),
    **dict.fromkeys(("drop_attack", "paired_attack", "fortified_defence"), (0, 6)),
    **dict.fromkeys(("wolf_pack", "air_cover"), (0, 4)),
}
_POLITICS = {
    **dict.fromkeys(("us_entry_round", "minors_join_round", "truce_ends_round"), (1, 8)),
    "vichy_infantry": (0, 20),
    "fleet_defects_on": (1, 7),
}


def half_variant(number):
    rng = random.Random(number)
    ranks = rng.choice([range(2, 15), [2], [14], [2, 14]])
    return load_ruleset(
        rng.choice(["wwii-half", "wwii-half-4p"]),
        max_rounds=rng.choice([1, 2, 30, 200, 10**6]),
        tiebreak=rng.choice(["armies", "none"]),
        chart=[rng.choices(ranks, k=10) for _ in range(10)],
    )


def anniversary_variant(number):
    """Changes are drawn in groups, and a group that makes the config one to refuse is left out."""
    rng = random.Random(number)
    ruleset = load_ruleset(rng.choice(_GAMES))
    forces = (unit_changes, unit_changes, _armies, _fewer_kinds)
    for draw in (_options, _order, *forces, _board, _borders, _goal, _variant_rules, _wars):
        for _ in range(3):
            try:
                ruleset = load_ruleset(ruleset, **draw(rng, ruleset.config))
                break
            except InputError:
                continue
    return ruleset


def _between(rng, least, most):
    """Faults gather at the ends of a range."""
    return rng.choice([least, most, rng.randint(least, most), rng.randint(least, most)])


def _some(rng, ranges, share=0.5):
    return {key: _between(rng, *ends) for key, ends in ranges.items() if rng.random() < share}


def _territories(config):
    regions = config["regions"].items()
    return [name for name, region in regions if not region.get("sea") and not region.get("closed")]


def _options(rng, config):
    losses = rng.sample(config["loss_order"], rng.randint(0, len(config["loss_order"])))
    return {
        **{key: rng.random() < 0.6 for key in _SWITCHES},
        **{key: rng.choice(choices) for key, choices in _CHOICES.items()},
        **_some(rng, _NUMBERS),
        "china": _some(rng, _CHINA),
        "loss_order": rng.choice([config["loss_order"], losses]),
    }


def _order(rng, config):
    order = config["order"]
    count = rng.choice([len(order), rng.randint(2, len(order))])
    return {"order": rng.sample(order, count)} if rng.random() < 0.5 else {}


def _unit_ranges(name):
    kind = KIND_NAMES.find(name)
    ranges = {"repair": (1, 9)} if has(DAMAGED, kind) else {"cost": (1, 12), "cap": (1, 9)}
    if name not in _UNARMED:
        ranges |= {"attack": (0, 6), "defence": (0, 6)}
    if name in ("fighter", "submarine"):
        ranges["improved_attack"] = 0, 6
    if has(CARRIERS, kind):
        ranges["aircraft"] = 0, 2
    if has(AIRCRAFT, kind):
        ranges |= {"move": (0, 9), "extra_range": (0, 3)}
    elif name != "factory":
        ranges["move"] = 0, 2 if has(LAND_UNITS, kind) else 6
    return ranges


def unit_changes(rng, config):
    """Often with whole armies that cannot hit, which is what makes a stalemate."""
    names = list(config["units"])
    changed = rng.sample(names, rng.randint(1, len(names) // 2))
    units = {name: _some(rng, _unit_ranges(name)) for name in changed}
    for name, unit in units.items():
        if "cost" in unit:
            unit |= {"shipyard_discount": rng.randrange(unit["cost"]), "one_hit_cost": 0}
        if rng.random() < 0.1 and not name.endswith("damaged"):
            unit["buyers"] = rng.sample(config["order"], rng.randint(0, 2))
    if rng.random() < 0.25:
        for name in ["infantry", *rng.sample(names, len(names) // 2)]:
            units[name] = units.get(name, {}) | {"attack": 0, "defence": 0}
    return {"units": units}


def _armies(rng, config):
    """Bids in money, and in units of any kind wherever a power has some already."""
    powers = {}
    for name in rng.sample(config["order"], 2):
        held = config["powers"][name]["units"]
        units = {}
        for region in rng.sample(list(held), min(len(held), 4)):
            at_sea = config["regions"][region].get("sea", False)
            fitting = [kind for kind in config["units"] if _may_be_added(kind, at_sea)]
            units[region] = held[region] | {rng.choice(fitting): rng.randint(3, 6)}
        cash = 0 if name == "china" else rng.choice([0, 50, 300])
        powers[name] = {"cash": cash, "units": units}
    return {"powers": powers}


def _may_be_added(name, at_sea):
    kind = KIND_NAMES.find(name)
    return (
        name != "factory" and not has(DAMAGED, kind) and at_sea != has(LAND_UNITS | AIRCRAFT, kind)
    )


def _fewer_kinds(rng, config):
    if rng.random() < 0.7:
        return {}
    kinds = rng.sample([name for name in config["units"] if name != "infantry"], 3)
    gone = [name for name in config["units"] if name.removesuffix("_damaged") in kinds]

    def without(forces):
        return {
            region: ", ".join(f"{n} {kind}" for kind, n in force.items() if kind not in gone)
            or False
            for region, force in forces.items()
        }

    powers = {
        name: {key: without(power[key]) for key in ("units", "barred") if key in power}
        for name, power in config["powers"].items()
    }
    neutrals = {"units": without(config.get("neutrals", {}).get("units", {}))}
    return {"units": dict.fromkeys(gone, False), "powers": powers, "neutrals": neutrals}


def _borders(rng, config):
    """Some are cut, and some join regions that lie far apart."""
    borders = {name: set(region["borders"]) for name, region in config["regions"].items()}
    for name in rng.sample(list(borders), rng.choice([0, 0, 10, 40])):
        other = rng.choice(rng.choice([sorted(borders[name]) or list(borders), list(borders)]))
        if other != name:
            borders[name] ^= {other}
            borders[other] ^= {name}
    return {"regions": {name: {"borders": sorted(others)} for name, others in borders.items()}}


def _wars(rng, config):
    if config["edition"] != "1939" or rng.random() < 0.6:
        return {}
    allies = ("france", "soviet_union", "china", "united_kingdom", "united_states")
    pairs = [[one, other] for one in ("germany", "italy", "japan") for other in allies]
    return {"politics": {"wars": rng.sample(pairs, rng.randint(0, len(pairs)))}}


def _board(rng, config):
    values = {name: {"ipc": _between(rng, 0, 15)} for name in rng.sample(_territories(config), 6)}
    canals = {name: False for name in config["canals"] if rng.random() < 0.2}
    one_round = rng.sample(_territories(config), rng.choice([0, 2, 40]))
    return {"regions": values, "canals": canals, "combat": {"one_round": one_round}}


def _goal(rng, config):
    if rng.random() < 0.8:
        return {}
    territories = rng.sample(_territories(config), 5)
    side = rng.choice(["axis", "allies"])
    return {"goal": {"side": side, "territories": territories, "needed": rng.randint(1, 5)}}


def _variant_rules(rng, config):
    changes = {"combat": _some(rng, _COMBAT)}
    if config["edition"] == "1939":
        changes["two_hit_units"] = rng.random() < 0.7
        changes["politics"] = _some(rng, _POLITICS)
        changes["china"] = _some(rng, {"road_unit_cost": (0, 12)})
        changes["lend_lease"] = {"limits": [_between(rng, 0, 40) for _ in range(3)]}
    return changes
