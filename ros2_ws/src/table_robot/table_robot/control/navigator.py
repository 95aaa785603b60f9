"""All that the body needs in a room: the guard, the route, the observation and the reward."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from table_robot.bases.base import LaserScan
from table_robot.control.velocities import Velocity
from table_robot.geometry import Pose
from table_robot.navigation import costmap, drift, observation, route, staging
from table_robot.navigation.follower import follow
from table_robot.navigation.kernels import FAR, Array, Pair, Triple
from table_robot.navigation.lattice import Field, no_route
from table_robot.navigation.planner import Planner
from table_robot.navigation.robot_model import Goal, Motion, RobotModel
from table_robot.safety import guard, scan_memory
from table_robot.safety.scan_memory import BEARINGS, ScannerModel
from table_robot.task.room import START_RANGE, RoomTask
from table_robot.task.room_parts import RoomDock, Scanner
from table_robot.task.room_spaces import NAMES

STILL = Pose(0.0, 0.0, 0.0)
RECHECK = 0.6  # share of the margin that a running command must keep, so that noise stops none
SHIFT, TURN = 0.1, 0.05  # in m and rad: a goal that has moved further is planned for again
BOXES_WITHIN = 2.0  # metres that the robot may drive before the boxes near it are chosen again
CLEAR = 0.35  # metres from a dock at which a small robot is clear of it
PASSABLE = 1.6  # times the clearance: the gap on each side with which the guard leaves a way open
DRIFT_NOISE = 0.05  # radians a metre, which the estimate may show for a base that drives straight
KEPT_PLANS = 6  # of about 8 MB each


class RobotState(NamedTuple):
    """What the body knows of the robot at one moment."""

    pose: Pose  # the best estimate in the map's frame
    odometry: Pose  # smooth, in any frame
    measured: Velocity
    commanded: Velocity
    in_flight: Pose  # commanded, but not yet shown by odometry
    uncertainty: float = 0.0  # metres by which `pose` may be wrong; the task's boxes grow by it
    expected: Velocity = Velocity()  # the command that `measured` should now show


class Percept(NamedTuple):
    """What the agent is given. Braking is never masked."""

    observation: Array
    masked: Array


class Navigator:
    """With `wait`, searches are done within the calls, so a seed repeats. Otherwise none blocks."""

    def __init__(
        self, task: RoomTask, scanner: Scanner, wait: bool = True, targets: Sequence[Pair] = ()
    ) -> None:
        """`targets` are the actions' velocities, if the base cannot make those of the task."""
        self.task, self._mounting, self._wait = task, scanner, wait
        self._robot = RobotModel.of(task)
        if targets:
            self._robot = self._robot._replace(targets=np.array(targets, float))
        self._scanner = ScannerModel.of(scanner, self._robot)
        self._memory = np.zeros(1, scan_memory.MEMORY).view(np.recarray)[0]
        self._drift_sums = np.zeros(drift.SUMS)
        self._margin = task.clearance
        self._planner: Planner | None = None
        self._next_planner: Planner | None = None
        self._planners: dict[RoomDock, Planner] = {}  # the newest last
        self._aim_at(RoomDock(x=0, y=0, yaw=0))
        self.forget()

    @property
    def ready(self) -> bool:
        """Whether a route to the goal has been searched for."""
        return bool(self._planner and self._planner.ready)

    @property
    def clear_distance(self) -> float:
        """Metres from a dock at which the robot is clear of it."""
        return max(CLEAR, self._robot.radius)

    def warm_up(self) -> None:
        """Compile the kernels, or load them from the cache."""
        twin = Navigator(self.task, self._mounting)
        state = RobotState(STILL, STILL, Velocity(), Velocity(), STILL)
        twin.set_goal(RoomDock(x=0, y=0, yaw=0))
        twin.on_scan(LaserScan(np.ones(BEARINGS), 0.0, scan_memory.STEP), STILL, STILL)
        twin.follow(state, twin.sense(state).masked)
        twin.reward(state, state, twin.allows(0, state, 0.1))
        twin.route(STILL)
        twin.way_out()
        route.least_gaps(no_route(), np.zeros((1, 1, 1), np.uint8), np.zeros((0, 3)))

    def forget(self) -> None:
        """Drop all that the scans have shown: the robot was moved, or its odometry jumped."""
        scan_memory.forget(self._memory, self._scanner)
        self._scanned_at: Pose | None = None
        self._unmapped: tuple[Pose, Array] | None = None  # the newest scan, for the planner
        self._drift_sums[:] = 0
        if self._planner:
            self._planner.forget()

    def remember(self, other: "Navigator") -> None:
        """Take over what the guard of the same robot has seen, which may now be out of sight."""
        if other._mounting == self._mounting:
            self._memory, self._scanned_at = other._memory, other._scanned_at
            self._margin, self._drift_sums = other._margin, other._drift_sums

    def on_scan(
        self,
        scan: LaserScan,
        odometry: Pose,
        pose: Pose,
        unseen: Sequence[tuple[float, float]] = (),
    ) -> None:
        """Take a scan, with the poses of its own time. Its `unseen` sectors count as blind."""
        blind = self._scanner.blind | scan_memory.bearings_in(unseen)
        ranges = scan_memory.by_bearing(scan, self._mounting.yaw, blind)
        moved = _plain(odometry.seen_from(self._scanned_at or odometry))
        scan_memory.remember(self._memory, self._scanner._replace(blind=blind), moved, ranges)
        self._scanned_at, self._unmapped = odometry, (pose, ranges)
        # A corner may stand out between two beams by half the gap between them.
        wider = max(abs(scan.angle_increment) - scan_memory.STEP, 0)
        self._margin = self.task.clearance + wider * self._robot.radius / 2

    def set_goal(self, goal: RoomDock) -> None:
        """Plan for a dock, or for any other pose."""
        if self.task.hide_map or not (planner := self._planners.pop(goal, None)):
            planner = Planner(self.task, self._robot, goal, self._wait)
        planner.forget()
        self._planners = dict([*self._planners.items(), (goal, planner)][-KEPT_PLANS:])
        self._planner = planner
        self._next_planner = None
        self._aim_at(goal)

    def move_goal(self, goal: RoomDock) -> None:
        """Follow a goal that has moved a little. The route moves with it, until a new one."""
        assert self._planner
        x, y, yaw = goal.pose.seen_from(self._planner.dock.pose)
        if not self._next_planner and (math.hypot(x, y) > SHIFT or abs(yaw) > TURN):
            self._next_planner = Planner(self.task, self._robot, goal, self._wait)
        if self._next_planner and self._next_planner.ready:
            self._planner, self._next_planner = self._next_planner, None
        if goal != self._dock:
            self._aim_at(goal)

    def sense(self, state: RobotState) -> Percept:
        """Call it once a step."""
        velocities = _pair(state.expected), _pair(state.measured)
        drift.update_drift(self._robot, self._drift_sums, *velocities)
        motion, points = self._surroundings(state)
        if self._planner:
            if self._unmapped:
                (pose, ranges), self._unmapped = self._unmapped, None
                at = pose.then(Pose(self._scanner.x, self._scanner.y, 0.0))
                self._planner.add_scan(self._local(at), ranges, state.uncertainty)
            self._planner.update(motion.pose)
        actions = len(self._robot.targets)
        percept = Percept(np.empty(len(NAMES) + actions, np.float32), np.empty(actions, bool))
        observation.sense(
            self._robot, self._goal, self._field, motion, points, self._margin, *percept
        )
        return percept

    def reward(self, before: RobotState, after: RobotState, docked: bool) -> float:
        """Of the step between two states, by the route as it now stands."""
        motions = self._motion(before), self._motion(after)
        return float(
            observation.reward(self._robot, self._goal, self._field, *motions, bool(docked))
        )

    def allows(self, action: int, state: RobotState, seconds: float) -> bool:
        """Whether a running command may go on for so long, and then brake."""
        masked = np.empty(len(self._robot.targets), bool)
        limits = max(float(seconds), 0.0), RECHECK * self._margin
        guard.mask_actions(self._robot, self._goal, *self._surroundings(state), *limits, masked)
        return not masked[action]

    def follow(self, state: RobotState, masked: Array) -> int:
        """The plain path follower's action."""
        masked = np.array(masked, bool)
        return int(follow(self._robot, self._goal, self._field, self._motion(state), masked))

    def seconds_to_go(self, pose: Pose) -> float:
        """The route's cost, in which a tight place counts for more; infinite if there is none."""
        seconds = route.seconds_to_go(self._field.ticks, self._local(pose))
        return float(seconds) if seconds < FAR else math.inf

    def route(self, pose: Pose) -> list[Pose]:
        """From a pose to the goal, in the map's frame."""
        poses = np.empty((route.LONGEST_ROUTE, 3))
        count = route.trace(self._field, self._local(pose), poses)
        return [self._dock.pose.then(Pose(*each)) for each in poses[:count].tolist()]

    def draw_start(self, rng: np.random.Generator) -> Pose:
        """A pose for an episode to begin at, from which the task's map has a route to the goal.

        That route is wide enough for the guard, if any is.
        """
        assert self._planner
        survey, clearance = self._planner.survey, self.task.clearance
        for distances in (START_RANGE, (0.3, START_RANGE[0])):
            starts = route.draw_starts(*survey, route.START_GAP * clearance, distances, 1, rng)
            passable = starts[route.least_gaps(*survey, starts) >= PASSABLE * clearance]
            for start in (passable if len(passable) else starts).tolist():
                return self._dock.pose.then(Pose(*start))
        raise ValueError(
            f"the robot has no way into the dock at ({self._dock.x:g}, {self._dock.y:g})"
        )

    def way_out(self) -> Pose:
        """The nearest pose that is clear of the goal, with room to turn if there is any."""
        assert self._planner
        distance = self.clear_distance
        found = route.way_out(*self._planner.survey, 3 * self.task.clearance, distance)
        back = distance if self._goal.charger_from < 0 else -distance
        return self._dock.pose.then(Pose(*(found or (back, 0.0, 0.0))))

    def staging_pose(self, dock: RoomDock, start: Pose) -> Pose | None:
        """Where to drive first, for a dock that has no route from `start`. It takes a while."""
        return staging.staging_pose(self.task, self._robot, dock, start)

    @property
    def _field(self) -> Field:
        planner = self._planner
        return planner.field if planner and planner.ready and planner.field else no_route()

    def _aim_at(self, dock: RoomDock) -> None:
        self._dock, self._goal = dock, Goal.of(self.task, dock)
        self._boxes_round: Pose | None = None

    def _local(self, pose: Pose) -> Triple:
        return _plain(pose.seen_from(self._dock.pose))

    def _motion(self, state: RobotState, least_drift: float = 0.0) -> Motion:
        veer = drift.drift_of(self._robot, self._drift_sums)
        veer = veer if abs(veer) >= least_drift else 0.0
        in_flight = drift.drifted(_plain(state.in_flight), veer)
        velocities = _pair(state.measured), _pair(state.commanded)
        return Motion(self._local(state.pose), in_flight, *velocities, veer)

    def _surroundings(self, state: RobotState) -> tuple[Motion, Array]:
        if not self._boxes_round or state.pose.distance_to(self._boxes_round) > BOXES_WITHIN:
            self._boxes_round, reach = state.pose, BOXES_WITHIN + 2 * self._scanner.reach
            middle = self._local(state.pose)
            self._forbidden = costmap.forbidden_points(self.task, self._dock, middle, reach)
        motion, since = (
            self._motion(state),
            state.odometry.seen_from(self._scanned_at or state.odometry),
        )
        known = self._memory, _plain(since), self._forbidden, float(state.uncertainty)
        points = guard.gather(self._robot, self._goal, motion.pose, *known)
        growth = -points[guard.LEEWAY]
        if ((growth > 0) & (points[guard.GAP] < growth + 2 * self._margin)).any():
            # Within a grown box no point may come nearer, so a mere doubt would bar every way out.
            motion = self._motion(state, DRIFT_NOISE)
        return motion, points


def _plain(pose: Pose) -> Triple:
    return float(pose.x), float(pose.y), float(pose.yaw)


def _pair(velocity: Velocity) -> Pair:
    return float(velocity.linear), float(velocity.angular)
