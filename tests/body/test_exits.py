import subprocess
import sys
import time

import pytest

from table_robot.process.exits import STOP_SIGNALS

OBEYS = """
import signal, time
import numpy
signal.alarm(60)
from table_robot.process.exits import StopRequest
stop = StopRequest()
print(flush=True)
while not stop:
    time.sleep(0.01)
"""


@pytest.mark.parametrize("number", STOP_SIGNALS)
def test_further_signals_do_not_kill_a_process_that_is_ending(number):
    with subprocess.Popen([sys.executable, "-c", OBEYS], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        while process.poll() is None:
            process.send_signal(number)
            time.sleep(0.0002)
    assert process.returncode == 0
