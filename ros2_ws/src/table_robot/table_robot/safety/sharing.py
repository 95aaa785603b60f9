"""When the driver sends on a base that other software drives too."""

from collections.abc import Callable

from table_robot.bases.base import Fault
from table_robot.control.common import AnyBody

ZEROS_FOR = 0.5  # seconds after letting go; then the base is left to whoever else may drive it


class Sharing:
    """A driver that `serves` waits for another controller to fall silent, and then has the base.

    While it has the base, and for any other driver, a second controller is a fault.
    """

    def __init__(self, body: AnyBody, clock: Callable[[], float], serves: bool) -> None:
        self._body, self._clock, self._serves = body, clock, serves
        self.yielding = self.has_base = False
        self._zeros_until = 0.0

    def check(self, rival: Fault | None) -> None:
        """Call this once every control period, with what another controller has done."""
        self.has_base &= self._body.engaged
        self.yielding = bool(rival) and self._serves and not self.has_base
        self.has_base = self._body.engaged and not self.yielding
        if self.yielding:
            self._zeros_until = 0.0
        elif rival:
            raise rival

    def may_send(self) -> bool:
        """Whether a command is to go to the base now."""
        now = self._clock()
        if self._body.engaged and not self.yielding:
            self._zeros_until = now + ZEROS_FOR
        return now < self._zeros_until
