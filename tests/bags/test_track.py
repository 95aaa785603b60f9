"""What is a jump in a recorded path, and what is only odd motion."""

import numpy as np
import pytest

from bdpi_agent.bags.track import Track

TIMES = np.arange(100) * 0.05


def track(x, speed, yaw=0.0):
    return Track(np.column_stack(np.broadcast_arrays(TIMES, x, 0.0, yaw, speed, 0.0)))


def test_a_jump_that_would_stop_the_driver_breaks_a_recorded_path_too():
    after = np.arange(100) >= 50
    for jumped in (track(0.1 * TIMES + 0.018 * after, 0.1), track(0.1 * TIMES, 0.1, 0.1 * after)):
        assert np.flatnonzero(jumped.jump).tolist() == [49]


@pytest.mark.parametrize("at", [1, 2, 98, 99])
def test_a_jump_is_found_at_either_end(at):
    x = 0.1 * TIMES + 0.3 * (np.arange(100) >= at)
    assert np.flatnonzero(track(x, 0.1).jump).tolist() == [at - 1]


def test_a_speed_that_lags_behind_the_motion_is_no_jump():
    assert track(0.5 * TIMES**2, np.maximum(TIMES - 1, 0)).breaks() == []


def test_a_pose_that_is_published_more_often_than_it_is_updated_is_no_jump():
    assert track(0.05 * (np.arange(100) // 5), 0.2).breaks() == []


def test_odometry_that_freezes_and_catches_up_is_a_gap():
    frozen = np.where((TIMES > 1) & (TIMES < 3), 0.2, 0.2 * TIMES)
    assert track(frozen, 0.2).breaks() == ["the path across gaps (1)"]


def test_poses_that_alternate_between_two_frames_are_all_jumps():
    assert track(0.1 * TIMES + np.arange(100) % 2, 0.1).jump.all()
