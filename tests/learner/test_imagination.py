"""Steps imagined with the model of moves."""

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import TransformReward

import table_sim  # noqa: F401
from bdpi import BDPI
from bdpi.replay.collector import RolloutCollector
from helpers.runs import changed_task
from table_robot.geometry import Pose, wrap

TASK = changed_task(dock={"x": 0.3, "y": 0.3}, rewards={"step": -0.5})


def after_a_success(env):
    learner, collector = BDPI(env, n_step=1).learner, RolloutCollector(env, 0)
    while not (step := collector.step(learner.act))["terminated"][0] or step["reward"][0] < -1.5:
        learner.remember(step)
    learner.remember(step)
    return learner


def imagined(learner):
    rng = np.random.default_rng(0)
    return learner.search.imagination.batch(200, np.array, learner.probabilities, rng)


def test_they_are_steps_that_the_robot_could_have_taken():
    batch = imagined(after_a_success(gymnasium.make("bdpi/Table-v0", task=TASK)))
    assert set(batch.action[0]) == {0, 1, 2}
    for obs, action, next_obs in zip(batch.obs[0], batch.action[0], batch.next_obs[0], strict=True):
        true = Pose(*obs).moved(TASK.actions[action].forward, TASK.actions[action].turn)
        assert next_obs[:2] == pytest.approx(true[:2], abs=1e-4)
        assert abs(wrap(next_obs[2] - true.yaw)) < 1e-3
    assert batch.reward == pytest.approx(-0.5, abs=1e-3)
    assert batch.discount == pytest.approx(0.99)


def test_none_come_from_a_model_that_explains_little():
    learner = after_a_success(gymnasium.make("bdpi/Table-v0", task=TASK))
    jumps, rng = np.zeros(200, learner.spaces.step_dtype), np.random.default_rng(0)
    jumps["obs"], jumps["next_obs"], jumps["reward"] = (
        rng.random((200, 3)),
        rng.random((200, 3)),
        -0.5,
    )
    learner.remember(jumps)
    assert imagined(learner) is None


def test_none_come_once_the_rewards_vary():
    env = gymnasium.make("bdpi/Table-v0", task=TASK)
    learner = after_a_success(env)
    assert learner.search.imagination
    learner.remember(
        RolloutCollector(TransformReward(env, lambda reward: 2 * reward), 0).step(learner.act)
    )
    assert not learner.search.imagination
