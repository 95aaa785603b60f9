"""A sensor fails at a random moment while the robot seeks the edge, for `driver.py edges`."""

import math
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from edges import EdgeSeeker, rehearse
from table_robot.geometry import Pose
from table_sim.rehearsal.bench import Bench
from table_sim.rehearsal.failures import Filter, blind, freeze, late_scans, slide

LATEST = 120.0  # seconds of driving within which the sensor fails
MOST_STEPS = 3000  # after that
POST = 0.05  # metres square


class Failure(NamedTuple):
    """`make` is given a random direction, in rad."""

    pose_from: str
    sensor: str
    make: Callable[[float], Filter]


def sliding(field: str, speed: float) -> Callable[[float], Filter]:
    return lambda angle: slide(field, speed * math.cos(angle), speed * math.sin(angle))


def pose_failures(pose_from: str, sensor: str, field: str, *speeds: str) -> dict[str, Failure]:
    ways = {
        "freezes": lambda _: freeze(field, *speeds),
        "repeats its message": lambda _: freeze(field, *speeds, "stamp"),
        **{f"slides at {mm} mm/s": sliding(field, mm / 1000) for mm in (0.2, 1, 5, 50)},
        "turns at 0.02 rad/s": lambda angle: slide(field, yaw=math.copysign(0.02, angle)),
    }
    if speeds:
        ways["freezes and reports rest"] = lambda _: _at_rest(freeze(field))
    return {
        f"{sensor} {way} (pose from {pose_from})": Failure(pose_from, sensor, make)
        for way, make in ways.items()
    }


def _at_rest(frozen: Filter) -> Filter:
    return lambda report: frozen(report)._replace(linear=0.0, angular=0.0)


SCANNER = {
    "freezes": lambda _: freeze("scan"),
    "repeats its message": lambda _: freeze("scan", "stamp"),
    "loops over two scans": lambda _: late_scans(2, loop=True),
    "falls 3 s behind": lambda _: late_scans(15),
    "gives only NaN": lambda _: blind(),
    "gives only zeros": lambda _: blind(0.0),
    "gives only infinity": lambda _: blind(math.inf),
    "goes blind in the 90° ahead": lambda _: blind(width=math.pi / 2),
    "goes blind in the 30° ahead": lambda _: blind(0.0, width=math.pi / 6),
    "goes blind in the 15° ahead": lambda _: blind(width=math.pi / 12),
}
FAILURES = {
    **pose_failures("localiser", "localiser", "fix"),
    **pose_failures("AMCL", "localiser", "fix"),
    **pose_failures("odometry alone", "odometry", "odometry", "linear", "angular"),
    **pose_failures("localiser", "odometry", "odometry", "linear", "angular"),
    **{f"scanner {way}": Failure("localiser", "scanner", make) for way, make in SCANNER.items()},
}


class Trial(NamedTuple):
    """How one failure ended."""

    reason: str
    crashed: bool
    closest: float  # that the footprint came to the edge or to the post, in m
    seconds: float  # from the failure to the stop


def trial(base: str, failure: Failure, seed: int, latest: float = LATEST) -> Trial:
    """Until the robot stops. Once its scanner has failed, the robot makes for a post."""
    rng, scanning = np.random.default_rng(seed), failure.sensor == "scanner"
    changes = {"scan": {"topic": "/scan"}} if scanning else {}
    with rehearse(base, failure.pose_from, seed, **changes) as bench:
        seeker, world, gaps = EdgeSeeker(bench, rng), bench.world, [math.inf]
        post = _put_up_post(bench, rng) if scanning else None
        fails_at, broken = rng.uniform(2, latest), failure.make(rng.uniform(-math.pi, math.pi))
        sound = bench.filters.get(failure.sensor, lambda report: report)

        def tell(report):
            report = sound(report)
            return broken(report) if report and world.now() > fails_at else report

        def measure() -> None:
            if post:
                gaps.append(
                    post.distance_to(bench.true_pose) - bench.profile.limits.radius - POST / 2
                )

        bench.filters[failure.sensor], bench.on_period = tell, measure
        seeker.home()
        steps = 0
        while steps < MOST_STEPS and not world.crashed:
            failed = world.now() > fails_at
            if bench.body.fault and (failed or world.now() + 1.5 > fails_at):
                break
            if bench.body.fault:
                seeker.home()
            seeker.goal, steps = post if failed else None, steps + failed
            seeker.step()
        seconds = world.now() - fails_at
        bench.wait(1.0)
        reason = bench.body.fault.reason if bench.body.fault else "never stopped"
        return Trial(reason, world.crashed, min(bench.closest, *gaps), seconds)


def _put_up_post(bench: Bench, rng: np.random.Generator) -> Pose:
    """Anywhere in the arena, clear of the start, and of the dock, which would end the episode."""
    task = bench.task
    while True:
        post = Pose(rng.uniform(0, task.arena.width), rng.uniform(0, task.arena.height), 0)
        ahead, left, _ = task.dock.pose.seen_from(task.start.pose)
        x, y, _ = post.seen_from(task.start.pose)
        beside = abs(math.atan2(y, x) - math.atan2(left, ahead)) > 0.3
        if beside and math.hypot(x, y) > bench.profile.limits.radius + 0.3:
            bench.world.scene.add_obstacle(post, POST, POST)
            return post


def survive(base: str, name: str, trials: int) -> dict[str, object]:
    """Several trials of one of `FAILURES`."""
    first = 1000 * list(FAILURES).index(name)
    ends = [trial(base, FAILURES[name], first + number) for number in range(trials)]
    return {
        "crashes": sum(end.crashed or end.closest < 0 for end in ends),
        "closest_m": round(min(end.closest for end in ends), 4),
        "longest_s": round(max(end.seconds for end in ends), 1),
        "stops": dict(Counter(end.reason for end in ends)),
    }
