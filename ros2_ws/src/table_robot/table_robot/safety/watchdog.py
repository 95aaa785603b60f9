"""A process of its own that stops the base when the driver is killed or hangs.

The driver writes to a pipe on every control period. The watchdog has its own session, so a signal
to the driver's whole group misses it, and it ends by itself once the pipe is closed.
"""

import contextlib
import os
import select
import struct
import subprocess
import sys
import time
from collections.abc import Callable

from table_robot.bases.base import CONTROL_PERIOD, Fault
from table_robot.bases.profile import Profile
from table_robot.process.exits import StopRequest

SILENCE = 0.2  # seconds
STOPPING = 1.0  # seconds for which a killed driver's base is told to stop
BEAT = struct.Struct("<?q")  # whether the robot may be moving, and the base's clock offset


class Watchdog:
    """The driver's end."""

    def __init__(self, profile: Profile, topic: str, driver: str) -> None:
        target = ["port", profile.port] if profile.port else ["topic", topic, driver]
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__, *target],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        self._beats, self._replies = self._process.stdin, self._process.stdout
        for pipe in (self._beats, self._replies):
            os.set_blocking(pipe.fileno(), False)
        self._ready = False

    def beat(self, armed: bool, clock_offset: int) -> None:
        """Show a sign of life, and raise a fault if the watchdog has ended."""
        try:
            written = self._beats.write(BEAT.pack(armed, clock_offset))
        except BrokenPipeError:
            written = None
        if not written:
            raise Fault("no_watchdog", "the watchdog process has ended: start the driver again")

    def check_ready(self) -> None:
        """Raise a fault until the watchdog's commands are sure to reach the base."""
        if replies := self._replies.read(256):
            self._ready = bool(replies[-1])
        if not self._ready:
            raise Fault("no_watchdog", "the watchdog has not reached the base yet")

    def close(self) -> None:
        """End the watchdog, which stops the base if the last beat said that it may be moving."""
        self._beats.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(STOPPING + 5)
        self._process.kill()
        self._replies.close()


def watch(reaches_base: Callable[[], bool], stop: Callable[[int], None]) -> None:
    """The watchdog's end."""
    beats, armed, offset, heard_at, ready = sys.stdin.fileno(), False, 0, time.monotonic(), False
    while True:
        if not armed and ready != (ready := reaches_base()):
            with contextlib.suppress(BrokenPipeError):
                os.write(sys.stdout.fileno(), bytes([ready]))
        if select.select([beats], [], [], CONTROL_PERIOD)[0]:
            if not (data := os.read(beats, 256 * BEAT.size)):
                break
            (armed, offset), heard_at = BEAT.unpack(data[-BEAT.size :]), time.monotonic()
        elif armed and time.monotonic() - heard_at > SILENCE:
            stop(offset)
    for _ in range(round(STOPPING / CONTROL_PERIOD) if armed else 0):
        stop(offset)
        time.sleep(CONTROL_PERIOD)


def _watch_port(device: str) -> None:
    from table_robot.bases.whill_port import stop_chair

    watch(lambda: True, lambda _: stop_chair(device))


def _watch_topic(topic: str, driver: str) -> None:
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    from table_robot.ros.cmd_vel import CmdVel
    from table_robot.ros.discovery import create_node

    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    node = create_node("bdpi_watchdog", start_parameter_services=False)
    cmd_vel = CmdVel(node, topic, driver)

    def stop(clock_offset: int) -> None:
        cmd_vel.clock_offset = clock_offset
        cmd_vel.send(0.0, 0.0)

    watch(lambda: cmd_vel.connect() and cmd_vel.confirm(), stop)
    rclpy.shutdown()


if __name__ == "__main__":
    StopRequest()  # a signal must not end it before the driver has stopped the robot
    if sys.argv[1] == "port":
        _watch_port(sys.argv[2])
    else:
        _watch_topic(*sys.argv[2:])
