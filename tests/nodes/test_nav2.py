"""A client with Nav2's own messages, and the simulator."""

import math

import pytest

pytest.importorskip("rclpy")

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient, ActionServer

from helpers.processes import wait_for
from table_robot.geometry import Pose
from table_robot.protocol import contract, messages
from table_robot.ros.nav2_navigation import installed_actions
from table_robot.ros.request_client import RequestClient

ACTIONS = installed_actions("DockRobot", "UndockRobot")
needs_nav2 = pytest.mark.skipif(not ACTIONS, reason="Nav2's messages are not installed")
DOCKS = "docks: {upstairs: {type: a, frame: other, pose: [0, 0, 0]}}"
BEFORE_DESK, IN_THE_HALL = Pose(3.35, 1.9, 1.57), Pose(5.98, 2.6, 1.57)


class Client:
    def __init__(self, probe):
        self.probe, self.odometry = probe, probe.watch(Odometry, "/sim/odom")
        self.requests = probe.run(lambda: RequestClient(probe.node))
        wait_for(lambda: self.requests.connected, 180)
        self._clients, self.states = {}, []

    @property
    def pose(self):
        return contract.read_pose(self.odometry[-1].pose.pose)

    def ask(self, do, dock="", **args):
        self.probe.run(lambda: self.requests.ask(do, dock, args))
        wait_for(lambda: self.requests.status.done)
        return self.requests.status

    def send(self, name, **goal):
        kind = ACTIONS[name == "undock_robot"]
        if name not in self._clients:
            self._clients[name] = self.probe.run(lambda: ActionClient(self.probe.node, kind, name))
        wait_for(self._clients[name].server_is_ready)
        send = self._clients[name].send_goal_async
        sent = self.probe.run(lambda: [send(kind.Goal(**goal), self.states.append)])[0]
        wait_for(sent.done)
        return sent.result()

    def end(self, handle):
        ended = self.probe.run(lambda: [handle.get_result_async()])[0]
        wait_for(ended.done, 120)
        return ended.result().status, ended.result().result.error_code

    def outcome(self, name, **goal):
        return self.end(self.send(name, **goal))


@pytest.fixture
def client(processes, domain, tmp_path):
    from helpers.probe import Probe

    (tmp_path / "docks.yaml").write_text(DOCKS)
    options = "--serve", "--no-learn", "--no-record", "--dock-database", "docks.yaml"
    processes.bdpi("sim", "--task", "bedroom", *options)
    probe = Probe(domain, namespace="sim")
    try:
        yield Client(probe)
    finally:
        probe.close()


@needs_nav2
def test_it_docks_undocks_is_cancelled_and_fails_with_the_codes_of_nav2(client):
    codes, aborted = ACTIONS[0].Result, GoalStatus.STATUS_ABORTED
    client.ask("place", **BEFORE_DESK._asdict())
    assert client.outcome("dock_robot", dock_id="desk") == (GoalStatus.STATUS_SUCCEEDED, 0)
    assert client.pose.distance_to(Pose(3.35, 3.12, 0)) <= 0.05
    assert ACTIONS[0].Feedback.CONTROLLING in {each.feedback.state for each in client.states}
    late = getattr(codes, "TIMEOUT", codes.FAILED_TO_CONTROL)
    assert client.outcome("undock_robot", max_undocking_time=0.5) == (aborted, late)
    assert client.outcome("undock_robot") == (GoalStatus.STATUS_SUCCEEDED, 0)

    assert client.outcome("dock_robot", dock_id="sofa") == (aborted, codes.DOCK_NOT_IN_DB)
    assert client.outcome("dock_robot", dock_id="upstairs") == (aborted, codes.DOCK_NOT_VALID)
    nowhere = PoseStamped()
    for nowhere.header.frame_id, nowhere.pose.position.x in (("moon", 0.0), ("map", math.nan)):
        outcome = client.outcome("dock_robot", use_dock_id=False, dock_pose=nowhere)
        assert outcome == (aborted, codes.DOCK_NOT_VALID)

    client.ask("pace", pace=1)
    first, second = (client.send("dock_robot", dock_id="bed") for _ in range(2))
    assert client.end(first) == (aborted, codes.UNKNOWN)
    client.probe.run(lambda: [second.cancel_goal_async()])
    assert client.end(second) == (GoalStatus.STATUS_CANCELED, 0)


@needs_nav2
@pytest.mark.skipif(not installed_actions("NavigateToPose"), reason="nav2_msgs is not installed")
def test_a_far_dock_needs_nav2_to_bring_the_robot_near(client):
    (navigate,), goals = installed_actions("NavigateToPose"), []
    client.ask("place", **IN_THE_HALL._asdict())
    failed = GoalStatus.STATUS_ABORTED, ACTIONS[0].Result.FAILED_TO_STAGE
    assert client.outcome("dock_robot", dock_id="bed", navigate_to_staging_pose=False) == failed

    def arrive(handle):
        handle.succeed()
        return navigate.Result()

    node = client.probe.node
    client.probe.run(
        lambda: ActionServer(
            node, navigate, "navigate_to_pose", arrive, handle_accepted_callback=goals.append
        )
    )
    wait_for(lambda: node.count_subscribers("navigate_to_pose/_action/status"))
    client.ask("pace", pace=4)
    goal = client.send("dock_robot", dock_id="bed")
    pose = contract.read_pose(wait_for(lambda: goals)[0].request.pose.pose)
    assert client.ask("place", **pose._asdict()).succeeded
    client.probe.run(goals[0].execute)
    assert client.end(goal) == (GoalStatus.STATUS_SUCCEEDED, 0)


def test_any_request_follows_a_detected_dock(client):
    seen, truth = PoseStamped(), Pose(3.2, 1.75, 0.1)
    seen.header.frame_id = "map"
    messages.write_pose(seen.pose, truth)
    client.ask("edit", docks={"spot": {"x": 3.2, "y": 1.5, "yaw": 0}})
    client.ask("place", x=2.0, y=1.4, yaw=0)
    client.ask("pace", pace=4)
    client.probe.repeat(client.probe.publisher(PoseStamped, "detected_dock_pose"), lambda: seen)
    assert client.ask("dock", "spot").succeeded and client.pose.distance_to(truth) < 0.06
