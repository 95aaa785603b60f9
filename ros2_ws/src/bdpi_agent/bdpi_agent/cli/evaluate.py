"""`bdpi eval`: how well a greedy policy does."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from bdpi.storage import archive
from bdpi_agent.evaluation import room_scores
from bdpi_agent.evaluation.policies import greedy, load_policy, measure, run_of
from bdpi_agent.evaluation.scene_pool import Player, play_all
from bdpi_agent.evaluation.scenes import Scene, on_map, read_scenes
from bdpi_agent.options import EvalOptions
from bdpi_agent.runs.identity import stored_task
from bdpi_agent.runs.models import find_model
from bdpi_agent.training.environments import import_modules, make_env
from table_robot.task.file import load_task
from table_robot.task.room import RoomTask


def evaluate(options: EvalOptions) -> None:
    """Play the episodes and print the result."""
    import_modules(options.modules)
    stored = archive.read(model := find_model(options.model))
    run = run_of(stored, model)
    for_room = options.scenes or options.map or options.dock or options.hide_map
    if run and run.env_id:
        if options.task or options.random_start or options.slip or options.noise or for_room:
            raise ValueError(
                f"{model} learnt {run.env_id}, which has no task, start or physics to set"
            )
        env = make_env(run.env_id, **run.env_arguments)
    else:
        must_fit = not (options.scenes or options.map)
        task = load_task(options.task, must_fit=must_fit) if options.task else stored_task(stored)
        if isinstance(task, RoomTask):
            result = _measure_room(model, task, options)
            print(json.dumps(result) if options.json else room_scores.describe(result))
            return
        if not task:
            raise ValueError(
                f"{model} does not say which task it learnt: give --task if that was a docking "
                "task, and otherwise evaluate it from Python"
            )
        if for_room:
            raise ValueError("--scenes, --map, --dock and --hide-map are for a room, not an arena")
        start, slip = "random" if options.random_start else "varied", options.slip
        env = make_env(
            "bdpi/TableBullet-v0", task=task, start=start, slip=slip, noise=options.noise
        )
    with env:
        result = measure(*load_policy(model, env), options.episodes, options.seed or 0)
    if options.json:
        print(json.dumps(result))
        return
    share = result["success_rate"]  # given as a count, as 997 of 1,000 would round to 100%
    rate = "" if share is None else f"{round(share * options.episodes)} succeeded, "
    print(
        f"{options.episodes} episodes: {rate}mean steps {result['mean_steps']:.1f}, "
        f"mean return {result['mean_return']:.4g}"
    )


def _measure_room(model: Path, task: RoomTask, options: EvalOptions) -> dict[str, Any]:
    """The sum of a room's episodes, and each one under `scenes`."""
    scenes = [Scene()] * options.episodes
    if options.map:
        if not options.scenes:
            raise ValueError("a map has no docks: give --scenes too, or write a task for it")
        task = on_map(task, Path(options.map).expanduser())
    if options.scenes:
        if options.dock or options.random_start:
            raise ValueError("the scenes have their own starts and docks")
        scenes, task = read_scenes(options.scenes, task)
    task = task.model_copy(update={"hide_map": task.hide_map or options.hide_map})
    player = partial(_room_player, model, task, options)
    records = play_all(player, scenes, options.seed or 0, options.jobs)
    means = {f"mean_{key}": fmean(each[key] for each in records) for key in ("steps", "return")}
    return room_scores.summarise(records) | means | {"scenes": records}


@contextmanager
def _room_player(model: Path, task: RoomTask, options: EvalOptions) -> Iterator[Player]:
    physics = {"slip": options.slip, "noise": options.noise}
    with make_env("bdpi/Bedroom-v0", task=task, dock=options.dock, **physics) as env:
        agent, seen = load_policy(model, env)
        yield partial(room_scores.play, seen, greedy(agent))
