"""The README's animation: `wheelchair_lidar` drives from dock to dock of `bedroom`, in PyBullet.

python benchmarks/parking_animation.py docs/pictures/parking.gif
"""

import sys
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw

from rooms import policy
from table_robot.geometry import Pose
from table_robot.task.shapes import placed
from table_sim.envs.room import RoomEnv

START, DOCKS = Pose(3.0, 1.0, 0.0), ("bed", "desk", "hall")
SIZE, FINER = (720, 420), 2  # pixels, and how many times finer each frame is drawn
STRIDE, SPEED, PAUSE = 2, 4, 900  # steps in a frame, times real time, and ms at each dock
SCAN, PATH, INK = (226, 61, 40), (20, 60, 150), (255, 255, 255)
# Only for the eye, above the scanner's plane: each one's middle, its half sizes and its colour.
DRESSING = (
    ((0.69, 3.0, 0.39), (0.69, 1.0, 0.04), (0.93, 0.62, 0.42, 1)),  # the blanket
    ((0.69, 3.7, 0.46), (0.45, 0.2, 0.04), (1, 1, 1, 1)),  # the pillow
    ((3.175, 3.68, 0.37), (0.65, 0.33, 0.02), (0.78, 0.6, 0.38, 1)),  # the desk's top
)


class Camera:
    """PyBullet's picture, with the newest scan and the path drawn over it."""

    def __init__(self, env: RoomEnv) -> None:
        self._env, bullet = env, env.world.bullet
        for middle, half, colour in DRESSING:
            look = bullet.createVisualShape(bullet.GEOM_BOX, halfExtents=half, rgbaColor=colour)
            bullet.createMultiBody(0, -1, look, middle)
        self._view = bullet.computeViewMatrixFromYawPitchRoll((3.3, 2.0, 0), 13, 0, -66, 0, 2)
        self._lens = bullet.computeProjectionMatrixFOV(19.5, SIZE[0] / SIZE[1], 5, 30)
        self._size = np.multiply(SIZE, FINER)

    def frame(self, path: list[complex], caption: str) -> Image.Image:
        env, (width, height) = self._env, self._size
        env.world.scene.show_all()
        pixels = env.world.bullet.getCameraImage(width, height, self._view, self._lens)[2]
        picture = Image.fromarray(np.array(pixels, np.uint8).reshape(height, width, 4)[..., :3])
        draw, (_, scan, _, pose, *_) = ImageDraw.Draw(picture), env.body.scan
        ends = scan.ranges * np.exp(1j * scan.angle_increment * np.arange(len(scan.ranges)))
        ends = ends[::2]  # which keeps the file small
        for x, y in self._project(placed(ends[np.isfinite(ends)], pose), env.task.scanner.height):
            draw.ellipse((x - 3, y - 3, x + 3, y + 3), SCAN)
        draw.line(self._project(np.array(path), 0.0), PATH, 2 * FINER)
        draw.text((40 * FINER, height - 8 * FINER), caption, INK, anchor="ld", font_size=17 * FINER)
        return picture.reduce(FINER)

    def _project(self, points: np.ndarray, height: float) -> list[tuple[float, float]]:
        view, lens = (np.reshape(each, (4, 4)) for each in (self._view, self._lens))
        ones = np.ones(len(points))
        seen = np.c_[points.real, points.imag, height * ones, ones] @ view @ lens
        return list(map(tuple, (1 + seen[:, :2] / seen[:, 3:] * (1, -1)) / 2 * self._size))


def frames(env: RoomEnv) -> Iterator[tuple[Image.Image, int]]:
    """Each with its time in ms. The policy also drives out of each dock."""
    choose, camera, pose = policy("model", env, "wheelchair_lidar"), Camera(env), START
    period = env.task.velocities.period
    for dock in DOCKS:
        (observation, info), path = env.reset(seed=0, options={"start": pose, "dock": dock}), []
        while "is_success" not in info:
            observation, *_, info = env.step(choose(observation, env.action_masks()))
            path.append(complex(*(pose := info["pose"])[:2]))
            if len(path) % STRIDE == 0:
                caption = f"To the {dock}, at {SPEED} times real speed: {len(path) * period:.0f} s"
                yield camera.frame(path, caption), round(1000 * STRIDE * period / SPEED)
        if not info["is_success"]:
            raise SystemExit(f"the policy did not reach {dock}: {info['outcome']}")
        off = 100 * pose.distance_to(env.task.docks[dock].pose)
        caption = f"At the {dock} after {len(path) * period:.0f} s, {off:.0f} cm from the goal"
        yield camera.frame(path, caption), PAUSE


if __name__ == "__main__":
    with RoomEnv("bedroom") as bedroom:
        pictures, times = zip(*frames(bedroom), strict=True)
    palette = pictures[len(pictures) // 2].quantize(48, Image.Quantize.FASTOCTREE)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures)
    first.save(
        sys.argv[1], save_all=True, append_images=rest, duration=times, loop=0, optimize=True
    )
