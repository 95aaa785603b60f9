"""A recorded path, and where it breaks: at gaps, jumps and resets of the clock."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Values = NDArray[np.float64]

GAP, GAP_PERIODS = 0.5, 3  # a silence is a gap when it is longer than both, in s and in periods
JUMP, YAW_JUMP = 0.02, 0.15  # in m and rad, past what the speeds explain
SLACK = 2.0  # on the distance that a speed explains
FASTEST = 50.0  # m/s; no recorded speed explains more


def _unexplained(moved: Values, speed: Values, elapsed: Values) -> Values:
    rate = np.maximum(speed[1:], speed[:-1])
    if len(rate) and not speed.any():  # none was recorded, so the neighbours' stands in
        rate = np.median(sliding_window_view(np.pad(moved / elapsed, 2, "edge"), 5), axis=1)
    return moved - SLACK * np.minimum(rate, FASTEST) * elapsed


class Track:
    """Arrays of one less than the poses describe the move from each pose to the next."""

    def __init__(self, odometry: Values) -> None:
        valid = (abs(odometry[:, 1:4]) < 1e8).all(axis=1)
        self.invalid = int((~valid).sum())
        stamps, self.poses = odometry[valid, 0], odometry[valid, 1:4]
        change, elapsed = np.diff(self.poses, axis=0), np.diff(stamps)
        self.lengths = np.hypot(change[:, 0], change[:, 1])
        turns = abs((change[:, 2] + np.pi) % (2 * np.pi) - np.pi)
        period = (
            float(np.median(elapsed[elapsed > 0])) if (elapsed > 0).any() else GAP / GAP_PERIODS
        )
        self.reset = elapsed < -2 * period  # less is jitter
        self.gap = elapsed > max(GAP, GAP_PERIODS * period)
        self.duration = float(elapsed[~self.reset & ~self.gap].sum())

        elapsed, speeds = np.maximum(elapsed, period), np.nan_to_num(odometry[valid, 4:])
        self._leap = _unexplained(self.lengths, speeds[:, 0], elapsed) > JUMP
        self.jump = self._leap | (_unexplained(turns, speeds[:, 1], elapsed) > YAW_JUMP)

    @property
    def distance(self) -> float:
        """Metres driven, less the jumps in position."""
        return float(self.lengths[~self._leap].sum())

    def breaks(self) -> list[str]:
        """How often the path breaks, by cause, in words."""
        causes = {"gaps": self.gap, "jumps": self.jump, "clock resets": self.reset}
        counts = {name: int(flags.sum()) for name, flags in causes.items()}
        words = [f"the path across {cause} ({n:,})" for cause, n in counts.items() if n]
        return words + [f"{self.invalid:,} poses that are not finite"] * bool(self.invalid)

    def pieces(self) -> list[tuple[int, Values]]:
        """The unbroken stretches, each with the number of its frame: a jump begins a new one."""
        cuts = np.flatnonzero(self.jump | self.gap | self.reset)
        frames = [0, *np.cumsum(self.jump[cuts]).tolist()]
        return (
            list(zip(frames, np.split(self.poses, cuts + 1), strict=True))
            if len(self.poses)
            else []
        )
