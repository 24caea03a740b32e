"""Spoiling valid data at random."""

import copy
import json
import math

import tomli_w

# On and beside the limits of the schemas and of the records' integer types.
NUMBERS = [
    *(-1, 0, 0, 1, 1, 2, 2, 3, 4, 5, 6, 7, 10, 11, 12, 14, 16, 20, 60, 61, 100, 120, 127, 128, 250),
    *(255, 256, 500, 1000, 1800, 10_000, 30_000, 32_768, 10**6, 2**30, 2**31, 2**63, 2**70),
]
FRACTIONS = [-1.0, 0.0, 1e-300, 0.01, 0.5, 1.0, 1.5, 100.0, 1000.0, 1e300, math.inf, math.nan]
ODD_VALUES = [
    *(None, True, False, -1, 0, 7, 2**70, 1.5, "", " ", "x", "3", "\0", "../x", "ß", "x" * 300),
    *("1 infantry", "china", "neutral", "Sahara", "SZ 5", [], {}, [1], [[]], ["Egypt"], {"x": 1}),
]


def mutated(data, random):
    """A copy with one change, at any depth."""
    data = parent = copy.deepcopy(data)
    if not data:
        return data
    while True:
        key = random.choice(_keys(parent))
        old = parent[key]
        if not (old and isinstance(old, dict | list)) or random.random() < 0.12:
            break
        parent = old
    match random.choices(["alike", "odd", "remove", "add", "move"], [12, 2, 2, 3, 2])[0]:
        case "alike":
            parent[key] = _alike(old, data, random)
        case "odd":
            parent[key] = copy.deepcopy(random.choice(ODD_VALUES))
        case "remove":
            del parent[key]
        case change if isinstance(parent, list):
            moved = parent.pop(key) if change == "move" else _alike(old, data, random)
            parent.insert(random.randint(0, len(parent)), moved)
        case change:
            name = _word_like(key, data, random)
            parent[name] = parent.pop(key) if change == "move" else copy.deepcopy(old)
    return data


def _keys(nest):
    return list(nest) if isinstance(nest, dict) else range(len(nest))


def _nests(data):
    nests = [data]
    for nest in nests:
        nests += [nest[key] for key in _keys(nest) if isinstance(nest[key], dict | list)]
    return nests


def _alike(old, data, random):
    if isinstance(old, bool):
        return not old
    if isinstance(old, int):
        return random.choice([old - 1, old + 1, 2 * old, *random.sample(NUMBERS, 5)])
    if isinstance(old, float):
        return random.choice([old / 2, 2 * old, *random.sample(FRACTIONS, 4)])
    if isinstance(old, str):
        return _word_like(old, data, random)
    same_type = [nest for nest in _nests(data) if type(nest) is type(old)]
    return copy.deepcopy(random.choice([*same_type, *ODD_VALUES[:3]]))


def _word_like(word, data, random):
    """Mostly a word that stands beside `word` somewhere, and so names the same kind of thing."""
    groups = [[item for item in nest if isinstance(item, str)] for nest in _nests(data)]
    beside = [group for group in groups if word in group and len(group) > 1]
    if beside and random.random() < 0.85:
        return random.choice(random.choice(beside))
    others = [item for group in groups for item in group]
    return random.choice([word.upper(), f" {word}", word[:-1], random.choice(others or [""])])


def damaged(data, random):
    """Bytes with a piece cut off, overwritten, repeated or taken out."""
    start = random.randrange(len(data))
    if random.random() < 0.3:  # headers and directories lie at the ends
        start = random.choice([1, -1]) * random.randrange(min(len(data), 300)) % len(data)
    stop = start + random.choice([1, 1, 1, 2, 8, 100])
    piece = data[start:stop]
    middle = random.choice([b"", piece * 2, bytes(len(piece)), *[random.randbytes(len(piece))] * 4])
    return data[:start] if random.random() < 0.1 else data[:start] + middle + data[stop:]


def write(path, data, random):
    """Write TOML or JSON, now and then in another encoding or damaged."""
    text = json.dumps(data) if path.suffix == ".json" else tomli_w.dumps(_without_none(data))
    encoded = text.encode(random.choice(["utf-8"] * 8 + ["utf-8-sig", "utf-16"]))
    path.write_bytes(damaged(encoded + b"\n", random) if random.random() < 0.08 else encoded)
    return path


def _without_none(data):
    if isinstance(data, dict):
        return {key: _without_none(value) for key, value in data.items() if value is not None}
    if isinstance(data, list):
        return [_without_none(item) for item in data if item is not None]
    return data
