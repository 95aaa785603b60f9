"""A room's body over PyBullet in simulated time, with the path follower as its agent."""

from table_robot.bases.base import CONTROL_PERIOD
from table_robot.control.common import TAKEOVER, BodySettings
from table_robot.control.room_body import RoomBody
from table_robot.geometry import Pose
from table_robot.task.file import load_task
from table_sim.physics.room_base import SimulatedBase


class RoomRig:
    """The agent answers `delay` periods after a result, with what `policy` makes of it."""

    def __init__(self, task="charger", start=None, lock_step=False, seed=0, threaded=False):
        self.task = task = load_task(task) if isinstance(task, str) else task
        self.world = world = SimulatedBase(task, seed)
        self.sent, drive = [], world.drive
        world.drive = lambda *velocity: (self.sent.append(velocity), drive(*velocity))
        settings = BodySettings(0.0 if lock_step else TAKEOVER)
        self.body = RoomBody(
            task, world, world.now, settings, lock_step=lock_step, threaded=threaded
        )
        self.body.arm()
        if start:
            self.body.place(Pose(*start))
        self.sent.clear()
        self.results, self.times, self._answers = [], [], {}
        self.policy, self.delay, self._lock_step = self.follow, 0, lock_step

    @property
    def pose(self):
        return self.world.read().odometry

    @property
    def speed(self):
        """Of the faster wheel."""
        reading = self.world.read()
        return abs(reading.linear) + abs(reading.angular) * self.world.limits.track / 2

    @property
    def outcomes(self):
        return [result.outcome.value for result in self.results if result.outcome.ends_episode]

    def follow(self, result):
        return self.body.navigator.follow(self.body.motion.state(), result.room.masked)

    def action(self, linear, angular=0.0):
        """The fastest action that goes this way."""
        targets = self.task.velocities.targets
        scores = [
            (v * linear if linear else -abs(v)) + (w * angular if angular else -abs(w))
            for v, w in targets
        ]
        return scores.index(max(scores))

    def put_box(self, x, y, length, width):
        """One that only the scanner knows of."""
        return self.world.scene.add_obstacle(Pose(x, y, 0.0), length, width)

    def period(self):
        body, world = self.body, self.world
        for result in body.tick():
            self.results.append(result)
            self.times.append(world.now())
            if not result.outcome.ends_episode and (action := self.policy(result)) is not None:
                self._answers[world.periods + self.delay] = action, result.step_id
        passes = body.busy or not self._lock_step
        if answer := self._answers.pop(world.periods, None):
            body.command(*answer)
        if passes:
            world.advance()

    def run(self, seconds):
        for _ in range(round(seconds / CONTROL_PERIOD)):
            self.period()

    def until(self, condition, seconds=120):
        for _ in range(round(seconds / CONTROL_PERIOD)):
            if condition():
                return
            self.period()
        raise AssertionError(f"waited in vain: {self.body.fault}, {self.body.why}, {self.outcomes}")


def crate_ahead(rig, gap):
    """Stand a box so far ahead of a robot that faces along x."""
    front = max(x for x, _ in rig.task.outline)
    return rig.put_box(rig.pose.x + front + gap + 0.15, rig.pose.y, 0.3, 0.3)


# Starts, from which the way ahead is free.
BEFORE_CHARGER, BEFORE_DESK = (2.0, 2.65, -1.5708), (3.35, 1.9, 1.5708)
ALONG_THE_BEDROOM = 0.6, 1.25, 0.0
