"""Tiny environments whose right answers are known."""

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete


class Spaced(gymnasium.Env):
    """Nothing but spaces."""

    def __init__(self, observation, action):
        self.observation_space, self.action_space = observation, action


class Matching(gymnasium.Env):
    """Pays 1 for naming which of three things is shown, as a state, a vector or a picture."""

    def __init__(self, form):
        self.form, self.action_space = form, Discrete(3, start=-1)
        self.observation_space = {
            "state": Discrete(3, start=5),
            "vector": Box(0, 1, (3,)),
            "unbounded": Box(-np.inf, np.inf, (3, 1), np.float64),
            "image": Box(0, 255, (36, 36, 1), np.uint8),
        }[form]

    def show(self, thing):
        code = np.eye(3, dtype=np.float32)[thing]
        if self.form == "image":
            return np.broadcast_to(255 * code.repeat(12)[:, None, None], (36, 36, 1)).astype("u1")
        return {"state": 5 + thing, "vector": code, "unbounded": 500.0 + 100 * code[:, None]}[
            self.form
        ]

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.thing = int(self.np_random.integers(3))
        return self.show(self.thing), {}

    def step(self, action):
        return self.show(self.thing), float(action + 1 == self.thing), True, False, {}


class Endless(gymnasium.Env):
    """Pays 1 a step in one state. Episodes last one step, and end in the given way."""

    observation_space, action_space = Discrete(1), Discrete(2)

    def __init__(self, terminal):
        self.terminal = terminal

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return 0, 1.0, self.terminal, not self.terminal, {}
