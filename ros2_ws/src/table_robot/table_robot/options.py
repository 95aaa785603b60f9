"""The options of the body's nodes.

One definition feeds the command line, the launch arguments, the ROS parameters and the docs.
These are plain dataclasses because `ros2 launch` may run in a Python that has no pydantic.
"""

import copy
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

Starts = Literal["fixed", "varied", "random"]
A_TASK = "Names a shipped task or a task file."


@dataclass(frozen=True, kw_only=True)
class Options:
    """The root of all sets of options."""

    __pydantic_config__: ClassVar[Any] = {"extra": "forbid", "allow_inf_nan": False}


def option(default: Any, description: str, positional: bool = False, **limits: Any) -> Any:
    """Declare an option. `limits` are pydantic's: `ge`, `le`, `pattern` and so on."""
    metadata = {"description": description, "json_schema_extra": {"positional": positional}}
    return field(default=default, metadata=metadata | limits)


def same_as(kind: type[Options], name: str) -> Any:
    """Declare an option with the default, description and limits that it has in another set."""
    return copy.copy(kind.__dataclass_fields__[name])


@dataclass(frozen=True, kw_only=True)
class NodeOptions(Options):
    """What every node takes."""

    network: bool = option(
        False,
        "Lets other computers reach the nodes, as far as your ROS settings allow. "
        "It is on by itself for a real base that is driven through topics, and for `teleop` and "
        "`agent` while a driver on the same computer has it on.",
    )


@dataclass(frozen=True, kw_only=True)
class WorldOptions(Options):
    """The simulated world."""

    task: str | None = option(
        None, f"{A_TASK} Without it, a resumed run keeps its own task and a new run plays `table`."
    )
    seed: int | None = option(
        None,
        "Seeds the random numbers, so that a run can be repeated. "
        "Without it, a resumed run keeps its own seed and anything else uses the seed 0.",
        ge=0,
        lt=2**63,
    )
    slip: float = option(
        0.0, "Sets the largest fraction of a wheel's motion that is lost to slip.", ge=0, le=0.5
    )
    noise: float = option(
        0.0, "Adds this much noise to the reported pose, in metres and in radians.", ge=0, le=0.01
    )


@dataclass(frozen=True, kw_only=True)
class Nav2Options(Options):
    """Standing in for Nav2's docking server."""

    nav2_params: str | None = option(
        None, "Reads the docking server's docks and types of dock from this parameter file of Nav2."
    )
    dock_database: str | None = option(
        None, "Reads docks from this dock database of Nav2, in place of those in `nav2_params`."
    )
    nav2_namespace: str | None = option(
        None,
        "Names the namespace of Nav2's actions. "
        "Without it, that is the root for a real base, and its own for a simulator.",
        pattern=r"^/([A-Za-z]\w*(/[A-Za-z]\w*)*)?$",
    )


@dataclass(frozen=True, kw_only=True)
class SimulatorOptions(Nav2Options, WorldOptions, NodeOptions):
    """The simulator node."""

    start: Starts = option(
        "fixed",
        "Says where episodes begin: at the task's start (`fixed`), near it (`varied`), or anywhere "
        "in the arena (`random`).",
    )
    realtime: bool = option(
        False,
        "Runs the simulation at the speed of a real robot. "
        "Without it, the simulator and the agent take turns as fast as they can.",
    )
    pace: float | None = option(
        None,
        "Runs the simulation this many times as fast as a real robot, so that it can be watched.",
        ge=0.01,
        le=10,
    )
    gui: bool = option(False, "Shows the PyBullet window.")
    serve: bool = option(
        False,
        "Keeps the robot still until it is asked to dock or to undock. It needs a task in a room.",
    )
    dock: str | None = option(
        None, "Practises only at this dock of a room. Without it, the docks take turns at random."
    )


@dataclass(frozen=True, kw_only=True)
class BaseOptions(NodeOptions):
    """For all that deals with a real base, or poses as one."""

    base: str | None = option(None, "Names the robot's base: a shipped profile or a profile file.")
    task: str | None = option(
        None,
        f"{A_TASK} Without it, a resumed run keeps its own task, and otherwise the base's profile "
        "chooses.",
    )
    port: str | None = option(
        None, "Names the serial device of a WHILL wheelchair, in place of the one in the profile."
    )
    localiser: str | None = option(
        None,
        "Names the topic on which a localiser publishes the robot's pose, in place of the one in "
        "the profile.",
    )


@dataclass(frozen=True, kw_only=True)
class DriverOptions(Nav2Options, BaseOptions):
    """The driver node, and the doctor."""

    arm: bool = option(
        False,
        "Allows the robot to move as soon as its base answers. A new run also homes the robot, "
        "which takes its present pose as the task's start, unless the last run on that base ended "
        "away from the start or did not end cleanly. Then it waits for a person to home it.",
    )
    start: Starts = same_as(SimulatorOptions, "start")
    serve: bool = same_as(SimulatorOptions, "serve")
    dock: str | None = same_as(SimulatorOptions, "dock")
    new_run: bool = option(
        False, "Tells the driver that the run folder is new, so that `arm` may home the robot."
    )


@dataclass(frozen=True, kw_only=True)
class RehearsalOptions(BaseOptions):
    """The rehearsal node."""

    seed: int | None = same_as(WorldOptions, "seed")
    latency: float = option(
        0.05, "Delays each command, and each odometry message, by this many seconds.", ge=0, le=2
    )
    noise: float = option(
        0.001,
        "Adds this much noise to the pose of an arena's localiser, in metres and in radians.",
        ge=0,
        le=0.1,
    )
    drift: float = option(
        0.01,
        "Sets the error of odometry, as a fraction of the distance driven and of the angle turned.",
        ge=0,
        le=0.5,
    )
    localiser_error: float = option(
        0.005,
        "Puts a room's localiser out by this much, in metres and in radians, in a direction that "
        "wanders and now and then jumps.",
        ge=0,
        le=0.5,
    )
    weak_wheel: float = option(
        0.0, "Slows the left wheel by this fraction of its speed.", ge=0, le=0.5
    )
    dead_band: float = option(
        0.0, "Stops a wheel that is asked for less than this speed, in m/s.", ge=0, le=0.1
    )
    clock_offset: float = option(
        0.0, "Sets the base's clock this many seconds ahead of the computer's.", ge=-1e8, le=1e8
    )
    hold_deadman: bool = option(
        False, "Holds the dead-man of the rehearsed base, in place of a person with a gamepad."
    )
    gui: bool = same_as(SimulatorOptions, "gui")
