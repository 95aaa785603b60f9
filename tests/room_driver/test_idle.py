"""What a stale sensor does to a serving robot that waits."""

import pytest

from table_robot.bases.base import Fault
from table_robot.localisation.teaching import teach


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
        made.body.yielding = True
    made.period()
    assert made.body.fault.reason == "stale_odometry" and made.sent == (0, 0)


def test_a_wheelchair_that_waits_with_its_dead_man_released_outlasts_a_hiccup(bench):
    made = bench("whill")
    made.deadman = False
    silence(made, "scanner", 1.5)
    assert made.body.held and not made.body.fault
    made.wait(3.0)
    assert made.body.fault.reason == "stale_scan"


def test_no_dock_is_taught_by_odometry_that_has_stopped(bench):
    made = bench("turtlebot3")
    silence(made, "odometry", 1.5)
    with pytest.raises(Fault, match="no recent odometry"):
        teach(made.body, "pushed there")
