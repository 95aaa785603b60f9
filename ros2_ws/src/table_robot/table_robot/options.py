"""The options of the body's nodes.

One definition feeds the command line, the launch arguments, the ROS parameters and the docs.
These are plain dataclasses because `ros2 launch` may run in a Python that has no pydantic.
"""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

Starts = Literal["fixed", "varied", "random"]


def option(default: Any, description: str, positional: bool = False, **limits: Any) -> Any:
    """Declare an option. `limits` are pydantic's: `ge`, `le`, `pattern` and so on."""
    metadata = {"description": description, "json_schema_extra": {"positional": positional}}
    return field(default=default, metadata=metadata | limits)


@dataclass(frozen=True, kw_only=True)
class Options:
    """The root of all sets of options."""

    __pydantic_config__: ClassVar[Any] = {"extra": "forbid", "allow_inf_nan": False}


@dataclass(frozen=True, kw_only=True)
class SeedOption(Options):
    """For all that is random."""

    seed: int | None = option(None, "Seed that repeats a run; 0 for a new one", ge=0, lt=2**63)


@dataclass(frozen=True, kw_only=True)
class NodeOptions(Options):
    """What every node takes."""

    network: bool = option(False, "Let other computers see the nodes, as far as ROS is set up to")


@dataclass(frozen=True, kw_only=True)
class TaskOption(Options):
    """For all that plays a task."""

    task: str | None = option(
        None, "A shipped task or a task file; the run's own, the base's, or table"
    )


@dataclass(frozen=True, kw_only=True)
class WorldOptions(TaskOption, SeedOption):
    """The simulated world."""

    slip: float = option(0.0, "Largest share of a wheel's motion lost to slip", ge=0, le=0.5)
    noise: float = option(0.0, "Noise on the reported pose, in m and in rad", ge=0, le=0.01)


@dataclass(frozen=True, kw_only=True)
class RealtimeOption(NodeOptions):
    """For the two nodes of a simulation."""

    realtime: bool = option(False, "Keep to the wall clock, rather than in lock step")


@dataclass(frozen=True, kw_only=True)
class StartsOption(Options):
    """For a body that plays one episode after another."""

    start: Starts = option(
        "fixed",
        "Where episodes begin: at the task's start (`fixed`), near it (`varied`), or anywhere "
        "in the arena (`random`)",
    )


@dataclass(frozen=True, kw_only=True)
class SimulatorOptions(StartsOption, WorldOptions, RealtimeOption):
    """The simulator node."""

    gui: bool = option(False, "Show the PyBullet window")


@dataclass(frozen=True, kw_only=True)
class BaseOptions(TaskOption, NodeOptions):
    """For all that deals with a real base, or poses as one."""

    base: str | None = option(None, "A shipped base profile or a profile file")
    port: str | None = option(None, "A WHILL's serial device, in place of the profile's")
    localiser: str | None = option(None, "Topic of a localiser, in place of the profile's")


@dataclass(frozen=True, kw_only=True)
class ArmOption(BaseOptions):
    """For all that can move a real base."""

    arm: bool = option(False, "Allow motion once the base answers; for a new run, home first")


@dataclass(frozen=True, kw_only=True)
class DriverOptions(StartsOption, ArmOption):
    """The driver node."""

    new_run: bool = option(False, "Set for a new run folder: `arm` may home the robot")


@dataclass(frozen=True, kw_only=True)
class RehearsalOptions(BaseOptions, SeedOption):
    """Pose as a real base, in PyBullet."""

    latency: float = option(0.05, "Delay of commands, and of odometry, in s", ge=0, le=2)
    noise: float = option(0.001, "Noise of the localiser, in m and in rad", ge=0, le=0.1)
    drift: float = option(
        0.01, "Error of odometry, as a share of distance and of rotation", ge=0, le=0.5
    )
    clock_offset: float = option(0.0, "How far the base's clock is ahead, in s", ge=-1e8, le=1e8)
    gui: bool = option(False, "Show the PyBullet window")
