"""What a stale sensor does to a serving robot that waits."""

import pytest


def silence(made, sensor, seconds):
    made.filters[sensor] = lambda _: None
    made.wait(seconds)


@pytest.mark.parametrize("sensor", ["odometry", "scanner"])
def test_a_robot_that_waits_outlasts_a_hiccup_but_not_a_dead_sensor(bench, sensor):
    made = bench("turtlebot3")
    made.wait(0.1)
    silence(made, sensor, 1.5)
    made.filters.clear()
    made.wait(1.0)
    assert made.finish(made.server.undock()).succeeded
    made.wait(1.0)
    silence(made, sensor, 4.0)
    assert made.body.fault.reason.startswith("stale_")


@pytest.mark.parametrize("driver", ["request", "person", "another node"])
def test_nothing_drives_by_a_stale_sensor(bench, driver):
    made = bench("turtlebot3")
    made.wait(0.1)
    silence(made, "odometry", 1.0)
    assert not made.body.fault
    if driver == "request":
        made.server.undock()
    elif driver == "person":
        made.body.take_over(0)
    else:
        made.monitor.yielding = True
    made.period()
    assert made.body.fault.reason == "stale_odometry" and made.sent == (0, 0)
