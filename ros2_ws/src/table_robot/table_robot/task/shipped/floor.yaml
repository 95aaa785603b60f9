# For round robots up to a Create or a TurtleBot4, on a clear patch of floor 2.8 m square.
robot: round
arena:
  width: 2.0
  height: 2.0
  margin: 0.4
  edge: wall
start:
  x: 0.2
  y: 0.2
  yaw: 0.1
  spread: 0.02
dock:
  x: 1.0
  y: 1.0
  yaw: 0.7853981633974483
  tolerance: 0.1
  yaw_tolerance: 0.3
actions:
  - {name: left, turn: 0.1}
  - {name: right, turn: -0.1}
  - {name: forward, forward: 0.02}
max_steps: 1000
