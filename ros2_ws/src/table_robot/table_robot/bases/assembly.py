"""Putting a body on a real base, for the driver and for its rehearsals in simulated time."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from table_robot.bases.arena import ArenaBase
from table_robot.bases.profile import Profile
from table_robot.bases.real import RealBase, Send
from table_robot.bases.room import RealRoomBase
from table_robot.control.body import Body
from table_robot.control.common import TAKEOVER, AnyBody, BodySettings
from table_robot.options import DriverOptions
from table_robot.task.file import AnyTask, Task
from table_robot.task.room import RoomTask
from table_robot.task.starts import draw_start


class Surroundings(NamedTuple):
    """What a driver gets from its process, and a bench makes up."""

    clock: Callable[[], float]  # steady
    date: Callable[[], float]  # by which sensors on this computer stamp their messages
    send: Send
    rng: np.random.Generator
    rehearsed: bool  # a real robot never gets the docks that a rehearsed one was taught
    threaded: bool  # whether routes are planned beside the caller's thread


class Assembly(NamedTuple):
    """Call `update` before each of the body's ticks."""

    base: RealBase
    body: AnyBody
    update: Callable[[], None] = lambda: None


def assemble(
    profile: Profile, task: AnyTask, options: DriverOptions, around: Surroundings
) -> Assembly:
    """The base and the body, for either kind of task."""
    contact = profile.contact
    settings = BodySettings(TAKEOVER, *(contact.delay, contact.back_off) if contact else ())
    if not isinstance(task, Task):
        return _in_room(profile, task, options, around, settings)
    if options.serve or options.dock:
        raise ValueError("serve and dock need a task in a room, such as `bedroom`")
    base = ArenaBase(profile, task, around.clock, around.send)
    body = Body(task, base, around.clock, settings)
    if options.start != "fixed":
        body.next_start = partial(draw_start, task, options.start, around.rng)
    return Assembly(base, body)


def _in_room(
    profile: Profile,
    task: RoomTask,
    options: DriverOptions,
    around: Surroundings,
    settings: BodySettings,
) -> Assembly:
    from table_robot.control.directors import direct  # an arena needs no Numba
    from table_robot.control.room_body import RoomBody
    from table_robot.localisation.anchoring import Anchoring
    from table_robot.localisation.dock_finder import DockFinder
    from table_robot.localisation.taught_docks import TaughtDocks

    docks = TaughtDocks(task, around.rehearsed)
    task = docks.added_to(task)
    base = RealRoomBase(profile, task, around.clock, around.date, around.send)
    body = RoomBody(task, base, around.clock, settings, threaded=around.threaded)
    body.locator = finder = DockFinder(docks, base, lambda: body.task)
    base.tracker.engaged = lambda: body.moving
    direct(body, around.clock, options.serve, options.dock, around.rng)
    return Assembly(base, body, Anchoring(base, body, finder).update)
