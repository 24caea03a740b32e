import numpy as np
import pytest

from warboard.agents.training import gate, settings
from warboard.agents.training.memory import Archive, Ring
from warboard.configs import InputError


def test_a_ring_keeps_the_newest_rows_together():
    ring, added = Ring("size", 5), 0
    for count in (0, 3, 4, 13, 1):
        numbers = np.arange(added, added := added + count)
        assert ring.add({"n": numbers, "twice": np.stack([numbers, numbers], axis=1)}) == count
        assert len(ring) == min(added, 5)
        if added:
            drawn = ring.draw(np.random.default_rng(0), 200)
            assert set(drawn["n"]) == set(range(added)[-5:])
            assert (drawn["n"] == drawn["twice"].T).all()


def test_a_ring_past_the_limit_is_refused_by_its_setting():
    with pytest.raises(InputError, match=r"learning\.buffer: .* 16 GB"):
        Ring("learning.buffer", 2**31).add({"row": np.zeros((1, 100))})


def test_the_archive_draws_a_rare_stratum_as_often_as_a_common_one():
    archive, generator = Archive(settings.Archive(size=50, share=0.25)), np.random.default_rng(0)
    assert archive.draw(generator, 100) is None
    archive.add(np.arange(100), np.arange(100) == 7)
    starts = archive.draw(generator, 2000)
    assert (len(starts) / 2000, (starts == 7).mean()) == pytest.approx((0.25, 0.5), abs=0.06)


@pytest.mark.parametrize(("games", "rivals", "workers"), [(20, 3, 2), (3, 8, 1), (30, 1, 4)])
def test_the_gate_plays_each_of_its_seeds_once_from_each_side(games, rivals, workers):
    duels = list(gate.duels(None, range(rivals), games, 100, workers))
    played = [(duel.seed + game, duel.parity) for duel in duels for game in range(duel.games)]
    assert len(set(played)) == len(played) == games + games % 2
    assert {(seed, 1 - parity) for seed, parity in played} == set(played)
    assert {duel.rival for duel in duels} == set(range(min(rivals, len(played) // 2)))
    assert len(duels) >= workers
