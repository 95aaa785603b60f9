"""A base's profile: how to reach it, how it moves, and which sensors help."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from table_robot.bases.base import Limits
from table_robot.bases.profile_files import read_profile
from table_robot.options import BaseOptions
from table_robot.settings.validation import Strict, validate
from table_robot.task.file import Task, load_task

Topic = Annotated[str, Field(pattern=r"^/?[A-Za-z]\w*(/[A-Za-z_]\w*)*$")]


class Localiser(Strict):
    """Poses of the turning centre in any fixed frame, from a localiser or motion capture."""

    topic: Topic = Field(description="PoseStamped, PoseWithCovarianceStamped or Odometry")
    error: float = Field(0.005, gt=0, le=1, description="Largest error of a position, in m")
    yaw_error: float = Field(0.01, gt=0, le=1, description="Largest error of a heading, in rad")
    latency: float = Field(0.1, ge=0, le=2, description="From a command to its pose, in s")


class Scan(Strict):
    """A laser scanner, upright, that stops the robot before an obstacle."""

    topic: Topic = Field(description="LaserScan")
    x: float = Field(0.0, description="Ahead of the turning centre, in m")
    y: float = Field(0.0, description="To the left of it, in m")
    yaw: float = Field(0.0, description="Of the scanner's zero angle, in rad")
    min_range: float = Field(0.0, ge=0, description="Nearer returns are the robot itself, in m")
    stale_after: float = Field(0.5, gt=0, le=2, description="Silence that stops the robot, in s")


class Contact(Strict):
    """A signal that says whether the robot has docked, in place of its pose."""

    topic: Topic = Field(description="Bool, or BatteryState that is charging or full")
    delay: float = Field(0.5, ge=0, le=10, description="Wait for it within the dock, in s")
    back_off: float = Field(0.1, ge=0, le=1, description="Reverse before turning away, in m")


class Rehearsal(Strict):
    """The base's habits, which only `bdpi rehearse` needs to be told."""

    robot: Literal["round", "wheelchair"] = Field("round", description="Which URDF stands in")
    stamped: bool = Field(False, description="Takes TwistStamped rather than Twist")
    best_effort: bool = Field(False, description="Publishes odometry as best effort")
    timeout: float | None = Field(None, gt=0, description="Stops after this silence, in s")
    timeout_from_stamp: bool = Field(False, description="Counts that from a command's stamp")
    speed_step: float = Field(0.0, ge=0, description="Truncates speeds to multiples, in m/s")


class Profile(Strict):
    """A base is reached either on two topics or, for a WHILL, on a serial port."""

    task: str = Field(
        "floor", min_length=1, description="The task that it plays unless told otherwise"
    )
    limits: Limits
    cmd_vel: Topic | None = Field(None, description="Twist or TwistStamped, as the base subscribes")
    odom: Topic | None = Field(None, description="Odometry, in any frame")
    port: str | None = Field(None, description="A WHILL's serial device, in place of the topics")
    odom_rate: float = Field(ge=10, le=1000, description="Of odometry, in Hz")
    drift: float = Field(
        0.01, ge=0, le=0.2, description="Largest error of a wheel's travel, as a share"
    )
    homing_error: float = Field(0.005, ge=0, le=1, description="Of placing it at the start, in m")
    homing_yaw_error: float = Field(0.01, ge=0, le=0.5, description="The same, in rad")
    deadman: bool = Field(
        False, description="DynamicsModel only while `deadman` is held; always on a WHILL"
    )
    agent_timeout: float = Field(1.0, ge=0.3, le=10, description="Silence of a lost agent, in s")
    localiser: Localiser | None = None
    scan: Scan | None = None
    contact: Contact | None = None
    rehearsal: Rehearsal = Rehearsal()

    @model_validator(mode="after")
    def _can_be_reached(self) -> "Profile":
        if (bool(self.cmd_vel), bool(self.odom)) != (not self.port, not self.port):
            raise ValueError("give `cmd_vel` and `odom`, or else `port`")
        return self

    @property
    def stale_after(self) -> float:
        """Seconds without odometry after which the robot stops."""
        return max(0.2, 2.5 / self.odom_rate)


def load_base(options: BaseOptions) -> tuple[Profile, Task]:
    """The profile that the options name, with their changes, and the task that it is to play."""
    values = read_profile(options.base)
    if options.port:
        values["port"] = options.port
    if options.localiser:
        known = values.get("localiser")
        values["localiser"] = (known if isinstance(known, dict) else {}) | {
            "topic": options.localiser
        }
    profile = validate(Profile, values, options.base)
    task = load_task(options.task or profile.task)
    deadman = profile.deadman or bool(profile.port) or task.robot == "wheelchair"
    return profile.model_copy(update={"deadman": deadman}), task
