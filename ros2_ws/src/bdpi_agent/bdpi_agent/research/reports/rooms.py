"""A room from above, with the paths that the robot took in it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

from bdpi.networks.base import Array
from bdpi_agent.research.reports.behaviour import COLOURS, PATHS
from bdpi_agent.runs.episodes import Episode
from table_robot.geometry import Pose
from table_robot.task.room import RoomTask
from table_robot.task.shapes import corners_of, hull, placed

SOLID, DOCK = "#7d8590", "tab:blue"
MARGIN = 1.2  # metres shown round the paths and the docks that they lead to
CAPTION = (
    "The room as it is now, with the robot's outline at each dock. A dot marks where an episode "
    "began, and an outline where one failed: orange if it timed out, and grey if it was broken off."
)


class Drive(NamedTuple):
    """One episode, with its poses in the map's frame."""

    outcome: str
    path: Array
    goal: Pose


def logged_drives(chunks: Iterable[Array], episodes: list[Episode]) -> list[Drive]:
    """Those of a run."""
    places = np.concatenate([np.stack([c["pose"], c["goal"]], axis=1) for c in chunks])
    spans = ((e.outcome, places[e.total_steps - e.steps : e.total_steps]) for e in episodes)
    return [Drive(outcome, span[:, 0], Pose(*span[-1, 1])) for outcome, span in spans]


def paths(task: RoomTask, drives: list[Drive]) -> Figure:
    """The last dockings and the last failures, each in a panel if there are any."""
    parts = {
        "dockings": [drive for drive in drives if drive.outcome == "docked"],
        "failures": [drive for drive in drives if drive.outcome != "docked"],
    }
    parts = {name: part for name, part in parts.items() if part}
    shown = [np.vstack([d.path, d.goal]) for part in parts.values() for d in part[-PATHS:]]
    figure, panels = _panels(task, np.concatenate(shown)[:, :2], len(parts))
    for axes, (name, part) in zip(panels, parts.items(), strict=True):
        for outcome, path, _ in part[-PATHS:]:
            colour = COLOURS.get(outcome, "grey")
            axes.plot(*path.T[:2], color=colour, linewidth=1, alpha=0.8, marker=".", markevery=[0])
            if name == "failures":
                _outline(axes, task, Pose(*path[-1]), colour)
        some = f"the last {PATHS} of " * (len(part) > PATHS)
        axes.set_title(f"{name}: {some}{len(part):,}")
    return figure


def _panels(task: RoomTask, points: Array, count: int) -> tuple[Figure, list[Axes]]:
    low, high = points.min(0) - MARGIN, points.max(0) + MARGIN
    width = 5.5 if count > 1 else 7.5
    height = np.clip(width * (high - low)[1] / (high - low)[0], 2, 8) + 0.6
    figure = Figure((width * count, height), layout="constrained")
    panels = list(figure.subplots(1, count, squeeze=False, sharey=True)[0])
    for axes in panels:
        _draw_room(axes, task)
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal", xlabel="x in m")
    panels[0].set_ylabel("y in m")
    return figure, panels


def _draw_room(axes: Axes, task: RoomTask) -> None:
    if grid := task.map:
        extent = 0, grid.width * grid.resolution, 0, grid.height * grid.resolution
        axes.imshow(
            grid.occupied,
            ListedColormap(["white", SOLID]),
            vmin=0,
            vmax=1,
            origin="lower",
            extent=extent,
            interpolation="nearest",
            transform=Affine2D().rotate(grid.origin[2]).translate(*grid.origin[:2])
            + axes.transData,
        )
    for boxes, colour, alpha in ((task.solid_boxes, SOLID, 1.0), (task.keep_out, "tab:red", 0.25)):
        for corners in corners_of(boxes):
            axes.fill(corners.real, corners.imag, color=colour, alpha=alpha, linewidth=0)
    for name, dock in task.docks.items():
        _outline(axes, task, dock.pose, DOCK)
        corners = placed(hull(task.outline), dock.pose)
        if charger := task.charger_of(dock):
            corners = np.append(corners, corners_of([charger]))
        top = corners.real.mean(), corners.imag.max()
        plate = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1}
        axes.annotate(
            name, top, (0, 5), textcoords="offset points", color=DOCK, ha="center", bbox=plate
        )


def _outline(axes: Axes, task: RoomTask, pose: Pose, colour: str) -> None:
    corners = placed(hull(task.outline), pose)
    axes.fill(corners.real, corners.imag, fill=False, color=colour, zorder=3)
