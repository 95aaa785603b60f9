"""A robot in PyBullet, moved by its wheels and friction alone: the simulator's base."""

import math

import numpy as np

from table_robot.bases.base import CONTROL_PERIOD, Reading
from table_robot.geometry import Pose
from table_robot.task.file import Task
from table_sim.physics.bullet import Bullet
from table_sim.physics.robots import ROBOTS, Robot
from table_sim.physics.scene import ArenaScene, Scene

SUBSTEPS = 2  # of the physics, in one control period
SOLVER_ITERATIONS, RESIDUAL = 30, 1e-9
FALLEN_BY = 0.1  # metres


class World:
    """The physics. `advance` moves time on by one control period.

    With `slip`, each wheel loses a random share of its motion, drawn anew whenever it starts.
    `noise` is the standard deviation added to the pose that the body reports.
    """

    least_uncertainty = 0.0

    def __init__(
        self,
        task: Task,
        seed: int = 0,
        slip: float = 0.0,
        noise: float = 0.0,
        gui: bool = False,
        robot: Robot | None = None,
    ) -> None:
        robot = robot or ROBOTS[task.robot]
        self.limits = robot.limits.capped(task.max_speed)
        self._connect(seed, slip, noise, gui)
        self.scene: Scene = ArenaScene(self.bullet, task)
        self._load(robot)
        self.place(task.start.pose)

    def _connect(self, seed: int, slip: float, noise: float, gui: bool) -> None:
        self.rng, self._slip, self._noise = np.random.default_rng(seed), slip, noise
        self.periods = 0
        self._velocity, self._grip = (0.0, 0.0), [1.0, 1.0]

        self.bullet = bullet = Bullet(gui)
        bullet.configureDebugVisualizer(bullet.COV_ENABLE_GUI, False)
        bullet.configureDebugVisualizer(bullet.COV_ENABLE_SHADOWS, False)  # they streak the paint
        bullet.setGravity(0, 0, -9.81)
        bullet.setPhysicsEngineParameter(
            fixedTimeStep=CONTROL_PERIOD,
            numSubSteps=SUBSTEPS,
            numSolverIterations=SOLVER_ITERATIONS,
            solverResidualThreshold=RESIDUAL,
            deterministicOverlappingPairs=True,
        )

    def _load(self, robot: Robot) -> None:
        self._robot, bullet = robot, self.bullet
        self._id = bullet.loadURDF(
            str(robot.urdf), globalScaling=robot.scale, flags=bullet.URDF_USE_INERTIA_FROM_FILE
        )
        joints = [bullet.getJointInfo(self._id, i) for i in range(bullet.getNumJoints(self._id))]
        by_name = {joint[1].decode(): joint for joint in joints}
        wheels = by_name["left_wheel"], by_name["right_wheel"]
        self._wheels, self._torques = [w[0] for w in wheels], [w[10] for w in wheels]
        for link in range(-1, len(joints)):  # ball casters and bodywork slide freely
            friction = 1.0 if link in self._wheels else 0.0
            bullet.changeDynamics(self._id, link, lateralFriction=friction)
        self._set_wheels(0.0, 0.0)

    def now(self) -> float:
        """Simulated seconds."""
        return self.periods * CONTROL_PERIOD

    def advance(self) -> None:
        """Simulate one control period."""
        self.bullet.stepSimulation()
        self.periods += 1
        self._sense()

    def check(self) -> None:
        """Nothing in the physics forbids motion."""

    def read(self) -> Reading:
        """The state after the last period. Its `odometry` is the true pose."""
        return self._reading

    def drive(self, linear: float, angular: float) -> None:
        """Set the motors' speeds."""
        if (linear, angular) == self._velocity:
            return
        if self._slip and self._velocity == (0.0, 0.0):
            self._grip = (1 - self._slip * self.rng.random(2)).tolist()
        self._velocity, sideways = (linear, angular), angular * self.limits.track / 2
        self._set_wheels((linear - sideways) * self._grip[0], (linear + sideways) * self._grip[1])

    def place(self, pose: Pose) -> bool:
        """Put the robot down at rest, with no trace of the episode before."""
        bullet = self.bullet
        self.drive(0.0, 0.0)
        for joint in range(bullet.getNumJoints(self._id)):
            bullet.resetJointState(self._id, joint, 0.0, 0.0)
        bullet.resetBasePositionAndOrientation(self._id, (0, 0, 10), (0, 0, 0, 1))
        bullet.performCollisionDetection()  # in mid-air, which drops the remembered contacts
        self.show(pose)
        self._sense()
        return True

    def show(self, pose: Pose) -> None:
        """Only move the robot's body there, as a replay does."""
        heading = self.bullet.getQuaternionFromEuler((0, 0, pose.yaw))
        position = pose.x, pose.y, self._robot.wheel_radius
        self.bullet.resetBasePositionAndOrientation(self._id, position, heading)

    @property
    def crashed(self) -> bool:
        """Whether the robot has fallen off the table, or touches a wall."""
        height = self.bullet.getBasePositionAndOrientation(self._id)[0][2]
        contacts = self.bullet.getContactPoints(self._id) if self.scene.walls else ()
        return height < -FALLEN_BY or any(c[2] in self.scene.walls and c[8] <= 0 for c in contacts)

    def close(self) -> None:
        """Free the physics, and close the window."""
        if self.bullet.isConnected():
            self.bullet.disconnect()

    def _set_wheels(self, left: float, right: float) -> None:
        radius, bullet = self._robot.wheel_radius, self.bullet
        bullet.setJointMotorControlArray(
            self._id,
            self._wheels,
            bullet.VELOCITY_CONTROL,
            targetVelocities=(left / radius, right / radius),
            forces=self._torques,
        )

    def _sense(self) -> None:
        (x, y, _), heading = self.bullet.getBasePositionAndOrientation(self._id)
        (vx, vy, _), (_, _, angular) = self.bullet.getBaseVelocity(self._id)
        pose = true = Pose(x, y, self.bullet.getEulerFromQuaternion(heading)[2])
        if self._noise:
            dx, dy, turn = self.rng.normal(0, self._noise, 3).tolist()
            pose = Pose(x + dx, y + dy, true.yaw).moved(0.0, turn)
        linear = vx * math.cos(true.yaw) + vy * math.sin(true.yaw)
        self._reading = Reading(self.now(), true, pose, linear, angular)
