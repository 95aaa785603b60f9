"""Sensors' real messages, on their way from a topic to the checks."""

import time

import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import BatteryState, LaserScan

from helpers.processes import wait_for
from table_robot.bases.arena import ArenaBase
from table_robot.bases.base import Fault
from table_robot.bases.profile import load_base
from table_robot.options import BaseOptions
from table_robot.protocol import messages
from table_robot.ros.sensors import connect_sensors
from table_robot.ros.topics import ANY_PUBLISHER, LAST_WORD


@pytest.fixture
def wired(probe, tmp_path):
    """Makes a base whose sensors the probe's node both publishes and hears."""

    def make(lines, topic, kind, qos=ANY_PUBLISHER):
        (file := tmp_path / "base.yaml").write_text(f"extends: turtlebot4\n{lines}")
        base = ArenaBase(*load_base(BaseOptions(base=str(file))), time.monotonic, lambda *_: None)
        sensor = connect_sensors(probe.node, base)[topic]
        publisher = probe.node.create_publisher(kind, topic, qos)
        wait_for(lambda: sensor.connect() or publisher.get_subscription_count())
        return base, publisher.publish

    return make


def complaint(check):
    try:
        check()
    except Fault as fault:
        return str(fault)
    return ""


def test_a_quaternion_of_zeros_is_no_fix(wired):
    base, publish = wired("localiser: {topic: /fix}", "/fix", PoseStamped)
    fix = PoseStamped()
    fix.pose.orientation.w = 0.0

    def heard():
        publish(fix)
        base.on_odometry(base.read().odometry, 0.0, 0.0, 0.0)
        return complaint(base.check_sensors)

    wait_for(lambda: "its quaternion is not valid" in heard(), 10)
    assert base.tracker.fix is None


def test_a_scan_with_a_repeated_stamp_goes_stale(wired):
    base, publish = wired("", "/scan", LaserScan)
    scan = LaserScan(ranges=[2.0], range_max=9.0)
    scan.header.stamp = messages.stamp(10**9)

    def heard():
        publish(scan)
        return complaint(lambda: base.scans.check(time.monotonic()))

    wait_for(lambda: "stamps do not advance" in heard(), 10)
    assert len(base.scans.obstacles.points) == 1


def test_a_battery_is_heard_from_a_latched_publisher_that_is_best_effort(wired):
    qos = type(LAST_WORD)(
        depth=1, durability=LAST_WORD.durability, reliability=ANY_PUBLISHER.reliability
    )
    base, publish = wired("contact: {topic: /battery_state}", "/battery_state", BatteryState, qos)
    wait_for(lambda: publish(BatteryState(current=0.9)) or base.read().contact, 10)


def test_a_create_3_says_that_it_is_docked(wired):
    create = pytest.importorskip("irobot_create_msgs.msg")
    base, publish = wired("contact: {topic: /dock_status}", "/dock_status", create.DockStatus)
    wait_for(lambda: publish(create.DockStatus(is_docked=True)) or base.read().contact, 10)


def test_a_create_3_reports_its_hazards_once(wired):
    create = pytest.importorskip("irobot_create_msgs.msg")
    vector, hazard = create.HazardDetectionVector, create.HazardDetection
    base, publish = wired("", "/hazard_detection", vector, messages.RELIABLE)
    kinds = hazard.BACKUP_LIMIT, hazard.BUMP, hazard.CLIFF, hazard.STALL, hazard.WHEEL_DROP
    publish(vector(detections=[hazard(type=kind) for kind in kinds]))
    expected = "hazard: the base reports a bump, a cliff, a stalled wheel, a wheel drop"
    wait_for(lambda: complaint(base.check) == expected, 10)
