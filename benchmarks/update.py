"""One `paper` update against a plain PyTorch loop of the same 1,600 Adam steps, in one run.

python benchmarks/update.py              # the ratios
python benchmarks/update.py --crossover  # the two back ends against each other, by size

Where the processor has AVX-512, the ratios are measured again with it switched off.
"""

import argparse
import os
import subprocess
import sys
import timeit
from collections.abc import Callable

import numpy as np
import torch
from gymnasium.spaces import Box, Discrete, Space

from bdpi.config import PRESETS, configure
from bdpi.exploration.choice import default_explorer
from bdpi.learner import Learner
from bdpi.networks.kernel.simd import HAS_AVX512
from bdpi.preprocessing.scaling import Scaling
from bdpi.preprocessing.spaces import Spaces

AVX2 = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx2,+fma",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}
CASES = {
    "Table, 3 inputs": (Box(-4, 4, (3,)), 3, 32),
    "FrozenLake, 64 states": (Discrete(64), 4, 32),
    "Five Rooms, 783 states": (Discrete(783), 4, 32),
    "LunarLander, 8 inputs, 256 units": (Box(-4, 4, (8,)), 4, 256),
}


def milliseconds(job: Callable[[], object], repeats: int) -> float:
    """The median of several calls, after one to warm up."""
    job()
    return 1e3 * float(np.median(timeit.repeat(job, number=1, repeat=repeats)))


def filled(space: Space, actions: int, preset: str, threads: int = 1, **settings) -> Learner:
    """A learner with 100 episodes of 50 random steps in its buffer."""
    spaces, config = Spaces.of(space, Discrete(actions)), configure(PRESETS[preset], **settings)
    learner = Learner(spaces, Scaling.fresh(spaces, config), config, default_explorer, 0, threads)
    rng, steps = np.random.default_rng(0), np.zeros(5000, learner.spaces.step_dtype)
    space.seed(0)
    episodes = np.array([[space.sample() for _ in range(51)] for _ in range(100)])
    steps["obs"], steps["next_obs"] = (
        np.concatenate(episodes[:, :-1]),
        np.concatenate(episodes[:, 1:]),
    )
    steps["first"][::50] = steps["truncated"][49::50] = True
    steps["action"], steps["reward"] = rng.integers(actions, size=5000), rng.normal(size=5000)
    learner.remember(steps)
    return learner


def plain_loop(inputs: int, units: int, outputs: int) -> Callable[[], None]:
    """The Adam steps alone: no targets, no sampling and no softmax."""
    torch.set_num_threads(1)
    layers = torch.nn.Linear(inputs, units), torch.nn.Tanh(), torch.nn.Linear(units, outputs)
    net = torch.nn.Sequential(*layers)
    adam, x, y = (
        torch.optim.Adam(net.parameters(), 1e-4),
        torch.rand(256, inputs),
        torch.rand(256, outputs),
    )

    def run() -> None:
        for _ in range(1600):
            adam.zero_grad()
            torch.nn.functional.mse_loss(net(x), y).backward()
            adam.step()

    return run


def ratios() -> None:
    print("with AVX-512" if HAS_AVX512 else "without AVX-512", flush=True)
    for name, (space, actions, units) in CASES.items():
        inputs = int(space.n) if isinstance(space, Discrete) else space.shape[0]
        plain = milliseconds(plain_loop(inputs, units, actions), 3)
        line = f"{name}: plain loop {plain:.0f} ms"
        for threads in (1, 2):
            ours = milliseconds(filled(space, actions, "paper", threads, hidden=units).update, 30)
            line += f"; {threads} thread{'s' * (threads > 1)} {ours:.1f} ms, {plain / ours:.0f}×"
        print(line, flush=True)
    table = filled(Box(np.float32([0, 0, -np.pi]), np.float32([1, 1, np.pi])), 3, "default")
    print(f"Table, default preset: {milliseconds(table.update, 200):.2f} ms", flush=True)
    if HAS_AVX512:
        subprocess.run([sys.executable, __file__], env=os.environ | AVX2, check=True)


def crossover() -> None:
    for inputs, units in (
        (8, 256),
        (32, 256),
        (64, 256),
        (128, 256),
        (256, 256),
        (32, 2048),
        (512, 512),
    ):
        space, times = Box(-4, 4, (inputs,)), []
        for backend in ("fused", "torch"):
            learner = filled(
                space, 4, "paper", hidden=units, backend=backend, critics=4, fit_steps=5
            )
            times.append(f"{backend} {milliseconds(learner.update, 3):.0f} ms")
        print(
            f"{inputs} inputs, {units} units, {units * (inputs + 4):,} weights:",
            ", ".join(times),
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--crossover", action="store_true")
    (crossover if parser.parse_args().crossover else ratios)()
