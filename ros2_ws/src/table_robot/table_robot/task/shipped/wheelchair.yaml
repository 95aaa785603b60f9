# An unoccupied wheelchair parks in a bay, in a clear room 5 m square.
robot: wheelchair
arena:
  width: 3.0
  height: 3.0
  margin: 1.0
  edge: wall
start:
  x: 0.5
  y: 0.5
  yaw: 0.0
  spread: 0.03
dock:
  x: 2.2
  y: 2.0
  yaw: 1.5707963267948966
  tolerance: 0.15
  yaw_tolerance: 0.3
actions:
  - {name: left, turn: 0.1}
  - {name: right, turn: -0.1}
  - {name: forward, forward: 0.05}
  - {name: reverse, forward: -0.05}
max_steps: 1000
max_speed: 0.3
