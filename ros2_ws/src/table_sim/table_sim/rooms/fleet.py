"""Many robots, a few to each scene, stepped together with the GIL released."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from table_robot.navigation.kernels import FAR, Array, compiled
from table_robot.navigation.lattice import no_route
from table_robot.navigation.robot_model import RobotModel
from table_robot.safety.scan_memory import ScannerModel
from table_robot.task.room import RoomTask
from table_robot.task.room_spaces import NAMES
from table_sim.physics.robots import ROBOTS
from table_sim.rooms import robots
from table_sim.rooms.generator import generate
from table_sim.rooms.robots import ROBOT, RUNNING, Setup, Variation
from table_sim.rooms.scenes import Scene, make_scene

FEWEST_STARTS = 50  # in a generated room, or the dock is all but walled in
NARROWEST = 1.3  # times the clearance: the guard would close a tighter route

SceneSource = Callable[[np.random.Generator], Scene]


class Steps(NamedTuple):
    """By robot. `obs` and `masked` are as the step left them, before any new episode began."""

    obs: Array
    masked: Array
    reward: Array
    outcome: Array  # RUNNING, DOCKED, TIMEOUT or CONTACT
    seconds: Array  # of the episode so far
    expected: Array  # the route's cost at the episode's start


def own_scenes(task: RoomTask) -> SceneSource:
    """The task's docks in turn, each built once."""
    if not task.docks:
        raise ValueError("the task has no dock to learn: add one, or train in generated rooms")
    known, scenes = task.model_copy(update={"hide_map": False}), []
    for name, dock in task.docks.items():
        if not (scene := make_scene(known, dock, np.random.default_rng(0))):
            raise ValueError(f"the robot has no way into the dock {name}")
        scenes.append(scene)
    turns = iter(range(2**63))
    return lambda _: scenes[next(turns) % len(scenes)]


def generated_scenes(task: RoomTask) -> SceneSource:
    """A new room each time, for the task's robot and its kind of dock."""

    def draw(rng: np.random.Generator) -> Scene:
        for _ in range(200):
            scene = make_scene(*generate(task, rng), rng, NARROWEST * task.clearance)
            if scene and len(scene.starts) >= FEWEST_STARTS:
                return scene
        raise ValueError("the robot is too large for the generated rooms")

    return draw


def as_given(task: RoomTask) -> Variation:
    """The task's own latency and scanner, on a base that does what it is told."""
    scanner = task.scanner
    values = task.latency, 0.0, 1.0, 1.0, 0.0, scanner.noise, scanner.dropout
    return Variation(*((value, value) for value in values))


class Fleet:
    """A robot whose episode has ended begins another at once. `obs` and `masked` are the newest.

    For training, `patience` cuts hopeless episodes short, a `near_share` begin by the dock, and a
    `closed_share` lose their route for a while, as when somebody stands in the way.
    """

    def __init__(
        self,
        task: RoomTask,
        source: SceneSource,
        scenes: int,
        robots_each: int,
        seed: Any,
        variation: Variation | None = None,
        patience: float = FAR,
        near_share: float = 0.0,
        closed_share: float = 0.0,
    ) -> None:
        robot = RobotModel.of(task)
        ranges = ((float(low), float(high)) for low, high in variation or as_given(task))
        self._setup = Setup(
            robot=robot,
            scanner=ScannerModel.of(task.scanner, robot),
            range_min=task.scanner.range_min,
            track=ROBOTS[task.robot].limits.track,
            variation=Variation(*ranges),
            max_steps=task.max_steps,
            patience=float(patience),
            near_share=float(near_share),
            closed_share=float(closed_share),
            no_route=no_route(),
        )
        self._source, self._rng = source, np.random.default_rng(seed)
        self.size, self._each, actions = scenes * robots_each, robots_each, len(robot.targets)
        self.states = np.zeros(self.size, ROBOT)
        self.obs = np.zeros((self.size, len(NAMES) + actions), np.float32)
        self.masked = np.zeros((self.size, actions), bool)
        self.scenes: dict[int, Scene] = {}
        for number in range(scenes):
            self.replace_scene(number)

    def robots_in(self, scene: int) -> slice:
        """Their numbers."""
        return slice(scene * self._each, (scene + 1) * self._each)

    def replace_scene(self, number: int) -> None:
        """Move some robots to the source's next scene, where they begin new episodes."""
        scene = self.scenes[number] = self._source(self._rng)
        some = self.robots_in(number)
        _reset_all(
            self._setup, scene, self.states[some], self._seed(), self.obs[some], self.masked[some]
        )

    def step(self, actions: Array, moving: Array | bool = True) -> Steps:
        """A masked action brakes. Robots that are not `moving` are left out, and get zeros."""
        actions = np.where(moving, actions, -1).astype(np.int64)
        obs, masked, figures = (
            np.zeros_like(self.obs),
            np.zeros_like(self.masked),
            np.zeros((4, self.size)),
        )
        arrays = self.states, actions, self.obs, self.masked, obs, masked, figures
        for number, scene in self.scenes.items():
            _step_all(self._setup, scene, number * self._each, self._each, self._seed(), *arrays)
        return Steps(obs, masked, figures[0], figures[1].astype(int), figures[2], figures[3])

    def _seed(self) -> int:
        return int(self._rng.integers(2**32))


@compiled
def _reset_all(
    setup: Setup, scene: Scene, states: Array, seed: int, obs: Array, masked: Array
) -> None:
    np.random.seed(seed)
    for i in range(len(states)):
        robots.reset(setup, scene, states[i], obs[i], masked[i])


@compiled
def _step_all(
    setup: Setup,
    scene: Scene,
    first: int,
    count: int,
    seed: int,
    states: Array,
    actions: Array,
    obs: Array,
    masked: Array,
    last_obs: Array,
    last_masked: Array,
    figures: Array,
) -> None:
    np.random.seed(seed)  # of this thread's generator within Numba
    for i in range(first, first + count):
        if actions[i] < 0:
            continue
        state = states[i]
        figures[0, i], figures[1, i] = robots.step(
            setup, scene, state, actions[i], obs[i], masked[i]
        )
        figures[2, i], figures[3, i] = state.steps * setup.robot.period, state.expected
        for part in range(obs.shape[1]):
            last_obs[i, part] = obs[i, part]
        for action in range(masked.shape[1]):
            last_masked[i, action] = masked[i, action]
        if figures[1, i] != RUNNING:
            robots.reset(setup, scene, state, obs[i], masked[i])
