"""The world and the body that the simulator node runs, in an arena or in a room."""

import time
from functools import partial

import numpy as np

from table_robot.control.body import Body
from table_robot.control.goals import Goal
from table_robot.geometry import Pose
from table_robot.options import SimulatorOptions
from table_robot.task.file import Outcome, Task
from table_robot.task.fit import gap, misfit
from table_robot.task.room import RoomTask
from table_robot.task.starts import draw_start
from table_sim.physics.world import World

DRAWS = 100


def _rng(options: SimulatorOptions) -> np.random.Generator:
    return np.random.default_rng([options.seed or 0, 1])  # apart from the world's


def _free_pose(task: RoomTask, rng: np.random.Generator) -> Pose:
    """The roomiest of some poses on the map or, without one, among the boxes."""
    if grid := task.map:
        rows, columns = np.nonzero(~grid.occupied)
        cells = rng.permutation(np.stack([columns, rows], axis=1))[:DRAWS] + 0.5
        poses = [Pose(*grid.origin).then(Pose(x, y, 0)) for x, y in cells * grid.resolution]
    else:
        middles = np.array([box.pose for box in task.obstacles] or [Pose(0, 0, 0)])
        poses = [Pose(*each) for each in rng.uniform(middles.min(0), middles.max(0), (DRAWS, 3))]
    pose = max(poses, key=partial(gap, task), default=Pose(0, 0, 0))
    if misfit(task, pose):
        raise ValueError("the simulator finds no place for the robot: give the task a dock")
    return Pose(*map(float, pose))


class ArenaSimulation:
    """The robot is put at a start for each episode."""

    def __init__(self, task: Task, options: SimulatorOptions) -> None:
        if options.serve or options.dock:
            raise ValueError("serve and dock need a task in a room, such as `bedroom`")
        self.world = World(task, options.seed or 0, options.slip, options.noise, options.gui)
        self.body = Body(task, self.world, self.world.now)
        self.body.next_start = partial(draw_start, task, options.start, _rng(options))

    def place(self, pose: Pose) -> None:
        """Begin an episode here."""
        if (outcome := self.body.task.judge(pose, 0)) is not Outcome.RUNNING:
            raise ValueError(f"the robot would be {outcome.value.replace('_', ' ')} there")
        self.body.start_at(pose)


class RoomSimulation:
    """The robot is put near a dock once, and from then on drives wherever it goes."""

    def __init__(self, task: RoomTask, options: SimulatorOptions) -> None:
        from table_robot.control.directors import direct  # an arena needs no Numba
        from table_robot.control.room_body import RoomBody
        from table_robot.localisation.dock_finder import DockFinder
        from table_robot.localisation.taught_docks import TaughtDocks
        from table_sim.physics.room_base import SimulatedBase

        taught = TaughtDocks(task, simulated=True)
        task = taught.added_to(task)
        world = SimulatedBase(task, options.seed or 0, options.slip, options.noise, options.gui)
        realtime, rng = options.realtime, _rng(options)
        body = RoomBody(task, world, world.now, lock_step=not realtime, threaded=realtime)
        body.locator = DockFinder(taught, world, lambda: body.task)
        self.world, self.body = world, body
        self._director = direct(body, world.now, options.serve, options.dock, rng)
        if not task.docks:
            body.place(_free_pose(task, rng))
            return
        first = options.dock or next(iter(task.docks))
        body.aim(Goal(first, task.docks[first]))
        while not body.navigator.ready:
            time.sleep(0.01)
        body.place(body.navigator.draw_start(rng))

    def place(self, pose: Pose) -> None:
        """A practising robot docks from here. A serving one waits to be asked."""
        if why := misfit(self.body.task, pose):
            raise ValueError(f"the robot does not fit there: {why}")
        self.body.place(pose)
        self._director.start_afresh("the robot was put elsewhere")

    def furnish(self, task: RoomTask) -> None:
        """Make other boxes solid, unless one lies on the robot."""
        pose = self.world.read().odometry
        touched = [task.charger_of(dock) for dock in task.docks.values() if dock.holds(pose)]
        known = [*self.body.task.solid_boxes, *touched]
        added = tuple(box for box in task.solid_boxes if box not in known)
        alone = task.model_copy(
            update={"obstacles": added, "keep_out": (), "docks": {}, "map": None}
        )
        if not gap(alone, pose):
            raise ValueError("a box cannot be put where the robot stands")
        self.world.set_task(task)
