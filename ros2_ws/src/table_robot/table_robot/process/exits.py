"""How this project's processes end: on a signal, or with one line that says what was refused."""

import atexit
import gc
import signal
import sys
from collections.abc import Callable

REFUSED = 2  # the exit status after such a line
SIGNALLED = 128  # plus the number of the signal that a node obeyed
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class StopRequest:
    """Notes a signal, so that the work in hand can be finished first."""

    def __init__(self) -> None:
        self.signal: signal.Signals | None = None
        for each in STOP_SIGNALS:
            if each != signal.SIGHUP or signal.getsignal(each) != signal.SIG_IGN:  # under nohup
                signal.signal(each, self._note)
            # Python drops its handlers as it shuts down, and a second Ctrl-C would then kill it.
            atexit.register(signal.signal, each, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)  # blocked while a node starts

    def __bool__(self) -> bool:
        return self.signal is not None

    def _note(self, number: int, _: object) -> None:
        self.signal = self.signal or signal.Signals(number)


def exit_status(name: str, job: Callable[[], int | None]) -> int:
    """Run a job. Bad input ends it with one line on standard error."""
    atexit.unregister(_leave_modules_whole)
    atexit.register(_leave_modules_whole)
    try:
        return job() or 0
    except (ValueError, OSError) as error:
        from table_robot.settings.validation import explain

        print(f"{name}: {explain(error)}", file=sys.stderr)
        return REFUSED


def _leave_modules_whole() -> None:
    """Python would search Numba for garbage several times as it ends, which is slow."""
    gc.collect()  # what the job has left, such as a node, is still finalised
    if "triton" not in sys.modules:  # PyTorch's compiler would print its objects as leaks
        gc.freeze()
