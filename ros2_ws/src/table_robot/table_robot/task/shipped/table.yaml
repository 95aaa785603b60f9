# Table, from the BDPI papers. Metres and radians; the arena's corner is the origin.
robot: table
arena:
  width: 1.0
  height: 1.0
  margin: 0.15
  edge: drop
start:
  x: 0.1
  y: 0.1
  yaw: 0.1
dock:
  x: 0.5
  y: 0.5
  yaw: 0.7853981633974483
  tolerance: 0.05
  yaw_tolerance: 0.3
hide_dock: true # the papers' agent has to find it
actions:
  - {name: left, turn: 0.1}
  - {name: right, turn: -0.1}
  - {name: forward, forward: 0.005}
rewards:
  docked: 100
  out_of_bounds: -50
  step: 0
max_steps: 2000
