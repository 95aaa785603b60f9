"""A few discrete states: their tabular model, and R-max exploration."""

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Discrete

import table_sim  # noqa: F401
from bdpi import BDPI
from bdpi.replay.collector import RolloutCollector
from bdpi_agent.evaluation.policies import measure
from helpers.envs import Spaced


class Gamble(gymnasium.Env):
    """Action 0 pays 0.5. Action 1 leads to one of many states, of which a quarter pay 1."""

    action_space = Discrete(2)

    def __init__(self, outcomes):
        self.observation_space = Discrete(1 + outcomes, start=3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = 0
        return 3, {}

    def step(self, action):
        if self.state or not action:
            return 3, float(self.state % 4 == 1) if self.state else 0.5, True, False, {}
        self.state = int(self.np_random.integers(1, self.observation_space.n))
        return 3 + self.state, 0.0, False, False, {}


def test_targets_take_every_outcome_at_its_probabilities():
    agent = BDPI(Gamble(4), noise=1.0).learn(1500)
    q = agent.learner.nets.qa.predict(np.zeros((3, 1, 1), np.float32))
    assert q.mean((0, 1)) / agent.learner.scaling.rewards.gain == pytest.approx(
        [0.5, 0.25], abs=0.06
    )


def test_with_too_many_outcomes_to_count_it_learns_from_the_buffer():
    agent = BDPI(Gamble(40), noise=0.5, success_share=0).learn(1000)
    assert agent.predict(3, deterministic=True)[0] == 0


def test_r_max_reaches_the_goal_of_five_rooms_without_any_learning():
    env = gymnasium.make("bdpi/FiveRooms-v0")
    learner, collector = BDPI(env).learner, RolloutCollector(env, 0)
    for _ in range(4500):  # there are 2,850 pairs of a cell and an action
        learner.remember(step := collector.step(learner.act))
        assert learner.explored
        if step["terminated"][0]:
            return
    pytest.fail("the goal was not found")


def test_r_max_gives_up_on_a_state_that_only_the_time_limit_reaches():
    learner = BDPI(Spaced(Discrete(2), Discrete(1))).learner
    step = np.zeros(1, learner.spaces.step_dtype)
    step["next_obs"], step["truncated"], step["first"] = 1, True, True
    for _ in range(1100):
        learner.act(0)
        learner.remember(step)
    assert not learner.explored


def test_the_default_preset_finds_the_shortest_walk_along_the_cliff():
    env = gymnasium.make("CliffWalking-v1", max_episode_steps=200)
    assert measure(BDPI(env).learn(5000), env, 1, 0)["mean_return"] >= -15
