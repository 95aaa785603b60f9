"""Keeping a real base in a room, its body and the taught docks of one mind about where it is."""

from table_robot.bases.room import RealRoomBase
from table_robot.control.room_body import RoomBody
from table_robot.control.steps import is_at_rest
from table_robot.localisation.dock_finder import DockFinder


class Anchoring:
    """Call `update` once every control period. With no localiser, taught docks place the map."""

    def __init__(self, base: RealRoomBase, body: RoomBody, finder: DockFinder) -> None:
        self._base, self._body, self._finder = base, body, finder
        self._epoch, self._scanner, self._matched = base.tracker.epoch, base.scanner, 0
        self._searched = body.scan

    def update(self) -> None:
        """Pass on what has changed."""
        base, body, finder = self._base, self._body, self._finder
        base.task = body.task
        if base.scanner is not self._scanner:
            self._scanner = base.scanner
            body.forget()
            body.set_task(body.task)
        if base.tracker.epoch != self._epoch:
            self._epoch = base.tracker.epoch
            base.take_scans()
            body.forget()
        if not base.located:
            if body.scan is not self._searched and is_at_rest(base.read(), base.limits):
                self._searched = body.scan
                if pose := finder.find_robot():
                    base.anchor(pose)
        elif finder.matched != self._matched:
            base.anchor(body.read().pose)
        self._matched = finder.matched
