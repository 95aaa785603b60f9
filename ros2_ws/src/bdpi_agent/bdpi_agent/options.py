"""The options of the agent's nodes and of the commands that start no node.

They are declared as in `table_robot.options`. A command that starts nodes takes its options from
theirs, in `bringup.plan`.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from table_robot.options import (
    A_TASK,
    NodeOptions,
    Options,
    SimulatorOptions,
    WorldOptions,
    option,
    same_as,
)

NAMESPACE = r"^/?[A-Za-z]\w*(/[A-Za-z]\w*)*$"


@dataclass(frozen=True, kw_only=True)
class BagOptions(Options):
    """How to read a bag that was not made for us."""

    odom_topic: str | None = option(
        None, "Names the odometry topic to read, for a bag that has several."
    )
    ends_docked: bool = option(False, "Says that each bag ends with the robot in the dock.")
    dock_at: tuple[float, float, float] | None = option(
        None, "Gives the pose of the dock (x, y and yaw) in the frame of a bag's odometry."
    )
    arena_at: tuple[float, float, float] | None = option(
        None,
        "Gives the pose of the arena's corner (x, y and yaw) in the frame of a bag's odometry.",
    )

    def __post_init__(self) -> None:
        if sum(map(bool, (self.ends_docked, self.dock_at, self.arena_at))) > 1:
            raise ValueError("give only one of ends_docked, dock_at and arena_at")


@dataclass(frozen=True, kw_only=True)
class RunOptions(BagOptions):
    """Learning into a run folder."""

    steps: int | None = option(
        None,
        "Ends the run once it has this many steps, counting those from before it was resumed. "
        "Without it, the run goes on until Ctrl-C.",
        ge=1,
    )
    run_dir: str | None = option(
        None,
        "Names the run folder. A run that is already there is resumed. "
        "Without it, a new folder is made in `runs/`, but a serving robot resumes its own.",
    )
    seed: int | None = same_as(WorldOptions, "seed")
    model: str | None = option(
        None, "Starts a new run from what this model or run folder has learnt."
    )
    bag: tuple[str, ...] = option((), "Starts a new run with the experience in these bags.")
    preset: str | None = option(
        None,
        "Chooses a named set of the learner's settings, such as `default` or `paper`. "
        "Without it, a resumed run or a model keeps its own settings.",
    )
    threads: int = option(1, "Sets how many threads update the networks.", ge=1, le=256)
    learner: dict[str, Any] = field(
        default_factory=dict,
        metadata={"description": "Changes one setting of the learner, and may be repeated."},
    )


@dataclass(frozen=True, kw_only=True)
class AgentOptions(RunOptions, NodeOptions):
    """The agent node."""

    realtime: bool = same_as(SimulatorOptions, "realtime")
    no_learn: bool = option(
        False, "Always takes the action that the policy prefers, and leaves the policy unchanged."
    )
    no_record: bool = option(False, "Writes no bag into the run folder.")
    updates_per_step: int = option(
        8,
        "Limits how many updates the learner makes for each step in real time, where it learns "
        "while the robot moves.",
        ge=1,
        le=1000,
    )


@dataclass(frozen=True, kw_only=True)
class ConsoleOptions(NodeOptions):
    """The console node."""

    console: bool = option(
        False, "Serves a page on which to watch, steer and stop the robot, and prints its address."
    )
    console_port: int = option(
        0,
        "Sets the port of that page on this computer. With 0, any free one is taken.",
        ge=0,
        lt=2**16,
    )


@dataclass(frozen=True, kw_only=True)
class TrainOptions(RunOptions):
    """Learn a room in fast simulation, a Gymnasium environment, or from bags, without ROS."""

    env_id: str | None = option(
        None,
        "Names the Gymnasium environment, such as `bdpi/Table-v0` or `CartPole-v1`.",
        positional=True,
    )
    env: dict[str, Any] = field(
        default_factory=dict,
        metadata={"description": "Passes one keyword to `gymnasium.make`, and may be repeated."},
    )
    task: str | None = option(
        None,
        f"{A_TASK} Without it, the task is that of the resumed run, of the environment or of the "
        "first bag.",
    )
    modules: tuple[str, ...] = option(
        (), "Imports these Python modules first, so that they can register your own environments."
    )
    generated: bool = option(
        False, "Trains a room task's robot in generated rooms, rather than in the task's own room."
    )
    minutes: float | None = option(
        None,
        "Ends training in simulated rooms after this many minutes, counting those from before it "
        "was resumed.",
        gt=0,
    )
    jobs: int | None = option(
        None,
        "Sets how many CPU cores training in simulated rooms uses. Without it, it uses them all.",
        ge=1,
        le=4096,
    )


@dataclass(frozen=True, kw_only=True)
class ExperimentOptions(Options):
    """Run algorithms × environments × seeds from a file."""

    file: str = option("", "Names the YAML file that describes the experiment.", positional=True)
    out: str | None = option(
        None,
        "Names the folder for the experiment's runs. "
        "Without it, they go into a folder in `runs/` that is named after the file.",
    )
    jobs: int | None = option(
        None,
        "Sets how many runs go on at once. Without it, there is one for each CPU core.",
        ge=1,
        le=4096,
    )
    scheduler: str | None = option(
        None, "Sends the runs to the Dask cluster whose scheduler has this address."
    )
    modules: tuple[str, ...] = same_as(TrainOptions, "modules")


@dataclass(frozen=True, kw_only=True)
class ReportOptions(Options):
    """Plot runs or experiments on one page."""

    folders: tuple[str, ...] = option(
        (), "Names the folders of the runs or experiments to plot.", positional=True
    )
    out: str | None = option(
        None,
        "Names the folder for the page and its pictures. "
        "Without it, they go into `report/` inside the first folder.",
    )


@dataclass(frozen=True, kw_only=True)
class ExportOptions(Options):
    """Write a policy as ONNX, with its input scaling."""

    model: str = option("", "Names the model or run folder that holds the policy.", positional=True)
    out: str | None = option(
        None,
        "Names the file to write. "
        "Without it, the file is named after the model and goes into the current folder.",
    )
    masks: bool = option(
        False, "Adds an input for the actions that are not allowed. A room's policy always has it."
    )


@dataclass(frozen=True, kw_only=True)
class EvalOptions(WorldOptions):
    """Measure a greedy policy in PyBullet, or in the environment that it learnt."""

    model: str = same_as(ExportOptions, "model")
    task: str | None = option(
        None, f"{A_TASK} It is needed only if the model does not name the task that it learnt."
    )
    episodes: int = option(100, "Sets how many episodes are played.", ge=1)
    random_start: bool = option(
        False, "Starts each episode anywhere in the arena, rather than near the task's start."
    )
    scenes: str | None = option(
        None, "Plays one episode in a room for each row of this CSV file of starts and docks."
    )
    map: str | None = option(
        None, "Plays the scenes on this map, in place of the task's own map, boxes and docks."
    )
    dock: str | None = option(
        None, "Names the room's dock. Without it, each episode goes to one drawn at random."
    )
    hide_map: bool = option(
        False, "Keeps the room's map from the robot, which then finds its route from its scans."
    )
    jobs: int | None = option(
        None,
        "Sets how many processes play a room's episodes. Without it, there is one for each CPU "
        "core, as far as there are episodes enough.",
        ge=1,
        le=256,
    )
    json: bool = option(False, "Prints the result as JSON.")
    modules: tuple[str, ...] = same_as(TrainOptions, "modules")


@dataclass(frozen=True, kw_only=True)
class PolicyOptions(Options):
    """Show the policies that a serving robot has had, and how each has done."""

    run: str | None = option(
        None,
        "Names the run folder of a serving robot. It is not needed if only one robot has served "
        "on this computer, and without `run_dir`.",
        positional=True,
    )


@dataclass(frozen=True, kw_only=True)
class RestoreOptions(PolicyOptions):
    """Put an earlier policy back into service."""

    number: int | None = option(
        None,
        "Names the policy to restore. Without it, that is the one that the policy in service "
        "replaced.",
        ge=1,
    )


@dataclass(frozen=True, kw_only=True)
class BagInfoOptions(BagOptions):
    """Say what a bag holds, and how much of it can be learnt from."""

    bag: str = option("", "Names a bag's folder or file, or a run folder.", positional=True)
    task: str | None = option(None, f"{A_TASK} It is needed only if the bag does not name its own.")
    json: bool = same_as(EvalOptions, "json")


@dataclass(frozen=True, kw_only=True)
class PlaybackOptions(BagOptions, NodeOptions):
    """The replay node."""

    bag: str = same_as(BagInfoOptions, "bag")
    task: str | None = same_as(BagInfoOptions, "task")
    speed: float = option(1.0, "Plays the bag this many times as fast as it was recorded.", gt=0)
    delay: float = option(
        2.0, "Waits this many seconds before playing, so that subscribers can connect.", ge=0
    )
    model: str | None = option(
        None, "Marks the places where this model's policy would have chosen another action."
    )
    gui: bool = same_as(SimulatorOptions, "gui")
    console: bool = same_as(ConsoleOptions, "console")


@dataclass(frozen=True, kw_only=True)
class UndockOptions(NodeOptions):
    """Ask a serving robot to leave its dock."""

    namespace: str | None = option(
        None,
        "Names the robot's ROS namespace. "
        "Without it, that is `robot`, or `sim` if only a simulator runs on this computer.",
        pattern=NAMESPACE,
    )


@dataclass(frozen=True, kw_only=True)
class DockOptions(UndockOptions):
    """Ask a serving robot to dock."""

    name: str = option("", "Names the dock.", positional=True, max_length=256)


@dataclass(frozen=True, kw_only=True)
class TeachOptions(DockOptions):
    """Store the place where a serving robot stands as a dock."""

    charger: Literal["front", "rear"] | None = option(
        None, "Says that the robot touches a charger there, with its `front` or its `rear`."
    )
    tolerance: float | None = option(
        None,
        "Sets the distance that still counts as docked, in metres. "
        "Without it, a new dock has 0.05, or 0.02 with a charger.",
    )
    yaw_tolerance: float | None = option(
        None,
        "Sets the error in heading that still counts as docked, in radians. "
        "Without it, a new dock has 0.1.",
    )
    forget: bool = option(False, "Deletes what was taught under that name, and teaches nothing.")
