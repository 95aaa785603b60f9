"""The fewest steps from a task's start to its dock, to judge a policy's path by."""

import numpy as np

from table_robot.task.file import Task


def shortest_steps(task: Task) -> int:
    """The best of all paths that turn, drive, turn, drive and turn.

    Driving along a third heading cannot shorten a path, as two span the plane.
    """
    turn = max(action.turn for action in task.actions)
    ahead, back = (f(action.forward for action in task.actions) for f in (max, min))
    start, dock, most = task.start, task.dock, int(np.pi / turn) + 1
    reach = int(np.hypot(task.arena.width, task.arena.height) / ahead)
    turns = np.arange(-most, most + 1)
    first, drive, second = np.ix_(turns, np.arange(-reach if back else 0, reach), turns)
    heading = start.yaw + turn * first, start.yaw + turn * (first + second)

    enter, leave = (-np.inf if back else 0.0), np.inf  # steps of the second drive, in the dock
    for along, origin, centre in ((np.cos, start.x, dock.x), (np.sin, start.y, dock.y)):
        gap, pace = centre - origin - ahead * drive * along(heading[0]), ahead * along(heading[1])
        with np.errstate(divide="ignore"):
            sides = (gap - dock.tolerance) / pace, (gap + dock.tolerance) / pace
        enter = np.maximum(enter, np.ceil(np.minimum(*sides)))
        leave = np.minimum(leave, np.floor(np.maximum(*sides)))
    second_drive = np.where(enter <= leave, abs(np.clip(0, enter, leave)), np.inf)

    askew = abs((heading[1] - dock.yaw + np.pi) % (2 * np.pi) - np.pi)
    third = np.ceil(np.maximum(askew - dock.yaw_tolerance, 0) / turn)
    return int((abs(first) + abs(drive) + abs(second) + second_drive + third).min())
