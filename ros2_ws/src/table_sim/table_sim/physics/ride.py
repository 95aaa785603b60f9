"""How a ride felt, from the robot's true motion."""

import numpy as np

from table_robot.bases.base import CONTROL_PERIOD, Reading

AT_REST = 0.003  # m/s at each wheel
AROUND = 10  # control periods before and after a stop, which show the way that each wheel turns


class Ride:
    """Give it the reading of every control period. The robot begins at rest."""

    def __init__(self, track: float) -> None:
        self._half_track, self._velocities = track / 2, [(0.0, 0.0)]

    def add(self, reading: Reading) -> None:
        """One more period."""
        self._velocities.append((reading.linear, reading.angular))

    def measures(self) -> dict[str, float]:
        """The `seconds`, the RMS accelerations in m/s² and rad/s², and the needless `stops`."""
        periods = len(self._velocities) - 1
        changes = np.diff(self._velocities, axis=0) / CONTROL_PERIOD
        linear, angular = np.sqrt((changes**2).sum(axis=0) / max(periods, 1)).tolist()
        return {
            "seconds": round(periods * CONTROL_PERIOD, 6),
            "rms_acceleration": linear,
            "rms_angular_acceleration": angular,
            "stops": self._stops(),
        }

    def _stops(self) -> int:
        """Those on the way after which neither wheel turns the other way."""
        wheels = np.array(self._velocities) @ [[1, 1], [-self._half_track, self._half_track]]
        moving = np.flatnonzero(abs(wheels).max(axis=1) > AT_REST)
        stops = 0
        for last in np.flatnonzero(np.diff(moving) > 1):
            before = wheels[moving[max(last + 1 - AROUND, 0) : last + 1]].mean(axis=0)
            after = wheels[moving[last + 1 : last + 1 + AROUND]].mean(axis=0)
            stops += int((before * after > -(AT_REST**2)).all())
        return stops
