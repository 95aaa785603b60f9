"""Steps simulated in the dynamics model."""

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
    learner, collector = BDPI(env, n_step=1, batch_size=500).learner, RolloutCollector(env, 0)
    while not (step := collector.step(learner.act))["terminated"][0] or step["reward"][0] < -1.5:
        learner.remember(step)
    learner.remember(step)
    return learner


def simulated(learner):
    rng, learner.scaling.features = np.random.default_rng(0), np.array  # to get poses back
    policy = lambda poses: rng.random((len(poses), 3))  # noqa: E731
    return learner.explorer.simulate(policy, rng)


def test_they_are_steps_that_the_robot_could_have_taken():
    batch = simulated(after_a_success(gymnasium.make("bdpi/Table-v0", task=TASK)))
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
    assert simulated(learner) is None


def test_none_come_once_the_rewards_vary():
    env = gymnasium.make("bdpi/Table-v0", task=TASK)
    learner = after_a_success(env)
    rng = np.random.default_rng(0)
    assert learner.explorer.simulate(learner.probabilities, rng)
    learner.remember(
        RolloutCollector(TransformReward(env, lambda reward: 2 * reward), 0).step(learner.act)
    )
    assert not simulated(learner)


def test_with_a_known_dock_they_end_as_episodes_do():
    task = TASK.model_copy(update={"hide_dock": False})
    task = task.model_copy(update={"actions": changed_task("wheelchair").actions[:3]})
    batch = simulated(after_a_success(gymnasium.make("bdpi/Table-v0", task=task)))
    outcomes = [task.judge(Pose(*pose), 0).value for pose in batch.next_obs.reshape(-1, 3)]
    worth = {"docked": 100, "out_of_bounds": -50, "running": -0.5}  # 0.5 for ever comes to 50
    assert set(outcomes) == set(worth)
    assert batch.reward.ravel() == pytest.approx([worth[each] for each in outcomes], abs=1e-3)
    assert ((batch.discount.ravel() > 0) == (np.array(outcomes) == "running")).all()
