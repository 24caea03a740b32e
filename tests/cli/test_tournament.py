import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from warboard.configs.files import shipped

ROOT = Path(__file__).parents[2]
PLAYERS = "tests.benchmarks.tournament.players"


def test_json_is_all_that_stdout_holds(warboard):
    outcome = warboard(
        *("tournament", "wwii-half", f"{PLAYERS}:Noisy", "greedy"),
        *("--games", 10, "--seed", 3, "--set", "max-rounds=20", "--json"),
    )
    results = outcome.json
    assert "thinking" in outcome.err
    assert "hard" in outcome.err
    assert (results["games"], results["distinct_games"], results["seed"]) == (10, 10, 3)
    assert results["config"]["max_rounds"] == 20
    assert [(row["agent"], row["games"]) for row in results["standings"]] == [
        ("greedy", 10),
        (f"{PLAYERS}:Noisy", 10),
    ]


def test_the_tables_show_names_as_typed_and_say_why_games_were_forfeited(warboard):
    outcome = warboard(
        *(
            "tournament",
            "wwii-half",
            "greedy:name=[/b]:smile:",
            f"{PLAYERS}:Faulty:rarity=1,name=x",
        ),
        *("--games", 4),
    )
    assert outcome.status == 0
    assert outcome.out.count(" [/b]:smile: ") == 3
    assert "x forfeited 4 games, as with: RuntimeError" in outcome.out


def test_a_match_says_what_it_found(warboard):
    outcome = warboard("tournament", "wwii-half", "greedy", "random", "--format=match", "--elo1=99")
    assert "Passed: greedy leads random by more than 0 Elo" in outcome.out


def test_a_files_paths_are_beside_it_and_flags_override_it(warboard, tmp_path):
    shutil.copy(ROOT / "examples/own_agent.py", tmp_path)
    (tmp_path / "short.toml").write_text('extends = "wwii-half"\nmax_rounds = 5')
    (tmp_path / "cup.toml").write_text(
        """
        Game = "short.toml"
        agents = ["own_agent.py", "random"]
        format = "match"
        games = 50
        db = "cup.sqlite"
        set = { tiebreak = "none" }
        test = { elo0 = -10, elo1 = 10 }
        """,
        encoding="utf-16",
    )
    results = warboard("tournament", tmp_path / "cup.toml", "--games=6", "--elo1=30", "--json").json
    assert results["endings"]["truncated"] == results["games"] == 6
    assert (results["test"]["elo0"], results["test"]["elo1"]) == (-10, 30)
    assert results["test"]["agents"] == ["own_agent.py", "random"]
    assert (tmp_path / "cup.sqlite").exists()


@pytest.mark.parametrize("name", shipped("tournaments"))
def test_the_shipped_tournaments_run(warboard, name):
    results = warboard("tournament", name, "--games=2", "--set=max_rounds=3", "--json").json
    assert results["games"] > 0
    assert results["endings"]["forfeit"] == 0


def test_the_example_agent_beats_random_without_torch_or_ray():
    arguments = ["tournament", "wwii-half", "examples/own_agent.py", "random", "--games=400"]
    program = (
        "import sys; sys.modules.update(torch=None, ray=None); from warboard.cli.main import main;"
        f"print(main({arguments}), main({[*arguments, '--ray']}))"
    )
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, cwd=ROOT)
    assert re.search("1 +examples/own_agent.py", ran.stdout)
    assert "forfeit" not in ran.stdout
    assert ran.stdout.endswith("0 2\n")
    assert "`ray` extra" in ran.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("wwii-hlaf random random", "did you mean 'wwii-half'?"),
        ("wwii-half random gredy", "did you mean 'greedy'?"),
        ("wwii-half", "name two agents or more"),
        ("wwii-half random", "from 2 to 200 agents"),
        ("wwii-half random random --set max_round=3", "did you mean 'max_rounds'?"),
        ("wwii-half random random --set max_rounds", "key=value"),
        ("wwii-half random random --set game=3", "unknown key 'game'"),
        ("missing.toml", "missing.toml: No such file"),
    ],
)
def test_bad_input_gives_status_2_and_one_line(warboard, arguments, message):
    outcome = warboard("tournament", *arguments.split())
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err
