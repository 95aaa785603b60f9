"""The WHILL Model CR and CR2 on a serial port.

The reader in the maker's SDK blocks on half a frame and drops error codes, so frames are read here.
"""

import math
import operator
import struct
import time
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from table_robot.bases.base import Fault
from table_robot.bases.whill_port import Port, Wait
from table_robot.geometry import Pose, wrap

SIGN = 0xAF
WHEEL_RADIUS = 0.1325
ANGLE_UNIT = 0.001  # rad
# Data set 1: its number; right and left wheel angles; power; error code.
STATE = struct.Struct(">B17xhh4xBxBx")
SPEED_WINDOW = 3  # frames over which speed is worked out, as angles are coarse
FASTEST = 2.5  # m/s at a wheel: a larger change of angle is a jump


def frame(payload: bytes) -> bytes:
    """The sign, the length of the rest, the payload and an exclusive or of all that."""
    body = bytes([SIGN, len(payload) + 1]) + payload
    return body + bytes([reduce(operator.xor, body)])


class Frames:
    """Finds frames of the expected payload sizes in a stream, however it is split or soiled."""

    def __init__(self, *sizes: int) -> None:
        self._lengths, self._buffer = {size + 1 for size in sizes}, b""

    def feed(self, data: bytes) -> Iterator[bytes]:
        """Yield the payloads that these bytes complete."""
        buffer, at = self._buffer + data, 0
        while (at := buffer.find(SIGN, at)) >= 0 and at + 1 < len(buffer):
            end = at + 2 + buffer[at + 1]
            if buffer[at + 1] not in self._lengths:
                at += 1
            elif end > len(buffer):
                break
            # A cut frame and the start of a like one pass the check together, so look for a header.
            elif (
                reduce(operator.xor, buffer[at:end])
                or buffer[at : at + 2] in buffer[at + 2 : end - 1]
            ):
                at += 1
            else:
                yield buffer[at + 2 : end - 1]
                at = end
        self._buffer = buffer[at:] if at >= 0 else b""


class Sample(NamedTuple):
    """Odometry, as `RealBase.on_odometry` takes it."""

    pose: Pose
    linear: float
    angular: float
    stamp: float


class WheelOdometry:
    """Dead reckoning from the wheel angles, which wrap at ±π. The left one counts backwards."""

    def __init__(self, track: float, period: float) -> None:
        self._track, self._period = track, period
        self._angles: tuple[int, int] | None = None
        self._recent = [(0.0, 0.0)] * SPEED_WINDOW
        self._sample = Sample(Pose(0, 0, 0), 0, 0, 0)

    def add(self, right: int, left: int) -> Sample:
        """Take the angles of one frame."""
        before, self._angles = self._angles or (right, left), (right, left)
        right_travel = wrap((right - before[0]) * ANGLE_UNIT) * WHEEL_RADIUS
        left_travel = -wrap((left - before[1]) * ANGLE_UNIT) * WHEEL_RADIUS
        move = (right_travel + left_travel) / 2, (right_travel - left_travel) / self._track
        possible = max(abs(right_travel), abs(left_travel)) <= FASTEST * self._period
        self._recent = [*self._recent[1:], move if possible else (0.0, 0.0)]
        linear, angular = (
            sum(x) / (SPEED_WINDOW * self._period) for x in zip(*self._recent, strict=True)
        )
        pose, stamp = self._sample.pose.moved(*move), self._sample.stamp + self._period
        self._sample = Sample(pose, linear, angular, stamp)
        return self._sample


class Whill:
    """The link to a chair, which outlasts unplugging: it then goes quiet and tries again."""

    def __init__(self, device: str, track: float, rate: float, wait: Wait = time.sleep) -> None:
        self._device, self._wait, self._interval = device, wait, max(round(1000 / rate), 10)
        self._odometry = WheelOdometry(track, self._interval / 1000)
        self._frames = Frames(STATE.size)
        self._port: Port | None = Port(device, wait)
        self._heard_at = self._asked_at = -math.inf
        self.fault: Fault | None = None

    def read(self, now: float) -> list[Sample]:
        """The odometry that has come."""
        samples = []
        try:
            if now - max(self._heard_at, self._asked_at) > 0.5:
                self._asked_at, self._port = now, self._port or Port(self._device, self._wait)
                self._port.start_stream(self._interval)
            for payload in self._frames.feed(self._port.read() if self._port else b""):
                data_set, right, left, power, error = STATE.unpack(payload)
                if data_set == 1:
                    self._heard_at = now
                    samples.append(self._odometry.add(right, left))
                    trouble = f"reports error {error}" if error else "is switched off"
                    self.fault = (
                        Fault("base_error", f"the chair {trouble}") if error or not power else None
                    )
        except (OSError, ValueError) as error:
            self._unplugged(error)
        return samples

    def send(self, linear: float, angular: float) -> None:
        """Command a velocity."""
        try:
            if self._port:
                self._port.send(linear, angular)
        except OSError as error:
            self._unplugged(error)

    def close(self) -> None:
        """Stop the chair, and let go of it."""
        self.send(0.0, 0.0)
        if self._port:
            self._port.close()

    def _unplugged(self, error: Exception) -> None:
        if self._port:
            self._port.close()
        self._port, self.fault = None, Fault("base_error", f"{self._device} is gone: {error}")
