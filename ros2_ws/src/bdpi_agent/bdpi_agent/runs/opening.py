"""Beginning or resuming a BDPI run, from its options."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from bdpi.config import configure, preset_for
from bdpi.exploration.choice import default_explorer
from bdpi.learner import Learner
from bdpi.preprocessing.scaling import Scaling
from bdpi.storage import state
from bdpi_agent.options import RunOptions
from bdpi_agent.runs.folders import Beginning, Held, Problem, hold, require_settings
from bdpi_agent.runs.identity import Identity, Rooms
from bdpi_agent.runs.models import locate_model, read_model
from bdpi_agent.runs.run import Run


def open_run(options: RunOptions, problem: Problem, needs_policy: bool = False) -> Run:
    """Resume the run folder, or make it. Nothing is changed if anything is refused."""
    with hold_learner(options, problem, needs_policy) as (held, learner):
        run = Run(held.folder, held.identity, problem.task, learner, held.stored)
        run.cleanup.push(held.lock.pop_all())
        return run


@contextmanager
def hold_learner(
    options: RunOptions, problem: Problem, needs_policy: bool = False, rooms: Rooms | None = None
) -> Iterator[tuple[Held, Learner]]:
    """The run folder, and its learner without the experience."""
    begin = partial(_begin, options, problem, needs_policy, rooms)
    with hold(options.run_dir, problem, begin) as held:
        folder, identity = held.folder, held.identity
        if not identity.learner:
            raise ValueError(f"{folder} is a run of a baseline, not of BDPI")
        if bool(identity.rooms) != bool(rooms):
            kind = "in simulated rooms" if identity.rooms else "with a robot's experience"
            raise ValueError(f"{folder} is a run {kind}: give it as the model of a new run")
        require_settings(
            held,
            seed=options.seed,
            preset=options.preset,
            model=_model_path(options) or None,
            bags=_bag_paths(options) or None,
            env_arguments=problem.env_arguments,
            rooms=None if rooms == "own" else rooms,
            learner=configure(identity.learner, **options.learner),
        )
        learner = state.from_checkpoint(held.stored, options.threads, **options.learner)
        if needs_policy and not (identity.model or learner.updates):
            raise ValueError(f"{folder} has learnt nothing yet, so there is no policy to follow")
        yield held, learner


def _begin(
    options: RunOptions, problem: Problem, needs_policy: bool, rooms: Rooms | None
) -> Beginning:
    seed, model, spaces = options.seed or 0, _model_path(options), problem.spaces
    preset = options.preset or ("" if model else "default")
    base = preset_for(preset or "default", spaces)
    if options.model:
        stored = read_model(options.model, spaces)
        settings = configure(base, **options.learner).model_dump() if preset else options.learner
        learner = state.from_model(stored, seed, 1, **settings)
    elif needs_policy:
        raise ValueError("there is no policy to follow: give a model, or a run folder that exists")
    else:
        config = configure(base, **options.learner)
        learner = Learner(spaces, Scaling.fresh(spaces, config), config, default_explorer, seed)
    origin: dict[str, Any] = {"env_id": problem.env_id, "preset": preset, "model": model}
    origin["env_arguments"], steps = problem.env_arguments or {}, None
    if options.bag:
        if not problem.task:
            raise ValueError(f"{problem.env_id} is no docking environment, so it takes no bag")
        from bdpi_agent.bags.importing import import_bags

        steps = import_bags(options, problem.task)
        origin |= {"bags": _bag_paths(options), "imported_steps": len(steps)}
    identity = Identity(
        id=uuid.uuid4().hex, seed=seed, learner=learner.config, rooms=rooms, **origin
    )
    return Beginning(identity, state.capture(learner, training=True), steps)


def _bag_paths(options: RunOptions) -> tuple[str, ...]:
    return tuple(str(Path(path).expanduser().resolve()) for path in options.bag)


def _model_path(options: RunOptions) -> str:
    return str(locate_model(options.model).resolve()) if options.model else ""
