"""`bdpi export`, under onnxruntime."""

import gymnasium
import numpy as np
import onnxruntime
import pytest
from gymnasium.spaces import Box, Discrete

import table_sim  # noqa: F401
from bdpi import BDPI
from bdpi_agent.cli.main import main
from helpers.envs import Matching, seen_as


@pytest.mark.parametrize(
    ("env", "settings"),
    [
        (gymnasium.make("bdpi/Table-v0"), {}),
        (gymnasium.make("bdpi/Table-v0"), {"preset": "paper", "critics": 1}),
        (gymnasium.make("CartPole-v1"), {"hidden": (8, 9)}),
        (gymnasium.make("Acrobot-v1"), {"zoom": 200}),
        (gymnasium.make("bdpi/Table-v0"), {"zoom": 50}),
        (gymnasium.make("bdpi/Table-v0", task="wheelchair"), {}),
        (seen_as(lambda state: 500 * state, Discrete(100_000)), {}),
        (seen_as(lambda state: np.array([5e7 + state]), Box(5e7, 5e7 + 9, (1,), np.float64)), {}),
        (Matching("state"), {}),
        (Matching("unbounded"), {}),
        (Matching("image"), {"batch_size": 2}),
    ],
)
def test_the_graph_acts_as_the_model_does(tmp_path, monkeypatch, env, settings):
    steps = []
    agent = BDPI(env, **settings).learn(40, steps.append)
    agent.save(tmp_path / "my model")
    monkeypatch.chdir(tmp_path)
    assert main(["export", "my model"]) == 0
    seen = np.array([step["obs"] for step in steps])
    far = agent.learner.scaling.origin is not None
    kind = np.int64 if seen.ndim == 1 else np.float64 if far else np.float32
    seen = seen if seen.dtype == np.uint8 else seen.astype(kind)
    probabilities, actions = onnxruntime.InferenceSession("my model.onnx").run(
        None, {"observation": seen}
    )
    assert probabilities == pytest.approx(agent.learner.probabilities(seen), abs=1e-5)
    assert actions.tolist() == agent.predict(seen, deterministic=True)[0].tolist()


def test_it_never_writes_over_a_model(tmp_path, capsys):
    BDPI(Matching("state")).save(model := tmp_path / "model")
    before = model.read_bytes()
    assert main(["export", str(model), "--out", str(model)]) == 2
    assert ".onnx" in capsys.readouterr().err
    assert model.read_bytes() == before
