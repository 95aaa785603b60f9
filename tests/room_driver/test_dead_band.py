"""A base whose wheels do not turn at low speeds."""

import pytest

from service_learning import DEAD_BAND, worn_chair
from table_robot.control.following import wheel_speeds


def test_no_wheel_is_asked_for_a_speed_that_it_cannot_make(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    made = worn_chair(tmp_path, 0)
    action = made.task.velocities.targets.index((-0.06, 0.09))  # 0.038 m/s at the right wheel
    made.agent = lambda _: action
    made.carry_to(made.task.docks["desk"].pose.moved(-1.5))
    made.server.dock("desk")
    made.wait(1.5)
    sent = wheel_speeds(*made.sent, made.base.limits)
    made.close()
    assert sent == pytest.approx((-0.0823, -DEAD_BAND), abs=1e-4)
    assert made.world.read().angular == pytest.approx((0.8 * 0.0823 - DEAD_BAND) / 0.496, abs=0.01)
