"""Commands to a WHILL, spaced as its protocol demands. The maker's SDK writes the frames."""

import contextlib
import fcntl
import time
from collections.abc import Callable, Iterator

import serial
from whill import ComWHILL

COUNTS_PER_METRE, COUNTS_PER_RADIAN = 900.0, -446.4  # of `front` and of `side`, a second
FRONT_RANGE, SIDE_RANGE = (-500, 1500), (-750, 750)
BYTE_TIME = 11 / 38400  # seconds on the line: a start bit, eight bits and two stop bits
COMMAND_GAP = 0.002  # seconds of silence that the chair needs between two commands
USB_FRAME = 0.001  # seconds for which a USB adapter may hold a command back
SPACING = 9 * BYTE_TIME + COMMAND_GAP + USB_FRAME  # no command that is sent here is longer
LOCK_TRIES = 10  # a process that holds the line for longer than this many spacings hangs
# In seconds. pyserial counts a pause of this process against it, and at zero spins on a full line.
WRITE_TIMEOUT = 1.0

Wait = Callable[[float], None]


class Port:
    """At zero velocity the rider's joystick is handed back. `wait` lets some seconds pass."""

    def __init__(self, device: str, wait: Wait = time.sleep) -> None:
        self._wait, self._was_moving = wait, True
        try:
            self._chair = ComWHILL(device, timeout=0)
            self._chair.com.apply_settings(
                {"stopbits": serial.STOPBITS_TWO, "write_timeout": WRITE_TIMEOUT}
            )
        except (OSError, ValueError) as error:
            raise ValueError(f"cannot open the WHILL's port: {error}") from error
        wait(SPACING)  # a driver that was killed a moment ago has left no gap

    def start_stream(self, milliseconds: int) -> None:
        """Ask the chair to send its state at this interval."""
        with self._turn():
            self._chair.start_data_stream(milliseconds)

    def read(self) -> bytes:
        """What the chair has sent."""
        return bytes(self._chair.com.read(4096))

    def send(self, linear: float, angular: float) -> None:
        """Command a velocity."""
        front = min(max(round(linear * COUNTS_PER_METRE), FRONT_RANGE[0]), FRONT_RANGE[1])
        side = min(max(round(angular * COUNTS_PER_RADIAN), SIDE_RANGE[0]), SIDE_RANGE[1])
        moving = bool(linear or angular)
        if moving or self._was_moving:  # even a velocity of zero takes the joystick away
            with self._turn():
                self._chair.send_velocity(front, side)
        if not moving:
            with self._turn():
                self._chair.release_joystick()
        self._was_moving = moving

    def close(self) -> None:
        """Let go of the port."""
        self._chair.com.close()

    @contextlib.contextmanager
    def _turn(self) -> Iterator[None]:
        """Hold the line for one command and the gap after it: the watchdog writes to it too."""
        line = self._chair.com.fileno()
        for _ in range(LOCK_TRIES):
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(line, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            self._wait(SPACING)
        try:
            yield
            self._wait(SPACING)
        finally:
            fcntl.flock(line, fcntl.LOCK_UN)


def stop_chair(device: str) -> None:
    """Stop the chair from a process that does not hold its port, unless it is unplugged."""
    with contextlib.suppress(OSError, ValueError), contextlib.closing(Port(device)) as port:
        port.send(0.0, 0.0)
