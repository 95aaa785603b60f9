"""How far a base veers off a straight line, as it does when one wheel is weaker than the other."""

from table_robot.navigation.kernels import Array, Pair, Triple, compiled
from table_robot.navigation.robot_model import RobotModel

SUMS = 5
KEPT = 0.98  # of the evidence, at each step in which the robot moves
PRIOR = 0.15  # steps at top speed that are taken to have shown no drift
MOST = 3.0  # rad/m


@compiled
def update_drift(robot: RobotModel, sums: Array, expected: Pair, measured: Pair) -> None:
    """Take in one step's velocities: those commanded one latency ago, and those measured now."""
    if expected == (0.0, 0.0):
        return
    linear, angular = expected[0] / robot.forward_speed, expected[1] / robot.turn_speed
    error = measured[1] - expected[1]
    new = linear * linear, linear * angular, angular * angular, error * linear, error * angular
    for i in range(SUMS):
        sums[i] = KEPT * sums[i] + new[i]


@compiled
def drift_of(robot: RobotModel, sums: Array) -> float:
    """In rad for each metre driven: a ridge regression of the error on both velocities."""
    linear, both, angular = sums[0] + PRIOR, sums[1], sums[2] + PRIOR
    slope = (sums[3] * angular - sums[4] * both) / (linear * angular - both * both)
    return float(min(max(slope / robot.forward_speed, -MOST), MOST))


@compiled
def drifted(motion: Triple, drift: float) -> Triple:
    """A short commanded motion, as the base will drive it."""
    x, y, yaw = motion
    return x, y + drift * x * x / 2, yaw + drift * x
