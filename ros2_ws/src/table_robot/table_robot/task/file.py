"""The task: one YAML file that the body, the simulator and the agent all read."""

import math
from enum import Enum
from pathlib import Path
from typing import Literal

import yaml
from pydantic import Field, model_validator

from table_robot.geometry import Pose, wrap
from table_robot.settings import yaml_files
from table_robot.settings.validation import Strict, validate

SHIPPED = Path(__file__).with_name("shipped")


class Outcome(str, Enum):
    """How things stand after a step. `START` follows no step: an episode begins."""

    START = "start"
    RUNNING = "running"
    DOCKED = "docked"
    OUT_OF_BOUNDS = "out_of_bounds"
    TIMEOUT = "timeout"
    ABORTED = "aborted"

    @property
    def terminal(self) -> bool:
        """Whether nothing could follow. A time-out only cuts an episode short."""
        return self in (Outcome.DOCKED, Outcome.OUT_OF_BOUNDS)

    @property
    def ends_episode(self) -> bool:
        """Whether the robot goes back to the start."""
        return self not in (Outcome.START, Outcome.RUNNING)


class Arena(Strict):
    """Where the robot's centre may go: from (0, 0) to (width, height)."""

    width: float = Field(gt=0, le=100, description="Along x, in m")
    height: float = Field(gt=0, le=100, description="Along y, in m")
    margin: float = Field(gt=0, le=100, description="Clear floor all round the arena, in m")
    edge: Literal["drop", "wall"] = Field("drop", description="`drop` or `wall`, past the margin")

    def excess(self, pose: Pose) -> float:
        """Metres by which a position lies past the nearest side; negative inside."""
        return max(-pose.x, pose.x - self.width, -pose.y, pose.y - self.height)


class Place(Strict):
    """A pose in the arena."""

    x: float = Field(description="In m")
    y: float = Field(description="In m")
    yaw: float = Field(ge=-math.tau, le=math.tau, description="In rad, anticlockwise from x")

    @property
    def pose(self) -> Pose:
        """The same, for geometry."""
        return Pose(self.x, self.y, wrap(self.yaw))


class Start(Place):
    """Where episodes begin."""

    spread: float = Field(0.01, ge=0, description="How far evaluation varies x and y, in m")
    yaw_spread: float = Field(0.05, ge=0, le=math.pi, description="The same for yaw, in rad")


class Dock(Place):
    """The goal."""

    tolerance: float = Field(gt=0, description="Allowed error in x and in y, in m")
    yaw_tolerance: float = Field(gt=0, le=math.tau, description="Allowed error in yaw, in rad")

    def holds(self, pose: Pose) -> bool:
        """Whether a robot at this pose is docked."""
        near = max(abs(pose.x - self.x), abs(pose.y - self.y)) <= self.tolerance
        return near and abs(wrap(pose.yaw - self.yaw)) <= self.yaw_tolerance


class Action(Strict):
    """One discrete command: a straight move, or a turn on the spot."""

    name: str = Field(pattern=r"^[\w -]{1,32}$", description="For people")
    forward: float = Field(0.0, ge=-1, le=1, description="In m; negative reverses")
    turn: float = Field(0.0, ge=-3, le=3, description="In rad; positive is to the left")

    @model_validator(mode="after")
    def _one_motion(self) -> "Action":
        if bool(self.forward) == bool(self.turn):
            raise ValueError("give either `forward` or `turn`")
        if abs(self.forward) < 0.001 and abs(self.turn) < 0.01:
            raise ValueError("a step is at least 0.001 m or 0.01 rad")
        return self


class Rewards(Strict):
    """What a step pays."""

    docked: float = Field(100.0, ge=-1e6, le=1e6, description="For the step that docks")
    out_of_bounds: float = Field(-50.0, ge=-1e6, le=1e6, description="For leaving the arena")
    step: float = Field(0.0, ge=-1e6, le=1e6, description="For any other step")


class Task(Strict):
    """A docking task."""

    robot: Literal["table", "round", "wheelchair"] = Field(
        "table", description="What the simulator builds: `table`, `round` or `wheelchair`"
    )
    arena: Arena
    start: Start
    dock: Dock
    actions: tuple[Action, ...] = Field(min_length=2, max_length=32)
    rewards: Rewards = Rewards()
    max_steps: int = Field(2000, ge=1, description="Steps after which an episode times out")
    max_speed: float = Field(0.3, gt=0, le=2, description="Of a wheel, on any robot, in m/s")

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

    def observe(self, pose: Pose) -> Pose:
        """What the agent sees: the pose, held to the arena's bounds."""
        x, y = min(max(pose.x, 0.0), self.arena.width), min(max(pose.y, 0.0), self.arena.height)
        return Pose(x, y, pose.yaw)

    def action_towards(self, forward: float, turn: float) -> int | None:
        """The first action that goes the same way, if there is one."""
        same_way = (a.forward * forward > 0 or a.turn * turn > 0 for a in self.actions)
        return next((number for number, fits in enumerate(same_way) if fits), None)

    def to_yaml(self) -> str:
        """A task file with every default written out."""
        return yaml.safe_dump(self.model_dump(mode="json"), sort_keys=False)


def parse_task(text: str, source: object) -> Task:
    """The task in a YAML text."""
    return validate(Task, yaml_files.parse(text, source), source)


def load_task(name: str | Path | None = None) -> Task:
    """A shipped task by name, Table by default, or a task file."""
    path = yaml_files.find(str(name or "table"), SHIPPED, "task")
    return validate(Task, yaml_files.read(path), path)
