"""A plain path follower on the policy's own route and guard, by the dynamic window approach.

It drives the robot out of a dock, and is what the policy is measured against. It never docks.
"""

from table_robot.navigation.kernels import FAR, Array, compiled, is_docked
from table_robot.navigation.lattice import Field
from table_robot.navigation.observation import stopping_pose
from table_robot.navigation.robot_model import Goal, Motion, RobotModel, resting_pose
from table_robot.navigation.route import seconds_to_go

HORIZONS = 1, 2, 4  # in periods
HASTE = 0.3  # what a second of a horizon costs
STEADINESS = 0.15  # what a second at the highest angular acceleration costs


@compiled
def follow(robot: RobotModel, goal: Goal, field: Field, motion: Motion, masked: Array) -> int:
    """The allowed action that ends nearest to the goal along the route, if held for a while."""
    x, y, yaw = stopping_pose(robot, motion)
    if is_docked(x, y, yaw, 0.9 * goal.tolerance, 0.9 * goal.yaw_tolerance, 0.9 * goal.reach):
        return robot.stop
    velocity = motion.commanded
    changes, best, lowest = (robot.acceleration, robot.angular_acceleration), robot.stop, FAR
    for action in range(len(masked)):
        target = robot.targets[action, 0], robot.targets[action, 1]
        if masked[action] or (action == robot.stop and velocity == (0.0, 0.0)):
            continue
        for periods in HORIZONS:
            x, y, yaw = end = resting_pose(motion, target, periods * robot.period, changes)
            cost = seconds_to_go(field.ticks, end) + HASTE * periods * robot.period
            cost += STEADINESS * abs(target[1] - velocity[1]) / changes[1]
            cost -= is_docked(
                x, y, yaw, 0.9 * goal.tolerance, 0.9 * goal.yaw_tolerance, 0.9 * goal.reach
            )
            if cost < lowest:
                best, lowest = action, cost
    return best
