"""Catching small angles that were typed in degrees, and so pass for large ones in radians."""

import math
from typing import Any

WIDEST_TOLERANCE = math.pi / 2
ANY_HEADING = (3.14, 3.2), (6.28, math.tau)  # as people write half a turn and a whole one


def refuse_degrees(content: dict[str, Any], source: object) -> None:
    """Look through a valid task file, whose values are still the text that was typed."""
    ranges, turns = _of_arena(content) if "arena" in content else _of_room(content)
    for key, text in (ranges | turns).items():
        size = abs(float(text))
        any_heading = any(low <= size <= high for low, high in ANY_HEADING)
        if key in ranges and size > WIDEST_TOLERANCE and not any_heading:
            otherwise = "3.14 for any heading"
        elif size and text.lstrip("+-").isdigit():
            otherwise = f"{text}.0 if you do mean radians"
        else:
            continue
        raise ValueError(
            f"{source}: {key} is {text}, and angles are in radians: write "
            f"{math.radians(float(text)):.3g} for {text} degrees, or {otherwise}"
        )


def _of_arena(content: dict[str, Any]) -> tuple[dict[str, str], dict[str, str]]:
    ranges = {
        "dock.yaw_tolerance": content["dock"]["yaw_tolerance"],
        "start.yaw_spread": content["start"].get("yaw_spread", "0"),
    }
    turns = {f"actions.{n}.turn": a.get("turn", "0") for n, a in enumerate(content["actions"])}
    return ranges, turns


def _of_room(content: dict[str, Any]) -> tuple[dict[str, str], dict[str, str]]:
    """A heading of 90 or 180 is out of range anyway, and one of 1 or 3 may well be meant."""
    docks = content.get("docks", {}).items()
    return {f"docks.{name}.yaw_tolerance": d.get("yaw_tolerance", "0") for name, d in docks}, {}
