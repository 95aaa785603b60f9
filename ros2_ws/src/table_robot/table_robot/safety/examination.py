"""The checks of `bdpi doctor` that need no ROS: on a robot that stands, and then one that moves."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator

from table_robot.bases.real import RealBase
from table_robot.control.body import Body
from table_robot.control.common import AnyBody
from table_robot.control.steps import GAIN_RANGE
from table_robot.geometry import Pose
from table_robot.localisation.odometry_check import CREEP, YAW_CREEP
from table_robot.protocol.contract import Result
from table_robot.safety import findings
from table_robot.safety.findings import Finding, Snapshot
from table_robot.task.file import Action, Outcome

STANDING, WITH_LOCALISER, PAUSE = 2.0, 6.0, 1.0  # seconds
STEP_TIME, DEADMAN_TIME = 10.0, 30.0  # seconds
STEP_TOLERANCE = 0.2
ERRORS, LONGEST = 20, 0.3  # a move that tests a localiser, in its errors, and at most in m or rad


class AnyExamination(ABC):
    """Advance a check once each control period, and put the body's results into `results`."""

    def __init__(
        self,
        base: RealBase,
        body: AnyBody,
        clock: Callable[[], float],
        say: Callable[[bool, str], None],
    ) -> None:
        self._base, self._body, self._clock, self._say = base, body, clock, say
        self.results: list[Result] = []

    def standing(self) -> Iterator[None]:
        """Whether the sensors agree that nothing moves."""
        base, profile = self._base, self._base.profile
        odometry: dict[float, Pose] = {}
        fixes: dict[float, Pose] = {}
        for _ in self._wait(WITH_LOCALISER if profile.localiser else STANDING):
            if math.isfinite((reading := base.read()).time):
                odometry[reading.time] = reading.odometry
            if base.tracker.fix:
                fixes.setdefault(base.tracker.fixed_at, base.tracker.fix.pose)
            yield
        self._tell(findings.stands_still("odometry", odometry, CREEP, YAW_CREEP))
        if localiser := profile.localiser:
            seen = 2 * WITH_LOCALISER  # a slide counts once it uses half the stated error
            limits = localiser.error / seen, localiser.yaw_error / seen
            self._tell(findings.stands_still("the localiser", fixes, *limits))
            self._tell(findings.scatter(fixes, localiser))
        self._examine_surroundings()
        if base.contact and base.contact.heard:
            self._tell(findings.contact(base.contact.docked))

    @abstractmethod
    def moving(self) -> Iterator[None]:
        """Move a body that has just been armed, and compare the sensors."""

    @abstractmethod
    def _examine_surroundings(self) -> None:
        """Tell what the scanner sees."""

    def _wait(self, seconds: float) -> Iterator[None]:
        deadline = self._clock() + seconds
        while self._clock() < deadline:
            yield

    def _tell(self, finding: Finding | None) -> None:
        if finding:
            self._say(*finding)


class Examination(AnyExamination):
    """In an arena."""

    _body: Body

    def _examine_surroundings(self) -> None:
        if (scans := self._base.scans) and scans.obstacles:
            self._tell(findings.view(scans.obstacles, self._base.limits))

    def moving(self) -> Iterator[None]:
        """Take each action, on a body that has just been armed, and compare the sensors."""
        last = yield from self._next_result(0, DEADMAN_TIME)
        began = self._clock()
        for number, action in enumerate(self._body.task.actions):
            before = Snapshot.of(self._base)
            for repeat in range(self._repeats(action)):
                last = last and (yield from self._step(number, last, report=not repeat))
            yield from self._wait(PAUSE)
            after = Snapshot.of(self._base)
            self._tell(findings.against_commands(action, before, after, GAIN_RANGE))
            self._tell(findings.against_localiser(action, before, after))
            self._tell(findings.against_scanner(action, before, after))
            if self._body.fault or not last:
                self._say(False, f"{action.name}: {self._body.fault or 'the robot did not finish'}")
                return
        if self._base.profile.localiser and self._base.tracker.fixed_at < began:
            self._say(False, "the localiser gave no new pose while the robot moved")

    def _repeats(self, action: Action) -> int:
        """One step can be smaller than a localiser's error."""
        if not (localiser := self._base.profile.localiser):
            return 1
        error = localiser.yaw_error if action.turn else localiser.error
        size = abs(action.turn or action.forward)
        return max(math.ceil(min(ERRORS * error, LONGEST) / size - 1e-9), 1)

    def _step(
        self, number: int, last: Result, report: bool
    ) -> Generator[None, None, Result | None]:
        action, before = self._body.task.actions[number], self._base.read().odometry
        self._body.command(number, last.step_id)
        if not (result := (yield from self._next_result(last.step_id, STEP_TIME))):
            return None
        size, unit = findings.extent(action, self._base.read().odometry.seen_from(before))
        asked = action.turn or action.forward
        if not (good := abs(size / asked - 1) <= STEP_TOLERANCE) or report:
            self._say(good, f"{action.name}: {size:+.4f} {unit} of {asked:+g}")
        if result.outcome.ends_episode:
            return (yield from self._next_result(result.step_id, DEADMAN_TIME))
        return result

    def _next_result(self, after: int, seconds: float) -> Generator[None, None, Result | None]:
        for _ in self._wait(seconds):
            if self._body.fault:
                break
            for result in self.results:
                if result.step_id > after:
                    return None if result.outcome is Outcome.ABORTED else result
            yield
        return None
