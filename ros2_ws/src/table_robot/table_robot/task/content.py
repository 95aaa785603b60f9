"""What a task file says, with the files that it extends and the map that it names."""

import re
from pathlib import Path
from typing import Any

from table_robot.settings import yaml_files
from table_robot.task.maps import read_map
from table_robot.task.occupancy import MOST_CELLS

SHIPPED = Path(__file__).with_name("shipped")
NOTHING = "", "~", "null", "Null", "NULL"  # as YAML spells it
ROOM_BYTES = 524_288  # for a room's boxes and docks, written out
MAP_BYTES = MOST_CELLS // 5  # for cells that do not compress
CELLS = re.compile(rb"^  cells: ([A-Za-z0-9+/=]+)\r?$", re.MULTILINE)


def is_room(content: dict[str, Any]) -> bool:
    """Whether this is a room's task rather than an arena's."""
    return "docks" in content or (
        "arena" not in content and bool({"outline", "map"} & set(content))
    )


def parse_content(text: str | bytes, source: object) -> dict[str, Any]:
    """The keys of a task's text. A map within it goes round PyYAML, which would take seconds."""
    data = text.encode() if isinstance(text, str) else text
    if len(data) > MAP_BYTES + ROOM_BYTES:
        raise ValueError(f"{source}: larger than {MAP_BYTES + ROOM_BYTES:,} bytes")
    if cells := CELLS.search(data):
        data = data[: cells.start(1)] + data[cells.end(1) :]
    limit = ROOM_BYTES if b"docks:" in data else yaml_files.MAX_BYTES
    content = yaml_files.parse(data, source, limit)
    if cells and isinstance(content.get("map"), dict):
        content["map"]["cells"] = cells[1].decode()
    return content


def read_content(path: Path) -> dict[str, Any]:
    """The keys of a task file, over those of the task that it extends, with the map read in."""
    content = _inherit(path, ())
    if isinstance(content.get("map"), Path):
        try:
            content["map"] = read_map(content["map"])
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from error
    return content


def _inherit(path: Path, heirs: tuple[Path, ...]) -> dict[str, Any]:
    if path.resolve() in heirs:
        raise ValueError(f"{path} extends itself, by way of {heirs[-1]}")
    if len(heirs) > yaml_files.MAX_DEPTH:
        raise ValueError(f"{heirs[0]} extends more than {yaml_files.MAX_DEPTH} files in a row")
    with path.open("rb") as file:
        content = parse_content(file.read(MAP_BYTES + ROOM_BYTES + 1), path)
    if {"image", "resolution"} <= content.keys():
        raise ValueError(
            f"{path} is a map, and not a task: write a task with the lines `extends: bedroom`, "
            f"`map: {path.name}` and `docks: {{}}` beside it"
        )
    if isinstance(name := content.get("map"), str):
        content["map"] = None if name in NOTHING else path.parent / Path(name).expanduser()
    for key, empty in (("docks", {}), ("obstacles", ()), ("keep_out", ())):
        if content.get(key) in NOTHING:
            content[key] = empty
    if "extends" not in content:
        if is_room(content) and not {"robot", "outline"} & content.keys():
            raise ValueError(
                f"{path} has no robot: begin with `extends: bedroom` for the wheelchair, "
                "or `extends: charger` for the TurtleBot3"
            )
        return content
    if not isinstance(name := content.pop("extends"), str) or not name:
        raise ValueError(f"{path}: extends names one task")
    try:
        base = find_task(name, path.parent)
    except ValueError as error:
        raise ValueError(f"{path}: extends: {error}") from error
    inherited = _inherit(base, (*heirs, path.resolve()))
    if is_room(content) and "arena" in inherited:
        raise ValueError(f"{path}: `{name}` has an arena: extend a room, such as `bedroom`")
    return {key: value for key, value in inherited.items() if key != "name"} | content


def find_task(name: str, folder: Path = Path()) -> Path:
    """A shipped task's file, by its name, or else a file as seen from this folder."""
    shipped = name in (file.stem for file in SHIPPED.glob("*.yaml"))
    return yaml_files.find(
        name if shipped else str(folder / Path(name).expanduser()), SHIPPED, "task"
    )
