# WHILL Model CR and CR2, over serial. The radius is that of the circle that the footrest sweeps.
task: wheelchair
limits: {radius: 0.76, track: 0.496, min_speed: 0.01, max_speed: 0.3, acceleration: 0.6, latency: 0.1}
port: /dev/ttyUSB0
odom_rate: 50
deadman: true
homing_error: 0.02
homing_yaw_error: 0.02
rehearsal: {robot: wheelchair, timeout: 0.2}
# A room needs a 360° scanner, which the chair does not come with: level, at 5 Hz or more, 0.2 m above
# the floor, under the seat and over the middle of the axle. The wheels hide a sector on each side.
in_rooms:
  scan: {topic: /scan, blind: [[1.35, 1.79], [-1.79, -1.35]]}
  limits: {max_speed: 0.45, acceleration: 0.75}
