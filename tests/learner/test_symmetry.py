"""What the learner makes of a mirror, and of targets that are reached at a limited rate."""

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete

from bdpi import BDPI
from bdpi.preprocessing.spaces import Spaces
from bdpi.preprocessing.symmetry import merge_actions


def said(space, **attributes):
    vars(space).update(attributes)
    return space


class OneSided(gymnasium.Env):
    """Action 0 is right where x > 0, which is all that it ever shows. Its mirror image is 1."""

    def __init__(self):
        observations = Box(-2, 2, (2,))
        self.observation_space = said(observations, mirror=(0, 1), mirror_signs=(-1, 1))
        self.observation_space.dense_reward = True
        self.action_space = said(Discrete(3), mirror=(1, 0, 2))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.np_random.uniform(0.5, 2, 2).astype(np.float32), {}

    def step(self, action):
        return self.reset()[0], [1.0, -1.0, 0.0][action], True, False, {}


@pytest.mark.parametrize("mirror", [True, False])
def test_it_learns_the_side_that_it_never_saw(mirror, tmp_path):
    agent = BDPI(OneSided(), octaves=0, mirror=mirror).learn(300)
    assert agent.predict([1.0, 1.0], deterministic=True)[0] == 0
    assert (agent.predict([-1.0, 1.0], deterministic=True)[0] == 1) == mirror
    agent.save(tmp_path / "model")
    assert BDPI.load(tmp_path / "model").learner.spaces.mirror == agent.learner.spaces.mirror


@pytest.mark.parametrize(
    ("speed", "masked", "action", "merged", "left"),
    [
        (0.0, [], 3, 4, [0, 2, 4]),
        (1.8, [], 2, 0, [0, 3, 4]),
        (1.8, [], 3, 3, [0, 3, 4]),
        (0.0, [4], 3, 3, [0, 2, 3]),
    ],
)
def test_the_farthest_allowed_target_stands_for_all_that_are_out_of_reach(
    speed, masked, action, merged, left
):
    targets = [[-2], [-1], [0], [1], [2]]
    actions = said(Discrete(5), target_axes=[1], max_changes=[0.9], targets=targets)
    spaces = Spaces.of(Box(-2, 2, (2,)), actions)
    steps = np.zeros(1, spaces.step_dtype)
    steps["obs"][0, 1], steps["masked"][0, masked] = speed, True
    new, chosen = merge_actions(spaces.rate_limit, steps, np.array([action]))
    assert chosen.tolist() == [merged] and np.flatnonzero(~new["masked"][0]).tolist() == left
    assert np.flatnonzero(~new["next_masked"][0]).tolist() == [0, 2, 4]
    assert steps["masked"].sum() == len(masked)


@pytest.mark.parametrize(
    ("observation", "action", "message"),
    [
        ({"mirror": (1, 2, 0)}, {"mirror": (1, 0)}, "in pairs"),
        ({"mirror": (0, 1, 2)}, {"mirror": (0,)}, "in pairs"),
        ({"mirror": (0, 1, 2), "mirror_signs": (1, 2, 1)}, {"mirror": (1, 0)}, "1 or -1"),
        ({}, {"max_changes": [1], "target_axes": [3], "targets": [[0], [1]]}, "target_axes"),
        ({}, {"max_changes": [1], "target_axes": [0]}, "a row for each action"),
    ],
)
def test_a_description_that_does_not_fit_is_refused(observation, action, message):
    with pytest.raises(ValueError, match=message):
        Spaces.of(said(Box(-1, 1, (3,)), **observation), said(Discrete(2), **action))


def test_the_learning_rate_decays_with_the_updates_of_earlier_runs_too(tmp_path):
    BDPI(OneSided(), rate_decay=10, learning_rate=0.01).learn(29).save(tmp_path / "model")
    learner = BDPI.load(tmp_path / "model", OneSided()).learn(2).learner
    assert learner.nets.actor.learning_rate == pytest.approx(0.01 / 2)
