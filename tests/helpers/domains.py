"""Keeping the nodes of one test apart from all others."""

import random
import tempfile
from contextlib import contextmanager

import pytest

from table_robot.process import namespaces

DOMAINS = range(20, 100)


@contextmanager
def own_domain(scratch):
    """A ROS domain that no other running test has, on this machine only."""
    with pytest.MonkeyPatch.context() as patch:
        for number in random.SystemRandom().sample(DOMAINS, len(DOMAINS)):
            patch.setenv("ROS_DOMAIN_ID", str(number))
            if claim := namespaces.claim("", "test"):
                break
        patch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
        patch.setenv("ROS_LOG_DIR", tempfile.mkdtemp(dir=scratch))
        patch.setenv("XDG_STATE_HOME", tempfile.mkdtemp(dir=scratch))
        with claim:
            yield number
