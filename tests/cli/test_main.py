import subprocess
import sys

import pytest

from warboard.cli.common import with_ray_address
from warboard.cli.main import COMMANDS


def test_help_lists_every_command_and_imports_nothing_slow():
    program = (
        "import sys; from warboard.cli.main import main; main(['--help']);"
        "sys.exit(' '.join({'numpy', 'numba', 'torch', 'pydantic'} & set(sys.modules)) or 0)"
    )
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert all(f"\n  {command} " in ran.stdout for command in COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(warboard, command):
    outcome = warboard(command, "--help")
    assert outcome.status == 0
    assert f"warboard {command}" in outcome.out


def test_version(warboard):
    assert warboard("--version").out.startswith("warboard 0.")


def test_an_unknown_command_is_bad_input(warboard):
    outcome = warboard("tornament")
    assert (outcome.status, outcome.out) == (2, "")
    assert "tornament" in outcome.err


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("a --ray", "a --ray=local"),
        ("--ray --json", "--ray=local --json"),
        ("--ray random search:simulations=5", "--ray=local random search:simulations=5"),
        ("--ray head:6379 a", "--ray head:6379 a"),
        ("--ray auto", "--ray auto"),
    ],
)
def test_rays_address_is_optional(typed, meant):
    assert with_ray_address(typed.split()) == meant.split()
