"""The driver and the rehearsal in a room, as real processes."""

import signal
import time

from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from std_msgs.msg import Bool, String

from helpers.processes import wait_for
from table_robot.protocol import messages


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
    time.sleep(0.5)
    greetings = len(commands)
    time.sleep(0.5)
    assert len(commands) == greetings < 10

    processes.bdpi("undock")
    wait_for(lambda: truth[-1].twist.twist.linear.x > 0.04 and not contact[-1].data)
    driver.send_signal(signal.SIGKILL)
    wait_for(lambda: not truth[-1].twist.twist.linear.x, 5)
