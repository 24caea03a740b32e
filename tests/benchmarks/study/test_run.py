import json
import shutil
from pathlib import Path

import pytest

from tests.benchmarks.tournament.players import Counter, Faulty
from tests.benchmarks.tournament.test_store import query
from warboard.benchmarks import run_study, run_tournament, stored_game
from warboard.configs import InputError
from warboard.engine import Game, load_ruleset

FIXTURES = Path(__file__).parents[2] / "fixtures"
POSITION = FIXTURES / "half/position-1.json"


def short():
    return load_ruleset("wwii-half", max_rounds=6)


def first_answers(game, count):
    names = []
    for _ in range(count):
        names.append(game.describe(game.legal_actions()[0]))
        game.step(names[-1])
    return names


def test_the_scores_are_what_replaying_each_arms_games_gives(tmp_path):
    db, position = tmp_path / "study", json.loads(POSITION.read_text())
    results = run_study(
        "wwii-half",
        "random",
        sweep={"max_rounds": [25, 30]},
        positions=[None, POSITION],
        strategies=["greedy"],
        side="Player 1",
        games=6,
        db=db,
    )
    arms = results["arms"]
    assert (len(arms), arms[1]["label"]) == (8, "max_rounds=25, the set-up, greedy")
    for arm in arms:
        stored = [stored_game(db, number, arm["lineup"]) for number in range(6)]
        assert [game.seed for game in stored] == [stored_game(db, n).seed for n in range(6)]
        assert len({game.seed for game in stored}) == 6
        assert stored[0].agents == {"player_0": arm["against"], "player_1": arm["agent"]}
        assert stored[0].ruleset.config["max_rounds"] == arm["changes"]["max_rounds"]
        assert stored[0].position == (position if "json" in arm["label"] else None)
        ended = [game.replay() for game in stored]
        assert all(game.done for game in ended)
        score = sum((game.results[1] + 1) / 2 for game in ended) / 6
        assert arm["score"] == pytest.approx(score, abs=1e-4)
        assert arm["difference"] == pytest.approx(score - arms[0]["score"], abs=2e-4)


def test_a_stronger_strategy_is_clearly_better_and_the_same_one_is_not():
    strategies = ["greedy", "random:name=again"]
    first, greedy, again = run_study(short(), "random", strategies=strategies, games=60)["arms"]
    assert (first["difference"], first["difference_interval"]) == (0, [0, 0])
    assert greedy["difference_interval"][0] > 0
    assert again["difference_interval"][0] < again["difference"] == 0


def test_an_opening_begins_every_game_of_its_arm(tmp_path):
    game, db = Game(short()), tmp_path / "study"
    opening = ", ".join(first_answers(game, 2))
    arms = run_study(short(), "greedy", openings=["None", opening], games=3, db=db)["arms"]
    assert [arm["label"] for arm in arms] == ["no opening", opening]
    for number in range(3):
        stored, begun = stored_game(db, number, 2), Game(short())
        for action in stored.actions[:2]:
            begun.step(action)
        assert begun.position() == game.position()
        assert stored.replay().done


def test_an_opening_in_orders_and_a_shipped_strategy(tmp_path):
    rules, db = load_ruleset("aa-1941", max_rounds=1), tmp_path / "study"
    options = {"openings": ["done; tank, 6"], "strategies": ["london-first"], "games": 1}
    arms = run_study(rules, "general", db=db, **options)["arms"]
    assert [arm["label"] for arm in arms] == ["general", "london-first"]
    stored = stored_game(db, 0, 2)
    game = Game(rules, stored.seed)
    for action in stored.actions[:3]:
        game.step(action)
    assert game.position()["powers"]["germany"]["unplaced"] == {"tank": 6}
    assert stored.replay().done


def test_the_search_reports_the_arms_that_it_tried():
    rules = load_ruleset("fall-of-france", max_rounds=1)
    results = run_study(rules, "general", even=("max_rounds", 1, 6), games=12)
    values = [arm["changes"]["max_rounds"] for arm in results["arms"]]
    assert values == sorted(values)
    assert results["arms"][0]["score"] < 0.5 < results["arms"][-1]["score"]
    low, high = results["even"]["value_interval"]
    assert 1 <= low <= results["even"]["value"] <= high <= 6


def test_running_again_plays_only_what_is_missing(tmp_path):
    agent = Counter()

    def run(rounds, games, **options):
        agent.decisions = 0
        results = run_study(short(), agent, sweep={"max_rounds": rounds}, games=games, **options)
        return results, agent.decisions

    db = tmp_path / "study"
    first, first_cost = run([2, 3], 10, db=db)
    assert run([2, 3], 10, db=db) == (first, 0)
    whole, whole_cost = run([2, 3, 4], 20)
    assert run([2, 3, 4], 20, db=db) == (whole, whole_cost - first_cost)
    assert run([2, 3], 10, db=db, seed=1)[1] > 0


def test_a_new_arm_inherits_no_games_from_a_deleted_one(tmp_path):
    db, options = tmp_path / "study", {"against": "random", "games": 10}
    run_study(short(), "random", db=db, **options)
    query(db, "DELETE FROM lineups")
    (arm,) = run_study(short(), "greedy", db=db, **options)["arms"]
    assert arm == run_study(short(), "greedy", **options)["arms"][0] | {"lineup": 2}


def test_forfeits_are_reported():
    (arm,) = run_study(short(), Faulty(rarity=1), against="random", games=4)["arms"]
    assert (arm["score"], arm["forfeit_reasons"]["Faulty"][0]["games"]) == (0, 4)


def test_a_file_of_format_1_is_read_and_continued(tmp_path):
    db = shutil.copy(FIXTURES / "study-1.sqlite", tmp_path)
    stored = stored_game(db, 1, 2)
    assert stored.replay().done
    options = {"sweep": {"max_rounds": [3, 4]}, "against": "random", "games": 4}
    rules = stored.ruleset
    assert run_study(rules, "greedy", db=db, **options) == run_study(rules, "greedy", **options)
    assert query(db, "SELECT count(*) FROM games") == [(8,)]


def test_a_file_keeps_to_its_revision_of_the_rules(tmp_path):
    def run(**revision):
        rules = load_ruleset("fall-of-france", max_rounds=1, **revision)
        return run_study(rules, "random", games=1, db=tmp_path / "study")

    first = run(revision=0)
    assert first["revision"] < first["latest_revision"]
    assert run() == first


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("PRAGMA user_version = 3", "version 3"),
        ("UPDATE lineups SET config = '['", "line-up 1 is damaged"),
        ("DELETE FROM lineups", "no line-up 1"),
        ("ALTER TABLE lineups ADD note", "`lineups` is missing or altered"),
        ("UPDATE games SET reason = x'ff'", "game 0 of line-up 1 is damaged"),
        ("UPDATE games SET ending = 'early'", "game 0 of line-up 1 is damaged"),
    ],
)
def test_a_damaged_file_is_refused(damage, message, tmp_path):
    db = shutil.copy(FIXTURES / "study-1.sqlite", tmp_path)
    query(db, damage)
    with pytest.raises(InputError, match=f"study-1.sqlite: .*{message}"):
        stored_game(db, 0)


def test_a_study_and_a_tournament_leave_each_others_files_alone(tmp_path):
    study, cup = (
        Path(shutil.copy(FIXTURES / f"{n}-1.sqlite", tmp_path)) for n in ("study", "tournament")
    )
    before = study.read_bytes(), cup.read_bytes()
    with pytest.raises(InputError, match="not a Warboard study"):
        run_study(short(), "random", db=cup)
    with pytest.raises(InputError, match="not a Warboard tournament"):
        run_tournament(short(), ["random", "random"], db=study)
    assert (study.read_bytes(), cup.read_bytes()) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sweep": {"max_rounds": [3, 0]}}, "max_rounds=0: "),
        ({"sweep": {"max_round": [3]}}, "did you mean 'max_rounds'"),
        ({"sweep": {"max_rounds": 3}}, "max_rounds must be a list"),
        ({"sweep": {"max_rounds": []}}, "from 1 to 200 values"),
        ({"sweep": {"": [1]}}, "is not a key"),
        ({"sweep": {"max_rounds": range(1, 102), "players": [2, 4]}}, "202 arms"),
        ({"sweep": {"max_rounds": [1, 2]}, "games": 6_000_000}, "past the limit"),
        ({"openings": [None, "z9"]}, "the opening 'z9', with seed .*no action is named"),
        ({"openings": "pass"}, "openings must be a list"),
        ({"positions": ["absent.toml"]}, "absent.toml: No such file"),
        ({"strategies": ["gredy"]}, "did you mean 'greedy'"),
        ({"side": "axis"}, "unknown side"),
        ({"even": ("max_rounds", 5, 5)}, "must rise"),
        ({"even": ("max_rounds", 0, 5)}, "max_rounds=0: "),
        ({"even": ("max_rounds", 1, 5), "strategies": ["greedy"]}, "takes no others"),
        ({"games": 0}, "games: "),
        ({"against": Counter(), "ray": "local"}, "a spec, not an object"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        run_study("wwii-half", "random", db="new/study.sqlite", **options)
    assert not list(tmp_path.iterdir())
