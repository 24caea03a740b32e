"""The positions are sound, and the judge tells a right answer from a wrong one."""

from collections import Counter
from dataclasses import replace

import pytest

from tests.agents.anniversary.tactics import __main__ as command
from tests.agents.anniversary.tactics.judge import chance
from tests.agents.anniversary.tactics.players import Following
from tests.agents.anniversary.tactics.problems import problems
from warboard.engine.anniversary.odds import battle_odds

MARGIN = 0.08  # about three standard errors, so that no verdict rests on the playouts' dice
OPEN = {f"{problem.kind}.{problem.name}": problem for problem in problems()}
EVERY = OPEN | {f"held-out-{n}": problem for n, problem in enumerate(problems(held_out=True))}


def chance_of(problem, orders, seed=0):
    players = []

    def new_player():
        players.append(Following(problem.ruleset, orders))
        return players[-1]

    found = chance(problem, new_player, seed)
    assert not players[0].orders, "an order was never legal"
    return found


@pytest.mark.parametrize("name", EVERY)
def test_the_right_answer_passes_and_the_wrong_one_fails(name):
    problem = EVERY[name]
    right, wrong = chance_of(problem, problem.right), chance_of(problem, problem.wrong)
    needs = problem.needs
    assert wrong + MARGIN <= needs <= right - MARGIN


def test_a_third_of_each_kind_is_held_out():
    shown, hidden = (Counter(p.kind for p in problems(held_out)) for held_out in (False, True))
    assert shown == hidden + hidden
    assert shown.total() + hidden.total() >= 48


def test_an_attack_is_judged_by_its_odds_whatever_the_dice():
    problem = OPEN["last-chance.ottawa"]
    odds = battle_odds("aa-1941", "5 tank", "6 infantry", runs=10_000)["captures"]
    (found,) = {chance_of(problem, problem.right, seed) for seed in range(3)}
    assert found == pytest.approx(odds, abs=0.06)


def test_the_enemy_lands_its_best_troops():
    problem = OPEN["capital-by-sea.london"]
    odds = battle_odds("aa-1941", "3 infantry, 3 tank", "7 infantry", bombard="1 cruiser")
    assert chance_of(problem, problem.wrong) == pytest.approx(1 - odds["captures"], abs=0.06)


def test_a_gamble_before_the_reply_is_judged_over_several_turns():
    regions = {"Redhill": "blue: 1 tank", "Redfield": "red: 1 tank"}
    london = OPEN["capital-by-sea.london"]
    board = {"scene": "isles", "turn": "red", "powers": {}, "regions": regions}
    problem = replace(london, **board, attacker="blue", targets=["Redhome"], within=["Redhome"])
    assert chance_of(problem, "") == 0
    assert 0.3 < chance_of(problem, "attack Redhill from Redfield") < 1  # 2/3 kill the tank


@pytest.fixture
def printed(monkeypatch, capsys, tmp_path):
    """The command's lines for an agent that only ends phases, on one position in two forms."""
    hard = OPEN["last-chance.ottawa"]
    monkeypatch.setattr(command, "problems", lambda _: [hard, replace(hard, kind="easy", needs=0)])
    (tmp_path / "idle.py").write_text(
        "from warboard.agents import Agent\n"
        "class Idle(Agent):\n"
        "    def act(self, view):\n"
        "        return [mask.nonzero()[0][-1] for mask in view.masks]\n"
    )

    def run(*options):
        command.main([str(tmp_path / "idle.py"), *options])
        return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]

    return run


def test_the_command_gives_the_kinds_and_names_the_failures(printed):
    assert printed() == [
        "last-chance 0 of 1 0%",
        "easy 1 of 1 100%",
        "all 1 of 2 50%",
        "failed last-chance.ottawa, seed 0: 0%, and it needs 40%",
    ]


def test_of_the_held_out_positions_it_gives_only_the_share(printed):
    assert printed("--held-out", "--seeds", "2") == ["held out 2 of 4 50%"]


@pytest.mark.parametrize("arguments", [["nobody"], ["greedy", "--seeds", "0"]])
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(SystemExit, match="2"):
        command.main(arguments)
