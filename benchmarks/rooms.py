"""Docking among furniture in PyBullet: one controller on the scenes of real maps.

python benchmarks/rooms.py FOLDER CONTROLLER [--hide-map] [--every 5] [--jobs 1]

FOLDER has a folder for each map, with the map server's files and a scenes.csv. The robot, its
scanner and its latency are those of `bedroom`. For `model`, each map's line is what
`bdpi eval --map --scenes` gives.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from bdpi import BDPI
from bdpi_agent.evaluation.policies import greedy, load_policy
from bdpi_agent.evaluation.room_scores import Choose, play, summarise
from bdpi_agent.evaluation.scene_pool import Player, play_all
from bdpi_agent.evaluation.scenes import Scene, on_map, read_scenes
from bdpi_agent.runs.models import find_model
from rooms_laws import drive, nav2_from_staging, nav2_from_start
from table_robot.task.file import load_task
from table_robot.task.room import RoomTask
from table_sim.envs.room import RoomEnv
from table_sim.physics.room_base import SimulatedBase

LAWS = {
    "nav2": nav2_from_start,
    "nav2-staged-0.1": partial(nav2_from_staging, error=0.1),
    "nav2-staged-0.25": partial(nav2_from_staging, error=0.25),
}
POLICIES = "model", "untrained", "follower"


def maps_in(folder: Path) -> list[Path]:
    """The folders that have scenes."""
    if not (found := sorted(file.parent for file in folder.glob("*/scenes.csv"))):
        raise SystemExit(f"no folder in {folder} has a scenes.csv")
    return found


def scenes_of(folder: Path, **changes: object) -> tuple[list[Scene], RoomTask]:
    """A map's scenes, and `bedroom` moved on to that map."""
    task = on_map(load_task("bedroom"), next(folder.glob("*.yaml")))
    return read_scenes(folder / "scenes.csv", task.model_copy(update=changes))


def policy(name: str, env: RoomEnv, model: str) -> Choose:
    """One of `POLICIES`. All three have the same route and guard."""
    if name == "follower":
        return lambda _, allowed: env.body.navigator.follow(env.body.motion.state(), ~allowed)
    return greedy(BDPI(env) if name == "untrained" else load_policy(find_model(model), env)[0])


@contextmanager
def player(task: RoomTask, controller: str, model: str) -> Iterator[Player]:
    """One of `POLICIES` or of `LAWS`."""
    if controller in LAWS:
        with closing(SimulatedBase(task)) as base:
            yield partial(LAWS[controller], task, partial(drive, base, task))
    else:
        with RoomEnv(task) as env:
            yield partial(play, env, policy(controller, env, model))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("controller", choices=[*POLICIES, *LAWS])
    parser.add_argument("--model", default="wheelchair_lidar")
    parser.add_argument("--hide-map", action="store_true")
    parser.add_argument("--every", type=int, default=1, help="play only each so many scenes")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--out", type=Path, help="a JSON file for each scene's record")
    given, by_map = parser.parse_args(), {}
    for folder in maps_in(given.folder):
        scenes, task = scenes_of(folder, hide_map=given.hide_map)
        opener = partial(player, task, given.controller, given.model)
        records = by_map[folder.name] = play_all(opener, scenes[:: given.every], 0, given.jobs)
        print(folder.name, dict(Counter(each["outcome"] for each in records)), flush=True)
    print(json.dumps(summarise([each for records in by_map.values() for each in records])))
    if given.out:
        given.out.write_text(json.dumps(by_map))


if __name__ == "__main__":
    main()
