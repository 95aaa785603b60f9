"""A robot that serves: each way in which a request can go."""

import math

import pytest

from helpers.room_rig import ALONG_THE_BEDROOM, BEFORE_CHARGER, BEFORE_DESK, RoomRig
from table_robot.bases.base import Fault
from table_robot.control import serving
from table_robot.control.serving import TRIES, DockServer
from table_robot.task.file import load_task
from table_robot.task.room_parts import RoomDock


class Served(RoomRig):
    def __init__(self, task="charger", start=BEFORE_CHARGER, **options):
        super().__init__(task, start, **options)
        self.server = DockServer(self.body, self.world.now)

    def finish(self, request):
        """Its error, once it has ended without a touch or a fault."""
        self.until(lambda: request.done, 200)
        assert not self.world.contacts and not self.body.fault
        return request.error

    def under_way(self, name="desk"):
        request = self.server.dock(name)
        self.until(lambda: self.world.read().linear > 0.29)
        return request

    def stays_silent(self, seconds=2):
        """Whether nothing is sent to the base, once the robot has come to rest."""
        self.until(lambda: not self.body.engaged, 2)
        self.sent.clear()
        self.run(seconds)
        return not self.sent and self.speed < 0.005

    def distance_to(self, name):
        return self.pose.distance_to(self.task.docks[name].pose)

    def lose_contact(self):
        read = self.world.read
        self.world.read = lambda: read()._replace(contact=False)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(serving, "PATIENCE", 3.0)
    monkeypatch.setattr(serving, "STOOD_FOR", 3.0)


@pytest.mark.parametrize("options", [{}, {"lock_step": True}, {"threaded": True}], ids=str)
def test_it_stands_until_asked_docks_stays_docked_and_leaves(options):
    rig = Served(**options)
    server = rig.server
    assert rig.stays_silent() and not rig.results and server.docked is None

    assert not rig.finish(server.dock("charger"))
    assert {result.by for result in rig.results[1:]} == {"agent"}
    assert rig.stays_silent() and rig.world.read().contact and server.docked == "charger"

    again = server.dock("charger")
    assert not rig.finish(again) and again.detail == "already docked at charger"
    assert set(rig.sent) <= {(0.0, 0.0)} and rig.outcomes == ["docked"]

    assert not rig.finish(server.undock())
    assert rig.stays_silent() and rig.distance_to("charger") > 0.25 and server.docked is None


def test_a_robot_that_starts_in_a_dock_knows_it_and_leaves_it_for_another():
    rig = Served("bedroom", (3.35, 3.12, 1.5708))
    assert rig.server.docked == "desk"
    assert not rig.finish(rig.server.dock("desk")) and not rig.results
    assert not rig.finish(rig.server.dock("bed"))
    assert rig.outcomes == ["arrived", "docked"] and rig.task.docks["bed"].holds(rig.pose)


def test_it_stays_docked_when_the_localiser_jumps():
    rig = Served("bedroom", BEFORE_DESK)
    assert not rig.finish(rig.server.dock("desk"))
    read = rig.world.read
    rig.world.read = lambda: read()._replace(pose=read().pose.moved(-0.12, 0.1))
    assert not rig.finish(rig.server.dock("desk")) and rig.outcomes == ["docked"]


def test_a_robot_that_was_lifted_out_of_its_dock_is_not_docked_though_its_wheels_never_turned():
    rig = Served("bedroom", BEFORE_DESK)
    assert not rig.finish(rig.server.dock("desk"))
    read = rig.world.read
    rig.world.read = lambda: read()._replace(pose=read().pose.moved(-0.4))
    assert rig.server.docked == "desk"
    rig.body.forget()
    assert rig.server.docked is None


def test_what_cannot_be_done_is_refused_without_moving():
    rig = Served("bedroom", ALONG_THE_BEDROOM)
    server = rig.server
    assert rig.finish(server.dock("sofa")) == "unknown_dock"
    assert "desk, bed, hall" in server.request.detail
    assert rig.finish(server.dock("hall", staging_seconds=0)) == "too_far"
    assert rig.finish(server.dock("", RoomDock(x=0.5, y=3, yaw=0))) == "bad_request"  # on the bed
    assert not rig.finish(server.undock()) and server.request.detail == "not at a dock"
    rig.body.halt(Fault("disarmed", "on request"))
    assert server.dock("bed").error == "stopped"
    assert not rig.results and set(rig.sent) <= {(0.0, 0.0)}


def test_a_dock_beyond_its_routes_is_reached_by_way_of_a_staging_pose():
    rig = Served("bedroom", ALONG_THE_BEDROOM)
    request = rig.server.dock("hall")
    rig.until(lambda: request.phase == "staging" and rig.speed > 0.1)
    assert not rig.finish(request) and request.tries == 1
    assert rig.outcomes == ["arrived", "docked"] and rig.task.docks["hall"].holds(rig.pose)


def test_staging_ends_with_its_time():
    rig = Served("bedroom", ALONG_THE_BEDROOM)
    request = rig.server.dock("hall", staging_seconds=1)
    assert rig.finish(request) == "blocked" and not request.tries and rig.distance_to("hall") > 5


def test_a_dock_too_far_for_one_staging_pose_is_refused_without_moving():
    rig = Served(load_task("charger").model_copy(update={"map": None}))
    assert rig.finish(rig.server.dock("", RoomDock(x=10, y=2, yaw=0))) == "too_far"
    assert not rig.results


def test_it_docks_at_a_pose_that_comes_with_the_request():
    rig = Served()
    place = RoomDock(x=2.4, y=2.2, yaw=0)
    assert not rig.finish(rig.server.dock("", place))
    assert place.holds(rig.pose) and rig.server.docked == "dock"


def test_a_charger_that_makes_no_contact_is_tried_three_times_and_then_left():
    rig = Served()
    rig.lose_contact()
    request = rig.server.dock("charger")
    assert rig.finish(request) == "no_contact" and request.tries == TRIES
    assert rig.outcomes == ["timeout", "arrived"] * TRIES
    assert rig.stays_silent() and rig.distance_to("charger") > 0.25


def test_a_contact_that_comes_on_far_from_the_charger_is_not_believed():
    rig = Served()
    request, read = rig.server.dock("charger"), rig.world.read
    rig.until(lambda: rig.distance_to("charger") < 0.45)
    rig.world.read = lambda: read()._replace(contact=True)
    rig.until(lambda: rig.outcomes)
    assert rig.outcomes == ["timeout"] and not request.done


def test_a_blocked_dock_gives_an_error_and_can_be_asked_for_again_once_it_is_free(impatient):
    rig = Served()
    box = rig.put_box(2.0, 3.1, 0.5, 0.2)
    request = rig.server.dock("charger")
    assert rig.finish(request) == "blocked" and request.tries == TRIES
    assert rig.stays_silent() and rig.distance_to("charger") > 0.25
    rig.world.scene.remove_obstacle(box)
    assert not rig.finish(rig.server.dock("charger"))


def test_a_box_that_is_on_no_map_is_driven_round_or_waited_out():
    rig = Served(start=(2.0, 2.0, -1.5708))
    rig.put_box(2.0, 2.35, 0.4, 0.2)
    in_the_dock = rig.put_box(2.0, 3.1, 0.5, 0.2)
    request = rig.server.dock("charger")
    rig.run(8)
    rig.world.scene.remove_obstacle(in_the_dock)
    assert not rig.finish(request) and request.tries == 1


def test_a_robot_that_is_shut_into_its_dock_says_so():
    rig = Served(start=(2.0, 3.215, -1.5708))
    rig.put_box(2.0, 3.0, 1.2, 0.1)
    assert rig.finish(rig.server.undock()) == "blocked"


def test_it_leaves_the_way_that_it_came_if_a_box_stands_where_the_map_would_have_it_go(impatient):
    rig = Served("bedroom", (3.65, 1.9, 1.6))
    rig.put_box(3.05, 2.0, 0.4, 0.4)
    rig.policy = lambda result: rig.action(1) if result.pose.y < 2.3 else rig.task.velocities.stop
    rig.server.dock("desk")
    rig.until(lambda: len(rig.outcomes) == 3)
    assert rig.outcomes == ["timeout", "timeout", "arrived"] and not rig.world.contacts
    assert rig.pose.x > 3.55


def test_it_leaves_a_dock_in_a_corridor_without_driving_far_for_room_to_turn():
    rig = Served("bedroom", (5.98, 2.6, 1.5708))
    assert not rig.finish(rig.server.undock()) and 0.55 < rig.distance_to("hall") < 1.2


def test_a_cancel_stops_a_wheelchair_within_three_tenths_of_a_second():
    rig = Served("bedroom", BEFORE_DESK)
    request = rig.under_way()
    rig.server.cancel(request)
    assert request.error == "cancelled" and rig.sent[-1] == (0.0, 0.0)
    rig.run(0.3)
    assert rig.speed < 0.005
    assert rig.stays_silent() and rig.outcomes == ["aborted"] and not rig.body.fault


def test_a_new_request_replaces_the_old_one_whose_cancel_then_does_nothing():
    rig = Served("bedroom", BEFORE_DESK)
    old, new = rig.under_way(), rig.server.dock("bed")
    assert old.error == "replaced"
    rig.server.cancel(old)
    assert not rig.finish(new) and rig.server.docked == "bed"


def test_a_stop_ends_the_request_and_arming_again_does_not_resume_it():
    rig = Served("bedroom", BEFORE_DESK)
    request = rig.under_way()
    rig.body.halt(Fault("estop", "pressed"))
    rig.body.arm()
    assert (request.error, request.detail) == ("stopped", "estop: pressed")
    assert rig.stays_silent()


def test_a_dead_man_that_is_let_go_holds_the_request_for_a_while(impatient):
    rig = Served("bedroom", BEFORE_DESK)
    request = rig.under_way()
    rig.body.hold(True)
    rig.run(2)
    assert rig.speed < 0.005 and not request.done
    rig.body.hold(False)
    rig.until(lambda: rig.speed > 0.1, 2)
    rig.body.hold(True)
    assert rig.finish(request) == "stopped" and "dead-man" in request.detail
    rig.body.hold(False)
    assert rig.stays_silent()


@pytest.mark.parametrize("cause", ["no agent", "no scan", "not come to rest"])
def test_a_request_that_gets_nowhere_ends_and_names_the_cause(impatient, cause):
    rig = Served()
    read = rig.world.read
    if cause == "no agent":
        rig.policy = lambda _: None
    elif cause == "no scan":
        rig.world.take_scans = list
    else:
        rig.world.read = lambda: read()._replace(linear=0.015)
    request = rig.server.dock("charger")
    assert rig.finish(request) == "stopped" and cause in request.detail
    assert math.dist(rig.pose[:2], BEFORE_CHARGER[:2]) < 0.002


def test_a_request_may_limit_its_own_time():
    rig = Served()
    request = rig.server.dock("charger", max_seconds=1)
    assert rig.finish(request) == "timeout" and request.seconds == pytest.approx(1, abs=0.05)
    assert rig.stays_silent()


def test_a_chargers_contact_does_not_say_that_the_robot_is_in_the_dock_next_to_it():
    rig = Served(start=(2.0, 3.215, -1.5708))
    before = RoomDock(x=2.0, y=3.08, yaw=-1.5708)
    assert not rig.finish(rig.server.dock("", before))
    assert before.holds(rig.pose)
