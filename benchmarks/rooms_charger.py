"""Backing on to the charger in PyBullet, from random starts.

python benchmarks/rooms_charger.py [model | untrained | follower] [--episodes 300]

The policy plays `charger` as it is shipped. Then it and a proportional controller play the same
starts on a floor that is empty but for the charger and the wall behind it.
"""

import argparse
import json
from statistics import median

import numpy as np

from bdpi_agent.evaluation.room_scores import play, summarise
from bdpi_agent.evaluation.scenes import Scene
from rooms import POLICIES, policy
from rooms_laws import drive, proportional
from table_robot.geometry import Pose
from table_robot.task.file import load_task
from table_robot.task.occupancy import OccupancyMap
from table_robot.task.room import RoomTask
from table_sim.envs.room import RoomEnv

SIDE, CELL = 8.0, 0.05  # metres


def emptied(task: RoomTask) -> RoomTask:
    """A bare square room, with the charger at the middle of a wall."""
    box = task.charger_of(task.docks["charger"])
    corner = box.pose.then(Pose(-box.length / 2, -SIDE / 2, 0.0))
    free = np.zeros((round(SIDE / CELL),) * 2, bool)
    return task.model_copy(update={"map": OccupancyMap.of(free, CELL, corner)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("controller", choices=POLICIES, nargs="?", default="model")
    parser.add_argument("--model", default="turtlebot3_lidar")
    parser.add_argument("--episodes", type=int, default=300)
    parser.add_argument("--empty", type=int, default=50, help="episodes on the empty floor")
    given, task = parser.parse_args(), load_task("charger")

    with RoomEnv(task) as env:
        choose = policy(given.controller, env, given.model)
        records = [play(env, choose, Scene(), seed) for seed in range(given.episodes)]
    print("among furniture", json.dumps(summarise(records)), flush=True)

    task, dock, pairs = emptied(task), task.docks["charger"], []
    with RoomEnv(task) as env:
        choose, law = (
            policy(given.controller, env, given.model),
            proportional(task.velocities, dock),
        )
        for seed in range(given.empty):
            scene = Scene(env.reset(seed=seed)[1]["pose"], dock)
            pairs.append((play(env, choose, scene, seed), drive(env.world, task, law, scene)))
    for name, records in zip(
        (given.controller, "proportional"), zip(*pairs, strict=True), strict=True
    ):
        print(f"empty floor, {name}", json.dumps(summarise(records)))
    both = [pair for pair in pairs if all(each["outcome"] == "docked" for each in pair)]
    if ratios := [ours["seconds"] / theirs["seconds"] for ours, theirs in both]:
        print(f"time over the proportional: median {median(ratios):.2f}, most {max(ratios):.2f}")


if __name__ == "__main__":
    main()
