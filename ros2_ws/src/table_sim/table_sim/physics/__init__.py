"""The robots and their surroundings in PyBullet."""
