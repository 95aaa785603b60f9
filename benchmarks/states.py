"""The time of a step of `BDPI.learn`, as states that are never visited are added to the space.

python benchmarks/states.py
"""

import time

import gymnasium
from gymnasium.spaces import Discrete
from gymnasium.wrappers import TransformObservation

from bdpi import BDPI

STEPS = 1000

if __name__ == "__main__":
    BDPI("FrozenLake8x8-v1").learn(STEPS)  # compiles the kernels
    for states in (64, 1000, 5000, 100_000, 1_000_000):
        lake = TransformObservation(gymnasium.make("FrozenLake8x8-v1"), int, Discrete(states))
        agent, began = BDPI(lake).learn(STEPS // 10), time.process_time()
        agent.learn(STEPS)
        print(f"Discrete({states}): {1e3 * (time.process_time() - began) / STEPS:.2f} ms a step")
