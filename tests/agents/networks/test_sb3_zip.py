import base64
import json
import pickle
import runpy
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

from tests.agents.networks.test_networks import positions
from warboard.agents import load_agent
from warboard.engine import InputError, View
from warboard.envs.sb3 import SB3VecEnv


def saved(path, **policy_kwargs):
    env = SB3VecEnv("wwii-half")
    model = MaskablePPO("MlpPolicy", env, n_steps=64, seed=0, policy_kwargs=policy_kwargs)
    model.save(path)
    return model


def replace(path, member, data):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, contents in {**members, member: data}.items():
            archive.writestr(name, contents)


class Touch:
    """Makes a file when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"activation_fn": torch.nn.ReLU, "net_arch": {"pi": [9, 8, 7], "vf": [5]}},
        {"net_arch": []},
    ],
)
def test_it_plays_as_the_model_predicts(tmp_path, options):
    model, batch = saved(tmp_path / "model.zip", **options), positions("wwii-half")
    observations, masks = batch.observations.reshape(len(batch), -1).copy(), batch.masks.copy()
    expected, _ = model.predict(observations, action_masks=masks, deterministic=True)
    agent = load_agent(f"{tmp_path / 'model.zip'}:temperature=0", "wwii-half")
    assert np.array_equal(agent.act(View(batch)), expected)


def test_nothing_in_the_file_is_run(tmp_path):
    path, marker = tmp_path / "model.zip", tmp_path / "ran"
    saved(path)
    data = json.loads(zipfile.ZipFile(path).read("data"))
    data["policy_class"][":serialized:"] = base64.b64encode(pickle.dumps(Touch(marker))).decode()
    replace(path, "data", json.dumps(data))
    load_agent(path, "wwii-half")
    torch.save({"action_net.weight": Touch(marker)}, tmp_path / "policy.pth")
    replace(path, "policy.pth", (tmp_path / "policy.pth").read_bytes())
    with pytest.raises(InputError, match="more than tensors"):
        load_agent(path, "wwii-half")
    assert not marker.exists()


def test_what_cannot_be_played_is_refused(tmp_path):
    path = tmp_path / "model.zip"
    saved(path)
    with pytest.raises(InputError, match="does not fit wwii-half-4p"):
        load_agent(path, "wwii-half-4p")
    saved(path, activation_fn=torch.nn.ELU)
    with pytest.raises(InputError, match="its activation is ELU"):
        load_agent(path, "wwii-half")
    path.write_text("not a zip")
    with pytest.raises(InputError, match="not a file that MaskablePPO saved"):
        load_agent(path, "wwii-half")


@pytest.mark.parametrize("place", [26, 29], ids=["name's length", "extra field's length"])
def test_a_damaged_member_is_refused_with_a_plain_cause(tmp_path, place):
    path = tmp_path / "model.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("policy.pth", "tensors")
        archive.writestr("data", "{}")
    data = bytearray(path.read_bytes())
    data[place] = 0x7F  # in the first member's header
    path.write_bytes(data)
    with pytest.raises(InputError, match=r"saved: it is damaged, cut short or not a zip$"):
        load_agent(path, "wwii-half")


def test_a_missing_member_is_named(tmp_path):
    path = tmp_path / "model.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("data", "{}")
    with pytest.raises(InputError, match=r"it has no policy\.pth"):
        load_agent(path, "wwii-half")


def test_the_example_trains_and_plays_its_file(tmp_path, monkeypatch, capsys):
    path = str(tmp_path / "model.zip")
    monkeypatch.setattr("sys.argv", ["maskable_ppo.py", "1", path])
    runpy.run_path(Path(__file__).parents[3] / "examples" / "maskable_ppo.py")
    scores = dict(line.rsplit(": ", 1) for line in capsys.readouterr().out.splitlines())
    assert set(scores) == {path, "random"}
    assert scores[path] != "0%"  # as forfeits would leave it
