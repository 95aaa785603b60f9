import itertools
import os
import signal
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from helpers.processes import Processes

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=200
)
settings.load_profile("seeded")

if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:  # children would inherit that from nohup
    signal.signal(signal.SIGHUP, lambda *_: None)

DOMAINS_PER_WORKER = 20
_tests = itertools.count()


@pytest.fixture
def test_data():
    if not os.environ.get("BDPI_TEST_DATA"):
        pytest.skip("BDPI_TEST_DATA does not name the folder of reference data")
    return Path(os.environ["BDPI_TEST_DATA"])


@pytest.fixture
def domain(monkeypatch, tmp_path):
    """A ROS domain that no other running test has, on this machine only."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % 4
    number = 20 + worker * DOMAINS_PER_WORKER + next(_tests) % DOMAINS_PER_WORKER
    monkeypatch.setenv("ROS_DOMAIN_ID", str(number))
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    monkeypatch.setenv("ROS_LOG_DIR", tempfile.mkdtemp(dir=tmp_path.parent))
    return number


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
