import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.agents.networks.test_networks import assert_same_as_torch, positions
from warboard.agents import load_agent
from warboard.agents.networks import checkpoint, saved_policy
from warboard.agents.networks.policy import build_network
from warboard.agents.training import prepare
from warboard.benchmarks import run_tournament
from warboard.engine import Batch, InputError, View, load_ruleset

FIXTURE = Path(__file__).parents[2] / "fixtures" / "checkpoint-v1"
SHIPPED = {
    folder.name: folder for folder in sorted(FIXTURE.parents[2].glob("agents/*/policy/shipped/*"))
}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURE, tmp_path / "agent")


def edit(folder, change):
    manifest = json.loads((folder / "checkpoint.json").read_text())
    change(manifest)
    (folder / "checkpoint.json").write_text(json.dumps(manifest))


def test_a_version_1_checkpoint_still_gives_its_recorded_outputs():
    recorded = json.loads((FIXTURE.parent / "checkpoint-v1-outputs.json").read_text())
    observations = np.uint8([list(bytes.fromhex(case["observation"])) for case in recorded])
    masks = np.ones((len(recorded), 75))
    logits = load_agent(FIXTURE, "wwii-half").evaluate(observations, masks)[0]
    assert np.allclose(logits, [case["logits"] for case in recorded], atol=1e-3)


@pytest.mark.parametrize(
    ("kind", "game"),
    [("squares", "wwii-half-4p"), ("dense", "wwii-half"), ("map", "fall-of-france")],
)
def test_a_released_policy_of_each_kind_gives_its_outputs_and_resumes(tmp_path, kind, game):
    stored = FIXTURE.with_name("policies-v1")
    agent, batch = load_agent(stored / kind, game), Batch(game, 3, seed=5)
    for case in json.loads((stored / "outputs.json").read_text())[kind]:
        batch.run("random", case["steps"])
        logits, values = agent.evaluate(batch.observations, batch.masks)
        assert logits[batch.masks] == pytest.approx(case["logits"], abs=1e-4)
        assert values == pytest.approx(case["values"], abs=1e-4)
    run = prepare(game, shutil.copytree(stored / kind, tmp_path / kind), steps=64, resume=True)
    saved = saved_policy.load(run.folder, run.ruleset)
    np.testing.assert_equal(run._trainee.export(kind == "squares"), saved.optimizer())
    run.learn()
    assert run.state.steps == 128 + 64


def test_playing_needs_no_torch():
    script = (
        "import sys; sys.modules['torch'] = sys.modules['stable_baselines3'] = None\n"
        "from warboard.benchmarks import run_tournament\n"
        "results = run_tournament('wwii-half', [sys.argv[1], 'trained'], games=2)\n"
        "assert not any(row['forfeits'] for row in results['standings'])"
    )
    subprocess.run([sys.executable, "-c", script, FIXTURE], check=True)


@pytest.mark.parametrize("game", SHIPPED)
def test_a_shipped_agent_is_small_and_plays_as_with_torch(game):
    folder, agent = SHIPPED[game], load_agent("trained:temperature=0", game)
    assert sum(path.stat().st_size for path in folder.iterdir()) < 3_000_000
    assert_same_as_torch(agent, positions(game))
    best = run_tournament(game, ["trained", "random"], games=20)["standings"][0]
    assert best["agent"] == "trained"
    assert best["score"] > 0.9


def test_another_game_is_refused_by_name(folder, tmp_path):
    with pytest.raises(InputError, match="trained on wwii-half, not wwii-half-4p"):
        load_agent(folder, "wwii-half-4p")
    with pytest.raises(InputError, match=r"observation_shape \[6, 8, 8\], but wwii-half has"):
        load_agent(folder, load_ruleset("wwii-half", players=4))
    with pytest.raises(InputError, match="plays wwii-half-v0, not wwii-half-4p-v0"):
        load_agent(folder, "wwii-half").act(View(Batch("wwii-half-4p", 3)))
    variant = tmp_path / "short.toml"
    variant.write_text('extends = "wwii-half"\nmax_rounds = 5\n')
    with pytest.raises(InputError, match="trained on wwii-half, not short"):
        load_agent(folder, variant)
    for spec in (f"{folder}:any_game=true", "trained"):
        assert load_agent(spec, variant).network.ruleset.name == "short"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest: manifest["game"].update(version=7), "wwii-half-v7, not wwii-half-v0"),
        (lambda manifest: manifest.update(version=2), "checkpoint version 2"),
        (lambda manifest: manifest.update(format="other"), "not a Warboard checkpoint"),
        (lambda manifest: manifest.update(weights="../elsewhere.safetensors"), "weights"),
        (lambda manifest: manifest["network"].update(action_width=5), "has shape"),
        (lambda manifest: manifest.pop("game"), "game"),
    ],
)
def test_a_bad_manifest_is_named(folder, change, message):
    edit(folder, change)
    with pytest.raises(InputError, match=message):
        load_agent(folder, "wwii-half")


def test_damaged_and_missing_files_are_named(folder):
    (weights,) = folder.glob("weights-*")
    weights.write_bytes(weights.read_bytes()[:-1] + b"\1")
    with pytest.raises(InputError, match="damaged"):
        load_agent(folder, "wwii-half")
    weights.unlink()
    with pytest.raises(InputError, match="No such file"):
        load_agent(folder, "wwii-half")
    (folder / "checkpoint.json").write_text("{")
    with pytest.raises(InputError, match="not valid JSON"):
        load_agent(folder, "wwii-half")
    with pytest.raises(InputError, match="not a checkpoint"):
        load_agent(folder.parent, "wwii-half")


@pytest.mark.parametrize("option", ["temperature=-1", "temperature=hot", "any_game=2"])
def test_a_bad_option_is_named(option):
    with pytest.raises(InputError, match=option.partition("=")[0]):
        load_agent(f"{FIXTURE}:{option}", "wwii-half")


SAVE_AND_DIE = """
import os, pathlib, signal, sys
from warboard.agents.networks import checkpoint, saved_policy
from warboard.engine import load_ruleset

ruleset = load_ruleset("wwii-half")
for moment, folder in enumerate(map(pathlib.Path, sys.argv[1:])):
    old = saved_policy.load(folder, ruleset)
    if os.fork():
        os.wait()
        continue
    def die_at_the_moment(event, arguments, seen=[]):
        if event in ("open", "os.rename", "os.remove"):
            seen.append(event)
            if len(seen) > moment:
                os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(die_at_the_moment)
    new = old.network.first_weights(1)
    checkpoint.save(folder, old.network, new, {"new": True}, optimizer=new)
    os._exit(0)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_at_any_moment_of_a_save_leaves_one_whole_checkpoint(tmp_path):
    ruleset = load_ruleset("wwii-half")
    old = saved_policy.load(FIXTURE, ruleset)
    folders = [shutil.copytree(FIXTURE, tmp_path / str(moment)) for moment in range(10)]
    subprocess.run([sys.executable, "-c", SAVE_AND_DIE, *folders], check=True)
    outcomes, new = [], old.network.first_weights(1)
    for folder in folders:
        found = saved_policy.load(folder, ruleset)
        outcomes.append("new" in found.manifest.training)
        expected = (new, new) if outcomes[-1] else (old.weights, old.optimizer())
        np.testing.assert_equal((found.weights, found.optimizer()), expected)
        (folder / "notes.txt").touch()
        checkpoint.save(folder, old.network, new, {})
        assert len(list(folder.iterdir())) == 3  # what the kill left is gone, the notes are not
    assert outcomes == [False] * 6 + [True] * 4


def test_diverged_weights_never_replace_good_ones(folder):
    network = build_network({"kind": "dense"}, load_ruleset("wwii-half"))
    weights = network.first_weights(0)
    weights["value_bias"][0] = np.nan
    with pytest.raises(InputError, match="diverged"):
        checkpoint.save(folder, network, weights, {})
    assert checkpoint.read_manifest(folder) == checkpoint.read_manifest(FIXTURE)
