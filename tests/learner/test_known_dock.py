"""What a docking task tells the learner, and what the greedy policy then does alone."""

import gymnasium
import numpy as np
import pytest

import table_sim  # noqa: F401
from bdpi import BDPI
from helpers.runs import changed_task
from layouts import layout
from learning import failures


def make(task, start="fixed"):
    return gymnasium.make("bdpi/Table-v0", task=task, start=start)


@pytest.mark.parametrize("seed", [200, 201, 202])
def test_a_small_dock_at_the_edge_is_learnt_from_the_start(seed):
    task = layout("edge", seed)
    agent = BDPI(make(task), seed=seed)
    assert failures(agent, make(task, "varied"), range(20), 2) > 2
    assert failures(agent.learn(2500), make(task, "varied"), range(20)) <= 2


def test_it_is_learnt_from_anywhere_with_random_starts():
    env = make(layout("edge", 203), "random")
    assert failures(BDPI(env).learn(5000), env, range(100)) <= 10


def test_only_table_hides_its_dock():
    goals = [BDPI(make(name)).learner.spaces.goal for name in ("table", "floor", "wheelchair")]
    assert [goal and goal.centre[:2] for goal in goals] == [None, (1, 1), (2.2, 2)]


@pytest.mark.parametrize("hide_dock", [True, False])
def test_leaving_the_arena_is_no_success_however_much_a_step_costs(hide_dock):
    changes = {"rewards": {"step": -1}, "start": {"x": 0.02, "yaw": 3.0}, "hide_dock": hide_dock}
    task, steps = changed_task(**changes), []
    agent = BDPI(make(task)).learn(2500, steps.append)
    assert sum(step["terminated"] and step["failure"] for step in steps) < 15
    assert hide_dock or failures(agent, make(task), range(1)) == 0


@pytest.mark.parametrize("width", [6.28, 2 * np.pi])
def test_an_arena_one_turn_wide_does_not_make_x_an_angle(width):
    scaling = BDPI(make(changed_task("floor", arena={"width": width}))).learner.scaling
    assert scaling.bounds[2].tolist() == [False, False, True]
