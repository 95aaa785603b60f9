"""The options of the body's nodes.

One definition feeds the command line, the launch arguments, the ROS parameters and the docs.
These are plain dataclasses because `ros2 launch` may run in a Python that has no pydantic.
"""

from dataclasses import dataclass, field
from typing import Any, ClassVar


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

    task: str | None = option(None, "A shipped task or a task file; the run's own, or else table")


@dataclass(frozen=True, kw_only=True)
class WorldOptions(TaskOption, SeedOption):
    """The simulated world."""

    slip: float = option(0.0, "Largest share of a wheel's motion lost to slip", ge=0, le=0.5)
    noise: float = option(0.0, "Noise on the reported pose, in m and in rad", ge=0, le=0.01)


@dataclass(frozen=True, kw_only=True)
class SimulatorOptions(WorldOptions, NodeOptions):
    """The simulator node."""

    realtime: bool = option(False, "Keep to the wall clock, not in lock step with the agent")
    gui: bool = option(False, "Show the PyBullet window")
