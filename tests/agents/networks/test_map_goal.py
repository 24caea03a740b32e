"""The map network sees the goal, and follows a board that changes with the game."""

import numpy as np
import pytest

from tests.test_docs import ROOT, write_files
from warboard.agents import load_agent
from warboard.agents.anniversary.policy.features import SAMPLE, SLOTS
from warboard.agents.anniversary.policy.goal import GoalFact, GoalMark
from warboard.agents.anniversary.policy.scales import ONE
from warboard.agents.networks import checkpoint
from warboard.agents.networks.agent import NetworkAgent
from warboard.agents.networks.inference import samples_of
from warboard.agents.networks.policy import build_network
from warboard.agents.training.settings import shipped_settings
from warboard.engine import Batch, Game, InputError, View, load_ruleset
from warboard.engine.anniversary.terms import Kind

SEEING = {"kind": "map", "sees_goal": True}


def size(amount):
    return pytest.approx(np.sign(amount) * np.log2(1 + abs(amount)) / 2, abs=1 / ONE)


@pytest.fixture
def seen(tmp_path, monkeypatch):
    """The goal's facts, and its marks by action, on the manual's small board."""
    monkeypatch.chdir(tmp_path)
    write_files(ROOT / "docs" / "boards.md")

    def encoded(goal, seat=0, **position):
        game = Game("strait.toml", position=position, **({"goal": goal} if goal else {}))
        mask = np.arange(game.ruleset.action_count) < SLOTS
        network = build_network(SEEING, game.ruleset)
        sample = samples_of(network, [game.observe(seat)], [mask]).view(SAMPLE)[0, 0]
        actions = sample["legal"][sample["legal_rows"][: sample["slot_count"]]].tolist()
        names = [*game.ruleset.regions, *Kind]
        marks = dict(zip(actions, sample["goal_marks"] / ONE, strict=False))
        return sample["goal_facts"] / ONE, {name: marks[a] for a, name in enumerate(names)}

    return encoded


def test_it_sees_the_cities_that_win_a_full_game(seen):
    facts, marks = seen(None)
    assert (facts[GoalFact.ROLE], facts[GoalFact.NEEDED]) == (0, size(2))
    assert facts[GoalFact.MISSING] == facts[GoalFact.RIVAL_MISSING] == size(1)
    assert [marks[name][GoalMark.HELD] for name in ("Redhome", "Bluehome")] == [1, 0]


@pytest.mark.parametrize(("seat", "role"), [(0, 1), (1, -1)])
def test_it_sees_territories_and_zones_from_either_side(seen, seat, role):
    goal = {"side": "axis", "territories": ["Field", "Isle"], "zones": ["Strait"]}
    facts, marks = seen(goal, seat)
    assert (facts[GoalFact.ROLE], facts[GoalFact.MISSING]) == (role, size(2))
    assert [marks[name][GoalMark.ZONE] for name in ("Strait", "Isle")] == [1, 0]
    assert marks["Isle"][GoalMark.NEAR_PLACE] == 2 > marks["Hill"][GoalMark.NEAR_PLACE] > 1
    cleared = {"Strait": {"units": {"red": "1 destroyer", "blue": "1 submarine"}}}
    facts, marks = seen(goal, seat, regions=cleared)
    assert (facts[GoalFact.MISSING], marks["Strait"][GoalMark.HELD]) == (size(1), 1)


@pytest.mark.parametrize("seat", [0, 1])
def test_it_sees_what_to_destroy_and_to_preserve(seen, seat):
    facts, marks = seen({"side": "axis", "destroy": "infantry", "preserve": "1 destroyer"}, seat)
    assert (facts[GoalFact.TO_DESTROY], facts[GoalFact.SPARE]) == (size(6), size(2))
    assert facts[GoalFact.DESTROY : GoalFact.PRESERVE].nonzero()[0].tolist() == [Kind.INFANTRY]
    assert facts[GoalFact.PRESERVE :].nonzero()[0].tolist() == [Kind.DESTROYER]
    assert [marks[name][GoalMark.DESTROY] for name in ("Hill", "Field")] == [size(2), 0]
    assert (marks["Strait"][GoalMark.PRESERVE], marks["Strait"][GoalMark.NEAR_PRESERVE]) == (
        size(2),
        2,
    )
    assert marks[Kind.INFANTRY][GoalMark.DESTROY] == marks[Kind.DESTROYER][GoalMark.PRESERVE] == 1


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("lead", [-30, 5, 6])
def test_it_sees_the_lead_in_material(seen, seat, lead):
    """Red has 66 IPCs in all, and Blue 61."""
    facts = seen({"side": "axis", "lead": lead}, seat)[0]
    assert facts[GoalFact.AT_LIMIT] == facts[GoalFact.COUNTS_MATERIAL] == 1
    assert facts[GoalFact.LEAD] == size((5 - lead + 0.5) / 2)


def test_the_goal_reaches_the_outputs_only_of_a_network_that_sees_it():
    def outputs(table, lead):
        game = Game("sea", goal={"lead": lead})
        network = build_network(table, load_ruleset("sea", goal={"lead": lead}))
        agent = NetworkAgent(network, network.first_weights(0))
        logits, values = agent.evaluate([game.observe()], [game.mask()])
        return logits[0, game.legal_actions()].tolist(), values.item()

    assert shipped_settings(load_ruleset("sea")).network.items() >= SEEING.items()
    assert all(map(lambda a, b: a != b, outputs(SEEING, 0), outputs(SEEING, 50)))
    assert outputs({"kind": "map"}, 0) == outputs({"kind": "map"}, 50)


@pytest.mark.parametrize("task", ["landing", "skirmish"])
def test_on_a_task_it_plays_each_board_as_if_it_were_the_only_one(task):
    """In the compiled loop, where each game keeps its scratch from one episode to the next."""
    batch = Batch(task, 2, max_rounds=2)
    network = build_network(SEEING, batch.ruleset)
    weights = network.first_weights(0)
    agent, boards = NetworkAgent(network, weights), set()
    for step in range(600):
        view = View(batch)
        actions = agent.act(view)
        if step % 25 == 0:
            rules = batch.game(1).ruleset
            fixed = NetworkAgent(build_network(SEEING, rules), weights)
            assert fixed.act(view)[1] == actions[1]
            both = (each.evaluate(view.observations, view.masks) for each in (agent, fixed))
            for found, wanted in zip(*both, strict=True):
                assert (found[1] == wanted[1]).all()
            boards.add(rules.config["board"])
        batch.step(actions)
    assert len(boards) > 2


def test_a_checkpoint_plays_another_board_when_asked(tmp_path):
    network = build_network(SEEING, load_ruleset("sea"))
    checkpoint.save(tmp_path, network, network.first_weights(0), {})
    load_agent(tmp_path, load_ruleset("sea", split="test"))
    with pytest.raises(InputError, match="trained on sea, not aa-1941"):
        load_agent(tmp_path, "aa-1941")
    assert Batch("aa-1941").run(f"{tmp_path}:any_game=true", 50).decisions == 50


@pytest.mark.parametrize("game", ["aa-1941", "skirmish"])
def test_trained_beats_random_on_boards_that_it_never_saw(game):
    batch = Batch(game, 12, max_rounds=5)
    batch.run({"axis": "trained", "allies": "random"}, 10**6, restart=False)
    assert (batch.rewards[:, 0] > 0).sum() >= 10
