"""An agent's fingerprint changes with all that decides its play, and with nothing else."""

import functools
import random
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

from warboard.agents import RandomAgent, load_agent
from warboard.agents.identity import fingerprint as fingerprints
from warboard.agents.identity.fingerprint import identify, load_again
from warboard.agents.registry import Spec, built_in_agents
from warboard.benchmarks import run_study, run_tournament
from warboard.configs import InputError
from warboard.engine import load_ruleset

FIXTURES = Path(__file__).parents[1] / "fixtures"
MINE = """
from pathlib import Path
from unittest.mock import Mock
from warboard.agents import RandomAgent, load_agent

class Mine(RandomAgent):
    def __init__(self, **options):
        {init}

    def act(self, view):
        {act}
        return super().act(view)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [path for path in sys.path if path])


def short(game="wwii-half"):
    return load_ruleset(game, max_rounds=1)


def known(source, game="wwii-half"):
    source = Spec.parse(source) if isinstance(source, str) else source
    return identify(source, short(game))[1].fingerprint


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)


def write_agent(init="pass", act="pass", name="mine.py"):
    write(name, MINE.format(init=init, act=act))


def follows(spec, file, game="wwii-half"):
    """Whether an edit to the file changes the fingerprint."""
    before = known(spec, game)
    assert known(spec, game) == before
    Path(file).write_text(Path(file).read_text() + "\n# edited\n")
    return known(spec, game) != before


@pytest.mark.parametrize("file", ["plan.toml", "bases/base.toml"])
@pytest.mark.parametrize(
    "spec",
    [
        *("plan.toml", "general:axis=plan.toml", "search:plans=1,allies=plan.toml"),
        *("mine.py:delegate=plan.toml", "mine.py:delegate=general:axis=plan.toml"),
    ],
)
def test_a_strategy_and_what_it_extends(spec, file):
    write_agent()
    write("plan.toml", 'format = 1\nextends = "bases/base.toml"\n')
    write("bases/base.toml", "format = 1\nodds = 0.9\n")
    assert follows(spec, file, "fall-of-france")


def test_a_shipped_strategy_that_was_edited(monkeypatch):
    before = known("general", "fall-of-france"), known("random", "fall-of-france")
    monkeypatch.setattr(fingerprints, "_REFERENCE_STRATEGIES", set())
    assert known("general", "fall-of-france") != before[0]
    assert known("random", "fall-of-france") == before[1]


@pytest.mark.parametrize(
    ("options", "code", "file"),
    [
        (":weights=w.txt", {}, "w.txt"),
        (':weights=["w.txt"]', {}, "w.txt"),
        (":model=nets", {}, "nets/w.safetensors"),
        (":delegate=nets/other.py", {}, "nets/other.py"),
        (":delegate=nets/other.py", {}, "nets/beside.py"),
        (":delegate=nets.other:Mine", {}, "nets/other.py"),
        ("", {"init": "Path('w' + '.txt').read_text()"}, "w.txt"),
        ("", {"act": "Path('nets/w.safetensors').read_text()"}, "nets/w.safetensors"),
        ("", {"act": "load_agent('nets/other.py', view.ruleset)"}, "nets/beside.py"),
        ("", {"act": "import first"}, "first.py"),
        ("", {"act": "import first"}, "pack/second.py"),
        ("", {"act": "import first"}, "pack/third.py"),
    ],
)
def test_the_files_that_a_users_agent_names_reads_or_imports(options, code, file):
    write_agent(**code)
    write_agent(act="import beside", name="nets/other.py")
    for name in ("w.txt", "nets/w.safetensors", "nets/beside.py", "pack/third.py"):
        write(name, "1")
    write("first.py", "from pack import second")
    write("pack/__init__.py", "")
    write("pack/second.py", "from . import third")
    assert follows(f"mine.py{options}", file)


@pytest.mark.parametrize(
    ("options", "code", "file"),
    [
        ("", {}, "unused.py"),
        (":log=calls.log", {}, "calls.log"),
        (":out=calls.txt", {"init": "open(options['out'], 'a').close()"}, "calls.txt"),
        ("", {"act": "open('calls.txt', 'a').close()"}, "calls.txt"),
        (":out=.", {}, "calls.txt"),
    ],
)
def test_but_not_those_that_it_writes_or_leaves_alone(options, code, file):
    write_agent(**code)
    write(file, "1")
    assert not follows(f"mine.py{options}", file)


def test_no_text_in_an_agents_source_stops_it():
    texts = ["", "/", "~", "~nobody-here/x.py", "a:b", "a:b=", "\0", "x" * 400, "\udc80", "..:a=["]
    write_agent(act=f"texts = {texts!r}; from ... import far")
    assert known("mine.py") == known("mine.py")


def test_an_agent_may_move_to_another_folder():
    for folder in "ab":
        write_agent(act="import weights", name=f"{folder}/mine.py")
        write(f"{folder}/weights.py", "1")
    assert known("a/mine.py") == known("b/mine.py")


@pytest.mark.parametrize(
    ("spec", "code", "improves"),
    [
        *((name, {}, False) for name in ("random", "greedy", "search", "mine.py")),
        (
            "mine.py:delegate=search",
            {"init": "self.bot = load_agent('greedy', 'wwii-half')"},
            False,
        ),
        *((name, {}, True) for name in ("expert", "trained", "run", "mine.py:delegate=expert")),
        ("mine.py:delegate=run", {}, True),
        ("mine.py", {"act": "load_agent('trained', view.ruleset)"}, True),
        ("mine.py", {"init": "self.bot = load_agent('exp' + 'ert', 'wwii-half')"}, True),
    ],
)
def test_warboards_code_counts_for_all_but_the_reference_bots(spec, code, improves, monkeypatch):
    write_agent(**code)
    shutil.copytree(FIXTURES / "checkpoint-v1", "run")
    before = known(spec)
    monkeypatch.setattr(fingerprints, "_shipped_code", lambda: "another release")
    assert (known(spec) != before) == improves


@pytest.mark.parametrize("file", ["engine/game.py", "agents/shipped/weights.safetensors"])
def test_any_edit_to_that_code_or_its_weights_is_noticed(file, monkeypatch, tmp_path):
    monkeypatch.setattr(fingerprints, "ROOT", tmp_path / "configs")
    (tmp_path / file).parent.mkdir(parents=True)
    digests = set()
    for text in "ab":
        (tmp_path / file).write_text(text)
        digests.add(fingerprints._shipped_code.__wrapped__())
    assert len(digests) == 2


@pytest.mark.parametrize("name", ["expert", "trained"])
def test_games_of_an_earlier_releases_learned_agents_are_not_reused(name):
    db = shutil.copy(FIXTURES / "tournament-2-sets.sqlite", ".")
    with pytest.raises(InputError, match=f"agent {name} has changed .* version of Warboard"):
        run_tournament(load_ruleset("wwii-half", max_rounds=4), [name, "random"], games=2, db=db)


def test_another_process_refuses_an_agent_whose_files_have_changed():
    write_agent()
    write("w.txt", "1")
    spec = Spec.parse("mine.py:weights=w.txt,out=later.txt")
    _, identity = identify(spec, short())
    write("later.txt", "written during the games")
    assert type(load_again(spec, identity, short())).__name__ == "Mine"
    write("w.txt", "2")
    with pytest.raises(InputError, match=r"not as it was when the games began: .*w\.txt"):
        load_again(spec, identity, short())


class Holder(RandomAgent):
    def __init__(self, held):
        self.held, self.lock, self.itself = held, threading.Lock(), self

    def act(self, view):
        if isinstance(self.held, list):
            self.held.append(len(view))
        return super().act(view)


def adder(amount):
    return lambda number: number + amount


def linear(seed):
    torch = pytest.importorskip("torch")
    torch.manual_seed(seed)
    return torch.nn.Linear(2, 2)


@pytest.mark.parametrize(
    "make",
    [
        *(float, adder, linear, random.Random, np.random.default_rng),
        lambda n: {"weights": [np.arange(5000) == 2500 + n]},
        lambda n: {"a", "b", str(n)},
        lambda n: np.array([[0, 1], [n, 3]]).T,
        lambda n: linear(n).bfloat16().weight.T,
        lambda n: linear(n).bias[0],
        lambda n: Mock(return_value=n),
        lambda n: functools.cache(adder(n)),
        lambda n: type("Inner", (), {"depth": property(adder(n))})(),
        lambda n: type("Inner", (), {"depth": staticmethod(adder(n))})(),
        lambda n: type("Inner", (), {"depth": n})(),
        lambda n: load_agent(f"search:simulations={n}", "wwii-half"),
    ],
)
def test_an_object_is_known_by_what_it_holds(make):
    assert known(Holder(make(1))) == known(Holder(make(1))) != known(Holder(make(2)))


def test_and_by_the_variables_that_its_code_uses():
    scope = {"__name__": "__main__", "DEPTH": 1}
    exec("def depth(): return DEPTH", scope)
    before = known(Holder(scope["depth"]))
    scope["DEPTH"] = 2
    assert known(Holder(scope["depth"])) != before


def test_what_an_object_changes_as_it_plays_does_not_make_it_another():
    agent = Holder([])
    for games in (2, 4, 6):
        run_tournament(short(), [agent, "random"], games=games, db="cup")
    agent.held.append(0)
    with pytest.raises(InputError, match="agent Holder has changed since it joined, in what it"):
        run_tournament(short(), [agent, "random"], games=2, db="cup")


OBJECTS = """
from warboard.agents.identity.fingerprint import identify
from warboard.agents.registry import built_in_agents, load_agent
from warboard.engine import load_ruleset
rules = load_ruleset("wwii-half", max_rounds=1)
for name in built_in_agents(rules):
    print(identify(load_agent(name, rules), rules)[1].fingerprint)
"""


def test_a_shipped_agent_as_an_object_is_the_same_in_another_process():
    ran = subprocess.run([sys.executable, "-c", OBJECTS], capture_output=True, text=True)
    here = [known(load_agent(name, short())) for name in built_in_agents(short())]
    assert ran.stdout.split() == here, ran.stderr
    assert len(set(here)) == len(here)


@pytest.mark.parametrize("db", [None, "study"])
def test_two_objects_of_one_class_are_two_arms(db):
    def scores(first, second):
        rules = load_ruleset("wwii-half", max_rounds=30)
        arms = run_study(rules, first, strategies=[second], against="greedy", games=20, db=db)
        return {arm["label"]: arm["score"] for arm in arms["arms"]}

    specs = "search:simulations=1", "search:simulations=48"
    weak, strong = scores(*specs).values()
    objects = [load_agent(spec, "wwii-half") for spec in specs]
    assert weak != strong
    assert scores(*objects) == {"SearchAgent": weak, "SearchAgent#2": strong}
    assert scores(*objects[::-1]) == {"SearchAgent": strong, "SearchAgent#2": weak}


def test_an_edited_strategy_is_refused_in_a_tournament_and_a_new_arm_in_a_study():
    rules, spec = short("fall-of-france"), "general:axis=plan.toml"
    write("plan.toml", "format = 1\n")
    run_tournament(rules, [spec, "greedy"], games=2, db="cup")
    run_study(rules, spec, games=1, db="study")
    write("plan.toml", "format = 1\nodds = 1.0\n")
    with pytest.raises(InputError, match=r"has changed since it joined, in .*plan\.toml"):
        run_tournament(rules, [spec, "greedy"], games=2, db="cup")
    assert run_study(rules, spec, games=1, db="study")["arms"][0]["lineup"] == 2
