"""A WHILL's end of the serial line, on a pseudo-terminal."""

import contextlib
import os
import struct
import tty
from pathlib import Path

from whill import ComWHILL

from table_robot.bases import whill
from table_robot.geometry import Pose, wrap
from table_sim.rehearsal.base import RehearsedBase, Report

Command = ComWHILL.CommandID


class Chair:
    """Obeys velocity commands, and streams wheel angles once it is asked to."""

    def __init__(self, base: RehearsedBase, track: float, link: Path | None = None) -> None:
        self._base, self._track, self._link = base, track, link
        self._line, self._other_end = os.openpty()
        tty.setraw(self._other_end)
        os.set_blocking(self._line, False)
        self.device = os.ttyname(self._other_end)
        if link:
            if link.is_symlink() and link.readlink().parent == Path(self.device).parent:
                link.unlink()  # left by a rehearsal that was killed
            link.symlink_to(self.device)
        self._frames = whill.Frames(1, 2, 4, 5, 6)
        self._streaming = False
        self._last: Pose | None = None
        self._right, self._left = 3.0, -1.0  # wheel angles start anywhere
        self.rider_has_joystick, self.error = True, 0

    def listen(self) -> None:
        """Obey what the host has sent."""
        with contextlib.suppress(BlockingIOError):
            for payload in self._frames.feed(os.read(self._line, 4096)):
                if payload[0] in (Command.START, Command.STOP):
                    self._streaming = payload[0] == Command.START
                elif payload[0] == Command.SET_JOYSTICK and len(payload) == 4:
                    self.rider_has_joystick = bool(payload[1])
                    self._base.command(0.0, 0.0)
                elif payload[0] == Command.SET_VELOCITY and len(payload) == 6:
                    self.rider_has_joystick, front, side = struct.unpack(">x?hh", payload)
                    self._base.command(
                        front / whill.COUNTS_PER_METRE, side / whill.COUNTS_PER_RADIAN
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
        os.close(self._line)
        os.close(self._other_end)
        if self._link:
            self._link.unlink(missing_ok=True)
