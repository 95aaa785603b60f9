from contextlib import ExitStack

import pytest

from serving_rooms import rehearse


@pytest.fixture
def bench():
    """Makes an armed bench on which the path follower drives, with changes to its profile."""
    with ExitStack() as stack:
        yield lambda base, changes=None, **options: stack.enter_context(
            rehearse(base, "follower", changes or {}, **options)
        )
