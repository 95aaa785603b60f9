"""Images beside other parts of an observation."""

from contextlib import closing

import gymnasium
import numpy as np
import onnxruntime
import pytest
from gymnasium.spaces import Box, Dict, Discrete, Tuple

from bdpi import BDPI
from bdpi.preprocessing.spaces import Spaces
from bdpi_agent.cli.main import main
from bdpi_agent.options import RunOptions
from bdpi_agent.research.baselines.models import encoded
from bdpi_agent.runs.folders import Problem
from bdpi_agent.runs.log import read_log
from bdpi_agent.runs.opening import open_run
from helpers.envs import Signposts


def test_it_learns_from_both_and_the_model_and_the_graph_act_alike(tmp_path):
    copies = gymnasium.vector.SyncVectorEnv([Signposts] * 4, autoreset_mode="SameStep")
    settings = {"critics": 1, "batch_size": 16, "hidden": 32, "learning_rate": 1e-3, "noise": 0.3}
    BDPI(copies, **settings).learn(600).save(model := tmp_path / "model")
    agent, shown = BDPI.load(model), [Signposts.show(thing) for thing in range(4)]
    batch = {key: np.array([each[key] for each in shown]) for key in shown[0]}
    assert agent.predict(batch, deterministic=True)[0].tolist() == [0, 1, 2, 3]
    assert agent.predict(shown[2], deterministic=True)[0] == 2

    assert main(["export", str(model), "--masks", "--out", str(tmp_path / "a.onnx")]) == 0
    session, seen = onnxruntime.InferenceSession(tmp_path / "a.onnx"), agent.encode(batch)
    given = {"observation": seen["vector"], "image": seen["image"]}
    for masked, best in (
        (np.zeros((4, 4), bool), [0, 1, 2, 3]),
        (np.eye(4)[::-1] == 0, [3, 2, 1, 0]),
    ):
        assert session.run(["action"], given | {"masked": masked})[0].tolist() == best


@pytest.mark.parametrize(
    ("shapes", "axis"), [([(36, 40, 3), (36, 40, 1)], -1), ([(1, 36, 40), (2, 36, 40)], 0)]
)
def test_images_of_one_size_are_stacked(shapes, axis):
    images = [Box(0, 255, shape, np.uint8) for shape in shapes]
    alone, beside = Tuple(images), Dict(images=Tuple(images), joints=Box(0, 1, (2, 2)))
    sample = beside.sample()
    both = np.concatenate(sample["images"], axis)
    assert (Spaces.of(alone, Discrete(2)).encode(sample["images"]) == both).all()
    record = Spaces.of(beside, Discrete(2)).encode(sample)
    assert (record["image"] == both).all()
    assert record["vector"].tolist() == sample["joints"].ravel().tolist()


def test_a_run_stores_each_image_once_and_resumes(tmp_path):
    env, steps = Signposts(), []
    BDPI(env, update_every=100).learn(2, steps.append)
    problem = Problem(env.observation_space, env.action_space, env_id="Signposts-v0")
    for step in steps:
        with closing(open_run(RunOptions(run_dir=str(tmp_path)), problem)) as run:
            run.record(np.array([step]), "running", "search")
    (logged,) = read_log(tmp_path)
    assert all((logged[name] == np.array(steps)[name]).all() for name in ("obs", "next_obs"))
    assert b'"obs"' not in (tmp_path / "experience.log").read_bytes()


def test_a_baseline_says_that_it_cannot_take_both():
    with pytest.raises(ValueError, match="an image only by itself"):
        encoded(Signposts())
