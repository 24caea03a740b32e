"""The compile cache never runs stale code."""

import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import platformdirs
import pytest

from warboard.engine.compile import jit, progress
from warboard.engine.compile.cache import _root

FILES = {
    "constants.py": "BONUS = 1\n",
    "callee.py": """
from warboard.engine.compile.jit import jit
from warboard.engine.constants import BONUS
@jit
def inner(x):
    return x + BONUS
""",
    "caller.py": """
from warboard.engine import (
    callee,
)
from warboard.engine.compile.jit import jit
@jit
def outer(x):
    return callee.inner(x)
""",
    "__init__.py": "",
    "../__init__.py": "",
}
SCRIPT = "from warboard.engine.caller import outer; print(outer(10), len(outer.stats.cache_hits))"
TOGETHER = """
import os, time
from functools import partial
from warboard.engine.compile.helpers import compile_together
def wait():
    while not os.path.exists("taken"):
        time.sleep(0.01)
outer = "from warboard.engine.caller import outer; outer(1); open('taken', 'w')"
tasks = {"first": wait, "wrong": partial(int, "x"), "outer": partial(exec, outer)}
print(*compile_together(tasks, 2), os.path.exists("taken"))
"""


@pytest.fixture
def engine(tmp_path):
    """A copy of the engine's compiler, with three small modules beside it."""
    folder = tmp_path / "warboard" / "engine"
    shutil.copytree(Path(jit.__file__).parent, folder / "compile")
    for name, source in FILES.items():
        (folder / name).write_text(source)
    return folder


def run(engine, cache, script=SCRIPT):
    environment = os.environ | {"WARBOARD_CACHE_DIR": str(cache), "NUMBA_DISABLE_JIT": "0"}
    done = subprocess.run(
        [sys.executable, "-B", "-c", script],
        cwd=engine.parents[1],
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_an_edit_to_a_callee_or_its_constant_recompiles_the_caller(engine, tmp_path):
    cache = tmp_path / "cache"
    assert run(engine, cache) == ["11", "0"]
    (engine / "unrelated.py").write_text("")
    assert run(engine, cache) == ["11", "1"]
    (engine / "callee.py").write_text(FILES["callee.py"].replace("x + BONUS", "x - BONUS"))
    assert run(engine, cache) == ["9", "0"]
    (engine / "constants.py").write_text("BONUS = 3\n")
    assert run(engine, cache) == ["7", "0"]


def test_a_caller_compiles_against_a_callee_from_the_cache(engine, tmp_path):
    run(engine, tmp_path / "cache")
    (engine / "caller.py").write_text(FILES["caller.py"].replace("inner(x)", "inner(x) * 2"))
    hits = "from warboard.engine.callee import inner; print(len(inner.stats.cache_hits))"
    assert run(engine, tmp_path / "cache", f"{SCRIPT}; {hits}") == ["22", "0", "1"]


def test_the_cache_is_in_the_platforms_folder_unless_one_is_chosen(monkeypatch, tmp_path):
    monkeypatch.setattr(platformdirs, "user_cache_dir", lambda name, **_: str(tmp_path / name))
    monkeypatch.setenv("WARBOARD_CACHE_DIR", "")
    assert _root.__wrapped__() == tmp_path / "warboard" / "compiled"
    monkeypatch.setenv("WARBOARD_CACHE_DIR", str(tmp_path / "chosen"))
    assert _root.__wrapped__() == tmp_path / "chosen" / "compiled"


def test_code_runs_where_no_cache_can_be_written(engine, tmp_path):
    (tmp_path / "a file").write_text("")
    assert run(engine, tmp_path / "a file") == ["11", "0"]


@pytest.mark.parametrize(
    "damage",
    [lambda code: b"", lambda code: code[:-50], lambda code: code[:900] + b"\0" * 99 + code[999:]],
    ids=["empty", "cut short", "overwritten"],
)
def test_a_damaged_file_is_compiled_again(engine, tmp_path, damage):
    cache = tmp_path / "cache"
    run(engine, cache)
    for file in cache.glob("compiled/*/*"):
        file.write_bytes(damage(file.read_bytes()))
    assert run(engine, cache) == ["11", "0"]
    assert run(engine, cache) == ["11", "1"]


def test_processes_that_miss_the_same_code_compile_it_once(engine, tmp_path):
    with ThreadPoolExecutor() as pool:
        runs = pool.map(run, [engine] * 2, [tmp_path / "cache"] * 2)
    assert sorted(runs) == [["11", "0"], ["11", "1"]]


def test_a_helpers_work_is_in_the_cache_and_its_failure_is_only_named(engine, tmp_path):
    assert run(engine, tmp_path / "cache", TOGETHER + SCRIPT) == ["wrong", "True", "11", "1"]


def test_a_task_may_compile_on_another_thread(engine, tmp_path):
    script = """
from concurrent.futures import ThreadPoolExecutor
from warboard.engine.caller import outer
from warboard.engine.compile.helpers import compile_together
compile_together({"only": lambda: print(ThreadPoolExecutor().submit(outer, 1).result(60))}, 2)
"""
    assert run(engine, tmp_path / "cache", script) == ["2"]


def test_a_long_wait_is_reported_with_what_is_left(capfd, monkeypatch):
    monkeypatch.setattr(progress, "FIRST_SECONDS", 0)
    with progress.reported(["the rules", "expert"]), progress.reported(["a part of them"]):
        while not (said := capfd.readouterr().err):
            time.sleep(0.01)
    assert said.startswith("warboard: compiling the rules, expert (")


def test_a_copy_of_the_package_shares_the_cache(engine, tmp_path):
    run(engine, tmp_path / "cache")
    shutil.copytree(engine.parent, tmp_path / "copy" / "warboard")
    assert run(tmp_path / "copy" / "warboard" / "engine", tmp_path / "cache") == ["11", "1"]
