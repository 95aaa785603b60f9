# iRobot Create 3. Its odometry is best effort, and a wheel does not turn below 0.03 m/s.
task: floor
limits: {radius: 0.171, track: 0.233, min_speed: 0.03, max_speed: 0.25, acceleration: 0.8, latency: 0.1}
cmd_vel: /cmd_vel
odom: /odom
odom_rate: 20
hazards: /hazard_detection
rehearsal: {timeout: 0.5, best_effort: true}
