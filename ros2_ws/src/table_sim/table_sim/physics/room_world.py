"""A robot of the task's own outline in a solid room, and what it touches there."""

import math
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from table_robot.bases.base import Reading
from table_robot.geometry import Pose
from table_robot.task.room import RoomTask
from table_robot.task.shapes import Points, corners_of, gaps, hull, placed
from table_sim.physics.meshes import as_obj, prisms
from table_sim.physics.robots import ROBOTS, Robot
from table_sim.physics.room_scene import FLOOR, RoomScene
from table_sim.physics.scene import FIXED_THINGS
from table_sim.physics.world import World

TOUCHING = 1e-4  # metres, as near as the solver holds two bodies
SPEED_ERROR = 1e-3  # m/s, of the solver's
MOVING_THINGS = 1  # Bullet's collision group of bodies with mass


class RoomWorld(World):
    """`contacts` counts each touch and each entry into `keep_out`, but no slow touch of a charger.

    The outline is the only part of the robot that meets what is solid.
    """

    scene: RoomScene

    def __init__(
        self,
        task: RoomTask,
        seed: int = 0,
        slip: float = 0.0,
        noise: float = 0.0,
        gui: bool = False,
        robot: Robot | None = None,
    ) -> None:
        robot, self._outline = robot or ROBOTS[task.robot], hull(task.outline)
        velocities, half_track = task.velocities, robot.limits.track / 2
        speed = max(abs(linear) + abs(turn) * half_track for linear, turn in velocities.targets)
        change = velocities.acceleration + velocities.angular_acceleration * half_track
        self.limits = robot.limits.model_copy(
            update={
                "radius": float(abs(self._outline).max()),
                "max_speed": max(robot.limits.max_speed, speed),
                "acceleration": max(robot.limits.acceleration, change),
            }
        )
        self._connect(seed, slip, noise, gui)
        self.bullet.setPhysicsEngineParameter(collisionFilterMode=0)  # both masks must agree
        self.scene = RoomScene(self.bullet, task, gui)
        with TemporaryDirectory() as folder:
            self._load(_with_outline(robot, self._outline, Path(folder)))
        for link in range(-1, self.bullet.getNumJoints(self._id)):
            meets = FIXED_THINGS | FLOOR if link < 0 else FLOOR
            self.bullet.setCollisionFilterGroupMask(self._id, link, MOVING_THINGS, meets)
        self.contacts, self._touching = 0, False
        self._adopt(task)
        self.place(next((dock.pose for dock in task.docks.values()), Pose(0.0, 0.0, 0.0)))

    def set_task(self, task: RoomTask) -> None:
        """Change to other boxes and docks. The map and the robot stay."""
        self.scene.furnish(task)
        self._adopt(task)

    def advance(self) -> None:
        before = self._reading
        super().advance()
        pose = self._reading.odometry
        self.scene.follow(pose)
        touching = self._touches(before) or self._trespasses(pose)
        self.contacts += touching and not self._touching
        self._touching = touching

    def place(self, pose: Pose) -> bool:
        self._touching = False
        return super().place(pose)

    def show(self, pose: Pose) -> None:
        self.scene.follow(pose)
        super().show(pose)

    @property
    def crashed(self) -> bool:
        """Whether the robot now touches something, or stands where it must not."""
        return self._touching

    def _adopt(self, task: RoomTask) -> None:
        self._chargers = [dock for dock in task.docks.values() if dock.charger]
        self._keep_out = corners_of(task.keep_out)
        self._clear_at, self._clear_by = Pose(0.0, 0.0, 0.0), 0.0 if task.keep_out else math.inf

    def _sense(self) -> None:
        super()._sense()
        if self._chargers:
            contact = any(dock.holds(self._reading.odometry) for dock in self._chargers)
            self._reading = self._reading._replace(contact=contact)

    def _touches(self, before: Reading) -> bool:
        for contact in self.bullet.getContactPoints(bodyA=self._id, linkIndexA=-1):
            other, (x, y, _), distance, force = contact[2], contact[5], contact[8], contact[9]
            if other == self.scene.floor or (distance > TOUCHING and not force):
                continue
            at = Pose(x, y, 0.0).seen_from(before.odometry)
            speed = math.hypot(before.linear - before.angular * at.y, before.angular * at.x)
            if speed > self.scene.chargers.get(other, -math.inf) + SPEED_ERROR:
                return True
        return False

    def _trespasses(self, pose: Pose) -> bool:
        x, y, yaw = pose.seen_from(self._clear_at)
        if math.hypot(x, y) + abs(yaw) * self.limits.radius < self._clear_by:
            return False
        gap = gaps(placed(self._outline, pose), self._keep_out).min()
        self._clear_at, self._clear_by = pose, float(gap)
        return not self._clear_by


def _with_outline(robot: Robot, outline: Points, folder: Path) -> Robot:
    """The same robot, whose body is the outline. It comes so low that the robot cannot tip over."""
    tree, radius = ElementTree.parse(robot.urdf), robot.wheel_radius
    (body,) = tree.findall("link[@name='base_link']")
    for collision in body.findall("collision"):
        body.remove(collision)
    for kind, bottom in (("collision", -0.88 * radius), ("visual", -radius / 6)):
        mesh = folder / f"{kind}.obj"
        mesh.write_text(as_obj(prisms(outline[None], bottom, radius / 6) / robot.scale))
        part = ElementTree.SubElement(body, kind)
        ElementTree.SubElement(ElementTree.SubElement(part, "geometry"), "mesh", filename=str(mesh))
    ElementTree.SubElement(part, "material", name="blue")
    tree.write(folder / "robot.urdf")
    return robot._replace(urdf=folder / "robot.urdf")
