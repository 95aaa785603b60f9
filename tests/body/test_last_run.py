"""When `--arm` may take it that the robot stands at the start."""

import pytest

from helpers.driving import FORWARD, in_mid_step, step
from table_robot.bases.base import Fault
from table_robot.bases.profile import load_base
from table_robot.geometry import Pose
from table_robot.options import BaseOptions
from table_robot.safety.homing import Homing
from table_robot.safety.last_run import BaseIdentity, LastRun

REAL, OTHER = BaseIdentity("domain 0 /cmd_vel", None), BaseIdentity("/dev/ttyUSB0", None)
REHEARSED = REAL._replace(rehearsal="first")
PROFILE, TASK = load_base(BaseOptions(base="turtlebot3"))
START = TASK.start.pose


@pytest.fixture(autouse=True)
def state(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))


def run(base=REAL, start=START):
    made = LastRun(PROFILE, start)
    made.take_on(base)
    return made


def assert_waits(why, base=REAL, start=START):
    for _ in range(2):  # a run that only waited vouches for nothing
        waiting = LastRun(PROFILE, start)
        with pytest.raises(Fault, match=why):
            waiting.take_on(base)
        waiting.end(start)


def test_a_robot_that_was_left_at_the_start_is_homed_again_and_again():
    for _ in range(3):
        run().end(START)


@pytest.mark.parametrize("pose", [START.moved(0.01), START.moved(0, 0.1)])
def test_one_that_was_left_elsewhere_waits_until_a_person_has_homed_it(pose):
    run().end(pose)
    assert_waits("away from")
    homed = LastRun(PROFILE, START)
    homed.begin(REAL)
    homed.end(START)
    run()


def test_a_run_that_never_ended_leaves_only_its_own_base_waiting():
    run()
    assert_waits("did not end cleanly")
    run(OTHER)


def test_the_start_of_one_task_is_not_that_of_another():
    run().end(START)
    assert_waits("away from", start=Pose(0.2, 0.2, 0.1))


def test_small_offsets_add_up_over_runs():
    for _ in range(2):
        run().end(START.moved(0.003))
    assert_waits("away from")


def test_odometry_that_has_gone_far_cannot_vouch_for_the_start():
    far = run()
    far.on_motion(Pose(2.0, 0.0, 0.0))
    far.end(START)
    assert_waits("away from")


def test_a_rehearsal_neither_spoils_nor_vouches_for_the_real_base():
    run(REHEARSED).end(START.moved(0.3))
    assert_waits("away from", REHEARSED)
    run().end(START.moved(0.3))
    run(REHEARSED._replace(rehearsal="started anew")).end(START)
    assert_waits("away from")


@pytest.mark.parametrize("content", [b"", b'{"pose": [0.1, 0.', b'{"pose": [NaN, 0, 0]}', b"\xff"])
def test_a_damaged_record_vouches_for_nothing(tmp_path, content):
    run().end(START)
    next(tmp_path.rglob("*.json")).write_bytes(content)
    assert_waits("cannot be read")


def test_where_no_record_can_be_kept_it_waits(tmp_path):
    (tmp_path / "bdpi").symlink_to(tmp_path / "unmounted")
    assert_waits("could not be recorded")


@pytest.mark.parametrize(
    ("drive", "why"),
    [
        (lambda made: made.wait(5), None),
        (lambda made: [step(made, FORWARD) for _ in range(3)], "away from"),
        (lambda made: in_mid_step(made).wait(0.15), "moving or lost"),
        (lambda made: made.rehearsed.carry_to(Pose(0.5, 0.5, 0)) or made.wait(1), "moving or lost"),
    ],
    ids=["stands", "drives", "is moving", "is carried off"],
)
def test_the_record_follows_what_the_robot_does(bench, drive, why):
    made = bench(localiser="/fix", armed=False)
    made.wait(1)
    homing = Homing(made.base, START, new_run=True)
    made.on_period = homing.on_odometry
    homing.on_odometry()
    homing.unasked(REAL)
    made.body.arm()
    made.settle()
    drive(made)
    homing.end(made.world.now())
    assert_waits(why) if why else run()
