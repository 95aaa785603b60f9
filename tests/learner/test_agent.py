"""`BDPI`, as its users call it."""

import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, Text

import table_sim  # noqa: F401
from bdpi import BDPI
from helpers.envs import Endless, Matching, Spaced


def weights(agent):
    return np.concatenate([nets.state()[0].ravel() for nets in vars(agent.learner.nets).values()])


def table():
    return gymnasium.make("bdpi/Table-v0")


@pytest.mark.parametrize(
    ("form", "settings"),
    [
        ("state", {}),
        ("vector", {}),
        ("unbounded", {}),
        ("vector", {"hidden": (16, 16), "critics": 2, "batch_size": 32}),
        (
            "image",
            {
                "critics": 1,
                "batch_size": 16,
                "fit_steps": 1,
                "actor_rate": 0.5,
                "learning_rate": 3e-4,
            },
        ),
    ],
)
def test_it_learns_from_every_kind_of_observation(form, settings):
    env = Matching(form)
    agent = BDPI(env, **settings).learn(300)
    assert [agent.predict(env.show(i), deterministic=True)[0] for i in range(3)] == [-1, 0, 1]


@pytest.mark.parametrize(("terminal", "value"), [(True, 1), (False, 2)])
def test_truncation_is_not_termination(terminal, value):
    agent = BDPI(Endless(terminal), "paper", gamma=0.5, critics=2, learning_rate=0.01).learn(200)
    q = agent.learner.nets.qa.predict(np.zeros((2, 1, 1), np.float32))
    assert q.max(axis=2) == pytest.approx(value, abs=0.05)


def test_a_seed_repeats_a_run_however_it_is_called():
    whole = BDPI(table(), seed=3).learn(200)
    in_parts = BDPI(table(), seed=3, threads=3).learn(70)
    in_parts.predict(np.zeros(3))
    assert (weights(in_parts.learn(130)) == weights(whole)).all()
    assert (weights(BDPI(table(), seed=4).learn(200)) != weights(whole)).any()


def test_using_the_environment_between_calls_makes_no_false_step():
    env, steps = table(), []
    agent = BDPI(env).learn(20)
    env.reset()
    for _ in range(50):
        env.step(2)
    agent.learn(1, steps.append)
    assert steps[0]["first"]
    assert abs(steps[0]["next_obs"] - steps[0]["obs"])[:2].max() < 0.0051


def test_a_callback_can_stop_learning():
    assert BDPI(table()).learn(100, lambda step: False).num_timesteps == 1


def test_predict_takes_one_observation_or_a_batch():
    agent = BDPI(table())
    batch = np.random.default_rng(0).random((100, 3))
    actions, state = agent.predict(batch, deterministic=True)
    assert state is None
    assert actions.tolist() == [agent.predict(obs, deterministic=True)[0] for obs in batch]
    drawn, _ = agent.predict(batch[:1].repeat(20_000, axis=0))
    probabilities = agent.learner.probabilities(batch[:1])[0] ** agent.learner.config.sharpness
    assert np.bincount(drawn) / 20_000 == pytest.approx(
        probabilities / probabilities.sum(), abs=0.015
    )
    with pytest.raises(ValueError, match="shape"):
        agent.predict(np.zeros(4))
    with pytest.raises(ValueError, match="not finite"):
        agent.predict([0, np.nan, 0])


@pytest.mark.parametrize("backend", ["fused", "torch"])
def test_a_model_survives_a_round_trip_to_either_back_end(tmp_path, backend):
    env = gymnasium.make("CartPole-v1")
    agent = BDPI(env).learn(100)
    agent.save(tmp_path / "my model")
    loaded = BDPI.load(tmp_path / "my model", env, backend=backend)
    batch = np.random.default_rng(0).normal(size=(50, 4))
    assert (weights(loaded) == weights(agent)).all()
    assert loaded.learner.probabilities(batch) == pytest.approx(
        agent.learner.probabilities(batch), abs=1e-5
    )
    with pytest.raises(ValueError, match="my model does not fit"):
        BDPI.load(tmp_path / "my model", table())


def test_no_changed_byte_of_a_model_goes_unnoticed(tmp_path):
    path = tmp_path / "model"
    agent = BDPI(table(), critics=1)
    agent.save(path)
    whole, rng = path.read_bytes(), np.random.default_rng(0)
    for at in rng.integers(len(whole), size=200):
        flipped = whole[:at] + bytes([whole[at] ^ 1 << rng.integers(8)]) + whole[at + 1 :]
        for damaged in (flipped, whole[:at]):
            path.write_bytes(damaged)
            with pytest.raises(ValueError, match=str(path)):
                BDPI.load(path)


@pytest.mark.parametrize(
    ("env", "settings", "message"),
    [
        (Spaced(Box(0, 1, (2,)), Box(0, 1, (1,))), {}, "unsupported action space"),
        (Spaced(Dict(a=Text(2)), Discrete(2)), {}, "unsupported observation space"),
        (Matching("state"), {"preset": "papers"}, "unknown preset"),
        (Matching("state"), {"gama": 0.9}, "gama"),
        (Matching("state"), {"gamma": float("nan")}, "finite"),
        (Matching("state"), {"backend": "fused", "device": "cuda"}, "runs on the CPU"),
        (Matching("state"), {"device": "cuda:99"}, "no such GPU"),
        (Matching("state"), {"hidden": (8192,) * 3}, "weights"),
    ],
)
def test_bad_input_is_refused_by_name(env, settings, message):
    with pytest.raises(ValueError, match=message):
        BDPI(env, **settings)


def test_small_networks_import_neither_torch_nor_ros():
    program = (
        "import sys, gymnasium, bdpi; bdpi.BDPI(gymnasium.make('CartPole-v1')).learn(2);"
        "print(sorted({'torch', 'rclpy', 'pybullet', 'table_robot'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_stable_baselines_can_evaluate_it():
    from stable_baselines3.common.evaluation import evaluate_policy

    agent = BDPI(Matching("vector")).learn(300)
    assert evaluate_policy(agent, Matching("vector"), warn=False) == (1, 0)
