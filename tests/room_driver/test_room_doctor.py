"""What the doctor finds of a robot in a room."""

import math
import re

import pytest

from table_robot.geometry import Pose
from table_robot.safety.room_examination import RoomExamination
from table_sim.rehearsal.failures import blind, mounted_wrongly


def failures_of(made, arm=True):
    lines = []
    doctor = RoomExamination(made.base, made.body, made.world.now, lambda *line: lines.append(line))
    for _ in doctor.moving() if arm else doctor.standing():
        made.period()
    assert lines
    return "\n".join(text for good, text in lines if not good)


@pytest.fixture
def made(bench):
    made = bench("turtlebot3")
    made.carry_to(made.task.docks["charger"].pose.moved(0.8))
    return made


def test_a_sound_robot_passes(made):
    assert not failures_of(made, arm=False) + failures_of(made)


@pytest.mark.parametrize("yaw", [0.15, -math.pi / 2])
def test_it_says_by_how_much_a_scanner_is_turned(made, yaw):
    made.filters["scanner"] = mounted_wrongly(yaw)
    made.wait(2.0)
    found = re.search(r"yaw is out by (\S+)", failures_of(made))
    assert float(found[1]) == pytest.approx(yaw, abs=0.1)


def test_it_says_by_how_much_a_scanner_is_misplaced(made):
    made.base.mount((-0.032, 0.07, 0.2), (0, 0, 0, 1))
    made.arm()
    found = re.search(r"place is out by x (\S+) m and y (\S+)", failures_of(made))
    assert (float(found[1]), float(found[2])) == pytest.approx((0.0, -0.07), abs=0.025)


@pytest.mark.parametrize(
    ("sensor", "failure", "arm", "found"),
    [
        ("scanner", mounted_wrongly(upside_down=True), True, "the other way up"),
        ("scanner", blind(towards=math.pi / 2, width=1.0), False, "no return from 1.0"),
        (
            "localiser",
            lambda report: report._replace(correction=Pose(0.3, 0, 0).then(report.correction)),
            False,
            "the scan fits the map 0.3",
        ),
    ],
)
def test_a_sensor_that_is_wrong_is_found(made, sensor, failure, arm, found):
    made.filters[sensor] = failure
    made.wait(2.0)
    assert found in failures_of(made, arm)
