"""Maps of what has been learnt: the policy, its entropy and the critics' disagreement."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from bdpi.learner import Learner
from bdpi.networks.base import Array
from bdpi.networks.probabilities import entropy
from bdpi_agent.research.reports.behaviour import draw_arena
from table_robot.geometry import Pose
from table_robot.task.file import Task
from table_robot.task.observations import observe
from table_sim.envs import five_rooms

SIDE = 80  # points
GRIDS = {  # columns, and the actions' names
    "bdpi/FiveRooms-v0": (five_rooms.COLUMNS, ("up", "down", "left", "right")),
    "FrozenLake8x8-v1": (8, ("left", "down", "right", "up")),
}
CAPTION = (
    "The greedy action; the policy's entropy; and the share of critics that prefer another action "
    "than most of them do."
)


def arena_maps(learner: Learner, task: Task) -> Figure:
    """At the dock's heading, and at three more, a quarter turn apart."""
    figure = Figure((12, 9), layout="constrained")
    width, height = task.arena.width, task.arena.height
    x, y = np.meshgrid(*((np.arange(SIDE) + 0.5) / SIDE * side for side in (width, height)))
    for turn, column in enumerate(figure.subplots(3, 4, sharex=True, sharey=True).T):
        heading = (task.dock.yaw + turn * np.pi / 2 + np.pi) % (2 * np.pi) - np.pi
        poses = np.stack([x, y, np.full_like(x, heading)], axis=-1).reshape(-1, 3)
        seen = np.array([observe(task, Pose(*pose)) for pose in poses.tolist()])
        layers = _layers(learner, seen).reshape(3, SIDE, SIDE)
        _show(column, layers, learner, turn == 3, origin="lower", extent=(0, width, 0, height))
        column[0].set_title(f"heading {np.degrees(heading):.0f}°")
        for axes in column:
            draw_arena(axes, task)
    _legend(figure, tuple(action.name for action in task.actions))
    return figure


def grid_maps(learner: Learner, env_id: str, visited: Array) -> Figure:
    """For the states in which the agent has acted."""
    figure, (columns, names) = Figure((12, 4), layout="constrained"), GRIDS[env_id]
    layers = _layers(learner, np.arange(learner.spaces.states))
    known = np.isin(np.arange(learner.spaces.states), visited)
    layers = np.where(known, layers, np.nan).reshape(3, -1, columns)
    _show(figure.subplots(1, 3), layers, learner, True)
    _legend(figure, names)
    return figure


def _layers(learner: Learner, observations: Array) -> Array:
    policy, votes = learner.probabilities(observations), learner.votes(observations)
    return np.stack([policy.argmax(1), entropy(policy), 1 - votes.max(1)])


def _show(panels: list[Axes], layers: Array, learner: Learner, bars: bool, **where: Any) -> None:
    actions = learner.spaces.actions
    palette = ListedColormap([f"C{action}" for action in range(actions)])
    panels[0].imshow(
        layers[0], palette, vmin=-0.5, vmax=actions - 0.5, interpolation="nearest", **where
    )
    scales = ("entropy in bits", np.log2(actions)), ("critics that disagree", 1 - 1 / actions)
    for axes, layer, (label, most) in zip(panels[1:], layers[1:], scales, strict=True):
        image = axes.imshow(layer, "YlOrRd", vmin=0, vmax=most, **where)
        if bars:
            axes.figure.colorbar(image, ax=axes, label=label)


def _legend(figure: Figure, names: tuple[str, ...]) -> None:
    patches = [Patch(color=f"C{action}") for action in range(len(names))]
    figure.legend(patches, names, loc="outside upper center", ncols=min(len(names), 8))
