from contextlib import ExitStack, closing

import pytest

from table_robot.options import RehearsalOptions
from table_sim.rehearsal.bench import Bench


@pytest.fixture
def bench(tmp_path):
    """Makes a bench, from a shipped profile with some lines added."""
    with ExitStack() as stack:

        def make(base="turtlebot3", lines="", armed=True, **options):
            (tmp_path / "my base.yaml").write_text(f"extends: {base}\n{lines}")
            made = Bench(RehearsalOptions(base=str(tmp_path / "my base.yaml"), **options))
            stack.enter_context(closing(made))
            if armed:
                made.home_and_arm()
            return made

        yield make
