"""The search for a first reward, and the way back to it."""

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete

import table_sim  # noqa: F401
from bdpi import BDPI
from bdpi.replay.collector import RolloutCollector
from helpers.envs import Spaced
from helpers.runs import changed_task


def without_updates(task, steps, **settings):
    """Its steps, and whether the search chose each. The actor stays as ignorant as it began."""
    env = gymnasium.make("bdpi/Table-v0", task=task)
    learner, collector, rows, searched = (
        BDPI(env, **settings).learner,
        RolloutCollector(env, 0),
        [],
        [],
    )
    for _ in range(steps):
        rows.append(collector.step(learner.act))
        searched.append(learner.explored)
        learner.remember(rows[-1])
    return np.concatenate(rows), np.array(searched)


def test_the_planner_covers_the_space_and_keeps_inside_it():
    steps, searched = without_updates(changed_task(dock={"tolerance": 1e-9}), 9000)
    cells, _ = np.histogramdd(steps["obs"], 7, [(0, 1), (0, 1), (-np.pi, np.pi)])
    assert searched.all()
    assert (cells > 0).mean() > 0.85
    assert steps["terminated"].sum() <= 1


def test_the_margin_is_covered_last():
    steps, _ = without_updates(changed_task(dock={"tolerance": 1e-9}), 2000)
    assert (abs(steps["obs"][500:, :2] - 0.5) < 0.35).all()


@pytest.mark.parametrize(("patience", "dockings"), [(0, [4]), (1.5, range(12, 99))])
def test_it_guides_the_way_back_and_later_only_when_the_actor_is_late(patience, dockings):
    steps, searched = without_updates(
        changed_task(dock={"x": 0.3, "y": 0.3}), 6000, patience=patience, search_margin=0
    )
    ends = np.flatnonzero(steps["reward"] > 0)
    assert len(ends) in dockings
    assert np.median(np.diff(ends[:4])) < 80  # the shortest way takes 50 steps
    assert searched[: ends[3]].all()
    assert not searched[ends[3] + 1 :][:60].any()


@pytest.mark.parametrize(
    ("rewards", "ending", "found"),
    [
        ([0, 0, -50], "terminated", False),
        ([-1, -1, -50], "truncated", False),
        ([-1, -1, -1], "terminated", True),
        ([0, 1, 0], "truncated", True),
        ([-1, -2, -1], "truncated", True),
    ],
)
def test_the_search_ends_once_the_rewards_give_a_signal(rewards, ending, found):
    learner = BDPI(Spaced(Box(-np.inf, np.inf, (1,)), Discrete(2)), dither=0).learner
    steps = np.zeros(3, learner.spaces.step_dtype)
    steps["reward"], steps[ending][-1], steps["first"][0] = rewards, True, True
    learner.remember(steps)
    learner.act([0.0])
    assert learner.explored != found


@pytest.mark.parametrize(("reward", "turns"), [(0, [True] * 4), (-1, [True, False] * 2)])
def test_where_steps_cost_the_actor_and_a_random_search_take_turns(reward, turns):
    learner = BDPI(Spaced(Box(-np.inf, np.inf, (1,)), Discrete(2)), dither=0).learner
    steps = np.zeros(3, learner.spaces.step_dtype)
    steps["reward"], steps["truncated"][-1], steps["first"][0] = reward, True, True
    for searches in turns:
        learner.remember(steps)
        learner.act([0.0])
        assert learner.explored == searches


def test_a_route_is_dropped_when_its_episode_is_aborted():
    def steps_to_dock(learner, collector, most):
        for count in range(1, most + 1):
            learner.remember(step := collector.step(learner.act))
            if step["reward"][0] > 0:
                return count
        return np.inf

    env, lengths = gymnasium.make("bdpi/Table-v0", task=changed_task(dock={"x": 0.3, "y": 0.3})), []
    for seed in range(4):
        learner, collector = BDPI(env, seed=seed).learner, RolloutCollector(env, 0)
        assert steps_to_dock(learner, collector, 20_000) < np.inf
        assert steps_to_dock(learner, collector, 25) == np.inf  # half-way, the robot is put back
        lengths.append(steps_to_dock(learner, RolloutCollector(env, 0), 400))
    assert np.mean(lengths) < 85  # the shortest way takes 50 steps; the stale route, over 130
