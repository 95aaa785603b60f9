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
  spread: 0.01
  yaw_spread: 0.05
dock:
  x: 0.5
  y: 0.5
  yaw: 0.7853981633974483
  tolerance: 0.05
  yaw_tolerance: 0.3
hide_dock: true
actions:
- name: left
  forward: 0.0
  turn: 0.1
- name: right
  forward: 0.0
  turn: -0.1
- name: forward
  forward: 0.005
  turn: 0.0
rewards:
  docked: 100.0
  out_of_bounds: -50.0
  step: 0.0
max_steps: 25
max_speed: 0.3
