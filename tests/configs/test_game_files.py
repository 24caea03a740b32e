"""Loading a game from a user's TOML file."""

import pickle

import pytest

from warboard.configs.files import shipped, write_atomically
from warboard.engine import InputError, load_ruleset


@pytest.mark.parametrize("name", shipped("games"))
def test_every_shipped_game_loads_and_survives_pickling(name):
    ruleset = load_ruleset(name)
    assert pickle.loads(pickle.dumps(ruleset)).config == ruleset.config


def test_extends_follows_names_and_paths_beside_the_file(tmp_path):
    (tmp_path / "short.toml").write_text(
        'extends = "wwii-half-4p"\nmax_rounds = 9\ntiebreak = "none"'
    )
    (tmp_path / "mine.toml").write_text('extends = "short.toml"\nMax-Rounds = 5')
    ruleset = load_ruleset(tmp_path / "mine.toml")
    chosen = [ruleset.config[key] for key in ("players", "max_rounds", "tiebreak")]
    assert (ruleset.name, chosen) == ("mine", [4, 5, "none"])


def test_options_override_without_changing_the_original():
    original = load_ruleset("WWII Half")
    assert load_ruleset(original, max_rounds=7).config["max_rounds"] == 7
    assert original.config["max_rounds"] == 200


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_load(tmp_path, encoding):
    path = tmp_path / "mine.toml"
    path.write_bytes('extends = "wwii-half"\r\nmax_rounds = 3\r\n'.encode(encoding))
    assert load_ruleset(path).config["max_rounds"] == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "mine.toml: the file is empty"),
        (b"\nplayers =\xc2\xa02", r"line 2, .*'players =\\xa02'"),
        (b"players = 2", "mine.toml: .*needs the key `extends`"),
        (b"max_rounds = ", "mine.toml: not valid TOML"),
        (b"# \xe9", "mine.toml: not UTF-8"),
        (b'rules = "chess"', "unknown rules 'chess'"),
        (b'rules = "wwii-half"', "mine.toml: format: Field required"),
        (b'extends = "mine.toml"', "extends itself"),
        (b'extends = "gone.toml"', "gone.toml: No such file"),
        (b'extends = "wwii-hlaf"', "did you mean 'wwii-half'"),
        (b'extends = "a\\u0000.toml"', "cannot be the name of a file"),
        (b"extends = [" + b'"wwii-half",' * 32 + b"]", "at most 32 files"),
        (
            b'extends = "wwii-half"\nplayers = 2\nPlayers = 4',
            "'players' and 'Players' are the same",
        ),
        (b"players = " + b"9" * 5000, "not valid TOML"),
        (b"a." * 40 + b"a = 1", "nested more than 32 deep"),
        (b"#" * (4 * 2**20 + 1), "larger than the limit of 4 MB"),
        (b"extends = 3", "extends: must be"),
        (b'extends = "wwii-half"\nmax_rounds = "many"', "mine.toml: max_rounds: .*not 'many'"),
        (b'extends = "wwii-half"\nmax_rounds = 1979-05-27', "mine.toml: .*cannot hold"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_file_is_refused_by_name(tmp_path, content, message):
    (tmp_path / "mine.toml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_ruleset(tmp_path / "mine.toml")


def test_a_fault_is_blamed_on_the_file_that_has_it(tmp_path):
    (tmp_path / "base.toml").write_text('extends = "wwii-half"\nmax_round = 9')
    (tmp_path / "mine.toml").write_text('extends = "base.toml"\nplayers = 4')
    with pytest.raises(InputError, match=r"base\.toml: unknown key 'max_round'.*'max_rounds'"):
        load_ruleset(tmp_path / "mine.toml")


@pytest.mark.parametrize("game", ["risk", "", None, 3])
def test_what_is_not_a_game_is_refused(game):
    with pytest.raises(InputError, match="game"):
        load_ruleset(game)


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "folder").mkdir()
    with pytest.raises(InputError, match="cannot write"):
        write_atomically(tmp_path / "folder", b"data")
    assert [path.name for path in tmp_path.iterdir()] == ["folder"]
