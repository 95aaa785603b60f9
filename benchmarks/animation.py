"""The README's animation: the robot in PyBullet, before and after it has learnt.

python benchmarks/animation.py docs/pictures/learning.gif
"""

import sys

import gymnasium
import numpy as np
from PIL import Image, ImageDraw

import table_sim  # noqa: F401
from bdpi import BDPI

STEPS, SHOWN, STRIDE, SIDE = 8_000, 135, 3, 320


def frames(agent: BDPI, greedy: bool, label: str) -> list[np.ndarray]:
    with gymnasium.make("bdpi/TableBullet-v0", render_mode="rgb_array") as env:
        obs, over, pictures = env.reset(seed=0)[0], False, []
        for step in range(SHOWN):
            if not over:
                obs, _, over, *_ = env.step(int(agent.predict(obs, deterministic=greedy)[0]))
            if step % STRIDE == 0:
                picture = Image.fromarray(env.render()).resize((SIDE, SIDE), Image.LANCZOS)
                ImageDraw.Draw(picture).text((10, 6), label, "black", font_size=18)
                pictures.append(np.asarray(picture))
    return pictures


if __name__ == "__main__":
    agent = BDPI(gymnasium.make("bdpi/TableBullet-v0"))
    before = frames(agent, False, "Before")
    after = frames(agent.learn(STEPS), True, f"After {STEPS:,} steps")
    first, *rest = (Image.fromarray(np.hstack(pair)) for pair in zip(before, after, strict=True))
    first = first.quantize(96)
    rest = [each.quantize(palette=first, dither=Image.Dither.NONE) for each in rest]
    first.save(sys.argv[1], save_all=True, append_images=rest, duration=80, loop=0, optimize=True)
