import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from helpers.domains import own_domain
from helpers.processes import Processes
from table_robot.process.exits import STOP_SIGNALS

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=200
)
settings.load_profile("seeded")

if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:  # children would inherit that from nohup
    signal.signal(signal.SIGHUP, lambda *_: None)


def pytest_collection_modifyitems(items):
    """The manual's long examples come first, so that the workers do not end by waiting for one."""
    items.sort(key=lambda item: item.path.name != "test_manual.py")


@pytest.fixture(autouse=True)
def signal_handlers():
    """A command that runs in this process takes them over, and Ctrl-C would then end no test."""
    handlers = {number: signal.getsignal(number) for number in STOP_SIGNALS}
    yield
    for number, handler in handlers.items():
        signal.signal(number, handler)


@pytest.fixture
def test_data():
    if not os.environ.get("BDPI_TEST_DATA"):
        pytest.skip("BDPI_TEST_DATA does not name the folder of reference data")
    return Path(os.environ["BDPI_TEST_DATA"])


@pytest.fixture
def domain(tmp_path, monkeypatch):
    with own_domain(tmp_path.parent) as number:
        yield number
        monkeypatch.undo()  # first, as a test may have changed the same variables


@pytest.fixture
def processes(domain, tmp_path):
    started = Processes(tmp_path)
    yield started
    started.close()


@pytest.fixture
def probe(domain):
    pytest.importorskip("rclpy")
    from helpers.probe import Probe

    made = Probe(domain)
    yield made
    made.close()
