"""A bag's experience, for a given task: rewards and endings are worked out anew."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from bdpi.networks.base import Array
from bdpi.preprocessing.spaces import Spaces
from bdpi_agent.bags.contents import Contents
from bdpi_agent.bags.following import follow
from bdpi_agent.bags.placement import ORIGIN, arena_frame, ends_in_motion, is_placed_by_its_end
from bdpi_agent.bags.track import Track
from bdpi_agent.options import BagOptions
from bdpi_agent.runs.identity import differences
from bdpi_agent.training.steps import fits, reported_row, step_row
from table_robot.geometry import Pose
from table_robot.protocol.contract import StepFinder
from table_robot.task.file import AnyTask, Outcome, Task
from table_robot.task.observations import spaces_of
from table_robot.task.room import RoomTask

NO_DOCKING = "it is said to end docked, but no step enters the dock"
IN_MOTION = "the robot still moves at the end, so the dock is put where the recording stopped"
NO_ROOM_RESULTS = (
    "a room is learnt from the observations and masks on motion/result, which this bag lacks; "
    "odometry and scans alone will not do, so record with `bdpi sim` or `bdpi robot`"
)


class Step(NamedTuple):
    """In the arena's frame. `outcome` is as recorded, if it was."""

    before: Pose
    action: int
    after: Pose
    first: bool
    outcome: Outcome = Outcome.RUNNING


class Experience(NamedTuple):
    """Steps as the learner takes them; in words, what was left out and what is in doubt."""

    steps: Array
    poses: Array  # at which they began
    dockings: int
    left_out: list[str]
    warnings: list[str]


def experience(bag: Contents, task: AnyTask, options: BagOptions) -> Experience:
    """The recorded steps if the task still has their actions, or else steps along the path."""
    if isinstance(task, RoomTask):
        return _in_a_room(bag, task)
    if isinstance(bag.task, RoomTask):
        raise ValueError(f"{bag.path} was recorded in a room, so it has no steps in an arena")
    notes: list[str] = []
    if (numbers := _renumbering(bag, task)) is not None:
        steps: Iterable[Step] = _recorded_steps(bag, numbers, notes)
    else:
        steps = _followed_steps(bag.track, task, arena_frame(bag, task, options), options, notes)
    # The body may have known better than the pose does, from the dock's own signal.
    own = bag.task
    same_goal = isinstance(own, Task) and (own.arena, own.dock) == (task.arena, task.dock)
    trusted = numbers is not None and same_goal
    skipped: Counter[Outcome] = Counter()
    kept: Counter[Outcome] = Counter()
    poses = array("f")

    def rows() -> Iterator[tuple[object, ...]]:
        broken = False
        for before, action, after, first, outcome in steps:
            if not trusted:
                if (was := task.judge(before, 0)).terminal:
                    skipped[was], broken = skipped[was] + 1, True
                    continue
                now = task.judge(after, 0)
                outcome = now if now.terminal or outcome is not Outcome.TIMEOUT else outcome
            poses.extend(before)
            yield step_row(task, before, action, after, outcome, first or broken)
            kept[outcome], broken = kept[outcome] + 1, outcome.ends_episode

    table = np.fromiter(rows(), Spaces.of(*spaces_of(task)).step_dtype)
    places = {Outcome.DOCKED: "in the dock", Outcome.OUT_OF_BOUNDS: "outside the arena"}
    notes += [f"{count:,} steps that began {places[was]}" for was, count in skipped.items()]
    warnings = list(bag.warnings)
    if options.ends_docked and not kept[Outcome.DOCKED]:
        warnings.append(NO_DOCKING)
    elif is_placed_by_its_end(bag, options) and ends_in_motion(bag, task.dock):
        warnings.append(IN_MOTION)
    return Experience(table, np.reshape(poses, (-1, 3)), kept[Outcome.DOCKED], notes, warnings)


def why_no_room(bag: Contents, task: RoomTask) -> str:
    """Why nothing in the bag is experience of this task; empty if its steps are."""
    if not any(result.room for result in bag.results):
        return NO_ROOM_RESULTS
    if bag.task and (changes := differences(bag.task, task)):
        return f"it was recorded with another robot or other commands, where {changes}"
    return ""


def _in_a_room(bag: Contents, task: RoomTask) -> Experience:
    """The steps as the body reported them. They hold for any room and dock of the same robot."""
    if reason := why_no_room(bag, task):
        raise ValueError(f"{bag.path}: {reason}")
    spaces, finder = Spaces.of(*spaces_of(task)), StepFinder()
    results = [result for result in bag.results if fits(task, spaces, result)]
    pairs = [(found, result) for result in results if (found := finder.add(result))]
    rows = (reported_row(task, before, after, first) for (before, first), after in pairs)
    poses = np.reshape([before.pose for (before, _), _ in pairs], (-1, 3))
    dockings = sum(after.outcome is Outcome.DOCKED for _, after in pairs)
    unfit = len(bag.results) - len(results)
    notes = [f"{unfit:,} results whose observation or action is not this task's"] * bool(unfit)
    return Experience(np.fromiter(rows, spaces.step_dtype), poses, dockings, notes, bag.warnings)


def _renumbering(bag: Contents, task: Task) -> dict[int, int] | None:
    if not (bag.results and isinstance(bag.task, Task)):  # nothing else says what a number meant
        return None
    old, new = ([(a.forward, a.turn) for a in each.actions] for each in (bag.task, task))
    if old == new:
        return {number: number for number in range(len(new))}
    return dict(enumerate(map(new.index, old))) if set(old) <= set(new) else None


def _recorded_steps(bag: Contents, numbers: dict[int, int], notes: list[str]) -> Iterator[Step]:
    finder, unknown, broken = StepFinder(), 0, False
    for result in bag.results:
        if not (found := finder.add(result)):
            continue
        if known := result.action in numbers:
            action = numbers[result.action]
            yield Step(found[0].pose, action, result.pose, found[1] or broken, result.outcome)
        unknown, broken = unknown + (not known), not known
    if unknown:
        notes.append(f"{unknown:,} steps with an action that the recorded task does not have")


def _followed_steps(
    track: Track, task: Task, origin: Pose, options: BagOptions, notes: list[str]
) -> Iterator[Step]:
    notes += track.breaks()
    pieces, lost, elsewhere = track.pieces(), 0.0, 0
    placed = pieces[-1][0] if pieces and options.ends_docked else 0
    for frame, poses in pieces:
        if origin is not ORIGIN and frame != placed:
            elsewhere += len(poses)
            continue
        steps, metres = follow(poses, task)
        lost += metres
        for pose, action, first in steps:
            before, move = pose.seen_from(origin), task.actions[action]
            yield Step(before, action, before.moved(move.forward, move.turn), first)
    if elsewhere:
        notes.append(f"{elsewhere:,} poses beyond a jump, whose place in the arena is not known")
    if lost:
        notes.append(f"{lost:.2f} m that no action follows, such as reversing")
