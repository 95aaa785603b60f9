# TurtleBot3 Burger. It keeps its last velocity for ever, and truncates speeds to 0.01 m/s.
task: table
limits: {radius: 0.105, track: 0.16, min_speed: 0.01, max_speed: 0.2, acceleration: 1.0, latency: 0.1}
cmd_vel: /cmd_vel
odom: /odom
odom_rate: 20
scan: {topic: /scan, x: -0.032}
rehearsal: {stamped: true, speed_step: 0.01}
in_rooms:
  limits: {max_speed: 0.22}  # the motors' own limit
