"""Docking among furniture in PyBullet: one controller on the scenes of real maps.

python benchmarks/rooms.py FOLDER CONTROLLER [--hide-map] [--jobs 2] [--every 5] [--out FILE]

FOLDER has a folder for each map, with the map server's files and a scenes.csv. The robot, its
scanner and its latency are those of `bedroom`. With --out, each scene is written to that file when
it ends, and the same command goes on where it was stopped.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache, partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from bdpi import BDPI
from bdpi.preprocessing.spaces import Spaces
from bdpi_agent.cli.evaluate import greedy
from bdpi_agent.cli.room_scores import Choose, Record, play, summarise
from bdpi_agent.cli.scenes import Scene, read_scenes
from bdpi_agent.runs.models import find_model, read_model
from rooms_laws import drive, nav2_from_staging, nav2_from_start
from table_robot.task.file import load_task
from table_robot.task.maps import read_map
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
    changes |= {"map": read_map(next(folder.glob("*.yaml"))), "docks": {}}
    return read_scenes(folder / "scenes.csv", load_task("bedroom").model_copy(update=changes))


def policy(name: str, env: RoomEnv, model: str) -> Choose:
    """One of `POLICIES`. All three have the same route and guard."""
    if name == "follower":
        return lambda _, allowed: env.body.navigator.follow(env.body.motion.state(), ~allowed)
    if name == "untrained":
        return greedy(BDPI(env))
    read_model(model, Spaces.of(env.observation_space, env.action_space))
    return greedy(BDPI.load(find_model(model), env))


@lru_cache(maxsize=1)
def player(folder: Path, controller: str, model: str, hide_map: bool) -> Callable[[int], Record]:
    """What plays a map's scene, by its number."""
    scenes, task = scenes_of(folder, hide_map=hide_map)
    seeds = np.random.SeedSequence(0).generate_state(len(scenes)).tolist()  # as in `bdpi eval`
    if controller in LAWS:
        trial = partial(LAWS[controller], task, partial(drive, SimulatedBase(task), task))
    else:
        trial = partial(play, env := RoomEnv(task), policy(controller, env, model))
    return lambda number: trial(scenes[number], seeds[number])


def play_one(settings: tuple[str, str, bool], scene: tuple[Path, int]) -> Record:
    folder, number = scene
    return {"map": folder.name, "scene": number} | player(folder, *settings)(number)


def play_all(settings: tuple, scenes: list[tuple[Path, int]], jobs: int) -> Iterator[Record]:
    if jobs == 1:
        yield from map(partial(play_one, settings), scenes)
        return
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        yield from pool.map(partial(play_one, settings), scenes, chunksize=5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("controller", choices=[*POLICIES, *LAWS])
    parser.add_argument("--model", default="wheelchair_lidar")
    parser.add_argument("--hide-map", action="store_true")
    parser.add_argument("--maps", nargs="+", help="only these folders")
    parser.add_argument("--every", type=int, default=1, help="only each so many scenes")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--out", type=Path)
    given = parser.parse_args()

    settings = given.controller, given.model, given.hide_map
    folders = [each for each in maps_in(given.folder) if each.name in (given.maps or [each.name])]
    wanted = [(f, n) for f in folders for n in range(0, len(scenes_of(f)[0]), given.every)]
    lines = given.out.read_text().splitlines() if given.out and given.out.exists() else []
    done = {
        (each["map"], each["scene"]): each
        for each in map(json.loads, lines)
        if tuple(each["settings"]) == settings
    }
    for record in play_all(
        settings, [s for s in wanted if (s[0].name, s[1]) not in done], given.jobs
    ):
        done[record["map"], record["scene"]] = record
        if given.out:
            with given.out.open("a") as file:
                print(json.dumps(record | {"settings": settings}), file=file)
    records = [done[folder.name, number] for folder, number in wanted]
    for folder in folders:
        outcomes = summarise([each for each in records if each["map"] == folder.name])["outcomes"]
        print(folder.name, dict(outcomes))
    print(json.dumps(summarise(records)))


if __name__ == "__main__":
    main()
