"""The options of the agent node and of each command, declared as in `table_robot.options`."""

from dataclasses import dataclass, field
from typing import Any

from table_robot.options import (
    ArmOption,
    BaseOptions,
    NodeOptions,
    Options,
    RealtimeOption,
    RehearsalOptions,
    SeedOption,
    SimulatorOptions,
    StartsOption,
    TaskOption,
    WorldOptions,
    option,
)


@dataclass(frozen=True, kw_only=True)
class BagOptions(Options):
    """How to read a bag that was not made for us."""

    odom_topic: str | None = option(None, "A bag's odometry topic, if it has several")
    ends_docked: bool = option(False, "Each bag ends with the robot in the dock")
    dock_at: tuple[float, float, float] | None = option(None, "The dock, in a bag's odometry")
    arena_at: tuple[float, float, float] | None = option(
        None, "The arena's corner, in a bag's odometry"
    )

    def __post_init__(self) -> None:
        if sum(map(bool, (self.ends_docked, self.dock_at, self.arena_at))) > 1:
            raise ValueError("give only one of ends_docked, dock_at and arena_at")


@dataclass(frozen=True, kw_only=True)
class RunOptions(BagOptions, SeedOption):
    """Learning into a run folder."""

    steps: int | None = option(None, "The run's total steps; without it, until Ctrl-C", ge=1)
    run_dir: str | None = option(None, "Run folder, resumed if it exists; a new one in runs/")
    model: str | None = option(None, "Start a new run from this model or run folder")
    bag: tuple[str, ...] = option((), "Start a new run with the experience in these bags")
    preset: str | None = option(
        None, "`default`, `paper` or another; a run or a model keeps its own"
    )
    threads: int = option(1, "Threads for the update", ge=1, le=256)
    learner: dict[str, Any] = field(
        default_factory=dict, metadata={"description": "Change a setting of the learner"}
    )


@dataclass(frozen=True, kw_only=True)
class PolicyOptions(RunOptions, NodeOptions):
    """The agent, on any body."""

    no_learn: bool = option(False, "Follow the policy greedily, and leave it as it is")
    no_record: bool = option(False, "Write no bag into the run folder")
    updates_per_step: int = option(
        8, "In real time: most updates that idle time is spent on", ge=1, le=1000
    )


@dataclass(frozen=True, kw_only=True)
class AgentOptions(PolicyOptions, RealtimeOption):
    """The agent node."""


@dataclass(frozen=True, kw_only=True)
class StartOptions(NodeOptions):
    """Starting nodes."""

    namespace: str | None = option(
        None, "ROS namespace of the nodes", pattern=r"^/?[A-Za-z]\w*(/[A-Za-z]\w*)*$"
    )
    params_file: str | None = option(None, "ROS parameter file; options given directly win")


@dataclass(frozen=True, kw_only=True)
class SimOptions(StartOptions, AgentOptions, SimulatorOptions):
    """Learn online in PyBullet, over ROS."""


@dataclass(frozen=True, kw_only=True)
class RobotOptions(StartOptions, PolicyOptions, StartsOption, ArmOption):
    """Learn, or run a policy, on a real robot."""


@dataclass(frozen=True, kw_only=True)
class DriverAloneOptions(StartOptions, StartsOption, BaseOptions):
    """Run only the driver, for an agent on another computer."""


@dataclass(frozen=True, kw_only=True)
class AgentAloneOptions(StartOptions, PolicyOptions):
    """Run only the agent, for a driver that runs elsewhere."""


@dataclass(frozen=True, kw_only=True)
class DoctorOptions(StartOptions, ArmOption):
    """Check a robot before its first run."""


@dataclass(frozen=True, kw_only=True)
class TeleopOptions(StartOptions):
    """Home, arm and take over from the keyboard."""


@dataclass(frozen=True, kw_only=True)
class RehearseOptions(StartOptions, RehearsalOptions):
    """Pose as a real base, in PyBullet."""


@dataclass(frozen=True, kw_only=True)
class ModulesOption(Options):
    """For all that makes a Gymnasium environment by name."""

    modules: tuple[str, ...] = option((), "Your Python modules that register environments")


@dataclass(frozen=True, kw_only=True)
class TrainOptions(ModulesOption, TaskOption, RunOptions):
    """Learn a Gymnasium environment, or from bags alone, without ROS."""

    env_id: str | None = option(None, "For instance bdpi/Table-v0 or CartPole-v1", positional=True)
    env: dict[str, Any] = field(
        default_factory=dict, metadata={"description": "A keyword for `gymnasium.make`"}
    )


@dataclass(frozen=True, kw_only=True)
class ExperimentOptions(ModulesOption):
    """Run algorithms × environments × seeds from a file."""

    file: str = option("", "The experiment, as YAML", positional=True)
    out: str | None = option(None, "Folder for its runs; the file's name, in runs/")
    jobs: int | None = option(None, "Runs at once; one for each core", ge=1, le=4096)
    scheduler: str | None = option(None, "Address of a Dask scheduler to run on")


@dataclass(frozen=True, kw_only=True)
class ReportOptions(Options):
    """Plot runs or experiments on one page."""

    folders: tuple[str, ...] = option((), "Run folders, or experiments' folders", positional=True)
    out: str | None = option(None, "Folder for the page and its pictures; report/ in the first")


@dataclass(frozen=True, kw_only=True)
class ExportOptions(Options):
    """Write a policy as ONNX, with its input scaling."""

    model: str = option("", "A model or a run folder", positional=True)
    out: str | None = option(None, "The file to write; the model's name with .onnx, here")


@dataclass(frozen=True, kw_only=True)
class EvalOptions(ModulesOption, WorldOptions):
    """Measure a greedy policy in PyBullet, or in the environment that it learnt."""

    model: str = option("", "A model or a run folder", positional=True)
    episodes: int = option(100, "Episodes to play", ge=1)
    random_start: bool = option(False, "Start anywhere in the arena, not near the task's start")
    json: bool = option(False, "Print JSON")


@dataclass(frozen=True, kw_only=True)
class OneBagOptions(BagOptions, TaskOption):
    """For all that looks at one bag."""

    bag: str = option("", "A bag's folder or file, or a run folder", positional=True)


@dataclass(frozen=True, kw_only=True)
class BagInfoOptions(OneBagOptions):
    """Say what a bag holds, and how much of it can be learnt from."""

    json: bool = option(False, "Print JSON")


@dataclass(frozen=True, kw_only=True)
class PlaybackOptions(OneBagOptions, NodeOptions):
    """The replay node."""

    speed: float = option(1.0, "Times as fast as it was recorded", gt=0)
    delay: float = option(2.0, "Seconds for subscribers to connect first", ge=0)
    model: str | None = option(None, "Show where this policy would have acted otherwise")
    gui: bool = option(False, "Show the PyBullet window")


@dataclass(frozen=True, kw_only=True)
class ReplayOptions(StartOptions, PlaybackOptions):
    """Play a bag back, in the namespace `replay` or in the PyBullet window."""
