import pytest

from warboard.configs.shell import command_line


@pytest.mark.parametrize(
    ("system", "line"),
    [("linux", r"'runs\a' 'my cup.db' -h"), ("win32", r'runs\a "my cup.db" -h')],
)
def test_a_printed_command_is_quoted_for_the_systems_shell(monkeypatch, system, line):
    monkeypatch.setattr("sys.platform", system)
    assert command_line(r"runs\a", "my cup.db", "-h") == line
