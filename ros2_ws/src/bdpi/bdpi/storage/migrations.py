"""Bringing the models and checkpoints of earlier formats up to the present one, in memory."""

import math
from typing import Any

import numpy as np

from bdpi.networks.base import Array

SPAN = 4.0  # format 1 scaled a bounded axis by its range over this


def from_format_1(arrays: dict[str, Array], about: dict[str, Any]) -> None:
    """Format 2 adds what the inputs and actions mean, their parts, and more of the scaling."""
    about["spaces"] |= {"parts": [], "precise": False, "goal": None, "meaning": {}}
    if "scaling.angle" in arrays:
        arrays["scaling.origin"] = np.zeros(len(arrays["scaling.angle"]))
        arrays["scaling.data"] = np.stack([arrays["scaling.centre"], arrays["scaling.spread"]])
    if task := about.get("task"):  # a checkpoint of a docking run holds its task file
        arena = task["arena"]
        about["spaces"]["meaning"] = {
            "names": ["x", "y", "yaw"],
            "low": [0.0, 0.0, -math.pi],
            "high": [arena["width"], arena["height"], math.pi],
            "actions": [
                {key: each[key] for key in ("forward", "turn")} for each in task["actions"]
            ],
        }
    elif "config" in about and about["config"]["scale_observations"]:
        if arrays["scaling.from_data"].any():
            return
        half = np.where(arrays["scaling.angle"], math.pi, arrays["scaling.spread"] * SPAN / 2)
        low, high = ((arrays["scaling.centre"] + side).tolist() for side in (-half, half))
        about["spaces"]["meaning"] = {"low": low, "high": high}


MIGRATIONS = {1: from_format_1}  # each leads to the next format
