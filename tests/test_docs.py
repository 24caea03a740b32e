"""The manual's code runs, and no link between its pages is broken."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from warboard.cli.common import with_ray_address
from warboard.cli.main import build_app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)


def every_page_with(*languages):
    pages = [page for page in PAGES if any(blocks(page, language) for language in languages)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def write_files(page):
    """A TOML example begins with a comment that is its file's name."""
    names = []
    for text in blocks(page, "toml"):
        names.append(re.match(r"# ([\w-]+\.toml)\n", text)[1])
        Path(names[-1]).write_text(text)
    return names


@every_page_with("python")
def test_the_python_runs_and_prints_what_the_page_shows(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_files(page)
    names = {"__name__": "example"}
    for code, shown in re.findall(
        r"```python\n(.*?)```(?:\n\n```text\n(.*?)```)?", page.read_text(), re.S
    ):
        exec(code, names)
        printed = capsys.readouterr().out
        assert printed == (shown or printed)


@every_page_with("toml")
def test_the_toml_files_are_sound(page, tmp_path, monkeypatch, warboard):
    monkeypatch.chdir(tmp_path)
    for name in write_files(page):
        kind = re.search(r"strategy|training|tournament|map|$", name)[0] or "game"
        if kind == "map":
            checked = warboard("config", "aa-1941", "--set", f"map={name}", "--check")
        else:
            checked = warboard("config", name, "--kind", kind, "--check")
        assert checked.status == 0, checked.err


@every_page_with("sh", "console")
def test_the_commands_are_well_formed(page):
    commands = typer.main.get_command(build_app()).commands
    text = "".join(blocks(page, "(?:sh|console)")).replace("\\\n", "")
    for line in re.findall(r"^(?:\$ )?warboard (.*)", text, re.M):
        name, *arguments = with_ray_address(shlex.split(line, comments=True))
        assert commands[name].make_context(name, arguments).params


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text().lower(), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
