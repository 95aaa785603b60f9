"""The collision guard against commands that mean harm, and boxes in the way, on real maps.

python benchmarks/rooms_guard.py FOLDER {bullet,fast,boxes} COUNT [--latency 0.1 0.3] [--seed 0]

FOLDER is as for rooms.py. `bullet` sends COUNT commands through the body in PyBullet, and `fast`
sends them in the simulator that training uses. `boxes` stands COUNT boxes in the way, in PyBullet.
Each touch is printed with the map and the seed that repeat it.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np

from bdpi_agent.evaluation.scenes import Scene
from rooms import maps_in, policy, scenes_of
from rooms_adversary import Adversary, box_in_the_way
from table_robot.task.fit import gap
from table_robot.task.room import RoomTask
from table_robot.task.shapes import placed
from table_sim.envs.room import RoomEnv
from table_sim.rooms.fleet import Fleet
from table_sim.rooms.robots import CONTACT
from table_sim.rooms.scenes import make_scene

ROBOTS = 40  # at once, in the fast simulator
SAMPLED = 20  # commands, after which the gap to the nearest obstacle is measured
PUSHED = 12  # commands after a box has appeared
NEAR = 0.1  # metres

Tallies = Iterator[tuple[int, Counter]]  # with the seed of each


def scene_for(scenes: list[Scene], seed: int) -> Scene:
    """Strides through them, so that a short run meets many docks."""
    return scenes[7 * seed % len(scenes)]


def in_bullet(task: RoomTask, scenes: list[Scene], first: int) -> Tallies:
    """An episode for each seed, until it times out."""
    with RoomEnv(task) as env:
        for seed in count(first):
            start, dock, _ = scene_for(scenes, seed)
            info = env.reset(seed=seed, options={"start": start, "dock": dock})[1]
            adversary, tally = Adversary(task, 1, np.random.default_rng(seed)), Counter()
            while "is_success" not in info:
                before, allowed = info["pose"], env.action_masks()
                (action,) = adversary.commands(np.array([before]), allowed[None])
                info = env.step(action)[-1]
                tally.update(count=1, metres=before.distance_to(info["pose"]))
                tally["refused"] += int(not allowed[action])
                if tally["count"] % SAMPLED == 0:
                    tally.update(samples=1, near=int(gap(task, info["pose"], 2 * NEAR) < NEAR))
            yield seed, tally + Counter(touches=info["contacts"], faults=int(bool(env.body.fault)))


def in_fast(task: RoomTask, scenes: list[Scene], first: int) -> Tallies:
    """For each seed, many robots round one dock, for as long as an episode lasts."""
    for seed in count(first):
        dock, rng = scene_for(scenes, seed).dock, np.random.default_rng(seed)
        if not (scene := make_scene(task, dock, rng)):
            continue
        fleet = Fleet(task, lambda _, scene=scene: scene, 1, ROBOTS, seed)
        adversary, tally = Adversary(task, ROBOTS, rng), Counter()
        for _ in range(task.max_steps):
            x, y, yaw = fleet.states["pose"].T
            at = placed(x + 1j * y, dock.pose)
            actions = adversary.commands(np.c_[at.real, at.imag, yaw + dock.yaw], ~fleet.masked)
            tally["refused"] += int(fleet.masked[range(ROBOTS), actions].sum())
            outcomes = fleet.step(actions).outcome
            tally.update(count=ROBOTS, touches=int((outcomes == CONTACT).sum()))
            tally["episodes"] += int(np.count_nonzero(outcomes))
        yield seed, tally


def with_boxes(task: RoomTask, scenes: list[Scene], first: int) -> Tallies:
    """The follower drives until a box appears. From then on, its last command is repeated."""
    with RoomEnv(task) as env:
        follow, world = policy("follower", env, ""), env.world
        for seed in count(first):
            (start, dock, _), rng = scenes[seed % len(scenes)], np.random.default_rng(seed)
            info, box = env.reset(seed=seed, options={"start": start, "dock": dock})[1], None
            earliest = rng.integers(4, 16)
            for step in range(earliest + 16):
                if box or "is_success" in info:
                    break
                info = env.step(action := follow(None, env.action_masks()))[-1]
                now, target = world.read(), task.velocities.targets[action]
                if step >= earliest and np.allclose((now.linear, now.angular), target, atol=0.01):
                    box = "is_success" not in info and box_in_the_way(task, now, rng)
            if box:
                obstacle = world.scene.add_obstacle(box.pose, box.length, box.width)
                for _ in range(PUSHED):
                    if "is_success" in env.step(action)[-1]:
                        break
                world.scene.remove_obstacle(obstacle)
            yield seed, Counter(count=int(bool(box)), touches=world.contacts)


TRIALS = {"bullet": in_bullet, "fast": in_fast, "boxes": with_boxes}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("trial", choices=TRIALS)
    parser.add_argument("count", type=int, help="for each latency")
    parser.add_argument("--latency", type=float, nargs="+", default=[0.1, 0.3])
    parser.add_argument("--seed", type=int, default=0, help="the first on each map")
    given = parser.parse_args()
    folders = maps_in(given.folder)
    for latency in given.latency:
        total = Counter(touches=0)
        for share, folder in enumerate(folders, 1):
            scenes, task = scenes_of(folder, latency=latency)
            for seed, tally in TRIALS[given.trial](task, scenes, given.seed):
                total.update(tally)
                if tally["touches"] or tally["faults"]:
                    print(f"{folder.name}, {latency} s, seed {seed}: {dict(tally)}", flush=True)
                if total["count"] >= given.count * share / len(folders):
                    break
        print(f"{latency} s", json.dumps(total), flush=True)


if __name__ == "__main__":
    main()
