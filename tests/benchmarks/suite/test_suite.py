"""The suite, from the agents that a user names to the table, the JSON and the page."""

import json
import runpy
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from scipy.stats import trim_mean

from tests.benchmarks.pages import Tables
from warboard.agents import TextAgent
from warboard.agents.networks import checkpoint
from warboard.agents.networks.policy import build_network
from warboard.benchmarks import run_suite, stored_game
from warboard.benchmarks.suite import references, tasks
from warboard.benchmarks.suite.results import read_results
from warboard.benchmarks.suite.tasks import TASKS
from warboard.engine import InputError, load_ruleset

ROOT = Path(__file__).parents[3]
FIXTURE = ROOT / "tests/fixtures/suite-1.json"
MANUAL = ROOT / "docs/suite.md"
SIX = ["land", "sea", "landing", "air", "economy", "skirmish"]
MINE = """
from warboard.agents import load_agent

class Mine:
    def __init__(self, ruleset, weights):
        self.bot = load_agent(open(weights).read(), ruleset)

    def act(self, view):
        return self.bot.act(view)
"""


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save_run(folder, task, seed=0, snapshots=(), **options):
    """What training would leave, with untrained weights."""
    network = build_network({"kind": "dense", "hidden": [2]}, load_ruleset(task, **options))
    earlier = [(steps, Path(folder, f"snapshots/{steps:010d}")) for steps in snapshots]
    for steps, place in [(1000, Path(folder)), *earlier]:
        weights = network.first_weights(seed + steps)
        checkpoint.save(place, network, weights, {"seed": seed, "steps": steps})


def runs_by_task(results):
    return {task["task"]: [run["run"] for run in task["runs"]] for task in results["tasks"]}


@pytest.mark.parametrize("name", TASKS)
def test_each_task_is_as_it_was_when_its_references_were_measured(name):
    """If not, raise SUITE_VERSION and measure them again, as docs/suite.md says."""
    task = TASKS[name]
    assert references.signature(task) == tasks.stored_references()[name]["signature"]
    assert max(task.references().values()) > task.references()["random"] + 0.3
    assert references.row(name, tasks.stored_references()[name]) in MANUAL.read_text()


def test_an_edited_task_is_refused(monkeypatch):
    monkeypatch.setitem(tasks.stored_references()["sea"], "config", "another")
    with pytest.raises(InputError, match="sea has been edited"):
        run_suite("random", db="games.sqlite")
    assert not Path("games.sqlite").exists()


def test_random_scores_0_and_the_better_reference_1(warboard):
    results = warboard("suite", "random", "--games", 200, "--json").json
    assert [task["task"] for task in results["tasks"]] == SIX
    assert results["aggregate_interval"][0] < 0 < results["aggregate_interval"][1] < 0.1
    scores = [task["normalised"] for task in results["tasks"]]
    assert results["aggregate"] == pytest.approx(trim_mean(scores, 0.25), abs=2e-4)
    stored = TASKS["economy"].references()
    (row,) = run_suite(max(stored, key=stored.get), tasks=["economy"])["tasks"]
    assert row["normalised_interval"][0] < 1 < row["normalised_interval"][1]
    assert (row["games"], row["references"]) == (400, stored)
    assert row["score"] == pytest.approx(sum(row["by_side"].values()) / 2)
    gap = (row["train_score"] - row["score"]) / (max(stored.values()) - stored["random"])
    assert row["gap"] == pytest.approx(gap, abs=2e-4)


def test_it_plays_both_sides_of_the_test_split_and_keeps_its_games(warboard):
    arguments = "suite", "greedy", "--task", "Land", "--db", "games.sqlite", "--json", "--games"
    first = warboard(*arguments, 9).json
    (run,) = first["tasks"][0]["runs"]
    games = [stored_game("games.sqlite", n, lineup) for lineup in run["lineups"] for n in range(5)]
    assert {game.ruleset.config["split"] for game in games} == {"test"}
    assert [game.agents["axis"] for game in games] == ["agent"] * 5 + ["general"] * 5
    wins = [game.replay().results[index // 5] > 0 for index, game in enumerate(games)]
    assert (run["games"], run["score"]) == (10, sum(wins) / 10)

    more = warboard(*arguments, 20)
    assert "Reused 20 of 40 games" in more.err
    assert more.json == run_suite("greedy", tasks=["land"], games=20, threads=1)
    assert warboard(*arguments, 10).json == first


def test_a_fixed_board_has_no_gap():
    results = run_suite("greedy", tasks=["wwii-half", "war-in-china"], games=4)
    assert [(t["task"], t["opponent"], t["gap"]) for t in results["tasks"]] == [
        ("war-in-china", "general", None),
        ("wwii-half", "greedy", None),
    ]
    assert results["gap"] is None


def test_each_run_in_a_folder_plays_the_task_that_it_trained_on(warboard):
    for seed in (2, 10):
        save_run(f"runs/sea/seed-{seed}", "sea", seed, snapshots=[0, 400, 450, 900, 1000])
    save_run("runs/land", "land")
    arguments = "--games", 2, "--db", "games.sqlite", "--json"
    results = warboard("suite", "runs", *arguments, "--html", "page.html", "--curves", 2).json
    assert runs_by_task(results) == {
        "land": ["runs/land"],
        "sea": ["runs/sea/seed-2", "runs/sea/seed-10"],
    }
    assert [point["steps"] for point in results["tasks"][1]["runs"][0]["curve"]] == [0, 450, 1000]
    assert Path("page.html").read_text().count("Learning curves on") == 1
    with closing(sqlite3.connect("games.sqlite")) as connection:  # no two games share their luck
        counts = connection.execute("SELECT count(*), count(DISTINCT seed) FROM games").fetchone()
    assert counts == (20, 20)

    # Wherever the runs lie and however they are named, each counts once.
    Path("runs").rename("moved")
    again = warboard("suite", "moved/sea/seed-10", "moved/land", "./moved", *arguments)
    Path("moved").rename("runs")
    assert "Reused 12 of 12" in again.err
    assert again.json["aggregate_interval"] == results["aggregate_interval"]
    assert list(runs_by_task(run_suite("runs", tasks=["sea"], games=2))) == ["sea"]
    with pytest.raises(InputError, match=r"no run was trained on air; .* any_game=true"):
        run_suite("runs", tasks=["air"])
    assert runs_by_task(run_suite("runs/sea:any_game=true", tasks=["air"], games=2)) == {
        "air": ["runs/sea/seed-2", "runs/sea/seed-10"]
    }


def test_runs_that_may_be_of_two_methods_are_pointed_out(warboard):
    save_run("runs/one", "land")
    save_run("runs/other", "land")
    assert "several runs have the seed 0" in warboard("suite", "runs", "--games", 2).out


def test_a_run_that_trained_on_the_test_split_is_refused():
    save_run("leaky", "land", split="test")
    with pytest.raises(InputError, match="leaky: it was trained on the test split"):
        run_suite("leaky")


def test_a_spec_is_filled_in_for_each_task_and_seed(warboard):
    Path("mine.py").write_text(MINE)
    for name, bot in {"land-0": "general", "land-1": "random", "sea-0": "random"}.items():
        Path(name).write_text(bot)
    spec, options = "mine.py:weights={task}-{seed}", ("--seeds", 2, "--games", 40, "--task", "land")
    (row,) = warboard("suite", spec, *options, "--json").json["tasks"]
    assert [run["run"] for run in row["runs"]] == [f"mine.py:weights=land-{n}" for n in (0, 1)]
    assert row["runs"][0]["score"] > row["runs"][1]["score"] + 0.2
    assert row["score_interval"] == [0, 1]  # two such runs say nothing of the next

    missing = warboard("suite", spec, *options, "--task", "sea", "--db", "games.sqlite")
    assert (missing.status, "sea-1" in missing.err) == (2, True)
    assert not Path("games.sqlite").exists()


class First:
    def act(self, view):
        return view.masks.argmax(1)


class Illegal:
    def act(self, view):
        return view.masks.argmin(1)


def test_objects_by_task_and_forfeits():
    results = run_suite({"sea": [First(), First()], "air": Illegal()}, games=30, name="mine")
    assert runs_by_task(results) == {"sea": ["First", "First#2"], "air": ["Illegal"]}
    assert [task["forfeits"] for task in results["tasks"]] == [0, 30]
    assert results["tasks"][1]["score"] == 0
    assert results["tasks"][1]["forfeit_reasons"]


def test_a_text_agents_counts_are_shown(warboard):
    (row,) = run_suite(TextAgent(lambda prompt: "done"), tasks=["sea"], games=2)["tasks"]
    assert any(row["counts"].values())
    Path("talker.py").write_text(
        "from warboard.agents import TextAgent\n"
        "class Talker(TextAgent):\n"
        "    def __init__(self): super().__init__(lambda prompt: 'done')\n"
    )
    told = warboard("suite", "talker.py:Talker", "--task", "sea", "--games", 2, "--html", "p.html")
    assert "Counts on" in told.out
    assert Tables(Path("p.html")).under["The agent's own counts"][0][0][1:] == list(row["counts"])


def test_two_methods_are_compared(warboard):
    name, options = "<b>[red]luck", ("--games", 60, "--task", "air")
    saved = warboard("suite", "random", *options, "--task", "sea", "--name", name, "--json")
    Path("luck.json").write_text(saved.out, encoding="utf-16")  # as PowerShell's `>` writes it
    options += "--compare", "luck.json"
    results = warboard("suite", "general", *options, "--json").json
    (other,) = results["compared"]
    assert other["tasks"] == {"air": saved.json["tasks"][1]["normalised"]}
    assert other["lead"] == pytest.approx(results["aggregate"] - other["aggregate"], abs=2e-4)

    told = warboard("suite", "general", *options, "--html", "page.html").out
    assert f"Clearly above {name}" in told
    assert "not of the suite's six tasks" in told
    assert "<b>" not in Path("page.html").read_text()
    header, row = Tables(Path("page.html")).under["Tasks"][0]
    assert row[header.index(name)] == f"{other['aggregate']:z.2f}"


def test_stored_results_still_open():
    results = read_results(FIXTURE, [TASKS["economy"]])
    (task,) = results.tasks
    assert (results.name, len(task.runs), task.runs[0].games) == ("ppo", 2, 20)
    assert task.runs[0].curve[-1].score == task.runs[0].score


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"kind": "warboard replay"}, "not the results of"),
        ({"version": 2}, "its format is version 2"),
        ({"suite": 99}, "its scores are of suite 99"),
        ({"tasks": []}, "tasks: "),
        ({}, "it has no score on air"),
    ],
)
def test_results_that_do_not_compare_are_refused(changes, cause):
    Path("other.json").write_text(json.dumps(json.loads(FIXTURE.read_text()) | changes))
    with pytest.raises(InputError, match=f"other.json: {cause}"):
        run_suite("random", tasks=["air"], compare=["other.json"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("general greedy", "--compare"),
        ("general --task lnad", "land"),
        ("general --task wwii-half", "wwii-half: unknown agent"),
        ("general --games 0", "games"),
        ("general --games 9000000", "past the limit"),
        ("general --curves -1", "curves"),
        ("general --seeds 3", "--seeds fills in {seed}"),
        ("runs/{seed}", "say how many there are with --seeds"),
        ("runs/{seed} --seeds 1000000000", "seeds"),
        (".", "no training run"),
        ("general --compare nothing.json", "nothing.json"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(warboard, arguments, cause):
    outcome = warboard("suite", *arguments.split(), "--db", "games.sqlite")
    assert (outcome.status, cause in outcome.err) == (2, True), outcome.err
    assert not any(Path().iterdir())


def test_the_example_trains_a_graph_network_and_enters_it(monkeypatch, capsys):
    example = ROOT / "examples/graph_network.py"
    monkeypatch.setattr(sys, "argv", [example.name, "economy", "--updates=1", "--games=8"])
    runpy.run_path(str(example), run_name="__main__")
    assert "against general, normalised" in capsys.readouterr().out
    spec = f"{example}:GraphAgent:weights=runs/graph/economy-0.pt"
    one, again = (
        run_suite(spec, tasks=["land"], games=4) for _ in range(2)
    )  # another task's board
    assert one == again
    assert one["tasks"][0]["forfeits"] == 0
