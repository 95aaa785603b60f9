"""A WHILL's end of the serial line, on a pseudo-terminal."""

import contextlib
import math
import os
import select
import struct
import threading
import time
import tty
from collections import deque
from collections.abc import Callable
from pathlib import Path

from whill import ComWHILL

from table_robot.bases import whill, whill_port
from table_robot.bases.base import CONTROL_PERIOD
from table_robot.geometry import Pose, wrap
from table_sim.rehearsal.base import RehearsedBase, Report

Command = ComWHILL.CommandID
BYTE_GAP = 0.005  # seconds between two bytes, after which the chair drops half a command
LOOK_EVERY = 0.002  # seconds
PAYLOAD_SIZES = 1, 2, 4, 5, 6


class Receiver:
    """Takes commands off the line, and ignores those that break the protocol's timing.

    A pseudo-terminal does not say when bytes came, only that it was since the last look. So a
    command is ignored only if it is certain to have come too soon, however late the looks are.
    """

    def __init__(self, line: int) -> None:
        self._line, self._frames = line, whill.Frames(*PAYLOAD_SIZES)
        self._empty_at = self._heard_at = self._free_at = -math.inf
        self.commands: deque[bytes] = deque()
        self.ignored = 0

    def look(self, clock: Callable[[], float]) -> None:
        """Read the line until it is empty."""
        while True:
            before = clock()
            try:
                data = os.read(self._line, 4096)
            except BlockingIOError:
                self._empty_at = before
                return
            if self._empty_at - self._heard_at > BYTE_GAP:
                self._frames = whill.Frames(*PAYLOAD_SIZES)
            self._heard_at = clock()
            for payload in self._frames.feed(data):
                if self._heard_at < self._free_at:
                    self.ignored += 1
                    continue
                self.commands.append(payload)
                length = len(whill.frame(payload)) * whill_port.BYTE_TIME
                self._free_at = max(self._empty_at, self._free_at) + length + whill_port.COMMAND_GAP


class Chair:
    """Obeys velocity commands, and streams wheel angles once it is asked to.

    In `simulated_time` the host must pause with `wait`. Otherwise a thread watches the line.
    """

    def __init__(
        self,
        base: RehearsedBase,
        track: float,
        link: Path | None = None,
        simulated_time: bool = False,
    ) -> None:
        self._base, self._track, self._link = base, track, link
        self._line, self._other_end = os.openpty()
        tty.setraw(self._other_end)
        os.set_blocking(self._line, False)
        self.device = os.ttyname(self._other_end)
        if link:
            if link.is_symlink() and link.readlink().parent == Path(self.device).parent:
                link.unlink()  # left by a rehearsal that was killed
            link.symlink_to(self.device)
        self.receiver = Receiver(self._line)
        self._streaming, self._plugged_in, self._waited = False, True, 0.0
        self._last: Pose | None = None
        self._right, self._left = 3.0, -1.0  # wheel angles start anywhere
        self.rider_has_joystick, self.error = True, 0
        self._thread = None if simulated_time else threading.Thread(target=self._watch, daemon=True)
        if self._thread:
            self._thread.start()

    def wait(self, seconds: float) -> None:
        """Let simulated time pass on the line, at no cost in real time."""
        for passed in (0.0, seconds):
            self._waited += passed
            self.receiver.look(lambda: self._waited)

    def listen(self) -> None:
        """Obey what the host has sent."""
        if not self._thread:
            self.wait(CONTROL_PERIOD)
        while self.receiver.commands:
            payload = self.receiver.commands.popleft()
            if payload[0] in (Command.START, Command.STOP):
                self._streaming = payload[0] == Command.START
            elif payload[0] == Command.SET_JOYSTICK and len(payload) == 4:
                self.rider_has_joystick = bool(payload[1])
                self._base.command(0.0, 0.0)
            elif payload[0] == Command.SET_VELOCITY and len(payload) == 6:
                self.rider_has_joystick, front, side = struct.unpack(">x?hh", payload)
                self._base.command(
                    front / whill_port.COUNTS_PER_METRE, side / whill_port.COUNTS_PER_RADIAN
                )

    def tell(self, report: Report) -> None:
        """Send the wheel angles that would give this odometry."""
        change, self._last = (
            report.odometry.seen_from(self._last or report.odometry),
            report.odometry,
        )
        sideways = change.yaw * self._track / 2
        self._right = wrap(self._right + (change.x + sideways) / whill.WHEEL_RADIUS)
        self._left = wrap(self._left - (change.x - sideways) / whill.WHEEL_RADIUS)
        angles = (round(angle / whill.ANGLE_UNIT) for angle in (self._right, self._left))
        if self._streaming:
            with contextlib.suppress(BlockingIOError):  # nobody is reading
                os.write(self._line, whill.frame(whill.STATE.pack(1, *angles, 1, self.error)))

    def close(self) -> None:
        """Pull the plug."""
        self._plugged_in = False
        if self._thread:
            self._thread.join()
        os.close(self._line)
        os.close(self._other_end)
        if self._link:
            self._link.unlink(missing_ok=True)

    def _watch(self) -> None:
        while self._plugged_in:
            self.receiver.look(time.monotonic)
            select.select([self._line], [], [], LOOK_EVERY)
