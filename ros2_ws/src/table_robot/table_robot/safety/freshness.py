"""Whether a sensor's messages bring news: they must come, and their stamps must keep up."""

import math
from collections import deque

LATE = 0.5  # seconds by which a message may lag more than the promptest of late
REMEMBERED = 2.0  # seconds; a lag that lasts this long is taken for a clock that was set


class Freshness:
    """Stamps are compared only with one another, as the sensor's clock may be anywhere."""

    def __init__(self) -> None:
        self.fresh_at = -math.inf  # when the last news came
        self.complaint = ""  # about the messages since then, if there were any
        self.complaint_at = -math.inf  # when the last of those came
        self._stamp = -math.inf
        self._lags: deque[tuple[float, float]] = deque()  # time and lag, the smallest lag first

    def take(self, now: float, stamp: float, complaint: str = "") -> bool:
        """Whether a message is news. `complaint` says what is wrong with its content, if anything.

        A stamp of zero means that the sensor sets none.
        """
        if complaint := (self._judge(now, stamp) if stamp else "") or complaint:
            self.complaint_at = now
        else:
            self.fresh_at = now
        self.complaint = complaint
        return not complaint

    def why_stale(self, now: float, within: float) -> str:
        """What is wrong with the messages of the last so many seconds; empty if none came."""
        return self.complaint if now - self.complaint_at <= within else ""

    def _judge(self, now: float, stamp: float) -> str:
        last, self._stamp, lag, lags = self._stamp, stamp, now - stamp, self._lags
        while lags and (lags[-1][1] >= lag):
            lags.pop()
        lags.append((now, lag))
        while lags[0][0] < now - REMEMBERED:
            lags.popleft()
        if stamp <= last:
            return "its stamps do not advance"
        return "its stamps are old" if lag - lags[0][1] > LATE else ""
