"""Identifying a base from the velocities in a run's log."""

from contextlib import closing

import numpy as np
import pytest

from bdpi_agent.options import RunOptions
from bdpi_agent.runs.folders import Problem
from bdpi_agent.runs.opening import open_run
from bdpi_agent.service.identification import identify
from bdpi_agent.training.agent import Agent
from helpers.runs import logged
from service_learning import worn_chair


@pytest.fixture(scope="module")
def driven(tmp_path_factory):
    """Random commands, through the real driver."""
    folder = tmp_path_factory.mktemp("worn")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(folder))
        bench = worn_chair(folder, 0)
    with (
        closing(bench),
        closing(open_run(RunOptions(run_dir=str(folder / "run")), Problem.of(bench.task))) as run,
    ):
        bench.agent = Agent(run, bench.task, None).on_result
        bench.carry_to(bench.draw_start("desk"))
        bench.server.dock("desk")
        while run.steps < 300:
            bench.period()
            assert not bench.body.fault
            if not bench.server.busy:
                bench.server.dock("desk")
    return bench.task, logged(folder / "run")


def test_a_weak_wheel_a_dead_band_and_the_latency_are_found(driven):
    base = identify(*driven)
    assert (base.left_gain, base.right_gain) == pytest.approx((0.8, 1.0), abs=0.03)
    assert base.dead_band == pytest.approx(0.04, abs=0.008)
    assert base.latency == pytest.approx(0.3, abs=0.05)
    assert np.mean(base.variation(0.1).latency_error) == pytest.approx(0.1 - base.latency)


def test_too_few_steps_and_velocities_that_follow_no_command_are_refused(driven):
    task, records = driven
    with pytest.raises(ValueError, match="has moved for only"):
        identify(task, records[:100])
    for velocities in (np.random.default_rng(0).permutation(records["velocity"]), 0):
        changed = records.copy()
        changed["velocity"] = velocities
        with pytest.raises(ValueError, match="explain only"):
            identify(task, changed)
