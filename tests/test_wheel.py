"""The wheel holds everything, and works away from the checkout with the core alone."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ["agents", "benchmarks", "cli", "configs", "engine", "envs", "families", "web"]
WITHOUT_EXTRAS = """
import sys
for extra in "torch", "stable_baselines3", "sb3_contrib", "tensorboard", "ray", "jax":
    sys.modules[extra] = None
from warboard.cli import main
from warboard.envs import GymEnv
assert main.__file__.startswith(sys.argv[1])
GymEnv("wwii-half", "greedy").reset(seed=0)
sys.exit(main.main(sys.argv[2:]))
"""


def test_the_wheel_is_whole_and_runs_without_the_extras(tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    for package in PACKAGES:
        shutil.copytree(
            ROOT / package, source / package, ignore=shutil.ignore_patterns("__pycache__", ".*")
        )
    files = [path.relative_to(source) for path in source.rglob("*") if path.is_file()]
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)

    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    built = subprocess.run([*build, source], capture_output=True, text=True, cwd=tmp_path)
    assert built.returncode == 0, built.stdout + built.stderr

    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
        wheel.extractall(installed)
    assert packed == {f"warboard/{file.as_posix()}" for file in files}

    def warboard(*arguments):
        # -S leaves out the hook of the editable install, which leads to the checkout.
        path = os.pathsep.join([str(installed), sysconfig.get_path("purelib")])
        command = [sys.executable, "-S", "-c", WITHOUT_EXTRAS, installed, *arguments]
        env = os.environ | {"PYTHONPATH": path}
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=env)

    ran = warboard("tournament", "wwii-half", "trained", "random", "--games", "2", "--json")
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout)["standings"][0]["agent"] == "trained"
    ran = warboard("train", "wwii-half", "--out", "run")
    assert (ran.returncode, "needs the train extra" in ran.stderr) == (2, True)
