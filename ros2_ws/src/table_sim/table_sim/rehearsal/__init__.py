"""PyBullet posing as a real base, for trying the driver without hardware."""
