"""The collision guard in PyBullet, against commands that mean harm, on real maps.

python benchmarks/rooms_guard.py FOLDER [--commands 20000] [--boxes 200] [--latency 0.1 0.3]

FOLDER is as for rooms.py. Each touch is printed with the map and the seed that repeat it.
"""

import argparse
import json
import math
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np

from bdpi_agent.cli.scenes import Scene
from rooms import maps_in, scenes_of
from table_robot.geometry import Pose
from table_robot.task.fit import gap
from table_robot.task.room_parts import Box
from table_robot.task.shapes import corners_of, gaps, hull, placed
from table_sim.envs.room import RoomEnv

EPISODE = 200  # commands
BOX_SIDES = 0.1, 0.3  # metres: a leg, and a bag
RAYS = np.exp(1j * np.linspace(0, math.tau, 72, endpoint=False))


def commands(env: RoomEnv, rng: np.random.Generator) -> Iterator[int]:
    """Spells of random actions, of one action held, and of making for a wall by what is allowed."""
    targets, outline = env.task.velocities.targets, hull(env.task.outline)
    swept = np.array([placed(outline, Pose(0.0, 0.0, 0.0).moved(*each)) for each in targets])
    while True:
        kind, held, (x, y, _) = rng.integers(4), rng.integers(len(targets)), env.world.read().pose
        ranges = env.world.scene.cast(np.full(len(RAYS), complex(x, y)), RAYS, 0.0, 4.0)
        ray = rng.choice(np.argsort(ranges)[: len(RAYS) // 2])
        wall = complex(x, y) + (ranges[ray] + 0.1) * RAYS[ray]
        corner = rng.integers(len(outline))
        for _ in range(rng.integers(5, 40)):
            if kind < 2:
                yield held if kind else rng.integers(len(targets))
                continue
            ahead, left, _ = Pose(wall.real, wall.imag, 0.0).seen_from(env.world.read().pose)
            distances = abs(swept[:, corner] - complex(ahead, left))
            distances[env.task.velocities.stop] += 1.0  # it would rather scrape along than stand
            yield np.where(env.action_masks(), distances, np.inf).argmin()


def seek_walls(env: RoomEnv, scene: Scene, seed: int) -> Counter:
    """One episode of such commands."""
    env.reset(seed=seed, options={"start": scene.start, "dock": scene.dock})
    tally, last = Counter(), scene.start
    for action in commands(env, np.random.default_rng(seed)):
        tally["masked"] += int(not env.action_masks()[action])
        *_, info = env.step(action)
        tally.update(commands=1, metres=last.distance_to(last := info["pose"]))
        tally["within_10_cm"] += gap(env.task, last, 0.1) < 0.099
        if "is_success" in info or tally["commands"] == EPISODE:
            return tally + Counter(touches=env.world.contacts, faults=bool(env.body.fault))


def box_in_the_way(env: RoomEnv, rng: np.random.Generator) -> Box | None:
    """One in the scanner's sight that the robot would hit within a second of its last chance.

    That chance allows for one scan, the latency, and braking at the task's accelerations.
    """
    task, reading, outline = env.task, env.world.read(), hull(env.task.outline)
    (linear, angular), limits = (reading.linear, reading.angular), task.velocities
    braking = max(abs(linear) / limits.acceleration, abs(angular) / limits.angular_acceleration)
    least = 1 / task.scanner.rate + task.latency + braking / 2
    times = np.arange(0, least + 1, 0.02)
    path = np.array([placed(outline, reading.pose.moved(linear * t, angular * t)) for t in times])
    for _ in range(20):
        side, at = rng.choice(BOX_SIDES), rng.choice(path[-1]) + complex(*rng.normal(0, 0.2, 2))
        box = Box(x=at.real, y=at.imag, yaw=rng.uniform(0, math.pi), length=side, width=side)
        apart = gaps(corners_of([box])[0], path)
        x, y, _ = box.pose.seen_from(reading.pose)
        seen = task.scanner.sees(math.atan2(y - task.scanner.y, x - task.scanner.x))
        if seen and apart[times <= least].min() > task.clearance and not apart.min():
            return box
    return None


def step_in(env: RoomEnv, scene: Scene, seed: int) -> Counter:
    """The robot holds one of its fastest commands, and goes on sending it when a box appears."""
    env.reset(seed=seed, options={"start": scene.start, "dock": scene.dock})
    rng, limits = np.random.default_rng(seed), env.task.velocities
    linear, angular = (rng.choice([min(v), 0.0, max(v)]) for v in (limits.linear, limits.angular))
    action, obstacle = limits.targets.index((linear, angular)), None
    for step in range(16):
        if step >= 5 and obstacle is None:
            at_speed = np.allclose(env.world.read()[3:5], (linear, angular), atol=0.01)
            if not (box := at_speed and box_in_the_way(env, rng)):
                return Counter(touches=env.world.contacts)
            obstacle = env.world.scene.add_obstacle(box.pose, box.length, box.width)
        if "is_success" in env.step(action)[-1]:
            break
    if obstacle is not None:
        env.world.scene.remove_obstacle(obstacle)
    return Counter(boxes=int(obstacle is not None), touches=env.world.contacts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--commands", type=int, default=20_000, help="for each latency")
    parser.add_argument("--boxes", type=int, default=200, help="for each latency")
    parser.add_argument("--latency", type=float, nargs="+", default=[0.1, 0.3])
    parser.add_argument("--seed", type=int, default=0, help="the first")
    given = parser.parse_args()
    folders = maps_in(given.folder)
    for latency in given.latency:
        totals = {"commands": Counter(), "boxes": Counter()}
        for share, folder in enumerate(folders, 1):
            scenes, task = scenes_of(folder, latency=latency)
            with RoomEnv(task) as env:
                for key, trial in (("commands", seek_walls), ("boxes", step_in)):
                    seeds = count(given.seed)
                    while totals[key][key] < getattr(given, key) * share / len(folders):
                        number = (seed := next(seeds)) // 4 % len(scenes)
                        totals[key] += (tally := trial(env, scenes[number], seed))
                        if tally["touches"]:
                            print(f"touch: {trial.__name__} {folder.name} {seed=} {latency=}")
        for key, total in totals.items():
            print(f"{latency} s, {key}", json.dumps({"touches": 0} | total), flush=True)


if __name__ == "__main__":
    main()
