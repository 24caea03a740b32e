"""No output of any command replaces an input, another output or a store."""

import importlib
import inspect
import os
import py_compile
import shutil
from pathlib import Path

import pytest

from warboard.benchmarks import run_tournament
from warboard.cli.main import COMMANDS
from warboard.configs import InputError
from warboard.engine import Game
from warboard.envs.replays import Replay

FIXTURES = Path(__file__).parents[1] / "fixtures"
PLAY = "tournament wwii-half --games 2 random"
AGENT = """
class Mine:
    def __init__(self, weights=None, unopened=None):
        if weights:
            open(weights).close()

    def act(self, view):
        return view.masks.argmax(1)
"""
CARELESS = AGENT.replace(
    "return view",
    """try:
            open("weights.txt").close()
        except Exception:
            pass
        return view""",
)
# Parameters that are files to read. Every other file of a command must be named in its `writes`.
INPUTS = {"file", "position", "map_file", "jars", "compare"}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A user's files of every kind."""
    monkeypatch.chdir(tmp_path)
    texts = {
        "base.toml": 'extends = "wwii-half"',
        "house.toml": 'extends = "base.toml"',
        "mapped.toml": 'extends = "aa-1941"\nmap = "map.toml"',
        "mine.toml": 'extends = "balanced"',
        "child.toml": 'extends = "mine.toml"',
        "cup.toml": 'game = "wwii-half"\nagents = ["random", "random"]\ndb = "cup.sqlite"',
        "mine.py": AGENT,
        "careless.py": CARELESS,
        "weights.txt": "1",
    }
    for name, text in texts.items():
        Path(name).write_text(text)
    copies = {
        "map.toml": "maps/kerguelen-1.toml",
        "start.json": "half/position-1.json",
        "keep.sqlite": "tournament-2.sqlite",
        "data.bin": "games-1.safetensors",
        "match.json": "triplea-match-1.json",
        "replay.json": "replays/wwii-half-2.json",
    }
    for name, fixture in copies.items():
        shutil.copy(FIXTURES / fixture, name)
    shutil.copytree(FIXTURES / "checkpoint-v1", "run")
    Replay.of(Game("wwii-half", 1), ["human", "greedy"]).save("war.json")
    Path("soft.toml").symlink_to("base.toml")
    Path("here").symlink_to(".")
    os.link("base.toml", "hard.toml")
    return tmp_path


def contents(folder):
    files = [*folder.iterdir(), *(folder / "run").iterdir()]
    return {path: path.read_bytes() for path in files if path.is_file()}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("show house.toml --out house.toml", "is an input"),
        ("show house.toml --out base.toml", "is an input"),
        ("show house.toml --out soft.toml", "is an input"),
        ("show house.toml --out hard.toml", "is an input"),
        ("show house.toml --out here/run/../base.toml", "is an input"),
        ("show mapped.toml --out map.toml", "is an input"),
        ("show wwii-half --position start.json --out start.json", "is an input"),
        ("tune aa-1941 --strategy mine.toml --out mine.toml", "is an input"),
        ("tune aa-1941 --strategy child.toml --out mine.toml", "is an input"),
        ("tournament aa-1941 random general:axis=mine.toml --csv mine.toml", "is an input"),
        ("tournament cup.toml --html cup.toml", "is an input"),
        (f"{PLAY} mine.py --csv mine.py", "is an input"),
        (f"{PLAY} mine.py:weights=weights.txt --games-csv weights.txt", "is an input"),
        (f"{PLAY} mine.py:unopened=weights.txt --time-limit 9 --csv weights.txt", "is an input"),
        (f"{PLAY} careless.py --csv weights.txt", "is an input"),
        ("replay replay.json --out replay.json", "is an input"),
        (f"{PLAY} random --csv new --html here/new", "two different outputs"),
        (f"{PLAY} random --db new --csv new-wal", "two different outputs"),
        ("tournament cup.toml --csv cup.sqlite", "two different outputs"),
        ("stats keep.sqlite --csv new --html ./new", "two different outputs"),
        (f"{PLAY} random --csv keep.sqlite", "holds a database"),
        (f"{PLAY} random --csv keep.sqlite-wal", "holds a database"),
        (f"{PLAY} random --html data.bin", "holds a data set"),
        (f"{PLAY} random --csv run/weights-e10b14fb1538c54c.safetensors", "weights"),
        ("show wwii-half --out run/checkpoint.json", "holds a checkpoint"),
        ("show wwii-half --out replay.json", "holds a saved game"),
        ("replay replay.json --out match.json", "holds a match"),
        ("replay replay.json --out war.json", "holds a saved game"),
        (f"{PLAY} random --db mine.toml", "not a database"),
    ],
)
def test_the_command_is_refused_and_no_file_changes(warboard, folder, command, cause):
    before = contents(folder)
    outcome = warboard(*command.split())
    assert outcome.status == 2
    assert cause in outcome.err
    assert contents(folder) == before


@pytest.mark.parametrize(
    "command",
    [
        "show house.toml --out new.toml",
        "replay replay.json --out new.json",
        "replay war.json --out new.json",
        f"{PLAY} mine.py --db new.sqlite --csv new.csv --games-csv games.csv",
        f"{PLAY} run --db run/cup.sqlite --html run/report.html",
        f"{PLAY} random --csv {os.devnull} --games-csv {os.devnull}",
    ],
)
def test_a_command_can_be_run_again_over_its_own_output(warboard, folder, command):
    assert [warboard(*command.split()).status for _ in range(2)] == [0, 0]


def test_the_rule_holds_in_python_and_ends_with_the_call(folder):
    with pytest.raises(InputError, match="is an input"):
        run_tournament("house.toml", ["random", "random"], games=2, csv="base.toml")
    assert Path("base.toml").read_text() == 'extends = "wwii-half"'


def test_a_module_is_an_input_even_when_only_its_compiled_copy_is_read(
    warboard, folder, monkeypatch
):
    py_compile.compile(shutil.copy("mine.py", "imported_agent.py"))
    Path("outer.py").write_text("import imported_agent\nclass Outer(imported_agent.Mine): pass")
    monkeypatch.syspath_prepend(folder)
    outcome = warboard(*PLAY.split(), "outer.py:Outer", "--csv", "imported_agent.py")
    assert "is an input" in outcome.err
    assert Path("imported_agent.py").read_text() == AGENT


@pytest.mark.parametrize("name", COMMANDS)
def test_every_file_of_a_command_is_a_known_input_or_under_the_rule(name):
    command = getattr(importlib.import_module(f"warboard.cli.{name}"), name)
    parameters = inspect.signature(command).parameters
    files = {key for key, parameter in parameters.items() if "pathlib" in str(parameter.annotation)}
    assert files - INPUTS == set(getattr(command, "written", ()))
