"""A robot that practises: it docks, drives out to a new start, and docks again."""

from itertools import pairwise

import numpy as np
import pytest

from helpers.room_rig import BEFORE_CHARGER, BEFORE_DESK, RoomRig
from table_robot.bases.base import Fault
from table_robot.control.practice import PATIENCE, Practice
from table_robot.protocol.contract import StepFinder
from table_robot.task.file import Outcome


def practising(task, start, dock=None, **options):
    rig = RoomRig(task, start, **options)
    rig.practice = Practice(rig.body, np.random.default_rng(0), dock)
    return rig


def test_it_drives_to_varied_starts_by_itself_and_every_step_is_experience():
    rig = practising("bedroom", BEFORE_DESK, "desk", lock_step=True)
    rig.until(lambda: len(rig.outcomes) == 7, 300)
    assert rig.outcomes == ["docked", "arrived"] * 3 + ["docked"] and not rig.world.contacts
    assert max(a.pose.distance_to(b.pose) for a, b in pairwise(rig.results)) < 0.08  # never carried

    starts = [result for result in rig.results if result.outcome is Outcome.START]
    poses = np.array([result.pose for result in starts if result.room.dock])
    assert np.ptp(poses, axis=0).min() > 0.5
    finder = StepFinder()
    steps = [result for result in rig.results if finder.add(result)]
    assert len(steps) == len(rig.results) - len(starts)
    assert {(step.room.dock, step.by) for step in steps} == {("desk", "agent"), ("", "return")}
    assert all(step.room.reward > 1 for step in steps if step.outcome is Outcome.ARRIVED)


def test_a_robot_that_begins_in_the_dock_leaves_it_first():
    rig = practising("charger", (2.0, 3.215, -1.5708), threaded=True)
    rig.until(lambda: rig.outcomes, 600)
    assert rig.outcomes == ["arrived"] and not rig.world.contacts


def test_an_episode_without_progress_is_given_up_and_never_finished_by_the_follower():
    rig = practising("charger", BEFORE_CHARGER)
    rig.policy = lambda _: rig.task.velocities.stop
    rig.until(lambda: len(rig.outcomes) == 2)
    assert rig.outcomes == ["timeout", "arrived"]
    steps = next(n for n, result in enumerate(rig.results) if result.outcome.ends_episode)
    assert steps * rig.task.velocities.period == pytest.approx(PATIENCE, abs=0.5)
    assert rig.pose.distance_to(rig.task.docks["charger"].pose) > 0.5


def test_after_a_stop_it_docks_from_where_it_stands():
    rig = practising("bedroom", BEFORE_DESK, "desk")
    rig.until(lambda: rig.speed > 0.2)
    rig.body.halt(Fault("estop", "pressed"))
    rig.run(1)
    rig.body.arm()
    rig.until(lambda: len(rig.outcomes) == 2)
    assert rig.outcomes == ["aborted", "docked"]


def test_an_unknown_dock_is_refused_by_name():
    with pytest.raises(ValueError, match="no dock 'sofa': choose from desk, bed, hall"):
        practising("bedroom", BEFORE_DESK, "sofa")
