"""The arena or the room, the robot's path and the last episodes, drawn with characters."""

import math

import numpy as np
from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.text import Text

from bdpi_agent.runs.run import Run
from table_robot.geometry import Pose
from table_robot.task.file import Task
from table_robot.task.room import RoomTask

ROWS, MOST_COLUMNS = 15, 60
ROOM_HEIGHT = 5.0  # metres that are shown, round the robot
SAMPLES = 4  # across a character, which is twice as high as wide
ARROWS = "→↗↑↖←↙↓↘"
AIDED = ("○", "green")
MARKS = {"docked": ("●", "green"), "out_of_bounds": ("x", "red"), "timeout": ("·", "yellow")}
SHADES = " ░▒▓█"

Cells = list[list[tuple[str, str]]]  # a character and its style, by row from the top


def view(run: Run, trail: list[Pose], line: str) -> RenderableType:
    """The whole live display."""
    if not run.task:
        return Text(line)
    marks = [
        AIDED if e.outcome == "docked" and not e.unaided else MARKS.get(e.outcome, ("-", "dim"))
        for e in run.episodes.recent
    ]
    edge = "x left the arena  " * isinstance(run.task, Task)
    legend = Text(f"● docked  ○ docked with help  {edge}· timed out", style="dim")
    parts = [Text.assemble("episodes ", *marks[-50:]), legend, Text(line, style="bold")]
    if not trail:
        return Group(*parts)
    cells = _arena(run.task, trail) if isinstance(run.task, Task) else _room(run.task, trail)
    picture = Text("\n").join(Text.assemble(*row) for row in cells)
    return Group(Panel.fit(picture, padding=0), *parts)


def _arena(task: Task, trail: list[Pose]) -> Cells:
    width, height = task.arena.width, task.arena.height
    columns = min(max(round(2 * ROWS * width / height), 2), MOST_COLUMNS)
    cells = [[(" ", "")] * columns for _ in range(ROWS)]
    inside = [Pose(*task.arena.clip(pose)) for pose in trail]
    return _drawn(cells, (0.0, 0.0, width, height), inside, [task.dock.pose])


def _room(task: RoomTask, trail: list[Pose]) -> Cells:
    """The window moves in whole metres, so that the walls stand still."""
    height, width = ROOM_HEIGHT, ROOM_HEIGHT * (MOST_COLUMNS - 1) / (2 * (ROWS - 1))
    left, bottom = round(trail[-1].x) - width / 2, round(trail[-1].y) - height / 2
    across = ((np.arange(MOST_COLUMNS * SAMPLES) + 0.5) / SAMPLES - 0.5) / (MOST_COLUMNS - 1)
    down = ((np.arange(ROWS * 2 * SAMPLES) + 0.5) / (2 * SAMPLES) - 0.5) / (ROWS - 1)
    solid = _solid(task, *np.meshgrid(left + across * width, bottom + (1 - down) * height))
    shares = solid.reshape(ROWS, -1, MOST_COLUMNS, SAMPLES).mean((1, 3))
    shades = np.ceil(shares * (len(SHADES) - 1)).astype(int).tolist()
    cells = [[(SHADES[shade], "dim") for shade in row] for row in shades]
    docks = [dock.pose for dock in task.docks.values()]
    return _drawn(cells, (left, bottom, width, height), trail, docks)


def _solid(task: RoomTask, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    def seen_from(origin: Pose) -> np.ndarray:
        return (x - origin.x + 1j * (y - origin.y)) * np.exp(-1j * origin.yaw)

    solid = np.zeros(x.shape, bool)
    if grid := task.map:
        places = seen_from(Pose(*grid.origin)) / grid.resolution
        rows, columns = np.floor([places.imag, places.real]).astype(int)
        on_map = (rows >= 0) & (rows < grid.height) & (columns >= 0) & (columns < grid.width)
        solid[on_map] = grid.occupied[rows[on_map], columns[on_map]]
    for box in (*task.solid_boxes, *task.keep_out):
        if math.hypot(box.x - x.mean(), box.y - y.mean()) < np.ptp(x) + box.length + box.width:
            places = seen_from(box.pose)
            solid |= (abs(places.real) <= box.length / 2) & (abs(places.imag) <= box.width / 2)
    return solid


def _drawn(
    cells: Cells, window: tuple[float, float, float, float], trail: list[Pose], docks: list[Pose]
) -> Cells:
    left, bottom, width, height = window

    def put(pose: Pose, character: str, style: str) -> None:
        row = round((1 - (pose.y - bottom) / height) * (ROWS - 1))
        column = round((pose.x - left) / width * (len(cells[0]) - 1))
        if 0 <= row < ROWS and 0 <= column < len(cells[0]):
            cells[row][column] = character or ARROWS[round(pose.yaw / (math.pi / 4)) % 8], style

    for pose in trail:
        put(pose, "·", "cyan")
    for pose in docks:
        put(pose, "", "black on green")
    put(trail[-1], "", "bold white on blue")
    return cells
