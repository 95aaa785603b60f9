"""A CSV file of scenes, each a start and a dock, as a spreadsheet may have saved it."""

import csv
import json
import re
from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from table_robot.geometry import Pose
from table_robot.settings.validation import Strict, validate
from table_robot.task.fit import gap, misfit
from table_robot.task.maps import read_map
from table_robot.task.room import RoomTask
from table_robot.task.room_parts import Angle, RoomDock

MOST_BYTES = 2_000_000
COLUMN = re.compile(r"(?i)\b(?:start|dock).(?:x|y|yaw)\b")
UNIT = re.compile(r"\s*[(\[](?:m|rad|s)[)\]]$")
WORKBOOKS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how .xlsx, .ods and .xls files begin
SAME_DOCK = 0.002  # in m and in rad


class Row(Strict):
    """The columns that count."""

    start_x: float
    start_y: float
    start_yaw: Angle
    dock_x: float
    dock_y: float
    dock_yaw: Angle
    reference_seconds: float | None = Field(None, gt=0)


class Scene(NamedTuple):
    """One episode. What it leaves open is drawn at random."""

    start: Pose | None = None
    dock: RoomDock | None = None
    reference_seconds: float | None = None


def on_map(task: RoomTask, path: Path) -> RoomTask:
    """The task's robot on another map, with no boxes and no docks."""
    emptied: dict[str, object] = {"obstacles": (), "keep_out": (), "docks": {}}
    return task.model_copy(update=emptied | {"map": read_map(path)})


def read_scenes(path: str | Path, task: RoomTask) -> tuple[list[Scene], RoomTask]:
    """The scenes, and the task with none but those of its docks that a scene goes to.

    Such a dock keeps its tolerances and its charger. Any other has the default ones.
    """
    scenes, docks = {}, {}
    for line, row in _rows(Path(path).expanduser()).items():
        dock = RoomDock(x=row.dock_x, y=row.dock_y, yaw=row.dock_yaw)
        for name, known in task.docks.items():
            if max(map(abs, known.pose.seen_from(dock.pose))) <= SAME_DOCK:
                dock = docks[name] = known
        start = Pose(row.start_x, row.start_y, row.start_yaw).moved(0.0)
        scenes[line] = start, dock, row.reference_seconds
    task = task.model_copy(update={"docks": docks})
    for line, (start, dock, _) in scenes.items():
        place, why = "dock", misfit(task, dock)
        if not gap(task, start, task.clearance):
            place, why = "start", misfit(task, start)
        if why:
            raise ValueError(f"{path}, line {line}: the robot does not fit the {place}: {why}")
    return [Scene(*scene) for scene in scenes.values()], task


def _rows(path: Path) -> dict[int, Row]:
    """By the number of their line. Whatever stands above the header is passed over."""
    with path.open("rb") as file:
        data = file.read(MOST_BYTES + 1)
    if data.startswith(WORKBOOKS):
        raise ValueError(f"{path} is a spreadsheet's own file: save it as CSV")
    if len(data) > MOST_BYTES:
        raise ValueError(f"{path}: larger than {MOST_BYTES:,} bytes")
    lines = data.decode(json.detect_encoding(data), "replace").splitlines(keepends=True)
    named = (number for number, line in enumerate(lines) if len(COLUMN.findall(line)) > 1)
    if (above := next(named, None)) is None:
        raise ValueError(f"{path}: expected a CSV with the columns {', '.join(Row.model_fields)}")
    delimiter = max(",;\t|", key=lines[above].count)
    reader, rows = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True), {}
    try:
        header, end = _columns(next(reader), path), reader.line_num
        for cells in reader:
            line, end = above + end + 1, reader.line_num
            source = f"{path}, line {line}"
            if any(_holds_a_row(cell, delimiter) for cell in cells):
                raise ValueError(f"{source}: a quotation mark is not closed")
            if any(cell.strip() for cell in cells[len(header) :]):
                raise ValueError(f"{source}: more values than columns; write decimals with a point")
            named_cells = zip(header, map(str.strip, cells), strict=False)
            numbers = {
                name: cell.replace(",", ".").replace("−", "-")
                for name, cell in named_cells
                if cell and name in Row.model_fields
            }
            if numbers:
                rows[line] = validate(Row, numbers, source)
    except csv.Error as error:
        raise ValueError(f"{path}, line {above + reader.line_num}: {error}") from error
    if not rows:
        raise ValueError(f"{path} has no scenes")
    return rows


def _columns(cells: list[str], path: Path) -> list[str]:
    """The header's names as `Row` spells them. A column in another unit counts as missing."""
    names = [re.sub(r"[\s-]", "_", UNIT.sub("", cell.strip(" \t#").lower())) for cell in cells]
    for name, field in Row.model_fields.items():
        if names.count(name) > 1:
            raise ValueError(f"{path}: the column {name} is there twice")
        if field.is_required() and name not in names:
            raise ValueError(f"{path}: the column {name} is missing (units are m and rad)")
    return names


def _holds_a_row(cell: str, delimiter: str) -> bool:
    """Whether a cell of several lines has swallowed a scene, rather than being a long note."""
    between_numbers = re.compile(rf"\d\s*{re.escape(delimiter)}\s*[-−+.]?\d")
    return any(len(between_numbers.findall(line)) >= 3 for line in cell.splitlines()[1:])
