"""The task: one YAML file that the body, the simulator and the agent all read."""

from enum import Enum
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import Field, model_validator

from table_robot.geometry import Pose
from table_robot.settings.validation import Strict, validate
from table_robot.task.angles import refuse_degrees
from table_robot.task.content import SHIPPED as SHIPPED
from table_robot.task.content import find_task, is_room, parse_content, read_content
from table_robot.task.fit import refuse_misfits
from table_robot.task.room import RoomTask
from table_robot.task.world import Arena, Dock, Start


class Outcome(str, Enum):
    """How things stand after a step. `START` follows no step: an episode begins."""

    START = "start"
    RUNNING = "running"
    DOCKED = "docked"
    OUT_OF_BOUNDS = "out_of_bounds"
    TIMEOUT = "timeout"
    ABORTED = "aborted"
    ARRIVED = "arrived"  # in a room, at a goal that is no dock

    @property
    def terminal(self) -> bool:
        """Whether nothing could follow. A time-out only cuts an episode short."""
        return self in (Outcome.DOCKED, Outcome.OUT_OF_BOUNDS, Outcome.ARRIVED)

    @property
    def ends_episode(self) -> bool:
        """Whether the robot goes back to the start."""
        return self not in (Outcome.START, Outcome.RUNNING)


class Action(Strict):
    """One discrete command: a straight move, or a turn on the spot."""

    name: str = Field(
        pattern=r"^[\w -]{1,32}$", description="The action's name, which only people read."
    )
    forward: float = Field(
        0.0, ge=-1, le=1, description="The distance that it drives, in m. A negative one reverses."
    )
    turn: float = Field(
        0.0, ge=-3, le=3, description="The angle that it turns, in rad. A positive one turns left."
    )

    @model_validator(mode="after")
    def _one_motion(self) -> "Action":
        if bool(self.forward) == bool(self.turn):
            raise ValueError("give either `forward` or `turn`")
        if abs(self.forward) < 0.001 and abs(self.turn) < 0.01:
            raise ValueError("a step is at least 0.001 m or 0.01 rad")
        return self


class Rewards(Strict):
    """What a step pays."""

    docked: float = Field(100.0, ge=-1e6, le=1e6, description="The reward for the step that docks.")
    out_of_bounds: float = Field(
        -50.0, ge=-1e6, le=1e6, description="The reward for the step that leaves the arena."
    )
    step: float = Field(0.0, ge=-1e6, le=1e6, description="The reward for every other step.")


class Task(Strict):
    """A docking task."""

    robot: Literal["table", "round", "wheelchair"] = Field(
        "table",
        description="The robot that the simulator builds: `table`, `round` or `wheelchair`.",
    )
    arena: Arena
    start: Start
    dock: Dock
    hide_dock: bool = Field(
        False,
        description="Whether the agent has to find the dock, rather than being told its pose.",
    )
    actions: tuple[Action, ...] = Field(min_length=2, max_length=32)
    rewards: Rewards = Rewards()
    max_steps: int = Field(
        2000, ge=1, description="The number of steps after which an episode times out."
    )
    max_speed: float = Field(
        0.3, gt=0, le=2, description="The highest speed of a wheel, on any robot, in m/s."
    )

    @model_validator(mode="after")
    def _can_be_played(self) -> "Task":
        for name, place in (("start", self.start), ("dock", self.dock)):
            if self.arena.excess(place.pose) > 0:
                raise ValueError(
                    f"the {name} ({place.x:g}, {place.y:g}) lies outside the "
                    f"{self.arena.width:g} × {self.arena.height:g} m arena"
                )
        if self.dock.holds(self.start.pose):
            raise ValueError("the start is already docked")
        return self

    def judge(self, pose: Pose, steps: int, docked: bool | None = None) -> Outcome:
        """The outcome of an episode's step number `steps`. `docked` overrules the pose."""
        if self.arena.excess(pose) > 0:
            return Outcome.OUT_OF_BOUNDS
        if self.dock.holds(pose) if docked is None else docked:
            return Outcome.DOCKED
        return Outcome.TIMEOUT if steps >= self.max_steps else Outcome.RUNNING

    def reward(self, outcome: Outcome) -> float:
        """What a step with this outcome pays."""
        return float(getattr(self.rewards, outcome.value if outcome.terminal else "step"))

    def action_towards(self, forward: float, turn: float) -> int | None:
        """The first action that goes the same way, if there is one."""
        same_way = (a.forward * forward > 0 or a.turn * turn > 0 for a in self.actions)
        return next((number for number, fits in enumerate(same_way) if fits), None)

    def to_yaml(self) -> str:
        """A task file with every default written out."""
        return yaml.safe_dump(self.model_dump(mode="json"), sort_keys=False)


AnyTask = Task | RoomTask


def parse_task(text: str, source: object) -> AnyTask:
    """The task in a YAML text, as `to_yaml` writes it. It names no other file."""
    return _build(parse_content(text, source), source)


def recorded_task(content: dict[str, Any], source: object) -> AnyTask:
    """The task that a run or a bag holds, as it was played. In format 1, every dock was hidden."""
    return _build(content if is_room(content) else {"hide_dock": True} | content, source)


def load_task(name: str | Path | None = None, *, must_fit: bool = True) -> AnyTask:
    """A shipped task by name, Table by default, or a task file. `must_fit` is for room docks."""
    path = find_task(str(name or "table"))
    content = read_content(path)
    if is_room(content):
        content.setdefault("name", path.stem.lstrip("."))
    if path.name == "task.yaml" and path.with_name("experience.log").exists():
        return recorded_task(content, path)
    task = _build(content, path)
    refuse_degrees(content, path)
    if must_fit and isinstance(task, RoomTask):
        try:
            refuse_misfits(task, path)
        except ValueError as error:
            if "docks" in parse_content(path.read_bytes(), path):
                raise
            hint = "the dock is from the task that it extends: give `docks` of your own"
            raise ValueError(f"{error}; {hint}") from error
    return task


def arena_only(task: AnyTask) -> Task:
    """The same task, where a room makes no sense."""
    if isinstance(task, RoomTask):
        raise ValueError("this needs a task with an arena, and not a room")
    return task


def room_only(task: AnyTask) -> RoomTask:
    """The same task, where an arena makes no sense."""
    if isinstance(task, Task):
        raise ValueError("this needs a room, such as `bedroom`, and not a task with an arena")
    return task


def _build(content: dict[str, Any], source: object) -> AnyTask:
    if is_room(content):
        return validate(RoomTask, content, source)
    return validate(Task, content, source)
