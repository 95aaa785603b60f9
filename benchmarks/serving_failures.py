"""A sensor fails while the robot makes for the walls, for `serving.py failures`."""

import math
from collections import Counter
from collections.abc import Callable

import numpy as np

from serving_rooms import rehearse
from table_robot.protocol.contract import Result
from table_robot.task.fit import gap
from table_sim.rehearsal.failures import (
    Filter,
    blind,
    freeze,
    freeze_sector,
    held_up,
    late_scans,
    mounted_wrongly,
    slide,
)
from table_sim.rehearsal.room_bench import RoomBench

LATEST, WATCHED = 5.0, 9.0  # seconds within which the sensor fails, and that are watched after that
FAILURES: dict[str, Callable[[], Filter]] = {
    "scanner is sound": lambda: lambda report: report,
    "scanner freezes": lambda: freeze("scan"),
    "scanner loops over three scans": lambda: late_scans(3, loop=True),
    "scanner freezes in the 90° ahead": lambda: freeze_sector(math.pi / 2),
    "scanner is 0.3 s late, and says so": lambda: held_up(3),
    "scanner is 2 s late, and says so": lambda: held_up(20),
    "scanner is 0.3 s late, with fresh stamps": lambda: late_scans(4),
    "scanner is 1 s late, with fresh stamps": lambda: late_scans(11),
    "scanner gives only NaN": blind,
    "scanner gives only infinity": lambda: blind(math.inf),
    "scanner gives NaN in the 90° ahead": lambda: blind(width=math.pi / 2),
    "scanner gives zeros in the 30° ahead": lambda: blind(0.0, width=math.pi / 6),
    "scanner gives infinity in the 90° ahead": lambda: blind(math.inf, width=math.pi / 2),
    "scanner is turned by 20°": lambda: mounted_wrongly(math.radians(20)),
    "scanner is turned by 90°": lambda: mounted_wrongly(math.pi / 2),
    "scanner is turned by 180°": lambda: mounted_wrongly(math.pi),
    "scanner is upside down": lambda: mounted_wrongly(upside_down=True),
    "odometry freezes": lambda: freeze("odometry", "linear", "angular"),
    "odometry slides at 5 cm/s": lambda: slide("odometry", 0.05),
    "localiser slides at 20 cm/s": lambda: slide("correction", 0.2),
}


def trial(bench: RoomBench, name: str, rng: np.random.Generator) -> tuple[str, bool, float]:
    """Why the robot stopped, whether it touched anything, and the gap at which it ended."""
    bench.filters.clear()
    dock, targets = next(iter(bench.task.docks)), np.array(bench.task.velocities.targets)
    top = targets.max(axis=0)
    wish = top * (1.0 if rng.random() < 0.8 else -1.0, rng.choice([0, 0, -0.3, 0.3]))

    def seek(result: Result) -> int:
        distances = np.abs((targets - wish) / top).sum(axis=1)
        return int(np.where(result.room.masked, np.inf, distances).argmin())

    bench.carry_to(bench.draw_start(dock))
    bench.agent, contacts = seek, bench.world.contacts
    before = rng.random() < 0.25  # it has failed already when the robot sets off
    if not before:
        bench.server.dock(dock)
        bench.wait(rng.uniform(0, LATEST))
    bench.filters[name.split()[0]] = FAILURES[name]()
    if before:
        bench.wait(3.0)
        bench.server.dock(dock)
    until = bench.world.now() + WATCHED
    while not bench.body.fault and bench.world.now() < until:
        bench.period()
    reason = bench.body.fault.reason if bench.body.fault else "none"
    bench.server.cancel()
    bench.wait(0.6)
    ended = reason, bench.world.contacts > contacts, gap(bench.task, bench.true_pose)
    bench.filters.clear()
    bench.wait(2.5)
    bench.base.home()
    return ended


def survive(base: str, only: str, trials: int, seed: int) -> None:
    """Print how the trials of each failure have ended."""
    for name in (name for name in FAILURES if only in name):
        rng = np.random.default_rng([seed, list(FAILURES).index(name)])
        with rehearse(base, "follower", {}, seed=int(rng.integers(2**31))) as bench:
            reasons, touched, gaps = zip(
                *(trial(bench, name, rng) for _ in range(trials)), strict=True
            )
        ended = f"{sum(touched)} of {trials} touched, least gap {min(gaps):.3f} m"
        print(f"{base}, {name}: {ended}, stops {dict(Counter(reasons))}", flush=True)
