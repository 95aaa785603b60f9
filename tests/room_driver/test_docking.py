"""Requests through the driver, on bases that are rehearsed in a room."""

import math
from contextlib import closing

import numpy as np
import pytest

from serving_rooms import is_parked
from table_robot.bases.base import CONTROL_PERIOD, Fault
from table_robot.geometry import Pose
from table_robot.localisation.teaching import DockDetails, teach
from table_robot.options import RehearsalOptions
from table_robot.safety.sharing import Sharing
from table_robot.task.room_parts import Box, RoomDock
from table_sim.rehearsal.failures import freeze
from table_sim.rehearsal.room_bench import RoomBench


def ask(made, dock, away=Pose(0.6, 0.05, 0.2)):  # noqa: B008
    made.carry_to(made.task.docks[dock].pose.then(away))
    return made.server.dock(dock)


def under_way(made):
    request = ask(made, "desk", Pose(-1.5, 0, 0))
    made.wait(1.5)
    assert made.sent[0] > 0.1
    return request


def test_a_taught_dock_is_reached_although_the_localiser_is_out(bench):
    made = bench("whill", localiser_error=0.1)
    made.teach("desk")
    assert made.finish(under_way(made)).succeeded
    assert is_parked(made, "desk")
    assert made.base.read().pose.distance_to(made.true_pose) > 0.07
    assert made.world.contacts == 0


def test_scans_may_vary_in_length_give_zeros_and_come_upside_down(bench):
    made = bench("turtlebot3", {"scan": {"upside_down": True, "yaw": 1.0}}, localiser_error=0.1)
    rng = np.random.default_rng(0)

    def as_a_turtlebots(report):
        ranges = np.where(report.scan.ranges > 3.5, 0.0, report.scan.ranges)
        return report._replace(scan=report.scan._replace(ranges=ranges[: rng.integers(356, 361)]))

    made.filters["scanner"] = as_a_turtlebots
    made.teach("charger")
    assert made.finish(ask(made, "charger")).succeeded
    assert is_parked(made, "charger")
    assert made.world.contacts == 0


def test_with_no_localiser_a_restarted_driver_finds_itself_by_a_taught_dock(bench, tmp_path):
    bench("turtlebot3", {"localiser": "off"}).teach("charger")
    (tmp_path / "base.yaml").write_text("extends: turtlebot3\nlocaliser: off")
    (tmp_path / "room.yaml").write_text("extends: charger")
    options = RehearsalOptions(base=str(tmp_path / "base.yaml"), task=str(tmp_path / "room.yaml"))
    with closing(RoomBench(options)) as made:
        made.rehearsed.carry_to(made.task.docks["charger"].pose.then(Pose(0.5, 0.1, 2.0)))
        made.wait(0.3)
        with pytest.raises(Fault, match="not_located"):
            made.body.arm()
        made.wait(1.5)
        made.body.arm()
        assert np.abs(made.base.read().pose.seen_from(made.true_pose)).max() < 0.02


def test_a_jump_within_the_localisers_error_neither_jerks_nor_disarms(bench):
    made = bench("whill")
    under_way(made)
    shift = Pose(0.12, 0.0, 0.0)
    made.filters["localiser"] = lambda r: r._replace(correction=shift.then(r.correction))
    errors = []
    for _ in range(100):
        made.period()
        errors.append(made.body.read().pose.x - made.true_pose.x)
    assert errors[-1] - errors[0] == pytest.approx(0.12, abs=0.03)
    assert np.abs(np.diff(errors)).max() < 0.01
    assert not made.body.fault


def test_a_localiser_that_leaps_stops_a_moving_robot_but_may_be_set_while_it_stands(bench):
    made = bench("whill")
    leap = lambda r: r._replace(correction=Pose(1.0, 0, 0).then(r.correction))  # noqa: E731
    made.filters["localiser"] = leap
    made.wait(0.5)
    assert not made.body.fault
    made.filters.clear()
    request = under_way(made)
    made.filters["localiser"] = leap
    made.wait(0.2)
    assert (made.body.fault.reason, request.error, made.sent) == ("pose_jump", "stopped", (0, 0))


@pytest.mark.parametrize(
    ("sensor", "failure", "reason", "within"),
    [
        ("odometry", lambda _: None, "stale_odometry", 0.3),
        ("scanner", lambda _: None, "stale_scan", 0.6),
        ("scanner", freeze("scan"), "frozen_scan", 0.7),
        ("localiser", lambda _: None, "stale_localiser", 2.1),
    ],
)
def test_a_sensor_that_brings_no_news_ends_a_request(bench, sensor, failure, reason, within):
    made = bench("whill")
    request = under_way(made)
    made.filters[sensor] = failure
    made.wait(within)
    assert (made.body.fault.reason, request.error, made.sent) == (reason, "stopped", (0, 0))


def test_the_dead_man_holds_a_request_without_ending_it(bench):
    made = bench("whill")
    request = under_way(made)
    made.deadman = False
    made.wait(2 * CONTROL_PERIOD)
    assert made.sent == (0, 0)
    made.wait(1.0)
    assert made.chair.rider_has_joystick
    made.deadman = True
    made.wait(1.0)
    assert made.sent[0] > 0 and not request.done


def test_a_serving_driver_waits_for_another_controller_and_then_has_the_base(bench):
    made = bench("turtlebot3")
    sharing, rival = Sharing(made.body, made.world.now, True), Fault("second_controller", "")
    sharing.check(None)
    assert not sharing.may_send()
    made.server.undock()
    sharing.check(rival)
    assert sharing.yielding and not sharing.may_send()
    sharing.check(None)
    assert sharing.may_send()
    with pytest.raises(Fault, match="second_controller"):
        sharing.check(rival)


@pytest.mark.parametrize(
    ("base", "changes", "complaint"),
    [
        ("whill", {"limits": {"max_speed": 0.25}}, "m/s of a wheel.*max_speed is 0.25"),
        ("whill", {"limits": {"acceleration": 0.6}}, "m/s² of a wheel.*acceleration is 0.6"),
        ("turtlebot3", {"scan": "off"}, "needs a laser scanner"),
        ("turtlebot3", {"extends": "turtlebot4"}, "outline is too small"),
        ("turtlebot3", {"in_rooms": {"cmd_vel": "/other"}}, "in_rooms cannot change `cmd_vel`"),
    ],
)
def test_a_task_that_does_not_fit_the_base_is_refused(bench, base, changes, complaint):
    with pytest.raises(ValueError, match=complaint):
        bench(base, changes)


def test_the_scanners_transform_overrules_the_profile_and_must_be_level(bench):
    made = bench("turtlebot3")
    made.base.mount((0.01, 0.02, 0.2), (math.cos(0.5), math.sin(0.5), 0, 0))
    mounting = made.base.scans.mounting
    assert (mounting.x, mounting.y, mounting.yaw) == pytest.approx((0.01, 0.02, 1.0))
    assert mounting.upside_down
    made.arm()
    made.base.mount((0.01, 0.02, 0.2), (math.sin(0.1), 0, 0, math.cos(0.1)))
    made.period()
    assert "tilted by 11°" in str(made.body.fault)


def test_the_way_to_a_dock_that_is_out_of_sight_is_not_closed_by_the_localisers_error(bench):
    chair = bench("whill", localiser_error=0.1)
    chair.teach("hall")
    box = Box(x=5.0, y=1.85, yaw=0.6, length=0.45, width=0.45)
    chair.furnish(chair.task.model_copy(update={"obstacles": (box,)}))
    chair.carry_to(Pose(3.5, 1.3, -0.3))
    request = chair.server.dock("hall")
    chair.wait(1.0)
    assert chair.body.motion.doubt
    assert chair.base.read().pose.distance_to(chair.true_pose) > 0.07
    assert chair.body.motion.read().pose.distance_to(chair.true_pose) < 0.04
    assert not chair.finish(request).error and is_parked(chair, "hall")


def test_a_charger_may_be_taught_or_the_localiser_set_right_while_the_contact_is_on(bench):
    made = bench("turtlebot3")
    made.filters["localiser"] = lambda r: r._replace(correction=Pose(1.0, 0, 0).then(r.correction))
    made.wait(0.5)
    made.filters.clear()
    made.wait(0.5)
    assert not made.body.fault

    elsewhere = {"other": RoomDock(x=2.4, y=2.2, yaw=0)}
    made.body.set_task(made.task.model_copy(update={"docks": elsewhere}))
    made.wait(1.0)
    made.body.set_task(teach(made.body, "second", DockDetails(charger="rear")))
    made.wait(0.5)
    assert not made.body.fault and made.server.docked == "second"


def test_a_contact_that_is_on_all_the_way_to_the_charger_stops_the_robot(bench):
    made = bench("turtlebot3")
    made.filters["contact"] = lambda report: report._replace(contact=True)
    assert made.finish(ask(made, "charger")).error == "stopped"
    assert made.body.fault.reason == "stuck_contact"
