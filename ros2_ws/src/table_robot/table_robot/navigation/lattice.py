"""The time to the goal from every pose near it, by a search of a state lattice.

The lattice has the goal's frame, and knows the outline at every heading. So a route can say that
the robot must turn round before it enters a corridor, which a route for a disc cannot.
"""

import math
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from table_robot.navigation import costmap
from table_robot.navigation.kernels import Array, Triple, compiled
from table_robot.navigation.robot_model import Goal, RobotModel, gap_to

CELL = 2 * costmap.CELL
HALF = round(costmap.RANGE / CELL)
SIZE = 2 * HALF + 1
TICK = 0.01  # seconds: the unit of a cost
UNREACHED, LONGEST = 65_535, 7_000  # in ticks
LONGEST_MOVE = 5  # cells
SLIP = 40.0  # seconds for each metre that a move goes sideways, as moves between cells must
SLACK = 600  # ticks by which a search for one pose goes on past it
GAP_UNIT = costmap.CELL / 10  # metres
NO_GAP = 100  # what a gap of zero is stored as
# What a second costs at a gap of so many times the clearance.
GAPS, WEIGHTS = (0, 1, 1.6, 2.4, 3.6, 6), (20, 8, 3, 1.7, 1.2, 1)


class Lattice(NamedTuple):
    """What depends on the robot alone. A move is listed under the heading that it ends at."""

    discs: Array  # [heading, disc, 3]: they cover the outline; x and y in cells, and the radius
    moves: Array  # [heading, move, 3]: the change in x, y and heading
    costs: Array  # [heading, move]
    weights: Array  # by stored gap, in sixteenths; zero deep inside an obstacle
    least_gap: int  # stored; a route may leave a pose with less, but not enter it
    pace: float  # the fewest ticks that a cell can take


class Field(NamedTuple):
    """[x, y, heading]: the ticks to the goal, and the move to make, by its heading and number."""

    ticks: Array
    moves: Array
    changes: Array  # the lattice's moves


@cache
def no_route() -> Field:
    """A field in which nothing is reached."""
    ticks = np.full((SIZE, SIZE, 1), UNREACHED, np.uint16)
    return Field(ticks, ticks, np.zeros((1, 1, 3), np.int32))


def lattice_for(robot: RobotModel) -> Lattice:
    """A long robot needs finer headings than a short one."""
    return _lattice(
        tuple(map(tuple, robot.corners.tolist())),
        tuple(map(tuple, robot.edges.tolist())),
        (robot.forward_speed, robot.reverse_speed, robot.turn_speed),
        robot.clearance,
    )


@lru_cache(maxsize=8)
def _lattice(
    corners: tuple[tuple[float, ...], ...],
    edges: tuple[tuple[float, ...], ...],
    speeds: Triple,
    clearance: float,
) -> Lattice:
    outline = np.array(corners) @ (1, 1j)
    headings = 48 if abs(outline).max() > 0.3 else 24
    centres, radii = _discs(outline, np.array(edges))
    turned = centres * np.exp(1j * math.tau / headings * np.arange(headings))[:, None]
    parts = np.broadcast_arrays(
        turned.real / costmap.CELL, turned.imag / costmap.CELL, radii / GAP_UNIT
    )
    longest = min(max(float(np.ptp(outline.real)) / CELL, 2.3), LONGEST_MOVE + 0.2)
    table = np.array([_moves(heading, headings, longest, speeds) for heading in range(headings)])
    gaps = (np.arange(256) - NO_GAP) * GAP_UNIT
    weights = np.interp(gaps / clearance, GAPS, WEIGHTS) * (gaps > -0.45 * radii.max())
    return Lattice(
        np.rint(np.stack(parts, -1)).astype(np.int32),
        table[..., :3].astype(np.int32),
        np.minimum(np.rint(table[..., 3] / TICK), LONGEST).astype(np.int32),
        np.rint(16 * weights).astype(np.int32),
        NO_GAP + round(0.8 * clearance / GAP_UNIT),
        CELL / max(speeds[:2]) / TICK,
    )


def _discs(outline: Array, edges: Array) -> tuple[Array, Array]:
    """Points along the sides, and discs inside that each touch the nearest side."""
    sides = zip(outline, np.roll(outline, -1), strict=True)
    rim = np.concatenate(
        [np.linspace(a, b, math.ceil(abs(b - a) / CELL), endpoint=False) for a, b in sides]
    )
    xs, ys = (
        np.linspace(v.min(), v.max(), 2 * math.ceil(np.ptp(v) / 0.2) + 1)
        for v in (outline.real, outline.imag)
    )
    inner = [(x + 1j * y, -gap_to(edges, x, y)) for x, y in product(xs, ys)]
    centres, radii = zip(*[disc for disc in inner if disc[1] > 1e-3], strict=True)
    return np.r_[rim, centres], np.r_[np.zeros(len(rim)), radii]


def _moves(heading: int, headings: int, longest: float, speeds: Triple) -> list[tuple[float, ...]]:
    """Two turns on the spot, and a short and a long move for each direction and each turn."""
    step, span = math.tau / headings, range(-LONGEST_MOVE, LONGEST_MOVE + 1)
    turn_time = step / speeds[2]
    moves: list[tuple[float, ...]] = [(0, 0, turn, turn_time) for turn in (-1, 1)]
    for turn, (sign, speed) in product((-1, 0, 1), ((1, speeds[0]), (-1, speeds[1]))):
        options = []
        for x, y in product(span, span):
            way = sign * complex(x, y) * CELL * np.exp(-1j * step * (heading - turn / 2))
            if way.real > 0 and abs(way) <= longest * CELL:
                slip = max(abs(way.imag) - way.real * step / 2, 0) + abs(way.imag) / 20
                time = max(abs(way) / max(speed, 1e-6), abs(turn) * turn_time) + SLIP * slip
                options.append(
                    (time / way.real + 1e-3 * abs(way), abs(way) / CELL, (x, y, turn, time))
                )
        short = min(option for option in options if option[1] < min(2.3, 0.7 * longest))
        moves += [short[2], min(option for option in options if option is not short)[2]]
    return moves


@compiled
def outline_gaps(distances: Array, discs: Array) -> Array:
    """[x, y, heading]: from the outline to the nearest obstacle, in `GAP_UNIT` above `NO_GAP`."""
    first, side = len(distances) // 2 - 2 * HALF, len(distances) // 2 + 1
    # Every other cell is a lattice's cell, so the four kinds are kept apart and read in runs.
    phases = np.zeros((2, 2, side, side + 32), np.int16)
    for i in range(len(distances)):
        for j in range(len(distances)):
            phases[i % 2, j % 2, i // 2, j // 2] = distances[i, j] + NO_GAP
    gaps, least = np.empty((SIZE, SIZE, len(discs)), np.uint8), np.empty(192, np.int16)
    for x in range(SIZE):
        for heading in range(len(discs)):
            least[:] = 255
            for disc in range(discs.shape[1]):
                i, j = first + 2 * x + discs[heading, disc, 0], first + discs[heading, disc, 1]
                a, b, c, d = (
                    np.uint64(i % 2),
                    np.uint64(j % 2),
                    np.uint64(i // 2),
                    np.uint64(j // 2),
                )
                radius = np.int16(discs[heading, disc, 2])
                for y in range(np.uint64(192)):
                    least[y] = min(least[y], np.int16(phases[a, b, c, d + np.uint64(y)] - radius))
            for y in range(SIZE):
                inside = math.sqrt((x - HALF) ** 2 + (y - HALF) ** 2) < HALF - LONGEST_MOVE + 2
                inside &= max(abs(x - HALF), abs(y - HALF)) <= HALF - LONGEST_MOVE
                gaps[x, y, heading] = max(least[y], 0) * inside
    return gaps


def open_approach(gaps: Array, lattice: Lattice, goal: Goal) -> None:
    """The goal can be entered however tight it is, and a charger along the dock's axis."""
    away = -np.sign(goal.charger_from).astype(int) * np.arange(4)
    usual = NO_GAP + 3 * (lattice.least_gap - NO_GAP)
    gaps[HALF + away, HALF, 0] = np.maximum(gaps[HALF + away, HALF, 0], usual)


@compiled
def search(gaps: Array, lattice: Lattice, start: tuple[int, int, int]) -> Field:
    """Search outwards from the goal: everywhere, or by A* as far as `start` if its x is not −1."""
    headings, gap, weights = gaps.shape[2], gaps.ravel(), lattice.weights
    ticks, chosen = np.full(gaps.size, UNREACHED, np.uint16), np.zeros(gaps.size, np.uint16)
    changes, costs, ahead = lattice.moves, lattice.costs, np.zeros(SIZE * SIZE, np.int32)
    for cell in range(len(ahead) * (start[0] >= 0)):
        ahead[cell] = lattice.pace * math.hypot(cell // SIZE - start[0], cell % SIZE - start[1])
    cells = changes[:, :, 0] * SIZE + changes[:, :, 1]
    target = (start[0] * SIZE + start[1]) * headings + start[2] if start[0] >= 0 else -1
    # A queue of buckets, each a linked list of (cell and heading, ticks, next entry).
    width = 16
    heads = np.full(2 * LONGEST // width, -1, np.int32)
    entries, used, free = np.empty((gaps.size, 3), np.int32), 1, -1
    middle = HALF * SIZE + HALF
    entries[0, 0], entries[0, 1], entries[0, 2] = middle << 6, 0, -1
    ticks[middle * headings], heads[0], last = 0, 0, LONGEST
    for bucket in range(len(heads)):
        while heads[bucket] >= 0 and bucket * width <= last:
            entry = heads[bucket]
            cell, heading, time = entries[entry, 0] >> 6, entries[entry, 0] & 63, entries[entry, 1]
            heads[bucket], entries[entry, 2], free = entries[entry, 2], free, entry
            node = cell * headings + heading
            if time > ticks[node]:
                continue
            if node == target:
                last = min(last, time + SLACK)
            weight, most = weights[gap[node]], 255 if gap[node] >= lattice.least_gap else gap[node]
            for move in range(costs.shape[1]):
                turned = heading - changes[heading, move, 2]
                turned += headings * ((turned < 0) - (turned >= headings))
                origin = cell - cells[heading, move]
                before = np.uint64(origin * headings + turned)
                own = weights[gap[before]]
                total = time + (costs[heading, move] * (weight + own) >> 5)
                if (total < min(ticks[before], last)) & (own > 0) & (gap[before] <= most):
                    ticks[before], chosen[before] = total, heading << 8 | move
                    if free < 0 and used == len(entries):
                        continue
                    new, place = (
                        free if free >= 0 else used,
                        max((total + ahead[origin]) // width, bucket),
                    )
                    free, used = (entries[free, 2], used) if free >= 0 else (-1, used + 1)
                    place = min(place, len(heads) - 1)
                    entries[new, 0], entries[new, 1] = origin << 6 | turned, total
                    entries[new, 2], heads[place] = heads[place], new
    return Field(ticks.reshape(gaps.shape), chosen.reshape(gaps.shape), changes)


def nearest_node(pose: Triple, headings: int) -> tuple[int, int, int]:
    """Of a pose in the goal's frame."""
    x, y = (min(max(round(value / CELL) + HALF, 0), SIZE - 1) for value in pose[:2])
    return x, y, round(pose[2] / math.tau * headings) % headings


def plan(
    grid: Array, lattice: Lattice, goal: Goal, start: Triple | None = None
) -> tuple[Field, Array]:
    """The field for a grid of obstacles, and the outline's gaps in it."""
    gaps = outline_gaps(costmap.distances(grid), lattice.discs)
    open_approach(gaps, lattice, goal)
    node = nearest_node(start, len(lattice.discs)) if start else (-1, -1, -1)
    return search(gaps, lattice, node), gaps
