"""The chances that the play page shows, against battles that are really fought."""

import math
import random
from collections import Counter

import pytest

from tests.engine.anniversary.combat.support import BASE, VARIANT, held
from tests.engine.anniversary.table import Table
from warboard.engine import Game
from warboard.engine.anniversary.orders.forecast import PLAYOUTS, forecasts, played_out
from warboard.engine.anniversary.script import play

GAMES = 150
SHIPS = {"submarine", "transport", "destroyer", "cruiser", "battleship"}


def really_fought(game, region, seed):
    """Whether the attacker wins, by the log of a game in which everyone stands and fights."""
    game, log, at_sea = game.clone(seed), [], region.startswith("SZ")
    while not any(event.kind == "turn" for event in log) and "noncombat" not in game.question:
        legal = [game.describe(action) for action in game.legal_actions()]
        zones = [name for name in legal if name.startswith("SZ") and "scramble" in game.question]
        wanted = ["all"] if "bombard" in game.question else [*zones, "fight", "no", "done"]
        game.step(next(name for name in [*wanted, *legal] if name in legal))
        log += game.log
    here = [event for event in log if event.region == region]
    if not at_sea:
        return any(event.kind == "captured" for event in here)
    left = Counter()
    for event in here:
        count = sum(n for kind, n in event.units.items() if kind.removesuffix("_damaged") in SHIPS)
        left[event.power] += count * {"attackers": 1, "defenders": 1, "lost": -1}.get(event.kind, 0)
    return list(+left) == ["germany"]


def assert_as_fought(game, region):
    chance = forecasts(game)[region].chance
    share = sum(really_fought(game, region, 1000 + seed) for seed in range(GAMES)) / GAMES
    variance = max(chance * (1 - chance), 0.01) * (1 / GAMES + 1 / PLAYOUTS)
    assert share == pytest.approx(chance, abs=4 * math.sqrt(variance)), region
    return chance


def test_a_sea_attack_that_can_be_scrambled_against():
    game = Game(VARIANT)
    play(game, "done; done; done; SZ 5, SZ 7, all")
    assert forecasts(game)["SZ 7"].scramble
    assert assert_as_fought(game, "SZ 7") == pytest.approx(0.96, abs=0.02)


def test_submarines_can_win_against_aircraft_that_they_cannot_hit():
    game = Game(VARIANT)
    play(game, "done; done; done")
    assert forecasts(game)["SZ 8"].attackers == {"submarine": 2}
    assert assert_as_fought(game, "SZ 8") > 0.02


def test_a_sea_attack_that_is_the_last_order_of_its_phase():
    table = Table(BASE, {"SZ 5": "germany: 1 cruiser", "SZ 6": "uk: 1 destroyer"})
    order = [table.game.ruleset.regions.index("SZ 5")]
    # A cruiser hits at 3 and a destroyer at 2, so the cruiser alone hits first half of the time.
    assert played_out(table.game, "SZ 6", order).chance == pytest.approx(1 / 2, abs=0.08)


def test_a_barrage_counts():
    regions = {"Germany": "germany: 1 infantry, 12 aa_gun", "Poland": "neutral: 1 infantry"}
    table = Table(VARIANT, regions | {"Libya": held("germany", "1 infantry")})
    alone = forecasts(table.play("Germany, Poland, infantry").game)["Poland"].chance
    table.play("Germany, Poland, aa_gun, barrage, 11")
    assert assert_as_fought(table.game, "Poland") > alone + 0.5


def test_a_landing_does_not_count_the_sea_battle_of_another():
    regions = {
        "SZ 5": "germany: 1 transport, 1 tank",
        "SZ 6": "germany: 1 transport, 1 tank, 1 cruiser; uk: 1 destroyer",
        "Norway": held("uk", "1 infantry"),
        "Libya": held("germany", "1 tank"),
        "Egypt": held("uk"),
    }
    table = Table(BASE, regions).play("SZ 5, Norway; SZ 6, United Kingdom")
    found = forecasts(table.game)
    assert (found["Norway"].sea_battle, found["United Kingdom"].sea_battle) == (False, True)


@pytest.mark.parametrize("seed", range(8))
def test_random_attacks_on_a_defended_coast(seed):
    chance = random.Random(seed)

    def some(*kinds):
        return ", ".join(f"{chance.randint(1, 2)} {kind}" for kind in chance.sample(kinds, 2))

    fleet = some("submarine", "destroyer", "cruiser", "battleship")
    regions = {
        "SZ 5": f"germany: {fleet}, 1 transport, 1 infantry, 1 tank",
        "SZ 7": f"uk: 1 {chance.choice(['destroyer', 'cruiser'])}, {seed % 3} submarine",
        "England": f"uk: {seed % 2} infantry, {chance.choice(['', '1 fighter', '1 tac'])}",
        "Germany": f"germany: {some('infantry', 'artillery', 'tank')}, 2 aa_gun",
        "Poland": f"neutral: {chance.randint(1, 3)} infantry",
        "Libya": held("germany", "1 tank"),
        "Egypt": held("uk"),
    }
    table = Table(VARIANT, regions, options={"casualties": "auto"})
    for ships in fleet.split(", "):
        count, kind = ships.split()
        table.play(f"SZ 5, SZ 7, {kind}, {count}, SZ 6")
    table.play("SZ 5, SZ 7, SZ 6; SZ 7, England, all; Germany, Poland, all")
    found = forecasts(table.game)
    assert set(found) == {"SZ 7", "England", "Poland"}
    for region in found:
        assert_as_fought(table.game, region)
