from tests.cli.test_train import SMALL


def test_each_seed_trains_the_agent_that_it_would_alone(warboard, tmp_path):
    command = ["train", "wwii-half", "--steps", 64, *SMALL, "--json", "--out"]
    runs = warboard(*command, tmp_path, "--seed", 5, "--seeds", 2).json["runs"]
    warboard(*command, tmp_path / "alone", "--seed", 6)
    assert [run["out"] for run in runs] == [str(tmp_path / "seed-5"), str(tmp_path / "seed-6")]
    five, six, alone = (
        next((tmp_path / name).glob("weights*")).read_bytes()
        for name in ("seed-5", "seed-6", "alone")
    )
    assert five != six == alone


def test_seeds_resume_and_never_overwrite(warboard, tmp_path):
    command = ["train", "wwii-half", "--steps", 64, *SMALL, "--out", tmp_path]
    assert "seed-1: 64 decisions, " in warboard(*command, "--seed", 1, "--seeds", 1).out
    assert "already holds an agent" in warboard(*command, "--seeds", 2).err
    assert not (tmp_path / "seed-0").exists()
    runs = warboard(*command, "--seeds", 2, "--resume", "--json").json["runs"]
    assert [run["steps"] for run in runs] == [64, 128]


def test_ray_needs_seeds(warboard, tmp_path):
    assert "--seeds" in warboard("train", "wwii-half", "--out", tmp_path, "--ray").err
