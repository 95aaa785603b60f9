"""Docking in a room as a Gymnasium environment: in PyBullet, through the same body as the nodes."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from table_robot.control.goals import Goal
from table_robot.control.room_body import RoomBody
from table_robot.control.steps import is_at_rest
from table_robot.geometry import Pose
from table_robot.options import WorldOptions
from table_robot.protocol.contract import Result
from table_robot.protocol.room_result import RoomResult
from table_robot.settings.validation import validate
from table_robot.task.file import Outcome, load_task, room_only
from table_robot.task.fit import gap, misfit
from table_robot.task.room import RoomTask
from table_robot.task.room_parts import RoomDock
from table_robot.task.room_spaces import room_spaces
from table_robot.task.world import Place
from table_sim.physics.ride import Ride
from table_sim.physics.room_base import SimulatedBase

Observation = NDArray[np.float32]


class RoomEnv(gymnasium.Env[Observation, Any]):
    """Drive a robot to a dock among furniture. `task` names a shipped room or a file.

    Observation: the velocity, the dock, the route, the gaps that the scans show, and the mask, all
        scaled to within ±2. `observation_space.names` lists them.
    Actions: the task's pairs of a linear and an angular target velocity, each held for its period.
        `action_masks()` is true for those that the guard allows. Any other one brakes the robot.
    Reward: progress along the route, less the cost of time and of jerks, and a bonus for docking.
    Start: 1 to 3 m from `dock`, or from one drawn at random. The options of `reset` may give the
        `start` as (x, y, yaw), and the `dock` by its name or with the keys that a task gives it.
    End: terminated at rest in the dock; truncated after the task's `max_seconds`, or at a touch.
        `info` holds the `outcome`, the `pose`, the `dock`'s name and the body's `room` result. At
        the end it also holds the `contacts`, the `ride`'s time and comfort, and `is_success`,
        which goes by the true pose and speed, whatever the body believes.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}  # noqa: RUF012
    _result: Result
    _room: RoomResult

    def __init__(
        self,
        task: RoomTask | str | Path = "bedroom",
        dock: str | None = None,
        render_mode: str | None = None,
        slip: float = 0.0,
        noise: float = 0.0,
    ) -> None:
        self.task = task if isinstance(task, RoomTask) else room_only(load_task(task))
        self.observation_space, self.action_space = room_spaces(self.task)
        self.render_mode, self._dock, self._playing = render_mode, dock, False
        if dock is not None:
            self._goal_of(dock)
        checked = validate(WorldOptions, {"slip": slip, "noise": noise})
        self.world = SimulatedBase(self.task, 0, checked.slip, checked.noise)
        self.body = RoomBody(self.task, self.world, self.world.now, lock_step=True)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        world, body, options = self.world, self.body, options or {}
        if unknown := options.keys() - {"start", "dock"}:
            raise ValueError(f"reset takes the options 'start' and 'dock', not {min(unknown)!r}")
        goal = self._goal_of(options.get("dock", self._dock))
        start = self._start_of(options.get("start"), goal)
        world.rng, world.periods, world.contacts = self.np_random, 0, 0
        body.arm()
        body.place(start)
        body.go(goal)
        self._ride, self._place = Ride(world.limits.track), goal.place
        while self._next_result().outcome is not Outcome.START:  # the last episode may be aborted
            pass
        self._ride, self._playing = Ride(world.limits.track), True
        return self._room.observation.copy(), self._info()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not 0 <= action < len(self.task.velocities.targets):
            raise ValueError(f"action {action} is not in {self.action_space}")
        if not self._playing:
            raise ValueError("no episode is under way: call reset()")
        self.body.command(int(action), self._result.step_id)
        outcome = self._next_result().outcome
        if self.world.contacts:
            outcome = Outcome.ABORTED
        info, over = self._info() | {"outcome": outcome.value}, outcome.ends_episode
        if over:
            true = self.world.read()
            there = self._place.holds(true.odometry) and is_at_rest(true, self.world.limits)
            info["is_success"], self._playing = outcome is Outcome.DOCKED and there, False
            info |= {"contacts": self.world.contacts, "ride": self._ride.measures()}
        observation, reward = self._room.observation.copy(), self._room.reward
        return observation, reward, outcome.terminal, over and not outcome.terminal, info

    def action_masks(self) -> NDArray[np.bool_]:
        """True for each action that the guard allows now."""
        return ~self._room.masked

    def render(self) -> Any:
        return self.world.scene.picture() if self.render_mode else None

    def close(self) -> None:
        self.world.close()

    def _goal_of(self, dock: str | RoomDock | dict[str, Any] | None) -> Goal:
        docks = self.task.docks
        if isinstance(dock, RoomDock | dict):
            place = validate(RoomDock, dict(dock), "the dock")
            if why := misfit(self.task, place):
                raise ValueError(f"the robot does not fit the dock: {why}")
            if place.charger and place not in docks.values():
                raise ValueError("a dock with a charger must be one of the task's")
            return Goal(next((name for name in docks if docks[name] == place), "given"), place)
        if not docks:
            raise ValueError(f"the task {self.task.name} has no docks")
        name = list(docks)[self.np_random.integers(len(docks))] if dock is None else dock
        if name not in docks:
            raise ValueError(f"there is no dock {name!r}: the task has {', '.join(docks)}")
        return Goal(name, docks[name])

    def _start_of(self, start: Any, goal: Goal) -> Pose:
        if start is None:
            self.body.aim(goal)
            return self.body.navigator.draw_start(self.np_random)
        pose = validate(Place, Pose(*start)._asdict(), "the start").pose
        if not gap(self.task, pose, self.task.clearance):
            raise ValueError(f"the robot does not fit the start: {misfit(self.task, pose)}")
        return pose

    def _info(self) -> dict[str, Any]:
        outcome, pose, room = self._result.outcome, self._result.pose, self._room
        return {"outcome": outcome.value, "pose": pose, "dock": room.dock, "room": room}

    def _next_result(self) -> Result:
        while not (results := self.body.tick()):
            if self.body.fault:
                raise ValueError(f"the robot has stopped: {self.body.fault}")
            self.world.advance()
            self._ride.add(self.world.read())
        assert results[-1].room
        self._result, self._room = results[-1], results[-1].room
        return self._result
