"""A simulated robot that is put here and there, with a dock finder and wrong odometry."""

from table_robot.geometry import Pose
from table_robot.localisation.dock_finder import KEPT_SCANS, DockFinder
from table_robot.localisation.taught_docks import TaughtDocks
from table_robot.localisation.teaching import dock_here
from table_robot.task.file import load_task
from table_robot.task.room_parts import Box
from table_sim.physics.room_base import SimulatedBase

EXACT = Pose(0, 0, 0)
ODOMETRY_FRAME = Pose(-7.0, 2.0, 1.0)


def room_of(*boxes):
    """The small robot among boxes, each as x, y, length and width, with no map."""
    obstacles = tuple(Box(x=x, y=y, length=length, width=width) for x, y, length, width in boxes)
    return load_task("charger").model_copy(
        update={"map": None, "docks": {}, "obstacles": obstacles}
    )


class Pupil:
    def __init__(self, task):
        self.base = SimulatedBase(task)
        self.given, self.sought = task, ""
        self.restart()

    def restart(self):
        self.docks = TaughtDocks(self.given, simulated=True)
        self.task = self.docks.added_to(self.given)
        self.finder = DockFinder(self.docks, self.base, lambda: self.task)

    @property
    def doubt(self):
        return self.finder.doubt(self.sought)

    def locate(self, pose, error=EXACT, scans=1):
        """The corrected pose, where the localiser is out by `error`."""
        wrong = {"odometry": ODOMETRY_FRAME.then(pose), "pose": pose.then(error)}
        for _ in range(scans):
            self.base.place(pose)
            self.scan = self.base.take_scans()[-1]._replace(**wrong)
            found = self.finder.on_scan(self.scan, self.sought).pose
        self.reading = self.base.read()._replace(**wrong, uncertainty=max(map(abs, error)))
        return found

    def teach(self, name, pose, error=EXACT, details=None):
        self.locate(pose, error, KEPT_SCANS)
        views = self.finder.views_at_rest()
        self.docks.store(taught := dock_here(name, self.task, self.reading, views, details))
        self.finder.learn(taught, self.reading.odometry)
        self.task, self.sought = self.docks.added_to(self.task), name
        return self.task.docks[name]
