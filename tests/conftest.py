import os
import random
import signal
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from helpers.processes import Processes
from table_robot.process import namespaces

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=200
)
settings.load_profile("seeded")

if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:  # children would inherit that from nohup
    signal.signal(signal.SIGHUP, lambda *_: None)


DOMAINS = range(20, 100)


@pytest.fixture
def test_data():
    if not os.environ.get("BDPI_TEST_DATA"):
        pytest.skip("BDPI_TEST_DATA does not name the folder of reference data")
    return Path(os.environ["BDPI_TEST_DATA"])


@pytest.fixture
def domain(monkeypatch, tmp_path):
    """A ROS domain that no other running test has, on this machine only."""
    for number in random.SystemRandom().sample(DOMAINS, len(DOMAINS)):
        monkeypatch.setenv("ROS_DOMAIN_ID", str(number))
        if claim := namespaces.claim("", "test"):
            break
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    monkeypatch.setenv("ROS_LOG_DIR", tempfile.mkdtemp(dir=tmp_path.parent))
    monkeypatch.setenv("XDG_STATE_HOME", tempfile.mkdtemp(dir=tmp_path.parent))
    with claim:
        yield number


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
