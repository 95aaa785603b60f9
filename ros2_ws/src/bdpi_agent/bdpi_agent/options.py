"""The options of the agent node and of each command, declared as in `table_robot.options`."""

from dataclasses import dataclass, field
from typing import Any

from table_robot.options import (
    NodeOptions,
    SeedOption,
    SimulatorOptions,
    TaskOption,
    WorldOptions,
    option,
)


@dataclass(frozen=True, kw_only=True)
class RunOptions(SeedOption):
    """Learning into a run folder."""

    steps: int | None = option(None, "The run's total steps; without it, until Ctrl-C", ge=1)
    run_dir: str | None = option(None, "Run folder, resumed if it exists; a new one in runs/")
    model: str | None = option(None, "Start a new run from this model or run folder")
    preset: str | None = option(None, "`default` or `paper`; a run or a model keeps its own")
    threads: int = option(1, "Threads for the update", ge=1, le=256)
    learner: dict[str, Any] = field(
        default_factory=dict, metadata={"description": "Change a setting of the learner"}
    )


@dataclass(frozen=True, kw_only=True)
class AgentOptions(RunOptions, NodeOptions):
    """The agent node."""

    no_learn: bool = option(False, "Follow the policy greedily, and leave it as it is")


@dataclass(frozen=True, kw_only=True)
class StartOptions(AgentOptions):
    """Starting the agent and a body together."""

    namespace: str | None = option(
        None, "ROS namespace of the nodes", pattern=r"^/?[A-Za-z]\w*(/[A-Za-z]\w*)*$"
    )
    params_file: str | None = option(None, "ROS parameter file; options given directly win")


@dataclass(frozen=True, kw_only=True)
class SimOptions(SimulatorOptions, StartOptions):
    """Learn online in PyBullet, over ROS."""


@dataclass(frozen=True, kw_only=True)
class TrainOptions(TaskOption, RunOptions):
    """Learn a Gymnasium environment, without ROS."""

    env_id: str = option("", "For instance bdpi/Table-v0 or CartPole-v1", positional=True)


@dataclass(frozen=True, kw_only=True)
class EvalOptions(WorldOptions):
    """Measure a greedy policy in PyBullet, or in the environment that it learnt."""

    model: str = option("", "A model or a run folder", positional=True)
    episodes: int = option(100, "Episodes to play", ge=1)
    random_start: bool = option(False, "Start anywhere in the arena, not near the task's start")
    json: bool = option(False, "Print JSON")
