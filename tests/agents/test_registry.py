import importlib
import os
import pickle
import re
import subprocess
import sys

import pytest

from warboard.agents import RandomAgent, load_agent
from warboard.agents.registry import Spec
from warboard.configs import InputError

MINE = """
from dataclasses import dataclass
from warboard.agents import Agent, RandomAgent

@dataclass
class Mine(RandomAgent):
    ruleset: object
    depth: int = 1
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [path for path in sys.path if path])
    (tmp_path / "my_agents.py").write_text(MINE)
    (tmp_path / "two.py").write_text(MINE + "class Other(Mine): pass")
    (tmp_path / "none.py").write_text("class Plain: pass")
    (tmp_path / "broken.py").write_text("\n1 / 0")
    (tmp_path / "unfinished.py").write_text("class (")
    (tmp_path / "notes.txt").touch()
    yield tmp_path
    sys.modules.pop("my_agents", None)


@pytest.mark.parametrize(
    ("text", "source", "options", "name"),
    [
        ("search", "search", {}, "search"),
        ("search:simulations=200,name=deep", "search", {"simulations": 200}, "deep"),
        (
            "a.b:C:sizes=[1, 2],be-bold=true,name=x",
            "a.b:C",
            {"sizes": [1, 2], "be_bold": True},
            "x",
        ),
        ("random:name=<b>=1+1</b>", "random", {}, "<b>=1+1</b>"),
        (r"C:\mine.py:name=1,000", r"C:\mine.py", {}, "1,000"),
    ],
)
def test_a_spec_is_taken_apart(text, source, options, name):
    spec = Spec.parse(text)
    assert (spec.source, spec.options, spec.name) == (source, options, name)


def test_a_built_in_name_wins_over_a_folder_in_any_case(folder):
    (folder / "Random").mkdir()
    assert type(load_agent("Random", "wwii-half")) is RandomAgent


@pytest.mark.parametrize("source", ["my_agents.py", "two.py:Mine", "my_agents:Mine"])
def test_a_users_class_gets_the_ruleset_and_its_options(source):
    agent = load_agent(f"{source}:depth=3", "wwii-half-4p")
    assert (type(agent).__name__, agent.depth, agent.ruleset.name) == ("Mine", 3, "wwii-half-4p")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("", "unknown agent ''"),
        ("randm", "did you mean 'random'?"),
        ("random:depth=1", "unknown option 'depth'"),
        ("greedy:200", "options are written key=value"),
        ("my_agents.py:dept=1", "did you mean 'depth'?"),
        ("my_agents:Mien", "did you mean 'Mine'?"),
        ("two.py", "choose one of Mine, Other"),
        ("none.py", "no class with a method act"),
        ("none.py:Plain", "no method act"),
        ("broken.py", "ZeroDivisionError: division by zero (broken.py, line 2)"),
        ("unfinished.py", "SyntaxError"),
        ("absent:Agent", "No module named 'absent'"),
        ("runs/absent", "no such file or folder"),
        ("notes.txt", "not a Python file or a saved agent"),
    ],
)
def test_a_bad_spec_is_refused_with_its_cause(spec, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_agent(spec, "wwii-half")


COMPILED = """
from numba import njit

@njit(cache=True)
def inner(depth):
    return {number} if depth == 0 else inner(depth - 1)  # so that it is called by name

@njit(cache=True)
def outer(depth):
    return inner(depth)

class Mine:
    def __init__(self):
        print(outer(2), len(outer.stats.cache_hits))

    def act(self, view): ...
"""
AS_AGENTS = """
import sys
from warboard.agents import load_agent
for file in sys.argv[1:]:
    load_agent(file, "wwii-half")
"""


def test_compiled_code_is_cached_as_on_import_and_never_taken_for_a_namesakes(folder):
    for number, name in enumerate("ab"):
        (folder / name).mkdir()
        (folder / name / "mine.py").write_text(COMPILED.format(number=number))

    def run(*arguments, **options):
        environment = os.environ | {"NUMBA_DISABLE_JIT": "0"}
        command = [sys.executable, "-c", *arguments]
        ran = subprocess.run(command, env=environment, capture_output=True, text=True, **options)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout.splitlines()

    assert run("import mine; mine.Mine()", cwd="a") == ["0 0"]
    assert run("import mine; mine.Mine()", cwd="b") == ["1 0"]
    assert run(AS_AGENTS, "a/mine.py", "b/mine.py") == ["0 1", "1 0"]


def test_a_file_is_an_ordinary_module_of_its_package(folder):
    (folder / "my_package").mkdir()
    (folder / "my_package/__init__.py").write_text("DEPTH = 5")
    (folder / "my_package/bot.py").write_text(f"from . import DEPTH{MINE}Mine.deepest = DEPTH")
    agent = load_agent("my_package/bot.py", "wwii-half")
    assert (type(agent).__module__, agent.deepest) == ("my_package.bot", 5)
    assert pickle.loads(pickle.dumps(type(agent))) is type(agent)


@pytest.mark.parametrize("name", ["json", "colorsys", "numpy", "my-agent", "v1.2"])
def test_a_file_may_have_any_name_and_hides_no_installed_module(name, folder):
    (folder / f"{name}.py").write_text(f"import colorsys, json, numpy{MINE}")
    assert load_agent(f"{name}.py", "wwii-half").depth == 1
    assert not any(hasattr(sys.modules[each], "Mine") for each in ("json", "colorsys", "numpy"))


def test_each_file_gets_the_modules_beside_it_as_they_are_now(folder):
    def depth(name, number=None):
        (folder / name).mkdir(exist_ok=True)
        (folder / name / "bot.py").write_text(f"import my_helper{MINE}Mine.helper = my_helper")
        if number is not None:
            (folder / name / "my_helper.py").write_text(f"DEPTH = {number}")
        return load_agent(f"{name}/bot.py", "wwii-half").helper.DEPTH

    assert [depth("a", 1), depth("b", 2), depth("a"), depth("a", 3)] == [1, 2, 1, 3]
    del sys.modules["my_helper"]


def test_the_calling_program_keeps_and_shares_its_own_modules(folder, monkeypatch):
    for name in "ab":
        (folder / name).mkdir()
        (folder / name / "my_options.py").write_text("DEPTH = 1")
        (folder / name / "bot.py").write_text(f"from my_options import DEPTH{MINE}Mine.d = DEPTH")
    monkeypatch.syspath_prepend(folder / "a")
    options = importlib.import_module("my_options")
    options.DEPTH = 2
    assert [load_agent(f"{name}/bot.py", "wwii-half").d for name in "aba"] == [2, 1, 2]
    assert sys.modules.pop("my_options") is options
