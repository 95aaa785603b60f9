"""The driver's logic on rehearsed bases, in simulated time, scored by the true pose.

python benchmarks/driver.py steps                   # how right a step is, on every profile
python benchmarks/driver.py edges                   # random and edge-seeking commands
python benchmarks/driver.py edges --sensors honest  # only the stops of a robot that is sound
python benchmarks/driver.py edges --sensors failing # only with sensors that freeze, slide or blind
"""

import argparse
from contextlib import closing

import numpy as np

from edges import HONEST, LOCALISER, seek_edges
from sensor_failures import FAILURES, survive
from table_robot.bases.profile_files import SHIPPED
from table_robot.options import RehearsalOptions
from table_sim.rehearsal.bench import Bench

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["steps", "edges"])
    parser.add_argument("--steps", type=int)
    parser.add_argument("--base", action="append")
    parser.add_argument("--sensors", choices=["honest", "failing"])
    parser.add_argument("--only", default="", help="the cases whose name holds this text")
    parser.add_argument("--trials", type=int, default=10, help="of each failure")
    arguments = parser.parse_args()
    if arguments.what == "steps":
        for base in arguments.base or sorted(file.stem for file in SHIPPED.glob("*.yaml")):
            for offset in (0.8, -96 * DAY):
                errors = step_errors(base, arguments.steps or 1000, offset, seed=int(offset < 0))
                p95, worst = np.percentile(errors, [95, 100])
                print(f"{base}, clock {offset:+g} s: p95 {p95:.1%}, worst {worst:.1%}", flush=True)
        return
    for base in arguments.base or ["turtlebot3", "create3", "whill"]:
        for name in HONEST if arguments.sensors != "failing" else ():
            if arguments.only in name:
                print(base, name, seek_edges(base, arguments.steps or 100_000, name), flush=True)
        for name in FAILURES if arguments.sensors != "honest" else ():
            if arguments.only in name:
                print(base, name, survive(base, name, arguments.trials), flush=True)


if __name__ == "__main__":
    main()
