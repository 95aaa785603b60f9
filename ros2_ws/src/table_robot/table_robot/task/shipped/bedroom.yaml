# A wheelchair parks under a desk, beside a bed, and in the hall beyond a door.
robot: wheelchair
outline: [[0.74, 0.28], [-0.25, 0.28], [-0.25, -0.28], [0.74, -0.28]]
map: maps/bedroom.yaml
docks:
  desk: {x: 3.35, y: 3.12, yaw: 1.5708}
  bed: {x: 1.8, y: 2.72, yaw: 1.5708}
  hall: {x: 5.98, y: 2.6, yaw: 1.5708}
# Under the seat, above the axle. The wheels hide a sector on each side.
scanner: {height: 0.2, blind: [[1.35, 1.79], [-1.79, -1.35]]}
velocities:
  linear: [-0.19, -0.06, 0.0, 0.08, 0.19, 0.3]
  angular: [-0.45, -0.25, -0.09, 0.0, 0.09, 0.25, 0.45]
  acceleration: 0.45
  angular_acceleration: 0.7
