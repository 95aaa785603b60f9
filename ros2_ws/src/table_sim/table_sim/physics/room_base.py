"""The base that a room's body drives in the simulator: it obeys late, and has a scanner."""

from collections import deque

from table_robot.bases.base import CONTROL_PERIOD, PlacedScan
from table_robot.geometry import Pose
from table_robot.task.room import RoomTask
from table_sim.physics.robots import Robot
from table_sim.physics.room_world import RoomWorld
from table_sim.sensors.scanner import Scanner, ScannerModel

KEPT_SCANS = 4


class SimulatedBase(RoomWorld):
    """A command comes into force after the task's latency, to the nearest control period."""

    located = True

    def __init__(
        self,
        task: RoomTask,
        seed: int = 0,
        slip: float = 0.0,
        noise: float = 0.0,
        gui: bool = False,
        robot: Robot | None = None,
    ) -> None:
        self.scanner, self._delay = task.scanner, round(task.latency / CONTROL_PERIOD)
        self._scans: deque[PlacedScan] = deque(maxlen=KEPT_SCANS)
        self._laser: Scanner | None = None
        super().__init__(task, seed, slip, noise, gui, robot)
        self.limits = self.limits.model_copy(update={"latency": task.latency})
        self._laser = Scanner(self, task.scanner, self.rng, ScannerModel.of(task.scanner))
        self._scan()

    def drive(self, linear: float, angular: float) -> None:
        self._command = linear, angular

    def advance(self) -> None:
        self._on_the_way.append(self._command)
        super().drive(*self._on_the_way.popleft())
        super().advance()
        self._scan_due -= CONTROL_PERIOD
        if self._scan_due < 1e-9:
            self._scan()

    def place(self, pose: Pose) -> bool:
        super().drive(0.0, 0.0)
        super().place(pose)
        self._on_the_way, self._scan_due = deque([(0.0, 0.0)] * self._delay), 0.0
        self._scans.clear()
        self._scan()
        return True

    def take_scans(self) -> list[PlacedScan]:
        """The scans since the last call, oldest first."""
        return [self._scans.popleft() for _ in range(len(self._scans))]

    def _scan(self) -> None:
        if self._laser:
            self._laser.rng, reading = self.rng, self.read()  # which an environment reseeds
            self._scans.append(
                PlacedScan(self.now(), self._laser.scan(), reading.odometry, reading.pose)
            )
            self._scan_due += 1 / self.scanner.rate
