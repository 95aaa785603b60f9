"""Docking again and again: between episodes the robot drives to a new start by itself."""

from functools import partial

import numpy as np

from table_robot.control.director import REACH, Director, Script
from table_robot.control.goals import Goal
from table_robot.control.room_body import RoomBody
from table_robot.task.file import Outcome
from table_robot.task.room import START_RANGE

NEAREST_START = 0.5  # metres from the dock, for a robot that has not reached the start it drew
DOCKS_TRIED, STARTS_TRIED, RETURNS_TRIED = 8, 4, 3
LOOK_AGAIN = 2.0  # seconds
PATIENCE = 15.0  # seconds without progress, after which an episode is given up


class Practice(Director):
    """The docks take turns at random, unless `dock` names the only one."""

    def __init__(self, body: RoomBody, rng: np.random.Generator, dock: str | None = None) -> None:
        docks = body.task.docks
        if dock is not None and dock not in docks:
            raise ValueError(f"there is no dock {dock!r}: choose from {', '.join(docks) or 'none'}")
        if not docks:
            raise ValueError("the task has no dock to practise at: add one, or serve and teach one")
        super().__init__(body)
        self._rng, self._only = rng, None if dock is None else Goal(dock, docks[dock])
        self._only_by_name = True
        self.trouble = ""  # why it cannot go on
        self.restart()

    def restart(self, only: Goal | None = None) -> None:
        """Dock from where the robot stands, if it can. `only` is the dock from now on."""
        if only:
            self._only = only
            self._only_by_name = only.is_of(self.body.task)
        self.body.abandon()
        self._script = self._practise()

    def watch(self) -> None:
        """A stop only interrupts practice."""

    def start_afresh(self, why: str) -> None:
        if self._only and self._only_by_name:
            place = self.body.task.docks.get(self._only.name)
            self._only = Goal(self._only.name, place) if place else None
        self.restart()

    def _docks(self) -> list[Goal]:
        """Those that may be within reach, in a random order."""
        docks = [self._only] if self._only else [Goal(*d) for d in self.body.task.docks.items()]
        near = [dock for dock in docks if self._distance_to(dock) < REACH + START_RANGE[1]]
        return [near[number] for number in self._rng.permutation(len(near))[:DOCKS_TRIED]]

    def _practise(self) -> Script[None]:
        dock, returns = (yield from self._dock_in_reach(self._docks(), NEAREST_START)), 0
        while True:
            if dock:
                self.trouble, returns = "", 0
                episode = yield from self._play(dock._replace(patience=PATIENCE))
                if episode.outcome is Outcome.ABORTED:
                    dock = yield from self._dock_in_reach([dock], NEAREST_START)
                    continue
            docks, returns = self._docks(), returns + 1
            if chosen := (yield from self._draw_start(docks)):
                docks.insert(0, docks.pop(docks.index(chosen[0])))
                yield from self._play(chosen[1])
            # A robot that the follower cannot get away from a dock is left to the policy.
            nearest = NEAREST_START if returns < RETURNS_TRIED else 0.0
            if not (dock := (yield from self._dock_in_reach(docks, nearest))) and not chosen:
                self.trouble = "no dock, and no start near one, can be reached from here"
                yield from self._wait(LOOK_AGAIN)

    def _dock_in_reach(self, docks: list[Goal], nearest: float) -> Script[Goal | None]:
        for dock in docks:
            away = self._distance_to(dock) > max(nearest, 2 * dock.place.tolerance)
            if away and (yield from self._plan(dock)):
                return dock
        return None

    def _draw_start(self, docks: list[Goal]) -> Script[tuple[Goal, Goal] | None]:
        """A dock, and a start for it that the robot can drive to."""
        for dock in docks:
            for _ in range(STARTS_TRIED):
                yield from self._aim(dock)
                draw = partial(self.body.navigator.draw_start, self._rng)
                try:
                    start = self._return_to((yield from self._compute(draw)))
                except ValueError:  # something has shut that dock in
                    break
                if (yield from self._plan(start)):
                    return dock, start
        return None
