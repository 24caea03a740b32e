"""`warboard triplea`, with a fake Java, an empty jar and a map made from our own board."""

import json
import os
import shlex
import sys
import zipfile
from pathlib import Path

import pytest

from warboard.benchmarks.tournament.entrants import load_entrant
from warboard.benchmarks.triplea.installation import ENGINE_CLASS, MAP_NAME
from warboard.benchmarks.triplea.protocol import region_name
from warboard.benchmarks.triplea.record import Played, read_record
from warboard.benchmarks.triplea.results import summarise
from warboard.engine import load_ruleset

FIXTURE = Path(__file__).parents[2] / "fixtures" / "triplea-match-1.json"
FAKE = Path(__file__).with_name("fake_java.py")


def notes(name):
    path = Path(name)
    return list(map(json.loads, path.read_text().splitlines())) if path.exists() else []


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))


def refusal(outcome):
    assert (outcome.status, outcome.out) == (2, "")
    return outcome.err.splitlines()[-1]


@pytest.fixture
def match(warboard, tmp_path, monkeypatch):
    """Runs the command, and checks that it leaves no process and no scratch folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FAKE_NOTES", str(tmp_path))
    Path("java").write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, str(FAKE)])} "$@"\n')
    Path("java").chmod(0o755)
    Path("jars/bin").mkdir(parents=True)
    with zipfile.ZipFile("jars/bin/triplea.jar", "w") as jar:
        jar.writestr(ENGINE_CLASS, "")
    names = map(region_name, load_ruleset("aa-1941").regions)
    board = "".join(f'<territory name="{name}"/>\n' for name in names)
    Path("map.xml").write_text(f'<game>\n<info name="{MAP_NAME}"/>\n<map>{board}</map></game>')

    def run(*arguments, agent="greedy", manner="passes", jars="jars"):
        monkeypatch.setenv("FAKE_JAVA", manner)
        usual = ("--map", "map.xml", "--jars", jars, "--java", "./java", "--rounds", 1)
        outcome = warboard("triplea", agent, *usual, *arguments)
        for start in notes("starts"):
            assert not os.path.exists(start["home"])
            with pytest.raises(ProcessLookupError):
                os.kill(start["pid"], 0)
        return outcome

    return run


def test_triplea_plays_the_other_sides_turns_and_the_sides_alternate(match):
    results = match("--rounds", 2, "--ai", "hard", "--json").json
    allies, axis = ["Russians", "British", "Americans"], ["Germans", "Japanese", "Italians"]
    assert [turn["go"] for turn in notes("turns")] == [
        [number, power, "Hard"] for side in (allies, axis) for number in "12" for power in side
    ]
    assert [game["side"] for game in results["played"]] == ["axis", "allies"]
    assert results["by_side"]["allies"]["wins"] == 1  # they start ahead, and the Axis passes
    assert results["seconds_a_turn"]["triplea"] == {"turns": 12, "median": 1.5, "mean": 1.5}
    assert results["seconds_a_turn"]["agent"]["turns"] == 12
    assert 0 < results["income_mismatches"] < 12  # the fake pays Germany's first income to all


def test_warboard_judges_victory_from_the_position_that_comes_back(match):
    printed = match("--rounds", 5, manner="conquers")
    assert "Game 2 of 2: lost as the Allies in round 1, by the rules." in printed.err
    assert "Score: 0.0% (95% interval 0.0% to " in printed.out
    assert "Ended by the rules: won 0, drew 0, lost 2" in printed.out


def test_china_is_not_given_its_infantry_twice(match):
    """B-CHN-4, B-CHN-5: with no cash, the American turn's first question follows the purchase."""
    assert match("--rounds", 2, manner="bankrupts").status == 0
    sent = [turn["unplaced"] for turn in notes("turns") if turn["go"][1] == "Americans"]
    chinese = [lines.count(["H", "Chinese", "infantry"]) for lines in sent]
    assert chinese == [0, 1]


def test_java_is_headless_and_offline(match):
    edit("map.xml", "<game>", '<!DOCTYPE game SYSTEM "elsewhere.dtd"><game>')
    assert match().status == 0
    start = notes("starts")[0]
    assert {"-Djava.awt.headless=true", "-Djdk.net.hosts.file=hosts"} <= set(start["arguments"])
    assert str(Path("jars/bin/triplea.jar").resolve()) in start["arguments"]
    assert [line.split()[0] for line in start["hosts"].splitlines()] == ["127.0.0.1"]
    assert "elsewhere" not in start["map.xml"]


@pytest.mark.parametrize(
    ("manner", "message"),
    [
        ("dies", "Java stopped with status 1: error: java.lang.OutOfMemoryError: Java heap space"),
        ("dies silently", "Java stopped with status 1: it gave no reason"),
        ("cannot compile", "it needs TripleA 1.9 and a JDK"),
        ("babbles", "answer cannot be read: KeyError('Atlantis')"),
        ("cheats", "TripleA left a position that Warboard refuses"),
    ],
)
def test_a_fault_of_javas_is_named(match, manner, message):
    line = refusal(match(manner=manner))
    assert line.startswith("Error: game 1, round 1, soviet_union: ")
    assert message in line


def test_a_java_that_hangs_is_ended(match):
    assert "did not finish a turn in 1 seconds" in refusal(match("--timeout", 1, manner="hangs"))


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("return 1 / 0", 2, "the agent failed: ZeroDivisionError"),
        ("return [9999]", 2, "action 9999 is out of range"),
        ("raise KeyboardInterrupt", 130, "Stopped. --out would keep games."),
    ],
)
def test_an_agent_at_fault_or_ctrl_c_stops_the_match(match, body, status, message):
    Path("mine.py").write_text(f"class Mine:\n    def act(self, view):\n        {body}\n")
    outcome = match(agent="mine.py")
    assert (outcome.status, outcome.out) == (status, "")
    assert message in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--java no-such-java", "cannot find the program 'no-such-java'"),
        ("--jars nowhere", "--jars: nowhere: no such file or folder"),
        ("--map nowhere.xml", "nowhere.xml: No such file"),
        ("--map java", "java: not valid XML"),
        ("--games 3", "games must be even"),
        ("--games 0", "games must be from 2 to 1000"),
        ("--rounds 0", "rounds must be from 1 to 100"),
        ("--seed -1", "seed: "),
        ("--ai Expert", "'Easy', 'Fast' or 'Hard'"),
        ("--out nowhere/match.json", "cannot write"),
        ("--out jars", "jars is a folder"),
        ("--out map.xml", "map.xml: not valid JSON"),
    ],
)
def test_bad_input_is_refused_before_java_starts(match, arguments, message):
    assert message in refusal(match(*arguments.split()))
    assert not notes("starts")


def test_jars_without_triplea_are_refused(match):
    zipfile.ZipFile("other.jar", "w").close()
    assert "TripleA's own jar is not in other.jar" in refusal(match(jars="other.jar"))
    assert "map.xml: cannot be read as a jar" in refusal(match(jars="map.xml"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("v3 1941", "v3 1942", "this map is 'World War II v3 1942'"),
        ("<info", "<other", "not a TripleA map"),
        ('<territory name="Alaska"/>', "", "only one has 'Alaska'"),
    ],
)
def test_another_map_is_refused(match, old, new, message):
    edit("map.xml", old, new)
    assert message in refusal(match())


def test_a_match_that_broke_off_goes_on_from_its_file(match):
    assert "game 2" in refusal(match("--out", "match.json", manner="dies as the axis"))
    (first,) = read_record(Path("match.json")).games
    resaved = Path("map.xml").read_text().replace("\n", "\r\n")
    Path("map.xml").write_bytes(resaved.encode("utf-16"))
    assert match("--out", "match.json", "--games", 4, "--json").json["games"] == 4
    assert match("--out", "match.json", "--json").json["games"] == 2
    games = read_record(Path("match.json")).games
    assert (len(games), games[0], len(notes("starts"))) == (4, first, 2 + 3)


def test_a_file_of_other_terms_or_another_format_is_left_alone(match):
    assert match("--out", "match.json").status == 0
    kept = Path("match.json").read_bytes()
    for key, value in ("ai", "Easy"), ("rounds", 2), ("seed", 1):
        assert f"differs in its {key}" in refusal(match("--out", "match.json", f"--{key}", value))
    assert "differs in its agent" in refusal(match("--out", "match.json", agent="random"))
    edit("map.xml", "</game>", "<propertyList/></game>")
    assert "differs in its map" in refusal(match("--out", "match.json"))
    assert Path("match.json").read_bytes() == kept
    edit("match.json", '"format": 1', '"format": 2')
    assert "format 2 is unknown" in refusal(match("--out", "match.json"))


def test_a_match_says_what_it_reused_and_notices_an_edited_strategy(match):
    Path("plan.toml").write_text("format = 1\n")
    assert match("--out", "match.json", agent="general:axis=plan.toml").status == 0
    again = match("--out", "match.json", agent="general:axis=plan.toml")
    assert "Reused 2 of 2 games from match.json." in again.err
    edit("plan.toml", "1\n", "1\nodds = 1.0\n")
    outcome = match("--out", "match.json", agent="general:axis=plan.toml")
    assert "differs in its agent" in refusal(outcome)


def test_a_stored_match_goes_on_with_its_reference_bot():
    stored = read_record(FIXTURE).terms.agent
    assert load_entrant("general", load_ruleset("aa-1941")).identity.fingerprint == stored


def test_results_are_split_by_side_and_by_ending():
    rest = {"rounds": 9, "cities": 9, "income_mismatches": 0, "triplea_seconds": [2]}
    outcomes = [(1, "rules"), (-1, "rules"), (1, "tiebreak"), (0, "tiebreak")]
    results = summarise(
        [Played(result=r, ending=e, agent_seconds=[1, 1, 7], **rest) for r, e in outcomes]
    )
    low, high = results["score_interval"]
    assert 0 < low < results["score"] == 0.625 < high < 1
    assert [row["score"] for row in results["by_side"].values()] == [1, 0.25]
    assert results["by_ending"] == {
        "rules": {"games": 2, "wins": 1, "draws": 0, "losses": 1},
        "tiebreak": {"games": 2, "wins": 1, "draws": 1, "losses": 0},
    }
    assert results["seconds_a_turn"]["agent"] == {"turns": 12, "median": 1, "mean": 3}


def test_a_stored_match_opens():
    record = read_record(FIXTURE)
    assert (record.terms.ai, record.terms.rounds) == ("Fast", 2)
    results = summarise(record.games)
    assert [(game["result"], game["cities"]) for game in results["played"]] == [(-1, 8), (1, 9)]
    assert results["seconds_a_turn"]["triplea"] == {"turns": 12, "median": 3.39, "mean": 3.4833}
