# ros2_control's diff_drive_controller. The sizes are an example: extend this with your robot's.
task: floor
limits: {radius: 0.25, track: 0.3, min_speed: 0.01, max_speed: 0.25, acceleration: 0.8, latency: 0.1}
cmd_vel: /diff_drive_controller/cmd_vel
odom: /diff_drive_controller/odom
odom_rate: 50
rehearsal: {stamped: true, timeout: 0.5, timeout_from_stamp: true}
