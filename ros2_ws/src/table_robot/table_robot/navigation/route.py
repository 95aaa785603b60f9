"""Reading a searched lattice: the time to the goal, the way there, and poses to start from."""

import math

import numpy as np

from table_robot.navigation.kernels import FAR, Array, Triple, compiled
from table_robot.navigation.lattice import (
    CELL,
    GAP_UNIT,
    HALF,
    NO_GAP,
    SIZE,
    TICK,
    UNREACHED,
    Field,
)

STEEPEST = 300  # ticks by which neighbouring nodes are taken to differ at most
LONGEST_START = 4_000  # ticks
LONGEST_ROUTE = 400  # poses
START_GAP = 2.2  # times the clearance


@compiled
def seconds_to_go(ticks: Array, pose: Triple) -> float:
    """Interpolated between the eight nodes round a pose; `FAR` if none of them is reached."""
    headings = ticks.shape[2]
    x, y, turn = pose[0] / CELL + HALF, pose[1] / CELL + HALF, pose[2] / math.tau * headings
    if not (0 <= x < SIZE - 1 and 0 <= y < SIZE - 1):
        return FAR
    i, j, k = int(x), int(y), math.floor(turn)
    x, y, turn, k = x - i, y - j, turn - k, k % headings
    above, least, total = k + 1 if k + 1 < headings else 0, UNREACHED, 0.0
    for n in range(8):
        least = min(least, ticks[i + (n & 1), j + (n >> 1 & 1), above if n & 4 else k])
    for n in range(8):
        share = (x if n & 1 else 1 - x) * (y if n & 2 else 1 - y) * (turn if n & 4 else 1 - turn)
        total += share * min(
            ticks[i + (n & 1), j + (n >> 1 & 1), above if n & 4 else k], least + STEEPEST
        )
    return total * TICK if least < UNREACHED else FAR


@compiled
def trace(field: Field, pose: Triple, poses: Array) -> int:
    """Fill [node, 3] with the route from a pose, as far as there is room; return the count."""
    ticks, headings = field.ticks, field.ticks.shape[2]
    if seconds_to_go(ticks, pose) >= FAR:
        return 0
    u, v, turn = pose[0] / CELL + HALF, pose[1] / CELL + HALF, pose[2] / math.tau * headings
    x = y = heading = 0
    best = FAR * UNREACHED
    for n in range(8):  # the nearest node, unless another is far better
        i, j, k = int(u) + (n & 1), int(v) + (n >> 1 & 1), math.floor(turn) + (n >> 2)
        score = ticks[i, j, k % headings] + STEEPEST * (abs(i - u) + abs(j - v) + abs(k - turn))
        if score < best:
            best, x, y, heading = score, i, j, k % headings
    for count in range(len(poses)):
        poses[count, 0], poses[count, 1] = (x - HALF) * CELL, (y - HALF) * CELL
        poses[count, 2] = heading * math.tau / headings
        if not ticks[x, y, heading]:
            return count + 1
        heading, move = divmod(int(field.moves[x, y, heading]), 256)
        x, y = x + field.changes[heading, move, 0], y + field.changes[heading, move, 1]
    return len(poses)


def draw_starts(
    field: Field,
    gaps: Array,
    gap: float,
    distances: tuple[float, float],
    count: int,
    rng: np.random.Generator,
) -> Array:
    """[start, 3]: poses with a route, so far from the goal, and with such a gap.

    It draws often enough to find `count` of them in most rooms, and returns all that it finds.
    """
    radii = np.sqrt(rng.uniform(distances[0] ** 2, distances[1] ** 2, 40 * count + 4000)) / CELL
    places = HALF * (1 + 1j) + radii * np.exp(1j * math.tau * rng.random(len(radii)))
    turns, headings = rng.uniform(-math.pi, math.pi, len(radii)), gaps.shape[2]
    xs, ys, ks = places.real, places.imag, turns / math.tau * headings
    good = np.ones(len(radii), bool)
    for dx, dy, dk in np.ndindex(2, 2, 2):
        node = xs.astype(int) + dx, ys.astype(int) + dy, (np.floor(ks).astype(int) + dk) % headings
        good &= (field.ticks[node] <= LONGEST_START) & (gaps[node] >= NO_GAP + gap / GAP_UNIT)
    return np.c_[(xs - HALF) * CELL, (ys - HALF) * CELL, turns][good]


@compiled
def least_gaps(field: Field, gaps: Array, starts: Array) -> Array:
    """In m: from the outline to the nearest obstacle, along the route from each start."""
    least, route = np.full(len(starts), np.inf), np.empty((LONGEST_ROUTE, 3))
    for i in range(len(starts)):
        for x, y, yaw in route[: trace(field, (starts[i, 0], starts[i, 1], starts[i, 2]), route)]:
            heading = round(yaw / math.tau * gaps.shape[2])
            gap = gaps[round(x / CELL) + HALF, round(y / CELL) + HALF, heading]
            least[i] = min(least[i], (np.int64(gap) - NO_GAP) * GAP_UNIT)
    return least


def way_out(field: Field, gaps: Array, gap: float, distance: float) -> Triple | None:
    """The quickest pose to reach that is so far from the goal, with room to turn if any has it."""
    x, y = (np.indices((SIZE, SIZE)) - HALF) * CELL
    wide = gaps >= NO_GAP + gap / GAP_UNIT
    for fits in (wide.all(2, keepdims=True), wide):
        ticks = np.where(fits & (np.hypot(x, y) >= distance)[..., None], field.ticks, UNREACHED)
        i, j, k = np.unravel_index(ticks.argmin(), ticks.shape)
        if ticks[i, j, k] <= LONGEST_START:
            return float(x[i, j]), float(y[i, j]), float(k * math.tau / gaps.shape[2])
    return None
