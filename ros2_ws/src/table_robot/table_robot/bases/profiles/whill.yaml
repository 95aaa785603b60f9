# WHILL Model CR and CR2, over serial. The radius is that of the circle that the footrest sweeps.
task: wheelchair
limits: {radius: 0.76, track: 0.496, min_speed: 0.01, max_speed: 0.3, acceleration: 0.6, latency: 0.1}
port: /dev/ttyUSB0
odom_rate: 50
deadman: true
homing_error: 0.02
homing_yaw_error: 0.02
rehearsal: {robot: wheelchair, timeout: 0.2}
