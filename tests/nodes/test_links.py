"""What the driver's links make of the base, and of others who command it."""

import os
import time
from contextlib import closing

import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry

from helpers.probe import Probe
from helpers.processes import wait_for
from table_robot.bases.base import Fault
from table_robot.bases.profile import load_base
from table_robot.options import BaseOptions
from table_robot.protocol import messages
from table_robot.ros.cmd_vel import CmdVel
from table_robot.ros.links import SerialLink, TopicLink


def trouble(link):
    try:
        link.poll()
    except Fault as fault:
        return fault.reason
    return link.rival and link.rival.reason


@pytest.fixture
def base(domain):
    with closing(Probe(domain, "base")) as made:
        made.watch(Twist, "/cmd_vel")
        made.node.create_publisher(Odometry, "/odom", messages.RELIABLE)
        yield made


@pytest.fixture
def link(probe, base):
    made = TopicLink(probe.node, load_base(BaseOptions(base="turtlebot3"))[0], lambda *_: None)
    wait_for(lambda: not trouble(made) and probe.node.count_publishers("/odom"))
    return made


def test_our_own_commands_and_zeros_are_no_rivals_but_another_drivers_motion_is(link, base):
    other = CmdVel(base.node, "/cmd_vel")
    wait_for(other.connect)
    for speed in range(20):
        link.send(speed / 100, 0.0)
        other.send(0.0, 0.0)
        time.sleep(0.01)
        assert not trouble(link)
    wait_for(lambda: other.send(0.5, 0.0) or trouble(link) == "second_controller", 5)
    wait_for(lambda: not trouble(link), 5)


def test_a_base_is_not_taken_for_a_rehearsal_that_runs_beside_it(link, processes):
    alone = link.identify()
    rehearsal = processes.bdpi("rehearse", "--base", "whill", "--port", processes.folder / "port")
    wait_for(lambda: "posing" in rehearsal.out)
    assert alone.rehearsal is None
    assert link.identify() == alone

    options = BaseOptions(base="whill", port=str(processes.folder / "port"))
    with closing(SerialLink(load_base(options)[0], lambda *_: None)) as chair:
        rehearsed = chair.identify()
        chair.poll()
        time.sleep(0.1)
        assert rehearsed.rehearsal
        assert chair.identify() == rehearsed

    ends = os.openpty()  # as a real chair behind a serial bridge would be
    options = BaseOptions(base="whill", port=os.ttyname(ends[1]))
    with closing(SerialLink(load_base(options)[0], lambda *_: None)) as chair:
        assert chair.identify().rehearsal is None
    for end in ends:
        os.close(end)
