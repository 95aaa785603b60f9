"""System identification: how the base has followed its commands, from a run's log."""

from typing import NamedTuple

import numpy as np

from bdpi.networks.base import Array
from table_robot.bases.base import CONTROL_PERIOD
from table_robot.task.room import RoomTask
from table_sim.physics.robots import ROBOTS
from table_sim.rooms.robots import Variation

LATENCIES = np.arange(51)  # in control periods
DEAD_BANDS = np.arange(0.0, 0.08, 0.002)  # m/s at a wheel
FEWEST_STEPS = 200  # on the move
LEAST_EXPLAINED = 0.9
LATENCY_SPREAD, GAIN_SPREAD, DEAD_BAND_SPREAD = 0.04, 0.03, 0.004  # in s, 1 and m/s


class BaseEstimate(NamedTuple):
    """Each wheel turns at its gain times a late command, unless that lies in the dead band."""

    latency: float
    left_gain: float
    right_gain: float
    dead_band: float
    explained: float  # the share of the wheels' squared speeds that this accounts for

    def variation(self, assumed_latency: float) -> Variation:
        """Simulated bases that are much like this one, under a body that assumes that latency."""

        def around(value: float, spread: float) -> tuple[float, float]:
            return max(value - spread, 0.0), value + spread

        error = assumed_latency - self.latency
        return Variation(
            latency=around(self.latency, LATENCY_SPREAD),
            latency_error=(error - LATENCY_SPREAD, error + LATENCY_SPREAD),
            left_gain=around(self.left_gain, GAIN_SPREAD),
            right_gain=around(self.right_gain, GAIN_SPREAD),
            dead_band=around(self.dead_band, DEAD_BAND_SPREAD),
        )

    def __str__(self) -> str:
        return (
            f"wheel gains {self.left_gain:.2f} and {self.right_gain:.2f}, "
            f"dead band {self.dead_band:.3f} m/s, latency {self.latency:.2f} s"
        )


def identify(task: RoomTask, records: Array) -> BaseEstimate:
    """The least-squares fit to consecutive records. Raises `ValueError` if it cannot be trusted."""
    to_wheels = np.array([[1, 1], [-0.5, 0.5]]) * [[1], [ROBOTS[task.robot].limits.track]]
    commands = _late_commands(task, records) @ to_wheels  # [latency, step, wheel]
    # Hard braking follows no ramp, and a charger stops the wheels whatever they are told.
    usable = ~(records["braked"] | np.roll(records["braked"], 1) | records["terminated"])
    commands, speeds = commands[:, usable], records["velocity"][usable] @ to_wheels
    if (moving := np.count_nonzero(commands[0].any(1))) < FEWEST_STEPS:
        raise ValueError(f"the robot has moved for only {moving} steps, of {FEWEST_STEPS}")
    gains, fits = np.zeros((2, len(DEAD_BANDS), len(LATENCIES), 2))
    for number, dead_band in enumerate(DEAD_BANDS):
        followed = commands * (abs(commands) >= dead_band)
        products = (followed * speeds).sum(1)
        gains[number] = np.maximum(products, 0) / ((followed**2).sum(1) + 1e-12)
        fits[number] = gains[number] * products
    explained = fits.sum(2) / ((speeds**2).sum() + 1e-12)
    band, latency = np.unravel_index(explained.argmax(), explained.shape)
    if (best := float(explained[band, latency])) < LEAST_EXPLAINED:
        raise ValueError(f"the commands explain only {best:.0%} of the measured velocities")
    alike = DEAD_BANDS[explained[:, latency] == best]  # no command fell between them
    left, right = gains[band, latency].tolist()
    return BaseEstimate(int(latency) * CONTROL_PERIOD, left, right, float(alike.mean()), best)


def _late_commands(task: RoomTask, records: Array) -> Array:
    """[latency, step, linear or angular]: what was commanded so long before each step's end."""
    moves, first, rows = task.velocities, records["first"], np.arange(len(records))
    ticks, after = round(moves.period / CONTROL_PERIOD), records["commanded"].astype(float)
    before = np.where(first[:, None], 0, np.roll(after, 1, axis=0))[:, None]
    rates = np.array([moves.acceleration, moves.angular_acceleration])
    reach = np.arange(1, ticks + 1)[:, None] * CONTROL_PERIOD * rates
    ramps = (before + np.clip(after[:, None] - before, -reach, reach)).reshape(-1, 2)
    then = (rows + 1) * ticks - 1 - LATENCIES[:, None]
    began = np.maximum.accumulate(rows * first) * ticks  # at rest
    return np.where((then >= began)[..., None], ramps[np.maximum(then, 0)], 0)
