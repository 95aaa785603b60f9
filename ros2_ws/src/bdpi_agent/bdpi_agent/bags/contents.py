"""What a bag holds that can be learnt from: odometry and, if it is one of ours, results."""

import math
import struct
from array import array
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bdpi_agent.bags import decoding
from bdpi_agent.bags.formats import messages
from bdpi_agent.bags.formats.common import Catalogue, Topic
from bdpi_agent.bags.track import Track
from bdpi_agent.runs.identity import differences
from table_robot.protocol import contract
from table_robot.protocol.contract import Result
from table_robot.task.content import parse_content
from table_robot.task.file import AnyTask, Task, load_task, recorded_task
from table_robot.task.room import RoomTask

OURS = {
    contract.MOTION_ODOM: decoding.ODOMETRY,
    contract.MOTION_RESULT: decoding.RESULT,
    contract.TASK: decoding.TEXT,
}


@dataclass
class Contents:
    """The columns of `odometry` are stamp, x, y, yaw, speed, turning rate and log time."""

    path: str | Path
    topics: list[Topic]
    warnings: list[str]
    odom_topic: str | None
    odometry: NDArray[np.float64]
    in_arena: bool  # whether the odometry is in the task's frame: the arena's, or the map's
    results: list[Result]
    task: AnyTask | None
    end: float | None  # the log time of the last message on any topic; None if the end is lost

    @cached_property
    def track(self) -> Track:
        """The odometry as a path."""
        return Track(self.odometry)

    def task_for(self, name: str | None) -> AnyTask | None:
        """The task that a user names, or else the recorded one."""
        return load_task(name) if name else self.task

    def require_odometry(self) -> None:
        """Refuse a bag that has no pose to learn from or to show."""
        if not self.odom_topic:
            present = [topic.name for topic in self.topics if topic.count]
            raise ValueError(f"{self.path} holds no odometry, only {present}")
        if not len(self.track.poses):
            raise ValueError(f"{self.path}: no pose on {self.odom_topic} is finite with a heading")

    def unknown_task(self) -> ValueError:
        """The refusal for whatever needs a task and has none."""
        return ValueError(f"{self.path} does not say which task it is for: give one with --task")


class _Body:
    """What one namespace's body has published."""

    def __init__(self) -> None:
        self.pairing, self.results = contract.ResultPairing(), list[Result]()
        self.tasks: dict[str, None] = {}  # in order, each once

    def keep(self, result: Result | None) -> None:
        if result:
            self.results.append(result)


def our_name(topic: str, kind: str) -> str | None:
    """Which topic of the contract this is, in whatever namespace."""
    return next((n for n, k in OURS.items() if k == kind and f"/{topic}".endswith(f"/{n}")), None)


def read_bag(path: str | Path, odom_topic: str | None = None) -> Contents:
    """Read a bag once through, in the order written. No other topic is decoded."""
    catalogue = Catalogue(lambda name, kind: kind == decoding.ODOMETRY or our_name(name, kind))
    rows: dict[str, array[float]] = defaultdict(lambda: array("d"))
    frames: dict[str, bytes] = {}
    bodies: dict[str, _Body] = defaultdict(_Body)
    roles: dict[Topic, str | None] = {}
    unreadable, nobody = 0, _Body()
    for topic, logged, data in messages(path, catalogue):
        if topic not in roles:
            roles[topic] = None if topic.ros1 else our_name(topic.name, topic.type)
        name = roles[topic]
        body = bodies[topic.name.removesuffix(name)] if name else nobody
        try:
            if topic.type == decoding.ODOMETRY:
                stamp, numbers, frames[topic.name] = decoding.odometry_row(data, topic.ros1)
                pose, speed = contract.planar_pose(*numbers[:6]), math.hypot(numbers[6], numbers[7])
                rows[topic.name].extend((stamp / 1e9, *pose, speed, abs(numbers[8]), logged / 1e9))
                if name:
                    body.keep(body.pairing.add_pose(stamp, pose))
            elif name == contract.MOTION_RESULT:
                body.keep(body.pairing.add_result(decoding.decode(data, topic.type)))
            elif name == contract.TASK:
                body.tasks[decoding.decode(data, topic.type).data] = None
        except (struct.error, ValueError):
            unreadable += 1
    if unreadable:
        catalogue.warnings.append(f"{unreadable} messages could not be decoded")

    # A body's own odometry is in the arena's frame, as its results are; its base's is not.
    active = [prefix for prefix, body in bodies.items() if body.results]
    own = [name for name in rows if [_namespace(name)] == active]
    chosen = _choose(path, own if own and not odom_topic else list(rows), odom_topic)
    body = bodies.get(_namespace(chosen or ""), nobody)
    task = _task_among(list(body.tasks), path)
    table, topics = np.frombuffer(rows[chosen or ""]).reshape(-1, 7), [*catalogue.topics.values()]
    in_room = isinstance(task, RoomTask) or any(result.room for result in body.results[:1])
    frame = contract.MAP_FRAME if in_room else contract.ARENA_FRAME
    in_arena = frames.get(chosen or "", b"").rstrip(b"\0") == frame.encode()
    end = None if catalogue.end is None else catalogue.end / 1e9
    results = body.results if in_arena else []
    return Contents(path, topics, catalogue.warnings, chosen, table, in_arena, results, task, end)


def _task_among(texts: list[str], path: str | Path) -> AnyTask | None:
    """A room's docks and boxes may change during a recording, and the last of them count."""
    source = f"the task in {path}"
    tasks = [recorded_task(parse_content(text, source), source) for text in texts]
    if any(differences(tasks[0], task) for task in tasks):
        raise ValueError(f"{path} holds more than one task: record each in a bag of its own")
    return None if not tasks else tasks[0] if isinstance(tasks[0], Task) else tasks[-1]


def _namespace(odom_topic: str) -> str:
    """What comes before the contract's name in one of a body's two odometry topics."""
    return odom_topic.removesuffix(our_name(odom_topic, decoding.ODOMETRY) or contract.ODOM)


def _choose(path: str | Path, found: list[str], asked: str | None) -> str | None:
    if asked:
        for name in found:
            if name.strip("/") == asked.strip("/"):
                return name
        raise ValueError(f"{path} has no odometry on {asked}; it has {', '.join(found) or 'none'}")
    running = [name for name in found if not our_name(name, decoding.ODOMETRY)] or found
    plain = [name for name in running if name.strip("/") == contract.ODOM]
    named = [name for name in running if name.endswith(f"/{contract.ODOM}")]
    best = plain or named or running
    if len(best) > 1:
        listed = ", ".join(sorted(running))
        raise ValueError(f"{path} has several odometry topics; choose with --odom-topic: {listed}")
    return best[0] if best else None
