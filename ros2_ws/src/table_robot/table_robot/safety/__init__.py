"""What stops the robot: the geofence, the collision check, the monitor and the watchdog."""
