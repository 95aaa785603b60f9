"""The docks and types of dock in Nav2's own files: its parameters, and its dock database."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from table_robot.geometry import Pose
from table_robot.nav2.dock_types import DockType, Lenient, placed_dock
from table_robot.options import Nav2Options
from table_robot.settings import yaml_files
from table_robot.settings.validation import nested, validate
from table_robot.task.file import AnyTask, room_only
from table_robot.task.fit import misfit
from table_robot.task.room import RoomTask
from table_robot.task.room_parts import Angle, RoomDock

SERVER = "docking_server"
PLAIN = RoomDock(x=0, y=0, yaw=0)
SAME_DOCK = 0.5  # metres within which a goal's pose is that of one of the task's docks


class _Entry(Lenient):
    type: str
    frame: str = "map"
    pose: tuple[float, float, Angle]


class _Entries(Lenient):
    docks: dict[str, _Entry]


class _Server(Lenient):
    dock_plugins: list[str]
    docks: list[str] = []  # noqa: RUF012
    dock_database: str = ""
    dock_backwards: bool | None = None  # which overrules each plugin's own direction


class DockDatabase:
    """It is empty unless the options name one of those files."""

    def __init__(self, options: Nav2Options, map_frame: str = "map") -> None:
        self.map_frame, self._wanted = map_frame, bool(options.nav2_params or options.dock_database)
        self.types: dict[str, DockType] = {}
        self.left_out: dict[str, str] = {}  # why, for each dock that cannot be used
        self._entries: dict[str, _Entry] = {}
        path = options.dock_database
        if options.nav2_params:
            named = self._read_params(Path(options.nav2_params).expanduser())
            path = path or named
        if path:
            self._entries = validate(_Entries, yaml_files.read(path), path).docks

    def added_to(self, task: AnyTask) -> AnyTask:
        """The task with these docks. One that it names already keeps its tolerances and charger."""
        if not self._wanted:
            return task
        room = room_only(task)
        for name, entry in self._entries.items():
            try:
                if entry.frame != self.map_frame:
                    raise ValueError(f"its frame is {entry.frame!r}, and not {self.map_frame!r}")
                dock = self._dock(room.docks.get(name), entry.type, Pose(*entry.pose))
                wider = validate(RoomTask, dict(room) | {"docks": room.docks | {name: dock}})
                if why := misfit(wider, dock):
                    raise ValueError(f"the robot does not fit there: {why}")
                room = wider
            except ValueError as error:
                self.left_out[name] = f"Nav2's dock {name!r} is left out: {error}"
        return room

    def type_of(self, dock: str) -> DockType | None:
        """That of a dock in the database. For any other, it is the only type if there is one."""
        if dock in self._entries:
            return self.types.get(self._entries[dock].type)
        return next(iter(self.types.values())) if len(self.types) == 1 else None

    def type_named(self, name: str) -> DockType | None:
        """As in Nav2, the only type need not be named. None without Nav2's parameters."""
        if not self.types:
            return None
        if not (kind := self.types.get(name) if name else self.type_of("")):
            raise ValueError(f"there is no dock type {name!r}: choose from {', '.join(self.types)}")
        return kind

    def dock_at(self, pose: Pose, type_name: str, task: RoomTask) -> RoomDock:
        """A dock at a goal's pose. It is like the task's dock at that place, if there is one."""
        near = (dock for dock in task.docks.values() if dock.pose.distance_to(pose) < SAME_DOCK)
        known = min(near, key=lambda dock: dock.pose.distance_to(pose), default=None)
        return self._dock(known, type_name, pose)

    def _dock(self, known: RoomDock | None, type_name: str, pose: Pose) -> RoomDock:
        kind = self.type_named(type_name)
        model = known or (kind.model if kind else PLAIN)
        return placed_dock(model, pose, kind)

    def _read_params(self, path: Path) -> str | None:
        """Take the types and docks, and return the path of any database that is named."""
        values = _server_parameters(path)
        server = validate(_Server, values, path)
        direction = {"dock_direction": "backward" if server.dock_backwards else "forward"}
        overruled = {} if server.dock_backwards is None else direction
        plugins = {name: values.get(name, {}) for name in server.dock_plugins}
        for name, kind in validate(dict[str, DockType], plugins, path).items():
            self.types[name] = kind.model_copy(update=overruled)
        docks = {name: values.get(name, {}) for name in server.docks}
        self._entries = validate(dict[str, _Entry], docks, path)
        return str(path.parent / server.dock_database) if server.dock_database else None


def _server_parameters(path: Path) -> dict[str, Any]:
    """Those of the docking server's own section, over those for every node."""
    content = yaml_files.read(path)
    own = [nested(values) for values in _sections(content, SERVER)]
    shared = nested(next(_sections({"/**": content.get("/**")}, "**"), {}))
    if not own and "dock_plugins" not in shared:
        raise ValueError(f"{path}: there are no `ros__parameters` for `{SERVER}`")
    if any(values != own[0] for values in own):
        raise ValueError(f"{path} has several sections for `{SERVER}`: keep only this robot's")
    return yaml_files.merged(shared, own[0]) if own else shared


def _sections(content: dict[str, Any], node: str) -> Iterator[dict[str, Any]]:
    """That node's parameters, in whatever namespace."""
    for key, inner in content.items():
        if isinstance(inner, dict):
            if key.rpartition("/")[2] != node:
                yield from _sections(inner, node)
            elif isinstance(values := inner.get("ros__parameters"), dict):
                yield values
