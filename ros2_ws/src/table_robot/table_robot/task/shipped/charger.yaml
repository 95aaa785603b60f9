# A TurtleBot3 Burger backs on to a charger at the wall, between a sofa and a cabinet.
robot: turtlebot3
outline: [[0.038, 0.089], [-0.033, 0.089], [-0.102, 0.07], [-0.102, -0.07], [-0.033, -0.089], [0.038, -0.089]]
map: maps/charger.yaml
docks:
  charger: {x: 2.0, y: 3.218, yaw: -1.5708, tolerance: 0.02, charger: {end: rear}}
scanner: {x: -0.032}
velocities:
  linear: [-0.15, -0.09, -0.04, 0.0, 0.05, 0.15]
  angular: [-0.85, -0.4, -0.13, 0.0, 0.13, 0.4, 0.85]
  acceleration: 0.6
  angular_acceleration: 3.0
clearance: 0.02
