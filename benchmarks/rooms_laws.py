"""Control laws to compare with: Nav2's for docking, and a proportional one.

They are given the true pose in every control period, and any velocity within the task's highest
ones. The task's accelerations and latency hold for them too. They have no guard.
"""

import math
from collections.abc import Callable

import numpy as np

from bdpi_agent.evaluation.room_scores import Record
from bdpi_agent.evaluation.scenes import Scene
from table_robot.bases.base import CONTROL_PERIOD
from table_robot.control.velocities import VelocityRamp
from table_robot.geometry import Pose, wrap
from table_robot.task.fit import gap
from table_robot.task.room import RoomTask
from table_robot.task.room_parts import RoomDock, Velocities
from table_sim.physics.ride import AT_REST, Ride
from table_sim.physics.room_base import SimulatedBase

Law = Callable[[Pose], tuple[float, float] | None]  # in the dock's frame; None when it is there
Drive = Callable[[Law, Scene], Record]

K_PHI, K_DELTA, BETA, LAMBDA, SLOWEST = 3.0, 2.0, 0.4, 2.0, 0.1  # Nav2's defaults
PAST_DOCK, STAGING = 0.25, 0.7  # metres
BRAKES_WITHIN = 0.3  # metres from the dock


def drive(base: SimulatedBase, task: RoomTask, law: Law, scene: Scene) -> Record:
    """One try. The law sees the pose that the commands on their way will lead to."""
    base.place(scene.start)
    base.contacts, ramp, ride, there = 0, VelocityRamp(), Ride(base.limits.track), False
    rates = task.velocities.acceleration, task.velocities.angular_acceleration
    changes, outcome = tuple(rate * CONTROL_PERIOD for rate in rates), "timeout"
    for _ in range(round(task.max_seconds / CONTROL_PERIOD)):
        reading, in_flight = base.read(), ramp.in_flight(base.now(), task.latency)
        target = None if there else law(reading.pose.then(in_flight).seen_from(scene.dock.pose))
        there = target is None
        motion = reading.linear, reading.angular * base.limits.radius, *ramp.velocity
        if there and max(map(abs, motion)) < AT_REST:
            outcome = "docked" if scene.dock.holds(reading.pose) else "missed"
            break
        base.drive(*ramp.advance(target or (0.0, 0.0), changes, base.now()))
        base.advance()
        ride.add(base.read())
        if base.contacts:
            outcome = "contact"
            break
    known = {"reference_seconds": scene.reference_seconds, "contacts": base.contacts}
    return {"outcome": outcome} | ride.measures() | known


def park_and_kuipers(limits: Velocities, way: int) -> Law:
    """Their smooth control law (ICRA 2011), aimed past the dock as Nav2 does; `way` -1 reverses.

    Nav2 commands zero within 5 cm of the dock, from which these accelerations would overshoot it.
    Here the robot slows down so as to come to rest level with the dock.
    """
    fastest, sharpest = max(way * each for each in limits.linear), max(limits.angular)

    def law(pose: Pose) -> tuple[float, float] | None:
        x, y = way * pose.x, way * pose.y  # reversing is the same with both poses turned round
        distance, sight = math.hypot(PAST_DOCK - x, y), math.atan2(-y, PAST_DOCK - x)
        phi, delta = -sight, wrap(pose.yaw - sight)
        steering = K_DELTA * (delta - math.atan(-K_PHI * phi))
        steering += (1 + K_PHI / (1 + (K_PHI * phi) ** 2)) * math.sin(delta)
        curvature = -steering / max(distance, 1e-6)
        speed = max(fastest / (1 + BETA * abs(curvature) ** LAMBDA), SLOWEST)
        if math.hypot(x, y) < BRAKES_WITHIN and abs(pose.yaw) < math.pi / 2:
            if x > -0.003:
                return None
            speed = min(speed, math.sqrt(-x * limits.acceleration))
        speed = min(speed, sharpest / max(abs(curvature), 1e-9))
        return way * speed, curvature * speed

    return law


def nav2_from_start(task: RoomTask, try_law: Drive, scene: Scene, seed: int) -> Record:
    """The law alone, forwards and backwards: the better of the two counts."""
    tries = [try_law(park_and_kuipers(task.velocities, way), scene) for way in (1, -1)]
    return min(tries, key=lambda each: (each["outcome"] != "docked", each["seconds"]))


def nav2_from_staging(
    task: RoomTask, try_law: Drive, scene: Scene, seed: int, error: float
) -> Record:
    """From a free pose within `error` m and rad of the staging pose, however it would get there."""
    rng, dock = np.random.default_rng(seed), scene.dock.pose
    outwards = np.linspace(0.1, STAGING, 7)
    way = max((1, -1), key=lambda way: sum(gap(task, dock.moved(-way * d)) for d in outwards))
    for _ in range(100):
        offset = error * math.sqrt(rng.random()) * np.exp(1j * rng.uniform(0, math.tau))
        start = dock.then(
            Pose(offset.real - way * STAGING, offset.imag, rng.uniform(-error, error))
        )
        if gap(task, start, 0.1) > task.clearance:
            return try_law(park_and_kuipers(task.velocities, way), Scene(start, scene.dock))
    return {"outcome": "no staging pose", "contacts": 0}


def proportional(limits: Velocities, dock: RoomDock) -> Law:
    """Reverse towards a point on the dock's axis, which draws nearer the dock as the robot does."""
    fastest, sharpest, touch = (
        -min(limits.linear),
        max(limits.angular),
        limits.touch_speed(dock.charger),
    )

    def law(pose: Pose) -> tuple[float, float] | None:
        if pose.x < dock.charger.reach / 2 and abs(pose.y) < 5 * dock.tolerance:
            return None
        aim = max(min(pose.x / 2, 0.3) - 0.05, min(3 * abs(pose.y) - 0.05, 0.25))
        error = wrap(math.atan2(pose.y, pose.x - aim) - pose.yaw)
        speed = min(2.0 * math.hypot(pose.x, pose.y) + touch / 2, fastest)
        return -speed * max(math.cos(error), 0.0) ** 3, min(max(4 * error, -sharpest), sharpest)

    return law
