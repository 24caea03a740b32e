import numpy as np
import pytest

from tests.agents.training.test_training import raw_weights
from warboard.agents import load_agent
from warboard.agents.networks import checkpoint
from warboard.agents.training import prepare
from warboard.engine import Batch, InputError, View, load_ruleset

SMALL = {"ppo": {"n_envs": 16, "n_steps": 32, "batch_size": 256}}


def agreement(agent, teacher, game):
    batch, same = Batch(game, 8, seed=99), []
    for _ in range(200):
        taught = teacher.act(View(batch))
        same.append(agent.act(View(batch)) == taught)
        batch.step(taught)
    return np.mean(same)


def test_imitation_teaches_the_bots_answers_and_then_gives_way_to_ppo(tmp_path):
    game = load_ruleset("fall-of-france")
    imitation = {"teacher": "greedy", "share": 0.9, "batch_size": 64, "head_start": 100}
    run = prepare(game, tmp_path, steps=20 * 512, changes=SMALL | {"imitation": imitation})
    teacher = load_agent("greedy", game)
    checkpoint.save(tmp_path / "first", run._network, raw_weights(run), {})
    run.learn()
    assert (run.state.imitated.steps, run.state.steps) == (18 * 512, 20 * 512)
    before, after = (
        agreement(load_agent(f"{folder}:temperature=0", game), teacher, game)
        for folder in (tmp_path / "first", tmp_path / "snapshots" / f"{18 * 512:010d}")
    )
    assert after > before + 0.25
    assert not prepare(game, tmp_path, steps=1, resume=True).state.imitating


@pytest.mark.parametrize("goes_on", [False, True])
def test_the_teacher_is_asked_during_ppo_only_if_imitation_goes_on(tmp_path, goes_on):
    imitation = {"teacher": "greedy", "share": 0.5, "anchor": goes_on, "temperature": 0.2}
    run = prepare("fall-of-france", tmp_path, steps=1024, changes=SMALL | {"imitation": imitation})
    act, asked = run._lesson._teacher.act, set()
    run._lesson._teacher.act = lambda view: asked.add(run.state.imitating) or act(view)
    run.learn()
    assert asked == ({True, False} if goes_on else {True})
    assert "policy_gradient_loss" in run.losses
    assert ("imitation_loss" in run.losses) == goes_on
    assert run._buffer._recorder["actor"]["temperature"] == 0.2


def test_an_agent_trained_on_purchases_leaves_the_rest_to_its_delegate(tmp_path):
    game = load_ruleset("fall-of-france")
    changes = {"ppo": {"n_envs": 2, "n_steps": 4, "batch_size": 8}, "controls": ["purchase"]}
    prepare(game, tmp_path, steps=8, changes=changes | {"delegate": "general"}).learn()
    agent, general = load_agent(tmp_path, game), load_agent("general", game)
    batch, differing = Batch(game, 1), set()
    for _ in range(200):
        actions = agent.act(View(batch))
        if actions != general.act(View(batch)):
            differing.add(batch.game(0).position()["phase"])
        batch.step(actions)
    assert differing == {"purchase"}


@pytest.mark.parametrize("role", ["opponent", "teacher", "delegate", "rival"])
def test_resuming_runs_only_the_code_that_is_named_again(tmp_path, role):
    marker, mine = tmp_path / "ran", str(tmp_path / "mine.py:Mine")
    code = f"open({str(marker)!r}, 'w').close()\nfrom warboard.agents import RandomAgent as Mine\n"
    (tmp_path / "mine.py").write_text(code)
    changes = {
        "opponent": {"opponents": {mine: 1}},
        "teacher": {"imitation": {"teacher": mine}},
        "delegate": {"delegate": mine, "controls": ["purchase"]},
        "rival": {"evaluation": {"opponents": [mine]}},
    }[role] | {"ppo": {"n_envs": 2, "n_steps": 4, "batch_size": 8}}
    prepare("fall-of-france", tmp_path / "run", steps=8, changes=changes).learn()
    marker.unlink()
    with pytest.raises(InputError, match="name it again"):
        prepare("fall-of-france", tmp_path / "run", resume=True)
    assert not marker.exists()
    prepare("fall-of-france", tmp_path / "run", resume=True, changes=changes)
    assert marker.exists()


def test_a_checkpoint_never_runs_the_file_that_was_its_delegate(tmp_path):
    (tmp_path / "mine.py").write_text("from warboard.agents import RandomAgent as Mine\n")
    changes = {"ppo": {"n_envs": 2, "n_steps": 4, "batch_size": 8}, "controls": ["purchase"]}
    changes["delegate"] = f"{tmp_path}/mine.py:Mine"
    prepare("fall-of-france", tmp_path / "run", steps=8, changes=changes).learn()
    with pytest.raises(InputError, match="is not built in; name it as delegate=AGENT"):
        load_agent(tmp_path / "run", "fall-of-france")
    assert load_agent(f"{tmp_path}/run:delegate=random", "fall-of-france").delegation
