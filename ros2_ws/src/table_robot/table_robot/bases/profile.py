"""A base's profile: how to reach it, how it moves, and which sensors help."""

from typing import Annotated, Literal

from pydantic import Field, field_validator, model_validator

from table_robot.bases.base import Limits
from table_robot.bases.profile_files import read_profile
from table_robot.options import BaseOptions
from table_robot.settings.validation import Strict, validate
from table_robot.task.file import AnyTask, load_task
from table_robot.task.room import RoomTask
from table_robot.task.room_parts import Angle

Topic = Annotated[str, Field(pattern=r"^/?[A-Za-z]\w*(/[A-Za-z_]\w*)*$")]
Frame = Annotated[str, Field(pattern=r"^[^/\s]\S{0,127}$")]

TF = "/tf"  # as a localiser's topic: the pose comes from the transforms
IN_A_ROOM = {"topic": TF, "error": 0.15, "yaw_error": 0.15}  # a localiser, unless told otherwise


class Localiser(Strict):
    """Poses of the turning centre in any fixed frame, from a localiser or motion capture."""

    topic: Topic = Field(
        description="The topic of its poses, as PoseStamped, PoseWithCovarianceStamped or Odometry."
    )
    error: float = Field(
        0.005, gt=0, le=1, description="The largest error of a position that it gives, in m."
    )
    yaw_error: float = Field(
        0.01, gt=0, le=1, description="The largest error of a heading that it gives, in rad."
    )
    latency: float = Field(
        0.1, ge=0, le=2, description="The time from a command until its poses show it, in s."
    )


class Frames(Strict):
    """The names that the robot's transforms use."""

    map: Frame = Field("map", description="The frame of the map, in which a room's docks lie.")
    odom: Frame = Field("odom", description="The frame that a localiser places in the map.")
    base: Frame = Field("base_link", description="The robot's frame, at its turning centre.")


class Scan(Strict):
    """A level laser scanner, which stops the robot before an obstacle."""

    topic: Topic = Field(description="The topic of the LaserScan messages.")
    x: float = Field(
        0.0, ge=-2, le=2, description="How far the scanner is ahead of the turning centre, in m."
    )
    y: float = Field(
        0.0,
        ge=-2,
        le=2,
        description="How far the scanner is to the left of the turning centre, in m.",
    )
    yaw: float = Field(
        0.0,
        description="The angle from straight ahead to the scan's angle zero, "
        "anticlockwise, in rad.",
    )
    upside_down: bool = Field(
        False, description="Whether the scanner hangs upside down, so that it scans clockwise."
    )
    blind: tuple[tuple[Angle, Angle], ...] = Field(
        (),
        max_length=16,
        description="Sectors that the robot hides from it, each from one bearing anticlockwise "
        "to another, in rad from straight ahead.",
    )
    min_range: float = Field(
        0.0,
        ge=0,
        description="Returns nearer than this are parts of the robot and are ignored, in m.",
    )
    stale_after: float = Field(
        0.5, gt=0, le=2, description="The robot stops after this long without a usable scan, in s."
    )


class Contact(Strict):
    """A signal that says whether the robot has docked, in place of its pose."""

    topic: Topic = Field(
        description="The topic of the signal, as Bool, BatteryState or the Create 3's DockStatus."
    )
    delay: float = Field(
        0.5,
        ge=0,
        le=10,
        description="How long the robot waits for the signal after a step that ends in the "
        "dock, in s.",
    )
    back_off: float = Field(
        0.1,
        ge=0,
        le=1,
        description="How far the robot reverses out of the dock before it turns, in m.",
    )


class Rehearsal(Strict):
    """The base's habits, which only `bdpi rehearse` needs to be told."""

    robot: Literal["round", "wheelchair"] = Field(
        "round",
        description="The simulated robot that stands in for the base: `round` or `wheelchair`.",
    )
    stamped: bool = Field(
        False, description="Whether the base takes TwistStamped rather than Twist."
    )
    best_effort: bool = Field(
        False,
        description="Whether the base publishes odometry as best effort rather than reliably.",
    )
    timeout: float | None = Field(
        None, gt=0, description="The base stops by itself after this long without a command, in s."
    )
    timeout_from_stamp: bool = Field(
        False,
        description="Whether that time counts from a command's stamp rather than from its arrival.",
    )
    speed_step: float = Field(
        0.0, ge=0, description="The base rounds each speed down to a multiple of this, in m/s."
    )


class Profile(Strict):
    """A base is reached either on two topics or, for a WHILL, on a serial port."""

    task: str = Field(
        "floor",
        min_length=1,
        description="The task that the base plays unless `--task` names another.",
    )
    limits: Limits
    cmd_vel: Topic | None = Field(
        None,
        description="The topic of velocity commands. The driver sends Twist or "
        "TwistStamped, whichever the base takes.",
    )
    odom: Topic | None = Field(
        None, description="The topic of the base's Odometry, which may be in any frame."
    )
    port: str | None = Field(
        None,
        description="The serial device of a WHILL, which takes the place of `cmd_vel` and `odom`.",
    )
    odom_rate: float = Field(ge=10, le=1000, description="The rate at which odometry comes, in Hz.")
    drift: float = Field(
        0.01,
        ge=0,
        le=0.2,
        description="The largest error of odometry, as a share of the distance that a wheel rolls.",
    )
    homing_error: float = Field(
        0.005,
        ge=0,
        le=1,
        description="The largest error with which you place the robot at the start, in m.",
    )
    homing_yaw_error: float = Field(
        0.01,
        ge=0,
        le=0.5,
        description="The largest error of its heading when you place it at the start, in rad.",
    )
    deadman: bool = Field(
        False,
        description="Whether the robot moves only while the dead-man switch is held. A "
        "wheelchair always needs it.",
    )
    agent_timeout: float = Field(
        1.0,
        ge=0.3,
        le=10,
        description="The robot stops when the agent has been silent for this long, in s.",
    )
    hazards: Topic | None = Field(
        None, description="The topic of a Create 3's HazardDetectionVector, or `off`."
    )
    localiser: Localiser | None = None
    scan: Scan | None = None
    contact: Contact | None = None
    frames: Frames = Frames()
    rehearsal: Rehearsal = Rehearsal()

    @field_validator("hazards", "localiser", "scan", "contact", mode="before")
    @classmethod
    def _may_be_off(cls, value: object) -> object:
        return None if value in ("off", "false", False) else value

    @model_validator(mode="after")
    def _can_be_reached(self) -> "Profile":
        if (bool(self.cmd_vel), bool(self.odom)) != (not self.port, not self.port):
            raise ValueError("give `cmd_vel` and `odom`, or else `port`")
        return self

    @property
    def stale_after(self) -> float:
        """Seconds without odometry after which the robot stops."""
        return max(0.2, 2.5 / self.odom_rate)


def load_base(options: BaseOptions) -> tuple[Profile, AnyTask]:
    """The profile that the options name, with their changes, and the task that it is to play."""
    task = load_task(options.task or _load_profile(options, in_room=False).task)
    profile = _load_profile(options, in_room=isinstance(task, RoomTask))
    deadman = profile.deadman or bool(profile.port) or task.robot == "wheelchair"
    return profile.model_copy(update={"deadman": deadman}), task


def _load_profile(options: BaseOptions, in_room: bool) -> Profile:
    values, anywhere = read_profile(options.base, in_room), read_profile(options.base)
    for key in ("cmd_vel", "port"):  # the backstop stops a base without reading the task
        if values.get(key) != anywhere.get(key):
            raise ValueError(f"{options.base}: in_rooms cannot change `{key}`: move it out")
    if options.port:
        values["port"] = options.port
    if options.localiser:
        known = values.get("localiser")
        values["localiser"] = (known if isinstance(known, dict) else {}) | {
            "topic": options.localiser
        }
    if in_room and isinstance(given := values.get("localiser", {}), dict):
        values["localiser"] = IN_A_ROOM | given
    profile = validate(Profile, values, options.base)
    if not in_room and profile.localiser and profile.localiser.topic == TF:
        raise ValueError(f"{options.base}: only a room task can take its pose from {TF}")
    return profile
