"""Install this clone, with the library versions that it is tested with, into the running Python.

It keeps to the syntax of Python 3.6, so that it can tell an old Python what is needed.
"""

import argparse
import platform
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent
EXTRAS = ("train", "bench", "ray", "dev")
TORCH_WITHOUT_CUDA = "https://download.pytorch.org/whl/cpu"
UNPINNED = "plain pip takes other versions, which are untested: see docs/installing.md"


def obstacle(python: tuple, system: str, machine: str, release: tuple, extras: list) -> str:
    """Why the pinned libraries cannot be installed, or "". `release` is macOS's or glibc's."""
    has_torch = bool({"train", "dev"} & set(extras))
    if not (3, 11) <= python <= (3, 14):
        later = f"; on 3.15, {UNPINNED}" if python == (3, 15) else ""
        return f"Warboard needs Python 3.11 to 3.14, and this is {python[0]}.{python[1]}{later}"
    if system == "Darwin" and machine != "arm64":
        return "numba has no build for an Intel Mac, or for an Intel build of Python on any Mac"
    if system == "Darwin" and release < (12,):
        return "numba needs macOS 12 or later"
    if system == "Darwin" and release < (14,) and has_torch:
        return f"the pinned torch needs macOS 14 or later; {UNPINNED}"
    if system == "Linux" and release < (2, 28):
        return "numba needs a Linux with glibc 2.28 or later"
    if (system, machine) == ("Windows", "arm64") and (extras or python < (3, 12)):
        return "on Windows for Arm, only Warboard without extras installs, on Python 3.12 or later"
    machines = ("x86_64", "amd64", "aarch64", "arm64")
    if system not in ("Linux", "Darwin", "Windows") or machine not in machines:
        return f"numba has no build for {system} on {machine}"
    return ""


def this_python() -> tuple:
    """The first arguments of `obstacle`."""
    system = platform.system()
    # On Windows `machine` is the processor's, even if Python is built for another.
    machine = sysconfig.get_platform().split("-")[-1] if system == "Windows" else platform.machine()
    library, version = platform.libc_ver()
    release = version if library == "glibc" else platform.mac_ver()[0]
    return sys.version_info[:2], system, machine, tuple(map(int, re.findall(r"\d+", release)))


def pip(*arguments: str, silent: bool = False) -> bool:
    output = subprocess.DEVNULL if silent else None
    command = [sys.executable, "-m", "pip", *arguments]
    return subprocess.call(command, cwd=ROOT, stdout=output, stderr=output) == 0


def installed_torch() -> str:
    from importlib.metadata import distributions

    return next((found.version for found in distributions(name="torch")), "")


def choose_torch(constraints: str, cuda: bool) -> None:
    """On Linux, PyPI's torch brings several GB of CUDA, so the small build is installed first."""
    pinned = re.search(r"^torch==(\S+)", (ROOT / constraints).read_text(), re.M)[1]
    version, _, build = installed_torch().partition("+")
    if cuda:
        if build == "cpu":
            pip("uninstall", "--yes", "torch")
    elif version != pinned:
        print("Installing torch without CUDA. For a GPU, use --cuda, or make CUDA=1.", flush=True)
        install = "install", "--no-deps"
        if not (
            pip(*install, f"torch=={pinned}+cpu", silent=True)  # pip may be set up to find it
            or pip(*install, f"torch=={pinned}", "--index-url", TORCH_WITHOUT_CUDA)
        ):
            sys.exit("Cannot get torch without CUDA. --cuda takes PyPI's, of several GB.")


def main(arguments: list) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("extras", nargs="*", metavar="EXTRA", help=", ".join(EXTRAS))
    parser.add_argument("--cuda", action="store_true", help="on Linux, take torch with CUDA")
    parser.add_argument("--check", action="store_true", help="only see whether it can be installed")
    parser.add_argument("--constraints", default="constraints.txt", metavar="FILE")
    asked = parser.parse_args(arguments)
    if not set(asked.extras) <= set(EXTRAS):
        parser.error(f"the extras are {', '.join(EXTRAS)}")
    python, system, machine, release = this_python()
    problem = obstacle(python, system, machine, release, asked.extras)
    if problem:
        parser.exit(2, f"Cannot install: {problem}.\n")
    if asked.check:
        return
    if system == "Linux" and {"train", "dev"} & set(asked.extras):
        choose_torch(asked.constraints, asked.cuda)
    target = f".[{','.join(asked.extras)}]" if asked.extras else "."
    if not pip("install", "--constraint", asked.constraints, "--editable", target):
        sys.exit(1)


if __name__ == "__main__":
    main(sys.argv[1:])
