"""Fills the compile cache: `python -m tests.precompile`."""

from tests.engine.anniversary.soak.run import Soak
from warboard.cli.main import main
from warboard.engine import load_ruleset

if __name__ == "__main__":
    assert main(["compile"]) == 0
    Soak(load_ruleset("aa-1939"), 1).step()
