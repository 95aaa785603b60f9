"""The arena, the robot's path and the last episodes, drawn with characters."""

import math

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.text import Text

from bdpi_agent.runs.run import Run
from table_robot.geometry import Pose
from table_robot.task.file import Task

ROWS, MOST_COLUMNS = 15, 60
ARROWS = "→↗↑↖←↙↓↘"
AIDED = ("○", "green")
MARKS = {"docked": ("●", "green"), "out_of_bounds": ("x", "red"), "timeout": ("·", "yellow")}


def view(run: Run, trail: list[Pose], line: str) -> RenderableType:
    """The whole live display."""
    if not run.task:
        return Text(line)
    marks = [
        AIDED if e.outcome == "docked" and not e.unaided else MARKS.get(e.outcome, ("-", "dim"))
        for e in run.episodes.recent
    ]
    legend = Text("● docked  ○ docked with help  x left the arena  · timed out", style="dim")
    parts = [Text.assemble("episodes ", *marks[-50:]), legend, Text(line, style="bold")]
    return Group(Panel.fit(_map(run.task, trail), padding=0), *parts) if trail else Group(*parts)


def _map(task: Task, trail: list[Pose]) -> Text:
    arena = task.arena
    columns = min(max(round(2 * ROWS * arena.width / arena.height), 2), MOST_COLUMNS)
    cells = [[(" ", "")] * columns for _ in range(ROWS)]

    def put(pose: Pose, character: str, style: str) -> None:
        x, y, _ = arena.clip(pose)
        row, column = (
            round((1 - y / arena.height) * (ROWS - 1)),
            round(x / arena.width * (columns - 1)),
        )
        cells[row][column] = character or ARROWS[round(pose.yaw / (math.pi / 4)) % 8], style

    for pose in trail:
        put(pose, "·", "cyan")
    put(task.dock.pose, "", "black on green")
    put(trail[-1], "", "bold white on blue")
    return Text("\n").join(Text.assemble(*row) for row in cells)
