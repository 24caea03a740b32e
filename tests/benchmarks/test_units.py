import pytest

from tests.engine.anniversary.table import Table
from warboard.benchmarks import run_tournament, tournament_stats
from warboard.benchmarks.units import Returns, unit_returns
from warboard.engine import load_ruleset
from warboard.envs import Replay


def test_a_force_shares_what_it_destroys_by_its_strengths():
    regions = {
        "East Poland": "soviet_union: 1 artillery",
        "Poland": "germany: 1 infantry, 1 tank",
    }
    table = Table("aa-1941", regions, dice=[1] * 3)
    start = table.game.clone()
    table.play("Poland, East Poland, infantry; Poland, East Poland, tank, Poland")
    returns = Returns(start.ruleset.config["units"])
    returns.play(start, Replay.of(table.game).actions)
    assert returns.destroyed == pytest.approx({"infantry": 1, "tank": 3, "artillery": 3})
    assert returns.fielded == {"infantry": 3, "tank": 5, "artillery": 4}


def test_purchases_agree_with_the_statistics(tmp_path):
    db = tmp_path / "games.sqlite"
    run_tournament(load_ruleset("aa-1941", max_rounds=3), ["general", "greedy"], games=2, db=db)
    totals = tournament_stats(db)["totals"]
    tanks = sum(row["games"] * row["units_bought"].get("tank", 0) for row in totals)
    assert unit_returns(db).bought["tank"] == 5 * tanks > 0
