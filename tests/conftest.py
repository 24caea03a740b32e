"""Fixtures for every test."""

import json
import os
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from warboard.cli.main import main

# Test workers share the cores, so each keeps its numeric libraries to one thread.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

# The same examples in every run, and no deadline, as the first example may have to compile.
settings.register_profile(
    "warboard",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("warboard")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def warboard(capfd):
    """Runs the command line in this process: `warboard("show", "aa-1941", "--json").json`."""

    def run(*arguments):
        capfd.readouterr()
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capfd.readouterr())

    return run
