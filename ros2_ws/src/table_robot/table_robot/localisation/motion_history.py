"""How far a robot has driven and turned of late, by its commands or by its odometry."""

from collections import deque

KEPT = 3.0  # seconds, which is more than any latency


class MotionHistory:
    """Running totals of distance and angle, whatever their direction."""

    def __init__(self) -> None:
        self.travel = self.turn = 0.0
        self._totals: deque[tuple[float, float, float]] = deque()

    def add(self, now: float, travel: float, turn: float) -> None:
        """Count the motion since the last call."""
        self.travel, self.turn = self.travel + abs(travel), self.turn + abs(turn)
        self._totals.append((now, self.travel, self.turn))
        while self._totals[0][0] < now - KEPT:
            self._totals.popleft()

    def since(self, time: float) -> tuple[float, float]:
        """The distance and the angle from that time on."""
        later = None
        for total in reversed(self._totals):
            if total[0] <= time:
                if later is None:
                    break
                share = (time - total[0]) / (later[0] - total[0])
                travel = total[1] + share * (later[1] - total[1])
                return self.travel - travel, self.turn - total[2] - share * (later[2] - total[2])
            later = total
        return (self.travel - later[1], self.turn - later[2]) if later else (0.0, 0.0)


class CommandHistory(MotionHistory):
    """A velocity counts for as long as it is the last one sent."""

    def __init__(self) -> None:
        super().__init__()
        self._time = self._linear = self._angular = 0.0
        self.last_move = 0.0, 0.0  # the last command that was not a stop

    def send(self, now: float, linear: float, angular: float) -> None:
        """Note a command."""
        self.advance(now)
        self._linear, self._angular = linear, angular
        if linear or angular:
            self.last_move = linear, angular

    def advance(self, now: float) -> None:
        """Count the command in force up to this time."""
        if elapsed := now - self._time:
            self.add(now, elapsed * self._linear, elapsed * self._angular)
            self._time = now
