"""pyproject.toml declares what the code imports, and the two constraints files agree with it."""

import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

ROOT = Path(__file__).parents[1]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
EXTRAS = SETTINGS["project"]["optional-dependencies"]
FOR_USERS = [
    *SETTINGS["project"]["dependencies"],
    *(line for extra, lines in EXTRAS.items() if extra != "dev" for line in lines),
]
# Their ranges are those of Stable-Baselines3 and pgx.
BROUGHT_ALONG = {"torch", "jax"}


def ranges(lines):
    return {canonicalize_name(found.name): found.specifier for found in map(Requirement, lines)}


def bounds(lines, operator):
    return {
        name: Version(clause.version)
        for name, clauses in ranges(lines).items()
        for clause in clauses
        if clause.operator == operator
    }


def pins(file):
    lines = (ROOT / file).read_text(encoding="utf-8").splitlines()
    return bounds([line for line in lines if not line.startswith("#")], "==")


def test_the_lowest_constraints_are_the_declared_lower_bounds():
    lowest = {n: v for n, v in pins("constraints-lowest.txt").items() if n not in BROUGHT_ALONG}
    assert lowest == bounds(FOR_USERS, ">=")
    assert lowest.keys() == ranges(FOR_USERS).keys()


def test_the_development_versions_are_in_the_declared_ranges():
    pinned = pins("constraints.txt")
    assert [
        name for name, allowed in ranges(FOR_USERS).items() if pinned[name] not in allowed
    ] == []


@pytest.mark.parametrize("name", ["llvmlite", "numba", "ray"])
def test_a_library_whose_internals_are_used_ends_at_the_tested_minor_release(name):
    tested = pins("constraints.txt")[name]
    assert bounds(FOR_USERS, "<")[name] == Version(f"{tested.major}.{tested.minor + 1}")


def test_every_imported_library_is_declared():
    statement = re.compile(r"^ *(?:import (\w+)|from (\w+)\S* import )", re.M)
    imported = {
        plain or source
        for folder in SETTINGS["tool"]["setuptools"]["package-dir"].values()
        for file in (ROOT / folder).rglob("*.py")
        for plain, source in statement.findall(file.read_text(encoding="utf-8"))
    }
    providers = packages_distributions()
    libraries = {
        canonicalize_name(library)
        for module in imported - sys.stdlib_module_names - {"warboard"}
        for library in providers.get(module, [])  # an extra may not be installed
    }
    assert "numba" in libraries
    assert libraries - ranges(FOR_USERS).keys() <= BROUGHT_ALONG
