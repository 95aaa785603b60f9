"""Docking on request through the driver, on rehearsed bases, scored by the true pose.

python benchmarks/serving.py requests turtlebot3 --count 200   # the localiser is out by 10 cm
python benchmarks/serving.py requests whill --count 100        # so many at each dock
python benchmarks/serving.py requests whill --chair            # a box is moved after teaching
python benchmarks/serving.py unattended turtlebot3 --count 500 # odometry and the scanner alone
python benchmarks/serving.py failures whill --count 5          # so many trials of each failure

All of them run in simulated time. `serving_ros.py` runs in real time.
"""

import argparse
import math
from collections import Counter
from statistics import median

import numpy as np

from serving_failures import survive
from serving_rooms import TASKS, is_parked, move_chair, rehearse
from table_robot.task.file import Outcome
from table_sim.rehearsal.room_bench import RoomBench

LOCALISER_ERROR, DRIFT = 0.1, 0.02
MOVED_EVERY, TOLD_EVERY = 2, 10  # requests
STUCK = 600.0  # seconds without a docking, after which a robot would need a person


class Score:
    """Of the dockings at one dock."""

    def __init__(self, bench: RoomBench) -> None:
        self._bench, self._contacts = bench, bench.world.contacts
        self.ends: Counter[str] = Counter()
        self._parked: list[tuple[float, float, float]] = []

    def add(self, dock: str, error: str, seconds: float, detail: str = "") -> None:
        """Count a docking that has just ended."""
        bench = self._bench
        x, y, yaw = bench.true_pose.seen_from(bench.task.docks[dock].pose)
        end = error or ("docked" if is_parked(bench, dock) else "said to be docked, and is not")
        self.ends[end] += 1
        if end == "docked":
            self._parked.append((seconds, math.hypot(x, y), abs(yaw)))
        else:
            print(f"  {dock}: {end} at ({x:.3f}, {y:.3f}, {yaw:.3f}) {detail}", flush=True)
            print(f"    boxes: {bench.task.obstacles}")
        if self.ends.total() % TOLD_EVERY == 0:
            print(f"  so far at {dock}: {self}", flush=True)

    def __str__(self) -> str:
        seconds, distances, angles = zip(*self._parked or [(math.nan,) * 3], strict=True)
        return (
            f"{dict(self.ends)} of {self.ends.total()}, "
            f"{self._bench.world.contacts - self._contacts} contacts, "
            f"median {median(seconds):.1f} s, "
            f"worst {max(distances):.3f} m and {max(angles):.3f} rad"
        )


def requests(base: str, controller: str, count: int, seed: int, chair: bool, only: str) -> None:
    """Each dock is taught once. The robot is then put 1 to 3 m away, and asked, again and again."""
    rng = np.random.default_rng(seed)
    with rehearse(base, controller, {}, seed=seed, localiser_error=LOCALISER_ERROR) as bench:
        for dock in (name for name in bench.task.docks if only in name):
            if chair:
                move_chair(bench, dock, rng)
            bench.teach(dock)
            score = Score(bench)
            for number in range(count):
                if chair and number % MOVED_EVERY == 0:
                    move_chair(bench, dock, rng)
                bench.carry_to(bench.draw_start(dock))
                request = bench.finish(bench.server.dock(dock))
                score.add(dock, request.error, request.seconds, request.detail)
            print(f"{base}, {dock}: {score}", flush=True)


def unattended(base: str, controller: str, count: int, seed: int) -> None:
    """The robot practises, and nobody touches it once its docks have been taught."""
    changes = {"localiser": "off", "drift": DRIFT}
    with rehearse(base, controller, changes, seed=seed, drift=DRIFT) as bench:
        for dock in bench.task.docks:
            bench.teach(dock)
        bench.practise()
        score, world = Score(bench), bench.world
        began = docked_at = world.now()
        while score.ends.total() < count and not bench.body.fault:
            for result in bench.period():
                if result.outcome is Outcome.START:
                    began = world.now()
                elif result.outcome.ends_episode and (dock := bench.body.episode.goal.name):
                    error = "" if result.outcome is Outcome.DOCKED else result.outcome.value
                    score.add(dock, error, world.now() - began)
                    docked_at = docked_at if error else world.now()
            if world.now() > docked_at + STUCK:
                break
        print(f"{base}: {score}, in {world.now() / 3600:.1f} h, stopped by {bench.body.fault}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["requests", "unattended", "failures"])
    parser.add_argument("base", choices=TASKS)
    parser.add_argument("--controller", default="policy", help="or `follower`, or a model")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--chair", action="store_true")
    parser.add_argument(
        "--only", default="", help="the docks or failures whose name holds this text"
    )
    given = parser.parse_args()
    if given.what == "requests":
        requests(given.base, given.controller, given.count, given.seed, given.chair, given.only)
    elif given.what == "unattended":
        unattended(given.base, given.controller, given.count, given.seed)
    else:
        survive(given.base, given.only, given.count, given.seed)


if __name__ == "__main__":
    main()
