"""A room from above, with the paths that the robot took in it."""

from collections.abc import Iterable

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
MARGIN = 1.5  # metres shown round the paths and the docks that they lead to
CAPTION = (
    "The room as it is now, with the robot's outline at each dock. A dot marks where an episode "
    "began, and an outline where one failed: orange if it timed out, and grey if it was broken off."
)


def paths(task: RoomTask, chunks: Iterable[Array], episodes: list[Episode]) -> Figure:
    """The last dockings and the last failures, each in a panel if there are any."""
    places = np.concatenate([np.stack([c["pose"], c["goal"]], axis=1) for c in chunks])
    parts = {
        "dockings": [episode for episode in episodes if episode.outcome == "docked"],
        "failures": [episode for episode in episodes if episode.outcome != "docked"],
    }
    spans = {
        name: [(e, places[e.total_steps - e.steps : e.total_steps]) for e in part[-PATHS:]]
        for name, part in parts.items()
        if part
    }
    points = np.concatenate([span for part in spans.values() for _, span in part])[..., :2]
    figure, panels = _panels(task, points.reshape(-1, 2), len(spans))
    for axes, (name, part) in zip(panels, spans.items(), strict=True):
        for episode, span in part:
            colour, path = COLOURS.get(episode.outcome, "grey"), span[:, 0]
            axes.plot(*path.T[:2], color=colour, linewidth=1, alpha=0.8, marker=".", markevery=[0])
            if name == "failures":
                _outline(axes, task, Pose(*path[-1]), colour)
        total = len(parts[name])
        axes.set_title(
            f"{name}: " + (f"the last {PATHS} of {total:,}" if total > PATHS else f"{total}")
        )
    return figure


def room(task: RoomTask) -> Figure:
    """With its docks, and no paths."""
    return _panels(task, np.array([dock.pose[:2] for dock in task.docks.values()]), 1)[0]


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
        x, y, _ = dock.pose.moved(max(x for x, _ in task.outline) * 0.6)
        plate = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1}
        axes.annotate(
            name, (x, y), (0, 9), textcoords="offset points", color=DOCK, ha="center", bbox=plate
        )


def _outline(axes: Axes, task: RoomTask, pose: Pose, colour: str) -> None:
    corners = placed(hull(task.outline), pose)
    axes.fill(corners.real, corners.imag, fill=False, color=colour, zorder=3)
