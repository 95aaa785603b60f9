"""Whether the robot fits at a pose, among the map's cells, the boxes and the chargers."""

from table_robot.geometry import Pose
from table_robot.task.occupancy import OccupancyMap
from table_robot.task.room import RoomTask
from table_robot.task.room_parts import RoomDock
from table_robot.task.shapes import Points, corners_of, gaps, hull, placed, rectangle_corners

ROUNDING = 1e-6


def misfit(task: RoomTask, place: RoomDock | Pose) -> str | None:
    """Why the outline, with its clearance, does not fit there. A dock may touch its charger."""
    if isinstance(place, RoomDock) and (charger := place.charger):
        limit = task.velocities.touch_speed(charger)
        if task.velocities.slowest(charger) > limit:
            return f"it has no velocity of {limit:g} m/s or less at which to touch the charger"
    pose = place.pose if isinstance(place, RoomDock) else place
    what, least = _nearest(task, pose, task.clearance, isinstance(place, RoomDock))
    if least >= task.clearance - ROUNDING:
        return None
    if least > 0:
        return f"it would stand {least:.3f} m from {what}, and needs {task.clearance:g} m"
    if task.map and not task.map.covers(pose):
        return "it lies outside the map"
    return f"it would overlap {what}"


def gap(task: RoomTask, pose: Pose, most: float = 1.0) -> float:
    """Metres from the outline to the nearest thing that is solid or forbidden, up to `most`."""
    return _nearest(task, pose, most, docked=False)[1]


def refuse_misfits(task: RoomTask, source: object) -> None:
    """Name the first dock that the robot does not fit."""
    for name, dock in task.docks.items():
        if why := misfit(task, dock):
            raise ValueError(f"{source}: the robot does not fit the dock {name!r}: {why}")


def _nearest(task: RoomTask, pose: Pose, most: float, docked: bool) -> tuple[str, float]:
    outline = placed(hull(task.outline), pose)
    boxes = {f"obstacles.{number}": box for number, box in enumerate(task.obstacles)}
    boxes |= {f"keep_out.{number}": box for number, box in enumerate(task.keep_out)}
    for name, dock in task.docks.items():
        if dock.charger and not (docked and dock.holds(pose)) and (box := task.charger_of(dock)):
            boxes[f"the charger of {name!r}"] = box
    found = dict(zip(boxes, gaps(outline, corners_of([*boxes.values()])).tolist(), strict=True))
    if task.map:
        found["a cell of the map that is not free"] = _gap_to_cells(task.map, outline, most)
    return min([("", most), *found.items()], key=lambda pair: pair[1])


def _gap_to_cells(grid: OccupancyMap, outline: Points, most: float) -> float:
    shape, reach = grid.in_cells(outline), most / grid.resolution
    if not (0 < shape.real.mean() < grid.width and 0 < shape.imag.mean() < grid.height):
        return 0.0
    left, bottom = int(shape.real.min() - reach) - 1, int(shape.imag.min() - reach) - 1
    right, top = int(shape.real.max() + reach) + 2, int(shape.imag.max() + reach) + 2
    corners = rectangle_corners(grid.rectangles(left, bottom, right, top))
    return float(gaps(shape, corners).min(initial=reach)) * grid.resolution
