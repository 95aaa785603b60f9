"""What RViz needs of a simulated room: the map, the robot's description and its fixed frames."""

import math
from array import array
from xml.etree import ElementTree

import numpy as np
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from std_msgs.msg import String

from table_robot.bases.profile import Frames, Scan
from table_robot.geometry import Pose
from table_robot.protocol import contract, messages
from table_robot.ros import transforms
from table_robot.task.occupancy import OccupancyMap
from table_robot.task.room import RoomTask
from table_robot.task.room_parts import Scanner
from table_sim.physics.robots import Robot

OCCUPIED = 100  # in an OccupancyGrid
SIZES = "xyz", "size", "radius", "length"  # the attributes of a URDF that are in metres


class SceneTopics:
    """The topics' names begin with `prefix`: a slash for a robot's own, or else nothing."""

    def __init__(
        self,
        node: Node,
        task: RoomTask,
        robot: Robot,
        scanner: Scan | Scanner,
        frames: Frames,
        prefix: str,
    ) -> None:
        self._frames, urdf = frames, description(robot, frames.base)
        roll = math.pi if isinstance(scanner, Scan) and scanner.upside_down else 0.0
        place = (scanner.x, scanner.y, task.scanner.height), (roll, 0.0, scanner.yaw)
        fixed = [transforms.transform(frames.base, contract.SCAN_FRAME, 0, *place), *_joints(urdf)]
        self.broadcaster = transforms.Broadcaster(node, fixed, f"{prefix}tf")
        text = String(data=ElementTree.tostring(urdf, "unicode"))
        messages.publisher(node, String, f"{prefix}robot_description", messages.NEWEST).publish(
            text
        )
        if task.map:
            grid = map_message(task.map, frames.map)
            messages.publisher(node, OccupancyGrid, f"{prefix}map", messages.NEWEST).publish(grid)

    def place(self, stamp: int, pose: Pose) -> None:
        """Publish the pose of a robot whose odometry is exact."""
        if transforms.INSTALLED:
            frames = self._frames
            self.broadcaster.send(
                transforms.planar(frames.map, frames.odom, stamp, Pose(0.0, 0.0, 0.0)),
                transforms.planar(frames.odom, frames.base, stamp, pose),
            )


def map_message(grid: OccupancyMap, frame: str) -> OccupancyGrid:
    """The map, as the map server would publish it."""
    message = OccupancyGrid(data=array("b", (grid.occupied * np.int8(OCCUPIED)).tobytes()))
    info, message.header.frame_id = message.info, frame
    info.resolution, info.width, info.height = grid.resolution, grid.width, grid.height
    messages.write_pose(info.origin, Pose(*grid.origin))
    return message


def description(robot: Robot, base: str) -> ElementTree.Element:
    """The robot's URDF at its simulated size, with its first link named `base`."""
    urdf = ElementTree.parse(robot.urdf).getroot()
    for element in urdf.iter():
        for key, value in element.items():
            if key in SIZES and element.tag != "axis":
                element.set(key, " ".join(f"{float(n) * robot.scale:g}" for n in value.split()))
            elif value == contract.ROBOT_FRAME:
                element.set(key, base)
    return urdf


def _joints(urdf: ElementTree.Element) -> list[TransformStamped]:
    """Every joint at rest, as the wheels' angles are not published."""
    found = []
    for joint in urdf.findall("joint"):
        parts = {part.tag: part.attrib for part in joint}
        origin = parts.get("origin", {})
        place = ([float(n) for n in origin.get(key, "0 0 0").split()] for key in ("xyz", "rpy"))
        found.append(
            transforms.transform(parts["parent"]["link"], parts["child"]["link"], 0, *place)
        )
    return found
