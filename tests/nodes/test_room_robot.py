"""The driver and the rehearsal in a room, as real processes."""

import signal
import time

from geometry_msgs.msg import PoseStamped, TwistStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool, String

from helpers.processes import wait_for
from table_robot.protocol import messages
from table_robot.ros.topics import ANY_PUBLISHER


def test_a_serving_robot_keeps_off_its_base_until_asked_and_stops_when_killed(processes, probe):
    (profile := processes.folder / "base.yaml").write_text(
        "extends: turtlebot3\ncontact: {topic: /charging}\nlocaliser: {topic: /amcl_pose}"
    )
    room = {"base": profile, "task": "charger"}
    truth, contact = probe.watch(Odometry, "/rehearsal/truth"), probe.watch(Bool, "/charging")
    grid = probe.watch(OccupancyGrid, "/map", messages.NEWEST)
    description = probe.watch(String, "/robot_description", messages.NEWEST)
    processes.node("rehearsal", "rehearsal", **room)
    wait_for(lambda: truth and contact and grid and description, 120)
    assert (
        contact[-1].data and {0, 100} == set(grid[0].data) and "left_wheel" in description[0].data
    )

    commands = probe.watch(TwistStamped, "/cmd_vel")
    driver = processes.node("driver", "robot", **room, serve=True, arm=True)
    wait_for(lambda: "]: armed" in driver.err, 120)
    time.sleep(1.0)
    assert len(commands) < 10  # each subscriber is greeted with a zero

    processes.bdpi("undock")
    wait_for(lambda: truth[-1].twist.twist.linear.x > 0.04 and not contact[-1].data)
    driver.send_signal(signal.SIGKILL)
    wait_for(lambda: not truth[-1].twist.twist.linear.x, 5)


def test_the_manuals_profile_with_a_scanner_and_a_contact_can_be_rehearsed(processes, probe):
    (profile := processes.folder / "base.yaml").write_text(
        "extends: turtlebot4\nlocaliser: {topic: /mocap/pose}\ncontact: {topic: /dock_status}"
    )
    heard = [
        probe.watch(kind, topic, ANY_PUBLISHER)
        for kind, topic in (
            (Bool, "/dock_status"),
            (LaserScan, "/scan"),
            (PoseStamped, "/mocap/pose"),
        )
    ]
    processes.node("rehearsal", "rehearsal", base=profile)
    wait_for(lambda: all(heard))
    assert not heard[0][0].data
