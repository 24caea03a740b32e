"""install.py, with a stand-in for pip."""

import pytest

import install

LINUX = (3, 11), "Linux", "x86_64", (2, 36)


@pytest.mark.parametrize(
    ("python", "system", "machine", "release", "extras", "cause"),
    [
        (*LINUX, ["train"], ""),
        ((3, 14), "Linux", "aarch64", (2, 28), ["dev"], ""),
        ((3, 12), "Darwin", "arm64", (14, 0), ["train"], ""),
        ((3, 12), "Darwin", "arm64", (13, 6), ["ray"], ""),
        ((3, 13), "Windows", "amd64", (), ["train"], ""),
        ((3, 13), "Windows", "arm64", (), [], ""),
        ((3, 10), *LINUX[1:], [], "3.11 to 3.14, and this is 3.10"),
        ((3, 15), *LINUX[1:], [], "takes other versions"),
        ((3, 12), "Darwin", "x86_64", (15, 1), [], "Intel Mac"),
        ((3, 12), "Darwin", "arm64", (13, 6), ["train"], "macOS 14"),
        ((3, 12), "Darwin", "arm64", (11, 7), [], "macOS 12"),
        ((3, 12), "Linux", "x86_64", (2, 17), [], "glibc 2.28"),
        ((3, 12), "Linux", "x86_64", (), [], "glibc 2.28"),
        ((3, 13), "Windows", "arm64", (), ["train"], "without extras"),
        ((3, 13), "Windows", "win32", (), [], "no build for Windows on win32"),
        ((3, 13), "FreeBSD", "amd64", (), [], "no build for FreeBSD"),
    ],
)
def test_what_the_pins_install_on(python, system, machine, release, extras, cause):
    found = install.obstacle(python, system, machine, release, extras)
    assert cause in found
    assert bool(found) == bool(cause)


def test_the_python_that_runs_the_tests_is_accepted():
    assert install.obstacle(*install.this_python(), ["dev"]) == ""


@pytest.fixture
def run(monkeypatch):
    """Returns pip's command lines. Those that hold a word of `failing` fail."""
    lines = []

    def run(arguments, torch="", failing=(), python=LINUX):
        def pip(*words, silent=False):
            lines.append(" ".join(words))
            return not any(word in lines[-1] for word in failing)

        monkeypatch.setattr(install, "pip", pip)
        monkeypatch.setattr(install, "this_python", lambda: python)
        monkeypatch.setattr(install, "installed_torch", lambda: torch)
        install.main(arguments.split())
        return lines

    run.lines = lines
    return run


def test_torch_comes_without_cuda_before_anything_can_ask_pypi_for_it(run):
    own, pytorchs, rest = run("train ray", failing=["+cpu"])
    assert own.endswith("+cpu")
    assert pytorchs == f"{own.removesuffix('+cpu')} --index-url {install.TORCH_WITHOUT_CUDA}"
    assert rest == "install --constraint constraints.txt --editable .[train,ray]"


def test_no_other_index_is_asked_if_pip_has_that_build(run):
    assert ["index" in line for line in run("train")] == [False, False]


def test_cuda_is_never_fetched_unasked(run):
    with pytest.raises(SystemExit, match="--cuda"):
        run("train", failing=["torch"])
    assert not any("editable" in line for line in run.lines)


@pytest.mark.parametrize(
    ("arguments", "torch", "verbs"),
    [
        ("", "", ["install"]),
        ("train", "2.13.0", ["install"]),
        ("train --cuda", "", ["install"]),
        ("train --cuda", "2.13.0+cpu", ["uninstall", "install"]),
        ("train --check", "", []),
    ],
)
def test_torch_is_left_alone_unless_it_is_the_wrong_build(run, arguments, torch, verbs):
    assert [line.split()[0] for line in run(arguments, torch)] == verbs


def test_a_refusal_comes_before_pip_is_run(run, capsys):
    with pytest.raises(SystemExit, match="2"):
        run("train", python=((3, 15), *LINUX[1:]))
    assert "this is 3.15" in capsys.readouterr().err
    assert run.lines == []
