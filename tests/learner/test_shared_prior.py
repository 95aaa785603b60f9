"""Slippery grids: a transition prior that states share, and the worlds where they must not."""

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Discrete

from bdpi import BDPI
from bdpi.exploration.tabular.model import TabularModel
from bdpi.exploration.tabular.shared_prior import SharedPriorModel
from bdpi.preprocessing.spaces import Spaces
from bdpi.replay.collector import RolloutCollector
from bdpi_agent.evaluation.policies import measure


class Corridor(gymnasium.Env):
    """Actions 0 and 1 go left and right, or slip and stay. Action 2 works in one cell alone."""

    observation_space, action_space = Discrete(20, start=7), Discrete(3, start=1)

    def __init__(self, grip=0.7, mud=(), toll=0.0, numbers=range(20), lever=None):
        self.grip, self.mud, self.toll, self.numbers, self.lever = grip, mud, toll, numbers, lever

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cell = 9
        return 7 + self.numbers[self.cell], {}

    def step(self, action):
        if action == 3 and self.cell == self.lever:
            return 7 + self.numbers[19], 1.0, True, False, {}
        if self.np_random.random() < (0.2 if self.cell in self.mud else self.grip):
            self.cell = int(np.clip(self.cell + (-1, 1, 0)[action - 1], 0, 18))
        reward = self.toll * (action == 2) - 0.01 * (self.cell == 8)
        return 7 + self.numbers[self.cell], reward, False, False, {}


def wandered(env, steps, seed=0):
    """A pooled and a plain model of the same random steps."""
    spaces = Spaces.of(env.observation_space, env.action_space)
    models, collector = (
        (SharedPriorModel(spaces, 10), TabularModel(spaces)),
        RolloutCollector(env, seed),
    )
    env.action_space.seed(seed)
    for _ in range(steps):
        step = collector.step(lambda *_: env.action_space.sample())
        for model in models:
            model.add(step)
    return models


def error(counted, pairs, truth):
    """The mean distance from the true probabilities of each successor."""
    probabilities = np.zeros_like(truth)
    np.add.at(
        probabilities, (np.arange(len(probabilities))[:, None], counted.successors), counted.counts
    )
    return abs(probabilities[pairs] / counted.tries[pairs, None] - truth[pairs]).sum(1).mean()


@pytest.mark.parametrize("seed", range(4))
def test_pooled_probabilities_are_far_nearer_the_truth_than_each_pairs_own(seed):
    env = gymnasium.make("FrozenLake8x8-v1", success_rate=(1 / 3, 0.6)[seed % 2])
    truth = np.zeros((256, 64))
    for state, actions in env.unwrapped.P.items():
        for action, outcomes in actions.items():
            for chance, reached, _, ends in outcomes:
                truth[4 * state + action, reached] += chance * (not ends)
    pooled, plain = wandered(env, 1500, seed)
    tried = np.flatnonzero(plain.tries)
    assert error(pooled.counted, tried, truth) < 0.5 * error(plain.counted, tried, truth)
    assert (pooled.counted.counts.sum(1) <= pooled.counted.tries + 1e-9).all()


@pytest.mark.parametrize(
    ("world", "pools"),
    [
        ({}, True),
        ({"grip": 1.0}, False),
        ({"mud": range(10, 14)}, False),
        ({"toll": -1.0}, False),
        ({"numbers": np.random.default_rng(0).permutation(20).tolist()}, False),
    ],
)
def test_it_pools_only_while_experience_bears_that_out(world, pools):
    pooled, plain = wandered(Corridor(**world), 1500)
    assert np.array_equal(pooled.counted.tries, plain.counted.tries) != pools


def test_an_action_that_works_in_one_state_alone_is_still_found():
    env = gymnasium.wrappers.TimeLimit(Corridor(lever=17), 100)
    assert measure(BDPI(env).learn(2000), env, 10, 0)["mean_return"] > 0.9


def test_the_default_preset_crosses_the_frozen_lake_after_2500_steps():
    env = gymnasium.make("FrozenLake8x8-v1")
    assert measure(BDPI(env).learn(2500), env, 100, 0)["mean_return"] > 0.6
