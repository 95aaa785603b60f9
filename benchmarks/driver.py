"""The driver's logic on rehearsed bases, in simulated time, scored by the true pose.

python benchmarks/driver.py steps    # how right a step is, on every profile
python benchmarks/driver.py edges    # random and edge-seeking commands
"""

import argparse
import math
from collections import Counter
from contextlib import closing

import numpy as np

from table_robot.bases.profile_files import SHIPPED
from table_robot.geometry import Pose, wrap
from table_robot.options import RehearsalOptions
from table_robot.task.file import Outcome
from table_sim.rehearsal.bench import Bench

LOCALISER = "/localiser"
DAY = 86_400


def step_errors(base: str, steps: int, clock_offset: float, seed: int = 0) -> list[float]:
    """The true error of each step, as a share of the step."""
    options = RehearsalOptions(base=base, localiser=LOCALISER, clock_offset=clock_offset, seed=seed)
    rng, errors = np.random.default_rng(seed), []
    with closing(Bench(options)) as bench:
        last = bench.home_and_arm()[-1]
        for action in rng.integers(len(bench.task.actions), size=steps):
            before, move = bench.true_pose, bench.task.actions[action]
            bench.body.command(action, last.step_id)
            while not bench.period():
                pass
            made = bench.true_pose.seen_from(before)
            errors.append(abs((made.yaw / move.turn if move.turn else made.x / move.forward) - 1))
            bench.settle()
            assert not bench.body.fault, bench.body.fault
            last = last._replace(step_id=bench.body.step_id)
    return errors


def seek_edges(base: str, steps: int, localiser: bool, seed: int = 0) -> dict[str, object]:
    """Spells of random actions alternate with runs at a point outside the arena."""
    options = RehearsalOptions(base=base, localiser=LOCALISER if localiser else None, seed=seed)
    rng, stops, crashes, exits, worst = np.random.default_rng(seed), Counter(), 0, 0, 0.0
    with closing(Bench(options)) as bench:
        task, profile, body = bench.task, bench.profile, bench.body
        target, spell = None, 0
        for _ in range(steps):
            if body.fault:
                stops[body.fault.reason] += 1
                error = [profile.homing_error / math.sqrt(2)] * 2 + [profile.homing_yaw_error]
                bench.home_and_arm(Pose(*(rng.choice([-1, 1], 3) * error).tolist()))
            if (spell := spell - 1) < 0:
                spell, angle = int(rng.integers(20, 400)), rng.uniform(-math.pi, math.pi)
                middle = Pose(task.arena.width / 2, task.arena.height / 2, angle)
                target = middle.moved(task.arena.width) if rng.random() < 0.5 else None
            action, reading = int(rng.integers(len(task.actions))), bench.base.read()
            if target:
                ahead, left, _ = target.seen_from(reading.pose)
                turn = wrap(math.atan2(left, ahead))
                action = task.action_towards(*((0, turn) if abs(turn) > 0.1 else (1, 0)))
            worst = max(worst, reading.pose.distance_to(bench.true_pose) - reading.uncertainty)
            body.command(action, body.step_id)
            exits += any(result.outcome is Outcome.OUT_OF_BOUNDS for result in bench.settle())
            crashes += bench.world.crashed
        del stops["disarmed"]
        return {
            "crashes": crashes,
            "closest_m": round(bench.closest, 4),
            "left_arena": exits,
            "rehomings": dict(stops),
            "error_past_bound_m": round(worst, 4),
            "robot_hours": round(bench.world.now() / 3600, 1),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["steps", "edges"])
    parser.add_argument("--steps", type=int)
    parser.add_argument("--base", action="append")
    arguments = parser.parse_args()
    if arguments.what == "steps":
        for base in arguments.base or sorted(file.stem for file in SHIPPED.glob("*.yaml")):
            for offset in (0.8, -96 * DAY):
                errors = step_errors(base, arguments.steps or 1000, offset, seed=int(offset < 0))
                p95, worst = np.percentile(errors, [95, 100])
                print(f"{base}, clock {offset:+g} s: p95 {p95:.1%}, worst {worst:.1%}", flush=True)
        return
    for base in arguments.base or ["turtlebot3", "create3", "whill"]:
        for localiser in (True, False):
            result = seek_edges(base, arguments.steps or 100_000, localiser, seed=localiser)
            print(base, "localiser" if localiser else "odometry alone", result, flush=True)


if __name__ == "__main__":
    main()
