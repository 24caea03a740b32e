"""Whatever a generator's settings are, they are refused or make boards that load and end."""

import random

from tests.tasks.soak import soak
from warboard.engine import InputError, load_ruleset

ARMY = ["infantry", "artillery", "tank", "aa_gun", "fighter", "bomber"]
NAVY = ["submarine", "transport", "destroyer", "cruiser", "carrier", "battleship"]


def random_task(seed):
    chance = random.Random(seed)

    def ends(least, most):
        return sorted(chance.randint(least, most) for _ in range(2))

    def force():
        kinds = chance.sample(chance.choice([ARMY, NAVY]), chance.randint(1, 3))
        return {
            "ipcs": ends(0, 150),
            "units": {kind: chance.randint(1, 5) for kind in kinds},
            "at": chance.choice(["anywhere", "cities", "front", "coast"]),
            "places": chance.choice([0, 1, 3, 64]),
        }

    def power():
        return {
            "capital": chance.choice([0, 0, 1, 60]),
            "cities": chance.choice([0, 0, 1, 4]),
            "garrison": chance.choice([{}, {}, "2 infantry, 1 fighter"]),
            "forces": [force() for _ in range(chance.randint(1, 4))],
        }

    generator = {
        "regions": chance.choice([ends(2, 8), ends(2, 48), 48]),
        "sea": chance.choice([ends(0, 100), ends(0, 100), 100]),
        "sea_between": chance.random() < 0.3,
        "first_share": chance.choice([0, 30, 50, 100]),
        "ipc": ends(0, 9),
        "powers": {"red": power(), "blue": power()},
    }
    return load_ruleset("sea", generator=generator, max_rounds=2, research=chance.random() < 0.5)


def test_random_settings():
    played, refusals = 0, []
    for seed in range(40):
        try:
            played += soak(random_task(seed), "train", 4) > 0
        except InputError as error:
            refusals.append(str(error))
    assert played >= 10
    assert all("too few maps" in reason or "before anyone" in reason for reason in refusals)
