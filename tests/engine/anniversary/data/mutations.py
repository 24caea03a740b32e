"""Spoiling valid data at random, and playing whatever is still accepted."""

import copy

ODD_VALUES = [
    *(None, True, False, -1, 0, 1, 2, 7, 61, 300, 40_000, 2**70, 1.5, "", "x", "1 infantry"),
    *("germany", "china", "france", "neutral", "Germany", "Sahara", "SZ 5", "Borneo", "tank"),
    *([], {}, [1], ["Egypt"], ["SZ 5", "SZ 6"], ["japan"], {"germany": "9 fighter"}, {"x": 1}),
]


def mutated(data, random):
    """A copy with one value, at any depth, removed or replaced."""
    data = parent = copy.deepcopy(data)
    while True:
        key = random.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        inner = parent[key]
        if not (inner and isinstance(inner, dict | list)) or random.random() < 0.1:
            break
        parent = inner
    alike = [value for value in ODD_VALUES if type(value) is type(inner)]
    if random.random() < 0.15:
        del parent[key]
    else:
        parent[key] = random.choice(alike if alike and random.random() < 0.7 else ODD_VALUES)
    return data


def play_at_random(game, random, decisions):
    for _ in range(decisions):
        if game.done:
            return
        assert len(game.legal_actions()) > 1
        game.step(random.choice(game.legal_actions()))
