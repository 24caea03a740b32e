import pytest

from warboard.configs.files import shipped
from warboard.engine import Game


def test_every_listed_config_is_described_and_sound(warboard):
    rows = warboard("config", "--json").json["configs"]
    assert {row["kind"] for row in rows} == {"game", "strategy", "training", "tournament"}
    text = warboard("config").out
    for row in rows:
        assert len(row["about"].split()) > 3
        assert row["about"] in text
        if row["kind"] != "training":  # each is for a game of its own
            assert warboard("config", row["name"], "--json").json["kind"] == row["kind"]


@pytest.mark.parametrize("game", shipped("games"))
def test_a_printed_game_stands_alone_as_the_same_game(warboard, tmp_path, game):
    (tmp_path / "whole.toml").write_text(warboard("config", game).out)
    printed, shipped_one = (Game(source).ruleset for source in (tmp_path / "whole.toml", game))
    assert printed.tables.tobytes() == shipped_one.tables.tobytes()


def test_a_check_says_what_a_variant_changes(warboard, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('extends = "aa-1939"\nunits.fighter.move = 4\nmax_rounds = 30')
    arguments = ("config", path, "--set", 'regions."Karelia S.S.R.".ipc=5')
    assert warboard(*arguments, "--check").out.splitlines() == [
        f"{path} is a sound game config, based on aa-1939.",
        '  regions."Karelia S.S.R.".ipc: 2 -> 5',
        "  units.fighter.move: 3 -> 4",
    ]
    result = warboard(*arguments, "--json").json
    assert result["changes"]["units.fighter.move"] == {"from": 3, "to": 4}
    assert result["config"]["units"]["fighter"]["move"] == 4


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("game", 'extends = "aa-1941"\nunits.figther.move = 4', "did you mean 'fighter'"),
        ("game", 'extends = "aa-1941"\nmap = "gone.toml"', "map: gone.toml: No such file"),
        ("strategy", "format = 1\ncautoin = 2.0", "did you mean 'caution'"),
        ("training", "ppo.gama = 0.9", "ppo: unknown key 'gama'"),
        ("training", "network.action_width = 0", "network: action_width"),
        ("tournament", 'game = "wwii-half"\nagents = []\nset.players = 3', "set: players"),
    ],
)
def test_a_fault_is_named_with_its_file(warboard, tmp_path, kind, text, message):
    (tmp_path / "mine.toml").write_text(text)
    outcome = warboard("config", tmp_path / "mine.toml", "--check", "--kind", kind)
    assert (outcome.status, outcome.out) == (2, "")
    assert "mine.toml: " in outcome.err
    assert message in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("aa-1993", "did you mean 'aa-1939'"),
        ("--check", "name the config"),
        ("balanced --set odds=1", "--set changes a game's config"),
    ],
)
def test_bad_arguments(warboard, arguments, message):
    outcome = warboard("config", *arguments.split())
    assert outcome.status == 2
    assert message in outcome.err


def test_results_and_reports_record_a_changed_config(warboard, tmp_path):
    arguments = (
        "tournament",
        "wwii-half",
        "random",
        "random",
        "--games",
        2,
        "--set",
        "max_rounds=7",
    )
    results = warboard(*arguments, "--json", "--html", tmp_path / "cup.html").json
    assert (results["changes"], results["config"]["max_rounds"]) == ({"max_rounds": 7}, 7)
    assert "max_rounds = 7" in (tmp_path / "cup.html").read_text()
    assert warboard(*arguments).out.startswith("wwii-half with max_rounds=7: round robin")
