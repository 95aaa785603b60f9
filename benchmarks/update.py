"""The fused kernel's updates against PyTorch's, in one run.

One `paper` update stands beside a plain PyTorch loop of the same 1,600 Adam steps. Updates of deep
networks, with the `default` preset, stand beside those of the batched PyTorch back end.

python benchmarks/update.py              # the ratios
python benchmarks/update.py --crossover  # the two back ends against each other, by size
python benchmarks/update.py --cuda       # a GPU against one core of the same computer

Where the processor has AVX-512, the ratios are measured again with it switched off.
"""

import argparse
import os
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from gymnasium.spaces import Box, Discrete, Space
from numba import njit

from bdpi.config import configure, preset_for
from bdpi.exploration.choice import default_explorer
from bdpi.learner import Learner
from bdpi.networks.kernel import simd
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
SCAN, COMMANDS = Box(-4, 4, (80,)), 25
DEEP_CASES = ((128, 128), 128), ((256, 256), 512)  # hidden layers, batch size
CROSSOVER_CASES = (  # inputs, hidden layers, batch size
    (512, (512,), 128),
    (4096, (256,), 128),
    (80, (128, 128), 4096),
    (80, (512, 512), 8),
    (80, (512, 512), 256),
    (80, (1024, 1024), 32),
    (80, (1024, 1024), 256),
    (80, (2048, 2048), 256),
)
PICTURE = Box(0, 255, (60, 80, 3), np.uint8)  # as in Hallway
CUDA_CASES = {  # observations, actions, preset, settings
    "Table, paper": (Box(-4, 4, (3,)), 3, "paper", {}),
    "2 × 128 units, batches of 128": (SCAN, COMMANDS, "default", {"hidden": (128, 128)}),
    "2 × 256, 512": (SCAN, COMMANDS, "default", {"hidden": (256, 256), "batch_size": 512}),
    "2 × 1024, 256": (SCAN, COMMANDS, "default", {"hidden": (1024, 1024), "batch_size": 256}),
    "Pixels, default": (PICTURE, 3, "default", {}),
    "Pixels, paper": (PICTURE, 3, "paper", {"hidden": 256, "fit_steps": 1}),
}


def milliseconds(job: Callable[[], object], repeats: int) -> float:
    """The median of several calls, after one to warm up."""
    job()
    return 1e3 * float(np.median(timeit.repeat(job, number=1, repeat=repeats)))


def in_turns(jobs: list[Callable[[], object]], seconds: float, threads: int = 1) -> list[float]:
    """Each job's lower quartile in ms. They take turns, so that other load slows them alike."""
    clock = time.process_time if threads == 1 else time.perf_counter
    for job in jobs:
        job()
    rounds, end = [], clock() + seconds
    while len(rounds) < 3 or clock() < end:
        rounds.append([timeit.repeat(job, timer=clock, number=1, repeat=3) for job in jobs])
    return list(1e3 * np.quantile(rounds, 0.25, axis=(0, 2)))


def filled(space: Space, actions: int, preset: str, threads: int = 1, **settings) -> Learner:
    """A learner with 100 episodes of 50 random steps in its buffer."""
    spaces = Spaces.of(space, Discrete(actions))
    config = configure(preset_for(preset, spaces), **settings)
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


@njit
def multiply_add(rows: np.ndarray, repeats: int) -> None:
    """Independent FMAs on four rows in registers: the most that one core can do."""
    a, b, c, d = simd.load(rows, 0), simd.load(rows, 1), simd.load(rows, 2), simd.load(rows, 3)
    for _ in range(repeats):
        a, b, c, d = a * 0.5 + 1.0, b * 0.5 + 1.0, c * 0.5 + 1.0, d * 0.5 + 1.0
    simd.store(rows, 0, a + b + c + d)


def products(learner: Learner) -> int:
    """The multiply-adds in the matrix products of an update that fits in one step."""
    config, layers = learner.config, learner.policy.architecture.layers
    first, *later = (units * inputs for units, inputs in layers)
    predict, fit = first + sum(later), 2 * first + 3 * sum(later)
    per_sample = config.critic_iterations * (2 * predict + fit) + fit
    return config.critics * config.batch_size * per_sample


def on_both_back_ends(space: Space, actions: int, preset: str, **settings) -> list[Learner]:
    return [filled(space, actions, preset, backend=name, **settings) for name in ("fused", "torch")]


def deep_ratios() -> None:
    rows, repeats = np.ones((4, simd.LANES), np.float32), 100_000
    peak = rows.size * repeats / in_turns([partial(multiply_add, rows, repeats)], 0.3)[0]
    print(f"Peak of one core: {peak / 1e6:.0f} G multiply-adds a second")
    for hidden, batch_size in DEEP_CASES:
        name = f"{SCAN.shape[0]} inputs, {len(hidden)} × {hidden[0]} units"
        for threads in (1, 2):
            settings = {"hidden": hidden, "batch_size": batch_size, "threads": threads}
            both = on_both_back_ends(SCAN, COMMANDS, "default", **settings)
            ours, theirs = in_turns([learner.update for learner in both], 2, threads)
            print(
                f"{name}, batches of {batch_size}, {threads} thread{'s' * (threads > 1)}: "
                f"batched PyTorch {theirs:.2f} ms; fused {ours:.2f} ms, {theirs / ours:.1f}×, "
                f"{products(both[0]) / ours / threads / peak:.0%} of peak",
                flush=True,
            )
        one = np.zeros((1, 1, *SCAN.shape), np.float32)
        both = on_both_back_ends(SCAN, COMMANDS, "default", hidden=hidden)
        ours, theirs = in_turns([partial(learner.policy.predict, one) for learner in both], 0.3)
        print(f"{name}, acting: batched PyTorch {1e3 * theirs:.0f} µs; fused {1e3 * ours:.0f} µs")


def ratios() -> None:
    print("with AVX-512" if simd.HAS_AVX512 else "without AVX-512", flush=True)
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
    deep_ratios()
    if simd.HAS_AVX512:
        sys.stdout.flush()
        subprocess.run([sys.executable, __file__], env=os.environ | AVX2, check=True)


def crossover() -> None:
    for inputs, hidden, batch_size in CROSSOVER_CASES:
        settings = {"hidden": hidden, "batch_size": batch_size}
        both = on_both_back_ends(Box(-4, 4, (inputs,)), COMMANDS, "default", **settings)
        ours, theirs = in_turns([learner.update for learner in both], 0.3)
        print(
            f"{inputs} inputs, {hidden} units, {both[0].policy.architecture.size:,} weights, "
            f"batches of {batch_size}: fused {ours:.1f} ms, torch {theirs:.1f} ms",
            flush=True,
        )


def cuda() -> None:
    def finished(learner: Learner) -> None:
        learner.update()
        torch.cuda.synchronize()

    for name, (space, actions, preset, settings) in CUDA_CASES.items():
        cpu, gpu = (
            milliseconds(partial(finished, filled(space, actions, preset, **settings | on)), count)
            for on, count in (({"device": "cpu"}, 3), ({"device": "cuda"}, 15))
        )
        print(f"{name}: one core {cpu:.1f} ms; GPU {gpu:.1f} ms, {cpu / gpu:.2f}×", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--crossover", action="store_true")
    parser.add_argument("--cuda", action="store_true")
    given = parser.parse_args()
    (cuda if given.cuda else crossover if given.crossover else ratios)()
