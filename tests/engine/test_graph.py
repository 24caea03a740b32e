"""The graph observation says what the plain one does, in named and scaled columns."""

import copy
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

from warboard.configs.files import shipped
from warboard.engine import Batch, Game, InputError, View, load_ruleset
from warboard.engine.anniversary.layout import Column, Fact, Ledger, Option
from warboard.engine.anniversary.terms import NUMBERS, POWERS

every_game = pytest.mark.parametrize("name", shipped("games"))


def amount(feature):
    """The manual's way back from the scale."""
    return round(16 ** float(feature) - 1)


def read(game, seat=None):
    """A game's regions by name and its globals, each without the features that are 0."""
    features = game.ruleset.features
    graph = features.graph(game.observe(seat))

    def named(names, row):
        return {name: value for name, value in zip(names, row.tolist(), strict=True) if value}

    regions = {
        game.describe(action): named(features.regions, row)
        for action, row in zip(features.actions.tolist(), graph["regions"], strict=True)
    }
    return regions, named(features.globals, graph["globals"])


def assert_same(one, other):
    assert one.keys() == other.keys()
    for key in one:
        np.testing.assert_array_equal(one[key], other[key], err_msg=key, strict=True)


@every_game
def test_a_batchs_running_graph_is_what_its_observations_give_afresh(name):
    batch = Batch(name, 3, observation="graph", max_rounds=2)
    plain, features = Batch(name, 3, max_rounds=2), batch.ruleset.features
    high, ended = features.high, 0
    for step in range(900):
        if step % 7 < 4:  # some steps go unread
            graph = batch.observations
            assert_same(graph, features.graph(plain.observations))
            assert all(((graph[key] >= 0) & (graph[key] <= high[key])).all() for key in graph)
        actions = plain.sample()
        for each in (batch, plain):
            each.step(actions)
            if step == 30:
                each.reset([9], [1])
        ended += plain.done.sum()
        if ended > 3:
            break
    assert ended
    assert_same(View(batch).graph, batch.observations)
    assert_same(batch.observe([1], [2]), features.graph(plain.observe([1], [2])))


@pytest.mark.parametrize("name", ["landing", "fall-of-france", "wwii-half-4p"])
@pytest.mark.parametrize("size", [1, 5])
def test_a_running_graph_follows_whatever_is_done_to_its_batch(name, size):
    batch, random = Batch(name, size, observation="graph"), np.random.default_rng(size)
    saved = batch.save()

    def step_some():
        games = np.flatnonzero(random.random(size) < 0.5)
        batch.step(batch.sample()[games], games)

    changes = [
        *[lambda: batch.step(batch.sample())] * 6,
        step_some,
        lambda: batch.run("random", int(random.choice([1, 1, 2, 60]))),
        lambda: batch.copy(int(random.integers(size)), 0),
        lambda: batch.load(saved),
        lambda: batch.reset([random.integers(3)], [size - 1]),
    ]
    for step in range(400):
        for number in random.integers(len(changes), size=random.choice([0, 1, 1, 1, 2])):
            changes[number]()
        if step % 50 == 49:
            saved = batch.save()
        assert_same(batch.observations, batch.observe(batch.seats))


@every_game
def test_every_number_is_what_the_description_says(name):
    batch = Batch(name, 4, observation="graph")
    features = batch.ruleset.features
    description = features._description
    for steps in [1, 1, 1, 90] * 3:
        batch.run("random", steps)
        graph = batch.observations
        for game, seen in enumerate(View(batch).observations.reshape(4, -1)):
            viewer = seen[list(description.viewers)].argmax() if description.viewers else 0
            for key, block in description.blocks.items():
                rows = np.array(0) if block.rows is None else block.rows
                columns = [
                    f.constant if f.offset is None else f.values[seen[rows + f.offset]]
                    for f in block.by_viewer[viewer]
                ]
                expected = np.stack(np.broadcast_arrays(*columns), -1).astype(np.float32)
                if key == "regions":
                    expected[graph["exists"][game] == 0] = 0
                np.testing.assert_array_equal(graph[key][game], expected, err_msg=key)


@every_game
def test_the_columns_have_distinct_names(name):
    features = load_ruleset(name).features
    graph = features.graph(Game(name).observe())
    for key in graph.keys() - {"edges", "exists"}:
        names = getattr(features, key)
        assert len(set(names)) == len(names) == graph[key].shape[-1]


@pytest.mark.parametrize("name", ["aa-1939", "aa-1941", "war-in-china"])
def test_no_fact_that_changes_in_play_is_left_out(name):
    batch = Batch(name, 16, max_rounds=4, casualties="choose")
    ruleset, features = batch.ruleset, batch.ruleset.features
    least, most = batch.observations[0].copy(), batch.observations[0].copy()
    for _ in range(1000):
        batch.step(batch.sample())
        least = np.minimum(least, batch.observations.min(0))
        most = np.maximum(most, batch.observations.max(0))
    facts = len(ruleset.regions) * Column.END
    # Owners and units are also in the rows, and who is at war with whom changes only in 1939.
    repeated = {facts + Fact.VOYAGE + Option.REGION}
    repeated |= {facts + Fact.OPTIONS + n * Option.END + Option.REGION for n in range(NUMBERS)}
    for column in (Column.OWN_LAND, Column.ALLIED_LAND):
        repeated |= set(range(column, facts, Column.END))
    repeated |= {facts + Fact.LEDGERS + n * Ledger.END + Ledger.CASH + 1 for n in range(POWERS)}
    description = features._description
    read_bytes = {
        row + feature.offset
        for block in description.blocks.values()
        for feature in block.by_viewer[0]
        if feature.offset is not None
        for row in ([0] if block.rows is None else block.rows.tolist())
    }
    changing = set(np.flatnonzero(least != most).tolist())
    assert len(changing) > 300
    assert not changing - read_bytes - repeated


def test_a_region_shows_its_units_and_owner_from_the_viewers_side():
    game = Game("aa-1941")
    regions, facts = read(game)
    poland = regions["Poland"]
    units = {name: amount(value) for name, value in poland.items() if name.startswith("own.")}
    assert units == {"own.infantry": 4, "own.artillery": 1, "own.tank": 2, "own.fighter": 1}
    assert (poland["owner.own"], amount(poland["ipc"]), amount(poland["worth.own"])) == (1, 3, 36)
    assert regions["Germany"].keys() >= {"city", "capital", "factory"}
    assert regions["Japan"]["owner.ally_1"] == regions["Italy"]["owner.ally_2"] == 1
    assert regions["Russia"].keys() >= {"owner.enemy_1", "hostile"}
    assert "sea" in regions["SZ 5"]
    assert (amount(facts["own.cash"]), amount(facts["enemy_1.cash"])) == (31, 30)
    assert facts.keys() >= {"viewer.germany", "mover.own", "phase.research", "stage.tokens"}
    assert amount(facts["goal.victory_cities"]) == 15

    regions, facts = read(game, game.ruleset.seats.index("soviet_union"))
    assert amount(regions["Poland"]["enemy.infantry"]) == 4
    assert regions["Poland"]["owner.enemy_3"] == facts["mover.enemy_3"] == 1
    assert amount(facts["own.cash"]) == 30
    assert not any(name.startswith("enemy_4.") for name in facts)  # the Axis has three powers


def test_the_question_marks_its_regions():
    game = Game("aa-1941")
    for answer in ["done", "done", "Poland", "East Poland"]:
        game.step(answer)
    regions, facts = read(game)
    marked = {(r, key) for r in regions for key in ("origin", "destination") if key in regions[r]}
    assert marked == {("Poland", "origin"), ("East Poland", "destination")}
    assert facts["stage.what"] == 1


def test_a_scenario_has_only_the_regions_in_play_and_shows_its_goal():
    game = Game("war-in-china")
    ruleset, (regions, facts) = game.ruleset, read(game)
    assert "Germany" not in regions
    assert {name for name in regions if "goal" in regions[name]} == set(
        ruleset.config["goal"]["territories"]
    )
    assert (facts["goal.own"], amount(facts["goal.needed"])) == (1, 6)
    assert amount(facts["rounds_left"]) == 2
    defending = read(game, 1)[1]
    assert defending["goal.enemy"] == 1
    assert "goal.own" not in defending
    graph, kept = ruleset.features.graph(game.observe()), ruleset.features.actions
    assert graph["exists"].all()
    assert (graph["edges"] == ruleset.adjacency[kept][:, kept]).all()


@pytest.mark.parametrize("name", ["landing", "skirmish"])
def test_a_tasks_graph_is_that_of_each_games_own_board(name):
    batch = Batch(name, 6, observation="graph")
    features, sizes = batch.ruleset.features, set()
    for seeds in (range(6), range(6, 12)):  # the second boards are written over the first
        batch.reset(list(seeds))
        for index, seed in enumerate(seeds):
            graph = {key: array[index] for key, array in batch.observations.items()}
            game = Game(name, seed)
            board = game.ruleset.features  # of a fixed board, which has no other rows
            rows = np.flatnonzero(graph["exists"])
            assert rows.tolist() == board.actions.tolist()
            assert (board.regions, board.globals) == (features.regions, features.globals)
            assert not graph["regions"][graph["exists"] == 0].any()
            assert graph["edges"].sum() == graph["edges"][rows][:, rows].sum()
            graph |= {key: graph[key][rows] for key in ("regions", "exists")}
            graph["edges"] = graph["edges"][rows][:, rows]
            assert_same(graph, board.graph(game.observe()))
            sizes.add(len(rows))
    assert len(sizes) > 3


def test_one_network_fits_every_task():
    tasks = [each for each in map(load_ruleset, shipped("games")) if each.generated]
    columns = {(t.features.regions, t.features.globals, t.features.options) for t in tasks}
    assert (len(tasks), len(columns)) == (6, 1)


def test_the_units_that_numbers_stand_for_are_listed():
    batch = Batch("landing", 16, observation="graph")
    features = batch.ruleset.features
    which = features.globals.index("stage.which")
    while not (asking := np.flatnonzero(batch.observations["globals"][:, which])).size:
        batch.step(batch.sample())
    game, options = batch.game(asking[0]), batch.observations["options"][asking[0]]
    assert options.any(axis=1).sum() == len(game.legal_actions())
    for action, row in zip(game.legal_actions(), options, strict=False):
        (kind,) = (n for n, on in zip(features.options, row, strict=True) if on and "kind." in n)
        assert kind.removeprefix("kind.") in game.describe(action)


@pytest.mark.parametrize(("lead", "column"), [(300, "goal.lead"), (-7, "goal.deficit")])
def test_every_part_of_a_goal_is_shown(lead, column):
    goal = {"zones": ["SZ 61"], "destroy": ["fighter"], "preserve": "2 transports", "lead": lead}
    game = Game("war-in-china", goal=goal)
    regions, facts = read(game)
    assert regions["SZ 61"]["goal"] == 1
    assert {name for name in facts if name.startswith("goal.")} == {
        *("goal.own", "goal.needed", "goal.destroy.fighter", "goal.preserve.transport"),
        *("goal.material", "goal.at_limit", column),
    }
    assert (amount(facts["goal.preserve.transport"]), amount(facts[column])) == (2, abs(lead))
    features = game.ruleset.features
    assert features.high["globals"][features.globals.index(column)] >= facts[column]


@pytest.mark.parametrize("seat", range(4))
def test_the_small_game_is_a_graph_of_squares_in_the_viewers_frame(seat):
    game = Game("wwii-half-4p")
    features = game.ruleset.features
    graph = features.graph(game.observe(seat))
    columns = dict(zip(features.regions, graph["regions"].T, strict=True))
    for player in ("own", "enemy_1", "enemy_2", "enemy_3"):  # each begins in its capital
        assert [amount(x) for x in columns[f"armies.{player}"]] == list(
            6 * columns[f"capital.{player}"]
        )
    assert np.flatnonzero(graph["edges"][0]).tolist() == [1, 8, 9]
    assert (graph["edges"] == graph["edges"].T).all()


def test_the_last_position_is_a_graph_too():
    batch, plain = (
        Batch("wwii-half", 8, observation=kind, max_rounds=2) for kind in ("graph", "plain")
    )
    while not plain.done.any():
        actions = plain.sample()
        batch.step(actions)
        plain.step(actions)
    done, final = plain.done, batch.final_observations
    ended = batch.ruleset.features.graph(plain.final_observations[done])
    assert_same({key: array[done] for key, array in final.items()}, ended)
    assert not done.all()
    assert not any(array[~done].any() for array in final.values())


def test_any_array_of_observations_makes_a_graph():
    features, seen = load_ruleset("wwii-half").features, Batch("wwii-half", 6).observations
    whole = features.graph(seen)
    assert_same(features.graph(seen.reshape(6, -1)), whole)
    assert_same(features.graph(seen[::2]), {key: array[::2] for key, array in whole.items()})
    assert features.graph(seen.reshape(2, 3, -1))["edges"].shape == (2, 3, 64, 64)
    assert features.graph(seen[:0])["regions"].shape == (0, 64, len(features.regions))
    for wrong in (seen.astype(np.float32), seen[..., :7], np.uint8(0), Game("aa-1941").observe()):
        with pytest.raises(InputError, match=r"must be uint8 and end in shape \(6, 8, 8\)"):
            features.graph(wrong)


def test_a_batchs_graph_cannot_be_written_and_a_copy_has_its_own():
    batch = Batch("fall-of-france", 2, observation="graph")
    before = {key: array.copy() for key, array in batch.observations.items()}
    with pytest.raises(ValueError, match="read-only"):
        batch.observations["regions"][:] = 0
    twin = copy.deepcopy(batch)
    for _ in range(20):
        twin.step(twin.sample())
    assert_same(twin.observations, View(twin).graph)
    assert_same(batch.observations, before)
    features = pickle.loads(pickle.dumps(batch.ruleset.features))
    assert_same(features.graph(View(batch).observations), before)


@pytest.mark.parametrize("kind", ["graphs", None, ["graph"]])
def test_another_kind_of_observation_is_refused(kind):
    with pytest.raises(InputError, match="observation must be 'plain' or 'graph'"):
        Batch("wwii-half", observation=kind)


def test_graphs_are_the_same_with_compilation_off():
    script = """
from warboard.engine import Batch
batch = Batch("land", 2, observation="graph")
for _ in range(30):
    batch.step(batch.sample())
    for graph in (batch.observations, batch.observe(batch.seats)):
        print([array.nonzero()[-1].sum() + array.sum() for array in graph.values()])
"""
    compiled, plain = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"NUMBA_DISABLE_JIT": off}
        )
        for off in "01"
    )
    assert compiled == plain
