"""Docking in PyBullet, through the same body as the nodes use."""

from pathlib import Path
from typing import Any

from table_robot.control.body import Body
from table_robot.geometry import Pose
from table_robot.options import Starts, WorldOptions
from table_robot.protocol.contract import Result
from table_robot.settings.validation import validate
from table_robot.task.file import Outcome, Task
from table_sim.envs.docking import DockingEnv
from table_sim.physics.world import World


class BulletEnv(DockingEnv):
    """`DockingEnv` with physics. `slip` and `noise` are the simulator's options of those names."""

    def __init__(
        self,
        task: Task | str | Path = "table",
        start: Starts = "fixed",
        render_mode: str | None = None,
        slip: float = 0.0,
        noise: float = 0.0,
    ) -> None:
        super().__init__(task, start, render_mode)
        checked = validate(WorldOptions, {"slip": slip, "noise": noise})
        self.world = World(self.task, 0, checked.slip, checked.noise)
        self._body = self._new_body()

    def render(self) -> Any:
        return self.world.scene.picture() if self.render_mode else None

    def close(self) -> None:
        self.world.close()

    def _new_body(self) -> Body:
        return Body(self.task, self.world, self.world.now)

    def _begin(self, start: Pose) -> Pose:
        self.world.rng, self.world.periods = self.np_random, 0
        self._body = self._new_body()  # so that an episode depends on its seed alone
        self._body.start = start
        self._body.arm()
        return self._next_result().pose

    def _move(self, action: int) -> tuple[Pose, Outcome]:
        self._body.command(action, None)
        result = self._next_result()
        if result.outcome is Outcome.START:
            raise ValueError("the episode is over: call reset()")
        return result.pose, result.outcome

    def _next_result(self) -> Result:
        if not self._body.busy:
            raise ValueError("no episode is under way: call reset()")
        while not (results := self._body.tick()):
            self.world.advance()
        return results[0]
