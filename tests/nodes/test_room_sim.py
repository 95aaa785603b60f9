"""A room in the simulator, with the real nodes and the real commands as processes."""

import json
import signal
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml

pytest.importorskip("rclpy")

from nav_msgs.msg import OccupancyGrid, Odometry
from nav_msgs.msg import Path as Route
from sensor_msgs.msg import LaserScan
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from bdpi_agent.bags.contents import read_bag
from helpers.processes import wait_for
from helpers.runs import episodes, logged
from table_robot.process import namespaces
from table_robot.process.state import state_folder
from table_robot.protocol import contract, messages
from table_robot.ros import transforms
from table_robot.ros.request_client import RequestClient
from table_robot.task.file import load_task

STARTS_WITHIN = 180  # seconds, in which the kernels may have to be compiled
RVIZ = Path(__file__).parents[2] / "ros2_ws/src/bdpi_agent/rviz/room.rviz"
BEDROOM = load_task("bedroom")


class Watched:
    """The simulator's state and its odometry, and a client of its requests."""

    def __init__(self, probe):
        self._probe, node = probe, probe.node
        self.odometry = probe.watch(Odometry, "/sim/odom")
        self.client = probe.run(lambda: RequestClient(node))

    @property
    def pose(self):
        return contract.read_pose(self.odometry[-1].pose.pose)

    @property
    def speed(self):
        return abs(self.odometry[-1].twist.twist.linear.x)

    def ask(self, do, dock="", **args):
        wait_for(lambda: self.client.connected, STARTS_WITHIN)
        self._probe.run(lambda: self.client.ask(do, dock, args))

    def answer(self, *asked, **args):
        self.ask(*asked, **args)
        wait_for(lambda: self.client.status.done)
        return self.client.status

    def comes_to_rest(self):
        wait_for(lambda: self.client.state.activity == "idle" and self.speed < 0.005)


@pytest.fixture
def sim(domain):
    from helpers.probe import Probe

    probe = Probe(domain, namespace="sim")
    yield Watched(probe)
    probe.close()


def test_a_robot_practises_from_nothing_and_keeps_its_drives_out_as_experience(processes, tmp_path):
    command = processes.bdpi("sim", "--task", "charger", "--steps", 260, "--run-dir", "run")
    command.ends_with(0)
    steps = logged(tmp_path / "run")
    assert len(steps) == 260 and {b"agent", b"return"} <= set(steps["by"])
    assert {row["dock"] for row in episodes(tmp_path / "run")} == {"charger"}


def test_a_serving_wheelchair_docks_and_leaves_when_the_commands_ask(processes, probe, sim):
    displays = yaml.safe_load(RVIZ.read_text())["Visualization Manager"]["Displays"]
    topics = [(each.get("Topic") or each["Description Topic"])["Value"] for each in displays]
    kinds = OccupancyGrid, String, LaserScan, Route, MarkerArray
    qualities = [messages.NEWEST] * 2 + [messages.RELIABLE] * 3
    shown = [
        probe.watch(kind, f"/sim/{topic}", qos)
        for kind, topic, qos in zip(kinds, topics, qualities, strict=True)
    ]
    tf = transforms.INSTALLED and probe.watch(transforms.TFMessage, "/sim/tf")
    processes.bdpi("sim", "--task", "bedroom", "--serve")
    assert sim.answer("place", x=3.2, y=1.6, yaw=1.2).succeeded
    assert sim.answer("place", x=0.5, y=3.0, yaw=0.0).error == "bad_request"  # on the bed

    assert "docked at desk after" in processes.bdpi("dock", "desk").ends_with(0).out
    wait_for(lambda: sim.client.state.docked == "desk")
    assert BEDROOM.docks["desk"].holds(sim.pose)
    assert sim.answer("dock", "desk").detail == "already docked at desk"

    grid, description, scan = (wait_for(lambda seen=seen: seen)[-1] for seen in shown[:3])
    assert (np.reshape(grid.data, BEDROOM.map.occupied.shape) > 0).tolist() == (
        BEDROOM.map.occupied.tolist()
    )
    assert ElementTree.fromstring(description.data).find("link").get("name") == "base_link"
    assert scan.header.frame_id == "laser" and len(scan.ranges) == BEDROOM.scanner.beams
    assert {marker.text for marker in wait_for(lambda: shown[4])[-1].markers} >= set(BEDROOM.docks)
    if transforms.INSTALLED:
        assert transforms.pose_of(tf[-1].transforms[1]) == pytest.approx(sim.pose, abs=1e-3)

    refused = processes.bdpi("dock", "sofa").ends_with(1)
    assert refused.err.startswith("bdpi: unknown_dock: there is no dock 'sofa'")
    assert "clear of desk" in processes.bdpi("undock").ends_with(0).out

    assert sim.answer("pace", pace=1).succeeded
    for number, status in ((signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)):
        assert sim.answer("place", x=2.2, y=1.2, yaw=0.0).succeeded
        client = processes.bdpi("dock", "desk")
        wait_for(lambda: sim.speed > 0.1)
        wait_for(lambda: shown[3] and shown[3][-1].poses)
        client.send_signal(number)
        client.ends_with(status)
        sim.comes_to_rest()
        assert sim.client.state.error == "cancelled"

    (folder,) = state_folder().glob("runs/*")  # the body has repeated itself between the requests
    recorded = [result.step_id for result in read_bag(folder).results]
    assert len(recorded) == len(set(recorded)) > 20
    metadata = yaml.safe_load((folder / "bag" / "metadata.yaml").read_text())
    topics = metadata["rosbag2_bagfile_information"]["topics_with_message_count"]
    counts = {each["topic_metadata"]["name"]: each["message_count"] for each in topics}
    assert 20 < counts["/sim/motion/command"] <= counts["/sim/motion/result"]


def test_a_body_that_was_killed_resumes_nothing_and_bad_requests_move_nothing(
    processes, probe, sim
):
    body = processes.node("simulator", task="charger", serve=True)
    sim.ask("dock", "charger")
    wait_for(lambda: sim.client.status.tries)  # it waits for an agent
    asks, first = probe.watch(String, "/sim/requests"), sim.client.state.server
    repeated = wait_for(lambda: asks)[-1]
    body.kill()
    body.wait()

    results = probe.results("sim")
    body = processes.node("simulator", task="charger", serve=True)
    wait_for(lambda: sim.client.state.server != first)
    statuses = probe.watch(String, "/sim/requests/status")
    requests = probe.publisher(String, "/sim/requests")
    for text in ("", "dock", "[1]", '{"id": "a", "do": "dock"}'):
        requests.publish(String(data=text))
    probe.repeat(requests, lambda: repeated)
    status = json.loads(wait_for(lambda: statuses)[-1].data)
    assert (status["error"], status["detail"]) == ("stopped", "the robot's node has restarted")
    assert sim.answer("fly").error == "bad_request"
    assert sim.answer("dock", "here", x=1).error == "bad_request"
    assert sim.client.state.activity == "idle" and not results and body.poll() is None


def test_a_robot_that_does_not_serve_says_so(processes):
    processes.node("simulator")
    wait_for(lambda: namespaces.is_taken("sim", "simulator"))
    assert processes.bdpi("dock", "desk").ends_with(1).err.startswith("bdpi: not_serving: ")
