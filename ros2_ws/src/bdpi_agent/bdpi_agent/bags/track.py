"""A recorded path, and where it breaks: at gaps, jumps and resets of the clock."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from table_robot.localisation.jumps import heading_jumped, position_jumped

Values = NDArray[np.float64]

GAP, GAP_PERIODS = 0.5, 3  # a silence is a gap when it is longer than both, in s and in periods
FASTEST = 50.0  # m/s or rad/s; no speed explains more


def usual_period(times: Values) -> float:
    """The median time between samples."""
    elapsed = np.diff(times)
    return float(np.median(elapsed[elapsed > 0])) if (elapsed > 0).any() else GAP / GAP_PERIODS


def longest_silence(times: Values) -> float:
    """Seconds between two of these samples that are not yet a gap."""
    return max(GAP, GAP_PERIODS * usual_period(times))


def _speeds(change: Values, recorded: Values, elapsed: Values) -> Values:
    """The speed during each move: as recorded, or as the two moves on either side show it.

    A recorded speed may be missing, or smoothed so that it lags. Neighbours that go back and
    forth cancel, so poses that alternate between two frames do not explain one another.
    """
    speed = np.maximum(recorded[1:], recorded[:-1])
    if len(change) > 1:
        velocity = np.pad(change / elapsed[:, None], ((2, 2), (0, 0)), "reflect")
        around = np.sort(sliding_window_view(velocity, 5, axis=0)[..., [0, 1, 3, 4]])
        speed = np.maximum(speed, np.linalg.norm(around[..., 1:3].mean(axis=-1), axis=1))
    return np.minimum(speed, FASTEST)


def _since_last_change(amounts: Values, changed: NDArray[np.bool_]) -> Values:
    """Each move's amount, plus those of the moves just before it that left the pose as it was."""
    total = np.cumsum(amounts)
    return total - np.maximum.accumulate(np.r_[0.0, total * changed])[:-1]


class Track:
    """Arrays of one less than the poses describe the move from each pose to the next."""

    def __init__(self, odometry: Values) -> None:
        self.valid = abs(odometry[:, 1:4]).max(axis=1) < 1e8  # and so not NaN
        stamps, self.poses = odometry[self.valid, 0], odometry[self.valid, 1:4]
        change, elapsed = np.diff(self.poses, axis=0), np.diff(stamps)
        change[:, 2] = (change[:, 2] + np.pi) % (2 * np.pi) - np.pi
        self.lengths, turns = np.hypot(change[:, 0], change[:, 1]), abs(change[:, 2])
        period, silence = usual_period(stamps), longest_silence(stamps)
        self.reset = elapsed < -2 * period  # less is jitter
        self.gap = elapsed > silence
        self.duration = float(elapsed[~self.reset & ~self.gap].sum())

        elapsed, recorded = np.maximum(elapsed, period), np.nan_to_num(odometry[self.valid, 4:6])
        self.linear = _speeds(change[:, :2], recorded[:, 0], elapsed)
        self.angular = _speeds(change[:, 2:], recorded[:, 1], elapsed)
        travel, turn, changed = (
            self.linear * elapsed,
            self.angular * elapsed,
            self.lengths + turns > 0,
        )
        sudden = position_jumped(self.lengths, travel) | heading_jumped(turns, turn)
        # A pose that is published more often than it is updated catches up in one move.
        self._leap = position_jumped(self.lengths, _since_last_change(travel, changed))
        self.jump = self._leap | heading_jumped(turns, _since_last_change(turn, changed))
        self.gap |= sudden & ~self.jump & (_since_last_change(elapsed, changed) > silence)

    @property
    def distance(self) -> float:
        """Metres driven, less the jumps in position."""
        return float(self.lengths[~self._leap].sum())

    def breaks(self) -> list[str]:
        """How often the path breaks, by cause, in words."""
        causes = {"gaps": self.gap, "jumps": self.jump, "clock resets": self.reset}
        counts = {name: int(flags.sum()) for name, flags in causes.items()}
        words = [f"the path across {cause} ({n:,})" for cause, n in counts.items() if n]
        if invalid := int((~self.valid).sum()):
            words.append(f"{invalid:,} poses that are not finite or have no heading")
        return words

    def pieces(self) -> list[tuple[int, Values]]:
        """The unbroken stretches, each with the number of its frame: a jump begins a new one."""
        cuts = np.flatnonzero(self.jump | self.gap | self.reset)
        frames = [0, *np.cumsum(self.jump[cuts]).tolist()]
        return (
            list(zip(frames, np.split(self.poses, cuts + 1), strict=True))
            if len(self.poses)
            else []
        )
