import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ["agents", "benchmarks", "cli", "configs", "engine", "envs"]


def test_the_wheel_holds_every_module_and_data_file_under_one_name(tmp_path):
    source = tmp_path / "source"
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

    (wheel,) = tmp_path.glob("*.whl")
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == {f"warboard/{file.as_posix()}" for file in files}
