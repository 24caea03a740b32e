"""Any config that loads can be played: every live game has a choice to make."""

import json

import pytest

from tests.engine.anniversary.soak.__main__ import main
from tests.engine.anniversary.soak.run import LightSoak, Soak, SoakError
from tests.engine.variants import anniversary_variant, half_variant
from warboard.engine import Batch, load_ruleset


@pytest.mark.parametrize("number", range(24))
def test_a_random_variant_of_the_small_game_plays(number):
    batch = Batch(half_variant(number), 16, seed=number, threads=1)
    for _ in range(1000):
        assert batch.masks.sum(axis=1).min() >= 2
        batch.step(batch.sample())


@pytest.mark.parametrize("number", range(16))
def test_a_random_anniversary_variant_plays_without_a_fault(number):
    soak = Soak(anniversary_variant(number), size=8, seed=number)
    soak.run(24_000)
    assert soak.report()["turns"] >= 8


@pytest.mark.parametrize("revision", [0, 1])
def test_armies_that_cannot_hit_play_to_the_end(revision):
    """B-CBT-15. Stalemates are common here, and transports come for those left behind."""
    harmless = {"infantry": {"attack": 0, "defence": 0}}
    soak = Soak(load_ruleset("war-in-china", units=harmless, revision=revision), size=16)
    soak.run(40_000)
    assert soak.report()["endings"]["rules"] >= 100


def test_a_variant_depends_only_on_its_number():
    configs = [json.dumps(anniversary_variant(number).config) for number in (0, 1, 0)]
    assert configs[0] == configs[2] != configs[1]


@pytest.mark.parametrize("light", [[], ["--light"]])
def test_the_soaks_command_plays_variants(light, capsys):
    assert main(["--variants", "2", "--first", "30", "--decisions", "1280", "--json", *light]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["variants"], report["decisions"]) == (2, 1280)


def test_the_light_soak_sees_a_question_without_answers():
    soak = LightSoak(load_ruleset("aa-1941"), size=2)
    soak.batch._masks[1] = 0
    with pytest.raises(SoakError, match=r"seed 1 .* fewer than two answers"):
        soak.check()
