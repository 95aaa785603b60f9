"""The experiment file, and the runs that it asks for."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator, model_validator

from bdpi.config import PRESETS, Config
from bdpi_agent.runs.baseline_settings import BASELINES, Baseline
from bdpi_agent.runs.env_arguments import Arguments
from bdpi_agent.runs.goal import Goal
from bdpi_agent.training.environments import DOCKING
from table_robot.settings import yaml_files
from table_robot.settings.validation import Strict, validate
from table_robot.task.content import NOTHING
from table_robot.task.file import SHIPPED, Task, arena_only, load_task

MOST_RUNS = 10_000
Name = Annotated[str, Field(pattern=r"^\w[\w .+-]{0,59}$")]  # it becomes a folder's
Seeds = Annotated[int, Field(ge=1, le=MOST_RUNS)]


def _whole(text: Any) -> Any:
    """Read `1e5` too."""
    try:
        return float(text) if isinstance(text, str) else text
    except ValueError:
        return text


Steps = Annotated[int, Field(ge=1), BeforeValidator(_whole)]


class Algorithm(Strict):
    """One entry of `algorithms`."""

    use: str | None = Field(
        None,
        description="A preset, `ppo`, `dqn` or `acer`. By default, the entry's name says which.",
    )
    set: dict[str, Any] = Field({}, description="The settings to change.")
    seeds: Seeds | None = Field(None, description="The number of seeds, for this algorithm alone.")
    steps: Steps | None = Field(
        None, description="The most steps of a run, for this algorithm alone."
    )


class Environment(Strict):
    """One entry of `environments`."""

    id: str = Field(description="The environment's id in Gymnasium.")
    task: str | None = Field(None, description="A shipped task, or a task file beside this one.")
    arguments: Arguments = Field({}, description="The keywords to give `gymnasium.make`.")
    steps: Steps = Field(description="The most steps that a run takes.")
    episodes: Steps | None = Field(None, description="The most episodes that a run plays.")
    min_steps: Steps = Field(
        1, description="The steps that a run takes even if it is solved sooner."
    )
    solved: Goal | None = Field(None, description="When a run stops; docking tasks have a default")
    changes: dict[Name, Algorithm] = Field(
        {}, description="For this environment: changes to entries of `algorithms`"
    )


class Job(Strict):
    """One run, with all that another computer needs for it."""

    environment: Name
    algorithm: Name
    seed: int
    env_id: str
    task: Task | None
    arguments: dict[str, Any]
    steps: int
    min_steps: int
    goal: Goal | None
    episodes: int | None = None
    preset: str | None = None
    settings: dict[str, Any] = Field({})
    peer: Baseline | None = None

    @property
    def path(self) -> Path:
        """Of its run folder, within the experiment's."""
        return Path(self.environment, self.algorithm, f"seed_{self.seed}")

    @property
    def has_actor(self) -> bool:
        """Whether it is BDPI with an actor, and so logs an entropy."""
        return bool(
            self.preset and self.settings.get("actor", PRESETS[self.preset].actor) != "none"
        )


class Experiment(Strict):
    """Every algorithm is run on every environment, once for each seed."""

    seeds: Seeds = Field(3, description="The number of runs of each algorithm on each environment.")
    first_seed: int = Field(
        0, ge=0, lt=2**62, description="The first seed; the others count up from it."
    )
    environments: dict[Name, Environment] = Field(min_length=1)
    algorithms: dict[Name, Algorithm] = Field(min_length=1)

    @field_validator("algorithms", mode="before")
    @classmethod
    def _a_name_is_enough(cls, given: Any) -> Any:
        if isinstance(given, list) and all(isinstance(name, str) for name in given):
            return {name: {} for name in given}
        if not isinstance(given, dict):
            return given
        return {k: {} if v in (None, *NOTHING) else v for k, v in given.items()}

    @model_validator(mode="after")
    def _consistent(self) -> "Experiment":
        runs = 0
        for name, env in self.environments.items():
            if unknown := set(env.changes) - set(self.algorithms):
                raise ValueError(f"{name} changes {min(unknown)!r}, which is not in algorithms")
            runs += sum(each.seeds or self.seeds for each in self.algorithms_for(env).values())
        if runs > MOST_RUNS:
            raise ValueError(f"{runs:,} runs are asked for, over {MOST_RUNS:,}")
        return self

    def algorithms_for(self, env: Environment) -> dict[str, Algorithm]:
        """With that environment's changes."""
        changed = dict(self.algorithms)
        for name, change in env.changes.items():
            merged = change.model_dump(exclude_unset=True) | {"set": changed[name].set | change.set}
            changed[name] = changed[name].model_copy(update=merged)
        return changed


def read_jobs(path: Path) -> list[Job]:
    """A file's runs, seed by seed, so that an interrupted experiment has some of everything."""
    experiment, jobs = validate(Experiment, yaml_files.read(path), path), []
    for env_name, env in experiment.environments.items():
        task = _task(env.task, path) if env.task else None
        goal = env.solved or (Goal.docking() if env.id.startswith(DOCKING) else None)
        for name, algorithm in experiment.algorithms_for(env).items():
            common = _learner(algorithm.use or name, algorithm.set, f"{path}: algorithms.{name}")
            common |= {"environment": env_name, "algorithm": name, "env_id": env.id, "task": task}
            common |= {"arguments": env.arguments, "goal": goal, "min_steps": env.min_steps}
            common |= {"episodes": env.episodes}
            jobs += [
                Job(seed=experiment.first_seed + seed, steps=algorithm.steps or env.steps, **common)
                for seed in range(algorithm.seeds or experiment.seeds)
            ]
    return sorted(jobs, key=lambda job: job.seed)


def _task(name: str, beside: Path) -> Task:
    shipped = (SHIPPED / f"{name}.yaml").is_file()
    return arena_only(load_task(name if shipped else beside.parent / Path(name).expanduser()))


def _learner(use: str, settings: dict[str, Any], source: str) -> dict[str, Any]:
    if use in BASELINES:
        return {"peer": validate(BASELINES[use], settings, source)}
    if use not in PRESETS:
        raise ValueError(
            f"{source}: unknown algorithm {use!r}: use {', '.join([*PRESETS, *BASELINES])}"
        )
    config = validate(Config, PRESETS[use].model_dump() | settings, source)
    return {"preset": use, "settings": config.model_dump(mode="json", include=set(settings))}
