"""Tiny environments whose right answers are known."""

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete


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


class Signposts(gymnasium.Env):
    """Pays 1 for naming one of four things. A picture tells one bit, and a number the other."""

    action_space = Discrete(4)
    observation_space = Dict(
        camera=Box(0, 255, (36, 36, 1), np.uint8), far=Box(-np.inf, np.inf, (1,)), mode=Discrete(3)
    )

    @staticmethod
    def show(thing):
        camera = np.zeros((2, 18, 36, 1), np.uint8)
        camera[thing // 2] = 255
        far = np.float32([5000 + 100 * (thing % 2)])
        return {"camera": camera.reshape(36, 36, 1), "far": far, "mode": 2}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.thing = int(self.np_random.integers(4))
        return self.show(self.thing), {}

    def step(self, action):
        return self.show(self.thing), float(action == self.thing), True, False, {}


class Endless(gymnasium.Env):
    """Pays 1 a step in one state. Episodes last one step, and end in the given way."""

    observation_space, action_space = Discrete(1), Discrete(2)

    def __init__(self, terminal):
        self.terminal = terminal

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return 0, 1.0, self.terminal, not self.terminal, {}


def seen_as(show, space):
    """`Matching`, with its states 5, 6 and 7 shown in another space."""
    return gymnasium.wrappers.TransformObservation(Matching("state"), show, space)


class KeyAndDoor(gymnasium.Env):
    """A 7 × 7 grid. The door in the far corner opens only with the key from another."""

    action_space = Discrete(4)
    MOVES = (0, 1), (1, 0), (0, -1), (-1, 0)

    def __init__(self, space, show):
        self.observation_space, self.show = space, show

    def reset(self, *, seed=None, options=None):
        self.cell, self.key, self.steps = (0, 0), 0, 0
        return self.show(*self.cell, self.key), {}

    def step(self, action):
        self.cell = tuple(np.clip(np.add(self.cell, self.MOVES[action]), 0, 6).tolist())
        self.key, self.steps = self.key | (self.cell == (6, 0)), self.steps + 1
        out = bool(self.key) and self.cell == (0, 6)
        return self.show(*self.cell, self.key), float(out), out, self.steps >= 200, {}


class Counting(gymnasium.Env):
    """Counts up to `length`. A higher action pays more, but one of them is masked at each count."""

    observation_space, action_space = Box(0, 9, (1,)), Discrete(3)

    def __init__(self, length=3, terminal=True):
        self.length, self.terminal = length, terminal

    def mask(self):
        return np.arange(3) != self.count % 3

    def seen(self):
        return np.float32([self.count]), {"action_mask": self.mask().astype(np.int8)}

    def reset(self, *, seed=None, options=None):
        self.count = 0
        return self.seen()

    def step(self, action):
        assert self.mask()[action]
        self.count += 1
        (obs, info), over = self.seen(), self.count == self.length
        info |= {"is_success": self.terminal} if over else {}
        return obs, float(action), over and self.terminal, over and not self.terminal, info


class CountingWithMethod(Counting):
    """Gives its masks as sb3-contrib's environments do."""

    def action_masks(self):
        return self.mask()

    def seen(self):
        return np.float32([self.count]), {}
